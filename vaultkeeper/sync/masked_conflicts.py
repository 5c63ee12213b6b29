"""Keeping a conflict open when a mask changes its contested lines.

A machine that finds none of the lines that won takes the conflict for settled, and deletes the version that lost.
Version 0.2.0 does not know a line by its masked form, so the conflict note must have the marks of the lines as sent.
"""

from collections.abc import Mapping

from vaultkeeper.sync.changes import Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import is_about, lost_version
from vaultkeeper.sync.mask_forms import MASK
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault.conflicts import FOLDER, contested_lines
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode


def conflicts_kept_open(
    clone: Clone, tip: str, outgoing: Changes, merged: Mapping[str, bytes | None]
) -> dict[str, bytes]:
    """Return the conflict notes that need more marks, once the `merged` files are put on the remote's `tip`."""
    paths = set(filter(_is_conflict, [*clone.tree(tip), *merged]))
    if not paths or not outgoing:
        return {}
    conflicts = _as_merged(clone, tip, merged, paths)
    named = {read_header(decode(conflict)).properties.first("path") or "" for conflict in conflicts.values()}
    notes = _as_merged(clone, tip, merged, set(filter(is_note, {*named, *outgoing})) - paths)
    masked = {path: note for path, note in notes.items() if MASK.search(decode(note))}
    marked = {}
    for path, conflict in conflicts.items():
        for place, note in masked.items():
            if (path in outgoing or place in outgoing) and is_about(conflict, place, note):
                marked[path] = _with_marks_of(path, conflict, note)
    return {path: conflict for path, conflict in marked.items() if conflict != conflicts[path]}


def _is_conflict(path: str) -> bool:
    return path.startswith(FOLDER) and is_note(path)


def _as_merged(clone: Clone, tip: str, merged: Mapping[str, bytes | None], paths: set[str]) -> dict[str, bytes]:
    files = {**clone.contents(tip, paths), **merged}
    return {path: data for path, data in files.items() if data and path in paths}


def _with_marks_of(path: str, conflict: bytes, note: bytes) -> bytes:
    """Add the marks of the note's contested lines, if it has none of the lines that the conflict note knows."""
    header = read_header(decode(conflict))
    known = set(header.properties.texts.get("kept", ()))
    if header.problem or not known or not known.isdisjoint(_marks_of(note)):
        return conflict
    contested = contested_lines(note, lost_version(conflict))["kept"]
    return set_properties(conflict, {"kept": sorted({*known, *contested})}, path=path)


def _marks_of(note: bytes) -> set[str]:
    """Return the mark of each line as it stands."""
    return {mark for line in note.splitlines() for mark in contested_lines(b"", line)["lost"]}
