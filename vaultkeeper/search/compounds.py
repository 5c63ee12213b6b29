"""Words that are written as one or as two: login and log in, backend and back end."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vaultkeeper.index.languages import ENGLISH, LANGUAGES
from vaultkeeper.index.words import is_unspaced
from vaultkeeper.search.forms import Vocabulary
from vaultkeeper.search.query import Query

_PARTICLES = frozenset({"in", "on", "up", "out", "off", "down", "back", "over"})
_SHORTEST_PART = 3
_LONGEST_WORD = 30


class Split(NamedTuple):
    """A word as two. `firsts` are the forms of its first part: log, logs, logged."""

    firsts: list[str]
    seconds: list[str]

    @property
    def source(self) -> str:
        """A pattern for lower-case text. It starts with plain letters, which lets the search skip to them."""
        start = os.path.commonprefix(self.firsts)  # noqa: RUF071
        endings = "|".join(first.removeprefix(start) for first in self.firsts)
        return rf"{start}(?<!\w{start})(?:{endings})(?:[ \t\xa0-]+|[ \t]*\n[ \t>]*)(?:{'|'.join(self.seconds)})\b"


def splits_of(word: str, vocabulary: Vocabulary, language: int) -> list[Split]:
    """Return the ways to write a word as two words that notes have."""
    pairs = _cuts_of(word, language)
    known = vocabulary.among([form for _, second in pairs for form in (second, f"{second}s")])
    splits = []
    for first, second in pairs:
        if seconds := sorted(known & {second, f"{second}s"}):
            firsts = [first]
            if second in _PARTICLES:
                firsts = _verb_forms(first)
            splits.append(Split(firsts, seconds))
    return _with_known_firsts(splits, vocabulary)


def _cuts_of(word: str, language: int) -> list[tuple[str, str]]:
    """Return each way to cut a word, less a plural ending, into two that might be words."""
    if not word.isalpha() or is_unspaced(word) or len(word) > _LONGEST_WORD:
        return []
    singular = word
    if not word.endswith("ss"):
        singular = word.removesuffix("s")
    pairs = [(singular[:at], singular[at:]) for at in range(_SHORTEST_PART, len(singular) - 1)]
    return [pair for pair in pairs if _may_join(*pair, language)]


def _with_known_firsts(splits: list[Split], vocabulary: Vocabulary) -> list[Split]:
    """Keep only the first parts that notes have, and the splits that have any."""
    known = vocabulary.among([first for split in splits for first in split.firsts])
    return [Split(firsts, split.seconds) for split in splits if (firsts := sorted(known.intersection(split.firsts)))]


def joined_words(query: Query, vocabulary: Vocabulary) -> dict[str, tuple[str, str]]:
    """Return the words that notes have and that the query writes as two, each with those two."""
    joined = {}
    for first, second in _neighbours(query.text.casefold()):
        if first in query.words and _may_join(first, second, query.language):
            joined[first + second] = (first, second)
            if second in _PARTICLES:
                joined[vocabulary.english_stem(first) + second] = (first, second)
    known = vocabulary.among([form for word in joined for form in (word, f"{word}s")])
    return {word: parts for word, parts in joined.items() if word in known or f"{word}s" in known}


def _neighbours(text: str) -> Iterator[tuple[str, str]]:
    """Yield each two words that have only a space or a hyphen between them."""
    for stretch in re.findall(r"\w+(?:[ -]\w+)+", text):
        yield from pairwise(stretch.replace("-", " ").split())


def _may_join(first: str, second: str, language: int) -> bool:
    """Tell whether two words can be the parts of one. "the me" is no theme, and "was her" no washer."""
    if len(first) < _SHORTEST_PART or not (first + second).isalpha() or is_unspaced(first):
        return False
    function_words = LANGUAGES[language or ENGLISH].function_words
    if first in function_words:
        return False
    return second in _PARTICLES or (len(second) >= _SHORTEST_PART and second not in function_words)


def _verb_forms(verb: str) -> list[str]:
    """Return every way in which an English verb might take its endings."""
    stems = {verb.removesuffix("e"), verb + verb[-1]}
    return [verb, f"{verb}s", *(stem + ending for stem in stems for ending in ("ed", "ing"))]
