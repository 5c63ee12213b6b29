"""A query's terms: where each occurs, and how much it tells."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vaultkeeper.index.fields import Field
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.forms import Form, Vocabulary
from vaultkeeper.search.query import Query

_REPAIRED = 0.7
_DATE = 2
_MOST_REPAIRED_WORDS = 8
_MOST_REPAIRS = 3


@dataclass(frozen=True)
class Term:
    """A query word with its forms. `counts` has, for each snapshot, its weighted count by document."""

    word: str
    forms: Mapping[str, Form]
    counts: list[dict[int, float]]
    weight: float


def find_terms(snapshots: list[Snapshot], query: Query) -> list[Term]:
    """Look up each of the query's words and dates. A word that no note has is taken for a typo."""
    vocabulary = Vocabulary(snapshots, query.language)
    notes = sum(len(snapshot.state.lengths) - snapshot.state.lengths.count(0) for snapshot in snapshots)
    quoted = {word for phrase in query.phrases for word in phrase.words} if query.only_phrases else set()
    terms: list[Term] = []
    repairs_left = _MOST_REPAIRED_WORDS
    for word in query.words:
        if any(word in term.forms for term in terms):
            continue  # "pump" and "pumps" in one query are one term
        term = _term(snapshots, notes, word, vocabulary.forms(word))
        if not any(term.counts) and word not in quoted and repairs_left:
            repairs_left -= 1
            if meant := _likeliest(snapshots, vocabulary.repairs(word)):
                forms = {form: how for other in reversed(meant) for form, how in vocabulary.forms(other).items()}
                term = _term(snapshots, notes, word, {word: Form(1)} | forms, _REPAIRED)
        terms.append(term)
    return terms + [_term(snapshots, notes, date, {date: Form(1)}, _DATE) for date in query.dates]


def count_forms(snapshot: Snapshot, field: Field, forms: Mapping[str, Form]) -> dict[int, float]:
    """Return the weighted count of the forms in each live document that has one."""
    lengths, languages = snapshot.state.lengths, snapshot.state.languages
    counts: dict[int, float] = {}
    for word, (weight, only_in) in sorted(forms.items()):
        for docs, found in snapshot.postings(field, word):
            for doc, count in zip(docs, found, strict=True):
                if lengths[doc] and (only_in is None or languages[doc] in only_in):
                    counts[doc] = counts.get(doc, 0) + weight * count
    return counts


def _term(snapshots: list[Snapshot], notes: int, word: str, forms: Mapping[str, Form], share: float = 1) -> Term:
    counts = [count_forms(snapshot, Field.TEXT, forms) for snapshot in snapshots]
    having = sum(map(len, counts))
    rarity = math.log(1 + (notes - having + 0.5) / (having + 0.5))
    return Term(word, forms, counts, rarity * share)


def _likeliest(snapshots: list[Snapshot], groups: Iterable[list[str]]) -> list[str]:
    """Return the commonest words of the first group that has any in a live note."""
    for group in groups:
        notes = {
            word: sum(len(count_forms(snapshot, Field.TEXT, {word: Form(1)})) for snapshot in snapshots)
            for word in set(group)
        }
        if live := sorted((word for word in notes if notes[word]), key=lambda word: (-notes[word], word)):
            return live[:_MOST_REPAIRS]
    return []
