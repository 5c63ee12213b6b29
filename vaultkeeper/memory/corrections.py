"""Retracting, reinstating, pinning, confirming and superseding one memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import InvalidInput, OnlyForPeople
from vaultkeeper.memory.code_refs import code_ref_properties, renewed_code_refs, typed_code_refs
from vaultkeeper.memory.neighbour_reads import perhaps_replacing
from vaultkeeper.memory.neighbours import HOLDS_WITH
from vaultkeeper.memory.superseding import (
    Replacement,
    corrector_properties,
    has_corrected,
    link_from_scope,
    note_to_supersede,
    successor_properties,
)
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.memories import memory_named
from vaultkeeper.store.records import Record
from vaultkeeper.store.writing import edit_record, one_line, writing
from vaultkeeper.vault import limits
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.splice import NewValue


@dataclass(frozen=True)
class Forgotten(Note):
    """A tombstone. After a purge, `remains` says where the text can still be found.

    `hidden_answers` counts the conversations and runs in which the purge has hidden an agent's answers.
    """

    reason: str
    purged: bool
    remains: list[str]
    hidden_answers: int = 0


def forget(
    context: Context, reference: str, reason: str | None, *, purge: bool, expect: str | None, erase_answers: bool
) -> Forgotten:
    """Retract a memory. With `purge`, erase its text too, and with `erase_answers` what agents said after it."""
    if erase_answers and not purge:
        raise InvalidInput("Only a purge erases answers.", Advice("Add ", Argument("purge"), "."))
    if erase_answers and context.settings.agent:
        raise OnlyForPeople("Only a person can erase an agent's answers.", "A plain purge hides them.")
    if reason is None and not purge:
        raise InvalidInput(
            "Say why it is wrong, so that nobody remembers it again.", Advice("Add ", Argument("reason", "TEXT"), ".")
        )
    if reason is not None:
        reason = one_line(reason, "The reason")
    with writing(context, reason, set_up=False):
        if purge:
            from vaultkeeper.memory.purge import NO_REASON, purge_note

            note, remains, hidden = purge_note(context, reference, reason, expect, erase_answers=erase_answers)
            reason = reason or NO_REASON
            return Forgotten(**vars(note), reason=reason, purged=True, remains=remains, hidden_answers=hidden)
        record = memory_named(context, reference)
        changes: dict[str, NewValue] = {"status": "retracted", "reason": reason, "pinned": None}
        if record.note.live:  # one that is retired already keeps the day on which it stopped holding
            changes["retired"] = datetime.now().astimezone()
        note = edit_record(context, record, expect, changes)
        return Forgotten(**vars(note), reason=reason or "", purged=False, remains=[])


def reinstate(context: Context, reference: str, expect: str | None) -> Note:
    """Let a retracted or archived memory hold again.

    Raises InvalidInput if it was purged, or if another memory has taken its place or its key.
    """
    with writing(context, set_up=False):
        record = memory_named(context, reference)
        if record.note.live:
            return record.note
        if record.flag("purged"):
            raise InvalidInput(f"{record.note.id} was purged, so its text is gone.", "Remember it anew.")
        if record.note.status == "superseded" or record.first("superseded_by"):
            refuse_if_retired(record)
        _refuse_if_key_is_taken(context, record)
        return edit_record(context, record, expect, dict.fromkeys(("status", "retired", "reason")))


def set_pin(context: Context, reference: str, *, pinned: bool, expect: str | None) -> Note:
    """Keep a memory in every briefing, or stop doing so. Raises InvalidInput if it is retired or one too many."""
    with writing(context, set_up=False):
        record = memory_named(context, reference)
        if pinned and not record.flag("pinned"):
            refuse_if_retired(record)
            _refuse_another_pin(context)
        return edit_record(context, record, expect, {"pinned": pinned or None})


def confirm(
    context: Context, reference: str, files: Sequence[str], expect: str | None, beside: str | None = None
) -> Note:
    """Say that a memory still holds: its age starts again, and it is tied to its code, or `files`, as that is now.

    It holds beside the newer memories that had perhaps replaced it, too, and `beside` any that is named.
    """
    newer = perhaps_replacing(context, memory_named(context, reference).note)
    if beside:
        newer = [*newer, memory_named(context, beside).note]
    with writing(context, set_up=False):
        record, place = memory_named(context, reference), context.place()
        changes: dict[str, NewValue] = {"confirmed": datetime.now().astimezone().replace(microsecond=0)}
        if record.note.status == "archived":
            changes |= dict.fromkeys(("status", "retired", "reason"))
        else:
            refuse_if_retired(record)
        if files:
            changes |= code_ref_properties(place.code_root, typed_code_refs(place, context.start, files))
        else:
            changes |= renewed_code_refs(context, record)
        if newer:
            links = [link_from_scope(note, record.note.scope) for note in newer]
            changes[HOLDS_WITH] = list(dict.fromkeys([*record.properties.get(HOLDS_WITH, ()), *links]))
        return edit_record(context, record, expect, changes)


def supersede(context: Context, reference: str, by: str, expect: str | None) -> Note:
    """Let one live memory replace another, and return the one that holds. `expect` is of the one that is replaced.

    Raises InvalidInput, and NoteChanged if that has a successor already.
    """
    with writing(context, set_up=False):
        old, new = note_to_supersede(context, reference), memory_named(context, by)
        if old.note.file == new.note.file:
            raise InvalidInput("A memory cannot replace itself.", "Name two different memories.")
        refuse_if_retired(new)
        edit_record(context, old, expect)
        if has_corrected(new, old):
            return new.note
        replacement = Replacement.of(old, new.body().whole() or new.note.title)
        if replacement.is_partial:
            changes = corrector_properties([old], new.note.scope, new)
        else:
            changes = successor_properties([old], new.note.scope, new.properties.get("supersedes", []))
        note = edit_record(context, new, None, changes)
        replacement.carry_out(context, note, dated=True)
        return note


def refuse_if_retired(record: Record) -> None:
    """Raise InvalidInput for a memory that no longer holds."""
    if record.note.live:
        return
    remedy = ""
    if successor := record.link_text("superseded_by"):
        remedy = f"Use {successor}."
    raise InvalidInput(f"{record.note.id} is {record.note.status}.", remedy)


def _refuse_if_key_is_taken(context: Context, record: Record) -> None:
    keyed = context.read(lambda store: store.records(NoteType.KNOWLEDGE, live_only=True, having="key"), Extent.OWN)
    for other in keyed:
        has_same_readers = other.note.scope is record.note.scope and other.note.project == record.note.project
        if has_same_readers and other.first("key") == record.first("key"):
            raise InvalidInput(f"{other.note.id} has the key of {record.note.id} now.", "Correct that one instead.")


def _refuse_another_pin(context: Context) -> None:
    found = context.read(lambda store: store.knowledge(having="pinned"), Extent.OWN)
    pins = [record.note.id for record in found if record.flag("pinned")]
    if len(pins) >= limits.PINS:
        raise InvalidInput(f"A briefing holds at most {limits.PINS} pinned notes.", f"Unpin one of: {', '.join(pins)}.")
