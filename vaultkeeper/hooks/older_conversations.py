"""Having older conversations follow hidden notes. Transcripts are long, so they are read in a process of its own."""

import sys
from contextlib import suppress

from vaultkeeper.errors import Busy
from vaultkeeper.hooks.context import context_for
from vaultkeeper.importers.unrecorded import record_conversations, unrecorded_conversations
from vaultkeeper.store.context import Context


def start_recording(context: Context, host: str) -> None:
    """Start that process, if there is work for it. It ends once that is done."""
    if unrecorded_conversations(context):
        from vaultkeeper.system.background import start_module

        start_module(__name__, host, str(context.start))


def _record(host: str, folder: str) -> None:
    from vaultkeeper.system.locks import locked

    context = context_for(host, folder)
    with suppress(Busy), locked(context.settings.state / "older-conversations.lock", patience=0, longest=0):
        record_conversations(context)


if __name__ == "__main__":
    _record(*sys.argv[1:])
