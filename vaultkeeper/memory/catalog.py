"""Browsing the memories of every project, a page at a time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from vaultkeeper.environments.owners import owner_in
from vaultkeeper.errors import InvalidInput
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault import names, statements
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.text import caseless

FACETS = ("project", "scope", "category", "tag", "owner")


@dataclass(frozen=True)
class StatedMemory(Note):
    """A memory with what it says and whose it is. `chosen_title` is None if its title is only its opening words."""

    text: str
    owner: str | None
    agent: str | None
    pinned: bool
    chosen_title: str | None


@dataclass(frozen=True)
class Catalog:
    """One page of the `total` memories that fit. `facets` counts, for each filter, what each value would leave."""

    total: int
    memories: list[StatedMemory]
    facets: dict[str, dict[str, int]]


def browse(context: Context, filters: Mapping[str, str | None], *, retired: bool, offset: int, limit: int) -> Catalog:
    """Return the live or the `retired` memories that pass the filters, newest first. Raises InvalidInput."""
    if offset < 0 or limit < 1:
        raise InvalidInput("The offset must be at least 0, and the limit at least 1.")
    wanted = {facet: value for facet, value in filters.items() if value}

    def read(store: Store) -> Catalog:
        records = [each for each in reversed(store.records(NoteType.KNOWLEDGE)) if each.note.live != retired]
        found = _passing(records, wanted)
        page = [stated(record) for record in found[offset : offset + limit]]
        return Catalog(len(found), page, {facet: _counts(records, wanted, facet) for facet in FACETS})

    return context.read(read, Extent.OWN)


def stated_memory(context: Context, reference: str) -> StatedMemory:
    """Read one memory. Raises NotFound and Ambiguous."""
    return context.read(lambda store: stated(store.find(reference, NoteType.KNOWLEDGE)), Extent.OWN)


def stated(record: Record) -> StatedMemory:
    """Read what a memory says now. Raises NotFound if it has just gone."""
    note, body = record.note_and_body()
    text = statements.statement_in(body.whole(), note.path)
    return StatedMemory(
        **vars(replace(record.note, hash=note.hash)),
        text=text,
        owner=owner_in(record.properties),
        agent=record.first("agent"),
        pinned=record.flag("pinned"),
        chosen_title=_chosen_title(record, text),
    )


def _chosen_title(record: Record, text: str) -> str | None:
    title = record.note.title
    if statements.has_same_words(title, names.title_for(text)):
        return None
    if statements.is_automatic(title, text, record.first(statements.AUTO_TITLE)):
        return None
    return title


def _values(record: Record, facet: str) -> list[str]:
    note = record.note
    if facet == "tag":
        return list(note.tags)
    value = owner_in(record.properties) if facet == "owner" else getattr(note, facet)
    return [str(value)] if value else []


def _passing(records: list[Record], wanted: Mapping[str, str]) -> list[Record]:
    for facet, value in wanted.items():
        records = [each for each in records if caseless(value) in map(caseless, _values(each, facet))]
    return records


def _counts(records: list[Record], wanted: Mapping[str, str], facet: str) -> dict[str, int]:
    """Count a facet's values among the memories that pass the other filters. Spellings of one value count together."""
    others = {name: value for name, value in wanted.items() if name != facet}
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for record in _passing(records, others):
        counts.update({spellings.setdefault(caseless(value), value) for value in _values(record, facet)})
    return dict(counts)
