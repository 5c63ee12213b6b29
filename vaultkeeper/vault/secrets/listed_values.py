"""Values in a list under their name: as Obsidian writes a list property, as bullets, or in brackets."""

import re
from collections.abc import Iterator

from vaultkeeper.vault.secrets.labelled_values import NOUN, WORD, judged, line_before
from vaultkeeper.vault.secrets.secret import Secret

_LABEL = re.compile(rf"(?i){NOUN}[\"'*`]{{0,2}}(?::[*`]{{0,2}}| ?=(?= ?\[[\s\"']))")
_BULLET = re.compile(r"[ \t\r]{0,40}+\n(?P<opening>[> \t]{0,40}+[-*+] )(?P<item>[^\r\n]*+)")
_WHOLE_ITEM = re.compile(rf"{WORD}[ \t]*+")
_BRACKETS = re.compile(r"[ \t]{0,20}+\[(?P<items>[^\[\]]{6,20000}+)\](?![(\[\]])")
_BETWEEN_COMMAS = re.compile(r"""(?:"[^"\n]*+"|'[^'\n]*+'|[^,\s])(?:[^,\r\n]*+)""")


def find_listed_values(text: str, positions: list[int]) -> Iterator[Secret]:
    """Yield the secret items of the list after each label whose noun, such as "token", starts at a position."""
    judged_until = 0
    for position in positions:
        label = _LABEL.match(text, position)
        if not label or position < judged_until:
            continue
        for start, end in _items_after(label):
            if word := _WHOLE_ITEM.fullmatch(text, start, end):
                yield from judged(label, word, offset=0)
                judged_until = end


def _items_after(label: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Yield where each item starts and ends. Bullets end at one that is indented otherwise, or is a label."""
    text = label.string
    if brackets := _BRACKETS.match(text, label.end()):
        yield from (item.span() for item in _BETWEEN_COMMAS.finditer(text, *brackets.span("items")))
        return
    bullet = _BULLET.match(text, label.end())
    if not bullet or line_before(label).startswith(bullet["opening"]):  # the label is an item of that list itself
        return
    opening = bullet["opening"]
    while bullet and bullet["opening"] == opening:
        yield bullet.span("item")
        if _LABEL.search(bullet["item"]):  # what follows is that label's to judge
            return
        bullet = _BULLET.match(text, bullet.end())
