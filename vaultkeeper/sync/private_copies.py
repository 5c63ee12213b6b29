"""Keeping, on this machine only, a copy of a purged note whose new words cannot be told from the purged ones."""

import posixpath
from contextlib import suppress

from vaultkeeper.errors import NoteChanged
from vaultkeeper.store.context import Context
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.secrets import masked
from vaultkeeper.vault.splice import NewValue, new_note
from vaultkeeper.vault.sync_state import add_notice
from vaultkeeper.vault.text import content_hash

_TITLE = "Kept from a purge"


def keep_privately(context: Context, vault: Vault, path: str, data: bytes) -> None:
    """Put a file whole in a new private note, before the purge takes it, and tell the person. It can be repeated.

    The file itself is not marked: it may be read-only or have a broken header, and its name repeats the purged title.
    """
    note_id = ids.derived_id("K", f"{path} {content_hash(data)}")
    place = posixpath.join(posixpath.dirname(path), names.file_name(_TITLE, note_id))
    header: dict[str, NewValue] = {"id": note_id, "type": NoteType.KNOWLEDGE.value, "private": True}
    with suppress(NoteChanged):
        context.writer.receive(vault, f"{vault.own}{place}", None, new_note(header, f"Was {path}:\n") + data)
    warning = (
        f"{masked(place)} holds your copy of a purged note. Nothing tells the purged words from any that you added, "
        "so it is private and stays on this machine. Take what is yours from it, then erase it "
        f"with `continuum forget {note_id} --purge`."
    )
    _tell_person(context, vault, place, warning)


def mark_private(context: Context, vault: Vault, path: str) -> None:
    """Hide a new note that may be a purged one under a new name, and tell the person. Raises as an edit does."""
    context.writer.set(vault, f"{vault.own}{path}", {"private": True})
    warning = (
        f"{masked(path)} may be a note that another machine has purged, under a new name. So it is now "
        "private, and was not sent. Purge it with `continuum forget`, or take out `private: true`."
    )
    _tell_person(context, vault, path, warning)


def _tell_person(context: Context, vault: Vault, path: str, warning: str) -> None:
    add_notice(vault.folder, path, warning)
    if not context.settings.sees_as_agent:
        context.reporter.warn(warning)
