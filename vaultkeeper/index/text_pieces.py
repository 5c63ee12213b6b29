"""The pieces by which a table, data or code is recognised where it was printed: its lines, and its values."""

import re
import unicodedata
from collections.abc import Collection, Set

from vaultkeeper.hosts.named_notes import texts_in_json

_BETWEEN_VALUES = r"""[,;|\t"'`*:=\[\]{}()<>\n]|  +"""
_END_OF_MARGIN = r"[:\t|→]|\d-|^\W|^\d+ "  # what grep, diff and numbered listings put before a line
_MARGIN_CHARACTERS = 300
_MOST_MARGINS = 8
_LETTERS = re.compile(r"[^\W\d_]{2}")
_WORD = r"[^\W_]+"
_COLOUR = r"\x1b\[[\d;]*m"
_JSON_ESCAPE = r"\\u([0-9a-fA-F]{4})"
_FEWEST_IN_A_PHRASE = 6
_FEWEST_IN_A_WORD = 12
_WORDS_AT_AN_EDGE = (2, 3)
_VALUES_TOGETHER = 3
_NEIGHBOURING_VALUES = 6


def plain(text: str) -> str:
    """Return a text as it is compared: without colours, and with one form for each accent and space."""
    return unicodedata.normalize("NFKC", re.sub(_COLOUR, "", text))


def lines_of(text: str) -> set[str]:
    """Return a file's lines, less their indentation."""
    return set(map(str.strip, text.splitlines()))


def values_of(text: str) -> set[str]:
    """Return what stands between its commas, quotes, brackets and the like, unless that is only a number."""
    values = map(str.strip, set(re.split(_BETWEEN_VALUES, text)))
    worded = set(filter(_LETTERS.search, values))
    return worded | {re.sub(_JSON_ESCAPE, _unescaped, value) for value in worded if "\\u" in value}


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16))


class Printed:
    """A run's output. Its `pieces` are all that could be a file's line or value."""

    def __init__(self, output: str) -> None:
        printed = dict.fromkeys(plain(output).splitlines())  # a terminal draws the same lines again and again
        lines = [line for each in printed for text in texts_in_json(each) for line in plain(text).splitlines()]
        lines += printed
        self._values = list(filter(None, map(str.strip, re.split(_BETWEEN_VALUES, "\n".join(lines)))))
        self.pieces = set(self._values)
        self.pieces.update(piece for line in set(lines) for piece in _without_margins(line))
        self.pieces.update(piece for value in set(self._values) for piece in _edges_of(value))

    def gives_away(self, pieces: Set[str]) -> bool:
        """Tell whether it is more than chance that a file has some of its pieces. One everyday word is not."""
        if any(map(_is_telling, pieces)):
            return True
        if len(pieces) < _VALUES_TOGETHER:
            return False
        places = (at for at, value in enumerate(self._values) if value in pieces)
        neighbours = (pieces & set(self._values[at : at + _NEIGHBOURING_VALUES]) for at in places)
        return any(len(together) >= _VALUES_TOGETHER for together in neighbours)


def pieces_also_in(text: str, pieces: Collection[str]) -> set[str]:
    """Return those of some pieces that a text has too, also as single words."""
    return (lines_of(text) | values_of(text) | set(re.findall(r"\w+", text))).intersection(pieces)


def _without_margins(printed: str) -> list[str]:
    """Return what a printed line may have been in its file."""
    line = printed.strip()
    margins = [match.end() for match in re.finditer(_END_OF_MARGIN, line[:_MARGIN_CHARACTERS])]
    return [line[start:].strip() for start in (0, *margins[:_MOST_MARGINS])]


def _edges_of(value: str) -> list[str]:
    """Where a sentence quotes a row, its own words run into the first value and the last."""
    words = value.rstrip(".").split()
    return [" ".join(edge) for count in _WORDS_AT_AN_EDGE for edge in (words[:count], words[-count:])]


def _is_telling(piece: str) -> bool:
    words = re.findall(_WORD, piece)
    letters = sum(map(len, words))
    if len(words) > 1:
        return letters >= _FEWEST_IN_A_PHRASE
    return letters >= _FEWEST_IN_A_WORD
