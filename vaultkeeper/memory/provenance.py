"""Recording which notes an agent was shown, so that what it says afterwards can follow them out of sight."""

import os
import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.environments.places import history_vault, online_vault, personal_vault
from vaultkeeper.errors import VaultOffline
from vaultkeeper.hosts.named_notes import CHECKLIST, OPENED
from vaultkeeper.index.clues import files_with_ids, likely_keys, sure_keys
from vaultkeeper.index.shown_notes import AFTER_THE_PROMPT, ANY_NOTE, Clue, Period, has_shown_notes, shown_notes
from vaultkeeper.memory.opened_files import OpenedFiles
from vaultkeeper.real_paths import real_path
from vaultkeeper.store.context import Context
from vaultkeeper.store.sources import sources_and_checkout
from vaultkeeper.vault import ids
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import has_dot_name
from vaultkeeper.vault.references import id_key
from vaultkeeper.vault.text import storable

_BEFORE_A_PATH = r"""[\s"'`(\[=:@<]+"""
_MOST_STARTS = 20


class Showing(NamedTuple):
    """The `hosts.named_notes` in something that an agent was shown `at` a time, after its first `spared` answers.

    With `until`, it was at some time from `at` to then.
    """

    names: Collection[str]
    at: float
    spared: int = 0
    until: float = 0


def record_showings(context: Context, talk: str, showings: Collection[Showing], aliases: Iterable[str] = ()) -> None:
    """Record what a talk was shown, and the ids under which its words are given out. Raises CannotWrite, OSError."""
    history = history_vault(context.settings, context.place())
    if not history:
        return
    finder = _ClueFinder(context, {name for showing in showings for name in showing.names})
    found = [(finder.clues_in(showing), showing) for showing in showings]
    with shown_notes(context.settings.state) as shown:
        shown.add_aliases(storable(talk), list(map(id_key, aliases)))
        for clues, showing in found:
            when = Period(showing.at, showing.until or showing.at)
            shown.add(history.identity, storable(talk), clues, showing.spared, when, time.time())


def record_during_run(context: Context, run: str, showings: Collection[Showing]) -> None:
    """Record what a run's agent was shown after its prompt. Raises CannotWrite and OSError."""
    record_showings(context, run, [each._replace(spared=AFTER_THE_PROMPT) for each in showings])


def share_prompt(context: Context, run: str, talk: str) -> None:
    """Have a session count as shown its run's prompt, which its hooks may not see. Raises CannotWrite and OSError."""
    with shown_notes(context.settings.state) as shown:
        shown.share_prompt(storable(run), storable(talk))


def record_as_unknown(context: Context, talk: str, aliases: Iterable[str]) -> None:
    """Have a talk count as shown any note, since what it was shown cannot be told. Raises CannotWrite, OSError."""
    if history := history_vault(context.settings, context.place()):
        with shown_notes(context.settings.state) as shown:
            shown.add_aliases(storable(talk), list(map(id_key, aliases)))
            shown.add(history.identity, storable(talk), [Clue(ANY_NOTE)], spared=0, when=Period(0, 0), now=0)


def unknown_talks(context: Context) -> set[str]:
    """Return the project's talks that count as shown any note."""
    history = history_vault(context.settings, context.place())
    if not history or not has_shown_notes(context.settings.state):
        return set()
    with shown_notes(context.settings.state) as shown:
        return shown.unknown_talks(history.identity)


def drop_unknown(context: Context, talks: Collection[str]) -> None:
    """Have some talks follow only the notes that they are known to have been shown."""
    with shown_notes(context.settings.state) as shown:
        shown.drop_unknown(list(map(storable, talks)))


def erased_talks(context: Context) -> dict[str, int]:
    """Return the talks that may retell a purged note, each with how many answers it had before."""
    if not has_shown_notes(context.settings.state):
        return {}
    with shown_notes(context.settings.state) as shown:
        return shown.erased()


def erased_from(context: Context, talk: str) -> int | None:
    """Return that number for one talk, or None if it is not among them."""
    return erased_talks(context).get(storable(talk))


def not_on_record(context: Context, talks: Collection[str]) -> set[str]:
    """Return those of some talks that were kept with no record of what they were shown."""
    if not talks or not has_shown_notes(context.settings.state):
        return set(talks)
    with shown_notes(context.settings.state) as shown:
        known = shown.known_talks()
    return {talk for talk in talks if storable(talk) not in known}


def expire_talks(context: Context, talks: Collection[str]) -> None:
    """Record that some talks' words have been deleted."""
    if talks and has_shown_notes(context.settings.state):
        with shown_notes(context.settings.state) as shown:
            shown.expire(talks, time.time())


class _ClueFinder:
    """Turns names into clues. It looks for each path once."""

    def __init__(self, context: Context, names: Collection[str]) -> None:
        self._settings, self._place, self._start = context.settings, context.place(), context.start
        self._roots = [self._settings.personal]
        if self._place.environment:
            self._roots.insert(0, self._place.environment.vault)
        self._roots += [source.root for source in sources_and_checkout(self._settings, self._place)]
        self._found: dict[str, set[Clue]] = {}
        self._files_by_id = self._look_up([name for name in names if ids.as_id(name)])

    def clues_in(self, showing: Showing) -> set[Clue]:
        """The id of a note that was hidden already showed nothing of it, unless the agent had found its file."""
        clues = set()
        hidden, since = self._hidden_ids
        for name in showing.names:
            if ids.as_id(name.strip("()")):
                key = id_key(name.strip("()"))
                if name.startswith("(") or key not in hidden or since > showing.at:
                    clues.add(Clue(key))
            clues |= self._clues_to_files(name)
        return clues

    def _look_up(self, note_ids: list[str]) -> dict[str, Path]:
        """The id of a note that states none changes with its path, so it has to be known by its file."""
        found = files_with_ids(self._settings.cache, personal_vault(self._settings), note_ids)
        if note_ids and self._place.environment:
            with suppress(VaultOffline):
                vault = online_vault(self._settings, self._place.environment)
                found |= files_with_ids(self._settings.cache, vault, note_ids)
        return found

    @cached_property
    def _hidden_ids(self) -> tuple[set[str], float]:
        """Their keys, and a time since which they have all been hidden or purged."""
        ledger = Ledger(self._settings)
        hidden, purged = ledger.ids_out_of_sight()
        with suppress(OSError):
            return hidden | purged, ledger.file.stat().st_mtime
        return set(), 0

    def _clues_to_files(self, name: str) -> set[Clue]:
        if name not in self._found:
            self._found[name] = {clue for file in self._files_named(name) for clue in _clues_to(file)}
        return self._found[name]

    def _files_named(self, name: str) -> list[Path]:
        """A path that Continuum gave counts even if its note has been moved since."""
        if name.startswith(OPENED):
            return self._opened.excluded_at(name.removeprefix(OPENED))
        if name in self._files_by_id:
            return [self._files_by_id[name]]
        if ids.as_id(name.strip("()")):
            return []
        if name == CHECKLIST and self._place.environment:
            return [self._place.environment.folder / f"Projects/{self._place.project}/Checklist.md"]
        line = storable(name).removesuffix(":").replace("\\ ", " ").replace("\0", "")
        for path in _paths_that_end(line):
            files = [folder / os.path.expanduser(path) for folder in (*self._roots, self._start)]
            if found := [Path(os.path.normpath(file)) for file in files if os.path.isfile(file)]:
                return list(filter(self._is_note, {*found, *(Path(real_path(file)) for file in found)}))
        if name.endswith(":"):
            return list(filter(self._is_note, [self._roots[0] / line.strip()]))
        return []

    @cached_property
    def _opened(self) -> OpenedFiles:
        return OpenedFiles(self._settings, self._place, self._start)

    def _is_note(self, file: Path) -> bool:
        """A file in a dot-folder never was one."""
        paths = (file.relative_to(root).as_posix() for root in self._roots if file.is_relative_to(root))
        return any(not has_dot_name(path) for path in paths)


def _paths_that_end(line: str) -> Iterator[str]:
    """Yield the ends of a line that could be a path, longest first."""
    starts = [0, *(match.end() for match in re.finditer(_BEFORE_A_PATH, line))]
    return (line[start:] for start in starts[-_MOST_STARTS:])


def _clues_to(file: Path) -> set[Clue]:
    return {*map(Clue, sure_keys(file)), *(Clue(key, str(file)) for key in likely_keys(file))}
