"""The paths that an index has seen, with the hashes of its notes.

They tell what a new rule was meant for, if that has been renamed. So a copy is kept outside the cache.
"""

import json
import os
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.index import sidecar
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.files import make_private_folders, remove
from vaultkeeper.vault.location import Vault

if TYPE_CHECKING:
    from vaultkeeper.vault.place_departures import LastSeen

_FOLDER = "seen"
_SETUP = """PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, hash TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS folders (prefix TEXT PRIMARY KEY, names TEXT);
    CREATE TABLE IF NOT EXISTS copied (version TEXT);"""
_FILES = "SELECT path, hash FROM files"
_FOLDERS = "SELECT prefix, names FROM folders"


def seen_by_index(snapshot: Snapshot) -> "LastSeen":
    """Return what an index saw when it was last saved."""
    return _read(snapshot.db, snapshot.folder / sidecar.FILE)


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


def forget_seen(state: Path, names: Collection[str]) -> None:
    """Take some file names out of every copy. Raises OSError."""
    for file in (state / _FOLDER).glob("*.sqlite"):
        try:
            with closing(_begin(file)) as db:
                for name in names:
                    db.execute("DELETE FROM files WHERE instr(path, ?)", (name,))
                    db.execute("DELETE FROM folders WHERE ? IN (SELECT value FROM json_each(names))", (name,))
                db.execute("DELETE FROM copied")
                db.execute("COMMIT")
        except sqlite3.DatabaseError:
            remove(file)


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
    for prefix, names in db.execute(_FOLDERS):
        paths.update(prefix + name for name in json.loads(names))
    try:
        saved = os.stat(file).st_mtime_ns
    except OSError:
        saved = 0
    return LastSeen(paths, {path: each for path, each in files.items() if each}, saved)
