"""Carrying out a workflow's steps in order, and stopping at the first that fails or strays."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import (
    CannotWrite,
    ContinuumError,
    InvalidInput,
    NoteChanged,
    NotFound,
    WorkflowFailed,
    WorkflowStopped,
)
from vaultkeeper.orchestration.runs.launch import Launch, as_agent
from vaultkeeper.orchestration.runs.records import Run, as_shown
from vaultkeeper.orchestration.teams.attempts import Attempts, attempts_file
from vaultkeeper.orchestration.teams.consultation import Consulted, consult
from vaultkeeper.orchestration.teams.ignored_files import ignored_among
from vaultkeeper.orchestration.teams.planning import allowed_paths, plan_for_team, team_steps
from vaultkeeper.orchestration.teams.results import with_results
from vaultkeeper.orchestration.teams.runners import as_only_runner, has_lost_its_runner
from vaultkeeper.orchestration.teams.stopping import Watch, clear_up, halt_step
from vaultkeeper.orchestration.teams.teams import Runner, runner_of
from vaultkeeper.orchestration.teams.workflows import (
    Mode,
    Planned,
    Step,
    Workflow,
    list_workflows,
    note_event,
    store_staff,
    whole_workflow,
    workflow_named,
)
from vaultkeeper.reporting import counted, some_of
from vaultkeeper.store.context import Context
from vaultkeeper.system.children import ended_by_signals
from vaultkeeper.system.work_tree import is_within
from vaultkeeper.vault import quoting
from vaultkeeper.vault.answers import HIDDEN
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.work.claim_overlaps import Overlap, find_overlaps, refusal
from vaultkeeper.work.holders import is_of_another_live_session
from vaultkeeper.work.task_claims import claim_for_task
from vaultkeeper.work.tasks import update_task

_RESULTS_BYTES = 6000
_DIFF_CHARACTERS = 10_000
_APPROVAL = re.compile(r"(?i)\W*(?:verdict\W*)?approved?\b(?![*_ ]*[?/]|\W*(?:or reject|not\b|false\b|no\b(?! \w)))")


class _StoppedOverFiles(Exception):
    """Why a step stops: as `told` to the caller, with the files' names, and as `noted`, with their number."""

    def __init__(self, told: ContinuumError, noted: str) -> None:
        self.told, self.noted = told, noted


def _stop_over(
    attempts: Attempts, paths: list[str], why: Callable[[str], str], kind: type[ContinuumError] = WorkflowStopped
) -> _StoppedOverFiles:
    return _StoppedOverFiles(kind(why(attempts.in_words(paths) or "nothing")), why(_count(paths)))


def _count(paths: list[str]) -> str:
    """Return what a note says of some files. It names none, since one may be hidden later."""
    if not paths:
        return "nothing"
    return counted(len(paths), "file")


def run_team(context: Context, team: str, goal: str, allow: Sequence[str]) -> Workflow:
    """Plan and execute. If it could not be executed, nothing is written."""
    _refuse_if_unready(context, team_steps(context, team, goal), allowed_paths(context, allow))
    return execute(context, plan_for_team(context, team, goal, allow).id, ())


def execute(context: Context, reference: str, allow: Sequence[str], expect: str | None = None) -> Workflow:
    """Run the steps that are not finished; at a checkpoint, just one. Raises WorkflowStopped and WorkflowFailed."""
    workflow_id = workflow_named(context, reference).id
    was_killed = has_lost_its_runner(context.settings, workflow_id)
    with ended_by_signals(), as_only_runner(context.settings, workflow_id):
        workflow = whole_workflow(context, workflow_id)
        has_changed = expect and not workflow.hash.startswith(expect)
        if was_killed:
            workflow = clear_up(context, workflow_id)
        if has_changed:
            raise NoteChanged(f"{workflow.id} has changed since it was read.", "Look at it again.")
        _refuse_if_not_for_here(context, workflow)
        _refuse_if_cancelled(workflow)
        workflow = _start(context, workflow, allow)
        # The steps are read again after each, since the board may have changed in the meantime.
        taken = set()
        while step := next((each for each in workflow.unfinished if each.task not in taken), None):
            taken.add(step.task)
            workflow = _whole_or_stopped(context, _take_step(context, workflow, step))
            if _waits_for_user(context, workflow) and workflow.unfinished:
                said = f"Waiting for approval of {step.label}. Next: {workflow.unfinished[0].label}."
                return with_results(context, note_event(context, workflow, said, {"status": "waiting"}))
        return with_results(context, _finish(context, workflow))


def _whole_or_stopped(context: Context, workflow: Workflow) -> Workflow:
    try:
        return whole_workflow(context, workflow.id)
    except CannotWrite as error:
        note_event(context, workflow, f"Stopped: {error.message}", {"status": "stopped"})
        raise


def _refuse_if_cancelled(workflow: Workflow) -> None:
    if workflow.status == "cancelled" or not workflow.steps:
        raise WorkflowStopped(f"{workflow.id} is cancelled, so nothing was run.", "Plan the goal again.")


def _finish(context: Context, workflow: Workflow) -> Workflow:
    if reopened := [step.label for step in workflow.unfinished]:
        return note_event(context, workflow, f"Stopped, since {some_of(reopened)} was reopened.", {"status": "stopped"})
    if workflow.status in ("completed", "cancelled"):
        return workflow
    if workflow.task:
        with suppress(NotFound):
            update_task(context, workflow.task, {"status": "completed"})
    said = "Completed."
    if left_out := [step.label for step in workflow.steps if step.status == "cancelled"]:
        said = f"Completed without what was cancelled: {some_of(left_out)}."
    return note_event(context, workflow, said, {"status": "completed"})


def _refuse_if_not_for_here(context: Context, workflow: Workflow) -> None:
    message = f"{workflow.id} cannot be run here."
    if workflow.mode == Mode.LANES:
        raise InvalidInput(message, "Use `continuum worktree resume` for each lane.")
    if not belongs(workflow.project, context.place().project):
        raise InvalidInput(message, f"Run it in {workflow.project}.")


def _start(context: Context, workflow: Workflow, allow: Sequence[str]) -> Workflow:
    """Mark a workflow as running, with the paths that it may change, unless it has no step left."""
    # The note may have come from anyone, so its paths are checked again.
    stated = allowed_paths(replace(context, start=context.place().checkout), workflow.paths)
    paths = list(dict.fromkeys(stated + allowed_paths(context, allow)))
    steps = workflow.unfinished
    if not steps:
        return workflow
    _refuse_if_unready(context, steps, paths)
    store_staff(context, workflow)
    if workflow.status == "waiting":
        said = "Approved; carrying on."
    else:
        said = f"Started. May change: {', '.join(paths) or 'nothing'}."
    return note_event(context, workflow, said, {"status": "running", "paths": paths})


def _waits_for_user(context: Context, workflow: Workflow) -> bool:
    """A supervisor that is only a label leaves the reviewing to the user."""
    unsupervised = runner_of(context.settings, workflow.planner or "") is Runner.MISSING
    return workflow.mode == Mode.CHECKPOINT or (workflow.mode == Mode.SUPERVISOR and unsupervised)


def _refuse_if_unready(context: Context, steps: Sequence[Step | Planned], paths: list[str]) -> None:
    for step in steps:
        if not step.who:
            raise NotFound(
                f"Nobody has the role {step.role}.", "Add it to the team, assign the step's task, or cancel the step."
            )
        if (runner := runner_of(context.settings, step.who)) is Runner.MISSING:
            raise NotFound(
                f"The role {step.role} is given to {step.who!r}, which is neither an installed agent nor a "
                "provider here.",
                "Install it, add it with `continuum providers add`, give the role to another, or cancel the step.",
            )
        if step.edits and runner is Runner.AGENT and not paths:
            raise InvalidInput(
                f"The role {step.role} edits files, and none is allowed.",
                Advice("Add ", Argument("allow", "PATH", option="--allow-file"), "."),
            )


def _take_step(context: Context, workflow: Workflow, step: Step) -> Workflow:
    edits = step.edits and runner_of(context.settings, step.who) is Runner.AGENT
    allowed = workflow.paths if edits else []
    theirs = as_agent(context, step.who)
    watch = Watch(context, workflow, step)
    try:
        attempts = _earlier_attempts(context, workflow, step, allowed)
        with context.writer.locked():
            _check_wanted(watch)
            _refuse_if_unready(context, [step], workflow.paths)
            if edits:
                _claim(context, theirs, step, [context.place().checkout / path for path in allowed])
            else:
                update_task(theirs, step.task, {"status": "in_progress"})
        context.reporter.narrate(f"{step.role}: {step.who} is at work on {step.task}.")
        attempts.begin()
        packet = _packet(theirs, workflow, step, allowed, attempts)
        asked = Launch(step.who, "step", packet, "compact", task=step.task, edit=edits, is_unwanted=watch.is_unwanted)
        files = attempts.project_files()
        done = consult(context, asked, shown=workflow.paths, start=attempts.start_of_run, files=files)
        _judge(step, done, allowed + _by_products(context, workflow), attempts, watch)
        if workflow.mode == Mode.SUPERVISOR and not _waits_for_user(context, workflow):
            _review(context, workflow, step, done.run, attempts, watch)
        outcome = f"Done by {step.who} in run {done.run.id}. Changed: {_count(attempts.changed)}."
        with context.writer.locked():
            _check_wanted(watch)
            update_task(theirs, step.task, {"status": "completed", "outcome": redacted(outcome)})
            return note_event(context, workflow, f"{step.label}: {outcome}")
    except _StoppedOverFiles as stopped:
        noted = f"{stopped.noted}. `continuum workflow show {workflow.id}` names the files where it ran"
        _stop(context, workflow, step, stopped.told, noted if attempts.changed else stopped.noted)
    except BaseException as error:
        _stop(context, workflow, step, error)


def _by_products(context: Context, workflow: Workflow) -> list[str]:
    """Return the allowed paths that git ignores. A role that edits nothing may still run tests, which write those."""
    return ignored_among(context.place().checkout, workflow.paths)


def _earlier_attempts(context: Context, workflow: Workflow, step: Step, allowed: list[str]) -> Attempts:
    """Return a step's attempts so far, having said so if the last changed what it may not."""
    attempts = Attempts(attempts_file(context.settings, workflow.id, step.task), context)
    if strays := [path for path in attempts.strays if not is_within(path, allowed)]:
        said = "Carrying on although the last attempt changed {} without leave. Continuum has not undone that."
        context.reporter.warn(said.format(attempts.in_words(strays)))
        note_event(context, workflow, said.format(_count(strays)))
    return attempts


def _check_wanted(watch: Watch) -> None:
    if watch.is_unwanted():
        raise WorkflowStopped(watch.why)


def _check_wanted_after(watch: Watch, attempts: Attempts, changed: list[str]) -> None:
    if changed and watch.is_unwanted():
        raise _stop_over(attempts, changed, lambda files: f"{watch.why}, after the step had changed {files}")
    _check_wanted(watch)


def _claim(context: Context, theirs: Context, step: Step, paths: list[Path]) -> None:
    """The step has no session yet, so the claims of its agent's other sessions and steps would pass for its own."""
    with context.writer.locked():
        running = (each for each in list_workflows(context) if each.status == "running" and each.mode != Mode.LANES)
        other_steps = {other.task for each in running for other in each.steps} - {step.task}

        def is_at_work(found: Overlap) -> bool:
            return found.claim.task in other_steps or is_of_another_live_session(found.record, context.settings)

        overlaps = find_overlaps(theirs, theirs.place(), paths)[1]
        if in_the_way := [found for found in overlaps if found.claim.active and is_at_work(found)]:
            raise refusal(in_the_way, theirs)
        claim_for_task(theirs, step.task, paths, ttl=None, takeover=None, expect=None)


def _judge(step: Step, done: Consulted, allowed: list[str], attempts: Attempts, watch: Watch) -> None:
    run, changed = done
    strays = [path for path in changed if not is_within(path, allowed)]
    attempts.add(changed, strays)
    _check_wanted_after(watch, attempts, changed)
    if strays:
        told = f"these files changed and were not allowed to: {attempts.in_words(strays)}"
        if others := attempts.in_words([path for path in changed if path not in strays]):
            told += f" (and, as allowed: {others})"
        noted = f"{_count(strays)} changed without leave; see run {run.id}"
        raise _StoppedOverFiles(WorkflowStopped(f"{told}; see run {run.id}"), noted)
    if run.exit_status:
        failed = f"{step.who} failed with exit status {run.exit_status}"
        logs = f"see `continuum logs {run.id}`"
        raise _stop_over(attempts, changed, lambda files: f"{failed}, having changed {files}; {logs}", WorkflowFailed)


def _review(context: Context, workflow: Workflow, step: Step, done: Run, attempts: Attempts, watch: Watch) -> None:
    planner = workflow.planner or ""
    names = attempts.names(attempts.changed, Audience.EVERYONE)  # the planner may be a model elsewhere
    files = names.in_words() or "nothing"
    difference = attempts.difference(names)
    cut = ""
    if len(difference) > _DIFF_CHARACTERS:
        cut = "\n(The rest of the difference is left out.)"
    (report,) = as_shown(as_agent(context, planner), [done])
    request = (
        f"Review a step of your plan. Start your answer with APPROVE or REJECT, then say why. Change nothing.\n\n"
        f"Goal: {quoting.continued(workflow.goal)}\n\nStep: {quoting.one_line(step.title)}\n\n"
        f"The executor said: {_as_passed_on(report.answer, 3000)}\n\n"
        f"It changed: {files}\n\n{redacted(difference)[:_DIFF_CHARACTERS]}{cut}"
    )
    asked = Launch(planner, "step", request, "compact", reviewed=step.task, is_unwanted=watch.is_unwanted)
    run, changed = consult(context, asked, shown=names.shown, start=attempts.start_of_run)
    by_products = _by_products(context, workflow)
    if strays := [path for path in changed if not is_within(path, by_products)]:
        attempts.add(strays, strays)
        raise _stop_over(attempts, strays, lambda files: f"{files} changed while {planner} was only to review")
    _check_wanted_after(watch, attempts, attempts.changed)
    logs = f"see `continuum logs {run.id}`"
    if run.exit_status:
        raise _stop_over(
            attempts, attempts.changed, lambda files: f"{planner} failed to review it; it changed {files}; {logs}"
        )
    if not _APPROVAL.match(run.answer):
        raise _stop_over(
            attempts, attempts.changed, lambda files: f"{planner} did not approve it; it changed {files}; {logs}"
        )
    note_event(context, workflow, f"{planner} approved {step.task} in run {run.id}.")


def _stop(context: Context, workflow: Workflow, step: Step, error: BaseException, noted: str = "") -> NoReturn:
    cause = error.message.rstrip(".") if isinstance(error, ContinuumError) else "it was interrupted"
    said = f"Stopped at {step.label}: {cause}."
    halt_step(context, workflow, step, f"Stopped at {step.label}: {noted or cause}.")
    if not isinstance(error, ContinuumError):
        raise error
    raise type(error)(said, _what_next(context, workflow)) from error


def _what_next(context: Context, workflow: Workflow) -> str:
    with suppress(NotFound):
        if workflow_named(context, workflow.id).status != "cancelled":
            return (
                f"Nothing was undone. `continuum workflow show {workflow.id}` has what was said. "
                f"Then carry on with: continuum workflow resume {workflow.id}"
            )
    return "Nothing was undone."


def _as_passed_on(answer: str, size: int) -> str:
    if answer == HIDDEN:
        return f"{HIDDEN} (Its report is withheld, since it may repeat a note that the user has hidden.)"
    return quoting.short_line(answer, size)


def _packet(theirs: Context, workflow: Workflow, step: Step, allowed: list[str], attempts: Attempts) -> str:
    steps = with_results(theirs, workflow).steps
    earlier = [each for each in steps if each.status == "completed" and each.result]
    role = quoting.mark(step.role)
    parts = [
        f"You have the role `{role}` in a workflow. Do only the task {step.task}, and end with a short report.",
        f"Goal: {quoting.continued(workflow.goal)}",
    ]
    if allowed:
        parts.append(f"Change only these, or the workflow stops: {quoting.one_line(', '.join(allowed))}")
    else:
        parts.append("Change no file, or the workflow stops.")
    if stops := [line for line in workflow.timeline if f"Stopped at {step.label}" in line]:
        parts.append(f"The last attempt: {quoting.one_line(stops[-1])}")
    if changed := attempts.names(attempts.changed, Audience.EVERYONE).in_words():  # it may be a model elsewhere
        parts.append(f"Earlier attempts changed: {quoting.one_line(changed)}")
    if earlier:
        lines = ["Earlier results (an ellipsis marks what is left out):"]
        for each in earlier:
            result = _as_passed_on(each.result, _RESULTS_BYTES // len(earlier))
            lines.append(f"- {quoting.mark(each.role)} ({quoting.mark(each.who)}): {result}")
        parts.append("\n".join(lines))
    return "\n\n".join(parts)
