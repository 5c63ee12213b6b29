"""Notes in time: what was written when, what has been retired, and whether there is a journal."""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from vaultkeeper.environments.actor import Actor
from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.records import Record, read_records
from vaultkeeper.store.store import Store
from vaultkeeper.vault.dates import moment
from vaultkeeper.vault.note import NoteType

ROUGH_TIME = "coalesce((julianday(created) - 2440587.5) * 86400, modified)"
"""A note's date as SQLite can tell it, which knows no local zone and takes a bare day for its midnight."""
_DAY = 86400
_MOST_ROUGHNESS = 2 * _DAY
_FIRST_PAGE = 8


class Timeline:
    """The environment's live records of a type, the newest first. They are read only as far back as anyone goes.

    It has only those of the projects that pass `of_project`, and with `docs` only those.
    `when` may date a record earlier than it says, but never later.
    """

    def __init__(
        self,
        store: Store,
        type_: NoteType,
        *,
        of_project: Callable[[str | None], bool] = lambda _: True,
        docs: Iterable[int] | None = None,
        when: Callable[[Record], float] = lambda record: record.when,
    ) -> None:
        self._snapshot = store.snapshot_of(store.vault)
        self._when = when
        self._unread = _docs_oldest_first(self._snapshot, type_, of_project, docs)
        self._unplaced: list[Record] = []
        self._placed: list[Record] = []

    def __iter__(self) -> Iterator[Record]:
        number = 0
        while number < len(self._placed) or self._unread:
            if number == len(self._placed):
                self._read_more()
                continue
            yield self._placed[number]
            number += 1

    def _read_more(self) -> None:
        """Read a page, and place the records that no unread one can be newer than."""
        size = max(_FIRST_PAGE, len(self._placed) + len(self._unplaced))
        page = json.dumps(self._unread[-size:])
        del self._unread[-size:]
        self._unplaced += _kept_records(self._snapshot, "doc IN (SELECT value FROM json_each(?))", page)
        self._unplaced.sort(key=lambda record: (self._when(record), record.note.path), reverse=True)
        latest_unread = -math.inf
        if self._unread:
            (rough,) = self._snapshot.column(f"SELECT {ROUGH_TIME} FROM notes WHERE doc = ?", self._unread[-1:])
            latest_unread = rough + _MOST_ROUGHNESS
        sure = sum(self._when(record) > latest_unread for record in self._unplaced)
        self._placed += self._unplaced[:sure]
        del self._unplaced[:sure]


def _docs_oldest_first(
    snapshot: Snapshot, type_: NoteType, of_project: Callable[[str | None], bool], among: Iterable[int] | None
) -> list[int]:
    condition, parameter = "type = ?", type_.value
    if among is not None:
        condition, parameter = "doc IN (SELECT value FROM json_each(?))", json.dumps(list(among))
    statement = f"SELECT doc, project FROM notes WHERE {condition} AND live ORDER BY {ROUGH_TIME}"
    projects = kept_answer(
        [snapshot], (statement, parameter), lambda: dict(snapshot.db.execute(statement, [parameter]))
    )
    wanted = set(filter(of_project, set(projects.values())))
    return [doc for doc, project in projects.items() if project in wanted]


def records_since(store: Store, type_: NoteType, then: float) -> list[Record]:
    """Return the environment's records of a type that are dated no earlier than a time, oldest first."""
    condition = f"type = ? AND {ROUGH_TIME} >= ?"
    whole_day = (then - _MOST_ROUGHNESS) // _DAY * _DAY
    found = _kept_records(store.snapshot_of(store.vault), condition, type_.value, whole_day)
    return [record for record in found if record.when >= then]


def _kept_records(snapshot: Snapshot, condition: str, *parameters: str | float) -> list[Record]:
    return kept_answer([snapshot], (condition, *parameters), lambda: read_records(snapshot, condition, *parameters))


def docs_by_author(store: Store, type_: NoteType) -> dict[Actor, list[int]]:
    """Return the documents of the environment's records of a type, by the user and agent who wrote them."""
    keys = ("user", "agent", "author")
    statement = """SELECT json_extract(own_properties, '$.user', '$.agent', '$.author'), json_group_array(doc)
        FROM notes WHERE type = ? GROUP BY 1"""
    found: dict[Actor, list[int]] = {}
    for values, docs in store.snapshot_of(store.vault).db.execute(statement, (type_.value,)):
        properties = {key: texts for key, texts in zip(keys, json.loads(values or "[]"), strict=False) if texts}
        found.setdefault(Actor.named_in(properties), []).extend(json.loads(docs))
    return found


def written_after(snapshot: Snapshot, then: float) -> set[int]:
    """Return the documents that state a date later than a time. A file's own time does not say when a note began."""
    rows = snapshot.db.execute("SELECT doc, created, modified FROM notes WHERE created IS NOT NULL")
    return {doc for doc, created, modified in rows if moment(created, modified) > then}


def saved_after(snapshot: Snapshot, then: float) -> list[tuple[Record, float]]:
    """Return the searched notes whose files were saved later than a time, each with the time of its file."""
    times = {}
    for doc, path in snapshot.db.execute("SELECT doc, path FROM notes"):
        with suppress(OSError):
            if doc not in snapshot.passed_over and (saved := os.stat(f"{snapshot.vault.root}/{path}").st_mtime) > then:
                times[doc] = saved
    records = read_records(snapshot, "doc IN (SELECT value FROM json_each(?))", json.dumps(list(times)))
    return [(record, times[record.indexed.doc]) for record in records]


def retired_records(snapshot: Snapshot) -> list[Record]:
    """Return the memories that have been superseded, retracted or archived."""
    return read_records(snapshot, "NOT live")


def has_journal(snapshot: Snapshot) -> bool:
    """Tell whether a vault has any journal entry or digest."""
    return bool(snapshot.column("SELECT 1 FROM notes WHERE type IN ('entry', 'digest') LIMIT 1"))
