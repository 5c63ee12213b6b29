"""Who holds a claim now, and what the caller may do under it. Commands, hooks, sync and teams all ask here."""

from dataclasses import replace

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor, callers_name, callers_session
from vaultkeeper.environments.heir_list import heir_of
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.session_names import (
    is_any_of_a_process,
    is_vague,
    may_be_same,
    may_share_a_process,
    process_of,
)
from vaultkeeper.hosts import subagents
from vaultkeeper.store.records import Record
from vaultkeeper.work.live_sessions import if_running


def current_holder(claim: Record, settings: Settings) -> Actor:
    """Return who holds a claim that was made on this machine.

    A subagent that has stopped leaves its claim to its parent. A session that has ended leaves it to an heir; until
    there is one the holder has no session, or only a process in which other conversations run.
    """
    return _successor_of(Actor.named_in(claim.properties), claim.note.id, settings)


def _successor_of(holder: Actor, claim_id: str, settings: Settings) -> Actor:
    # The heir first: a conversation that has ended can be resumed.
    heir = heir_of(str(settings.home), claim_id, holder.agent)
    if heir and (running := if_running(heir, settings)):
        return replace(holder, session=running, subagent=None)
    if holder.session:
        holder = replace(holder, session=if_running(holder.session, settings))
        if is_waiting(holder, settings):
            return replace(holder, subagent=None)
    if holder.subagent and not subagents.is_running(str(settings.home), holder.subagent):
        return replace(holder, subagent=None)
    return holder


def is_waiting(holder: Actor, settings: Settings) -> bool:
    """Tell whether a current holder is no session, or only the process that the caller shares with others."""
    if not holder.session:
        return True
    ours = callers_session(settings) or ""
    return holder.session != ours and holder.session == process_of(ours)


def is_holder(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether the caller itself holds a claim, or can inherit it."""
    holder = own_holder(claim, settings, place)
    return holder is not None and holder.subagent == settings.subagent


def is_in_doubt(claim: Record, settings: Settings) -> bool:
    """Tell whether a claim that passes for the caller's may as well be that of another session or subagent."""
    holder, ours = current_holder(claim, settings), callers_name(settings)
    if not ours or is_waiting(holder, settings):
        return False
    return holder.session != ours or is_vague(ours) or _is_one_of_several(holder, ours, settings)


def may_be_a_neighbours(claim: Record, settings: Settings) -> bool:
    """Tell whether a claim that passes for the caller's is that of one of several that its host does not tell apart."""
    holder, ours = current_holder(claim, settings), callers_name(settings)
    if not ours or is_waiting(holder, settings):
        return False
    return _is_one_of_several(holder, ours, settings)


def _is_one_of_several(holder: Actor, ours: str, settings: Settings) -> bool:
    """Tell whether the holder or the caller goes by a name that several subagents or conversations share."""
    if settings.subagent and subagents.is_shared(str(settings.home), holder.subagent):
        return True
    return is_any_of_a_process(ours) or is_any_of_a_process(holder.session or "")


def is_of_another_conversation(claim: Record, settings: Settings) -> bool:
    """Tell whether a claim is held by another conversation of the caller's agent, which may be in its process."""
    if not Actor.named_in(claim.properties).is_same_agent(Actor(settings.user, settings.acting)):
        return False
    theirs, ours = current_holder(claim, settings).session, callers_session(settings)
    if not theirs or not ours or may_be_same(theirs, ours):
        return False
    return may_share_a_process(theirs, ours)


def may_work_under(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether a claim is the caller's or its parent's: an agent claims files, and has a subagent change them."""
    return may_work_as(Actor.named_in(claim.properties), claim.note.id, settings, place)


def may_work_as(named: Actor, claim_id: str, settings: Settings, place: Place) -> bool:
    """Like `may_work_under`, for a claim of which only the holder and the id are known."""
    holder = _own_successor_of(named, claim_id, settings, place)
    return holder is not None and holder.subagent in (None, settings.subagent)


def may_edit_under(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether a host's edit is allowed under a claim.

    A hook is not told the name under which a session claims, so whatever name this session used here is its own.
    """
    ours = callers_session(settings)
    if ours and claim.first("workspace") == place.workspace:
        holder = current_holder(claim, settings)
        if holder.session == ours:
            return holder.subagent in (None, settings.subagent)
    return may_work_under(claim, settings, place)


def may_commit_as(holder: Actor, place: Place) -> bool:
    """Tell whether a commit is the holder's. Git does not say which agent commits, so the workspace decides."""
    return holder.is_same_place(Actor(workspace=place.workspace))


def may_act_for(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether the caller may end or hand off a claim: as its holder, that subagent's parent, or their person."""
    named, person = Actor.named_in(claim.properties), Actor(settings.user, machine=place.machine)
    if not settings.agent and named.is_same_user(person) and named.is_same_place(person):
        return True
    holder = own_holder(claim, settings, place)
    return holder is not None and settings.subagent in (None, holder.subagent)


def is_of_another_live_session(claim: Record, settings: Settings) -> bool:
    """Tell whether a claim is held by a session that still runs, and is not the caller's."""
    theirs, ours = current_holder(claim, settings).session, callers_session(settings)
    if not theirs:
        return False
    return not ours or not may_be_same(theirs, ours)


def is_by_another_session(record: Record, settings: Settings) -> bool:
    """Tell whether a record was written by a session, running or not, that the caller's does not go on for."""
    theirs, ours = record.first("session"), callers_session(settings)
    if not theirs or not ours:
        return is_of_another_live_session(record, settings)
    return if_running(theirs, settings) != ours


def own_holder(claim: Record, settings: Settings, place: Place) -> Actor | None:
    """Return a claim's holder if that is the caller's agent, here, in no other running session."""
    return _own_successor_of(Actor.named_in(claim.properties), claim.note.id, settings, place)


def _own_successor_of(named: Actor, claim_id: str, settings: Settings, place: Place) -> Actor | None:
    # First without the caller's session, which takes a while to find.
    anywhere = Actor(settings.user, settings.acting, place.machine, place.workspace)
    if not (named.is_same_agent(anywhere) and named.is_same_place(anywhere)):
        return None
    holder, ours = _successor_of(named, claim_id, settings), callers_session(settings)
    if ours and holder.session and not may_be_same(holder.session, ours):
        return None
    return holder
