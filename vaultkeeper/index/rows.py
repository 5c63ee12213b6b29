"""Putting a file's facts into the sidecar, and taking them out again."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from vaultkeeper.index.documents import note_names
from vaultkeeper.index.sidecar import NOTE_TABLES
from vaultkeeper.index.words import unaccented, words
from vaultkeeper.vault import names
from vaultkeeper.vault.note import NoteType, Problem
from vaultkeeper.vault.parsing import ParsedNote
from vaultkeeper.vault.properties import value_form
from vaultkeeper.vault.text import caseless, fingerprint


def put_file(
    db: sqlite3.Connection, path: str, stamp: int | None, hash_: str | None, problem: Problem | None, *, skipped: bool
) -> None:
    """Record that a file was looked at, whether or not it is searched."""
    row = (path, stamp, hash_, skipped, *(problem or (None, None)))
    db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", row)


def put_note(db: sqlite3.Connection, doc: int, parsed: ParsedNote, modified: float) -> None:
    """Record a note with its properties, tags, titles and links."""
    note = parsed.note
    row = (
        *(doc, note.path, note.id, note.title, note.type.value, note.hash, json.dumps(note.tags), note.category),
        *(note.scope and note.scope.value, note.project, note.status, note.created, note.conflict),
        *(names.conflict_original(note.path), modified, parsed.header.lines, parsed.scaffold, parsed.live),
        caseless(names.stem(note.path)),
        fingerprint(parsed.body) if note.type is NoteType.KNOWLEDGE else None,
    )
    db.execute(f"INSERT INTO notes VALUES ({', '.join('?' * len(row))})", row)
    values = parsed.header.properties.texts.items()
    _insert(db, "properties", [(doc, key, value_form(key, text)) for key, texts in values for text in texts])
    _insert(db, "tags", [(doc, caseless(tag)) for tag in note.tags])
    _insert(db, "titles", [(doc, caseless(title)) for title in note_names(parsed)])
    links = [(doc, position, names.link_key(link.target), *link) for position, link in enumerate(parsed.links)]
    _insert(db, "links", links)
    labels = {(link.label, names.link_key(link.target)) for link in parsed.links if link.label and link.target}
    _insert(db, "link_words", [(doc, word, name) for label, name in labels for word in _new_words(label, name)])


def put_words(db: sqlite3.Connection, terms: Iterable[str]) -> None:
    """Add words to the vocabulary."""
    _insert(db, "words", sorted((unaccented(term), term) for term in terms))


def remove_file(db: sqlite3.Connection, path: str) -> int | None:
    """Forget a file, and return its document number if it had one."""
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    row = db.execute("SELECT doc FROM notes WHERE path = ?", (path,)).fetchone()
    for table in NOTE_TABLES if row else ():
        db.execute(f"DELETE FROM {table} WHERE doc = ?", row)
    return row[0] if row else None


def _new_words(label: str, name: str) -> set[str]:
    """A label that repeats the note's name says nothing new, and counting it would reward popularity."""
    return set(words(label)).difference(words(name))


def _insert(db: sqlite3.Connection, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    if rows:
        db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
