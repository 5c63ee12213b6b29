"""The runs of whole lines by which a note is recognised where it was printed, however few words they have."""

import re
from collections.abc import Iterator, Sequence

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.header import read_header

_LONGEST = 3
_SHORTEST = 2
_MARGIN = lazy_pattern(r"^[\s\d>:|→\ufeff]+")  # line numbers and the marks of a quotation
_WORD = lazy_pattern(r"[^\W\d_]{2}")
_MARK = lazy_pattern(r"(?i)\W*(?:private\W+\w+|scope\W+private)\W*")
_PLACEHOLDER = lazy_pattern(r"(?i)[\W_]*(?:\[[ x]\]|(?:x\]\W*)?(?:none|n/?a|tb[acd]|to ?do|yes|no))[\W_]*")


def line_runs_of(text: str) -> set[tuple[str, ...]]:
    """Return the runs that give a note away.

    Other notes have the same headings and properties. So those count only beside the mark that hides the note, or if
    it says nothing else. A template's placeholders say nothing.
    """
    lines = _lines(text)
    if len(lines) < _SHORTEST:
        return set()
    placeholders = set(filter(_PLACEHOLDER.fullmatch, lines))
    worded = {line for line in lines if _WORD.search(line) and not _MARK.fullmatch(line)} - placeholders
    prose = {line for line in _lines(text[read_header(text).size :]) if not re.match("#+ ", line)}
    telling = worded & prose
    found = set()
    for run in _runs(lines, min(len(lines), _LONGEST)):
        has_mark = any(map(_MARK.fullmatch, run))
        is_all_it_says = not telling and placeholders.isdisjoint(run)
        if not telling.isdisjoint(run) or ((has_mark or is_all_it_says) and not worded.isdisjoint(run)):
            found.add(run)
    return found


def line_runs_in(text: str) -> Iterator[tuple[str, ...]]:
    """Yield every run that could be one of those."""
    lines = _lines(text)
    for length in range(_SHORTEST, _LONGEST + 1):
        yield from _runs(lines, length)


def _lines(text: str) -> list[str]:
    bare = (_MARGIN.sub("", line).rstrip() for line in text.splitlines())
    return list(filter(None, bare))


def _runs(lines: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(lines[start:] for start in range(length)), strict=False)
