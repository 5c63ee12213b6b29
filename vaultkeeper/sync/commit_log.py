"""The commits of a shared folder, and which of them version 0.2.0 made."""

from typing import NamedTuple

from vaultkeeper.sync.clone import MERGE_TRAILER, Clone, is_sync_subject


class Commit(NamedTuple):
    """One commit. `is_older` says whether a sync of version 0.2.0 made it."""

    id: str
    name: str
    email: str
    time: int
    is_older: bool

    @property
    def author(self) -> tuple[str, str]:
        """The address alone will not do: everyone who has given git none has the same."""
        return self.name, self.email


def commits_in(clone: Clone, span: str, path: str | None = None) -> list[Commit]:
    """Return some commits, newest first: with a `path`, only those that changed it."""
    paths = [f":(literal){path}"] if path else []
    commits = []
    for record in clone.git.text("log", "-z", "--format=%H%n%an%n%ae%n%ct%n%B", span, "--", *paths).split("\0"):
        if record.count("\n") >= 4:
            commit, name, email, time, message = record.split("\n", 4)
            is_older = is_sync_subject(message.partition("\n")[0]) and MERGE_TRAILER not in message
            commits.append(Commit(commit, name, email, int(time), is_older))
    return commits


def has_older_commit(clone: Clone, base: str, tip: str, path: str | None = None) -> bool:
    """Tell whether version 0.2.0 has made a commit since `base`, or with a `path` one that changed it."""
    return any(commit.is_older for commit in commits_in(clone, f"{base}..{tip}", path))
