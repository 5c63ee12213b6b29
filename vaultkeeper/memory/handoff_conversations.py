"""Which conversation each automatic handoff came from. Handoffs are synced, so this is kept apart, on this machine."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.memory.inventory import Imported, imports_vault, is_hidden_import, read_inventory
from vaultkeeper.store.context import Context
from vaultkeeper.system.files import write_atomically, writing_to
from vaultkeeper.vault.location import Vault

_FILE = ".handoffs.json"
_MOST_KEPT = 50


class Origin(NamedTuple):
    """A conversation, and when the session began that left the handoff."""

    host: str
    id: str
    began: float


def note_origin(context: Context, handoff: str, origin: Origin) -> None:
    """Record where the handoff, or the run, of an id came from."""
    vault = imports_vault(context, set_up=False)
    if not vault:
        return
    with context.writer.locked(), writing_to(context.settings.state):
        latest = [*_origins(vault).items(), (handoff, origin)][-_MOST_KEPT:]
        write_atomically(vault.root / _FILE, json.dumps(dict(latest)).encode())


def pass_origin(context: Context, run: str, handoff: str) -> None:
    """Give a run's handoff the conversation that the hooks have recorded under the run's id, if they have."""
    vault = imports_vault(context, set_up=False)
    if vault and (origin := _origins(vault).get(run)):
        note_origin(context, handoff, origin)


def conversation_behind(settings: Settings, vault: Vault, handoff: str) -> Imported | None:
    """Return the conversation of a handoff, unless it is hidden, or may speak of something that has been purged."""
    origin = _origins(vault).get(handoff)
    if not origin:
        return None
    mark = _purge_mark(settings)
    if mark.exists() and mark.stat().st_mtime >= origin.began:
        return None
    conversation = read_inventory(vault).get((origin.host, origin.id))
    if not conversation or is_hidden_import(vault, conversation):
        return None
    return conversation


def note_purge(settings: Settings) -> None:
    """Record that something was purged just now. Its text is gone, so any session so far may have repeated it."""
    _purge_mark(settings).touch()


def _purge_mark(settings: Settings) -> Path:
    return settings.state / "last-purge"


def _origins(vault: Vault) -> dict[str, Origin]:
    with suppress(OSError, ValueError):
        return {handoff: Origin(*row) for handoff, row in json.loads((vault.root / _FILE).read_bytes()).items()}
    return {}
