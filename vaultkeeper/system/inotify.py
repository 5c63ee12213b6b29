"""Linux's file events, read directly.

watchfiles says that something changed, but cannot prove that nothing did: its thread may lag, and it hides an
overflow of the queue. The kernel queues an event before the change's system call returns, so emptying the queue
at the start of a question accounts for every earlier save.
"""

import ctypes
import errno
import os
import struct
import sys
from functools import cache

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED, _CREATE, _DELETE = 0x2, 0x4, 0x8, 0xC0, 0x100, 0x200
_SELF_GONE, _IS_FOLDER = 0xC00, 0x40000000
_WANTED = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVED | _CREATE | _DELETE | _SELF_GONE
_EVENT = struct.Struct("iIII")
# Only this kernel can change these, unlike NFS, SMB, FUSE or a folder that a virtual machine's host shares.
_LOCAL_FILE_SYSTEMS = {
    0xEF53: "ext",
    0x58465342: "xfs",
    0x9123683E: "btrfs",
    0xF2F52010: "f2fs",
    0x2FC12FC1: "zfs",
    0x01021994: "tmpfs",
    0x794C7630: "overlay",
}


class Unwatchable(Exception):
    """Events cannot be relied on here: another platform, a remote file system, or a limit reached."""


class Inotify:
    """A set of watched folders. Raises Unwatchable."""

    def __init__(self) -> None:
        self._prefixes: dict[int, str] = {}
        self._descriptor = _libc().inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if sys.platform == "linux" else -1
        if self._descriptor < 0:
            raise Unwatchable

    def watch(self, folder: str, prefix: str) -> None:
        """Report changes to the files directly in `folder`, as their names after `prefix`."""
        path, details = os.fsencode(folder), (ctypes.c_ulong * 64)()
        number = _libc().inotify_add_watch(self._descriptor, path, _WANTED)
        if number < 0 and prefix and ctypes.get_errno() in (errno.ENOENT, errno.EACCES):
            return  # its parent will tell when that changes
        if number < 0 or self._prefixes.setdefault(number, prefix) != prefix:
            raise Unwatchable
        if _libc().statfs(path, details) or details[0] & 0xFFFFFFFF not in _LOCAL_FILE_SYSTEMS:
            raise Unwatchable

    def drain(self) -> set[str] | None:
        """Return the files touched since the last call, or None if a folder changed or events were lost."""
        touched: set[str] = set()
        while True:
            try:
                data = os.read(self._descriptor, 1 << 16)
            except BlockingIOError:
                return touched
            at = 0
            while at < len(data):
                number, mask, _, size = _EVENT.unpack_from(data, at)
                at += _EVENT.size + size
                # An overflow, an unmount and a watched folder's own end all come with no name.
                if not size or mask & _IS_FOLDER:
                    return None
                touched.add(self._prefixes[number] + os.fsdecode(data[at - size : at].rstrip(b"\0")))

    def close(self) -> None:
        """Drop every watch."""
        os.close(self._descriptor)


def mount_table() -> bytes:
    """Return something that changes when a file system is mounted over a folder, which raises no event."""
    try:
        with open("/proc/self/mountinfo", "rb") as stream:
            return stream.read()
    except OSError:
        return b""


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
