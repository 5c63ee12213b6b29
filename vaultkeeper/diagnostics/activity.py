"""Recent activity, read from the records, runs and sessions themselves."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest

from vaultkeeper.orchestration.runs.outside import attached_sessions
from vaultkeeper.orchestration.runs.records import Run, as_shown, last_words_of_each, project_runs
from vaultkeeper.orchestration.teams.workflows import history_of
from vaultkeeper.store.context import Context
from vaultkeeper.store.inventory import last_saved
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system.local_time import local_time, timestamp_of
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.text import clipped

_DETAIL_CHARACTERS = 300
_FIRST_STATUSES = ("open", "active")


@dataclass(frozen=True)
class Event:
    """Something that happened. `kind` is a note's type, or run, approval or session; `id` names it.

    A run also has its `state`, and as `detail` the start of its answer, or its last words if it failed.
    """

    when: str
    kind: str
    id: str
    agent: str | None
    text: str
    detail: str = ""
    state: str | None = None


def recent_events(context: Context, limit: int, kinds: tuple[str, ...] = ()) -> list[Event]:
    """Return this project's latest events, or those of some kinds, newest first. Warns if there are more."""
    # An event's time is the one that its record states, so more are read than are shown.
    records = context.read(lambda store: last_saved(store, kinds, 10 * limit))
    events = [event for record in records for event in _record_events(context, record)]
    events += _run_events(context)
    events += _session_events(context)
    if kinds:
        events = [event for event in events if event.kind in kinds]
    events.sort(key=lambda event: datetime.fromisoformat(event.when), reverse=True)
    if len(events) > limit:
        context.reporter.warn(f"These are the latest {limit:,} events. Earlier ones are left out.")
    return events[:limit]


def _record_events(context: Context, record: Record) -> list[Event]:
    """Return a workflow's entries, newest first, or the making of any other record."""
    note = record.note
    if note.type is NoteType.WORKFLOW:
        events = [
            Event(_in_local_time(entry.when), note.type.value, note.id, None, f"{note.title}: {entry.text}")
            for entry in reversed(history_of(context, record))
            if entry.when
        ]
        if events:
            return events
    agent = record.first("agent") or record.first("author")
    text = note.title
    if note.status and note.status not in _FIRST_STATUSES:
        text += f" (now {note.status})"
    return [Event(_local(record.when), note.type.value, note.id, agent, text)]


def _run_events(context: Context) -> Iterator[Event]:
    recorded = project_runs(context)
    runs = as_shown(context, recorded)
    titles = context.read(lambda store: _task_titles(store, runs))
    failures = last_words_of_each(context, [run for run in recorded if run.state == "failed"])
    for run in runs:
        detail = failures.get(run.id, run.answer)
        when = _in_local_time(run.ended or run.started)
        text = _run_text(run, titles)
        yield Event(when, "run", run.id, run.agent, text, clipped(detail, _DETAIL_CHARACTERS), run.state)
        # 0.2.0 kept no time for a prompt.
        for question, asked in zip_longest(run.approvals, run.approval_times, fillvalue=run.started):
            yield Event(_in_local_time(asked), "approval", run.id, run.agent, question)


def _session_events(context: Context) -> Iterator[Event]:
    for session in attached_sessions(context):
        state = "running" if session.alive else "ended"
        yield Event(_in_local_time(session.attached or ""), "session", session.id, session.agent, f"attached; {state}")


def _task_titles(store: Store, runs: list[Run]) -> dict[str, str]:
    """A run keeps only its task's id, so that the title of a task that has been hidden is not shown."""
    titles = {}
    for task_id in {run.task or run.reviewed for run in runs}:
        if task_id and (task := store.with_id(task_id)):
            titles[task_id] = task.note.title
    return titles


def _run_text(run: Run, titles: dict[str, str]) -> str:
    text = run.kind
    if run.reviewed:
        text = "review"
    elif run.kind == "step" and not run.task:
        text = "consultation"
    if run.interactive:
        text = f"interactive {text}"
    if subject := titles.get(run.task or run.reviewed or "") or run.request:
        text += f' "{clipped(subject, 120)}"'
    text += f": {run.state}"
    if run.state == "failed":
        text += f", exit status {run.exit_status}"
    return text


def _in_local_time(stated: str) -> str:
    return _local(timestamp_of(datetime.fromisoformat(stated)))


def _local(moment: float) -> str:
    return local_time(moment).isoformat(timespec="milliseconds")
