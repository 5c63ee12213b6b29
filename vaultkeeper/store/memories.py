"""Finding knowledge notes: by name, by text and by likeness."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.signatures import Signature
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.records import Record, read_records
from vaultkeeper.store.store import Store
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.projects import is_for_project
from vaultkeeper.vault.statements import statement_fingerprint, statement_in


class SignedMemory(NamedTuple):
    """A knowledge note's signature and its place in the index, which cost much less to read than its record."""

    signature: Signature
    vault: Vault
    doc: int

    def record(self, store: Store) -> Record:
        """Read the whole record."""
        return store.records_of(self.vault, [self.doc])[0]


class RevisedMemory(NamedTuple):
    """A live memory that has been updated by its key.

    Its `mark` changes whenever its file is written, and is None while that is too young to tell by.
    """

    doc: int
    signature: str
    mark: str | None


def memory_named(context: Context, reference: str) -> Record:
    """Find a knowledge note that is about to be changed, shared or personal. Raises NotFound and Ambiguous."""
    return context.read(lambda store: store.find(reference, NoteType.KNOWLEDGE), Extent.OWN, before_write=True)


def memories_with_text(store: Store, vault: Vault, text: str) -> list[Record]:
    """Return one vault's live knowledge that has a text, in any letter case and spacing, oldest first."""
    return read_records(
        store.snapshot_of(vault), "fingerprint = ? AND live", statement_fingerprint(statement_in(text, ""))
    )


def superseding_by_link_alone(store: Store) -> list[Record]:
    """Return the memories that have superseded one whose own note does not say so."""
    overruled = [old for each in store.snapshots for old in read_records(each, "doc IN (SELECT doc FROM overruled)")]
    successors = {new.note.file: new for old in overruled for new in store.linked(old, "superseded_by")}
    return list(successors.values())


def personal_memories(store: Store) -> list[Record]:
    """Return the live knowledge in the personal folder, oldest first."""
    found = []
    for snapshot in store.snapshots:
        if snapshot.vault.personal:
            found += read_records(snapshot, "type = 'knowledge' AND live")
    return found


def live_signatures(store: Store, project: str | None) -> list[SignedMemory]:
    """Return the signatures of the live knowledge that is for a project."""
    return list(_signatures(store, project, "type = 'knowledge' AND live"))


def revised_memories(snapshot: Snapshot, project: str | None) -> list[RevisedMemory]:
    """Return one vault's, for a project, in the order of their documents."""
    statement = """SELECT doc, scope, project, signature, stamp || ' ' || files.hash FROM notes JOIN files USING (path)
        WHERE type = 'knowledge' AND instr(own_properties, '"revised":') AND live AND signature != '' ORDER BY doc"""

    def read() -> list[RevisedMemory]:
        return [
            RevisedMemory(doc, signature, mark)
            for doc, scope, owner, signature, mark in snapshot.db.execute(statement)
            if is_for_project(scope, owner, project)
        ]

    return kept_answer([snapshot], ("revised", project), read)


def retired_signatures(store: Store, project: str | None, statuses: Sequence[str]) -> list[SignedMemory]:
    """Return the signatures of a project's knowledge that was retired with one of some statuses."""
    # The plus has them found among the few retired notes, and not among all knowledge.
    condition = "NOT live AND +type = 'knowledge' AND status IN (SELECT value FROM json_each(?))"

    def read() -> list[SignedMemory]:
        return list(_signatures(store, project, condition, json.dumps(statuses)))

    return kept_answer(store.snapshots, ("retired", project, *statuses), read)


def _signatures(store: Store, project: str | None, condition: str, *parameters: object) -> Iterator[SignedMemory]:
    statement = f"SELECT doc, scope, project, signature FROM notes WHERE {condition}"
    for snapshot in store.snapshots:
        for doc, scope, owner, signature in snapshot.db.execute(statement, parameters).fetchall():
            if signature and is_for_project(scope, owner, project):
                yield SignedMemory(Signature.read(signature), snapshot.vault, doc)
