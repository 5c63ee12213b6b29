"""The files whose links may lead to a vault's notes. Whatever renames a note mends the links in all of them."""

from contextlib import suppress
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments import places
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import VaultOffline
from vaultkeeper.vault.listing import PERSONAL_PREFIX, all_files
from vaultkeeper.vault.location import Vault, has_dot_name


class LinkingFiles:
    """All of a vault's files, those of other environments too, and the personal notes.

    `paths` are from the vault's root, or start with PERSONAL_PREFIX. `apart` has the folders, each with its slash,
    that hold the personal notes or another environment, and the vault that each belongs to.
    """

    def __init__(self, settings: Settings, vault: Vault) -> None:
        self._vault = vault
        self.paths = list(all_files(vault))
        self.apart: dict[str, Vault] = {}
        if state := self._prefix_of(settings.state):
            self.paths = [path for path in self.paths if not path.startswith(state)]
        if vault.personal:
            return
        personal = places.personal_vault(settings)
        if prefix := self._prefix_of(personal.root):
            self.apart[prefix] = personal
        else:
            self.apart[PERSONAL_PREFIX] = personal
            self.paths += [PERSONAL_PREFIX + path for path in all_files(personal)]
        for environment in load_registry(settings).environments.values():
            if environment.id != vault.identity and (prefix := self._prefix_of(environment.folder)):
                with suppress(VaultOffline):  # then its files count as the user's
                    self.apart[prefix] = places.online_vault(settings, environment)

    def locate(self, path: str) -> tuple[Vault, str]:
        """Return the vault through which a file is written, so that its versions are kept there, and its path in it."""
        for prefix, vault in self.apart.items():
            if path.startswith(prefix):
                return vault, f"{vault.own}{path.removeprefix(prefix)}"
        return self._vault, path

    def file(self, path: str) -> Path:
        """Return where a file is on disk."""
        vault, path_there = self.locate(path)
        return vault.root / path_there

    def _prefix_of(self, folder: Path) -> str | None:
        """Return how the paths in a folder start, if `all_files` takes it in."""
        if self._vault.root not in folder.parents:
            return None
        prefix = f"{folder.relative_to(self._vault.root).as_posix()}/"
        return None if has_dot_name(prefix) else prefix
