"""The memory as a hook sees it."""

import os
from dataclasses import replace
from pathlib import Path

from vaultkeeper.config import load_settings
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.memory.reach import Reach
from vaultkeeper.reporting import Silent


def reach_for(host: str, folder: str) -> Reach:
    """Return the reach of a host's agent that works in `folder`."""
    settings = replace(load_settings(os.environ), host=host, agent=os.environ.get("CONTINUUM_AGENT") or host)
    return Reach(settings, Path(folder).resolve(), False, Silent(), Cache(settings))
