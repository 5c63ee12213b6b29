"""Recording which notes a run's agent was shown: in its prompt, and by the tools whose results it printed."""

import json
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from vaultkeeper.hosts.named_notes import names_in
from vaultkeeper.memory.provenance import Showing, not_on_record, record_as_unknown, record_during_run, record_showings
from vaultkeeper.memory.run_purge import RECORD
from vaultkeeper.store.context import Context
from vaultkeeper.system.files import make_private_folders, writing_to
from vaultkeeper.system.local_time import timestamp_of

_UNRECORDED = "unrecorded"


def note_prompt(context: Context, folder: Path, prompt: str, started: float) -> None:
    """Record the notes in the prompt of the run that is kept in `folder`, and that its output is still to come."""
    record_showings(context, folder.name, [Showing(names_in(prompt), started)], aliases=[folder.name])
    mark_unrecorded(context, folder)


def mark_unrecorded(context: Context, folder: Path) -> None:
    """Record that a run has words which must be checked before they are read. Raises CannotWrite."""
    with writing_to(context.settings.state):
        make_private_folders(context.settings.state, folder.parent, folder)
        (folder / _UNRECORDED).touch()


def has_unrecorded_output(folder: Path) -> bool:
    """Tell whether a run still goes on, was killed, or ended at a time when nothing could be recorded."""
    return (folder / _UNRECORDED).exists()


def note_output(context: Context, folder: Path, started: float) -> None:
    """Record the notes in what a run has printed so far. Raises CannotWrite and OSError."""
    output = kept_output(folder)
    rows_of_json = [line for line in output.splitlines() if line.startswith("{")]
    names = names_in([output, *rows_of_json])
    record_during_run(context, folder.name, [Showing(names, started, until=time.time())])


def note_unrecorded_runs(context: Context) -> None:
    """Do so for each of the project's runs that has unrecorded output. Raises CannotWrite and OSError."""
    place = context.place()
    if not place.environment:
        return
    for mark in context.settings.state.glob(f"runs/*/{_UNRECORDED}"):
        with suppress(FileNotFoundError, ValueError, KeyError):  # nothing can be read out of a damaged record
            run = json.loads((mark.parent / RECORD).read_bytes())
            if run["environment"] == place.environment.id and run["project"] == place.project:
                note_output(context, mark.parent, timestamp_of(datetime.fromisoformat(run["started"])))


def mark_recorded(folder: Path) -> None:
    """Record that a run has ended, and that all its words have been checked."""
    (folder / _UNRECORDED).unlink(missing_ok=True)


def note_unknown_runs(context: Context, run_ids: list[str]) -> None:
    """Have those of some runs that are in no record, as version 0.2.0 left them, count as shown any note."""
    for run_id in not_on_record(context, run_ids):
        record_as_unknown(context, run_id, [run_id])


def kept_output(folder: Path) -> str:
    """Return all that is kept of a run's output, as it is stored."""
    parts = []
    for file in sorted(folder.glob("output*.log")):
        with suppress(FileNotFoundError):  # a running agent's log may be turning over
            parts.append(file.read_text("utf-8", "replace"))
    return "".join(parts)
