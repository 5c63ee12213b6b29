"""Bringing the record of a vault's excluded files and folders into line with where they are now."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.former_names import FormerNames, folder_of
from vaultkeeper.vault.known_paths import not_among, read_known_paths
from vaultkeeper.vault.place_record import Place, Places

if TYPE_CHECKING:
    from vaultkeeper.vault.place_search import Search


class Follower:
    """It saves nothing, and searches the vault only when a place has changed."""

    def __init__(self, root: Path, state: Path, names: FormerNames) -> None:
        self._root = root
        self._state = state
        self._names = names

    def followed(self, places: Places) -> Places:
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

    def with_returned(self, places: Places, taken: Callable[[], Iterable[str]]) -> Places:
        """Return the places with those that were missing and are back under another name, as from a bin."""
        gone = {path: place for path, place in places.items() if place.is_gone}
        if not gone:
            return places
        found = dict(places)
        for new in not_among(self.known, taken()):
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
        moved = moved._replace(
            former=sorted(set(names)), ruled_from=self._names.ruling_folder(names) or before.ruled_from
        )
        return moved if self._names.needs(new, moved) else now

    def _along_with_folder(self, names: list[str], old: str, new: str) -> list[str]:
        """Add what some paths have become, if a folder around `old` has moved. It may have taken its rules along."""
        left, entered = folder_of(old), folder_of(new)
        while left and entered and Path(left).name == Path(entered).name:
            left, entered = folder_of(left), folder_of(entered)
        if os.path.exists(f"{self._root}/{left}"):
            return names
        return names + [entered + name.removeprefix(left) for name in names if name.startswith(left)]

    @cached_property
    def _search(self) -> "Search":
        from vaultkeeper.vault.place_search import Search

        return Search(self._root, passes_over=self._names.is_named, known=self.known)

    @cached_property
    def known(self) -> set[int] | None:
        """The vault's `known_paths`, as they were before anything was followed."""
        return read_known_paths(self._state, self._root)
