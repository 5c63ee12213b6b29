"""Claims that two machines made of the same paths before either knew. The one that the remote has wins.

A hidden claim never reaches the remote, so it gives way too. Nothing that could be sent says so.
"""

from collections.abc import Set
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import ContinuumError
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import edit_record, link_to
from vaultkeeper.sync.changes import Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.vault.hidden_paths import WouldBeHidden
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.vault.sync_state import add_notice
from vaultkeeper.vault.text import content_hash
from vaultkeeper.work.claim_overlaps import rivals_of
from vaultkeeper.work.claim_views import Claim, as_claim, read_active_claims
from vaultkeeper.work.hidden_claims import read_hidden_claims


class _Contender(NamedTuple):
    """A claim that is in force, and its `path` in the synced folder.

    It `has_arrived` if the remote has it as it is here. It `is_shared` if sync sends it and its changes.
    """

    claim: Claim
    record: Record
    path: str
    is_hidden: bool
    has_arrived: bool
    is_shared: bool


def yield_to_earlier(
    context: Context, clone: Clone, tip: str | None, made: str | None, kept_back: Set[str]
) -> list[str]:
    """Release each claim that the remote lacks and that overlaps one which it has, and say so.

    `tip` is the remote's commit, and `made` the one that is about to be pushed.
    """
    said = []
    with context.writer.locked():
        environment, registry = context.place().environment, load_registry(context.settings)
        contenders = _contenders(context, clone, tip, made, kept_back)
        earlier = {each.claim.path: each for each in contenders if each.has_arrived}
        earlier_claims = [each.claim for each in earlier.values()]
        for loser in contenders:
            if loser.has_arrived or not environment:
                continue
            rivals = rivals_of(registry, environment, loser.claim, earlier_claims)
            if not rivals:
                continue
            winner = earlier[rivals[0].path]
            if loser.is_shared and not winner.is_hidden:
                said.append(_yield_openly(context, clone.vault, loser, winner))
            elif story := _yield_privately(context, clone.vault, loser, winner):
                said.append(story)
    return said


def _contenders(
    context: Context, clone: Clone, tip: str | None, made: str | None, kept_back: Set[str]
) -> list[_Contender]:
    def read(store: Store) -> list[tuple[Claim, Record, bool]]:
        visible = [(*each, False) for each in read_active_claims(store, context.settings)]
        return visible + [(*each, True) for each in read_hidden_claims(store, context.settings)]

    on_remote, to_send, unsent = clone.tree(tip), clone.tree(made), clone.differing(tip, made)
    found = []
    for claim, record, is_hidden in context.read(read, before_write=True):
        path = clone.vault.within_own(claim.path) or ""
        has_arrived = path in on_remote and path not in unsent
        if has_arrived and path in kept_back:  # it may have been given more paths since it was sent
            has_arrived = content_hash(clone.contents(tip, [path]).get(path, b"")) == claim.hash
        is_shared = path in to_send and path not in kept_back and not is_hidden
        found.append(_Contender(claim, record, path, is_hidden, has_arrived, is_shared))
    return found


def _yield_openly(context: Context, vault: Vault, loser: _Contender, winner: _Contender) -> str:
    """Release a claim, and leave both holders a message. Returns its text."""
    both = (loser.claim, winner.claim)
    story = _story(*both)
    holders = list(dict.fromkeys(claim.agent for claim in both if claim.agent))
    users = list(dict.fromkeys(claim.user for claim in both if claim.user))
    properties = {"project": loser.claim.project, "to": holders, "to_user": users}
    # Not from either holder: nobody is shown a message of their own.
    sender = replace(context.settings, agent="continuum")
    with suppress(WouldBeHidden):  # the claim gives way all the same
        context.writer.create_record(vault, NoteType.MESSAGE, "Two claims overlapped", properties, story, by=sender)
    _release(context, loser, winner)
    return story


def _yield_privately(context: Context, vault: Vault, loser: _Contender, winner: _Contender) -> str | None:
    """Release a claim, and leave a notice on this machine. Returns what the caller may be told.

    A note that cannot be edited must not stop the sync. It gets a warning, and None is returned.
    """
    try:
        _release(context, loser, winner)
    except ContinuumError:
        name = "A claim that is not shared" if context.settings.sees_as_agent else loser.path
        context.reporter.warn(f"{name} overlaps a claim on the remote, and cannot be released until it is mended.")
        return None
    story, for_agents = _story(loser.claim, winner.claim), None
    if loser.is_hidden:
        for_agents = "A hidden claim no longer holds its paths: another claim reached the remote first."
    elif winner.is_hidden:
        for_agents = "A claim made here is released: a hidden claim reached the remote first."
    add_notice(vault.folder, loser.path, story, for_agents)
    if context.settings.sees_as_agent and for_agents:
        return for_agents
    return story


def _release(context: Context, loser: _Contender, winner: _Contender) -> None:
    changes: dict[str, NewValue] = {"status": "released", "reason": "Another claim reached the remote first."}
    if not winner.is_hidden:
        changes["reason"] = f"{winner.claim.id} of {winner.claim.agent} reached the remote first."
        changes["lost_to"] = link_to(winner.claim)
    edit_record(context, loser.record, None, changes)


def news_of_rivals(context: Context, vault: Vault, incoming: Changes) -> list[str]:
    """Say which of the claims that have just arrived gave way to one of this machine's."""
    arrived = {path for path, (_, new) in incoming.items() if new and b"lost_to" in new}
    if not arrived:
        return []

    def stories(store: Store) -> list[str]:
        said = []
        for record in store.desk.records(NoteType.CLAIM, having="lost_to"):
            if vault.within_own(record.note.path) not in arrived:
                continue
            for linked in store.linked(record, "lost_to", NoteType.CLAIM):
                winner = as_claim(store, linked, context.settings)
                if winner.machine == store.place.machine:
                    said.append(_story(as_claim(store, record, context.settings), winner))
        return said

    return context.read(stories, before_write=True)


def standing_overlaps(context: Context) -> list[str]:
    """Name the active claims that overlap, as they can after a merge with plain git."""
    environment, registry = context.place().environment, load_registry(context.settings)
    found = context.read(lambda store: read_active_claims(store, context.settings), before_write=True)
    active = [claim for claim, _ in found]
    return [
        f"The claims {rival.id} of {rival.agent} and {claim.id} of {claim.agent} overlap, and both are active."
        for number, claim in enumerate(active)
        for rival in (rivals_of(registry, environment, claim, active[:number]) if environment else ())
    ]


def _story(loser: Claim, winner: Claim) -> str:
    def named(claim: Claim) -> str:
        return f"{claim.id} ({claim.agent}: {', '.join(claim.paths[:3])})"

    return (
        f"The claim {named(loser)} overlapped {named(winner)}, which reached the remote first and holds. "
        f"{loser.id} is released; both may have edited those paths."
    )
