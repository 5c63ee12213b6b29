"""What a step has changed over all its attempts, so that a repeat cannot pass off an earlier change as none."""

import json
from contextlib import suppress
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.changed_files import ChangedFiles
from vaultkeeper.environments.file_copies import Original
from vaultkeeper.environments.open_work import Start
from vaultkeeper.environments.project_files import Names, ProjectFiles, audience_of_caller
from vaultkeeper.errors import InvalidInput
from vaultkeeper.orchestration.teams.copies import hidden_documents, start_of_run, untracked_originals
from vaultkeeper.orchestration.teams.ignored_files import ignored_among, watched_ignored_files
from vaultkeeper.orchestration.teams.runners import state_of
from vaultkeeper.store.context import Context
from vaultkeeper.system import git, work_tree
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.location import has_dot_name

_MOST_FILES = 100
_FILE_BYTES = 20_000


def attempts_file(settings: Settings, workflow_id: str, task: str) -> Path:
    """Return where a step's attempts are kept."""
    return state_of(settings, workflow_id) / f"{task}.json"


def _hidden_in_workflow(folder: Path) -> dict[str, Audience]:
    """Return the audiences that any step has noted. What one step has moved stays hidden in those after it."""
    found: dict[str, Audience] = {}
    for file in folder.glob("*.json"):
        with suppress(OSError, ValueError, IndexError):
            for path, value in json.loads(file.read_bytes())[3].items():
                found[path] = min(Audience(value), found.get(path, Audience.EVERYONE))
    return found


class Attempts:
    """Kept in `file`, on this machine. `changed` lists the files, and `strays` those that were not allowed."""

    def __init__(self, file: Path, context: Context) -> None:
        place = context.place()
        self._file, self._checkout, self._begun = file, place.checkout, file.with_suffix(".begun")
        self._place, self._state = place, context.settings.state
        self._context = context
        self._hidden_before = _hidden_in_workflow(file.parent)
        self._hidden_at_start: dict[str, Audience] = {}
        self._originals: list[Original] = []
        self.changed: list[str] = []
        self.strays: list[str] = []
        try:
            self._start, self.changed, self.strays, *later = json.loads(file.read_bytes())
            if later[1:]:
                self._originals = [Original(*row) for row in later[1]]
        except (OSError, ValueError):
            self._start = git.bookmark(place.checkout)
        if self._begun.exists():  # the last attempt never ended, so only the files' times tell what it did
            begun, ignored = self._begun.stat().st_mtime, watched_ignored_files(context)
            saved = work_tree.saved_since(place.checkout, place.notes_folder, begun, ignored)
            self.changed, self.strays = sorted({*self.changed, *saved}), saved

    def begin(self) -> None:
        """Record that an attempt starts now."""
        with suppress(InvalidInput):  # of too many files to watch, no agent gets to change any
            self._hidden_at_start = hidden_documents(self._context)
            self._note_hidden(self._hidden_at_start)
            self._note_originals()
        self.add(self.changed, self.strays)
        write_atomically(self._begun, b"")

    def start_of_run(self) -> Start:
        """Return how the attempt's agent, or its reviewer, finds the workspace."""
        return start_of_run(self._context, self._start, self._hidden_at_start, self._originals)

    def _note_hidden(self, audiences: dict[str, Audience]) -> None:
        self._hidden_before |= {path: audience for path, audience in audiences.items() if audience < Audience.EVERYONE}

    def _note_originals(self) -> None:
        untracked = untracked_originals(self._context, self._files())
        self._originals += [each for each in untracked if each not in self._originals]

    def add(self, changed: list[str], strays: list[str]) -> None:
        """Record an attempt."""
        self.changed, self.strays = sorted({*self.changed, *changed}), strays
        self._note_hidden(self._files().audiences(changed))
        record = [self._start, self.changed, strays, self._hidden_before, self._originals]
        write_atomically(self._file, json.dumps(record).encode())
        self._begun.unlink(missing_ok=True)

    def names(self, paths: list[str], reader: Audience) -> Names:
        """Divide some changed files for a reader."""
        return self._files().names(paths, reader)

    def _files(self) -> ChangedFiles:
        return ChangedFiles(
            self._place,
            self._state,
            since=self._start,
            tip=git.head(self._checkout),
            worktree=self._checkout,
            earlier=self._hidden_before,
            noted=self._originals,
        )

    def project_files(self) -> ProjectFiles:
        """Return all the project's files, with those hidden that the workflow's steps have moved or copied."""
        return ProjectFiles(self._place, self._state, earlier=self._hidden_before)

    def in_words(self, paths: list[str]) -> str:
        """List some changed files for the caller. No note gets this, since a file may be hidden later."""
        return self.names(paths, audience_of_caller(self._context.settings)).in_words()

    def difference(self, names: Names) -> str:
        """Return the files' changes since before the first attempt. A file that git does not know is given whole.

        One that git ignores is only named, since that is where people keep their secrets.
        """
        parts, paths = [], names.shown
        ignored = ignored_among(self._checkout, paths[:_MOST_FILES])
        for path in paths[:_MOST_FILES]:
            if path in ignored:
                parts.append(f"{path} has changed. Git ignores it, so it is not shown.\n")
                continue
            parts.append(git.difference(self._checkout, self._start, path))
            is_new = not parts[-1] and not git.content_at(self._checkout, self._start or "HEAD", path)
            if is_new and not has_dot_name(path) and not (file := self._checkout / path).is_symlink():
                with suppress(OSError), file.open("rb") as stream:
                    parts.append(f"{path} now holds:\n{stream.read(_FILE_BYTES).decode(errors='replace')}\n")
        if len(paths) > _MOST_FILES:
            parts.append(f"Left out: {len(paths) - _MOST_FILES:,} more files.\n")
        if names.hidden:
            parts.append(f"Left out: {names.hidden_count}.\n")
        return "".join(parts)
