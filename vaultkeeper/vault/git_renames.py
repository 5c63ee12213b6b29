"""This machine's record of the excluded files that git has renamed, as a pull of a teammate's commit does.

An exclusion names a path, so without this record a rename would bring the file into view. It is not part of the cache:
git forgets in time what was checked out when.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.errors import Busy, InvalidSettings
from vaultkeeper.system import git_history
from vaultkeeper.system.git import GitFailed, git_folder
from vaultkeeper.system.git_history import Position, Rename
from vaultkeeper.vault.text import content_hash

SEEN = "refs/continuum/seen"
"""In a folder that Continuum syncs, the checked-out commit as sync last knew it. Plain git may have moved on since."""
_FOLDER = "renamed"
_PATIENCE_SECONDS = 5

Judge = Callable[[Path, Iterable[str]], dict[str, str]]
"""Takes a folder and paths in it. Returns those that a written rule excludes, each with the file of that rule."""


class _Record(NamedTuple):
    """`first_names` gives, for each new path, the excluded one that it came from, as of `mark` and `position`."""

    mark: int
    position: Position
    first_names: dict[str, str]


def first_names(checkout: Path, state: Path | None, judge: Judge) -> dict[str, str]:
    """Return the paths that git has given to excluded files of a checkout, each with the path that was excluded.

    What the user renamed and committed here is left out. Raises InvalidSettings if the record cannot be read.
    """
    return _first_names_at(checkout, _mark(checkout), state, judge)


def _mark(checkout: Path) -> int:
    """Return a number that changes when git fetches or checks out. Its lock files change the stamp of its folder."""
    from vaultkeeper.vault.scan import mark_of

    folder = git_folder(checkout)
    return hash(tuple(mark_of(folder / name) or 0 for name in (".", "index", SEEN)))


@lru_cache(maxsize=64)
def _first_names_at(checkout: Path, mark: int, state: Path | None, judge: Judge) -> dict[str, str]:
    file = None
    earlier = None
    if state:
        file = state / _FOLDER / f"{content_hash(os.fsencode(checkout))[:16]}.json"
        earlier = _read(file)
    if earlier and earlier.mark == mark:
        return earlier.first_names
    try:
        if seen := git_history.commit_at(checkout, SEEN):
            record = _since_last_sync(checkout, mark, seen, judge)
        elif earlier:
            record = _since_record(checkout, mark, earlier, judge)
        else:
            record = _at_first_sight(checkout, mark, state, judge)
    except GitFailed:  # the record stays where it is, so the next process misses nothing
        return earlier.first_names if earlier else {}
    if file:
        with suppress(OSError, Busy):  # a sandbox that allows no writes still gets its answer
            _write(file, record)
    return record.first_names


def _since_record(checkout: Path, mark: int, earlier: _Record, judge: Judge) -> _Record:
    """Fetched commits count at once, since a merge that stops at a conflict has renamed files and made no commit."""
    now = git_history.position(checkout, fetched=True)
    renames = git_history.renames_between(checkout, earlier.position, now)
    return _Record(mark, now, _followed(checkout, earlier.first_names, renames, judge))


def _since_last_sync(checkout: Path, mark: int, seen: str, judge: Judge) -> _Record:
    """Sync writes new names into the ignore file, so only what it has yet to see is kept here."""
    now = git_history.position(checkout, fetched=False)
    renames = git_history.renames_between(checkout, Position(seen, [seen]), now)
    return _Record(mark, now, _followed(checkout, {}, renames, judge))


def _at_first_sight(checkout: Path, mark: int, state: Path | None, judge: Judge) -> _Record:
    """Go back as far as git remembers. A file that had its new name before the rule was written was never excluded."""
    now = git_history.position(checkout, fetched=True)
    renames = git_history.renames_between(checkout, git_history.earliest_position(checkout), now)
    followed = _followed(checkout, {}, renames, judge)
    rule_files = judge(checkout, followed.values())
    found = {}
    for path, first_name in followed.items():
        if not _is_older(checkout / path, rule_files.get(first_name)):
            found[path] = first_name
    for record in _records(state):  # the checkout may have been moved here
        if record.first_names and git_history.commit_at(checkout, record.position.head):
            found |= record.first_names
    return _Record(mark, now, found)


def _followed(checkout: Path, known: dict[str, str], renames: list[Rename], judge: Judge) -> dict[str, str]:
    """Add to the `known` first names what some renames, oldest first, have done to excluded files."""
    old_names = {rename.old for rename in renames}
    excluded = judge(checkout, old_names)
    if not excluded and old_names.isdisjoint(known):
        return known
    own = git_history.renames_committed_here(checkout)
    found = dict(known)
    for rename in renames:
        if rename in own:
            continue
        if rename.old in excluded:
            found[rename.new] = rename.old
        elif rename.old in found:
            found[rename.new] = found[rename.old]
    return found


def _is_older(file: Path, other: str | None) -> bool:
    with suppress(OSError):
        return other is not None and file.stat().st_mtime_ns < os.stat(other).st_mtime_ns
    return False


def _records(state: Path | None) -> Iterator[_Record]:
    if state:
        yield from filter(None, map(_read, (state / _FOLDER).glob("*.json")))


def _read(file: Path) -> _Record | None:
    try:
        mark, position, names = json.loads(file.read_bytes())
        return _Record(mark, Position(*position), dict(names))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError) as error:
        raise InvalidSettings(
            f"Cannot tell which excluded notes were renamed, because {file} cannot be read: {error}.",
            "Restore it. If you delete it, exclude those notes under their new names.",
        ) from error


def _write(file: Path, record: _Record) -> None:
    from vaultkeeper.system.files import make_private_folders, write_atomically
    from vaultkeeper.system.locks import locked

    make_private_folders(file.parents[2], file.parents[1], file.parent)
    with locked(file.with_suffix(".lock"), patience=_PATIENCE_SECONDS):
        write_atomically(file, json.dumps(record).encode())
