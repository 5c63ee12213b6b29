"""Answering `recall` and `related`: by keyword, and by meaning too where a model is enabled and working."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.environments.places import Place
from vaultkeeper.errors import InvalidInput, NotFound
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.memory.model_reads import explain_empty_answer, read_with_model
from vaultkeeper.memory.preloading import FOR_A_SEARCH, preload
from vaultkeeper.memory.questions import read_question
from vaultkeeper.memory.replaced_hits import newer_first
from vaultkeeper.memory.staleness import Staleness
from vaultkeeper.reporting import Reporter, Silent, counted
from vaultkeeper.search.filters import Filter, build_filter, searched_docs
from vaultkeeper.search.hits import Hit, within_budget
from vaultkeeper.search.leads import with_leads
from vaultkeeper.search.only_sources import narrowed_to_sources
from vaultkeeper.search.options import ALL_SOURCES, Mode, RecallOptions
from vaultkeeper.search.query import Query, content_words, parse_query
from vaultkeeper.search.question import Question
from vaultkeeper.search.recall import Request, recall, unranked
from vaultkeeper.search.terms import Term, find_terms
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.store import Store
from vaultkeeper.system import git
from vaultkeeper.vault import limits
from vaultkeeper.vault.location import HISTORY, MEMORY, Vault

if TYPE_CHECKING:
    from vaultkeeper.memory.semantic import Semantic
    from vaultkeeper.search.meaning import Meaning

_PLACES_FOR_NOTES = 2

_MOST_RENAMED = 3


class _Subject(NamedTuple):
    """What is searched for: a query with its terms, and for `related` the note that they were taken from."""

    query: Query
    terms: list[Term]
    note: IndexedNote | None = None


def answer_query(context: Context, text: str, options: RecallOptions) -> list[Hit]:
    """Recall, and if that finds nothing, tell a person what was not searched though no mark or rule names it."""
    hits = recall_text(context, text, options)
    if hits or context.settings.sees_as_agent:
        return hits
    from vaultkeeper.memory.hidden_answers import why_answers_are_hidden
    from vaultkeeper.memory.renamed_exclusions import why_renamed_are_hidden

    causes = why_renamed_are_hidden(context)
    if more := causes[_MOST_RENAMED:]:
        causes[_MOST_RENAMED:] = [f"`continuum status` names {len(more)} more."]
    if options.searches_history and not options.wants_only_records:
        causes += why_answers_are_hidden(context)
    for cause in causes:
        context.reporter.warn(cause)
    return hits


def recall_text(context: Context, text: str, options: RecallOptions) -> list[Hit]:
    """Return the notes that answer a query; or if it has only filters, the newest that pass them."""
    wanted = build_filter(options)
    sources = _sources_for(context, options)
    question = read_question(context, text[: limits.QUERY_CHARACTERS], options, _extent_of(options), sources)
    if options.source == ALL_SOURCES and _asks_only_for_a_time(question):
        sources = []  # a document's time is that of its checkout
    for remark in question.remarks:
        context.reporter.warn(remark)

    def subject(snapshots: list[Snapshot]) -> _Subject:
        query = parse_query(question.text, snapshots)
        if query.cut or len(text) > limits.QUERY_CHARACTERS:
            context.reporter.warn(
                f"The query is too long; at most its first {limits.QUERY_CHARACTERS:,} characters were used."
            )
        return _Subject(query, find_terms(snapshots, query))

    return _Recall(context, options, wanted, subject, question, sources).answer()


def related_notes(context: Context, note: str, options: RecallOptions) -> list[Hit]:
    """Return the notes that are most like a note. Raises NotFound and Ambiguous."""
    from vaultkeeper.search.lookup import look_up
    from vaultkeeper.search.note_view import show
    from vaultkeeper.search.related import telling_terms

    def subject(snapshots: list[Snapshot]) -> _Subject:
        named = look_up(snapshots, note)
        query, terms = telling_terms(snapshots, named.indexed, show(named))
        return _Subject(query, terms, named.indexed)

    among_notes = _Recall(context, options, build_filter(options), subject, None, [])
    try:
        return among_notes.answer()
    except NotFound:
        return among_notes._replace(sources=context.sources()).answer()


def _sources_for(context: Context, options: RecallOptions) -> list[Vault]:
    """Return the sources that a recall reads. Raises InvalidInput if it names one that is not searched."""
    if options.source in (MEMORY, HISTORY) or (options.source == ALL_SOURCES and options.wants_only_records):
        return []
    sources = context.sources()
    named = [each for each in sources if options.source in (ALL_SOURCES, each.name)]
    if not named and options.source != ALL_SOURCES:
        names = [MEMORY, HISTORY, *(each.name for each in sources), ALL_SOURCES]
        raise InvalidInput(f"{options.source!r} is not a source.", f"Use one of: {', '.join(names)}.")
    return named


def _asks_only_for_a_time(question: Question) -> bool:
    """Tell whether it is for the newest notes, or for those of some days, on whatever topic."""
    if question.when:
        return not question.when.topic
    return not question.text.strip() and not question.conditions


def _extent_of(options: RecallOptions) -> Extent:
    if options.searches_history:
        return Extent.HISTORY
    return Extent.VAULT


def _without_conversations(snapshots: list[Snapshot], among: list[set[int]] | None) -> list[set[int]]:
    """Return each snapshot's documents to consider, of those `among` or of all."""
    among = among or [searched_docs(snapshot) for snapshot in snapshots]
    return [set() if snapshot.vault.history else docs for snapshot, docs in zip(snapshots, among, strict=True)]


class _Recall(NamedTuple):
    """One search. `related` has no `question`: it goes by a note's own words and vectors."""

    context: Context
    options: RecallOptions
    wanted: Filter
    subject: Callable[[list[Snapshot]], _Subject]
    question: Question | None
    sources: list[Vault]

    def answer(self) -> list[Hit]:
        text = None
        if self.question:
            text = self.question.to_embed
        extent, mode = _extent_of(self.options), Mode(self.options.mode)
        if self.options.file:
            from vaultkeeper.memory.read_ahead import read_memories_ahead

            read_memories_ahead(self.context)
        if mode is Mode.KEYWORD or not self.context.settings.embeddings:  # a model fills that time by itself
            preload(self.context.cache, FOR_A_SEARCH)
        with git.one_status():
            hits = read_with_model(self.context, text, self._search, extent, mode, self.sources)
        if not hits and text:
            explain_empty_answer(self.context, mode)
        if self.options.budget:
            return within_budget(hits, self.options.budget, self.context.reporter)
        return hits

    def _search(self, store: Store, semantic: "Semantic | None") -> list[Hit]:
        if self.options.as_of:
            from vaultkeeper.memory.as_of import end_of

            return self._search_past(store, semantic, end_of(self.options.as_of))
        if self.options.retired:
            for snapshot in store.snapshots:
                snapshot.passed_over = set()
        hits = self._rank(store.snapshots, store.place, semantic)
        staleness = Staleness(self.context.settings, store.with_records, hits)
        vectors = None
        if semantic:
            vectors = semantic.store
        hits = newer_first(self.context.settings, store.with_records, vectors, hits)
        return staleness.marked(hits)

    def _search_past(self, store: Store, semantic: "Semantic | None", then: float) -> list[Hit]:
        from vaultkeeper.memory.as_of import as_things_stood

        with as_things_stood(self.context, store, then, retired=self.options.retired) as past:
            hits = self._rank(past.snapshots, store.place, semantic)
        return [past.dated(hit) for hit in hits]

    def _rank(self, snapshots: list[Snapshot], place: Place, semantic: "Semantic | None") -> list[Hit]:
        if self.options.source not in (ALL_SOURCES, MEMORY, HISTORY):
            snapshots = narrowed_to_sources(snapshots)
        subject = self.subject(snapshots)
        meaning = self._meaning(snapshots, subject, semantic)
        request = Request(
            self.wanted,
            place.project,
            self.options.limit,
            explain=self.options.explain,
            without=subject.note,
            among=self._among(snapshots, place),
            reader=self.context.settings,
        )
        if self._has_only_filters(subject):
            among = request.among or [searched_docs(snapshot) for snapshot in snapshots]
            return unranked(snapshots, subject.query, request._replace(among=among))
        hits = self._ranked(snapshots, subject, meaning, request)
        if subject.note:
            return hits
        return with_leads(snapshots, subject.query, subject.terms, hits, self._ruled_out(snapshots))

    def _ruled_out(self, snapshots: list[Snapshot]) -> list[set[int]]:
        """Return each snapshot's documents that the question's minus signs rule out."""
        conditions = self.question.conditions if self.question else ()
        refusals = [condition for condition in conditions if all(token.negated for token in condition)]
        if not refusals:
            return [set() for _ in snapshots]
        from vaultkeeper.search.operator_filter import passing_all

        return [searched_docs(snapshot) - passing_all(snapshot, refusals) for snapshot in snapshots]

    def _ranked(
        self, snapshots: list[Snapshot], subject: _Subject, meaning: "Meaning | None", request: Request
    ) -> list[Hit]:
        def rank(query: Query, terms: list[Term], request: Request, reporter: Reporter) -> list[Hit]:
            if meaning and meaning.alone:
                terms = []
            return recall(snapshots, query, terms, meaning, request, reporter)

        if self.question and self.question.when:
            from vaultkeeper.search.timely import TimedSearch

            search = TimedSearch(snapshots, subject.query, self.question.when, request, rank, bool(meaning))
            return search.hits(self.context.reporter)
        hits = rank(subject.query, subject.terms, request, self.context.reporter)
        places = min(_PLACES_FOR_NOTES, (request.limit + 1) // 2)
        if subject.query.phrases or subject.note or all(hit.source != HISTORY for hit in hits[:places]):
            return hits
        # The conversation in which a question was asked has all its words, and would push out the note that answers it.
        among_notes = request._replace(limit=places, among=_without_conversations(snapshots, request.among))
        leading = rank(subject.query, subject.terms, among_notes, Silent())
        led = {hit.file for hit in leading}
        return [*leading, *(hit for hit in hits if hit.file not in led)][: request.limit]

    def _has_only_filters(self, subject: _Subject) -> bool:
        query = subject.query
        if self.question is None or self.question.when:
            return False
        if not query.words and any(term.notes for term in subject.terms):  # signs, such as =>
            return False
        if self.question.conditions:
            return not query.phrases and not content_words(query.text)
        return self.options.narrows and not query.words

    def _among(self, snapshots: list[Snapshot], place: Place) -> list[set[int]] | None:
        """Return each snapshot's documents that pass the operators and the option `file`, or None for all."""
        tied = self._tied_to_file(snapshots, place)
        if not self.question or not self.question.conditions:
            return tied
        from vaultkeeper.search.operator_filter import passing_all

        passing = [passing_all(snapshot, self.question.conditions) for snapshot in snapshots]
        if tied is None:
            return passing
        return [docs & more for docs, more in zip(passing, tied, strict=True)]

    def _meaning(self, snapshots: list[Snapshot], subject: _Subject, semantic: "Semantic | None") -> "Meaning | None":
        if not semantic:
            return None
        alone = self.options.mode == Mode.SEMANTIC
        meaning = semantic.meaning(snapshots, subject.query, subject.note, alone=alone)
        if alone and meaning and (unseen := meaning.unseen()):
            self.context.reporter.warn(
                f"{counted(unseen, 'note')} not compared: waiting, personal, or in a script that the model lacks."
            )
        return meaning

    def _tied_to_file(self, snapshots: list[Snapshot], place: Place) -> list[set[int]] | None:
        """Return each snapshot's memories of the option `file`, or None if it is not given."""
        if not self.options.file:
            return None
        from vaultkeeper.memory.code_refs import project_path
        from vaultkeeper.memory.tied_files import docs_of_files
        from vaultkeeper.memory.ties import CodeRef

        path = project_path(place, self.context.start, CodeRef.read(self.options.file).path)
        return [set(docs_of_files(self.context.settings, snapshot, place, [path])) for snapshot in snapshots]
