"""What an agent is told of the name of a synced file."""

from collections.abc import Set

from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.readable import A_HIDDEN_NOTE
from vaultkeeper.vault.references import name_keys, place_key
from vaultkeeper.vault.secrets import masked


def name_for_agents(vault: Vault, exclusions: Exclusions, hidden: Set[str], path: str) -> str:
    """Return a path in the environment folder, or a stand-in if it is excluded or has one of the `hidden` keys."""
    keys = {place_key(vault, f"{vault.own}{path}"), *name_keys(path)}
    if exclusions.cover(f"{vault.own}{path}") or keys & hidden:
        return A_HIDDEN_NOTE
    return masked(path)
