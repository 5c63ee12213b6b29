"""This machine's clone of a shared folder: its commits, its live files, and its own state inside `.git`."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import Busy, CannotSync, NeedsConfirmation, RemoteUnavailable
from vaultkeeper.reporting import counted
from vaultkeeper.sync.changes import Change
from vaultkeeper.sync.disk import Disk, Spellings, examine_disk, folders_of
from vaultkeeper.sync.shareable import FILE_BYTES, is_safe
from vaultkeeper.system.availability import WAITING_FOR_NOTES, NotDownloaded, read_bytes
from vaultkeeper.system.files import remove, write_atomically, writing_to
from vaultkeeper.system.locks import locked
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.system.repository import Author, Repository, blob_id, without_credentials
from vaultkeeper.vault.git_renames import SEEN
from vaultkeeper.vault.location import Vault, has_dot_name, state_folder

PERSONAL_TRAILER = "Continuum: personal notes"
MERGE_TRAILER = "Continuum-Merge: 2"
"""Marks a commit whose merge has minded verdicts and keys."""
NO_ADDRESS = "continuum@localhost"
"""Stands in commits for the address of anyone who has given git none."""
_PATIENCE_SECONDS = 15
_ORPHAN_SECONDS = 2
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD")


class Clone:
    """Paths are from the shared folder, and those that are not safe do not exist as far as it is concerned."""

    def __init__(self, settings: Settings, vault: Vault) -> None:
        self.settings, self.vault = settings, vault
        self.git = Repository(vault.folder)
        self.state = state_folder(vault.folder)
        self.listing = cache(self.git.files)
        self._trees: dict[str | None, dict[str, str]] = {None: {}}
        self._signed: dict[str, str] = {}

    @cached_property
    def config(self) -> dict[str, str]:
        """Git's settings."""
        return self.git.config()

    @cached_property
    def disk(self) -> Disk:
        """How the folder's disk compares names."""
        return examine_disk(self.vault.folder, self.state)

    @property
    def url(self) -> str | None:
        """The remote, fit to be shown."""
        return without_credentials(self.config.get("remote.origin.url", "")) or None

    @cached_property
    def branch(self) -> str:
        """The checked-out branch. Raises Busy in the middle of a merge or rebase by hand."""
        name = self.git.text("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
        if not name or any((self.state.parent / mark).exists() for mark in _UNFINISHED):
            raise Busy(
                f"Git is in the middle of a merge or rebase in {self.vault.folder}, or on no branch.",
                "Finish or abort that with git, then sync again.",
            )
        if name != (synced := self.config.get("continuum.branch", name)):
            raise Busy(
                f"{self.vault.folder} is on the branch {name}.", f"Run `git switch {synced}` there, then sync again."
            )
        return name

    @property
    def tracking(self) -> str:
        """The ref that holds the remote's tip as last seen."""
        return f"refs/remotes/origin/{self.branch}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only sync of this folder, and tidy git up if the last one was killed."""
        running = self.state / "running"
        with writing_to(self.state), locked(self.state / "sync-lock", patience=_PATIENCE_SECONDS):
            if running.exists():
                self._remove_stale_locks()
                self._reset_index(self.git.commit_at(f"refs/heads/{self.branch}"))
            if (lock := self.state.parent / "index.lock").exists() and not self._goes_soon(lock):
                raise Busy(f"Git is at work in {self.vault.folder}.", f"Let it finish. If none is, delete {lock}.")
            running.touch()
            try:
                yield
            finally:
                remove(running)

    def fetch(self, *, into: str | None = None) -> str | None:
        """Return the remote's tip, or None if it has no commits yet. Raises RemoteUnavailable.

        Raises NeedsConfirmation if its history was rewritten, unless it is fetched `into` a ref whatever it is.
        """
        options = ("--progress", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=")
        try:
            self.git.remote(
                "fetch", *options, "origin", f"{'+' * bool(into)}refs/heads/{self.branch}:{into or self.tracking}"
            )
        except RemoteUnavailable as error:
            if "non-fast-forward" in error.message:
                raise NeedsConfirmation(
                    "The remote's history has been rewritten, and may have lost notes on purpose. Nothing was synced.",
                    "`continuum sync --allow-deletions` follows it; `continuum sync --restore` sends it all again.",
                ) from error
            if "couldn't find remote ref" not in error.message:
                raise
            if self.git.remote("ls-remote", "--heads", "origin"):
                raise CannotSync(
                    f"The remote has no branch {self.branch}.", "Run `continuum sync init URL` to follow its default."
                ) from error
            self.git.run("update-ref", "-d", self.tracking)
        return self.git.commit_at(into or self.tracking)

    def push(self, commit: str) -> None:
        """Offer a commit, which the remote takes only on top of its tip. Raises RemoteUnavailable."""
        options = ("--progress", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        self.git.remote("push", *options, "origin", f"{commit}:refs/heads/{self.branch}")

    def common_ancestor(self, one: str | None, other: str | None) -> str | None:
        """Return the last commit that two commits share."""
        return None if not (one and other) else one if one == other else self.git.text("merge-base", one, other) or None

    def tree(self, commit: str | None) -> dict[str, str]:
        """Return the blob of each ordinary file in a commit, whether or not its path is safe."""
        if commit not in self._trees:
            self._trees[commit] = {path: blob for path, blob in self.listing(commit).items() if blob}
        return self._trees[commit]

    def contents(self, commit: str | None, paths: Iterable[str]) -> dict[str, bytes]:
        """Return those of the paths that a commit has, unless they are too large."""
        tree = self.tree(commit)
        blobs = {path: tree[path] for path in paths if path in tree and is_safe(path)}
        read = self.git.read(blobs.values(), FILE_BYTES)
        return {path: read[blob] for path, blob in blobs.items() if blob in read}

    def differing(self, one: str | None, other: str | None) -> set[str]:
        """Return the paths at which two commits differ."""
        pairs = () if one == other else self.tree(one).items() ^ self.tree(other).items()
        return {path for path, _ in pairs if is_safe(path)}

    def changes(self, old: str | None, new: str | None) -> dict[str, Change]:
        """Return what changed from one commit to another."""
        paths = self.differing(old, new)
        before, after = (self.contents(commit, paths) if paths else {} for commit in (old, new))
        return {path: Change(before.get(path), after.get(path)) for path in sorted(before.keys() | after.keys())}

    def recorded(self, name: str) -> set[str]:
        """Return the words of a record that this clone keeps for itself."""
        try:
            return set((self.state / name).read_text(encoding="ascii", errors="ignore").split())
        except FileNotFoundError:
            return set()

    def record(self, name: str, words: Iterable[str]) -> None:
        """Replace such a record. Raises OSError."""
        write_atomically(self.state / name, " ".join(sorted(words)).encode())

    def live_changes(self, base: str | None, head: str | None) -> tuple[dict[str, Change], dict[str, str]]:
        """Return how the folder differs from `base`, and why some of its files cannot be shared."""
        spellings = Spellings(self.disk)
        paths = self.git.touched() | self.differing(base, head)
        if not self.disk.tells_all_names_apart:  # then git misses a rename that changes only the spelling
            paths |= {path for path in self.tree(head) if spellings.of(path) != path}
            paths |= set(map(spellings.of, paths))
        before = self.contents(base, paths)
        changes, problems = {}, {}
        for path in sorted(paths):
            if not is_safe(path):
                if not has_dot_name(path) and os.path.lexists(self.vault.folder / path):
                    problems[path.encode(errors="replace").decode()] = _why_not_shared(path)
                continue
            try:
                change = Change(before.get(path), self.live(path, spellings))
            except OSError as error:
                problems[path] = error.strerror or str(error)
                continue
            if change.old != change.new:
                changes[path] = change
        return changes, problems

    def live(self, path: str, spellings: Spellings | None = None) -> bytes | None:
        """Read the file that is spelled just so, or None if there is none. Raises OSError if it cannot be shared.

        A caller that reads many passes the same `spellings` each time.
        """
        if (spellings or Spellings(self.disk)).of(path) != path:
            return None
        file = self._real_folder / path
        if os.path.realpath(file) != str(file):
            raise OSError("symbolic links are not followed")
        if not file.is_file():
            if any(has_stub(self._real_folder / each) for each in (path, *folders_of(path))):
                raise NotDownloaded.of(file)
            return None
        if file.stat().st_size > FILE_BYTES:
            raise OSError(f"it is over the limit of {FILE_BYTES // 1_000_000} MB")
        return read_bytes(file, WAITING_FOR_NOTES)

    def commit(
        self,
        parent: str | None,
        files: Mapping[str, bytes | None],
        remarks: Iterable[str] = (),
        *,
        scratch: bool = False,
    ) -> str | None:
        """Return a commit of `parent` with these files, or `parent` if it has them. The message names no note.

        It is signed if git is set to sign, unless it is `scratch`, which no branch will have. Raises CannotSync.
        """
        tree = dict(self.tree(parent))
        changed = {}
        for path, data in files.items():
            before = tree.pop(path, None)
            if data is not None:
                tree[path] = blob_id(data)
            if tree.get(path) != before:
                changed[path] = data
        if not changed:
            return parent
        paragraphs = [f"Sync {counted(len(changed), 'file')}", *remarks, MERGE_TRAILER]
        if self.vault.personal:
            paragraphs.append(PERSONAL_TRAILER)
        message = "\n\n".join(paragraphs) + "\n"
        made = self.git.commit(parent, changed, self.author, message)
        if not scratch and self._signs:
            made = self._signed_copy(made, parent, message)
        self._trees[made] = tree
        return made

    def move_head(self, old: str | None, new: str | None) -> None:
        """Make a commit the checked-out one, touching no file."""
        if new and new != old:
            updates = f"update refs/heads/{self.branch} {new} {old or ''}\nupdate {SEEN} {new}\n"
            self.git.run("update-ref", "-m", "continuum sync", "--stdin", given=os.fsencode(updates))
            self._reset_index(new)

    def _reset_index(self, head: str | None) -> None:
        try:
            self.git.run("reset", "--mixed")  # not --quiet, which in some versions skips the refresh
        except CannotSync:  # the remote has a path that git will not have in an index
            entries = "".join(f"100644 {blob}\t{path}\0" for path, blob in self.tree(head).items() if is_safe(path))
            self.git.run("read-tree", "--empty")
            self.git.run("update-index", "-z", "--index-info", given=entries.encode())
        else:  # what is never taken, such as the remote's `.gitignore`, is not to look deleted to git
            if left := "".join(f"{path}\0" for path in self.tree(head) if path[0] == "." and "/" not in path):
                self.git.run("update-index", "-z", "--skip-worktree", "--stdin", given=os.fsencode(left))

    @cached_property
    def author(self) -> Author:
        """Whom commits made here name."""
        name = os.environ.get("GIT_COMMITTER_NAME") or self.config.get("user.name") or self.settings.user
        email = os.environ.get("GIT_COMMITTER_EMAIL") or self.config.get("user.email") or NO_ADDRESS
        return Author(re.sub(r"[<>\n]", "", name), re.sub(r"[<>\n]", "", email))

    @cached_property
    def _signs(self) -> bool:
        return "commit.gpgsign" in self.config and self.git.text("config", "--type=bool", "commit.gpgsign") == "true"

    def _signed_copy(self, commit: str, parent: str | None, message: str) -> str:
        """Sign each content once, since a hardware key wants a touch for every signature."""
        tree = self.git.text("rev-parse", f"{commit}^{{tree}}")
        content = f"{tree} {parent} {message}"
        if content not in self._signed:
            self._signed[content] = self.git.signed_commit(tree, parent, self.author, message)
        return self._signed[content]

    @cached_property
    def _real_folder(self) -> Path:
        return self.vault.folder.resolve()

    def _remove_stale_locks(self) -> None:
        for lock in (*self.state.parent.glob("*.lock"), *self.state.parent.glob("refs/**/*.lock")):
            if not self._goes_soon(lock):  # its git may have outlived it, and be about to finish
                lock.unlink(missing_ok=True)

    @staticmethod
    def _goes_soon(lock: Path) -> bool:
        deadline = time.monotonic() + _ORPHAN_SECONDS
        while lock.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return not lock.exists()


def _why_not_shared(path: str) -> str:
    """Git lists a repository inside another as one path, with a slash at its end."""
    if path.endswith("/"):
        return "it is a git repository of its own"
    return "its name cannot be shared"


def is_sync_subject(subject: str) -> bool:
    """Tell whether a commit's first line is one that a sync writes."""
    return bool(re.fullmatch(r"Sync [\d,]+ files?", subject))
