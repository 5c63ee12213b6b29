"""`memory.teams` and `memory.workflows`."""

import builtins
from collections.abc import Sequence

from vaultkeeper.orchestration.teams import execution, planning, stopping, teams, workflows
from vaultkeeper.orchestration.teams.presets import PRESETS
from vaultkeeper.orchestration.teams.results import in_full, latest_difference, list_with_results
from vaultkeeper.orchestration.teams.teams import Route, Team
from vaultkeeper.orchestration.teams.workflows import Workflow
from vaultkeeper.store.context import Context


class Teams:
    """Notes that map roles to agents or providers."""

    presets = tuple(PRESETS)

    def __init__(self, context: Context) -> None:
        self._context = context

    def init(self, preset: str, *, name: str | None = None, agent: str | None = None) -> Team:
        """Write a preset as a note, with `agent` in every role if given."""
        return teams.init_team(self._context, preset, name, agent)

    def list(self) -> builtins.list[Team]:
        """Return the environment's teams."""
        return teams.list_teams(self._context)

    def show(self, team: str) -> Team:
        """Return one."""
        return teams.team_named(self._context, team)

    def update(self, team: str, body: str, *, expect: str | None = None) -> Team:
        """Replace its text, if every role in that can be read. The unfinished steps of its plans follow it."""
        return planning.edit_team(self._context, team, body, expect)

    def route(self, goal: str, *, team: str | None = None) -> Route:
        """Say which roles would run for a goal, and why."""
        return teams.route(self._context, goal, team)

    def run(self, team: str, goal: str, *, execute: bool = False, allow: Sequence[str] = ()) -> Workflow:
        """Plan a workflow, and with `execute` run it, letting it change only the paths in `allow`."""
        return (execution.run_team if execute else planning.plan_for_team)(self._context, team, goal, allow)


class Workflows:
    """Plans whose steps are tasks."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def instruct(
        self,
        goal: str,
        *,
        planner: str,
        executor: str,
        scope: Sequence[str],
        mode: str = "checkpoint",
        execute: bool = False,
    ) -> Workflow:
        """Have a planner make a task graph and a packet for an executor, and with `execute` start on it."""
        workflow = planning.instruct(self._context, planner, executor, mode, scope, goal)
        return self.resume(workflow.id) if execute else workflow

    def list(self, *, results: bool = False) -> builtins.list[Workflow]:
        """Return this project's workflows, newest first; with `results`, as `show` gives them."""
        if results:
            return list_with_results(self._context)
        return workflows.list_workflows(self._context)

    def show(self, workflow: str) -> Workflow:
        """Return one, with what its steps answered on this machine."""
        return in_full(self._context, workflow)

    def resume(self, workflow: str, *, allow: Sequence[str] = (), expect: str | None = None) -> Workflow:
        """Run the unfinished steps, allowing more paths if given. At a checkpoint, this is the approval."""
        return execution.execute(self._context, workflow, allow, expect)

    def difference(self, workflow: str) -> str:
        """Return what its latest step on this machine changed, which is what a checkpoint asks to approve."""
        return latest_difference(self._context, workflow)

    def stop(self, workflow: str) -> Workflow:
        """End its running agent, whichever process runs it, and release the claim. It can be resumed."""
        return stopping.stop(self._context, workflow)

    def cancel(self, workflow: str) -> Workflow:
        """Stop it for good, and cancel its unfinished tasks. What its steps have changed stays."""
        return stopping.cancel(self._context, workflow)
