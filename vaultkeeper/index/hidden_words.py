"""This machine's record of what hidden notes say, as hashes, and of the conversations and runs that repeat it.

It is not part of the cache: a hidden note may have been deleted since, and its copies stay hidden.
"""

import json
import sqlite3
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.clues import derived_keys, likely_keys, sure_keys
from vaultkeeper.index.excluded_files import ExcludedFiles
from vaultkeeper.index.hidden_notes import is_in_view_in
from vaultkeeper.index.line_runs import line_runs_in, line_runs_of
from vaultkeeper.index.phrases import phrases_of, runs_in, stems_of
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.audience import legible
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.file_stamps import mark_of, mark_to_keep
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import caseless, content_hash, decode

if TYPE_CHECKING:
    from vaultkeeper.index.project_documents import ProjectDocuments

# `repeats` is NULL until a conversation has been compared with all the phrases.
# The `checksum` of a run's output is also of the phrases that it was compared with.
_TABLES = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS notes (number INTEGER PRIMARY KEY, file TEXT UNIQUE, mark INTEGER);
CREATE TABLE IF NOT EXISTS phrases (key INTEGER, note INTEGER, PRIMARY KEY (key, note)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS clues (key TEXT, note INTEGER, PRIMARY KEY (key, note)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS conversations (file TEXT PRIMARY KEY, mark INTEGER, repeats INTEGER, stems BLOB);
CREATE TABLE IF NOT EXISTS outputs (run TEXT UNIQUE, checksum TEXT, repeats INTEGER);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_DROP_OLD_OUTPUTS = "DELETE FROM outputs WHERE rowid NOT IN (SELECT rowid FROM outputs ORDER BY rowid DESC LIMIT ?)"
_ESCAPED_BREAK = lazy_pattern(r'(?:\\r)?\\[nt]|": ?"')
_MARGIN = lazy_pattern(r"^[\W\d]+")
_GAP = "…"
_LINE_END = 0
_KEPT_OUTPUTS = 1000


class HiddenWords:
    """One project's record. Only what has changed is read again. Its methods raise sqlite3.Error."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.executescript(_TABLES)
        self.excluded = ExcludedFiles(db)
        if not db.execute("PRAGMA user_version").fetchone()[0]:  # its notes were taken in without their runs of lines
            db.executescript("UPDATE notes SET mark = NULL; PRAGMA user_version = 1;")

    def follow(self, hidden: Collection[Path], snapshots: list[Snapshot], checkouts: Iterable[Vault] = ()) -> None:
        """Take in what the hidden notes say now, and let go of what has come back into view, also in `checkouts`."""
        known = {name: (number, mark) for number, name, mark in self._db.execute("SELECT * FROM notes")}
        added: set[int] = set()
        for file in hidden:
            if str(file) not in known or known[str(file)][1] != mark_of(file):
                mark = mark_to_keep(file)
                in_view = _namesakes(file, snapshots).difference(hidden)  # it may be a backup
                clues = _clues_to([file]) | derived_keys(file, (each.vault for each in snapshots))
                added |= self._add(file, mark, _keys_in([file]) - _keys_in(in_view), clues - _clues_to(in_view))
        sources = [each.vault for each in snapshots if each.vault.source] + list(checkouts)
        for name in known.keys() - set(map(str, hidden)):
            file = Path(name)
            in_view = _namesakes(file, snapshots).difference(hidden)
            if any(is_in_view_in(source, file) for source in sources):  # no index need ever have it
                in_view.add(file)
            self._release(known[name][0], file, in_view)
        if added:
            rows = self._db.execute("SELECT file, stems FROM conversations WHERE NOT repeats")
            repeating = [(file,) for file, stems in rows if not added.isdisjoint(_keys_said(array("I", stems)))]
            self._db.executemany("UPDATE conversations SET repeats = 1 WHERE file = ?", repeating)

    def has_notes(self) -> bool:
        """Tell whether any note is hidden, or was when it went."""
        return bool(self._db.execute("SELECT 1 FROM notes LIMIT 1").fetchone())

    def file_names(self) -> set[str]:
        """Return the names of those notes' files."""
        return {
            Path(file).name for (file,) in self._db.execute("SELECT file FROM notes WHERE file NOT LIKE 'purged %'")
        }

    def are_in(self, text: str) -> bool:
        """Tell whether a text repeats a hidden note."""
        return self._has_any(_hashed_stems(text))

    def clues_among(self, keys: Collection[str]) -> set[str]:
        """Return those of some `index.clues` that lead to a hidden note."""
        rows = self._db.execute(f"SELECT key FROM clues WHERE key {_AMONG}", (json.dumps(list(keys)),))
        return {key for (key,) in rows}

    def repeating(self, conversations: Collection[Path]) -> list[Path]:
        """Return those of a project's conversation notes that repeat a hidden note."""
        db = self._db
        known = dict(db.execute("SELECT file, mark FROM conversations"))
        for gone in known.keys() - set(map(str, conversations)):
            db.execute("DELETE FROM conversations WHERE file = ?", (gone,))
        for file in conversations:
            if mark_of(file) != known.get(str(file)):
                mark = mark_to_keep(file)
                stems = _hashed_stems(f"{file.stem}\n{_without_header(_text_of(file))}").tobytes()
                db.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, NULL, ?)", (str(file), mark, stems))
        for name, stems in db.execute("SELECT file, stems FROM conversations WHERE repeats IS NULL").fetchall():
            db.execute("UPDATE conversations SET repeats = ? WHERE file = ?", (self._has_any(array("I", stems)), name))
        return [Path(name) for (name,) in db.execute("SELECT file FROM conversations WHERE repeats")]

    def repeating_outputs(
        self, run_ids: Iterable[str], output_of: Callable[[str], str], documents: "ProjectDocuments"
    ) -> set[str]:
        """Return those of some runs whose output repeats a hidden note's words, or a hidden file's lines."""
        db = self._db
        db.commit()  # a long output takes a while, and others wait to write
        phrases = db.execute("SELECT count(*), sum(key % 2147483647) FROM phrases").fetchone()
        parts = self.excluded.version()
        if not phrases[0] and not parts[0]:
            return set()
        repeating = set()
        for run_id in run_ids:
            output = output_of(run_id)
            checksum = content_hash(f"{phrases}{parts}{output}".encode(errors="replace"))
            row = db.execute(
                "SELECT repeats FROM outputs WHERE run = ? AND checksum = ?", (run_id, checksum)
            ).fetchone()
            if row is None:
                row = (self._gives_away(output, documents) or bool(self.excluded.repeated_in(output, documents)),)
                db.execute("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", (run_id, checksum, *row))
                db.execute(_DROP_OLD_OUTPUTS, (_KEPT_OUTPUTS,))
                db.commit()
            if row[0]:
                repeating.add(run_id)
        return repeating

    def erase_names(self, files: Collection[Path], note_ids: Collection[str]) -> None:
        """Forget the names of some purged notes, and of the conversations that have gone. Only hashes stay."""
        for number, file, _ in self._db.execute("SELECT * FROM notes").fetchall():
            if Path(file) in files or ids.split_name(Path(file).stem)[1] in note_ids:
                self._db.execute("DELETE FROM clues WHERE note = ?", (number,))
                self._db.execute("UPDATE notes SET file = 'purged ' || number WHERE number = ?", (number,))
        for (file,) in self._db.execute("SELECT file FROM conversations").fetchall():
            if not Path(file).exists():
                self._db.execute("DELETE FROM conversations WHERE file = ?", (file,))

    def _add(self, file: Path, mark: int | None, keys: set[int], clues: set[str]) -> set[int]:
        """What it said earlier stays: it was hidden then too."""
        statement = "INSERT INTO notes VALUES (NULL, ?1, ?2) ON CONFLICT (file) DO UPDATE SET mark = ?2"
        self._db.execute(statement, (str(file), mark))
        (number,) = self._db.execute("SELECT number FROM notes WHERE file = ?", (str(file),)).fetchone()
        self._db.executemany("INSERT OR IGNORE INTO phrases VALUES (?, ?)", ((key, number) for key in keys))
        self._db.executemany("INSERT OR IGNORE INTO clues VALUES (?, ?)", ((key, number) for key in clues))
        return keys

    def _release(self, number: int, file: Path, in_view: set[Path]) -> None:
        """A note that is no longer hidden has been shown again, or moved, or deleted."""
        if file in in_view:
            dropped = self._db.execute("DELETE FROM phrases WHERE note = ?", (number,)).rowcount
            self._db.execute("DELETE FROM clues WHERE note = ?", (number,))
            self._db.execute("DELETE FROM notes WHERE number = ?", (number,))
        elif in_view:
            statement = f"DELETE FROM phrases WHERE note = ? AND key {_AMONG}"
            dropped = self._db.execute(statement, (number, json.dumps(list(_keys_in(in_view))))).rowcount
            statement = f"DELETE FROM clues WHERE note = ? AND key {_AMONG}"
            self._db.execute(statement, (number, json.dumps(list(_clues_to(in_view)))))
            self._db.execute("UPDATE notes SET mark = NULL WHERE number = ?", (number,))
        else:
            return
        if dropped:
            self._db.execute("UPDATE conversations SET repeats = NULL WHERE repeats")

    def _gives_away(self, output: str, documents: "ProjectDocuments") -> bool:
        """What a project's hidden document shares with a visible one, such as a template's lines, is no secret."""
        statement = f"SELECT key, file FROM phrases JOIN notes ON number = note WHERE key {_AMONG}"
        found = self._db.execute(statement, (json.dumps(list(_keys_printed(output))),)).fetchall()
        if not found:
            return False
        files = {Path(file) for _, file in found}
        if not all(map(documents.include, files)):
            return True
        texts = map(_text_of, documents.visible_apart_from(files))
        return not {key for key, _ in found} <= _keys_printed(_lines_also_in(output, texts))

    def _has_any(self, stems: "array[int]") -> bool:
        keys = set(_keys_said(stems))
        statement = "SELECT 1 FROM json_each(?) CROSS JOIN phrases ON phrases.key = value LIMIT 1"
        return bool(self._db.execute(statement, (json.dumps(list(keys)),)).fetchone())


def erase_purged_names(state: Path, files: Collection[Path], note_ids: Collection[str]) -> None:
    """Take the names of purged notes, which hold their titles, out of every project's record. Raises CannotWrite."""
    for record in state.glob("hidden-words/*.sqlite"):
        try:
            with closing(sqlite3.connect(record)) as db, db:
                HiddenWords(db).erase_names(files, note_ids)
        except sqlite3.Error as error:
            raise CannotWrite(f"{record} may still hold the title: {error}.", "Repeat the purge.") from error


def _namesakes(file: Path, snapshots: list[Snapshot]) -> set[Path]:
    """Return the visible notes that have a file's name, or the id in it."""
    name = names.stem(file.name)
    called = (caseless(name), ids.split_name(name)[1])
    return {each.note.file for snapshot in snapshots for each in snapshot.notes_where("name = ? OR id = ?", called)}


def _keys_in(files: Iterable[Path]) -> set[int]:
    """The hash of a tuple of numbers, unlike that of a text, is the same in every process."""
    keys: set[int] = set()
    for text in map(_text_of, files):
        keys.update(hash(tuple(map(_hashed, phrase))) for phrase in phrases_of(_without_header(text)))
        keys.update(map(_key_of_lines, line_runs_of(text)))
    return keys


def _key_of_lines(lines: tuple[str, ...]) -> int:
    return hash((_LINE_END, *(_hashed(f"{line}\n") for line in lines)))


def _keys_printed(output: str) -> set[int]:
    """An agent may print its tools' results as JSON, and a terminal draws the same lines again and again."""
    lines = output.splitlines()
    lines += [part for line in lines if "\\n" in line for part in _ESCAPED_BREAK.split(line)]
    keys = set(_keys_said(_hashed_stems("\n".join(dict.fromkeys(lines)))))
    keys.update(map(_key_of_lines, set(line_runs_in("\n".join(lines)))))
    return keys


def _lines_also_in(output: str, texts: Iterable[str]) -> str:
    """Return the texts with a gap for each line that was not printed. To stem all of them would take long."""
    printed = {_MARGIN.sub("", part).rstrip() for line in output.splitlines() for part in _ESCAPED_BREAK.split(line)}
    lines = (line for text in texts for line in (*text.splitlines(), _GAP))
    return "\n".join(line if _MARGIN.sub("", line).rstrip() in printed else _GAP for line in lines)


def _clues_to(files: Iterable[Path]) -> set[str]:
    return {key for file in files for key in sure_keys(file) | likely_keys(file)}


def _keys_said(stems: "array[int]") -> Iterable[int]:
    return map(hash, runs_in(stems))


def _hashed_stems(text: str) -> "array[int]":
    stems = array("I")
    for line in text.splitlines():
        stems.extend(map(_hashed, stems_of(line)))
        stems.append(_LINE_END)
    return stems


def _hashed(stem: str) -> int:
    return zlib.crc32(stem.encode(errors="replace"))


def _text_of(file: Path) -> str:
    return decode(legible(content_of(file) or b""))


def _without_header(text: str) -> str:
    return text[read_header(text).size :]
