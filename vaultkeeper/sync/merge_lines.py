"""Three-way merging of a note's body. Neighbouring lines are independent, and so are checkboxes."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

from vaultkeeper.system.patterns import lazy_pattern

_CHECKBOX = lazy_pattern(r"(\s*(?:> ?)*(?:[-*+]|\d+[.)]) *\[)(.)(\] .*\S)\s*")
_LIST_LIKE = lazy_pattern(r"\s*$|\s*(?:[-*+]|\d+[.)]) |#+ |%%.*%%$|\s+\S")
_MOST_LINES = 30_000  # aligning takes memory that grows with the square


class Merged(NamedTuple):
    """The result where the first side wins what both changed, and the result where the second does."""

    kept: list[str]
    other: list[str]


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: list[str]
    side: int


def merge_lines(base: list[str], first: list[str], second: list[str]) -> Merged:
    """Merge two versions. Where one deleted what the other edited, the edit is kept."""
    if max(map(len, (base, first, second))) > _MOST_LINES:
        return Merged(second, second) if first == base else Merged(first, first if second == base else second)
    base, first, second = _share_ticks(base, first, second)
    kept: list[str] = []
    other: list[str] = []
    at = 0
    for group in _groups(sorted([*_hunks(base, first, 0), *_hunks(base, second, 1)], key=lambda hunk: hunk[:2])):
        start, end = group[0].start, max(hunk.end for hunk in group)
        merged = _merge_group(base, start, end, group)
        kept += base[at:start] + merged.kept
        other += base[at:start] + merged.other
        at = end
    return Merged(*(_without_twins(lines + base[at:], first, second) for lines in (kept, other)))


def is_list(lines: list[str]) -> bool:
    """Tell whether some lines are only list items, with their headings and details."""
    return all(map(_LIST_LIKE.match, lines))


def _item(line: str) -> str:
    """Return a line less its tick."""
    return f"{match[1]} {match[3]}" if (match := _CHECKBOX.fullmatch(line)) else line


def _mark(line: str) -> str | None:
    return match[2].lower() if (match := _CHECKBOX.fullmatch(line)) else None


def _marked(line: str, mark: str | None) -> str:
    match = _CHECKBOX.fullmatch(line)
    return f"{match[1]}{mark}{line[match.end(2) :]}" if match and mark and mark != match[2].lower() else line


def _headings(lines: list[str]) -> Iterator[str]:
    """Yield the heading that each line stands under."""
    heading = ""
    for line in lines:
        if re.match("#+ ", line):
            heading = line
        yield heading


def _share_ticks(*versions: list[str]) -> list[list[str]]:
    """Give every version the ticks that one side made, so that a tick follows an item that the other side moved."""

    def marks(lines: list[str]) -> dict[str, str | None]:
        counts = Counter(map(_item, lines))
        return {_item(line): _mark(line) for line in lines if _mark(line) and counts[_item(line)] == 1}

    base, first, second = map(marks, versions)
    ambiguous = set(map(_item, versions[0])) - base.keys()
    places = [dict(zip(map(_item, lines), _headings(lines), strict=True)) for lines in versions[1:]]
    ambiguous |= {item for item in first.keys() & second.keys() - base.keys() if places[0][item] != places[1][item]}
    agreed = {
        item: second[item] if first[item] == base.get(item, " ") else first[item]
        for item in (first.keys() & second.keys()) - ambiguous
        if len({base.get(item, " "), first[item], second[item]}) < 3
    }
    return [[_marked(line, agreed.get(_item(line))) for line in lines] for lines in versions]


def _hunks(base: list[str], side: list[str], number: int) -> Iterator[_Hunk]:
    codes: dict[str, int] = {}
    old, new = ([codes.setdefault(_item(line), len(codes)) for line in lines] for lines in (base, side))
    at = to = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if (at, to) != (block.a, block.b):
            yield from _item_by_item(base, _Hunk(at, block.a, side[to : block.b], number))
        for step in range(block.size):
            if base[block.a + step] != side[block.b + step]:
                yield _Hunk(block.a + step, block.a + step + 1, [side[block.b + step]], number)
        at, to = block.a + block.size, block.b + block.size


def _item_by_item(base: list[str], hunk: _Hunk) -> Iterator[_Hunk]:
    """Split a change of several checkboxes: each unfinished one was reworded, and each finished one swept away."""
    old, new = base[hunk.start : hunk.end], list(hunk.lines)
    if not old or not all(map(_mark, old)):
        yield hunk
        return
    for at, line in enumerate(old, hunk.start):
        later = old[at - hunk.start + 1 :]
        place = _new_place_of(line, later, new)
        if place is None:
            yield _Hunk(at, at + 1, [], hunk.side)
            continue
        if place > 0:
            yield _Hunk(at, at, new[:place], hunk.side)
        yield _Hunk(at, at + 1, [new[place]], hunk.side)
        new = new[place + 1 :]
    if new:
        yield _Hunk(hunk.end, hunk.end, new, hunk.side)


def _new_place_of(line: str, later: list[str], new: list[str]) -> int | None:
    """Return which of the `new` lines a checkbox has become, if any. `later` are the old ones that follow it."""
    for place, other in enumerate(new[:20]):
        if _is_same_item(line, other):
            return place
    if not new or not _mark(new[0]) or _mark(line) not in (" ", "/"):
        return None
    if any(_is_same_item(other, new[0]) for other in later[:20]):
        return None
    return 0


def _is_same_item(line: str, other: str) -> bool:
    shorter, longer = sorted((_words(line), _words(other)), key=len)
    return bool(shorter) and (set(shorter) <= set(longer) or _is_respelt(line, other))


def _is_respelt(line: str, other: str) -> bool:
    """Tell whether two checkboxes differ only by a slip of the pen, letter case, punctuation or indentation."""
    one, two = _words(line), _words(other)
    return len(one) == len(two) and all(
        first == second or (first.isalpha() and len(first) > 3 and OSA.distance(first, second) == 1)
        for first, second in zip(one, two, strict=True)
    )


def _words(line: str) -> list[str]:
    return re.findall(r"\w+", match[3].lower()) if (match := _CHECKBOX.fullmatch(line)) else []


def _groups(hunks: list[_Hunk]) -> Iterator[list[_Hunk]]:
    """Gather the hunks that share a line, or that insert at the same place."""
    group: list[_Hunk] = []
    end = 0
    for hunk in hunks:
        if group and hunk.start >= end and not group[0].start == end == hunk.end:
            yield group
            group = []
        group.append(hunk)
        end = max(end, hunk.end)
    if group:
        yield group


def _merge_group(base: list[str], start: int, end: int, group: list[_Hunk]) -> Merged:
    def version(side: int) -> list[str]:
        lines, at = [], start
        for hunk in (hunk for hunk in group if hunk.side == side):
            lines += base[at : hunk.start] + hunk.lines
            at = hunk.end
        return lines + base[at:end]

    old, first, second = base[start:end], version(0), version(1)
    agreed: list[str] | None
    if old in (first, second) or first == second:
        agreed = second if first == old else first
    elif not old:
        agreed = _both(first, second)
    elif not any(hunk.lines for hunk in group):
        agreed = []
    elif len(old) == len(first) == len(second) == 1:
        agreed = _one_item(old[0], first[0], second[0])
    else:
        shorter, longer = sorted((first, second), key=len)
        extends = shorter and longer[: len(shorter)] == shorter and set(old).isdisjoint(longer[len(shorter) :])
        agreed = longer if extends else None
    if agreed is not None:
        return Merged(agreed, agreed)
    return Merged(first, second) if first else Merged(second, first)


def _both(first: list[str], second: list[str]) -> list[str]:
    """Keep two insertions at one place, under one copy of any heading that both start with."""
    shared = [one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]
    if shared in (first, second):
        return max(first, second, key=len)
    opening = len(list(takewhile(lambda line: not line.strip() or re.match("#+ ", line), shared)))
    closes = not first[-1].strip() and not second[-1].strip()
    ours, theirs = first[opening : len(first) - closes], second[opening:]
    paragraphs = opening and not shared[opening - 1].strip() and not (is_list(ours[-1:]) and is_list(theirs[:1]))
    if paragraphs:
        return [*first[:opening], *ours, "", *theirs]
    return first[:opening] + ours + theirs


def _one_item(old: str, first: str, second: str) -> list[str] | None:
    """Merge a checkbox whose words one side changed and whose tick the other did."""
    items, marks = [_item(line) for line in (old, first, second)], [_mark(line) for line in (old, first, second)]
    if not all(marks) or len(set(items)) > 2 or len(set(marks)) > 2:
        return None
    line = second if items[1] == items[0] else first
    if items[1] != items[2] and not _is_respelt(old, line):  # the tick may not hold for what it says now
        return None
    return [_marked(line, marks[2] if marks[1] == marks[0] else marks[1])]


def _without_twins(lines: list[str], first: list[str], second: list[str]) -> list[str]:
    """Drop the second copy of a checkbox that both sides added or moved under one heading."""
    ours, theirs = (Counter(zip(_headings(side), side, strict=True)) for side in (first, second))
    seen, kept = Counter[tuple[str, str]](), []
    for placed in zip(_headings(lines), lines, strict=True):
        seen[placed] += 1
        if not (seen[placed] > 1 and ours[placed] == theirs[placed] == 1 and _mark(placed[1])):
            kept.append(placed[1])
    return kept
