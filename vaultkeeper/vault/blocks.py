"""The block structure of Markdown, as far as finding code and headings needs it."""

import re
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern

_CONTAINERS = lazy_pattern(r"(?:[ ]*(?:>[ ]?|(?:[-*+]|\d{1,9}[.)])[ ]+)){0,30}[ ]*")
_QUOTES = lazy_pattern(r"(?:[ ]*>[ ]?){0,30}")
_FENCE = lazy_pattern(r"(`{3,})[^`]*$|(~{3,})")
_HEADING = lazy_pattern(r"(#{1,6})(?:[ ]+(.*))?$")
_UNDERLINE = lazy_pattern(r"[ ]{0,3}(?:=+|-+)[ ]*$")
_RULE = lazy_pattern(r"[ ]{0,3}([-*_])(?:[ ]*\1){2,}[ ]*$")
_MAY_START_BLOCK = frozenset(" \t>-*+_=#`~0123456789")


class Heading(NamedTuple):
    """A heading, on a line counted from 1."""

    level: int
    text: str
    line: int


class _Fence(NamedTuple):
    """The opening line of a fenced code block."""

    marker: str
    quotes: int  # how many quotations it is in
    indent: int  # how far the list item around it is indented, or 0


class Blocks(NamedTuple):
    """A body's text and headings. In `prose` each line of a code block is emptied, so that line numbers hold."""

    prose: str
    headings: list[Heading]


def scan_blocks(body: str, first_line: int = 1) -> Blocks:
    """Find the code blocks and headings of a note's body, which starts on `first_line`."""
    return _Scanner(body, first_line).scan()


class _Scanner:
    """Reads a body line by line, and remembers which blocks are open. Its lines are numbered from 0."""

    def __init__(self, body: str, first_line: int) -> None:
        self._lines = body.split("\n")
        self._first_line = first_line
        self._headings: list[Heading] = []
        self._fence: _Fence | None = None
        self._in_comment = False
        self._item_indent = 0  # where the text of the open list item starts, or 0
        self._paragraph: int | None = None  # the line on which the open paragraph starts
        self._top_level = True  # whether that paragraph is outside any list or quotation

    def scan(self) -> Blocks:
        for number, line in enumerate(self._lines):
            if self._fence:
                is_code, self._fence = _continue_fence(self._fence, line.expandtabs(4))
                if is_code:
                    self._lines[number] = ""
                    continue
            if self._in_comment or line.startswith("<!--"):
                self._in_comment = "-->" not in line
                self._paragraph = None
            elif not line or line.isspace():
                self._paragraph = None
            elif line[0] in _MAY_START_BLOCK:
                self._read_marked_line(number, line.expandtabs(4))
            elif self._paragraph is None:
                self._paragraph = number
                self._top_level = True
                self._item_indent = 0
        return Blocks("\n".join(self._lines), self._headings)

    def _read_marked_line(self, number: int, line: str) -> None:
        """Read a line that starts with a space, or with a character that may mark a block."""
        quotes_end = _end(_QUOTES, line)
        text_start = _end(_CONTAINERS, line)
        indent = len(line) - quotes_end - len(line[quotes_end:].lstrip(" "))
        if self._paragraph is None and indent < min(self._item_indent, 2):
            self._item_indent = 0

        if indent >= self._item_indent + 4:
            if self._paragraph is None:  # indented code, which cannot interrupt a paragraph
                self._lines[number] = ""
        elif self._paragraph is not None and self._top_level and _UNDERLINE.match(line):
            self._add_underlined_heading(self._paragraph, number)
        elif _RULE.match(line) or text_start == len(line):
            self._paragraph = None
        else:
            self._read_text(number, line, quotes_end, indent, text_start)

    def _read_text(self, number: int, line: str, quotes_end: int, indent: int, text_start: int) -> None:
        """Read what follows a line's quotation and list marks: a fence, a heading or the text of a paragraph."""
        text_indent = text_start - quotes_end
        if text_indent > indent:  # the line starts a list item
            self._item_indent = text_indent

        if match := _FENCE.match(line, text_start):
            self._open_fence(match[1] or match[2], line.count(">", 0, text_start), text_indent)
            self._lines[number] = ""
        elif match := _HEADING.match(line, text_start):
            self._add_heading(len(match[1]), _without_closer(match[2] or ""), number)
            if text_start == 0:
                self._item_indent = 0
        elif self._paragraph is None or text_start > indent:
            self._paragraph = number
            self._top_level = text_start == indent and not self._item_indent

    def _open_fence(self, marker: str, quotes: int, indent: int) -> None:
        if indent < 2:
            self._item_indent = 0
        self._fence = _Fence(marker, quotes, min(self._item_indent, indent))
        self._paragraph = None

    def _add_underlined_heading(self, first: int, underline: int) -> None:
        text = " ".join(line.strip() for line in self._lines[first:underline])
        level = 1 if "=" in self._lines[underline] else 2
        self._add_heading(level, text, first)

    def _add_heading(self, level: int, text: str, number: int) -> None:
        self._headings.append(Heading(level, text, self._first_line + number))
        self._paragraph = None


def _continue_fence(fence: _Fence, line: str) -> tuple[bool, _Fence | None]:
    """Tell whether a line belongs to the fenced block, and return the fence if it is still open after it."""
    if fence.quotes:
        quoted = _end(_QUOTES, line)
        if line.count(">", 0, quoted) < fence.quotes:
            return False, None
        line = line[quoted:]
    text = line.strip()
    indent = len(line) - len(line.lstrip())
    if text.startswith(fence.marker) and not text.strip(fence.marker[0]) and indent < fence.indent + 4:
        return True, None
    if text and indent < min(fence.indent, 2):
        return False, None
    return True, fence


def _end(pattern: re.Pattern[str], line: str) -> int:
    match = pattern.match(line)
    return match.end() if match else 0


def _without_closer(text: str) -> str:
    """Return a heading's text less the marks that may close it, as in `## Title ##`."""
    text = text.strip()
    bare = text.rstrip("#")
    if not bare or bare.endswith(" "):
        return bare.rstrip()
    return text
