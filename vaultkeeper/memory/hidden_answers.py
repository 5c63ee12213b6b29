"""Telling a person how many conversations have hidden answers, and why. An agent must not learn even that."""

from vaultkeeper.environments.places import history_vault
from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.shown_notes import has_shown_notes, shown_notes
from vaultkeeper.memory.answer_purge import command_to_erase
from vaultkeeper.memory.inventory import read_inventory
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.retellings import withheld_among
from vaultkeeper.store.store import Store
from vaultkeeper.store.timeline import retired_records
from vaultkeeper.vault.answers import talk_of
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.references import id_key

_AFTER_A_HIDDEN_NOTE = "it had been shown a note that is now private or excluded. They come back when that note does."
_AFTER_A_PURGED_NOTE = "it had been shown a note that is now purged. To erase them: "
_WITHOUT_TRANSCRIPT = "no transcript says which notes it was shown. To have them searched: continuum import trust"


def why_answers_are_hidden(context: Context) -> list[str]:
    """Return a line for each cause, with the number of this project's conversations and what to do."""
    if context.settings.sees_as_agent or not has_shown_notes(context.settings.state):
        return []
    history = history_vault(context.settings, context.place())
    if not history:
        return []
    try:
        causes = context.read(lambda store: _talks_by_cause(context, store, history), Extent.OWN)
    except (CannotWrite, OSError):  # `recall` and `doctor` say that the record cannot be used
        return []
    return [
        f"The agent's answers in {counted(len(talks), 'conversation')} are hidden: {cause}"
        for cause, talks in causes.items()
        if talks
    ]


def _talks_by_cause(context: Context, store: Store, history: Vault) -> dict[str, set[str]]:
    kept = [talk_of(host, session) for host, session in read_inventory(history)]
    hidden = set(withheld_among(context.settings, store, kept))
    if not hidden:
        return {}
    with shown_notes(context.settings.state) as shown:
        unknown = hidden & shown.unknown_talks(history.identity)
        by_purge = {purge: hidden & talks for purge, talks in shown.awaiting_erasure(history.identity).items()}
    retired = {id_key(each.note.id): each.note.id for snapshot in store.snapshots for each in retired_records(snapshot)}
    causes = {_AFTER_A_HIDDEN_NOTE: hidden.difference(unknown, *by_purge.values()), _WITHOUT_TRANSCRIPT: unknown}
    for purge, talks in by_purge.items():
        cause = _AFTER_A_PURGED_NOTE + command_to_erase(retired.get(purge, "ID"))
        causes.setdefault(cause, set()).update(talks)
    return causes
