"""Scoring whole notes from the index: BM25 over their text, their names and the links to them."""

import json
from collections.abc import Sequence

from vaultkeeper.index.fields import Field
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.terms import Term, count_forms

SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_NAME_WEIGHT = 0.5
_LINK_WEIGHT = 0.5


def score_documents(snapshots: list[Snapshot], terms: list[Term]) -> list[dict[int, float]]:
    """Return the score of every matching document, for each snapshot. Scores compare across snapshots."""
    notes = sum(len(snapshot.state.lengths) - snapshot.state.lengths.count(0) for snapshot in snapshots) or 1
    average = sum(sum(snapshot.state.lengths) for snapshot in snapshots) / notes or 1
    average_name = sum(sum(snapshot.state.name_lengths) for snapshot in snapshots) / notes or 1
    results = []
    for number, snapshot in enumerate(snapshots):
        scores: dict[int, float] = {}
        for term in terms:
            _add(scores, term.counts[number], term.weight, snapshot.state.lengths, average)
            names = count_forms(snapshot, Field.NAME, term.forms)
            _add(scores, names, _NAME_WEIGHT * term.weight, snapshot.state.name_lengths, average_name)
            for doc in _linked_with(snapshot, term):
                scores[doc] = scores.get(doc, 0) + _LINK_WEIGHT * term.weight
        results.append(scores)
    return results


def _add(
    scores: dict[int, float], counts: dict[int, float], weight: float, lengths: Sequence[int], average: float
) -> None:
    top, floor, slope = (
        weight * (SATURATION + 1),
        SATURATION * (1 - _LENGTH_EFFECT),
        SATURATION * _LENGTH_EFFECT / average,
    )
    for doc, count in counts.items():
        scores[doc] = scores.get(doc, 0) + top * count / (count + floor + slope * lengths[doc])


def _linked_with(snapshot: Snapshot, term: Term) -> list[int]:
    """Return the notes that some link calls by this word. How many links do so does not count."""
    return snapshot.column(
        """SELECT doc FROM notes WHERE live AND NOT scaffold AND doc IN (
            WITH called AS (SELECT DISTINCT name FROM link_words WHERE word IN (SELECT value FROM json_each(?)))
            SELECT doc FROM notes WHERE name IN called UNION SELECT doc FROM notes WHERE id IN called)""",
        (json.dumps(list(term.forms)),),
    )
