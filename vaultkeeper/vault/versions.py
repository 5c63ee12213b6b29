"""The previous versions that the writer keeps, on this machine only."""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault import limits
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import digest

_LABEL = "note.json"


@dataclass(frozen=True)
class Version:
    """What a note held before a change. A note's versions are numbered from 1, and keep their numbers."""

    number: int
    replaced: datetime
    hash: str
    size: int
    file: Path


class KeptNote(NamedTuple):
    """A note that has previous versions, as it was named when last changed."""

    id: str
    title: str
    path: str


class Versions:
    """One folder a note, by vault and id, so that history follows a record through renames and moves."""

    def __init__(self, state: Path) -> None:
        self._root = state / "history"

    def keep(self, vault: Vault, note: Note, data: bytes) -> None:
        """Store `data` as the note's newest previous version. The caller holds the write lock."""
        folder = self._folder(vault, note.id)
        numbers = _numbers(folder)
        write_atomically(folder / f"{max(numbers, default=0) + 1}.md", data)
        write_atomically(folder / _LABEL, json.dumps({"id": note.id, "title": note.title, "path": note.path}).encode())
        for number in numbers[limits.VERSIONS_KEPT - 1 :]:
            (folder / f"{number}.md").unlink()

    def of(self, vault: Vault, note_id: str) -> list[Version]:
        """Return a note's versions, newest first."""
        folder = self._folder(vault, note_id)
        return [_version(number, folder / f"{number}.md") for number in _numbers(folder)]

    def notes(self, vault: Vault) -> list[KeptNote]:
        """Return every note of the vault that has versions, deleted ones included."""
        labels = sorted((self._root / vault.identity).glob(f"*/{_LABEL}"))
        return [KeptNote(**json.loads(label.read_bytes())) for label in labels]

    def move(self, source: Vault, target: Vault) -> None:
        """File the versions of an environment's own notes under the vault that they have moved to."""
        for kept in self.notes(source):
            old, new = self._folder(source, kept.id), self._folder(target, kept.id)
            if (path := source.within_own(kept.path)) is not None and (old == new or not new.exists()):
                new.parent.mkdir(exist_ok=True)
                old.rename(new)
                label = kept._replace(path=f"{target.own}{path}")._asdict()
                write_atomically(new / _LABEL, json.dumps(label).encode())

    def _folder(self, vault: Vault, note_id: str) -> Path:
        return self._root / vault.identity / note_id.lower()


def _numbers(folder: Path) -> list[int]:
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted((int(name[:-3]) for name in names if name[:-3].isdecimal()), reverse=True)


def _version(number: int, file: Path) -> Version:
    data = file.read_bytes()
    replaced = datetime.fromtimestamp(int(file.stat().st_mtime)).astimezone()
    return Version(number, replaced, digest(data), len(data), file)
