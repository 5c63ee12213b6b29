"""Keeping excluded what a rule named, after it has been renamed or moved on this machine, by whatever program.

Each scan records what it has passed over. When one of those is missing, the vault is searched for it.
"""

import os
import posixpath
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import Busy
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.place_record import Place, Places, lock_on_places, of_all_vaults, read_places, save_places
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_rules import Rule, WrittenRules, folder_ruled_by, steps_to

if TYPE_CHECKING:
    from vaultkeeper.vault.place_search import Search

_ANY_NAME = "any name"


class MovedPlaces:
    """Those of one vault. `is_named` tells whether a path is excluded as it is. Methods raise InvalidSettings."""

    def __init__(self, root: Path, state: Path, is_named: Rule) -> None:
        self._root = root
        self._state = state
        self._is_named = cache(is_named)
        self._rules = WrittenRules()

    def rule(self) -> Rule | None:
        """Return the rule for the paths that are excluded under a former name, if anything has moved."""
        moves = {caseless(path): place for path, place in _moves_in(self._updated(self._followed)).items()}
        if not moves:
            return None
        starts = tuple(moves)
        return lambda path: caseless(path).startswith(starts) and self._covers(path, moves)

    def record(self, passed_over: Collection[str], under: str) -> bool:
        """Record the excluded paths that a scan of a folder has met. Tell whether it has missed a move."""
        before = _moves_in(read_places(self._state, self._root) or {})
        after = self._updated(lambda places: self._after_scan(self._followed(places), passed_over, under))
        return _moves_in(after).keys() != before.keys()

    def in_no_rule(self) -> list[str]:
        """Return the files and folders in which something is excluded only because of a former name."""
        moves = _moves_in(self._updated(self._followed))
        return [path for path in sorted(moves) if self._needs(path, moves[path]) and not self._is_let_in(path)]

    def _covers(self, path: str, moves: Places) -> bool:
        for step in steps_to(path):
            place = moves.get(caseless(step))
            if place and self._was_excluded(place, path[len(step) :]):
                return not self._is_let_in(path)
        return False

    def _was_excluded(self, place: Place, part: str) -> bool:
        """Tell whether a path in a place is excluded under a former name. A missing rule may only have moved."""
        if place.ruled_from and not os.path.isdir(f"{self._root}/{place.ruled_from}"):
            return True
        return any(self._is_named(name + part) for name in place.former)

    def _is_let_in(self, path: str) -> bool:
        return any(self._rules.let_in(self._root / step) for step in steps_to(path))

    def _needs(self, path: str, place: Place) -> bool:
        """Tell whether former names exclude anything of a file or a folder that its present one does not."""
        parts = [""]
        if path.endswith("/"):
            parts.append(f"{_ANY_NAME}.md")
            with suppress(OSError):
                parts += os.listdir(f"{self._root}/{path}")
        return any(self._was_excluded(place, part) and not self._is_named(path + part) for part in parts)

    def _updated(self, change: Callable[[Places], Places]) -> Places:
        """Return the record after a change, which is saved. Most change nothing, and take no lock."""
        saved = read_places(self._state, self._root)
        places = change(self._taken_over() if saved is None else saved)
        if places != saved:
            with suppress(OSError, Busy), lock_on_places(self._state, self._root):  # a sandbox still gets its answer
                latest = read_places(self._state, self._root)
                if latest is not None and latest != saved:
                    places = change(latest)
                save_places(self._state, self._root, places)
        return places

    def _taken_over(self) -> Places:
        """Return what is known of this vault, if it was moved or copied here."""
        found: Places = {}
        for root, places in of_all_vaults(self._state, self._root):
            if os.path.isdir(root):
                places = self._copied_here(_moves_in(places))
            found |= self._followed({path: each._replace(is_gone=False) for path, each in places.items()})
        return {path: place for path, place in found.items() if not place.is_gone}

    def _copied_here(self, places: Places) -> Places:
        """Return those of another vault's places that this one has too, under the same name."""
        found = {}
        for path, place in places.items():
            from vaultkeeper.vault.place_search import is_alike

            if is_alike(self._root, path, place):
                found[path] = place
        return found

    def _after_scan(self, places: Places, passed_over: Collection[str], under: str) -> Places:
        """Add what is newly excluded, and drop what no longer is and never moved."""
        named = {path if path in places else self._what_is_named(path) for path in passed_over} - {""}
        kept = {
            path: place for path, place in places.items() if place.former or path in named or not path.startswith(under)
        }
        for path in named - kept.keys():
            from vaultkeeper.vault.place_search import look_at

            with suppress(OSError):
                kept[path] = look_at(self._root, path)
        return kept

    def _what_is_named(self, path: str) -> str:
        """Return what a rule names in excluding a path, or "". With `Diary/*` or `*.png`, it is the folder around."""
        folder = _folder_of(path)
        ending = "/" if path.endswith("/") else posixpath.splitext(path)[1]
        if self._is_named(folder + _ANY_NAME + ending):
            return folder
        return path if self._is_named(path) else ""

    def _followed(self, places: Places) -> Places:
        """Return the places as they are now."""
        found = {path: place for path, place in places.items() if self._is_unchanged(path, place)}
        for path in sorted(places.keys() - found.keys()):
            from vaultkeeper.vault.place_search import look_at

            place = places[path]
            paths = self._search.paths_of(path, place)
            for new in paths:
                with suppress(OSError):
                    now = self._with_past(new, look_at(self._root, new), path, place)
                    if now.former or new not in found:
                        found[new] = now
            if not paths and place.former and not os.path.exists(f"{self._root}/{path}"):
                found[path] = place._replace(is_gone=True)
        return found

    def _is_unchanged(self, path: str, place: Place) -> bool:
        file = f"{self._root}/{path}"
        try:
            return status_stamp_of(status_of(file)) == place.stamp and not place.is_gone
        except (FileNotFoundError, NotADirectoryError):
            return place.is_gone or has_stub(file.rstrip("/"))
        except OSError:
            return True

    def _with_past(self, new: str, now: Place, old: str, before: Place) -> Place:
        """Return a place with the names that it has had, if they make a difference."""
        if old == new:
            return now._replace(former=before.former, ruled_from=before.ruled_from)
        names = self._along_with_folder([*before.former, old], old, new)
        moved = now._replace(former=sorted(set(names)), ruled_from=self._ruling_folder(names) or before.ruled_from)
        return moved if self._needs(new, moved) else now

    def _along_with_folder(self, names: list[str], old: str, new: str) -> list[str]:
        """Add what some paths have become, if a folder around `old` has moved. It may have taken its rules along."""
        left, entered = _folder_of(old), _folder_of(new)
        while left and entered and Path(left).name == Path(entered).name:
            left, entered = _folder_of(left), _folder_of(entered)
        if os.path.exists(f"{self._root}/{left}"):
            return names
        return names + [entered + name.removeprefix(left) for name in names if name.startswith(left)]

    def _ruling_folder(self, names: list[str]) -> str:
        """Return the folder below the root that excludes one of some paths, or ""."""
        for name in names:
            file = self._root / (f"{name}{_ANY_NAME}.md" if name.endswith("/") else name)
            rule_file = self._rules.excluding_file(file)
            if rule_file and Path(rule_file).is_relative_to(self._root):
                return folder_ruled_by(Path(rule_file).relative_to(self._root).as_posix()) or ""
        return ""

    @cached_property
    def _search(self) -> "Search":
        from vaultkeeper.vault.place_search import Search

        return Search(self._root, passes_over=self._is_named)


def _moves_in(places: Places) -> Places:
    return {path: place for path, place in places.items() if place.former and not place.is_gone}


def _folder_of(path: str) -> str:
    """Return the folder around a file or a folder, with its slash. The root is ""."""
    return path[: path.rfind("/", 0, -1) + 1]
