"""Enforcing claims at an edit or a commit. They are read and judged by the same code as for `claim check`."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.agent_session import Session
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import Registry, load_registry
from vaultkeeper.errors import Busy, CannotWrite, Claimed, ContinuumError, InvalidInput, InvalidSettings, VaultOffline
from vaultkeeper.hooks.claim_verdicts import Editor, is_in_the_way, spellings_held
from vaultkeeper.hooks.context import context_of
from vaultkeeper.hooks.staged_files import staged_by_workspace
from vaultkeeper.reporting import counted
from vaultkeeper.store.claim_table import ClaimTable, ListedClaim, stored_table
from vaultkeeper.store.claims import ClaimsCache
from vaultkeeper.store.context import Context
from vaultkeeper.system.availability import Unavailable
from vaultkeeper.vault import quoting
from vaultkeeper.vault.text import content_hash
from vaultkeeper.work.claim_overlaps import (
    AFTER_A_CLEAR,
    Overlap,
    all_claims,
    doubt_about,
    holding,
    overlaps_among,
    refusal,
)
from vaultkeeper.work.claim_paths import stored_path, typed_spellings
from vaultkeeper.work.claim_tabling import read_and_table
from vaultkeeper.work.doubted_claims import is_repeated
from vaultkeeper.work.heirs import Use, inherit
from vaultkeeper.work.hidden_claims import hidden_overlaps, hidden_refusal, refuse_hidden
from vaultkeeper.work.holders import is_of_another_conversation, may_be_a_neighbours, may_commit_as, may_edit_under
from vaultkeeper.work.last_known_claims import last_known_claims, sealed_if_seen_hidden
from vaultkeeper.work.unreadable_claims import refuse_last_known

_HOW_TO_COMMIT = "Unstage it, have that claim released, or commit with --no-verify."


class ClaimsUnread(Exception):
    """Some claims cannot be read, and an edit is stopped for that. The text is for the agent."""


class LastKnownClaim(ClaimsUnread):
    """Another was last known to hold a file, by a claim that cannot be read now. `name` is its id, quoted."""

    def __init__(self, file: str, claim: Any) -> None:
        self.name = quoting.mark(claim["id"] or "by another")
        super().__init__(
            f"Continuum denied this edit of {file}, which was last known to be claimed "
            f"({self.name}). It cannot check that claim now. {claim['why']} "
            "Do not edit it by other means. Do other work, and tell the user; `continuum status` has the details."
        )


class HeldInHiding(Exception):
    """Another holds a file by a hidden claim. The text is for the agent."""

    def __init__(self, held: Claimed) -> None:
        super().__init__(f"Continuum denied this edit. {held.message} Do not edit it by other means. {held.remedy}")


class ClaimInDoubt(Exception):
    """A file is held by the editor or by a neighbour, and an edit is stopped for that. The text is for the agent."""


def decide(session: Session, folder: str, files: Sequence[str], edit: object = None) -> list[str]:
    """Say which of others' claims hold these files. On the way, leave the table for `claim_guard`.

    Where claims cannot be read, raises ClaimsUnread for a file that another was last known to hold. Where nothing is
    known of them either, it does so once a session for each cause. Raises ClaimInDoubt once for an `edit`,
    and HeldInHiding.
    """
    try:
        return _decide(session, folder, files, edit)
    except ContinuumError as error:
        why, cause = quoting.error_message(error), error.__cause__
        if isinstance(cause, Unavailable):
            why = f"It cannot read {os.path.basename(cause.filename)}: {cause.reason}."
        elif isinstance(error, Busy):  # a repeat will fare better
            raise
        if table := stored_table(session.home):
            claims = [{**claim, "why": why} for claim in last_known_claims(table)]
            _refuse_last_known(session, folder, files, sealed_if_seen_hidden(claims, Path(session.home)))
        elif isinstance(cause, Unavailable) or isinstance(error, InvalidSettings | VaultOffline):
            _tell_once(session, [why], why)
        return []


def _decide(session: Session, folder: str, files: Sequence[str], edit: object) -> list[str]:
    context, place, registry = _for_reading_claims(context_of(session, folder))
    settings = context.settings
    if not place.environment:
        return []
    stored = _stored_paths(context, registry, place, files)
    claims, unavailable, last_known, hidden = read_and_table(context, place, stored)
    active = [found for found in claims if found.claim.active]
    touched = overlaps_among(active, registry, place, stored)
    doubted = _unconfirmed(touched, settings, place, edit)
    with suppress(CannotWrite):  # the claim then waits for its heir a while longer
        inherit([found.record for found in touched if found not in doubted], settings, place, Use.EDITING)
    if overlaps := [found for found in touched if not may_edit_under(found.record, settings, place)]:
        return _who_holds(overlaps, settings)
    _refuse_last_known(session, folder, files, last_known)
    _refuse_hidden(overlaps_among(hidden, registry, place, stored), settings, place)
    if stored and unavailable:
        why = f"It cannot read {counted(len(unavailable), 'note')} in Claims: {min(unavailable.values())}."
        _tell_once(session, list(unavailable), why)
    if doubted and edit:
        raise ClaimInDoubt(_doubt_before_edit(doubted[0], settings))
    return []


def _who_holds(overlaps: list[Overlap], settings: Settings) -> list[str]:
    said = [holding(found.claim, found.touched[0], settings) for found in overlaps]
    if any(is_of_another_conversation(found.record, settings) for found in overlaps):
        said.append(AFTER_A_CLEAR)
    return said


def _refuse_hidden(touched: list[Overlap], settings: Settings, place: Place) -> None:
    """Raise HeldInHiding if any of the hidden claims is another's."""
    with suppress(CannotWrite):
        inherit([found.record for found in touched], settings, place, Use.EDITING)
    try:
        refuse_hidden(touched, lambda claim: may_edit_under(claim, settings, place))
    except Claimed as held:
        raise HeldInHiding(held) from held


def _unconfirmed(touched: list[Overlap], settings: Settings, place: Place, edit: object) -> list[Overlap]:
    """Return the claims that may be the editor's or a neighbour's, but for those under which it repeats an edit."""
    allowing = [found for found in touched if may_edit_under(found.record, settings, place)]
    doubted = [found for found in allowing if may_be_a_neighbours(found.record, settings)]
    if not edit:
        return doubted
    return [found for found in doubted if not is_repeated(settings, found.claim.id, json.dumps(edit, sort_keys=True))]


def _doubt_before_edit(found: Overlap, settings: Settings) -> str:
    return (
        f"Continuum stopped this edit. {holding(found.claim, found.touched[0], settings)} {doubt_about(found.claim)} "
        "If so, repeat the edit unchanged. If not, do not edit it by any means, and do other work."
    )


def held_by_others(session: Session, folder: str, named: list[str]) -> tuple[set[str], set[str]]:
    """Return the spellings of the paths that others may hold, and the bound roots. On the way, leave the table.

    Of a hidden claim that cannot be read, only the `named` files can be told.
    """
    try:
        context, place, registry = _for_reading_claims(context_of(session, folder))
        claims, _, last_known, hidden = read_and_table(context, place, [])
    except ContinuumError:
        if table := stored_table(session.home):
            return _spellings_of(session, last_known_claims(table), named), set(table["projects"])
        return set(), set()
    held = _spellings_of(session, last_known, named)
    for environment, claim, record in (*claims, *hidden):
        if claim.active and not may_edit_under(record, context.settings, place):
            held.update(*(typed_spellings(registry, environment, claim.project, path) for path in claim.paths))
    return held, set(map(str, registry.bindings))


def _spellings_of(session: Session, last_known: list[Any], named: list[str]) -> set[str]:
    stored = stored_table(session.home) if last_known else None
    if stored is None:
        return set()
    table = ClaimTable(stored)
    return set().union(*(spellings_held(table, ListedClaim(claim), named) for claim in last_known))


def _refuse_last_known(session: Session, folder: str, files: Sequence[str], claims: list[Any]) -> None:
    """Raise LastKnownClaim or HeldInHiding if another holds one of the files by one of the claims.

    Each says `why` it is unread.
    """
    stored = stored_table(session.home) if claims else None
    if stored is None:
        return
    table, editor = ClaimTable(stored), Editor(session, folder)
    for claim, file in product(claims, files):
        if is_in_the_way(table, ListedClaim(claim), editor, file):
            if claim["is_hidden"]:
                raise HeldInHiding(hidden_refusal(file, claim["why"]))
            raise LastKnownClaim(file, claim)


def _tell_once(session: Session, causes: list[str], why: str) -> None:
    """Raise ClaimsUnread, unless the session has heard of these causes. Nothing says that they hold this edit."""
    name = session.own("unread-claims")
    told = set(session.read(name) or ())
    marks = {content_hash(os.fsencode(cause))[:16] for cause in causes}
    if marks <= told:
        return
    if not session.write(name, sorted(marks | told)):  # it would then stop every edit
        return
    raise ClaimsUnread(
        f"Continuum could not check this edit against the claims. {why} "
        "Tell the user; `continuum status` has the details. To go on without that check, repeat the edit."
    )


def check_staged(context: Context) -> None:
    """Raise Claimed if a file staged for commit is claimed from another workspace."""
    for folder, staged in staged_by_workspace(context).items():
        in_workspace = replace(context, start=folder)
        try:
            _check_commit(in_workspace, staged)
        except Claimed:
            _refuse_without_hidden_names(in_workspace, staged)
            raise


def _refuse_without_hidden_names(context: Context, staged: list[str]) -> None:
    """Raise Claimed in other words, if some files of a refused commit are hidden from the caller."""
    from vaultkeeper.environments.project_files import ProjectFiles, audience_of_caller

    place = context.place()
    by_path = {Path(os.path.relpath(file, place.checkout)).as_posix(): file for file in staged}
    files = ProjectFiles(place, context.settings.state, commits=["HEAD"])
    names = files.names(list(by_path), audience_of_caller(context.settings))
    if names.hidden:
        _check_commit(context, [by_path[path] for path in names.shown])
        raise Claimed("A private or excluded file is staged, and another has claimed it.", _HOW_TO_COMMIT)


def _check_commit(context: Context, staged: list[str]) -> None:
    context, place, registry = _for_reading_claims(context)
    if not place.environment:
        return
    stored = _stored_paths(context, registry, place, staged)
    if not stored:
        return
    others = [
        found
        for found in all_claims(context, registry, place, stored)
        if found.claim.active and not may_commit_as(found.claim.holder, place)
    ]
    if overlaps := overlaps_among(others, registry, place, stored):
        raise Claimed(refusal(overlaps, context).message, _HOW_TO_COMMIT)
    refuse_last_known(context, place, stored, lambda holder, _: may_commit_as(holder, place))
    hidden = hidden_overlaps(context, place, stored)
    refuse_hidden(hidden, lambda claim: may_commit_as(Actor.named_in(claim.properties), place))


def _for_reading_claims(context: Context) -> tuple[Context, Place, Registry]:
    """Return the context with a cache that waits for no lock, its place and the bindings."""
    return replace(context, cache=ClaimsCache(context.settings)), context.place(), load_registry(context.settings)


def _stored_paths(context: Context, registry: Registry, place: Place, files: Sequence[str]) -> list[str]:
    """Files outside every project cannot be claimed, and are passed over."""
    stored = []
    for file in files:
        with suppress(InvalidInput):
            stored.append(stored_path(registry, place.environment, context.start, file, literal=True))
    return stored
