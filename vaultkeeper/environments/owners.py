"""Which user a record belongs to."""

from collections.abc import Mapping

from vaultkeeper.config import Settings
from vaultkeeper.vault.text import caseless


def owner_in(properties: Mapping[str, list[str]]) -> str | None:
    """Return the user whose record this is: the one for whom an agent wrote it, or else its author."""
    return next(iter(properties.get("user") or properties.get("author") or ()), None)


def other_user(owner: str | None, settings: Settings) -> str | None:
    """Return an owner who is not this user. A record that names nobody is taken for this user's."""
    if owner and caseless(owner) != caseless(settings.user):
        return owner
    return None
