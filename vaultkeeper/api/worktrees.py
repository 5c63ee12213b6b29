"""`memory.worktrees`."""

import builtins
from collections.abc import Sequence

from vaultkeeper.agents.lanes import closing, lanes, opening
from vaultkeeper.agents.lanes.closing import LaneDiff
from vaultkeeper.agents.lanes.lanes import Lane
from vaultkeeper.agents.lanes.opening import Schedule
from vaultkeeper.agents.runs.records import Run
from vaultkeeper.agents.runs.running import Launch, Listener
from vaultkeeper.memory.reach import Reach


class Worktrees:
    """Tasks with a branch and a worktree of their own."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach

    def create(self, task: str, *, paths: Sequence[str] = ()) -> Lane:
        """Give a task a lane, move its claims there, and claim any more `paths`."""
        return opening.create_lane(self._reach, task, paths)

    def list(self) -> builtins.list[Lane]:
        """Return the lanes that are not merged, with their gates."""
        return lanes.list_lanes(self._reach)

    def diff(self, task: str) -> LaneDiff:
        """Return what a lane has changed."""
        return closing.diff(self._reach, task)

    def resume(
        self,
        task: str,
        agent: str,
        mode: str = "normal",
        arguments: Sequence[str] = (),
        *,
        interactive: bool = False,
        listener: Listener | None = None,
    ) -> Run:
        """Run an agent in a lane."""
        return closing.resume_in_lane(
            self._reach, task, Launch(agent, "resume", "", mode, arguments, interactive), listener
        )

    def test_result(self, task: str, passed: bool, *, note: str | None = None) -> Lane:
        """Record a test of the lane's latest commit."""
        return closing.judge(self._reach, task, "test", "pass" if passed else "fail", note)

    def review(self, task: str, approved: bool, *, note: str | None = None) -> Lane:
        """Record a review of the lane's latest commit."""
        return closing.judge(self._reach, task, "review", "approve" if approved else "reject", note)

    def merge(self, task: str) -> Lane:
        """Merge a lane that has passed every gate, or raise the error `blocked`."""
        return closing.merge(self._reach, task)

    def discard(self, task: str, *, force: bool = False) -> Lane:
        """Remove a lane. Without `force`, only if that loses no work."""
        return closing.discard(self._reach, task, force=force)

    def schedule(self, goal: str, lanes: Sequence[str], *, depends_on: Sequence[str] = ()) -> Schedule:
        """Make several lanes, each `NAME:AGENT:PATH,PATH`, or none. `A:B` says that A depends on B."""
        return opening.schedule(self._reach, goal, lanes, depends_on)

    def schedules(self) -> builtins.list[Schedule]:
        """Return this project's schedules, newest first."""
        return opening.list_schedules(self._reach)

    def schedule_status(self, schedule: str | None = None) -> Schedule:
        """Return one, by default the newest."""
        return opening.schedule_named(self._reach, schedule)
