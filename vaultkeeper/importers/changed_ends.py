"""Rewording what was taken from a file, once that has gained, changed or lost its end date.

It is edited in place, so it keeps its id, its pin and any edits by hand, and what was forgotten does not come back.
"""

from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from vaultkeeper.errors import Ambiguous, NotFound
from vaultkeeper.importers import stated_ends
from vaultkeeper.importers.memory_files import Form, Piece
from vaultkeeper.store.checklists import find_checklist
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.memories import memories_with_text, memory_named
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import edit_record
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.statements import AUTO_TITLE


class EndChange(NamedTuple):
    """A file's end at its last import, and now. Either may be empty."""

    old: str
    new: str


def reword_memory(context: Context, memory: str, change: EndChange) -> None:
    """Reword the memory that a piece made, if that is still live."""
    with suppress(Ambiguous, NotFound):
        record = memory_named(context, memory)
        if record.note.live:
            _reword_note(context, record, change)


def reword_by_text(context: Context, piece: Piece, change: EndChange, *, of_other_files: Container[str]) -> bool:
    """Reword what has a piece's text, where no id is on record. Returns whether a memory was found, reworded or not.

    Only what was imported is reworded, and no memory that is among those `of_other_files`.
    """
    if piece.form in (Form.ITEM, Form.TOPIC):
        _reword_in_checklist(context, piece, change)
        return False
    text = stated_ends.text_with_end(piece.text, change.old).strip()
    found = context.read(lambda store: _saying(store, piece.form, text), Extent.OWN, before_write=True)
    for record in found:
        is_imported_here = "imported" in record.note.tags and record.note.project == context.place().project
        if is_imported_here and record.note.id not in of_other_files:
            _reword_note(context, record, change)
    return bool(found) and piece.form is Form.KNOWLEDGE


def _saying(store: Store, form: Form, text: str) -> list[Record]:
    if form is Form.KNOWLEDGE:
        return [record for each in store.snapshots for record in memories_with_text(store, each.vault, text)]
    entries = [each for each in store.records(NoteType.ENTRY, live_only=True) if "imported" in each.note.tags]
    return [each for each in entries if each.body().whole().strip() == text]


def _reword_note(context: Context, record: Record, change: EndChange) -> None:
    """Doing it again changes nothing, so an import that was cut short can be repeated."""

    def reword(body: Body) -> None:
        text = stated_ends.text_without_end(body.whole(), change.old)
        text = stated_ends.text_without_end(text, change.new)
        body.set_whole(stated_ends.text_with_end(text, change.new))

    title = stated_ends.title_without_end(record.note.title, change.old)
    title = stated_ends.title_without_end(title, change.new)
    is_automatic = record.first(AUTO_TITLE) not in (None, "false")
    note = edit_record(context, record, None, change=reword)
    has_followed_the_text = note.title != record.note.title and stated_ends.title_has_end(note.title, change.new)
    if not (is_automatic and has_followed_the_text):
        edit_record(context, record, None, {"title": stated_ends.title_with_end(title, change.new), AUTO_TITLE: False})


def _reword_in_checklist(context: Context, piece: Piece, change: EndChange) -> None:
    record = context.read(find_checklist, before_write=True)
    if not record:
        return
    old, new = (stated_ends.line_with_end(piece.text, end).strip() for end in change)

    def reword(body: Body) -> None:
        for item in body.items():
            if item.text == old:
                body.change_item(item, None, new)

    if piece.form is Form.ITEM:
        edit_record(context, record, None, change=reword)
    elif record.first("topic") == old:
        edit_record(context, record, None, {"topic": new})
