"""Listing all that an agent could come upon in a vault or a source, whether or not a search would take it."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system import git
from vaultkeeper.system.work_tree import MADE_BY_TOOLS
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import git_index_of
from vaultkeeper.vault.listing import list_folder
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.source_documents import is_from_tools


class Census(NamedTuple):
    """Paths from the root. A folder's ends with a slash."""

    excluded: list[str]
    others: list[str]


def census_of(vault: Vault, without: Collection[Path]) -> Census:
    """List all but some folders, and what tools have made. Raises InvalidSettings.

    A name that starts with a dot is a tool's too, unless a rule names it.
    """
    exclusions = Exclusions(vault)
    skipped = {folder.relative_to(vault.root).as_posix() + "/" for folder in without if vault.root in folder.parents}
    ignored = set(git.ignored_paths(vault.root)) if git_index_of(vault) else set()
    census = Census([], [])
    folders = [""]
    while folders:
        prefix = folders.pop()
        for name in _names_in(vault.root / prefix):
            path = prefix + name
            if path in skipped or name.rstrip("/") in MADE_BY_TOOLS:
                continue
            is_excluded = exclusions.name(path)
            if (is_excluded or path in ignored) and is_from_tools(vault, path):
                continue
            if is_excluded:
                census.excluded.append(path)
            elif name.startswith("."):
                continue
            else:
                census.others.append(path)
            if name.endswith("/"):
                folders.append(path)
    return census


def _names_in(folder: Path) -> list[str]:
    """A link counts if it leads to a file."""
    listing = list_folder(str(folder))
    linked = [name for name in listing.links if os.path.isfile(folder / name)]
    return [*listing.files, *linked, *(f"{name}/" for name in listing.folders)]
