"""The paths at which `continuum note` may put a note, and the notes that it may change."""

import os
import posixpath
from pathlib import Path

from vaultkeeper.errors import CannotWrite, InvalidInput
from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.real_paths import real_path, relative_path
from vaultkeeper.vault import names
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.hidden_paths import refuse_hidden_path
from vaultkeeper.vault.listing import namesake_in
from vaultkeeper.vault.location import MARKER, Vault, has_dot_name
from vaultkeeper.vault.scan import is_another_environment
from vaultkeeper.vault.text import caseless, storable


def place_for(vault: Vault, typed: str, *, name: str = "", series: str | None = None) -> str:
    """Return the path from the vault's root that was typed for a note, with its folders spelled as they are on disk.

    With a `name`, a folder may be typed, and the note gets that name in it. `series` is the folder of all notes of its
    kind, for a refusal to name. Raises InvalidInput and CannotWrite.
    """
    path = _from_root(vault, typed)
    if name and (typed.endswith(("/", "\\")) or (vault.root / path).is_dir()):
        path = posixpath.join(path, name)
    elif not path or typed.endswith(("/", "\\")):
        raise InvalidInput(f"{typed!r} is a folder.", "Add the note's name.")
    if not path.endswith(NOTE_ENDINGS):
        path += ".md"
    path = _as_on_disk(vault, path, name)
    check_inside(vault, path)
    refuse_hidden_path(vault, path, series=series)
    return path


def namesake_of(vault: Vault, path: str) -> str | None:
    """Return what lies at a path in any letter case, since most disks could not hold both."""
    folder, name = posixpath.split(path)
    found = namesake_in(vault.root / folder, name)
    return found and posixpath.join(folder, found)


def check_changeable(indexed: IndexedNote) -> None:
    """Raise CannotWrite for a note that is not the user's to change in this way."""
    if indexed.vault.history:
        raise CannotWrite(f"{indexed.path} is an imported conversation, which the next import would write anew.")
    if not indexed.vault.source:  # which the writer refuses
        check_inside(indexed.vault, indexed.path)


def check_inside(vault: Vault, path: str) -> None:
    """Raise CannotWrite if a path leads through a link, into another environment's folder, or to a marker."""
    if Path(os.path.realpath(vault.root / path)) != vault.root / path:
        raise CannotWrite(f"{path} leads through a symbolic link, and notes are not written there.")
    folders = [path[: at + 1] for at, sign in enumerate(path) if sign == "/"]
    if any(is_another_environment(vault, each) or vault.root / each in vault.skip for each in folders):
        raise CannotWrite(f"{path} lies in a folder that is no part of this environment's vault.")
    if vault.within_own(path) == MARKER:
        raise CannotWrite(f"{path} marks the environment's folder, and has to stay as it is.")


def _from_root(vault: Vault, typed: str) -> str:
    if not typed.strip() or not typed.isprintable() or storable(typed) != typed:
        raise InvalidInput(f"{typed!r} is not a path.")
    path = typed.strip().replace("\\", "/")
    if os.path.isabs(path) or path.startswith("~/"):
        path = relative_path(real_path(os.path.expanduser(path)), vault.root)
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or os.path.splitdrive(path)[0]:
        raise InvalidInput(f"{typed} leads out of the vault.", f"Give a path from {vault.root}, with no `..`.")
    if has_dot_name("/".join(parts)):
        raise InvalidInput(f"{typed} would be hidden, since a name in it starts with a dot.")
    return "/".join(parts)


def _as_on_disk(vault: Vault, path: str, known_name: str) -> str:
    """A name that is new must be one that every disk and every link can hold."""
    *folders, name = path.split("/")
    found = ""
    for folder in folders:
        existing = namesake_of(vault, posixpath.join(found, folder))
        found = existing or posixpath.join(found, _checked(folder))
    if name != known_name:
        _checked(names.stem(name))
    return posixpath.join(found, name)


def _checked(name: str) -> str:
    fit = names.portable(f"{name}.md").removesuffix(".md")
    if caseless(fit) != caseless(name) or name.endswith((".", " ")):
        raise InvalidInput(
            f"Not every disk or link can hold the name {name!r}.", f"Use one like {names.portable(fit)!r}."
        )
    return name
