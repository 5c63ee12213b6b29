"""A link that is typed over a mask from the user's other machine borrows its token. It may be another link than there.

So a removal on one machine must not take the other's link. It uncovers that one instead.
"""

from collections.abc import Iterable
from contextlib import suppress

from vaultkeeper.errors import BrokenHeader, CannotWrite, InvalidInput, NoteChanged
from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.mask_places import Place
from vaultkeeper.sync.mask_tokens import Tokens, masks_in_header
from vaultkeeper.sync.masked_links import Masks, as_data, as_text, first_lines
from vaultkeeper.sync.notices import give_notice, link_kept, mask_put_back
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import Value
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode

_FOR_WANT_OF_A_KEY = "related"


def uncovered_masks(tokens: Tokens, path: str, shared: bytes, sent: bytes) -> list[Place]:
    """Return the borrowed masks that a note has lost here."""
    kept = {place.token for place in masks_in_header(sent)}
    gone = [place for place in masks_in_header(shared) if place.token not in kept]
    return [place for place in gone if tokens.is_borrowed(path, place.token)]


def with_masks_again(live: bytes, shared: bytes, places: Iterable[Place]) -> bytes:
    """Return a note with some masks of its `shared` version. Raises BrokenHeader."""
    for place in places:
        start, end = place.span
        live = _with_value(live, place.key, as_text(shared)[start:end], earlier=shared)
    return live


def put_masks_back(context: Context, clone: Clone, edits: Changes) -> None:
    """Write notes `with_masks_again`. One that has been saved meanwhile gets them at the next sync."""
    vault = clone.vault
    for path, (old, new) in edits.items():
        with suppress(NoteChanged, CannotWrite):
            context.writer.receive(vault, f"{vault.own}{path}", old, new)
            tokens = Tokens(vault.folder, context.settings.user)
            tokens.give_back(path, new or b"")
            tokens.save()
            give_notice(context, vault, path, mask_put_back(path))


def with_borrowing_links(context: Context, clone: Clone, path: str, note: bytes, masks: Masks) -> bytes:
    """Return a later version of a note with this machine's links whose borrowed masks it lacks, and say so."""
    tokens, sent = Tokens(clone.vault.folder, context.settings.user), as_data(masks.sent)
    for place in masks_in_header(sent):
        link = masks.links.get(place.span[0])
        header = as_text(first_lines(note, read_header(decode(note)).lines))
        if link and tokens.is_borrowed(path, place.token) and link.typed not in header:
            with suppress(BrokenHeader):  # the caller warns of a link that has no place
                note = _with_value(note, place.key, link.typed, earlier=sent)
                give_notice(context, clone.vault, path, link_kept(path))
    return note


def _with_value(note: bytes, key: str | None, text: str, *, earlier: bytes) -> bytes:
    """Add a text to a property. That is a list if it has another, or was one `earlier`."""
    key = key or _FOR_WANT_OF_A_KEY
    value = _value_of(note, key) or []
    items = value if isinstance(value, list) else [value]
    texts = [item for item in items if isinstance(item, str)]
    if texts != items:
        raise BrokenHeader("The property is no plain list.")
    try:
        if texts or isinstance(_value_of(earlier, key), list):
            return set_properties(note, {key: [*texts, text]}, path="")
        return set_properties(note, {key: text}, path="")
    except InvalidInput as error:
        raise BrokenHeader(error.message) from error


def _value_of(note: bytes, key: str) -> Value:
    return read_header(decode(note)).properties.as_typed().get(key)
