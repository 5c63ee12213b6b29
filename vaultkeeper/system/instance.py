"""One process at a time in a role. A lock says whether there is one, so a stale process id is never trusted."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import portalocker

from vaultkeeper.errors import Busy
from vaultkeeper.system.files import write_atomically

_LOCK, _CARD = "lock", "process.json"
_TRIES = 25


class Holder(NamedTuple):
    """The running process. It is not `reachable` from another PID namespace, where its id means someone else."""

    pid: int
    build: str
    reachable: bool


def claim(folder: Path) -> BinaryIO:
    """Take the role for as long as the returned file stays open. Raises Busy."""
    stream = (folder / _LOCK).open("ab")
    for _ in range(_TRIES):  # `is_taken` takes the lock for an instant to test it
        if _clear_if_free(folder) and _try_lock(stream, portalocker.LockFlags.EXCLUSIVE):
            (folder / _CARD).unlink(missing_ok=True)  # another may have come and gone in between
            return stream
        time.sleep(0.04)
    stream.close()
    raise Busy("The daemon is already running.", "Stop it with `continuum down`.")


def announce(folder: Path, build: str) -> None:
    """Say that this process has the role and is ready."""
    write_atomically(folder / _CARD, json.dumps([os.getpid(), build, _namespace()]).encode())


def is_taken(folder: Path) -> bool:
    """Tell whether some process has the role."""
    with suppress(OSError), (folder / _LOCK).open("rb") as stream:
        return not _try_lock(stream, portalocker.LockFlags.SHARED)
    return False


def holder(folder: Path) -> Holder | None:
    """Return the process that has the role and is ready, if any."""
    with suppress(OSError, ValueError):
        if is_taken(folder):
            pid, build, namespace = json.loads((folder / _CARD).read_bytes())
            return Holder(pid, build, namespace == _namespace())
    return None


def is_current(folder: Path, held: BinaryIO) -> bool:
    """Tell whether the lock that `claim` returned is still the folder's."""
    try:
        return os.path.samestat(os.fstat(held.fileno()), (folder / _LOCK).stat())
    except OSError:
        return False


def _clear_if_free(folder: Path) -> bool:
    """Tell whether nobody has the role. The last one's card goes then, or it would pass for that of the next."""
    with (folder / _LOCK).open("rb") as stream:
        if not _try_lock(stream, portalocker.LockFlags.SHARED):
            return False
        (folder / _CARD).unlink(missing_ok=True)
    return True


def _try_lock(stream: BinaryIO, kind: portalocker.LockFlags) -> bool:
    try:
        portalocker.lock(stream, kind | portalocker.LockFlags.NON_BLOCKING)
    except portalocker.AlreadyLocked:
        return False
    return True


def _namespace() -> str:
    with suppress(OSError):
        return os.readlink("/proc/self/ns/pid")
    return ""
