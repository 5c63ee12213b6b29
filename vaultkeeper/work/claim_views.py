"""Reading claims: whose each is, and whether it still holds."""

import math
import time
from dataclasses import dataclass, replace

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.relations import related_note
from vaultkeeper.store.store import Store
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.vault.dates import AmbiguousDate, parse_date
from vaultkeeper.vault.note import CLOSED_STATUSES, Note, NoteType
from vaultkeeper.work.board import TaskStatus
from vaultkeeper.work.heirs import Use, inherit
from vaultkeeper.work.holders import may_work_under

_ENDED = ("released", "completed", "cancelled", "finished", "expired", "closed", "inactive")


@dataclass(frozen=True)
class Claim(Note):
    """`status` is active, released, or expired once its time is up. `mine` says whether the caller holds it, or
    for a subagent, whether its parent does.

    `exceptions` are paths under its folders that were taken over. `subagent` is the one that made it, if any.
    """

    purpose: str
    paths: list[str]
    exceptions: list[str]
    agent: str | None
    user: str | None
    machine: str | None
    workspace: str | None
    task: str | None
    expires: str | None
    reason: str | None
    mine: bool
    subagent: str | None

    @property
    def active(self) -> bool:
        """Whether it holds its paths."""
        return self.status == "active"

    @property
    def holder(self) -> Actor:
        """Who made it."""
        return Actor(self.user, self.agent, self.machine, self.workspace)


def read_claims(store: Store, settings: Settings) -> list[tuple[Claim, Record]]:
    """Return an environment's claims, oldest first."""
    return [(as_claim(store, record, settings), record) for record in store.desk.records(NoteType.CLAIM)]


def read_active_claims(store: Store, settings: Settings) -> list[tuple[Claim, Record]]:
    """Return an environment's claims that are in force, oldest first, without reading the many that have ended."""
    return [(claim, record) for claim, record in read_unended_claims(store, settings) if claim.active]


def read_unended_claims(store: Store, settings: Settings) -> list[tuple[Claim, Record]]:
    """Return the claims that do not say that they have ended, though their task or their time may have."""
    records = store.desk.records_without_status(NoteType.CLAIM, _ENDED)
    return [(as_claim(store, record, settings), record) for record in records]


def as_claim(store: Store, record: Record, settings: Settings) -> Claim:
    """Read a claim as the caller sees it."""
    task = related_note(store, record, "task", NoteType.TASK)
    status = _status(record, task)
    holder = Actor.named_in(record.properties)
    return Claim(
        **vars(replace(record.note, status=status)),
        purpose=record.note.title,
        paths=claimed_paths(record),
        exceptions=record.properties.get("except") or [],
        agent=holder.agent,
        user=holder.user,
        machine=holder.machine,
        workspace=holder.workspace,
        task=task.id if task else record.link_text("task"),
        expires=record.first("expires"),
        reason=record.first("reason"),
        mine=status == "active" and may_work_under(record, settings, store.place),
        subagent=holder.subagent,
    )


def claimed_paths(record: Record) -> list[str]:
    """Return a claim's paths, as they are stored."""
    return record.properties.get("paths") or record.properties.get("path") or []


def _status(record: Record, task: Note | None) -> str:
    """Decide whether a claim is in force. Everything else asks `Claim.active`."""
    if record.note.status in _ENDED:
        return "released"
    if task and task.status in CLOSED_STATUSES:
        return "released"
    if expiry(record.first("expires")) <= time.time():
        return "expired"
    return "active"


def is_finished(store: Store, record: Record) -> bool:
    """Tell whether a claim is tied to a task that has been completed."""
    task = related_note(store, record, "task", NoteType.TASK)
    return task is not None and task.status == TaskStatus.COMPLETED


def age(record: Record) -> str:
    """Say how long ago a record was made."""
    seconds = max(0, time.time() - record.when)
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "just now"


def expiry(expires: str | None) -> float:
    """Return when a claim ends. A day lasts to its end, and a time that cannot be read never comes."""
    try:
        moment = parse_date(expires or "")
    except AmbiguousDate:
        return math.inf
    if not expires or moment is None:
        return math.inf
    if ":" in expires:
        return timestamp_of(moment)
    return timestamp_of(moment) + 86400


def claims_here(context: Context) -> list[tuple[Claim, Record]]:
    """Return every claim of the caller's environment, with its record."""
    return context.read(lambda store: read_claims(store, context.settings), before_write=True)


def inherit_claims(context: Context) -> None:
    """Give the caller's session the claims that ended sessions of its agent have left in this workspace."""
    active = context.read(lambda store: read_active_claims(store, context.settings))
    inherit([record for _, record in active], context.settings, context.place(), Use.STARTING)
