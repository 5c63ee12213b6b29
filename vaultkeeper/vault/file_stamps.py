"""Telling cheaply whether a file has changed.

A stamp is a number made from a file's status, and from its content where the status may hide a write.
A mark is the stamp of whatever is at a path, or None if nothing is.
"""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from vaultkeeper.system.availability import WAITING_FOR_NOTES, open_to_read
from vaultkeeper.system.file_status import lacks_change_time, may_hide_a_write, status_of
from vaultkeeper.system.mapped_writes import reveal_next_write
from vaultkeeper.system.placeholders import says_dataless
from vaultkeeper.vault import limits

# A second change within one tick of the file system's clock leaves the stamp as it was. FAT's tick is 2 s.
_TICK_NS = 2_000_000_000


def stamp_of(status: os.stat_result, file: str | Path) -> int:
    """Return a number that changes when a file does. It reads the file only if its status cannot vouch for it.

    The status is one from `system.file_status`.
    """
    data = b""
    if may_hide_a_write(status) and stat.S_ISREG(status.st_mode) and not says_dataless(status):
        with suppress(OSError), open_to_read(file, WAITING_FOR_NOTES) as stream:
            if status.st_size <= limits.PDF_BYTES:  # nothing larger is searched
                data = stream.readall()
    return stamp_with(status, data)


def stamp_of_open(descriptor: int) -> int:
    """Do as `stamp_of` for a file that has just been opened, without opening it again. Raises OSError."""
    status, data = status_of(descriptor), b""
    if may_hide_a_write(status) and status.st_size <= limits.PDF_BYTES:
        data = os.read(descriptor, status.st_size)
    return stamp_with(status, data)


def stamp_with(status: os.stat_result, data: bytes) -> int:
    """Do as `stamp_of` for a file whose bytes have been read."""
    if not may_hide_a_write(status):
        return status_stamp_of(status)
    return hash((status_stamp_of(status), _checksum(data)))


def _checksum(data: bytes) -> int:
    import zlib

    return zlib.crc32(data)


def status_stamp_of(status: os.stat_result) -> int:
    """Return a number that changes when a status does."""
    # An editor can put size and mtime back, but not ctime. Windows lists files without their inode.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, os.name != "nt" and status.st_ino))


def settled_stamp_of(folder: str) -> int | None:
    """Return a folder's stamp, or None if it is not there, or may change again and keep it, as a young one may."""
    now = time.time_ns()
    try:
        status = status_of(folder)
    except OSError:
        return None
    if not is_settled(status, now) or lacks_change_time(status):
        return None
    return status_stamp_of(status)


def is_settled(status: os.stat_result, now: int) -> bool:
    """Tell whether a file's times are far enough from `now`, in nanoseconds, for another change to move them."""
    return min(abs(now - status.st_mtime_ns), abs(now - status.st_ctime_ns)) > _TICK_NS


def settle(file: str) -> bool:
    """Try to make sure that any later write changes a file's stamp, and tell whether it will. Read it only then."""
    now = time.time_ns()
    try:
        status = status_of(file)
    except OSError:
        return False
    if not is_settled(status, now):
        return False
    return may_hide_a_write(status) or reveal_next_write(file, try_lease=True)  # in the first case, by its content


def mark_of(file: str | Path) -> int | None:
    """Return a number that changes when a file does, or None if it is not there."""
    try:
        return stamp_of(status_of(file), file)
    except OSError:
        return None


def mark_to_keep(file: str | Path) -> int | None:
    """Do as `mark_of` for a file that is about to be read, and then not again until its mark changes.

    Where the next write may not show, this goes by the content too. It then never equals `mark_of`.
    """
    try:
        status = status_of(file)
    except OSError:
        return None
    mark = stamp_of(status, file)
    if not stat.S_ISREG(status.st_mode) or may_hide_a_write(status) or reveal_next_write(file):
        return mark
    try:
        return hash((mark, _checksum(Path(file).read_bytes())))
    except OSError:
        return mark


def status_mark_of(file: str | Path) -> int | None:
    """Do as `mark_of` for a file that nobody edits by hand. It never opens it, which would end a database's locks."""
    try:
        return status_stamp_of(status_of(file))
    except OSError:
        return None
