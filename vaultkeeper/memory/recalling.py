"""Answering `recall` and `related`: by keyword, and by meaning too where a model is enabled and working."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from vaultkeeper.environments.places import Place
from vaultkeeper.errors import CannotWrite, InvalidInput, ModelUnavailable
from vaultkeeper.index.snapshot import Entry, Snapshot
from vaultkeeper.memory.reach import Reach
from vaultkeeper.reporting import counted
from vaultkeeper.search.filters import Filter
from vaultkeeper.search.hits import Hit, within_budget
from vaultkeeper.search.query import Query, parse_query
from vaultkeeper.search.recall import Request, recall
from vaultkeeper.search.terms import Term, find_terms
from vaultkeeper.vault import limits

if TYPE_CHECKING:
    from vaultkeeper.memory.semantic import Semantic


class Mode(StrEnum):
    """Which side of recall to use. HYBRID is KEYWORD where no model is enabled."""

    HYBRID = "hybrid"
    KEYWORD = "keyword"
    SEMANTIC = "semantic"


@dataclass(frozen=True)
class Options:
    """How many hits to give, which, and in what way. Raises InvalidInput."""

    wanted: Filter
    limit: int
    budget: int | None
    mode: str
    explain: bool

    def __post_init__(self) -> None:
        if self.limit < 1 or (self.budget is not None and self.budget < 1):
            raise InvalidInput("The limit and the budget must be at least 1.")
        if self.mode not in tuple(Mode):
            raise InvalidInput(f"{self.mode!r} is not a mode.", f"Use one of: {', '.join(Mode)}.")


def recall_text(reach: Reach, text: str, options: Options) -> list[Hit]:
    """Return the notes that answer a query."""

    def read(snapshots: list[Snapshot]) -> tuple[Query, list[Term], Entry | None]:
        query = parse_query(text, snapshots)
        if query.cut:
            reach.reporter.warn(
                f"The query is too long; at most its first {limits.QUERY_CHARACTERS:,} characters were used."
            )
        return query, find_terms(snapshots, query), None

    return _answer(reach, read, text[: limits.QUERY_CHARACTERS], options)


def related_notes(reach: Reach, note: str, options: Options) -> list[Hit]:
    """Return the notes that are most like a note. Raises NotFound and Ambiguous."""
    from vaultkeeper.search.lookup import look_up
    from vaultkeeper.search.related import telling_terms
    from vaultkeeper.search.showing import show

    def read(snapshots: list[Snapshot]) -> tuple[Query, list[Term], Entry | None]:
        named = look_up(snapshots, note)
        return *telling_terms(snapshots, named.entry, show(named).body), named.entry

    return _answer(reach, read, None, options)


def _answer(
    reach: Reach,
    read: Callable[[list[Snapshot]], tuple[Query, list[Term], Entry | None]],
    text: str | None,
    options: Options,
) -> list[Hit]:
    def search(snapshots: list[Snapshot], place: Place, semantic: "Semantic | None" = None) -> list[Hit]:
        query, terms, source = read(snapshots)
        meaning = semantic.meaning(snapshots, query, source, alone=options.mode == Mode.SEMANTIC) if semantic else None
        if options.mode == Mode.SEMANTIC and meaning and (unseen := meaning.unseen()):
            reach.reporter.warn(
                f"{counted(unseen, 'note')} not compared: waiting, personal, or in a script that the model lacks."
            )
        request = Request(options.wanted, place.project, options.limit, options.explain, source)
        return recall(
            snapshots, query, [] if meaning and meaning.share == 1 else terms, meaning, request, reach.reporter
        )

    hits = None
    if options.mode == Mode.SEMANTIC and not reach.settings.embeddings:
        reach.reporter.warn(
            "Semantic search is not enabled, so this answer is by keyword. See `continuum embeddings enable`."
        )
    if reach.settings.embeddings and options.mode != Mode.KEYWORD and (text is None or text.strip()):
        from vaultkeeper.memory.semantic import ask_with_meaning

        try:
            hits = ask_with_meaning(reach, reach.settings.embeddings, text, search)
        except (ModelUnavailable, CannotWrite) as error:
            reach.reporter.warn(f"This answer is by keyword only: {error.message} {error.remedy}".strip())
    hits = reach.ask(search) if hits is None else hits
    return within_budget(hits, options.budget, reach.reporter) if options.budget else hits
