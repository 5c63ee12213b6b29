"""Who may see the files that an agent has changed. A move by an agent is not the user's choice to show a file."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vaultkeeper.environments import file_copies
from vaultkeeper.environments.file_copies import Original
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.project_files import ProjectFiles
from vaultkeeper.errors import Busy, InvalidInput
from vaultkeeper.system import git, work_tree
from vaultkeeper.system.availability import open_to_read
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.audience import Audience, audience_of_bytes, can_state_audience
from vaultkeeper.vault.exclusions import exclude_agents_copies
from vaultkeeper.vault.place_copies import AgentCopy, hash_of, place_of, stated_in
from vaultkeeper.vault.place_record import Places
from vaultkeeper.vault.telling_lines import lines_in


class ChangedFiles(ProjectFiles):
    """Files that an agent has changed `since` a commit. A rename or a copy of a hidden file is as hidden as that one.

    The work is in the folder `worktree`, if there is one, and committed up to `tip`. `noted` are originals from before
    the change that git has no version of.
    """

    def __init__(
        self,
        place: Place,
        state: Path | None,
        *,
        since: str | None,
        tip: str | None,
        worktree: Path | None,
        other_checkouts: Sequence[Path | None] = (),
        commits: Sequence[str | None] = (),
        earlier: Mapping[str, Audience] | None = None,
        noted: Sequence[Original] = (),
    ) -> None:
        checkouts, versions = [worktree, *other_checkouts], [since, tip, *commits]
        super().__init__(place, state, other_checkouts=checkouts, commits=versions, earlier=earlier)
        self._by_themselves = ProjectFiles(place, state, other_checkouts=checkouts, commits=versions, earlier=earlier)
        self._since, self._tip, self._worktree, self._noted = since, tip, worktree, noted

    @classmethod
    def of_lane(
        cls, root: Path, state: Path | None, base: str, tip: str | None, worktree: Path | None
    ) -> "ChangedFiles":
        """Return a lane's files. One is hidden if it is so in the lane, in its `base`, or where the two parted."""
        base_commit = fork = None
        with suppress(git.GitFailed):  # that branch may have gone
            base_commit = git.output_of(root, "rev-parse", "--verify", f"refs/heads/{base}").strip()
            fork = tip and git.output_of(root, "merge-base", base_commit, tip).strip()
        on_base = [folder for folder in git.worktrees(root) if folder.is_dir() and git.branch(folder) == base]
        return cls(
            Place(root, root),
            state,
            since=fork,
            tip=tip,
            worktree=worktree,
            other_checkouts=on_base,
            commits=[base_commit],
        )

    def audiences(self, paths: Collection[str]) -> dict[str, Audience]:
        """Return who may see each file."""
        found = super().audiences(paths)
        visible = [path for path in found if found[path] > Audience.NOBODY]
        if not visible or not self._originals:
            return found
        for path, original in self._copies_among(visible):
            found[path] = min(found[path], Audience(original.audience))
        return found

    def exposed(self, paths: Collection[str]) -> list[AgentCopy]:
        """Return those of some changed files that hold a hidden one's text, and no mark that hides them as well."""
        stated = {path: stated_in(path, data) for path, data in self._latest(paths).items()}
        unmarked = [path for path in stated if stated[path] > Audience.NOBODY]
        sources = {path: (audience, path) for path, audience in self._audiences_before(unmarked).items()}
        if unmarked and self._originals:
            for path, original in self._copies_among(unmarked):
                if original.path != path:
                    sources[path] = min(sources[path], (Audience(original.audience), original.path))
        return [
            AgentCopy(path, source, audience, self._hashes_before(path))
            for path, (audience, source) in sources.items()
            if audience < stated[path]
        ]

    def keep_hidden(self, copies: Sequence[AgentCopy], checkout: Path, vault: Path | None) -> None:
        """Exclude some copies in the checkout that has them, and in each other as soon as they come there.

        Those in the `vault` go on its record too, which is the one that its scans read. Raises CannotWrite and
        Busy.
        """
        places = {}
        for copy in copies:
            with suppress(OSError):
                places[copy.path] = place_of(checkout, copy)
        if not places or not self._state:
            return
        awaited = {path: place._replace(is_gone=True, stamp=0) for path, place in places.items()}
        for other in self._checkouts - {checkout}:
            with suppress(OSError, Busy):  # they are not there yet
                _exclude(awaited, other, vault, self._state)
        with writing_to(self._state):
            _exclude(places, checkout, vault, self._state)

    def _latest(self, paths: Collection[str]) -> dict[str, bytes]:
        if self._worktree:
            return dict(_contents_in(self._worktree, paths))
        return git.contents_at(self._top, self._tip or "HEAD", paths)

    def _audiences_before(self, paths: list[str]) -> dict[str, Audience]:
        """Return who could see each file before the change, as far as a mark or a note of that time tells."""
        found = {path: self._earlier.get(path, Audience.EVERYONE) for path in paths}
        known = [(original.path, Audience(original.audience)) for original in self._noted if original.path in found]
        if self._since:
            contents = git.contents_at(self._top, self._since, list(filter(can_state_audience, paths)))
            known += [(path, audience_of_bytes(data)) for path, data in contents.items()]
        for path, audience in known:
            found[path] = min(found[path], audience)
        return found

    def _hashes_before(self, path: str) -> list[str]:
        commits = filter(None, {self._since, *(self._commits - {self._tip})})
        return sorted({hash_of(data) for each in commits for data in git.contents_at(self._top, each, [path]).values()})

    def originals(self, paths: Collection[str]) -> list[Original]:
        """Return each version of the hidden ones among some files."""
        audiences = self._by_themselves.audiences(paths)
        hidden = {path: audience for path, audience in audiences.items() if audience < Audience.EVERYONE}
        return [Original.of(path, hidden[path], data) for path, data in self._versions(hidden)]

    def _versions(self, paths: Collection[str]) -> set[tuple[str, bytes]]:
        found: set[tuple[str, bytes]] = set()
        for commit in self._commits:
            contents = git.contents_at(self._top, commit, paths)
            found.update((path, data[: file_copies.COMPARED_BYTES]) for path, data in contents.items())
        for top in self._checkouts:
            found.update(_contents_in(top, paths))
        return found

    def _copies_among(self, paths: list[str]) -> Iterator[tuple[str, Original]]:
        for old, new in self._copies_by_git:
            if new in paths:
                yield from ((new, original) for original in self._originals if original.path == old)
        for path, data in self._versions(paths):
            for original in file_copies.copied_in(
                file_copies.text_of(data), self._originals, self._gone, self._in_sight
            ):
                yield path, original

    @cached_property
    def _originals(self) -> list[Original]:
        paths = set(self._earlier)
        for top in self._checkouts:
            with suppress(InvalidInput):  # of too many files to watch, no agent gets to change any
                paths.update(work_tree.project_files(top, None))
        found = list(self._noted)
        if self._since:
            paths.update(file_copies.files_at(self._top, self._since))
        if self._since and self._tip:
            for path, data in file_copies.deleted_between(self._top, self._since, self._tip):
                audience = min(self._on_disk(path), stated_in(path, data))
                if audience < Audience.EVERYONE:
                    found.append(Original.of(path, audience, data))
        return [original for original in found + self.originals(paths) if original.lines]

    @cached_property
    def _gone(self) -> set[str]:
        """The originals that the work has removed. A lane never had one that is only in another checkout."""
        had = {original.path for original in self._noted}
        if self._since:
            had.update(file_copies.files_at(self._top, self._since))
        hidden = had.intersection(original.path for original in self._originals)
        if self._worktree:
            return {path for path in hidden if not (self._worktree / path).exists()}
        return hidden.difference(file_copies.files_at(self._top, self._tip or "HEAD"))

    @cached_property
    def _copies_by_git(self) -> list[tuple[str, str]]:
        if self._since and self._worktree:
            return file_copies.copies_by_git(self._worktree, self._since)
        if self._since and self._tip:
            return file_copies.copies_by_git(self._top, self._since, self._tip)
        return []

    def _in_sight(self, lines: set[str]) -> set[str]:
        """Return those of some lines that a visible file held before the change."""
        if not self._since:
            return set()
        holders = file_copies.files_with(self._top, self._since, lines)
        visible = self._by_themselves.names(holders, Audience.EVERYONE).shown
        contents = git.contents_at(self._top, self._since, visible).values()
        return {line for data in contents for line in lines & lines_in(file_copies.text_of(data))}


def _contents_in(top: Path, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        with suppress(OSError):
            if (top / path).is_file():
                with open_to_read(top / path) as stream:
                    yield path, stream.read(file_copies.COMPARED_BYTES)


def _exclude(places: Places, checkout: Path, vault: Path | None, state: Path) -> None:
    exclude_agents_copies(checkout, state, places)
    if vault and vault != checkout:
        exclude_agents_copies(vault, state, _from_vault(places, checkout, vault))


def _from_vault(places: Places, checkout: Path, vault: Path) -> Places:
    """Return those of a checkout's places that lie in a vault, by their paths from there."""

    def from_vault(path: str) -> str:
        return Path(os.path.relpath(checkout / path, vault)).as_posix()

    inside = {path: place for path, place in places.items() if (checkout / path).is_relative_to(vault)}
    return {from_vault(path): each._replace(former=list(map(from_vault, each.former))) for path, each in inside.items()}
