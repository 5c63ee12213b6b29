"""Whether two texts give the same words other roles, as "billing calls the ledger" and "the ledger calls billing" do.

Moving a phrase changes no role: "on Fridays we deploy". Two words that change sides around a third do.
"""

from collections import Counter
from collections.abc import Sequence

from vaultkeeper.system.patterns import lazy_pattern

_PASSIVE = lazy_pattern(r"\b(?:is|are|was|were|be|been) (\w+) by\b")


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
    ours, theirs = _shared_words(new, old), _shared_words(old, new)
    if _is_rotation(ours, theirs):
        return False
    # "The port is 5432" is as true the other way round.
    if "the" in new and "the" in old and _is_rotation(_without("is", ours), _without("is", theirs)):
        return False
    places = {word: at for at, word in enumerate(_numbered(theirs))}
    order = [places[word] for word in _numbered(ours)]
    return any(max(order[:at]) > order[at] > min(order[at + 1 :]) for at in range(1, len(order) - 1))


def _changes_voice(new: list[str], old: list[str]) -> bool:
    """As in "billing calls the ledger" and "billing is called by the ledger"."""
    verbs = set(_PASSIVE.findall(" ".join(new))) ^ set(_PASSIVE.findall(" ".join(old)))
    if len(verbs) != 1 or verbs <= set(new) & set(old):
        return False
    return _shared_words(new, old) == _shared_words(old, new)


def _shared_words(sentence: list[str], other: list[str]) -> list[str]:
    """Return the words that the other sentence has just as often, in order."""
    ours, theirs = Counter(sentence), Counter(other)
    return [word for word in _without("the", sentence) if ours[word] == theirs[word]]


def _without(unwanted: str, words: list[str]) -> list[str]:
    return [word for word in words if word != unwanted]


def _is_rotation(one: list[str], other: list[str]) -> bool:
    """Tell whether two orders of some words differ at most in that the end has been moved to the front."""
    return f" {' '.join(one)} " in f" {' '.join(other + other)} "


def _numbered(words: list[str]) -> list[tuple[str, int]]:
    """Tell a word's second use from its first."""
    uses: Counter[str] = Counter()
    numbered = []
    for word in words:
        uses[word] += 1
        numbered.append((word, uses[word]))
    return numbered
