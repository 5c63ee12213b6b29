"""Obsidian's Markdown: the headings, tags, links and block ids in a note's text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from vaultkeeper.vault.blocks import Heading, scan_blocks

# Every repeat is bounded or stops at its own opening character, so that no input makes a scan quadratic.
_NOT_PROSE = re.compile(
    r"\\[\\`\[#]"
    r"|(`{1,8}+)(?<!`{9})(?:[^`\n]++|\n(?![ \t]*(?:\n|[-*+#>|] ))|(?!\1(?!`))`++){1,60}+\1(?!`)"
    r"|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
    r"|</?[A-Za-z][A-Za-z0-9-]*+ [^<>\n=]*+=[^<>\n]*+>"
    r"|\$\$(?:[^$\n]++|\n(?!\n))++\$\$"
)
_WIKILINK = re.compile(r"\[\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\])++)\]\]")
_DESTINATION = r"(?:<([^<>\n]++)>|((?:[^\s()]|\([^\s()]*+\)){1,1000}+))"
_INLINE_LINK = re.compile(
    rf"""\]\((?![A-Za-z][\w+.-]{{1,20}}:|//) *+{_DESTINATION}(?: +(?:"[^"\n]*+"|'[^'\n]*+'))? *+\)"""
)
_DEFINITION = re.compile(rf"^ {{0,3}}\[([^\[\]^\n]++)\]: *+{_DESTINATION} *+(?:[\"'(].*)?$", re.MULTILINE)
_ATTRIBUTE = re.compile(r"""\s([\w-]++) *+= *+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_EXTERNAL = re.compile(r"[A-Za-z][\w+.-]+:|//")
_TAG = re.compile(r"#(?<![^\s*]#)((?:[\w/-]|[^\x00-\xbf\s\u2000-\u200c\u200e-\u206f\u3000-\u303f\uff00-\uff20])++)")
_STYLING = re.compile(r'(?:class|style)="[^"<>\n]*+"')
_TOOLTIP = re.compile(r"""\]\([^\s()]++( "[^"\n]*+"\))""")
_BLOCK_ID = re.compile(r"\^(?<!\S\^)([A-Za-z0-9-]++)[ \t]*+$", re.MULTILINE)


class Link(NamedTuple):
    """A link to a file in the vault. `target` is empty for a link within the note."""

    target: str
    fragment: str
    label: str
    line: int
    embed: bool = False


class Markup(NamedTuple):
    """What a note's body holds outside code. `blocks` gives each block id's line.

    `styling` holds the HTML attributes and link tooltips, which are no part of what the note says.
    """

    headings: list[Heading]
    tags: list[str]
    links: list[Link]
    blocks: dict[str, int]
    merge_marker_line: int | None
    styling: set[str]


def scan_markup(body: str, first_line: int = 1) -> Markup:
    """Scan a note's body, which starts on `first_line`."""
    prose, headings = scan_blocks(body, first_line)
    starts = list(accumulate((len(line) + 1 for line in prose.split("\n")), initial=0))

    def line_at(position: int) -> int:
        return first_line + bisect_right(starts, position) - 1

    html: list[re.Match[str]] = []

    def blank(match: re.Match[str]) -> str:
        if match[0][0] == "<":
            html.append(match)
        return "\0" * len(match[0])

    masked = _NOT_PROSE.sub(blank, prose)
    links = [_wikilink(match, prose, line_at(match.start())) for match in _WIKILINK.finditer(masked)]
    for position, destination, label, embed in _markdown_links(masked, prose):
        target, _, fragment = re.sub(r"\\(?=[^\w\s]|_)", "", destination).partition("#")
        links.append(Link(unquote(target), unquote(fragment), label, line_at(position), embed))
    links += [link for tag in html for link in _html_links(tag[0], line_at(tag.start()))]
    tags = _TAG.findall(_WIKILINK.sub("\0", masked)) if _TAG.search(masked) else []
    marker = f"\n{prose}".find("\n<<<<<<< ")
    return Markup(
        headings,
        [tag for found in tags if (tag := found.strip("/")) and not tag.isdigit()],
        sorted((link for link in links if link.target or link.fragment), key=lambda link: link.line),
        {match[1]: line_at(match.start()) for match in _BLOCK_ID.finditer(masked)},
        line_at(marker) if marker >= 0 and "\n>>>>>>> " in body else None,
        {*_TOOLTIP.findall(masked), *(found for tag in html for found in _STYLING.findall(tag[0]))},
    )


def wikilinks_in(text: str, line: int) -> list[Link]:
    """Return the wikilinks in a property's value."""
    return [_wikilink(match, text, line) for match in _WIKILINK.finditer(text)]


def _wikilink(match: re.Match[str], text: str, line: int) -> Link:
    destination, _, label = text[match.start(1) : match.end(1)].replace("\\|", "|").partition("|")
    target, _, fragment = destination.partition("#")
    return Link(target.strip(), fragment.strip(), label.strip(), line, text.endswith("!", 0, match.start()))


def _markdown_links(masked: str, prose: str) -> Iterator[tuple[int, str, str, bool]]:
    """Yield the position, destination and label of each link that stays in the vault, and if it embeds."""
    for match in _INLINE_LINK.finditer(masked):
        start = _opening_bracket(masked, match.start())
        if start is not None and not _EXTERNAL.match(match[1] or match[2]):
            destination = prose[slice(*match.span(1 if match[1] else 2))]
            yield start, destination, prose[start + 1 : match.start()], prose.endswith("!", 0, start)
    for match in _DEFINITION.finditer(masked) if "]:" in masked else ():
        if not _EXTERNAL.match(match[2] or match[3]):
            yield match.start(), match[2] or match[3], match[1], False


def _html_links(tag: str, line: int) -> Iterator[Link]:
    """Yield the files that a tag names, such as the picture of an `<img>`."""
    for name, *spellings in () if tag.startswith("<!--") else _ATTRIBUTE.findall(tag):
        destination, attribute = "".join(spellings).strip().replace("&amp;", "&"), name.lower()
        is_file = attribute in ("src", "href", "poster") and not _EXTERNAL.match(destination)
        if is_file and (target := re.split("[#?]", destination)[0]):
            yield Link(unquote(target), "", "", line, attribute != "href")


def _opening_bracket(text: str, closing: int) -> int | None:
    floor = max(0, closing - 500)
    start = text.rfind("[", floor, closing)
    while start >= 0 and text.count("[", start, closing) <= text.count("]", start, closing):
        start = text.rfind("[", floor, start) if text.count("]", start, closing) < 4 else -1
    return start if start >= 0 and "\n\n" not in text[start:closing] else None
