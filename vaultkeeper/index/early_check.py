"""The indexes as one short command uses them: it scans a vault once, on another core while it loads its code."""

from contextlib import closing, suppress
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.index.changes import Changes
from vaultkeeper.index.reconcile import Cache, Part, reconcile, scanning
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.forked import Forked, can_gain_by_forking
from vaultkeeper.system.locks import times_locked
from vaultkeeper.vault.location import Vault, has_open_work

_Found = tuple[tuple[str, int], list[str], list[str], list[tuple[str, int, float]]]
"""A version of the index and the changes since, as plain values that a copy of the process can send."""


class _Scanned(NamedTuple):
    """How a part of a vault differed from a version of its index, after so many `writes` by this process."""

    part: Part
    version: tuple[str, int]
    changes: Changes
    writes: int | None


class CommandCache(Cache):
    """Answers as the files were at some moment of the command, so it is not for one that waits for anything.

    A scan serves later reads too, until this process takes the write lock.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._started: dict[Vault, tuple[Part, Forked[_Found], int | None]] = {}
        self._scanned: dict[Vault, _Scanned] = {}

    def expect(self, vault: Vault, part: Part) -> None:
        """Start the scan in a copy of this process, where that pays. Call it only where `Forked` is safe.

        While an agent is at work, the read must first note that: it may have ended by the time of the check.
        """
        if can_gain_by_forking() and not has_open_work(self._settings.state):
            with suppress(OSError):
                self._started[vault] = part, Forked(lambda: self._scan(vault, part)), self._writes()

    def is_scanning(self) -> bool:
        """Tell whether a scan that `expect` started is still running."""
        return any(work.is_running() for _, work, _ in self._started.values())

    def index_being_checked(self) -> Snapshot | None:
        """Open the index that such a scan is being compared with. It may be outdated, so answer nothing from it."""
        for vault, (_, work, _) in self._started.items():
            if work.is_running():
                return Snapshot.open(vault, self.folder / vault.cache_name)
        return None

    def snapshot(self, vault: Vault, part: Part, reporter: Reporter, rebuild: bool, unsaved: int) -> Snapshot:
        """Return a snapshot that agrees with the files of at least that part of the vault."""
        earlier = self._take_scan(vault, part)
        if earlier:
            part = earlier.part

        def compare(snapshot: Snapshot) -> Changes:
            if earlier and earlier.version == snapshot.state.version:
                return earlier.changes
            return scanning(vault, part)(snapshot)

        snapshot = reconcile(self._settings, vault, compare, reporter, rebuild, unsaved=unsaved)
        if snapshot.saved and not snapshot.failures:
            self._scanned[vault] = _Scanned(part, snapshot.state.version, Changes([], [], []), self._writes())
        return snapshot

    def _take_scan(self, vault: Vault, part: Part) -> _Scanned | None:
        """Return the last scan of a vault, if it covered a part and still counts."""
        scanned = self._scanned.pop(vault, None)
        if vault in self._started:
            started_part, work, writes = self._started.pop(vault)
            if found := work.result():
                scanned = _Scanned(started_part, found[0], Changes(*found[1:]), writes)
        if not scanned or scanned.part < part or scanned.writes is None or scanned.writes != self._writes():
            return None
        return scanned

    def _writes(self) -> int | None:
        return times_locked(self._settings.write_lock)

    def _scan(self, vault: Vault, part: Part) -> _Found | None:
        saved = Snapshot.open(vault, self.folder / vault.cache_name)
        if not saved:
            return None
        with closing(saved):
            changes = scanning(vault, part)(saved)
        if saved.failures:
            return None
        return saved.state.version, changes.changed, changes.removed, changes.restamped
