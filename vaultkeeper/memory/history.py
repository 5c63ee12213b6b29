"""Reaching the previous versions of a note, even one that has been deleted."""

from typing import NamedTuple

from vaultkeeper.errors import Ambiguous, NotFound
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.lookup import look_up
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import caseless, storable
from vaultkeeper.vault.versions import Version, Versions, whereabouts
from vaultkeeper.vault.writer import Writer


class History(NamedTuple):
    """A note's place and its previous versions, newest first."""

    vault: Vault
    path: str
    deleted: bool
    versions: list[Version]


def history_of(snapshots: list[Snapshot], versions: Versions, reference: str) -> History:
    """Find a note's history. Raises NotFound and Ambiguous."""
    try:
        entry = look_up(snapshots, reference).entry
    except NotFound:
        if deleted := _deleted(snapshots, versions, reference):
            return deleted
        raise
    past = versions.of(entry.vault, entry.note)
    return History(entry.vault, entry.note.path, False, past.versions() if past else [])


def restore(writer: Writer, history: History, number: int | None, *, expect: str | None) -> Note:
    """Bring back a version, by default the newest. What it replaces becomes a version in its turn."""
    version = next((version for version in history.versions if number in (None, version.number)), None)
    if not version:
        raise NotFound(
            f"{history.path} has no {f'version {number}' if number is not None else 'previous version'}.",
            "`continuum history` lists those that Continuum's own edits have kept.",
        )
    data = version.file.read_bytes()
    if history.deleted:
        return writer.create(history.vault, history.path, data)
    return writer.update(history.vault, history.path, lambda _: data, expect=expect)


def _deleted(snapshots: list[Snapshot], versions: Versions, reference: str) -> History | None:
    name = storable(reference).strip().removeprefix("[[").removesuffix("]]")
    wanted = {caseless(name), caseless(ids.split_name(names.stem(name))[1] or name)}
    found = [
        History(snapshot.vault, kept.path, True, kept.versions())
        for snapshot in snapshots
        for kept in versions.all(snapshot.vault)
        if wanted & set(map(caseless, (kept.id, kept.title, kept.path, kept.path[:-3], names.stem(kept.path))))
        # A file that is there but not indexed is private or excluded, and so is its past.
        and whereabouts(snapshot.vault, kept) is None
        and not snapshot.entries("id = ?", (kept.id,))
    ]
    if len(found) > 1:
        paths = "".join(f"\n  {history.path}" for history in found)
        raise Ambiguous(f"{name!r} fits {len(found)} deleted notes:{paths}", "Name one by its path.")
    return found[0] if found else None
