"""Finding the claims that touch some paths, in every environment on this machine."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.environments.owners import other_user
from vaultkeeper.environments.places import Place, online_vault
from vaultkeeper.environments.registry import Environment, Registry, load_registry
from vaultkeeper.errors import Claimed, ContinuumError, InvalidInput, InvalidSettings, VaultOffline
from vaultkeeper.reporting import counted
from vaultkeeper.store.claims import files_that_are_no_claims
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault import quoting
from vaultkeeper.work.bylines import byline
from vaultkeeper.work.claim_paths import spellings, stored_path, typed_spellings
from vaultkeeper.work.claim_spellings import covers, overlap
from vaultkeeper.work.claim_views import Claim, age, read_unended_claims
from vaultkeeper.work.holders import is_of_another_conversation

Paths: TypeAlias = Sequence[str | os.PathLike[str]]
ReadClaims: TypeAlias = Callable[[Store, Settings], list[tuple[Claim, Record]]]
Answer = TypeVar("Answer")
TAKEOVER = Argument("takeover", "WHY", "--takeover --reason", needs_consent=True)
AFTER_A_CLEAR = (
    "That is another conversation, which has not been reported as closed. "
    "If the user has cleared it, the claim is yours to take over."
)
_MOST_PATHS = 1000
_MOST_QUOTED_BYTES = 280


class FoundClaim(NamedTuple):
    """A claim, its record and the environment that it is in."""

    environment: Environment
    claim: Claim
    record: Record


class Overlap(NamedTuple):
    """A claim, the wanted paths that it touches, and its own paths that they touch and that they wholly cover.

    `held` are the wanted paths that lie wholly within it.
    """

    claim: Claim
    record: Record
    wanted: list[str]
    touched: list[str]
    covered: list[str]
    held: list[str]


def find_overlaps(
    context: Context, place: Place, typed: Paths, read: ReadClaims = read_unended_claims
) -> tuple[list[str], list[Overlap]]:
    """Return the paths as they would be stored, and those of the claims that `read` gives which touch them."""
    if isinstance(typed, str | os.PathLike):
        typed = [typed]
    texts = [os.fspath(path) for path in typed]
    if not 0 < len(texts) <= _MOST_PATHS:
        raise InvalidInput(f"A claim takes from 1 to {_MOST_PATHS:,} paths.", "A folder covers all that is under it.")
    registry = load_registry(context.settings)
    if not place.environment and not registry.bindings:
        return [], []
    stored = list(dict.fromkeys(stored_path(registry, place.environment, context.start, text) for text in texts))
    if context.settings.confined and any(":" in path.partition("/")[0] for path in stored):
        raise InvalidInput("One of the paths is in a project of another environment, which is out of reach here.")
    return stored, overlaps_among(all_claims(context, registry, place, stored, read), registry, place, stored)


def overlaps_among(claims: Iterable[FoundClaim], registry: Registry, place: Place, stored: list[str]) -> list[Overlap]:
    """Return those of the claims that touch some stored paths."""
    wanted = spellings_by_path(registry, place, stored)
    return [touching for found in claims if (touching := _overlap_with(found, registry, wanted))]


def spellings_by_path(registry: Registry, place: Place, stored: list[str]) -> dict[str, set[str]]:
    """Return the spellings of each of the caller's stored paths."""
    home = place.environment or Environment("", "", Path(), Path())
    return {path: spellings(registry, home, None, path) for path in stored}


def _overlap_with(found: FoundClaim, registry: Registry, wanted: dict[str, set[str]]) -> Overlap | None:
    environment, claim, record = found
    held = {path: typed_spellings(registry, environment, claim.project, path) for path in claim.paths}
    given_up: set[str] = set()
    for path in claim.exceptions:
        given_up |= spellings(registry, environment, claim.project, path)
    ours, touched, covered, within = [], [], [], []
    for (our_path, our_names), (their_path, their_names) in product(wanted.items(), held.items()):
        if overlap(our_names, their_names) and not covers(given_up, our_names):
            ours.append(our_path)
            touched.append(their_path)
            if covers(our_names, their_names):
                covered.append(their_path)
            if covers(their_names, our_names):
                within.append(our_path)
    if not ours:
        return None
    return Overlap(claim, record, list(dict.fromkeys(ours)), list(dict.fromkeys(touched)), covered, within)


def rivals_of(registry: Registry, environment: Environment, claim: Claim, others: Sequence[Claim]) -> list[Claim]:
    """Return those of an environment's claims that have another holder than `claim` and touch its paths."""

    def names(each: Claim, paths: list[str]) -> list[set[str]]:
        return [typed_spellings(registry, environment, each.project, path) for path in paths]

    def clear_of(one: Claim, other: Claim) -> list[set[str]]:
        given_up = set().union(*names(other, other.exceptions))
        return [path for path in names(one, one.paths) if not covers(given_up, path)]

    def touches(other: Claim) -> bool:
        return any(overlap(*pair) for pair in product(clear_of(claim, other), clear_of(other, claim)))

    return [other for other in others if not other.holder.is_same_holder(claim.holder) and touches(other)]


def refusal(overlaps: list[Overlap], context: Context) -> Claimed:
    """Return the error that names each holder, the purpose and the way out."""
    lines = []
    for claim, record, wanted, touched, *_ in overlaps[:10]:
        line = f"{quoting.mark(wanted[0])} is claimed by {holder_of(claim, context.settings)}"
        line += f" ({claim.id}, {purpose_of(claim)}, {age(record)})"
        if wanted[0] not in touched:
            line += f", who holds {quoting.mark(touched[0])}"
        lines.append(f"{line}.")
        if claim.mine:
            lines.append(doubt_about(claim))
        elif is_of_another_conversation(record, context.settings):
            lines.append(AFTER_A_CLEAR)
    remedy = Advice(f"Try: continuum claim show {overlaps[0].claim.id}. To take it over, claim it with ", TAKEOVER, ".")
    return Claimed("\n".join(lines), remedy)


def doubt_about(claim: Claim) -> str:
    """Say that a claim may or may not be the caller's."""
    return f"Nothing tells you from this agent's other sessions or subagents. {claim.id} is yours if you made it."


def holding(claim: Claim, path: str, settings: Settings) -> str:
    """Say who holds one of a claim's paths, as the denial of an edit does."""
    return f"{quoting.mark(path)} is claimed by {holder_of(claim, settings)} ({claim.id}, {purpose_of(claim)})."


def holder_of(claim: Claim, settings: Settings) -> str:
    """Name a claim's holder so that a caller of the same name sees how they differ."""
    name = byline(claim.agent, claim.user, settings)
    if other_user(claim.user, settings):
        return name
    if claim.subagent:
        return f"a subagent of {name}"
    if claim.agent == settings.acting and settings.subagent and claim.mine:
        return "the agent that started you"
    if claim.agent == settings.acting:
        return f"{name} in another workspace or session"
    return name


def purpose_of(claim: Claim) -> str:
    """Return a claim's purpose as a refusal quotes it."""
    return quoting.in_quotes(quoting.short_line(claim.purpose, _MOST_QUOTED_BYTES))


def all_claims(
    context: Context, registry: Registry, place: Place, wanted: list[str], read: ReadClaims = read_unended_claims
) -> Iterator[FoundClaim]:
    """Yield the claims that `read` gives in every environment. Raises as `read_environments` does."""
    for environment, claims in read_environments(context, registry, place, wanted, read):
        for claim, record in claims:
            yield FoundClaim(environment, claim, record)


def read_environments(
    context: Context, registry: Registry, place: Place, wanted: list[str], read: Callable[[Store, Settings], Answer]
) -> Iterator[tuple[Environment, Answer]]:
    """Read each environment for its claims.

    One that is offline, or whose exclusions cannot be read, is passed over with a warning. If it is the caller's, or
    `wanted` lies in it, VaultOffline or InvalidSettings is raised instead.
    """
    for environment in registry.environments.values():
        try:
            answer = _read_environment(context, environment, read)
        except (VaultOffline, InvalidSettings) as error:
            if environment == place.environment or any(path.startswith(f"{environment.name}:") for path in wanted):
                raise
            context.reporter.warn(_passed_over(environment, error))
            continue
        yield environment, answer


def _read_environment(context: Context, environment: Environment, read: Callable[[Store, Settings], Answer]) -> Answer:
    def question(store: Store) -> Answer:
        warn_of_unreadable(context, store, environment)
        return read(store, context.settings)

    return context.read(question, vault=online_vault(context.settings, environment), before_write=True)


def warn_of_unreadable(context: Context, store: Store, environment: Environment) -> None:
    """Say so if an answer lacks some of an environment's claims."""
    from vaultkeeper.work.unknown_claims import unknown_claims

    unknown = {each.file for each in unknown_claims(store, context.settings)}
    if count := len(files_that_are_no_claims(store) | unknown):
        notes = f"{counted(count, 'note')} in Claims of the environment {environment.name}"
        context.reporter.warn(f"{notes} cannot be read as a claim. Only paths last known to be held are protected.")


def _passed_over(environment: Environment, error: ContinuumError) -> str:
    if isinstance(error, VaultOffline):
        return f"The environment {environment.name} is offline, so its claims were not checked."
    return f"The claims of the environment {environment.name} were not checked. {quoting.error_message(error)}"
