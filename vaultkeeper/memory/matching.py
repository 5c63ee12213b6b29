"""Working out what remembering a draft comes to: where it belongs, and which notes it repeats or replaces."""

from typing import NamedTuple

from vaultkeeper.memory.drafting import Draft, stated_key
from vaultkeeper.memory.similarity import Tombstones, similar_notes
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.memories import memories_with_text
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Category, Note, NoteType, Scope
from vaultkeeper.vault.projects import is_for_project

_PERSONAL_BY_DEFAULT = (Category.PROFILE, Category.MOMENT)


class Destination(NamedTuple):
    """The vault, scope and project of a new note."""

    vault: Vault
    scope: Scope
    project: str | None


class Plan(NamedTuple):
    """`match` is the live note with the draft's key or, if it has no key, its text. `is_known` if that says it already.

    `superseded` are the notes to retire, and `similar` other live ones on the same matter.
    """

    destination: Destination
    match: Record | None
    is_known: bool
    superseded: list[Record]
    similar: list[Note]


def plan_for(context: Context, draft: Draft, named: Record | None) -> Plan:
    """Compare a draft, which supersedes any `named` note, with what is remembered. The caller holds the write lock.

    Does the default `init` in an unbound project. Raises Retracted if the draft repeats what was retracted.
    """
    destination = _destination(context, draft)

    def compare(store: Store) -> Plan:
        return _plan(store, draft, destination, named)

    # Only what exists is read: a write need not warn of a folder that it does not use.
    if context.place().environment and context.settings.personal.is_dir():
        return context.read(compare, Extent.OWN, before_write=True)
    return context.read(compare, vault=destination.vault, before_write=True)


def _destination(context: Context, draft: Draft) -> Destination:
    if draft.scope:
        scope = draft.scope
    elif draft.category in _PERSONAL_BY_DEFAULT:
        scope = Scope.PERSONAL
    else:
        scope = Scope.PROJECT
    vault, current_project = context.destination(scope)
    project = draft.project or current_project
    if scope is Scope.PROJECT and not project:
        scope = Scope.ENVIRONMENT
    return Destination(vault, scope, project)


def _plan(store: Store, draft: Draft, destination: Destination, named: Record | None) -> Plan:
    superseded = []
    if named:
        superseded.append(named)
    match = None
    if not draft.key:
        match = _note_with_text(store, draft, destination, named)
    elif keyed := _notes_with_key(store, draft, destination):
        match = keyed.pop()
        superseded += keyed  # two machines have each made a note for the key
    is_known = False
    if match:
        superseded = [old for old in superseded if old.note.file != match.note.file]
        is_known = not draft.key or _has_text(match, draft)
    if is_known:
        return Plan(destination, match, True, superseded, [])
    if not draft.force:
        Tombstones(store, destination.project).refuse(draft.text)
    return Plan(destination, match, False, superseded, similar_notes(store, destination.project, draft.text))


def _note_with_text(store: Store, draft: Draft, destination: Destination, named: Record | None) -> Record | None:
    """Return the oldest live note of the same scope that has the draft's text."""
    for record in memories_with_text(store, destination.vault, draft.text):
        if record.note.scope is not destination.scope or not _may_change(record.note, destination):
            continue
        if named and named.note.file == record.note.file and _corrects(draft, named):
            continue
        return record
    return None


def _corrects(draft: Draft, named: Record) -> bool:
    """Where the note is named, a change of its letter case, spacing or title alone is a correction too."""
    return not _has_text(named, draft) or draft.title not in (None, named.note.title)


def _notes_with_key(store: Store, draft: Draft, destination: Destination) -> list[Record]:
    """Return the live notes that have the draft's key, oldest first."""
    keyed = [
        record
        for record in store.records(NoteType.KNOWLEDGE, live_only=True, having="key")
        if stated_key(record.first("key") or "") == draft.key and _may_change(record.note, destination)
    ]
    in_scope = [record for record in keyed if record.note.scope is destination.scope]
    if in_scope or draft.scope or destination.scope is Scope.PERSONAL:
        return in_scope
    # With no scope given, the key finds the environment's note too. Personal and shared texts never replace each other.
    shared = [record for record in keyed if record.note.scope is not Scope.PERSONAL]
    return shared[-1:]


def _may_change(note: Note, destination: Destination) -> bool:
    """Outside any project, every project's knowledge can be read, but a draft is about none of them."""
    if not destination.project and note.scope is Scope.PROJECT:
        return not note.project
    return is_for_project(note.scope, note.project, destination.project)


def _has_text(record: Record, draft: Draft) -> bool:
    return record.body().whole().strip() == draft.text.strip()
