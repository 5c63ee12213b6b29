"""The runs that this machine has recorded."""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import Ambiguous, Busy, CannotWrite, ContinuumError, NotFound
from vaultkeeper.memory import run_showings
from vaultkeeper.memory.provenance import erased_from, expire_talks
from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.memory.run_purge import RECORD, erase_from_run
from vaultkeeper.orchestration.runs.hidden_lines import (
    excluded_file_in,
    withheld_runs,
    without_hidden_lines,
    without_hidden_names,
    without_purged_lines,
)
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
    hidden_from_agents: bool = False
    """Tells a person that agents get none of its output."""
    excluded_file: Path | None = None
    """Tells a person of an excluded file that it repeats, if that is no note."""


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
    every = redacted(_outputs_for_caller(context, found)[run.id]).splitlines()
    is_hidden = not context.settings.sees_as_agent and _is_hidden_from_agents(context, found[0])
    excluded_file = None
    if is_hidden:
        excluded_file = excluded_file_in(context, run.id, _kept_output(context, run.id))
    return RunLog(
        **vars(run),
        lines=without_purged_lines(context, every[-lines:]),
        left_out=max(0, len(every) - lines),
        start_dropped=(folder_of(context.settings, run.id) / DROPPED).exists(),
        hidden_from_agents=is_hidden,
        excluded_file=excluded_file,
    )


def _is_hidden_from_agents(context: Context, run: Run) -> bool:
    served = replace(context, settings=replace(context.settings, is_served=True))
    with suppress(ContinuumError):  # a person can read a log while the vault is offline
        return bool(_withheld(served, [run], partial(_kept_output, context)))
    return False


def last_words(context: Context, run: Run) -> str:
    """Return the last few lines of a run's output and errors, where a failure's cause usually is."""
    return last_words_of_each(context, [run])[run.id]


def last_words_of_each(context: Context, runs: list[Run]) -> dict[str, str]:
    """Return those of several runs, by id."""
    found = {}
    for run_id, output in _outputs_for_caller(context, runs).items():
        end = redacted(output[-2 * _LAST_BYTES :])[-_LAST_BYTES:]
        lines = [line for line in end.splitlines() if line.strip()]
        found[run_id] = "\n".join(without_purged_lines(context, lines[-_LAST_LINES:]))
    return found


def as_shown(context: Context, runs: list[Run]) -> list[Run]:
    """Return runs with their texts as the caller may see them."""
    withheld = _withheld(context, runs, partial(_kept_output, context))
    runs = [_without_words(run) if run.id in withheld else run for run in runs]
    requests = without_hidden_lines(context, [run.request or "" for run in runs])
    texts = [text for run in runs for text in (run.answer, *run.approvals)]
    masked = without_hidden_names(context, [*without_purged_lines(context, texts), *requests])
    shown = dict(zip([*texts, *requests], masked, strict=True))
    return [
        replace(
            run,
            request=shown[request],
            answer=shown[run.answer],
            approvals=[shown[question] for question in run.approvals],
        )
        for run, request in zip(runs, requests, strict=True)
    ]


def _without_words(run: Run) -> Run:
    return replace(run, answer=run.answer and HIDDEN, approvals=[HIDDEN for _ in run.approvals])


def _kept_output(context: Context, run_id: str) -> str:
    return run_showings.kept_output(folder_of(context.settings, run_id))


def _outputs_for_caller(context: Context, runs: list[Run]) -> dict[str, str]:
    """A run may still be printing, so each output is read once, and that very text is judged."""
    outputs = {run.id: _kept_output(context, run.id) for run in runs}
    withheld = _withheld(context, [run for run in runs if outputs[run.id]], outputs.__getitem__)
    outputs |= dict.fromkeys(withheld, HIDDEN)
    return dict(zip(outputs, without_hidden_names(context, list(outputs.values())), strict=True))


def _withheld(context: Context, runs: list[Run], output_of: Callable[[str], str]) -> Collection[str]:
    """Return the ids of the runs whose words the caller may not see. In doubt, an agent sees none."""
    by_id = {run.id: run for run in runs}
    unrecorded = [run for run in runs if run_showings.has_unrecorded_output(folder_of(context.settings, run.id))]
    try:
        run_showings.note_unknown_runs(context, list(by_id))
        purged = [run.id for run in unrecorded if settle_output(context, run)]
    except (CannotWrite, Busy, OSError):
        return list(by_id) if context.settings.sees_as_agent else ()

    def all_said(run_id: str) -> str:
        return "\n".join([output_of(run_id), by_id[run_id].answer, *by_id[run_id].approvals])

    return {*purged, *withheld_runs(context, list(by_id), all_said)}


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
