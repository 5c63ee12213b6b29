"""Taking, checking and giving up claims. Overlaps are looked for in every environment on this machine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.environments.places import Place, online_vault
from vaultkeeper.environments.registry import Environment, load_registry
from vaultkeeper.errors import Claimed, InvalidInput, VaultOffline
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.reach import Reach
from vaultkeeper.vault import limits
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.work.claim_paths import overlap, spellings, stored_path
from vaultkeeper.work.claim_views import Claim, age, is_holder, read_claims, session
from vaultkeeper.work.handoffs import Handoff, as_handoff, write_handoff
from vaultkeeper.work.records import (
    Record,
    create_record,
    edit_record,
    link_to,
    one_line,
    read_desk,
    record_named,
    records,
    writing,
)

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MOST_PATHS = 1000


@dataclass(frozen=True)
class Terms:
    """What a new claim is for. With `takeover`, which gives the reason, it displaces those in its way."""

    purpose: str
    ttl: str | None = None
    takeover: str | None = None
    task: Note | None = None


@dataclass(frozen=True)
class ClaimDetail(Claim):
    """A claim with its latest handoff."""

    handoff: Handoff | None


class _Overlap(NamedTuple):
    """A claim, the first wanted path that it touches, and those of its own paths that touch any."""

    claim: Claim
    record: Record
    wanted: str
    paths: list[str]


def add_claim(reach: Reach, typed: Sequence[str], terms: Terms) -> Claim:
    """Claim all the paths or none. The holder's own claim of the same is given back. Raises Claimed."""
    purpose = one_line(terms.purpose, "A purpose", most=limits.TITLE_CHARACTERS)
    reason = None if terms.takeover is None else one_line(terms.takeover, "The reason for a takeover")
    expires = _expiry(terms.ttl)
    with writing(reach, purpose, reason) as (vault, place):
        paths, overlaps = _overlaps(reach, place, typed)
        in_the_way = [found for found in overlaps if found.claim.active and not found.claim.mine]
        if in_the_way and not reason:
            raise _refusal(in_the_way)
        _adopt(reach)
        task_id = terms.task.id if terms.task else None
        for claim, record, *_ in overlaps if not in_the_way else ():
            if claim.mine and set(claim.paths) == set(paths) and claim.task == task_id and claim.purpose == purpose:
                renewal = {"expires": expires} if expires else {}
                return claim_named(reach, edit_record(reach, record.entry, None, renewal).path)[0]
        # Theirs first: if this is cut short, the paths are free rather than held twice.
        for found in in_the_way:
            kept = [path for path in found.claim.paths if path not in found.paths]
            said = f"{', '.join(found.paths)} taken over by {reach.settings.acting}: {reason}"
            edit_record(
                reach,
                found.record.entry,
                None,
                {"paths": kept, "reason": said} if kept else {"status": "released", "reason": said},
            )
        properties = {
            "status": "active",
            "project": place.project,
            "paths": paths,
            "agent": reach.settings.acting,
            "machine": place.machine,
            "workspace": place.workspace,
            "session": session(reach.settings.host),
            "task": link_to(terms.task) if terms.task else None,
            "expires": expires,
            "takes_over": [link_to(found.claim) for found in in_the_way],
            "reason": reason if in_the_way else None,
        }
        note = create_record(reach, vault, NoteType.CLAIM, purpose, properties, purpose)
        _point_to_handoffs(reach, [found for found in overlaps if not found.claim.mine])
        return claim_named(reach, note.path)[0]


def list_claims(reach: Reach, *, ended: bool) -> list[Claim]:
    """Return this environment's active claims, or all, oldest first."""
    found = read_desk(reach, lambda snapshot, place: read_claims(snapshot, reach.settings, place))
    return [claim for claim, _ in found if ended or claim.active]


def claim_detail(reach: Reach, reference: str) -> ClaimDetail:
    """Return a claim with its handoff. Raises NotFound and Ambiguous."""
    claim, _ = claim_named(reach, reference)
    latest = read_desk(reach, lambda snapshot, _: [as_handoff(record) for record in handoffs_of(snapshot, claim)[-1:]])
    return ClaimDetail(**vars(claim), handoff=next(iter(latest), None))


def hand_off_claim(
    reach: Reach,
    reference: str,
    task: str | None,
    next_step: str,
    notes: str | None,
    *,
    force: bool,
    expect: str | None,
) -> Handoff:
    """Write a handoff that belongs to a claim. Raises Claimed if that is another's."""
    with writing(reach, task, next_step, notes, set_up=False):
        claim, record = held_claim(reach, reference, force=force)
        edit_record(reach, record.entry, expect)
        return write_handoff(reach, task or claim.purpose, next_step, notes, claim)


def check_paths(reach: Reach, typed: Sequence[str]) -> list[Claim]:
    """Return the caller's own claims on the paths. Raises Claimed if anyone else holds one."""
    overlaps = [found for found in _overlaps(reach, reach.place(), typed)[1] if found.claim.active]
    if others := [found for found in overlaps if not found.claim.mine]:
        raise _refusal(others)
    return [found.claim for found in overlaps]


def release_claim(reach: Reach, reference: str, reason: str, *, force: bool, expect: str | None) -> Claim:
    """Give up a claim's paths, and keep the note and its handoff. Raises Claimed if it is another's."""
    reason = one_line(reason, "The reason")
    with writing(reach, reason, set_up=False):
        claim, record = held_claim(reach, reference, force=force)
        if record.note.status != "released":
            by = None if claim.agent == reach.settings.acting else reach.settings.acting
            edit_record(reach, record.entry, expect, {"status": "released", "reason": reason, "released_by": by})
        return claim_named(reach, claim.path)[0]


def finish_claim(reach: Reach, reference: str, *, force: bool, expect: str | None) -> Claim:
    """Delete a claim whose work is done, and its handoffs. Raises Claimed if it is another's."""
    with writing(reach, set_up=False):
        claim, record = held_claim(reach, reference, force=force)
        handoffs = read_desk(reach, lambda snapshot, _: handoffs_of(snapshot, claim), before_write=True)
        reach.writer.delete(record.entry.vault, claim.path, expect=expect)
        for handoff in handoffs:
            reach.writer.delete(handoff.entry.vault, handoff.note.path)
        return replace(claim, status="finished", mine=False)


def release_for_task(reach: Reach, task: Record, reason: str) -> None:
    """Release the claims that are tied to a task. The caller holds the write lock."""
    for claim, record in read_desk(
        reach, lambda snapshot, place: read_claims(snapshot, reach.settings, place), before_write=True
    ):
        if claim.task == task.note.id and record.note.status != "released":
            edit_record(reach, record.entry, None, {"status": "released", "reason": reason})


def claim_named(reach: Reach, reference: str) -> tuple[Claim, Record]:
    """Find one of this environment's claims. Raises NotFound and Ambiguous."""

    def find(snapshot: Snapshot, place: Place) -> tuple[Claim, Record]:
        path = record_named(snapshot, NoteType.CLAIM, reference).note.path
        return next(pair for pair in read_claims(snapshot, reach.settings, place) if pair[0].path == path)

    return read_desk(reach, find, before_write=True)


def held_claim(reach: Reach, reference: str, *, force: bool) -> tuple[Claim, Record]:
    """Find a claim that the caller may act for: its own, an ended one, or as a person, one of their agents'."""
    claim, record = claim_named(reach, reference)
    settings, place = reach.settings, reach.place()
    their_person = not settings.agent and claim.user in (None, settings.user) and claim.machine in (None, place.machine)
    if claim.active and not (force or their_person or is_holder(record, settings, place)):
        raise Claimed(
            f"{claim.id} is held by {claim.agent}, not by you.",
            "Ask with `message post`, or add --force, which is recorded.",
        )
    return claim, record


def handoffs_of(snapshot: Snapshot, claim: Claim) -> list[Record]:
    """Return a claim's handoffs, oldest first."""
    return [
        record
        for record in records(snapshot, "type = 'handoff' AND instr(facts, ?)", claim.id)
        if record.linked_id("claim") == claim.id
    ]


def _overlaps(reach: Reach, place: Place, typed: Sequence[str]) -> tuple[list[str], list[_Overlap]]:
    """Return the paths as they would be stored, and every claim on this machine that touches them."""
    typed = [typed] if isinstance(typed, str) else typed
    if not 0 < len(typed) <= _MOST_PATHS:
        raise InvalidInput(f"A claim takes from 1 to {_MOST_PATHS:,} paths.", "A folder covers all that is under it.")
    registry = load_registry(reach.settings)
    if not place.environment and not registry.bindings:
        return [], []
    home = place.environment or Environment("", "", Path(), Path())
    wanted = {
        path: spellings(registry, home, None, path)
        for path in (stored_path(registry, home, reach.start, text) for text in typed)
    }
    found = []
    for environment in registry.environments.values():
        try:
            vault = online_vault(reach.settings, environment)
        except VaultOffline:
            if environment == place.environment or any(path.startswith(f"{environment.name}:") for path in wanted):
                raise
            reach.reporter.warn(f"The environment {environment.name} is offline, so its claims were not checked.")
            continue
        claims = reach.cache.ask(
            [vault],
            lambda opened: read_claims(opened[0], reach.settings, place),
            reach.reporter,
            own_only=True,
            before_write=True,
        )
        for claim, record in claims:
            theirs = {path: spellings(registry, environment, claim.project, path) for path in claim.paths}
            touching = [(mine, path) for mine in wanted for path in theirs if overlap(wanted[mine], theirs[path])]
            if touching:
                found.append(_Overlap(claim, record, touching[0][0], list(dict.fromkeys(path for _, path in touching))))
    return list(wanted), found


def _adopt(reach: Reach) -> None:
    """Make the claims that this session has inherited its own, or the next session would inherit them too."""
    if ours := session(reach.settings.host):
        for claim, record in read_desk(
            reach, lambda snapshot, place: read_claims(snapshot, reach.settings, place), before_write=True
        ):
            if claim.mine and record.first("session") not in (None, ours):
                edit_record(reach, record.entry, None, {"session": ours})


def _refusal(overlaps: list[_Overlap]) -> Claimed:
    lines = [
        f'{wanted} is claimed by {claim.agent or "someone"} ({claim.id}, "{claim.purpose}", {age(record)})'
        + ("." if paths == [wanted] else f", who holds {paths[0]}.")
        for claim, record, wanted, paths in overlaps[:10]
    ]
    first = overlaps[0].claim
    return Claimed(
        "\n".join(lines),
        f"Try: continuum claim show {first.id}. To take it over, use `claim add --takeover --reason WHY`.",
    )


def _point_to_handoffs(reach: Reach, earlier: list[_Overlap]) -> None:
    def latest(snapshot: Snapshot, _: Place) -> list[Record]:
        return [handoff for found in earlier for handoff in handoffs_of(snapshot, found.claim)[-1:]]

    for handoff in read_desk(reach, latest, before_write=True) if earlier else ():
        reach.reporter.warn(f"Earlier work on these paths left a handoff: continuum handoff show {handoff.note.id}")


def _expiry(ttl: str | None) -> datetime | None:
    if ttl is None:
        return None
    spelt = ttl.strip().lower().replace(" ", "")
    if not re.fullmatch(r"(?:\d{1,5}[smhdw]){1,4}|\d{1,9}", spelt) or not spelt.strip("0smhdw"):
        raise InvalidInput(f"{ttl!r} is not a length of time.", "Write it like 90s, 30m, 2h or 1d.")
    seconds = sum(int(count) * _SECONDS_IN[unit or "s"] for count, unit in re.findall(r"(\d+)(\D?)", spelt))
    return datetime.now().astimezone() + timedelta(seconds=seconds)
