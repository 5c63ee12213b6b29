"""Which files the running programs hold open, as far as Linux lets this user see."""

import os
from collections.abc import Iterator
from contextlib import suppress


def open_file_names() -> set[str]:
    """Return the name, without its folder, of each file that some process has open or has mapped as shared.

    A sandbox may have the file at another path. Asking for its status could hang on a network share that is gone.
    """
    paths: set[bytes] = set()
    with suppress(OSError):
        for process in filter(str.isdigit, os.listdir("/proc")):
            # In this order, since a program may map a file and then close it.
            paths.update(_opened_by(process))
            paths.update(_mapped_by(process))
    return {os.fsdecode(os.path.basename(path)) for path in paths}


def _opened_by(process: str) -> Iterator[bytes]:
    folder = f"/proc/{process}/fd/".encode()
    with suppress(OSError):  # it has ended, or is another user's
        for descriptor in os.listdir(folder):
            with suppress(OSError):
                yield os.readlink(folder + descriptor)


def _mapped_by(process: str) -> Iterator[bytes]:
    with suppress(OSError), open(f"/proc/{process}/maps", "rb") as stream:
        for line in stream:
            if line.startswith(b"s", line.find(b" ") + 4):  # as in `7f3a-7f3b rw-s`
                yield line.rstrip(b"\n")
