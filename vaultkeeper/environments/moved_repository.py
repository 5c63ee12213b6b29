"""Taking sync along when an environment moves: its repository, and what that expects to find in the folder."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from vaultkeeper.reporting import Reporter
from vaultkeeper.system.files import writing_to
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.system.repository import Repository, blob_id
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.location import Vault, has_dot_name, state_folder
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.template import template_files
from vaultkeeper.vault.writer import Writer
from vaultkeeper.vault.written_rules import IGNORE_FILE, pattern_for

ARRIVING = ".continuum-git.tmp"


def move_git_folder(source: Path, target: Path) -> None:
    """Move `.git` from one folder to another, where it appears whole or not at all."""
    arriving = target / ARRIVING  # across file systems a move is a copy, which can be cut short
    shutil.rmtree(arriving, ignore_errors=True)
    shutil.move(source / ".git", arriving)
    arriving.rename(target / ".git")


def take_sync_along(writer: Writer, source: Vault, target: Vault, reporter: Reporter, *, had_marker: bool) -> None:
    """Move the repository to the files' copies, while the originals are still there. Needs the write lock.

    A target that `had_marker` may be an old copy, whose stale files this history would send as new work.
    """
    if not state_folder(source.folder).is_dir():
        return
    has_git = any((folder / ".git").exists() for folder in (target.folder, target.root))
    if has_git or source.identity != target.identity or (had_marker and _has_further_files(source, target)):
        reporter.warn("The notes are not synced in their new place. See `continuum sync init`.")
        return
    with writing_to(target.folder):
        _copy_exclusions(writer, source, target)
        _replace_what_stays(writer, source, target)
        move_git_folder(source.folder, target.folder)


def add_rules(writer: Writer, target: Vault, path: str, rules: bytes) -> None:
    """Add to an ignore file, making it if need be. Under another name, the rules would not be read."""
    if writer.place(target, f"{target.own}{path}", rules):
        return
    existing = (target.folder / path).read_bytes()
    if rules not in existing:
        writer.receive(target, f"{target.own}{path}", existing, existing + b"\n" + rules)


def _has_further_files(source: Vault, target: Vault) -> bool:
    paths = [path for path in _files_in(target.folder) if not has_dot_name(path) and path not in template_files()]
    return not all(_may_exist(source.folder / path) for path in paths)


def _copy_exclusions(writer: Writer, source: Vault, target: Vault) -> None:
    """What teammates go on sending to an excluded folder is to stay out of reach."""
    for path in _files_in(source.folder):
        if Path(path).name == IGNORE_FILE and (rules := content_of(source.folder / path)):
            add_rules(writer, target, path, rules)


def _replace_what_stays(writer: Writer, source: Vault, target: Vault) -> None:
    """Put down the committed version of each file that was not copied, or sync would send it as deleted.

    It is excluded if the original is.
    """
    git = Repository(source.folder)
    committed = {path: blob for path, blob in git.files(git.commit_at("HEAD")).items() if blob}
    missing = [path for path in committed if not has_dot_name(path) and not os.path.lexists(target.folder / path)]
    if not missing:
        return
    excluded_here, excluded_there = Exclusions(source), Exclusions(target)
    left_behind = _signs_of_uncopied(source, target)
    for path in missing:
        data = git.run("cat-file", "blob", committed[path])
        is_there = _may_exist(source.folder / path)
        was_renamed = not is_there and not left_behind.isdisjoint(_signs_of(source, path, data))
        if not is_there and not was_renamed:
            continue  # the user has deleted it
        is_excluded = was_renamed or excluded_here.cover(f"{source.own}{path}")
        if is_excluded and not excluded_there.cover(f"{target.own}{path}"):
            add_rules(writer, target, IGNORE_FILE, os.fsencode(f"{pattern_for(path)}\n"))
        writer.place(target, f"{target.own}{path}", data)


def _signs_of_uncopied(source: Vault, target: Vault) -> set[str]:
    signs: set[str] = set()
    for path in _files_in(source.folder):
        if not has_dot_name(path) and not os.path.lexists(target.folder / path):
            signs |= _signs_of(source, path, content_of(source.folder / path) or b"")
    return signs


def _signs_of(vault: Vault, path: str, data: bytes) -> set[str]:
    """Return what a file is known by after a move or a rename: its name, its content and a note's id."""
    signs = {Path(path).name, blob_id(data)}
    if path.endswith(NOTE_ENDINGS):
        signs.add(parse_note(vault, f"{vault.own}{path}", data).note.id)
    return signs


def _may_exist(file: Path) -> bool:
    try:
        file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return has_stub(file)
    except OSError:  # its folder cannot be read
        return True
    return True


def _files_in(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            yield Path(parent, name).relative_to(folder).as_posix()
