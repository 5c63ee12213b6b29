"""Answering `recall` and `related`: by keyword, and by meaning too where a model is enabled and working."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.environments.places import Place
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.memory.model_reads import explain_empty_answer, read_with_model
from vaultkeeper.memory.staleness import docs_of_file, with_staleness
from vaultkeeper.reporting import counted
from vaultkeeper.search.filters import Filter, build_filter
from vaultkeeper.search.hits import Hit, obsidian_uri, within_budget
from vaultkeeper.search.leads import with_leads
from vaultkeeper.search.options import Mode, RecallOptions
from vaultkeeper.search.query import Query, parse_query
from vaultkeeper.search.recall import Request, recall, unranked
from vaultkeeper.search.terms import Term, find_terms
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.store import Store
from vaultkeeper.vault import limits

if TYPE_CHECKING:
    from vaultkeeper.memory.semantic import Semantic
    from vaultkeeper.search.meaning import Meaning


class _Subject(NamedTuple):
    """What is searched for: a query with its terms, and for `related` the note that they were taken from."""

    query: Query
    terms: list[Term]
    note: IndexedNote | None = None


def recall_text(context: Context, text: str, options: RecallOptions) -> list[Hit]:
    """Return the notes that answer a query."""

    def subject(snapshots: list[Snapshot]) -> _Subject:
        query = parse_query(text, snapshots)
        if query.cut:
            context.reporter.warn(
                f"The query is too long; at most its first {limits.QUERY_CHARACTERS:,} characters were used."
            )
        return _Subject(query, find_terms(snapshots, query))

    return _Recall(context, options, build_filter(options), subject, text[: limits.QUERY_CHARACTERS]).answer()


def related_notes(context: Context, note: str, options: RecallOptions) -> list[Hit]:
    """Return the notes that are most like a note. Raises NotFound and Ambiguous."""
    from vaultkeeper.search.lookup import look_up
    from vaultkeeper.search.note_view import show
    from vaultkeeper.search.related import telling_terms

    def subject(snapshots: list[Snapshot]) -> _Subject:
        named = look_up(snapshots, note)
        query, terms = telling_terms(snapshots, named.indexed, show(named))
        return _Subject(query, terms, named.indexed)

    return _Recall(context, options, build_filter(options), subject, None).answer()


class _Recall(NamedTuple):
    """One question. `text` is what a model is to embed; a note's own vectors need none."""

    context: Context
    options: RecallOptions
    wanted: Filter
    subject: Callable[[list[Snapshot]], _Subject]
    text: str | None

    def answer(self) -> list[Hit]:
        extent = Extent.VAULT
        if self.options.searches_history:
            extent = Extent.HISTORY
        hits = read_with_model(self.context, self.text, self._search, extent, Mode(self.options.mode))
        if not hits and self.text:
            explain_empty_answer(self.context, Mode(self.options.mode))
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
        return with_staleness(self.context.settings, store, hits)

    def _search_past(self, store: Store, semantic: "Semantic | None", then: float) -> list[Hit]:
        from vaultkeeper.memory.as_of import as_things_stood

        with as_things_stood(self.context, store, then, retired=self.options.retired) as past:
            hits = self._rank(past.snapshots, store.place, semantic)
        hits = [replace(hit, file=past.versions.get(hit.file, hit.file)) for hit in hits]
        return [replace(hit, uri=obsidian_uri(hit)) for hit in hits]

    def _rank(self, snapshots: list[Snapshot], place: Place, semantic: "Semantic | None") -> list[Hit]:
        subject = self.subject(snapshots)
        meaning = self._meaning(snapshots, subject, semantic)
        request = Request(
            self.wanted,
            place.project,
            self.options.limit,
            explain=self.options.explain,
            without=subject.note,
            among=self._tied_to_file(snapshots, place),
        )
        if self.options.file and not subject.query.words and not subject.note:
            return unranked(snapshots, subject.query, request)
        terms = subject.terms
        if meaning and meaning.alone:
            terms = []
        hits = recall(snapshots, subject.query, terms, meaning, request, self.context.reporter)
        if subject.note:
            return hits
        return with_leads(snapshots, subject.query, subject.terms, hits)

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
        from vaultkeeper.memory.code_refs import CodeRef, project_path

        path = project_path(place, self.context.start, CodeRef.read(self.options.file).path)
        return [set(docs_of_file(self.context.settings, snapshot, place, path)) for snapshot in snapshots]
