"""An agent's answer is a copy of any note that the agent had been shown, and is hidden for as long as that is."""

import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import history_vault
from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.hidden_notes import hidden_among, hidden_notes, notes_in_dot_folders
from vaultkeeper.index.shown_notes import ANY_NOTE, has_shown_notes, shown_notes
from vaultkeeper.index.skipped import unread_paths
from vaultkeeper.store.repeats import conversation_files, hidden_words, last_snapshot
from vaultkeeper.store.store import Store
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.audience import (
    Standing,
    names_of_orphans,
    standing_of_retelling,
)
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import decode

if TYPE_CHECKING:
    from vaultkeeper.index.hidden_words import HiddenWords


def withheld_among(settings: Settings, store: Store, talks: Collection[str]) -> dict[str, int]:
    """Return those of some talks that were shown a note that is hidden now; or all, if that cannot be told.

    Each comes with the number of its answers from before that.
    """
    history = history_vault(settings, store.place)
    if not talks or not history or not has_shown_notes(settings.state):
        return {}
    try:
        with hidden_words(settings, store, is_whole=False) as words:
            withheld = withheld_answers(
                settings, store, history, words, _hidden_conversations(settings, history, words)
            )
    except (sqlite3.Error, OSError, CannotWrite):
        return dict.fromkeys(talks, 0)
    return {talk: withheld[talk] for talk in talks if talk in withheld}


def _hidden_conversations(settings: Settings, history: Vault, words: "HiddenWords | None") -> set[Path]:
    """Return the notes of those that are hidden now, for a read that does not bring their index up to date."""
    if not history.root.is_dir():
        return set()
    with closing(last_snapshot(settings, history)) as snapshot:
        hidden = hidden_notes(snapshot, is_whole=False)
    if words:
        hidden.update(words.repeating(conversation_files(history)))
    return hidden


def withheld_answers(
    settings: Settings, store: Store, history: Vault, words: "HiddenWords | None", conversations: Collection[Path]
) -> dict[str, int]:
    """Return each talk that was shown a hidden note, with the number of its answers from before that.

    The `conversations` are hidden, though the ledger may not say so yet.
    The answers after a purged note are among the withheld only until a person has them erased.
    """
    if not has_shown_notes(settings.state):
        return {}
    from vaultkeeper.index.clues import sure_keys
    from vaultkeeper.vault.ledger import Ledger

    ledger = Ledger(settings)
    hidden, purged = ledger.ids_out_of_sight()
    remembered = ledger.read()
    for each in store.snapshots:
        if not each.vault.history:  # to delete a note is not to hide it, whatever that does to its copies
            hidden |= each.hidden_keys - names_of_orphans(remembered.get(each.vault.identity, ()), each.hidden_keys)
    hidden |= {key for file in conversations for key in sure_keys(file)}
    hidden -= purged
    with shown_notes(settings.state) as shown:
        hidden |= shown.unconfirmed()
        if words:
            hidden |= words.clues_among(shown.keys(history.identity))
        hidden |= _keys_hidden_otherwise(settings, store, shown.files(history.identity))
        if hidden or purged or (words and words.has_notes()):
            hidden.add(ANY_NOTE)
        withheld = shown.retelling(history.identity, hidden)
        shown.note_withheld(history.identity, withheld, time.time())
    return withheld


def _keys_hidden_otherwise(settings: Settings, store: Store, shown: list[Path]) -> set[str]:
    """Return the keys of the notes that cannot be read, and of the hidden files that `hidden_notes` may not have.

    Those are a vault's files of other kinds, and any in the sources, which most reads leave out.
    """
    from vaultkeeper.index.clues import sure_keys

    hidden = [each.vault.root / path for each in store.snapshots for path in unread_paths(each)]
    if attachments := [file for file in shown if not file.name.endswith(NOTE_ENDINGS)]:
        hidden += hidden_among(store.vault, attachments)
    if not all(file.is_relative_to(store.vault.folder) for file in shown):
        from vaultkeeper.store.sources import sources_and_checkout

        sources = sources_and_checkout(settings, store.place)
        hidden += [file for source in sources for file in hidden_among(source, shown)]
        hidden += [file for vault in (store.vault, *sources) for file in notes_in_dot_folders(vault, shown)]
    return {key for file in hidden for key in sure_keys(file)}


def standings_of_answers(history: Vault, paths: list[str], withheld: Mapping[str, int]) -> Iterator[Standing]:
    """Yield what withholds those answers in each note of their conversations."""
    if not withheld:
        return
    from vaultkeeper.vault.answers import first_in_each, part_ids
    from vaultkeeper.vault.elsewhere import content_of

    files = {ids.split_name(names.stem(path))[1]: history.root / path for path in paths}
    for talk, spared in withheld.items():
        parts = part_ids(talk, files)
        texts = [""]  # of a single part, the text does not matter
        if len(parts) > 1:
            texts = [decode(content_of(files[note_id]) or b"") for note_id in parts]
        for note_id, first in zip(parts, first_in_each(texts, spared), strict=False):
            yield standing_of_retelling(note_id, first)
