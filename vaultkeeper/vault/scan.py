"""Finding a vault's files, and reading a note. Each comes with its stamp from `vault.file_stamps`."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.quick_dataclasses import dataclass, field
from vaultkeeper.real_paths import is_link, real_path, relative_path
from vaultkeeper.system.availability import WAITING_FOR_NOTES, NotDownloaded, Unavailable, open_to_read
from vaultkeeper.system.file_status import FAT_STEP_NS, status_of, statuses_in
from vaultkeeper.system.mapped_writes import forget_devices, hides_mapped_writes
from vaultkeeper.system.placeholders import has_stub, name_behind, says_dataless, stub_name
from vaultkeeper.vault import limits
from vaultkeeper.vault.choices import read_choices
from vaultkeeper.vault.exclusions import (
    is_excluded,
    is_file_excluded,
    read_rules,
    record_scan,
    rules_above,
    rules_in,
)
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS, Tracked, endings_of, git_index_of, tracked_in
from vaultkeeper.vault.file_stamps import is_settled, stamp_of, stamp_with, status_stamp_of
from vaultkeeper.vault.location import MARKER, Vault, has_dot_name
from vaultkeeper.vault.marker import require_marker
from vaultkeeper.vault.note import Problem, ProblemKind
from vaultkeeper.vault.text import WIPED_HEADER, has_wiped_header, is_text, storable
from vaultkeeper.vault.written_rules import Rule, exclusion_files

_STAMP_WHILE_EVICTED = 0
"""No index has it, so such a note is read again each time: it arrives, or the answer says that it is missing."""
_STUB_OF_MARKER = stub_name(MARKER)


@dataclass(eq=False, repr=False)
class Scan:
    """The stamp of each note by path, the paths of other files and folders, and why some paths could not be looked at.

    `hard_links` are the notes that have another name somewhere, and `rules` the exclusions that were applied. Only
    files with one of the `endings` were taken for notes, and only those that are `tracked`, if that is given.
    """

    stamps: dict[str, int] = field(default_factory=dict)
    attachments: list[str] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)
    failures: dict[str, Problem] = field(default_factory=dict)
    hard_links: set[str] = field(default_factory=set)
    rules: list[Rule] = field(default_factory=list)
    endings: tuple[str, ...] = NOTE_ENDINGS
    tracked: Tracked | None = None

    def paths(self) -> list[str]:
        """Return those of all the files and folders."""
        return [*self.stamps, *self.attachments, *self.folders]

    def would_take(self, path: str) -> bool:
        """Tell whether a plain file at a path would be among the `stamps`."""
        is_listed = self.tracked is None or self.tracked.has(path)
        return path.endswith(self.endings) and is_listed and not is_excluded(path, self.rules)


class FileContent(NamedTuple):
    """A file as it was read. Unless it is `settled`, it may change again and keep its stamp."""

    data: bytes
    stamp: int
    settled: bool
    modified: float


class Unreadable(Exception):
    """The file cannot be taken as a note. Its text says why, and `start` is as much of the file as could be read."""

    def __init__(self, reason: str, start: bytes = b"", kind: ProblemKind = ProblemKind.UNREADABLE) -> None:
        super().__init__(reason)
        self.kind = kind
        self.start = start

    @property
    def leaves_doubt(self) -> bool:
        """Whether the file may say `private` somewhere other than in `start`."""
        return not self.start or len(self.start) >= limits.HEADER_CHARACTERS or has_wiped_header(self.start)

    @classmethod
    def after(cls, error: OSError) -> "Unreadable":
        """Return the one for a refusal by the operating system."""
        if isinstance(error, Unavailable):
            return cls(error.reason, kind=ProblemKind.UNAVAILABLE)
        return cls(f"it cannot be read ({error.strerror})")


def scan(vault: Vault, under: str = "", *, before_reading: Callable[[str], None] = lambda _: None) -> Scan:
    """List the vault, or the folder `under` (with a final slash), less what is hidden or excluded.

    Symbolic links are followed in the user's part of a vault only, and only to places not reached another way.
    `before_reading` is told of each folder (with its slash), link and file of exclusions that the result rests on.
    """
    forget_devices()
    walk = _walk(vault, under, before_reading)
    if record_scan(vault, under, walk.found.rules, walk.passed_over, walk.found.paths):
        walk = _walk(vault, under, before_reading)
    return walk.found


def _walk(vault: Vault, under: str, before_reading: Callable[[str], None]) -> "_Walk":
    walk = _Walk(vault, before_reading)
    if not is_excluded(under, walk.found.rules):
        walk.descend(under)
    while walk.links:
        # Sorted, so that of two links to one place the same one wins every time.
        links, walk.links = sorted(walk.links), []
        for path in links:
            walk.follow(path)
    return walk


def is_another_environment(vault: Vault, folder: str) -> bool:
    """Tell whether a folder of the vault, with its slash, is the folder of an environment that is not the vault's."""
    if (vault.own is None and not vault.source) or folder in ("", vault.own):
        return False
    try:
        return require_marker(vault.root / folder) is not None
    except Unavailable:  # in doubt, it is
        return True


def read_file(file: str | Path) -> FileContent:
    """Read a note's bytes. Raises FileNotFoundError if it has gone, and Unreadable for any other failure."""
    now = time.time_ns()
    try:
        with open_to_read(file, WAITING_FOR_NOTES) as stream:
            status = status_of(stream.fileno())
            if status.st_size > limits.NOTE_BYTES:
                reason = f"it is over the limit of {limits.NOTE_BYTES // 1_000_000} MB for a note"
                raise Unreadable(reason, stream.read(limits.HEADER_CHARACTERS), ProblemKind.TOO_LARGE)
            data = stream.readall()
    except FileNotFoundError:
        raise
    except NotADirectoryError as error:  # a file has taken the place of its folder
        raise FileNotFoundError(*error.args) from error
    except OSError as error:
        raise Unreadable.after(error) from error
    if not is_text(data):
        raise Unreadable(
            "it is not UTF-8 text; save it as UTF-8", data[: limits.HEADER_CHARACTERS], ProblemKind.ENCODING
        )
    if has_wiped_header(data):
        raise Unreadable(WIPED_HEADER, data[: limits.HEADER_CHARACTERS], ProblemKind.ENCODING)
    return FileContent(data, stamp_with(status, data), is_settled(status, now), status.st_mtime)


@contextmanager
def _entries(folder: str) -> Iterator[dict[str, os.DirEntry[str]]]:
    """List a folder by name. Where the system allows, it is opened first, which makes each entry's `stat` faster."""
    with ExitStack() as stack:
        place: str | int = folder
        if os.scandir in os.supports_fd:
            place = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, place)
        yield {entry.name: entry for entry in stack.enter_context(os.scandir(place))}


class _Walk:
    """A scan in progress. `links` are the symbolic links that were met and are still to be followed.

    `passed_over` are the paths that a rule has excluded.
    """

    def __init__(self, vault: Vault, before_reading: Callable[[str], None]) -> None:
        if index := git_index_of(vault):
            before_reading(relative_path(index, vault.root))
        self.found = Scan(rules=read_rules(vault), endings=endings_of(vault), tracked=tracked_in(vault))
        self.links: list[str] = []
        self.passed_over: list[str] = []
        self._vault = vault
        self._root = os.path.join(vault.root, "")
        self._rules = self.found.rules
        self._before_reading = before_reading
        self._skipped = {
            f"{folder.relative_to(vault.root).as_posix()}/"
            for folder in vault.skip
            if folder.is_relative_to(vault.root)
        }
        self._reached = {vault.root, *vault.skip}
        self._marks_of_vaults = {name for each in read_choices(vault.state).vaults for name in each.markers}

    def descend(self, top: str) -> None:
        """List a folder and all the folders under it."""
        folders = [top]
        while folders:
            folder = folders.pop()
            self._before_reading(folder)
            try:
                with _entries(self._root + folder) as entries:
                    has_marker = MARKER in entries or _STUB_OF_MARKER in entries
                    if has_marker and is_another_environment(self._vault, folder):
                        continue
                    has_dotted_name = has_dot_name("/".join(entries))
                    if folder and (has_dotted_name or not self._marks_of_vaults.isdisjoint(entries)):
                        for file in exclusion_files(self._root + folder):
                            self._before_reading(file.removeprefix(self._root))
                        self._rules += rules_in(self._vault, folder)
                    notes = self._sort_out(self._only_tracked(entries, folder), folder, folders)
                    self._stamp_all(notes, folder)
                    self.found.folders.add(folder)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                self.found.failures[folder or "."] = Problem(
                    ProblemKind.UNREADABLE, f"it cannot be listed ({error.strerror})"
                )

    def follow(self, path: str) -> None:
        """Take what a symbolic link leads to, unless that is excluded or is reached another way."""
        self._before_reading(path)
        target = Path(real_path(self._root + path))
        if not self._reached.isdisjoint([target, *target.parents]) or self._vault.root.is_relative_to(target):
            return
        try:
            status = status_of(target)
        except OSError:
            return  # a link to nothing
        for folder in target.parents:
            for file in exclusion_files(folder):
                self._before_reading(relative_path(file, self._vault.root))
        if is_file_excluded(target, self._vault.state):  # by the vault that it lies in
            return
        if stat.S_ISDIR(status.st_mode) and not self._excluded(f"{path}/"):
            self._enter_linked_folder(f"{path}/", target)
        elif stat.S_ISREG(status.st_mode) and not self._excluded(path):
            self._reached.add(target)
            if path.endswith(self.found.endings):
                self.found.stamps[path] = stamp_of(status, target)
            else:
                self.found.attachments.append(path)

    def _enter_linked_folder(self, folder: str, target: Path) -> None:
        """List the folder that a link leads to, less the places in it that were reached already."""
        self._rules += rules_above(target, folder, self._vault.state)
        for place in self._reached:
            if place.is_relative_to(target):
                self._skipped.add(f"{folder}{place.relative_to(target).as_posix()}/")
        self._reached.add(target)
        self.descend(folder)

    def _only_tracked(self, entries: dict[str, os.DirEntry[str]], folder: str) -> dict[str, os.DirEntry[str]]:
        """Leave out what git does not track, where the scan goes by that."""
        tracked = self.found.tracked
        if tracked is None:
            return entries
        return {name: each for name, each in entries.items() if tracked.has(folder + (name_behind(name) or name))}

    def _sort_out(
        self, entries: dict[str, os.DirEntry[str]], folder: str, folders: list[str]
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Yield each note that is not excluded, with its path, and take all else. It uses up `entries`."""
        rules, endings = self._rules, self.found.endings
        while entries:
            name, entry = entries.popitem()  # an entry keeps its status, and thousands of those take fresh memory
            path = folder + name
            is_named_as_note = name.endswith(endings) and (name.isprintable() or storable(name) == name)
            if name[0] == ".":
                self._take_stub(name, folder)
            elif not is_named_as_note or not entry.is_file(follow_symlinks=False):
                self._take_other(entry, path, folders)
            elif not rules or not self._excluded(path):
                yield path, entry

    def _stamp_all(self, notes: Iterable[tuple[str, os.DirEntry[str]]], folder: str) -> None:
        """Record the stamps of a folder's notes. Every read runs this for every note, so it makes few calls."""
        stamps = self.found.stamps
        status_of_entry = statuses_in(self._root + folder)
        shows_writes = not hides_mapped_writes(os.stat(self._root + folder))
        for path, entry in notes:
            try:
                status = status_of_entry(entry)
            except FileNotFoundError:
                continue
            except OSError as error:
                self.found.failures[path] = Problem(ProblemKind.UNREADABLE, f"it cannot be read ({error.strerror})")
                continue
            if says_dataless(status):
                stamps[path] = _STAMP_WHILE_EVICTED
            elif shows_writes and status.st_ctime_ns % FAT_STEP_NS:  # what `stamp_of` would come to, in fewer calls
                stamps[path] = status_stamp_of(status)
            else:
                stamps[path] = stamp_of(status, self._root + path)
            if status.st_nlink > 1:
                self.found.hard_links.add(path)

    def _take_stub(self, name: str, folder: str) -> None:
        """Record the file that a stub stands for. Such a note is still there, and reading it says why it fails."""
        evicted = name_behind(name)
        if not evicted or evicted[0] == "." or storable(evicted) != evicted:
            return
        path = folder + evicted
        if self._excluded(path) or not has_stub(self._root + path):
            return
        if path.endswith(self.found.endings):
            self.found.stamps[path] = _STAMP_WHILE_EVICTED
        elif "." in evicted:
            self.found.attachments.append(path)
        elif not self._excluded(f"{path}/"):
            self.found.failures[f"{path}/"] = Problem(ProblemKind.UNAVAILABLE, NotDownloaded.reason)

    def _take_other(self, entry: os.DirEntry[str], path: str, folders: list[str]) -> None:
        """Record an attachment, or queue a link or a subfolder. What is excluded is passed over."""
        if not path.isascii() and (printable := storable(path)) != path:
            if not is_excluded(printable, self._rules):
                self.found.failures[printable] = Problem(ProblemKind.ENCODING, "its name is not UTF-8")
        elif entry.is_file(follow_symlinks=False):
            if not self._excluded(path):
                self.found.attachments.append(path)
        elif is_link(entry):
            if self._vault.within_own(path) is None and not self._vault.source:
                self.links.append(path)
        elif entry.is_dir(follow_symlinks=False) and not self._excluded(f"{path}/"):
            folders.append(f"{path}/")

    def _excluded(self, path: str) -> bool:
        for rule in self._rules:  # for each note, so without a generator
            if rule(path):
                self.passed_over.append(path)
                return True
        return path in self._skipped
