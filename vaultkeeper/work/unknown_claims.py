"""The damaged claims of which the table has no earlier version, so that nothing says what they held."""

import os
import time
from typing import Any

from vaultkeeper.config import Settings
from vaultkeeper.store.claim_table import stored_table
from vaultkeeper.store.damaged_claims import DamagedClaim, damaged_claims
from vaultkeeper.store.store import Store
from vaultkeeper.work.last_known_claims import last_known_claims

_SECONDS_FOR_A_BLANK_NOTE = 3600


def unknown_claims(store: Store, settings: Settings) -> list[DamagedClaim]:
    """Return those of an environment."""
    damaged = damaged_claims(store)
    if not damaged:
        return []
    return unknown_among(damaged, stored_table(str(settings.home)))


def unknown_among(damaged: list[DamagedClaim], table: Any) -> list[DamagedClaim]:
    """Return those of some damaged claims that a stored table lacks, or has only as they are now."""
    if table is None:
        return damaged
    hashes: dict[str, set[str]] = {}
    for claim in last_known_claims(table):
        hashes.setdefault(claim["files"][0], set()).add(claim["hash"])
    return [each for each in damaged if hashes.get(each.file, set()) <= {each.hash}]


def stops_a_first_edit(claim: DamagedClaim) -> bool:
    """A blank note that a person has made and left must not stop every session from then on."""
    if not claim.may_be_new:
        return True
    try:
        return abs(time.time() - os.stat(claim.file).st_mtime) < _SECONDS_FOR_A_BLANK_NOTE
    except OSError:
        return False
