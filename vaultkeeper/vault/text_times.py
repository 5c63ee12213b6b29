"""When each memory came to say what it says, where its file does not state that and this machine has seen it.

A correction by hand leaves `created` as it was, and any save moves the time of a file that states no date.
"""

import os
from contextlib import suppress
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.system.files import make_private_folders
from vaultkeeper.vault.location import Vault


def text_times(settings: Settings, vault: Vault) -> dict[str, float]:
    """Return the times, by lower-case id."""
    with suppress(OSError), os.scandir(_folder(settings, vault)) as entries:
        return {entry.name: entry.stat().st_mtime for entry in entries}
    return {}


def text_time(settings: Settings, vault: Vault, note_id: str) -> float | None:
    """Return one memory's time, if it has one."""
    with suppress(OSError):
        return (_folder(settings, vault) / note_id.lower()).stat().st_mtime
    return None


def set_text_time(settings: Settings, vault: Vault, note_id: str, when: float | None) -> None:
    """Record a time, or with None forget it. That is not worth failing for."""
    file = _folder(settings, vault) / note_id.lower()
    with suppress(OSError):
        if when is None:
            file.unlink()
            return
        make_private_folders(settings.home, settings.state, file.parents[1], file.parent)
        file.touch()
        os.utime(file, (when, when))


def _folder(settings: Settings, vault: Vault) -> Path:
    return settings.state / "said" / vault.identity
