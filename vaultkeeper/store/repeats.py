"""What was said is a copy of any note whose words it repeats, and is hidden for as long as that note is."""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place, history_vault
from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.hidden_notes import hidden_notes
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.store.store import Store
from vaultkeeper.system.files import make_private_folders
from vaultkeeper.vault.location import Vault

if TYPE_CHECKING:
    from vaultkeeper.index.hidden_words import HiddenWords
    from vaultkeeper.index.project_documents import ProjectDocuments


def repeating_hidden(settings: Settings, store: Store, texts: Sequence[str]) -> set[str]:
    """Return those of some texts that repeat a hidden note; or all, if that cannot be told."""
    if not texts:
        return set()
    try:
        with hidden_words(settings, store, is_whole=False) as words:
            return {text for text in texts if words and words.are_in(text)}
    except (sqlite3.Error, OSError):
        return set(texts)


def repeating_outputs(
    settings: Settings,
    store: Store,
    run_ids: Collection[str],
    output_of: Callable[[str], str],
    documents: "ProjectDocuments",
) -> set[str]:
    """Return those of some runs whose output repeats a hidden note; or all, if that cannot be told."""
    if not run_ids:
        return set()
    try:
        with hidden_words(settings, store, is_whole=False, documents=documents) as words:
            return words.repeating_outputs(run_ids, output_of, documents) if words else set()
    except (sqlite3.Error, OSError, InvalidInput):
        return set(run_ids)


def record_hidden(settings: Settings, store: Store, documents: "ProjectDocuments") -> None:
    """Take in what is hidden now, in case it is gone when a run's output is judged. That looks again.

    Raises InvalidInput if too much is excluded.
    """
    with suppress(sqlite3.Error, OSError), hidden_words(settings, store, is_whole=False, documents=documents):
        pass


@contextmanager
def recorded_words(settings: Settings, place: Place) -> "Iterator[HiddenWords | None]":
    """Yield the project's record as it was when a run's output was last judged, or None. Raises sqlite3.Error."""
    history = history_vault(settings, place)
    if not history or not _record_of(settings, history).exists():
        yield None
        return
    from vaultkeeper.index.hidden_words import HiddenWords

    with closing(sqlite3.connect(_record_of(settings, history))) as db, db:
        yield HiddenWords(db)


def any_repeats_hidden(settings: Settings, store: Store, history: Vault, paths: Collection[str]) -> bool:
    """Tell whether any of a conversation's notes repeats a hidden note, or that cannot be told."""
    try:
        with hidden_words(settings, store, is_whole=False) as words:
            repeating = words.repeating(conversation_files(history)) if words else []
    except (sqlite3.Error, OSError):
        return True
    return any(history.root / path in repeating for path in paths)


def conversation_files(history: Vault) -> list[Path]:
    """Return the notes of a project's conversations."""
    return list(history.root.glob("*/*.md"))


@contextmanager
def hidden_words(
    settings: Settings, store: Store, *, is_whole: bool, documents: "ProjectDocuments | None" = None
) -> "Iterator[HiddenWords | None]":
    """Yield the project's record, up to date, or None if no note has ever been hidden.

    It takes in the hidden notes of every source, whichever of them the `store` has, and all that is hidden among any
    `documents`.
    """
    history = history_vault(settings, store.place)
    if not history:
        yield None
        return
    snapshots = [each for each in store.snapshots if not each.vault.history]
    hidden = {file for each in snapshots for file in hidden_notes(each, is_whole=is_whole)}
    with ExitStack() as stack:
        for source in _sources_left_out(settings, store):
            snapshots.append(stack.enter_context(closing(last_snapshot(settings, source))))
            hidden |= hidden_notes(snapshots[-1], is_whole=False)
        hidden |= _copies_in_worktree(store.place, hidden)
        excluded: set[Path] = set()
        if documents:
            hidden |= documents.hidden()
            excluded = documents.out_of_sight() - hidden
        record = _record_of(settings, history)
        if not hidden and not excluded and not record.exists():
            yield None
            return
        from vaultkeeper.index.hidden_words import HiddenWords

        make_private_folders(settings.state, record.parent)
        with closing(sqlite3.connect(record)) as db, db:
            words = HiddenWords(db)
            words.follow(hidden, snapshots, documents.checkouts if documents else ())
            if documents:
                words.excluded.follow(excluded, documents)
            yield words


def _record_of(settings: Settings, history: Vault) -> Path:
    return settings.state / "hidden-words" / f"{history.identity}.sqlite"


def last_snapshot(settings: Settings, vault: Vault) -> Snapshot:
    """Open a vault's index as it was left, or an empty one. It may be behind the files."""
    folder = settings.cache / vault.cache_name
    return Snapshot.open(vault, folder) or Snapshot.empty(vault, folder)


def _sources_left_out(settings: Settings, store: Store) -> list[Vault]:
    """Return the project's sources that a read did not take in. For a git worktree, the main checkout is one."""
    from vaultkeeper.store.sources import searched_sources

    place = store.place
    sources = searched_sources(settings, place)
    if place.original:
        sources += searched_sources(settings, replace(place, checkout=place.original))
    taken = {each.vault.root for each in store.snapshots if each.vault.source}
    by_root = {source.root: source for source in reversed(sources)}
    return [source for root, source in by_root.items() if root not in taken and root.is_dir()]


def _copies_in_worktree(place: Place, hidden: set[Path]) -> set[Path]:
    """What is hidden in the main checkout is hidden in a worktree, whose copy may be from before that."""
    original = place.original
    if not original:
        return set()
    copies = (place.checkout / file.relative_to(original) for file in hidden if file.is_relative_to(original))
    return set(filter(Path.is_file, copies))
