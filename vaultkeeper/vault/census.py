"""Listing all that an agent could come upon in a vault or a source, whether or not a search would take it."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system import git
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.system.work_tree import MADE_BY_TOOLS, is_made_again
from vaultkeeper.vault.elsewhere import is_in_bin
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS, git_index_of
from vaultkeeper.vault.listing import list_folder
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.source_documents import is_from_tools

_TOOLS_FOLDER = lazy_pattern(
    r"\.(?:agents?|amp|augment|bundle|cache|cargo|changeset|circleci|cline|conda|config|continu(?:e|um)|devcontainer"
    r"|direnv|git\w*|goose|hg|husky|idea|kiro|local|npm|obsidian.*|pixi|pnpm-store|qwen|roo|serena|specify|storybook"
    r"|svn|terraform|vscode|windsurf|yarn)/"
)


class Census(NamedTuple):
    """Paths from the root. A folder's ends with a slash."""

    excluded: list[str]
    others: list[str]


def census_of(vault: Vault, without: Collection[Path]) -> Census:
    """List all but some folders, and what tools have made. Raises InvalidSettings."""
    exclusions = Exclusions(vault)
    skipped = {folder.relative_to(vault.root).as_posix() + "/" for folder in without if vault.root in folder.parents}
    ignored = set(git.ignored_paths(vault.root)) if git_index_of(vault) else set()
    census = Census([], [])
    folders = [""]
    while folders:
        prefix = folders.pop()
        for name in _names_in(vault.root / prefix):
            path = prefix + name
            if path in skipped or _is_a_tools_folder(name):
                continue
            is_excluded = exclusions.name(path) or (path.endswith(NOTE_ENDINGS) and has_dot_name(path))
            if (is_excluded or path in ignored) and is_from_tools(vault, path):
                continue
            if is_excluded:
                census.excluded.append(path)
            else:
                census.others.append(path)
            if name.endswith("/"):
                folders.append(path)
    return census


def _is_a_tools_folder(name: str) -> bool:
    if not name.endswith("/"):
        return False
    if name.startswith("."):
        return bool(_TOOLS_FOLDER.fullmatch(name)) or is_made_again(name) or is_in_bin(name)
    return name.removesuffix("/") in MADE_BY_TOOLS


def _names_in(folder: Path) -> list[str]:
    """A link counts if it leads to a file."""
    listing = list_folder(str(folder))
    linked = [name for name in listing.links if os.path.isfile(folder / name)]
    return [*listing.files, *linked, *(f"{name}/" for name in listing.folders)]
