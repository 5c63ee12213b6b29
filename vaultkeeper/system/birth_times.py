"""When a file was made. With its inode that tells it from a later file, to which Linux may give the same one."""

import os
import struct
import sys

_FROM_HERE = -100  # AT_FDCWD
_BIRTH_TIME = 0x800  # STATX_BTIME
_STATX = struct.Struct("=I76xqI164x")  # which fields are given, and the seconds and nanoseconds of that one


def birth_time(file: str, status: os.stat_result) -> int:
    """Return it in nanoseconds, or 0 if the file system does not say."""
    if sys.platform != "linux":
        return int(getattr(status, "st_birthtime", 0) * 1e9)
    import ctypes

    statx = getattr(ctypes.CDLL(None), "statx", None)
    answer = ctypes.create_string_buffer(_STATX.size)
    if not statx or statx(_FROM_HERE, os.fsencode(file), 0, _BIRTH_TIME, answer) != 0:
        return 0
    given, seconds, nanoseconds = _STATX.unpack(answer.raw)
    if not given & _BIRTH_TIME:
        return 0
    return int(seconds * 10**9 + nanoseconds)
