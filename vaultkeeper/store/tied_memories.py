"""Finding the knowledge notes that are tied to code. Hooks ask for these, so no whole record is read."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.snapshot import Snapshot

_IS_TIED = "type = 'knowledge' AND instr(own_properties, '\"files\":')"


class TiedMemory(NamedTuple):
    """A knowledge note that has `files`: its document, its project and its properties."""

    doc: int
    project: str | None
    properties: Mapping[str, list[str]]


def tied_memories(snapshot: Snapshot) -> list[TiedMemory]:
    """Return those that a search does not pass over, newest first."""
    statement = f"SELECT doc, project, own_properties FROM notes WHERE {_IS_TIED} ORDER BY created DESC"

    def read() -> list[TiedMemory]:
        rows = snapshot.db.execute(statement).fetchall()
        return [TiedMemory(doc, project, json.loads(properties)) for doc, project, properties in rows]

    return [each for each in kept_answer([snapshot], statement, read) if each.doc not in snapshot.passed_over]


def hashes_of_tied(snapshot: Snapshot) -> dict[int, str]:
    """Return the hash of each of those, by its document."""
    statement = f"SELECT doc, hash FROM notes WHERE {_IS_TIED} ORDER BY created DESC"
    found = kept_answer([snapshot], statement, lambda: snapshot.db.execute(statement).fetchall())
    return {doc: hash_ for doc, hash_ in found if doc not in snapshot.passed_over}


def tied_memories_at(snapshots: list[Snapshot], paths: Sequence[str]) -> dict[Path, TiedMemory]:
    """Return, by file, those that lie at one of some paths from a vault's root."""
    statement = (  # the plus has them found by their paths, and not among all knowledge
        "SELECT path, doc, project, own_properties FROM notes "
        f"WHERE path IN (SELECT value FROM json_each(?)) AND +{_IS_TIED}"
    )
    found = {}
    for snapshot in snapshots:
        for path, doc, project, properties in snapshot.db.execute(statement, (json.dumps(paths),)):
            found[snapshot.vault.root / path] = TiedMemory(doc, project, json.loads(properties))
    return found
