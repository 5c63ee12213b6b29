"""Finding the files that have a line, without reading them: each one's checksums are kept until it changes."""

import os
from array import array
from bisect import bisect
from collections.abc import Hashable
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from vaultkeeper.memory.anchors import MOST_SEARCHED_BYTES, SolidLines, read_lines
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault.file_stamps import settle, stamp_of, status_mark_of

_MOST_PROJECTS_KEPT = 4


class LineFinder:
    """The lines of some files, by their checksums."""

    def __init__(self, checksums: dict[str, bytes]) -> None:
        self._paths = list(checksums)
        self._ends = list(accumulate(map(len, checksums.values())))
        self._all = b"".join(checksums.values())

    def files_with(self, checksum: int) -> list[str]:
        """Return the files that may have a line with a checksum, in the order in which they were given."""
        wanted = _packed([checksum])
        found = []
        position = self._all.find(wanted)
        while position >= 0:
            number = bisect(self._ends, position)
            found.append(self._paths[number])
            position = self._all.find(wanted, self._ends[number])
        return found


def line_finder(root: Path, paths: list[str], kept: Path, version: Hashable | None) -> LineFinder:
    """Return one for some files under `root`, as they are now. `kept` is the start of its cache file's name.

    A `version` changes whenever one of the files does. A process that stays running then looks at none of them again.
    """
    known = _finders_for(kept)
    if finder := known.get(version):
        return finder
    checksums, were_all_kept = _checksums_by_path(root, paths, kept.with_suffix(".lines"))
    finder = LineFinder(checksums)
    if version and were_all_kept:  # else one may have changed since the version was taken
        known.clear()
        known[version] = finder
    return finder


@lru_cache(maxsize=_MOST_PROJECTS_KEPT)
def _finders_for(_kept: Path) -> dict[Hashable, LineFinder]:
    return {}


def _checksums_by_path(root: Path, paths: list[str], kept_in: Path) -> tuple[dict[str, bytes], bool]:
    """Return them, and whether the cache had just those."""
    kept = _kept_checksums(kept_in, status_mark_of(kept_in))
    start = os.path.join(root, "")
    checksums, to_keep = {}, {}
    for path in paths:
        file = start + path
        try:
            status = status_of(file)
        except OSError:
            continue
        stamp = stamp_of(status, file)
        kept_stamp, packed = kept.get(path, (None, b""))
        is_worth_keeping = stamp == kept_stamp or settle(file)
        if stamp != kept_stamp:
            packed = _packed(SolidLines(read_lines(file, MOST_SEARCHED_BYTES) or []).checksums)
        checksums[path] = packed
        if is_worth_keeping:
            to_keep[path] = (stamp, packed)
    if to_keep != kept:
        save_cached(kept_in, to_keep)
    return checksums, to_keep == kept and len(to_keep) == len(checksums)


@lru_cache(maxsize=_MOST_PROJECTS_KEPT)
def _kept_checksums(file: Path, _file_mark: int | None) -> dict[str, tuple[int | None, bytes]]:
    return load_cached(file) or {}


def _packed(checksums: list[int]) -> bytes:
    return array("I", checksums).tobytes()
