"""A hidden claim goes on holding its paths. All that an agent is told is that a path which it has named is held."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import Claimed
from vaultkeeper.reporting import Silent
from vaultkeeper.store.context import Context
from vaultkeeper.store.hidden_claims import has_task_ended, hidden_claim_records
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault import quoting
from vaultkeeper.work.claim_overlaps import Overlap, all_claims, overlaps_among
from vaultkeeper.work.claim_views import Claim, as_claim

HOW_IT_ENDS = "The user can end it by setting `status: released` in its note, which `continuum status` names to them."


def read_hidden_claims(store: Store, settings: Settings) -> list[tuple[Claim, Record]]:
    """Return an environment's hidden claims that are in force."""
    claims = as_hidden_claims(store, settings, hidden_claim_records(store))
    return [(claim, record) for claim, record in claims if claim.active]


def as_hidden_claims(store: Store, settings: Settings, hidden: Iterable[Record]) -> list[tuple[Claim, Record]]:
    """Read hidden claims as `as_claim` does, but by their tasks' files, since those may be hidden too."""
    found = []
    for record in hidden:
        claim = as_claim(store, record, settings)
        if claim.active and has_task_ended(store, record):
            claim = replace(claim, status="released", mine=False)
        found.append((claim, record))
    return found


def hidden_overlaps(context: Context, place: Place, stored: list[str]) -> list[Overlap]:
    """Return the hidden claims that hold any of some stored paths, in every environment."""
    registry = load_registry(context.settings)
    claims = all_claims(replace(context, reporter=Silent()), registry, place, stored, read_hidden_claims)
    return overlaps_among(claims, registry, place, stored)


def refuse_hidden(overlaps: Iterable[Overlap], is_callers: Callable[[Record], bool]) -> None:
    """Raise Claimed if any of the hidden claims is another's."""
    for found in overlaps:
        if not is_callers(found.record):
            raise hidden_refusal(found.wanted[0])


def hidden_refusal(path: str, why_unread: str = "") -> Claimed:
    """Return the error for a path that the caller has named, and that another holds by a hidden claim."""
    remedy = HOW_IT_ENDS
    if why_unread:
        remedy = f"Continuum cannot check that claim now. {why_unread} `continuum status` has the details."
    return Claimed(f"{quoting.mark(path)} is held by a hidden claim.", remedy)
