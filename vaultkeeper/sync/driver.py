"""What plain git runs of Continuum: the note merger as a merge driver, and a hook after a pull."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vaultkeeper.environments import places
from vaultkeeper.errors import InvalidInput
from vaultkeeper.store.context import Context
from vaultkeeper.sync.conflict_notes import Clash, conflict_files
from vaultkeeper.sync.hidden_files import is_hidden, is_more_hidden
from vaultkeeper.sync.purges import is_tombstone, new_words_conflict
from vaultkeeper.system.files import write_atomically
from vaultkeeper.system.repository import Repository
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.marker import read_marker

_HOOK_REMARK = "# Written by Continuum: an excluded file that a pull renames stays excluded."


def install_driver(git: Repository, config: Mapping[str, str]) -> None:
    """Name this installation as the driver, in the repository's own untracked settings."""
    command = f"{_program().replace('%', '%%')} sync merge-file -- %O %A %B %P"
    if config.get("merge.continuum.driver") != command:
        git.run("config", "--local", "merge.continuum.driver", command)


def install_hooks(git: Repository) -> None:
    """Have git report each pull in a repository that Continuum syncs. A hook of the user's own is left as it is."""
    script = os.fsencode(f"#!/bin/sh\n{_HOOK_REMARK}\nexec {_program()} sync after-pull\n")
    for hook in _hook_files(git.folder):
        with suppress(OSError):  # the next sync does the hook's work in any case
            if os.path.lexists(hook):
                installed = hook.read_bytes()
                if installed == script or _HOOK_REMARK.encode() not in installed:
                    continue
            hook.parent.mkdir(exist_ok=True)
            write_atomically(hook, script)
            hook.chmod(0o755)


def installed_hooks(top: Path) -> list[Path]:
    """Return the hooks that `install_hooks` has written in a repository."""
    return [hook for hook in _hook_files(top) if hook.is_file() and _HOOK_REMARK.encode() in hook.read_bytes()]


def _hook_files(top: Path) -> list[Path]:
    return [top / ".git" / "hooks" / name for name in ("post-merge", "post-rewrite")]


def _program() -> str:
    return f"{shlex.quote(Path(sys.executable).as_posix())} -P -m vaultkeeper"


def use_driver_for(git: Repository, folder: Path, *more: str) -> None:
    """Have git use the driver for the notes in a folder, and give it `more` attributes. No tracked file changes."""
    inside = re.sub(r"[^\w/.-]", "?", folder.relative_to(git.folder).as_posix())
    file = git.folder / git.text("rev-parse", "--git-path", "info/attributes")
    old = file.read_bytes() if file.exists() else b""
    wanted = [line.encode() for line in (*more, f"{'' if inside == '.' else f'/{inside}/**/'}*.md merge=continuum")]
    if missing := [line for line in wanted if line not in old.splitlines()]:
        write_atomically(file, b"\n".join([*old.splitlines(), *missing, b""]))


def merge_file(context: Context, base: Path, ours: Path, theirs: Path, path: Path) -> str | None:
    """Merge into `ours`, for the note at `path`. Returns the path of the conflict note, if one was needed."""
    from vaultkeeper.sync.merge_versions import merge_versions

    old, local, remote = base.read_bytes() or None, ours.read_bytes(), theirs.read_bytes()
    if _is_rebasing(context.start):
        local, remote = remote, local
    vault = _vault_of(context, path)
    place = path.name
    hidden = False
    if vault:
        place = path.relative_to(vault.folder).as_posix()
        hidden = is_hidden(vault, place, local)
    conflicts: dict[str, bytes] = {}
    if old and not hidden and is_tombstone(remote) != is_tombstone(local) and not is_tombstone(old):
        edited, kept = sorted((local, remote), key=is_tombstone)
        conflicts = new_words_conflict(place, kept, old, edited)
    elif hidden and not is_more_hidden(remote, local):
        kept, lost, about = merge_versions(old, local, remote, first_is_unshared=True)
        if about:
            conflicts = conflict_files(Clash(place, kept, lost, about, shared_path=place))
    else:
        kept, lost, about = merge_versions(old, remote, local)
        if about:
            conflicts = conflict_files(Clash(place, kept, lost, about))
    for conflict, data in conflicts.items():
        if not vault:
            raise InvalidInput(f"{path} is in no environment folder, so its conflict is left to git.")
        context.writer.place(vault, f"{vault.own}{conflict}", data)
    ours.write_bytes(kept)
    return next(iter(conflicts), None)


def _is_rebasing(folder: Path) -> bool:
    """In a rebase, what git calls ours is the remote's."""
    state = Repository(folder).text("rev-parse", "--absolute-git-dir")
    return any(Path(state, mark).is_dir() for mark in ("rebase-merge", "rebase-apply"))


def _vault_of(context: Context, file: Path) -> Vault | None:
    if file.is_relative_to(context.settings.personal):
        return places.personal_vault(context.settings)
    for folder in file.parents:
        if marker := read_marker(folder):
            return Vault(folder, "", marker.id)
    return None
