"""A query's terms: where each occurs, and how much it tells."""

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from vaultkeeper.index.fields import Field, Postings
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.compounds import Split, joined_words, splits_of
from vaultkeeper.search.forms import Form, Vocabulary
from vaultkeeper.search.query import Query
from vaultkeeper.search.unindexed_text import count_neighbours, count_signs

_REPAIRED = 0.7
_DATE = 2
_WRITTEN_OTHERWISE = 0.8
_MOST_COMPOUNDS = 12
_NOTES_A_RARE_WORD = 100
_MOST_SIGNS = 3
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

    def add(self, weight: float, counts: Mapping[int, int]) -> None:
        """Count occurrences that were found by reading the notes."""
        if docs := sorted(counts):
            self._lists.append((weight, Postings(docs, [counts[doc] for doc in docs])))
            self.docs.update(docs)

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
    pattern: re.Pattern[str] | None = None
    """Finds it in lower-case text where it is not one word: written as two, or made of signs."""

    @property
    def notes(self) -> int:
        """How many notes have it."""
        return _count(self.found)


def find_terms(snapshots: list[Snapshot], query: Query, *, repair: bool = True) -> list[Term]:
    """Look up each of the query's words and dates.

    With `repair`, a word that no note has is taken for a typo, and notes are read for what the index cannot tell.
    """
    if repair and not query.words and not query.dates:
        return _sign_terms(snapshots, query)
    vocabulary = Vocabulary(snapshots, query.language)
    if repair and query.text:
        terms = _terms_with_compounds(snapshots, vocabulary, query)
    else:
        terms = _terms_of_words(snapshots, vocabulary, query, {})
    if repair:
        terms = _with_repairs(snapshots, vocabulary, query, terms)
    return terms + [_term(snapshots, date, {date: Form(1)}, _DATE) for date in query.dates]


def _terms_of_words(
    snapshots: list[Snapshot], vocabulary: Vocabulary, query: Query, joined: Mapping[str, tuple[str, str]]
) -> list[Term]:
    """Return a term for each word. "pump" and "pumps" in one query are one term."""
    terms: list[Term] = []
    for word in query.words:
        if not _is_among(word, terms):
            forms = _forms_as_part(vocabulary, query, word, joined) | vocabulary.forms(word)
            terms.append(_term(snapshots, word, forms, _share_of(word)))
    return terms


def _terms_with_compounds(snapshots: list[Snapshot], vocabulary: Vocabulary, query: Query) -> list[Term]:
    """Return the same, with each word also written as two, and each two as one."""

    def also_as_two(term: Term, share: float) -> Term:
        return _also_as_two(snapshots, term, splits_of(term.word, vocabulary, query.language), share)

    joined = joined_words(query, vocabulary)
    terms = _terms_of_words(snapshots, vocabulary, query, joined)
    terms[:_MOST_COMPOUNDS] = [also_as_two(term, _share_of(term.word)) for term in terms[:_MOST_COMPOUNDS]]
    for word in list(joined)[:_MOST_COMPOUNDS]:
        if not _is_among(word, terms):
            term = _term(snapshots, word, vocabulary.forms(word), _WRITTEN_OTHERWISE)
            terms.append(also_as_two(term, _WRITTEN_OTHERWISE))
    return terms


def _with_repairs(snapshots: list[Snapshot], vocabulary: Vocabulary, query: Query, terms: list[Term]) -> list[Term]:
    """Take the first few words that no note has for typos, unless the query is all quotations."""
    typed = set(query.words)
    if query.only_phrases:
        typed -= {word for phrase in query.phrases for word in phrase.words}
    unknown = [term.word for term in terms if not term.notes and term.word in typed][:_MOST_REPAIRED_WORDS]
    repaired: list[Term] = []
    for term in terms:
        if _is_among(term.word, repaired):  # an earlier typo stood for it
            continue
        if term.word in unknown:
            repaired.append(_repaired(snapshots, vocabulary, term.word) or term)
        else:
            repaired.append(term)
    return repaired


def _is_among(word: str, terms: list[Term]) -> bool:
    return any(word in term.forms for term in terms)


def _forms_as_part(
    vocabulary: Vocabulary, query: Query, word: str, joined: Mapping[str, tuple[str, str]]
) -> dict[str, Form]:
    """Return `backend` for each word of "back end". For "log in", which has just one term, `login` becomes another."""
    forms: dict[str, Form] = {}
    for whole, parts in joined.items():
        if word in parts and whole not in query.words and all(part in query.words for part in parts):
            forms |= vocabulary.forms(whole)
    return {form: how._replace(weight=_WRITTEN_OTHERWISE * how.weight) for form, how in forms.items()}


def _also_as_two(snapshots: list[Snapshot], term: Term, splits: list[Split], share: float) -> Term:
    """Add the notes that have a term only as two words, side by side."""
    sources = []
    for split in splits:
        for snapshot, found in zip(snapshots, term.found, strict=True):
            candidates = _having_both(snapshot, split) - found.docs
            if candidates and (counts := count_neighbours(snapshot, candidates, re.compile(split.source))):
                found.add(_WRITTEN_OTHERWISE, counts)
                sources.append(split.source)
    if not sources:
        return term
    weight = share * _rarity(sum(snapshot.size for snapshot in snapshots), _count(term.found))
    return term._replace(weight=weight, pattern=re.compile("|".join(dict.fromkeys(sources))))


def _having_both(snapshot: Snapshot, split: Split) -> set[int]:
    firsts = Occurrences(snapshot, Field.TEXT, dict.fromkeys(split.firsts, Form(1))).docs
    if not firsts:
        return firsts
    return firsts & Occurrences(snapshot, Field.TEXT, dict.fromkeys(split.seconds, Form(1))).docs


def _sign_terms(snapshots: list[Snapshot], query: Query) -> list[Term]:
    """Return the terms of a query that has no words, such as `=>`."""
    runs = dict.fromkeys(run.strip('"`') for run in query.text.split())
    notes = sum(snapshot.size for snapshot in snapshots)
    terms = []
    for signs in [run for run in runs if run and not re.search(r"[^\W_]", run)][:_MOST_SIGNS]:
        term = _term(snapshots, signs, {})
        for snapshot, found in zip(snapshots, term.found, strict=True):
            counts = count_signs(snapshot, signs)
            found.add(1, {doc: counts[doc] for doc in counts.keys() - snapshot.passed_over - snapshot.deleted})
        terms.append(term._replace(weight=_rarity(notes, _count(term.found)), pattern=re.compile(re.escape(signs))))
    return terms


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


def weight_of_a_rare_word(snapshots: list[Snapshot]) -> float:
    """Return the weight of a word that one note in a hundred has or, among fewer notes, just one."""
    return _rarity(min(sum(snapshot.size for snapshot in snapshots), _NOTES_A_RARE_WORD) or 1, 1)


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
