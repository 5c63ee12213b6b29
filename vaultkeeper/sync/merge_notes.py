"""Three-way merging of one note."""

import codecs
from typing import NamedTuple

from vaultkeeper.sync.merge_headers import merge_headers
from vaultkeeper.sync.merge_lines import is_list, merge_lines
from vaultkeeper.vault.conflicts import About
from vaultkeeper.vault.header import Header, read_header
from vaultkeeper.vault.text import LINE_END, decode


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


def merge_note(base: bytes | None, first: bytes, second: bytes) -> MergedNote:
    """Merge two versions of a note; `base` is None if each side made it. No result has a worse header than both."""
    if base in (first, second) or first == second:
        agreed = second if first == base else first
        return MergedNote(agreed, agreed, [])
    versions = old, ours, theirs = _read(base or b""), _read(first), _read(second)
    only_second_is_sound = ours.header.problem and not theirs.header.problem
    whole = MergedNote(*((second, first) if only_second_is_sound else (first, second)), [About.TEXT])
    if base is None and ours.body != theirs.body and not is_list(ours.body + theirs.body):
        return whole  # two notes that merely have the same name
    if any(version.header.problem for version in versions):
        kept, other = merge_lines(old.lines, ours.lines, theirs.lines)
        about = [About.TEXT.value] * (kept != other)
    else:
        header = merge_headers(*((version.lines, version.header) for version in versions))
        body = merge_lines(old.body, ours.body, theirs.body)
        kept, other = _ruled(header.kept) + body.kept, _ruled(header.other) + body.other
        about = header.contested + [About.TEXT.value] * (body.kept != body.other)
    mark = theirs.mark if ours.mark == old.mark else ours.mark
    ending = theirs.ending if ours.ending == old.ending else ours.ending
    results = [
        mark + "".join(line + ending for line in lines).encode(errors="surrogateescape") for lines in (kept, other)
    ]
    if not (ours.header.problem and theirs.header.problem) and any(_read(data).header.problem for data in results):
        return whole
    return MergedNote(results[0], results[1], about)


def _read(data: bytes) -> _Version:
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    text = data[len(mark) :].decode(errors="surrogateescape")
    lines, ending = LINE_END.split(text), LINE_END.search(text)
    return _Version(lines if lines[-1] else lines[:-1], read_header(decode(data)), mark, ending[0] if ending else "\n")


def _ruled(lines: list[str]) -> list[str]:
    return ["---", *lines, "---"] if lines else []
