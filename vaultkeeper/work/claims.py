"""Taking, checking and giving up claims."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.environments.actor import running_session
from vaultkeeper.errors import Claimed, InvalidInput, OnlyForPeople
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import create_record, edit_record, link_to, one_line, writing
from vaultkeeper.vault import limits
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.work.claim_overlaps import Overlap, Paths, find_overlaps, holder_of, refusal
from vaultkeeper.work.claim_views import Claim, as_claim, claims_here, is_finished
from vaultkeeper.work.handoffs import Handoff, as_handoff, handoffs_by_claim, write_handoff
from vaultkeeper.work.holders import may_act_for

if TYPE_CHECKING:
    from vaultkeeper.vault.splice import NewValue

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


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


def add_claim(context: Context, typed: Paths, terms: Terms) -> Claim:
    """Claim all the paths or none. The holder's own claim of the same is given back. Raises Claimed."""
    purpose = one_line(terms.purpose, "A purpose", most=limits.TITLE_CHARACTERS)
    reason = None
    if terms.takeover is not None:
        reason = one_line(terms.takeover, "The reason for a takeover")
    expires = _expiry(terms.ttl)
    with writing(context, purpose, reason) as (vault, place):
        paths, overlaps = find_overlaps(context, place, typed)
        others = [found for found in overlaps if not found.claim.mine]
        in_the_way = [found for found in others if found.claim.active]
        if in_the_way and not reason:
            raise refusal(in_the_way, context)
        _adopt(context)
        _release_ended(context, overlaps)
        if not in_the_way and (same := _same_claim(overlaps, paths, purpose, terms.task)):
            return _renew(context, same, expires)
        # Theirs first: if this is cut short, the paths are free rather than held twice.
        for found in in_the_way:
            _displace(context, found, reason or "")
        properties = {
            "status": "active",
            "project": place.project,
            "paths": paths,
            "agent": context.settings.acting,
            "machine": place.machine,
            "workspace": place.workspace,
            "session": running_session(context.settings.host),
            "task": link_to(terms.task) if terms.task else None,
            "expires": expires,
            "takes_over": [link_to(found.claim) for found in in_the_way],
            "reason": reason,
        }
        note = create_record(context, vault, NoteType.CLAIM, purpose, properties, purpose)
        _point_to_handoffs(context, others)
        return claim_named(context, note.path)[0]


def _release_ended(context: Context, overlaps: list[Overlap]) -> None:
    """A claim that was ended only by its task or its time would come back to life if either were changed."""
    for found in overlaps:
        if not found.claim.active:
            release_records(context, [found.record], "It had ended, and was passed over.")


def _same_claim(overlaps: list[Overlap], paths: list[str], purpose: str, task: Note | None) -> Record | None:
    """Return the caller's claim of just these paths for the same purpose and task, if there is one."""
    task_id = task.id if task else None
    for claim, record, *_ in overlaps:
        if claim.mine and set(claim.paths) == set(paths) and claim.task == task_id and claim.purpose == purpose:
            return record
    return None


def _renew(context: Context, record: Record, expires: datetime | None) -> Claim:
    changes: dict[str, NewValue] = {"except": None}
    if expires:
        changes["expires"] = expires
    note = edit_record(context, record, None, changes)
    return claim_named(context, note.path)[0]


def list_claims(context: Context, *, ended: bool) -> list[Claim]:
    """Return this environment's active claims, or all, oldest first."""
    found = claims_here(context, before_write=False)
    return [claim for claim, _ in found if ended or claim.active]


def claim_detail(context: Context, reference: str) -> ClaimDetail:
    """Return a claim with its handoff. Raises NotFound and Ambiguous."""
    claim, _ = claim_named(context, reference)

    def latest_handoff(store: Store) -> Handoff | None:
        if handoffs := handoffs_by_claim(store).get(claim.id):
            return as_handoff(store, handoffs[-1])
        return None

    return ClaimDetail(**vars(claim), handoff=context.read(latest_handoff))


def hand_off_claim(
    context: Context,
    reference: str,
    task: str | None,
    next_step: str,
    notes: str | None,
    *,
    force: bool,
    expect: str | None,
) -> Handoff:
    """Write a handoff that belongs to a claim. Raises Claimed if that is another's."""
    with writing(context, task, next_step, notes, set_up=False):
        claim, record = held_claim(context, reference, force=force, command="handoff {} --next-step TEXT")
        edit_record(context, record, expect)
        return write_handoff(context, task or claim.purpose, next_step, notes, claim)


def check_paths(context: Context, typed: Paths) -> list[Claim]:
    """Return the caller's own claims on the paths. Raises Claimed if anyone else holds one."""
    overlaps = [found for found in find_overlaps(context, context.place(), typed)[1] if found.claim.active]
    if others := [found for found in overlaps if not found.claim.mine]:
        raise refusal(others, context)
    return [found.claim for found in overlaps]


def release_claim(context: Context, reference: str, reason: str, *, force: bool, expect: str | None) -> Claim:
    """Give up a claim's paths, and keep the note and its handoff. Raises Claimed if it is another's."""
    reason = one_line(reason, "The reason")
    with writing(context, reason, set_up=False):
        claim, record = held_claim(context, reference, force=force, command="release {} --reason WHY")
        if record.note.status != "released":
            by = None if claim.agent == context.settings.acting else context.settings.acting
            edit_record(context, record, expect, {"status": "released", "reason": reason, "released_by": by})
        return claim_named(context, claim.path)[0]


def finish_claim(context: Context, reference: str, *, force: bool, expect: str | None) -> Claim:
    """Delete a claim whose work is done, and its handoffs. Raises Claimed if it is another's."""
    with writing(context, set_up=False):
        claim, record = held_claim(context, reference, force=force, command="finish {}")
        handoffs = context.read(handoffs_by_claim, before_write=True).get(claim.id, [])
        context.writer.delete(record.indexed.vault, claim.path, expect=expect)
        for handoff in handoffs:
            context.writer.delete(handoff.indexed.vault, handoff.note.path)
        if force and claim.active and not claim.mine:
            _tell_holder(context, claim, record, f"finished by {context.settings.acting}, by force")
        return replace(claim, status="finished", mine=False)


def untie_from_task(context: Context, task: Record) -> None:
    """Make a task's claims stand alone, before it is deleted. A claim whose task has gone is hidden."""
    tied = claims_tied_to(context, task)
    release_records(context, tied, "The task was deleted.")
    for record in tied:
        with suppress(OnlyForPeople):  # the claim of a personal task stays tied to it, and so hidden
            edit_record(context, record, None, {"task": None})


def release_for_task(context: Context, task: Record, reason: str) -> None:
    """Release the claims that are tied to a task. The caller holds the write lock."""
    release_records(context, claims_tied_to(context, task), reason)


def claims_tied_to(context: Context, task: Record) -> list[Record]:
    """Return a task's claims, ended ones too."""
    return [record for claim, record in claims_here(context) if claim.task == task.note.id]


def release_records(context: Context, claims: list[Record], reason: str) -> None:
    """Mark as released those of the claims that are not yet. The caller holds the write lock."""
    for record in claims:
        if record.note.status != "released":
            edit_record(context, record, None, {"status": "released", "reason": reason})


def claim_named(context: Context, reference: str) -> tuple[Claim, Record]:
    """Find one of this environment's claims. Raises NotFound and Ambiguous."""

    def find(store: Store) -> tuple[Claim, Record]:
        record = store.desk.find(reference, NoteType.CLAIM)
        return as_claim(store, record, context.settings), record

    return context.read(find, before_write=True)


def held_claim(context: Context, reference: str, *, force: bool, command: str = "") -> tuple[Claim, Record]:
    """Find a claim that the caller may act for: its own, an ended one, or as a person, one of their agents'.

    Raises Claimed for any other. `command` is the `claim` subcommand that could be forced, with {} for the claim's id.
    """
    claim, record = claim_named(context, reference)
    if claim.active and not force and not may_act_for(record, context.settings, context.place()):
        remedy = "Ask with `message post`."
        if command:
            forced = f"continuum claim {command.format(claim.id)} --force"
            argument = Argument("force", needs_consent=True, command=forced)
            remedy = Advice("Ask with `message post`, or add ", argument, ", which is recorded.")
        raise Claimed(f"{claim.id} is held by {holder_of(claim, context)}, not by you.", remedy)
    return claim, record


def _displace(context: Context, found: Overlap, reason: str) -> None:
    """Take paths out of another's claim, leaving it the rest, and tell its holder."""
    claim = found.claim
    kept = [path for path in claim.paths if path not in found.covered]
    said = f"{', '.join(found.wanted)} taken over by {context.settings.acting}: {reason}"
    exceptions = list(claim.exceptions)
    if set(found.touched) - set(found.covered):  # taken from inside a folder that the claim keeps
        exceptions += found.wanted
    if kept:
        edit_record(context, found.record, None, {"paths": kept, "except": exceptions, "reason": said})
    else:
        edit_record(context, found.record, None, {"status": "released", "reason": said})
    _tell_holder(context, claim, found.record, said)


def _tell_holder(context: Context, claim: Claim, record: Record, said: str) -> None:
    if claim.agent:
        title, properties = f"Your claim {claim.id} has changed", {"project": claim.project, "to": claim.agent}
        create_record(
            context, record.indexed.vault, NoteType.MESSAGE, title, properties, f"{claim.id} ({claim.purpose}): {said}"
        )


def _adopt(context: Context) -> None:
    """Make the claims that this session has inherited its own, or the next session would inherit them too."""
    if ours := running_session(context.settings.host):
        for claim, record in claims_here(context):
            if claim.mine and record.first("session") not in (None, ours):
                edit_record(context, record, None, {"session": ours})


def _point_to_handoffs(context: Context, earlier: list[Overlap]) -> None:
    if not earlier:
        return

    def latest(store: Store) -> list[Record]:
        handoffs = handoffs_by_claim(store)
        handed_off = [found for found in earlier if found.claim.id in handoffs]
        return [handoffs[found.claim.id][-1] for found in handed_off if not is_finished(store, found.record)]

    for handoff in context.read(latest, before_write=True):
        context.reporter.warn(f"Earlier work on these paths left a handoff: continuum handoff show {handoff.note.id}")


def _expiry(ttl: str | None) -> datetime | None:
    if ttl is None:
        return None
    spelt = ttl.strip().lower().replace(" ", "")
    if not re.fullmatch(r"(?:\d{1,5}[smhdw]){1,4}|\d{1,9}", spelt) or not spelt.strip("0smhdw"):
        raise InvalidInput(f"{ttl!r} is not a length of time.", "Write it like 90s, 30m, 2h or 1d.")
    seconds = sum(int(count) * _SECONDS_IN[unit or "s"] for count, unit in re.findall(r"(\d+)(\D?)", spelt))
    return datetime.now().astimezone() + timedelta(seconds=seconds)
