"""Finding the masks of a text again in a later version of it. Masks look alike, so the words around them decide."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.masks import BLOCKER_LABEL, HIDDEN_LINK
from vaultkeeper.vault.text import decode

_ENDING = rf"(?:{re.escape(BLOCKER_LABEL)})?\]\]"
_ID_MASK = rf"\[\[[A-Z]-\w{{8}}{_ENDING}"
MASK = lazy_pattern(rf"{re.escape(HIDDEN_LINK.removesuffix(']]'))}{_ENDING}|{_ID_MASK}|hidden note\.md")
_WORD = lazy_pattern(rf"{MASK.pattern}|\w+")
_CONTEXT_WORDS = 60
_ALIKE_PERCENT = 60


class _Place(NamedTuple):
    """A mask. `before` and `after` are the words around it, nearest first; `line` has those of its own line.

    `key` is that of the property in which it stands, if any.
    """

    mask: str
    span: tuple[int, int]
    before: list[str]
    after: list[str]
    line: list[str]
    column: int
    key: str | None


def find_again(sent: str, links: Mapping[int, str], later: str) -> dict[tuple[int, int], int]:
    """Return, by the span of a mask in `later`, its position in `sent`. Those in doubt are left out.

    `links` has what the masks stand for, by their positions in `sent`. The other masks there are a teammate's.
    """
    sources = _places(sent)
    found: dict[tuple[int, int], int] = {}
    claims = defaultdict(list)
    for place in _places(later):
        same = [source for source in sources if source.mask == place.mask]
        candidates = _candidates(place, same) or _in_same_property(place, same)
        if len({links.get(source.span[0]) for source in candidates}) == 1:
            source = max(candidates, key=lambda source: _shared_words(place, source))
            claims[source.span[0]].append((_shared_words(place, source), place.span))
        elif re.fullmatch(_ID_MASK, place.mask):  # the id names the target, wherever it stands
            mine = [source.span[0] for source in same if source.span[0] in links]
            if mine:
                found[place.span] = mine[0]
    for position in claims.keys() & links.keys():
        most = max(count for count, _ in claims[position])
        best = [span for count, span in claims[position] if count == most]
        if len(best) == 1:
            found[best[0]] = position
    return found


def _places(text: str) -> list[_Place]:
    words, masks = ["<start>"], []
    offset = 0
    items = read_header(decode(text.encode(errors="replace"))).properties.items
    keys = {number: item.key for item in items for number in range(item.first, item.end)}
    for number, line in enumerate(text.splitlines(keepends=True)):
        matches = list(_WORD.finditer(line))
        in_line = [match[0].replace(BLOCKER_LABEL, "") for match in matches]  # the label comes and goes
        for column, match in enumerate(matches):
            if MASK.fullmatch(match[0]):
                span = (offset + match.start(), offset + match.end())
                masks.append((len(words) + column, span, in_line, column, keys.get(number)))
        words += in_line
        offset += len(line)
    words.append("<end>")
    places = []
    for at, span, in_line, column, key in masks:
        before = words[max(0, at - _CONTEXT_WORDS) : at][::-1]
        places.append(_Place(words[at], span, before, words[at + 1 : at + 1 + _CONTEXT_WORDS], in_line, column, key))
    return places


def _candidates(place: _Place, sources: list[_Place]) -> list[_Place]:
    """Return the masks that a mask may have been. Its own line counts first, and the lines around it break a tie."""
    if _plain_words(place):
        same_line = [source for source in sources if (source.line, source.column) == (place.line, place.column)]
        sources = same_line or _by_neighbours(place, sources) or _by_likeness(place, sources)
        if len(sources) <= 1:
            return sources
    before = _best(sources, lambda source: _run(place.before, source.before))
    after = _best(sources, lambda source: _run(place.after, source.after))
    return _agreed(before, after)


def _in_same_property(place: _Place, sources: list[_Place]) -> list[_Place]:
    """A merge may put a list's items in another order, so that none has the words around it that it had."""
    return [source for source in sources if place.key and source.key == place.key]


def _by_neighbours(place: _Place, sources: list[_Place]) -> list[_Place]:
    """Go by the words next to the mask in its line."""
    before, after = place.line[: place.column][::-1], place.line[place.column + 1 :]

    def evidence(words: list[str], others: list[str]) -> int:
        run = _run(words, others)
        if run == 1 and len(words) > 1 and not MASK.fullmatch(words[1]):  # one word of many, such as "see"
            return 0
        return run

    by_before = _best(sources, lambda source: evidence(before, source.before))
    by_after = _best(sources, lambda source: evidence(after, source.after))
    return _agreed(by_before, by_after)


def _by_likeness(place: _Place, sources: list[_Place]) -> list[_Place]:
    """Go by the line as a whole, if it has no other mask."""
    from rapidfuzz import fuzz

    def likeness(source: _Place) -> float:
        if any(len(each.line) - len(_plain_words(each)) > 1 for each in (place, source)):
            return 0
        return fuzz.ratio(_plain_words(place), _plain_words(source), score_cutoff=_ALIKE_PERCENT)

    return _best(sources, likeness)


def _best(sources: list[_Place], score: Callable[[_Place], float]) -> list[_Place]:
    scores = [score(source) for source in sources]
    most = max(scores, default=0)
    return [source for source, each in zip(sources, scores, strict=True) if each == most > 0]


def _agreed(one: list[_Place], other: list[_Place]) -> list[_Place]:
    if one and other:
        return [source for source in one if source in other]
    return one or other


def _plain_words(place: _Place) -> list[str]:
    return [word for word in place.line if not MASK.fullmatch(word)]


def _shared_words(place: _Place, source: _Place) -> tuple[bool, int]:
    """Say how well two masks match: by having the same line, and then by the words around them."""
    return place.line == source.line, _run(place.before, source.before) + _run(place.after, source.after)


def _run(one: list[str], other: list[str]) -> int:
    """Count the words with which both lists start."""
    count = 0
    while count < min(len(one), len(other)) and one[count] == other[count]:
        count += 1
    return count
