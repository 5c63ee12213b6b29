"""Moving an environment's files to another folder without a moment at which one could be lost."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.environments.moved_repository import add_rules
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.files import remove
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.location import MARKER, Vault
from vaultkeeper.vault.scan import scan
from vaultkeeper.vault.template import is_template
from vaultkeeper.vault.text import content_hash
from vaultkeeper.vault.writer import Writer
from vaultkeeper.vault.written_rules import IGNORE_FILE


class Copied(NamedTuple):
    """A file that now stands in both places, and the hash that it had. `note` is false for scaffolding."""

    source: Path
    hash: str
    note: bool


def copy_files(writer: Writer, source: Vault, target: Vault, reporter: Reporter) -> list[Copied]:
    """Copy the environment folder's files, overwriting nothing. Running it again copies only what is missing.

    Hidden files and links stay, and so do excluded files, which the other vault's rules might not hide.
    """
    paths = _files_to_copy(source)
    copied = []
    for done, path in enumerate(paths, 1):
        data = read_bytes(source.folder / path)
        is_scaffold = path == MARKER or is_template(path, data)
        there = target.folder / path
        if there.name == ".gitignore" and there.is_file():
            add_rules(writer, target, path, data)
        elif not (is_scaffold and there.exists()):
            _place_beside(writer, target, path, data)
        is_note = not is_scaffold and path.lower().endswith(".md")
        copied.append(Copied(source.folder / path, content_hash(data), is_note))
        reporter.progress("Moving notes", done, len(paths))
    return copied


def _files_to_copy(source: Vault) -> list[str]:
    """Return paths in the environment folder. What git was told to ignore must not be shared from its new place."""
    found = scan(source, source.own or "")
    paths = sorted(source.within_own(path) or path for path in (*found.stamps, *found.attachments))
    folders = {folder for path in paths for folder in Path(path).parents}
    for folder in folders:
        rules = folder / ".gitignore"
        if (source.folder / rules).is_file() or has_stub(source.folder / rules):
            paths.append(rules.as_posix())
    return paths


def remove_originals(source: Vault, copied: list[Copied], reporter: Reporter) -> None:
    """Delete each copied file that has not changed since, and the folders that this empties."""
    for file in copied:
        with suppress(OSError):
            if content_hash(file.source.read_bytes()) == file.hash:
                remove(file.source)
    for folder, _, _ in os.walk(source.folder, topdown=False):
        if ".git" in Path(folder).relative_to(source.folder).parts:
            continue
        with suppress(OSError):
            os.rmdir(folder)
    if source.folder.exists():
        reporter.warn(
            f"Some files stay in {source.folder}: hidden ones, links, those excluded by Obsidian "
            f"or {IGNORE_FILE}, and any that changed during the move."
        )


def _place_beside(writer: Writer, target: Vault, path: str, data: bytes) -> None:
    base, extension = os.path.splitext(f"{target.own}{path}")
    for number in count(1):
        candidate = f"{base}{f' {number}' if number > 1 else ''}{extension}"
        file = target.root / candidate
        if writer.place(target, candidate, data) or (file.is_file() and file.read_bytes() == data):
            return
