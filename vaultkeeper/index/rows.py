"""What a file says, as rows of the sidecar."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from vaultkeeper.environments.owners import owner_in
from vaultkeeper.index.sidecar import NOTE_TABLES, Role
from vaultkeeper.index.signatures import signature_of, tells_of_a_change
from vaultkeeper.index.words import title_form, unaccented, words
from vaultkeeper.vault import limits, names
from vaultkeeper.vault.answers import answer_keys
from vaultkeeper.vault.audience import Audience, Standing, is_tombstone, widest_audience
from vaultkeeper.vault.dates import stated_time
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType, Problem
from vaultkeeper.vault.parsing import ParsedNote
from vaultkeeper.vault.properties import value_form
from vaultkeeper.vault.references import is_body_key, mentioned_keys, names_of_original
from vaultkeeper.vault.statements import AUTO_TITLE, checksum, has_same_words, statement_fingerprint, statement_in
from vaultkeeper.vault.task_header import read_task_header
from vaultkeeper.vault.text import caseless, content_hash

_IN_COLUMNS = ("id", "type", "title", "status", "project", "created")


class Rows:
    """Rows gathered by table, with documents numbered from 0, to be inserted in one go."""

    def __init__(self) -> None:
        self._tables: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)

    def add_file(self, path: str, stamp: int | None, hash_: str | None, problem: Problem | None) -> None:
        """Record that a file was looked at. Without a hash, it could not be read and is skipped."""
        self._tables["files"].append((path, stamp, hash_, hash_ is None, *(problem or (None, None, None))))

    def add_standing(self, vault: Vault, parsed: ParsedNote, standing: Standing) -> None:
        """Record what bears on a file's audience, whether or not it is hidden."""
        path, place = parsed.note.path, standing.place
        own = vault.within_own(path) is not None
        restricted = standing.audience < widest_audience(vault)
        purged = parsed.note.id if is_tombstone(parsed) else None
        self._tables["standings"].append((path, place, own, restricted, purged, json.dumps(standing.as_row()), None))
        keys = self._tables["keys"]
        keys += [(place, Role.NAME, key) for key in standing.names]
        keys += [(place, Role.IDENTITY, key) for key in {place, standing.identity} - standing.names]
        keys += [(place, Role.IDENTITY, key) for key in filter(is_body_key, standing.remnants)]
        sought = standing.sources | (standing.possible_sources - standing.names) | names_of_original(path)
        keys += [(place, Role.SOURCE, key) for key in sought]
        if standing.audience is not Audience.NOBODY:
            keys += [(place, Role.MENTION, key) for key in mentioned_keys(parsed.text, parsed.header.properties)]
            keys += [(place, Role.MENTION, key) for key in answer_keys(parsed.text)]

    def add_note(
        self, doc: int, parsed: ParsedNote, modified: float, secrets: bytes, *, own: bool, has_masks: bool
    ) -> None:
        """Record a note with its properties, tags, titles and links. It is `own` if it is in the environment folder."""
        masked_hash = None
        if has_masks:
            masked_hash = content_hash(parsed.text.encode())
        note, tables = parsed.note, self._tables
        is_long = len(parsed.text) > limits.CHARACTERS_EMBEDDED_IN_PASSING
        tables["notes"].append((*_note_row(doc, parsed, modified, own=own), masked_hash, secrets, is_long))
        for key, texts in parsed.header.properties.texts.items():
            tables["properties"] += [(doc, key, value_form(key, text)) for text in texts]
        if note.type is NoteType.TASK:
            tables["tasks"].append((doc, *read_task_header(parsed.header.properties)))
        tables["tags"] += [(doc, caseless(tag)) for tag in note.tags]
        tables["titles"] += [(doc, caseless(title), title_form(title)) for title in parsed.all_names]
        self._add_links(doc, parsed)

    def _add_links(self, doc: int, parsed: ParsedNote) -> None:
        for position, link in enumerate(parsed.links):
            name = names.link_key(link.target)
            self._tables["links"].append((doc, position, name, *link))
            if link.label and name:
                # A label that repeats the note's name says nothing new, and counting it would reward popularity.
                new_words = set(words(link.label)).difference(words(name))
                self._tables["link_words"] += [(doc, word, name) for word in new_words]

    def add_words(self, terms: Iterable[str]) -> None:
        """Add words to the vocabulary."""
        self._tables["words"] += [(unaccented(term), term) for term in sorted(terms)]

    def sort_keys(self) -> None:
        """Put the largest table in the order in which it is stored, which makes it quicker to insert."""
        self._tables["keys"].sort()

    def insert(self, db: sqlite3.Connection, first: int) -> None:
        """Write the rows, with documents numbered from `first`."""
        for table, rows in self._tables.items():
            if rows:
                values = f"? + {first}" if table in NOTE_TABLES else "?"
                db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({values}{', ?' * (len(rows[0]) - 1)})", rows)


def _note_row(doc: int, parsed: ParsedNote, modified: float, *, own: bool) -> tuple[object, ...]:
    """Return a note's row of the table `notes`, in the order of its columns, but for the last three."""
    note = parsed.note
    body_fingerprint = signature = tells_of_change = title_mark = own_properties = owner = revised = None
    if note.type is NoteType.KNOWLEDGE:
        body_fingerprint = statement_fingerprint(statement_in(parsed.body, note.path))
        statement = _statement_of(parsed)
        signature, tells_of_change = signature_of(statement), tells_of_a_change(statement)
        title_mark = _missing_title_mark(parsed, statement)
    if note.type is not NoteType.NOTE:
        owner = owner_in(parsed.header.properties.texts)
        revised = stated_time(parsed.header.properties.texts, "revised") or None
    if own:
        values = parsed.header.properties.texts.items()
        own_properties = json.dumps({key: texts for key, texts in values if texts and key not in _IN_COLUMNS})
    return (
        doc,
        note.path,
        note.id,
        note.title,
        note.type.value,
        note.hash,
        json.dumps(note.tags),
        note.category,
        note.scope and note.scope.value,
        note.project,
        note.status,
        note.created,
        note.conflict,
        names.conflict_original(note.path),
        modified,
        parsed.header.lines,
        parsed.scaffold,
        note.live,
        caseless(names.stem(note.path)),
        body_fingerprint,
        signature,
        tells_of_change,
        title_mark,
        own_properties,
        owner,
        revised,
    )


def _missing_title_mark(parsed: ParsedNote, statement: str) -> str | None:
    title = parsed.note.title
    if parsed.outdated_names or parsed.header.properties.first(AUTO_TITLE):
        return None
    if not has_same_words(title, names.title_for(statement)):
        return None
    return checksum(title)


def _statement_of(parsed: ParsedNote) -> str:
    """Return what a memory says: its body or, if that is empty, its title. A tombstone's title says nothing."""
    body = statement_in(parsed.body, parsed.note.path)
    if body or parsed.header.properties.flag("purged"):
        return body
    return parsed.note.title


def remove_file(db: sqlite3.Connection, path: str) -> int | None:
    """Forget a file, and return its document number if it had one."""
    db.execute("DELETE FROM keys WHERE place = (SELECT place FROM standings WHERE path = ?)", (path,))
    for table in ("files", "standings"):
        db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
    return remove_note(db, path)


def remove_note(db: sqlite3.Connection, path: str) -> int | None:
    """Forget what a file says, and return its document number if it had one."""
    row = db.execute("SELECT doc FROM notes WHERE path = ?", (path,)).fetchone()
    if row is None:
        return None
    for table in NOTE_TABLES:
        db.execute(f"DELETE FROM {table} WHERE doc = ?", row)
    return int(row[0])
