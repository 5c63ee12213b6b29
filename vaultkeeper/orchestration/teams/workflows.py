"""A workflow: a note with a timeline, whose steps are ordinary tasks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum

from vaultkeeper.errors import CannotWrite, ContinuumError
from vaultkeeper.index.skipped import unavailable_files
from vaultkeeper.orchestration.teams.history import Entry, local_line, new_line, read_entry
from vaultkeeper.orchestration.teams.runners import has_lost_its_runner
from vaultkeeper.orchestration.teams.teams import Role, Runner, read_team, runner_of
from vaultkeeper.store.context import Context
from vaultkeeper.store.listed_files import without_hidden_files
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import edit_record, link_to, writing
from vaultkeeper.vault import names
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.link_targets import Target, read_target, target_of
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.writer import Written
from vaultkeeper.work.assignments import assignment
from vaultkeeper.work.board import CLOSED, Board
from vaultkeeper.work.tasks import create_task

SECTIONS = ("Goal", "Packet", "Steps", "Timeline")
_ENDED = ("completed", "cancelled")
_LINK = re.compile(r"\[\[.*?\]\]")


class Mode(StrEnum):
    """How a workflow's steps follow each other."""

    TEAM = "team"
    DIRECT = "direct"
    CHECKPOINT = "checkpoint"
    SUPERVISOR = "supervisor"
    LANES = "lanes"


@dataclass(frozen=True)
class Planned:
    """A step to make. `after` holds positions of earlier ones; `paths` bound its lane, if it gets one."""

    role: str
    who: str
    title: str
    description: str
    edits: bool
    after: Sequence[int] = ()
    paths: Sequence[str] = ()


@dataclass(frozen=True)
class Step:
    """A step's task. Where its latest `run` was on this machine, `result` is what that answered.

    `failure` holds the last words of a run that failed, and `review` what a supervisor said of it in the `review_run`.
    `who` is empty once the role has left the team. `missing` says that it is neither an agent nor a provider here.
    `changed` names the files that it changed on this machine, and `hidden_changes` counts those kept from the caller.
    """

    task: str
    title: str
    role: str
    who: str
    edits: bool
    status: str
    paths: list[str]
    blocked_by: list[str]
    result: str = ""
    run: str | None = None
    failure: str = ""
    review: str = ""
    review_run: str | None = None
    missing: bool = False
    changed: list[str] = field(default_factory=list)
    hidden_changes: int = 0

    @property
    def label(self) -> str:
        """What the timeline calls it."""
        return f"{self.role} ({self.task})"


@dataclass(frozen=True)
class Workflow(Note):
    """`status` is planned, running, waiting, stopped, completed or cancelled. `paths` are what its steps may change.

    `history` is the `timeline` with each line's time apart from its text. `killed` says that the process which ran
    it here ended with no chance to clear up.
    """

    goal: str
    mode: str
    task: str | None
    planner: str | None
    paths: list[str]
    packet: str
    steps: list[Step] = field(default_factory=list)
    timeline: list[str] = field(default_factory=list)
    history: list[Entry] = field(default_factory=list)
    team: str | None = None
    killed: bool = False

    @property
    def unfinished(self) -> list[Step]:
        """The steps that are neither completed nor cancelled."""
        return [step for step in self.steps if step.status not in CLOSED]


@contextmanager
def all_or_nothing(context: Context, *texts: str) -> Iterator[None]:
    """Check new texts, and take back every write if the block fails."""
    writes: list[Written] = []
    with writing(context, *texts):
        pass  # the lock is not kept: the block may run git, whose hooks may run Continuum
    try:
        with context.writer.recording(writes):
            yield
    except BaseException:
        for vault, path, old, new in reversed(writes):
            with suppress(ContinuumError):
                context.writer.receive(vault, path, new, old)
        raise


def create_workflow(
    context: Context, goal: str, steps: Sequence[Planned], properties: Mapping[str, NewValue], opening: str
) -> Workflow:
    """Write a task for the goal, one under it for each step, and the workflow. The caller is in `all_or_nothing`."""
    with writing(context) as (vault, place):
        title, made = names.title_for(goal), list[Note]()
        parent = create_task(context, title, {"kind": "epic", "description": goal})
        for step in steps:
            own: dict[str, NewValue] = {"role": step.role, "edits": step.edits or None, "paths": list(step.paths)}
            if "team" in properties:
                own["planned_for"] = step.who
            blockers = [made[at].path for at in step.after]
            made.append(
                create_task(
                    context,
                    redacted(step.title),
                    {
                        "kind": "chore",
                        "description": redacted(step.description),
                        "assignee": step.who,
                        "parent": parent.path,
                        "blocked_by": blockers,
                    },
                    own,
                )
            )
        body = Body(b"", 0, SECTIONS)
        body.set_text("Goal", goal)
        body.append("Steps", [f"{number}. {link_to(task)}" for number, task in enumerate(made, 1)])
        body.append("Timeline", [new_line(opening)])
        header = {"status": "planned", "project": place.project, "task": link_to(parent), **properties}
        note = context.writer.create_record(
            vault, NoteType.WORKFLOW, title, header, body.to_bytes().decode(), by=context.settings
        )
        return workflow_named(context, note.path)


def note_event(
    context: Context, workflow: Workflow, text: str, changes: Mapping[str, NewValue] | None = None, *, packet: str = ""
) -> Workflow:
    """Add a line to the timeline, and change some properties with it."""

    def change(body: Body) -> None:
        body.append("Timeline", [new_line(text)])
        if packet:
            body.set_text("Packet", "\n".join(f"> {line}".rstrip() for line in redacted(packet).split("\n")))

    with writing(context, set_up=False):
        record = context.read(lambda store: store.find(workflow.id, NoteType.WORKFLOW), before_write=True)
        return workflow_named(context, edit_record(context, record, None, changes, change, SECTIONS).path)


def store_staff(context: Context, workflow: Workflow) -> None:
    """Write into its unfinished steps' tasks what has changed in a workflow's team."""
    with writing(context, set_up=False):
        for step in workflow_named(context, workflow.id).unfinished:
            task = task_to_change(context, step.task)
            assignee = task.first("assignee") or ""
            if caseless(assignee) == caseless(step.who) and task.flag("edits") == step.edits:
                continue
            staffed = assignment(step.who, context.settings.user)
            edit_record(context, task, None, {**staffed, "planned_for": step.who or None, "edits": step.edits or None})
            note_event(context, workflow, f"{step.label} is for {step.who or 'nobody'}, as its team now says.")


def history_of(context: Context, workflow: Record) -> list[Entry]:
    """Return the entries of a workflow's timeline, oldest first."""
    timeline = workflow.body(SECTIONS).text("Timeline")
    lines = without_hidden_files(context.settings, context.place(), workflow.note, timeline).splitlines()
    return [read_entry(line[2:]) for line in lines if line.startswith("- ")]


def workflow_named(context: Context, reference: str) -> Workflow:
    """Find a workflow by whatever a user calls it. Raises NotFound and Ambiguous."""

    def find(store: Store) -> Workflow:
        return _workflow(context, store, Board(store), store.find(reference, NoteType.WORKFLOW))

    return context.read(find, before_write=True)


def whole_workflow(context: Context, workflow_id: str) -> Workflow:
    """Read a workflow in order to run it. Raises NotFound.

    Raises CannotWrite while its note or a step's is only in the cloud or held open, which would pass for a deletion.
    """

    def find(store: Store) -> Workflow:
        _refuse_if_unavailable(store, [read_target(workflow_id)])
        record = store.find(workflow_id, NoteType.WORKFLOW)
        links = _LINK.findall(record.body(SECTIONS).text("Steps"))
        _refuse_if_unavailable(store, [read_target(link) for link in links])
        return _workflow(context, store, Board(store), record)

    return context.read(find, before_write=True)


def _refuse_if_unavailable(store: Store, wanted: list[Target]) -> None:
    for path, reason in unavailable_files(store.snapshot_of(store.vault), store.vault.own or ""):
        missing = target_of(path)
        for target in wanted:
            if caseless(target.text) == caseless(missing.text):
                raise CannotWrite(f"{target.text} cannot be read, since {reason}.", "Try again once it is back.")


def list_workflows(context: Context) -> list[Workflow]:
    """Return this project's workflows, newest first."""

    def find(store: Store) -> list[Workflow]:
        records = store.records(NoteType.WORKFLOW)
        ours = [record for record in reversed(records) if belongs(record.note.project, store.place.project)]
        if not ours:
            return []
        board = Board(store)
        return [_workflow(context, store, board, record) for record in ours]

    return context.read(find)


def _workflow(context: Context, store: Store, board: Board, record: Record) -> Workflow:
    body = record.body(SECTIONS)
    note = record.note
    team = next(iter(store.linked(record, "team", NoteType.TEAM)), None)
    roles = []
    if team and note.status not in _ENDED:
        roles = read_team(context.settings, team).roles
    steps = []
    for line in body.text("Steps").splitlines():
        link = _LINK.search(line)
        if link and (task := store.resolve(link[0], NoteType.TASK, source=record)):
            steps.append(_following_team(context, _step(board, task), task, roles))
    goal_task = next(iter(store.linked(record, "task", NoteType.TASK)), None)
    history = history_of(context, record)
    killed = note.status == "running" and has_lost_its_runner(context.settings, note.id)
    return Workflow(
        **vars(replace(note, status=_status_now(note, goal_task, steps, killed))),
        goal=body.text("Goal") or note.title,
        mode=(record.first("mode") or Mode.TEAM).lower(),
        task=goal_task.note.id if goal_task else record.link_text("task"),
        planner=record.first("planner"),
        paths=record.properties.get("paths", []),
        packet="\n".join(line[2:] for line in body.text("Packet").splitlines()),
        steps=steps,
        timeline=[local_line(entry) for entry in history],
        history=history,
        team=team.note.id if team else None,
        killed=killed,
    )


def _status_now(note: Note, goal_task: Record | None, steps: list[Step], killed: bool) -> str | None:
    """The note may be behind: its runner may have been killed, or its tasks cancelled on the board."""
    if note.status in _ENDED:
        return note.status
    if goal_task and goal_task.note.status == "cancelled":
        return "cancelled"
    if note.status == "running" and not killed:
        return "running"
    statuses = {step.status for step in steps}
    if statuses <= set(CLOSED) and statuses != {"completed"}:
        return "cancelled"
    if killed:
        return "stopped"
    return note.status


def _following_team(context: Context, step: Step, task: Record, roles: list[Role]) -> Step:
    """A step that is still to run is for whoever has its role now, if anyone, unless its task was assigned by hand."""
    matching = [role for role in roles if caseless(role.name) == caseless(step.role)]
    if not roles or len(matching) > 1 or step.status in (*CLOSED, "in_progress"):
        return step
    if planned_for := task.first("planned_for"):
        follows = caseless(planned_for) == caseless(step.who)
    else:  # 0.2.0 did not record it
        follows = runner_of(context.settings, step.who) is Runner.MISSING
    if not follows:
        return step
    if not matching:
        return replace(step, who="")
    return replace(step, who=matching[0].who, edits=matching[0].edits)


def _step(board: Board, task: Record) -> Step:
    card = board.cards[task.indexed.doc]
    return Step(
        task=card.id,
        title=card.title,
        role=task.first("role") or "step",
        who=card.assignee or "",
        edits=task.flag("edits"),
        status=card.status,
        paths=task.properties.get("paths", []),
        blocked_by=[each.id for each in board.prerequisites(card)],
    )


def task_to_change(context: Context, reference: str) -> Record:
    """Find a task that is about to be changed. Raises NotFound and Ambiguous."""
    return context.read(lambda store: store.find(reference, NoteType.TASK), before_write=True)
