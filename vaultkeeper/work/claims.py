"""Taking, checking and giving up claims."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor, callers_name
from vaultkeeper.environments.places import Place
from vaultkeeper.errors import Claimed, ContinuumError, InvalidInput, OnlyForPeople
from vaultkeeper.reporting import Silent
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.relations import related_id
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import create_record, edit_record, link_to, one_line, writing
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.vault import limits, quoting
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.claim_overlaps import (
    FoundClaim,
    Overlap,
    Paths,
    doubt_about,
    find_overlaps,
    holder_of,
    refusal,
    warn_of_unreadable,
)
from vaultkeeper.work.claim_views import (
    Claim,
    as_claim,
    expiry,
    is_finished,
    read_active_claims,
    read_claims,
    read_unended_claims,
)
from vaultkeeper.work.doubted_claims import is_repeated
from vaultkeeper.work.handoffs import Handoff, as_handoff, handoffs_by_claim, write_handoff
from vaultkeeper.work.heirs import Use, inherit
from vaultkeeper.work.hidden_claims import hidden_overlaps, refuse_hidden
from vaultkeeper.work.holders import (
    current_holder,
    is_holder,
    is_in_doubt,
    may_act_for,
    may_be_a_neighbours,
    may_work_as,
    may_work_under,
)
from vaultkeeper.work.live_sessions import note_caller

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
    """Claim all the paths or none. Raises Claimed.

    A path that the caller holds already stays in the claim that has it. If all do, that claim is given back.
    """
    purpose = one_line(terms.purpose, "A purpose", most=limits.TITLE_CHARACTERS)
    reason = None
    if terms.takeover is not None:
        reason = one_line(terms.takeover, "The reason for a takeover")
    expires = _expiry(terms.ttl)
    with writing(context, purpose, reason) as (vault, place):
        paths, ours, others = _overlaps_to_claim(context, place, typed, may_displace=bool(reason))
        in_the_way = [found for found in others if found.claim.active]
        note_caller(context.settings)
        _release_ended(context, others)
        _leave_to_parent(context, ours)
        # Theirs first: if this is cut short, the paths are free rather than held twice.
        for found in in_the_way:
            _displace(context, found, reason or "")
        takeover: dict[str, NewValue] = {}
        if in_the_way:
            takeover = {"takes_over": [link_to(found.claim) for found in in_the_way], "reason": reason}
        own = [found for found in ours if _serves_again(context, place, found, terms.task)]
        renewed = [_renew(context, found, terms.task, expires, takeover) for found in own]
        new_paths = [path for path in paths if not any(path in found.held for found in own)]
        _tell_of_own(context, own, purpose, has_new_paths=bool(new_paths))
        if not new_paths:
            return _as_tabled(context, renewed[0])
        properties = _new_claim(context, place, new_paths, terms.task) | {"expires": expires, "reason": reason}
        note = create_record(context, vault, NoteType.CLAIM, purpose, properties | takeover, purpose)
        _point_to_handoffs(context, others)
        return _as_tabled(context, note)


def _overlaps_to_claim(
    context: Context, place: Place, typed: Paths, *, may_displace: bool
) -> tuple[list[str], list[Overlap], list[Overlap]]:
    """Return the wanted paths, the caller's claims on them, and all others, ended ones too. Raises Claimed."""
    paths, overlaps = find_overlaps(context, place, typed, _unended_or_handed_off)
    doubtful = {found.claim.id for found in _in_doubt(context, overlaps)}

    def parted(overlaps: list[Overlap]) -> tuple[list[Overlap], list[Overlap]]:
        ours = [found for found in overlaps if found.claim.mine and found.claim.id not in doubtful]
        others = [found for found in overlaps if found not in ours]
        in_the_way = [found for found in others if found.claim.active]
        if in_the_way and not may_displace:
            raise refusal(in_the_way, context)
        return ours, others

    ours, others = parted(overlaps)
    _refuse_unreadable(context, place, paths)
    _refuse_hidden(context, place, paths, Use.CLAIMING)
    if inherit([found.record for found in ours], context.settings, place, Use.CLAIMING):
        ours, others = parted(find_overlaps(context, place, typed, _unended_or_handed_off)[1])
    return paths, ours, others


def _in_doubt(context: Context, overlaps: list[Overlap]) -> list[Overlap]:
    """Return the claims that may be the caller's or another session's."""
    return [found for found in overlaps if found.claim.mine and is_in_doubt(found.record, context.settings)]


def _refuse_unreadable(context: Context, place: Place, paths: list[str]) -> None:
    from vaultkeeper.work.unreadable_claims import refuse_last_known

    refuse_last_known(context, place, paths, lambda holder, named: may_work_as(holder, named, context.settings, place))


def _refuse_hidden(context: Context, place: Place, paths: list[str], use: Use) -> None:
    settings = context.settings

    def is_callers(claim: Record) -> bool:
        if use is Use.CLAIMING and is_in_doubt(claim, settings):
            return False
        return may_work_under(claim, settings, place)

    overlaps = hidden_overlaps(context, place, paths)
    refuse_hidden(overlaps, is_callers)
    if inherit([found.record for found in overlaps], settings, place, use):
        refuse_hidden(overlaps, is_callers)


def _unended_or_handed_off(store: Store, settings: Settings) -> list[tuple[Claim, Record]]:
    """Return the claims that bear on a new one. Of the many that have ended, only one that left a handoff does."""
    found = read_unended_claims(store, settings)
    ended = handoffs_by_claim(store).keys() - {claim.id for claim, _ in found}
    records = filter(None, map(store.desk.with_id, sorted(ended)))
    return found + [(as_claim(store, each, settings), each) for each in records if each.note.type is NoteType.CLAIM]


def _as_tabled(context: Context, written: Note) -> Claim:
    """Leave the table for the hooks, and return a claim that has just been written. One read serves for both."""
    for found in leave_table(context):
        if found.claim.file == written.file:
            return found.claim
    return claim_named(context, written.path)[0]


def leave_table(context: Context) -> list[FoundClaim]:
    """Spare the next hook the reading of the claims, after a change to them. Returns those read, and never fails."""
    from vaultkeeper.work.claim_tabling import read_and_table

    with suppress(ContinuumError):
        return read_and_table(replace(context, reporter=Silent()), context.place(), []).claims
    return []


def _tell_of_own(context: Context, own: list[Overlap], purpose: str, *, has_new_paths: bool) -> None:
    """Name the caller's claims that hold some of the paths, unless one of them is just what was asked for."""
    for found in own:
        if has_new_paths or len(own) > 1 or found.claim.purpose != purpose:
            context.reporter.warn(f"You already hold {quoting.mark(found.held[0])}, in {found.claim.id}.")


def _new_claim(context: Context, place: Place, paths: list[str], task: Note | None) -> "dict[str, NewValue]":
    """Return the properties that say who holds what."""
    caller = Actor.calling(context.settings, place)
    return {
        "status": "active",
        "project": place.project,
        "paths": paths,
        "agent": caller.agent,
        "machine": caller.machine,
        "workspace": caller.workspace,
        "session": callers_name(context.settings),
        "subagent": caller.subagent,
        "task": link_to(task) if task else None,
    }


def _release_ended(context: Context, overlaps: list[Overlap]) -> None:
    """A claim that was ended only by its task or its time would come back to life if either were changed."""
    ended = [found.record for found in overlaps if not found.claim.active]
    release_records(context, ended, "It had ended, and was passed over.")


def _leave_to_parent(context: Context, overlaps: list[Overlap]) -> None:
    """The claim of a subagent that has stopped would be its own again if it were resumed."""
    for claim, record, *_ in overlaps:
        if claim.mine and claim.subagent and not current_holder(record, context.settings).subagent:
            edit_record(context, record, None, {"subagent": None})


def _serves_again(context: Context, place: Place, found: Overlap, task: Note | None) -> bool:
    """Tell whether one of the caller's own claims can stand for a new one of the paths that it holds.

    Each task has claims of its own, which end with it. A claim of no task that is claimed whole for one joins it.
    """
    claim = found.claim
    if not (claim.active and found.held and is_holder(found.record, context.settings, place)):
        return False
    if not place.environment or found.record.vault.folder != place.environment.folder:
        return False
    if task is None or claim.task == task.id:
        return True
    return claim.task is None and _is_claimed_whole(found)


def _is_claimed_whole(found: Overlap) -> bool:
    """Tell whether the wanted paths cover every path of a claim."""
    return set(found.claim.paths) <= set(found.covered)


def _renew(
    context: Context, found: Overlap, task: Note | None, expires: datetime | None, takeover: "Mapping[str, NewValue]"
) -> Note:
    """Make a claim hold the wanted paths wholly, and for as long as is asked."""
    claim = found.claim
    changes = dict(takeover)
    if claim.exceptions:
        wanted = tuple(caseless(f"{path}/") for path in found.held)
        changes["except"] = [path for path in claim.exceptions if not caseless(f"{path}/").startswith(wanted)] or None
    is_whole = _is_claimed_whole(found)
    if expires and (is_whole or timestamp_of(expires) > expiry(claim.expires)):  # a part does not cut the rest short
        changes["expires"] = expires
    if task and claim.task is None:
        changes["task"] = link_to(task)
    return edit_record(context, found.record, None, changes)


def list_claims(context: Context, *, ended: bool) -> list[Claim]:
    """Return this environment's active claims, or all, oldest first."""

    def listed(store: Store) -> list[tuple[Claim, Record]]:
        if environment := store.place.environment:
            warn_of_unreadable(context, store, environment)
        if ended:
            return read_claims(store, context.settings)
        return read_active_claims(store, context.settings)

    return [claim for claim, _ in context.read(listed)]


def claim_detail(context: Context, reference: str) -> ClaimDetail:
    """Return a claim with its handoff. Raises NotFound and Ambiguous."""
    claim, _ = claim_named(context, reference)

    def latest_handoff(store: Store) -> Handoff | None:
        if handoffs := handoffs_by_claim(store).get(claim.id):
            return as_handoff(store, context.settings, handoffs[-1])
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
    place = context.place()
    paths, overlaps = find_overlaps(context, place, typed)
    # A session that is told that it may use an ended one's claim must be its only heir.
    if inherit([found.record for found in overlaps if found.claim.mine], context.settings, place, Use.CHECKING):
        paths, overlaps = find_overlaps(context, place, typed)
    active = [found for found in overlaps if found.claim.active]
    if others := [found for found in active if not found.claim.mine]:
        raise refusal(others, context)
    _refuse_unreadable(context, place, paths)
    _refuse_hidden(context, place, paths, Use.CHECKING)
    for found in _in_doubt(context, active):
        context.reporter.warn(doubt_about(found.claim))
    return [found.claim for found in active]


def release_claim(context: Context, reference: str, reason: str, *, force: bool, expect: str | None) -> Claim:
    """Give up a claim's paths, and keep the note and its handoff. Raises Claimed if it is another's."""
    reason = one_line(reason, "The reason")
    with writing(context, reason, set_up=False):
        claim, record = held_claim(context, reference, force=force, command="release {} --reason WHY")
        if record.note.status != "released":
            is_own = claim.holder.is_same_agent(Actor(context.settings.user, context.settings.acting))
            by = None if is_own else context.settings.acting
            edit_record(context, record, expect, {"status": "released", "reason": reason, "released_by": by})
            leave_table(context)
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
        leave_table(context)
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

    def find(store: Store) -> list[Record]:
        records = store.desk.records(NoteType.CLAIM, having="task")
        return [record for record in records if related_id(store, record, "task", NoteType.TASK) == task.note.id]

    return context.read(find, before_write=True)


def release_records(context: Context, claims: list[Record], reason: str) -> None:
    """Mark as released those of the claims that are not yet. The caller holds the write lock."""
    unreleased = [record for record in claims if record.note.status != "released"]
    for record in unreleased:
        edit_record(context, record, None, {"status": "released", "reason": reason})
    if unreleased:
        leave_table(context)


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
    if not claim.active or force:
        return claim, record
    if not may_act_for(record, context.settings, context.place()):
        remedy = "Ask with `message post`."
        if command:
            forced = f"continuum claim {command.format(claim.id)} --force"
            argument = Argument("force", needs_consent=True, command=forced)
            remedy = Advice("Ask with `message post`, or add ", argument, ", which is recorded.")
        raise Claimed(f"{claim.id} is held by {holder_of(claim, context.settings)}, not by you.", remedy)
    if may_be_a_neighbours(record, context.settings) and not is_repeated(context.settings, claim.id, command):
        raise Claimed(doubt_about(claim), "If so, make this call again. If not, leave the claim alone.")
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
        title = f"Your claim {claim.id} has changed"
        properties = {"project": claim.project, "to": claim.agent, "to_user": record.first("user")}
        create_record(
            context, record.indexed.vault, NoteType.MESSAGE, title, properties, f"{claim.id} ({claim.purpose}): {said}"
        )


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
