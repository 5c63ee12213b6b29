"""Listing all that an agent could come upon in a vault or a source, whether or not a search would take it."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.real_paths import is_link
from vaultkeeper.system import git
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.system.work_tree import MADE_BY_TOOLS, is_made_again
from vaultkeeper.vault.elsewhere import is_in_bin
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS, git_index_of
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.source_documents import is_from_tools
from vaultkeeper.vault.written_rules import Rule, WrittenRules, steps_to

_TOOLS_FOLDER = lazy_pattern(
    r"\.(?:agents?|ai|aider.*|amp|augment|bundle|cache|cargo|changeset|circleci|cline|conda|config|continu(?:e|um)"
    r"|devcontainer|direnv|git\w*|goose|hg|husky|idea|kiro|local|npm|obsidian.*|pixi|pnpm-store|qwen|roo|serena"
    r"|specify|storybook|svn|terraform|vscode|windsurf|yarn)/"
)


class Census(NamedTuple):
    """Paths from the root. A folder's ends with a slash."""

    excluded: list[str]
    others: list[str]


def census_of(vault: Vault, without: Collection[Path]) -> Census:
    """List all but some folders, and what tools have made. Raises InvalidSettings."""
    is_out_of_sight = out_of_sight_in(vault)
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
            is_excluded = is_out_of_sight(path)
            if (is_excluded or path in ignored) and is_from_tools(vault, path):
                continue
            if is_excluded:
                census.excluded.append(path)
            else:
                census.others.append(path)
            if name.endswith("/"):
                folders.append(path)
    return census


def out_of_sight_in(vault: Vault) -> Rule:
    """Return the rule for the paths that a census counts as excluded. It raises InvalidSettings."""
    exclusions, rules = Exclusions(vault), WrittenRules()
    return lambda path: exclusions.name(path) or is_note_in_a_dot_folder(vault, path, rules)


def _is_a_tools_folder(name: str) -> bool:
    if not name.endswith("/"):
        return False
    if name.startswith("."):
        return bool(_TOOLS_FOLDER.fullmatch(name)) or is_made_again(name) or is_in_bin(name)
    return name.removesuffix("/") in MADE_BY_TOOLS


def is_note_in_a_dot_folder(vault: Vault, path: str, rules: WrittenRules) -> bool:
    """People hide notes so, unless an ignore file makes an exception for it."""
    if not path.endswith(NOTE_ENDINGS) or not has_dot_name(path.rpartition("/")[0]):
        return False
    if any(_is_a_tools_folder(f"{name}/") for name in path.split("/")[:-1]):
        return False
    return not any(rules.let_in(vault.root / step) for step in steps_to(path))


def _names_in(folder: Path) -> list[str]:
    """Any name counts, also one that no note could have. So does a link that leads to a file."""
    names = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and not is_link(entry):
                names.append(f"{entry.name}/")
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry):
                names.append(entry.name)
    return names
