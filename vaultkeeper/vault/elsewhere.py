"""Looking on disk for notes that are referred to and are not in the index: excluded, moved or not yet scanned."""

import os
import re
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.real_paths import real_path
from vaultkeeper.system.availability import WAITING_FOR_NOTES, open_to_read
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault import references
from vaultkeeper.vault.audience import (
    Audience,
    Standing,
    legible,
    out_of_reach,
    standing_of,
    standing_of_unread,
    widest_audience,
)
from vaultkeeper.vault.exclusions import Exclusions, is_file_excluded
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.file_stamps import mark_of, mark_to_keep
from vaultkeeper.vault.listing import PERSONAL_PREFIX
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.renderings import WHILE_UNREAD, read_text_note
from vaultkeeper.vault.scan import Unreadable, is_another_environment, read_file

_BINS = re.compile(r"(?:^|/)\.(?:trash|stversions)/", re.IGNORECASE)
_STATED_ID = re.compile(rb"(?im)^id *: *\W?([a-z]-[0-9a-z]{8})\b")
_HEADER_BYTES = 2000


class Sighting(NamedTuple):
    """A note found on disk, outside the index.

    No scan would notice a change to it. So each read compares the file's status with `mark`.
    """

    file: Path
    standing: Standing
    mark: int | None = None


class Search:
    """One search of a vault and of the folder of `personal` notes."""

    def __init__(self, vault: Vault, personal: Path) -> None:
        self._vault = vault
        self._personal = personal
        self._exclusions = Exclusions(vault)

    def find(
        self, wanted: Set[str], files: Iterable[tuple[str, str]], once_hidden: Callable[[], Set[str]]
    ) -> list[Sighting]:
        """Return the notes that have any of the keys, among some files, each given with its path.

        Attachments are many, so only those count whose names are hidden, or among the keys that `once_hidden` gives.
        """
        found, others, attachments = [], [], []
        for file, path in files:
            if not path.endswith(NOTE_ENDINGS):
                attachments.append((file, path))
            elif references.place_key(self._vault, path) in wanted or not wanted.isdisjoint(references.name_keys(path)):
                found.append(file)
            else:
                others.append(file)
        sightings = self.sight_all(found)
        sightings += self._hidden_attachments(attachments, wanted, once_hidden)
        missing = set(wanted).difference(*(each.standing.names for each in sightings))
        if any(map(references.is_id_key, missing)):  # a record that was renamed still has its id in its header
            sightings += self.sight_all([file for file in others if _id_in_header(file) in missing])
        return sightings

    def sight(self, file: Path) -> Sighting | None:
        """Read one note. Returns None if it has gone, or has merely been put in the bin."""
        path = self._path_of(file)
        if not path.endswith(NOTE_ENDINGS):
            return self._sight_attachment(file, path)
        mark = mark_to_keep(file)
        try:
            return self._sight_note(file, path, read_text_note(file).data, mark)
        except FileNotFoundError:
            return None
        except Unreadable as error:
            sighting = self._sight_note(file, path, legible(error.start), mark)
            if sighting and error.leaves_doubt and sighting.standing.audience is not Audience.NOBODY:
                return Sighting(file, standing_of_unread(self._vault, path), WHILE_UNREAD)
            return sighting

    def _sight_note(self, file: Path, path: str, data: bytes, mark: int | None) -> Sighting | None:
        standing = standing_of(self._vault, parse_note(self._vault, path, data))
        if self._is_personal(file):
            return Sighting(file, out_of_reach(standing, Audience.OWN_AGENTS), mark)
        if is_in_bin(path):
            if standing.audience == widest_audience(self._vault):
                return None
            return Sighting(file, standing._replace(binds_twins=False), mark)
        if self._is_excluded(file, path) or self._is_anothers(path):
            return Sighting(file, out_of_reach(standing, Audience.NOBODY), mark)
        return Sighting(file, standing, mark)

    def _hidden_attachments(
        self, files: list[tuple[str, str]], wanted: Set[str], once_hidden: Callable[[], Set[str]]
    ) -> list[Sighting]:
        """Return the wanted files that are or were excluded, with any others that have the same name."""
        sightings = self.sight_all(file for file, path in files if not wanted.isdisjoint(references.name_keys(path)))
        if not sightings:
            return []
        hidden = set(once_hidden())
        for each in sightings:
            if each.standing.audience is Audience.NOBODY:
                hidden |= each.standing.names
        return [each for each in sightings if not hidden.isdisjoint(each.standing.names)]

    def _sight_attachment(self, file: Path, path: str) -> Sighting | None:
        if not _is_there(file) or self._is_personal(file) or is_in_bin(path):
            return None
        audience = Audience.NOBODY if self._is_excluded(file, path) else Audience.EVERYONE
        place = references.place_key(self._vault, path)
        standing = Standing(place, place, audience, names=frozenset({place, *references.name_keys(path)}))
        return Sighting(file, standing, mark_of(file))

    def sight_all(self, files: Iterable[str | Path]) -> list[Sighting]:
        """Read some notes, and return those that `sight` does."""
        sightings = (self.sight(Path(file)) for file in files)
        return [sighting for sighting in sightings if sighting]

    def _is_excluded(self, file: Path, path: str) -> bool:
        """Behind a link, the exclusions of the place that it leads to count too."""
        if self._exclusions.cover(path):
            return True
        target = Path(real_path(file))
        return not target.is_relative_to(self._vault.root) and is_file_excluded(target, self._vault.state)

    def _path_of(self, file: Path) -> str:
        if self._is_personal(file):
            return PERSONAL_PREFIX + file.relative_to(self._personal).as_posix()
        return file.relative_to(self._vault.root).as_posix()

    def _is_personal(self, file: Path) -> bool:
        return not self._vault.personal and file.is_relative_to(self._personal)

    def _is_anothers(self, path: str) -> bool:
        folders = (path[: at + 1] for at, sign in enumerate(path) if sign == "/")
        return any(is_another_environment(self._vault, folder) for folder in folders)


def is_in_bin(path: str) -> bool:
    """Tell whether a path is among deleted notes, or another tool's previous versions."""
    return bool(_BINS.search(path))


def _is_there(file: Path) -> bool:
    return os.path.exists(file) or has_stub(file)


def content_of(file: Path) -> bytes | None:
    """Return a note's bytes, or as many as are legible of a file that cannot be one. None if there are none."""
    try:
        return read_file(file).data
    except FileNotFoundError:
        return None
    except Unreadable as error:
        return legible(error.start) or None


def keys_of_file(vault: Vault, path: str, file: str) -> set[str]:
    """Return the keys by which a search would find a file."""
    keys = {references.place_key(vault, path), *references.name_keys(path)}
    if path.endswith(NOTE_ENDINGS) and (id_key := _id_in_header(file)):
        keys.add(id_key)
    return keys


def _id_in_header(file: str) -> str | None:
    with suppress(OSError), open_to_read(file, WAITING_FOR_NOTES) as stream:
        if stated := _STATED_ID.search(stream.read(_HEADER_BYTES)):
            return references.id_key(stated[1].decode())
    return None
