"""Keeping commands out of the paths of claims that cannot be read now, by the same record as the edit hook."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import Claimed
from vaultkeeper.reporting import Silent
from vaultkeeper.store.claim_table import ListedClaim, stored_table
from vaultkeeper.store.context import Context
from vaultkeeper.store.damaged_claims import is_damaged
from vaultkeeper.vault import quoting
from vaultkeeper.work.claim_overlaps import spellings_by_path
from vaultkeeper.work.claim_spellings import touched_path, unsealed
from vaultkeeper.work.claim_tabling import read_and_table
from vaultkeeper.work.hidden_claims import hidden_refusal
from vaultkeeper.work.last_known_claims import last_known_claims

_REMEDY = (
    "Do other work, and tell the user; `continuum status` has the details. "
    "It cannot be taken over until it can be read."
)


def refuse_last_known(
    context: Context, place: Place, stored: list[str], is_callers: Callable[[Actor, str], bool]
) -> None:
    """Raise Claimed if another was last known to hold one of some stored paths, by a claim that cannot be read.

    `is_callers` is given a claim's holder and its id.
    """
    table = stored_table(str(context.settings.home))
    if table is None:
        return
    wanted = spellings_by_path(load_registry(context.settings), place, stored)

    def paths_held_by(listed: Any) -> list[str]:
        claim = ListedClaim(listed)
        held = [path for path, names in wanted.items() if touched_path(claim, [names])]
        if held and is_callers(_holder_of(claim, context.settings, place), claim.id or ""):
            return []
        return held

    if not any(map(paths_held_by, last_known_claims(table))):  # which mostly spares a second reading of the claims
        return
    for listed in read_and_table(replace(context, reporter=Silent()), place, stored).last_known:
        if held := paths_held_by(listed):
            if listed["is_hidden"]:
                raise hidden_refusal(held[0], listed["why"])
            known = (
                f"{quoting.mark(held[0])} was last known to be claimed ({quoting.mark(listed['id'] or 'by another')})."
            )
            raise Claimed(f"{known} Continuum cannot check that claim now. {listed['why']}", _REMEDY)


def _holder_of(claim: ListedClaim, settings: Settings, place: Place) -> Actor:
    if not claim.is_hidden:
        return Actor(**claim.holder)
    return Actor(**unsealed(claim.holder, [settings.user, settings.acting, place.machine, place.workspace]))


def damaged_hidden_claims(settings: Settings, folder: Path) -> list[Path]:
    """Return the notes of an environment's hidden claims that hold by what was last known. Only for a person."""
    table = stored_table(str(settings.home))
    if table is None:
        return []
    files = {claim["files"][0] for claim in last_known_claims(table) if claim["is_hidden"]}
    return sorted(Path(file) for file in files if Path(file).is_relative_to(folder) and is_damaged(file))
