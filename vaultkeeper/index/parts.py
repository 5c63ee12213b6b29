"""Reading a share of a vault's notes into everything that the index needs of them."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vaultkeeper.index.batch import Batch
from vaultkeeper.index.documents import to_document
from vaultkeeper.index.fields import Field
from vaultkeeper.index.rows import Rows
from vaultkeeper.index.state import Segment
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Problem
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.scan import Unreadable, read_file


@dataclass
class Part:
    """Sidecar rows and documents, numbered from 0. With a `segment`, the terms are on disk and not in `batch`."""

    rows: Rows = field(default_factory=Rows)
    batch: Batch = field(default_factory=Batch)
    languages: bytearray = field(default_factory=bytearray)
    segment: Segment | None = None


def read_part(vault: Vault, paths: Sequence[str], folder: Path | None, progress: Callable[[int], None]) -> Part:
    """Read some notes and, given a Whoosh folder, write their segment there."""
    part = Part()
    with no_cycle_collection():
        for done, path in enumerate(paths):
            _read_note(vault, path, part)
            progress(done)
        part.rows.add_words(part.batch.terms[Field.TEXT])
        if folder and part.batch.paths:
            from vaultkeeper.index.segment_writer import write_segment

            part.segment = write_segment(folder, part.batch)
            part.batch.terms.clear()
    return part


@contextmanager
def no_cycle_collection() -> Iterator[None]:
    """Indexing makes millions of lists and no cycles; collecting as it goes would walk them over and over."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _read_note(vault: Vault, path: str, part: Part) -> None:
    try:
        content = read_file(f"{vault.root}/{path}")
    except FileNotFoundError:
        return
    except Unreadable as error:
        part.rows.add_file(path, None, None, Problem(str(error)))
        return
    parsed = parse_note(vault, path, content.data)
    problem = parsed.header.problem if parsed.header.private else parsed.problem
    if problem and parsed.header.private:
        problem = Problem("the header does not parse and mentions `private`, so the note is hidden", problem.line)
    part.rows.add_file(path, content.stamp if content.settled else None, parsed.note.hash, problem)
    if parsed.header.private:
        part.rows.add_private(path, parsed.note.id)
    else:
        document = to_document(parsed)
        part.rows.add_note(
            part.batch.add(path, document), parsed, content.modified, own=vault.within_own(path) is not None
        )
        part.languages.append(document.language)
