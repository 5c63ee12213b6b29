"""Notes in time: what was written when, what has been retired, and whether there is a journal."""

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.records import Record, read_records
from vaultkeeper.vault.dates import moment


def written_after(snapshot: Snapshot, then: float) -> set[int]:
    """Return the documents whose date is later than a time."""
    rows = snapshot.db.execute("SELECT doc, created, modified FROM notes")
    return {doc for doc, created, modified in rows if moment(created, modified) > then}


def retired_records(snapshot: Snapshot) -> list[Record]:
    """Return the memories that have been superseded, retracted or archived."""
    return read_records(snapshot, "NOT live")


def has_journal(snapshot: Snapshot) -> bool:
    """Tell whether a vault has any journal entry or digest."""
    return bool(snapshot.column("SELECT 1 FROM notes WHERE type IN ('entry', 'digest') LIMIT 1"))
