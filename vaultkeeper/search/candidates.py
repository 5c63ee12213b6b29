"""Choosing from the index the notes that are worth a closer look."""

import heapq
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.index.words import unaccented
from vaultkeeper.search.note_text import read_searched_text
from vaultkeeper.search.query import Phrase
from vaultkeeper.search.ranking import Ranker

if TYPE_CHECKING:
    from vaultkeeper.search.meaning import Meaning

Allowed = list[set[int] | None]
"""For each snapshot, some of its documents, or None for all."""
_Scores = list[dict[int, float]]


class Candidate(NamedTuple):
    """A document of the snapshot `number`, with its score by the index's words."""

    number: int
    doc: int
    score: float


class Candidates(NamedTuple):
    """Finds notes that hold all the `phrases`. There is a ranker for each snapshot."""

    snapshots: list[Snapshot]
    rankers: list[Ranker]
    phrases: list[Phrase]

    def by_words(self, allowed: Allowed, count: int) -> list[Candidate]:
        """Return the best by keyword, best first."""
        keep: int | None = count
        if self.phrases:  # which notes hold a phrase is known only once they are read, so none can be left out early
            keep = None
        scores = [ranker.scores(among, keep) for ranker, among in zip(self.rankers, allowed, strict=True)]
        return list(islice(self._best_first(scores, keep), count))

    def by_meaning(self, meaning: "Meaning", allowed: Allowed, count: int) -> list[Candidate]:
        """Return the closest in meaning."""
        found = []
        for number, close in enumerate(meaning.closest(allowed, count)):
            scores = self.rankers[number].scores(list(close))
            found += [Candidate(number, doc, scores.get(doc, 0)) for doc in close if self._fits(number, doc)]
        return found

    def entries(self, candidates: list[Candidate]) -> list[IndexedNote]:
        """Return what the index has of each candidate."""
        found: dict[tuple[int, int], IndexedNote] = {}
        for number, snapshot in enumerate(self.snapshots):
            docs = [each.doc for each in candidates if each.number == number]
            found |= {(number, entry.doc): entry for entry in snapshot.notes_among(docs)}
        return [found[each.number, each.doc] for each in candidates]

    def _best_first(self, scores: _Scores, keep: int | None) -> Iterator[Candidate]:
        """Yield the best `keep` and their equals, or all."""
        floor = float("-inf")
        if keep and any(scores):
            floor = heapq.nlargest(keep, chain.from_iterable(scored.values() for scored in scores))[-1] - 1e-6
        statement = "SELECT doc, path FROM notes WHERE doc IN (SELECT value FROM json_each(?))"
        ranked = []
        for number, scored in enumerate(scores):
            docs = [doc for doc, score in scored.items() if score >= floor]
            for doc, path in self.snapshots[number].db.execute(statement, (json.dumps(docs),)):
                # Equal scores go by path, so that the order does not depend on when a note was indexed.
                ranked.append((-round(scored[doc], 9), path, number, doc))
        for _, _, number, doc in sorted(ranked):
            if self._fits(number, doc):
                yield Candidate(number, doc, scores[number][doc])

    def _fits(self, number: int, doc: int) -> bool:
        if doc in self.snapshots[number].passed_over:
            return False
        if not self.phrases:
            return True
        read = read_searched_text(self.snapshots[number].notes_among([doc])[0])
        if not read:
            return False
        indexed, text = read
        plain = unaccented(f"{indexed.note.title}\n{text}")
        return all(phrase.pattern.search(plain) for phrase in self.phrases)
