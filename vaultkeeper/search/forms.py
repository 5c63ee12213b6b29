"""The indexed words that can stand for a query's word: other endings, other accents, and repairs of a typo."""

import os
import re
from typing import NamedTuple

import Stemmer

from vaultkeeper.index.languages import ENGLISH, LANGUAGES, UNKNOWN, script_language
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.words import is_unspaced, unaccented
from vaultkeeper.search.irregular import irregular_forms

_ARABIC_ENDING = re.compile(r"(?<=...)(?:ات|ون|ين|ان|ها|هم|نا|يه|تين|تان|ه|ي|ا)$")
_COMPOUNDING = ("german", "dutch", "swedish", "danish", "norwegian", "finnish", "hungarian")
_OTHER_ACCENTS = 0.9
_OTHER_ENDING = 0.8
_MOST_COMPLETIONS = 20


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
        for language in [by_script] if by_script else self._latin:
            for other in self._same_stem(word, spellings, language):
                known = found.get(other, Form(_OTHER_ENDING, frozenset({UNKNOWN})))
                if known.languages is not None:
                    everywhere = by_script or language in self._everywhere
                    found[other] = Form(_OTHER_ENDING, None if everywhere else known.languages | {language})
        return dict.fromkeys(irregular_forms([word, *self._english.stemWords([word])]), Form(_OTHER_ENDING)) | found

    def repairs(self, word: str) -> list[list[str]]:
        """Return what a word that no note has may have meant, in groups from likeliest to least."""
        plain = unaccented(word)
        if len(plain) < 4 or is_unspaced(word) or any(map(str.isdigit, word)):
            return []
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        slips = 1 if len(plain) < 8 else 2
        similar = self._select("length(plain) BETWEEN ? AND ?", len(plain) - slips, len(plain) + slips, column="plain")
        groups: list[list[str]] = [[], [], []]
        for other, distance, _ in process.extract(plain, similar, scorer=OSA.distance, score_cutoff=slips, limit=None):
            if _is_likely_slip(plain, other):
                groups[0 if distance <= 1 else 2] += self._select("plain = ?", other)
        groups[1] = self._starting_with(plain)
        groups[1] = groups[1] if len(groups[1]) <= 50 * _MOST_COMPLETIONS else []
        if len(plain) > 4 and any(LANGUAGES[language].stemmer in _COMPOUNDING for language in self._latin):
            groups.insert(0, self._select("substr(plain, ?) = ?", -len(plain), plain))  # Pumpe in Wärmepumpe
        return groups

    def _same_stem(self, word: str, spellings: list[str], language: int) -> list[str]:
        if not (name := LANGUAGES[language].stemmer):
            return []
        stem_words = _arabic_stems if name == "arabic" else Stemmer.Stemmer(name, 0).stemWords
        # Typed without its accents, a word may not stem as its proper spelling does.
        stems = {unaccented(stem) for stem in stem_words([word, *spellings])}
        # A stem's last letter may differ from the word's, as in happy and happi.
        shortest = min(stems, key=len)
        start = os.path.commonprefix([unaccented(word), shortest[: max(3, len(shortest) - 1)]])  # noqa: RUF071
        candidates = self._starting_with(start) if len(start) > 1 else []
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
