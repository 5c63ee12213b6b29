"""The claims that the reader may not see, read from their files. They serve only to tell which paths are held."""

import json
from collections.abc import Collection
from pathlib import Path

from vaultkeeper.index import link_resolver
from vaultkeeper.index.audiences import paths_named
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.store.claim_hints import may_be_unended_claim
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.audience import Audience, Standing
from vaultkeeper.vault.claim_names import is_never_a_claim
from vaultkeeper.vault.elsewhere import content_of, is_in_bin
from vaultkeeper.vault.link_targets import Target, read_target
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.note import CLOSED_STATUSES, NoteType
from vaultkeeper.vault.references import id_key, name_key, name_keys
from vaultkeeper.vault.text import decode

_NO_DOCUMENT = -1


def hidden_claim_records(store: Store) -> list[Record]:
    """Return the private and excluded claims that are not released, with no masks. Nothing of them may be shown."""
    vault = store.vault
    snapshot = store.snapshot_of(vault)
    paths = snapshot.paths_hidden_from(Audience.OWN_AGENTS)
    paths.update(path for path in unindexed_notes(snapshot) if _is_filed_as_claim(vault, path))
    records = (_claim_at(vault, path) for path in sorted(paths))
    return [record for record in records if record and not store.desk.with_id(record.note.id)]


def has_task_ended(store: Store, claim: Record) -> bool:
    """Tell whether a hidden claim is tied to a task, hidden or not, that has been closed or deleted."""
    link = claim.first("task")
    if not link:
        return False
    from vaultkeeper.store.hidden_tasks import cards_on_disk
    from vaultkeeper.store.tasks import CardCandidates

    target = read_target(link)
    files = _files_called(store.snapshot_of(store.vault), target) - {claim.note.file}
    if not files:
        return True
    root = store.vault.root
    paths = sorted(file.relative_to(root).as_posix() for file in files if file.is_relative_to(root))
    task = link_resolver.resolve(target, claim.indexed, CardCandidates(cards_on_disk(store.vault, paths)))
    return task is not None and task.status in CLOSED_STATUSES


def _claim_at(vault: Vault, path: str) -> Record | None:
    own_path = vault.within_own(path)
    if own_path is None or is_never_a_claim(own_path) or names.conflict_original(path):
        return None
    data = content_of(vault.root / path)
    if data is None or not may_be_unended_claim(own_path, decode(data)):
        return None
    from vaultkeeper.vault.parsing import parse_note

    parsed = parse_note(vault, path, data)
    if parsed.note.type is not NoteType.CLAIM or parsed.note.status == "released":
        return None
    indexed = IndexedNote(vault, _NO_DOCUMENT, 0, 0, b"", None, None, parsed.note, frozenset())
    return Record(indexed, parsed.header.properties.texts)


def _is_filed_as_claim(vault: Vault, path: str) -> bool:
    """An excluded folder may hold thousands of notes, so only these are opened."""
    note_id = ids.split_name(names.stem(path))[1] or ""
    return note_id.startswith("C-") or (vault.within_own(path) or "").lower().startswith("claims/")


def unindexed_notes(snapshot: Snapshot) -> list[str]:
    """Return the notes of the environment folder that no scan takes, but for those in dot-folders."""
    own = snapshot.vault.own or ""
    statement = "SELECT prefix, names FROM folders WHERE substr(prefix, 1, ?) = ?"
    rows = snapshot.db.execute(statement, (len(own), own))
    paths = (prefix + name for prefix, listed in rows for name in json.loads(listed))
    return [path for path in paths if path.lower().endswith(".md") and not has_dot_name(path)]


def _files_called(snapshot: Snapshot, target: Target) -> set[Path]:
    """Return the files that a link may mean, wherever they are hidden. What is in a bin has been deleted."""
    root = snapshot.vault.root
    keys = {id_key(target.id)} if target.id else {name_key(target.name)}
    paths = paths_named(snapshot, keys)
    paths += [path for path in unindexed_notes(snapshot) if not keys.isdisjoint(name_keys(path))]
    files = {root / path for path in paths} | _watched_files(snapshot, keys)
    return {file for file in files if not is_in_bin(file.as_posix().removeprefix(root.as_posix()))}


def _watched_files(snapshot: Snapshot, keys: Collection[str]) -> set[Path]:
    """Return the files out of the index's reach that some note refers to by one of the keys."""
    rows = snapshot.db.execute("SELECT file, standing FROM watched WHERE standing IS NOT NULL")
    return {Path(file) for file, stored in rows if not Standing.from_row(json.loads(stored)).names.isdisjoint(keys)}
