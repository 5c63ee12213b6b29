"""What was said is a copy of any note that it repeats, and an agent's answer of any that the agent had been shown.

Either is hidden for as long as that note is.
"""

import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import history_vault
from vaultkeeper.errors import Busy, CannotWrite
from vaultkeeper.index.hidden_notes import hidden_among, hidden_notes
from vaultkeeper.index.shown_notes import ANY_NOTE, has_shown_notes, shown_notes
from vaultkeeper.index.skipped import unread_paths
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.outdated_conversations import ConversationsOutdated
from vaultkeeper.store.store import Store
from vaultkeeper.system.files import make_private_folders
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.audience import (
    Standing,
    is_repeating,
    names_of_orphans,
    standing_of_repeating,
    standing_of_retelling,
)
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import decode

if TYPE_CHECKING:
    from vaultkeeper.index.hidden_words import HiddenWords


def hide_repeating_conversations(settings: Settings, store: Store, history: Vault) -> None:
    """Put the conversations and answers that copy a hidden note in the ledger. Raises ConversationsOutdated."""
    try:
        paths = store.snapshot_of(history).column("SELECT path FROM files")
        with _hidden_words(settings, store, is_whole=True) as words:
            repeating = words.repeating([history.root / path for path in paths]) if words else []
            withheld = _withheld(settings, store, history, words, repeating)
        from vaultkeeper.vault.ledger import Ledger

        ledger = Ledger(settings)
        now = {standing_of_repeating(history, file.relative_to(history.root).as_posix()) for file in repeating}
        now |= set(_standings_of_answers(history, paths, withheld))
        before = set(filter(is_repeating, ledger.read().get(history.identity, ())))
        ledger.change(history.identity, add=now - before, drop=before - now)
    except (sqlite3.Error, OSError, Busy, CannotWrite) as error:
        raise ConversationsOutdated(recorded=False) from error
    if now != before:
        raise ConversationsOutdated(recorded=True)


def repeating_hidden(settings: Settings, store: Store, texts: Sequence[str]) -> set[str]:
    """Return those of some texts that repeat a hidden note; or all, if that cannot be told."""
    if not texts:
        return set()
    try:
        with _hidden_words(settings, store, is_whole=False) as words:
            return {text for text in texts if words and words.are_in(text)}
    except (sqlite3.Error, OSError):
        return set(texts)


def withheld_among(settings: Settings, store: Store, talks: Collection[str]) -> dict[str, int]:
    """Return those of some talks that were shown a note that is hidden now; or all, if that cannot be told.

    Each comes with the number of its answers from before that.
    """
    history = history_vault(settings, store.place)
    if not talks or not history or not has_shown_notes(settings.state):
        return {}
    try:
        with _hidden_words(settings, store, is_whole=False) as words:
            withheld = _withheld(settings, store, history, words, _hidden_conversations(settings, history, words))
    except (sqlite3.Error, OSError, CannotWrite):
        return dict.fromkeys(talks, 0)
    return {talk: withheld[talk] for talk in talks if talk in withheld}


def any_repeats_hidden(settings: Settings, store: Store, history: Vault, paths: Collection[str]) -> bool:
    """Tell whether any of a conversation's notes repeats a hidden note, or that cannot be told."""
    try:
        with _hidden_words(settings, store, is_whole=False) as words:
            repeating = words.repeating(_conversation_files(history)) if words else []
    except (sqlite3.Error, OSError):
        return True
    return any(history.root / path in repeating for path in paths)


def _hidden_conversations(settings: Settings, history: Vault, words: "HiddenWords | None") -> set[Path]:
    """Return the notes of those that are hidden now, for a read that does not bring their index up to date."""
    if not history.root.is_dir():
        return set()
    folder = settings.cache / history.cache_name
    with closing(Snapshot.open(history, folder) or Snapshot.empty(history, folder)) as snapshot:
        hidden = hidden_notes(snapshot, is_whole=False)
    if words:
        hidden.update(words.repeating(_conversation_files(history)))
    return hidden


def _conversation_files(history: Vault) -> list[Path]:
    return list(history.root.glob("*/*.md"))


def _withheld(
    settings: Settings, store: Store, history: Vault, words: "HiddenWords | None", conversations: Collection[Path]
) -> dict[str, int]:
    """The `conversations` are hidden, though the ledger may not say so yet.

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

    Those are a vault's PDFs and canvases, and any in the sources, which most reads leave out.
    """
    from vaultkeeper.index.clues import sure_keys

    hidden = [each.vault.root / path for each in store.snapshots for path in unread_paths(each)]
    if attachments := [file for file in shown if not file.name.endswith(NOTE_ENDINGS)]:
        hidden += hidden_among(store.vault, attachments)
    if not all(file.is_relative_to(store.vault.folder) for file in shown):
        from vaultkeeper.store.sources import searched_sources

        hidden += [file for source in searched_sources(settings, store.place) for file in hidden_among(source, shown)]
    return {key for file in hidden for key in sure_keys(file)}


def _standings_of_answers(history: Vault, paths: list[str], withheld: Mapping[str, int]) -> Iterator[Standing]:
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


@contextmanager
def _hidden_words(settings: Settings, store: Store, *, is_whole: bool) -> "Iterator[HiddenWords | None]":
    """Yield the project's record, up to date, or None if no note has ever been hidden."""
    history = history_vault(settings, store.place)
    if not history:
        yield None
        return
    snapshots = [each for each in store.snapshots if not each.vault.history]
    hidden = {file for each in snapshots for file in hidden_notes(each, is_whole=is_whole)}
    record = settings.state / "hidden-words" / f"{history.identity}.sqlite"
    if not hidden and not record.exists():
        yield None
        return
    from vaultkeeper.index.hidden_words import HiddenWords

    make_private_folders(settings.state, record.parent)
    with closing(sqlite3.connect(record)) as db, db:
        words = HiddenWords(db)
        words.follow(hidden, snapshots)
        yield words
