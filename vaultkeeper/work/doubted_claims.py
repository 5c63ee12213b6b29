"""Acting under a claim that may be the caller's or a neighbour's, where the host does not say which of them calls.

Only the agent knows. So it is stopped and told, and by making the same call again it says that the claim is its own.
"""

import time
from contextlib import suppress

from vaultkeeper.config import Settings
from vaultkeeper.vault.text import content_hash

_KEPT_SECONDS = 600


def is_repeated(settings: Settings, claim_id: str, call: str) -> bool:
    """Tell whether a call under a claim was stopped in the last minutes, and note that it is now."""
    folder = settings.state / "stopped-calls"
    mark = folder / content_hash(ascii((settings.conversation, claim_id, call)).encode())
    for earlier in folder.glob("*"):
        with suppress(OSError):  # another caller may have been quicker
            if earlier.stat().st_mtime < time.time() - _KEPT_SECONDS:
                earlier.unlink()
    if mark.exists():
        return True
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        mark.touch()
    return False
