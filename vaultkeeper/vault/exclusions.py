"""Which paths the user has put out of reach: Obsidian's excluded files and `.continuumignore`.

A file that git renames is excluded for as long as its first name is. `state` is where that is recorded.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from vaultkeeper.errors import InvalidSettings
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.names import with_original_folders
from vaultkeeper.vault.text import caseless, decode

IGNORE_FILE = ".continuumignore"
OBSIDIAN_SETTINGS = "app.json"
"""In Obsidian's config folder, which is `.obsidian` or any other name that starts with a dot."""
_FILTERS = "userIgnoreFilters"

Rule = Callable[[str], object]
"""Takes a path from the vault's root, which ends in a slash for a folder, and is true if it is excluded."""


def read_rules(vault: Vault) -> list[Rule]:
    """Read the exclusions at the top of a vault and above it. A scan adds those of each folder as it meets them.

    Raises InvalidSettings if they cannot be understood: going on without them would show hidden notes.
    """
    rules = rules_in(vault.root, "", vault.state)
    for folder in vault.root.parents:
        way_down = f"{vault.root.relative_to(folder).as_posix()}/"
        outer = rules_in(folder, "", vault.state)
        # A vault inside another keeps the outer one's exclusions, unless the user has named the excluded folder.
        if outer and (vault.personal or not is_excluded(way_down, outer)):
            rules += [_from_above(way_down, rule) for rule in outer]
    return rules


def rules_in(root: Path, prefix: str, state: Path | None) -> list[Rule]:
    """Read the exclusions that the folder `prefix` of `root` sets for what lies under it."""
    folder = root / prefix
    rules = list(_written_rules(folder).values())
    if renamed := _rule_for_renamed(folder, state):
        rules.append(renamed)
    if prefix:
        return [_under(prefix, rule) for rule in rules]
    return rules


def rules_above(target: Path, link: str, state: Path | None) -> list[Rule]:
    """Read the exclusions above the folder that a symbolic link leads to, for the paths under `link` and its slash."""
    rules = []
    for folder in target.parents:
        way_down = f"{target.relative_to(folder).as_posix()}/"
        rules += [_under(link, _from_above(way_down, rule)) for rule in rules_in(folder, "", state)]
    return rules


def exclusion_files(folder: str | Path) -> list[str]:
    """Return the files in which a folder could set exclusions, whether or not they exist."""
    names = {".obsidian"}
    with suppress(OSError):  # a folder above the vault may be one that can be entered but not listed
        names.update(name for name in os.listdir(folder) if name[0] == "." and name != IGNORE_FILE)
    settings = [os.path.join(folder, name, OBSIDIAN_SETTINGS) for name in sorted(names)]
    return [os.path.join(folder, IGNORE_FILE), *settings]


def git_rules_in(root: Path, prefix: str) -> list[Rule]:
    """Read the `.gitignore` of the folder `prefix`, which keeps files from sync but not from agents."""
    rule = _load(os.path.join(root, prefix, ".gitignore"), _ignore_rule)
    return [_under(prefix, rule)] if rule else []


def is_excluded(path: str, rules: list[Rule]) -> bool:
    """Tell whether a path, or a folder above it, is hidden or excluded."""
    return "/." in f"/{path}" or _matches(path, rules)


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
            rules = self._rules_for(above) + rules_in(self._vault.root, folder, self._vault.state)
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
        if _matches(file.relative_to(folder).as_posix() + slash, rules_in(folder, "", state)):
            return True
    return False


def excluding_file(file: Path) -> str | None:
    """Return the nearest `.continuumignore` or Obsidian settings file that excludes a file. Raises InvalidSettings."""
    return _excluding_file(file, _written_rules)


def renamed_exclusions(vault: Vault) -> list[Path]:
    """Return the files of a vault that no rule names, and that are excluded because git renamed them."""
    found = []
    for folder in dict.fromkeys([vault.folder, vault.root, *vault.root.parents]):
        covers = _rule_for_renamed(folder, vault.state)
        if not covers:
            continue
        paths = set(filter(covers, _first_names(folder, vault.state)))
        for path in sorted(paths - _excluding_files(folder, paths).keys()):
            file = folder / path
            if file.is_relative_to(vault.root) and file.is_file():
                found.append(file)
    return found


def _excluding_files(folder: Path, paths: Iterable[str]) -> dict[str, str]:
    """Return those of some paths in a folder that have an `excluding_file`, each with that file."""
    rules_of = cache(_written_rules)
    sources = {path: _excluding_file(folder / path, rules_of) for path in paths}
    return {path: source for path, source in sources.items() if source}


def _excluding_file(file: Path, rules_of: Callable[[Path], dict[str, Rule]]) -> str | None:
    for folder in file.parents:
        for source, rule in rules_of(folder).items():
            if _matches(file.relative_to(folder).as_posix(), [rule]):
                return source
    return None


def _written_rules(folder: Path) -> dict[str, Rule]:
    """Return the rules that a folder sets, each by the file that it is written in."""
    rules = {}
    for file in exclusion_files(folder):
        if rule := _rule_in(file):
            rules[file] = _with_copies_of_folders(rule)
    return rules


def _first_names(folder: Path, state: Path | None) -> dict[str, str]:
    """Return `git_renames.first_names`, or nothing for a folder that is no checkout."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return {}
    from vaultkeeper.vault.git_renames import first_names

    return first_names(folder, state, _excluding_files)


def _rule_for_renamed(folder: Path, state: Path | None) -> Rule | None:
    first_names = {caseless(path): first for path, first in _first_names(folder, state).items()}
    if not first_names:
        return None
    rules_of, exception_in = cache(_written_rules), cache(_exception_in)

    def covers(path: str) -> object:
        first_name = first_names.get(caseless(path))
        if not first_name or not _excluding_file(folder / first_name, rules_of):
            return False
        file = folder / path
        return not any(exception_in(above)(file.relative_to(above).as_posix()) for above in file.parents)

    return covers


def _exception_in(folder: Path) -> Rule:
    """Return a rule for the files that a folder's ignore file lets in by their whole path, as in `!/Work/Plan.md`."""
    return _load(os.path.join(folder, IGNORE_FILE), _exception_rule) or _exception_rule("")


def _rule_in(file: str) -> Rule | None:
    if file.endswith(IGNORE_FILE):
        return _load(file, _ignore_rule)
    if _is_obsidians(file):
        return _load(file, _obsidian_rule)
    return None


def _matches(path: str, rules: list[Rule]) -> bool:
    if not rules:
        return False
    steps = [path[: match.end()] for match in re.finditer(r"[^/]+/?", path)]
    return any(rule(step) for rule in rules for step in steps)


def _is_obsidians(file: str) -> bool:
    """Other programs have an `app.json` in a dot-folder too, and what is wrong with theirs is no concern of ours."""
    if os.path.basename(os.path.dirname(file)).startswith(".obsidian"):
        return True
    if not os.path.isfile(file):
        return False
    with suppress(OSError), open(file, "rb") as stream:
        return _FILTERS.encode() in stream.read(1 << 20)
    return False


def _load(file: str, read: Callable[[str], Rule | None]) -> Rule | None:
    try:
        with open(file, "rb") as stream:
            text = decode(stream.read())
        if "\0" in text or "\ufffd" in text:
            raise ValueError("it is not UTF-8")
        return read(text)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InvalidSettings(
            f"Cannot tell which notes are excluded, because {file} cannot be read: {error}.",
            "Correct or remove that file.",
        ) from error


def _with_copies_of_folders(rule: Rule) -> Rule:
    """A sync tool's conflict copy of an excluded folder is excluded too."""

    def covers(path: str) -> object:
        original = with_original_folders(path)
        return rule(path) or (original != path and rule(original))

    return covers


def _under(prefix: str, rule: Rule) -> Rule:
    return lambda path: path.startswith(prefix) and path != prefix and rule(path[len(prefix) :])


def _from_above(way_down: str, rule: Rule) -> Rule:
    return lambda path: rule(way_down + path)


def _ignore_rule(text: str) -> Rule:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(line.strip() for line in caseless(text).split("\n"))
    return lambda path: spec.match_file(caseless(path))


def _exception_rule(text: str) -> Rule:
    lines = {line.strip() for line in caseless(text).split("\n")}
    return lambda path: f"!{caseless(path)}" in lines or f"!/{caseless(path)}" in lines


def _obsidian_rule(text: str) -> Rule | None:
    import json

    filters = json.loads(text.strip() or "{}").get(_FILTERS) or []
    if isinstance(filters, str):
        filters = [filters]
    rules = [_obsidian_filter(entry.strip()) for entry in filters if entry.strip()]
    if not rules:
        return None
    return lambda path: any(rule(path) for rule in rules)


def _obsidian_filter(entry: str) -> Rule:
    """Read one of Obsidian's filters: the start of a path, or a JavaScript pattern between slashes."""
    if len(entry) <= 2 or entry[0] != "/" or entry[-1] != "/":
        start = caseless(entry).lstrip("/")
        return lambda path: caseless(path).startswith(start)
    import regress

    try:
        pattern = regress.Regex(unicodedata.normalize("NFC", entry[1:-1]), "i")
    except regress.RegressError as error:
        raise ValueError(f"{entry} is no JavaScript pattern ({error})") from error
    return lambda path: pattern.find(unicodedata.normalize("NFC", path))
