"""Knowledge in bulk: the little that choosing among thousands of notes needs, without making a record of each."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.records import Record, read_records
from vaultkeeper.vault.dates import moment
from vaultkeeper.vault.projects import is_for_project

_LIVE_KNOWLEDGE = "type = 'knowledge' AND live"
_PROPERTIES_IF_THEY_MATTER = """iif(
    instr(own_properties, '"pinned"') OR instr(own_properties, '"revised"') OR instr(own_properties, '"confirmed"')
    OR category IN ('preference', 'feedback', 'profile', 'moment'),
    own_properties, NULL)"""


class KnowledgeRow(NamedTuple):
    """A live knowledge note. `properties` are empty unless it is pinned, revised, confirmed or about a person."""

    doc: int
    id: str
    category: str | None
    written: float
    properties: Mapping[str, list[str]]
    for_project: bool
    scope: str | None
    project: str | None


def knowledge_rows(snapshot: Snapshot, project: str | None) -> list[KnowledgeRow]:
    """Return all of a vault's live knowledge, each saying whether it is for a project."""
    statement = f"""SELECT doc, id, category, scope, project, created, modified, {_PROPERTIES_IF_THEY_MATTER}
        FROM notes WHERE {_LIVE_KNOWLEDGE}"""
    rows = []
    for doc, note_id, category, scope, owner, created, modified, stored in snapshot.db.execute(statement):
        properties = {}
        if stored:
            properties = json.loads(stored)
        for_project = is_for_project(scope, owner, project)
        rows.append(
            KnowledgeRow(doc, note_id, category, moment(created, modified), properties, for_project, scope, owner)
        )
    return rows


def knowledge_ids(snapshot: Snapshot, project: str | None) -> dict[int, str]:
    """Return, by document, the id of all live knowledge for a project."""
    rows = snapshot.db.execute(f"SELECT doc, id, scope, project FROM notes WHERE {_LIVE_KNOWLEDGE}")
    return {doc: note_id for doc, note_id, scope, owner in rows if is_for_project(scope, owner, project)}


def record_at(snapshot: Snapshot, doc: int) -> Record:
    """Return the whole record of one document."""
    return read_records(snapshot, "doc = ?", doc)[0]
