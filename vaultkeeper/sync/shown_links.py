"""A link to a hidden note that the remote shows already stays as it is: there, and not wherever else it is typed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Set
from functools import partial
from typing import NamedTuple

from vaultkeeper.sync.mask_forms import MASK, with_bare_masks
from vaultkeeper.sync.masked_links import has_shared_words
from vaultkeeper.vault.readable import mask_of
from vaultkeeper.vault.references import Mention, mentions_in


class _Spot(NamedTuple):
    """Where a link or a mask stands: in which note, and between which parts of its line."""

    path: str
    before: str
    after: str


class _Occurrence(NamedTuple):
    link: str
    mention: Mention
    spot: _Spot


def without_further_links(sent: Mapping[str, str], shared: Mapping[str, str], hidden: Set[str]) -> dict[str, str]:
    """Mask the links to `hidden` notes that the texts to be `sent` have beyond those of the `shared` ones."""
    masked = dict(sent)
    left = _occurrences(sent, hidden)
    if not left:
        return masked
    shown = _occurrences(shared, hidden)
    gone_masks = _spots_of_masks(shared) - _spots_of_masks(sent)
    further = []
    for link, occurrences in left.items():
        further += _further(occurrences, shown.get(link, []), gone_masks)
    for link, mention, (path, _, _) in sorted(further, key=lambda each: each.mention.start, reverse=True):
        mask = mask_of(link, mention, keep_words=has_shared_words(link, mention, shared.values()))
        masked[path] = masked[path][: mention.start] + mask + masked[path][mention.end :]
    return masked


def _occurrences(texts: Mapping[str, str], hidden: Set[str]) -> dict[str, list[_Occurrence]]:
    found = defaultdict(list)
    for path, text in texts.items():
        for mention in mentions_in(text):
            link = text[mention.start : mention.end]
            if not hidden.isdisjoint(mention.keys) and not MASK.search(link):
                found[link].append(_Occurrence(link, mention, _spot(path, text, mention.start, mention.end)))
    return found


def _spots_of_masks(texts: Mapping[str, str]) -> Counter[_Spot]:
    return Counter(_spot(path, text, *mask.span()) for path, text in texts.items() for mask in MASK.finditer(text))


def _spot(path: str, text: str, start: int, end: int) -> _Spot:
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end)
    if line_end < 0:
        line_end = len(text)
    return _Spot(path, with_bare_masks(text[line_start:start]), with_bare_masks(text[end:line_end]))


def _further(mine: list[_Occurrence], shown: list[_Occurrence], gone_masks: Collection[_Spot]) -> list[_Occurrence]:
    """Return the occurrences of one link that were masks, and of the rest those that exceed the ones shown."""
    shown_spots = {each.spot for each in shown}
    were_masks, others = [], []
    for each in mine:
        if _best_likeness(each.spot, gone_masks) > _best_likeness(each.spot, shown_spots):
            were_masks.append(each)
        else:
            others.append(each)
    if len(others) <= len(shown):
        return were_masks
    for each in shown:
        others.remove(max(others, key=partial(_nearness, each)))
    return were_masks + others


def _best_likeness(spot: _Spot, others: Collection[_Spot]) -> tuple[float, bool]:
    return max((_likeness(spot, other) for other in others), default=(0, False))


def _nearness(one: _Occurrence, other: _Occurrence) -> tuple[float, bool, int]:
    return (*_likeness(one.spot, other.spot), -abs(one.mention.start - other.mention.start))


def _likeness(one: _Spot, other: _Spot) -> tuple[float, bool]:
    from rapidfuzz import fuzz

    return fuzz.ratio(f"{one.before}\n{one.after}", f"{other.before}\n{other.after}"), one.path == other.path
