"""What a piece of open work has changed so far, and excluding what it has made of hidden files."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from vaultkeeper.config import Settings
from vaultkeeper.environments import places
from vaultkeeper.environments.changed_files import ChangedFiles
from vaultkeeper.environments.file_copies import Original
from vaultkeeper.environments.open_work import Start, Work
from vaultkeeper.errors import GitFailed
from vaultkeeper.system import git, work_tree
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.file_stamps import status_stamp_of
from vaultkeeper.vault.place_copies import AgentCopy


class WorkChanges:
    """Good for one moment. Paths are from the top of the work's checkout."""

    def __init__(self, settings: Settings, work: Work, start: Start) -> None:
        self._state, self._work, self._start = settings.state, work, start
        self._place = places.locate(settings, work.checkout)

    def paths(self, also: Collection[str] = ()) -> list[str]:
        """Return the files that were made, changed or deleted. Raises GitFailed and InvalidInput.

        `also` are files to look at though git may ignore them.
        """
        if self._work.is_lane:
            return self._changed_in_lane()
        before = self._start.marks
        now = marks_of_files(self._place, before)
        unlisted = [path for path in also if path not in now and not self._is_note(path)]
        changed = [path for path in before.keys() | now.keys() if before.get(path) != now.get(path)]
        return sorted({*changed, *self._saved_since_start(unlisted)})

    def exposed(self, paths: Collection[str]) -> list[AgentCopy]:
        """Return those of some changed files that are copies of hidden ones, or have lost their marks."""
        if not paths:
            return []
        return self._files.exposed(paths)

    def keep_hidden(self, copies: list[AgentCopy]) -> None:
        """Exclude them. Raises CannotWrite and Busy."""
        if copies:
            environment = self._place.environment
            self._files.keep_hidden(copies, self._work.checkout, environment.vault if environment else None)

    def _is_note(self, path: str) -> bool:
        notes = self._place.notes_folder
        return bool(notes and (self._work.checkout / path).is_relative_to(notes))

    def _saved_since_start(self, paths: list[str]) -> list[str]:
        found, begun = [], self._work.opened_at()
        for path in paths:
            with suppress(OSError):
                status = status_of(self._work.checkout / path)
                if max(status.st_mtime_ns, status.st_ctime_ns) >= begun:  # a file that is renamed keeps its mtime
                    found.append(path)
        return found

    def _changed_in_lane(self) -> list[str]:
        checkout = self._work.checkout
        try:
            listed = git.output_of(checkout, "diff", "--name-only", "--no-renames", "-z", self._fork or "HEAD", "--")
            listed += git.output_of(checkout, "ls-files", "-z", "--others", "--exclude-standard")
        except git.GitFailed as error:
            raise GitFailed(f"Cannot tell whether the lane in {checkout} has copied a hidden file: {error}.") from error
        return sorted(set(listed.split("\0")[:-1]))

    @cached_property
    def _fork(self) -> str | None:
        """Where a lane parted from its base, or began if that branch has gone."""
        with suppress(git.GitFailed):
            return git.output_of(self._work.checkout, "merge-base", f"refs/heads/{self._start.base}", "HEAD").strip()
        return self._start.since

    @cached_property
    def _files(self) -> ChangedFiles:
        start, checkout = self._start, self._work.checkout
        if self._work.is_lane:
            return ChangedFiles.of_lane(self._place.root, self._state, start.base or "", git.head(checkout), checkout)
        return ChangedFiles(
            self._place,
            self._state,
            since=start.since,
            tip=None,  # the user may have taken out a mark that the last commit still has
            worktree=checkout,
            earlier={path: Audience(audience) for path, audience in start.earlier.items()},
            noted=[Original(*row) for row in start.noted],
        )


def marks_of_files(place: places.Place, also: Iterable[str]) -> dict[str, int]:
    """Return a number that changes with each of a workspace's files, and `also` some more. Raises InvalidInput."""
    statuses = work_tree.statuses_of(place.checkout, place.notes_folder, also)
    return {path: status_stamp_of(status) for path, status in statuses.items()}
