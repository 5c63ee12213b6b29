"""Weighing what speaks for a note: its words, its meaning, and being a memory."""

import math
from typing import NamedTuple

from vaultkeeper.search.terms import Term

MEMORY_FACTOR = 1.75
"""Among a vault's thousands of passages some are close by chance. Memories are few, and were saved to be found."""
LEAST_LIKENESS = 0.14
"""Below this, meaning says nothing for a note."""

_MOST_TELLING_WORDS = 10  # of a pasted text, no note has more
_STRONG_LIKENESS = 0.4  # the closest note gets the whole share of meaning only if it is this close
_LIKENESS_A_MATCH = 0.2  # what notes with vectors tend to have, for a keyword score of the question's own weight
_MOST_GUESSED_LIKENESS = 0.8
_LEAST_SHARE_OF_CLOSEST = 0.5
_LEAST_SHARE_OF_WORDS = 0.2
_SURE_LIKENESS = 0.35
_SURE_LIKENESS_AMONG_MANY = 0.45  # for a note of the vault that has none of the words
_SURE_SHARE_OF_WORDS = 0.4


class _Kind(NamedTuple):
    """How notes of some length in words are weighed.

    Keywords get their whole share only for a score of `full_match` times the question's weight.
    """

    length: int
    full_match: float
    meaning_share: float


# A short note seldom has a question's very words, so having one proves little; and one vector says all that it means.
_SHORT = _Kind(length=50, full_match=2, meaning_share=0.55)
_LONG = _Kind(length=500, full_match=0.5, meaning_share=0.47)


class Evidence(NamedTuple):
    """What speaks for one note.

    `keyword` is its score by words, and `held` the weight of the question's words that it has. `likeness` is None
    if it has no vector. It `is_named` if the question is its title, alias or id. `factor` is for its project.
    """

    keyword: float
    held: float
    likeness: float | None
    length: int
    is_named: bool
    is_memory: bool
    factor: float


class Scales:
    """Weighs evidence for one question. With `alone`, only meaning counts."""

    def __init__(self, terms: list[Term], *, alone: bool) -> None:
        self._alone = alone
        self._weight = _weight_of(terms)
        self._known_weight = _weight_of([term for term in terms if term.notes])

    def blend(self, notes: list[Evidence]) -> list[tuple[float, float]]:
        """Return what keywords and meaning each add to every note's score."""
        likenesses = list(map(self._likeness, notes))
        best_keyword = max((note.keyword for note in notes), default=0)
        best_likeness = max([_STRONG_LIKENESS, *likenesses])
        parts = []
        for note, likeness in zip(notes, likenesses, strict=True):
            kind = self._kind_of(note)
            words = note.keyword / max(best_keyword, kind.full_match * self._weight)
            meaning = note.factor * likeness / best_likeness
            if note.is_memory:
                meaning *= MEMORY_FACTOR
            parts.append(((1 - kind.meaning_share) * words, kind.meaning_share * meaning))
        return parts

    def is_idle(self, note: Evidence, closest: float) -> bool:
        """Tell whether a note has nothing for it: at most a stray word, and a meaning that is known to be far.

        That is far in itself, or beside the likeness of the `closest` note.
        """
        if note.likeness is None or note.is_named:
            return not note.keyword
        is_far = note.likeness < max(LEAST_LIKENESS, _LEAST_SHARE_OF_CLOSEST * closest)
        return is_far and note.held < _LEAST_SHARE_OF_WORDS * self._known_weight

    def is_weak(self, note: Evidence) -> bool:
        """Tell whether neither its words nor its meaning are close enough to take a note for the answer."""
        if note.is_named or note.held >= _SURE_SHARE_OF_WORDS * self._weight:
            return False
        if note.is_memory or note.held:
            return (note.likeness or 0) < _SURE_LIKENESS
        return (note.likeness or 0) < _SURE_LIKENESS_AMONG_MANY

    def _likeness(self, note: Evidence) -> float:
        """Guess it for a note with no vector, so that being embedded first is neither a gain nor a loss."""
        if note.is_named:
            return 1
        if note.likeness is None:
            return min(_MOST_GUESSED_LIKENESS, _LIKENESS_A_MATCH * note.keyword / self._weight)
        return max(note.likeness, 0)

    def _kind_of(self, note: Evidence) -> _Kind:
        """Return the weights for a note's length, which lie between those for short and for long ones."""
        if self._alone:
            return _SHORT._replace(meaning_share=1)
        length = min(max(note.length, _SHORT.length), _LONG.length)
        way = math.log(length / _SHORT.length, _LONG.length / _SHORT.length)
        full_match = _SHORT.full_match + way * (_LONG.full_match - _SHORT.full_match)
        meaning_share = _SHORT.meaning_share + way * (_LONG.meaning_share - _SHORT.meaning_share)
        return _Kind(length, full_match, meaning_share)


def _weight_of(terms: list[Term]) -> float:
    weights = sorted((term.weight for term in terms), reverse=True)
    return sum(weights[:_MOST_TELLING_WORDS]) or 1
