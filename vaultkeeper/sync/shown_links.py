"""A link to a hidden note that the remote shows already stays as it is: there, and not wherever else it is typed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Set
from typing import NamedTuple

from vaultkeeper.sync.mask_forms import MASK
from vaultkeeper.sync.masked_links import has_shared_words
from vaultkeeper.vault.readable import mask_of
from vaultkeeper.vault.references import Mention, mentions_in


class _Occurrence(NamedTuple):
    """A link in the note at `path`. `line` is its line, less the link itself."""

    path: str
    link: str
    mention: Mention
    line: tuple[str, str]


def without_further_links(sent: Mapping[str, str], shared: Mapping[str, str], hidden: Set[str]) -> dict[str, str]:
    """Mask the links to `hidden` notes that the texts to be `sent` have beyond those of the `shared` ones."""
    left, shown = _occurrences(sent, hidden), {}
    if left:
        shown = _occurrences(shared, hidden)
    further = []
    for link, occurrences in left.items():
        further += _further(occurrences, shown.get(link, []), shared)
    masked = dict(sent)
    for path, link, mention, _ in sorted(further, key=lambda each: each.mention.start, reverse=True):
        mask = mask_of(link, mention, keep_words=has_shared_words(link, mention, shared.values()))
        masked[path] = masked[path][: mention.start] + mask + masked[path][mention.end :]
    return masked


def _occurrences(texts: Mapping[str, str], hidden: Set[str]) -> dict[str, list[_Occurrence]]:
    found = defaultdict(list)
    for path, text in texts.items():
        for mention in mentions_in(text):
            link = text[mention.start : mention.end]
            if not hidden.isdisjoint(mention.keys) and not MASK.search(link):
                found[link].append(_Occurrence(path, link, mention, _line_around(text, mention.start, mention.end)))
    return found


def _line_around(text: str, start: int, end: int) -> tuple[str, str]:
    line_end = text.find("\n", end)
    if line_end < 0:
        line_end = len(text)
    return text[text.rfind("\n", 0, start) + 1 : start], text[end:line_end]


def _further(mine: list[_Occurrence], shown: Collection[_Occurrence], shared: Mapping[str, str]) -> list[_Occurrence]:
    """Return the occurrences of one link that the remote has as masks, or that are not the likeliest of those shown."""
    as_shown = {(each.path, each.line) for each in shown}
    as_masks = set()
    for path in {each.path for each in mine} & shared.keys():
        as_masks |= {(path, _line_around(shared[path], *mask.span())) for mask in MASK.finditer(shared[path])}
    as_masks -= as_shown
    were_masked = [each for each in mine if (each.path, each.line) in as_masks]
    others = [each for each in mine if (each.path, each.line) not in as_masks]
    if len(others) <= len(shown):
        return were_masked
    for each in shown:
        others.remove(_likeliest(others, each))
    return were_masked + others


def _likeliest(candidates: list[_Occurrence], shown: _Occurrence) -> _Occurrence:
    from rapidfuzz import fuzz

    def likeness(candidate: _Occurrence) -> tuple[bool, float, int]:
        of_lines = sum(map(fuzz.ratio, candidate.line, shown.line))
        return candidate.path == shown.path, of_lines, -abs(candidate.mention.start - shown.mention.start)

    return max(candidates, key=likeness)
