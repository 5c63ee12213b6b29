"""Showing a note, which is what counts as using a memory."""

from dataclasses import replace

from vaultkeeper.errors import OnlyForPeople
from vaultkeeper.search.embeds import with_embeds
from vaultkeeper.search.note_view import ShownNote, show
from vaultkeeper.store.context import Context
from vaultkeeper.store.listed_files import without_hidden_files
from vaultkeeper.store.store import Store
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.properties import key_form, texts_in


def show_and_use(context: Context, reference: str, *, reveal: bool) -> ShownNote:
    """Read a note and what it embeds. A memory's age starts again, and if it is stale, the reader is told.

    Raises OnlyForPeople if an agent asks to `reveal` what is masked.
    """
    if reveal and context.settings.sees_as_agent:
        raise OnlyForPeople("What is masked is not revealed to an agent.", "Ask the user for what you need.")

    def read(store: Store) -> ShownNote:
        named = store.look_up(reference)
        shown = with_embeds(store.snapshots, named, show(named, reveal=reveal), context.reporter)
        if reveal:
            return shown
        return _without_hidden_files(context, shown)

    shown = context.read_named(read)
    if shown.type is not NoteType.KNOWLEDGE:
        return shown
    from vaultkeeper.vault.uses import record_use

    record_use(context.settings, shown.id)
    properties = {key_form(key): list(texts_in(value)) for key, value in shown.properties.items()}
    if "files" in properties:
        from vaultkeeper.memory.code_refs import Code

        if why := Code(context.settings, context.place()).why_stale(shown, properties):
            context.reporter.warn(f"{shown.id} is stale: {why}.")
    return shown


def _without_hidden_files(context: Context, shown: ShownNote) -> ShownNote:
    """Mask those that the note lists, and those of any note that it embeds."""
    embeds = tuple(replace(embed, note=_without_hidden_files(context, embed.note)) for embed in shown.embeds)
    body = without_hidden_files(context.settings, context.place(), shown, shown.body)
    return replace(shown, body=body, embeds=embeds)
