"""The runs that this machine has recorded."""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import Ambiguous, Busy, CannotWrite, NotFound
from vaultkeeper.memory import run_showings
from vaultkeeper.memory.provenance import erased_from, expire_talks
from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.memory.run_purge import RECORD, erase_from_run
from vaultkeeper.orchestration.runs.hidden_lines import withheld_runs, without_hidden_lines
from vaultkeeper.orchestration.runs.output_log import DROPPED
from vaultkeeper.store.context import Context
from vaultkeeper.system import file_holds
from vaultkeeper.system.files import make_private_folders, write_atomically, writing_to
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.system.sessions import is_running
from vaultkeeper.vault.answers import HIDDEN
from vaultkeeper.vault.secrets import redacted

_SIGN_OF_LIFE = "running"
_KEPT = 200
_LAST_LINES = 5
_LAST_BYTES = 4000


@dataclass(frozen=True)
class Run:
    """`state` is running, done, failed, stopped or lost. `answer` is the end of a headless run's standard output.

    `approvals` are the questions that it seemed to ask, at the `approval_times`.
    """

    id: str
    agent: str
    kind: str
    interactive: bool
    environment: str
    project: str | None
    workspace: str | None
    started: str
    request: str = ""
    task: str | None = None
    state: str = "running"
    process: str | None = None
    ended: str | None = None
    exit_status: int | None = None
    answer: str = ""
    approvals: list[str] = field(default_factory=list)
    handoff: str | None = None
    handoff_is_automatic: bool = False
    """Whether Continuum wrote the handoff, because the agent left none."""
    approval_times: list[str] = field(default_factory=list)
    reviewed: str | None = None
    """The task whose step it was asked to review."""

    @property
    def start_time(self) -> float:
        """When it `started`, in seconds."""
        return timestamp_of(datetime.fromisoformat(self.started))


@dataclass(frozen=True)
class RunLog(Run):
    """A run with the end of its output. `left_out` counts the lines before that."""

    lines: list[str] = field(default_factory=list)
    left_out: int = 0
    start_dropped: bool = False
    """Whether it printed so much that its first lines are no longer kept."""


def folder_of(settings: Settings, run_id: str) -> Path:
    """Return where a run is kept."""
    return settings.state / "runs" / run_id


def save(settings: Settings, run: Run) -> Run:
    """Store a run, which only its own process does."""
    folder = folder_of(settings, run.id)
    with writing_to(settings.state):
        make_private_folders(settings.home, settings.state, folder.parent, folder)
        write_atomically(folder / RECORD, json.dumps(asdict(run)).encode())
    return run


@contextmanager
def under_way(settings: Settings, run: Run) -> Iterator[None]:
    """Show that a run goes on, also to a sandbox, which cannot see its process. Raises CannotWrite."""
    folder = folder_of(settings, run.id)
    with ExitStack() as stack:
        with writing_to(settings.state):
            make_private_folders(settings.home, settings.state, folder.parent, folder)
            stack.enter_context(file_holds.holding(str(folder / _SIGN_OF_LIFE)))
        yield


def all_runs(settings: Settings) -> list[Run]:
    """Return every run, newest first."""
    runs = []
    for file in (settings.state / "runs").glob(f"*/{RECORD}"):
        with suppress(OSError, ValueError, TypeError):
            runs.append(_read(file))
    return sorted(runs, key=lambda run: run.started, reverse=True)


def _read(file: Path) -> Run:
    """Return a stored run, as lost if nothing carries it on. Raises OSError, ValueError and TypeError."""
    run = Run(**json.loads(file.read_bytes()))
    if run.state != "running" or is_running(run.process or "") or file_holds.is_held(str(file.parent / _SIGN_OF_LIFE)):
        return run
    run = Run(**json.loads(file.read_bytes()))  # it may have just finished
    if run.state != "running":
        return run
    return replace(run, state="lost")


def project_runs(context: Context) -> list[Run]:
    """Return this project's runs, newest first."""
    place = context.place()
    return [
        run
        for run in all_runs(context.settings)
        if place.environment and run.environment == place.environment.id and place.project in (None, run.project)
    ]


def read_log(context: Context, reference: str, lines: int) -> RunLog:
    """Return the last lines of a run, named by the start of its id or as `last`. Raises NotFound and Ambiguous."""
    runs = project_runs(context)
    found = runs[:1] if reference == "last" else [run for run in runs if run.id.lower().startswith(reference.lower())]
    if len(found) != 1:
        raise (Ambiguous if found else NotFound)(
            f"{reference!r} does not name one run of this project.", "`continuum status --events` lists them."
        )
    (run,) = as_shown(context, found)
    # Again, since the log may have been written by a version that knew fewer forms of secret.
    every = redacted(_output_for_caller(context, run)).splitlines()
    return RunLog(
        **vars(run),
        lines=_for_caller(context, every[-lines:]),
        left_out=max(0, len(every) - lines),
        start_dropped=(folder_of(context.settings, run.id) / DROPPED).exists(),
    )


def last_words(context: Context, run: Run) -> str:
    """Return the last few lines of a run's output and errors, where a failure's cause usually is."""
    end = redacted(_output_for_caller(context, run)[-2 * _LAST_BYTES :])[-_LAST_BYTES:]
    lines = [line for line in end.splitlines() if line.strip()]
    return "\n".join(_for_caller(context, lines[-_LAST_LINES:]))


def as_shown(context: Context, runs: list[Run]) -> list[Run]:
    """Return runs with their texts as the caller may see them."""
    withheld = _withheld(context, runs)
    runs = [_without_words(run) if run.id in withheld else run for run in runs]
    texts = [text for run in runs for text in (run.request or "", run.answer, *run.approvals)]
    shown = dict(zip(texts, _for_caller(context, texts), strict=True))
    return [
        replace(
            run,
            request=shown[run.request or ""],
            answer=shown[run.answer],
            approvals=[shown[question] for question in run.approvals],
        )
        for run in runs
    ]


def _without_words(run: Run) -> Run:
    return replace(run, answer=run.answer and HIDDEN, approvals=[HIDDEN for _ in run.approvals])


def _for_caller(context: Context, texts: list[str]) -> list[str]:
    """An agent is shown no line that repeats a hidden note."""
    if context.settings.sees_as_agent and texts:
        return without_hidden_lines(context, texts)
    return texts


def _output_for_caller(context: Context, run: Run) -> str:
    output = run_showings.kept_output(folder_of(context.settings, run.id))
    if output and _withheld(context, [run]):
        return HIDDEN
    return output


def _withheld(context: Context, runs: list[Run]) -> Collection[str]:
    """Return the ids of the runs whose words the caller may not see. In doubt, an agent sees none."""
    run_ids = [run.id for run in runs]
    unrecorded = [run for run in runs if run_showings.has_unrecorded_output(folder_of(context.settings, run.id))]
    try:
        run_showings.note_unknown_runs(context, run_ids)
        purged = [run.id for run in unrecorded if settle_output(context, run)]
    except (CannotWrite, Busy, OSError):
        return run_ids if context.settings.sees_as_agent else ()
    return {*purged, *withheld_runs(context, run_ids)}


def settle_output(context: Context, run: Run) -> bool:
    """Record what a run has printed and, once it has ended, erase what may retell a note that was purged meanwhile.

    Returns whether it had such words. Raises CannotWrite and OSError, and the next reader then tries again.
    """
    folder = folder_of(context.settings, run.id)
    run_showings.note_output(context, folder, run.start_time)
    is_retelling = erased_from(context, run.id) is not None
    if run.state != "running":
        erase_from_run(folder, PurgedWords(context.settings), is_retelling=is_retelling)
        run_showings.mark_recorded(folder)
    return is_retelling


def drop_old_runs(context: Context) -> None:
    """Keep only the newest."""
    settings = context.settings
    if len(os.listdir(settings.state / "runs")) > _KEPT:
        for run in all_runs(settings)[_KEPT:]:
            if run.state != "running":
                shutil.rmtree(folder_of(settings, run.id), ignore_errors=True)
                expire_talks(context, [run.id])
