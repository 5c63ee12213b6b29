"""Writing the records of one environment."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from vaultkeeper.environments.places import Place
from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.snapshot import Entry
from vaultkeeper.memory.reach import Reach
from vaultkeeper.vault import limits, names
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType, Scope
from vaultkeeper.vault.text import storable

if TYPE_CHECKING:
    from vaultkeeper.vault.splice import NewValue


@contextmanager
def writing(reach: Reach, *texts: str | None, set_up: bool = True) -> Iterator[tuple[Vault, Place]]:
    """Check new texts, then hold the write lock, doing the default `init` in an unbound project.

    An edit of something that must exist already passes `set_up=False`, and finds nothing there.
    """
    from vaultkeeper.vault.writer import check_new_text

    for text in filter(None, texts):
        if storable(text) != text:
            raise InvalidInput("The text is not valid UTF-8.", "Convert it to UTF-8, such as with iconv.")
        check_new_text(text.encode())
    with reach.writer.locked():
        vault = reach.destination(Scope.PROJECT)[0] if set_up or reach.place().environment else reach.nowhere
        yield vault, reach.place()


def create_record(
    reach: Reach, vault: Vault, type_: NoteType, title: str, properties: "Mapping[str, NewValue]", body: str
) -> Note:
    """Write a new record as the caller."""
    return reach.writer.create_record(vault, type_, title, properties, body, by=reach.settings)


def edit_record(
    reach: Reach,
    entry: Entry,
    expect: str | None,
    properties: "Mapping[str, NewValue] | None" = None,
    change: Callable[[Body], object] | None = None,
    known: Sequence[str] = (),
) -> Note:
    """Change some properties and the body in one write. Raises NoteChanged and BrokenHeader.

    With nothing to change, it only refuses now what a later edit would be refused for.
    """
    from vaultkeeper.vault.header import read_header
    from vaultkeeper.vault.text import decode

    def in_body(data: bytes) -> bytes:
        body = Body(data, read_header(decode(data)).lines, known)
        if change:
            change(body)
        return body.to_bytes()

    return reach.writer.set(entry.vault, entry.note.path, properties or {}, expect=expect, then=in_body)


def link_to(note: Note) -> str:
    """Return a wikilink that Obsidian can follow and that survives a rename."""
    name = names.stem(note.path)
    return f"[[{name}]]" if note.id in name else f"[[{name}|{name} ({note.id})]]"


def one_line(text: str, what: str, *, most: int = limits.ITEM_CHARACTERS) -> str:
    """Return a text on a single line. Raises InvalidInput if it is empty or too long."""
    line = re.sub(r"\s*[\r\n]\s*", " ", text.strip())
    if not line or len(line) > most:
        raise InvalidInput(f"{what} needs some text, of at most {most:,} characters.")
    return line
