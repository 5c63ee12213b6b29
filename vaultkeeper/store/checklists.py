"""Where a project's checklist is, and whether it and its archives are in reach."""

from enum import StrEnum

from vaultkeeper.store.records import Record, read_records
from vaultkeeper.store.store import Store
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.text import caseless

BACKLOG = "Backlog.md"


class OutOfReach(StrEnum):
    """Why the note at a fixed path can be neither read nor written."""

    EXCLUDED = "excluded"
    PRIVATE = "private"
    UNREADABLE = "unreadable"


def checklist_path(store: Store) -> str:
    """Return the path that the project's checklist has, or would be given."""
    return f"{store.vault.own or ''}Projects/{store.place.project or '_environment'}/Checklist.md"


def find_checklist(store: Store) -> Record | None:
    """Return the project's checklist, in whatever letter case its path is."""
    condition = "name = 'checklist' AND path = ? COLLATE NOCASE"
    return next(iter(read_records(store.snapshot_of(store.vault), condition, checklist_path(store))), None)


def find_backlog(store: Store) -> Record | None:
    """Return the note to which the checklist's dropped items are swept."""
    condition = "name = 'backlog' AND path = ? COLLATE NOCASE"
    path = f"{checklist_path(store).rpartition('/')[0]}/{BACKLOG}"
    return next(iter(read_records(store.snapshot_of(store.vault), condition, path)), None)


def why_out_of_reach(store: Store, path: str) -> OutOfReach | None:
    """Return what keeps a path in the environment folder from being used, or None if it is free or a visible note's."""
    snapshot = store.snapshot_of(store.vault)
    if snapshot.notes_where("path = ? COLLATE NOCASE", (path,)):
        return None
    if Exclusions(store.vault).cover(path):
        return OutOfReach.EXCLUDED
    if caseless(path) in map(caseless, snapshot.paths_hidden_from(Audience.OWN_AGENTS)):
        return OutOfReach.PRIVATE
    if (store.vault.root / path).exists():
        return OutOfReach.UNREADABLE
    return None
