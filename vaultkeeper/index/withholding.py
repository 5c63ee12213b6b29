"""A digest quotes its entries and a conflict note holds a version of its note, so each is as hidden as those are."""

import json
import os
import sqlite3
from collections.abc import Collection

from vaultkeeper.index.rows import remove_note
from vaultkeeper.vault import names
from vaultkeeper.vault.location import Vault

_LINKS_TO_NO_NOTE = """SELECT path, links.name, links.target FROM notes CROSS JOIN links USING (doc)
    WHERE type IN ('digest', 'conflict') AND line <= header_lines AND NOT EXISTS (
        SELECT 1 FROM notes AS other WHERE (other.id = links.name OR other.name = links.name) AND other.facts NOT NULL
    )"""


def withhold_copies(db: sqlite3.Connection, vault: Vault) -> list[int]:
    """Take the copies of hidden notes out of the index, and return their documents."""
    if not (links := db.execute(_LINKS_TO_NO_NOTE).fetchall()):
        return []
    hidden = _hidden_notes(db, vault)
    copies = [(path, hidden[key]) for path, key, target in links if key in hidden and _is_copy(db, path, target)]
    db.executemany("INSERT OR IGNORE INTO withheld VALUES (?, ?)", copies)
    return [doc for path, _ in copies if (doc := remove_note(db, path)) is not None]


def withheld_copies(db: sqlite3.Connection, originals: Collection[str] | None = None) -> set[str]:
    """Return the paths that are withheld: all, or those on account of some notes."""
    rows = db.execute("SELECT path, original FROM withheld")
    return {path for path, original in rows if originals is None or original in originals}


def _is_copy(db: sqlite3.Connection, path: str, target: str) -> bool:
    """A link in any other property gives away no more than any link does."""
    facts = json.loads(db.execute("SELECT facts FROM notes WHERE path = ?", (path,)).fetchone()[0])
    return any(f"[[{target}" in link for key in ("sources", "note") for link in facts.get(key, ()))


def _hidden_notes(db: sqlite3.Connection, vault: Vault) -> dict[str, str]:
    """Return the private notes, and the excluded ones in the environment folder, by what a link would call them."""
    there = []
    for folder, inner, files in os.walk(vault.folder):
        inner[:] = [name for name in inner if name[0] != "."]
        start = os.path.relpath(folder, vault.root).replace(os.sep, "/")
        there += [f"{start}/{name}".removeprefix("./") for name in files if name.lower().endswith(".md")]
    unknown = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM files)"
    found = {names.link_key(path): path for (path,) in db.execute(unknown, (json.dumps(there),))}
    for path, note_id in db.execute("SELECT path, id FROM private"):
        found |= {names.link_key(path): path, note_id.lower(): path}
    return found
