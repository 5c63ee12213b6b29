"""Stopping and cancelling a workflow, and how a running step learns of that."""

import os
from contextlib import suppress
from pathlib import Path

from vaultkeeper.errors import Busy, ContinuumError, InvalidInput, NotFound
from vaultkeeper.orchestration.teams import runners
from vaultkeeper.orchestration.teams.copies import finish_abandoned_work
from vaultkeeper.orchestration.teams.results import with_results
from vaultkeeper.orchestration.teams.workflows import (
    Mode,
    Step,
    Workflow,
    note_event,
    task_to_change,
    whole_workflow,
    workflow_named,
)
from vaultkeeper.store.context import Context
from vaultkeeper.work.board import CLOSED
from vaultkeeper.work.claims import release_for_task
from vaultkeeper.work.tasks import update_task


def stop(context: Context, reference: str) -> Workflow:
    """End the running agent and release its claim. The workflow can be resumed. Raises Busy."""
    workflow = _stoppable(context, reference)
    if _runs_elsewhere(context, workflow):
        raise Busy(
            f"{workflow.id} is not being run on this machine.",
            f"Stop it where it runs, or run: continuum workflow cancel {workflow.id}",
        )
    why = f"{context.settings.acting} stopped it"
    was_killed = runners.has_lost_its_runner(context.settings, workflow.id)
    if not was_killed and not runners.has_runner(context.settings, workflow.id):
        context.reporter.warn(f"{workflow.id} was not running.")
    runners.stop_runners(context.settings, [workflow.id], why)
    if was_killed:
        with runners.as_only_runner(context.settings, workflow.id):
            clear_up(context, workflow.id)
    return with_results(context, workflow_named(context, workflow.id))


def cancel(context: Context, reference: str) -> Workflow:
    """Stop a workflow for good, and cancel its unfinished tasks. What its steps have changed stays. Raises Busy."""
    workflow = _stoppable(context, reference)
    if _runs_elsewhere(context, workflow):
        context.reporter.warn(f"{workflow.id} is not being run on this machine. Its agent ends once this has synced.")
    runners.stop_runners(context.settings, [workflow.id], f"{context.settings.acting} cancelled it")
    finish_abandoned_work(context)
    with context.writer.locked():
        workflow = workflow_named(context, workflow.id)
        if workflow.status == "completed":
            raise InvalidInput(f"{workflow.id} is completed, so there is nothing to cancel.")
        tasks = [step.task for step in workflow.unfinished]
        if workflow.task and _is_open(context, workflow.task):
            tasks.append(workflow.task)
        for task in tasks:
            update_task(context, task, {"status": "cancelled"})
        if tasks or _stored_status(context, workflow) != "cancelled":
            workflow = note_event(
                context, workflow, f"Cancelled by {context.settings.acting}.", {"status": "cancelled"}
            )
    return with_results(context, workflow)


def clear_up(context: Context, workflow_id: str) -> Workflow:
    """Do what a runner that was killed could not. The caller is the only runner now."""
    finish_abandoned_work(context)
    workflow = workflow_named(context, workflow_id)
    if workflow.status == "running" and not workflow.unfinished:
        return note_event(context, workflow, "Stopped: the process that ran it was killed.", {"status": "stopped"})
    if workflow.status == "running":
        step = workflow.unfinished[0]
        halt_step(context, workflow, step, f"Stopped at {step.label}: the process that ran it was killed.")
    return workflow_named(context, workflow_id)


def halt_step(context: Context, workflow: Workflow, step: Step, said: str) -> None:
    """Release a step's claim, and record that the workflow stopped. What is cancelled or deleted stays so."""
    with context.writer.locked():
        with suppress(NotFound):
            if task_to_change(context, step.task).note.status != "cancelled":
                update_task(context, step.task, {"status": "blocked"})
            release_for_task(context, task_to_change(context, step.task), "The workflow stopped.")
        with suppress(NotFound):
            stored = _stored_status(context, workflow)
            note_event(context, workflow, said, {"status": "cancelled" if stored == "cancelled" else "stopped"})


class Watch:
    """Tells a running step whether it is still wanted. Once it is not, `why` says so."""

    def __init__(self, context: Context, workflow: Workflow, step: Step) -> None:
        self.why = ""
        self._context = context
        self._workflow = workflow
        self._step = step
        self._files: list[Path] = []
        self._stamps: list[tuple[int, int] | None] | None = None

    def is_unwanted(self) -> bool:
        """Cheap enough to ask several times a second: the notes are read only once their files have changed."""
        if not self.why:
            self.why = runners.stop_request(self._context.settings, self._workflow.id)
        stamps = [_stamp(file) for file in self._files]
        if not self.why and stamps != self._stamps:
            with suppress(ContinuumError):  # notes that cannot be read just now are tried again
                self.why = self._why_in_notes()
                self._stamps = stamps
        return bool(self.why)

    def _why_in_notes(self) -> str:
        try:
            workflow = whole_workflow(self._context, self._workflow.id)
            task = task_to_change(self._context, self._step.task).note
        except NotFound:
            return "its note is gone"
        self._files = [workflow.file, task.file]
        if workflow.status == "cancelled":
            return "the workflow was cancelled"
        if task.status == "cancelled":
            return "its task was cancelled"
        if workflow.task:
            with suppress(NotFound):
                self._files.append(task_to_change(self._context, workflow.task).note.file)
        return ""


def _stoppable(context: Context, reference: str) -> Workflow:
    workflow = workflow_named(context, reference)
    if workflow.mode == Mode.LANES:
        raise InvalidInput(f"{workflow.id} is a schedule of lanes.", "Use `continuum worktree discard` for each lane.")
    return workflow


def _runs_elsewhere(context: Context, workflow: Workflow) -> bool:
    if runners.has_runner(context.settings, workflow.id):
        return False
    # Read again, since a runner here may have just finished.
    return workflow_named(context, workflow.id).status == "running"


def _stored_status(context: Context, workflow: Workflow) -> str | None:
    """Return what the note itself says. A workflow's own status also follows from its tasks."""
    return context.read(lambda store: store.find(workflow.id).note.status, before_write=True)


def _is_open(context: Context, task: str) -> bool:
    with suppress(NotFound):
        return task_to_change(context, task).note.status not in CLOSED
    return False


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_size
    return None
