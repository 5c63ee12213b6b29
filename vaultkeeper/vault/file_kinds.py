"""Which files of a vault or a source are read as notes."""

import os
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.vault.choices import read_choices
from vaultkeeper.vault.location import Vault

NOTE_ENDINGS = (".md", ".MD", ".Md", ".mD")
PDF_ENDINGS = (".pdf", ".PDF")
CANVAS_ENDINGS = (".canvas",)
OPTIONAL_KINDS = {"pdf": PDF_ENDINGS, "canvas": CANVAS_ENDINGS}
"""Files that cannot be marked private, and so are searched only once the user has turned them on."""

DOCUMENT_ENDINGS = (".markdown", ".mdx", ".txt", ".TXT", ".rst", ".RST")
TEXT_ENDINGS = NOTE_ENDINGS + DOCUMENT_ENDINGS
_NO_DOCUMENT = r"(?i)(?:^|/)(?:(?:[\w.-]*(?:requirements|constraints)[\w.-]*|CMakeLists|robots)\.txt)$"


class Tracked(NamedTuple):
    """The documents that git tracks under a folder, and the folders on the way to them, each with its slash."""

    paths: frozenset[str]

    def has(self, path: str) -> bool:
        """Tell whether a file or a folder, given without its slash, is among them."""
        if not path.isascii():  # git composes the accents that a Mac's disk takes apart
            path = unicodedata.normalize("NFC", path)
        return path in self.paths or f"{path}/" in self.paths

    @property
    def folders(self) -> list[str]:
        """The folders alone."""
        return [path for path in self.paths if path.endswith("/")]


def endings_of(vault: Vault) -> tuple[str, ...]:
    """Return how the names of the files that are searched end. Raises InvalidSettings."""
    source = vault.source
    kinds = read_choices(vault.state).of_vault(source.vault_root if source else vault.root).kinds
    endings = NOTE_ENDINGS + tuple(ending for kind in kinds for ending in OPTIONAL_KINDS[kind])
    if source is None:
        return endings
    if folder_in_vault(vault) is not None:
        return DOCUMENT_ENDINGS
    return endings + DOCUMENT_ENDINGS


def folder_in_vault(vault: Vault) -> str | None:
    """Return how the vault's paths start for a source that lies in it, or whose main checkout does; else None.

    The Markdown of such a source is read as the vault's own.
    """
    if not vault.source:
        return None
    root = vault.source.original or vault.root
    if not root.is_relative_to(vault.source.vault_root):
        return None
    return "".join(f"{name}/" for name in root.relative_to(vault.source.vault_root).parts)


def tracked_in(vault: Vault) -> Tracked | None:
    """Return the only files that count in a vault, or None if all do. With no git to ask, none does."""
    index = git_index_of(vault)
    if index is None:
        return None
    try:
        status = os.stat(index)
    except OSError:
        return Tracked(frozenset())
    return _ask_git(vault.root, endings_of(vault), (status.st_ino, status.st_size, status.st_mtime_ns))


def git_index_of(vault: Vault) -> Path | None:
    """Return the file in which git lists what it tracks, if only that is searched."""
    if not vault.source or not vault.source.checkout:
        return None
    from vaultkeeper.system.git import git_folder

    return git_folder(vault.source.checkout) / "index"


@lru_cache(maxsize=16)
def _ask_git(folder: Path, endings: tuple[str, ...], mark_of_index: object) -> Tracked:
    from vaultkeeper.system.git import tracked_files

    listed = tracked_files(folder, [f"*{ending}" for ending in endings])
    paths = {unicodedata.normalize("NFC", path) for path in listed}
    paths -= {path for path in paths if path[-4:].lower() == ".txt" and re.search(_NO_DOCUMENT, path)}
    folders: set[str] = set()
    for parent in {path[: path.rfind("/") + 1] for path in paths}:
        folders.update(parent[: slash.end()] for slash in re.finditer("/", parent))
    return Tracked(frozenset(paths | folders))
