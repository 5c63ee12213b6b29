"""Facts about git checkouts, read from their files where every command needs them, and otherwise from git."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from io import BytesIO
from pathlib import Path

from vaultkeeper.system import caller, git_layout

_SECONDS = 20
_OF_A_REPOSITORY = r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|QUARANTINE_PATH|\w*OBJECT_\w+)"
_statuses: ContextVar[dict[Path, Callable[[], str]]] = ContextVar("statuses")


class GitFailed(Exception):
    """Git is missing, slow or unwilling. The text says which."""


def own_environment() -> dict[str, str]:
    """Return this process's variables, less those by which a git hook's repository would override `git -C`."""
    return {name: value for name, value in os.environ.items() if not re.fullmatch(_OF_A_REPOSITORY, name)}


def checkout_around(folder: Path) -> Path | None:
    """Return the top of the checkout that a folder is or lies in. In a submodule, that is the submodule's."""
    top = git_layout.checkout_around(str(folder))
    return Path(top) if top else None


def git_folder(checkout: Path) -> Path:
    """Return the folder that holds a checkout's HEAD and index."""
    return Path(git_layout.git_folder(str(checkout)))


def common_folder(checkout: Path) -> Path:
    """Return the git folder that a checkout shares with the other worktrees of its repository."""
    return Path(git_layout.common_folder(git_layout.git_folder(str(checkout))))


def submodules(checkout: Path) -> list[Path]:
    """Return the submodules that are checked out in a checkout, at any depth."""
    return [Path(path) for path in git_layout.submodules(str(checkout))]


def branch(folder: Path) -> str | None:
    """Return the checked-out branch, if there is one."""
    if not (top := checkout_around(folder)):
        return None
    if name := git_layout.head_branch(str(git_folder(top))):
        return name
    return _run(folder, "symbolic-ref", "--quiet", "--short", "HEAD").strip() or None


@contextmanager
def one_status() -> Iterator[None]:
    """Within the block, ask git only once what has changed in a folder. It is for an answer that changes no code."""
    token = _statuses.set(_statuses.get({}))
    try:
        yield
    finally:
        _statuses.reset(token)


def start_status(folder: Path) -> None:
    """Within `one_status`, have git find what has changed in a folder while the caller does something else."""
    known = _statuses.get(None)
    if known is not None and folder not in known:
        from vaultkeeper.system.head_start import HeadStart

        known[folder] = HeadStart(caller.on_another_thread(lambda: _ask_status(folder))).result


def head_and_changes(folder: Path) -> tuple[str | None, list[str]]:
    """Return the checked-out commit, if any, and the files under a folder that are modified, staged or untracked.

    Those in submodules are among them.
    """
    top = checkout_around(folder) or folder
    output = _status(folder)
    commit = re.match(r"# branch\.oid ([0-9a-f]+)\0", output)
    fields_before_name = {"1": 8, "u": 10, "?": 1}
    files = set()
    for entry in output.split("\0"):
        if entry[:1] not in fields_before_name:
            continue
        file = top / entry.split(" ", fields_before_name[entry[0]])[-1]
        inner: list[str] = []
        if re.match(r"1 .. S", entry) and git_layout.is_checkout(str(file)):
            _, inner = head_and_changes(file)
        files.update([file / name for name in inner] or [file])
    names = sorted(file.relative_to(folder).as_posix() for file in files if file.is_relative_to(folder))
    return commit[1] if commit else None, names


def _status(folder: Path) -> str:
    known = _statuses.get({})
    if folder not in known:
        output = _ask_status(folder)
        known[folder] = lambda: output
    return known[folder]()


def _ask_status(folder: Path) -> str:
    options = ("--porcelain=v2", "--branch", "-z", "--no-renames", "--untracked-files=all")
    return _git(folder, "status", *options, "--", ".")


def staged_files(folder: Path) -> list[Path]:
    """Return the files that the next commit would change, in the repository that a folder is in."""
    top = checkout_around(folder)
    if top is None:
        return []
    names = _git(top, "diff", "--cached", "--name-only", "--no-renames", "-z", in_hook=True)
    return [top / name for name in names.split("\0")[:-1]]


def hooks_folder(folder: Path) -> Path | None:
    """Return where git looks for this checkout's hooks."""
    return folder / found if (found := _git(folder, "rev-parse", "--git-path", "hooks").strip()) else None


def worktrees(root: Path) -> list[Path]:
    """Return the linked worktrees of a project's repository, which may be bare, and of its submodules."""
    commons = [root]
    if not git_layout.is_git_folder(str(root)):
        top = checkout_around(root) or root
        commons = [common_folder(checkout) for checkout in (top, *submodules(top))]
    return [Path(each) for common in commons for each in git_layout.linked_worktrees(str(common))]


def repair_worktrees(root: Path, under: Path) -> None:
    """Tell the repository's worktrees in a folder where it is now."""
    if folders := [str(each) for each in worktrees(root) if each.is_relative_to(under)]:
        _git(root, "worktree", "repair", *folders)


def commits_since(folder: Path, commit: str) -> list[str]:
    """Return the short hash and subject of each commit after `commit`, newest first; none if it is unknown here."""
    if not re.fullmatch(r"[0-9a-f]{7,64}", commit):  # it comes from a note, and must not pass for an option
        return []
    if (head_on_file(folder) or "").startswith(commit):
        return []
    return _git(folder, "log", "--no-show-signature", "--format=%h %s", f"{commit}..HEAD", "--").splitlines()


def head(folder: Path) -> str | None:
    """Return the checked-out commit, if there is one."""
    return _git(folder, "rev-parse", "--quiet", "--verify", "HEAD").strip() or None


def head_on_file(folder: Path) -> str | None:
    """Return the checked-out commit without running git, if its files tell."""
    if not (top := checkout_around(folder)):
        return None
    return git_layout.head_commit(str(git_folder(top)))


def changed_since(folder: Path, commit: str | None) -> dict[str, str | None]:
    """Return each file that is new or changed since a commit, with the name that git takes it to have had then.

    Without a commit that is known here, the renames of recent history stand in.
    """
    options = ("--name-status", "--find-renames", "--relative", "--no-ext-diff", "-z")
    known = commit and _git(folder, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}")
    listed = "" if known else _git(folder, "log", "--reverse", "-300", "--diff-filter=R", "--format=", *options)
    listed += _git(folder, "diff", *options, commit if commit and known else "HEAD", "--")
    found: dict[str, str | None] = {}
    fields = iter(listed.split("\0")[:-1])
    for status, path in zip(fields, fields, strict=False):
        if status.strip()[:1] in "RC":
            found[next(fields)] = found.pop(path, None) or path
        elif status.strip() != "D":
            found.setdefault(path, None)
    return found | dict.fromkeys(_git(folder, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1])


def listed_files(folder: Path) -> list[str] | None:
    """Return the files that git tracks or would, and ignored `.env` files; or None if it is no checkout."""
    if not git_layout.is_checkout(str(folder)):
        return None
    if not (listed := _git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")):
        return None
    ignored = ignored_paths(folder)
    return [*listed.split("\0")[:-1], *(path for path in ignored if path.rpartition("/")[2].startswith(".env"))]


def ignored_paths(folder: Path) -> list[str]:
    """Return what git ignores under a folder. A whole folder is one path, with a slash at its end."""
    return _git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").split("\0")[:-1]


def tracked_files(folder: Path, patterns: list[str]) -> list[str]:
    """Return the files under a folder that git tracks and that match any of the patterns, from that folder."""
    return _git(folder, "-c", "core.fsmonitor=false", "ls-files", "-z", "--", *patterns).split("\0")[:-1]


def bookmark(folder: Path) -> str | None:
    """Return a commit of the tracked files as they are now, changing no branch, index or stash."""
    return _git(
        folder, "-c", "user.name=Continuum", "-c", "user.email=continuum@localhost", "stash", "create"
    ).strip() or head(folder)


def committed_since(folder: Path, commit: str | None) -> list[str]:
    """Return the files in which the checked-out commit differs from an earlier one."""
    return (
        _git(folder, "diff", "--name-only", "--relative", "--no-renames", "-z", commit, "HEAD", "--").split("\0")[:-1]
        if commit
        else []
    )


def difference(folder: Path, commit: str | None, path: str) -> str:
    """Return how a tracked file differs from a commit."""
    return _git(folder, "--literal-pathspecs", "diff", "--no-color", "--no-ext-diff", commit or "HEAD", "--", path)


def content_at(folder: Path, commit: str, path: str) -> str:
    """Return a file's text in a commit, or "" if it is not there."""
    return _git(folder, "cat-file", "blob", f"{commit}:./{path}")


def contents_at(folder: Path, commit: str, paths: Collection[str]) -> dict[str, bytes]:
    """Return the bytes of those of some files that a commit has. However many they are, git runs twice at most."""
    wanted = set(paths)
    if not wanted:
        return {}
    blobs = {}
    for entry in _git(folder, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        _, kind, blob = facts.split()
        if kind == "blob" and path in wanted:
            blobs[path] = blob
    if not blobs:
        return {}
    try:
        output = BytesIO(bytes_of(folder, "cat-file", "--batch", given="\n".join(blobs.values()) + "\n"))
    except GitFailed:
        return {}
    found = {}
    for path in blobs:
        size = output.readline().split()[-1]
        if size.isdigit():  # a partial clone may lack it
            found[path] = output.read(int(size))
            output.readline()
    return found


def commits_with(folder: Path, patterns: list[str], texts: Iterable[str]) -> list[str]:
    """Return the commits that touched matching files, or added or removed a text, under a folder of any repository."""
    if not any(map(git_layout.is_checkout, git_layout.upward(str(folder)))):
        return []
    log = ("log", "--all", "--reflog", "--no-show-signature", "--no-textconv", "--format=%h")
    searches = [("--", *patterns), *((f"-S{text}", "--", ".") for text in texts if "\0" not in text)]
    return list(dict.fromkeys(commit for search in searches for commit in _run(folder, *log, *search).split()))


def _git(folder: Path, *arguments: str, in_hook: bool = False) -> str:
    """Return git's output, or nothing if the folder is in no checkout, or git is missing, slow or unwilling."""
    return _run(folder, *arguments, in_hook=in_hook) if checkout_around(folder) else ""


def _run(folder: Path, *arguments: str, in_hook: bool = False) -> str:
    try:
        return output_of(folder, *arguments, in_hook=in_hook)
    except GitFailed:
        return ""


def output_of(folder: Path, *arguments: str, in_hook: bool = False, given: str = "") -> str:
    """Run git in a folder, and return its output. Raises GitFailed."""
    return bytes_of(folder, *arguments, in_hook=in_hook, given=given).decode(errors="replace")


def bytes_of(folder: Path, *arguments: str, in_hook: bool = False, given: str = "") -> bytes:
    """Like `output_of`, for output that need not be UTF-8."""
    import subprocess

    from vaultkeeper.system.background import UNSEEN

    try:
        command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
        done = subprocess.run(
            command,
            env=None if in_hook else own_environment(),
            input=given.encode(),
            capture_output=True,
            timeout=_SECONDS,
            check=True,
            **UNSEEN,
        )
    except subprocess.CalledProcessError as error:
        raise GitFailed(error.stderr.decode(errors="replace").partition("\n")[0].rstrip(".")) from error
    except subprocess.TimeoutExpired as error:
        raise GitFailed(f"it took over {_SECONDS} seconds") from error
    except OSError as error:
        raise GitFailed(f"it cannot be started ({error.strerror})") from error
    return done.stdout
