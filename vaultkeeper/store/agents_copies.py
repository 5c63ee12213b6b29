"""Keeping out of a read what an agent that is still at work has made of hidden files.

The indexes are checked after their scan, so whatever the agent does meanwhile, nothing in them has gone unchecked.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.open_work import Checked, Work, open_work
from vaultkeeper.errors import Busy, CannotWrite
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault.file_kinds import CANVAS_ENDINGS, PDF_ENDINGS, TEXT_ENDINGS
from vaultkeeper.vault.file_stamps import is_settled, stamp_of

_SEARCHABLE = TEXT_ENDINGS + PDF_ENDINGS + CANVAS_ENDINGS
_GONE = 0


class CopyCheck:
    """That of one read. Make it before the scan, since work may be closed during that. Raises InvalidSettings."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open = open_work(settings)
        self._met: set[Path] = set()

    def outdates(self, snapshots: Sequence[Snapshot]) -> bool:
        """Exclude the copies, and tell whether some indexes hold any, and so need another scan.

        One that is still there after that is the user's choice. Raises CannotWrite and Busy rather than give one out.
        """
        outdated = False
        for work in list(self._open):
            covering = [each for each in snapshots if _overlap(each.vault.root, work.checkout)]
            checked = work.checked()
            if unchecked := [each for each in covering if not _is_among(each, checked)]:
                outdated |= self._follow(work, checked, unchecked)
        return outdated

    def _follow(self, work: Work, checked: Checked, snapshots: list[Snapshot]) -> bool:
        from vaultkeeper.environments.work_changes import WorkChanges

        start = work.start()
        if not start:  # its copies have just gone on record
            self._open.remove(work)
            return True
        changes = WorkChanges(self._settings, work, start)
        indexed = {path for each in snapshots for path in _indexed_in(each, work.checkout)}
        marks = {path: _mark(work.checkout / path) for path in changes.paths(indexed) if path.endswith(_SEARCHABLE)}
        copies = checked.copies
        if marks != checked.marks or None in marks.values():
            exposed = changes.exposed(marks)
            copies = [copy.path for copy in exposed]
            try:
                changes.keep_hidden(exposed)
            except (CannotWrite, Busy):
                if indexed.intersection(copies):
                    raise
                return False
        held = {work.checkout / path for path in indexed.intersection(copies)}
        clean = [] if held else snapshots
        now = Checked(marks, copies, _versions_with(checked, clean))
        if now != checked:
            work.save_checked(now)
        has_new = not held <= self._met
        self._met |= held
        return has_new


def _versions_with(checked: Checked, clean: list[Snapshot]) -> dict[str, str]:
    """Return the versions known to hold no copy, with those of some more indexes."""
    return {**checked.versions, **{each.vault.cache_name: _version_of(each) for each in clean if each.is_as_saved}}


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _version_of(snapshot: Snapshot) -> str:
    return str(snapshot.state.version)


def _is_among(snapshot: Snapshot, checked: Checked) -> bool:
    return snapshot.is_as_saved and checked.versions.get(snapshot.vault.cache_name) == _version_of(snapshot)


def _indexed_in(snapshot: Snapshot, checkout: Path) -> list[str]:
    """Return the notes of an index that lie in a checkout, by their paths from there."""
    root, top = (os.path.join(folder, "").replace(os.sep, "/") for folder in (snapshot.vault.root, checkout))
    files = (root + path for path in snapshot.column("SELECT path FROM notes"))
    return [file.removeprefix(top) for file in files if file.startswith(top)]


def _mark(file: Path) -> int | None:
    """Return a number that changes when a file does, or None for one so young that it may change and keep that."""
    with suppress(OSError):
        status = status_of(file)
        if not is_settled(status, time.time_ns()):
            return None
        return stamp_of(status, file)
    return _GONE
