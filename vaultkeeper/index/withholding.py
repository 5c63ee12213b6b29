"""A digest quotes its entries, so it is as private as any of them."""

import json
import sqlite3
from collections.abc import Collection

from vaultkeeper.index.rows import remove_note
from vaultkeeper.vault import names
from vaultkeeper.vault.location import Vault

JOURNAL = "Journal/"


def withhold_digests(db: sqlite3.Connection, vault: Vault) -> list[int]:
    """Take the digests of private entries out of the notes, and return their documents."""
    journal = f"{vault.own}{JOURNAL}"
    hidden = db.execute(
        "SELECT path FROM files LEFT JOIN notes USING (path) "
        "WHERE path BETWEEN ? AND ? AND doc IS NULL AND NOT skipped",
        (journal, f"{journal}\U0010ffff"),
    )
    entries = {names.link_key(path): path for (path,) in hidden}
    quoting = db.execute(
        "SELECT path, links.name FROM links JOIN notes USING (doc) "
        "WHERE links.name IN (SELECT value FROM json_each(?)) AND type = 'digest' AND line <= header_lines",
        (json.dumps(list(entries)),),
    ).fetchall()
    db.executemany("INSERT OR IGNORE INTO withheld VALUES (?, ?)", [(path, entries[key]) for path, key in quoting])
    return [doc for path, _ in quoting if (doc := remove_note(db, path)) is not None]


def withheld_digests(db: sqlite3.Connection, entries: Collection[str] | None = None) -> set[str]:
    """Return the paths of the digests that are withheld: all, or those on account of some entries."""
    rows = db.execute("SELECT path, entry FROM withheld")
    return {path for path, entry in rows if entries is None or entry in entries}
