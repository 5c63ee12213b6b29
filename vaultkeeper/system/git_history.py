"""Which files a checkout's commits have renamed. Every function raises GitFailed rather than give half an answer."""

from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.git import output_of

_MOST_COMMITS = "--max-count=5000"
_RENAMES = ("--find-renames", "-l5000", "--diff-filter=R", "--name-status", "--no-ext-diff", "--no-color", "-z")
_LOG = ("log", "--no-show-signature", "--format=", _MOST_COMMITS, *_RENAMES)


class Rename(NamedTuple):
    """Two paths from the top of a checkout."""

    old: str
    new: str


class Position(NamedTuple):
    """The checked-out commit, if there is one, and the newest commits of all that has come in."""

    head: str | None
    tips: list[str]


def commit_at(checkout: Path, name: str | None) -> str | None:
    """Return the commit that a name or a hash stands for, if the repository has it."""
    if not name:
        return None
    return next(iter(_commits(checkout, name)), None)


def position(checkout: Path, *, fetched: bool) -> Position:
    """Return where a checkout stands. Its tips are those of a merge under way, and with `fetched` of every branch."""
    names = ["HEAD", "MERGE_HEAD"]
    if fetched:
        names += ["FETCH_HEAD", "--branches", "--remotes"]
    return Position(commit_at(checkout, "HEAD"), _commits(checkout, *names))


def earliest_position(checkout: Path) -> Position:
    """Return the first commit that git remembers having checked out here."""
    head = commit_at(checkout, "HEAD")
    if not head:
        return Position(None, [])
    checked_out = output_of(checkout, "rev-list", "--walk-reflogs", "HEAD", "--").split() or [head]
    return Position(checked_out[-1], checked_out[-1:])


def renames_between(checkout: Path, earlier: Position, now: Position) -> list[Rename]:
    """Return the renames of the commits that have come in, oldest first.

    Those that only a comparison of the two checked-out commits shows come last: a merge's own, or a step back in time.
    """
    renames = []
    if set(now.tips) - set(earlier.tips):
        revisions = [*now.tips, *(f"^{tip}" for tip in earlier.tips)]
        options = ("--ignore-missing", "--topo-order", "--reverse", "--stdin", "--")
        renames = _read(output_of(checkout, *_LOG, *options, given="\n".join(revisions)))
    if now.head and earlier.head != now.head and (before := commit_at(checkout, earlier.head)):
        accounted_for = {rename.old for rename in renames}
        overall = _read(output_of(checkout, "diff-tree", "-r", *_RENAMES, before, now.head))
        renames += [rename for rename in overall if rename.old not in accounted_for]
    return renames


def renames_committed_here(checkout: Path) -> set[Rename]:
    """Return the renames of the commits that `git commit` made in this checkout."""
    if not commit_at(checkout, "HEAD"):
        return set()
    return set(_read(output_of(checkout, *_LOG, "--walk-reflogs", "--grep-reflog=^commit", "HEAD", "--")))


def _commits(checkout: Path, *names: str) -> list[str]:
    return output_of(checkout, "rev-list", "--no-walk", "--ignore-missing", *names, "--").split()


def _read(listed: str) -> list[Rename]:
    """Read git's list, which has a score and two paths for each rename."""
    fields = listed.split("\0")
    return list(map(Rename, fields[1::3], fields[2::3]))
