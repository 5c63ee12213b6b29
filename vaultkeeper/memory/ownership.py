"""The memories that are about a person, not about the project, and whose they are."""

from collections.abc import Mapping

from vaultkeeper.config import Settings
from vaultkeeper.environments.owners import other_user, owner_in
from vaultkeeper.vault.note import Category, Scope
from vaultkeeper.vault.projects import belongs

ABOUT_A_PERSON = (Category.PREFERENCE, Category.FEEDBACK, Category.PROFILE, Category.MOMENT)
"""The categories that are personal unless a scope is given."""


def teammate_described(
    settings: Settings, category: str | None, scope: str | None, properties: Mapping[str, list[str]]
) -> str | None:
    """Return the teammate whose shared preference, feedback, profile or moment a memory is, if it is one."""
    if category not in ABOUT_A_PERSON or scope == Scope.PERSONAL:
        return None
    return other_user(owner_in(properties), settings)


def was_said_elsewhere(scope: str | None, said_in: str | None, project: str | None) -> bool:
    """Tell whether a memory is a personal one from another project. It counts here too, but after those said here."""
    return scope == Scope.PERSONAL and not belongs(said_in, project)
