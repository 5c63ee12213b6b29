"""The SQLite sidecar: its tables, and how it is opened."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultkeeper.index.connections import open_file
from vaultkeeper.system.files import remove

# Raise this with any change to the tables, or to what is parsed, indexed or masked. Older caches then rebuild.
VERSION = 40
FILE = "sidecar.sqlite"
WHOOSH_FOLDER = "whoosh"
_MOST_UNSAVED_KIB = 1 << 20

_TABLES = {
    "state": "(description TEXT, lengths BLOB, name_lengths BLOB, languages BLOB)",
    # Every Markdown file, private and unreadable ones too. A NULL stamp means "read it again next time".
    "files": """(path TEXT PRIMARY KEY, stamp INTEGER, hash TEXT, skipped INTEGER,
        problem_kind TEXT, problem TEXT, line INTEGER) WITHOUT ROWID""",
    # `own_properties` holds, as JSON, the other properties of a note in the environment folder.
    # `owner` is the user whose record it is, and `revised` when its text was last replaced.
    # `title_mark` is what a memory's `auto_title` would be, if it has none and its title is its opening.
    # `modified` is the time of its file, or the one that it had before an edit by Continuum.
    # `masked_hash` is that of the text as it is read out, if that has masks. `secrets` says where its secrets are.
    # A note that `is_long` takes more time to cut into passages than a question has.
    "notes": """(doc INTEGER PRIMARY KEY, path TEXT UNIQUE, id TEXT COLLATE NOCASE, title TEXT, type TEXT,
        hash TEXT, tags TEXT, category TEXT, scope TEXT, project TEXT, status TEXT, created TEXT,
        conflict INTEGER, copy_of TEXT, modified REAL, header_lines INTEGER, scaffold INTEGER, live INTEGER,
        name TEXT, fingerprint TEXT, signature TEXT, tells_of_change INTEGER, title_mark TEXT,
        own_properties TEXT, owner TEXT, revised REAL, masked_hash TEXT, secrets BLOB, is_long INTEGER)""",
    # What a memory states itself, if `notes` says that it is superseded only because of another's link.
    "overruled": "(doc INTEGER PRIMARY KEY, status TEXT, own_properties TEXT)",
    # The `supersedes` links that lead to no memory of this vault, and so may lead into another.
    "outward_successions": "(doc INTEGER, link TEXT)",
    "properties": "(doc INTEGER, key TEXT, value TEXT, PRIMARY KEY (doc, key, value)) WITHOUT ROWID",
    "tasks": "(doc INTEGER PRIMARY KEY, priority INTEGER, kind TEXT, assignee TEXT, parent TEXT, links TEXT)",
    "tags": "(doc INTEGER, tag TEXT, PRIMARY KEY (doc, tag)) WITHOUT ROWID",
    "titles": "(doc INTEGER, title TEXT, form TEXT, PRIMARY KEY (doc, title)) WITHOUT ROWID",
    # `name` is the id in the target, or else its last part, as in `notes.name`.
    "links": """(doc INTEGER, position INTEGER, name TEXT, target TEXT, fragment TEXT, label TEXT, line INTEGER,
        embed INTEGER, PRIMARY KEY (doc, position)) WITHOUT ROWID""",
    "link_words": "(doc INTEGER, word TEXT, name TEXT, PRIMARY KEY (doc, word, name)) WITHOUT ROWID",
    # What bears on each file's audience, and the `audience` decided if that is narrower than the vault's.
    # `purged` is the id that a tombstone stands for.
    "standings": """(path TEXT PRIMARY KEY, place TEXT UNIQUE, own INTEGER, restricted INTEGER, purged TEXT,
        standing TEXT, audience INTEGER) WITHOUT ROWID""",
    # The keys that each file has or refers to. `role` is a `Role`.
    "keys": "(place TEXT, role INTEGER, key TEXT, PRIMARY KEY (place, role, key)) WITHOUT ROWID",
    "hidden_keys": "(key TEXT PRIMARY KEY, audience INTEGER) WITHOUT ROWID",
    # The keys whose notes the last decision of audiences looked at.
    "deciding_keys": "(key TEXT PRIMARY KEY) WITHOUT ROWID",
    # Files that audiences rest on, though a scan may not cover them. Those with no `standing` are rules or the ledger.
    "watched": "(file TEXT PRIMARY KEY, mark INTEGER, standing TEXT) WITHOUT ROWID",
    # Every folder, excluded ones too, with JSON lists of its `rule_files` and of the `names` that are not in `files`.
    "folders": "(prefix TEXT PRIMARY KEY, location TEXT, stamp INTEGER, rule_files TEXT, names TEXT)",
    # The postings of the documents that come after the last segment.
    "pending": "(term TEXT, field TEXT, doc INTEGER, count INTEGER, PRIMARY KEY (term, field, doc)) WITHOUT ROWID",
    # The vocabulary. A word may outlive the last note that had it, until the next full merge.
    "words": "(plain TEXT, word TEXT, PRIMARY KEY (plain, word)) WITHOUT ROWID",
}
_INDEXES = (
    "notes_by_id ON notes (id)",
    "notes_by_type ON notes (type)",
    "notes_by_name ON notes (name)",
    "notes_by_fingerprint ON notes (fingerprint) WHERE fingerprint IS NOT NULL",
    "notes_by_original ON notes (copy_of) WHERE copy_of IS NOT NULL",
    "files_with_problems ON files (skipped) WHERE problem IS NOT NULL",
    "files_to_read_again ON files (stamp) WHERE stamp IS NULL",
    "notes_by_project ON notes (project) WHERE scope = 'project'",
    "retired_notes ON notes (live) WHERE NOT live",
    "long_notes ON notes (is_long) WHERE is_long",
    "tied_memories ON notes (created) WHERE type = 'knowledge' AND instr(own_properties, '\"files\":')",
    "revised_memories ON notes (type) WHERE type = 'knowledge' AND instr(own_properties, '\"revised\":')",
    "pins ON properties (key) WHERE key = 'pinned'",
    "successors ON properties (key, value) WHERE key = 'supersedes'",
    "keys_by_key ON keys (key)",
    "restricted_files ON standings (restricted) WHERE restricted",
    "tombstones ON standings (purged) WHERE purged IS NOT NULL",
    "files_by_audience ON standings (audience) WHERE audience IS NOT NULL",
    "titles_by_title ON titles (title)",
    "titles_by_form ON titles (form)",
    "links_by_name ON links (name)",
    "link_words_by_word ON link_words (word)",
    "words_by_length ON words (length(plain))",
)
NOTE_TABLES = ("notes", "overruled", "tasks", "properties", "tags", "titles", "links", "link_words")


class Role:
    """What a key is to the note that has it in the table `keys`."""

    NAME = 0
    IDENTITY = 1
    SOURCE = 2
    MENTION = 3


def connect(file: Path | None, *, create: bool = False) -> sqlite3.Connection:
    """Open the sidecar, or with None one in memory. Transactions are the caller's to begin and end.

    It keeps the rollback journal: unlike WAL, that can be read from a sandbox that allows no writes.
    """
    connection = open_file(file, create=create) if file else sqlite3.connect(":memory:", isolation_level=None)
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.execute("PRAGMA synchronous = NORMAL")  # one wait less for the disk, and all of it can be made again
    return connection


def begin_unsaved_changes(connection: sqlite3.Connection) -> bool:
    """Let a read transaction make changes that stay in memory until closing drops them.

    Returns False if the sidecar cannot be written, or another process is changing it.
    """
    try:
        connection.execute(f"PRAGMA user_version = {VERSION}")  # any write takes the lock
    except sqlite3.OperationalError:
        return False
    connection.execute(f"PRAGMA cache_size = -{_MOST_UNSAVED_KIB}")  # what overflows it is written, and blocks readers
    return True


def is_current(connection: sqlite3.Connection) -> bool:
    """Tell whether the sidecar was made by this version."""
    return bool(connection.execute("PRAGMA user_version").fetchone()[0] == VERSION)


def reset(connection: sqlite3.Connection) -> None:
    """Replace whatever the sidecar holds with empty tables, within the caller's transaction."""
    for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        connection.execute(f'DROP TABLE "{name}"')
    for name, columns in _TABLES.items():
        connection.execute(f"CREATE TABLE {name} {columns}")
    _create_indexes(connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")


@contextmanager
def filling(connection: sqlite3.Connection) -> Iterator[None]:
    """Make the indexes anew after empty tables are filled, which is quicker than keeping them up row by row."""
    for index in _INDEXES:
        connection.execute(f"DROP INDEX {index.split()[0]}")
    yield
    _create_indexes(connection)


def _create_indexes(connection: sqlite3.Connection) -> None:
    for index in _INDEXES:
        connection.execute(f"CREATE INDEX {index}")


def is_damage(error: Exception) -> bool:
    """Tell a sidecar that must be thrown away from one that is only locked or cannot be written."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code not in (
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_LOCKED,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_PERM,
    )


def empty(file: Path) -> None:
    """Empty it rather than delete it: a process that has it open must go on sharing its locks with us."""
    remove(Path(f"{file}-journal"))
    os.truncate(file, 0)
