"""Reading the exclusions that a folder sets: Obsidian's excluded files and `.continuumignore`."""

import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from vaultkeeper.errors import InvalidSettings
from vaultkeeper.system.availability import Unavailable, open_to_read, read_bytes
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.names import with_original_folders
from vaultkeeper.vault.text import caseless, decode

IGNORE_FILE = ".continuumignore"
GIT_IGNORE_FILE = ".gitignore"
OBSIDIAN_SETTINGS = "app.json"
"""In Obsidian's config folder, which is `.obsidian` or any other name that starts with a dot."""
_FILTERS = "userIgnoreFilters"
_WINDOWS_SEPARATOR = r"(?<=[^\\/])\\(?=[\w*])"
_MOST_RULES_KEPT = 16
_MOST_VERDICTS_KEPT = 100_000

Rule = Callable[[str], object]
"""Takes a relative path, which ends in a slash for a folder, and is true if it is excluded."""


def exclusion_files(folder: str | Path) -> list[str]:
    """Return the files in which a folder could set exclusions, whether or not they exist."""
    names = {".obsidian"}
    with suppress(OSError):  # a folder above the vault may be one that can be entered but not listed
        names.update(name for name in os.listdir(folder) if name[0] == "." and name != IGNORE_FILE)
    start = os.path.join(folder, "")
    return [start + IGNORE_FILE, *(f"{start}{name}{os.sep}{OBSIDIAN_SETTINGS}" for name in sorted(names))]


def written_rules(folder: Path) -> dict[str, Rule]:
    """Return the rules that a folder sets, each by the file that it is written in."""
    rules = {}
    for file in exclusion_files(folder):
        if rule := _rule_in(file):
            rules[file] = _with_copies_of_folders(rule)
    return rules


def matches(path: str, rules: list[Rule]) -> bool:
    """Tell whether any rule is true of a path, or of a folder above it."""
    if not rules:
        return False
    steps = steps_to(path)
    return any(rule(step) for rule in rules for step in steps)


def steps_to(path: str) -> list[str]:
    """Return the folders on the way to a path, each with its slash, and then the path."""
    return [path[: match.end()] for match in re.finditer(r"[^/]+/?", path)]


def gitignore_rule(folder: Path) -> Rule | None:
    """Return the rule of a folder's `.gitignore`."""
    return _load(os.path.join(folder, GIT_IGNORE_FILE), _ignore_rule)


def has_rules(folder: Path) -> bool:
    """Tell whether a folder, or any above or under it, sets exclusions."""
    return any(map(written_rules, (folder, *folder.parents))) or any(folder.rglob(IGNORE_FILE))


def folder_ruled_by(path: str) -> str | None:
    """Return the folder whose exclusions the file at a relative path could set, or None if it is no such file."""
    folder, _, name = path.rpartition("/")
    if name == IGNORE_FILE:
        return folder
    folder, _, config = folder.rpartition("/")
    if name == OBSIDIAN_SETTINGS and config.startswith("."):
        return folder
    return None


class WrittenRules:
    """For asking about files anywhere. Each folder's rules are read once. Methods raise InvalidSettings.

    With `gitignore`, it goes by those files instead.
    """

    def __init__(self, *, gitignore: bool = False) -> None:
        name = GIT_IGNORE_FILE if gitignore else IGNORE_FILE
        self._rules_of = cache(_git_rules if gitignore else written_rules)
        self._exception_of = cache(lambda folder: _load(os.path.join(folder, name), _exception_rule))

    def excluding_file(self, file: Path) -> str | None:
        """Return the nearest `.continuumignore` or Obsidian settings file that excludes a file."""
        for folder in file.parents:
            for source, rule in self._rules_of(folder).items():
                if matches(file.relative_to(folder).as_posix(), [rule]):
                    return source
        return None

    def let_in(self, file: Path) -> bool:
        """Tell whether an ignore file makes an exception for a whole path, as in `!/Work/Plan.md`."""
        for folder in file.parents:
            exception = self._exception_of(folder)
            if exception and exception(file.relative_to(folder).as_posix()):
                return True
        return False


def _git_rules(folder: Path) -> dict[str, Rule]:
    rule = gitignore_rule(folder)
    return {os.path.join(folder, GIT_IGNORE_FILE): rule} if rule else {}


def _rule_in(file: str) -> Rule | None:
    if file.endswith(IGNORE_FILE):
        return _load(file, _continuumignore_rule)
    if _is_obsidians(file):
        return _load(file, _obsidian_rule)
    return None


def _is_obsidians(file: str) -> bool:
    """Other programs have an `app.json` in a dot-folder too, and what is wrong with theirs is no concern of ours."""
    if os.path.basename(os.path.dirname(file)).startswith(".obsidian"):
        return True
    if not os.path.isfile(file):
        return has_stub(file)
    try:
        with open_to_read(file) as stream:
            return _FILTERS.encode() in stream.read(1 << 20)
    except OSError as error:
        return isinstance(error, Unavailable)  # in doubt, it is


def _load(file: str, read: Callable[[str], Rule | None]) -> Rule | None:
    try:
        text = decode(read_bytes(file))
        if "\0" in text or "\ufffd" in text:
            raise ValueError("it is not UTF-8")
        return read(text)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except Unavailable as error:
        raise InvalidSettings(f"Cannot tell which notes are excluded. {error}", error.remedy) from error
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InvalidSettings(
            f"Cannot tell which notes are excluded, because {file} cannot be read: {error}.",
            "Correct or remove that file.",
        ) from error


@lru_cache(maxsize=_MOST_RULES_KEPT)
def _with_copies_of_folders(rule: Rule) -> Rule:
    """A sync tool's conflict copy of an excluded folder is excluded too.

    A rule that is read again with the same text keeps its verdicts, which spares a long-lived process half of a scan.
    """

    @lru_cache(maxsize=_MOST_VERDICTS_KEPT)
    def covers(path: str) -> bool:
        original = with_original_folders(path)
        return bool(rule(path) or (original != path and rule(original)))

    return covers


def _continuumignore_rule(text: str) -> Rule:
    """A path that is typed as on Windows hides what it names, though git would take its backslashes for escapes."""
    lines = []
    for line in map(str.strip, text.split("\n")):
        lines.append(line)
        if "\\" in line and not line.startswith("!"):
            lines.append(re.sub(_WINDOWS_SEPARATOR, "/", line))
    return _ignore_rule("\n".join(lines))


@lru_cache(maxsize=_MOST_RULES_KEPT)
def _ignore_rule(text: str) -> Rule:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(line.strip() for line in caseless(text).split("\n"))
    return lambda path: spec.match_file(caseless(path))


def _exception_rule(text: str) -> Rule:
    lines = {line.strip().rstrip("/") for line in caseless(text).split("\n")}
    return lambda path: f"!{caseless(path)}" in lines or f"!/{caseless(path)}" in lines


@lru_cache(maxsize=_MOST_RULES_KEPT)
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


def pattern_for(path: str) -> str:
    """Return the line of an ignore file that names just one path below it."""
    return re.sub(r"[][*?\\]", r"\\\g<0>", f"/{path}")
