"""A record: an indexed note of Continuum's own, with its properties."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.errors import NotFound
from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.vault.dates import moment, stated_time
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.properties import means_yes, split_tags

if TYPE_CHECKING:
    from vaultkeeper.vault.body import Body

_SECONDS_A_DAY = 86400


class Record(NamedTuple):
    """An indexed record with its properties, by their usual spelling."""

    indexed: IndexedNote
    properties: Mapping[str, list[str]]

    @property
    def note(self) -> Note:
        """What every answer says of it: its id, title, type, path and status."""
        return self.indexed.note

    @property
    def vault(self) -> Vault:
        """The vault that it lies in."""
        return self.indexed.vault

    @property
    def when(self) -> float:
        """The time it states; else, or if it states only the day on which it was saved, its file's."""
        saved = self.indexed.modified
        stated = moment(self.note.created, saved)
        states_only_a_day = (self.note.created or "").endswith("T00:00:00")
        if states_only_a_day and 0 <= saved - stated < _SECONDS_A_DAY:
            return saved
        return stated

    @property
    def own_tags(self) -> list[str]:
        """The tags in its header, without those in its text."""
        return [tag for text in self.properties.get("tags", ()) for tag in split_tags(text)]

    def first(self, key: str) -> str | None:
        """Return a property's first value."""
        return next(iter(self.properties.get(key, ())), None)

    def flag(self, key: str) -> bool:
        """Tell whether a property has any value but a form of "no"."""
        return is_set(self.properties, key)

    def time(self, key: str) -> float:
        """Return the time in a property, or 0 if it has none that can be read."""
        return stated_time(self.properties, key)

    def link_text(self, key: str) -> str | None:
        """Return the id or name in a property's first link, for showing it. `Store.linked` follows it."""
        link = self.first(key)
        if link is None:
            return None
        return read_target(link).text or None

    def body(self, known: Sequence[str] = ()) -> "Body":
        """Read the body as it is now. Raises NotFound if the note has just gone."""
        _, body = self.note_and_body(known)
        return body

    def note_and_body(self, known: Sequence[str] = ()) -> tuple[Note, "Body"]:
        """Read the body as it is now, with the note whose hash is of that very version."""
        from vaultkeeper.search.note_text import read_note_text
        from vaultkeeper.vault.body import Body

        if not (read := read_note_text(self.indexed)):
            raise NotFound(f"{self.note.path} has just been moved or hidden.", "Look it up again.")
        indexed, text = read
        return indexed.note, Body(text.encode(), indexed.header_lines, known)


def read_records(snapshot: Snapshot, condition: str, *parameters: object) -> list[Record]:
    """Return the records that meet an SQL condition, oldest first. Outside `store/`, ask a `Store`."""
    stored = dict(snapshot.db.execute(f"SELECT doc, own_properties FROM notes WHERE {condition}", parameters))
    found = []
    for indexed in snapshot.notes_where(condition, parameters):
        properties: dict[str, list[str]] = json.loads(stored[indexed.doc] or "{}")
        if snapshot.is_narrowed:  # the index has masks only for what is hidden from agents
            from vaultkeeper.vault.readable import without_hidden

            for texts in properties.values():
                texts[:] = [without_hidden(text, snapshot.hidden_keys) for text in texts]
        found.append(Record(indexed, properties))
    return sorted(found, key=lambda record: (record.when, record.note.path))


def is_set(properties: Mapping[str, list[str]], key: str) -> bool:
    """Tell whether a property has any value but a form of "no"."""
    return key in properties and any(map(means_yes, properties[key]))
