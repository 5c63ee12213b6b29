"""Listing notes."""

from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.search.filters import Clause, Filter
from vaultkeeper.vault.dates import moment
from vaultkeeper.vault.note import Note

_LIVE = Clause("live")


def newest_first(indexed: IndexedNote) -> tuple[float, str]:
    """Order notes the same way in any index."""
    return -moment(indexed.note.created, indexed.modified), indexed.note.path


def list_notes(snapshots: list[Snapshot], wanted: Filter, limit: int | None) -> list[Note]:
    """Return the notes that pass the filter, newest first. Raises InvalidInput for a limit below 1."""
    if limit is not None and limit < 1:
        raise InvalidInput("The limit must be at least 1.")
    entries = []
    for snapshot in snapshots:
        wanted.register(snapshot)
        entries += snapshot.notes_where(f"NOT scaffold AND {wanted.condition}", wanted.parameters)
    entries.sort(key=newest_first)
    return [indexed.note for indexed in entries[:limit]]


def list_records(snapshots: list[Snapshot], limit: int | None) -> list[Note]:
    """Return the live records, newest first."""
    return list_notes(snapshots, Filter((Clause("type != 'note'"), _LIVE)), limit)


def list_live(snapshots: list[Snapshot], wanted: Filter, limit: int | None) -> list[Note]:
    """Return the notes that pass the filter and have not been retired, newest first."""
    return list_notes(snapshots, wanted._replace(clauses=(*wanted.clauses, _LIVE)), limit)
