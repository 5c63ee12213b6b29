"""The part of a note that `#Heading` or `#^block` names."""

import re

from vaultkeeper.errors import NotFound
from vaultkeeper.vault.markup import Markup
from vaultkeeper.vault.text import caseless

_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


def section_lines(lines: list[str], markup: Markup, fragment: str, first_line: int) -> tuple[int, int]:
    """Return the first and last line, counted from 1, of `Heading`, `Heading#Subheading` or `^block`.

    `lines` is the whole note and its body starts on `first_line`. Raises NotFound.
    """
    if fragment.startswith("^"):
        return _block_lines(lines, markup, fragment[1:], first_line)
    first, last, headings = first_line, len(lines), markup.headings
    if any(heading.text == fragment for heading in headings):
        parts = [fragment]  # a heading may itself hold a #
    else:
        parts = [part for part in fragment.split("#") if part.strip()]
    for part in parts:
        same = [heading for heading in headings if caseless(heading.text) == caseless(part.strip())]
        same = same or [heading for heading in headings if _letters(heading.text) == _letters(part)]
        if not same:
            names = ", ".join(heading.text[:60] for heading in headings[:20])
            raise NotFound(f"The note has no heading {part!r}.", f"Its headings: {names}" if names else "")
        first = same[0].line
        later = [heading for heading in headings if heading.line > first]
        last = next((heading.line - 1 for heading in later if heading.level <= same[0].level), last)
        headings = [heading for heading in later if heading.line <= last]
    return first, last


def _block_lines(lines: list[str], markup: Markup, block: str, first_line: int) -> tuple[int, int]:
    last = next((line for name, line in markup.blocks.items() if name.lower() == block.lower()), None)
    if last is None:
        raise NotFound(f"The note has no block ^{block}.")
    first = last
    alone = lines[last - 1].lstrip().startswith("^")  # then it names the whole table, quotation or list above
    while alone and first > first_line and not lines[first - 2].strip():
        first -= 1
    while first > first_line and lines[first - 2].strip() and not lines[first - 2].startswith("# "):
        if not alone and _LIST_ITEM.match(lines[first - 1]):
            break
        first -= 1
    return first, last


def _letters(heading: str) -> str:
    """Links spell a heading without its punctuation, and GitHub's anchors without its spaces too."""
    return re.sub(r"<[^<>]*>|[\W_]", "", caseless(heading))
