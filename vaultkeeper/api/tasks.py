"""`memory.tasks`."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Unpack

from vaultkeeper.api.confirmation import taking
from vaultkeeper.store.context import Context

if TYPE_CHECKING:
    from vaultkeeper.memory.knowledge import Remembered
    from vaultkeeper.vault.body import Item
    from vaultkeeper.work.board import Task
    from vaultkeeper.work.claim_overlaps import Paths
    from vaultkeeper.work.claim_views import Claim
    from vaultkeeper.work.task_checks import TaskFault
    from vaultkeeper.work.task_fields import TaskFields
    from vaultkeeper.work.task_graph import TaskGraph
    from vaultkeeper.work.task_notes import Finding, TaskNote
    from vaultkeeper.work.task_views import TaskDetail
    from vaultkeeper.work.templates import TaskTemplate


class Tasks:
    """The environment's tasks. Every edit takes `expect`, the hash that the task must still have."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def create(self, title: str, **fields: Unpack[TaskFields]) -> TaskDetail:
        """Make a task from the template of its `kind`, by default a feature."""
        from vaultkeeper.work.tasks import create_task

        return create_task(self._context, title, fields)

    def get(self, task: str) -> TaskDetail:
        """Return a task with its sections and steps."""
        from vaultkeeper.work.task_views import task_detail

        return self._context.read(lambda store: task_detail(store, self._context.settings, task))

    def list(
        self,
        *,
        ready: bool = False,
        all_projects: bool = False,
        status: str | None = None,
        kind: str | None = None,
        assignee: str | None = None,
        parent: str | None = None,
        tags: Sequence[str] = (),
        limit: int | None = None,
    ) -> builtins.list[Task]:
        """Return tasks, the top one first. `ready` gives those that can start now in this project, or in all."""
        from vaultkeeper.work.task_lists import TaskQuery, list_tasks

        query = TaskQuery(ready, all_projects, status, kind, assignee, parent, tags, limit)
        return self._context.read(lambda store: list_tasks(store, query))

    def update(
        self, task: str, *, title: str | None = None, expect: str | None = None, **fields: Unpack[TaskFields]
    ) -> TaskDetail:
        """Change some fields. "" clears one; `blocked_by` and `tags` add, `unblock` and `untag` remove.

        `steps` takes texts to add, and `StepEdit`s to change and remove steps in the same write.
        """
        from vaultkeeper.work.tasks import update_task

        return update_task(self._context, task, fields, title=title, expect=expect)

    def assign(self, task: str, agent: str, *, expect: str | None = None) -> TaskDetail:
        """Give a task to an agent, or with "" to nobody. A teammate's agent is named like `bob's codex`."""
        return self.update(task, assignee=agent, expect=expect)

    def complete(self, task: str, summary: str | None = None, *, expect: str | None = None) -> TaskDetail:
        """Complete a task with `summary` as its outcome, and release its claims."""
        return self.update(task, status="completed", outcome=summary or None, expect=expect)

    def delete(self, task: str, *, expect: str | None = None) -> TaskDetail:
        """Delete a task and the links to it, and return it as it was."""
        from vaultkeeper.work.tasks import delete_task

        return delete_task(self._context, task, expect=expect)

    def next(self, *, agent: str | None = None, all_projects: bool = False, confirm: bool = False) -> TaskDetail | None:
        """Take and start the top ready task, in one step. Returns None if there is none.

        With `confirm`, it succeeds only once the remote has accepted that.
        """
        from vaultkeeper.work.tasks import take_next

        return taking(self._context.acting_as(agent), partial(take_next, everywhere=all_projects), confirm=confirm)

    def claim(
        self,
        task: str,
        paths: Paths,
        *,
        agent: str | None = None,
        ttl: str | None = None,
        takeover: str | None = None,
        expect: str | None = None,
        confirm: bool = False,
    ) -> Claim:
        """Start a task and claim paths until it is closed."""
        from vaultkeeper.work.task_claims import claim_for_task

        act = partial(claim_for_task, task=task, paths=paths, ttl=ttl, takeover=takeover, expect=expect)
        return taking(self._context.acting_as(agent), act, confirm=confirm)

    def steps(self, task: str) -> builtins.list[Item]:
        """Return a task's checkboxes."""
        return self.get(task).steps

    def add_steps(self, task: str, *texts: str, expect: str | None = None) -> TaskDetail:
        """Add open steps."""
        from vaultkeeper.work.steps import add_steps

        return add_steps(self._context, task, texts, expect)

    def update_step(
        self,
        task: str,
        step: int | str,
        *,
        state: str | None = None,
        text: str | None = None,
        expect: str | None = None,
    ) -> TaskDetail:
        """Change a step, named by its number or some of its text. A state is open, started, done or dropped."""
        from vaultkeeper.work.steps import update_step

        return update_step(self._context, task, step, state, text, expect)

    def complete_step(self, task: str, step: int | str, *, expect: str | None = None) -> TaskDetail:
        """Tick a step."""
        return self.update_step(task, step, state="done", expect=expect)

    def notes(self, task: str) -> builtins.list[TaskNote]:
        """Return a task's discoveries and decisions."""
        from vaultkeeper.work.task_notes import task_notes

        return self._context.read(lambda store: task_notes(store, task))

    def add_note(self, task: str, text: str, *, kind: str = "discovery", expect: str | None = None) -> TaskDetail:
        """Record a discovery or a decision."""
        from vaultkeeper.work.task_notes import add_note

        return add_note(self._context, task, text, kind, expect)

    def flush_notes(self, task: str | None = None, *, expect: str | None = None) -> builtins.list[Remembered]:
        """Turn a task's notes, or those of all this project's tasks, into knowledge, each only once."""
        from vaultkeeper.work.task_notes import flush_notes

        return flush_notes(self._context, task, expect, self._remember)

    def templates(self) -> builtins.list[TaskTemplate]:
        """Return the kinds of task."""
        from vaultkeeper.work.templates import task_templates

        return self._context.read(task_templates)

    def validate(self, task: str | None = None) -> builtins.list[TaskFault]:
        """Return the missing plans, dangling links, cycles and bad values."""
        from vaultkeeper.work.task_checks import validate

        return self._context.read(lambda store: validate(store, task))

    def graph(self, task: str | None = None, *, format: str = "tree") -> TaskGraph:
        """Draw the tasks, or one with all that it depends on, as a "tree" or as "mermaid"."""
        from vaultkeeper.work.task_graph import draw

        return self._context.read(lambda store: draw(store, task, format))

    def _remember(self, finding: Finding) -> Remembered:
        from vaultkeeper.memory.drafting import draft
        from vaultkeeper.memory.knowledge import remember

        said = draft(finding.text, title=None, tags=finding.tags, category=finding.category, scope=None)
        return remember(self._context, replace(said, task=finding.task, project=finding.project))
