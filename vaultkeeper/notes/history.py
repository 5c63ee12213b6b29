"""Reaching the previous versions of a note, even a deleted or a private one. A version is as hidden as its note."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.errors import Ambiguous, NotFound
from vaultkeeper.index.skipped import hidden_remains, is_known_hidden
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.store.context import Context
from vaultkeeper.store.indexed_notes import has_id
from vaultkeeper.store.store import Store
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.vault import ids, names, quoting
from vaultkeeper.vault.audience import Audience, audience_of_bytes, standing_of
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.readable_versions import file_to_read, versions_for_agents
from vaultkeeper.vault.text import caseless, storable
from vaultkeeper.vault.versions import Past, Version, Versions


class History(NamedTuple):
    """A note's place, its previous versions, newest first, and its audience when it was last seen.

    `hidden_keys` are those of the notes that its links must not show. `written` is the hash of what Continuum
    wrote in place of the newest version, if that is known. A deleted or a private note is not `indexed`.
    """

    vault: Vault
    path: str
    deleted: bool
    versions: list[Version]
    audience: Audience
    hidden_keys: frozenset[str]
    written: str | None = None
    indexed: IndexedNote | None = None


def read_history(context: Context, reference: str) -> History:
    """Find as much of a note's history as the caller may see. Raises NotFound and Ambiguous."""
    return context.read_named(lambda store: _history_of(context.settings, store, reference))


def _history_of(settings: Settings, store: Store, reference: str) -> History:
    versions = Versions(settings.state)
    name = storable(reference).strip().removeprefix("[[").removesuffix("]]")
    found = []
    if not settings.sees_as_agent:
        found += _private(store, versions, name)
    try:
        found.append(_visible(versions, store.look_up(reference).indexed))
    except NotFound:
        found = found or _deleted(store, versions, name, for_agent=settings.sees_as_agent)
        if not found:
            raise
    history = _the_one(found, name)
    if settings.sees_as_agent:
        shown = versions_for_agents(settings, history.vault, history.path, history.versions, history.hidden_keys)
        return history._replace(versions=shown)
    return history


def versions_to_read(settings: Settings, history: History) -> list[Version]:
    """Return the versions, each with a file that the caller may open: for an agent, one with masks.

    Raises CannotWrite.
    """
    return [replace(each, file=file_to_read(settings, each.file, history.hidden_keys)) for each in history.versions]


def _the_one(found: list[History], name: str) -> History:
    found = [history for history in found if history.path == name] or found
    if len(found) > 1:
        paths = "".join(f"\n  {quoting.one_line(history.path)}" for history in found)
        raise Ambiguous(f"{name!r} fits {len(found)} notes:{paths}", "Name one by its path or id.")
    return found[0]


def _visible(versions: Versions, indexed: IndexedNote) -> History:
    audience = audience_of_bytes(read_bytes(indexed.note.file))
    history = History(indexed.vault, indexed.path, False, [], audience, indexed.hidden_keys, indexed=indexed)
    if past := versions.of(indexed.vault, indexed.note):
        return history._replace(versions=past.versions(), written=past.newest_successor())
    return history


def _private(store: Store, versions: Versions, name: str) -> list[History]:
    """Return those of the private notes that have a name, and had it when Continuum last wrote them."""
    found = []
    for snapshot, past in _pasts_called(store, versions, name):
        vault = snapshot.vault
        path = versions.whereabouts(vault, past)
        if path is None or Exclusions(vault).cover(path) or not (vault.root / path).is_file():
            continue
        data = read_bytes(vault.root / path)
        note = parse_note(vault, path, data).note
        is_private = audience_of_bytes(data) is Audience.NOBODY or _is_hidden_remains(snapshot, path)
        if is_private and _is_called(name, vault, note) and versions.of(vault, note) == past:
            kept, written = past.versions(), past.newest_successor()
            found.append(History(vault, path, False, kept, Audience.NOBODY, snapshot.hidden_keys, written))
    return found


def _is_hidden_remains(snapshot: Snapshot, path: str) -> bool:
    return is_known_hidden(snapshot, path) and path in hidden_remains(snapshot)


def _deleted(store: Store, versions: Versions, name: str, *, for_agent: bool) -> list[History]:
    found = []
    for snapshot, past in _pasts_called(store, versions, name):
        if not _is_gone(store, versions, snapshot.vault, past):
            continue
        audience = _last_audience(snapshot, past)
        # What a person has deleted may have been hidden first, with no command in between to see that.
        if not for_agent or (past.deleted_by_continuum and audience > Audience.NOBODY):
            found.append(History(snapshot.vault, past.path, True, past.versions(), audience, snapshot.hidden_keys))
    return found


def _pasts_called(store: Store, versions: Versions, name: str) -> Iterator[tuple[Snapshot, Past]]:
    for snapshot in store.snapshots:
        for past in versions.all(snapshot.vault):
            if _is_called(name, snapshot.vault, past):
                yield snapshot, past


def _is_called(name: str, vault: Vault, note: Note | Past) -> bool:
    wanted = {caseless(name), caseless(ids.split_name(names.stem(name))[1] or name)}
    known_as = (note.id, note.title, note.path, note.path[:-3], names.stem(note.path), str(vault.root / note.path))
    return not wanted.isdisjoint(map(caseless, known_as))


def _is_gone(store: Store, versions: Versions, vault: Vault, past: Past) -> bool:
    """A file that is there but not indexed is private or excluded, and has not been deleted."""
    return versions.whereabouts(vault, past) is None and not has_id(store, vault, past.id)


def _last_audience(snapshot: Snapshot, past: Past) -> Audience:
    """Return the narrowest audience of a deleted note's newest version, of its place and id, and of its sources."""
    newest = past.versions()[:1]
    data = newest[0].file.read_bytes() if newest else b""
    standing = standing_of(snapshot.vault, parse_note(snapshot.vault, past.path, data))
    keys = {standing.place, standing.identity, *standing.sources}
    if keys & snapshot.keys_hidden_from(Audience.OWN_AGENTS):
        return Audience.NOBODY
    if keys & snapshot.keys_hidden_from(Audience.EVERYONE):
        return min(standing.audience, Audience.OWN_AGENTS)
    return standing.audience
