"""What git has renamed or changed in a checkout. Every method raises GitFailed rather than give half an answer."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from io import BytesIO
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple, TypeAlias

from vaultkeeper.system.git import bytes_of, git_folder, output_of

_MOST_COMMITS = "--max-count=5000"
_MOST_MOVES_COMPARED = 1000
_RECENT_STEPS = 100
_RENAMES = ("-l5000", "--diff-filter=ADR", "--name-status", "--no-ext-diff", "--no-color", "--no-relative", "-z")
_EXACTLY = "--find-renames=100%"
_SETTINGS = ("-c", "protocol.allow=never", "-c", "log.showSignature=false")
_OF_A_MERGE_UNDER_WAY = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "SQUASH_MSG")
# What the reflog says of a step.
_OWN_COMMIT = r"(?:commit|commit \((?:amend|initial)\)|revert):"
_DOER = r"(?:[^:]|:\S)*"  # a pull gives its arguments, and an address has colons
_COPY = _DOER + r"\((?:pick|reword|edit|squash|fixup|continue)\):"
_STAGE_OF_A_REBASE = _DOER + r"\((start|finish|abort)\):"
_COMMIT_OR_CHANGE = r"\x01([^\0]*)\0|R\d+\0([^\0]+)\0([^\0]+)\0|D\0([^\0]+)\0|[AMT]\0([^\0]+)\0"

Change: TypeAlias = tuple[str, str]
"""The path that a file has left, or "", and the path that has new content, or ""."""


class _Span(NamedTuple):
    """A commit, and those whose files git has put in the place of its own."""

    before: str
    after: tuple[str, ...]


class Rename(NamedTuple):
    """Two paths from the top of a checkout, with the commit that did it, or else the `span` that was compared."""

    old: str
    new: str
    commit: str | None = None
    span: _Span | None = None


class Turnover(NamedTuple):
    """The files that have gone and come between two commits, and that git takes for no rename.

    With no commit `after`, that is the files on disk.
    """

    before: str
    after: str | None
    deleted: list[str]
    added: list[str]


Pairing: TypeAlias = Callable[["History", Turnover], Iterable[tuple[str, str]]]
"""Returns the old and the new path of those files that count as renamed all the same."""


class _Step(NamedTuple):
    """A commit that was checked out, and what was done to get there."""

    commit: str
    deed: str


class Position(NamedTuple):
    """The checked-out commit, if there is one, and the newest commit of every branch, fetched ones too."""

    head: str | None
    tips: list[str]


class History:
    """One look at a checkout. It never uses the network."""

    def __init__(self, checkout: Path, pairing: Pairing | None = None) -> None:
        self._checkout = checkout
        self._pairing = pairing
        self._made: dict[str, set[str]] = {}
        self._spanned: dict[_Span, list[Rename]] = {}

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
        checked_out = [step.commit for step in self._reflog] or self._commits("HEAD")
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
        of_others = [rename for rename in renames if not self.is_own(rename)]
        left, taken = {rename.old for rename in of_others}, {rename.new for rename in of_others}
        return renames + [each for each in self._compared(earlier) if each.old not in left or each.new not in taken]

    def steps_of(self, rename: Rename) -> list[Rename]:
        """Return the commits' renames that add up to one that a comparison shows. Failing that, it is the one step."""
        if not rename.span:
            return [rename]
        if rename.span not in self._spanned:
            self._spanned[rename.span] = self._log(list(rename.span.after), [rename.span.before])
        path, steps = rename.old, []
        for step in self._spanned[rename.span]:
            if step.old == path:
                path = step.new
                steps.append(step)
        if path != rename.new:
            return [rename]
        return steps

    def renames_up_to(self, commit: str | None) -> list[Rename]:
        """Return the renames in a commit and those before it, oldest first."""
        if not commit:
            return []
        return self._log([commit], [])

    def mainline(self, head: str) -> list[str]:
        """Return a commit and its first parents, newest first."""
        return self._git("rev-list", "--first-parent", _MOST_COMMITS, head, "--").split()

    def changes_in(self, commits: list[str]) -> dict[str, list[Change]]:
        """Return how each commit differs from its first parent. Paths are from the folder that was given."""
        of_each = ("--no-walk=unsorted", "--stdin", "--first-parent", "-m", "--root", "--format=%x01%H")
        listing = ("--name-status", self._likeness, "-l1000", "--relative", "--no-ext-diff", "--no-color", "-z")
        listed = self._git("log", *of_each, *listing, "--", given="\n".join(commits))
        changes: dict[str, list[Change]] = {commit: [] for commit in commits}
        commit = ""
        for of_commit, old, new, deleted, written in re.findall(_COMMIT_OR_CHANGE, listed):
            if of_commit:
                commit = of_commit
            else:
                changes[commit].append((old or deleted, new or written))
        return changes

    def tracks_any(self, *names: str) -> bool:
        """Tell whether a file of one of these names is tracked, in any folder."""
        return bool(self._git("ls-files", "--", *(f":(glob)**/{name}" for name in names)))

    def departures(self, earlier_head: str | None) -> list[Rename]:
        """Return what the commits checked out since one have renamed or deleted, oldest first.

        A deletion has no `new` path.
        """
        if not self.position.head or not self.commit_at(earlier_head):
            return []
        return [
            Rename(old, new, commit)
            for commit, changes in self._list_changes("--topo-order", "--reverse", f"{earlier_head}..HEAD")
            for old, new in changes
            if old
        ]

    def contents(self, commit: str | None, paths: Collection[str]) -> dict[str, bytes]:
        """Return what those of some files hold that are in a commit, or with no commit on disk."""
        found = {}
        if commit is None:
            for path in paths:
                with suppress(OSError):
                    found[path] = (self._checkout / path).read_bytes()
            return found
        asked = [path for path in paths if "\n" not in path]
        names = "".join(f"{commit}:{path}\n" for path in asked)
        answer = BytesIO(bytes_of(self._checkout, *_SETTINGS, "cat-file", "--batch=%(objectsize)", given=names))
        for path in asked:
            size = answer.readline().strip()
            if size.isdigit():
                found[path] = answer.read(int(size) + 1)[:-1]
        return found

    def files_with(self, commit: str, texts: Collection[str]) -> list[str]:
        """Return the files of a commit that hold any of some one-line texts. Raises GitFailed if none does."""
        options = ("--fixed-strings", "--files-with-matches", "--full-name", "--no-color", "-z", "-f", "-")
        listed = self._git("grep", *options, commit, "--", given="\n".join(texts))
        return [name.removeprefix(f"{commit}:") for name in listed.split("\0")[:-1]]

    def past_text(self, path: str, commit: str) -> str | None:
        """Return every line that a path has held up to a commit, or None if that commit is not checked out."""
        if self._git("rev-list", "--max-count=1", commit, "^HEAD", "--"):
            return None
        options = ("--format=", "--patch", "--text", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
        changes = self._git("log", "--full-history", "-m", *options, commit, "--", f":(top,literal){path}")
        return "\n".join(re.findall(r"(?m)^-(?!-- )(.*)", changes))

    def is_own(self, rename: Rename) -> bool:
        """Tell whether the user made a rename and committed it in this checkout. A rebase may have copied it since."""
        if rename.commit in self._made_by(_OWN_COMMIT):
            return True
        return rename.commit in self._made_by(_COPY) and (rename.old, rename.new) in self._own_renames

    def lately_brought(self) -> set[str]:
        """Return the paths that the latest checkouts, merges and the like have added. A commit adds none."""
        steps = pairwise(self._reflog[:_RECENT_STEPS])
        moves = [(step, last) for step, last in steps if not re.match(_OWN_COMMIT, step.deed)]
        pairs = "".join(f"{step.commit} {last.commit}\n" for step, last in moves)
        listed = self._git("diff-tree", "--stdin", "--format=%x01%H", "-r", "--no-renames", *_RENAMES, given=pairs)
        return {new for _, changes in _read(listed) for _, new in changes if new}

    @cached_property
    def _reflog(self) -> list[_Step]:
        """Each step that HEAD has taken, newest first."""
        if not self.position.head:
            return []
        fields = self._git("log", "--walk-reflogs", "--format=%H%x00%gs", "-z", "HEAD", "--").split("\0")
        return list(map(_Step, fields[::2], fields[1::2]))

    def _made_by(self, deed: str) -> set[str]:
        if deed not in self._made:
            self._made[deed] = {step.commit for step in self._reflog if re.match(deed, step.deed)}
        return self._made[deed]

    @cached_property
    def _own_renames(self) -> set[tuple[str, str]]:
        commits = self._made_by(_OWN_COMMIT)
        if not commits:
            return set()
        listed = self._list_renames("--no-walk", "--stdin", given="\n".join(commits))
        return {(rename.old, rename.new) for rename in listed}

    def _compared(self, earlier: list[str]) -> list[Rename]:
        """Compare what was checked out before and after each of git's own moves, such as a pull, since a commit."""
        pairs = "".join(f"{after} {before}\n" for before, after in self._moves_since(earlier)[-_MOST_MOVES_COMPARED:])
        renames = []
        if pairs:
            options = ("--stdin", "--format=%x01%H %P", "-r", "--find-renames", *_RENAMES)
            for commits, changes in _read(self._git("diff-tree", *options, given=pairs)):
                after, before = commits.split()
                span = _Span(before, (after,))
                renames += [Rename(old, new, span=span) for old, new in self._paired(before, after, changes)]
        if any((git_folder(self._checkout) / name).exists() for name in _OF_A_MERGE_UNDER_WAY):
            merged = tuple(self._commits("HEAD", "MERGE_HEAD", *self._squashed()))
            for commit in self._commits("HEAD", "ORIG_HEAD"):  # it has renamed files, and made no commit yet
                listed = self._git("diff", "--find-renames", *_RENAMES, commit, "--")
                span = _Span(commit, merged)
                for _, changes in _read(listed):
                    renames += [Rename(old, new, span=span) for old, new in self._paired(commit, None, changes)]
        return renames

    def _squashed(self) -> list[str]:
        """Return the newest commit of a `git merge --squash` that is under way."""
        with suppress(OSError):
            message = (git_folder(self._checkout) / "SQUASH_MSG").read_text(encoding="utf-8", errors="replace")
            return re.findall(r"(?m)^commit ([0-9a-f]{40,})", message)[:1]
        return []

    def _moves_since(self, earlier: list[str]) -> list[tuple[str, str]]:
        """Return where each stretch between the user's own commits starts and ends, oldest first."""
        head = self.position.head
        if not head or not earlier or earlier == [head]:
            return []
        moves = []
        start = end = earlier[0]
        is_rebasing = False
        for step in reversed(list(takewhile(lambda step: step.commit not in earlier, self._reflog))):
            if stage := re.match(_STAGE_OF_A_REBASE, step.deed):
                is_rebasing = stage[1] == "start"
            if re.match(_OWN_COMMIT, step.deed) and not is_rebasing:
                moves.append((start, end))
                start = step.commit
            end = step.commit
        return [(before, after) for before, after in [*moves, (start, head)] if before != after]

    def _log(self, tips: list[str], known: list[str]) -> list[Rename]:
        if set(tips) <= set(known):
            return []
        revisions = "\n".join([*tips, *(f"^{commit}" for commit in known)])
        return self._list_renames("--ignore-missing", "--topo-order", "--reverse", "--stdin", given=revisions)

    def _list_renames(self, *options: str, given: str = "") -> list[Rename]:
        renames = []
        for commit, changes in self._list_changes(*options, given=given):
            if self._likeness == _EXACTLY:
                renames += [Rename(old, new, commit) for old, new in changes if old and new]
            else:
                renames += [Rename(old, new, commit) for old, new in self._paired(f"{commit}^", commit, changes)]
        return renames

    def _paired(self, before: str, after: str | None, changes: list[Change]) -> list[Change]:
        """Return the renames among the changes between two commits: git's, and those of the `pairing`."""
        renames = [(old, new) for old, new in changes if old and new]
        deleted = [old for old, new in changes if not new]
        added = [new for old, new in changes if not old]
        if self._pairing and deleted and added:
            renames += self._pairing(self, Turnover(before, after, deleted, added))
        return renames

    def _list_changes(self, *options: str, given: str = "") -> list[tuple[str, list[Change]]]:
        arguments = ("log", "--format=%x01%H", _MOST_COMMITS, self._likeness, *_RENAMES, *options, "--")
        return _read(self._git(*arguments, given=given))

    @cached_property
    def _likeness(self) -> str:
        """How git is to tell a rename. A partial clone has the text only of what was checked out."""
        if ".promisor=true" in self._git("config", "--list"):
            return _EXACTLY
        return "--find-renames"

    def _commits(self, *names: str) -> list[str]:
        return self._git("rev-list", "--no-walk", "--ignore-missing", *names, "--").split()

    def _git(self, *arguments: str, given: str = "") -> str:
        return output_of(self._checkout, *_SETTINGS, *arguments, given=given)


def has_fetched_or_merged(checkout: Path) -> bool:
    """Tell, without git, whether anything was ever fetched or merged in a checkout."""
    return any((git_folder(checkout) / name).exists() for name in ("FETCH_HEAD", "ORIG_HEAD"))


def _read(listed: str) -> list[tuple[str, list[Change]]]:
    """Read git's list, in which each commit comes before its changes. Those of a plain comparison are under ""."""
    commits: list[tuple[str, list[Change]]] = [("", [])]
    for commit, old, new, deleted, added in re.findall(_COMMIT_OR_CHANGE, listed):
        if commit:
            commits.append((commit, []))
        else:
            commits[-1][1].append((old or deleted, new or added))
    return [(commit, changes) for commit, changes in commits if changes]
