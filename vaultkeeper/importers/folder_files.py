"""Which files of a folder an import reads, and the account of those that it passes over."""

import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.importers.memory_files import is_memory_file
from vaultkeeper.real_paths import is_link
from vaultkeeper.reporting import counted, some_of
from vaultkeeper.store.context import Context
from vaultkeeper.vault import names
from vaultkeeper.vault.audience import Audience, audience_of_file
from vaultkeeper.vault.exclusions import git_rules_in
from vaultkeeper.vault.marker import read_marker
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.secrets import masked
from vaultkeeper.vault.text import decode
from vaultkeeper.vault.written_rules import Rule, matches

_TOOL_FOLDER = ".continuum"
_MOST_NAMES_FOR_AN_AGENT = 100


class Reason(StrEnum):
    """Why a file or a folder is passed over."""

    NO_MEMORY_FILE = "not a memory file"
    NOT_SEARCHED = "not searched for memory files"
    NOT_MARKDOWN = "not Markdown"
    EMPTY = "nothing in it to import"
    IGNORED = "in a .gitignore"
    LINK = "a link"
    CONFLICT_COPY = "a conflict copy"
    OWN = "Continuum's own"
    HIDDEN = "private or excluded"


class FolderFiles:
    """The memory files of a folder, or with `all_notes` every note in it and under it."""

    def __init__(self, context: Context, root: Path, *, all_notes: bool) -> None:
        self._context, self._root, self._all_notes = context, root, all_notes
        self._own_folders = _own_folders(context.settings, root)
        self._passed_over: dict[str, list[str]] = {}

    def texts(self) -> Iterator[tuple[Path, str]]:
        """Yield each file that is to be imported, with its text."""
        return self._texts_in(self._root, [])

    def pass_over(self, entry: Path, reason: str) -> None:
        """Put a file or a folder in the account."""
        self._passed_over.setdefault(reason, []).append(masked(self._path_of(entry)))

    def report(self) -> None:
        """Name all that was passed over, by reason. An agent is told only how many hidden things there are."""
        reporter, is_agent = self._context.reporter, self._context.settings.sees_as_agent
        for reason, paths in self._passed_over.items():
            if not is_agent:
                listed = ", ".join(paths)
            elif reason == Reason.HIDDEN:
                listed = counted(len(paths), "path")
            else:
                listed = some_of(paths, _MOST_NAMES_FOR_AN_AGENT)
            reporter.warn(f"Passed over ({reason}): {listed}")
        if self._passed_over.keys() & {Reason.NO_MEMORY_FILE, Reason.NOT_SEARCHED}:
            reporter.warn("To copy every note of a folder into memory, run `continuum import markdown PATH --all`.")

    def _texts_in(self, folder: Path, ignored: list[Rule]) -> Iterator[tuple[Path, str]]:
        try:
            entries = sorted(folder.iterdir())
            is_own = read_marker(folder) is not None and folder != self._root
        except OSError as error:
            self.pass_over(folder, f"it cannot be read: {error.strerror}")
            return
        if is_own:
            self.pass_over(folder, Reason.OWN)
            return
        if self._all_notes:
            ignored = ignored + git_rules_in(self._root, self._path_of(folder))
        for entry in entries:
            if entry.name.startswith(".") and entry != self._root / _TOOL_FOLDER:
                continue
            try:
                yield from self._texts_at(entry, ignored)
            except Unreadable as error:
                is_nameless = error.leaves_doubt and self._context.settings.sees_as_agent
                self.pass_over(entry, Reason.HIDDEN if is_nameless else str(error))
            except OSError as error:
                self._pass_over_unread(entry, error)

    def _texts_at(self, entry: Path, ignored: list[Rule]) -> Iterator[tuple[Path, str]]:
        if self._is_hidden(entry):
            self.pass_over(entry, Reason.HIDDEN)
        elif any(map(entry.resolve().is_relative_to, self._own_folders)):
            self.pass_over(entry, Reason.OWN)
        elif entry.is_dir():
            if not self._may_hold_memory_files(entry) and (reason := self._why_left_out(entry, ignored)):
                self.pass_over(entry, reason)
            else:
                yield from self._texts_in(entry, ignored)
        elif entry.suffix.lower() not in (".md", ".markdown") or not entry.is_file():
            self.pass_over(entry, Reason.NOT_MARKDOWN)
        elif not self._is_memory_file(entry) and (reason := self._why_left_out(entry, ignored)):
            self.pass_over(entry, reason)
        else:
            yield entry, decode(read_file(entry).data)

    def _why_left_out(self, entry: Path, ignored: list[Rule]) -> Reason | None:
        """Return what keeps anything but a memory file, or a folder for those, out of the import."""
        if entry.is_relative_to(self._root / _TOOL_FOLDER):
            return Reason.OWN
        if not self._all_notes:
            return Reason.NOT_SEARCHED if entry.is_dir() else Reason.NO_MEMORY_FILE
        if any(is_link(each) for each in (entry, *entry.parents)):
            return Reason.LINK
        if matches(self._path_of(entry), ignored):
            return Reason.IGNORED
        if names.conflict_original(entry.name):
            return Reason.CONFLICT_COPY
        return None

    def _may_hold_memory_files(self, folder: Path) -> bool:
        parts = folder.relative_to(self._root).parts
        return parts in ((), ("memory",)) or (parts[0] == _TOOL_FOLDER and len(parts) <= 2)

    def _is_memory_file(self, file: Path) -> bool:
        if file.suffix != ".md" or not self._may_hold_memory_files(file.parent):
            return False
        return is_memory_file(file, decode(read_file(file).data))

    def _is_hidden(self, entry: Path) -> bool:
        """A file that is named as a hidden one's copy is hidden with it, and so is one with a secret in its name."""
        if masked(entry.name) != entry.name:
            return True
        files = [entry]
        original = names.conflict_original(entry.name) or names.possible_original(entry.name)
        if original and (entry.parent / original).is_file():
            files.append(entry.parent / original)
        return any(audience_of_file(file, self._context.settings.state) is Audience.NOBODY for file in files)

    def _pass_over_unread(self, entry: Path, error: OSError) -> None:
        if self._context.settings.sees_as_agent:  # it may be private
            self.pass_over(entry, Reason.HIDDEN)
        else:
            self.pass_over(entry, f"it cannot be read: {error.strerror}")

    def _path_of(self, entry: Path) -> str:
        """Return a path from the top of the import. A folder's ends in a slash, and the top's is empty."""
        if entry == self._root:
            return ""
        path = entry.relative_to(self._root).as_posix()
        return f"{path}/" if os.path.isdir(entry) else path


def _own_folders(settings: Settings, root: Path) -> list[Path]:
    """Return Continuum's folders that an import from `root` keeps out of."""
    folders = [settings.personal, *(each.folder for each in load_registry(settings).environments.values())]
    is_a_lane = root.is_relative_to(settings.home)
    if not is_a_lane and settings.home != root / _TOOL_FOLDER:
        folders.append(settings.home)
    return folders
