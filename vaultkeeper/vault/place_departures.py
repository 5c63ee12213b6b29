"""Finding a file or a folder that was renamed before any scan had met it under its rule.

There is no record of it, so this goes by what the index saw.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.birth_times import birth_time
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault.former_names import folder_of
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.place_arrivals import Arrivals
from vaultkeeper.vault.place_record import UNKNOWN
from vaultkeeper.vault.place_search import SLACK_NS
from vaultkeeper.vault.renderings import read_as_note
from vaultkeeper.vault.scan import Unreadable
from vaultkeeper.vault.text import content_hash, decode
from vaultkeeper.vault.written_rules import steps_to


class LastSeen(NamedTuple):
    """A tree at a `time` in nanoseconds: the `paths` of its files and folders, and the `hashes` of its notes.

    `had_mostly` tells whether a text is known to have most of the words of the note that was at a path.
    """

    paths: Set[str]
    hashes: Mapping[str, str]
    time: int
    had_mostly: Callable[[str, str], bool] = lambda _path, _text: False

    def under(self, folder: str) -> "LastSeen":
        """Return the part in a folder, with the paths from there."""
        paths = {path.removeprefix(folder) for path in self.paths if path.startswith(folder)}
        hashes = {path.removeprefix(folder): each for path, each in self.hashes.items() if path.startswith(folder)}
        return LastSeen(paths, hashes, self.time, lambda path, text: self.had_mostly(folder + path, text))


class Move(NamedTuple):
    """A path that was seen, and one that it has now or, in doubt, may have."""

    old: str
    new: str
    is_in_doubt: bool


class Departures:
    """Those of a tree that has some `paths` now."""

    def __init__(self, root: Path, seen: LastSeen, paths: Iterable[str]) -> None:
        self._root = root
        self._seen = seen
        self._arrived = [path for path in paths if path not in seen.paths]
        self._arrivals = Arrivals(root, self._arrived)
        self._hash_of = cache(self._read_hash)
        self._known_hashes = set(seen.hashes.values())

    def moves_of(self, old: str) -> list[Move]:
        """Return where a file or a folder has gone. Another may have taken its name."""
        if not self._arrived:
            return []
        if not old.endswith("/"):
            return self._of_file(old)
        files = sorted(path for path in self._seen.paths if path.startswith(old) and not path.endswith("/"))
        moves = self._of_folder(old, files)
        if self._may_have_stayed(old):  # what is taken out of it is meant to be seen
            return [move for move in moves if not move.is_in_doubt and self._born(move.new) < self._seen.time]
        return moves + self._of_files_gone_elsewhere(old, files, tuple(move.new for move in moves))

    def _of_files_gone_elsewhere(self, old: str, files: list[str], folders: tuple[str, ...]) -> list[Move]:
        """Follow those of a folder's files that are in none of the `folders` that it has become."""
        moves = []
        for file in files:
            if not any(os.path.exists(f"{self._root}/{new}{file.removeprefix(old)}") for new in folders):
                moves += [move for move in self._of_file(file) if not move.new.startswith(folders)]
        return moves

    def _of_file(self, old: str) -> list[Move]:
        is_there = os.path.exists(f"{self._root}/{old}")
        if is_there and (old not in self._seen.hashes or self._hash_of(old) == self._seen.hashes[old]):
            return []  # it was excluded already, or is as it was
        of_its_kind = self._arrivals.of_its_kind(old)
        if same := [new for new in of_its_kind if self._is_same(old, new)]:
            return [Move(old, new, False) for new in same]
        if self._may_have_stayed(old):
            return []
        return [Move(old, new, True) for new in self._in_doubt(old, of_its_kind)]

    def _in_doubt(self, old: str, arrived: list[str]) -> list[str]:
        """Return the files that may be an edit of one. If its name still has its words, it was only saved anew."""
        unexplained = [new for new in arrived if self._has_just_come(new) and not self._is_another(new)]
        alike = [new for new in unexplained if self._has_words_of(old, new)]
        if self._has_words_of(old, old):
            return alike
        moved = [new for new in unexplained if 0 < self._born(new) < self._seen.time]
        in_its_stead = Arrivals(self._root, unexplained).in_its_stead(old, UNKNOWN)
        return sorted({*alike, *moved, *in_its_stead})

    def _of_folder(self, old: str, files: list[str]) -> list[Move]:
        """A new folder with one of its notes is that folder. In doubt, so is one that is older than its name."""
        folders = self._arrivals.of_its_kind(old)
        parts = [file.removeprefix(old) for file in files]
        if same := [new for new in folders if any(self._is_same(old + part, new + part) for part in parts)]:
            return [Move(old, new, False) for new in same]
        moved = [new for new in folders if self._has_just_come(new) and self._born(new) < self._seen.time]
        outermost = [new for new in moved if folder_of(new) not in moved]
        return [Move(old, new, True) for new in outermost if not self._is_another(new)]

    def _may_have_stayed(self, old: str) -> bool:
        """Tell whether what has the name now is old enough to be what was seen."""
        return os.path.exists(f"{self._root}/{old}") and self._born(old) < self._seen.time

    def _has_words_of(self, old: str, path: str) -> bool:
        return self._seen.had_mostly(old, decode(self._read(path)))

    def _is_same(self, old: str, new: str) -> bool:
        return old in self._seen.hashes and new not in self._seen.paths and self._hash_of(new) == self._seen.hashes[old]

    def _is_another(self, new: str) -> bool:
        """Tell whether a file, or any in a folder, is a note that was seen."""
        files = [new]
        if new.endswith("/"):
            files = [path for path in self._arrived if path.startswith(new) and not path.endswith("/")]
        return any(self._hash_of(file) in self._known_hashes for file in files)

    def _has_just_come(self, new: str) -> bool:
        """Some paths were there and not seen, such as those that git does not track."""
        outermost = next(step for step in steps_to(new) if step not in self._seen.paths)
        try:
            return status_of(f"{self._root}/{outermost}").st_ctime_ns >= self._seen.time - SLACK_NS
        except OSError:
            return False

    def _born(self, path: str) -> int:
        file = f"{self._root}/{path}"
        try:
            return birth_time(file, status_of(file))
        except OSError:
            return 0

    def _read_hash(self, path: str) -> str | None:
        """A blank note has none, since it is like any other."""
        data = self._read(path)
        return content_hash(data) if data.strip() else None

    def _read(self, path: str) -> bytes:
        try:
            return read_as_note(Vault(self._root, None, ""), path).data
        except (FileNotFoundError, Unreadable):
            return b""
