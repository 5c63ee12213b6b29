"""Files that are there but cannot be had just now: another program holds them open, or they are only in the cloud.

Each is waited for briefly, and then fails with an error that names the cause.
"""

import _thread
import errno
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from typing import TypeVar

from vaultkeeper.system.placeholders import has_stub, is_dataless

Result = TypeVar("Result")
File = str | os.PathLike[str]

_HELD_SECONDS = 1.0
_DOWNLOAD_SECONDS = 2.0
_FIRST_PAUSE_SECONDS = 0.005
_ALLOWANCE_PERIOD_SECONDS = 30
# Windows says only "access denied" of a file that is open elsewhere. Its shares say EBUSY on other systems.
_SIGNS_OF_A_HOLDER = (errno.EBUSY, errno.EACCES) if os.name == "nt" else (errno.EBUSY,)


class Unavailable(OSError):
    """A file cannot be had just now. `strerror` says why."""

    reason = ""
    remedy = ""

    @classmethod
    def of(cls, file: File) -> "Unavailable":
        """Return the error about a file."""
        return cls(errno.EBUSY, cls.reason, os.fspath(file))

    def __str__(self) -> str:
        return f"{self.filename} cannot be used just now: {self.reason}."


class HeldOpen(Unavailable):
    """Another program has the file open, and Windows lets nobody else at it meanwhile."""

    reason = "another program seems to hold it open"
    remedy = "Close it there, or let the antivirus or cloud drive finish with it, then try again."


class NotDownloaded(Unavailable):
    """A cloud drive has evicted the file."""

    reason = "it is in the cloud and has not been downloaded"
    remedy = "Have iCloud or OneDrive keep that folder downloaded on this device, then try again."


class Allowance:
    """Seconds of waiting that many reads share, so that a thousand such files take no longer than one.

    It is renewed after a while, for a process that stays running.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._spent = 0.0
        self._since = time.monotonic()

    @contextmanager
    def spending(self) -> Iterator[float]:
        """Give the seconds that are left, and count the time taken against them."""
        started = time.monotonic()
        if started - self._since > _ALLOWANCE_PERIOD_SECONDS:
            self._spent, self._since = 0.0, started
        try:
            yield max(0.0, self._seconds - self._spent)
        finally:
            self._spent += time.monotonic() - started


WAITING_FOR_NOTES = Allowance(seconds=2)
"""For all the notes that are held open or have to be downloaded."""


def patiently(file: File, action: Callable[[], Result], allowance: Allowance | None = None) -> Result:
    """Do something to a file, and again for a moment while another program holds it. Raises HeldOpen after that."""
    try:
        return action()
    except OSError as error:
        if not _is_sign_of_a_holder(error, file):
            raise
    with (allowance or Allowance(_HELD_SECONDS)).spending() as seconds:
        deadline, pause = time.monotonic() + min(seconds, _HELD_SECONDS), _FIRST_PAUSE_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            pause *= 2
            try:
                return action()
            except OSError as error:
                if not _is_sign_of_a_holder(error, file):
                    raise
    raise HeldOpen.of(file)


def open_to_read(file: File, allowance: Allowance | None = None) -> FileIO:
    """Open a file whose content is on this disk. Raises Unavailable, and FileNotFoundError only if it has gone."""
    require_content(file, allowance)
    try:
        return patiently(file, lambda: FileIO(file), allowance)
    except FileNotFoundError:
        if has_stub(file):
            raise NotDownloaded.of(file) from None
        raise


def read_bytes(file: File, allowance: Allowance | None = None) -> bytes:
    """Return all of a file. Raises as `open_to_read` does."""
    with open_to_read(file, allowance) as stream:
        return stream.readall()


def require_content(file: File, allowance: Allowance | None = None) -> None:
    """Have a dataless file downloaded. Raises NotDownloaded if that fails or is slow."""
    if not is_dataless(file):
        return
    with (allowance or Allowance(_DOWNLOAD_SECONDS)).spending() as seconds:
        if not seconds or not _arrives_within(min(seconds, _DOWNLOAD_SECONDS), file):
            raise NotDownloaded.of(file)


def _arrives_within(seconds: float, file: File) -> bool:
    """Reading is what starts the download. It cannot be interrupted, so a thread does it that nobody waits for."""
    finished, arrived = _thread.allocate_lock(), False

    def download() -> None:
        nonlocal arrived
        with suppress(OSError), open(file, "rb") as stream:
            while stream.read(1 << 20):
                pass
            arrived = True
        finished.release()

    finished.acquire()
    _thread.start_new_thread(download, ())
    return finished.acquire(timeout=seconds) and arrived


def _is_sign_of_a_holder(error: OSError, file: File) -> bool:
    """Windows also denies opening a folder as a file, which no waiting would change."""
    is_from_opening = error.filename2 is None
    return error.errno in _SIGNS_OF_A_HOLDER and not (is_from_opening and os.path.isdir(file))
