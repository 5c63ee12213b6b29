"""The latest changes to a store's embedded notes, by which a process follows it without reading it all again.

Triggers keep the log, so it holds whichever process writes. An entry is the start of a note's hash, and has no text.
"""

import sqlite3

_ENTRY_CHARACTERS = 8
_MOST_ENTRIES = 2000
_SCHEMA = (
    "CREATE TABLE changes (number INTEGER PRIMARY KEY, entry TEXT)",
    # Starting at random keeps a number from meaning anything in another store that takes this one's place.
    "INSERT INTO changes VALUES (random() >> 2, '')",
    f"""CREATE TRIGGER note_added AFTER INSERT ON notes
        BEGIN INSERT INTO changes (entry) VALUES (substr(new.key, 1, {_ENTRY_CHARACTERS})); END""",
    f"""CREATE TRIGGER note_dropped AFTER DELETE ON notes
        BEGIN INSERT INTO changes (entry) VALUES (substr(old.key, 1, {_ENTRY_CHARACTERS})); END""",
    f"""CREATE TRIGGER change_logged AFTER INSERT ON changes
        BEGIN DELETE FROM changes WHERE number <= new.number - {_MOST_ENTRIES}; END""",
)


def logged_as(key: str) -> str:
    """Return the entry that stands for a note's key, and rarely for another's too."""
    return key[:_ENTRY_CHARACTERS]


def keep_log(db: sqlite3.Connection) -> None:
    """Start the log if the store has none, within the caller's transaction."""
    if not _has_log(db):
        for statement in _SCHEMA:
            db.execute(statement)


def last_change(db: sqlite3.Connection) -> int | None:
    """Return the number of the latest entry, or None if there is no log."""
    try:
        return int(db.execute("SELECT max(number) FROM changes").fetchall()[0][0])
    except sqlite3.OperationalError:
        if _has_log(db):
            raise
        return None


def entries_after(db: sqlite3.Connection, number: int) -> set[str] | None:
    """Return the entries after the one with a number, or None if the log does not have that."""
    if not _has_log(db):
        return None
    entries = dict(db.execute("SELECT number, entry FROM changes WHERE number >= ?", (number,)))
    if entries.pop(number, None) is None:
        return None
    return set(entries.values())


def _has_log(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'changes'").fetchall())
