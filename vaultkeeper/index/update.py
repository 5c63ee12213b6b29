"""Applying changes to a snapshot's sidecar, state and segments."""

import json
from collections.abc import Iterable
from pathlib import Path

from vaultkeeper.index import rows
from vaultkeeper.index.changes import Changes
from vaultkeeper.index.fields import Field
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.withholding import withheld_copies, withhold_copies
from vaultkeeper.index.workers import read_parts
from vaultkeeper.reporting import Reporter


def apply_changes(snapshot: Snapshot, changes: Changes, folder: Path | None, reporter: Reporter) -> None:
    """Index the changed notes as new segments in a Whoosh folder, merging as needed; or with None, in memory."""
    db, state = snapshot.db, snapshot.state
    for path, stamp, modified in changes.restamped:
        db.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))
        db.execute("UPDATE notes SET modified = ? WHERE path = ?", (modified, path))
    if not changes.changed and not changes.removed:
        return
    touched = {*changes.changed, *changes.removed}
    changed = [*changes.changed, *withheld_copies(db, touched) - touched]
    texts = _texts_of_memories(snapshot, touched) if state.revision else {}
    for path in (*changed, *changes.removed) if state.revision else ():
        if (doc := rows.remove_file(db, path)) is not None:
            state.delete(doc)
    paths = sorted(changed + (_dissolve_segments(snapshot, len(changed)) if folder else []))
    for part in read_parts(snapshot.vault, paths, folder, reporter):
        part.batch.first = first = len(state.lengths)
        part.rows.insert(db, first)
        state.lengths.extend(part.batch.lengths[Field.TEXT])
        state.name_lengths.extend(part.batch.lengths[Field.NAME])
        state.languages += part.languages
        if part.segment:
            state.segments.append(part.segment._replace(first=first))
        elif not folder:
            snapshot.sources.append(part.batch)
    for doc in withhold_copies(db, snapshot.vault):
        state.delete(doc)
    now = _texts_of_memories(snapshot, changed) if texts else {}
    snapshot.rewritten = [note_id for note_id, text in now.items() if texts.get(note_id, text) != text]


def _texts_of_memories(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    statement = "SELECT id, fingerprint FROM notes WHERE path IN (SELECT value FROM json_each(?)) AND gist NOT NULL"
    return dict(snapshot.db.execute(statement, (json.dumps(list(paths)),)))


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
