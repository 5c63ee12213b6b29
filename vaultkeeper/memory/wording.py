"""Whether two wordings say the same thing, or differ in something that matters.

A sentence model cannot tell that alone: to it, "on Mondays" is closer to "on Fridays" than "prod" is to "production".
"""

import re
from collections.abc import Iterable, Set
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from vaultkeeper.index.signatures import Signature, sentences_of, signature_of
from vaultkeeper.index.words import is_unspaced
from vaultkeeper.memory.letter_case import spell_code_differently
from vaultkeeper.memory.word_order import exchanges_roles

REPEAT = 0.7
"""The share of words in common from which two texts that do not differ otherwise say the same."""
_REPEAT_WITH_MORE = 0.5
MOST_TIMES_AS_LONG = 2 / _REPEAT_WITH_MORE - 1
"""How many times the other's words one of two texts can have, and still repeat it."""
_LEAST_ABBREVIATION = 3
_LEAST_WORD_IN_FULL = 7  # vitest is no long form of vite
_MOST_WORDS_SWAPPED = 2
# Words of which one may stand for another. An abbreviation that is the start of its word needs no entry.
_SYNONYMS = (
    "database db",
    "kubernetes k8s",
    "javascript js",
    "typescript ts",
    "directory folder",
    "delete remove erase",
    "deploy ship release",
    "run execute",
    "begin start",
    "need require must",
    "store keep kept hold held live",
    "fast quick",
    "big large",
)
# Words of which one rules out the others.
_ALTERNATIVES = (
    "before after",
    "above below",
    "over under",
    "first last",
    "more less",
    "minimum maximum",
    "public private",
    "allow deny forbid",
    "required optional",
    "read write",
    "include exclude",
    "sync async",
    "local remote",
    "fast slow",
    "big small",
    "high low",
    "old new",
    "start stop",
    "add remove",
    "keep clear",
    "pass fail",
    "single double",
    "manually automatically",
    "client server",
    "java javascript typescript",
    "production staging development",
    "second minute hour night day week month year",
    "hourly nightly daily weekly monthly yearly",
    "monday tuesday wednesday thursday friday saturday sunday",
)
_WORDS_THAT_SAY_LITTLE = "use go make get take always every please"
_WORDS_THAT_ORDER = "before after above below over under instead"
_PARALLEL_SUBJECTS = "production staging development frontend backend client server android ios linux windows macos"
_WORDS_THAT_NARROW = "only except unless"
_OPENERS = ("the", "our", "we", "it", "this", "always", "please")
WORD_LISTS = (_SYNONYMS, _WORDS_THAT_SAY_LITTLE)
"""What `word_starts` depends on."""


class Difference(NamedTuple):
    """A new wording and an old one, in which synonyms and abbreviations have been given one spelling."""

    new: Signature
    old: Signature

    @classmethod
    def between(cls, new: Signature, old: Signature) -> "Difference":
        """Compare two signatures."""
        new, old = _respelled(new, _usual_words()), _respelled(old, _usual_words())
        in_full = _abbreviations(new.words - old.words, old.words - new.words)
        return cls(_respelled(new, in_full), _respelled(old, in_full))

    @property
    def removed(self) -> frozenset[str]:
        """The telling words that only the old one has."""
        return _only_in(self.old, self.new)

    @property
    def added(self) -> frozenset[str]:
        """The telling words that only the new one has."""
        return _only_in(self.new, self.old)

    def is_a_repeat(self) -> bool:
        """Tell whether the words alone show that the new one says the same: it only adds a few, or drops a few."""
        if self.added and self.removed:
            return False
        likeness = self.new.likeness(self.old)
        has_every_word = len(self.old.words) >= 3 and not self.removed
        is_alike = likeness >= REPEAT or (has_every_word and likeness >= _REPEAT_WITH_MORE)
        return is_alike and not self.is_a_change()

    def is_a_change(self) -> bool:
        """Tell whether the words alone show that the new one says something else, however close the two are."""
        if self.new.corrects(self.old) or self.added & _listed_words(_WORDS_THAT_NARROW):
            return True
        return (
            _are_alternatives(self.old.words, self.added)
            or self._has_a_word_in_the_place_of_another()
            or self._swaps_two_words()
            or self._turns_around()
        )

    def is_parallel(self) -> bool:
        """Tell whether they say the like of two things: "Alice owns billing" and "Bob owns search".

        A changed fact differs in one place. These differ in two, or open with two of a kind, as staging and production.
        """
        if self.new.denies() != self.old.denies():
            return False
        steps = SequenceMatcher(None, self.old.stems, self.new.stems, autojunk=False).get_opcodes()
        changes = [(self.old.stems[a:b], self.new.stems[c:d]) for step, a, b, c, d in steps if step != "equal"]
        swaps = [(old, new) for old, new in changes if old and new]
        if not swaps or any(len(stems) > _MOST_WORDS_SWAPPED for change in changes for stems in change):
            return False
        subjects = _listed_words(_PARALLEL_SUBJECTS)
        opens_with_another = steps[0][0] == "replace" and {self.old.stems[0], self.new.stems[0]} <= subjects
        return len(swaps) == 2 or opens_with_another

    def _has_a_word_in_the_place_of_another(self) -> bool:
        shared = self.new.words & self.old.words
        return not _places(self.new, self.added, shared).isdisjoint(_places(self.old, self.removed, shared))

    def _swaps_two_words(self) -> bool:
        """As in "billing calls the ledger" and "the ledger calls billing"."""
        if sorted(self.new.stems) != sorted(self.old.stems):
            return False
        moved = [at for at, stem in enumerate(self.new.stems) if stem != self.old.stems[at]]
        return len(moved) == 2 and len(self.new.stems) > 2

    def _turns_around(self) -> bool:
        """As in "migrate before deploying" and "deploy before migrating"."""
        for pivot in _listed_words(_WORDS_THAT_ORDER) & self.new.words & self.old.words:
            old_left, old_right = _sides(self.old, pivot)
            new_left, new_right = _sides(self.new, pivot)
            if old_left & new_right and old_right & new_left:
                return True
        return False


def says_otherwise(text: str, said: str) -> bool:
    """Tell whether a text differs from what was `said` in something that signatures leave out.

    That is the letter case of code, a name of one letter, and the roles that the order of words gives.
    """
    if spell_code_differently(said, text):
        return True
    ours, theirs = _letter_names(text), _letter_names(said)
    if ours - theirs and theirs - ours:
        return True
    return exchanges_roles(sentences_of(text), sentences_of(said))


def _letter_names(text: str) -> set[str]:
    return set(re.findall(r"(?<=\w )[A-Z]\b", text))


def differ_in_a_name_or_value(one: str, other: str) -> bool:
    """Tell whether each text has a name or a value that the other lacks.

    It goes by their spelling, since stems do not tell Christina from Christine, C++ from C#, 5 from -5, or -d from -D.
    """
    if spell_code_differently(one, other):
        return True
    ours, theirs = _terms(one), _terms(other)
    only_ours = [term for form, term in ours.items() if form not in theirs]
    only_theirs = [term for form, term in theirs.items() if form not in ours]
    return any(map(_is_name_or_value, only_ours)) and any(map(_is_name_or_value, only_theirs))


def _terms(text: str) -> dict[str, str]:
    """Return a text's words with the signs in them, by a form that has no capitals and no plural."""
    terms = (term.rstrip(".:!?") for term in re.findall(r"[^\s,;()\[\]\"'`*]+", text))
    return {term.lower().removesuffix("s"): term for term in terms if term and term.lower() not in _OPENERS}


def _is_name_or_value(term: str) -> bool:
    return term != term.lower() or not term.isalpha()


def telling_words(text: str) -> frozenset[str]:
    """Return a text's words as a Difference spells them."""
    return _respelled(Signature.read(signature_of(text)), _usual_words()).words


_listed_words = cache(telling_words)


def word_starts(signature: Signature) -> tuple[set[str], set[str]]:
    """Return the starts of a text's telling words, and of all its words. Words that can count as one start alike."""
    usual = _respelled(signature, _usual_words())
    telling = _only_in(usual, Signature.read(""))
    return {word[:_LEAST_ABBREVIATION] for word in telling}, {word[:_LEAST_ABBREVIATION] for word in usual.words}


def _sides(signature: Signature, pivot: str) -> tuple[set[str], set[str]]:
    at = signature.stems.index(pivot)
    return set(signature.stems[:at]), set(signature.stems[at + 1 :])


def _only_in(one: Signature, other: Signature) -> frozenset[str]:
    """In a script without spaces, single characters count: adding one breaks a pair of them, and removes nothing."""
    words = one.words - other.words - _listed_words(_WORDS_THAT_SAY_LITTLE)
    return frozenset(word for word in words if len(word) == 1 or not is_unspaced(word))


def _are_alternatives(ours: Set[str], theirs: Set[str]) -> bool:
    return any(ours & group and theirs & group for group in map(_listed_words, _ALTERNATIVES))


def _places(signature: Signature, words: frozenset[str], shared: frozenset[str]) -> set[tuple[str, str]]:
    """Return where some words stand: after or before which of the `shared` words."""
    places = set()
    for first, second in zip(signature.stems, signature.stems[1:], strict=False):
        if first in shared and second in words:
            places.add(("after", first))
        if first in words and second in shared:
            places.add(("before", second))
    return places


def _abbreviations(ours: Iterable[str], theirs: frozenset[str]) -> dict[str, str]:
    """Return, for each word of one side that is the start of a word of the other, that longer word."""
    in_full = {}
    for one in sorted(filter(str.isalpha, ours)):
        for other in sorted(word for word in theirs if word.isalpha() and word[0] == one[0]):
            short, long = sorted((one, other), key=len)
            is_cut_short = len(short) >= _LEAST_ABBREVIATION and len(long) >= _LEAST_WORD_IN_FULL
            if is_cut_short and long.startswith(short) and not _are_alternatives({short}, {long}):
                in_full[short] = long
    return in_full


def _respelled(signature: Signature, spellings: dict[str, str]) -> Signature:
    if signature.words.isdisjoint(spellings):
        return signature
    return Signature.read(" ".join(spellings.get(stem, stem) for stem in signature.stems))


@cache
def _usual_words() -> dict[str, str]:
    """Return the first of each group of synonyms, by each of the group."""
    groups = [signature_of(group).split() for group in _SYNONYMS]
    return {stem: group[0] for group in groups for stem in group}
