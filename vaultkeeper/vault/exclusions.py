"""Which paths the user has put out of reach: those that a rule names, and the names that git has given them since."""

import os
from pathlib import Path

from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.written_rules import Rule, gitignore_rule, matches, written_rules


def read_rules(vault: Vault) -> list[Rule]:
    """Read the exclusions at the top of a vault and above it. A scan adds those of each folder as it meets them.

    Raises InvalidSettings if they cannot be understood: going on without them would show hidden notes.
    """
    rules = rules_in(vault, "")
    for folder in vault.root.parents:
        way_down = f"{vault.root.relative_to(folder).as_posix()}/"
        outer = _rules_of(folder, vault.state, vault.root)
        # A vault inside another keeps the outer one's exclusions, unless the user has named the excluded folder.
        if outer and (vault.personal or not is_excluded(way_down, outer)):
            rules += [_from_above(way_down, rule) for rule in outer]
    return rules


def rules_in(vault: Vault, prefix: str) -> list[Rule]:
    """Read the exclusions that the folder `prefix` of a vault sets for what lies under it."""
    rules = _rules_of(vault.root / prefix, vault.state, vault.root)
    if prefix:
        return [_under(prefix, rule) for rule in rules]
    return rules


def rules_above(target: Path, link: str, state: Path | None) -> list[Rule]:
    """Read the exclusions above the folder that a symbolic link leads to, for the paths under `link` and its slash."""
    rules = []
    for folder in target.parents:
        way_down = f"{target.relative_to(folder).as_posix()}/"
        rules += [_under(link, _from_above(way_down, rule)) for rule in _rules_of(folder, state, target)]
    return rules


def git_rules_in(root: Path, prefix: str) -> list[Rule]:
    """Read the `.gitignore` of the folder `prefix`, which keeps files from sync but not from agents."""
    rule = gitignore_rule(root / prefix)
    return [_under(prefix, rule)] if rule else []


def is_excluded(path: str, rules: list[Rule]) -> bool:
    """Tell whether a path, or a folder above it, is hidden or excluded."""
    return "/." in f"/{path}" or matches(path, rules)


class Exclusions:
    """The exclusions of a vault, for asking about single paths. With `gitignore`, those files count too."""

    def __init__(self, vault: Vault, *, gitignore: bool = False) -> None:
        self._vault = vault
        self._gitignore = gitignore
        self._rules: dict[str, list[Rule]] = {}

    def cover(self, path: str) -> bool:
        """Tell whether a path from the vault's root is excluded. Raises InvalidSettings."""
        return is_excluded(path, self._rules_for(path[: path.rfind("/") + 1]))

    def _rules_for(self, folder: str) -> list[Rule]:
        if folder in self._rules:
            return self._rules[folder]
        if folder:
            above = folder[: folder.rfind("/", 0, -1) + 1]
            rules = self._rules_for(above) + rules_in(self._vault, folder)
        else:
            rules = read_rules(self._vault)
        if self._gitignore and self._vault.within_own(folder) is not None:
            rules += git_rules_in(self._vault.root, folder)
        self._rules[folder] = rules
        return rules


def is_file_excluded(file: Path, state: Path | None) -> bool:
    """Tell whether any folder above a file or folder, in whatever vault, excludes it. Raises InvalidSettings."""
    slash = "/" if file.is_dir() else ""
    for folder in file.parents:
        if matches(file.relative_to(folder).as_posix() + slash, _rules_of(folder, state, file)):
            return True
    return False


def _rules_of(folder: Path, state: Path | None, asked_about: Path) -> list[Rule]:
    """Return a folder's written rules and, if it is a checkout, one for the excluded files that git has renamed."""
    rules = list(written_rules(folder).values())
    if os.path.exists(os.path.join(folder, ".git")):
        from vaultkeeper.vault.renamed_files import RenamedFiles

        renamed = RenamedFiles(folder, state, asked_about)
        if renamed.origins:
            rules.append(renamed.cover)
    return rules


def _under(prefix: str, rule: Rule) -> Rule:
    return lambda path: path.startswith(prefix) and path != prefix and rule(path[len(prefix) :])


def _from_above(way_down: str, rule: Rule) -> Rule:
    return lambda path: rule(way_down + path)
