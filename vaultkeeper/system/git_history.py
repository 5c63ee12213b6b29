"""Which files git has renamed in a checkout. Every method raises GitFailed rather than give half an answer."""

import re
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.git import git_folder, output_of

_MOST_COMMITS = "--max-count=5000"
_MOST_OWN_COMMITS_COMPARED = 50
_RENAMES = ("-l5000", "--diff-filter=R", "--name-status", "--no-ext-diff", "--no-color", "--no-relative", "-z")
_OF_A_MERGE_UNDER_WAY = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "SQUASH_MSG")
_AUTHORSHIP = "%ae %at %s"
"""Unlike its hash, a commit keeps this through a rebase."""
_COMMIT_OR_RENAME = r"\x01([^\0]*)\0|R\d+\0([^\0]+)\0([^\0]+)\0"


class Rename(NamedTuple):
    """Two paths from the top of a checkout, and the authorship of the commit, if it is one commit's doing."""

    old: str
    new: str
    authorship: str | None = None


class Position(NamedTuple):
    """The checked-out commit, if there is one, and the newest commit of every branch, fetched ones too."""

    head: str | None
    tips: list[str]


class History:
    """One look at a checkout. It never uses the network."""

    def __init__(self, checkout: Path) -> None:
        self._checkout = checkout

    def commit_at(self, name: str | None) -> str | None:
        """Return the commit that a name or a hash stands for, if the repository has it."""
        if not name:
            return None
        return next(iter(self._commits(name)), None)

    @cached_property
    def position(self) -> Position:
        """Where the checkout stands."""
        return Position(self.commit_at("HEAD"), self._commits("HEAD", "FETCH_HEAD", "--branches", "--remotes"))

    def earliest_position(self) -> Position:
        """Return the first commit that git remembers having checked out here."""
        checked_out = [commit for commit, _ in self._reflog] or self._commits("HEAD")
        return Position(next(reversed(checked_out), None), checked_out[-1:])

    def fetched_renames(self, earlier: Position) -> list[Rename]:
        """Return the renames of all the commits that are new since a position, oldest first."""
        return self._log(self.position.tips, earlier.tips)

    def checked_out_renames(self, earlier_head: str | None) -> list[Rename]:
        """Return the renames that have happened to the files since a commit was checked out, oldest first.

        Those that only a comparison shows come last: a step back in time, or a file that went along with its folder.
        """
        earlier = self._commits(earlier_head) if earlier_head else []
        renames = self._log(self._commits("HEAD", "MERGE_HEAD"), earlier)
        accounted_for = {rename.old for rename in renames}
        return renames + [rename for rename in self._compared(earlier) if rename.old not in accounted_for]

    def is_own(self, rename: Rename) -> bool:
        """Tell whether the user made a rename and committed it in this checkout."""
        return rename in self._own_renames

    @cached_property
    def _reflog(self) -> list[tuple[str, str]]:
        """Each commit that was checked out, newest first, with what was done to get there."""
        if not self.position.head:
            return []
        listed = self._git("log", "--walk-reflogs", "--format=%H%x00%gs", "-z", "HEAD", "--")
        fields = listed.split("\0")
        return list(zip(fields[::2], fields[1::2], strict=False))

    @cached_property
    def _own_renames(self) -> set[Rename]:
        """Each as its commit shows it, and as a comparison does."""
        if not self.position.head:
            return set()
        listed = self._list_renames("--walk-reflogs", "--grep-reflog=^commit: ", "HEAD")
        return {*listed, *(Rename(rename.old, rename.new) for rename in listed)}

    def _compared(self, earlier: list[str]) -> list[Rename]:
        """Compare an earlier commit, and the user's own since then, with what is checked out."""
        head = self.position.head
        is_merging = any((git_folder(self._checkout) / name).exists() for name in _OF_A_MERGE_UNDER_WAY)
        if not head or (earlier == [head] and not is_merging):
            return []
        since = takewhile(lambda entry: entry[0] not in earlier, self._reflog)
        own = [commit for commit, deed in since if deed.startswith("commit")][:_MOST_OWN_COMMITS_COMPARED]
        pairs = "".join(f"{head} {commit}\n" for commit in [*earlier, *own])
        listed = self._git("diff-tree", "--stdin", "--no-commit-id", "-r", "--find-renames", *_RENAMES, given=pairs)
        if is_merging:  # it has renamed files, and made no commit yet
            for commit in self._commits("HEAD", "ORIG_HEAD"):
                listed += self._git("diff", "--find-renames", *_RENAMES, commit, "--")
        return _read(listed)

    def _log(self, tips: list[str], known: list[str]) -> list[Rename]:
        if set(tips) <= set(known):
            return []
        revisions = "\n".join([*tips, *(f"^{commit}" for commit in known)])
        return self._list_renames("--ignore-missing", "--topo-order", "--reverse", "--stdin", given=revisions)

    def _list_renames(self, *options: str, given: str = "") -> list[Rename]:
        likeness = "--find-renames"
        if self._is_partial:  # it has the text only of what was checked out
            likeness = "--find-renames=100%"
        arguments = ("log", f"--format=%x01{_AUTHORSHIP}", _MOST_COMMITS, likeness, *_RENAMES, *options, "--")
        return _read(self._git(*arguments, given=given))

    @cached_property
    def _is_partial(self) -> bool:
        return ".promisor=true" in self._git("config", "--list")

    def _commits(self, *names: str) -> list[str]:
        return self._git("rev-list", "--no-walk", "--ignore-missing", *names, "--").split()

    def _git(self, *arguments: str, given: str = "") -> str:
        settings = ("-c", "protocol.allow=never", "-c", "log.showSignature=false")
        return output_of(self._checkout, *settings, *arguments, given=given)


def has_fetched_or_merged(checkout: Path) -> bool:
    """Tell, without git, whether anything was ever fetched or merged in a checkout."""
    return any((git_folder(checkout) / name).exists() for name in ("FETCH_HEAD", "ORIG_HEAD"))


def _read(listed: str) -> list[Rename]:
    """Read git's list, in which each commit's authorship comes before its renames."""
    renames = []
    authorship = None
    for of_commit, old, new in re.findall(_COMMIT_OR_RENAME, listed):
        if old:
            renames.append(Rename(old, new, authorship))
        else:
            authorship = of_commit
    return renames
