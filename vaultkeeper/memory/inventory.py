"""The record of what has been imported into a project, kept on this machine."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from vaultkeeper.environments.places import history_vault
from vaultkeeper.errors import CannotBind, InvalidSettings
from vaultkeeper.hosts.registry import HOST_NAMES
from vaultkeeper.store.context import Context
from vaultkeeper.system.files import make_private_folders, write_atomically, writing_to
from vaultkeeper.vault.audience import Audience, audience_of_bytes
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Scope

_FILE = ".inventory.json"


@dataclass(frozen=True)
class Imported:
    """One conversation or memory file. `items` counts its turns or notes, and `versions` its differing imports.

    `change` is what the latest run did or would do: added, updated or unchanged.
    """

    kind: str
    id: str
    title: str
    source: str
    items: int
    change: str
    versions: int = 1
    when: str = field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))
    stamp: str = ""
    """How far a conversation has been read, or the end date that a file's pieces state."""
    marks: list[str] = field(default_factory=list)
    """The paths of a conversation's notes, or for each piece of a file its hash and its memory."""
    captured: bool = False
    """Whether only the hooks have kept it, and nobody has imported it. It then expires."""


def imports_vault(context: Context, *, set_up: bool) -> Vault | None:
    """Return the project's history vault. With `set_up`, do the default `init` and make it."""
    if set_up:
        context.destination(Scope.PROJECT)
    vault = history_vault(context.settings, context.place())
    if set_up and not vault:
        raise CannotBind("Imports belong to a project, and this folder is none.", "Run this in the project's folder.")
    if set_up and vault:
        with writing_to(context.settings.state):
            make_private_folders(context.settings.state, vault.root)
    return vault


def read_inventory(vault: Vault | None) -> dict[tuple[str, str], Imported]:
    """Return the records by kind and id."""
    if not vault or not (file := Path(vault.root, _FILE)).exists():
        return {}
    try:
        return {(row["kind"], row["id"]): Imported(**row) for row in json.loads(file.read_bytes())}
    except (ValueError, TypeError, KeyError) as error:
        raise InvalidSettings(f"{file} cannot be read ({error}).", "Move it away, and import again.") from error


def record(context: Context, vault: Vault, imported: list[Imported]) -> None:
    """Add or replace some records."""
    with context.writer.locked():
        rows = read_inventory(vault) | {(each.kind, each.id): each for each in imported}
        _save(vault, rows.values())


def drop_records(context: Context, vault: Vault, imported: list[Imported]) -> None:
    """Remove some records."""
    with context.writer.locked():
        _save(vault, [row for row in read_inventory(vault).values() if row not in imported])


def notes_on_disk(vault: Vault, conversation: Imported | None) -> dict[str, bytes]:
    """Return a conversation's notes by their paths, in order, less any that have been deleted."""
    if not conversation:
        return {}
    return {path: (vault.root / path).read_bytes() for path in conversation.marks if (vault.root / path).is_file()}


def is_hidden_import(vault: Vault, imported: Imported) -> bool:
    """Tell whether a conversation has a note that is private or excluded now."""
    if imported.kind not in HOST_NAMES:
        return False
    if any(map(Exclusions(vault).cover, imported.marks)):
        return True
    return any(audience_of_bytes(note) is Audience.NOBODY for note in notes_on_disk(vault, imported).values())


def drop_title(context: Context, vault: Vault, path: str, instead: str) -> list[Imported]:
    """Take a note that is being purged, and the title in its name, out of the records that have it. Returns those."""
    rows = [each for each in read_inventory(vault).values() if path in each.marks]
    record(context, vault, [replace(row, title=instead, marks=[it for it in row.marks if it != path]) for row in rows])
    return rows


def _save(vault: Vault, rows: Iterable[Imported]) -> None:
    write_atomically(vault.root / _FILE, json.dumps(list(map(vars, rows))).encode())
