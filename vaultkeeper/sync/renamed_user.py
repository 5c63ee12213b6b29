"""Putting a user's new name into the records that they signed, or were given, under the old one."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from vaultkeeper.errors import BrokenHeader, CannotWrite, NoteChanged
from vaultkeeper.store.context import Context
from vaultkeeper.sync.authorship import Authorship, note_in, notes_under, properties_of, signer_of
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import note_at
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.properties import Properties
from vaultkeeper.vault.splice import NewValue, set_properties
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.assignments import StatedUser, assignment, named_agent

_NAMING_THE_WRITER = ("user", "author", "agent")
_NAMING_A_READER = ("to", "to_user")


class Renaming(NamedTuple):
    """A change of the user's name. With `was_shared`, someone else has the old name too."""

    old: str
    new: str
    was_shared: bool


def rename_in_folder(
    context: Context, clone: Clone, renaming: Renaming, authorship: Authorship, arrived: Collection[str]
) -> bool:
    """Rename the user in their tasks and records, and tell whether any changed. Can be repeated if cut short.

    The notes at `arrived` have just come from others, so a change in them is no sign of this user's hand.
    """
    records = _records_among(clone, notes_under(clone))
    changed = False
    # Once one of this user's machines has taken the new name, a task that they give to the old is for the namesake.
    is_first = not any(signer_of(record) == caseless(renaming.new) for record in records.values())
    if is_first or not renaming.was_shared:
        for path, record in records.items():
            if changes := _assignment_after(renaming, authorship, path, record, has_arrived=path in arrived):
                changed |= _change(context, clone, path, changes)
    return rename_in_records(context, clone, renaming, authorship, records) or changed


def rename_in_records(
    context: Context, clone: Clone, renaming: Renaming, authorship: Authorship, paths: Iterable[str]
) -> bool:
    """Sign anew those of some notes that this user signed with the old name, and tell whether there were any."""
    changed = False
    for path, record in _records_among(clone, paths).items():
        if signer_of(record) != caseless(renaming.old):
            continue
        if not renaming.was_shared or authorship.is_own(path, record):
            changed |= _change(context, clone, path, _signature_after(renaming, record))
    return changed


def count_unproven(authorship: Authorship) -> int:
    """Count the records under the user's old name that may be theirs, with nothing to prove it."""
    clone, count = authorship.clone, 0
    for path, record in _records_among(clone, notes_under(clone)).items():
        if signer_of(record) != caseless(clone.settings.user):
            continue
        if authorship.may_be_own(path, record) and not authorship.is_own(path, record):
            count += 1
    return count


def _records_among(clone: Clone, paths: Iterable[str]) -> dict[str, Properties]:
    """In any other note, `author` may be anybody."""
    notes = ((path, note_in(clone, path)) for path in paths)
    return {path: properties_of(data) for path, data in notes if data and note_at(path, data).type is not NoteType.NOTE}


def _signature_after(renaming: Renaming, record: Properties) -> dict[str, NewValue]:
    keys: tuple[str, ...] = _NAMING_THE_WRITER
    if record.first("to_user") or record.first("user"):  # a person who writes to their own name means the namesake
        keys += _NAMING_A_READER
    changes: dict[str, NewValue] = {}
    for key in keys:
        names = [_renamed(renaming, name) for name in record.all(key)]
        if names != record.all(key):
            changes[key] = names if key == "to_user" or names[1:] else names[0]
    return changes


def _assignment_after(
    renaming: Renaming, authorship: Authorship, path: str, task: Properties, *, has_arrived: bool
) -> dict[str, NewValue]:
    """Return what keeps a task with whoever took it or gave it to their agent, whichever of the two has made it."""
    assignee, value = task.first("assignee"), task.first("assignee_user")
    if not assignee:
        return {}
    stated = StatedUser.read(value or signer_of(task))
    user, agent = named_agent(assignee, stated.user)
    if caseless(renaming.old) not in (caseless(user), caseless(agent)) or not stated.is_for(agent):
        return {}
    if not renaming.was_shared or authorship.has_assigned(path, task, has_arrived=has_arrived):
        if caseless(user) != caseless(renaming.old) and value:
            return {}
        return assignment(_renamed(renaming, agent), renaming.new)
    if not value and authorship.is_own(path, task):  # or it would go with its maker's new name
        return assignment(agent, user)
    return {}


def _renamed(renaming: Renaming, name: str) -> str:
    return renaming.new if caseless(name) == caseless(renaming.old) else name


def _change(context: Context, clone: Clone, path: str, changes: dict[str, NewValue]) -> bool:
    """A note keeps its date, since what it says is no newer. One that cannot be written keeps the old name."""
    old = note_in(clone, path)
    try:
        new = set_properties(old, changes, path=path)
        context.writer.receive(clone.vault, f"{clone.vault.own}{path}", old, new, keeps_date=True)
    except (BrokenHeader, CannotWrite, NoteChanged):
        context.reporter.warn(f"A note in {clone.vault.folder} could not be changed, and keeps your earlier name.")
        return False
    return new != old
