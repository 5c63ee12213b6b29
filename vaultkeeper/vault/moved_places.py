"""Keeping excluded what a rule named, after it has been renamed or moved on this machine, by whatever program.

Each scan records what it has passed over. When one of those is missing, the vault is searched for it.
"""

import os
import posixpath
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import Busy
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.known_paths import checksum_of, drop_known_paths, not_among, read_known_paths, save_known_paths
from vaultkeeper.vault.place_record import Place, Places, lock_on_places, of_all_vaults, read_places, save_places
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_rules import Rule, WrittenRules, folder_ruled_by, steps_to

if TYPE_CHECKING:
    from vaultkeeper.vault.place_search import Search

_ANY_NAME = "any name"
_MOST_AWAITED = 100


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

    def record(self, passed_over: Collection[str], taken: Callable[[], Iterable[str]], under: str) -> bool:
        """Record the paths that a scan of a folder has met. Tell whether it has missed a move."""

        def change(places: Places) -> Places:
            places = self._with_returned(self._followed(places), taken)
            return self._after_scan(places, passed_over, under)

        before = _moves_in(read_places(self._state, self._root) or {})
        after = self._updated(change)
        with suppress(OSError, Busy):
            if any(place.is_gone or not path.endswith("/") for path, place in after.items()):
                self._keep_known([*passed_over, *taken()], under, after)
            else:
                drop_known_paths(self._state, self._root)
        return _moves_in(after).keys() != before.keys()

    def awaits(self, path: str) -> bool:
        """Tell whether the file at a path is an excluded one that has been missing."""
        from vaultkeeper.vault.place_search import is_back

        places = read_places(self._state, self._root) or {}
        return any(place.is_gone and is_back(self._root, path, place) for place in places.values())

    def in_no_rule(self) -> Places:
        """Return the files and folders in which something is excluded only because of a former name."""
        moves = _moves_in(self._updated(self._followed))
        return {path: place for path, place in moves.items() if self._needs(path, place) and not self._is_let_in(path)}

    def _keep_known(self, paths: Iterable[str], under: str, places: Places) -> None:
        """Save the paths that a scan has met, but only beside the places that were worked out from the earlier ones."""
        known = set(map(checksum_of, paths))
        if under:
            known |= self._known or set()
        if known != self._known:
            with lock_on_places(self._state, self._root):
                if read_places(self._state, self._root) == places:
                    save_known_paths(self._state, self._root, known)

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
        """Add what is newly excluded. Drop what no longer is and never moved, and a doubt that the user has settled."""
        named = {path if path in places else self._what_is_named(path) for path in passed_over} - {""}
        moved = {path for path, place in places.items() if place.former and not self._is_cleared(path, place)}
        lasting = named.union(moved, _awaited_in(places))
        kept = {path: place for path, place in places.items() if path in lasting or not path.startswith(under)}
        for path in named - kept.keys():
            from vaultkeeper.vault.place_search import look_at

            with suppress(OSError):
                kept[path] = look_at(self._root, path)
        return kept

    def _is_cleared(self, path: str, place: Place) -> bool:
        return place.is_in_doubt and self._is_let_in(path)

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
            place = places[path]
            if paths := self._search.paths_of(path, place):
                self._add(found, paths, path, place)
            elif not os.path.exists(f"{self._root}/{path}"):
                found[path] = place._replace(is_gone=True, seen=time.time_ns())
                self._add(found, self._search.doubtful_paths_of(path, place), path, place._replace(is_in_doubt=True))
        return found

    def _with_returned(self, places: Places, taken: Callable[[], Iterable[str]]) -> Places:
        """Return the places with those that were missing and are back under another name, as from a bin."""
        gone = {path: place for path, place in places.items() if place.is_gone}
        if not gone:
            return places
        found = dict(places)
        for new in not_among(self._known, taken()):
            from vaultkeeper.vault.place_search import is_back

            for path, place in gone.items():
                if is_back(self._root, new, place):
                    found.pop(path, None)
                    self._add(found, [new], path, place)
        return found

    def _add(self, found: Places, paths: list[str], old: str, before: Place) -> None:
        """Add to what has been found the paths that a place has now."""
        from vaultkeeper.vault.place_search import look_at

        for new in paths:
            with suppress(OSError):
                now = self._with_past(new, look_at(self._root, new), old, before)
                if now.former or new not in found:
                    found[new] = now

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
        moved = now._replace(former=before.former, ruled_from=before.ruled_from, is_in_doubt=before.is_in_doubt)
        if old == new:
            return moved
        names = self._along_with_folder([*before.former, old], old, new)
        moved = moved._replace(former=sorted(set(names)), ruled_from=self._ruling_folder(names) or before.ruled_from)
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
    def _known(self) -> set[int] | None:
        return read_known_paths(self._state, self._root)

    @cached_property
    def _search(self) -> "Search":
        from vaultkeeper.vault.place_search import Search

        return Search(self._root, passes_over=self._is_named, known=self._known)


def _moves_in(places: Places) -> Places:
    return {path: place for path, place in places.items() if place.former and not place.is_gone}


def _awaited_in(places: Places) -> list[str]:
    """Return the paths of the places that went missing last."""
    gone = [path for path, place in places.items() if place.is_gone]
    return sorted(gone, key=lambda path: places[path].seen)[-_MOST_AWAITED:]


def _folder_of(path: str) -> str:
    """Return the folder around a file or a folder, with its slash. The root is ""."""
    return path[: path.rfind("/", 0, -1) + 1]
