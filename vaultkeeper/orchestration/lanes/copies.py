"""The files that a lane's work has moved or copied from hidden ones."""

from pathlib import Path

from vaultkeeper.orchestration.lanes.checkouts import Checkouts
from vaultkeeper.orchestration.lanes.lanes import Lane, lane_files
from vaultkeeper.orchestration.teams.copies import keep_copies_hidden
from vaultkeeper.store.context import Context


class LaneCopies:
    """Those that a lane has now, committed or not. They must be found before a merge, which leaves it no changes."""

    def __init__(self, context: Context, checkouts: Checkouts, lane: Lane) -> None:
        commit, base = checkouts.tip(lane.branch), checkouts.tip(lane.base) or lane.commit
        changed = set()
        if commit and base:
            changed.update(checkouts.changed(base, commit))
        if lane.worktree:
            changed.update(checkouts.uncommitted(lane.worktree, None))
        self._context = context
        self._files = lane_files(context, checkouts, lane.base, commit, lane.worktree)
        self._copies = self._files.exposed(changed)

    def keep_hidden_in(self, checkout: Path) -> None:
        """Exclude them in the lane's worktree, or in the checkout that it has been merged into."""
        keep_copies_hidden(self._context, self._files, self._copies, checkout)
