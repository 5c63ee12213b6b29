"""A scan of a vault that is kept current by the kernel's events, wherever that can be proved."""

import os
import stat
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from threading import Semaphore

from vaultkeeper.index.kept_listings import KeptListings
from vaultkeeper.index.quiet_writes import QuietWrites
from vaultkeeper.system.inotify import Inotify, Unwatchable
from vaultkeeper.system.mounts import mount_table
from vaultkeeper.system.placeholders import has_stub, name_behind
from vaultkeeper.vault.choices import choices_file
from vaultkeeper.vault.exclusions import files_that_rule_a_copy, is_excluded, may_be_newly_excluded
from vaultkeeper.vault.file_kinds import endings_of
from vaultkeeper.vault.file_stamps import mark_of, mark_to_keep, settled_stamp_of, stamp_of
from vaultkeeper.vault.location import MARKER, Vault, places_file
from vaultkeeper.vault.scan import Scan, scan
from vaultkeeper.vault.written_rules import IGNORE_FILE, exclusion_files

_MOST_SINGLE_FILES = 2000
_MOST_FOLDERS_KEPT = 256
_RESCAN_SECONDS = 60
_NOTES_RESCANNED_A_SECOND = 200  # about 0.2% of a processor


class LiveScan:
    """Tells which notes may have changed. Anything but a plain change to a plain file leads to a new scan.

    It is not safe for threads: its owner holds a lock around `catch_up` and the use of its results.
    """

    def __init__(self, vault: Vault, spare_watches: Semaphore) -> None:
        self.found = Scan()
        self.listings = KeptListings(vault.root, self.found)
        self.suspects: set[str] | None = None
        """The paths that may have changed since the owner last cleared this; None for all of them."""
        self.has_to_scan = False
        """Whether events turned out to prove nothing here, so that each `catch_up` is a scan."""
        self._vault = vault
        self._spare_watches = spare_watches
        self._events: Inotify | None = None
        self._quiet_writes: QuietWrites | None = None
        self._scanned_at = 0.0
        self._sentinels: dict[str, object] = {}
        self._mounts = b""

    def catch_up(self) -> None:
        """Make `found` true of every change that was saved before this call."""
        touched = self._events.drain() if self._events else None
        unreported = self._unreported()
        if (
            touched is None
            or unreported is None
            or self.is_due()
            or len(touched) > _MOST_SINGLE_FILES
            or self._mounts != mount_table()
            or any(_identity(file) for file in self._outer_exclusions() if file not in self._sentinels)
            or any(_identity(file) != before for file, before in self._sentinels.items())
            or not all(map(self._look_again, touched | unreported))
            or self._has_renamed_exclusion(touched)
        ):
            self._scan()
        else:
            self.listings.follow(touched)

    def tidy(self) -> None:
        """Do now, while nobody waits, what makes the next `catch_up` quicker."""
        if self._quiet_writes:
            self._quiet_writes.tidy(self.found.stamps)

    def is_due(self) -> bool:
        """Tell whether it is time for a scan, which makes up for anything that the kernel has not told."""
        period = max(_RESCAN_SECONDS, len(self.found.stamps) / _NOTES_RESCANNED_A_SECOND)
        return time.monotonic() - self._scanned_at > period

    def close(self) -> None:
        """Stop listening, so that the next `catch_up` scans."""
        self._close_events()
        if self._quiet_writes:
            self._quiet_writes.close()
        self._quiet_writes = None

    def _close_events(self) -> None:
        if self._events:
            self._events.close()
        self._events = None

    def _unreported(self) -> set[str] | None:
        """Return the notes that may have been written with no event in their folder, or None for all."""
        if not self._quiet_writes:
            return None
        relinked = self._quiet_writes.relinked()
        if relinked is None:
            self.close()
            return None
        rewritten = self._with_new_stamps(self._quiet_writes.suspects(self.found.stamps))
        return self.found.hard_links.union(rewritten, (path for path in relinked if path in self.found.stamps))

    def _with_new_stamps(self, paths: Iterable[str]) -> set[str]:
        """Return those notes whose status is not as it was found. There may be thousands, so it makes few calls."""
        root, stamps = f"{self._vault.root}/", self.found.stamps
        changed = set()
        for path in paths:
            file = root + path
            try:
                if path in stamps and stamp_of(os.stat(file), file) != stamps[path]:
                    changed.add(path)
            except OSError:
                continue  # its folder tells when it goes
        return changed

    def _scan(self) -> None:
        self._close_events()
        self.suspects, self._mounts, self._scanned_at = None, mount_table(), time.monotonic()
        root, events = self._vault.root, None
        with suppress(Unwatchable):
            events = Inotify()
            if not self.has_to_scan and not self._quiet_writes:
                self._quiet_writes = QuietWrites(root, endings_of(self._vault), self._spare_watches)
        # What no watched folder reports: the root being replaced, and the exclusions, above it too.
        if events:
            self._sentinels = {file: _identity_to_keep(file) for file in (str(root), *self._outer_exclusions())}

        def before_reading(path: str) -> None:
            """Watch first and read second, so that no change falls between the two."""
            nonlocal events
            try:
                if events and (not path or path.endswith("/")):
                    events.watch(f"{root}/{path}", path)
                    if self._quiet_writes:
                        self._quiet_writes.watch_folder(path)
                elif events:
                    self._sentinels[f"{root}/{path}"] = _identity_to_keep(f"{root}/{path}")
            except Unwatchable:
                if events:
                    events.close()
                events = None

        try:
            self.found = scan(self._vault, before_reading=before_reading)
            self.listings = KeptListings(root, self.found)
            self.has_to_scan = events is None
            self._events, events = events, None
        finally:
            if events:
                events.close()
        if self.has_to_scan:
            self.close()
        elif self._quiet_writes:
            self._quiet_writes.finish_scan(self.found.stamps)

    def _outer_exclusions(self) -> list[str]:
        """Return where exclusions could be written. That differs with each dot-file in a folder above the vault."""
        root = self._vault.root
        files = [file for folder in (root, *root.parents) for file in _exclusion_files_in(str(folder))]
        files += files_that_rule_a_copy(self._vault)
        if self._vault.state:
            files += [choices_file(self._vault.state), places_file(self._vault.state, root)]
        return files

    def _has_renamed_exclusion(self, touched: set[str]) -> bool:
        """Tell whether one of the notes is an excluded one that git has renamed, or that is back, since the scan."""
        return any(may_be_newly_excluded(self._vault, path) for path in touched if path in self.found.stamps)

    def _look_again(self, path: str) -> bool:
        """Update one file's stamp. Returns False if only a scan can tell what it means."""
        name, file = path.rpartition("/")[2], f"{self._vault.root}/{path}"
        changes_the_rules = name in (IGNORE_FILE, MARKER, ".obsidian") or file in self._sentinels
        if changes_the_rules or name_behind(name) or has_stub(file) or not path.isprintable():
            return False
        if name.startswith("."):
            return True
        if name.endswith(self.found.endings) and is_excluded(path, self.found.rules):
            return False  # a scan records it, or finds where it has gone
        try:
            status = os.lstat(file)
            if self._quiet_writes and self._quiet_writes.watch_note(path, status.st_ino):
                status = os.lstat(file)  # it may have got another name just before it was watched
        except FileNotFoundError:
            self.found.stamps.pop(path, None)
        except OSError:
            return False
        else:
            if not self._restamp(path, status):
                return False
        if self.suspects is not None:
            self.suspects.add(path)
        return True

    def _restamp(self, path: str, status: os.stat_result) -> bool:
        """Record a note's stamp, or drop that of what is no longer a note. Returns False if it takes a scan."""
        if stat.S_ISLNK(status.st_mode) or stat.S_ISDIR(status.st_mode):
            return False
        self.found.stamps.pop(path, None)
        if not stat.S_ISREG(status.st_mode) or not self.found.would_take(path):
            return True
        if status.st_nlink > 1 and path not in self.found.hard_links:
            return False  # another of its names may be a note too
        self.found.stamps[path] = stamp_of(status, f"{self._vault.root}/{path}")
        return True


def _exclusion_files_in(folder: str) -> list[str]:
    """Every answer asks this of each folder above the vault, so one is listed again only once it has changed."""
    stamp = settled_stamp_of(folder)
    if stamp is None:
        return exclusion_files(folder)
    return _kept_exclusion_files(folder, stamp)


@lru_cache(maxsize=_MOST_FOLDERS_KEPT)
def _kept_exclusion_files(folder: str, _stamp: int) -> list[str]:
    return exclusion_files(folder)


def _identity_to_keep(file: str) -> object:
    """Do as `_identity` for a file that is about to be read."""
    return _identity(file, mark_to_keep)


def _identity(file: str, mark: Callable[[str], int | None] = mark_of) -> object:
    """Return what changes when a path leads somewhere else, or the file there is edited."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return status.st_dev, status.st_ino
    return status.st_dev, status.st_ino, mark(file)
