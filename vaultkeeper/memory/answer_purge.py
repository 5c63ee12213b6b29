"""What a purge does to the answers of agents that were shown the note.

They may say much else, so a purge only hides them, until a person on this machine asks to have them erased.
"""

import time
from collections.abc import Collection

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


def talks_at_stake(context: Context, purge: Purge) -> list[str]:
    """Return the conversations and runs whose answers a purge hides, or with consent erases."""
    with shown_notes(context.settings.state) as shown:
        return shown.at_stake(purge)


def record_purge(context: Context, purge: Purge, note_id: str, *, is_confirmed: bool) -> dict[str, int]:
    """Return the talks that are to lose answers, by this purge or any other, each with how many it keeps.

    `note_id` is that of a tombstone which it leaves.
    """
    with shown_notes(context.settings.state) as shown:
        talks = shown.at_stake(purge)
        shown.note_purge(purge, time.time(), is_confirmed=is_confirmed)
        erased = shown.erased()
    if talks and is_confirmed:
        context.reporter.warn(f"The agent's later answers in {_described(talks)} are erased too. Your prompts stay.")
    elif talks:
        context.reporter.warn(
            f"A purged note reached an agent in {_described(talks)}, so all that it said there afterwards is hidden, "
            f"on whatever topic. A person can erase that too: {command_to_erase(note_id)}"
        )
    return erased


def command_to_erase(note_id: str) -> str:
    """Return the command that erases the answers which the purge of a note has hidden."""
    return f"continuum forget {note_id} --purge --erase-answers"


def _described(talks: list[str]) -> str:
    """A conversation goes by its host and its session, with a space between, and a run by its id."""
    conversations = sum(" " in talk for talk in talks)
    counts = {"conversation": conversations, "run": len(talks) - conversations}
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)
