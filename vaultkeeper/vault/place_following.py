"""Bringing the record of a vault's excluded files and folders into line with where they are now."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.former_names import FormerNames, folder_of
from vaultkeeper.vault.known_paths import KnownPaths, not_among
from vaultkeeper.vault.place_record import UNKNOWN, Place, Places

if TYPE_CHECKING:
    from vaultkeeper.vault.place_departures import LastSeen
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
            if place.is_agents_copy:
                self._add_agents_copy(found, path, place)
            elif paths := self._search.paths_of(path, place):
                self._add(found, paths, path, place)
            elif not os.path.exists(f"{self._root}/{path}"):
                found[path] = place._replace(is_gone=True, seen=time.time_ns())
                self._add_what_came_instead(found, path, place)
        return found

    def with_returned(self, places: Places, met: Iterable[str]) -> Places:
        """Return the places with those that were missing and are among some paths, as when they are back from a bin."""
        gone = {path: place for path, place in places.items() if place.is_gone and not place.is_agents_copy}
        if not gone:
            return places
        arrived = [path for path in not_among(self._known, met) if path not in places]
        if not arrived:
            return places
        from vaultkeeper.vault.place_arrivals import Arrivals

        found, arrivals = dict(places), Arrivals(self._root, arrived)
        for path, place in gone.items():
            if back := arrivals.come_back(path, place):
                del found[path]
                self._add(found, back, path, place)
            elif not path.endswith("/"):
                alike = self._search.holding_lines_of(place, arrivals.of_its_kind(path))
                self._add(found, alike + arrivals.reworded(path, place), path, place._replace(is_in_doubt=True))
        return found

    def with_departed(self, places: Places, named: Collection[str], last_seen: Callable[[], "LastSeen"]) -> Places:
        """Return the places with what has become of some that may have left before they were recorded.

        The record of a path that is still there may be of its successor.
        """
        from vaultkeeper.vault.place_departures import Departures

        recorded = {name for path, place in places.items() for name in (path, *place.former)}
        suspects = [old for old in sorted(named) if old not in recorded or os.path.exists(f"{self._root}/{old}")]
        if not suspects:
            return places
        departures = Departures(self._root, last_seen(), self.paths())
        moves = [move for old in suspects for move in departures.moves_of(old)]
        found: Places = {}
        for move in sorted(moves, key=lambda move: not move.is_in_doubt):  # what is sure has the last word
            self._add(found, [move.new], move.old, UNKNOWN._replace(is_in_doubt=move.is_in_doubt))
        return found | places

    def paths(self) -> list[str]:
        """Return those of the vault's files and folders, less what lies in an excluded folder."""
        return self._search.paths

    def _add_agents_copy(self, found: Places, old: str, before: Place) -> None:
        """Add where it is now. Once it has left its path it is awaited there, since a branch may bring it back."""
        from vaultkeeper.vault.place_copies import is_the_copy, is_undone

        paths = []
        if not before.is_gone:
            elsewhere = [new for new in self._search.paths_of(old, before) if new != old]
            paths = [new for new in elsewhere if not is_undone(self._root, new, before)]
        if is_the_copy(self._root, old, before):
            paths.append(old)
        else:
            found.setdefault(old, before._replace(is_gone=True, stamp=self._stamp_at(old)))
        self._add(found, paths, old, before)

    def _stamp_at(self, path: str) -> int:
        try:
            return status_stamp_of(status_of(f"{self._root}/{path}"))
        except OSError:
            return 0

    def _add_what_came_instead(self, found: Places, old: str, before: Place) -> None:
        """Add what has arrived as a place went, and may be it or a part of it."""
        from vaultkeeper.vault.place_arrivals import Arrivals

        arrivals = Arrivals(self._root, self._search.arrived)
        if not old.endswith("/"):
            written_over = Arrivals(self._root, self._search.made_since(before)).reworded(old, before)
            self._add(found, arrivals.in_its_stead(old, before) + written_over, old, before._replace(is_in_doubt=True))
            return
        for old_file, new, is_in_doubt in arrivals.merged_from(old, before):
            former = [name + old_file.removeprefix(old) for name in before.former]
            self._add(found, [new], old_file, before._replace(former=former, is_in_doubt=is_in_doubt))

    def _add(self, found: Places, paths: list[str], old: str, before: Place) -> None:
        """Add to what has been found the paths that a place has now."""
        from vaultkeeper.vault.place_traits import look_at

        for new in paths:
            with suppress(OSError):
                now = self._with_past(new, look_at(self._root, new), old, before)
                if now.former or new not in found:
                    found[new] = now

    def _is_unchanged(self, path: str, place: Place) -> bool:
        file = f"{self._root}/{path}"
        has_stamp_of_path = not place.is_gone or place.is_agents_copy
        try:
            return status_stamp_of(status_of(file)) == place.stamp and has_stamp_of_path
        except (FileNotFoundError, NotADirectoryError):
            return place.is_gone or has_stub(file.rstrip("/"))
        except OSError:
            return True

    def _with_past(self, new: str, now: Place, old: str, before: Place) -> Place:
        """Return a place with the names that it has had, if they make a difference."""
        moved = now._replace(former=before.former, ruled_from=before.ruled_from, is_in_doubt=before.is_in_doubt)
        if before.is_agents_copy:
            from vaultkeeper.vault.place_copies import hash_at

            return moved._replace(
                source_audience=before.source_audience,
                hash=hash_at(self._root, new),
                hashes_before=before.hashes_before,
            )
        if old == new:
            return moved
        names = self._along_with_folder([*before.former, old], old, new)
        ruled_from = self._names.ruling_folder(names) or before.ruled_from
        moved = moved._replace(former=sorted(set(names)), ruled_from=ruled_from)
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

        return Search(self._root, passes_over=self._names.is_named, known=self._known)

    @cached_property
    def _known(self) -> set[int] | None:
        """The vault's `known_paths`, as they were before anything was followed."""
        return KnownPaths(self._state, self._root).read()
