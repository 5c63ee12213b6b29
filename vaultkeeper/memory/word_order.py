"""Whether two texts give the same words other roles, as "billing calls the ledger" and "the ledger calls billing" do.

Moving a phrase changes no role: "on Fridays we deploy". Two phrases that change sides around a third do.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern

_PASSIVE = lazy_pattern(r"\b(?:is|are|was|were|be|been) (\w+) by\b")
_CONJUNCTIONS = frozenset({"and", "or"})
_PREPOSITIONS = frozenset({"at", "by", "during", "for", "from", "in", "into", "on", "to", "via", "with", "without"})


class _Phrase(NamedTuple):
    """Some words that have stayed together, and the `place` that the first of them had."""

    place: int
    words: list[str]

    @property
    def names_its_role(self) -> bool:
        """Whether it means the same wherever it stands, as "on Fridays" does."""
        return len(self.words) > 1 and self.words[0] in _PREPOSITIONS


def exchanges_roles(sentences: Sequence[list[str]], said: Sequence[list[str]]) -> bool:
    """Tell whether a sentence that was `said` has its roles exchanged in each of the `sentences` most like it."""
    for old in said:
        words = set(old)
        in_common = [len(words.intersection(new)) for new in sentences]
        most = max(in_common, default=0)
        closest = [new for new, count in zip(sentences, in_common, strict=True) if count == most]
        if most and all(_changes_sides(new, old) or _changes_voice(new, old) for new in closest):
            return True
    return False


def _changes_sides(new: list[str], old: list[str]) -> bool:
    if _passive_verbs(new) != _passive_verbs(old):  # then they must change sides to say the same
        return False
    phrases = _phrases(_shared_words(new, old), _shared_words(old, new))
    for first, middle, last in zip(phrases, phrases[1:], phrases[2:], strict=False):
        if not first.place > middle.place > last.place:
            continue
        is_equation = middle.words == ["is"] and len(phrases) == 3  # "the port is 5432" is as true the other way round
        is_list = not _CONJUNCTIONS.isdisjoint(middle.words)
        if not (is_equation or is_list or first.names_its_role or last.names_its_role):
            return True
    return False


def _phrases(new: list[str], old: list[str]) -> list[_Phrase]:
    """Cut a new order of some words into the runs that the old order has too."""
    places = {word: at for at, word in enumerate(_numbered(old))}
    phrases: list[_Phrase] = []
    for word, place in zip(new, map(places.__getitem__, _numbered(new)), strict=True):
        if phrases and phrases[-1].place + len(phrases[-1].words) == place:
            phrases[-1].words.append(word)
        else:
            phrases.append(_Phrase(place, [word]))
    return phrases


def _passive_verbs(sentence: list[str]) -> set[str]:
    return set(_PASSIVE.findall(" ".join(sentence)))


def _changes_voice(new: list[str], old: list[str]) -> bool:
    """As in "billing calls the ledger" and "billing is called by the ledger"."""
    verbs = _passive_verbs(new) ^ _passive_verbs(old)
    if len(verbs) != 1 or verbs <= set(new) & set(old):
        return False
    return _shared_words(new, old) == _shared_words(old, new)


def _shared_words(sentence: list[str], other: list[str]) -> list[str]:
    """Return the words that the other sentence has just as often, in order."""
    ours, theirs = Counter(sentence), Counter(other)
    return [word for word in sentence if word != "the" and ours[word] == theirs[word]]


def _numbered(words: list[str]) -> list[tuple[str, int]]:
    """Tell a word's second use from its first."""
    uses: Counter[str] = Counter()
    numbered = []
    for word in words:
        uses[word] += 1
        numbered.append((word, uses[word]))
    return numbered
