"""What a recall can start before its command line has been read."""

from collections.abc import Mapping
from contextlib import suppress

from vaultkeeper.config import read_settings
from vaultkeeper.environments import places
from vaultkeeper.errors import ContinuumError
from vaultkeeper.index.early_check import EarlyCheckCache
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.system.forked import can_gain_by_forking


def cache_for_working_folder(environ: Mapping[str, str]) -> Cache | None:
    """Start checking the vault that a command here most likely means. Call it before any thread has started.

    Returns None if there is none. What is wrong is left for the command to find and say.
    """
    if not can_gain_by_forking():
        return None
    with suppress(ContinuumError, OSError):
        settings = read_settings(environ, host=None)
        if environment := places.locate(settings, places.existing_folder(".")).environment:
            return EarlyCheckCache(settings, places.online_vault(settings, environment))
    return None
