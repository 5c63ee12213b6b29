"""Preparing the live folder for names that are about to arrive. Every step can be repeated after a kill."""

import json
import os
import posixpath
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from vaultkeeper.real_paths import is_link
from vaultkeeper.store.context import Context
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import stated_id
from vaultkeeper.sync.disk import Spellings, all_folders_of, folders_of
from vaultkeeper.sync.hidden_files import keep_excluded
from vaultkeeper.sync.name_clashes import with_suffix
from vaultkeeper.sync.obstacles import is_in_read_only_folder
from vaultkeeper.sync.relinking import relink_unshared
from vaultkeeper.sync.shareable import is_note, is_safe
from vaultkeeper.system import files
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.files import remove
from vaultkeeper.vault.listing import users_files
from vaultkeeper.vault.location import MARKER

_MINE = " (mine)"
_MOVING_ASIDE = "moving-aside.json"
"""The renames whose links are still to be rewritten."""


class Room:
    """The folder of a clone that is going from the commit `old` to `new`. The caller holds the write lock."""

    def __init__(self, context: Context, clone: Clone, old: str | None, new: str | None) -> None:
        self._context, self._clone, self._disk = context, clone, clone.disk
        self._old, self._new = old, new

    @cached_property
    def _old_names(self) -> set[str]:
        return _with_folders(self._clone.tree(self._old))

    @cached_property
    def _new_names(self) -> set[str]:
        return _with_folders(self._clone.tree(self._new))

    def move_strangers_aside(self, arriving: Mapping[str, bytes]) -> None:
        """Rename each file or link that was never shared, and has the name of something that is arriving."""
        self._relink()  # after a kill
        if not arriving:
            return
        known = set(map(self._disk.key, self._old_names))
        known_files = set(map(self._disk.key, self._clone.tree(self._old)))
        spellings = Spellings(self._disk)
        for name in sorted(_with_folders(arriving)):
            file = self._disk.folder / name
            if is_link(file):
                in_the_way = self._disk.key(name) not in known
            elif name in arriving and self._disk.key(name) not in known_files and os.path.isfile(file):
                in_the_way = not self._is_same_file(name, arriving[name])
            else:
                in_the_way = False
            if in_the_way and not is_in_read_only_folder(self._clone, name):
                self._move_aside(spellings.of(name))

    def respell(self) -> str | None:
        """Spell the names on disk as `new` does, and return a commit like `old` that spells them so too.

        What is left between that commit and `new` is then safe to apply to a disk that ignores case.
        """
        changed = self._changed_spellings()
        spellings = Spellings(self._disk)
        for name in sorted(changed.values()):
            files.finish_renaming(self._disk.folder / name)
            folder, wanted = posixpath.split(name)
            on_disk = posixpath.basename(spellings.of(name))
            if on_disk not in (wanted, self._disk.spelling(wanted)):
                self._rename(posixpath.join(folder, on_disk), name)
        tree = self._clone.tree(self._old)
        targets = {path: self._respelled(path, changed) for path in tree if changed}
        moved = [path for path, target in targets.items() if target not in tree]
        renames: dict[str, bytes | None] = {}
        for path, data in self._clone.contents(self._old, moved).items():
            renames[path] = None
            renames[targets[path]] = data
        return self._clone.commit(self._old, renames, scratch=True)

    def clear_way_for(self, path: str) -> None:
        """Rename a file that stands where a new file needs a folder, or a folder or pipe in its own place."""
        for folder in folders_of(path):
            above = self._disk.folder / folder
            if above.exists() and not above.is_dir():
                self._move_aside(Spellings(self._disk).of(folder))
        place = self._disk.folder / path
        if place.is_dir():
            for inner, _, _ in os.walk(place, topdown=False):
                with suppress(OSError):
                    os.rmdir(inner)
        if place.exists() and not place.is_file():
            self._move_aside(Spellings(self._disk).of(path))

    def _is_same_file(self, path: str, arriving: bytes) -> bool:
        """Tell whether the file at a path is a version of the one that is arriving there."""
        if path == MARKER:
            return True
        try:
            here = self._clone.live(Spellings(self._disk).of(path))
        except OSError:
            return False
        if here is None or here == arriving:
            return True
        if not is_note(path) or not (note_id := stated_id(path, here)):
            return False
        return note_id == stated_id(path, arriving)

    def _changed_spellings(self) -> dict[str, str]:
        """Return, by its key, each file and folder of `new` that `old` lacks or spells in another way."""
        if self._disk.tells_all_names_apart:
            return {}
        dropped = set(map(self._disk.key, self._old_names - self._new_names))
        by_key = {self._disk.key(name): name for name in self._new_names}
        return {key: name for key, name in by_key.items() if key in dropped or name not in self._old_names}

    def _respelled(self, path: str, changed: Mapping[str, str]) -> str:
        steps = [*folders_of(path), path]
        return "/".join(posixpath.basename(changed.get(self._disk.key(step), step)) for step in steps)

    def _move_aside(self, path: str) -> None:
        """The warning can reach an agent, so it does not name the file."""
        folder = posixpath.dirname(path)
        neighbours = [posixpath.join(folder, name) for name in os.listdir(self._disk.folder / folder)]
        elsewhere = (*self._new_names, *users_files(self._clone.vault))  # a link may give no more than the name
        neighbours += [posixpath.join(folder, posixpath.basename(each)) for each in elsewhere]
        taken = set(map(self._disk.key, neighbours))
        target = with_suffix(path, _MINE, taken, self._disk)
        files.write_atomically(self._clone.state / _MOVING_ASIDE, json.dumps(self._moves(path, target)).encode())
        self._rename(path, target)
        self._relink()
        self._context.reporter.warn(
            "A file or folder that stays on this machine had the name of one that has come. "
            f'Yours now has "{_MINE.strip()}" in its name.'
        )

    def _rename(self, path: str, target: str) -> None:
        """Rename a file, link or folder."""
        vault = self._clone.vault
        keep_excluded(vault, self._moves(path, target).items())
        self._context.writer.rename(vault, f"{vault.own}{path}", f"{vault.own}{target}")

    def _moves(self, path: str, target: str) -> dict[str, str]:
        """Return the new path of each thing that a rename would move, by its old one."""
        place = self._disk.folder / path
        moves = {path: target}
        if not is_link(place):
            for inner in place.rglob("*"):
                rest = inner.relative_to(place).as_posix()
                if not inner.is_dir() and is_safe(rest):
                    moves[f"{path}/{rest}"] = f"{target}/{rest}"
        return moves

    def _relink(self) -> None:
        """Point the unshared links to what was moved aside at its new name. A digest is hidden by such a link."""
        record = self._clone.state / _MOVING_ASIDE
        if not record.exists():
            return
        planned = json.loads(read_bytes(record))
        renames = {path: target for path, target in planned.items() if os.path.lexists(self._disk.folder / target)}
        arriving = self._new_names - self._old_names
        seen = {*self._clone.tree(self._old), *(self._clone.git.touched() - arriving), *renames}
        relink_unshared(self._context, self._clone, renames, self._old, seen, leaving=arriving)
        remove(record)


def _with_folders(paths: Iterable[str]) -> set[str]:
    safe = set(filter(is_safe, paths))
    return safe | all_folders_of(safe)
