"""Keeping hidden what the agent of a workflow or a lane has moved or copied from hidden files."""

from collections.abc import Sequence
from pathlib import Path

from vaultkeeper.environments.changed_files import ChangedFiles
from vaultkeeper.memory.renamed_exclusions import tell_of_agents_copies
from vaultkeeper.store.context import Context
from vaultkeeper.vault.place_copies import AgentCopy


def keep_copies_hidden(context: Context, files: ChangedFiles, copies: Sequence[AgentCopy], checkout: Path) -> None:
    """Exclude some of the files that a change has `exposed` in a checkout, and tell a person."""
    if not copies:
        return
    environment = context.place().environment
    excluded = files.keep_hidden(copies, checkout, environment.vault if environment else None)
    tell_of_agents_copies(context, checkout, excluded)
