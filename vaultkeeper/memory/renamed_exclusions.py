"""Telling a person what is excluded only by a name that it had. No ignore file shows that, so they could wonder."""

from vaultkeeper.environments.places import environment_vault
from vaultkeeper.store.context import Context
from vaultkeeper.vault.exclusions import excluded_by_move
from vaultkeeper.vault.renamed_files import excluded_by_rename


def why_renamed_are_hidden(context: Context) -> list[str]:
    """Return a line for each such file or folder of the project's vault, or for an agent none."""
    environment = context.place().environment
    if context.settings.agent or not environment:
        return []
    vault = environment_vault(context.settings, environment)
    by_git = [file.relative_to(environment.vault).as_posix() for file in excluded_by_rename(vault)]
    return [
        f"{path} stays excluded on this machine, as it was before it was renamed. "
        f"In the vault's .continuumignore, `/{path}` says so for every machine, and `!/{path}` shows it."
        for path in sorted({*by_git, *excluded_by_move(vault)})
    ]
