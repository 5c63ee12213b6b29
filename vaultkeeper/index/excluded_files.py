"""This machine's record of the excluded files that are no notes, such as tables and code, and of excluded folders.

No search reads them, but a run may print them. They can be large, so each is known by the hashes of whole lines.
"""

import hashlib
import re
import sqlite3
import zlib
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import InvalidInput
from vaultkeeper.hosts.named_notes import texts_in_json
from vaultkeeper.system.availability import open_to_read
from vaultkeeper.system.placeholders import is_dataless
from vaultkeeper.vault import limits
from vaultkeeper.vault.audience import legible
from vaultkeeper.vault.file_stamps import mark_of, mark_to_keep

if TYPE_CHECKING:
    from vaultkeeper.index.project_documents import ProjectDocuments

# A `part` holds the keys of some lines. Those of a file's earlier versions stay: it was excluded then too.
_TABLES = """
CREATE TABLE IF NOT EXISTS excluded (file TEXT PRIMARY KEY, mark INTEGER, text_bytes INTEGER);
CREATE TABLE IF NOT EXISTS excluded_parts (file TEXT, part BLOB, PRIMARY KEY (file, part)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS parts (number INTEGER PRIMARY KEY AUTOINCREMENT, part BLOB UNIQUE, keys BLOB);
"""
_PART_BYTES = 1_000_000
_SAMPLE_BYTES = 8000
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
_FEWEST_LETTERS = 6
_MARGIN_CHARACTERS = 300
_MOST_MARGINS = 8
_END_OF_MARGIN = r"[:\t|→]|\d-|^\W|^\d+ "  # what grep, diff and numbered listings put before a line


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
        known = {Path(file): (mark, text_bytes) for file, mark, text_bytes in rows}
        self._release([file for file in known.keys() - excluded if documents.covers(file) and file.exists()])
        sizes = {file: known[file][1] for file in excluded if file in known and known[file][0] == mark_of(file)}
        changed = {file: _text_bytes_in(file) for file in excluded if file not in sizes}
        _refuse_if_too_much(sizes | changed)
        for file, text_bytes in changed.items():
            self._add(file, text_bytes)

    def version(self) -> tuple[int, int]:
        """Return the number of parts on record, and that of the newest."""
        count, newest = self._db.execute("SELECT count(*), max(number) FROM parts").fetchone()
        return count, newest or 0

    def names(self) -> set[str]:
        """Return the names of the files and folders."""
        return {Path(file).name for (file,) in self._db.execute("SELECT file FROM excluded")}

    def are_in(self, output: str, documents: "ProjectDocuments") -> bool:
        """Tell whether a run's output has lines of a file. One that a visible file has too is no secret."""
        if not self.version()[0]:
            return False
        lines = list({line for each in _lines_in(output) for line in _without_margins(each)})
        by_key = dict(zip(_keys_of([line.encode(errors="replace") for line in lines]), lines, strict=True))
        found: defaultdict[bytes, set[str]] = defaultdict(set)
        for part, keys in self._db.execute("SELECT part, keys FROM parts"):
            found[part].update(by_key[key] for key in by_key.keys() & array("q", keys))
        telling = list(filter(_is_telling, found.values()))
        if not telling:
            return False
        in_sight = documents.lines_in_sight(set().union(*telling))
        return any(_is_telling(each - in_sight) for each in telling)

    def _add(self, file: Path, text_bytes: int) -> None:
        mark = mark_to_keep(file) if text_bytes else mark_of(file)
        if text_bytes:
            for data in _parts_of(file):
                self._add_part(file, data)
        self._db.execute("INSERT OR REPLACE INTO excluded VALUES (?, ?, ?)", (str(file), mark, text_bytes))

    def _add_part(self, file: Path, data: bytes) -> None:
        part = hashlib.sha256(data).digest()
        self._db.execute("INSERT OR IGNORE INTO excluded_parts VALUES (?, ?)", (str(file), part))
        if self._db.execute("SELECT 1 FROM parts WHERE part = ?", (part,)).fetchone():
            return
        lines = list({line.strip() for line in legible(data).removeprefix(b"\xef\xbb\xbf").splitlines()})
        self._db.execute("INSERT INTO parts VALUES (NULL, ?, ?)", (part, array("q", _keys_of(lines)).tobytes()))
        if len(data) >= _PART_BYTES:
            self._db.commit()  # a large file takes a while, and others wait to write

    def _release(self, files: list[Path]) -> None:
        if not files:
            return
        names = [(str(file),) for file in files]
        self._db.executemany("DELETE FROM excluded WHERE file = ?", names)
        self._db.executemany("DELETE FROM excluded_parts WHERE file = ?", names)
        self._db.execute("DELETE FROM parts WHERE part NOT IN (SELECT part FROM excluded_parts)")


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
    with BufferedReader(open_to_read(file)) as stream:
        while lines := stream.readlines(_PART_BYTES):
            yield b"".join(lines)


def _keys_of(lines: list[bytes]) -> Iterator[int]:
    """The hash of a pair of numbers, unlike that of a text, is the same in every process."""
    return map(hash, zip(map(zlib.crc32, lines), map(zlib.adler32, lines), strict=True))


def _lines_in(output: str) -> set[str]:
    """An agent may print its tools' results as JSON."""
    lines = set(output.splitlines())
    return lines | {line for each in lines for text in texts_in_json(each) for line in text.splitlines()}


def _without_margins(printed: str) -> list[str]:
    """Return what a printed line may have been in its file."""
    line = printed.strip()
    margins = [match.end() for match in re.finditer(_END_OF_MARGIN, line[:_MARGIN_CHARACTERS])]
    return [line[start:].strip() for start in (0, *margins[:_MOST_MARGINS])]


def _is_telling(lines: Iterable[str]) -> bool:
    return sum(character.isalnum() for line in lines for character in line) >= _FEWEST_LETTERS
