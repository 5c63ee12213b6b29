"""The files that could not take a teammate's change, such as a read-only one. Each sync tries them again.

The checked-out commit has the change and the file does not. So the file must not be sent, or settle a conflict.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.files import remove, write_atomically
from vaultkeeper.vault.location import state_folder

_FILE = "waiting.json"


class Waiting(NamedTuple):
    """`blobs` has the shared version from which each waiting file descends, or None for one that is new.

    `obstacles` says what is wrong with the files that are to blame. A renamed file waits under both its names.
    """

    blobs: dict[str, str | None]
    obstacles: dict[str, str]


def read_waiting(folder: Path) -> Waiting:
    """Return what waits in a synced folder."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return Waiting(*json.loads(read_bytes(state_folder(folder) / _FILE)))
    return Waiting({}, {})


def save_waiting(folder: Path, waiting: Waiting) -> None:
    """Replace the record. Needs the sync lock."""
    file = state_folder(folder) / _FILE
    if waiting.blobs:
        write_atomically(file, json.dumps(waiting).encode())
    else:
        remove(file)
