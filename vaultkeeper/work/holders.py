"""Who holds a claim or a task, and whether that is someone else. Commands, hooks, sync and teams all ask here."""

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor, running_session
from vaultkeeper.environments.places import Place
from vaultkeeper.store.records import Record
from vaultkeeper.vault.text import caseless


def is_holder(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether the caller holds a claim: it is the same holder, and not a second live session of it."""
    holder, caller = Actor.named_in(claim.properties), Actor.calling(settings, place)
    if not (holder.is_same_agent(caller) and holder.is_same_place(caller)):
        return False
    if not claim.first("session") or running_session(settings.host) is None:
        return True
    return not is_of_another_live_session(claim, settings)


def is_of_another_live_session(claim: Record, settings: Settings) -> bool:
    """Tell whether a claim was made by a session that still runs, and is not the caller's."""
    theirs = claim.first("session")
    if not theirs or theirs == running_session(settings.host):
        return False
    from vaultkeeper.system.sessions import is_running

    return is_running(theirs)


def may_edit_under(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether a host's edit is the holder's.

    A hook is not told the name under which a session claims, so all that this session claimed here is its own.
    """
    if is_holder(claim, settings, place):
        return True
    ours = running_session(settings.host)
    return ours is not None and claim.first("session") == ours and claim.first("workspace") == place.workspace


def may_commit_under(claim: Record, place: Place) -> bool:
    """Tell whether a commit is the holder's. Git does not say which agent commits, so the workspace decides."""
    return _agree(claim.first("workspace"), place.workspace)


def may_act_for(claim: Record, settings: Settings, place: Place) -> bool:
    """Tell whether the caller may end or hand off a claim: as its holder, or as the person whose agent that is."""
    user = claim.first("user") or claim.first("author")
    is_their_person = (
        not settings.agent and _agree(user, settings.user) and _agree(claim.first("machine"), place.machine)
    )
    return is_their_person or is_holder(claim, settings, place)


def is_another_assignee(assignee: str | None, agent: str) -> bool:
    """Tell whether a task is assigned, and to someone other than an agent."""
    return caseless(assignee or agent) != caseless(agent)


def _agree(one: str | None, other: str | None) -> bool:
    return not one or not other or one == other
