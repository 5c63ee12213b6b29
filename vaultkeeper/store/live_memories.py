"""All live knowledge, with the little that comparing one memory to thousands needs."""

import json
from dataclasses import dataclass
from functools import cached_property

from vaultkeeper.index.signatures import Signature
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.knowledge_rows import record_at
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault.dates import moment
from vaultkeeper.vault.projects import is_for_project

_LIVE_MEMORIES = """SELECT doc, id, path, category, scope, project, signature, created, modified, revised,
    own_properties FROM notes WHERE type = 'knowledge' AND live"""


@dataclass(eq=False)
class LiveMemory:
    """A row of the index, of which the costly parts are read only when they are asked for."""

    snapshot: Snapshot
    doc: int
    id: str
    path: str
    category: str | None
    scope: str | None
    project: str | None
    signature: str | None
    _created: str | None
    _modified: float
    revised: float | None
    _stored_properties: str | None

    @cached_property
    def properties(self) -> dict[str, list[str]]:
        """Its properties, by their usual spelling."""
        properties: dict[str, list[str]] = json.loads(self._stored_properties or "{}")
        return properties

    @cached_property
    def said(self) -> float:
        """When it came to say what it says: when it was written, or last updated by its key."""
        return self.revised or moment(self._created, self._modified)

    @cached_property
    def words(self) -> frozenset[str]:
        """The rough stems of its telling words."""
        return Signature.read(self.signature or "").words

    def record(self) -> Record:
        """Read the whole record."""
        return record_at(self.snapshot, self.doc)


def live_memories(store: Store, project: str | None) -> list[LiveMemory]:
    """Return the live knowledge that is for a project."""
    found = [LiveMemory(snapshot, *row) for snapshot in store.snapshots for row in snapshot.db.execute(_LIVE_MEMORIES)]
    return [memory for memory in found if is_for_project(memory.scope, memory.project, project)]
