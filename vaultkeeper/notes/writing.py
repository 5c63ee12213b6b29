"""`continuum note`: making a note in the vault, and changing one."""

from collections.abc import Callable, Mapping
from datetime import datetime

from vaultkeeper.errors import CannotWrite, InvalidInput, NoteChanged, NotFound
from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.notes import text_edits
from vaultkeeper.notes.paths import check_changeable, namesake_of, place_for
from vaultkeeper.notes.templates import filled_in, template_at, template_named
from vaultkeeper.search.lookup import Named
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.writing import writing
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.vault import names
from vaultkeeper.vault.audience import Audience, audience_of_bytes
from vaultkeeper.vault.deeds import Deed, record_deed
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.new_text import check_utf8
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.obsidian_settings import daily_notes, templates
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.readable import readable_note
from vaultkeeper.vault.splice import NewValue, tags_in
from vaultkeeper.vault.tags import report_respelt


def create(context: Context, typed_path: str, text: str, template: str | None, expect: str | None) -> Note:
    """Write a new note, from a template if one is named. Raises NoteChanged if the name is taken."""
    with writing(context, text) as (vault, _):
        path = place_for(vault, typed_path)
        start = b""
        if template is not None:
            chosen = templates(vault.root)
            source = template_named(context, vault, template)
            start = filled_in(source, names.stem(path), datetime.now(), chosen.date_format, chosen.time_format)
        return _create(context, vault, path, start, text, expect)


def daily(context: Context, text: str, heading: str, expect: str | None) -> Note:
    """Add to today's daily note, making it from its template if need be."""
    _check_some(text)
    with writing(context, text) as (vault, _):
        now, chosen = datetime.now(), daily_notes(vault.root)
        path = place_for(vault, chosen.path_on(now), series=chosen.common_folder())
        if existing := namesake_of(vault, path):
            record = context.read(lambda store: store.desk.at(existing), Extent.VAULT, before_write=True)
            if not record:
                raise CannotWrite("Today's daily note is hidden or cannot be read, so nothing was added to it.")
            return _append(context, Named(record.indexed, heading), text, expect)
        source = template_at(vault, chosen.template) if chosen.template else b""
        if source is None:
            raise NotFound(
                f"The template for daily notes, {chosen.template}, is missing or private.", "Choose one in Obsidian."
            )
        start = filled_in(
            source, names.stem(path), now, chosen.format, templates(vault.root).time_format, chosen.language
        )
        return _create(context, vault, path, start, text, expect, heading)


def append(context: Context, reference: str, text: str, expect: str | None) -> Note:
    """Add lines at the end of `NOTE`, or of its section `NOTE#Heading`."""
    _check_some(text)
    with writing(context, text, set_up=False):
        return _append(context, _named(context, reference), text, expect)


def replace(context: Context, reference: str, old: str, new: str, expect: str | None) -> Note:
    """Replace a text that the note has exactly once."""
    if not old:
        raise InvalidInput("The text to replace is empty.")
    check_utf8(new)
    indexed = whole_note(context, reference)
    by_agent = context.settings.sees_as_agent
    return _revise(
        context,
        indexed,
        lambda data: text_edits.replaced(data, old, new, indexed.hidden_keys, by_agent=by_agent),
        expect,
    )


def set_properties(context: Context, reference: str, changes: Mapping[str, NewValue], expect: str | None) -> Note:
    """Change some properties. None removes one."""
    if not changes:
        raise InvalidInput("There is no property to set.", "Give one like status=done.")
    return change_properties(context, whole_note(context, reference), changes, expect)


def change_properties(
    context: Context, indexed: IndexedNote, changes: Mapping[str, NewValue], expect: str | None
) -> Note:
    """Do the same to a note that has been found."""
    note = context.writer.set(indexed.vault, indexed.path, changes, expect=expect)
    report_respelt(context.reporter, tags_in(changes), note.tags)
    return _as_told(indexed, note)


def tick(context: Context, reference: str, item: str | int, expect: str | None) -> Note:
    """Tick a checkbox, given by its number or by some of its text."""
    indexed = whole_note(context, reference)
    return _revise(context, indexed, lambda data: text_edits.ticked(data, item, indexed.hidden_keys), expect)


def whole_note(context: Context, reference: str) -> IndexedNote:
    """Find a note that is about to be changed. Raises InvalidInput if a part of it is named."""
    named = _named(context, reference)
    if named.fragment:
        raise InvalidInput("This takes a whole note.", f"Leave out #{named.fragment}.")
    return named.indexed


def _named(context: Context, reference: str) -> Named:
    named = context.read_named(lambda store: store.look_up(reference))
    check_changeable(named.indexed)
    return named


def _append(context: Context, named: Named, text: str, expect: str | None) -> Note:
    indexed = named.indexed
    return _revise(
        context, indexed, lambda data: text_edits.appended(data, text, named.fragment, indexed.hidden_keys), expect
    )


def _revise(context: Context, indexed: IndexedNote, change: Callable[[bytes], bytes], expect: str | None) -> Note:
    def checked(data: bytes) -> bytes:
        if audience_of_bytes(data) is Audience.NOBODY:
            raise NotFound(f"{indexed.path} has just been hidden.")
        return change(data)

    return _as_told(indexed, context.writer.revise(indexed.vault, indexed.path, checked, expect=expect))


def _as_told(indexed: IndexedNote, note: Note) -> Note:
    """Return a note that was just written with the masks that any read of it has."""
    parsed = parse_note(indexed.vault, note.path, read_bytes(note.file))
    return readable_note(indexed.vault, parsed, indexed.hidden_keys).note


def _create(
    context: Context, vault: Vault, path: str, start: bytes, text: str, expect: str | None, heading: str = ""
) -> Note:
    if namesake_of(vault, path):
        raise NoteChanged(f"{path} already exists, and was left as it is.", "Append to it, or choose another name.")
    if expect is not None:
        raise NoteChanged(f"{path} does not exist, so it does not have the expected hash.")
    data = start
    if text:
        data = text_edits.appended(start, text, heading, frozenset())
    note = context.writer.create(vault, path, data)
    record_deed(context.writer, vault, Deed(None, note.path, note.hash), note)
    return note


def _check_some(text: str) -> None:
    if not text.strip():
        raise InvalidInput("There is no text to add.")
