"""What an answer about claims rests on, so that it can be kept until that changes."""

from typing import NamedTuple

from vaultkeeper.index.audiences import standings_of
from vaultkeeper.index.skipped import is_known_hidden, unavailable_files
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.damaged_claims import DamagedClaim, damaged_claims
from vaultkeeper.store.hidden_claims import hidden_claim_records
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.note import Note, ProblemKind
from vaultkeeper.vault.properties import Properties
from vaultkeeper.vault.references import is_gone_key, mentioned_keys
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_rules import exclusion_files


class Grounds(NamedTuple):
    """What bears on an environment's claims, besides the notes in its folder that can be seen.

    `files` decide what is hidden. `hidden` are the hidden claims that have not been released.
    `unavailable` has the files in `Claims/` that could not be read just now, with why.
    `unreadable` has the files and folders that could not be read for any reason and are not hidden, likewise.
    """

    files: list[str]
    hidden: list[Record]
    unavailable: dict[str, str]
    unreadable: dict[str, str]
    damaged: list[DamagedClaim]


def grounds_of(store: Store) -> Grounds:
    """Return the grounds of the store's environment."""
    vault = store.vault
    snapshot = store.snapshot_of(vault)
    files = snapshot.column("SELECT file FROM watched")
    for folder in (vault.folder, *vault.folder.parents):
        files += exclusion_files(folder)
    unavailable = {
        str(vault.root / path): reason
        for path, reason in unavailable_files(snapshot, vault.own or "")
        if caseless(path).startswith(caseless(f"{vault.own}Claims/"))
    }
    return Grounds(files, hidden_claim_records(store), unavailable, _unreadable(snapshot), damaged_claims(store))


def _unreadable(snapshot: Snapshot) -> dict[str, str]:
    statement = "SELECT path, problem FROM files WHERE problem IS NOT NULL AND (skipped OR problem_kind = ?)"
    found = dict(snapshot.db.execute(statement, (ProblemKind.HEADER.value,)))
    found.update((path, problem.message) for path, problem in snapshot.failures.items())
    return {str(snapshot.vault.root / path): why for path, why in found.items() if not is_known_hidden(snapshot, path)}


def rests_only_on(store: Store, claim: Record, task: Note | None, quoted: str) -> bool:
    """Tell whether only a note with the id of a claim or its task could end it, hide it or mask what is `quoted`.

    That is so of a claim as a command writes it, unless its words link to a note or its task is a copy of one.
    """
    notes = list(filter(None, [claim.note, task]))
    if not all(ids.split_name(names.stem(note.path))[1] == note.id for note in notes):
        return False
    if mentioned_keys(quoted, Properties()):
        return False
    standings = standings_of(store.snapshot_of(claim.vault), [note.path for note in notes])
    sources = {key for key in standings[claim.note.path].sources if not is_gone_key(key)}
    if task is None:
        return not sources and not claim.first("task")
    is_linked_by_id = read_target(claim.first("task") or "").id == task.id
    return is_linked_by_id and sources <= standings[task.path].names and not standings[task.path].sources
