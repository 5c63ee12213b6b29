"""The changes that one side made to a folder. A note is followed through a rename by its id."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

from vaultkeeper.sync.conflict_notes import note_at, stated_id
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault.text import caseless

_ALIKE_PERCENT = 70
_FEWEST_WORDS = 8
_FEWEST_OPENING_WORDS = 3
_MOST_COMPARED = 200
_DOUBTFUL = b"\n# continuum: doubtful base\n"


class Change(NamedTuple):
    """A file before and after. None is no file."""

    old: bytes | None
    new: bytes | None


Changes: TypeAlias = Mapping[str, Change]


def without_paths(changes: Changes, paths: Collection[str]) -> dict[str, Change]:
    """Return the changes to all other files."""
    return {path: change for path, change in changes.items() if path not in paths}


def as_doubtful(version: bytes) -> bytes:
    """Mark a version in a base as one that the folder may never have had. It gives only ids and masks."""
    return version + _DOUBTFUL


def is_doubtful(version: bytes) -> bool:
    """Tell whether `as_doubtful` marked a version."""
    return version.endswith(_DOUBTFUL)


class Side:
    """One side's changes, and where each note that it moved has gone."""

    def __init__(self, changes: Changes) -> None:
        self.changes = changes

    def successor(self, path: str) -> str | None:
        """Return the path that a changed file has now, or None if it was deleted."""
        old, new = self.changes[path]
        if old is not None and self._added and is_note(path):
            note_id = note_at(path, old).id
            if note_id in self._by_id and (new is None or note_at(path, new).id != note_id):
                return self._by_id[note_id]
        if new is not None:
            return path
        if old is None or not self._added:
            return None
        respelled = self._by_spelling.get(caseless(path))
        if respelled and self._added[respelled] == old:
            return respelled
        return self._by_content.get(old) or respelled or self._alike(path, old)

    def renames(self) -> dict[str, str]:
        """Return the new path of each file that was moved, by its old one."""
        places = {path: self.successor(path) for path, change in self.changes.items() if change.old is not None}
        return {path: place for path, place in places.items() if place and place != path}

    @cached_property
    def _added(self) -> dict[str, bytes]:
        return {path: new for path, (old, new) in sorted(self.changes.items()) if old is None and new is not None}

    @cached_property
    def _by_id(self) -> dict[str, str]:
        return {note_at(path, data).id: path for path, data in self._added.items() if is_note(path)}

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {caseless(path): path for path in self._added}

    @cached_property
    def _by_content(self) -> dict[bytes, str]:
        return {data: path for path, data in self._added.items() if data.strip()}

    def _alike(self, path: str, old: bytes) -> str | None:
        """Find a note with no id of its own that was renamed and edited. A short one must have been only added to."""
        from rapidfuzz import fuzz, process

        words = own_words(old)
        if len(words) < _FEWEST_OPENING_WORDS or len(self._added) > _MOST_COMPARED or not has_no_id(path, old):
            return None
        candidates = {other: own_words(data) for other, data in self._added.items() if has_no_id(other, data)}
        added_to = [other for other, later in candidates.items() if later[: len(words)] == words]
        if len(added_to) == 1:
            return added_to[0]
        if len(words) < _FEWEST_WORDS:
            return None
        best = process.extractOne(words, candidates, scorer=fuzz.ratio, score_cutoff=_ALIKE_PERCENT)
        if best is None:
            return None
        return best[2]


def has_no_id(path: str, data: bytes) -> bool:
    """Tell whether a file is a note that is known only by its path."""
    return is_note(path) and stated_id(path, data) is None


def own_words(data: bytes) -> list[bytes]:
    """Leave out what a template gives every note: the header, headings, and labels with nothing after them."""
    return re.sub(rb"(?ms)\A---.*?^---|^#[^\n]*|^[^\n]*:\W*?$", b"", data[:5000]).split()
