"""Every version of every file in a history, and when each was the current one."""

import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import note_at
from vaultkeeper.sync.purges import is_tombstone
from vaultkeeper.sync.shareable import FILE_BYTES, is_note, is_safe

_STILL_CURRENT = sys.maxsize


@dataclass
class Version:
    """Commits are counted from the first. It came with commit `start`, made at `time`, and went with `end`."""

    path: str
    blob: str
    time: int
    start: int
    end: int = _STILL_CURRENT

    def is_current_at(self, moment: int) -> bool:
        """Tell whether the commit with that number has it."""
        return self.start <= moment < self.end


class PastVersions:
    """The history up to `tip`. Each list of versions is oldest first."""

    def __init__(self, clone: Clone, tip: str) -> None:
        self._clone = clone
        self._commits, self._all = _read_history(clone, tip)
        self.by_path: defaultdict[str, list[Version]] = defaultdict(list)
        self.by_blob: defaultdict[str, list[Version]] = defaultdict(list)
        for version in self._all:
            self.by_path[version.path].append(version)
            self.by_blob[version.blob].append(version)

    def text(self, version: Version) -> bytes:
        """Return a version of a note, or nothing for another file or one that is too large."""
        return self._texts.get(version.blob, b"")

    def leading_to(self, moment: int) -> set[int]:
        """Return the numbers of a commit and its ancestors. An earlier commit may be on another branch."""
        ancestors = set(self._clone.git.text("rev-list", self._commits[moment], "--").split())
        return {number for number, commit in enumerate(self._commits) if commit in ancestors}

    @cached_property
    def by_id(self) -> defaultdict[str, list[Version]]:
        """The versions of each note, under all the names that it has had."""
        found = defaultdict(list)
        for version in self._all:
            if is_note(version.path):
                found[note_at(version.path, self.text(version)).id].append(version)
        return found

    @cached_property
    def tombstones(self) -> dict[str, Version]:
        """The last tombstone of each purged note, by its id."""
        found = [version for version in self._all if is_tombstone(self.text(version))]
        return {note_at(version.path, self.text(version)).id: version for version in found}

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return self._clone.git.read((version.blob for version in self._all if is_note(version.path)), FILE_BYTES)


def _read_history(clone: Clone, tip: str) -> tuple[list[str], list[Version]]:
    options = ("--reverse", "--topo-order", "--root", "-m", "--raw", "--no-renames", "--no-abbrev")
    fields = iter(os.fsdecode(clone.git.run("log", "-z", *options, "--format=%H %ct", tip, "--")).split("\0"))
    commits: list[str] = []
    versions: list[Version] = []
    current: dict[str, Version] = {}
    number, time = -1, 0
    for field in map(str.strip, fields):
        if field and not field.startswith(":"):
            commit, seconds = field.split()
            number, time = len(commits), int(seconds)
            commits.append(commit)
        elif field:
            _, mode, _, blob, _ = field.split()
            path = next(fields)
            if path in current and current[path].blob == blob:  # a merge lists what each side brought
                continue
            if path in current:
                current.pop(path).end = number
            if mode.startswith("100") and is_safe(path):
                current[path] = Version(path, blob, time, number)
                versions.append(current[path])
    return commits, versions
