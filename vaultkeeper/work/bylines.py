"""Naming whoever wrote or holds a record, so that a teammate's agent cannot pass for the reader's own."""

from vaultkeeper.config import Settings
from vaultkeeper.environments.owners import other_user
from vaultkeeper.hosts.registry import HOST_NAMES
from vaultkeeper.vault import quoting
from vaultkeeper.vault.text import caseless

_NAME_BYTES = 80


def byline(agent: str | None, user: str | None, settings: Settings) -> str:
    """Return `codex` for one of the reader's own agents, `bob's codex` for a teammate's, and `bob` for a person."""
    name = _name(agent or user or "someone")
    teammate = other_user(user, settings)
    if not teammate or not agent or caseless(teammate) == caseless(agent):
        return name
    return f"{_name(teammate)}'s {name}"


def assignee_byline(assignee: str, user: str | None, settings: Settings) -> str:
    """Like `byline`, but an assignee that is no host may be a person, and so is not called a teammate's own."""
    if caseless(assignee) in HOST_NAMES:
        return byline(assignee, user, settings)
    teammate = other_user(user, settings)
    if not teammate or not other_user(assignee, settings) or caseless(teammate) == caseless(assignee):
        return _name(assignee)
    return f"{_name(assignee)} (from {_name(teammate)})"


def _name(text: str) -> str:
    return quoting.mark(quoting.short_line(text, _NAME_BYTES))
