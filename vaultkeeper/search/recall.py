"""Recall: the index proposes notes, their best passages and their meaning decide the order."""

import heapq
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.index.words import unaccented
from vaultkeeper.reporting import Reporter
from vaultkeeper.search.blend import blend
from vaultkeeper.search.explanation import Explanation
from vaultkeeper.search.filters import Filter
from vaultkeeper.search.hits import Hit, obsidian_uri
from vaultkeeper.search.listing import newest_first
from vaultkeeper.search.note_text import read_note_text
from vaultkeeper.search.passages import Passage, PassageFinder
from vaultkeeper.search.query import Phrase, Query
from vaultkeeper.search.ranking import Ranker
from vaultkeeper.search.terms import Term

if TYPE_CHECKING:
    from vaultkeeper.search.meaning import Likeness, Meaning

_READ_AT_LEAST = 15
_PASSAGE_WEIGHT = 1.25


class Request(NamedTuple):
    """What to return. Notes of `project` are preferred, and `without` is a file to leave out."""

    wanted: Filter
    project: str | None
    limit: int
    explain: bool = False
    without: IndexedNote | None = None
    among: list[set[int]] | None = None
    """For each snapshot, the only documents to consider."""


class _Read(NamedTuple):
    """A candidate of the snapshot `number`, as it is on disk."""

    number: int
    indexed: IndexedNote
    text: str


class _Scored(NamedTuple):
    """A candidate with its best passage. `keyword` is its score by words, and `parts` add up to its final score."""

    found: _Read
    passage: Passage
    keyword: float
    parts: tuple[float, float]

    @property
    def score(self) -> float:
        return round(sum(self.parts), 6)


def recall(
    snapshots: list[Snapshot],
    query: Query,
    terms: list[Term],
    meaning: "Meaning | None",
    request: Request,
    reporter: Reporter,
) -> list[Hit]:
    """Return the best notes for a query's terms and, if given, its meaning."""
    search = _Search(snapshots, query, terms, meaning, request)
    hits = search.hits(query.phrases)
    if hits or not query.phrases or query.only_phrases:
        return hits
    hits = search.hits([])
    if hits:
        reporter.warn("No note has the quoted words as typed; these notes match loosely.")
    return hits


def unranked(snapshots: list[Snapshot], query: Query, request: Request) -> list[Hit]:
    """Return the documents `among` that pass the filters, newest first, each with its opening."""
    entries = []
    for snapshot, among in zip(snapshots, request.among or (), strict=True):
        docs = _narrowed(request.wanted.docs(snapshot), among)
        entries += snapshot.notes_where("doc IN (SELECT value FROM json_each(?))", (json.dumps(list(docs)),))
    entries.sort(key=newest_first)
    finder = PassageFinder(query, [])
    still_there = filter(None, map(read_note_text, entries))
    hits = []
    for indexed, text in islice(still_there, request.limit):
        hits.append(_hit(indexed, finder.best(text, indexed.header_lines), 1, None))
    return hits


def _narrowed(allowed: set[int] | None, docs: set[int]) -> set[int]:
    """Return those of some documents that are allowed. None allows all."""
    if allowed is None:
        return docs
    return allowed & docs


def _hit(indexed: IndexedNote, passage: Passage, score: float, explanation: Explanation | None) -> Hit:
    return Hit(
        **vars(indexed.note),
        snippet=passage.snippet,
        line=passage.line,
        score=score,
        stale=False,
        uri=obsidian_uri(indexed.note),
        explanation=explanation,
    )


def _has_phrases(indexed: IndexedNote, text: str, phrases: list[Phrase]) -> bool:
    if not phrases:
        return True
    plain = unaccented(f"{indexed.note.title}\n{text}")
    return all(phrase.pattern.search(plain) for phrase in phrases)


class _Search:
    """One query against some snapshots. Scores are kept as a list of one mapping for each snapshot."""

    def __init__(
        self, snapshots: list[Snapshot], query: Query, terms: list[Term], meaning: "Meaning | None", request: Request
    ) -> None:
        self._snapshots = snapshots
        self._terms = terms
        self._meaning = meaning
        self._request = request
        self._rankers = [Ranker(snapshots, number, query, terms, request.project) for number in range(len(snapshots))]
        self._finder = PassageFinder(query, terms)
        self._depth = max(request.limit + 5, _READ_AT_LEAST)

    def hits(self, phrases: list[Phrase]) -> list[Hit]:
        """Return the best notes among those that hold every phrase."""
        read, scores = self._candidates(phrases)
        if without := self._request.without:
            read = [found for found in read if found.indexed.note.file != without.note.file]
        scored = [each for each in self._scored(read, scores) if sum(each.parts) > 0]
        scored.sort(key=lambda each: (-each.score, each.found.indexed.path))
        return [self._as_hit(each) for each in scored[: self._request.limit]]

    def _candidates(self, phrases: list[Phrase]) -> tuple[list[_Read], list[dict[int, float]]]:
        """Read the best notes by keyword and the closest by meaning. Returns them, and the index's scores."""
        allowed = [self._allowed(number, phrases) for number in range(len(self._snapshots))]
        keep: int | None = self._depth
        if phrases:  # which notes hold a phrase is known only once they are read, so none can be left out early
            keep = None
        scores = [ranker.scores(among, keep) for ranker, among in zip(self._rankers, allowed, strict=True)]
        read = list(islice(self._read(scores, phrases, keep), self._depth))
        if self._meaning:
            close = self._meaning.closest(allowed, self._depth)
            for found in read:
                close[found.number].pop(found.indexed.doc, None)
            read += islice(self._read(close, phrases, None), self._depth)
            for ranker, scored, others in zip(self._rankers, scores, close, strict=True):
                scored.update(ranker.scores(list(others)))
        return read, scores

    def _scored(self, read: list[_Read], scores: list[dict[int, float]]) -> list[_Scored]:
        """Add each candidate's best passage to its score, and blend in its meaning."""
        scored = []
        for found in read:
            passage = self._finder.best(found.text, found.indexed.header_lines)
            from_index = scores[found.number].get(found.indexed.doc, 0)
            keyword = from_index + _PASSAGE_WEIGHT * self._factor(found) * passage.score
            scored.append(_Scored(found, passage, keyword, (keyword, 0.0)))
        if not self._meaning:
            return scored
        likenesses = [self._meaning.likeness(found.number, found.indexed.doc) for found in read]
        blends = blend(
            [each.keyword for each in scored],
            [each.value if each else None for each in likenesses],
            [self._factor(found) for found in read],
            alone=self._meaning.alone,
        )
        return [each._replace(parts=parts) for each, parts in zip(scored, blends, strict=True)]

    def _allowed(self, number: int, phrases: list[Phrase]) -> set[int] | None:
        """Return the documents that pass the filters and have every quoted word, or None for all."""
        allowed = self._request.wanted.docs(self._snapshots[number])
        if self._request.among is not None:
            allowed = _narrowed(allowed, self._request.among[number])
        quoted = {word for phrase in phrases for word in phrase.words}
        for term in self._terms:
            if not quoted.isdisjoint(term.forms):
                allowed = _narrowed(allowed, term.found[number].docs)
        return allowed

    def _read(self, scores: list[dict[int, float]], phrases: list[Phrase], keep: int | None) -> Iterator[_Read]:
        """Yield the notes that hold every phrase, best first."""
        for number, doc in self._best_first(scores, keep):
            snapshot = self._snapshots[number]
            if doc in snapshot.passed_over:
                continue
            read = read_note_text(snapshot.notes_where("doc = ?", (doc,))[0])
            if read and _has_phrases(*read, phrases):
                yield _Read(number, *read)

    def _best_first(self, scores: list[dict[int, float]], keep: int | None) -> list[tuple[int, int]]:
        """Return the snapshot's number and the document of the best `keep` and their equals, or of all."""
        floor = float("-inf")
        if keep and any(scores):
            floor = heapq.nlargest(keep, chain.from_iterable(scored.values() for scored in scores))[-1] - 1e-6
        statement = "SELECT doc, path FROM notes WHERE doc IN (SELECT value FROM json_each(?))"
        ranked = []
        for number, scored in enumerate(scores):
            docs = [doc for doc, score in scored.items() if score >= floor]
            for doc, path in self._snapshots[number].db.execute(statement, (json.dumps(docs),)):
                # Equal scores go by path, so that the order does not depend on when a note was indexed.
                ranked.append((-round(scored[doc], 9), path, number, doc))
        return [(number, doc) for _, _, number, doc in sorted(ranked)]

    def _factor(self, found: _Read) -> float:
        return self._rankers[found.number].factors.get(found.indexed.doc, 1)

    def _as_hit(self, scored: _Scored) -> Hit:
        found = scored.found
        likeness = None
        if self._meaning:
            likeness = self._meaning.likeness(found.number, found.indexed.doc)
        passage = scored.passage
        if likeness and not passage.score:  # no word matched, so show the passage that is closest in meaning
            passage = self._finder.at(found.text, likeness.line) or passage
        explanation = None
        if self._request.explain:
            explanation = self._explanation(scored, likeness)
        return _hit(found.indexed, passage, scored.score, explanation)

    def _explanation(self, scored: _Scored, likeness: "Likeness | None") -> Explanation:
        ranker = self._rankers[scored.found.number]
        doc = scored.found.indexed.doc
        meaning = None
        if likeness:
            meaning = round(likeness.value, 3)
        blend = None
        if self._meaning:
            blend = (round(scored.parts[0], 3), round(scored.parts[1], 3))
        return Explanation(
            words=ranker.explain(doc),
            title=round(ranker.called.get(doc, 0), 3),
            passage=round(_PASSAGE_WEIGHT * scored.passage.score, 3),
            project=self._factor(scored.found),
            keyword=round(scored.keyword, 3),
            meaning=meaning,
            blend=blend,
        )
