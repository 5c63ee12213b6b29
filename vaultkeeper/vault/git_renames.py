"""Following the excluded files that git renames, as a pull of a teammate's commit does.

An exclusion names a path, so a rename would otherwise bring the file into view.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from vaultkeeper.errors import Busy, InvalidSettings
from vaultkeeper.real_paths import relative_path
from vaultkeeper.system.git import GitFailed, git_folder
from vaultkeeper.system.git_history import History, Position, Rename, Turnover, has_fetched_or_merged
from vaultkeeper.vault.file_stamps import mark_of
from vaultkeeper.vault.location import places_file
from vaultkeeper.vault.rename_record import Origin, Origins, Record, all_records, read_record, save_record
from vaultkeeper.vault.written_rules import (
    IGNORE_FILE,
    OBSIDIAN_SETTINGS,
    WrittenRules,
    folder_ruled_by,
    has_rules,
    written_rules,
)

SEEN = "refs/continuum/seen"
"""In a folder that Continuum syncs, the checked-out commit as sync last knew it. Plain git may have moved on since."""
_ANY_NAME = "any note.md"


def origins_in(checkout: Path, state: Path | None, around: Path) -> Origins:
    """Return the paths that git has given to excluded files of a checkout. `state` is where they are recorded.

    Raises InvalidSettings if git cannot be asked, and there are exclusions in the folder `around` or above it.
    """
    try:
        record = _current_record(checkout, _mark(checkout), state)
    except GitFailed as error:
        saved = state and read_record(state, checkout)
        may_have_renamed = has_fetched_or_merged(checkout) or (saved and saved.renamed)
        if not may_have_renamed or not has_rules(around):
            return {}
        raise InvalidSettings(
            f"Cannot tell whether an excluded note has been renamed, because git fails in {checkout}: {error}.",
            "Put `git` on the PATH, and check that `git log` works there.",
        ) from error
    awaited = {path: origin._replace(is_only_fetched=True) for path, origin in record.fetched.items()}
    return awaited | _in_effect(checkout, record)


def _in_effect(checkout: Path, record: Record) -> Origins:
    """A fetched rename counts once the old file has gone: git changes the files before it says what it has merged."""
    gone = {path: origin for path, origin in record.fetched.items() if not os.path.lexists(checkout / origin.path)}
    return gone | record.renamed


def _mark(checkout: Path) -> int:
    """Return a number that changes when git fetches or checks out. Its lock files change the stamp of its folder."""
    folder = git_folder(checkout)
    return hash(tuple(mark_of(folder / name) or 0 for name in (".", "index", SEEN)))


@lru_cache(maxsize=64)
def _current_record(checkout: Path, mark: int, state: Path | None) -> Record:
    earlier = None
    if state:
        earlier = read_record(state, checkout)
    if earlier and earlier.mark == mark:
        return earlier
    record = _Look(checkout, mark, state).record(earlier)
    if state:
        with suppress(OSError, Busy):  # a sandbox that allows no writes still gets its answer
            save_record(state, record)
    return record


class _Look:
    """One look at what git has done in a checkout."""

    def __init__(self, checkout: Path, mark: int, state: Path | None) -> None:
        self._checkout = checkout
        self._mark = mark
        self._state = state
        self._folders_moved_in = cache(self._read_moved_folders)
        self._history = History(checkout, self._rewritten)
        self._renamed_earlier: set[str] = set()
        self._rules = WrittenRules()

    def record(self, earlier: Record | None) -> Record:
        """Return the record as it should be now. Raises GitFailed."""
        if seen := self._history.commit_at(SEEN):
            return self._since_last_sync(seen)
        if earlier:
            return self._since(earlier.position, self._arrived(earlier), earlier.fetched)
        return self._at_first_sight()

    def _rewritten(self, history: History, turnover: Turnover) -> list[tuple[str, str]]:
        from vaultkeeper.vault.rewritten_files import rewritten

        def is_excluded(path: str) -> bool:
            return path in self._renamed_earlier or bool(self._origin_of(Rename(path, ""), ()))

        return rewritten(history, turnover, is_excluded)

    def _since_last_sync(self, seen: str) -> Record:
        """Sync writes new names into the ignore file, whoever committed them. This is what it has yet to see."""
        return self._new_record(self._followed({}, self._history.checked_out_renames(seen)), {})

    def _since(self, position: Position, renamed: Origins, fetched: Origins) -> Record:
        self._renamed_earlier.update(renamed)
        renames = self._history.checked_out_renames(position.head)
        renamed = self._followed(renamed, renames, unless_own=True)
        if renamed:
            renamed = _with_departures(renamed, renames, self._history.departures(position.head))
        fetched = self._followed(fetched | renamed, self._history.fetched_renames(position), unless_own=True)
        return self._new_record(renamed, {path: fetched[path] for path in fetched.keys() - renamed.keys()})

    def _at_first_sight(self) -> Record:
        """Go back as far as git remembers, and take over what is known of the checkout if it was moved here."""
        earliest = self._history.earliest_position()
        record = self._since(earliest, self._renamed_before(earliest), {})
        filed = {path for path, origin in record.renamed.items() if self._was_filed_before_its_rule(path, origin)}
        renamed = {path: origin for path, origin in record.renamed.items() if path not in filed}
        for other in all_records(self._state) if self._state else ():
            if other.renamed and self._history.commit_at(other.position.head):
                renamed |= other.renamed
        return record._replace(renamed=renamed)

    def _renamed_before(self, position: Position) -> Origins:
        """Return the renames, from before what git remembers of this checkout, that have left a rule naming nothing.

        That is a file, or a folder that went in one commit. An inbox, whose notes are filed one by one, is neither.
        """
        if not written_rules(self._checkout) and not self._history.tracks_any(IGNORE_FILE, OBSIDIAN_SETTINGS):
            return {}
        renames = self._history.renames_up_to(position.head)
        commits = defaultdict(set)
        for rename in renames:
            commits[self._outermost_excluded(rename.old)].add(rename.commit)
        emptied = {
            path for path in commits if path and len(commits[path]) == 1 and not (self._checkout / path).exists()
        }
        found = self._followed({}, renames)
        return {path: origin for path, origin in found.items() if self._outermost_excluded(origin.path) in emptied}

    def _outermost_excluded(self, path: str) -> str | None:
        """Return the folder for whose sake a file is excluded, or else the file's own path if it is."""
        if not self._rules.excluding_file(self._checkout / path):
            return None
        for folder in reversed(PurePosixPath(path).parents[:-1]):
            if self._rules.excluding_file(self._checkout / folder / _ANY_NAME):
                return str(folder)
        return path

    def _was_filed_before_its_rule(self, path: str, origin: Origin) -> bool:
        """Tell whether a file just left a folder, such as an inbox, that is still there and was excluded only later."""
        file, first = self._checkout / path, self._checkout / origin.path
        if file.name != first.name or not first.parent.is_dir():
            return False
        with suppress(OSError):
            return file.stat().st_mtime_ns < (self._checkout / origin.rule_file).stat().st_mtime_ns
        return False

    def _arrived(self, earlier: Record) -> Origins:
        """Return what was renamed, with the fetched renames that have since happened with no merge to show for it."""
        in_effect = _in_effect(self._checkout, earlier)
        return {path: each for path, each in in_effect.items() if (self._checkout / path).exists()} | earlier.renamed

    def _followed(self, known: Origins, renames: list[Rename], *, unless_own: bool = False) -> Origins:
        """Add to the `known` origins what some renames, oldest first, have done to excluded files."""
        moved_folders = _moves_of_ruled_folders(renames)
        found = dict(known)

        def origin_of(rename: Rename) -> Origin | None:
            return self._origin_of(rename, moved_folders) or found.get(rename.old)

        for rename in filter(origin_of, renames):
            for step in self._history.steps_of(rename):
                origin = origin_of(step)
                if origin and not (unless_own and self._history.is_own(step)):
                    found[step.new] = origin._replace(left_in=None)
        return found

    def _origin_of(self, rename: Rename, moved_folders: Collection[tuple[str, str]]) -> Origin | None:
        """Return the origin of a file whose old path is excluded. A folder may have moved on with its rules."""
        moved = [new + rename.old.removeprefix(old) for old, new in moved_folders if rename.old.startswith(old)]
        for path in (rename.old, *moved, *self._before_moves_here(rename.old)):
            if rule_file := self._rules.excluding_file(self._checkout / path):
                return Origin(path, relative_path(rule_file, self._checkout))
        return None

    def _before_moves_here(self, path: str) -> list[str]:
        """Return what a file's path was before the user renamed an excluded folder around it."""
        file = self._checkout / path
        whole = file.as_posix()
        moves = [move for folder in file.parents for move in self._folders_moved_in(folder)]
        former = [Path(old + whole.removeprefix(new)) for new, old in moves if whole.startswith(new)]
        return [each.relative_to(self._checkout).as_posix() for each in former if each.is_relative_to(self._checkout)]

    def _read_moved_folders(self, folder: Path) -> list[tuple[str, str]]:
        if not self._state or not os.path.exists(places_file(self._state, folder)):
            return []
        from vaultkeeper.vault.place_record import former_names

        return former_names(self._state, folder)

    def _new_record(self, renamed: Origins, fetched: Origins) -> Record:
        return Record(str(self._checkout), self._mark, self._history.position, renamed, fetched)


def _with_departures(origins: Origins, renames: list[Rename], departures: list[Rename]) -> Origins:
    """Note the commit in which each file left its path, unless a rename may have brought it there afterwards."""
    left_in: dict[str, str | None] = {}
    for departure in departures:
        left_in[departure.old] = departure.commit
        left_in.pop(departure.new, None)
    for rename in renames:
        if rename not in departures:  # it is no one commit's doing, so its turn is not known
            left_in.pop(rename.new, None)
    return {path: origin._replace(left_in=left_in.get(path, origin.left_in)) for path, origin in origins.items()}


def _moves_of_ruled_folders(renames: list[Rename]) -> set[tuple[str, str]]:
    """Return the old and new path, each with its slash, of the folders whose files of exclusions were moved."""
    moves = set()
    for rename in renames:
        old, new = folder_ruled_by(rename.old), folder_ruled_by(rename.new)
        if old is not None and new is not None:
            moves.add((posixpath.join(old, ""), posixpath.join(new, "")))
    return moves
