"""Finding `private: true` and `scope: personal` where a header's parser does not: mistyped, nested or displaced."""

import re
from itertools import dropwhile, islice
from typing import NamedTuple

from vaultkeeper.vault.blocks import scan_blocks

_YES = r"(?:true|yes|y|on|1)"
_NO = r"(?:false|no|n|off|0)"
_THEN = r"(?:[^\w\n]{1,9}|:[ \t]*\n[ \t]*-[^\w\n]{1,3})"  # the value may be the item of a list
_PRIVATE = rf"(?:private{_THEN}{_YES}|scope{_THEN}private)\b"
_PERSONAL = rf"scope{_THEN}personal\b"
_MARK = rf"(?:(?P<private>{_PRIVATE})|{_PERSONAL})"
# The patterns are compiled on first use, since few notes have either word.
# A mark that is all of its line, but for signs and a comment. One that is commented out or quoted is none.
_MARK_LINE = rf"(?im)^[^\w\n#>`]{{0,40}}{_MARK}[^\w\n#]{{0,9}}(?:#.*)?$"
# Between two rules, any value but a "no" will do, as in a header that is in its place.
_ANY_PRIVATE_LINE = rf"(?im)^(?P<private>private:[ \t]+(?![\"']?{_NO}\b)\S.*)$"
# A mark that is typed just as in a header counts wherever it has a line or a comment to itself.
_PLAIN_MARK = (
    r"(?im)(?:^|(?<!`)(?:%%|<!--)[ \t]*)"
    r"(?:(?P<private>private:[ \t]*[\"']?(?:true|yes)|scope:[ \t]*private)|scope:[ \t]*personal)"
    r"[\"']?[ \t]*(?:$|%%|-->)"
)
# Dataview reads a field after any signs that open a line, such as a list's, a task's or a callout's, and in brackets.
_BEFORE_FIELD = r"(?:^(?:[^\w\n`]|\d|\[![\w-]{1,30}\]|\[x\]){0,60}|(?<!`)(?:[\[(]|%%|<!--|\|)[ \t]{0,9})[*_]{0,3}"
_THEN_IN_FIELD = r"[*_]{0,3}[ \t]{0,9}::[ \t\"'*_=#\[]*+"
_DATAVIEW_FIELD = (
    rf"(?im){_BEFORE_FIELD}"
    rf"(?:(?P<private>private{_THEN_IN_FIELD}(?!{_NO}\b|-->)[^\s\])%|`]|scope{_THEN_IN_FIELD}private\b)"
    rf"|scope{_THEN_IN_FIELD}personal\b)"
)
# A field that may as well be a name in code, such as `private::Sealed`.
_MAY_BE_CODE = rf"(?i)private::(?!{_YES}\b)\w"
_HINT_OF_A_MARK = rf"(?i){_MARK}|(?:private|scope)[*_ \t]{{0,12}}:"
_CALLOUT = r"(?m)^[ \t>]{0,20}>[ \t]*\[!.*(?:\n[ \t]*>.*)*"
_MARK_IN_DAMAGE = rf"(?im)(?:^|[{{,])[^\w\n]{{0,40}}{_MARK}"
_DAMAGED_HEADER = r"(?s)[\s\ufeff]*(?:<{7}.*?\n>{7}|[-—–+]+[ \t]*\n(?:.*?\n\s*(?:---|\+\+\+)|.*)|\{.*?\n?\})"
_RULE = r"[\s\ufeff\u200b]*(?:-{3,}|\+{3}|[—–][-—–]*)\s*"
_HEADER_LINE = r"""\s*$|\s+\S|- |#|["']?[\w .-]{1,60}["']?\s*[:=]"""
_BULLETS = r"^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,3}[.)][ \t]))*[ \t]*"
_OPENING_LINE = rf"{_RULE}$|-?\s*$|#+ |[\w-]+(?: [\w-]+)?::?[ \t]+\S"
_WORD = "private"
_MISSPELLINGS = frozenset(
    misspelt
    for at in range(len(_WORD))
    for misspelt in (
        _WORD[:at] + _WORD[at + 1 :],
        _WORD[: at + 1] + _WORD[at:],
        _WORD[:at] + _WORD[at : at + 2][::-1] + _WORD[at + 2 :],
    )
)
_MOST_DAMAGED_CHARACTERS = 4000
_MOST_MARKS = 200
_MOST_HEADER_LINES = 500


class Mark(NamedTuple):
    """A line, counted from 1, that says that its note is private, or else that it is personal.

    It `is_field` if it is surely Dataview's, whose proper place is the body. The user is told of any other.
    """

    private: bool
    line: int
    is_field: bool = False


def find_mark(text: str, header_size: int) -> Mark | None:
    """Return the strictest mark of a note whose sound header, if it has one, takes `header_size` characters."""
    lower = text.lower()
    if "private" not in lower and "personal" not in lower:
        return None
    marks = _marks(_MARK_LINE, text[:header_size])
    if not header_size and (damaged := re.match(_DAMAGED_HEADER, text[:_MOST_DAMAGED_CHARACTERS])):
        marks += _marks(_MARK_IN_DAMAGE, damaged[0])
    marks += _displaced_marks(text, header_size)
    return max(marks, key=lambda mark: (mark.private, not mark.is_field), default=None)


def is_misspelt_private(key: str) -> bool:
    """Tell whether a property's name is `private` with two letters swapped, one missing or one doubled."""
    return key in _MISSPELLINGS


def _displaced_marks(text: str, header_size: int) -> list[Mark]:
    """Return the marks of a header that a tool has pushed down, and Dataview's fields. Code is only an example."""
    body = text[header_size:]
    if not re.search(_HINT_OF_A_MARK, body):
        return []
    prose = re.sub(_CALLOUT, _unquoted, scan_blocks(body).prose)
    lines = prose.split("\n")
    fields = _marks(_DATAVIEW_FIELD, prose)
    found = [mark._replace(is_field=not re.search(_MAY_BE_CODE, lines[mark.line - 1])) for mark in fields]
    found += _marks(_PLAIN_MARK, prose)
    found += [mark for mark in _opening_marks(lines) if mark._replace(is_field=True) not in found]
    for mark in _marks(_MARK_LINE, prose):
        above, below = _around(lines, mark)
        if lines[mark.line - 1].lstrip().startswith(("- ", "* ")):  # an item of an ordinary list
            continue
        if mark._replace(is_field=True) in found:
            continue
        if _opens_the_text(above) or _leads_to_rule(above) or _leads_to_rule(below):
            found.append(mark)
    for mark in _marks(_ANY_PRIVATE_LINE, prose):
        if all(map(_leads_to_rule, _around(lines, mark))):
            found.append(mark)
    header_lines = text.count("\n", 0, header_size)
    return [mark._replace(line=header_lines + mark.line) for mark in found]


def _opening_marks(lines: list[str]) -> list[Mark]:
    """Return the marks that come before any prose, also as the items of a list or in a quotation."""
    found = []
    for number, line in enumerate(lines[:_MOST_HEADER_LINES], 1):
        text = re.sub(_BULLETS, "", line)
        if mark := re.match(_MARK_LINE, text):
            found.append(Mark(bool(mark["private"]), number))
        elif not re.match(_OPENING_LINE, text):
            break
    return found


def _unquoted(callout: re.Match[str]) -> str:
    """A callout is written as a quotation, but is the note's own text."""
    return re.sub(r"(?m)^[ \t>]+", "", callout[0])


def _opens_the_text(above: list[str]) -> bool:
    """Tell whether the lines above a mark, the nearest first, are only properties, and before those a title."""
    rest = dropwhile(lambda line: _is_header_line(line) and line[:1] not in ("", "#", "-"), above)
    return all(not line.strip() or line.startswith("# ") for line in rest)


def _around(lines: list[str], mark: Mark) -> tuple[list[str], list[str]]:
    """Return the lines above a mark and those below it, each starting with the nearest."""
    at = mark.line - 1
    return lines[max(0, at - _MOST_HEADER_LINES) : at][::-1], lines[at + 1 : at + _MOST_HEADER_LINES]


def _leads_to_rule(lines: list[str]) -> bool:
    """Tell whether nothing but what a header holds comes before the next rule."""
    for line in lines:
        if re.fullmatch(_RULE, line):
            return True
        if not _is_header_line(line):
            return False
    return False


def _is_header_line(line: str) -> bool:
    return re.match(_HEADER_LINE, line) is not None


def _marks(pattern: str, text: str) -> list[Mark]:
    found = []
    for match in islice(re.finditer(pattern, text), _MOST_MARKS):
        found.append(Mark(bool(match["private"]), text.count("\n", 0, match.start()) + 1))
    return found
