"""What a memory says, cut down so far that two wordings of it can be compared."""

from itertools import chain, pairwise
from typing import NamedTuple

from vaultkeeper.index.languages import ENGLISH, LANGUAGES, latin_language, script_language
from vaultkeeper.index.words import is_unspaced, unaccented, words
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.end_labels import without_end_label

_MOST_CHARACTERS = 4000
_NOT = "!"
_SENTENCE_END = "|"
_NEGATIONS = frozenset(
    """not no never none nor neither without cannot cant dont doesnt didnt isnt arent wasnt werent wont shouldnt
    mustnt hasnt havent couldnt avoid false off disable disabled nicht kein keine nie niemals ohne pas jamais sans
    nunca sin nao non mai senza niet geen nooit не нет никогда без 不 没 别 ない 안 못""".split()  # noqa: SIM905
)
_FILLERS = frozenset({"ever", "all", "note", "remember", "currently", "now", "still", "true", "enable", "enabled"})
_NUMBERS = {
    word: str(number)
    for number, word in enumerate("zero one two three four five six seven eight nine ten eleven twelve".split())  # noqa: SIM905
}
_ENDING = lazy_pattern(r"(?<=\w\w)(?:ie[sd]|y?(?:ing|ed)|[ye]s?|(?<!s)s)$")
_STEM_LETTERS = 7
_BETWEEN_SENTENCES = lazy_pattern(r"(?<=[.!?;])\s+|[。！？\n]")
_WORDS_OF_CHANGE = lazy_pattern(
    r"(?i)\b(?:now|nowadays|no longer|any ?more|as of|going forward|henceforth|(?:is|are) gone|t(?:ook|aken|akes) over"
    r"|switched|migrated|moved|replaced|changed|renamed|dropped|removed|retired|reverted|stopped"
    r"|raised|lowered|increased|reduced|upgraded)\b"
)


def tells_of_a_change(text: str) -> bool:
    """Tell whether an English text says that something used to be otherwise, as with "now" or "no longer"."""
    return bool(_WORDS_OF_CHANGE.search(text, 0, _MOST_CHARACTERS))


def signature_of(text: str) -> str:
    """Return a text's telling words as rough stems, in order, with marks for negations and sentence ends."""
    sentences = sentences_of(without_end_label(text))
    language = latin_language(set(chain.from_iterable(sentences))) or ENGLISH
    stems: list[str] = []
    for sentence in sentences:
        for word in sentence:
            plain = unaccented(word)
            function_words = LANGUAGES[script_language(word) or language].function_words
            if plain in _NEGATIONS:
                stems.append(_NOT)
            elif word not in function_words and plain not in _FILLERS:
                stems.append(_rough_stem(plain))
        if stems and stems[-1] != _SENTENCE_END:
            stems.append(_SENTENCE_END)
    return " ".join(stems[:-1])  # the last sentence needs no mark


def stems_by_sentence(line: str) -> list[list[str]]:
    """Return the rough stems of each sentence that has any. They do not depend on the text around it."""
    passed_over = LANGUAGES[ENGLISH].function_words
    sentences = (map(unaccented, words(sentence)) for sentence in _BETWEEN_SENTENCES.split(line))
    stems = ([_rough_stem(word) for word in sentence if word not in passed_over] for sentence in sentences)
    return list(filter(None, stems))


def sentences_of(text: str) -> list[list[str]]:
    """Return the words of each sentence in the start of a text."""
    return [list(words(sentence)) for sentence in _BETWEEN_SENTENCES.split(text[:_MOST_CHARACTERS])]


def _rough_stem(word: str) -> str:
    """Return a number word as digits, and any other word of letters without its ending."""
    if word in _NUMBERS:
        return _NUMBERS[word]
    if word.isalpha() and not is_unspaced(word):
        return _ENDING.sub("", word)[:_STEM_LETTERS]
    return word


class Signature(NamedTuple):
    """A text's stems in order, and as a set without the marks."""

    stems: list[str]
    words: frozenset[str]

    @classmethod
    def read(cls, signature: str) -> "Signature":
        """Parse the text that `signature_of` returned."""
        stems = signature.split()
        return cls(stems, frozenset(stems) - {_NOT, _SENTENCE_END})

    def likeness(self, other: "Signature") -> float:
        """Return the share of words in common, from 0 to 1."""
        return 2 * len(self.words & other.words) / (len(self.words) + len(other.words) or 1)

    def sentences(self) -> "list[Signature]":
        """Return the signature of each sentence."""
        return [Signature.read(part) for part in " ".join(self.stems).split(_SENTENCE_END)]

    def corrects(self, other: "Signature") -> bool:
        """Tell whether it changes one of the other's numbers, or denies something else than the other does."""
        ours, theirs = self._numbers(), other._numbers()
        dropped = not set(theirs) <= set(ours)
        reordered = ours != theirs and sorted(ours) == sorted(theirs)
        if dropped or reordered:
            return True
        denied, their_denied = self._denied(), other._denied()
        swapped = denied.isdisjoint(their_denied) and denied & other.words and their_denied & self.words
        return bool(denied) != bool(their_denied) or bool(swapped)

    def denies(self) -> bool:
        """Tell whether it has a negation."""
        return _NOT in self.stems

    def contains(self, other: "Signature") -> bool:
        """Tell whether it has all the other's stems, in their order."""
        rest = iter(self.stems)
        return all(stem in rest for stem in other.stems if stem != _SENTENCE_END)

    def _numbers(self) -> list[str]:
        """Return the stems that have a digit in them, in order."""
        return [stem for stem in self.stems if any(map(str.isdigit, stem))]

    def _denied(self) -> set[str]:
        """Return the stem after each negation, which is empty for a negation at the very end."""
        return {following for stem, following in pairwise([*self.stems, ""]) if stem == _NOT}
