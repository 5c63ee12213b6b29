"""The excluded files that a tool's call or its result has named. Whatever their kind, the agent may retell them."""

import glob
import os
from functools import cached_property
from itertools import islice
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place, environment_vault
from vaultkeeper.index.hidden_notes import notes_in_dot_folders
from vaultkeeper.store.sources import sources_and_checkout
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.listing import files_under
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.source_documents import is_from_tools
from vaultkeeper.vault.text import storable

_MOST_MATCHES = 1000


class OpenedFiles:
    """For the calls of a session that started in the folder `start`."""

    def __init__(self, settings: Settings, place: Place, start: Path) -> None:
        self._settings, self._place, self._start = settings, place, start

    def excluded_at(self, word: str) -> list[Path]:
        """Return an excluded file that a word of a call leads to, if there is one. Raises InvalidSettings.

        A folder counts for its files only if the word has a slash: its name may be an everyday word.
        """
        for folder in dict.fromkeys((self._start, self._place.checkout)):
            for path in _matches(folder, word):
                is_folder = path.is_dir()
                if (is_folder and "/" not in word.replace(os.sep, "/")) or not self._is_excluded(path, is_folder):
                    continue
                if is_folder:
                    return list(map(Path, islice(files_under(path, ()), 1)))
                return [path]
        return []

    def _is_excluded(self, file: Path, is_folder: bool) -> bool:
        for vault, exclusions in self._exclusions:
            if vault.root in file.parents:
                path = file.relative_to(vault.root).as_posix() + ("/" if is_folder else "")
                if exclusions.name(path) and not is_from_tools(vault, path):
                    return True
                if notes_in_dot_folders(vault, [file]):
                    return True
        return False

    @cached_property
    def _exclusions(self) -> list[tuple[Vault, Exclusions]]:
        vaults = sources_and_checkout(self._settings, self._place)
        if self._place.environment:
            vaults.append(environment_vault(self._settings, self._place.environment))
        return [(vault, Exclusions(vault)) for vault in vaults]


def _matches(folder: Path, word: str) -> list[Path]:
    """Return what a shell in a folder would find for a word."""
    path = os.path.expanduser(word.rstrip("/") or word)
    found = [path]
    if "*" in path:
        found = list(map(storable, islice(glob.iglob(path, root_dir=folder), _MOST_MATCHES)))
    return [Path(os.path.normpath(folder / each)) for each in found if os.path.exists(folder / each)]
