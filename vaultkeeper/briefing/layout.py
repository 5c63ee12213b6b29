"""Fitting sections of lines into a budget."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import tee

from vaultkeeper.reporting import counted
from vaultkeeper.vault.text import clipped

_BYTES_A_TOKEN = 4
_FOOTER_BYTES = 480
_LEAST_CUT_BYTES = 120
_URGENT_PART = 4  # a quarter of a briefing is kept for urgent lines, if they want that much


class Size(StrEnum):
    """How long a briefing may be."""

    COMPACT = "compact"
    NORMAL = "normal"
    DEEP = "deep"


TOKENS = {Size.COMPACT: 800, Size.NORMAL: 2000, Size.DEEP: 6000}


@dataclass(frozen=True)
class Briefing:
    """`mode` is the size that was used, which may be above the one asked for. `left_out` counts by kind."""

    text: str
    mode: str
    tokens: int
    budget: int
    left_out: dict[str, int]


class Section:
    """`essential` lines are kept whole. The `total` others are read only as far as there is room for them.

    If nothing limits how long the essential lines are, the section is `unbounded`, and they are the first to be cut.
    The other lines of an `urgent` section have room kept for them, whatever else there is.
    If `listed_by` is a command, the count of what was left out names it.
    """

    def __init__(
        self,
        heading: str,
        noun: str,
        lines: Iterable[str] = (),
        total: int = 0,
        essential: Sequence[str] = (),
        *,
        unbounded: bool = False,
        urgent: bool = False,
        essential_noun: str = "essential line",
        listed_by: str = "",
    ) -> None:
        self.heading = heading
        self.noun = noun
        self.essential = essential
        self.unbounded = unbounded
        self.urgent = urgent
        self.essential_noun = essential_noun
        self.listed_by = listed_by
        self.left_out = total
        self.cut = 0
        self.kept: list[str] = []
        self._waiting = iter(lines)

    def cost(self, line: str) -> int:
        """Return the bytes that a line adds, with the heading if it is the first."""
        cost = len(line.encode()) + 1
        if not self.kept:
            cost += len(self.heading.encode()) + 2
        return cost

    def essential_bytes(self) -> int:
        """Return the bytes that the essential lines add."""
        if not self.essential:
            return 0
        return self.cost("\n".join(self.essential))

    def wanted_bytes(self, most: int) -> int:
        """Return the bytes that the other lines would add, counting no further than `most`."""
        self._waiting, ahead = tee(self._waiting)
        wanted = 0
        for line in ahead:
            if not wanted:
                wanted += len(self.heading.encode()) + 2
            wanted += len(line.encode()) + 1
            if wanted >= most:
                return most
        return wanted

    def keep_essentials(self, room: int) -> int:
        """Keep the essential lines that fit, and the start of a long one that does not. Returns the bytes taken."""
        taken = 0
        for number, line in enumerate(self.essential):
            if self.cost(line) > room - taken:
                self.cut += 1
                spare = room - taken - self.cost("")
                if number < len(self.essential) - 1:
                    spare //= 2  # so that the lines after it are not starved
                if spare < _LEAST_CUT_BYTES:
                    continue
                line = clipped(line, spare)
            taken += self.cost(line)
            self.kept.append(line)
        return taken

    def keep_next(self, room: int) -> int:
        """Keep the next of the other lines. Returns the bytes taken: none if there is no line, or it does not fit."""
        self._waiting, ahead = tee(self._waiting)
        line = next(ahead, None)
        if line is None or self.cost(line) > room:
            return 0
        taken = self.cost(line)
        self.kept.append(next(self._waiting))
        self.left_out -= 1
        return taken


def lay_out(
    title: str, sections: Sequence[Section], size: Size, most_bytes: int | None = None, *, incomplete: str = ""
) -> Briefing:
    """Give the essential and urgent lines their room, in a larger size if they need it. The others share the rest.

    If the sections are not all that there is, `incomplete` says so, in place of the count of what was left out.
    """
    commands = {each.noun: f" (`{each.listed_by}`)" for each in sections if each.listed_by and each.left_out}
    overhead = len("".join([title, *commands, *commands.values()]).encode()) + _FOOTER_BYTES
    size = _size_that_holds(sections, overhead, at_least=size)
    whole = _BYTES_A_TOKEN * TOKENS[size]
    if most_bytes:
        whole = min(whole, most_bytes)
    _fill(sections, whole - overhead, _urgent_bytes(sections, whole))
    left_out = _left_out(sections)
    blocks = ["\n".join([section.heading, *section.kept]) for section in sections if section.kept]
    if not blocks and not incomplete:
        blocks = ["Nothing is recorded yet."]
    text = "\n\n".join([title, *blocks, incomplete or _footer(left_out, commands)])
    tokens = math.ceil(len(text.encode()) / _BYTES_A_TOKEN)
    return Briefing(text, size.value, tokens, TOKENS[size], left_out)


def _size_that_holds(sections: Sequence[Section], overhead: int, *, at_least: Size) -> Size:
    """Return the smallest size with room for the essential and urgent lines, or else the largest."""
    needed = overhead + sum(section.essential_bytes() for section in sections)
    for size, tokens in TOKENS.items():
        whole = _BYTES_A_TOKEN * tokens
        if tokens >= TOKENS[at_least] and needed + _urgent_bytes(sections, whole) <= whole:
            return size
    return Size.DEEP


def _urgent_bytes(sections: Sequence[Section], whole: int) -> int:
    return _wanted_bytes([section for section in sections if section.urgent], whole // _URGENT_PART)


def _wanted_bytes(sections: Sequence[Section], most: int) -> int:
    wanted = 0
    for section in sections:
        if wanted < most:
            wanted += section.wanted_bytes(most - wanted)
    return wanted


def _fill(sections: Sequence[Section], room: int, for_urgent: int) -> None:
    """Hand out the room. Unbounded lines that cannot all come whole leave up to half of theirs to the other lines."""
    bounded = [section for section in sections if not section.unbounded]
    unbounded = [section for section in sections if section.unbounded]
    room -= _place_essentials(bounded, room - for_urgent)
    for_unbounded = room - for_urgent
    if sum(section.essential_bytes() for section in unbounded) > for_unbounded:
        for_unbounded = room - _wanted_bytes(sections, for_urgent + for_unbounded // 2)
    room -= _place_essentials(unbounded, for_unbounded)
    spent = dict.fromkeys(sections, 0)
    room -= _share_room([section for section in sections if section.urgent], min(room, for_urgent), spent)
    _share_room(sections, room, spent)


def _place_essentials(sections: Sequence[Section], room: int) -> int:
    """Give each section all that it needs or else an even share, the smallest first. Returns the bytes taken."""
    waiting = sorted((section for section in sections if section.essential), key=Section.essential_bytes)
    taken = 0
    for number, section in enumerate(waiting):
        taken += section.keep_essentials((room - taken) // (len(waiting) - number))
    return taken


def _share_room(sections: Sequence[Section], room: int, spent: dict[Section, int]) -> int:
    """The section that has had least so far takes the next line, so each gets an even share or all that it wants.

    Returns the bytes taken.
    """
    wanting = list(sections)
    taken = 0
    while wanting:
        section = min(wanting, key=spent.__getitem__)
        cost = section.keep_next(room - taken)
        if not cost:
            wanting.remove(section)
        spent[section] += cost
        taken += cost
    return taken


def _left_out(sections: Sequence[Section]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for section in sections:
        for noun, count in ((section.essential_noun, section.cut), (section.noun, section.left_out)):
            if count:
                counts[noun] = counts.get(noun, 0) + count
    return counts


def _footer(left_out: dict[str, int], commands: dict[str, str]) -> str:
    listed = ", ".join(counted(count, noun) + commands.get(noun, "") for noun, count in left_out.items())
    return f"Left out: {listed or 'nothing'}. Expand an id with `continuum show ID`; search with `continuum recall`."
