"""The block structure of Markdown, as far as finding code and headings needs it."""

import re
from typing import NamedTuple

_CONTAINERS = re.compile(r"(?:[ ]*(?:>[ ]?|(?:[-*+]|\d{1,9}[.)])[ ]+)){0,30}[ ]*")
_QUOTES = re.compile(r"(?:[ ]*>[ ]?){0,30}")
_FENCE = re.compile(r"(`{3,})[^`]*$|(~{3,})")
_HEADING = re.compile(r"(#{1,6})(?:[ ]+(.*))?$")
_UNDERLINE = re.compile(r"[ ]{0,3}(?:=+|-+)[ ]*$")
_RULE = re.compile(r"[ ]{0,3}([-*_])(?:[ ]*\1){2,}[ ]*$")
_MAY_START_BLOCK = frozenset(" \t>-*+_=#`~0123456789")


class Heading(NamedTuple):
    """A heading, on a line counted from 1."""

    level: int
    text: str
    line: int


class _Fence(NamedTuple):
    marker: str
    quotes: int
    indent: int  # how far the list item around it is indented, or 0


class Blocks(NamedTuple):
    """`prose` is the text with each line of a code block emptied, so line numbers hold."""

    prose: str
    headings: list[Heading]


def scan_blocks(body: str, first_line: int = 1) -> Blocks:
    """Find the code blocks and headings of a note's body, which starts on `first_line`."""
    lines = body.split("\n")
    headings: list[Heading] = []
    fence: _Fence | None = None
    in_comment = False
    item_indent = 0
    paragraph: int | None = None  # where the running paragraph starts
    plain = True  # whether that paragraph is outside any list or quotation
    for number, line in enumerate(lines):
        if fence:
            inside, fence = _continue_fence(fence, line.expandtabs(4))
            if inside:
                lines[number] = ""
                continue
        if in_comment or line.startswith("<!--"):
            in_comment, paragraph = "-->" not in line, None
            continue
        if not line or line.isspace():
            paragraph = None
            continue
        if line[0] not in _MAY_START_BLOCK:
            if paragraph is None:
                paragraph, plain, item_indent = number, True, 0
            continue
        line = line.expandtabs(4)
        quoted = _end(_QUOTES, line)
        start = _end(_CONTAINERS, line)
        indent = len(line) - quoted - len(line[quoted:].lstrip(" "))
        if paragraph is None and indent < min(item_indent, 2):
            item_indent = 0
        if indent >= item_indent + 4:
            if paragraph is None:
                lines[number] = ""
        elif paragraph is not None and plain and _UNDERLINE.match(line):
            text = " ".join(part.strip() for part in lines[paragraph:number])
            headings.append(Heading(1 if "=" in line else 2, text, first_line + paragraph))
            paragraph = None
        elif _RULE.match(line) or start == len(line):
            paragraph = None
        else:
            if start > quoted + indent:
                item_indent = start - quoted
            if match := _FENCE.match(line, start):
                item_indent = item_indent if start - quoted >= 2 else 0
                fence = _Fence(match[1] or match[2], line.count(">", 0, start), min(item_indent, start - quoted))
                lines[number], paragraph = "", None
            elif match := _HEADING.match(line, start):
                headings.append(Heading(len(match[1]), _without_closer(match[2] or ""), first_line + number))
                paragraph, item_indent = None, item_indent if start else 0
            elif paragraph is None or start > indent:
                paragraph, plain = number, start == indent and not item_indent
    return Blocks("\n".join(lines), headings)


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
    text = text.strip()
    bare = text.rstrip("#")
    return bare.rstrip() if not bare or bare.endswith(" ") else text
