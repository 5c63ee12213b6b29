"""The paths that an index has seen, with the hashes of its notes.

They tell what a new rule was meant for, if that has been renamed. So a copy is kept outside the cache.
"""

import json
import os
import posixpath
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.index import sidecar
from vaultkeeper.index.fields import Field
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.files import make_private_folders, remove
from vaultkeeper.vault import names
from vaultkeeper.vault.location import Vault

if TYPE_CHECKING:
    from vaultkeeper.vault.place_departures import LastSeen

_FOLDER = "seen"
_MOST_WORDS = 1000
_SETUP = """PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, hash TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS folders (prefix TEXT PRIMARY KEY, names TEXT);
    CREATE TABLE IF NOT EXISTS copied (version TEXT);"""
_FILES = "SELECT path, hash FROM files"
_FOLDERS = "SELECT prefix, names FROM folders"


def seen_by_index(snapshot: Snapshot) -> "LastSeen":
    """Return what an index saw when it was last saved."""
    seen = _read(snapshot.db, snapshot.folder / sidecar.FILE)
    return seen._replace(had_mostly=partial(_had_mostly, snapshot))


def seen_by_lost_index(vault: Vault) -> "LastSeen | None":
    """Return the same from the copy, if there is a sound one."""
    if file := _file_of(vault):
        with suppress(sqlite3.DatabaseError), closing(sidecar.connect(file)) as db:
            return _read(db, file)
    return None


def copy_seen(snapshot: Snapshot, before: tuple[str, int], touched: Collection[str]) -> None:
    """Make the copy follow an update, of some paths, from the version `before`. If that fails, the next one does it."""
    file = _file_of(snapshot.vault)
    if file is None:
        return
    with suppress(OSError):
        make_private_folders(file.parents[1], file.parent)
        try:
            with closing(_begin(file)) as db:
                _copy(snapshot, db, before, touched)
        except sqlite3.DatabaseError as error:
            if sidecar.is_damage(error):
                remove(file)


def drop_seen(state: Path, cache_name: str) -> None:
    """Delete the copy for a folder that has gone. Raises OSError."""
    remove(state / _FOLDER / f"{cache_name}.sqlite")


def forget_seen(state: Path, file_names: Collection[str]) -> None:
    """Take some file names out of every copy. Raises OSError."""
    for file in (state / _FOLDER).glob("*.sqlite"):
        try:
            with closing(_begin(file)) as db:
                for name in file_names:
                    db.execute("DELETE FROM files WHERE instr(path, ?)", (name,))
                    db.execute("DELETE FROM folders WHERE ? IN (SELECT value FROM json_each(names))", (name,))
                db.execute("DELETE FROM copied")
                db.execute("COMMIT")
        except sqlite3.DatabaseError:
            remove(file)


def _had_mostly(snapshot: Snapshot, path: str, text: str) -> bool:
    """Tell whether a text has most of the words that are indexed for a note."""
    from vaultkeeper.index.words import words

    docs = snapshot.column("SELECT doc FROM notes WHERE path = ?", (path,))
    if not docs:
        return False
    found = 0
    for word in islice(dict.fromkeys(words(text)), _MOST_WORDS):
        for postings in snapshot.postings(Field.TEXT, word):
            found += dict(zip(postings.docs, postings.counts, strict=True)).get(docs[0], 0)
    of_its_path = len(list(words(names.stem(path)))) + len(list(words(posixpath.dirname(path))))
    return 2 * found > max(snapshot.state.lengths[docs[0]] - of_its_path, 0)


def _file_of(vault: Vault) -> Path | None:
    if not vault.state or vault.history:
        return None
    return vault.state / _FOLDER / f"{vault.cache_name}.sqlite"


def _begin(file: Path) -> sqlite3.Connection:
    db = sidecar.connect(file, create=True)
    try:
        db.executescript(_SETUP)
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _copy(snapshot: Snapshot, db: sqlite3.Connection, before: tuple[str, int], touched: Collection[str]) -> None:
    among, paths = " WHERE path IN (SELECT value FROM json_each(?))", [json.dumps(list(touched))]
    if db.execute("SELECT version FROM copied").fetchall() != [(json.dumps(before),)]:
        among, paths = "", []
    db.execute(f"DELETE FROM files{among}", paths)
    db.executemany("INSERT INTO files VALUES (?, ?)", snapshot.db.execute(_FILES + among, paths))
    had, has = set(db.execute(_FOLDERS)), set(snapshot.db.execute(_FOLDERS))
    db.executemany("DELETE FROM folders WHERE prefix = ? AND names = ?", had - has)
    db.executemany("INSERT INTO folders VALUES (?, ?)", has - had)
    db.execute("DELETE FROM copied")
    db.execute("INSERT INTO copied VALUES (?)", (json.dumps(snapshot.state.version),))
    db.execute("COMMIT")


def _read(db: sqlite3.Connection, file: Path) -> "LastSeen":
    from vaultkeeper.vault.place_departures import LastSeen

    files = dict(db.execute(_FILES))
    paths = set(files)
    for prefix, listed in db.execute(_FOLDERS):
        paths.update(prefix + name for name in json.loads(listed))
    try:
        saved = os.stat(file).st_mtime_ns
    except OSError:
        saved = 0
    return LastSeen(paths, {path: each for path, each in files.items() if each}, saved)
