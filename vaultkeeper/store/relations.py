"""Following a record's links where the note or its id is enough. `Store.linked` also reads their properties."""

from vaultkeeper.index.link_resolver import resolve_in
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.note import Note, NoteType


def related_note(store: Store, record: Record, key: str, type_: NoteType) -> Note | None:
    """Return the note in the environment that a property's first link leads to, if any."""
    link = record.first(key)
    if not link:
        return None
    found = resolve_in(store.desk.snapshots, read_target(link), record.indexed, type_)
    if found is None:
        return None
    return found.note


def related_id(store: Store, record: Record, key: str, type_: NoteType) -> str | None:
    """Return the id of that note or, if the link leads nowhere, the link's own text."""
    if note := related_note(store, record, key, type_):
        return note.id
    return record.link_text(key)
