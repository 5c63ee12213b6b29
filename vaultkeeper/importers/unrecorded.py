"""Conversations that were kept with no record of what the agent was shown, as version 0.2.0 imported them."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import InvalidInput, NotFound, OnlyForPeople
from vaultkeeper.hosts.registry import HOST_NAMES
from vaultkeeper.memory import provenance
from vaultkeeper.memory.inventory import Imported, imports_vault, read_inventory
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.vault.answers import talk_of

if TYPE_CHECKING:
    from vaultkeeper.hosts.transcripts import Conversation


def unrecorded_conversations(context: Context) -> list[Imported]:
    """Return those of the project. Raises CannotWrite and OSError."""
    kept = _by_talk(context)
    return [kept[talk] for talk in provenance.not_on_record(context, kept)]


def record_conversations(context: Context) -> None:
    """Put each on record: by its transcript or, with none to read, as shown any note. Raises CannotWrite, OSError."""
    by_source = defaultdict(list)
    for each in unrecorded_conversations(context):
        by_source[each.kind, each.source].append(each)
    for number, ((host, source), kept) in enumerate(by_source.items(), 1):
        _record_from(context, host, source, kept)
        context.reporter.progress("Reading transcripts", number, len(by_source))


def record_late(context: Context, kept: Imported, conversation: "Conversation") -> None:
    """Record what one was shown, and erase the answers that a purge meanwhile could not know of."""
    from vaultkeeper.importers.conversation_notes import ids_of
    from vaultkeeper.importers.conversations import read_conversation
    from vaultkeeper.index.erasure import erase_from_cache
    from vaultkeeper.memory.conversation_purge import erase_from_conversations
    from vaultkeeper.memory.purged_words import PurgedWords

    talk = talk_of(kept.kind, kept.id)
    _, showings = read_conversation(conversation)
    provenance.record_showings(context, talk, showings)
    provenance.record_as_unknown(context, talk, ids_of(kept.marks))  # until the erasure is done
    erased = provenance.erased_talks(context)
    if talk in erased:
        with context.writer.locked():
            changed = erase_from_conversations(context, PurgedWords(context.settings), erased)
            erase_from_cache(context.settings.cache, changed, set())
    provenance.drop_unknown(context, [talk])


def unknown_notice(context: Context) -> str | None:
    """Return what a person should know of the conversations that count as shown any note, if there are any."""
    unknown = _unknown_by_talk(context)
    if not unknown:
        return None
    return (
        f"No transcript says which notes the agent was shown in {counted(len(unknown), 'earlier conversation')}, "
        "so the answers there are hidden while any note is. To have them searched: continuum import trust"
    )


def trust_conversations(context: Context) -> list[Imported]:
    """Have those that count as shown any note be hidden only with a note that they repeat. Returns them."""
    if context.settings.agent:
        raise OnlyForPeople("Only a person can trust a conversation.", "Ask the user to run: continuum import trust")
    record_conversations(context)
    unknown = _unknown_by_talk(context)
    if unknown:
        provenance.drop_unknown(context, unknown.keys())
    return list(unknown.values())


def _unknown_by_talk(context: Context) -> dict[str, Imported]:
    talks = provenance.unknown_talks(context)
    return {talk: each for talk, each in _by_talk(context).items() if talk in talks}


def _by_talk(context: Context) -> dict[str, Imported]:
    inventory = read_inventory(imports_vault(context, set_up=False))
    return {talk_of(each.kind, each.id): each for each in inventory.values() if each.kind in HOST_NAMES and each.marks}


def _record_from(context: Context, host: str, source: str, kept: list[Imported]) -> None:
    from vaultkeeper.importers import histories
    from vaultkeeper.importers.conversation_notes import ids_of

    unread = {each.id: each for each in kept}
    if source and host in histories.HOSTS:
        with suppress(OSError, InvalidInput, NotFound):  # an import of it can make up for this
            for conversation in histories.conversations(host, Path(source), context.reporter):
                if conversation.id in unread:
                    record_late(context, unread[conversation.id], conversation)
                    del unread[conversation.id]
    for each in unread.values():
        provenance.record_as_unknown(context, talk_of(each.kind, each.id), ids_of(each.marks))
