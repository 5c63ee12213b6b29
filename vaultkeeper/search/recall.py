"""Recall: the index proposes notes, their best passages and their meaning decide the order."""

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.environments.owners import other_user
from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.reporting import Reporter
from vaultkeeper.search.candidates import Allowed, Candidate, Candidates
from vaultkeeper.search.evidence import MEMORY_FACTOR, Evidence, Scales
from vaultkeeper.search.filters import Filter
from vaultkeeper.search.hits import Explanation, Hit, obsidian_uri
from vaultkeeper.search.listing import newest_first
from vaultkeeper.search.note_text import lines_to_skip, read_searched_text
from vaultkeeper.search.passages import Passage, PassageFinder
from vaultkeeper.search.query import Phrase, Query
from vaultkeeper.search.ranking import Ranker
from vaultkeeper.search.terms import Term
from vaultkeeper.vault import quoting
from vaultkeeper.vault.file_kinds import PDF_ENDINGS

if TYPE_CHECKING:
    from vaultkeeper.search.meaning import Likeness, Meaning

_READ_AT_LEAST = 15
_MEMORIES_CONSIDERED = 10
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
    reader: Settings | None = None
    """Who asks. A hit names its owner if that is another user."""


class _Read(NamedTuple):
    """A candidate as it is on disk, with its best passage and all that speaks for it."""

    candidate: Candidate
    indexed: IndexedNote
    text: str
    passage: Passage
    evidence: Evidence


class _Scored(NamedTuple):
    """`parts` are for keywords and for meaning."""

    read: _Read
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
    if not hits and query.phrases and not query.only_phrases:
        hits = search.hits([])
        if hits:
            reporter.warn("No note has the quoted words as typed; these notes match loosely.")
    if hits and hits[0].weak:
        reporter.warn("Even the best match is weak: the answer may not be among the notes.")
    return hits


def unranked(snapshots: list[Snapshot], query: Query, request: Request) -> list[Hit]:
    """Return the documents `among` that pass the filters, newest first, each with its opening."""
    entries = []
    for snapshot, among in zip(snapshots, request.among or (), strict=True):
        docs = _narrowed(request.wanted.docs(snapshot), among)
        entries += snapshot.notes_among(docs)
    entries.sort(key=newest_first)
    finder = PassageFinder(query, [])
    still_there = filter(None, map(read_searched_text, entries))
    hits = []
    for indexed, text in islice(still_there, request.limit):
        hits.append(_hit(indexed, text, finder.best(text, lines_to_skip(indexed, text)), 1, None, request))
    return hits


def _memories_in(snapshot: Snapshot) -> set[int]:
    statement = "SELECT doc FROM notes WHERE type = 'knowledge'"
    return kept_answer([snapshot], statement, lambda: set(snapshot.column(statement)))


def _narrowed(allowed: set[int] | None, docs: set[int]) -> set[int]:
    """Return those of some documents that are allowed. None allows all."""
    if allowed is None:
        return docs
    return allowed & docs


def _hit(
    indexed: IndexedNote,
    text: str,
    passage: Passage,
    score: float,
    explanation: Explanation | None,
    request: Request,
    *,
    weak: bool = False,
) -> Hit:
    return Hit(
        **vars(indexed.note),
        snippet=passage.snippet,
        line=passage.line,
        score=score,
        stale=False,
        uri=obsidian_uri(indexed.note),
        explanation=explanation,
        weak=weak,
        date=quoting.day(indexed.said_at(request.reader)),
        owner=other_user(indexed.owner, request.reader) if request.reader else None,
        page=_page_of(indexed, text, passage),
    )


def _page_of(indexed: IndexedNote, text: str, passage: Passage) -> int | None:
    if not indexed.path.endswith(PDF_ENDINGS):
        return None
    from vaultkeeper.vault.pdfs import page_at

    return page_at(text, passage.line)


class _Search:
    """One query against some snapshots."""

    def __init__(
        self, snapshots: list[Snapshot], query: Query, terms: list[Term], meaning: "Meaning | None", request: Request
    ) -> None:
        self._snapshots = snapshots
        self._terms = terms
        self._meaning = meaning
        self._request = request
        self._rankers = [Ranker(snapshots, number, query, terms, request.project) for number in range(len(snapshots))]
        self._finder = PassageFinder(query, terms)
        self._scales = Scales(terms, alone=bool(meaning and meaning.alone))
        self._depth = max(request.limit + 5, _READ_AT_LEAST)

    def hits(self, phrases: list[Phrase]) -> list[Hit]:
        """Return the best notes among those that hold every phrase."""
        source = Candidates(self._snapshots, self._rankers, phrases)
        allowed = [self._allowed(number, phrases) for number in range(len(self._snapshots))]
        chosen = source.by_words(allowed, self._depth)
        if self._meaning:
            chosen += self._further_candidates(source, self._meaning, allowed)
            self._meaning.prepare((each.number, each.doc) for each in chosen)
            chosen = self._most_promising(chosen)
        read = list(filter(None, map(self._read, chosen, source.entries(chosen))))
        scored = self._scored(read)
        scored.sort(key=lambda each: (-each.score, each.read.indexed.path))
        return [self._as_hit(each, quoted=bool(phrases)) for each in scored[: self._request.limit]]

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

    def _further_candidates(self, source: Candidates, meaning: "Meaning", allowed: Allowed) -> list[Candidate]:
        """Return the closest in meaning, and the best memories, which a large vault would crowd out."""
        memories: Allowed = [_narrowed(among, docs) for among, docs in zip(allowed, self._memories, strict=True)]
        found = []
        if any(memories):
            found += source.by_words(memories, _MEMORIES_CONSIDERED)
            found += source.by_meaning(meaning, memories, _MEMORIES_CONSIDERED)
        return found + source.by_meaning(meaning, allowed, self._depth)

    @cached_property
    def _memories(self) -> list[set[int]]:
        if not self._meaning or self._request.without:  # `related` asks for likeness, and not for an answer
            return [set() for _ in self._snapshots]
        return list(map(_memories_in, self._snapshots))

    def _most_promising(self, candidates: list[Candidate]) -> list[Candidate]:
        """Choose those to read, supposing that each has all its matching words in one passage."""
        distinct = list({(each.number, each.doc): each for each in candidates}.values())
        evidence = [self._evidence(each, self._rankers[each.number].held(each.doc)) for each in distinct]
        promise = dict(zip(distinct, map(sum, self._scales.blend(evidence)), strict=True))
        return sorted(distinct, key=lambda each: -round(promise[each], 9))[: self._depth]

    def _read(self, candidate: Candidate, entry: IndexedNote) -> _Read | None:
        """Read a candidate. Returns None if it has gone, or is the note to leave out."""
        read = read_searched_text(entry)
        if not read:
            return None
        indexed, text = read
        without = self._request.without
        if without and indexed.note.file == without.note.file:
            return None
        passage = self._finder.best(text, lines_to_skip(indexed, text))
        return _Read(candidate, indexed, text, passage, self._evidence(candidate, passage.score))

    def _evidence(self, candidate: Candidate, passage_score: float) -> Evidence:
        number, doc, score = candidate
        ranker = self._rankers[number]
        factor = ranker.factors.get(doc, 1)
        likeness = self._likeness(candidate)
        return Evidence(
            keyword=score + _PASSAGE_WEIGHT * factor * passage_score,
            held=ranker.held(doc),
            likeness=likeness.value if likeness else None,
            length=self._snapshots[number].state.lengths[doc],
            is_named=doc in ranker.called,
            is_memory=doc in self._memories[number],
            factor=factor,
        )

    def _likeness(self, candidate: Candidate) -> "Likeness | None":
        if not self._meaning:
            return None
        return self._meaning.likeness(candidate.number, candidate.doc)

    def _scored(self, read: list[_Read]) -> list[_Scored]:
        """Score the notes that have anything for them."""
        closest = max((each.evidence.likeness or 0 for each in read), default=0)
        read = [each for each in read if not self._scales.is_idle(each.evidence, closest)]
        if not self._meaning:
            return [_Scored(each, (each.evidence.keyword, 0)) for each in read]
        return list(map(_Scored, read, self._scales.blend([each.evidence for each in read])))

    def _as_hit(self, scored: _Scored, *, quoted: bool) -> Hit:
        read = scored.read
        likeness = self._likeness(read.candidate)
        passage = read.passage
        if likeness and not passage.score:  # no word matched, so show the passage that is closest in meaning
            passage = self._finder.at(read.text, likeness.line) or passage
        explanation = None
        if self._request.explain:
            explanation = self._explanation(scored)
        is_asked_for = quoted or bool(self._request.without)
        weak = not is_asked_for and self._scales.is_weak(read.evidence)
        return _hit(read.indexed, read.text, passage, scored.score, explanation, self._request, weak=weak)

    def _explanation(self, scored: _Scored) -> Explanation:
        candidate, _, _, passage, evidence = scored.read
        ranker = self._rankers[candidate.number]
        meaning = None
        if evidence.likeness is not None:
            meaning = round(evidence.likeness, 3)
        blend = None
        if self._meaning:
            blend = (round(scored.parts[0], 3), round(scored.parts[1], 3))
        return Explanation(
            words=ranker.explain(candidate.doc),
            title=round(ranker.called.get(candidate.doc, 0), 3),
            passage=round(_PASSAGE_WEIGHT * passage.score, 3),
            project=evidence.factor,
            keyword=round(evidence.keyword, 3),
            meaning=meaning,
            blend=blend,
            memory=MEMORY_FACTOR if evidence.is_memory else 1,
        )
