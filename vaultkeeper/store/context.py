"""What one caller can read and write: a project's environment and the personal notes, or one folder."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.config import Settings
from vaultkeeper.environments import places
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import Environment, load_registry
from vaultkeeper.errors import (
    Ambiguous,
    Busy,
    CannotWrite,
    ContinuumError,
    InvalidInput,
    NotFound,
    OnlyForPeople,
    ProjectMoved,
    VaultOffline,
)
from vaultkeeper.index.reconcile import Answer, Cache, Part
from vaultkeeper.index.skipped import skipped_warning, unavailable_warning
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.quick_dataclasses import dataclass, replace
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.outdated_conversations import ConversationsOutdated, left_out_warning
from vaultkeeper.store.store import Store
from vaultkeeper.system.files import make_private_folders, writing_to
from vaultkeeper.vault.exclusions import is_excluded, is_file_excluded
from vaultkeeper.vault.location import Vault, has_open_work
from vaultkeeper.vault.note import Scope

if TYPE_CHECKING:
    from vaultkeeper.store.agents_copies import CopyCheck
    from vaultkeeper.vault.writer import Writer


class Extent(Enum):
    """How much a read takes in. The first three never wait for the user's own notes to be indexed."""

    DESK = auto()
    """The environment folder."""
    OWN = auto()
    """That, and the personal notes."""
    PINNED = auto()
    """Those, and the user's own notes that are pinned."""
    VAULT = auto()
    """Those, and the rest of the vault."""
    HISTORY = auto()
    """All that, and the project's imported conversations."""


_PARTS = {Extent.DESK: Part.OWN, Extent.OWN: Part.OWN, Extent.PINNED: Part.PINNED}


class _HoldsAgentsCopy(Exception):
    """An index has a file that was excluded only after its scan."""


@dataclass(eq=False, repr=False)
class Context:
    """`start` is a folder in the project or, with `folder_only`, the one folder to search.

    The binding is looked up on every call, so a long-lived caller follows `init` run elsewhere.
    """

    settings: Settings
    start: Path
    folder_only: bool
    reporter: Reporter
    cache: Cache
    record_conversations: "Callable[[Context], None] | None" = None
    """Puts on record what older conversations were shown. Without it, no conversation is read."""
    check_user: "Callable[[Context, Environment], None] | None" = None
    """Raises if the notes under the user's name may be a teammate's, so that none is told as theirs."""

    def place(self) -> Place:
        """Return the project and its environment as they are now."""
        if self.folder_only:
            return Place(self.start, self.start)
        return places.locate(self.settings, self.start)

    def read(
        self,
        question: Callable[[Store], Answer],
        extent: Extent = Extent.DESK,
        *,
        vault: Vault | None = None,
        sources: Sequence[Vault] = (),
        before_write: bool = False,
        rebuild: bool = False,
    ) -> Answer:
        """Put a question to the notes as they are on disk now. This is the one way to read. Raises VaultOffline.

        If the cache proves damaged, it is rebuilt and the question is put again, so a question must change nothing.
        With `vault`, that alone is read, in place of the project's. Any `sources` are read too. A read
        `before_write` is about to outdate the index, which then is not saved for a few changes.
        """
        try:
            place = self.place()
        except (ProjectMoved, Ambiguous):
            if vault is None:
                raise
            place = Place(self.start, self.start)  # a vault that is named can be read from anywhere
        if self.check_user and place.environment and not vault:
            self.check_user(self, place.environment)
        vaults = [vault] if vault else self._vaults_in(extent, place)
        part = _PARTS.get(extent, Part.WHOLE)
        warning_about = skipped_warning if part is Part.WHOLE else unavailable_warning
        has_desk = bool(vault or place.environment)
        cache, copy_check = self.cache, self._copy_check(part, sources)

        def with_store(snapshots: list[Snapshot]) -> Answer:
            if copy_check and copy_check.outdates(snapshots):
                raise _HoldsAgentsCopy
            if warning := warning_about(snapshots, for_agent=self.settings.sees_as_agent):
                self.reporter.warn(warning)
            if history := next((each for each in vaults if each.history and not vault), None):
                from vaultkeeper.store.hidden_conversations import hide_repeating_conversations

                hide_repeating_conversations(self.settings, Store(place, snapshots, snapshots[0]), history)
            if has_desk:
                return question(Store(place, snapshots, snapshots[0]))
            with closing(Snapshot.empty(self.nowhere, self.settings.cache)) as empty:
                return question(Store(place, snapshots, empty))

        while True:
            asked = [*vaults, *sources]
            try:
                return cache.ask(
                    asked, with_store, self.reporter, part=part, before_write=before_write, rebuild=rebuild
                )
            except _HoldsAgentsCopy:
                cache = Cache(self.settings)  # this command's own may rely on the scan that it has made
            except ConversationsOutdated as outdated:
                if not outdated.recorded:
                    self.reporter.warn(left_out_warning(outdated.__cause__))
                    vaults = [each for each in vaults if not each.history]

    def _copy_check(self, part: Part, sources: Sequence[Vault]) -> "CopyCheck | None":
        """Return what a read of the user's files needs while an agent is at work. Mostly none is."""
        if (part is Part.OWN and not sources) or not has_open_work(self.settings.state):
            return None
        from vaultkeeper.store.agents_copies import CopyCheck

        return CopyCheck(self.settings)

    def expect_to_read(self, extent: Extent) -> None:
        """Let the cache start on a read that is to come. Call it before any thread works or any database is open."""
        with suppress(ContinuumError):  # the read will say what is wrong
            if environment := self.place().environment:
                self.cache.expect(places.online_vault(self.settings, environment), _PARTS.get(extent, Part.WHOLE))

    def sources(self) -> list[Vault]:
        """Return the sources that the project searches in place, warning of any that has gone."""
        from vaultkeeper.store.sources import searched_sources

        found = []
        for source in searched_sources(self.settings, self.place()):
            if source.root.is_dir():
                found.append(source)
            else:
                self.reporter.warn(f"The source {source.name} is offline: {source.root} is not there.")
        return found

    def vaults_and_sources(self, place: Place) -> list[Vault]:
        """Return all that is searched by meaning. Raises VaultOffline."""
        return [*self.vaults(place), *self.sources()]

    def read_named(self, question: Callable[[Store], Answer]) -> Answer:
        """Put a question that looks a note up. The sources are read only if the note is nowhere else."""
        try:
            return self.read(question, Extent.HISTORY)
        except NotFound:
            if not (sources := self.sources()):
                raise
        return self.read(question, Extent.HISTORY, sources=sources)

    def _vaults_in(self, extent: Extent, place: Place) -> list[Vault]:
        if extent is Extent.DESK and place.environment:
            return [places.online_vault(self.settings, place.environment)]
        if extent is Extent.DESK:
            return []
        vaults = self.vaults(place)
        if extent is Extent.HISTORY:
            vaults += self._recorded_history(place)
        return vaults

    def _recorded_history(self, place: Place) -> list[Vault]:
        history = places.history_vault(self.settings, place)
        if not history or not history.root.is_dir() or not self.record_conversations:
            return []
        try:
            self.record_conversations(self)
        except (CannotWrite, Busy, OSError) as error:
            self.reporter.warn(left_out_warning(error))
            return []
        return [history]

    def look_before_moving(self) -> None:
        """See which notes are hidden now. Excluded ones stay behind in a move, and their copies must stay hidden."""
        with suppress(VaultOffline, ProjectMoved, Ambiguous):  # then there is nothing here to move
            if self.place().environment:
                self.read(lambda _: None)

    @property
    def nowhere(self) -> Vault:
        """Where an unbound project's notes would be."""
        return Vault(self.settings.home / "environments" / self.start.name, "", "unbound")

    def acting_as(self, agent: str | None) -> "Context":
        """Return the same context for another agent, or with None this one. Raises InvalidInput."""
        if agent is None:
            return self
        if not agent.strip() or not agent.isprintable() or len(agent) > 100:
            raise InvalidInput("An agent's name is one short line of text.")
        return replace(self, settings=replace(self.settings, agent=agent.strip()))

    @cached_property
    def writer(self) -> "Writer":
        """The writer. Raises CannotWrite for a folder that was opened by itself."""
        from vaultkeeper.vault.writer import Writer

        if self.folder_only:
            raise CannotWrite(
                f"{self.start} was opened only to be searched.", "To write there, run `continuum init --vault DIR`."
            )
        return Writer(self.settings)

    def destination(self, scope: Scope) -> tuple[Vault, str | None]:
        """Return the vault and project for a new note, doing the default `init` in an unbound project."""
        writer, place = self.writer, self.place()
        if not place.environment and not (scope is Scope.PERSONAL and places.is_too_wide(place.root)):
            from vaultkeeper.environments.setup import initialize

            done = initialize(self.settings, writer, self.reporter, [self.start], vault=None, name=None)
            place = self.place()
            if done.changed:
                self.reporter.warn(
                    f"This project had no environment, so one was made: its notes live in {done.environment.folder}. "
                    "To keep them in your Obsidian vault, run `continuum init --vault DIR`."
                )
        if place.environment and scope is not Scope.PERSONAL:
            from vaultkeeper.environments.sharing import check_writing

            check_writing(place, self.start)
            places.check_personal_folder(self.settings, place.environment)
            return places.online_vault(self.settings, place.environment), place.project
        return self.personal_destination(), place.project

    def personal_destination(self) -> Vault:
        """Return the personal vault, making its folder. Raises VaultOffline."""
        if environment := self.place().environment:
            places.check_personal_folder(self.settings, environment)
        if not self._personal_is_reachable():
            raise VaultOffline(self._personal_offline(), "Mount its drive, or make the folder above it.")
        with writing_to(self.settings.personal):
            make_private_folders(self.settings.home, self.settings.personal)
        return places.personal_vault(self.settings)

    def vaults(self, place: Place) -> list[Vault]:
        """Return the vaults in reach, warning of any that should be and is not. Raises VaultOffline."""
        if self.folder_only:
            self.refuse_hidden_folder(self.start)
            try:
                with os.scandir(self.start) as entries:
                    empty = next(entries, None) is None
            except OSError as error:
                raise VaultOffline(f"The vault {self.start} is offline: {error.strerror}.") from error
            if empty:  # leave its index alone: an unmounted drive looks just like this
                self.reporter.warn(f"{self.start} is empty. If it is a vault on another drive, that is offline.")
                return []
            return [places.plain_vault(self.settings, self.start)]
        vaults = []
        if place.environment:
            vaults.append(places.online_vault(self.settings, place.environment))
        else:
            self.reporter.warn(
                f"{place.root} belongs to no environment yet, so only personal notes are in reach. "
                "`continuum init` or a first `remember` sets one up."
            )
        if self.settings.personal.is_dir():
            vaults.append(places.personal_vault(self.settings))
        elif not self._personal_is_reachable():
            self.reporter.warn(self._personal_offline())
        return vaults

    def refuse_hidden_folder(self, folder: Path) -> None:
        """Raise OnlyForPeople if an agent names a hidden folder as a vault. A person may."""
        if not self.settings.sees_as_agent:
            return
        vaults = [each.vault for each in load_registry(self.settings).environments.values()]
        inside = [folder.relative_to(root).as_posix() for root in vaults if folder.is_relative_to(root)]
        is_dot_folder = any(path != "." and is_excluded(path, []) for path in inside)
        state = self.settings.state
        if is_dot_folder or folder.is_relative_to(state) or is_file_excluded(folder, state):
            raise OnlyForPeople(f"{folder} is hidden from agents.", "Ask the user for what you need.")

    def _personal_is_reachable(self) -> bool:
        return self.settings.personal.is_relative_to(self.settings.home) or self.settings.personal.parent.is_dir()

    def _personal_offline(self) -> str:
        return f"The folder for personal notes, {self.settings.personal}, is offline."
