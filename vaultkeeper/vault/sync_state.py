"""What sync keeps about a folder on this machine. It lies inside `.git`, where no remote can write.

A sync's outcome replaces that of the one before. A notice asks the user to check a note. No later sync would find its
cause again, so it is kept until a person runs one.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.errors import ContinuumError, NeedsConfirmation, RemoteUnavailable
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.location import state_folder

_PATIENCE_SECONDS = 5
_OUTCOME = "last.json"
_NOTICES = "notices.json"
_NAMELESS_FILE = "A file was not sent. `continuum sync` says why."
_NAMELESS_NOTICE = "A note needs checking after a sync. `continuum sync` says which."


class SyncProblemKind(StrEnum):
    """What went wrong in a sync."""

    HELD = "held"
    """A file was not sent."""
    NOTICE = "notice"
    """A note arrived in a state that its user should check."""
    REMOTE = "remote"
    """The remote could not be reached, or refused the push."""
    CONSENT = "consent"
    """The sync waits for the user's decision."""
    OTHER = "other"
    """Any other failure, or a problem that an earlier version recorded."""


class SyncProblem(NamedTuple):
    """A problem. `path` is the file that its message names, since that may be hidden later.

    `for_agents` stands for a message that is only for a person.
    """

    kind: SyncProblemKind
    message: str
    path: str | None = None
    for_agents: str | None = None


@dataclass(frozen=True)
class SyncState:
    """`auto` is the daemon's interval in seconds.

    `problems` are those of the sync at the time `last`, and then the notices. `kinds` has the kind of each.
    """

    auto: int | None
    last: str | None
    problems: list[str]
    kinds: list[SyncProblemKind]


def read_sync_state(folder: Path) -> SyncState | None:
    """Return the state of a folder that Continuum syncs, in words that are fit for an agent."""
    if not state_folder(folder).is_dir():
        return None
    auto = None
    with suppress(OSError, ValueError):
        auto = int((state_folder(folder) / "auto").read_bytes())
    last, problems = _read_outcome(folder)
    problems += read_notices(folder)
    messages = [_fit_for_agents(folder, problem) for problem in problems]
    return SyncState(auto, last, messages, [problem.kind for problem in problems])


def save_auto(folder: Path, seconds: int | None) -> None:
    """Have the daemon sync a folder this often, or with None never."""
    write_atomically(state_folder(folder) / "auto", str(seconds or "").encode())


def save_outcome(folder: Path, problems: Sequence[SyncProblem]) -> None:
    """Record how a sync ended."""
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    messages = [problem.message for problem in problems]
    paths = {problem.message: problem.path for problem in problems if problem.path}
    kinds = {problem.message: problem.kind for problem in problems}
    with _locked(folder):
        write_atomically(state_folder(folder) / _OUTCOME, json.dumps([now, messages, paths, kinds]).encode())


def save_failure(folder: Path, error: Exception) -> None:
    """Record that a sync failed, if the folder is synced and can be written. Never raises."""
    if state_folder(folder).is_dir():
        with suppress(OSError, ContinuumError):
            save_outcome(folder, [_problem_of(error)])


def read_notices(folder: Path) -> list[SyncProblem]:
    """Return the notices that wait for a person, oldest first. They may name hidden notes."""
    try:
        stored = json.loads((state_folder(folder) / _NOTICES).read_bytes())
        return [SyncProblem(SyncProblemKind.NOTICE, *notice) for notice in stored]
    except (OSError, ValueError, TypeError):
        return []


def add_notice(folder: Path, path: str, message: str, for_agents: str | None = None) -> None:
    """Keep a notice about the note at `path`, unless it is there already."""
    notice = SyncProblem(SyncProblemKind.NOTICE, message, path, for_agents)
    with _locked(folder):
        notices = read_notices(folder)
        if notice not in notices:
            _write_notices(folder, [*notices, notice])


def drop_notices(folder: Path, seen: Sequence[SyncProblem]) -> None:
    """Forget the notices that a person has been shown."""
    with _locked(folder):
        _write_notices(folder, [notice for notice in read_notices(folder) if notice not in seen])


def _write_notices(folder: Path, notices: Sequence[SyncProblem]) -> None:
    stored = [[notice.message, notice.path, notice.for_agents] for notice in notices]
    write_atomically(state_folder(folder) / _NOTICES, json.dumps(stored).encode())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from vaultkeeper.system.locks import locked

    with locked(state_folder(folder) / "outcome-lock", patience=_PATIENCE_SECONDS):
        yield


def _read_outcome(folder: Path) -> tuple[str | None, list[SyncProblem]]:
    """Return the time and the problems of the last sync. Earlier versions wrote no paths, or no kinds."""
    try:
        last, messages, *details = json.loads((state_folder(folder) / _OUTCOME).read_bytes())
        paths = details[0] if details else {}
        kinds = details[1] if len(details) > 1 else {}
        problems = []
        for message in messages:
            kind = SyncProblemKind(kinds.get(message, SyncProblemKind.OTHER))
            problems.append(SyncProblem(kind, message, paths.get(message)))
    except (OSError, ValueError):
        return None, []
    return last, problems


def _problem_of(error: Exception) -> SyncProblem:
    if isinstance(error, RemoteUnavailable):
        return SyncProblem(SyncProblemKind.REMOTE, error.in_full)
    if isinstance(error, NeedsConfirmation):
        return SyncProblem(SyncProblemKind.CONSENT, error.in_full)
    if isinstance(error, ContinuumError):
        return SyncProblem(SyncProblemKind.OTHER, error.in_full)
    # Its own words could name any file.
    message = f"Sync failed unexpectedly ({type(error).__name__}). Run `continuum sync` to see why."
    return SyncProblem(SyncProblemKind.OTHER, message)


def _fit_for_agents(folder: Path, problem: SyncProblem) -> str:
    """Return the message, unless it names a file that is hidden now, or has gone and may be."""
    if problem.for_agents:
        return problem.for_agents
    if problem.path is None:
        return problem.message
    from vaultkeeper.vault.audience import Audience, audience_of_file
    from vaultkeeper.vault.renderings import is_still_unread

    file = folder / problem.path
    with suppress(OSError, ContinuumError):
        if file.exists() and not is_still_unread(file) and audience_of_file(file, state=None) is not Audience.NOBODY:
            return problem.message
    if problem.kind is SyncProblemKind.NOTICE:
        return _NAMELESS_NOTICE
    return _NAMELESS_FILE
