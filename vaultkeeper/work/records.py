"""Reading and writing the records of one environment."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.environments.places import Place, online_vault
from vaultkeeper.errors import InvalidInput, NotFound
from vaultkeeper.index.reconcile import Answer
from vaultkeeper.index.snapshot import Entry, Snapshot
from vaultkeeper.memory.reach import Reach
from vaultkeeper.search.filters import moment
from vaultkeeper.search.reading import read_entry
from vaultkeeper.vault import ids, limits, names
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType, Scope
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.text import storable

if TYPE_CHECKING:
    from vaultkeeper.vault.splice import NewValue


class Record(NamedTuple):
    """An indexed record with its properties, by their usual spelling."""

    entry: Entry
    facts: Mapping[str, list[str]]

    @property
    def note(self) -> Note:
        """The note."""
        return self.entry.note

    @property
    def when(self) -> float:
        """The time it states; else, or if it states only the day on which it was saved, its file's."""
        stated, saved = moment(self.note.created, self.entry.modified), self.entry.modified
        return saved if (self.note.created or "").endswith("T00:00:00") and 0 <= saved - stated < 86400 else stated

    def first(self, key: str) -> str | None:
        """Return a property's first value."""
        return next(iter(self.facts.get(key, ())), None)

    def linked_id(self, key: str) -> str | None:
        """Return the id in a property's link, or else the name that it gives."""
        name = link_name(self.first(key) or "")
        return ids.split_name(name)[1] or ids.as_id(name) or name or None

    def body(self, known: Sequence[str] = ()) -> Body:
        """Read the body as it is now. Raises NotFound if the note has just gone."""
        if not (read := read_entry(self.entry)):
            raise NotFound(f"{self.note.path} has just been moved or hidden.", "Look it up again.")
        return Body(read[1].encode(), read[0].header_lines, known)


def records(snapshot: Snapshot, condition: str, *parameters: object) -> list[Record]:
    """Return the records that meet an SQL condition, oldest first."""
    facts = dict(snapshot.db.execute(f"SELECT doc, facts FROM notes WHERE {condition}", parameters))
    found = [Record(entry, json.loads(facts[entry.doc] or "{}")) for entry in snapshot.entries(condition, parameters)]
    return sorted(found, key=lambda record: (record.when, record.note.path))


def record_named(snapshot: Snapshot, type_: NoteType, reference: str) -> Record:
    """Find one record of a type by any of its names. Raises NotFound and Ambiguous."""
    from vaultkeeper.search.lookup import look_up

    return records(snapshot, "doc = ?", look_up([snapshot], reference, type_).entry.doc)[0]


def read_desk(reach: Reach, question: Callable[[Snapshot, Place], Answer], *, before_write: bool = False) -> Answer:
    """Put a question to the environment folder as it is now. An unbound project's is empty."""
    place = reach.place()
    if not place.environment:
        return reach.ask_nothing(lambda snapshot: question(snapshot, place))
    vaults = [online_vault(reach.settings, place.environment)]
    return reach.cache.ask(
        vaults, lambda found: question(found[0], place), reach.reporter, own_only=True, before_write=before_write
    )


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
