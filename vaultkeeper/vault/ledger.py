"""This machine's record of the notes that it has seen hidden, so that their copies stay so once they have gone.

It holds only keys, and is not part of the cache: deleting the cache must not bring anything into view.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache

from vaultkeeper.config import Settings
from vaultkeeper.errors import InvalidSettings
from vaultkeeper.system.availability import Unavailable, read_bytes
from vaultkeeper.system.files import make_private_folders, write_atomically
from vaultkeeper.vault.audience import Audience, Standing, is_of_purged

SYNC_SECTION = " sync"
"""Follows an identity in the name of the section for notes that a `.gitignore` keeps from sync alone."""
_PATIENCE_SECONDS = 5


class Ledger:
    """Hidden notes by section, which is a vault's identity. `personal` is where a note may have been moved to."""

    def __init__(self, settings: Settings) -> None:
        self.file = settings.state / "hidden.json"
        self.personal = settings.personal
        self._reappearances = settings.state / "was-hidden"
        self._home = settings.home

    def read(self) -> dict[str, frozenset[Standing]]:
        """Return every section. Raises InvalidSettings if the record is there and cannot be read."""
        try:
            return dict(_sections_in(read_bytes(self.file)))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except Unavailable as error:
            raise InvalidSettings(f"Cannot tell which notes were hidden. {error}", error.remedy) from error
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise InvalidSettings(
                f"Cannot tell which notes were hidden, because {self.file} cannot be read: {error}.",
                "Restore it. If you delete it, copies of hidden notes that you have since deleted come into view.",
            ) from error

    def change(self, section: str, *, add: Collection[Standing] = (), drop: Collection[Standing] = ()) -> None:
        """Add some notes to a section and drop others. Raises OSError and Busy."""
        if not add and not drop:
            return
        from vaultkeeper.system.locks import locked

        make_private_folders(self._home, self.file.parent)
        with locked(self.file.with_suffix(".lock"), patience=_PATIENCE_SECONDS):
            sections = self.read()
            sections[section] = sections.get(section, frozenset()).difference(drop).union(add)
            stored = {name: [note.as_row() for note in notes] for name, notes in sections.items() if notes}
            self._note_reappearances(set(drop) - set(add))
            write_atomically(self.file, json.dumps(stored).encode())

    def ids_out_of_sight(self) -> tuple[set[str], set[str]]:
        """Return the keys of the ids that no visible note can have: those that are hidden, and those purged."""
        sections = [notes for name, notes in self.read().items() if not name.endswith(SYNC_SECTION)]
        binding = [
            note for notes in sections for note in notes if note.binds_twins and note.audience is Audience.NOBODY
        ]
        purged = {note.identity for note in binding if is_of_purged(note)}
        return {note.identity for note in binding} - purged, purged

    def last_hidden(self, identity: str) -> float:
        """Return when a note was last found to have been hidden from everyone, or 0 if it never was."""
        with suppress(OSError):
            return (self._reappearances / identity).stat().st_mtime
        return 0

    def _note_reappearances(self, dropped: Collection[Standing]) -> None:
        for note in dropped:
            if note.audience is Audience.NOBODY and note.identity:
                make_private_folders(self._reappearances)
                (self._reappearances / note.identity).touch()


@lru_cache(maxsize=1)
def _sections_in(data: bytes) -> Mapping[str, frozenset[Standing]]:
    return {section: frozenset(map(Standing.from_row, rows)) for section, rows in json.loads(data).items()}


def links_section(linking: str, target: str = "") -> str:
    """Return the section for the names that one vault's notes link to and another hides. Both go by their identity."""
    return f"{linking} links to {target}"


def hidden_in_other_vaults(sections: dict[str, frozenset[Standing]], section: str) -> set[Standing]:
    """Return what is hidden from everyone elsewhere: every id, and the names that this vault's notes link to."""
    from vaultkeeper.vault.references import is_id_key

    found: set[Standing] = set()
    for name, notes in sections.items():
        if name == section or name.endswith(SYNC_SECTION):
            continue
        if name.startswith(links_section(section)):
            found.update(notes)
        for note in notes:
            if note.audience is Audience.NOBODY and is_id_key(note.identity):
                found.add(Standing(f"{name} {note.place}", "", Audience.NOBODY, names=frozenset({note.identity})))
    return found
