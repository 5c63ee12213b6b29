"""From a goal to a workflow: by a team's roles, or by a planner whose plan is checked."""

import json
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.environments.changed_files import ChangedFiles
from vaultkeeper.environments.project_files import audience_of_caller
from vaultkeeper.errors import InvalidInput, WorkflowFailed, WorkflowStopped
from vaultkeeper.memory.code_refs import project_path
from vaultkeeper.memory.model_text import plain
from vaultkeeper.orchestration.runs.launch import Launch
from vaultkeeper.orchestration.runs.records import last_words
from vaultkeeper.orchestration.teams.consultation import consult
from vaultkeeper.orchestration.teams.copies import start_of_only_run
from vaultkeeper.orchestration.teams.teams import Runner, Team, route, runner_of, set_team, team_named
from vaultkeeper.orchestration.teams.workflows import (
    Mode,
    Planned,
    Workflow,
    all_or_nothing,
    create_workflow,
    list_workflows,
    note_event,
    store_staff,
)
from vaultkeeper.store.context import Context
from vaultkeeper.store.writing import link_to, one_line
from vaultkeeper.system import git
from vaultkeeper.system.work_tree import is_within
from vaultkeeper.vault import names, quoting
from vaultkeeper.vault.new_text import check_new_text
from vaultkeeper.vault.note import Scope
from vaultkeeper.vault.text import clipped

_MOST_STEPS = 12
_MOST_PATHS = 100
_GOAL_CHARACTERS = 5000
_DELEGATING = (Mode.DIRECT, Mode.CHECKPOINT, Mode.SUPERVISOR)
_FORM = (
    f'Answer with only JSON, of at most {_MOST_STEPS} steps: {{"steps": [{{"title": a few words, "detail": what to do, '
    '"files": [the paths that it changes], "after": [the numbers, from 1, of the steps that it needs]}]}. '
    "Change nothing yourself."
)
_FIELDS = {
    "title": {"type": "string"},
    "detail": {"type": "string"},
    "files": {"type": "array", "items": {"type": "string"}},
    "after": {"type": "array", "items": {"type": "integer"}},
}
_STEP = {"type": "object", "properties": _FIELDS, "required": list(_FIELDS)}
_SCHEMA = {"type": "object", "properties": {"steps": {"type": "array", "items": _STEP}}, "required": ["steps"]}


def allowed_paths(context: Context, typed: Sequence[str]) -> list[str]:
    """Return files and folders from the project's root. Raises InvalidInput."""
    typed = [typed] if isinstance(typed, str) else typed
    if len(typed) > _MOST_PATHS or not all(path.strip() for path in typed):
        raise InvalidInput(
            f"Give at most {_MOST_PATHS} paths, none of them empty.", "A folder covers all that is under it."
        )
    if glob := next((path for path in typed if re.search(r"[*?]", path)), None):
        raise InvalidInput(f"{glob} is a glob.", "Name the files, or the folder that holds them.")
    place = context.place()
    return list(dict.fromkeys(project_path(place, context.start, path) for path in typed))


def checked_goal(goal: str) -> str:
    """Raises InvalidInput and SecretRefused."""
    one_line(goal, "The goal", most=_GOAL_CHARACTERS)
    check_new_text(goal.encode(errors="replace"))
    return goal.strip()


def team_steps(context: Context, team: str, goal: str) -> list[Planned]:
    """Return a step for each role that the goal needs. Raises InvalidInput if it needs none."""
    routed, title = route(context, checked_goal(goal), team), names.title_for(goal)
    if not (roles := [role for role in routed.roles if role.runs]):
        raise InvalidInput(f"No role of {routed.team} is for a goal of the kind {routed.kind}.")
    return [
        Planned(
            role.name, role.who, f"{role.name.capitalize()}: {title}", role.duty, role.edits, [at - 1] if at else []
        )
        for at, role in enumerate(roles)
    ]


def plan_for_team(context: Context, team: str, goal: str, allow: Sequence[str]) -> Workflow:
    """Write the tasks and the workflow. Nothing runs."""
    steps, paths, note = team_steps(context, team, goal), allowed_paths(context, allow), team_named(context, team)
    with all_or_nothing(context, goal):
        properties = {"mode": Mode.TEAM.value, "team": link_to(note), "paths": paths}
        return create_workflow(context, goal.strip(), steps, properties, f"Planned for the team {note.title}.")


def edit_team(context: Context, team: str, body: str, expect: str | None) -> Team:
    """Replace a team's text, and give the unfinished steps of its plans to those whom it now names."""
    edited = set_team(context, team, body, expect)
    for workflow in list_workflows(context):
        if workflow.team == edited.id:
            store_staff(context, workflow)
    return edited


def instruct(context: Context, planner: str, executor: str, mode: str, scope: Sequence[str], goal: str) -> Workflow:
    """Write a task graph and the executor's packet. Raises WorkflowFailed, writing nothing, if the plan is unsound."""
    if mode not in _DELEGATING:
        raise InvalidInput(f"{mode!r} is not a mode.", f"Use one of: {', '.join(_DELEGATING)}.")
    goal, planner, executor = (
        checked_goal(goal),
        one_line(planner, "The planner", most=100),
        one_line(executor, "The executor", most=100),
    )
    if not (paths := allowed_paths(context, scope)):
        raise InvalidInput("Say what the executor may change.", Advice("Add ", Argument("scope", "PATH"), "."))
    context.destination(Scope.PROJECT)
    if runner_of(context.settings, planner) is Runner.MISSING:
        steps = [Planned("execute", executor, f"Execute: {names.title_for(goal)}", goal, True)]
        origin = (
            f"No plan was made: {planner} is only a label here, not an installed agent or a provider. The one step "
            "is the goal."
        )
        context.reporter.warn(origin)
    else:
        steps, origin = _planned_by(context, planner, executor, goal, paths), f"Planned by {planner}."
    with all_or_nothing(context, goal):
        workflow = create_workflow(context, goal, steps, {"mode": mode, "planner": planner, "paths": paths}, origin)
        return note_event(
            context, workflow, f"The packet for {executor} is ready.", packet=_packet(workflow, executor, origin)
        )


def _planned_by(context: Context, planner: str, executor: str, goal: str, scope: list[str]) -> list[Planned]:
    request, fault = (
        f"Plan this work for another agent.\n\nGoal: {goal}\n\nIt may change only: {', '.join(scope)}\n\n{_FORM}",
        "",
    )
    for _ in range(2):
        again = f"\n\nYour last plan was refused: {fault}." if fault else ""
        asked = Launch(planner, "step", request + again, "compact")
        place = context.place()
        since = git.bookmark(place.checkout)
        start = partial(start_of_only_run, context, since)
        run, changed = consult(context, asked, shown=scope, start=start, schema=_SCHEMA)
        if changed:
            files = ChangedFiles(place, context.settings.state, since=since, tip=None, worktree=place.checkout)
            listed = files.names(changed, audience_of_caller(context.settings)).in_words()
            raise WorkflowStopped(f"These files changed while {planner} was only to plan, and are left so: {listed}.")
        if run.exit_status:
            raise WorkflowFailed(
                f"{planner} failed, so nothing was made. {clipped(last_words(context, run), 300)}",
                f"See `continuum logs {run.id}`.",
            )
        try:
            return _checked(_steps_in(run.answer), executor, scope)
        except ValueError as error:
            fault = str(error)
    raise WorkflowFailed(
        f"The plan of {planner} was refused twice, so nothing was made: {fault}.", f"See `continuum logs {run.id}`."
    )


def _steps_in(answer: str) -> list[Any]:
    for start in re.finditer(r'\{\s*"', answer):
        with suppress(ValueError, RecursionError):
            if isinstance(steps := json.JSONDecoder().raw_decode(answer, start.start())[0].get("steps"), list):
                return steps
    raise ValueError('it is not JSON with a list of "steps"')


def _checked(steps: list[Any], executor: str, scope: list[str]) -> list[Planned]:
    """Return the steps in an order in which they can be done. Raises ValueError, which says what is wrong."""
    if not 0 < len(steps) <= _MOST_STEPS:
        raise ValueError(f"it needs from 1 to {_MOST_STEPS} steps")
    needs, files = {}, {}
    for number, step in enumerate(steps, 1):
        if not _has_title(step):
            raise ValueError(f"step {number} has no title")
        needs[number] = _needs_of(step, number, len(steps))
        files[number] = _files_of(step, number, scope)
    order = _order_of(needs)
    planned = []
    for number in order:
        step = steps[number - 1]
        title = plain(clipped(step["title"], 120))
        detail = plain(clipped(str(step.get("detail") or ""), 1000))
        after = [order.index(each) for each in needs[number]]
        planned.append(Planned("execute", executor, title, detail, True, after, files[number][:_MOST_PATHS]))
    return planned


def _has_title(step: object) -> bool:
    return isinstance(step, dict) and isinstance(step.get("title"), str) and bool(step["title"].strip())


def _needs_of(step: dict[str, Any], number: int, count: int) -> list[int]:
    """Return the numbers of the steps that one comes after. Raises ValueError."""
    needs = step.get("after") or []
    if not isinstance(needs, list) or not all(type(each) is int and 0 < each <= count for each in needs):
        raise ValueError(f"step {number} comes after a step that is not there")
    return needs


def _files_of(step: dict[str, Any], number: int, scope: list[str]) -> list[str]:
    """Return the paths that a step changes. Raises ValueError if one is outside the scope."""
    listed = step.get("files") or []
    if not isinstance(listed, list):
        listed = [listed]
    paths = [posixpath.normpath(str(path).replace("\\", "/")) for path in listed]
    for path in paths:
        if path.startswith("/") or ".." in path.split("/") or not path.isprintable() or not is_within(path, scope):
            raise ValueError(f"step {number} changes {clipped(path, 100)}, which is outside the scope")
    return paths


def _order_of(needs: dict[int, list[int]]) -> list[int]:
    """Return the steps' numbers in the planner's own order if that works, else in one that does. Raises ValueError."""
    if all(each < number for number in needs for each in needs[number]):
        return list(needs)
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        raise ValueError("its steps wait for each other in a cycle") from None


def _packet(workflow: Workflow, executor: str, origin: str) -> str:
    between = {
        Mode.CHECKPOINT.value: "Stop after each step, until the user approves it.",
        Mode.SUPERVISOR.value: f"Stop after each step, until {quoting.mark(workflow.planner)} has reviewed it.",
    }
    steps = []
    for number, step in enumerate(workflow.steps, 1):
        line = f"{number}. {step.task} {quoting.title(step.title)}"
        if step.blocked_by:
            line += f" (after {quoting.one_line(', '.join(step.blocked_by))})"
        steps.append(line)
    return "\n".join(
        [
            f"Packet for {executor}. {origin}",
            f"Goal: {quoting.short_line(workflow.goal, 1500)}",
            f"Change only: {quoting.short_line(', '.join(workflow.paths), 600)}",
            *steps,
            between.get(workflow.mode, "Do the steps in order."),
            "Read a step with `continuum task get ID`, and finish it with `continuum task complete ID --summary TEXT`.",
        ]
    )
