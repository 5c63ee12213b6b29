"""Facts about git checkouts, read from their files because starting git takes longer than a recall."""

import os
from pathlib import Path


def repository_root(folder: Path) -> Path | None:
    """Return the main checkout of the repository whose work tree starts at `folder`, or None if none does.

    A linked worktree gives the checkout it was made from; a submodule is a repository of its own.
    """
    dot_git = folder / ".git"
    if not os.path.isfile(dot_git):
        return folder if os.path.isdir(dot_git) else None
    git_folder = folder / _first_line(dot_git).removeprefix("gitdir:").strip()
    if not (git_folder / "commondir").is_file():
        return folder
    common = (git_folder / _first_line(git_folder / "commondir")).resolve()
    return common.parent if common.name == ".git" else common


def _first_line(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).partition("\n")[0].strip()
