"""Passage vectors, cached by content, in one SQLite file for each model."""

import json
import sqlite3
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import repeat
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from vaultkeeper.index import sidecar, vector_log
from vaultkeeper.index.connections import expect_scattered_reads
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.files import make_private_folders, remove
from vaultkeeper.vault.file_stamps import status_mark_of
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import content_hash

Vector: TypeAlias = Sequence[float]
"""Of unit length."""
PassageList: TypeAlias = Sequence[tuple[int, str]]
"""The line and the text hash of each of a note's passages."""

NOTE_KEY = "substr(coalesce(masked_hash, hash), 1, 24) || title"
"""In the sidecar, what changes with anything that is embedded of a note."""
DROP_UNUSED = (
    "DELETE FROM vectors WHERE text_hash NOT IN (SELECT json_extract(value, '$[1]') FROM notes, json_each(passages))"
)
# The newest notes come first, since an edited note's next version has nearly all of its passages.
_DROP_IF_UNUSED = """DELETE FROM vectors WHERE text_hash = ?1
    AND (SELECT 1 FROM notes WHERE instr(passages, ?1) ORDER BY rowid DESC LIMIT 1) IS NULL"""
_MOST_DROPPED_ONE_BY_ONE = 30
_VERSION = 2  # raise it with any change to the tables or to how passages are cut
_LONG_LIST_CHARACTERS = 1000
_MOST_LISTS_KEPT = 256
_TABLES = (
    "model (calibration TEXT)",
    "vectors (text_hash TEXT PRIMARY KEY, vector BLOB)",
    # `passages` lists each one's line and text hash; `signs` has one bit for each component of each.
    "notes (vault TEXT, key TEXT, signs BLOB, passages TEXT, PRIMARY KEY (vault, key))",
)


class Calibration(NamedTuple):
    """What a model makes of known texts.

    `probe` is its vector for one fixed sentence, which tells if another model has come to answer to its name.
    `floor` is the cosine of unrelated sentences.
    """

    probe: Vector
    floor: float
    english_only: bool


class NoteRow(NamedTuple):
    """An embedded note of the vault with that cache name."""

    vault: str
    key: str
    signs: bytes
    passages: PassageList


class StoreVersion(NamedTuple):
    """What differs after any change to the embedded notes.

    A store that has no log yet goes by its file's `mark`. A reader may have `unsaved` notes: so many, under some name.
    """

    file: Path | None
    last_change: int | None
    mark: int | None = None
    unsaved: tuple[bytes, int] = (b"", 0)


class VectorsUnreadable(Exception):
    """The store is locked or damaged. A question must not raise SQLite's own error, or the index would be rebuilt."""

    def __init__(self, reason: sqlite3.DatabaseError) -> None:
        super().__init__(reason)
        self.reason = reason


class VectorStore:
    """The vectors of one model. Reading raises VectorsUnreadable; opening and writing raise sqlite3.DatabaseError."""

    def __init__(self, db: sqlite3.Connection, file: Path | None, calibration: Calibration) -> None:
        self._db = db
        self._file = file
        self.calibration = calibration

    @classmethod
    def open(cls, cache: Path, identity: str) -> "VectorStore | None":
        """Open a model's store, or return None if it has none that is sound."""
        db = None
        try:
            file = _file(cache, identity)
            db = sidecar.connect(file)
            expect_scattered_reads(db)
            return cls(db, file, Calibration(*json.loads(db.execute("SELECT * FROM model").fetchone()[0])))
        except (sqlite3.DatabaseError, TypeError, ValueError) as error:
            if db:
                db.close()
            if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise
            return None

    @classmethod
    def create(cls, cache: Path, identity: str, calibration: Calibration) -> "VectorStore":
        """Start a model's store afresh. Raises OSError too."""
        file = _file(cache, identity)
        make_private_folders(cache.parent, cache, file.parent)
        discard_store(cache, identity)
        db = sidecar.connect(file, create=True)
        _create_tables(db, calibration)
        return cls(db, file, calibration)

    @classmethod
    def empty(cls, calibration: Calibration) -> "VectorStore":
        """Return a store of nothing, in memory."""
        db = sidecar.connect(None)
        _create_tables(db, calibration)
        return cls(db, None, calibration)

    @property
    def sign_bytes(self) -> int:
        """The size of one passage's signs."""
        return (len(self.calibration.probe) + 7) // 8

    def version(self) -> StoreVersion:
        """Return the version as it is now."""
        with _reading():
            last_change = vector_log.last_change(self._db)
        if last_change is None and self._file:
            return StoreVersion(self._file, None, status_mark_of(self._file))
        return StoreVersion(self._file, last_change)

    def changes_since(self, earlier: StoreVersion) -> set[str] | None:
        """Return the log's entries for the notes added or dropped since a version, or None if that cannot be told."""
        if earlier.file != self._file or earlier.last_change is None or earlier.unsaved[1]:
            return None
        with _reading():
            return vector_log.entries_after(self._db, earlier.last_change)

    def keys(self, vault: Vault) -> set[str]:
        """Return the keys of the vault's embedded notes."""
        return {key for (key,) in self._read("SELECT key FROM notes WHERE vault = ?", vault.cache_name)}

    def signs_and_passages(self, vault: Vault, keys: Sequence[str]) -> list[tuple[bytes | None, str]]:
        """Return each note's signs, or None if it is not embedded, and its passages as `read_passages` takes them."""
        statement = """SELECT signs, coalesce(passages, '[]')
            FROM json_each(?) AS wanted LEFT JOIN notes ON vault = ? AND notes.key = wanted.value"""
        return self._read(statement, json.dumps(keys), vault.cache_name)

    def passage_lists(self, vault: Vault, keys: Sequence[str]) -> dict[str, PassageList]:
        """Return the passages of those of the notes that are embedded."""
        statement = "SELECT key, passages FROM notes WHERE vault = ? AND key IN (SELECT value FROM json_each(?))"
        return {key: _parse(listed) for key, listed in self._read(statement, vault.cache_name, json.dumps(keys))}

    def vectors(self, text_hashes: Iterable[str]) -> dict[str, Vector]:
        """Return those of the vectors that are stored."""
        statement = "SELECT text_hash, vector FROM vectors WHERE text_hash IN (SELECT value FROM json_each(?))"
        rows = self._read(statement, json.dumps(list(text_hashes)))
        return {text_hash: array("f", vector) for text_hash, vector in rows}

    def add_vectors(self, vectors: Mapping[str, Vector]) -> None:
        """Store vectors by the hash of their text."""
        self._write("vectors VALUES (?, ?)", [(key, packed(vector).tobytes()) for key, vector in vectors.items()])

    def add_notes(self, notes: Iterable[tuple[Vault, str, PassageList]]) -> None:
        """Record notes as embedded, each by its vault, its key, and its passages' lines and text hashes."""
        rows = []
        for vault, key, passages in notes:
            vectors = self.vectors(text_hash for _, text_hash in passages)
            if all(text_hash in vectors for _, text_hash in passages):  # another process may have pruned one
                signs = b"".join(signs_of(vectors[text_hash]) for _, text_hash in passages)
                rows.append(NoteRow(vault.cache_name, key, signs, passages))
        self._add_rows(rows)

    def prune(self, vault: Vault, keys: Collection[str]) -> None:
        """Drop some of a vault's notes, and the vectors that only they used."""
        if not keys:
            return
        self._db.execute("PRAGMA mmap_size = 0")  # this may read the whole file, which would then count as memory
        with self._writing():
            text_hashes = {each for listed in self.passage_lists(vault, list(keys)).values() for _, each in listed}
            self._db.executemany("DELETE FROM notes WHERE vault = ? AND key = ?", zip(repeat(vault.cache_name), keys))
            if len(text_hashes) > _MOST_DROPPED_ONE_BY_ONE:
                self._db.execute(DROP_UNUSED)
            else:
                self._db.executemany(_DROP_IF_UNUSED, zip(text_hashes, strict=True))

    def close(self) -> None:
        """Close the file."""
        self._db.close()

    def _read(self, statement: str, *parameters: object) -> list[Any]:
        with _reading():
            return self._db.execute(statement, parameters).fetchall()

    def _add_rows(self, rows: Sequence[NoteRow]) -> None:
        values = [(row.vault, row.key, row.signs, json.dumps(row.passages)) for row in rows]
        self._write("notes VALUES (?, ?, ?, ?)", values)

    def _write(self, target: str, rows: Sequence[tuple[object, ...]]) -> None:
        if rows:
            with self._writing():
                self._db.executemany(f"INSERT OR REPLACE INTO {target}", rows)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            vector_log.keep_log(self._db)
            yield


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise VectorsUnreadable(error) from error


def read_passages(listed: str) -> PassageList:
    """Parse a stored list. A note with many passages is close to many questions, so a process keeps its list."""
    if len(listed) < _LONG_LIST_CHARACTERS:
        return _parse(listed)
    return _kept_list(listed)


def _parse(listed: str) -> PassageList:
    passages: PassageList = json.loads(listed)
    return passages


_kept_list = lru_cache(maxsize=_MOST_LISTS_KEPT)(_parse)


def _create_tables(db: sqlite3.Connection, calibration: Calibration) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        for table in _TABLES:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
        db.execute("INSERT INTO model VALUES (?)", (json.dumps([list(calibration.probe), *calibration[1:]]),))


def discard_store(cache: Path, identity: str) -> None:
    """Delete a model's store. A process that has it open keeps a file that nobody else will read."""
    for suffix in ("", "-journal"):
        remove(Path(f"{_file(cache, identity)}{suffix}"))


def note_keys(snapshot: Snapshot) -> dict[int, str]:
    """Return, by document, the key of each note that is to have vectors."""
    if snapshot.vault.history:  # long, and never to leave the machine
        return {}
    return dict(snapshot.db.execute(f"SELECT doc, {NOTE_KEY} FROM notes WHERE live AND NOT scaffold"))


def packed(vector: Vector) -> "array[float]":
    """Return a vector as it is stored."""
    return array("f", vector)


def dot(first: Vector, second: Vector) -> float:
    """Return the cosine of two unit vectors."""
    return float(sum(map(mul, first, second)))


def signs_of(vector: Vector) -> bytes:
    """Return the signs of a vector's components, one bit for each."""
    return int("".join("1" if value > 0 else "0" for value in vector), 2).to_bytes((len(vector) + 7) // 8)


def _file(cache: Path, identity: str) -> Path:
    return cache / "vectors" / f"{content_hash(f'{_VERSION} {identity}'.encode())[:16]}.sqlite"
