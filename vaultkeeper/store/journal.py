"""Finding the journal entries that wait for a digest."""

from collections import defaultdict
from typing import NamedTuple

from vaultkeeper.index.link_resolver import record_titles, resolve
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.projects import belongs


class _Entry(NamedTuple):
    doc: int
    id: str
    name: str
    title: str
    path: str
    project: str | None
    status: str | None
    live: bool
    created: str | None
    modified: float


class _Entries:
    """The entries as candidates for a link, in memory, since the digests of a long journal hold thousands of links."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = entries
        self._by_id: defaultdict[str, list[_Entry]] = defaultdict(list)
        self._by_name: defaultdict[str, list[_Entry]] = defaultdict(list)
        self._by_title: defaultdict[str, list[_Entry]] = defaultdict(list)
        for entry in entries:
            self._by_id[entry.id.lower()].append(entry)
            self._by_name[entry.name].append(entry)

    def with_id(self, note_id: str) -> list[_Entry]:
        return self._by_id[note_id.lower()]

    def with_name(self, name: str) -> list[_Entry]:
        return self._by_name[name]

    def with_title(self, title: str) -> list[_Entry]:
        if not self._by_title:  # only a link that was typed by hand gets this far
            for entry in self._entries:
                for its_title in record_titles(entry.title, entry.path):
                    self._by_title[its_title].append(entry)
        return self._by_title[title] or self.with_id(title)


def pending_entries(store: Store) -> list[Record]:
    """Return the project's live entries that no digest lists among its sources, oldest first."""
    statement = (
        "SELECT doc, id, name, title, path, project, status, live, created, modified FROM notes WHERE type = 'entry'"
    )
    entries = [_Entry(*row) for row in store.snapshot_of(store.vault).db.execute(statement)]
    digested = _digested_ids(store, entries)
    docs = [
        entry.doc
        for entry in entries
        if entry.live and entry.id not in digested and belongs(entry.project, store.place.project)
    ]
    return store.records_of(store.vault, docs)


def _digested_ids(store: Store, entries: list[_Entry]) -> set[str]:
    candidates = _Entries(entries)
    found = set()
    for digest in store.desk.records(NoteType.DIGEST):
        for link in digest.properties.get("sources", ()):
            if entry := resolve(read_target(link), digest.indexed, candidates):
                found.add(entry.id)
    return found
