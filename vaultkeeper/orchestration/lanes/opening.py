"""Making lanes: one for a task, or several for a goal."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.environments import places
from vaultkeeper.errors import Blocked, Claimed, Cycle, InvalidInput, NotFound
from vaultkeeper.hosts.adapters import adapters
from vaultkeeper.orchestration.lanes.checkouts import Checkouts
from vaultkeeper.orchestration.lanes.copies import open_lane_work
from vaultkeeper.orchestration.lanes.lanes import (
    Lane,
    branch_of,
    claims_of,
    is_own_run,
    lane_named,
    lane_paths,
    list_lanes,
    one_at_a_time,
    worktree_of,
)
from vaultkeeper.orchestration.runs.launch import as_agent
from vaultkeeper.orchestration.teams.planning import allowed_paths, checked_goal
from vaultkeeper.orchestration.teams.workflows import (
    Mode,
    Planned,
    Workflow,
    all_or_nothing,
    create_workflow,
    list_workflows,
    task_to_change,
    workflow_named,
)
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.writing import edit_record
from vaultkeeper.system import git
from vaultkeeper.system.files import make_private_folders
from vaultkeeper.system.work_tree import is_within
from vaultkeeper.vault import names
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.board import CLOSED
from vaultkeeper.work.claims import Terms, add_claim, held_claim

_MOST_LANES = 20


@dataclass(frozen=True)
class Schedule(Workflow):
    """A workflow whose steps are lanes."""

    lanes: list[Lane] = field(default_factory=list)


class _Wanted(NamedTuple):
    name: str
    agent: str
    paths: list[str]


def create_lane(context: Context, reference: str, typed: Sequence[str]) -> Lane:
    """Give a task a branch and a worktree, and move its claims there. Asked again, it gives the same lane."""
    paths, place = allowed_paths(context, typed), context.place()
    with one_at_a_time(context), all_or_nothing(context), _undoable(context) as made:
        task = task_to_change(context, reference)
        _refuse_unfit_task(task, place.project)
        lane = next(iter(list_lanes(context, [task.note.id])), None)
        if lane and paths and is_own_run(context, lane):
            raise Blocked("The agent that works in a lane does not widen it.", "Ask the user to.")
        agent = task.first("assignee")
        if lane and lane.worktree:
            folder = lane.worktree
        else:
            claims = [held_claim(context, claim.path, force=False)[0] for claim, _ in claims_of(context, task)]
            folder = _open(context, task, made)
            if claims:
                move_claims(context, task, folder)
                agent = claims[0].agent
        if paths:
            holder = as_agent(replace(context, start=folder), agent or context.settings.acting)
            add_claim(holder, paths, Terms(redacted(task.note.title), task=task.note))
        bounds = list(dict.fromkeys([*lane.paths, *paths])) if lane else lane_paths(context, task)
        edit_record(context, task, None, {"paths": bounds})
    return lane_named(context, task.note.id)


def _refuse_unfit_task(task: Record, project: str | None) -> None:
    if not belongs(task.note.project, project):
        raise InvalidInput(f"{task.note.id} belongs to the project {task.note.project}.", "Run this there.")
    if task.note.status in CLOSED:
        raise Blocked(f"{task.note.id} is {task.note.status}.", "Reopen it first.")


def move_claims(context: Context, task: Record, folder: Path, agent: str | None = None) -> None:
    """Make a task's claims those of a workspace and, if given, of another agent."""
    with context.writer.locked():
        for _, record in claims_of(context, task):
            workspace = places.locate(context.settings, folder).workspace
            changes = {"workspace": workspace, "session": None, "subagent": None}
            edit_record(context, record, None, changes | ({"agent": agent} if agent else {}))


def schedule(context: Context, goal: str, lanes: Sequence[str], depends_on: Sequence[str]) -> Schedule:
    """Make a task, claim, branch, worktree and packet for each lane, or nothing. Raises Claimed and Cycle."""
    goal, wanted = checked_goal(goal), _read_lanes(context, lanes)
    needs = _read_dependencies(wanted, depends_on)
    Checkouts(context.place().root)
    known = {each.name for each in adapters(context.settings)}
    for agent in sorted({lane.agent for lane in wanted.values() if lane.agent.lower() not in known}):
        context.reporter.warn(f"{agent!r} is none of the agents that can be run: {', '.join(sorted(known))}.")
    order = list(needs)
    steps = [
        Planned(
            name,
            wanted[name].agent,
            f"{name}: {names.title_for(goal)}",
            _packet(goal, wanted[name], needs[name]),
            True,
            [order.index(each) for each in needs[name]],
            wanted[name].paths,
        )
        for name in order
    ]
    with one_at_a_time(context), all_or_nothing(context, goal), _undoable(context) as made:
        workflow = create_workflow(
            context, goal, steps, {"mode": Mode.LANES.value}, f"Scheduled in the lanes {', '.join(order)}."
        )
        for step in workflow.steps:
            task = task_to_change(context, step.task)
            holder = as_agent(replace(context, start=_open(context, task, made)), step.who)
            add_claim(holder, step.paths, Terms(redacted(task.note.title), task=task.note))
    return schedule_named(context, workflow.id)


def schedule_named(context: Context, reference: str | None) -> Schedule:
    """Return a schedule, by default the newest. Raises NotFound."""
    found = [workflow_named(context, reference)] if reference else list_workflows(context)
    if not (found := [each for each in found if each.mode == Mode.LANES]):
        raise NotFound("There is no such schedule.", "`continuum worktree schedules` lists them.")
    return _with_lanes(context, found[0])


def list_schedules(context: Context) -> list[Schedule]:
    """Return this project's schedules, newest first."""
    return [_with_lanes(context, each) for each in list_workflows(context) if each.mode == Mode.LANES]


def _with_lanes(context: Context, workflow: Workflow) -> Schedule:
    return Schedule(**vars(workflow), lanes=list_lanes(context, [step.task for step in workflow.steps]))


def _open(context: Context, task: Record, made: list[tuple[Path, str | None]]) -> Path:
    place = context.place()
    checkouts, branch, folder = Checkouts(place.root), branch_of(task.note), worktree_of(context, place, task.note)
    base = (task.first("base") if checkouts.tip(branch) else None) or git.branch(place.checkout)
    if not base or not (start := checkouts.tip(base)):
        raise InvalidInput("A lane starts from a branch that has a commit.", "Commit something, or switch to a branch.")
    make_private_folders(folder.parents[1], folder.parent)
    changes: dict[str, NewValue] = {"branch": branch, "base": base}
    if checkouts.tip(branch):
        made.append((folder, None))
        # Forced once, in case git still lists a worktree whose folder was deleted by hand.
        checkouts.run("worktree", "add", "--quiet", "--force", str(folder), branch)
    else:
        made.append((folder, branch))
        checkouts.run("worktree", "add", "--quiet", "-b", branch, str(folder), start)
        changes |= {"start": start, "test": None, "review": None, "merged": None}
    open_lane_work(context, checkouts, folder, base, branch)
    edit_record(context, task, None, changes)
    return folder


@contextmanager
def _undoable(context: Context) -> Iterator[list[tuple[Path, str | None]]]:
    """Give a list for each worktree and new branch, which are removed again if the block fails."""
    made: list[tuple[Path, str | None]] = []
    try:
        yield made
    except BaseException:
        for folder, branch in made:
            checkouts = Checkouts(context.place().root)
            if branch:
                checkouts.attempt("worktree", "remove", "--force", str(folder))
                checkouts.attempt("branch", "-D", branch)
            else:
                checkouts.attempt("worktree", "remove", str(folder))
        raise


def _read_lanes(context: Context, typed: Sequence[str]) -> dict[str, _Wanted]:
    if not 0 < len(typed) <= _MOST_LANES:
        raise InvalidInput(f"A schedule takes from 1 to {_MOST_LANES} lanes.")
    wanted: dict[str, _Wanted] = {}
    for text in typed:
        lane = _read_lane(context, text, wanted.keys())
        wanted[lane.name] = lane
    for one, other in combinations(wanted.values(), 2):
        if shared := _paths_within(one, other) or _paths_within(other, one):
            raise Claimed(f"The lanes {one.name} and {other.name} overlap at {shared[0]}, so nothing was made.")
    return wanted


def _read_lane(context: Context, text: str, taken: Collection[str]) -> _Wanted:
    """Read `NAME:AGENT:PATH,PATH`. Raises InvalidInput."""
    name, _, rest = text.partition(":")
    agent, _, listed = rest.partition(":")
    name, agent = name.strip(), agent.strip()
    paths = [path.strip() for path in listed.split(",") if path.strip()]
    is_complete = bool(name and agent and paths)
    if not is_complete or name in taken or not (name + agent).isprintable() or len(name + agent) > 100:
        raise InvalidInput(
            f"{text!r} is not a lane with a name of its own.", "Write it like api:codex:src/api,tests/api."
        )
    return _Wanted(name, agent, allowed_paths(context, paths))


def _paths_within(lane: _Wanted, other: _Wanted) -> list[str]:
    """Return those of a lane's paths that lie in another's, in any letter case."""
    bounds = [caseless(path) for path in other.paths]
    return [path for path in lane.paths if is_within(caseless(path), bounds)]


def _read_dependencies(wanted: dict[str, _Wanted], typed: Sequence[str]) -> dict[str, list[str]]:
    """Return what each lane needs, with every lane after those."""
    needs: dict[str, list[str]] = {name: [] for name in wanted}
    for text in typed:
        lane, _, needed = (part.strip() for part in text.partition(":"))
        if lane not in wanted or needed not in wanted:
            raise InvalidInput(f"{text!r} does not name two lanes.", "Write it like ui:api, where ui depends on api.")
        needs[lane].append(needed)
    try:
        return {name: needs[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        raise Cycle(
            f"The lanes depend on each other in a cycle ({', '.join(error.args[1])}), so nothing was made."
        ) from None


def _packet(goal: str, lane: _Wanted, needs: list[str]) -> str:
    after = (
        f" It is merged only after {', '.join(needs)}; bring that work in from the base branch once it is there."
        if needs
        else ""
    )
    return (
        f"{goal}\n\nThis is the lane {lane.name}, for {lane.agent}, in a worktree of its own. Change only "
        f"{', '.join(lane.paths)}, "
        f"and commit there. Merging needs that commit tested and approved.{after}"
    )
