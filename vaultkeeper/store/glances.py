"""Telling from names and headers alone which of an environment's files are worth indexing.

A glance only chooses a file. What it says, and who may see it, is decided as in any index.
"""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from vaultkeeper.store.claim_hints import may_be_unended_claim
from vaultkeeper.system.availability import WAITING_FOR_NOTES, open_to_read
from vaultkeeper.vault.claim_names import is_never_a_claim
from vaultkeeper.vault.dates import moment, stated_time
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import RECORD_KINDS, NoteType
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.properties import Properties, value_form
from vaultkeeper.vault.scan import scan
from vaultkeeper.vault.text import decode

_GLANCE_BYTES = 8000
_DAY = 86400
_ID = re.compile(r"\b[a-z]-[0-9a-z]{8}\b", re.IGNORECASE)
_STATED_ID = re.compile(r"(?mi)^id: *[\"']?([a-z]-[0-9a-z]{8})\b")


class Glance(NamedTuple):
    """A file, with its header and its date."""

    path: str
    properties: Properties
    when: float


class Glances:
    """The notes of an environment folder. File times pass over none, since in a fresh clone they say nothing."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._starts: dict[str, str] = {}
        self.paths = scan(vault, vault.own or "").stamps.keys()

    @cached_property
    def claims(self) -> list[str]:
        """The files that may be claims in force."""
        found = []
        for path in self.paths:
            own_path = self._own_path(path)
            if is_never_a_claim(own_path):
                continue
            start = self._start_of(path)
            if may_be_unended_claim(own_path, start) and not _has_surely_expired(start):
                found.append(path)
        return found

    @cached_property
    def handoffs(self) -> list[Glance]:
        """The files that may be handoffs, the newest first."""
        kind, found = RECORD_KINDS[NoteType.HANDOFF], []
        for path in self.paths:
            is_in_folder = self._own_path(path).lower().startswith(f"{kind.folder.lower()}/")
            letters = {note_id[0].upper() for note_id in self._ids_in_names[path]}
            if not is_in_folder and letters and kind.letter not in letters:
                continue
            start = self._start_of(path)
            properties = read_header(start).properties
            if is_in_folder or value_form("type", properties.first("type") or "") == NoteType.HANDOFF:
                found.append(Glance(path, properties, self._date_of(path, start, properties)))
        return sorted(found, key=lambda glance: glance.when, reverse=True)

    def with_ids_in(self, paths: Iterable[str]) -> set[str]:
        """Return the files whose id stands in these: their twins, and what would else be sought on disk."""
        ids = {note_id.lower() for path in paths for note_id in _ID.findall(self._start_of(path))}
        return {path for note_id in ids for path in self._by_id.get(note_id, ())}

    @cached_property
    def _ids_in_names(self) -> dict[str, list[str]]:
        return {path: _ID.findall(path) for path in self.paths}

    @cached_property
    def _by_id(self) -> dict[str, list[str]]:
        """The files by the ids in their names. One that was named by hand goes by the id in its header."""
        found: dict[str, list[str]] = {}
        for path, note_ids in self._ids_in_names.items():
            for note_id in note_ids or _STATED_ID.findall(self._start_of(path)):
                found.setdefault(note_id.lower(), []).append(path)
        return found

    def _date_of(self, path: str, start: str, properties: Properties) -> float:
        if created := stated_time(properties.texts, "created"):
            return created
        with suppress(OSError):
            modified = os.stat(f"{self._vault.root}/{path}").st_mtime
            return moment(parse_note(self._vault, path, start.encode()).note.created, modified)
        return 0

    def _own_path(self, path: str) -> str:
        return path.removeprefix(self._vault.own or "")

    def _start_of(self, path: str) -> str:
        if path not in self._starts:
            self._starts[path] = self._read_start(path)
        return self._starts[path]

    def _read_start(self, path: str) -> str:
        with suppress(OSError), open_to_read(f"{self._vault.root}/{path}", WAITING_FOR_NOTES) as stream:
            return decode(stream.read(_GLANCE_BYTES))
        return ""


def _has_surely_expired(start: str) -> bool:
    """A bare day lasts to its end."""
    return 0 < stated_time(read_header(start).properties.texts, "expires") < time.time() - _DAY
