"""Finding the masks of a text again in a later version of it: by their tokens, or else by the words around them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from vaultkeeper.sync.mask_forms import ID_MASK, MASK, token_of, with_bare_masks
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.text import caseless, decode

_WORD = lazy_pattern(rf"{MASK.pattern}|\w+")
_TICK = lazy_pattern(r"(?<=\[)[xX](?=\] )")
_CONTEXT_WORDS = 60
_ALIKE_PERCENT = 60


class Place(NamedTuple):
    """A mask. `before` and `after` are the words around it, nearest first; `line` has those of its own line.

    `key` is that of the property in which it stands, if any. `mask` is without its `token` and its label.
    """

    mask: str
    span: tuple[int, int]
    before: list[str]
    after: list[str]
    line: list[str]
    column: int
    key: str | None
    token: str | None


def find_again(sent: str, links: Mapping[int, str], later: str) -> dict[tuple[int, int], int]:
    """Return, by the span of a mask in `later`, its position in `sent`. Those in doubt are left out.

    `links` has what the masks stand for, by their positions in `sent`. The other masks there are a teammate's.
    """
    sent, later = _TICK.sub(" ", sent), _TICK.sub(" ", later)  # a tick is no word
    sources, places = places_in(sent), places_in(later)
    found = _by_token(sources, places) | _by_order(_without_token(sources), _without_token(places), sent, later)
    taken = set(found.values())
    sources = [source for source in sources if source.span[0] not in taken]
    places = [place for place in _without_token(places) if place.span not in found]
    found |= _by_words(sources, links, places)
    return {span: position for span, position in found.items() if position in links}


def _without_token(places: list[Place]) -> list[Place]:
    return [place for place in places if place.token is None]


def _by_token(sources: list[Place], places: list[Place]) -> dict[tuple[int, int], int]:
    """A token stands for one link, wherever it is now."""
    positions = {source.token: source.span[0] for source in sources if source.token}
    return {place.span: positions[place.token] for place in places if place.token in positions}


def _by_order(sources: list[Place], places: list[Place], sent: str, later: str) -> dict[tuple[int, int], int]:
    """Pair the masks in order, if none has come or gone and no word has passed one. One in new words is left out."""
    if [source.mask for source in sources] != [place.mask for place in places]:
        return {}
    gaps = list(zip(_gaps(sent, sources), _gaps(later, places), strict=True))
    removed = [old - new for old, new in gaps]
    added = {word for old, new in gaps for word in new - old}
    if any(word in added for words in removed for word in words):
        return {}
    found = {}
    for number, (source, place) in enumerate(zip(sources, places, strict=True)):
        if words := _plain_words(source):
            kept = [word for word in words if caseless(word) in map(caseless, place.line)]
            is_same = 2 * len(kept) >= len(words)
        else:
            is_same = not removed[number] or not removed[number + 1]
        if is_same:
            found[place.span] = source.span[0]
    return found


def _gaps(text: str, places: list[Place]) -> list[Counter[str]]:
    """Return the words before the first of some masks, between each two, and after the last."""
    starts = [0, *(place.span[1] for place in places)]
    ends = [*(place.span[0] for place in places), len(text)]
    return [Counter(_WORD.findall(text[start:end])) for start, end in zip(starts, ends, strict=True)]


def _by_words(sources: list[Place], links: Mapping[int, str], places: list[Place]) -> dict[tuple[int, int], int]:
    """Find each mask by the words next to it."""
    found: dict[tuple[int, int], int] = {}
    claims = defaultdict(list)
    for place in places:
        same = [source for source in sources if _may_have_become(source, place)]
        candidates = _candidates(place, same) or _in_same_property(place, same)
        if len({links.get(source.span[0]) for source in candidates}) == 1:
            source = max(candidates, key=lambda source: _shared_words(place, source))
            claims[source.span[0]].append((_shared_words(place, source), place.span))
        elif ID_MASK.fullmatch(place.mask):  # the id names the target, wherever it stands
            mine = [source.span[0] for source in same if source.span[0] in links]
            if mine:
                found[place.span] = mine[0]
    for position in claims.keys() & links.keys():
        most = max(count for count, _ in claims[position])
        best = [span for count, span in claims[position] if count == most]
        if len(best) == 1:
            found[best[0]] = position
    return found


def _may_have_become(source: Place, place: Place) -> bool:
    """A mask that has lost its token, as when it was typed anew, is looked for only in its own property."""
    if source.token and source.key != place.key:
        return False
    return source.mask == place.mask


def places_in(text: str) -> list[Place]:
    """Return the masks of a text, in order."""
    words, masks = ["<start>"], []
    offset = 0
    items = read_header(decode(text.encode(errors="replace"))).properties.items
    keys = {number: item.key for item in items for number in range(item.first, item.end)}
    for number, line in enumerate(text.splitlines(keepends=True)):
        matches = list(_WORD.finditer(line))
        in_line = _WORD.findall(with_bare_masks(line))
        for column, match in enumerate(matches):
            if MASK.fullmatch(match[0]):
                span = (offset + match.start(), offset + match.end())
                masks.append((len(words) + column, span, in_line, column, keys.get(number), token_of(match[0])))
        words += in_line
        offset += len(line)
    words.append("<end>")
    places = []
    for at, span, in_line, column, key, token in masks:
        before = words[max(0, at - _CONTEXT_WORDS) : at][::-1]
        after = words[at + 1 : at + 1 + _CONTEXT_WORDS]
        places.append(Place(words[at], span, before, after, in_line, column, key, token))
    return places


def _candidates(place: Place, sources: list[Place]) -> list[Place]:
    """Return the masks that a mask may have been. Its own line counts first, and the lines around it break a tie."""
    if _plain_words(place):
        same_line = [source for source in sources if (source.line, source.column) == (place.line, place.column)]
        sources = same_line or _by_neighbours(place, sources) or _by_likeness(place, sources)
        if len(sources) <= 1:
            return sources
    before = _best(sources, lambda source: _run(place.before, source.before))
    after = _best(sources, lambda source: _run(place.after, source.after))
    return _agreed(before, after)


def _in_same_property(place: Place, sources: list[Place]) -> list[Place]:
    """A property may have been rewritten and moved, so that a mask in it has none of the words around it."""
    return [source for source in sources if place.key and source.key == place.key]


def _by_neighbours(place: Place, sources: list[Place]) -> list[Place]:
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


def _by_likeness(place: Place, sources: list[Place]) -> list[Place]:
    """Go by the line as a whole, if it has no other mask."""
    from rapidfuzz import fuzz

    def likeness(source: Place) -> float:
        if any(len(each.line) - len(_plain_words(each)) > 1 for each in (place, source)):
            return 0
        return fuzz.ratio(_plain_words(place), _plain_words(source), score_cutoff=_ALIKE_PERCENT)

    return _best(sources, likeness)


def _best(sources: list[Place], score: Callable[[Place], float]) -> list[Place]:
    scores = [score(source) for source in sources]
    most = max(scores, default=0)
    return [source for source, each in zip(sources, scores, strict=True) if each == most > 0]


def _agreed(one: list[Place], other: list[Place]) -> list[Place]:
    if one and other:
        return [source for source in one if source in other]
    return one or other


def _plain_words(place: Place) -> list[str]:
    return [word for word in place.line if not MASK.fullmatch(word)]


def _shared_words(place: Place, source: Place) -> tuple[bool, int]:
    """Say how well two masks match: by having the same line, and then by the words around them."""
    return place.line == source.line, _run(place.before, source.before) + _run(place.after, source.after)


def _run(one: list[str], other: list[str]) -> int:
    """Count the words with which both lists start."""
    count = 0
    while count < min(len(one), len(other)) and one[count] == other[count]:
        count += 1
    return count
