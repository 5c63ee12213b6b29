"""Working out what remembering a draft comes to: where it belongs, and which notes it repeats or replaces."""

from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.memory.drafting import Draft, stated_key
from vaultkeeper.memory.letter_case import spell_code_differently
from vaultkeeper.memory.loose_successions import LooseSuccession, loose_successions
from vaultkeeper.memory.ownership import ABOUT_A_PERSON, teammate_described
from vaultkeeper.memory.separate_facts import correction_of
from vaultkeeper.memory.similarity import Tombstones
from vaultkeeper.memory.superseding import Replacement, has_corrected
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.memories import memories_with_text
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType, Scope
from vaultkeeper.vault.projects import is_for_project
from vaultkeeper.vault.written_rules import Rule


class Destination(NamedTuple):
    """The vault, scope and project of a new note."""

    vault: Vault
    scope: Scope
    project: str | None


class Plan(NamedTuple):
    """`match` is the live note with the draft's key or, if it has no key, its text. `is_known` if that says it already.

    `replacements` are of the other notes that it replaces, in whole or in part. `rules` are the exclusions that
    the destination was read with, if they are known. `loose` are other memories, to be mended on this occasion.
    """

    destination: Destination
    match: Record | None
    is_known: bool
    replacements: list[Replacement]
    rules: list[Rule] | None
    loose: list[LooseSuccession]

    @property
    def superseded(self) -> list[Record]:
        """The notes to retire."""
        return [each.old for each in self.replacements if not each.is_partial]

    @property
    def corrected(self) -> list[Record]:
        """The notes that lose one fact, and keep the others."""
        return [each.old for each in self.replacements if each.is_partial]


def plan_for(context: Context, draft: Draft, named: Record | None) -> Plan:
    """Compare a draft, which supersedes any `named` note, with what is remembered. The caller holds the write lock.

    Does the default `init` in an unbound project. Raises Retracted if the draft repeats what was retracted.
    """
    destination = _destination(context, draft)

    def compare(store: Store) -> Plan:
        return _plan(context.settings, store, draft, destination, named)

    # Only what exists is read: a write need not warn of a folder that it does not use.
    if context.place().environment and context.settings.personal.is_dir():
        return context.read(compare, Extent.OWN, before_write=True)
    return context.read(compare, vault=destination.vault, before_write=True)


def _destination(context: Context, draft: Draft) -> Destination:
    if draft.scope:
        scope = draft.scope
    elif draft.category in ABOUT_A_PERSON:
        scope = Scope.PERSONAL
    else:
        scope = Scope.PROJECT
    vault, current_project = context.destination(scope)
    project = draft.project or current_project
    if scope is Scope.PROJECT and not project:
        scope = Scope.ENVIRONMENT
    return Destination(vault, scope, project)


def _plan(settings: Settings, store: Store, draft: Draft, destination: Destination, named: Record | None) -> Plan:
    superseded = []
    if named:
        superseded.append(named)
    match = None
    if not draft.key:
        match = _note_with_text(settings, store, draft, destination, named)
    elif keyed := _notes_with_key(settings, store, draft, destination):
        match = keyed.pop()
        superseded += [old for old in keyed if not named or old.note.file != named.note.file]  # two machines made one
    is_known = False
    if match:
        superseded = [old for old in superseded if old.note.file != match.note.file]
        is_known = not draft.key or _changes_nothing(match, draft)
    if not is_known and not draft.force:
        Tombstones(store, destination.project, lazy=True).refuse(settings, draft.text)
    if named and not draft.key and not match and destination.scope is Scope.ENVIRONMENT:
        for_project = _note_with_text(settings, store, draft, destination._replace(scope=Scope.PROJECT), named)
        if for_project and for_project.note.file != named.note.file:
            superseded.append(for_project)  # the same call, before it named a note of the whole environment
    replacements = [
        Replacement.of(old, draft.text, force=draft.force) for old in superseded if not has_corrected(match, old)
    ]
    rules = next((each.rules for each in store.snapshots if each.vault == destination.vault), None)
    return Plan(destination, match, is_known, replacements, rules, loose_successions(store))


def scope_said_in(context: Context, draft: Draft, named: Record) -> Scope | None:
    """Return the scope in which a draft was remembered before it came to name the note that it supersedes.

    That memory becomes the successor, so it is not written a second time in the scope of the named note.
    """
    if draft.scope or draft.key:
        return None
    if draft.category in ABOUT_A_PERSON:
        scope = Scope.PERSONAL
    elif named.note.scope is Scope.PERSONAL:
        scope = Scope.PROJECT
    else:
        return None

    def is_there(store: Store) -> bool:
        for snapshot in store.snapshots:
            destination = Destination(snapshot.vault, scope, store.place.project)
            if _note_with_text(context.settings, store, draft, destination, named):
                return True
        return False

    if scope is not named.note.scope and context.read(is_there, Extent.OWN, before_write=True):
        return scope
    return None


def _note_with_text(
    settings: Settings, store: Store, draft: Draft, destination: Destination, named: Record | None
) -> Record | None:
    """Return the oldest live note of the same scope that has the draft's text, with its prose in any letter case."""
    for record in memories_with_text(store, destination.vault, draft.text):
        if record.note.scope is not destination.scope or not _may_change(settings, record, destination):
            continue
        if named and named.note.file == record.note.file and _corrects(draft, named):
            continue
        if not spell_code_differently(record.body().whole(), draft.text):
            return record
    return None


def _corrects(draft: Draft, named: Record) -> bool:
    """Where the note is named, a change of its letter case, spacing or title alone is a correction too."""
    return not _has_text(named, draft) or draft.title not in (None, named.note.title)


def _notes_with_key(settings: Settings, store: Store, draft: Draft, destination: Destination) -> list[Record]:
    """Return the live notes that have the draft's key, oldest first."""
    keyed = [
        record
        for record in store.records(NoteType.KNOWLEDGE, live_only=True, having="key")
        if stated_key(record.first("key") or "") == draft.key and _may_change(settings, record, destination)
    ]
    in_scope = [record for record in keyed if record.note.scope is destination.scope]
    if in_scope or draft.scope or destination.scope is Scope.PERSONAL:
        return in_scope
    # With no scope given, the key finds the environment's note too. Personal and shared texts never replace each other.
    shared = [record for record in keyed if record.note.scope is not Scope.PERSONAL]
    return shared[-1:]


def _may_change(settings: Settings, record: Record, destination: Destination) -> bool:
    """Outside any project, every project's knowledge can be read, but a draft is about none of them."""
    note = record.note
    if teammate_described(settings, note.category, note.scope, record.properties):
        return False
    if not destination.project and note.scope is Scope.PROJECT:
        return not note.project
    return is_for_project(note.scope, note.project, destination.project)


def _changes_nothing(keyed: Record, draft: Draft) -> bool:
    if _has_text(keyed, draft):
        return True
    body = keyed.body().whole()
    return correction_of(keyed, body, draft.text, force=draft.force).with_text(draft.text) == body


def _has_text(record: Record, draft: Draft) -> bool:
    return record.body().whole().strip() == draft.text.strip()
