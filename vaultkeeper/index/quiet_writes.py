"""The notes that may change although their folder reports no write.

A write through `mmap` raises no event, but the file has to be open for it. A write through a hard link is reported
only to the folder of that link, but making the link is reported to whoever watches the file itself.

So a note is above suspicion only while it has a watch of its own, and nobody has opened it since a look at the
running programs found it closed. That look is slow, and is taken only when it may clear many notes.
"""

import os
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from threading import Semaphore

from vaultkeeper.system.inotify import Change, Inotify
from vaultkeeper.system.open_files import open_file_names

_MOST_IN_DOUBT = 200  # each costs an answer a few microseconds
_MOST_IN_DOUBT_AFTER_A_SCAN = 50
_OF_A_FOLDER = Change.OPENED | Change.CLOSED
# The kernel merges an event into the last one if they are equal. With the file's own between them, two opens stay two.
_OF_A_NOTE = Change.STATUS | Change.OPENED


class QuietWrites:
    """Follows which notes may be open, and which get another name. It outlasts a scan. Raises Unwatchable.

    Each note's watch is taken from `spare_watches`, which a process's vaults share.
    """

    def __init__(self, root: Path, endings: tuple[str, ...], spare_watches: Semaphore) -> None:
        self._root = root
        self._endings = endings
        self._spare_watches = spare_watches
        self._events = Inotify()
        self._folders: dict[int, str] = {}
        self._notes: dict[int, tuple[str, int]] = {}
        """The path and the inode of each watched note, by the number of its watch."""
        self._inodes: dict[str, int] = {}
        """The inode that was last watched at each path."""
        self._unwatched: set[str] = set()
        self._in_doubt: set[str] = set()
        """The notes that were opened, or first watched, since the last look at the running programs."""
        self._seen_open: set[str] = set()
        self._heard_open: Counter[str] = Counter()
        """Openings less closings, which tell also of the programs that this user may not look at."""

    def watch_folder(self, prefix: str) -> None:
        """Follow the notes directly in a folder. Call it before their status is read."""
        folder = f"{self._root}/{prefix}"
        with suppress(OSError), os.scandir(folder) as entries:
            self._folders[self._events.add(folder, _OF_A_FOLDER)] = prefix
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
        relinked: set[str] = set()
        for number, change, name in self._events.read():
            if change & Change.OVERFLOW:
                return None
            if change & Change.WATCH_ENDED:
                self._forget(number)
            elif number in self._notes:
                path = self._notes[number][0]
                self._in_doubt.add(path)
                if change & Change.STATUS:
                    relinked.add(path)
            elif name.endswith(self._endings) and number in self._folders:
                self._count(self._folders[number] + name, change)
        return relinked

    def suspects(self) -> set[str]:
        """Return the notes that only their status tells about. Call `relinked` first."""
        suspects = self._unwatched.union(self._in_doubt, self._seen_open, self._heard_open)
        if len(self._in_doubt) > _MOST_IN_DOUBT:
            self._look_at_programs()
        return suspects

    def finish_scan(self, paths: Collection[str]) -> None:
        """Take these for all the notes that there are. One that is renamed while open is never heard to close."""
        self._heard_open = Counter({path: count for path, count in self._heard_open.items() if path in paths})
        self._unwatched = {path for path in paths if path not in self._inodes}
        if len(self._in_doubt) > _MOST_IN_DOUBT_AFTER_A_SCAN:
            self._look_at_programs()

    def close(self) -> None:
        """Drop every watch."""
        self._events.close()
        if self._notes:
            self._spare_watches.release(len(self._notes))

    def _add_watch(self, path: str) -> int | None:
        if not self._spare_watches.acquire(blocking=False):
            return None
        try:
            return self._events.add(f"{self._root}/{path}", _OF_A_NOTE)
        except OSError:
            self._spare_watches.release()
            return None

    def _look_at_programs(self) -> None:
        names = open_file_names()
        self._seen_open = {path for path in self._in_doubt | self._seen_open if path.rpartition("/")[2] in names}
        self._in_doubt = set()

    def _count(self, path: str, change: int) -> None:
        self._heard_open[path] += 1 if change & Change.OPENED else -1
        if self._heard_open[path] <= 0:
            del self._heard_open[path]

    def _forget(self, number: int) -> None:
        self._folders.pop(number, None)
        if number not in self._notes:
            return
        path, inode = self._notes.pop(number)
        self._spare_watches.release()
        if self._inodes.get(path) == inode:
            del self._inodes[path]
            self._unwatched.add(path)
