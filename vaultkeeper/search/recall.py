"""Recall: ranked notes, each with its best passage."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice
from urllib.parse import quote

from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.snapshot import Entry, Snapshot
from vaultkeeper.index.words import unaccented
from vaultkeeper.reporting import Reporter, counted
from vaultkeeper.search.filters import Filter
from vaultkeeper.search.passages import PassageFinder
from vaultkeeper.search.query import Phrase, Query, parse_query
from vaultkeeper.search.ranking import score_documents
from vaultkeeper.search.reading import read_entry
from vaultkeeper.search.terms import Term, find_terms
from vaultkeeper.vault import limits
from vaultkeeper.vault.ids import as_id
from vaultkeeper.vault.note import Note, Scope
from vaultkeeper.vault.text import caseless

_READ_AT_LEAST = 20
_PASSAGE_WEIGHT = 1.25
_THIS_PROJECT = 1.15
_OTHER_PROJECT = 0.85
_HIT_OVERHEAD_BYTES = 16


@dataclass(frozen=True)
class Hit(Note):
    """A note that matches, with its best passage, which starts on `line`. `uri` opens it in Obsidian."""

    snippet: str
    line: int
    score: float
    stale: bool
    uri: str


def recall(
    snapshots: list[Snapshot],
    text: str,
    *,
    wanted: Filter,
    project: str | None,
    limit: int,
    budget: int | None,
    reporter: Reporter,
) -> list[Hit]:
    """Return the best notes for a query, preferring those of `project`, within `budget` tokens if given."""
    if limit < 1 or (budget is not None and budget < 1):
        raise InvalidInput("The limit and the budget must be at least 1.")
    query = parse_query(text)
    if query.cut:
        reporter.warn(f"The query is too long; at most its first {limits.QUERY_CHARACTERS:,} characters were used.")
    terms = find_terms(snapshots, query)
    scores = score_documents(snapshots, terms)
    for snapshot, scored in zip(snapshots, scores, strict=True):
        _add_named_by_id(snapshot, scored, query)
        _prefer_project(snapshot, scored, project)
        if (allowed := wanted.docs(snapshot)) is not None:
            for doc in scored.keys() - allowed:
                del scored[doc]
    depth = max(limit, _READ_AT_LEAST)
    found = list(islice(_read_best(snapshots, scores, terms, query.phrases), depth))
    if not found and query.phrases and not query.only_phrases:
        found = list(islice(_read_best(snapshots, scores, terms, []), depth))
        if found:
            reporter.warn("No note has the quoted words as typed; these notes match loosely.")
    finder = PassageFinder(query, terms)
    hits = [_hit(entry, score, content, finder, project) for entry, score, content in found]
    hits.sort(key=lambda hit: (-hit.score, hit.path))
    return _within_budget(hits[:limit], budget, reporter) if budget else hits[:limit]


def _add_named_by_id(snapshot: Snapshot, scores: dict[int, float], query: Query) -> None:
    """Ids are kept out of the text index, but a query that holds one means that note."""
    for note_id in filter(None, (as_id(run.strip("()[],.?")) for run in query.text.split())):
        for doc in snapshot.column("SELECT doc FROM notes WHERE id = ?", (note_id,)):
            scores[doc] = 3 * max(scores.values(), default=1)


def _prefer_project(snapshot: Snapshot, scores: dict[int, float], project: str | None) -> None:
    if project:
        for doc, owner in snapshot.db.execute("SELECT doc, project FROM notes WHERE scope = 'project'"):
            if doc in scores:
                scores[doc] *= _project_factor(owner, project)


def _project_factor(owner: str, project: str) -> float:
    return _THIS_PROJECT if caseless(owner) == caseless(project) else _OTHER_PROJECT


def _read_best(
    snapshots: list[Snapshot], scores: list[dict[int, float]], terms: list[Term], phrases: list[Phrase]
) -> Iterator[tuple[Entry, float, str]]:
    """Yield the notes that hold every phrase, best first, each with its score and text."""
    quoted = {word for phrase in phrases for word in phrase.words}
    required = [term for term in terms if term.word in quoted]
    ranked = sorted(
        (-round(score, 9), number, doc)
        for number, scored in enumerate(scores)
        for doc, score in scored.items()
        if all(doc in term.counts[number] for term in required)
    )
    for score, equals in groupby(ranked, key=lambda candidate: candidate[0]):
        # Equal scores go by path, so that the order does not depend on when a note was indexed.
        entries = [entry for _, number, doc in equals for entry in snapshots[number].entries("doc = ?", (doc,))]
        for entry in sorted(entries, key=lambda entry: entry.note.path):
            if read := read_entry(entry):
                plain = unaccented(f"{read[0].note.title}\n{read[1]}") if phrases else ""
                if all(phrase.pattern.search(plain) for phrase in phrases):
                    yield read[0], -score, read[1]


def _hit(entry: Entry, score: float, text: str, finder: PassageFinder, project: str | None) -> Hit:
    note = entry.note
    passage = finder.best(text, entry.header_lines)
    factor = _project_factor(note.project, project) if project and note.project and note.scope is Scope.PROJECT else 1
    return Hit(
        **vars(note),
        snippet=passage.snippet,
        line=passage.line,
        score=round(score + _PASSAGE_WEIGHT * factor * passage.score, 6),
        stale=False,
        uri=f"obsidian://open?path={quote(str(note.file), safe='', errors='surrogateescape')}",
    )


def _within_budget(hits: list[Hit], tokens: int, reporter: Reporter) -> list[Hit]:
    """Keep the best hits that fit, at four UTF-8 bytes a token, cutting the last one's snippet short."""
    room = 4 * tokens
    kept: list[Hit] = []
    for hit in hits:
        room -= len(f"{hit.id}{hit.title}{hit.path}".encode()) + _HIT_OVERHEAD_BYTES
        snippet = hit.snippet.encode()
        if len(snippet) > room:
            if room >= (80 if kept else 3):
                kept.append(replace(hit, snippet=snippet[: room - 3].decode(errors="ignore") + "…"))
            break
        room -= len(snippet)
        kept.append(hit)
    if len(kept) < len(hits):
        reporter.warn(f"Left out {counted(len(hits) - len(kept), 'hit')} to stay within {counted(tokens, 'token')}.")
    return kept
