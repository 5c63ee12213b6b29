"""Masking the links by which personal notes name the hidden notes of an environment's vault.

The personal index knows nothing of that vault, so the names that are hidden there reach it through the ledger.
"""

from collections.abc import Set

from vaultkeeper.errors import Busy
from vaultkeeper.index.audiences import decide_for, sight
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.vault.audience import Audience, standing_of_gone
from vaultkeeper.vault.ledger import Ledger, links_section


def record_hidden_targets(ledger: Ledger, personal: Snapshot, environment: Snapshot, linked: Set[str]) -> bool:
    """Record which of the `linked` names are hidden in the environment's vault. One that has gone stays as it was.

    Returns True if that has outdated the personal index.
    """
    sections = ledger.read()
    section = links_section(personal.vault.identity, environment.vault.identity)
    before = sections.get(section, frozenset())
    remembered = before | sections.get(environment.vault.identity, frozenset())
    audiences = decide_for(environment, sight(environment, ledger, set(), from_own=linked), remembered)
    hidden = audiences.keys_hidden_from(Audience.OWN_AGENTS) & linked
    after = frozenset(map(standing_of_gone, hidden))
    try:
        ledger.change(section, add=after - before, drop=before - after)
    except (OSError, Busy):  # a sandbox that allows no writes still gets the masks
        personal.hidden_keys |= hidden
        return False
    return after != before
