"""Retiring, in the index, the memories that only another's `supersedes` says are superseded, as one typed by hand does.

The table `overruled` keeps what each of them states itself, so that it is live again once the link has gone.
"""

import json

from vaultkeeper.index.link_resolver import resolve_in
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.note import REINSTATED, NoteType

# Nearly all links end in the id of a note that says it is retired, and need no closer look.
_WITH_OPEN_LINKS = """SELECT DISTINCT doc FROM notes CROSS JOIN properties USING (doc)
    WHERE type = 'knowledge' AND key = 'supersedes' AND NOT EXISTS (
        SELECT 1 FROM notes AS old WHERE old.id IN (value, substr(value, -11, 10)) AND NOT old.live)"""


def follow_successions(snapshot: Snapshot) -> None:
    """Decide anew which memories are superseded by a link alone."""
    db = snapshot.db
    stated = db.execute("SELECT status, own_properties, doc FROM overruled").fetchall()
    db.executemany("UPDATE notes SET live = 1, status = ?, own_properties = ? WHERE doc = ?", stated)
    db.execute("DELETE FROM overruled")
    successors = _successors(snapshot)
    for doc, successor in successors.items():
        if not _is_in_a_circle(doc, successors):
            _retire(snapshot, doc, successor)


def _successors(snapshot: Snapshot) -> dict[int, IndexedNote]:
    """Return, by the document of each live memory, one that says it supersedes that."""
    found = {}
    for successor in sorted(snapshot.notes_among(snapshot.column(_WITH_OPEN_LINKS)), key=lambda each: each.path):
        for link in _properties_of(snapshot, successor.doc).get("supersedes", ()):
            old = resolve_in([snapshot], read_target(link), successor, NoteType.KNOWLEDGE)
            if old and old.doc != successor.doc and old.note.live and not _was_brought_back(snapshot, old):
                found[old.doc] = successor
    return found


def _was_brought_back(snapshot: Snapshot, old: IndexedNote) -> bool:
    """A person does that by taking `status: superseded` out, which leaves the link to the successor."""
    return old.status == REINSTATED or "superseded_by" in _properties_of(snapshot, old.doc)


def _is_in_a_circle(doc: int, successors: dict[int, IndexedNote]) -> bool:
    """Memories that supersede each other all stay, or the matter would have none."""
    at = doc
    for _ in successors:
        if at not in successors:
            return False
        at = successors[at].doc
        if at == doc:
            return True
    return False


def _retire(snapshot: Snapshot, doc: int, successor: IndexedNote) -> None:
    properties = _properties_of(snapshot, doc) | {"superseded_by": [f"[[{successor.note.id}]]"]}
    snapshot.db.execute("INSERT INTO overruled SELECT doc, status, own_properties FROM notes WHERE doc = ?", (doc,))
    statement = "UPDATE notes SET live = 0, status = 'superseded', own_properties = ? WHERE doc = ?"
    snapshot.db.execute(statement, (json.dumps(properties), doc))


def _properties_of(snapshot: Snapshot, doc: int) -> dict[str, list[str]]:
    (stored,) = snapshot.column("SELECT own_properties FROM notes WHERE doc = ?", (doc,))
    properties: dict[str, list[str]] = json.loads(stored or "{}")
    return properties
