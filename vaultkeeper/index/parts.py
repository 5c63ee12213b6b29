"""Reading a share of a vault's notes into everything that the index needs of them."""

import gc
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vaultkeeper.index.batch import Batch
from vaultkeeper.index.documents import Document, to_document
from vaultkeeper.index.fields import Field
from vaultkeeper.index.rows import Rows
from vaultkeeper.index.state import Segment
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.forked import usable_cores
from vaultkeeper.vault import limits
from vaultkeeper.vault.audience import Audience, legible, standing_of
from vaultkeeper.vault.kept_dates import date_of
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Problem, ProblemKind
from vaultkeeper.vault.parsing import ParsedNote, parse_note
from vaultkeeper.vault.readable import readable_note, secrets_to_mask
from vaultkeeper.vault.renderings import read_to_index
from vaultkeeper.vault.scan import Unreadable

_NOTES_WORTH_A_PROCESS = 600
_MOST_PROCESSES = 4


@dataclass(eq=False, repr=False)
class Part:
    """Sidecar rows and documents, numbered from 0. With a `segment`, the terms are on disk and not in `batch`."""

    rows: Rows = field(default_factory=Rows)
    batch: Batch = field(default_factory=Batch)
    languages: bytearray = field(default_factory=bytearray)
    segment: Segment | None = None


def read_parts(
    vault: Vault, paths: Sequence[str], hidden: Set[str], folder: Path | None, reporter: Reporter
) -> Iterator[Part]:
    """Yield parts that together cover the paths. Many notes for a Whoosh folder are shared among processes."""
    count = 1
    if folder:
        count = max(1, min(usable_cores(), _MOST_PROCESSES, len(paths) // _NOTES_WORTH_A_PROCESS))

    def progress(done: int) -> None:
        reporter.progress("Indexing", min(done * count, len(paths) - 1), len(paths))

    if count == 1:
        yield read_part(vault, paths, hidden, folder, progress)
    else:
        from vaultkeeper.index.workers import read_in_processes

        yield from read_in_processes(vault, paths, hidden, folder, count, progress)
    reporter.progress("Indexing", len(paths), len(paths))


def read_part(
    vault: Vault, paths: Sequence[str], hidden: Set[str], folder: Path | None, progress: Callable[[int], None]
) -> Part:
    """Read some notes, masking the keys `hidden`, and, given a Whoosh folder, write their segment there."""
    part = Part()
    with no_cycle_collection():
        for done, path in enumerate(paths):
            _read_note(vault, path, hidden, part)
            progress(done)
        part.rows.add_words(part.batch.terms[Field.TEXT])
        part.rows.sort_keys()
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


def _read_note(vault: Vault, path: str, hidden: Set[str], part: Part) -> None:
    try:
        content = read_to_index(vault, path)
    except FileNotFoundError:
        return
    except Unreadable as error:
        part.rows.add_file(path, None, None, Problem(error.kind, str(error)))
        if error.start:
            parsed = parse_note(vault, path, legible(error.start))
            standing = standing_of(vault, parsed)
            if standing.audience is Audience.NOBODY or not error.leaves_doubt:
                part.rows.add_standing(vault, parsed, standing)
        return
    parsed = parse_note(vault, path, content.data)
    standing = standing_of(vault, parsed)
    part.rows.add_standing(vault, parsed, standing)
    stamp = content.stamp if content.settled else None
    if standing.audience is Audience.NOBODY:
        part.rows.add_file(path, stamp, parsed.note.hash, _why_hidden(parsed))
        return
    secrets = secrets_to_mask(parsed.text)
    shown = readable_note(vault, parsed, hidden, secrets)
    document = to_document(shown)
    part.rows.add_file(path, stamp, parsed.note.hash, parsed.problem or _why_partial(document))
    doc = part.batch.add(path, document)
    own = vault.within_own(path) is not None
    modified = date_of(vault, parsed.note.hash, content.modified)
    part.rows.add_note(doc, shown, modified, secrets, own=own, has_masks=shown is not parsed)
    part.languages.append(document.language)


def _why_partial(document: Document) -> Problem | None:
    if not document.is_partial:
        return None
    return Problem(ProblemKind.TOO_LARGE, f"only its first {limits.DIFFERENT_WORDS:,} different words are searched")


def _why_hidden(parsed: ParsedNote) -> Problem | None:
    """Return what to tell the owner of a note that is hidden, unless it plainly says `private`."""
    if not parsed.header.private:
        return Problem(ProblemKind.SECRET_NAME, "its name holds what looks like a secret, so the note is hidden")
    if parsed.header.problem:
        message = "`private` stands in a damaged or displaced header, or in the text, so the note is hidden"
        return Problem(ProblemKind.HEADER, message, parsed.header.problem.line)
    return None
