"""Telling which of the files that are new in a vault may be an excluded one that is missing."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from vaultkeeper.system.git import GitFailed, checkout_around
from vaultkeeper.system.git_history import History
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.file_kinds import TEXT_ENDINGS
from vaultkeeper.vault.former_names import folder_of
from vaultkeeper.vault.place_record import Place
from vaultkeeper.vault.place_traits import is_alike, is_same, sample_of, trait_of_file, words_by_line
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_rules import steps_to


class Arrivals:
    """Some `paths` of a vault that no scan has met. Each method takes the path and the record of what is missing."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = root
        self._paths = list(paths)
        self._words_by_line = cache(lambda path: words_by_line(f"{root}/{path}"))

    def of_its_kind(self, old: str) -> list[str]:
        """Return those that it could have been renamed to."""
        return [new for new in self._paths if _may_be_renamed_to(old, new)]

    def in_its_stead(self, old: str, place: Place) -> list[str]:
        """Return the files that came as a file went, and have its name, most of its words, or its folder."""
        found = []
        for new in self.of_its_kind(old):
            words = self._words_of_other_lines(new, place)
            has_its_words = 2 * len(words.intersection(place.words)) > min(len(words), len(place.words))
            if has_its_words or _name_of(new) == _name_of(old):
                found.append(new)
        beside = [new for new in self.of_its_kind(old) if folder_of(new) == folder_of(old) and new not in found]
        return found + self._not_brought_by_git(beside)

    def merged_from(self, old: str, place: Place) -> list[tuple[str, str, bool]]:
        """Return what a folder that went has left in another, if most of its files are there.

        Each file has its old path, its new one, and whether it is in doubt, since its name and size are not on record.
        """
        on_record: dict[str, set[str]] = defaultdict(set)
        files = [new for new in self._paths if not new.endswith("/")]
        for new in files:
            with suppress(OSError):
                size = os.path.getsize(f"{self._root}/{new}")
                for folder in ("", *list(steps_to(new))[:-1]):
                    if trait_of_file(new.removeprefix(folder), size) in place.traits:
                        on_record[folder].add(new)
        found = []
        for folder, sure in on_record.items():
            if 2 * len(sure) > len(place.traits):
                inside = [new for new in files if new.startswith(folder) and (new in sure or not _id_in(new))]
                found += [(old + new.removeprefix(folder), new, new not in sure) for new in inside]
        return found

    def come_back(self, old: str, gone: Place) -> list[str]:
        """Return the very file or folder, or a folder in its likeness. By now, an inode alone may be another's."""
        same = [new for new in self._paths if is_same(self._root, new, gone)]
        if same and gone.born:
            return same
        folders = self.of_its_kind(old) if old.endswith("/") else []
        return [new for new in same or folders if is_alike(self._root, new, gone)]

    def reworded(self, old: str, gone: Place) -> list[str]:
        """Return the files that have mostly the same words as one that has been missing for a while."""
        found = []
        for new in self.of_its_kind(old):
            words = set(sample_of(self._words_of_other_lines(new, gone)))
            if 2 * len(words.intersection(gone.words)) > max(len(words), len(gone.words)):
                found.append(new)
        return found

    def _words_of_other_lines(self, path: str, place: Place) -> set[int]:
        """A line that both files have is left out: that would have told already, unless it was in sight anyway."""
        lines = self._words_by_line(path)
        return {word for line in lines.keys() - place.traits for word in lines[line]}

    def _not_brought_by_git(self, paths: list[str]) -> list[str]:
        """Leave out what a checkout or a pull has added to some files' folder. Git tells what that has renamed."""
        checkout = checkout_around((self._root / paths[0]).parent) if paths else None
        if not checkout:
            return paths
        try:
            brought = {checkout / path for path in History(checkout).lately_brought()}
        except GitFailed:
            return paths
        return [path for path in paths if self._root / path not in brought]


def _may_be_renamed_to(old: str, new: str) -> bool:
    """A file of another kind is another file, and so is one that Continuum has named with another id."""
    if old.endswith("/") or new.endswith("/"):
        return old.endswith("/") and new.endswith("/")
    if _id_in(new) not in (None, _id_in(old)):
        return False
    if old.endswith(TEXT_ENDINGS):
        return new.endswith(TEXT_ENDINGS)
    return Path(old).suffix.lower() == Path(new).suffix.lower()


def _id_in(path: str) -> str | None:
    return ids.split_name(names.stem(path))[1]


def _name_of(path: str) -> str:
    return caseless(posixpath.basename(path))
