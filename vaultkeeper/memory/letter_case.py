"""Where letter case changes what a text says: in code, and not in prose."""

from collections import defaultdict
from collections.abc import Iterator

from vaultkeeper.system.patterns import lazy_pattern

_MARKED_AS_CODE = lazy_pattern(r"(?s)(```|~~~|``|`)(.+?)\1")
_WORD = lazy_pattern(r"[\w!-~]+")
_OPENING_SIGNS = "\"'`*([#>"
_CLOSING_SIGNS = "\"'`*)].,;:!?"
_PROSE = lazy_pattern(
    r"""(?ix) [^\W\d_]+ (?:['-][^\W\d_]+)*  # don't, follow-up
    | [a-z](?:\.[a-z])+  # e.g.
    | [\d:.]+ (?:am|pm|st|nd|rd|th)"""
)
_HUMP = lazy_pattern(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


def spell_code_differently(one: str, other: str) -> bool:
    """Tell whether two texts have a flag, a path, an identifier or other code in different letter case."""
    if any(_respelt(_code_in(one), _code_in(other))):
        return True
    return any(_is_code(ours, theirs) or _is_code(theirs, ours) for ours, theirs in _respelt(one, other))


def differ_in_case(one: str, other: str) -> bool:
    """Tell whether two texts have any word but the first in different letter case. A plain word may be code too."""
    return any(_respelt(one.strip().partition(" ")[2], other.strip().partition(" ")[2]))


def code_with_capitals(text: str) -> list[str]:
    """Return the words of a text that are code and have a capital."""
    words = [word for spellings in _spellings(text).values() for word in spellings if word != word.lower()]
    marked = _code_in(text)
    return [word for word in words if word in marked or not _PROSE.fullmatch(word) or _HUMP.search(word)]


def _code_in(text: str) -> str:
    return " ".join(code for _, code in _MARKED_AS_CODE.findall(text))


def _respelt(one: str, other: str) -> Iterator[tuple[str, str]]:
    """Yield the words that both texts have, but in different letter case."""
    theirs = _spellings(other)
    for form, ours in _spellings(one).items():
        yield from (pair for pair in zip(ours, theirs.get(form, ()), strict=False) if pair[0] != pair[1])


def _spellings(text: str) -> dict[str, list[str]]:
    """Return a text's words in their order, by their form without capitals."""
    spellings = defaultdict(list)
    for typed in _WORD.findall(text):
        word = typed.lstrip(_OPENING_SIGNS).rstrip(_CLOSING_SIGNS)
        spellings[word.casefold()].append(word)
    return spellings


def _is_code(word: str, respelt: str) -> bool:
    """Signs and digits make a word code, and so does a capital within it. But GitHub may be typed all in one case."""
    if not _PROSE.fullmatch(word):
        return True
    is_a_name_in_one_case = word[0].isupper() and (respelt.islower() or respelt.isupper())
    return bool(_HUMP.search(word)) and not is_a_name_in_one_case
