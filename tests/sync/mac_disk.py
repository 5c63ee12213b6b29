"""A disk like a Mac's, through FUSE: it keeps each name's spelling, ignores letter case and accent form.

Like exFAT, it has no hard links and takes no `|` in a name.
It can refuse a file as Windows does one that is open elsewhere.
Run as a program, this serves the folder STORE at MOUNT_POINT, with CACHE_SECONDS.
"""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
import unicodedata
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

_HOLD = "user.hold"
_STATUS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")


@contextmanager
def mounted(folder, *, cache_seconds=0):
    """Give an empty folder on such a disk, inside `folder`. Skips the test where none can be mounted.

    For `cache_seconds` the kernel remembers that a name exists, which makes the disk several times as fast. A file that
    is deleted under one spelling then cannot be made again at once under another that was used before.
    """
    unmount = shutil.which("fusermount") or shutil.which("fusermount3")
    if not find_spec("fuse"):
        _cannot_mount("the Python package fusepy")
    if not unmount:
        _cannot_mount("the program fusermount (Debian: fuse3)")
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        _cannot_mount("access to /dev/fuse")
    store, point = folder / "mac-store", folder / "mac-disk"
    store.mkdir()
    point.mkdir()
    log = folder / "mac-disk.log"
    with log.open("wb") as errors:
        server = subprocess.Popen([sys.executable, "-P", __file__, store, point, str(cache_seconds)], stderr=errors)
    try:
        deadline = time.monotonic() + 30
        while not os.path.ismount(point):
            if server.poll() is not None or time.monotonic() > deadline:
                _cannot_mount(f"libfuse 2 (Debian: libfuse2) and the right to mount: {log.read_text()[-200:]}")
            time.sleep(0.02)
        yield point
    finally:
        subprocess.run([unmount, "-u", "-z", point], capture_output=True)
        server.terminate()
        server.wait()


def hold(file, *, times=10**9, error=errno.EBUSY, from_readers=False):
    """Refuse the next attempts to replace, rename or delete a file, and with `from_readers` to read it."""
    os.setxattr(file, _HOLD, json.dumps({"times": times, "error": error, "from_readers": from_readers}).encode())


def _cannot_mount(lacking):
    reason = f"a disk that ignores letter case needs {lacking}"
    if os.environ.get("REQUIRE_FUSE"):
        pytest.fail(reason)
    pytest.skip(reason)


def _key(name):
    return unicodedata.normalize("NFD", name.casefold())


def _check_name(path):
    if "|" in path:
        raise OSError(errno.EINVAL, "not allowed in a name")


class MacDisk:
    """The operations that fusepy calls. Those that are missing, `link` among them, are not supported."""

    use_ns = True

    def __init__(self, store):
        self._store = store
        self._held = {}

    def __call__(self, operation, *arguments):
        return getattr(self, operation)(*arguments)

    def _stored(self, path):
        """Return where a path is kept, under whatever spelling it was given first."""
        exact = self._store + path
        if os.access(exact, os.F_OK, follow_symlinks=False):
            return exact
        parent, name = os.path.split(path)
        folder = self._stored(parent)
        wanted = _key(name)
        for entry in os.listdir(folder):
            if _key(entry) == wanted:
                return os.path.join(folder, entry)
        return os.path.join(folder, name)

    def getattr(self, path, handle=None):
        status = os.lstat(self._stored(path))
        times = {"st_atime": status.st_atime_ns, "st_mtime": status.st_mtime_ns, "st_ctime": status.st_ctime_ns}
        return times | {field: getattr(status, field) for field in _STATUS}

    def readdir(self, path, handle):
        folder = self._stored(path)
        return [".", "..", *((name, self.getattr(os.path.join(path, name)), 0) for name in os.listdir(folder))]

    def rename(self, path, new_path):
        _check_name(new_path)
        source, target = self._stored(path), self._stored(new_path)
        self._refuse_if_held(source)
        self._refuse_if_held(target)
        if source == target:
            target = os.path.join(os.path.dirname(source), os.path.basename(new_path))
        os.rename(source, target)

    def link(self, new_path, path):
        raise OSError(errno.EPERM, "no hard links")

    def symlink(self, path, target):
        os.symlink(target, self._stored(path))

    def readlink(self, path):
        return os.readlink(self._stored(path))

    def mknod(self, path, mode, device):
        os.mknod(self._stored(path), mode, device)

    def setxattr(self, path, name, value, options):
        """Take the orders of `hold`."""
        if name != _HOLD:
            raise OSError(errno.ENOTSUP, "no extended attributes")
        self._held[self._stored(path)] = json.loads(value)

    def _refuse_if_held(self, file, *, to_read=False):
        hold = self._held.get(file)
        if hold and hold["times"] and (hold["from_readers"] or not to_read):
            hold["times"] -= 1
            raise OSError(hold["error"], "held open")

    def create(self, path, mode):
        _check_name(path)
        return os.open(self._stored(path), os.O_CREAT | os.O_RDWR, mode)

    def open(self, path, flags):
        file = self._stored(path)
        self._refuse_if_held(file, to_read=flags & os.O_ACCMODE == os.O_RDONLY)
        return os.open(file, flags)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def release(self, path, handle):
        os.close(handle)

    def truncate(self, path, size, handle=None):
        os.truncate(self._stored(path), size)

    def unlink(self, path):
        file = self._stored(path)
        self._refuse_if_held(file)
        os.unlink(file)

    def mkdir(self, path, mode):
        _check_name(path)
        os.mkdir(self._stored(path), mode)

    def rmdir(self, path):
        os.rmdir(self._stored(path))

    def chmod(self, path, mode):
        os.chmod(self._stored(path), mode)

    def utimens(self, path, times):
        os.utime(self._stored(path), ns=times)


if __name__ == "__main__":
    from fuse import FUSE

    caching = {"entry_timeout": sys.argv[3], "attr_timeout": 0, "negative_timeout": 0}
    FUSE(MacDisk(sys.argv[1]), sys.argv[2], foreground=True, nothreads=True, use_ino=True, big_writes=True, **caching)
