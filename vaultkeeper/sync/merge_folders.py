"""Merging two sets of changes to a folder. A note is followed through a rename by its id."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, TypeAlias

from vaultkeeper.sync.conflict_notes import Clash, conflict_files, is_about, kept_open, lost_version, note_at
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault.conflicts import FOLDER, About

_ALIKE_PERCENT = 70
_FEWEST_WORDS = 8
_MOST_COMPARED = 200


class Change(NamedTuple):
    """A file before and after. None is no file."""

    old: bytes | None
    new: bytes | None


Changes: TypeAlias = Mapping[str, Change]


class Side:
    """One side's changes, and where each note that it moved has gone."""

    def __init__(self, changes: Changes) -> None:
        self.changes = changes

    def successor(self, path: str) -> str | None:
        """Return the path that a changed file has now, or None if it was deleted."""
        old, new = self.changes[path]
        if old is None or not self._added:
            return None if new is None else path
        if is_note(path) and (moved := self._by_id.get(note_id := note_at(path, old).id)):
            return path if new is not None and note_at(path, new).id == note_id else moved
        return path if new is not None else self._by_content.get(old) or self._alike(path, old)

    @cached_property
    def _added(self) -> dict[str, bytes]:
        return {path: new for path, (old, new) in sorted(self.changes.items()) if old is None and new is not None}

    @cached_property
    def _by_id(self) -> dict[str, str]:
        return {note_at(path, data).id: path for path, data in self._added.items() if is_note(path)}

    @cached_property
    def _by_content(self) -> dict[bytes, str]:
        return {data: path for path, data in self._added.items() if data.strip()}

    def _alike(self, path: str, old: bytes) -> str | None:
        """Find a note with no id of its own that was renamed and edited."""
        from rapidfuzz import fuzz, process

        def has_no_id(path: str, data: bytes) -> bool:
            return is_note(path) and note_at(path, data).id != note_at(f"x/{path}", data).id

        def own_words(data: bytes) -> list[bytes]:
            """Leave out what a template gives every note: the header, headings, and labels with nothing after them."""
            return re.sub(rb"(?ms)\A---.*?^---|^#[^\n]*|^[^\n]*:\W*?$", b"", data[:5000]).split()

        if len(own_words(old)) < _FEWEST_WORDS or len(self._added) > _MOST_COMPARED or not has_no_id(path, old):
            return None
        candidates = {other: own_words(data) for other, data in self._added.items() if has_no_id(other, data)}
        best = process.extractOne(own_words(old), candidates, scorer=fuzz.ratio, score_cutoff=_ALIKE_PERCENT)
        return best[2] if best else None


def merge_folders(first: Changes, second: Changes, *, first_is_unshared: bool = False) -> dict[str, bytes | None]:
    """Return the content of every path that either side changed, with conflict notes. The first side wins.

    If the first side may hold what is not to be shared, a conflict note has only what the second side wrote.
    """
    sides = Side(first), Side(second)
    result = {path: change.new for changes in (second, first) for path, change in changes.items()}
    clashes: list[Clash] = []
    both = [path for path in sorted(first.keys() & second.keys()) if first[path].old is not None]
    taken: set[str] = set()
    for path in both:
        places = [side.successor(path) for side in sides]
        for number, (place, others) in enumerate(zip(places, (second, first), strict=True)):
            if place and place != path and (place in taken or (place in others and place != places[1 - number])):
                places[number] = None if sides[number].changes[path].new is None else path  # another note's name
        taken.update(filter(None, places))
        if clash := _merge_file(path, places, first, second, result):
            clashes.append(
                clash._replace(lost=second[places[1]].new) if first_is_unshared and places[1] and clash.lost else clash
            )
    for path in sorted(first.keys() & second.keys() - taken - set(both)):
        if clash := _merge_file(path, [path, path], first, second, result):
            clashes.append(clash._replace(lost=second[path].new) if first_is_unshared else clash)
    _keep_conflicts_open(first, second, result)
    for clash in clashes:
        result |= {path: data for path, data in conflict_files(clash).items() if path not in result}
    return result


def _merge_file(
    path: str, places: list[str | None], first: Changes, second: Changes, result: dict[str, bytes | None]
) -> Clash | None:
    """Put the merged file in `result`, given where each side has it."""
    old = first[path].old
    ours, theirs = (
        changes[place].new if place else None for changes, place in zip((first, second), places, strict=True)
    )
    target = next((place for place in places if place and place != path), path)
    newcomers = [changes[path].new for changes, place in zip((first, second), places, strict=True) if place != path]
    result |= dict.fromkeys(filter(None, places)) | {path: next(filter(None, newcomers), None)}
    if ours is None or theirs is None:
        kept = theirs if ours is None else ours
        if kept is None or (path.startswith(FOLDER) and old and lost_version(kept) == lost_version(old)):
            return None
        result[target] = kept
        return Clash(target, kept, None, [About.DELETION])
    if is_note(path) and ours != theirs:
        from vaultkeeper.sync.merge_notes import merge_note

        kept, other, about = merge_note(old, ours, theirs)
    else:
        kept, other = theirs if ours == old else ours, theirs
        about = [About.FILE.value] * (len({old, ours, theirs}) == 3)
    result[target] = kept
    if len({path, *places}) == 3:
        return Clash(target, kept, other, [*about, About.NAME], places[1])
    same_conflict = path.startswith(FOLDER) and is_note(path) and lost_version(ours) == lost_version(theirs)
    return Clash(target, kept, other, about) if about and not same_conflict else None


def _keep_conflicts_open(first: Changes, second: Changes, result: dict[str, bytes | None]) -> None:
    for one, other in ((first, second), (second, first)):
        for path in (path for path in one if path.startswith(FOLDER) and is_note(path) and one[path].old is None):
            for edited in (edited for edited in other if is_note(edited) and not edited.startswith(FOLDER)):
                conflict, note = result[path], result[edited]
                if conflict and note and is_about(conflict, edited, note):
                    result[path] = kept_open(path, conflict, note)
