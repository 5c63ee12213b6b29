"""A query's terms: where each occurs, and how much it tells."""

import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from vaultkeeper.index.fields import Field, Postings
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.forms import Form, Vocabulary
from vaultkeeper.search.query import Query

_REPAIRED = 0.7
_DATE = 2
_FRAMING = 0.5
# They frame a question far more often than they are its subject, yet are rare enough in notes to seem telling.
_FRAMING_WORDS = frozenset(
    {"make", "makes", "made", "get", "gets", "got", "use", "uses", "used", "need", "needs", "want", "wants"}
    | {"know", "find", "tell", "mean", "means", "way", "kind", "sort", "thing", "things"}
)
_MOST_REPAIRED_WORDS = 8
_MOST_REPAIRS = 3


class Occurrences:
    """Where a word's forms occur in one field of one snapshot. `docs` leaves out deleted and hidden ones."""

    def __init__(self, snapshot: Snapshot, field: Field, forms: Mapping[str, Form]) -> None:
        self._lists: list[tuple[float, Postings]] = []
        self.docs: set[int] = set()
        for word, (weight, languages) in sorted(forms.items()):
            for postings in snapshot.postings(field, word):
                if languages is not None:
                    kept = [at for at, doc in enumerate(postings.docs) if snapshot.state.languages[doc] in languages]
                    postings = Postings([postings.docs[at] for at in kept], [postings.counts[at] for at in kept])
                self._lists.append((weight, postings))
                self.docs.update(postings.docs)
        self.docs -= snapshot.deleted
        self.docs -= snapshot.passed_over

    def counts(self, among: Collection[int] | None = None) -> dict[int, float]:
        """Return the weighted count of the forms in each document that has one, or in each of those `among`."""
        wanted = self.docs if among is None else self.docs.intersection(among)
        found: dict[int, float] = {}
        for weight, (docs, counts) in self._lists:
            pairs: Iterable[tuple[int, int]] = zip(docs, counts, strict=True)
            if 5 * len(wanted) < len(docs):
                places = ((doc, bisect_left(docs, doc, hi=len(docs) - 1)) for doc in wanted)
                pairs = [(doc, counts[at]) for doc, at in places if docs[at] == doc]
            found |= {doc: found.get(doc, 0) + weight * count for doc, count in pairs if doc in wanted}
        return found


class Term(NamedTuple):
    """A query word with its forms, and their occurrences in the text and in the names of each snapshot's notes.

    Each has its own weight: a word in every note's footer can still be rare, and telling, in names.
    """

    word: str
    forms: Mapping[str, Form]
    found: list[Occurrences]
    weight: float
    named: list[Occurrences]
    name_weight: float

    @property
    def notes(self) -> int:
        """How many notes have it."""
        return _count(self.found)


def find_terms(snapshots: list[Snapshot], query: Query, *, repair: bool = True) -> list[Term]:
    """Look up each of the query's words and dates. With `repair`, a word that no note has is taken for a typo."""
    vocabulary = Vocabulary(snapshots, query.language)
    quoted: set[str] = set()
    if query.only_phrases:
        quoted = {word for phrase in query.phrases for word in phrase.words}
    terms: list[Term] = []
    repairs_tried = 0
    for word in query.words:
        if any(word in term.forms for term in terms):
            continue  # "pump" and "pumps" in one query are one term
        term = _term(snapshots, word, vocabulary.forms(word), _share_of(word))
        if repair and not term.notes and word not in quoted and repairs_tried < _MOST_REPAIRED_WORDS:
            repairs_tried += 1
            term = _repaired(snapshots, vocabulary, word) or term
        terms.append(term)
    return terms + [_term(snapshots, date, {date: Form(1)}, _DATE) for date in query.dates]


def _share_of(word: str) -> float:
    if word in _FRAMING_WORDS:
        return _FRAMING
    return 1


def _repaired(snapshots: list[Snapshot], vocabulary: Vocabulary, typed: str) -> Term | None:
    """Return a term for the words that a typo most likely stands for, if there are any."""
    meant = _likeliest(snapshots, vocabulary.repairs(typed))
    if not meant:
        return None
    forms = {typed: Form(1)}
    for word in reversed(meant):  # the likeliest comes last, so its weights prevail
        forms.update(vocabulary.forms(word))
    return _term(snapshots, meant[0], forms, _REPAIRED)


def _term(snapshots: list[Snapshot], word: str, forms: Mapping[str, Form], share: float = 1) -> Term:
    found = [Occurrences(snapshot, Field.TEXT, forms) for snapshot in snapshots]
    named = [Occurrences(snapshot, Field.NAME, forms) for snapshot in snapshots]
    notes = sum(snapshot.size for snapshot in snapshots)
    weight = share * _rarity(notes, _count(found))
    name_weight = share * _rarity(notes, _count(named))
    return Term(word, forms, found, weight, named, name_weight)


def greatest_rarity(snapshots: list[Snapshot]) -> float:
    """Return the weight of a word that just one note has."""
    return _rarity(sum(snapshot.size for snapshot in snapshots) or 1, 1)


def _rarity(notes: int, having: int) -> float:
    return math.log(1 + (notes - having + 0.5) / (having + 0.5))


def _count(occurrences: list[Occurrences]) -> int:
    return sum(len(each.docs) for each in occurrences)


def _likeliest(snapshots: list[Snapshot], groups: Iterable[list[str]]) -> list[str]:
    """Return the commonest words of the first group that has any in a live note."""
    for group in groups:
        notes = {word: _term(snapshots, word, {word: Form(1)}).notes for word in set(group)}
        if live := sorted((word for word in notes if notes[word]), key=lambda word: (-notes[word], word)):
            return live[:_MOST_REPAIRS]
    return []
