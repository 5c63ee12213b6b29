"""Searching a vault for an excluded file or folder that is not as it was: by its inode, or else by what it holds."""

import os
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vaultkeeper.system.birth_times import birth_time
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault.former_names import folder_of
from vaultkeeper.vault.known_paths import not_among
from vaultkeeper.vault.listing import list_with_links
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.place_record import Place
from vaultkeeper.vault.place_traits import hashes_of_lines, is_alike, is_same

SLACK_NS = 2_000_000_000  # a file system's clock may be that coarse


class Search:
    """For finding where things have gone. The vault is listed once, less its dot-folders and those it `passes_over`.

    `known` are its `known_paths`.
    """

    def __init__(self, root: Path, passes_over: Callable[[str], object], known: Set[int] | None) -> None:
        self._root = root
        self._passes_over = passes_over
        self._known = known
        self._lines: dict[str, set[int]] = {}

    def paths_of(self, path: str, place: Place) -> list[str]:
        """Return where a file or a folder is now that was seen at a path, which may be that one too."""
        if is_same(self._root, path, place):
            return [path]
        is_taken = os.path.exists(f"{self._root}/{path}")
        if place.is_gone:
            return [path] if is_taken and is_alike(self._root, path, place) else []
        moved = self._same(path, place)
        if not is_taken:
            return moved or self._alike(path, place)
        if not moved:
            return [path, *self._with_lines_that_left(path, place)]
        # An editor may save a new file in its place, and keep the old one as a backup.
        is_a_backup = any(Path(each).suffix != Path(path).suffix for each in moved)
        if is_a_backup or is_alike(self._root, path, place):
            return [path, *moved]
        return moved

    def holding_lines_of(self, place: Place, new: list[str]) -> list[str]:
        """Return those of some new files that have a line of the one that was seen, which no other file has."""
        lines = {line for each in new for line in self._lines_of(each).intersection(place.traits)}
        if not lines:
            return []
        folders = {folder_of(each) for each in new}
        neighbours_first = sorted(self._statuses.keys() - new, key=lambda each: folder_of(each) not in folders)
        for each in neighbours_first:
            if lines:
                lines -= self._lines_of(each)  # a template's, or one that was in sight anyway
        return [each for each in new if lines & self._lines_of(each)]

    def made_since(self, place: Place) -> list[str]:
        """Return the files and folders that have been made, or saved anew, since a place was seen."""
        since = place.seen - SLACK_NS
        return sorted(each for each, status in self._statuses.items() if self._is_made_since(since, each, status))

    @property
    def paths(self) -> list[str]:
        """Those of all the files and folders."""
        return list(self._statuses)

    @cached_property
    def arrived(self) -> list[str]:
        """The files and folders that no scan has met. Any other that is newly made has only been saved anew."""
        return not_among(self._known, self._statuses)

    def _same(self, path: str, place: Place) -> list[str]:
        """Return where the very thing is that was seen at a path."""
        if not place.inode:  # the file system has none
            return []
        with_inode = [each for each, status in self._of_its_kind(path) if status.st_ino == place.inode]
        return [each for each in with_inode if is_same(self._root, each, place)]

    def _alike(self, path: str, place: Place) -> list[str]:
        """Return what has been made in its likeness since, as by a checkout, or by an editor that saves a new file."""
        new = [each for each in self.made_since(place) if each.endswith("/") == path.endswith("/")]
        if not path.endswith("/"):
            return self.holding_lines_of(place, new)
        if self._known is not None:
            new = not_among(self._known, new)
        return [each for each in new if is_alike(self._root, each, place)]

    def _with_lines_that_left(self, path: str, place: Place) -> list[str]:
        """Return what has arrived with lines that a file has lost. It may have been renamed, and begun again."""
        if path.endswith("/"):
            return []
        return self.holding_lines_of(place, self.arrived)

    def _is_made_since(self, since: int, path: str, status: os.stat_result) -> bool:
        if status.st_ctime_ns < since:
            return False
        born = birth_time(f"{self._root}/{path}", status)
        return not born or born >= since

    def _lines_of(self, path: str) -> set[int]:
        if path not in self._lines:
            self._lines[path] = hashes_of_lines(f"{self._root}/{path}")
        return self._lines[path]

    def _of_its_kind(self, path: str) -> Iterator[tuple[str, os.stat_result]]:
        return ((each, status) for each, status in self._statuses.items() if each.endswith("/") == path.endswith("/"))

    @cached_property
    def _statuses(self) -> dict[str, os.stat_result]:
        vault, found, folders = Vault(self._root, None, ""), {}, [""]
        while folders:
            prefix = folders.pop()
            listing = list_with_links(vault, prefix, f"{self._root}/{prefix}")
            for name in (*listing.files, *(f"{name}/" for name in listing.folders)):
                if name.startswith("."):
                    continue
                with suppress(OSError):
                    found[prefix + name] = status_of(f"{self._root}/{prefix}{name}")
                if name.endswith("/") and not self._passes_over(prefix + name):
                    folders.append(prefix + name)
        return found
