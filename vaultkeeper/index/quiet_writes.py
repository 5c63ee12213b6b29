"""The notes that may change although their folder reports no write.

A write through `mmap` raises no event, but the file has to be open for it. A write through a hard link is reported
only to the folder of that link, but making the link is reported to whoever watches the file itself.

So a note is above suspicion only while it has a watch of its own, and nobody has opened it since the kernel said
that it had no writer. Asking that costs more than reading a status, so it waits until many notes are in doubt.
"""

import os
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Semaphore

from vaultkeeper.system.inotify import Change, Inotify
from vaultkeeper.system.leases import has_no_writer
from vaultkeeper.vault.file_stamps import is_settled, stamp_of_open

_MOST_IN_DOUBT = 200  # each costs an answer a few microseconds
_MOST_IN_DOUBT_AT_LEISURE = 30
_OPEN_AT_ONCE = 32


class QuietWrites:
    """Follows which notes may be open, and which get another name. It outlasts a scan. Raises Unwatchable.

    Each note's watch is taken from `spare_watches`, which a process's vaults share.
    """

    def __init__(self, root: Path, endings: tuple[str, ...], spare_watches: Semaphore) -> None:
        self._root = root
        self._endings = endings
        self._spare_watches = spare_watches
        self._events = Inotify()
        self._notes: dict[int, tuple[str, int]] = {}
        """The path and the inode of each watched note, by the number of its watch."""
        self._inodes: dict[str, int] = {}
        """The inode that was last watched at each path."""
        self._unwatched: set[str] = set()
        self._in_doubt: set[str] = set()
        """The notes that were opened, or first watched, since the kernel was last asked about them."""
        self._unproved: set[str] = set()
        """Those that had a writer then, or of which it would not tell. It is asked again after a scan."""
        self._relinked: set[str] = set()
        self._has_lost_events = False

    def watch_folder(self, prefix: str) -> None:
        """Follow the notes directly in a folder. Call it before their status is read."""
        self._take_events()  # where a scan opens every note, it would fill the queue by itself
        with suppress(OSError), os.scandir(f"{self._root}/{prefix}") as entries:
            for entry in entries:
                self.watch_note(prefix + entry.name, entry.inode())

    def watch_note(self, path: str, inode: int) -> bool:
        """Follow a file if it is named as a note, and there is room. Returns whether that starts only now."""
        if self._inodes.get(path) == inode or not path.endswith(self._endings):
            return False
        number = self._add_watch(path)
        if number is None:
            self._inodes.pop(path, None)
            self._unwatched.add(path)
            return False
        self._forget(number)  # under its earlier name
        self._notes[number] = (path, inode)
        self._inodes[path] = inode
        self._unwatched.discard(path)
        self._in_doubt.add(path)
        return True

    def relinked(self) -> set[str] | None:
        """Take in the events, and return the notes whose links may have changed since the last call.

        Returns None if events were lost. Then it is of no more use, since even the end of a watch may be among them.
        """
        self._take_events()
        if self._has_lost_events:
            return None
        relinked, self._relinked = self._relinked, set()
        return relinked

    def suspects(self, stamps: Mapping[str, int]) -> set[str]:
        """Return the notes that may no longer have their `stamps`. Call `relinked` first."""
        if len(self._in_doubt) > _MOST_IN_DOUBT:
            self._clear_doubts(stamps)
        return self._unwatched.union(self._in_doubt, self._unproved)

    def finish_scan(self, stamps: Mapping[str, int]) -> None:
        """Take these for all the notes that there are."""
        self._unwatched = {path for path in stamps if path not in self._inodes}
        self._in_doubt |= self._unproved
        self._unproved = set()
        self.tidy(stamps)

    def tidy(self, stamps: Mapping[str, int]) -> None:
        """Leave the next answer few notes in doubt."""
        self._take_events()
        if len(self._in_doubt) > _MOST_IN_DOUBT_AT_LEISURE:
            self._clear_doubts(stamps)

    def close(self) -> None:
        """Drop every watch."""
        self._events.close()
        if self._notes:
            self._spare_watches.release(len(self._notes))

    def _add_watch(self, path: str) -> int | None:
        if not self._spare_watches.acquire(blocking=False):
            return None
        try:
            return self._events.add(f"{self._root}/{path}", Change.STATUS | Change.OPENED)
        except OSError:
            self._spare_watches.release()
            return None

    def _take_events(self) -> None:
        for number, change, _ in self._events.read():
            if change & Change.OVERFLOW:
                self._has_lost_events = True
            elif change & Change.WATCH_ENDED:
                self._forget(number)
            elif number in self._notes:
                path = self._notes[number][0]
                self._in_doubt.add(path)
                if change & Change.STATUS:
                    self._relinked.add(path)

    def _clear_doubts(self, stamps: Mapping[str, int]) -> None:
        """Ask the kernel about the notes in doubt. A file that is not among the `stamps` is not opened."""
        watched = [path for path in self._in_doubt if path in self._inodes]
        self._unproved.update(watched)
        self._in_doubt = set()
        paths = [path for path in watched if path in stamps]
        for start in range(0, len(paths), _OPEN_AT_ONCE):
            with ExitStack() as stack:
                descriptors = self._open(paths[start : start + _OPEN_AT_ONCE], stack)
                self._take_events()  # of these very openings, so that any later event is another program's
                for path, descriptor in descriptors.items():
                    self._clear_doubt(path, descriptor, stamps[path])

    def _open(self, paths: list[str], stack: ExitStack) -> dict[str, int]:
        descriptors = {}
        for path in paths:
            with suppress(OSError):
                descriptors[path] = os.open(f"{self._root}/{path}", os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
                stack.callback(os.close, descriptors[path])
        return descriptors

    def _clear_doubt(self, path: str, descriptor: int, stamp: int) -> None:
        if not is_settled(os.fstat(descriptor), time.time_ns()):
            self._in_doubt.add(path)  # it is being worked on, and asking could get in the way of its next save
            return
        self._in_doubt.discard(path)
        with suppress(OSError):
            # In this order, since a writer may have left just now.
            if has_no_writer(descriptor) and stamp_of_open(descriptor) == stamp:
                self._unproved.discard(path)

    def _forget(self, number: int) -> None:
        if number not in self._notes:
            return
        path, inode = self._notes.pop(number)
        self._spare_watches.release()
        if self._inodes.get(path) == inode:
            del self._inodes[path]
            self._unproved.discard(path)
            self._unwatched.add(path)
