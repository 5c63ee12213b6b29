"""Where a project's code can have gone: the files that have lately changed, and the new names of those that left.

Git is asked about each commit once. Its answers are kept in the cache, with what they add up to at the last HEAD.
"""

import os
from collections.abc import Hashable
from functools import cached_property
from pathlib import Path

from vaultkeeper.system import git
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.system.git_history import Change, History
from vaultkeeper.vault.file_stamps import mark_of

_MOST_COMMITTED_FILES = 1000
_MOST_UNCOMMITTED_FILES = 300
_COMMITS_AT_ONCE = 1000


class CodeHistory:
    """One look at the code under `root`, from which all paths are. `kept` is the start of its cache files' names."""

    def __init__(self, root: Path, kept: Path) -> None:
        self._root, self._kept = root, kept
        self._history = History(root)

    def changed_files(self) -> list[str]:
        """Return the files that were changed last, the uncommitted ones first. Some may have gone since."""
        _, uncommitted = self._state
        committed, _ = self._committed
        return list(dict.fromkeys([*uncommitted[:_MOST_UNCOMMITTED_FILES], *committed]))

    def version(self) -> Hashable | None:
        """Return what differs once any of the `changed_files` does, or None if that is not quick to tell."""
        head, uncommitted = self._state
        if not head or len(uncommitted) > _MOST_UNCOMMITTED_FILES:
            return None
        committed, departures = self._committed
        dropped = [path for path in committed if path in departures]  # it may still be there, and be ignored
        return head, *((path, mark_of(os.path.join(self._root, path))) for path in (*uncommitted, *dropped))

    def fate_of(self, path: str) -> str | None:
        """Return the name that a file which has left now has, "" if it was deleted, or None if git shows neither."""
        _, departures = self._committed
        committed_name = departures.get(path)
        return self._uncommitted_renames.get(committed_name or path, committed_name)

    @cached_property
    def _state(self) -> tuple[str | None, list[str]]:
        return git.head_and_changes(self._root)

    @cached_property
    def _uncommitted_renames(self) -> dict[str, str]:
        _, uncommitted = self._state
        if all((self._root / path).exists() for path in uncommitted):
            return {}
        return {old: new for new, old in git.changed_since(self._root, "HEAD").items() if old}

    @cached_property
    def _committed(self) -> tuple[list[str], dict[str, str]]:
        """The files that commits have changed last, and the fate of each that they have renamed or deleted."""
        head, _ = self._state
        if not head:
            return [], {}
        file = self._kept.with_suffix(".history")
        kept = load_cached(file)
        if kept and kept[0] == head:
            return kept[1], kept[2]
        try:
            changes = self._changes_up_to(head)
        except git.GitFailed:
            return [], {}
        files, departures = _last_changed(changes), _departures(changes)
        save_cached(file, (head, files, departures))
        return files, departures

    def _changes_up_to(self, head: str) -> list[Change]:
        """Return them newest first. A hook that runs out of time leaves its progress to the next."""
        file = self._kept.with_suffix(".commits")
        commits = self._history.mainline(head)
        kept = load_cached(file) or {}
        known = {commit: kept[commit] for commit in commits if commit in kept}
        unknown = [commit for commit in commits if commit not in known]
        for start in range(0, len(unknown), _COMMITS_AT_ONCE):
            known |= self._history.changes_in(unknown[start : start + _COMMITS_AT_ONCE])
            save_cached(file, known)
        return [change for commit in commits for change in known[commit]]


def _last_changed(changes: list[Change]) -> list[str]:
    gone: set[str] = set()
    files: dict[str, None] = {}
    for old, new in changes:
        if new and new not in gone:
            files[new] = None
        gone.add(old)
        if len(files) == _MOST_COMMITTED_FILES:
            break
    return list(files)


def _departures(changes: list[Change]) -> dict[str, str]:
    """Follow each file that has left to its last name. Of several that had one name, the last is meant."""
    next_fates: dict[str, str] = {}
    last_fates: dict[str, str] = {}
    for old, new in changes:
        if old:
            next_fates[old] = next_fates.get(new, new)
            last_fates.setdefault(old, next_fates[old])
    return last_fates
