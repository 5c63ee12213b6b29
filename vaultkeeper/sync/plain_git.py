"""What Continuum does when the user runs git itself in a folder that it syncs."""

from vaultkeeper.environments import places
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.store.context import Context
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.excluded_arrivals import follow_plain_git
from vaultkeeper.sync.namesakes import tell_from_namesakes
from vaultkeeper.vault.location import Vault, state_folder


def after_pull(context: Context) -> None:
    """Follow a pull in the repository where its hook runs. Raises NeedsConfirmation as `tell_from_namesakes` does."""
    if not state_folder(context.start).is_dir():
        return
    follow_plain_git(context, Clone(context.settings, Vault(context.start, "", "")))
    for environment in load_registry(context.settings).environments.values():
        if environment.folder == context.start:
            clone = Clone(context.settings, places.environment_vault(context.settings, environment))
            tell_from_namesakes(context, clone, clone.git.commit_at("@{upstream}"))
