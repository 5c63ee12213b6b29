"""The one way to read the index: bring it into line with the files first."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

from vaultkeeper.errors import Busy
from vaultkeeper.index.changes import find_changes
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.state import CacheDamaged
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.location import Vault

Answer = TypeVar("Answer")


def ask(
    cache: Path,
    vaults: Sequence[Vault],
    question: Callable[[list[Snapshot]], Answer],
    reporter: Reporter,
    *,
    own_only: bool = False,
    rebuild: bool = False,
) -> Answer:
    """Put a question to current snapshots of the vaults. If the cache proves damaged, rebuild and ask again.

    With `own_only`, only the environment folder is sure to be current, and the user's notes are not waited for.
    """
    try:
        with ExitStack() as stack:
            snapshots = [
                stack.enter_context(
                    closing(reconcile(vault, cache / vault.cache_name, own_only * (vault.own or ""), reporter, rebuild))
                )
                for vault in vaults
            ]
            return question(snapshots)
    except (CacheDamaged, sqlite3.DatabaseError):
        if rebuild:
            raise
    return ask(cache, vaults, question, reporter, own_only=own_only, rebuild=True)


def reconcile(vault: Vault, folder: Path, under: str, reporter: Reporter, rebuild: bool) -> Snapshot:
    """Return a snapshot that agrees with the files in `under` as they are now.

    It takes no lock and writes nothing when they have not changed.
    """
    seen = None
    if not rebuild and (snapshot := Snapshot.open(vault, folder)):
        with ExitStack() as stack:
            stack.callback(snapshot.close)
            changes = find_changes(snapshot, under)
            if not changes.any:
                stack.pop_all()
                snapshot.failures = changes.failures
                return snapshot
        seen = (snapshot.state, changes)

    from vaultkeeper.index.sidecar import is_damage
    from vaultkeeper.index.store import update_cache, update_in_memory

    try:
        return update_cache(vault, folder, under, reporter, seen, rebuild=rebuild)
    except sqlite3.DatabaseError as error:
        if is_damage(error) and not rebuild:
            raise
    except (OSError, Busy):
        pass
    return update_in_memory(vault, folder, under, reporter, rebuild=rebuild)
