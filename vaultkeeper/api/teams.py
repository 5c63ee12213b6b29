"""`memory.teams` and `memory.workflows`."""

import builtins
from collections.abc import Sequence

from vaultkeeper.agents.teams import executing, planning, teams, workflows
from vaultkeeper.agents.teams.presets import PRESETS
from vaultkeeper.agents.teams.teams import Route, Team
from vaultkeeper.agents.teams.workflows import Workflow
from vaultkeeper.memory.reach import Reach


class Teams:
    """Notes that map roles to agents or providers."""

    presets = tuple(PRESETS)

    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def init(self, preset: str, *, name: str | None = None, agent: str | None = None) -> Team:
        """Write a preset as a note, with `agent` in every role if given."""
        return teams.init_team(self._reach, preset, name, agent)

    def list(self) -> builtins.list[Team]:
        """Return the environment's teams."""
        return teams.list_teams(self._reach)

    def show(self, team: str) -> Team:
        """Return one."""
        return teams.team_named(self._reach, team)

    def update(self, team: str, body: str, *, expect: str | None = None) -> Team:
        """Replace its text, if every role in that can be read."""
        return teams.set_team(self._reach, team, body, expect)

    def route(self, goal: str, *, team: str | None = None) -> Route:
        """Say which roles would run for a goal, and why."""
        return teams.route(self._reach, goal, team)

    def run(self, team: str, goal: str, *, execute: bool = False, allow: Sequence[str] = ()) -> Workflow:
        """Plan a workflow, and with `execute` run it, letting it change only the paths in `allow`."""
        return (executing.run_team if execute else planning.plan_for_team)(self._reach, team, goal, allow)


class Workflows:
    """Plans whose steps are tasks."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach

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
        workflow = planning.instruct(self._reach, planner, executor, mode, scope, goal)
        return self.resume(workflow.id) if execute else workflow

    def list(self) -> builtins.list[Workflow]:
        """Return this project's workflows, newest first."""
        return workflows.list_workflows(self._reach)

    def show(self, workflow: str) -> Workflow:
        """Return one, with what its steps answered on this machine."""
        return executing.with_results(self._reach, workflows.workflow_named(self._reach, workflow))

    def resume(self, workflow: str, *, allow: Sequence[str] = (), expect: str | None = None) -> Workflow:
        """Run the unfinished steps, allowing more paths if given. At a checkpoint, this is the approval."""
        return executing.execute(self._reach, workflow, allow, expect)
