"""Finding the stretch of a note that answers a query best."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vaultkeeper.index.words import unaccented, words
from vaultkeeper.search.query import Query
from vaultkeeper.search.ranking import SATURATION
from vaultkeeper.search.terms import Term

_PASSAGE_CHARACTERS = 500
_SNIPPET_CHARACTERS = 320
_PIECE_CHARACTERS = 300
_NEIGHBOURS_WEIGHT = 0.5
_EXACT_WEIGHT = 0.5
_SENTENCE = re.compile(
    rf".{{1,{_PIECE_CHARACTERS}}}(?:$|[.!?] |[。！？])|.{{1,{_PIECE_CHARACTERS}}} |.{{1,{_PIECE_CHARACTERS}}}"
)
_SECTION_START = re.compile(r"#{1,6} |---\s*$")


class Passage(NamedTuple):
    """The best passage's score, and the snippet that shows it, which starts on `line`."""

    score: float
    line: int
    snippet: str


class _Piece(NamedTuple):
    """A line, or a sentence or so of a long one."""

    line: int
    text: str


class PassageFinder:
    """Scores passages by the query's terms in them, the more so where they stand together as in the query."""

    def __init__(self, query: Query, terms: list[Term]) -> None:
        self._phrases = query.phrases
        self._terms = terms
        self._forms = {
            form: (number, how.weight) for number, term in enumerate(terms) for form, how in term.forms.items()
        }
        self._exact = self._exact_forms(query)

    def best(self, text: str, header_lines: int) -> Passage:
        """Return the best passage of a note's body. If only the header matches, the snippet is from there."""
        lines = text.split("\n")
        pieces = list(_pieces(lines[header_lines:], header_lines + 1))
        features = [self._features(piece.text) for piece in pieces]
        if not any(features):
            return self._opening(pieces, list(_pieces(lines[1 : max(1, header_lines - 1)], 2)))
        score, window = max(self._windows(pieces, features), key=lambda scored: scored[0])
        start = max(window, key=lambda at: self._score([features[at]]))
        return Passage(score, pieces[start].line, _snippet(pieces[start : start + 30]))

    def at(self, text: str, line: int) -> Passage | None:
        """Return the passage that starts on a line, or None if nothing follows it."""
        pieces = list(_pieces(text.split("\n")[line - 1 : line + 30], line))
        return Passage(0, pieces[0].line, _snippet(pieces)) if pieces else None

    def _exact_forms(self, query: Query) -> list[tuple[str, float]]:
        """Return the texts that count extra as typed: identifiers, and the query as a whole."""
        runs = {run.strip("\"'`.,;:!?()[]{}") for run in (*query.text.split(), " ".join(query.text.split()))}
        exact = []
        for run in sorted(runs):
            found = {self._forms[word][0] for word in words(run) if word in self._forms}
            if len(list(words(run))) > 1 and found:
                exact.append((run.casefold(), sum(self._terms[number].weight for number in found) / len(found)))
        return exact

    def _features(self, text: str) -> dict[object, tuple[float, float]]:
        """Return the weight and count of each term, pair of neighbouring terms, exact form and phrase in a text."""
        found = [(at, *self._forms[word]) for at, word in enumerate(words(text)) if word in self._forms]
        features: dict[object, tuple[float, float]] = {}
        for _, number, count in found:
            features[number] = (self._terms[number].weight, features.get(number, (0, 0))[1] + count)
        for (at, first, _), (then, second, _) in pairwise(found):
            if second == first + 1 and then - at <= 3:
                weight = min(self._terms[first].weight, self._terms[second].weight)
                features[first, second] = (_NEIGHBOURS_WEIGHT * weight, 1)
        if found:
            lower = text.casefold()
            features |= {run: (_EXACT_WEIGHT * weight, 1) for run, weight in self._exact if run in lower}
            for phrase in self._phrases:
                if phrase.pattern.search(unaccented(text)):
                    features[phrase.pattern] = (sum(weight for weight, _ in features.values()), 1)
        return features

    def _windows(
        self, pieces: list[_Piece], features: list[dict[object, tuple[float, float]]]
    ) -> Iterator[tuple[float, range]]:
        end, size = 0, 0
        for start, piece in enumerate(pieces):
            while end < len(pieces) and (end == start or size + len(pieces[end].text) <= _PASSAGE_CHARACTERS):
                size += len(pieces[end].text)
                end += 1
            if features[start]:
                yield self._score(features[start:end]), range(start, end)
            size -= len(piece.text)

    def _score(self, features: list[dict[object, tuple[float, float]]]) -> float:
        merged: dict[object, tuple[float, float]] = {}
        for found in features:
            for key, (weight, count) in found.items():
                merged[key] = (weight, count + merged[key][1]) if key in merged else (weight, count)
        return sum(weight * count * (SATURATION + 1) / (count + SATURATION) for weight, count in merged.values())

    def _opening(self, body: list[_Piece], header: list[_Piece]) -> Passage:
        if body:
            return Passage(0, body[0].line, _snippet(body[:30]))
        if not header:
            return Passage(0, 1, "")
        best = max(header, key=lambda piece: self._score([self._features(piece.text)]))
        return Passage(0, best.line, best.text.strip())


def _pieces(lines: list[str], first: int) -> Iterator[_Piece]:
    for number, line in enumerate(lines, first):
        if len(line) > _PIECE_CHARACTERS:
            yield from (_Piece(number, text) for text in _SENTENCE.findall(line))
        elif line and not line.isspace():
            yield _Piece(number, line)


def _snippet(pieces: list[_Piece]) -> str:
    snippet = pieces[0].text
    for before, piece in pairwise(pieces):
        if _SECTION_START.match(piece.text):
            break
        joint = "" if piece.line == before.line else "\n"
        room = _SNIPPET_CHARACTERS - len(snippet)
        if len(piece.text) > room:
            return snippet.strip() if room < 80 else f"{snippet}{joint}{piece.text[:room].rsplit(' ', 1)[0]}…".strip()
        snippet += joint + piece.text
    return snippet.strip()
