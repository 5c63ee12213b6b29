"""Applying changes to the sidecar and to a batch of documents."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from vaultkeeper.index import rows
from vaultkeeper.index.batch import Batch
from vaultkeeper.index.changes import Changes
from vaultkeeper.index.documents import to_document
from vaultkeeper.index.fields import Field
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.note import Problem
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.scan import Unreadable, read_file


def apply_changes(snapshot: Snapshot, changes: Changes, reporter: Reporter, *, merge: bool) -> Batch:
    """Update the snapshot's tables and state, and return the documents that its segments still lack.

    With `merge`, the notes of small or mostly deleted segments join the batch, and those segments are dropped.
    """
    db, state = snapshot.db, snapshot.state
    for path, stamp, modified in changes.restamped:
        db.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))
        db.execute("UPDATE notes SET modified = ? WHERE path = ?", (modified, path))
    for path in (*changes.changed, *changes.removed):
        if (doc := rows.remove_file(db, path)) is not None:
            state.delete(doc)
    paths = sorted(changes.changed + (_dissolve_segments(snapshot, len(changes.changed)) if merge else []))
    batch = Batch(len(state.lengths))
    with _no_cycle_collection():
        for done, path in enumerate(paths, 1):
            _index_file(snapshot, batch, path)
            reporter.progress("Indexing", done, len(paths))
        rows.put_words(db, batch.terms[Field.TEXT])
    state.lengths.extend(batch.lengths[Field.TEXT])
    state.name_lengths.extend(batch.lengths[Field.NAME])
    return batch


def _dissolve_segments(snapshot: Snapshot, incoming: int) -> list[str]:
    """Drop trailing segments no larger than the batch, which keeps their number logarithmic.

    Merging is reading their notes again: the files are the truth, and there is no second way to index.
    """
    state = snapshot.state
    mostly_deleted = 2 * state.lengths.count(0) > len(state.lengths)
    first = len(state.lengths)
    while state.segments and (mostly_deleted or state.live_in(state.segments[-1]) <= incoming):
        incoming += state.live_in(state.segments[-1])
        first = state.segments.pop().first
    paths: list[str] = snapshot.column("SELECT path FROM notes WHERE doc >= ?", (first,))
    for path in paths:
        rows.remove_file(snapshot.db, path)
    del state.lengths[first:], state.name_lengths[first:], state.languages[first:]
    if not state.segments:
        snapshot.db.execute("DELETE FROM words")
    return paths


def _index_file(snapshot: Snapshot, batch: Batch, path: str) -> None:
    try:
        content = read_file(f"{snapshot.vault.root}/{path}")
    except FileNotFoundError:
        return
    except Unreadable as error:
        rows.put_file(snapshot.db, path, None, None, Problem(str(error)), skipped=True)
        return
    parsed = parse_note(snapshot.vault, path, content.data)
    problem = parsed.header.problem if parsed.header.private else parsed.problem
    if problem and parsed.header.private:
        problem = Problem("the header does not parse and mentions `private`, so the note is hidden", problem.line)
    stamp = content.stamp if content.settled else None
    rows.put_file(snapshot.db, path, stamp, parsed.note.hash, problem, skipped=False)
    if not parsed.header.private:
        document = to_document(parsed)
        rows.put_note(snapshot.db, batch.add(path, document), parsed, content.modified)
        snapshot.state.languages.append(document.language)


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Indexing makes millions of lists and no cycles; collecting as it goes would walk them over and over."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
