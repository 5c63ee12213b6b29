"""Which of a project's files have changed, whether or not it is a git checkout."""

import hashlib
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vaultkeeper.errors import InvalidInput
from vaultkeeper.system import git
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.patterns import lazy_pattern

_MOST_FILES = 200_000
_HASHED_BYTES = 20_000_000
_HASHED_BYTES_IF_IGNORED = 50_000
MADE_BY_TOOLS = {".git", "__pycache__", "node_modules", ".venv", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
_MADE_AGAIN = lazy_pattern(
    r"(?:^|/)(?:__pycache__|node_modules|\.?venv|\.\w+[_-]cache|\.[tn]ox|\.hypothesis|\.next|\.nuxt|\.svelte-kit|\.turbo"
    r"|\.gradle|\.dart_tool|\.nyc_output|htmlcov|coverage|[._]?build|dist|target|[\w.-]+\.egg-info)/"
    r"|(?:\.pyc|\.o|\.class|\.tsbuildinfo|\.eslintcache|\.coverage|coverage\.xml|\.DS_Store)$"
)


def is_made_again(path: str) -> bool:
    """Tell whether something that git ignores is what tools can make again. A folder's path ends with a slash."""
    return bool(_MADE_AGAIN.search(path))


def project_files(root: Path, without: Path | None) -> list[str]:
    """List the files that git tracks or would, and `.env` files, less those in the folder `without`.

    Raises InvalidInput if there are too many.
    """
    if (found := git.listed_files(root)) is None:
        found = []
        for folder, folders, names in os.walk(root):
            folders[:] = set(folders) - MADE_BY_TOOLS
            found += [Path(folder, name).relative_to(root).as_posix() for name in names]
            if len(found) > _MOST_FILES:
                raise InvalidInput(
                    f"{root} has over {_MOST_FILES:,} files, too many to watch.", "Make it a git repository."
                )
    if without is None or not without.is_relative_to(root):
        return found
    left_out = f"{without.relative_to(root).as_posix()}/"
    return [path for path in found if not path.startswith(left_out)]


def statuses_of(root: Path, without: Path | None, also: Iterable[str] = ()) -> dict[str, os.stat_result]:
    """Return the status of each file, also of those in a submodule or a repository inside this one.

    `also` names those of an earlier look, since one that git has come to ignore is not thereby deleted.
    """
    statuses: dict[str, os.stat_result] = {}
    for path in {*project_files(root, without), *also}:
        with suppress(OSError):
            status = status_of(root / path, follow_symlinks=False)
            if stat.S_ISDIR(status.st_mode):
                inside = statuses_of(root / path, without)
                statuses |= {f"{path.rstrip('/')}/{name}": each for name, each in inside.items()}
            else:
                statuses[path] = status
    return statuses


def contents_of(root: Path, without: Path | None, also: Iterable[str] = ()) -> dict[str, object]:
    """Return, for each of those files, something that differs if its content or kind does."""
    marks: dict[str, object] = {}
    for path, status in statuses_of(root, without, also).items():
        with suppress(OSError):
            marks[path] = _mark(root / path, status, _HASHED_BYTES)
    return marks


def contents_of_ignored(root: Path, paths: Iterable[str]) -> dict[str, object]:
    """Like `contents_of`, for some files that git ignores. They may be a data set, so only small ones are read."""
    marks: dict[str, object] = {}
    for path in paths:
        with suppress(OSError):
            marks[path] = _mark(root / path, (root / path).lstat(), _HASHED_BYTES_IF_IGNORED)
    return marks


def _mark(file: Path, status: os.stat_result, most_bytes: int) -> object:
    if stat.S_ISREG(status.st_mode) and status.st_size <= most_bytes:
        return status.st_mode, hashlib.sha256(file.read_bytes()).digest()
    return status.st_mode, status.st_size, status.st_mtime_ns


def differences(before: dict[str, object], after: dict[str, object]) -> list[str]:
    """Return the files that were made, changed or deleted."""
    return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))


def saved_since(root: Path, without: Path | None, moment: float, also: Iterable[str] = ()) -> list[str]:
    """Return the files that have been saved since `moment`, and those that git tracks and are missing."""

    def is_newer(path: str) -> bool:
        with suppress(OSError):
            status = status_of(root / path, follow_symlinks=False)
            return max(status.st_mtime, status.st_ctime) >= moment  # a file that is renamed keeps its mtime
        return True

    return sorted(filter(is_newer, {*project_files(root, without), *also}))


def is_within(path: str, allowed: list[str]) -> bool:
    """Tell whether a path is one of the `allowed` files, or lies in one of the `allowed` folders."""
    return any(each == "." or f"{path}/".startswith(f"{each.rstrip('/')}/") for each in allowed)
