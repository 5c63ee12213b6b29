"""What a purge does to the answers of agents that were shown the note.

They may say much else, so only a person on this machine has them erased. An agent's purge or a teammate's hides them.
"""

import time
from collections.abc import Collection

from vaultkeeper.errors import NeedsConfirmation
from vaultkeeper.index.clues import sure_keys
from vaultkeeper.index.shown_notes import Purge, shown_notes
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.references import id_key


def purge_of(context: Context, vault: Vault, notes: Collection[Note]) -> Purge:
    """Return how some notes are known in the record of what was shown. Their previous versions must still be there."""
    ids = {note.id for note in notes}
    files = {vault.root / note.path for note in notes}
    files |= {vault.root / past.path for past in context.writer.versions.all(vault) if past.id in ids}
    return Purge(set(map(id_key, ids)), {key for file in files for key in sure_keys(file)}, files)


def announce_erasure(context: Context, purge: Purge, *, ask_first: bool) -> None:
    """Tell a person which answers are about to go. With `ask_first`, raise NeedsConfirmation instead."""
    with shown_notes(context.settings.state) as shown:
        talks = shown.at_stake(purge)
    if not talks:
        return
    message = (
        f"This reached an agent in {_described(talks)}, itself or through an earlier answer. "
        "The purge also erases all that the agent said there afterwards. Your prompts stay."
    )
    if ask_first:
        raise NeedsConfirmation(message, "Nothing was purged. Without a purge, `forget` keeps those answers.")
    context.reporter.warn(message)


def record_purge(context: Context, purge: Purge, note_id: str, *, is_confirmed: bool) -> dict[str, int]:
    """Return the talks that are to lose answers, by this purge or any other, each with how many it keeps.

    `note_id` is that of a tombstone which it leaves.
    """
    with shown_notes(context.settings.state) as shown:
        shown.note_purge(purge, time.time(), is_confirmed=is_confirmed)
        hidden, erased = shown.at_stake(purge), shown.erased()
    if hidden:
        context.reporter.warn(
            f"A purged note reached an agent in {_described(hidden)}, so what it said there afterwards is hidden. "
            f"A person can erase that too: continuum forget {note_id} --purge"
        )
    return erased


def _described(talks: list[str]) -> str:
    """A conversation goes by its host and its session, with a space between, and a run by its id."""
    conversations = sum(" " in talk for talk in talks)
    counts = {"conversation": conversations, "run": len(talks) - conversations}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)
