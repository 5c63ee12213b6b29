"""Which of the files that git ignores a step is answerable for: local settings and data, but not what tools write."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vaultkeeper.environments.project_files import ProjectFiles
from vaultkeeper.store.context import Context
from vaultkeeper.system import git, work_tree
from vaultkeeper.vault.audience import Audience

# Editors, installers, builds, test runs and servers write these all the time, so a change says nothing of the step.
_WRITTEN_BY_THE_WAY = re.compile(
    r"(?:^|/)(?:\.idea|\.vs|\.vscode|\.obsidian|\.cache|logs?|te?mp|out|bin|obj|test-results)/"
    r"|(?:^|/)(?:vendor|deps|Pods|bower_components|\.bundle|\.yarn|\.pnpm-store|\.terraform|\.pixi|\.eggs)/"
    r"|(?:^|/)(?:_site|DerivedData|cmake-build-\w+|playwright-report|\.angular|\.astro|\.expo|\.ipynb_checkpoints)/"
    r"|(?:^|/)(?:\.aider|\.coverage\.)|(?:\.log|\.pid|\.lock|\.tmp|\.sw[op]|~|\.so|\.pyd|\.dylib|\.dll|\.exe)$"
)


def watched_ignored_files(context: Context) -> list[str]:
    """List them, from the top of the checkout. Hidden notes are the user's own writing, and are left out."""
    found = ignored_files(context)
    notes = [path for path in found if path.lower().endswith(".md")]
    files = ProjectFiles(context.place(), context.settings.state)
    return sorted(found.difference(files.names(notes, Audience.EVERYONE).hidden))


def ignored_files(context: Context) -> set[str]:
    """Return the same with the hidden notes."""
    place, settings = context.place(), context.settings
    root = place.checkout
    own = [each for each in (place.notes_folder, settings.home.resolve()) if each and each.is_relative_to(root)]
    left_out = [each.relative_to(root).as_posix() for each in own]
    return {path for entry in git.ignored_paths(root) for path in _files_at(root, entry, left_out)}


def ignored_among(root: Path, paths: list[str]) -> list[str]:
    """Return those of some paths that git ignores."""
    ignored = git.ignored_paths(root)
    return [path for path in paths if work_tree.is_within(path, ignored)]


def _files_at(root: Path, entry: str, left_out: list[str]) -> Iterator[str]:
    """Yield a file, or those in a folder, whose `entry` ends with a slash. Another checkout is another's work."""
    if work_tree.is_made_again(entry) or _WRITTEN_BY_THE_WAY.search(entry) or work_tree.is_within(entry, left_out):
        return
    if not entry.endswith("/"):
        yield entry
        return
    try:
        with os.scandir(root / entry) as entries:
            is_folder = {each.name: each.is_dir(follow_symlinks=False) for each in entries}
    except OSError:
        return
    if not is_folder.keys().isdisjoint((".git", "CACHEDIR.TAG", "pyvenv.cfg")):
        return
    for name in is_folder:
        if is_folder[name]:
            yield from _files_at(root, f"{entry}{name}/", left_out)
        else:
            yield from _files_at(root, f"{entry}{name}", left_out)
