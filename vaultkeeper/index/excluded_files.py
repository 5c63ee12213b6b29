"""This machine's record of the excluded files that are no notes, such as tables and code, and of excluded folders.

No search reads them, but a run may print them. They can be large, so each is known by the hashes of its pieces.
"""

import hashlib
import os
import sqlite3
import zlib
from array import array
from collections.abc import Collection, Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.text_pieces import Printed, lines_of, plain, values_of
from vaultkeeper.system.availability import open_to_read
from vaultkeeper.system.placeholders import is_dataless
from vaultkeeper.vault import limits
from vaultkeeper.vault.audience import legible
from vaultkeeper.vault.file_kinds import TEXT_ENDINGS
from vaultkeeper.vault.file_stamps import mark_of, mark_to_keep
from vaultkeeper.vault.text import decode

if TYPE_CHECKING:
    from vaultkeeper.index.project_documents import ProjectDocuments

# A `part` holds the keys of some lines and values. Those of a file's earlier versions stay: it was excluded then too.
_TABLES = """
CREATE TABLE IF NOT EXISTS excluded (file BLOB PRIMARY KEY, mark INTEGER, text_bytes INTEGER);
CREATE TABLE IF NOT EXISTS excluded_parts (file BLOB, part BLOB, PRIMARY KEY (file, part)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS parts (number INTEGER PRIMARY KEY AUTOINCREMENT, part BLOB UNIQUE, keys BLOB);
"""
_PART_BYTES = 1_000_000
_SAMPLE_BYTES = 8000
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


class ExcludedFiles:
    """One project's record. Only what has changed is read again. Its methods raise sqlite3.Error."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.executescript(_TABLES)

    def follow(self, excluded: Collection[Path], documents: "ProjectDocuments") -> None:
        """Take in what is excluded now, and let go of what has come back into view.

        Raises InvalidInput if that is too much text, and OSError.
        """
        rows = self._db.execute("SELECT * FROM excluded")
        known = {_path(file): (mark, text_bytes) for file, mark, text_bytes in rows}
        self._release(documents.no_longer_excluded(known.keys() - excluded))
        sizes = {file: known[file][1] for file in excluded if file in known and known[file][0] == mark_of(file)}
        changed = {file: _text_bytes_in(file) for file in excluded if file not in sizes}
        _refuse_if_too_much(sizes | changed)
        for file, text_bytes in changed.items():
            self._add(file, text_bytes)

    def version(self) -> tuple[int, int]:
        """Return the number of parts on record, and that of the newest."""
        count, newest = self._db.execute("SELECT count(*), max(number) FROM parts").fetchone()
        return count, newest or 0

    def paths(self) -> set[Path]:
        """Return the files and folders."""
        return {_path(file) for (file,) in self._db.execute("SELECT file FROM excluded")}

    def repeated_in(self, output: str, documents: "ProjectDocuments") -> Path | None:
        """Return a file that a run's output repeats. What a visible file has too is no secret."""
        if not self.version()[0]:
            return None
        printed = Printed(output)
        pieces = list(printed.pieces)
        by_key = dict(zip(_keys_of(pieces), pieces, strict=True))
        suspects = {}
        for part, keys in self._db.execute("SELECT part, keys FROM parts"):
            shared = {by_key[key] for key in by_key.keys() & array("q", keys)}
            if printed.gives_away(shared):
                suspects[part] = shared
        if not suspects:
            return None
        in_sight = documents.pieces_in_sight(set().union(*suspects.values()))
        for part, shared in suspects.items():
            if printed.gives_away(shared - in_sight):
                return _path(self._db.execute("SELECT file FROM excluded_parts WHERE part = ?", (part,)).fetchone()[0])
        return None

    def _add(self, file: Path, text_bytes: int) -> None:
        mark = mark_to_keep(file) if text_bytes else mark_of(file)
        if text_bytes:
            for data in _parts_of(file):
                self._add_part(file, data)
        self._db.execute("INSERT OR REPLACE INTO excluded VALUES (?, ?, ?)", (os.fsencode(file), mark, text_bytes))

    def _add_part(self, file: Path, data: bytes) -> None:
        part = hashlib.sha256(data).digest()
        self._db.execute("INSERT OR IGNORE INTO excluded_parts VALUES (?, ?)", (os.fsencode(file), part))
        if self._db.execute("SELECT 1 FROM parts WHERE part = ?", (part,)).fetchone():
            return
        text = plain(decode(legible(data)))
        pieces = lines_of(text)
        if not file.name.endswith(TEXT_ENDINGS):  # prose has no values
            pieces |= values_of(text)
        self._db.execute("INSERT INTO parts VALUES (NULL, ?, ?)", (part, array("q", _keys_of(pieces)).tobytes()))
        if len(data) >= _PART_BYTES:
            self._db.commit()  # a large file takes a while, and others wait to write

    def _release(self, files: list[Path]) -> None:
        if not files:
            return
        names = [(os.fsencode(file),) for file in files]
        self._db.executemany("DELETE FROM excluded WHERE file = ?", names)
        self._db.executemany("DELETE FROM excluded_parts WHERE file = ?", names)
        self._db.execute("DELETE FROM parts WHERE part NOT IN (SELECT part FROM excluded_parts)")


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def _text_bytes_in(file: Path) -> int:
    """Return the size of a text, or 0 for anything else. What cannot be read here, no run can print."""
    if not file.is_file() or is_dataless(file):
        return 0
    try:
        with open_to_read(file) as stream:
            start = stream.read(_SAMPLE_BYTES)
        if b"\0" in start and not start.startswith(_BYTE_ORDER_MARKS):
            return 0
        return file.stat().st_size
    except (PermissionError, FileNotFoundError):
        return 0


def _refuse_if_too_much(sizes: dict[Path, int]) -> None:
    if sum(sizes.values()) > limits.EXCLUDED_TEXT_BYTES:
        megabytes = limits.EXCLUDED_TEXT_BYTES // 1_000_000
        raise InvalidInput(
            f"Excluded files hold over {megabytes:,} MB of text, too much to compare with what runs print, "
            "so agents get no run's output.",
            "Move large data sets elsewhere, or stop excluding them: no search reads them.",
        )


def _parts_of(file: Path) -> Iterator[bytes]:
    """Each ends with a line, unless that is very long."""
    with BufferedReader(open_to_read(file)) as stream:
        while data := stream.read(_PART_BYTES):
            yield data + stream.readline(_PART_BYTES)


def _keys_of(pieces: Iterable[str]) -> Iterator[int]:
    """The hash of a pair of numbers, unlike that of a text, is the same in every process."""
    encoded = [piece.encode(errors="replace") for piece in pieces]
    return map(hash, zip(map(zlib.crc32, encoded), map(zlib.adler32, encoded), strict=True))
