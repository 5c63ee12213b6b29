"""When each memory was last asked for or rewritten, on this machine only."""

import os
from contextlib import suppress

from vaultkeeper.config import Settings
from vaultkeeper.system.files import make_private_folders

_FOLDER = "used"


def record_use(settings: Settings, note_id: str) -> None:
    """Note that a memory was used just now. That is not worth failing for."""
    with suppress(OSError):
        make_private_folders(settings.home, settings.state, settings.state / _FOLDER)
        (settings.state / _FOLDER / note_id.lower()).touch()


def last_uses(settings: Settings) -> dict[str, float]:
    """Return the times, by lower-case id."""
    with suppress(OSError), os.scandir(settings.state / _FOLDER) as entries:
        return {entry.name: entry.stat().st_mtime for entry in entries}
    return {}
