"""Listing all the files of a vault by name, hidden and excluded ones too."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.vault.location import MARKER, Vault
from vaultkeeper.vault.scan import NOTE_ENDINGS
from vaultkeeper.vault.text import storable

PERSONAL_PREFIX = ".personal/"
"""How the path of a personal note starts, when it is looked at from another vault."""

_NO_NOTES = (".git", ".obsidian")


class Listing(NamedTuple):
    """The names in one folder. Symbolic links are left out."""

    files: list[str]
    folders: list[str]


def list_folder(folder: str) -> Listing:
    """List a folder. One that is missing or cannot be read is empty."""
    listing = Listing([], [])
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if not name.isascii() and storable(name) != name:
                continue
            if entry.is_file(follow_symlinks=False):
                listing.files.append(name)
            elif entry.is_dir(follow_symlinks=False):
                listing.folders.append(name)
    return listing


def may_hold_notes(folder: str, skip: Collection[Path]) -> bool:
    """Tell whether a folder is worth a look.

    Of the folders to `skip`, those of other environments are: a note may have been moved there.
    """
    if os.path.basename(folder).startswith(_NO_NOTES):
        return False
    return folder not in map(str, skip) or os.path.exists(os.path.join(folder, MARKER))


def files_under(root: Path, skip: Collection[Path]) -> Iterator[str]:
    """Yield the files under a folder."""
    folders = [str(root)]
    while folders:
        folder = os.path.join(folders.pop(), "")
        listing = list_folder(folder)
        for name in listing.files:
            yield folder + name
        folders += [folder + name for name in listing.folders if may_hold_notes(folder + name, skip)]


def markdown_files(root: Path, skip: Collection[Path]) -> Iterator[str]:
    """Yield the notes among the `files_under` a folder."""
    return (file for file in files_under(root, skip) if file.endswith(NOTE_ENDINGS))


def tops_of(vault: Vault, personal: Path) -> dict[str, Path]:
    """Return the folders under which a vault's links may lead, each by how the paths of its files start."""
    tops = {"": vault.root}
    if vault.own is not None and not vault.personal:
        tops[PERSONAL_PREFIX] = personal
    return tops
