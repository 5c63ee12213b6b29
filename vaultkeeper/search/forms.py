"""The indexed words that can stand for a query's word: other endings, other accents, and repairs of a typo."""

import json
import os
from typing import NamedTuple

import Stemmer

from vaultkeeper.index.characters import WITHOUT_MARKS
from vaultkeeper.index.languages import ENGLISH, LANGUAGES, UNKNOWN, script_language
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.words import is_unspaced, unaccented
from vaultkeeper.search.irregular import irregular_forms
from vaultkeeper.system.patterns import lazy_pattern

_ARABIC_ENDING = lazy_pattern(r"(?<=...)(?:ات|ون|ين|ان|ها|هم|نا|يه|تين|تان|ه|ي|ا)$")
_COMPOUNDING = ("german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian")
_OTHER_ACCENTS = 0.9
_OTHER_ENDING = 0.8
_MOST_COMPLETIONS = 1000
_FIRST_WITH_VOWEL_SIGNS = "\u0700"


class Form(NamedTuple):
    """How much one occurrence counts. With `languages`, it counts only in notes written in one of them."""

    weight: float
    languages: frozenset[int] | None = None


class Vocabulary:
    """The words of some vaults, for one query."""

    def __init__(self, snapshots: list[Snapshot], language: int) -> None:
        self._snapshots = snapshots
        self._english = Stemmer.Stemmer("english", 0)
        self._everywhere = {ENGLISH, language}
        self._latin = [
            number
            for number in range(1, len(LANGUAGES))
            if number in self._everywhere or any(number in snapshot.state.languages for snapshot in snapshots)
        ]

    def forms(self, word: str) -> dict[str, Form]:
        """Return the word and those that differ from it only in accents or ending."""
        if is_unspaced(word):
            return {word: Form(1)}
        plain = unaccented(word)
        spellings = self._select("plain = ?", plain)
        found = dict.fromkeys(spellings, Form(_OTHER_ACCENTS)) | {word: Form(1)}
        if len(word) < 2 or any(map(str.isdigit, word)):
            return found
        by_script = script_language(word)
        languages = self._latin
        if by_script:
            languages = [by_script]
        for language in languages:
            counts_everywhere = by_script or language in self._everywhere
            for other in self._same_stem(word, spellings, language):
                known = found.get(other, Form(_OTHER_ENDING, frozenset({UNKNOWN})))
                if known.languages is None:
                    continue
                if counts_everywhere:
                    found[other] = Form(_OTHER_ENDING)
                else:
                    found[other] = Form(_OTHER_ENDING, known.languages | {language})
        irregular = irregular_forms([word, *self._english.stemWords([word])])
        return dict.fromkeys(irregular, Form(_OTHER_ENDING)) | found

    def among(self, words: list[str]) -> set[str]:
        """Return those of some words that are in the index."""
        if not words:
            return set()
        plain = json.dumps(list(map(unaccented, words)))
        return set(self._select("plain IN (SELECT value FROM json_each(?))", plain)).intersection(words)

    def english_stem(self, word: str) -> str:
        """Return a word without its English ending."""
        return str(self._english.stemWords([word])[0])

    def repairs(self, word: str) -> list[list[str]]:
        """Return what a word that no note has may have meant, in groups from likeliest to least."""
        plain = unaccented(word)
        if not plain or is_unspaced(word) or any(map(str.isdigit, word)):
            return []
        other_vowels = self._with_other_vowel_signs(plain)
        if len(plain) < 4:
            return [other_vowels]
        one_slip, two_slips = self._misspelled(plain)
        completions = self._starting_with(plain)
        if len(completions) > _MOST_COMPLETIONS:
            completions = []
        groups = [other_vowels, one_slip, completions, two_slips]
        if len(plain) > 4 and any(LANGUAGES[language].stemmer in _COMPOUNDING for language in self._latin):
            groups.insert(0, self._select("substr(plain, ?) = ?", -len(plain), plain))  # Pumpe in Wärmepumpe
        return groups

    def _with_other_vowel_signs(self, plain: str) -> list[str]:
        """Return the words that have the same letters, whatever their marks."""
        if plain < _FIRST_WITH_VOWEL_SIGNS:
            return []
        letters = plain.translate(WITHOUT_MARKS)
        others = self._starting_with(plain[0])
        return [other for other in others if unaccented(other).translate(WITHOUT_MARKS) == letters]

    def _misspelled(self, plain: str) -> tuple[list[str], list[str]]:
        """Return the words that are one slip away and, for a long word, those that are two away."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        slips = 1
        if len(plain) >= 8:
            slips = 2
        similar = self._select("length(plain) BETWEEN ? AND ?", len(plain) - slips, len(plain) + slips, column="plain")
        one_slip: list[str] = []
        two_slips: list[str] = []
        for other, distance, _ in process.extract(plain, similar, scorer=OSA.distance, score_cutoff=slips, limit=None):
            if not _is_likely_slip(plain, other):
                continue
            if distance <= 1:
                one_slip += self._select("plain = ?", other)
            else:
                two_slips += self._select("plain = ?", other)
        return one_slip, two_slips

    def _same_stem(self, word: str, spellings: list[str], language: int) -> list[str]:
        if not (name := LANGUAGES[language].stemmer):
            return []
        stem_words = _arabic_stems if name == "arabic" else Stemmer.Stemmer(name, 0).stemWords
        # Typed without its accents, a word may not stem as its proper spelling does.
        stems = {unaccented(stem) for stem in stem_words([word, *spellings])}
        # A stem's last letter may differ from the word's, as in happy and happi.
        shortest = min(stems, key=len)
        start = os.path.commonprefix([unaccented(word), shortest[: max(3, len(shortest) - 1)]])  # noqa: RUF071
        if len(start) < 2:
            return []
        candidates = self._starting_with(start)
        return [
            other
            for other, stem in zip(candidates, stem_words(candidates), strict=True)
            if stem in stems or (not stem.isascii() and unaccented(stem) in stems)
        ]

    def _starting_with(self, start: str) -> list[str]:
        return self._select("plain >= ? AND plain < ?", start, f"{start}\U0010ffff")

    def _select(self, condition: str, *parameters: object, column: str = "word") -> list[str]:
        statement = f"SELECT group_concat({column}, char(10)) FROM words WHERE {condition}"
        texts = (snapshot.column(statement, parameters)[0] for snapshot in self._snapshots)
        return [word for text in texts if text for word in text.split("\n")]


def _arabic_stems(words: list[str]) -> list[str]:
    """Strip one ending. Snowball's stemmer needs the article, which the index has already set apart."""
    return [_ARABIC_ENDING.sub("", unaccented(word)) for word in words]


def _is_likely_slip(typed: str, other: str) -> bool:
    """Short words have many neighbours that are other words: kiln and kill, pump and jump."""
    if any(map(str.isdigit, other)):
        return False
    if sorted(typed) == sorted(other) or len(typed) > 6:
        return True
    return typed[0] == other[0] and (len(typed) > 4 or len(other) > 4)
