"""Files that an index rests on although a scan may not cover them: the ledger, exclusions, and what links lead to."""

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.unindexed import has_unindexed_changed
from vaultkeeper.vault.file_stamps import mark_of
from vaultkeeper.vault.renderings import WHILE_UNREAD, is_still_unread


def has_watched_changed(snapshot: Snapshot) -> bool:
    """Tell whether any of them has changed, come or gone since the audiences were decided."""
    rows = snapshot.db.execute("SELECT file, mark FROM watched").fetchall()
    return any(_has_changed(file, mark) for file, mark in rows) or has_unindexed_changed(snapshot)


def _has_changed(file: str, mark: int | None) -> bool:
    if mark == WHILE_UNREAD:
        return not is_still_unread(file)
    return mark_of(file) != mark
