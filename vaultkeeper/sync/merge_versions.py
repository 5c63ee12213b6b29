"""Merging one note by what its versions mean: a hidden edit stays hidden, and a verdict stays with its text.

A verdict is a retraction, supersession, archiving or confirmation. It speaks of the text that its author saw.
"""

from vaultkeeper.errors import BrokenHeader
from vaultkeeper.sync.hidden_files import is_more_hidden
from vaultkeeper.sync.merge_notes import MergedNote, merge_note
from vaultkeeper.vault.conflicts import About
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import is_retired
from vaultkeeper.vault.properties import Properties, key_form, value_form
from vaultkeeper.vault.reinstating import in_place_of, status_of
from vaultkeeper.vault.text import decode

_OF_RETIRING = ("status", "reason", "retired", "superseded_by", "pinned")
_OF_CONFIRMING = ("confirmed", "files", "anchors")


def merge_versions(base: bytes | None, first: bytes, second: bytes, *, first_is_unshared: bool = False) -> MergedNote:
    """Merge two versions of a note. The first wins, unless the second is the more hidden.

    Everything that an unshared or more hidden version says stays in `kept`, and none of it is in `other`.
    """
    if base in (first, second) or first == second:
        return merge_note(base, first, second)
    if is_more_hidden(second, first) and not first_is_unshared:
        first, second = second, first
    if first_is_unshared or is_more_hidden(first, second):
        return _merge_into_unshared(base, first, second)
    if base is not None:
        if keys := _outdated_verdict(base, first, second):
            return _merge_without_verdict(base, first, second, keys)
        if keys := _outdated_verdict(base, second, first):
            return _merge_without_verdict(base, second, first, keys)
    return _no_less_hidden(merge_note(base, first, second), first, second)


def is_retired_version(data: bytes) -> bool:
    """Tell whether a note is retracted, superseded or archived."""
    return is_retired(status_of(data))


def without_retirement(data: bytes, before: bytes) -> bytes | None:
    """Return a note with the standing that it had `before`, or None if a header does not parse."""
    try:
        return in_place_of(data, _with_properties_of(before, data, _OF_RETIRING))
    except BrokenHeader:
        return None


def _merge_into_unshared(base: bytes | None, unshared: bytes, shared: bytes) -> MergedNote:
    if base is not None and (_outdated_verdict(base, unshared, shared) or _outdated_verdict(base, shared, unshared)):
        return MergedNote(unshared, shared, [About.TEXT])
    merged = _no_less_hidden(merge_note(base, unshared, shared, first_must_stay=True), unshared, shared)
    return merged._replace(other=shared)


def _no_less_hidden(merged: MergedNote, first: bytes, second: bytes) -> MergedNote:
    """Keep the first version whole if merging has moved or removed what hid it."""
    if is_more_hidden(first, merged.kept):
        return MergedNote(first, second, [About.TEXT])
    return merged


def _outdated_verdict(base: bytes, judged: bytes, other: bytes) -> tuple[str, ...]:
    """Return the properties of a verdict that `judged` passed without seeing what `other` has done since."""
    before, verdict, theirs = _properties(base), _properties(judged), _properties(other)
    rewritten = _words(other) not in (_words(base), _words(judged))
    retires = is_retired(_status(verdict)) and _status(verdict) != _status(before)
    if retires and not is_retired(_status(theirs)):
        still_wanted = _status(verdict) == "archived" and _confirms(before, theirs)
        if rewritten or still_wanted:
            return _OF_RETIRING
    if rewritten and _confirms(before, verdict) and not _confirms(before, theirs):
        return _OF_CONFIRMING
    return ()


def _merge_without_verdict(base: bytes, judged: bytes, other: bytes, keys: tuple[str, ...]) -> MergedNote:
    """Let the new text stand. The verdict, with the text that it was passed on, is the version that lost."""
    try:
        merged = merge_note(base, other, in_place_of(judged, _with_properties_of(base, judged, keys)))
    except BrokenHeader:
        return MergedNote(other, judged, [About.TEXT, keys[0]])
    about = list(dict.fromkeys([*merged.about, About.TEXT.value, keys[0]]))
    return _no_less_hidden(MergedNote(merged.kept, judged, about), other, judged)


def _with_properties_of(source: bytes, target: bytes, keys: tuple[str, ...]) -> bytes:
    """Return `target` with some properties as `source` has typed them. Raises BrokenHeader."""
    source_header, target_header = read_header(decode(source)), read_header(decode(target))
    if source_header.problem or target_header.problem or not target_header.lines:
        raise BrokenHeader("The header does not parse.")
    source_lines, lines = source.splitlines(keepends=True), target.splitlines(keepends=True)
    closing = target_header.lines - 1
    for item in reversed(source_header.properties.items):
        if key_form(item.key) in keys:
            lines[closing:closing] = source_lines[item.first : item.end]
    for item in reversed(target_header.properties.items):
        if key_form(item.key) in keys:
            del lines[item.first : item.end]
    return b"".join(lines)


def _properties(data: bytes) -> Properties:
    return read_header(decode(data)).properties


def _words(data: bytes) -> list[str]:
    text = decode(data)
    return text[read_header(text).size :].split()


def _status(properties: Properties) -> str:
    return value_form("status", properties.first("status") or "")


def _confirms(before: Properties, after: Properties) -> bool:
    return after.first("confirmed") not in (None, before.first("confirmed"))
