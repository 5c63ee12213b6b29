"""The one way to read the index: bring it into line with the files first."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from enum import IntEnum, auto
from typing import TypeVar

from vaultkeeper.config import Settings
from vaultkeeper.errors import Busy
from vaultkeeper.index.changes import Changes, Comparison, compare_all
from vaultkeeper.index.sidecar import Role, is_damage
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.state import CacheDamaged
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.scan import scan

Answer = TypeVar("Answer")
_UNSAVED_BEFORE_A_WRITE = 30
_NAMES_LINKED_OUTWARD = f"""SELECT key FROM keys WHERE key GLOB 'n*' AND role = {Role.MENTION}
    EXCEPT SELECT key FROM keys WHERE key GLOB 'n*' AND role = {Role.NAME}"""
"""The keys of the names, and not the ids, that a vault's notes link to and that none of them has."""


class Part(IntEnum):
    """How much of a vault is sure to be current. Only for the whole are all the user's notes waited for.

    Each includes those before it.
    """

    OWN = auto()
    """The environment folder."""
    PINNED = auto()
    """That, and the user's pinned notes."""
    WHOLE = auto()


class Cache:
    """The indexes of one home folder."""

    def __init__(self, settings: Settings) -> None:
        self.folder = settings.cache
        self._settings = settings

    def ask(
        self,
        vaults: Sequence[Vault],
        question: Callable[[list[Snapshot]], Answer],
        reporter: Reporter,
        *,
        part: Part = Part.WHOLE,
        before_write: bool = False,
        rebuild: bool = False,
    ) -> Answer:
        """Put a question to current snapshots of the vaults. If the cache proves damaged, rebuild and ask again.

        A question `before_write` is about to outdate the index again, so a few changes are not worth saving.
        """
        unsaved = _UNSAVED_BEFORE_A_WRITE if before_write else 0
        try:
            with ExitStack() as stack:
                opened = (self.snapshot(vault, part, reporter, rebuild, unsaved) for vault in vaults)
                snapshots = [stack.enter_context(closing(snapshot)) for snapshot in opened]
                for snapshot in snapshots:
                    self._record_edits(snapshot)
                if not self._outdates_personal_masks(snapshots):
                    _follow_links_between(snapshots)
                    return question(snapshots)
        except (CacheDamaged, sqlite3.DatabaseError):
            if rebuild:
                raise
            rebuild = True
        return self.ask(vaults, question, reporter, part=part, rebuild=rebuild)

    def expect(self, vault: Vault, part: Part) -> None:
        """Take notice that a part of a vault is about to be read. This cache has nothing to start."""

    def is_scanning(self) -> bool:
        """Tell whether a scan that `expect` started is still running."""
        return False

    def index_being_checked(self) -> Snapshot | None:
        """Open the index that such a scan is being compared with. It may be outdated, so answer nothing from it."""
        return None

    def _outdates_personal_masks(self, snapshots: list[Snapshot]) -> bool:
        """Look at what the personal notes link to in the environment's vault, which comes first."""
        personal = next((snapshot for snapshot in snapshots[1:] if snapshot.vault.personal), None)
        if not personal or not (linked := set(personal.column(_NAMES_LINKED_OUTWARD))):
            return False
        from vaultkeeper.index.outward_links import record_hidden_targets
        from vaultkeeper.vault.ledger import Ledger

        return record_hidden_targets(Ledger(self._settings), personal, snapshots[0], linked)

    def _record_edits(self, snapshot: Snapshot) -> None:
        for edit in snapshot.edits:
            from vaultkeeper.index.memory_edits import record_edit

            record_edit(self._settings, snapshot.vault, edit)

    def snapshot(self, vault: Vault, part: Part, reporter: Reporter, rebuild: bool, unsaved: int) -> Snapshot:
        """Return a snapshot that agrees with the files of some part of the vault, found by a scan."""
        return reconcile(self._settings, vault, scanning(vault, part), reporter, rebuild, unsaved=unsaved)


def _follow_links_between(snapshots: list[Snapshot]) -> None:
    if len(snapshots) > 1 and any(each.column("SELECT 1 FROM outward_successions LIMIT 1") for each in snapshots):
        from vaultkeeper.index.successions import follow_successions_between

        follow_successions_between(snapshots)


def scanning(vault: Vault, part: Part) -> Comparison:
    """Return the comparison that scans a part of a vault."""
    under = ""
    if part is Part.OWN:
        under = vault.own or ""

    def compare(snapshot: Snapshot) -> Changes:
        found = scan(vault, under)
        snapshot.failures, snapshot.rules = found.failures, found.rules
        changes = compare_all(snapshot, found.stamps, under)
        if part is Part.PINNED and changes.any and vault.own:
            from vaultkeeper.index.pins import bearing_on_pins

            return bearing_on_pins(snapshot, changes)
        return changes

    return compare


def reconcile(
    settings: Settings, vault: Vault, scanned: Comparison, reporter: Reporter, rebuild: bool, *, unsaved: int = 0
) -> Snapshot:
    """Return a snapshot with the changes that `scanned` finds.

    With none, it takes no lock and leaves the index alone. Fewer than `unsaved` are applied in memory only.
    """
    folder, save = settings.cache / vault.cache_name, True
    compare = with_watched_files(scanned)
    if not rebuild and (snapshot := Snapshot.open(vault, folder)):
        with ExitStack() as stack:
            stack.callback(snapshot.close)
            changes = compare(snapshot)
            if not changes.any:
                stack.pop_all()
                return snapshot
        compare, save = _unless_outdated(snapshot, changes, compare), len(changes.changed + changes.removed) >= unsaved

    from vaultkeeper.index.cache_update import update_cache, update_in_memory
    from vaultkeeper.vault.ledger import Ledger

    ledger = Ledger(settings)
    try:
        if save:
            return update_cache(vault, folder, compare, ledger, reporter, rebuild=rebuild)
    except sqlite3.DatabaseError as error:
        if is_damage(error) and not rebuild:
            raise
    except (OSError, Busy):
        pass
    return update_in_memory(vault, folder, compare, ledger, reporter, rebuild=rebuild, briefly=not save)


def with_watched_files(scanned: Comparison) -> Comparison:
    """Return a comparison that also looks at the files that audiences rest on."""
    from vaultkeeper.index.watched_files import has_watched_changed  # not above: an early scan starts sooner

    def compare(snapshot: Snapshot) -> Changes:
        changes = scanned(snapshot)
        if not changes.changed and not changes.removed:  # else the audiences will be decided anew in any case
            changes = changes._replace(watched=has_watched_changed(snapshot))
        if not changes.any:
            return changes
        from vaultkeeper.index.departures import without_renamed_exclusions

        return without_renamed_exclusions(snapshot, changes)

    return compare


def _unless_outdated(earlier: Snapshot, changes: Changes, compare: Comparison) -> Comparison:
    """Reuse a comparison made before taking the lock, unless another process has updated the index since."""

    def again(snapshot: Snapshot) -> Changes:
        if snapshot.state.version != earlier.state.version:
            return compare(snapshot)
        snapshot.failures, snapshot.scanned = earlier.failures, earlier.scanned
        snapshot.kept_listings, snapshot.rules = earlier.kept_listings, earlier.rules
        return changes

    return again
