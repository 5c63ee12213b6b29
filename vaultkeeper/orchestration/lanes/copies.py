"""The files that a lane's work has moved or copied from hidden ones."""

from pathlib import Path

from vaultkeeper.environments.open_work import Start, Work
from vaultkeeper.memory.renamed_exclusions import tell_of_agents_copies
from vaultkeeper.orchestration.lanes.checkouts import Checkouts
from vaultkeeper.orchestration.lanes.lanes import Lane, lane_files
from vaultkeeper.store.context import Context
from vaultkeeper.system.files import writing_to


def open_lane_work(context: Context, checkouts: Checkouts, worktree: Path, base: str, branch: str) -> Work:
    """Have reads follow what is done in a lane's worktree, by whatever program."""
    work = Work.of_lane(context.settings, worktree)
    with writing_to(context.settings.state):
        work.open(Start(checkouts.fork(f"refs/heads/{base}", f"refs/heads/{branch}"), base))
    return work


class CopiesToMerge:
    """Those that a lane has committed. They must be found before a merge, which leaves it no changes."""

    def __init__(self, context: Context, checkouts: Checkouts, lane: Lane, commit: str) -> None:
        self._context = context
        self._files = lane_files(context, checkouts, lane.base, commit, lane.worktree)
        self._copies = self._files.exposed(checkouts.changed(f"refs/heads/{lane.base}", commit))

    def keep_hidden_in(self, checkout: Path) -> None:
        """Exclude them in the checkout that the lane has been merged into, and tell a person."""
        environment = self._context.place().environment
        self._files.keep_hidden(self._copies, checkout, environment.vault if environment else None)
        tell_of_agents_copies(self._context, checkout, [copy.path for copy in self._copies])
