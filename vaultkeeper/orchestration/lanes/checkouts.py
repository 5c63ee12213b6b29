"""The user's own repository, driven as they would drive it: with their settings and hooks."""

import subprocess
from pathlib import Path

from vaultkeeper.errors import GitFailed, InvalidInput
from vaultkeeper.system.git import own_environment


class Checkouts:
    """A repository and its worktrees. Methods raise GitFailed with git's own words."""

    def __init__(self, root: Path) -> None:
        if not (root / ".git").exists():
            raise InvalidInput(f"{root} is not the top of a git repository, so it can have no worktrees.")
        self.root = root

    def run(self, *arguments: str, folder: Path | None = None) -> str:
        """Return a command's output."""
        done = self.attempt(*arguments, folder=folder)
        if done.returncode:
            raise GitFailed(f"git {arguments[0]} failed: {(done.stderr or done.stdout).strip()[:600]}")
        return done.stdout

    def paths(self, *arguments: str, folder: Path | None = None) -> list[str]:
        """Return the paths that a command with `-z` lists."""
        return self.run(*arguments, folder=folder).split("\0")[:-1]

    def attempt(self, *arguments: str, folder: Path | None = None) -> "subprocess.CompletedProcess[str]":
        """Run a command that may say no."""
        environ = own_environment()
        command = ["git", "--no-optional-locks", "-C", str(folder or self.root), *arguments]
        return subprocess.run(
            command, env=environ, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
        )

    def tip(self, branch: str) -> str | None:
        """Return a branch's commit, if there is such a branch."""
        return self.attempt("rev-parse", "--quiet", "--verify", f"refs/heads/{branch}").stdout.strip() or None

    def contains(self, commit: str, earlier: str) -> bool:
        """Tell whether one commit has another in its history."""
        return self.attempt("merge-base", "--is-ancestor", earlier, commit).returncode == 0

    def fork(self, one: str, other: str) -> str | None:
        """Return the latest commit that two others share."""
        return self.attempt("merge-base", one, other).stdout.strip() or None

    def folders(self) -> dict[Path, str | None]:
        """Return each worktree that is there, with the branch that it is on."""
        found: dict[Path, str | None] = {}
        for block in self.run("worktree", "list", "--porcelain", "-z").split("\0\0"):
            facts = dict(line.partition(" ")[::2] for line in block.split("\0"))
            if "worktree" in facts and (folder := Path(facts["worktree"])).is_dir():
                found[folder] = facts.get("branch", "").removeprefix("refs/heads/") or None
        return found

    def uncommitted(self, folder: Path, without: Path | None) -> list[str]:
        """Return the modified, staged and untracked files of a worktree, but for those in the folder `without`."""
        entries = self.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", folder=folder)
        return [
            entry[3:]
            for entry in entries.split("\0")[:-1]
            if not (without and (folder / entry[3:]).is_relative_to(without))
        ]

    def ignored(self, folder: Path) -> list[str]:
        """Return what git ignores in a worktree. A whole folder is one path, with a slash at its end."""
        return self.paths(
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
            folder=folder,
        )

    def overlooked(self, folder: Path) -> list[str]:
        """Return the changed files that git's status omits, by `--assume-unchanged` or `--skip-worktree`."""
        changed = []
        for entry in self.paths("ls-files", "-z", "-v", "--stage", folder=folder):
            facts, _, path = entry.partition("\t")
            mark, _, stored, _ = facts.split()
            is_overlooked = (mark.islower() or mark == "S") and (folder / path).is_file()
            if is_overlooked and self.run("hash-object", "--", path, folder=folder).strip() != stored:
                changed.append(path)
        return changed

    def changed(self, base: str, commit: str) -> list[str]:
        """Return the files that merging a commit would bring changes to."""
        return self.run("diff", "--name-only", "--no-renames", "-z", f"{base}...{commit}", "--").split("\0")[:-1]
