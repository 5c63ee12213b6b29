"""Knowing an excluded file or folder again under another name: by its inode, by what it holds, or by when it came."""

import os
import posixpath
import time
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from vaultkeeper.system.birth_times import birth_time
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.placeholders import is_dataless
from vaultkeeper.vault import ids, limits, names
from vaultkeeper.vault.file_kinds import TEXT_ENDINGS
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.known_paths import not_among
from vaultkeeper.vault.listing import files_under, list_with_links
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.place_record import Place
from vaultkeeper.vault.telling_lines import lines_in, telling_lines, words_in
from vaultkeeper.vault.text import caseless, content_hash, decode, is_text

_MOST_TRAITS = 50
_SLACK_NS = 2_000_000_000  # a file system's clock may be that coarse


def look_at(root: Path, path: str) -> Place:
    """Return what there is to know a file or a folder by. Raises OSError."""
    file = f"{root}/{path}"
    status = status_of(file)
    place = Place(status.st_ino, birth_time(file, status), status_stamp_of(status), time.time_ns(), [], [], words=[])
    if path.endswith("/"):
        return place._replace(traits=_sample(_hashes_of_files(file, _MOST_TRAITS)))
    lines = telling_lines(_text_of(file))
    return place._replace(traits=_sample(_hashes(lines)), words=_sample(_hashes(words_in(lines))))


def _sample(hashes: set[int]) -> list[int]:
    return sorted(hashes)[:_MOST_TRAITS]


def is_back(root: Path, path: str, gone: Place) -> bool:
    """Tell whether something that has been missing is at a path. By now, its inode alone may be another's."""
    return _is_same(root, path, gone) and (gone.born != 0 or is_alike(root, path, gone))


def _is_same(root: Path, path: str, place: Place) -> bool:
    """Tell whether the very file or folder that was seen is at a path."""
    file = f"{root}/{path}"
    try:
        status = status_of(file)
    except OSError:
        return False
    return status.st_ino == place.inode and birth_time(file, status) == place.born


def is_alike(root: Path, path: str, place: Place) -> bool:
    """Tell whether a file has one of the lines that were seen, or a folder is mostly the files that were."""
    file = f"{root}/{path}"
    if not path.endswith("/"):
        return not _hashes_of_lines(file).isdisjoint(place.traits)
    files = _hashes_of_files(file, None)
    shared = len(files.intersection(place.traits))
    is_a_sample = len(place.traits) == _MOST_TRAITS
    return 2 * shared > len(place.traits) and (is_a_sample or 2 * shared >= len(files))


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
        if _is_same(self._root, path, place):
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

    def doubtful_paths_of(self, path: str, place: Place) -> list[str]:
        """Return what may be a file that has no `paths_of`: what has arrived with its folder, name or words."""
        if path.endswith("/"):
            return []
        arrived = [each for each in self._arrived(path, place) if _may_be_renamed_to(path, each)]
        return [each for each in arrived if _shares_folder_or_name(path, each) or self._has_words_of(each, place)]

    def _same(self, path: str, place: Place) -> list[str]:
        """Return where the very thing is that was seen at a path."""
        if not place.inode:  # the file system has none
            return []
        with_inode = [each for each, status in self._of_its_kind(path) if status.st_ino == place.inode]
        return [each for each in with_inode if _is_same(self._root, each, place)]

    def _alike(self, path: str, place: Place) -> list[str]:
        """Return what has been made in its likeness since, as by a checkout, or by an editor that saves a new file."""
        new = self._made_since(path, place)
        if path.endswith("/"):
            return [each for each in new if is_alike(self._root, each, place)]
        return self._holding_lines_of(path, place, new)

    def _with_lines_that_left(self, path: str, place: Place) -> list[str]:
        """Return what has arrived with lines that a file has lost. It may have been renamed, and begun again."""
        if path.endswith("/"):
            return []
        return self._holding_lines_of(path, place, self._arrived(path, place))

    def _holding_lines_of(self, path: str, place: Place, new: list[str]) -> list[str]:
        """Return those of some new files that have a line of the one that was seen, which no other file has."""
        lines = {line for each in new for line in self._lines_of(each).intersection(place.traits)}
        for each in dict(self._of_its_kind(path)).keys() - new:
            if lines:
                lines -= self._lines_of(each)  # a template's, or one that was in sight anyway
        return [each for each in new if lines & self._lines_of(each)]

    def _has_words_of(self, path: str, place: Place) -> bool:
        """Tell whether most words of one file are in the other. A line that both have was in sight anyway."""
        lines = telling_lines(_text_of(f"{self._root}/{path}"))
        words = _hashes(words_in(line for line in lines if _hash(line) not in place.traits))
        return 2 * len(words.intersection(place.words)) > min(len(words), len(place.words))

    def _arrived(self, path: str, place: Place) -> list[str]:
        """Return the files that no scan has met. The others that are made since have only been saved anew."""
        return not_among(self._known, self._made_since(path, place))

    def _made_since(self, path: str, place: Place) -> list[str]:
        since = place.seen - _SLACK_NS
        return sorted(each for each, status in self._of_its_kind(path) if self._is_made_since(since, each, status))

    def _is_made_since(self, since: int, path: str, status: os.stat_result) -> bool:
        if status.st_ctime_ns < since:
            return False
        born = birth_time(f"{self._root}/{path}", status)
        return not born or born >= since

    def _lines_of(self, path: str) -> set[int]:
        if path not in self._lines:
            self._lines[path] = _hashes_of_lines(f"{self._root}/{path}")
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


def _may_be_renamed_to(old: str, new: str) -> bool:
    """A file of another kind is another file, and so is one that Continuum has named with another id."""
    if ids.split_name(names.stem(new))[1] not in (None, ids.split_name(names.stem(old))[1]):
        return False
    if old.endswith(TEXT_ENDINGS):
        return new.endswith(TEXT_ENDINGS)
    return Path(old).suffix.lower() == Path(new).suffix.lower()


def _shares_folder_or_name(old: str, new: str) -> bool:
    (old_folder, old_name), (new_folder, new_name) = posixpath.split(caseless(old)), posixpath.split(caseless(new))
    return old_folder == new_folder or old_name == new_name


def _hashes_of_lines(file: str) -> set[int]:
    return _hashes(lines_in(_text_of(file)))


def _hashes_of_files(folder: str, most: int | None) -> set[int]:
    found = set()
    for file in islice(files_under(Path(folder), ()), most):
        with suppress(OSError):
            found.add(f"{os.path.relpath(file, folder)} {os.path.getsize(file)}")
    return _hashes(found)


def _text_of(file: str) -> str:
    """Return nothing for what is no text, and for what would have to be downloaded."""
    if not file.endswith(TEXT_ENDINGS) or is_dataless(file):
        return ""
    try:
        with open(file, "rb") as stream:
            data = stream.read(limits.NOTE_BYTES)
    except OSError:
        return ""
    return decode(data) if is_text(data) else ""


def _hashes(texts: Iterable[str]) -> set[int]:
    return set(map(_hash, texts))


def _hash(text: str) -> int:
    return int(content_hash(text.encode(errors="replace"))[:12], 16)
