"""The tasks that the reader may not see, read from their files. They serve only to tell what they hold up."""

import json
from collections.abc import Iterable
from pathlib import Path

from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.store import Store
from vaultkeeper.store.tasks import Card
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.note import RECORD_KINDS, NoteType
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.task_header import read_task_header

_NO_DOCUMENT = -1


def hidden_cards(store: Store, seen: Iterable[Card]) -> list[Card]:
    """Return the private, personal and excluded tasks that are neither among those `seen` nor copies of them."""
    snapshot = store.snapshot_of(store.vault)
    statement = "SELECT path FROM standings WHERE audience IS NOT NULL AND own"
    indexed = kept_answer([snapshot], statement, lambda: cards_on_disk(store.vault, snapshot.column(statement)))
    found = [*indexed, *cards_on_disk(store.vault, _excluded_paths(snapshot))]
    if not found:
        return []
    seen_ids = {card.id for card in seen}
    return [card for card in found if card.id not in seen_ids]


def cards_on_disk(vault: Vault, paths: Iterable[str]) -> list[Card]:
    """Return the tasks among some files, with no masks. Nothing of them may be shown."""
    cards = []
    for path in paths:
        try:
            content = read_file(vault.root / path)
        except (FileNotFoundError, Unreadable):
            continue
        if "task" not in path.lower() and b"task" not in content.data.lower():  # as its folder, or as its type
            continue
        from vaultkeeper.vault.parsing import parse_note

        parsed = parse_note(vault, path, content.data)
        note = parsed.note
        if note.type is NoteType.TASK:
            header = read_task_header(parsed.header.properties)
            status = note.status or "open"
            about = (note.id, note.title, path, status, note.project, note.created, content.modified)
            cards.append(Card(_NO_DOCUMENT, *about, *header))
    return cards


def _excluded_paths(snapshot: Snapshot) -> list[str]:
    """Return the unindexed notes that are under `Tasks/`, or are linked to and elsewhere in the environment folder."""
    vault = snapshot.vault
    tasks = f"{vault.own or ''}{RECORD_KINDS[NoteType.TASK].folder}"
    statement = "SELECT prefix, names FROM folders WHERE prefix >= ? AND prefix < ?"
    folders = snapshot.db.execute(statement, (f"{tasks}/", f"{tasks}0"))
    paths = {prefix + name for prefix, names in folders for name in json.loads(names)}
    for file in map(Path, snapshot.column("SELECT file FROM watched WHERE standing IS NOT NULL")):
        if file.is_relative_to(vault.folder):
            paths.add(file.relative_to(vault.root).as_posix())
    return sorted(path for path in paths if path.lower().endswith(".md") and not has_dot_name(path))
