"""Finding the stretch of a note that answers a query best."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from vaultkeeper.index.encoded import without_encoded
from vaultkeeper.index.words import unaccented, words, words_of_prose
from vaultkeeper.search.pieces import Piece, body_of, cut
from vaultkeeper.search.query import Query
from vaultkeeper.search.terms import Term
from vaultkeeper.system.patterns import lazy_pattern

_PASSAGE_CHARACTERS = 500
_SNIPPET_CHARACTERS = 320
_LEAST_CUT_CHARACTERS = 80
_SATURATION = 0.8  # lower than for a whole note: in a passage, having every word beats repeating one
_NEIGHBOURS_WEIGHT = 0.5
_EXACT_WEIGHT = 0.5
_SECTION_START = lazy_pattern(r"#{1,6} |---\s*$")


class Passage(NamedTuple):
    """The best passage's score, and the snippet that shows it, which starts on `line`."""

    score: float
    line: int
    snippet: str


_Features: TypeAlias = dict[object, float]
"""How often each term, pair of neighbouring terms, exact form and phrase occurs."""


class PassageFinder:
    """Scores passages by the query's terms in them, the more so where they stand together as in the query."""

    def __init__(self, query: Query, terms: list[Term]) -> None:
        self._phrases = query.phrases
        self._terms = terms
        self._forms = {
            form: (number, how.weight) for number, term in enumerate(terms) for form, how in term.forms.items()
        }
        self._patterns = {number: term.pattern for number, term in enumerate(terms) if term.pattern}
        self._weights: dict[object, float] = {number: term.weight for number, term in enumerate(terms)}
        for number, (first, second) in enumerate(pairwise(terms)):
            self._weights[number, number + 1] = _NEIGHBOURS_WEIGHT * min(first.weight, second.weight)
        self._exact = self._exact_forms(query)
        self._weights.update(self._exact)
        self._weights.update({phrase.pattern: sum(term.weight for term in terms) for phrase in query.phrases})
        self._starts: list[str] = []
        for form in sorted(self._forms):
            if not self._starts or not form.startswith(self._starts[-1]):
                self._starts.append(form)

    def best(self, text: str, header_lines: int) -> Passage:
        """Return the best passage of a note's body. If only the header matches, the snippet is from there."""
        body = body_of(text, header_lines)
        pieces = body.pieces
        matches = []
        for at in body.may_have(self._starts, self._patterns.values()):
            if found := self._features(pieces[at][1], body.words_at(at)):
                matches.append((at, found))
        if not matches:
            return self._opening(pieces, cut(body.header, 2))
        score, window = max(self._windows(body.offsets, matches), key=lambda scored: scored[0])
        start, _ = max(window, key=lambda match: self._score(match[1]))
        return Passage(score, pieces[start][0], _snippet(pieces[start : start + 30]))

    def at(self, text: str, line: int) -> Passage | None:
        """Return the passage that starts on a line, or None if nothing follows it."""
        pieces = cut(without_encoded(text).split("\n")[line - 1 : line + 30], line)
        if not pieces:
            return None
        return Passage(0, pieces[0][0], _snippet(pieces))

    def _exact_forms(self, query: Query) -> dict[str, float]:
        """Return the texts that count extra as typed, with their weights: identifiers, and the query as a whole."""
        runs = {run.strip("\"'`.,;:!?()[]{}") for run in (*query.text.split(), " ".join(query.text.split()))}
        exact = {}
        for run in sorted(runs):
            found = {self._forms[word][0] for word in words(run) if word in self._forms}
            if len(list(words(run))) > 1 and found:
                exact[run.casefold()] = _EXACT_WEIGHT * sum(self._weights[number] for number in found) / len(found)
        return exact

    def _features(self, text: str, its_words: Iterable[str]) -> _Features:
        forms = self._forms
        features: _Features = {}
        last_at, last = 0, -2
        for at, word in [pair for pair in enumerate(its_words) if pair[1] in forms]:
            number, count = forms[word]
            features[number] = features.get(number, 0) + count
            if number == last + 1 and at - last_at <= 3:
                features[last, number] = 1
            last_at, last = at, number
        for number, pattern in self._patterns.items():
            if found := pattern.findall(text.lower()):
                features[number] = features.get(number, 0) + len(found)
        if not features:
            return features
        for run in self._exact:
            if run in text.casefold():
                features[run] = 1
        for phrase in self._phrases:
            if phrase.pattern.search(unaccented(text)):
                features[phrase.pattern] = 1
        return features

    def _windows(
        self, offsets: list[int], matches: list[tuple[int, _Features]]
    ) -> Iterator[tuple[float, list[tuple[int, _Features]]]]:
        """Yield the score and matches of each stretch of text that no longer one within the limit covers."""
        end = 0
        for start, (at, _) in enumerate(matches):
            before, limit = end, offsets[at] + _PASSAGE_CHARACTERS
            while end < len(matches) and (end == start or offsets[matches[end][0] + 1] <= limit):
                end += 1
            if end > before:
                merged: _Features = {}
                for _, features in matches[start:end]:
                    for key, count in features.items():
                        merged[key] = merged.get(key, 0) + count
                yield self._score(merged), matches[start:end]

    def _score(self, features: _Features) -> float:
        weights = self._weights
        return (_SATURATION + 1) * sum(
            [weights[key] * count / (count + _SATURATION) for key, count in features.items()]
        )

    def _opening(self, body: list[Piece], header: list[Piece]) -> Passage:
        body = [piece for piece in body[:60] if not piece[1].startswith("%%")]
        while body[1:] and _SECTION_START.match(body[0][1]) and _SECTION_START.match(body[1][1]):
            del body[0]  # an empty section says nothing
        if body:
            return Passage(0, body[0][0], _snippet(body[:30]))
        header = _without_cues(header)

        def score(piece: Piece) -> float:
            return self._score(self._features(piece[1], words_of_prose(piece[1])))

        line, text = max(header, key=score, default=(1, ""))
        return Passage(0, line, text.strip())


def _without_cues(header: list[Piece]) -> list[Piece]:
    """Cues only lead to a memory, and say nothing of it."""
    kept = []
    key = ""
    for number, text in header:
        if text[0] not in " \t-":
            key = text.partition(":")[0].lower()
        if not key.endswith(("cue", "cues")):
            kept.append((number, text))
    return kept


def _snippet(pieces: list[Piece]) -> str:
    snippet = pieces[0][1]
    for (before, _), (line, text) in pairwise(pieces):
        if _SECTION_START.match(text):
            break
        room = _SNIPPET_CHARACTERS - len(snippet)
        if line != before:
            snippet += "\n"
        if len(text) > room:
            if room >= _LEAST_CUT_CHARACTERS:
                snippet += f"{text[:room].rsplit(' ', 1)[0]}…"
            break
        snippet += text
    return snippet.strip()
