"""Listing all the files of a vault by name, hidden and excluded ones too."""

import os
from collections.abc import Callable, Collection, Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.real_paths import is_link, real_path
from vaultkeeper.system.placeholders import has_stub, name_behind
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS, tracked_in
from vaultkeeper.vault.location import MARKER, Vault, has_dot_name
from vaultkeeper.vault.scan import is_another_environment
from vaultkeeper.vault.text import caseless, storable

PERSONAL_PREFIX = ".personal/"
"""How the path of a personal note starts, when it is looked at from another vault."""

_NO_NOTES = (".git", ".obsidian")


class Listing(NamedTuple):
    """The names in one folder. Symbolic links are neither `files` nor `folders`."""

    files: list[str]
    folders: list[str]
    links: list[str]


def list_folder(folder: str, prefix: str = "", without: Container[str] = ()) -> Listing:
    """List a folder. One that is missing or cannot be read is empty. A cloud's stub counts as the file it is for.

    It is `without` the plain files of some paths, which are their names after `prefix`.
    """
    listing = Listing([], [], [])
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if prefix + name in without and entry.is_file(follow_symlinks=False):
                continue
            if not name.isascii() and storable(name) != name:
                continue
            if name[0] == "." and (evicted := name_behind(name)) and has_stub(os.path.join(folder, evicted)):
                listing.files.append(evicted)
            elif entry.is_file(follow_symlinks=False):
                listing.files.append(name)
            elif is_link(entry):
                listing.links.append(name)
            elif entry.is_dir(follow_symlinks=False):
                listing.folders.append(name)
    return listing


def list_with_links(vault: Vault, prefix: str, folder: str, without: Container[str] = ()) -> Listing:
    """List the folder whose paths start with `prefix`. Links that a scan may follow count as what they lead to."""
    listing = list_folder(folder, prefix, without)
    if vault.source:
        return _as_in_a_source(vault, prefix, listing)
    for name in listing.links:
        path, link = prefix + name, Path(folder, name)
        if vault.within_own(path) is not None or has_dot_name(path) or not _leads_somewhere_new(vault, link):
            continue
        if os.path.isdir(link):
            listing.folders.append(name)
        elif os.path.isfile(link):
            listing.files.append(name)
    return listing


def _as_in_a_source(vault: Vault, prefix: str, listing: Listing) -> Listing:
    """No link is followed there. Of a checkout, the folders with no document, such as its build, are not looked at."""
    tracked = tracked_in(vault)
    folders = [name for name in listing.folders if tracked is None or tracked.has(prefix + name)]
    return Listing(listing.files, folders, [])


def _leads_somewhere_new(vault: Vault, link: Path) -> bool:
    """Tell whether a link leads out of the vault, and not back to a folder on the way to it."""
    target = Path(real_path(link))
    if any(map(target.is_relative_to, (vault.root, *vault.skip))):
        return False
    return not any(Path(real_path(folder)).is_relative_to(target) for folder in link.parents)


def files_in_reach(
    vault: Vault, personal: Path, listing_of: Callable[[str, str], Listing]
) -> Iterator[tuple[str, str]]:
    """Yield each file that a vault's notes may refer to: where it is on disk, and its path.

    `listing_of` lists a folder, given its prefix and where it is.
    """
    folders = [(prefix, str(top)) for prefix, top in tops_of(vault, personal).items()]
    skip = beyond_links(vault)
    while folders:
        prefix, folder = folders.pop()
        listing = listing_of(prefix, folder)
        start = os.path.join(folder, "")
        for name in listing.files:
            yield start + name, prefix + name
        for name in listing.folders:
            if may_hold_notes(start + name, skip):
                folders.append((f"{prefix}{name}/", start + name))


def beyond_links(vault: Vault) -> list[Path]:
    """Return the folders that a vault's links are not followed into. A source's may name a note of a vault in it."""
    if not vault.source:
        return list(vault.skip)
    vault_roots = [vault.source.vault_root]
    if vault.original and vault.source.vault_root.is_relative_to(vault.original.root):
        vault_roots.append(vault.root / vault.source.vault_root.relative_to(vault.original.root))
    return [folder for folder in vault.skip if folder not in vault_roots]


def namesake_in(folder: Path, name: str) -> str | None:
    """Return a name as a folder has it, in any letter case. One that is spelled just so comes first."""
    names = [other for group in list_folder(str(folder)) for other in group if caseless(other) == caseless(name)]
    return min(names, key=lambda other: (other != name, other), default=None)


def all_files(vault: Vault) -> Iterator[str]:
    """Yield the paths of a vault's files as Obsidian sees them: hidden ones too, but none in a dot-folder."""
    return _files_in(vault, lambda _: True)


def users_files(vault: Vault) -> Iterator[str]:
    """Yield those of them that are in no environment's folder."""

    def is_the_users(prefix: str) -> bool:
        is_elsewhere = vault.root / prefix in vault.skip or is_another_environment(vault, prefix)
        return prefix != vault.own and not is_elsewhere

    return _files_in(vault, is_the_users)


def _files_in(vault: Vault, is_wanted: Callable[[str], bool]) -> Iterator[str]:
    folders = [""]
    while folders:
        prefix = folders.pop()
        if is_wanted(prefix):
            listing = list_with_links(vault, prefix, str(vault.root / prefix))
            yield from (prefix + name for name in listing.files if not name.startswith("."))
            folders += [f"{prefix}{name}/" for name in listing.folders if not name.startswith(".")]


def may_hold_notes(folder: str, skip: Collection[Path]) -> bool:
    """Tell whether a folder is worth a look.

    Of the folders to `skip`, those of other environments are: a note may have been moved there.
    """
    if os.path.basename(folder).startswith(_NO_NOTES):
        return False
    return folder not in map(str, skip) or os.path.exists(os.path.join(folder, MARKER))


def files_under(root: Path, skip: Collection[Path]) -> Iterator[str]:
    """Yield the files under a folder. No link is followed."""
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
