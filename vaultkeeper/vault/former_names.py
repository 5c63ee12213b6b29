"""What a vault's exclusions say of the names that a file or a folder has had."""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from vaultkeeper.vault.place_record import Place, Places
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_rules import Rule, WrittenRules, folder_ruled_by, steps_to

_ANY_NAME = "any name"


class FormerNames:
    """`is_named` tells whether a path is excluded as it is, by the `rules`. Methods raise InvalidSettings."""

    def __init__(self, root: Path, is_named: Rule, rules: WrittenRules) -> None:
        self.is_named = cache(is_named)
        self._root = root
        self._rules = rules

    def covers(self, path: str, moves: Places) -> bool:
        """Tell whether a path is excluded as part of one of the `moves`, which go by their caseless paths."""
        for step in steps_to(path):
            place = moves.get(caseless(step))
            if place and self._was_excluded(place, path[len(step) :]):
                return not self.is_let_in(path)
        return False

    def needs(self, path: str, place: Place) -> bool:
        """Tell whether former names exclude anything of a file or a folder that its present one does not."""
        parts = [""]
        if path.endswith("/"):
            parts.append(f"{_ANY_NAME}.md")
            with suppress(OSError):
                parts += os.listdir(f"{self._root}/{path}")
        return any(self._was_excluded(place, part) and not self.is_named(path + part) for part in parts)

    def is_let_in(self, path: str) -> bool:
        """Tell whether an ignore file makes an exception for a path, or for a folder around it."""
        return any(self._rules.let_in(self._root / step) for step in steps_to(path))

    def what_is_named(self, path: str) -> str:
        """Return what a rule names in excluding a path, or "". With `Diary/*` or `*.png`, it is the folder around."""
        folder = folder_of(path)
        ending = "/" if path.endswith("/") else posixpath.splitext(path)[1]
        if self.is_named(folder + _ANY_NAME + ending):
            return folder
        return path if self.is_named(path) else ""

    def named_among(self, paths: Iterable[str]) -> set[str]:
        """Return what the rules name in excluding some paths."""
        outermost = {next(filter(self.is_named, steps_to(path)), "") for path in paths} - {""}
        return set(map(self.what_is_named, outermost)) - {""}

    def ruling_folder(self, names: list[str]) -> str:
        """Return the folder below the root that excludes one of some paths, or ""."""
        for name in names:
            file = self._root / (f"{name}{_ANY_NAME}.md" if name.endswith("/") else name)
            rule_file = self._rules.excluding_file(file)
            if rule_file and Path(rule_file).is_relative_to(self._root):
                path = Path(rule_file).relative_to(self._root).as_posix()
                folder = folder_ruled_by(path)
                return posixpath.dirname(path) if folder is None else folder
        return ""

    def _was_excluded(self, place: Place, part: str) -> bool:
        """Tell whether a path in a place is excluded under a former name. A missing rule may only have moved."""
        if place.is_agents_copy:
            return True
        if place.ruled_from and not os.path.isdir(f"{self._root}/{place.ruled_from}"):
            return True
        return any(self.is_named(name + part) for name in place.former)


def folder_of(path: str) -> str:
    """Return the folder around a file or a folder, with its slash. The root is ""."""
    return path[: path.rfind("/", 0, -1) + 1]
