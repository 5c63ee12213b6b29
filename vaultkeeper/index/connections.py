"""Opening SQLite files. A process that stays running keeps its connections, with their schema, statements and pages.

One is used again only if it has changed nothing, and its file is still as it was when it was opened.
"""

import _thread
import os
import sqlite3
from pathlib import Path

from vaultkeeper.vault.file_stamps import status_mark_of

_BUSY_SECONDS = 2  # a hook has other work to do within its deadline
_MOST_KEPT = 8
_MOST_MAPPED_BYTES = 64 << 20


class _Connection(sqlite3.Connection):
    """`mark` is what its file's was just before it was opened."""

    file: Path
    mark: int | None

    def close(self) -> None:
        """End the transaction, and keep the connection if it can serve again. Call it only once."""
        if self.total_changes:
            self.end()
        else:
            self.rollback()
            _KEPT.add(self)

    def end(self) -> None:
        super().close()


class _Kept:
    """The idle connections, the last used last. Threads may share it."""

    def __init__(self) -> None:
        self.is_in_use = False
        self._idle: list[_Connection] = []
        self._lock = _thread.allocate_lock()

    def add(self, connection: _Connection) -> None:
        with self._lock:
            self._idle.append(connection)
            if len(self._idle) > _MOST_KEPT:
                self._idle.pop(0).end()

    def take(self, file: Path) -> _Connection | None:
        """Return one to a file, if there is any. Those to any file that has changed or gone are closed."""
        with self._lock:
            for outdated in [each for each in self._idle if each.mark != status_mark_of(each.file)]:
                self._idle.remove(outdated)
                outdated.end()
            found = next((each for each in self._idle if each.file == file), None)
            if found:
                self._idle.remove(found)
            return found


_KEPT = _Kept()


def keep_connections() -> None:
    """Keep them from now on. Not on Windows, where nobody could delete the cache while they are open."""
    _KEPT.is_in_use = os.name != "nt"


def open_file(file: Path, *, create: bool) -> sqlite3.Connection:
    """Return a connection that begins no transaction by itself. Raises sqlite3.DatabaseError."""
    target = f"{file.as_uri()}?mode={'rwc' if create else 'rw'}"
    if create or not _KEPT.is_in_use:
        return sqlite3.connect(target, timeout=_BUSY_SECONDS, uri=True, isolation_level=None)
    if kept := _KEPT.take(file):
        return kept
    mark = status_mark_of(file)
    connection = sqlite3.connect(
        target, timeout=_BUSY_SECONDS, uri=True, isolation_level=None, factory=_Connection, check_same_thread=False
    )
    connection.file, connection.mark = file, mark
    return connection


def expect_scattered_reads(connection: sqlite3.Connection) -> None:
    """Have a connection that is kept map its file, which spares a system call for each page.

    It is not for a file that is ever cut short in place: a reader would be killed.
    """
    if isinstance(connection, _Connection):
        connection.execute(f"PRAGMA mmap_size = {_MOST_MAPPED_BYTES}")
