"""The previous versions that the writer keeps, on this machine only.

A note's past must follow it through a rename, and must not pass to a copy with the same id or to a new note
with its old name. So each history remembers the id, the path and the inode of the file last written.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.files import remove, replace, staged, write_atomically
from vaultkeeper.system.local_time import local_time
from vaultkeeper.vault import limits
from vaultkeeper.vault.file_finder import FileFinder
from vaultkeeper.vault.file_stamps import settled_stamp_of
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import content_hash, decode

_LABEL = "note.json"
_SUCCESSOR_ENDING = ".next"
_SAVED_ENDING = ".saved"  # an empty file, with the time that the note's file had


@dataclass(frozen=True)
class Version:
    """What a note held before a change. A note's versions are numbered from 1, and keep their numbers."""

    number: int
    replaced: datetime
    hash: str
    size: int
    file: Path


class Past(NamedTuple):
    """The folder of one note's versions, and the note as Continuum last wrote it."""

    folder: Path
    id: str
    title: str
    path: str
    inode: int

    @property
    def deleted_by_continuum(self) -> bool:
        """Whether the newest version is the note as it was when it was deleted."""
        return not self.inode

    def newest_number(self) -> int:
        """Return the number of the newest version, or 0."""
        return max(_numbers(self.folder), default=0)

    def newest_successor(self) -> str | None:
        """Return the hash of what Continuum wrote in place of the newest version, or "" if it deleted the note.

        It is None for a version that 0.2.0 kept.
        """
        try:
            return (self.folder / f"{self.newest_number()}{_SUCCESSOR_ENDING}").read_text()
        except FileNotFoundError:
            return None

    def versions(self) -> list[Version]:
        """Return the versions, newest first."""
        return [_version(number, self.folder / f"{number}.md") for number in _numbers(self.folder)]


class Versions:
    """One folder a note, named `<id>.<inode>.<random>` so that a listing finds it by either.

    An instance lists those folders once and walks a vault at most once, however many notes it is asked about.
    So make a new one for each read or write.
    """

    def __init__(self, state: Path) -> None:
        self._root = state / "history"
        self._listings: dict[str, _Listing] = {}
        self._finders: dict[Path, FileFinder] = {}

    def keep(self, vault: Vault, note: Note, data: bytes, *, inode: int, successor: str) -> None:
        """Store `data` as the note's newest version. The caller holds the write lock.

        `inode` and the hash `successor` are those of the file that takes its place, or 0 and "" if none does.
        """
        folder = self._file_under(vault, note, inode, self.of(vault, note)).folder
        numbers = _numbers(folder)
        newest = max(numbers, default=0)
        write_atomically(folder / f"{newest + 1}{_SUCCESSOR_ENDING}", successor.encode())
        _copy_time(note.file, folder / f"{newest + 1}{_SAVED_ENDING}")
        write_atomically(folder / f"{newest + 1}.md", data)
        remove(folder / f"{newest}{_SUCCESSOR_ENDING}")
        for number in numbers[limits.VERSIONS_KEPT - 1 :]:
            remove(folder / f"{number}.md")
            remove(masked_file(folder / f"{number}.md"))
            remove(folder / f"{number}{_SAVED_ENDING}")

    def follow(self, vault: Vault, note: Note, past: Past | None = None) -> Past | None:
        """Let a note's past, or the given one, know its path and inode as they are now. Needs the write lock."""
        past = past or self.of(vault, note)
        return past and self._file_under(vault, note, note.file.stat().st_ino, past)

    def _file_under(self, vault: Vault, note: Note, inode: int, past: Past | None) -> Past:
        folder = self._root / vault.identity / f"{note.id.lower()}.{inode}.{os.urandom(4).hex()}"
        if past:
            past.folder.rename(folder)
        filed = Past(folder, note.id, note.title, note.path, inode)
        _write_label(filed)
        self._listings.clear()
        return filed

    def of(self, vault: Vault, note: Note) -> Past | None:
        """Return the past of a note that exists, or None if it has none."""
        inode = _inode(note.file)
        pasts = self._listing(vault).having(note.id, inode)
        for past in pasts:
            if (past.path, past.inode) == (note.path, inode):
                return past
        places = {past: self.whereabouts(vault, past) for past in pasts}
        for past, place in places.items():
            if place == note.path:
                return past
        for past, place in places.items():
            if place is None and past.id == note.id:  # its file has gone, and this note has taken its id
                return past
        return None

    def whereabouts(self, vault: Vault, past: Past) -> str | None:
        """Return the path that a past's note has now, even if it is private or excluded, or None if it is gone."""
        inode = _inode(vault.root / past.path)
        if inode == past.inode:
            return past.path
        finder = self._finders.setdefault(vault.root, FileFinder(vault.root))
        for path in finder.with_inode(past.inode):
            if _is_its_note(vault, path, past):  # inodes get reused
                return path
        if inode is not None:
            return past.path
        return min(finder.named_with(past.id), default=None)

    def with_hash(self, vault: Vault, path: str, data: bytes, wanted: str) -> Path | None:
        """Return the file of the version that has a hash, of whatever file holds `data` at a path now."""
        past = self.of(vault, as_filed(vault, path, data))
        return next((each.file for each in past.versions() if each.hash == wanted), None) if past else None

    def stamp(self, vault: Vault) -> int | None:
        """Return a number that changes with each version that is kept, which renames its folder; or None if unsure."""
        return settled_stamp_of(str(self._root / vault.identity))

    def all(self, vault: Vault) -> list[Past]:
        """Return every past in a vault."""
        return self._listing(vault).all()

    def of_every_vault(self) -> list[Past]:
        """Return every past on this machine."""
        return [past for parent in self._root.glob("*") for past in _Listing(parent).all()]

    def retitle(self, past: Past, title: str) -> None:
        """Change the title that a past is known by. The caller holds the write lock."""
        _write_label(past._replace(title=title))

    def _listing(self, vault: Vault) -> "_Listing":
        if vault.identity not in self._listings:
            self._listings[vault.identity] = _Listing(self._root / vault.identity)
        return self._listings[vault.identity]

    def move(self, source: Vault, target: Vault) -> None:
        """File the versions of an environment's own notes under the vault that they have moved to."""
        for past in self.all(source):
            if (path := source.within_own(past.path)) is not None:
                folder = self._root / target.identity / past.folder.name
                folder.parent.mkdir(exist_ok=True)
                _write_label(past._replace(folder=past.folder.rename(folder), path=f"{target.own}{path}"))
        self._listings.clear()


class _Listing:
    """The folders of one vault's pasts. A label is read only when its folder is asked for."""

    def __init__(self, parent: Path) -> None:
        self._parent = parent
        self._names = os.listdir(parent) if parent.is_dir() else []
        self._by_id: defaultdict[str, list[str]] = defaultdict(list)
        self._by_inode: defaultdict[str, list[str]] = defaultdict(list)
        for name in self._names:
            note_id, _, inode = name.rpartition(".")[0].rpartition(".")
            self._by_id[note_id].append(name)
            self._by_inode[inode].append(name)

    def all(self) -> list[Past]:
        return self._read(self._names)

    def having(self, note_id: str, inode: int | None) -> list[Past]:
        """Return the pasts with that id or that inode."""
        return self._read({*self._by_id[note_id.lower()], *self._by_inode[str(inode)]})

    def _read(self, names: Iterable[str]) -> list[Past]:
        pasts = []
        for name in sorted(names):
            folder = self._parent / name
            with suppress(FileNotFoundError, NotADirectoryError), open(os.path.join(folder, _LABEL), "rb") as label:
                pasts.append(Past(folder, **json.load(label)))
        return pasts


def as_filed(vault: Vault, path: str, data: bytes) -> Note:
    """Return the note that a file's versions are kept under. Any file but a note goes by its path alone."""
    from vaultkeeper.vault.parsing import parse_note

    return parse_note(vault, path, data if path.lower().endswith(".md") else b"").note


def masked_file(file: Path) -> Path:
    """Return where the copy with masks of a version's file is kept. It lies in the same past, and goes with that."""
    return file.with_suffix(".masked.md")


def rewrite_version(file: Path, data: bytes) -> None:
    """Change a version's file and keep its time, which says when it was replaced. The caller holds the write lock."""
    before = file.stat()
    with staged(data, file.with_name(f".{file.name}.tmp"), like=file) as temporary:
        os.utime(temporary, ns=(before.st_atime_ns, before.st_mtime_ns))
        replace(temporary, file)


def saved_at(file: Path) -> float:
    """Return when the text in a version's file was saved, or if that is not known, when it was replaced."""
    with suppress(FileNotFoundError):
        return file.with_suffix(_SAVED_ENDING).stat().st_mtime
    return file.stat().st_mtime


def _copy_time(source: Path, record: Path) -> None:
    """That is not worth failing for."""
    with suppress(OSError):
        saved = source.stat().st_mtime
        record.touch(0o600)
        os.utime(record, (saved, saved))


def _is_its_note(vault: Vault, path: str, past: Past) -> bool:
    """Tell whether a file is as Continuum left it, has the past's id, or has half the words of its newest version.

    Words alone do not count while the past's own path holds what Continuum wrote: notes from one template share many.
    """
    try:
        data = (vault.root / path).read_bytes()
        if content_hash(data) == past.newest_successor():
            return True
        now = set(decode(data[: limits.NOTE_BYTES]).split())
        before = set(decode((past.folder / f"{past.newest_number()}.md").read_bytes()).split())
    except OSError:
        return False
    if past.id in now:
        return True
    if past.id in before or 2 * len(now & before) < len(before):
        return False
    return not _is_still_in_place(vault, past)


def _is_still_in_place(vault: Vault, past: Past) -> bool:
    try:
        return content_hash((vault.root / past.path).read_bytes()) == past.newest_successor()
    except OSError:
        return False


def _inode(file: Path) -> int | None:
    try:
        return file.stat().st_ino
    except OSError:
        return None


def _write_label(past: Past) -> None:
    label = {"id": past.id, "title": past.title, "path": past.path, "inode": past.inode}
    write_atomically(past.folder / _LABEL, json.dumps(label).encode())


def _numbers(folder: Path) -> list[int]:
    return sorted((int(name[:-3]) for name in os.listdir(folder) if name[:-3].isdecimal()), reverse=True)


def _version(number: int, file: Path) -> Version:
    data = file.read_bytes()
    replaced = local_time(int(file.stat().st_mtime))
    return Version(number, replaced, content_hash(data), len(data), file)
