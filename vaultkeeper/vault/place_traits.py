"""What an excluded file or folder is known by: its inode, and hashes of what it holds."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from vaultkeeper.system.birth_times import birth_time
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.placeholders import is_dataless
from vaultkeeper.vault import limits
from vaultkeeper.vault.file_kinds import TEXT_ENDINGS
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.listing import files_under
from vaultkeeper.vault.place_record import Place
from vaultkeeper.vault.telling_lines import lines_in, telling_lines, words_in
from vaultkeeper.vault.text import content_hash, decode, is_text

_MOST_TRAITS = 50


def look_at(root: Path, path: str) -> Place:
    """Return what there is to know a file or a folder by. Raises OSError."""
    file = f"{root}/{path}"
    status = status_of(file)
    born, stamp = birth_time(file, status), status_stamp_of(status)
    place = Place(status.st_ino, born, stamp, time.time_ns(), [], [], words=[], hashes_before=[])
    if path.endswith("/"):
        return place._replace(traits=sample_of(_hashes_of_files(file, _MOST_TRAITS)))
    lines = telling_lines(_text_of(file))
    return place._replace(traits=sample_of(_hashes(lines)), words=sample_of(_hashes(words_in(lines))))


def sample_of(hashes: Iterable[int]) -> list[int]:
    """Return those that are recorded. They are the lowest, so that like sets have like samples."""
    return sorted(hashes)[:_MOST_TRAITS]


def is_same(root: Path, path: str, place: Place) -> bool:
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
        return not hashes_of_lines(file).isdisjoint(place.traits)
    files = _hashes_of_files(file, None)
    shared = len(files.intersection(place.traits))
    is_a_sample = len(place.traits) == _MOST_TRAITS
    return 2 * shared > len(place.traits) and (is_a_sample or 2 * shared >= len(files))


def hashes_of_lines(file: str) -> set[int]:
    """Return those of all a file's lines."""
    return _hashes(lines_in(_text_of(file)))


def words_by_line(file: str) -> dict[int, set[int]]:
    """Return the hashes of the words of each telling line of a file, by the hash of that line."""
    return {_hash(line): _hashes(words_in([line])) for line in telling_lines(_text_of(file))}


def trait_of_file(path_in_folder: str, size: int) -> int:
    """Return what a folder is known by for one of its files."""
    return _hash(f"{path_in_folder} {size}")


def _hashes_of_files(folder: str, most: int | None) -> set[int]:
    found = set()
    for file in islice(files_under(Path(folder), ()), most):
        with suppress(OSError):
            found.add(trait_of_file(Path(file).relative_to(folder).as_posix(), os.path.getsize(file)))
    return found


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
