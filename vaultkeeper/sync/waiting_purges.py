"""A teammate's purge of a note whose file cannot be changed. The note is hidden for as long as the file waits."""

from collections.abc import Mapping

from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes
from vaultkeeper.sync.purges import follow_purges, purged_notes, tombstones_in
from vaultkeeper.sync.waiting import Waiting
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.audience import is_awaiting_purge, standing_awaiting_purge
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import Vault

_PURGED = "the note was purged and is hidden here, but the file with its id still has the text, because "


def hide_while_waiting(context: Context, vault: Vault, incoming: Changes, waiting: Waiting) -> Waiting:
    """Hide the purged notes that wait, and erase their traces. Needs the write lock.

    Returns `waiting` with their obstacles under the names of their tombstones, since a file's name repeats its title.
    """
    changes = {path: change for path, change in incoming.items() if path in waiting.blobs}
    tombstones = tombstones_in(changes)
    ledger = Ledger(context.settings)
    before = set(filter(is_awaiting_purge, ledger.read().get(vault.identity, ())))
    now = set(map(standing_awaiting_purge, tombstones))
    with writing_to(context.settings.state):
        ledger.change(vault.identity, add=now - before, drop=before - now)
    if now - before:
        follow_purges(context, vault, changes)
    obstacles = {}
    purged_ids = {note.path: note.id for note in purged_notes(changes)}
    for path, reason in waiting.obstacles.items():
        if path in purged_ids:
            obstacles[tombstones[purged_ids[path]]] = _PURGED + reason
        else:
            obstacles.setdefault(path, reason)
    return waiting._replace(obstacles=obstacles)


def obstacles_to_purges(obstacles: Mapping[str, str]) -> dict[str, str]:
    """Return those of the obstacles that a purge waits for."""
    return {path: reason for path, reason in obstacles.items() if reason.startswith(_PURGED)}
