"""Changing what is searched, and where agents may write. Anyone may narrow either, and only a person widen it."""

import os
import re
import shlex
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from vaultkeeper.environments.places import Place, existing_folder, is_too_wide
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import InvalidInput, NotFound, OnlyForPeople
from vaultkeeper.hosts.registry import HOST_NAMES
from vaultkeeper.memory.source_list import PERSONAL, VAULT
from vaultkeeper.real_paths import real_path
from vaultkeeper.search.options import ALL_SOURCES
from vaultkeeper.store.context import Context
from vaultkeeper.store.sources import PROJECT, project_choices, project_key
from vaultkeeper.vault.choices import ProjectChoices, VaultChoices, read_choices, save_choices
from vaultkeeper.vault.file_kinds import OPTIONAL_KINDS
from vaultkeeper.vault.listing import namesake_in
from vaultkeeper.vault.location import HISTORY, MEMORY, has_dot_name
from vaultkeeper.vault.marker import read_marker
from vaultkeeper.vault.names import free_name
from vaultkeeper.vault.note import Scope
from vaultkeeper.vault.write_rights import DAILY

_USUAL_SOURCES = (PROJECT, *HOST_NAMES)
_RESERVED_NAMES = (*_USUAL_SOURCES, *OPTIONAL_KINDS, MEMORY, HISTORY, ALL_SOURCES, VAULT, PERSONAL, DAILY)


def add(context: Context, what: str, name: str | None) -> None:
    """Search a kind of file, a usual source, the whole vault, a folder of it, or a further folder under a `name`."""
    _refuse_agent(context, "add", what)
    root = _vault_root(context)
    if what in OPTIONAL_KINDS:
        _change_vault(context, root, lambda old: old._replace(kinds=tuple(sorted({*old.kinds, what}))))
    elif what in _USUAL_SOURCES:
        _change_project(context, lambda old: old._replace(off=tuple(set(old.off) - {what})))
    elif what == VAULT:
        _change_vault(context, root, lambda old: old._replace(searched={}))
    elif (folder := _folder(context, root, what)).is_relative_to(root):
        _change_vault(context, root, lambda old: _with_folder(old, _in_vault(root, folder), wanted=True))
    else:
        _add_folder(context, folder, name)


def remove(context: Context, what: str) -> None:
    """Undo `add`, or leave out a usual source or a folder of the vault."""
    root = _vault_root(context)
    if what in OPTIONAL_KINDS:
        _change_vault(context, root, lambda old: old._replace(kinds=tuple(set(old.kinds) - {what})))
    elif what in _USUAL_SOURCES:
        _change_project(context, lambda old: old._replace(off=tuple(sorted({*old.off, what}))))
    elif name := _added_as(context, what):
        _change_project(context, lambda old: old._replace(folders=_without(old, name)))
    else:
        folder = ""
        if what != VAULT:
            folder = _folder_of_vault(context, root, what, may_be_new=True, or_among=_chosen_folders(context, root))
        _refuse_own_folder(root, folder)
        _change_vault(context, root, lambda old: _with_folder(old, folder, wanted=False))


def search_only(context: Context, folders: Sequence[str], root: Path | None = None) -> None:
    """Search no more of the vault, or of the one that is to be at `root`, than some folders and Continuum's own."""
    root = root or _vault_root(context)
    _refuse_own_folder(root, "")
    wanted = [_folder_of_vault(context, root, typed) for typed in folders]

    def narrowed(old: VaultChoices) -> VaultChoices:
        left_out = {folder: False for folder, is_searched in old.searched.items() if not is_searched}
        new = old._replace(searched=left_out | {"": False} | dict.fromkeys(wanted, True))
        if not all(old.searches(f"{folder}any note") for folder in wanted):
            _refuse_agent(context, "add", "--only", *folders)
        return new

    _change_vault(context, root, narrowed)


def allow_write(context: Context, what: str) -> None:
    """Let agents write in a folder of the vault, or in today's daily note."""
    _refuse_agent(context, "allow-write", what)
    root = _vault_root(context)
    if what == DAILY:
        _change_vault(context, root, lambda old: old._replace(daily_is_writable=True))
        return
    folder = _folder_of_vault(context, root, what, may_be_new=True)
    _change_vault(context, root, lambda old: old._replace(writable=tuple(sorted({*old.writable, folder}))))


def deny_write(context: Context, what: str) -> None:
    """Undo `allow_write`, for a folder and all under it. Raises InvalidInput if one above it is allowed."""
    root = _vault_root(context)
    if what == DAILY:
        _change_vault(context, root, lambda old: old._replace(daily_is_writable=False))
        return
    folder = _folder_of_vault(context, root, what, may_be_new=True)

    def denied(old: VaultChoices) -> VaultChoices:
        kept = tuple(each for each in old.writable if not each.startswith(folder))
        if wider := [each for each in kept if folder.startswith(each)]:
            raise InvalidInput(f"{what} lies in {wider[0] or 'the vault'}, which is allowed.", "Deny that instead.")
        return old._replace(writable=kept)

    _change_vault(context, root, denied)


def renew_marks(context: Context, root: Path) -> None:
    """Record where a vault with choices is now, and which environments it holds, so that a move keeps the choices."""
    if any(each.is_about(root) for each in read_choices(context.settings.state).vaults):
        _change_vault(context, root, lambda old: old)


def _add_folder(context: Context, folder: Path, name: str | None) -> None:
    settings = context.settings
    own_folders = [
        settings.home,
        settings.personal,
        *(each.folder for each in load_registry(settings).environments.values()),
    ]
    if is_too_wide(folder) or any(map(folder.is_relative_to, own_folders)):
        raise InvalidInput(f"{folder} cannot be a source: it is your home folder or above it, or is Continuum's own.")
    if name is not None and (name != _as_name(name) or name in _RESERVED_NAMES):
        raise InvalidInput(f"{name!r} cannot name a source.", "Use other lower-case letters, digits and hyphens.")

    def with_folder(old: ProjectChoices) -> ProjectChoices:
        others = {key: path for key, path in old.folders.items() if path != str(folder)}
        if name in others:
            raise InvalidInput(f"{name} is the name of {others[name]} already.")
        chosen = name or free_name(_as_name(folder.name), {*others, *_RESERVED_NAMES}.__contains__)
        return old._replace(folders=others | {chosen: str(folder)})

    _change_project(context, with_folder)


def _added_as(context: Context, what: str) -> str | None:
    """Return the name of the further folder that is meant by its name or its path."""
    place = context.place()
    if not place.project:
        return None
    path = real_path(context.start / os.path.expanduser(what))
    folders = project_choices(context.settings, place).folders
    return next((name for name in folders if what == name or path == folders[name]), None)


def _without(chosen: ProjectChoices, name: str) -> dict[str, str]:
    return {key: path for key, path in chosen.folders.items() if key != name}


def _as_name(text: str) -> str:
    """It stands before a colon and a path, so it is never one letter, like a drive."""
    name = re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:40]
    return name if len(name) > 1 else f"{name}-folder".lstrip("-")


def _with_folder(old: VaultChoices, folder: str, *, wanted: bool) -> VaultChoices:
    """A folder that is taken out takes all under it along. One that is added leaves out what was left out of it."""
    kept = {each: is_on for each, is_on in old.searched.items() if each != folder}
    kept = {each: is_on for each, is_on in kept.items() if not (is_on and each.startswith(folder))}
    new = old._replace(searched=kept)
    if new.searches(f"{folder}any note") == wanted:
        return new
    return new._replace(searched=kept | {folder: wanted})


def _folder(context: Context, root: Path, typed: str) -> Path:
    """Find a folder from the vault's root, or else from the working folder. Raises NotFound."""
    if typed and not typed.startswith(".") and (root / typed).is_dir():
        return existing_folder(root / typed)
    return existing_folder(typed and context.start / os.path.expanduser(typed))


def _folder_of_vault(
    context: Context, root: Path, typed: str, *, may_be_new: bool = False, or_among: Sequence[str] | None = None
) -> str:
    """Return a folder of the vault from its root, with its slash. Raises InvalidInput and NotFound.

    One that `may_be_new` need not exist, or with `or_among` need only be one of those.
    """
    if not typed.strip() or not typed.isprintable():
        raise InvalidInput(f"{typed!r} is not a folder.")
    folder = Path(real_path(root / os.path.expanduser(typed.replace("\\", "/"))))
    if not folder.is_relative_to(root):
        folder = Path(real_path(context.start / typed))
    if not folder.is_relative_to(root) or has_dot_name(_in_vault(root, folder)):
        raise InvalidInput(f"{typed} is no folder of the vault {root}.")
    path = _in_vault(root, folder)
    is_known = may_be_new and (or_among is None or path in or_among)
    if not (root / path).is_dir() and not is_known:
        raise NotFound(f"The vault {root} has no folder {typed}, and no source is called so.")
    return path


def _in_vault(root: Path, folder: Path) -> str:
    """Spell it as it is on disk."""
    path = ""
    for part in folder.relative_to(root).parts:
        path += f"{namesake_in(root / path, part) or part}/"
    return unicodedata.normalize("NFC", path)


def _chosen_folders(context: Context, root: Path) -> list[str]:
    return list(read_choices(context.settings.state).of_vault(root).searched)


def _refuse_own_folder(root: Path, folder: str) -> None:
    if read_marker(root) or read_marker(root / folder.partition("/")[0]):
        raise InvalidInput(
            "An environment's folder is always searched.", "Name what is to be left out of it in a .continuumignore."
        )


def _refuse_agent(context: Context, *arguments: str) -> None:
    if context.settings.agent:
        raise OnlyForPeople(
            "Only a person can widen what agents search or write.",
            f"Ask the user to run: continuum sources {shlex.join(arguments)}",
        )


def _vault_root(context: Context) -> Path:
    return context.destination(Scope.PROJECT)[0].root


def _change_vault(context: Context, root: Path, change: Callable[[VaultChoices], VaultChoices]) -> None:
    settings = context.settings
    with context.writer.locked():
        choices = read_choices(settings.state)
        markers = {os.path.relpath(each.folder, root): each.id for each in load_registry(settings).in_vault(root)}
        changed = change(choices.of_vault(root))._replace(root=str(root), markers=markers)
        save_choices(settings.state, choices.with_vault(changed))


def _change_project(context: Context, change: Callable[[ProjectChoices], ProjectChoices]) -> None:
    settings, place = context.settings, context.place()
    _refuse_no_project(place)
    with context.writer.locked():
        choices = read_choices(settings.state)
        changed = {project_key(place): change(project_choices(settings, place))}
        save_choices(settings.state, choices._replace(projects={**choices.projects, **changed}))


def _refuse_no_project(place: Place) -> None:
    if not place.project:
        raise InvalidInput("Further sources belong to a project, and this folder is in none.", "Run this in one.")
