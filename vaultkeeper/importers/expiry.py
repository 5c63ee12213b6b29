"""Deleting the captured conversations that are too old, or too many."""

from datetime import datetime, timedelta

from vaultkeeper.config import CAPTURE_DAYS, CAPTURE_MEGABYTES
from vaultkeeper.memory.inventory import Imported, drop_records, imports_vault, is_hidden_import, read_inventory
from vaultkeeper.memory.provenance import expire_talks
from vaultkeeper.store.context import Context
from vaultkeeper.vault.answers import talk_of
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.references import PURGED

_WAIT_SECONDS = 1


def drop_old_conversations(context: Context) -> None:
    """Bring a project's captured conversations within their age and size, oldest first. Raises Busy and OSError.

    What was imported by hand stays. So does what is hidden or purged, which would otherwise be captured anew.
    """
    vault = imports_vault(context, set_up=False)
    if not vault or not _beyond_bounds(vault):
        return
    with context.writer.locked(longest=_WAIT_SECONDS):
        old = _beyond_bounds(vault)
        for conversation in old:
            for path in conversation.marks:
                (vault.root / path).unlink(missing_ok=True)
        drop_records(context, vault, old)
        expire_talks(context, [talk_of(each.kind, each.id) for each in old])


def _beyond_bounds(vault: Vault) -> list[Imported]:
    captured = [each for each in read_inventory(vault).values() if each.captured and each.title != PURGED]
    oldest = datetime.now().astimezone() - timedelta(days=CAPTURE_DAYS)
    room = CAPTURE_MEGABYTES * 1_000_000
    beyond = []
    for conversation in sorted(captured, key=_last_turn, reverse=True):
        files = [vault.root / path for path in conversation.marks]
        room -= sum(file.stat().st_size for file in files if file.is_file())
        if (room < 0 or _last_turn(conversation) < oldest) and not is_hidden_import(vault, conversation):
            beyond.append(conversation)
    return beyond


def _last_turn(conversation: Imported) -> datetime:
    return datetime.fromisoformat(conversation.when)
