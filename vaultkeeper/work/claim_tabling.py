"""Reading the claims, and leaving the table of them for the hook before an edit."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from vaultkeeper.config import Settings, read_values
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.places import Place, online_vault
from vaultkeeper.environments.registry import Environment, Registry, load_registry
from vaultkeeper.errors import ContinuumError, VaultOffline
from vaultkeeper.real_paths import real_path
from vaultkeeper.store.claim_grounds import Grounds, grounds_of, rests_only_on
from vaultkeeper.store.claim_table import save_table, stored_table, take_survey
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.relations import related_note
from vaultkeeper.store.store import Store
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.survey import FILE_CLOCK_LAG
from vaultkeeper.vault.claim_names import is_never_a_claim
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.claim_overlaps import FoundClaim, holding, read_environments
from vaultkeeper.work.claim_paths import locations, typed_locations
from vaultkeeper.work.claim_views import Claim, expiry, read_unended_claims
from vaultkeeper.work.hidden_claims import as_hidden_claims
from vaultkeeper.work.last_known_claims import left_unread, sealed_if_seen_hidden
from vaultkeeper.work.sealed_claims import as_hidden
from vaultkeeper.work.unknown_claims import stops_a_first_edit, unknown_among

_UNKNOWN = "it is empty or damaged, and nothing is known of what it held"


class Tabled(NamedTuple):
    """The claims that do not say that they have ended, and the files in `Claims/` that could not be read, with why.

    `last_known` are the claims that could not be read, as `left_unread` gives them. They are not in `unavailable`.
    `hidden` are the hidden claims that are in force.
    """

    claims: list[FoundClaim]
    unavailable: dict[str, str]
    last_known: list[Any]
    hidden: list[FoundClaim]


class _Read(NamedTuple):
    """One environment's claims. `rests_on` goes by a claim's path, and lacks those that rest on more than some ids.

    `files` goes by a claim's path too, and has its file and its task's. `hidden` has those of ended tasks too, which
    may be reopened.
    """

    claims: list[tuple[Claim, Record]]
    rests_on: dict[str, list[str]]
    files: dict[str, list[str]]
    grounds: Grounds
    hidden: list[tuple[Claim, Record]]


def read_and_table(context: Context, place: Place, wanted: list[str]) -> Tabled:
    """Read the claims of every environment as `all_claims` does, and leave the table."""
    settings, began = context.settings, time.time()
    registry = load_registry(settings)
    folders = {str(environment.folder): environment.id for environment in registry.environments.values()}
    files = [str(settings.state / "bindings.json"), str(settings.home / "config.toml")]
    survey = take_survey(list(folders), files)
    reads = list(read_environments(context, registry, place, wanted, _read))
    claims = [FoundClaim(environment, *each) for environment, read in reads for each in read.claims]
    unavailable = {file: reason for _, read in reads for file, reason in read.grounds.unavailable.items()}

    outside = sorted({file for _, read in reads for file in read.grounds.files})
    survey.take_files(outside)
    has_changed_meanwhile = load_registry(settings) != registry or any(_has_changed(file, began) for file in outside)
    is_whole = not unavailable and not has_changed_meanwhile and _are_the_rest_offline(settings, registry, reads)
    stored: Any = {
        "folders": folders,
        "files": files + outside,
        "is_whole": is_whole,
        **_contents(settings, registry, reads),
    }
    last_known = []
    if earlier := stored_table(str(settings.home)):
        unread = left_unread(earlier, stored, _unreadable(registry, reads))
        last_known = sealed_if_seen_hidden(unread, settings.home)
    stored["claims"] += last_known
    for claim in last_known:
        unavailable.pop(claim["files"][0], None)
    damaged = [each for _, read in reads for each in read.grounds.damaged]
    for unknown in filter(stops_a_first_edit, unknown_among(damaged, stored)):
        unavailable.setdefault(unknown.file, _UNKNOWN)
        stored["is_whole"] = False  # or the next session would not be told
    save_table(str(settings.home), stored, survey)
    hidden = [FoundClaim(environment, *each) for environment, read in reads for each in read.hidden]
    return Tabled(claims, unavailable, last_known, [found for found in hidden if found.claim.active])


def _unreadable(registry: Registry, reads: list[tuple[Environment, _Read]]) -> dict[str, str]:
    """Return the files and folders that could not be read, each with a sentence that says why."""
    found = {
        str(each.folder): f"It cannot read the environment {each.name}." for each in registry.environments.values()
    }
    for environment, read in reads:
        del found[str(environment.folder)]
        found.update(
            (file, f"It cannot read a note that it needs: {why}.") for file, why in read.grounds.unreadable.items()
        )
    return found


def _read(store: Store, settings: Settings) -> _Read:
    claims = read_unended_claims(store, settings)
    rests_on, files, grounds = {}, {}, grounds_of(store)
    for claim, record in claims:
        task = related_note(store, record, "task", NoteType.TASK)
        quoted = "\n".join([claim.purpose, *claim.paths, claim.agent or "", claim.user or ""])
        if rests_only_on(store, record, task, quoted):
            rests_on[claim.path] = [caseless(note.id) for note in (claim, task) if note]
        files[claim.path] = [str(note.file) for note in (claim, task) if note]
        if task and is_never_a_claim(store.vault.within_own(task.path) or ""):  # so the survey passes over it
            grounds.files.append(str(task.file))
    return _Read(claims, rests_on, files, grounds, as_hidden_claims(store, settings, grounds.hidden))


def _are_the_rest_offline(settings: Settings, registry: Registry, reads: list[tuple[Environment, _Read]]) -> bool:
    """The survey shows when an environment comes online, but not when its exclusions have been mended."""
    were_read = {environment.id for environment, _ in reads}
    return all(each.id in were_read or _is_offline(settings, each) for each in registry.environments.values())


def _is_offline(settings: Settings, environment: Environment) -> bool:
    try:
        online_vault(settings, environment)
    except ContinuumError as error:
        return isinstance(error, VaultOffline)
    return False


def _has_changed(file: str, since: float) -> bool:
    with suppress(OSError):
        return since - FILE_CLOCK_LAG <= status_of(file).st_ctime <= time.time()
    return False


def _contents(settings: Settings, registry: Registry, reads: list[tuple[Environment, _Read]]) -> dict[str, object]:
    """Return what a ClaimTable is made from."""
    claims = []
    for environment, read in reads:
        for claim, record in read.claims:
            if expiry(claim.expires) > time.time():
                found = FoundClaim(environment, claim, record)
                claims.append(_listed(settings, registry, found, read))
        for claim, record in read.hidden:
            if expiry(claim.expires) > time.time():
                found = FoundClaim(environment, claim, record)
                claims.append(as_hidden(_listed(settings, registry, found, read)))
    return {
        "claims": claims,
        "unread": {},
        "projects": {str(root): f"{each.environment}/{each.project}" for root, each in registry.bindings.items()},
        "real_roots": [real_path(str(root)) for root in registry.bindings],
        "vaults": [str(environment.vault) for environment in registry.environments.values()],
        "machine": registry.machine,
        "user": settings.user,
        "is_user_configured": read_values(settings.home).get("user") == settings.user,
    }


def _listed(settings: Settings, registry: Registry, found: FoundClaim, read: _Read) -> dict[str, object]:
    """Return what a ListedClaim is made from."""
    environment, claim, record = found
    rests_on = read.rests_on.get(claim.path)
    holder = Actor.named_in(record.properties)
    namesake = replace(settings, agent=claim.agent, subagent=None)
    another = replace(namesake, agent=f"not {claim.agent}")
    paths = [
        {
            "locations": typed_locations(registry, environment, claim.project, path),
            "to_others": holding(claim, path, another),
            "to_namesakes": holding(claim, path, namesake),
        }
        for path in claim.paths
    ]
    given_up = [each for path in claim.exceptions for each in locations(registry, environment, claim.project, path)]
    until = 0.0
    if claim.active:
        until = expiry(claim.expires)
    return {
        "id": claim.id,
        "hash": claim.hash,
        "files": read.files.get(claim.path, [str(claim.file)]),
        "holder": vars(holder),
        "is_users": holder.is_same_agent(Actor(settings.user, holder.agent)),
        "paths": paths,
        "exceptions": given_up,
        "until": until,
        "rests_on": rests_on or [],
        "is_settled": rests_on is not None,
        "is_hidden": False,
    }
