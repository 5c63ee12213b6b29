"""Three-way merging of one note."""

import codecs
from typing import NamedTuple

from vaultkeeper.sync.merge_headers import merge_headers
from vaultkeeper.sync.merge_lines import is_list, merge_lines
from vaultkeeper.vault.conflicts import About
from vaultkeeper.vault.header import Header, read_header
from vaultkeeper.vault.text import LINE_END, decode, is_text


class MergedNote(NamedTuple):
    """`about` names what both sides changed. Then `kept` has the first side's say on it and `other` the second's."""

    kept: bytes
    other: bytes
    about: list[str]


class _Version(NamedTuple):
    lines: list[str]
    header: Header
    mark: bytes
    ending: str

    @property
    def body(self) -> list[str]:
        return self.lines[self.header.lines :]


def merge_note(base: bytes | None, first: bytes, second: bytes, *, first_must_stay: bool = False) -> MergedNote:
    """Merge two versions of a note; `base` is None if each side made it. No result has a worse header than both.

    Where they cannot be merged, a version with a sound header is kept before one without, unless `first_must_stay`.
    """
    if first == base:
        return MergedNote(second, second, [])
    if second in (base, first):
        return MergedNote(first, first, [])
    old, ours, theirs = _read(base or b""), _read(first), _read(second)
    whole = _unmerged(first, second, ours, theirs, first_must_stay=first_must_stay)
    if not is_text(first) or not is_text(second):
        return whole  # UTF-16, which has no lines to merge
    if base is None and ours.body != theirs.body and not is_list(ours.body + theirs.body):
        return whole  # two notes that merely have the same name
    kept, other, about = _merge_parts(old, ours, theirs)
    merged = MergedNote(_encoded(kept, old, ours, theirs), _encoded(other, old, ours, theirs), about)
    may_be_broken = ours.header.problem and (theirs.header.problem or first_must_stay)
    if not may_be_broken and _has_broken_header(merged):
        return whole
    return merged


def _unmerged(first: bytes, second: bytes, ours: _Version, theirs: _Version, *, first_must_stay: bool) -> MergedNote:
    """Return the two versions whole, as a conflict."""
    if ours.header.problem and not theirs.header.problem and not first_must_stay:
        return MergedNote(second, first, [About.TEXT])
    return MergedNote(first, second, [About.TEXT])


def _has_broken_header(merged: MergedNote) -> bool:
    return bool(_read(merged.kept).header.problem or _read(merged.other).header.problem)


def _merge_parts(old: _Version, ours: _Version, theirs: _Version) -> tuple[list[str], list[str], list[str]]:
    """Return the lines where the first side wins, those where the second does, and what they contest."""
    if old.header.problem or ours.header.problem or theirs.header.problem:
        text = merge_lines(old.lines, ours.lines, theirs.lines)
        kept, other, about = text.kept, text.other, []
    else:
        header = merge_headers(*((version.lines, version.header) for version in (old, ours, theirs)))
        text = merge_lines(old.body, ours.body, theirs.body)
        kept, other, about = _ruled(header.kept) + text.kept, _ruled(header.other) + text.other, header.contested
    if text.kept != text.other:
        about.append(About.TEXT.value)
    return kept, other, about


def _encoded(lines: list[str], old: _Version, ours: _Version, theirs: _Version) -> bytes:
    """Join lines with the byte-order mark and the line ending of whichever side changed them."""
    mark, ending = ours.mark, ours.ending
    if mark == old.mark:
        mark = theirs.mark
    if ending == old.ending:
        ending = theirs.ending
    return mark + "".join(line + ending for line in lines).encode(errors="surrogateescape")


def _read(data: bytes) -> _Version:
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    text = data[len(mark) :].decode(errors="surrogateescape")
    lines, ending = LINE_END.split(text), LINE_END.search(text)
    return _Version(lines if lines[-1] else lines[:-1], read_header(decode(data)), mark, ending[0] if ending else "\n")


def _ruled(lines: list[str]) -> list[str]:
    return ["---", *lines, "---"] if lines else []
