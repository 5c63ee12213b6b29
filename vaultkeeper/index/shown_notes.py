"""This machine's record of the notes that an agent was shown in each talk, which is a conversation or a run.

What the agent said afterwards may retell them, in any words, and so may any talk that was shown those answers.
The record is not part of the cache: only it says so.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.connections import open_file
from vaultkeeper.system.files import make_private_folders

ANY_NOTE = "any note"
"""The key of what a talk was shown, where that is not known."""
AFTER_THE_PROMPT = 1
"""A run's words go whole, so its `spared` only tells what was in its prompt, at 0, from what came later."""

# In `shown`, `spared` counts a talk's answers from before it was shown a key, which was between `since` and `until`.
# Where the key is an alias of another talk, `seen` counts the answers of that one which were then in view.
# In `withholdings`, `spared` counts the answers in view from `since` to `until`, which is null while it lasts.
# `unconfirmed` has the keys of purged notes whose retellings are only hidden, each with the keys of the purged ids.
_TABLES = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS shown (project TEXT, key TEXT, talk TEXT, moved_from TEXT, spared INTEGER,
    since REAL, until REAL, seen INTEGER, PRIMARY KEY (project, key, talk, moved_from)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS shown_by_key ON shown (key);
CREATE INDEX IF NOT EXISTS shown_by_talk ON shown (talk);
CREATE TABLE IF NOT EXISTS aliases (key TEXT PRIMARY KEY, talk TEXT);
CREATE INDEX IF NOT EXISTS aliases_by_talk ON aliases (talk);
CREATE TABLE IF NOT EXISTS withholdings (project TEXT, talk TEXT, spared INTEGER, since REAL, until REAL);
CREATE INDEX IF NOT EXISTS withholdings_by_talk ON withholdings (talk);
CREATE TABLE IF NOT EXISTS expired (talk TEXT PRIMARY KEY, since REAL);
CREATE TABLE IF NOT EXISTS purged (key TEXT PRIMARY KEY, since REAL);
CREATE TABLE IF NOT EXISTS unconfirmed (key TEXT, purge TEXT, PRIMARY KEY (key, purge)) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""
_WIDEN = """ON CONFLICT DO UPDATE SET spared = min(spared, excluded.spared), since = min(since, excluded.since),
    until = max(until, excluded.until), seen = max(seen, excluded.seen)"""
_ALL_ANSWERS = 1 << 40
_KEPT_AFTER_EXPIRY_SECONDS = 30 * 86400  # for as long as Claude Code keeps a transcript that may be read late
_AMONG = "IN (SELECT value FROM json_each(?))"
_FILE = "shown.sqlite"


class Clue(NamedTuple):
    """A key by which a note is known. One that others may share counts only once the file `moved_from` has gone."""

    key: str
    moved_from: str = ""


class Period(NamedTuple):
    """The earliest and the latest time at which something may have been shown. Both are 0 if that is not known."""

    since: float
    until: float


class _Exposure(NamedTuple):
    """A talk came to know of a note after its first `spared` answers, and no earlier than `since`."""

    talk: str
    spared: int
    since: float


class Purge(NamedTuple):
    """The notes that one purge takes: the keys of their ids, and every file that they have been, with its keys."""

    id_keys: set[str]
    file_keys: set[str]
    files: set[Path]


class ShownNotes:
    """A `project` is the identity of its vault of conversations."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("PRAGMA secure_delete = ON")
        if not self._column("PRAGMA user_version")[0]:
            db.executescript(_TABLES)

    def add(self, project: str, talk: str, clues: Collection[Clue], spared: int, when: Period, now: float) -> None:
        """Record what a talk was shown."""
        keys = json.dumps([clue.key for clue in clues])
        purged = set(self._column(f"SELECT key FROM purged WHERE key {_AMONG} AND since < ?", keys, when.since))
        seen = self._answers_in_view(keys, when)
        rows = [
            (project, key, talk, moved_from, spared, when.since, now, seen.get(key, _ALL_ANSWERS))
            for key, moved_from in clues
            if key not in purged
        ]
        self._db.executemany(f"INSERT INTO shown VALUES (?, ?, ?, ?, ?, ?, ?, ?) {_WIDEN}", rows)

    def share_prompt(self, run: str, talk: str) -> None:
        """Record that a session was shown all that was in the prompt of its run."""
        statement = f"""INSERT INTO shown SELECT project, key, ?, moved_from, 0, since, until, seen FROM shown
            WHERE talk = ? AND spared < ? {_WIDEN}"""
        self._db.execute(statement, (talk, run, AFTER_THE_PROMPT))

    def add_aliases(self, talk: str, keys: Collection[str]) -> None:
        """Record the keys of the ids under which a talk's words are given out."""
        if keys:
            self._db.execute("DELETE FROM expired WHERE talk = ?", (talk,))
        self._db.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", ((key, talk) for key in keys))

    def keys(self, project: str) -> list[str]:
        """Return the keys of all that has been shown in a project."""
        return self._column("SELECT DISTINCT key FROM shown WHERE project = ?", project)

    def files(self, project: str) -> list[Path]:
        """Return where the notes lay that were shown in a project, less those with an id in their name."""
        statement = "SELECT DISTINCT moved_from FROM shown WHERE project = ? AND moved_from != ''"
        return list(map(Path, self._column(statement, project)))

    def known_talks(self) -> set[str]:
        """Return the talks whose words were kept together with what they were shown. Version 0.2.0 kept only words."""
        return set(self._column("SELECT DISTINCT talk FROM aliases"))

    def unknown_talks(self, project: str) -> set[str]:
        """Return the talks of a project that count as shown any note."""
        return set(self._column("SELECT talk FROM shown WHERE project = ? AND key = ?", project, ANY_NOTE))

    def drop_unknown(self, talks: Collection[str]) -> None:
        """Have some talks no longer count as shown any note."""
        self._db.execute(f"DELETE FROM shown WHERE key = ? AND talk {_AMONG}", (ANY_NOTE, json.dumps(list(talks))))

    def retelling(self, project: str, keys: Collection[str]) -> dict[str, int]:
        """Return the talks that may retell a note with one of the keys, each with how many answers came before."""
        statement = f"SELECT moved_from, talk, spared, since FROM shown WHERE project = ? AND key {_AMONG}"
        rows = self._db.execute(statement, (project, json.dumps(list(keys))))
        return self._with_followers(_Exposure(*row) for moved_from, *row in rows if not os.path.exists(moved_from))

    def note_withheld(self, project: str, withheld: Mapping[str, int], now: float) -> None:
        """Record which answers are out of sight, so that whoever is shown the rest is not taken to know them.

        That is kept once they are back, since a transcript of that time may be read again.
        """
        lasting = "project = ? AND until IS NULL"
        before = dict(self._db.execute(f"SELECT talk, spared FROM withholdings WHERE {lasting}", (project,)))
        for talk, _ in before.items() - withheld.items():
            self._db.execute(f"UPDATE withholdings SET until = ? WHERE talk = ? AND {lasting}", (now, talk, project))
        for talk, spared in withheld.items() - before.items():
            self._db.execute("INSERT INTO withholdings VALUES (?, ?, ?, ?, NULL)", (project, talk, spared, now))

    def note_purge(self, purge: Purge, now: float, *, is_confirmed: bool) -> None:
        """Record a purge, and forget the names of its files. Until it is confirmed, it erases no answer."""
        keys = self._keys_of(purge)
        if is_confirmed:
            self._db.execute(f"DELETE FROM unconfirmed WHERE key {_AMONG}", (json.dumps(list(keys)),))
        else:
            new = keys.difference(self._column("SELECT key FROM purged"))
            self._db.executemany("INSERT OR IGNORE INTO unconfirmed VALUES (?, ?)", product(new, purge.id_keys))
        self._db.executemany("INSERT OR IGNORE INTO purged VALUES (?, ?)", ((key, now) for key in keys))
        self._db.execute(f"DELETE FROM shown WHERE moved_from {_AMONG}", (json.dumps(list(map(str, purge.files))),))

    def unconfirmed(self) -> set[str]:
        """Return the keys of the purged notes whose retellings are only hidden."""
        return set(self._column("SELECT key FROM unconfirmed"))

    def awaiting_erasure(self, project: str) -> dict[str, set[str]]:
        """Return the talks that may retell those notes, by the key of each id that was purged."""
        purges = self._db.execute("SELECT purge, json_group_array(key) FROM unconfirmed GROUP BY purge").fetchall()
        return {purge: set(self.retelling(project, json.loads(keys))) for purge, keys in purges}

    def at_stake(self, purge: Purge) -> list[str]:
        """Return the talks of every project that would lose more answers by a confirmed purge than they have."""
        retelling, erased = self._retelling_anywhere(self._keys_of(purge)), self.erased()
        kept = retelling.keys() - self._column("SELECT talk FROM expired")
        return [talk for talk in kept if retelling[talk] < erased.get(talk, _ALL_ANSWERS)]

    def erased(self) -> dict[str, int]:
        """Return the talks of every project that lose answers to a purge, each with how many answers came before."""
        return self._retelling_anywhere(self._column("SELECT key FROM purged EXCEPT SELECT key FROM unconfirmed"))

    def expire(self, talks: Collection[str], now: float) -> None:
        """Record that some talks' words are no longer kept. That a session was shown them may be recorded later."""
        self._db.executemany("INSERT OR REPLACE INTO expired VALUES (?, ?)", ((talk, now) for talk in talks))
        self._forget(self._column("SELECT talk FROM expired WHERE since < ?", now - _KEPT_AFTER_EXPIRY_SECONDS))

    def _forget(self, talks: Collection[str]) -> None:
        """Their followers take over what they knew."""
        pass_on = f"""INSERT INTO shown
            SELECT follower.project, known.key, follower.talk, known.moved_from, follower.spared, follower.since,
                known.until, known.seen
            FROM aliases JOIN shown AS follower USING (key) JOIN shown AS known ON known.talk = aliases.talk
            WHERE aliases.talk = ?1 AND follower.talk != ?1
                AND follower.seen > known.spared AND follower.until >= known.since {_WIDEN}"""
        for talk in talks:
            self._db.execute(pass_on, (talk,))
            for table in ("shown", "aliases", "withholdings", "expired"):
                self._db.execute(f"DELETE FROM {table} WHERE talk = ?", (talk,))

    def _keys_of(self, purge: Purge) -> set[str]:
        """To purge a tombstone is to repeat the purge that left it."""
        earlier = self._column(f"SELECT key FROM unconfirmed WHERE purge {_AMONG}", json.dumps(list(purge.id_keys)))
        return purge.id_keys.union(purge.file_keys, earlier)

    def _retelling_anywhere(self, keys: Collection[str]) -> dict[str, int]:
        rows = self._db.execute(f"SELECT talk, spared, since FROM shown WHERE key {_AMONG}", (json.dumps(list(keys)),))
        return self._with_followers(_Exposure(*row) for row in rows)

    def _with_followers(self, exposures: Iterable[_Exposure]) -> dict[str, int]:
        """Add each talk that was shown one of the later answers, and so on, however many hands they went through."""
        followers = """SELECT shown.talk, spared, since FROM aliases JOIN shown USING (key)
            WHERE aliases.talk = ?1 AND shown.talk != ?1 AND seen > ?2 AND until >= ?3"""
        earliest: dict[str, _Exposure] = {}
        pending = list(exposures)
        while pending:
            exposure = pending.pop()
            known = earliest.get(exposure.talk)
            if known:
                exposure = _Exposure(known.talk, min(known.spared, exposure.spared), min(known.since, exposure.since))
            if exposure != known:
                earliest[exposure.talk] = exposure
                pending += (_Exposure(*row) for row in self._db.execute(followers, exposure))
        return {talk: exposure.spared for talk, exposure in earliest.items()}

    def _answers_in_view(self, keys: str, when: Period) -> dict[str, int]:
        """Return, for those of some keys that are aliases of talks, how many answers were in view in a period."""
        talks = dict(self._db.execute(f"SELECT key, talk FROM aliases WHERE key {_AMONG}", (keys,)))
        if not talks:
            return {}
        in_view = self._retelling_anywhere(self._column("SELECT key FROM purged WHERE since < ?", when.since))
        throughout = f"""SELECT talk, spared FROM withholdings
            WHERE talk {_AMONG} AND since < ? AND (until IS NULL OR until > ?)"""
        for talk, spared in self._db.execute(throughout, (json.dumps(list(talks.values())), *when)):
            in_view[talk] = min(spared, in_view.get(talk, spared))
        return {key: in_view.get(talk, _ALL_ANSWERS) for key, talk in talks.items()}

    def _column(self, statement: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._db.execute(statement, parameters)]


def has_shown_notes(state: Path) -> bool:
    """Tell whether there is a record."""
    return (state / _FILE).exists()


@contextmanager
def shown_notes(state: Path) -> Iterator[ShownNotes]:
    """Open the record for one transaction. Raises CannotWrite and OSError."""
    make_private_folders(state)
    try:
        with closing(open_file(state / _FILE, create=not has_shown_notes(state))) as db, db:
            db.isolation_level = "DEFERRED"  # the first write begins the transaction
            yield ShownNotes(db)
    except sqlite3.Error as error:
        raise CannotWrite(
            f"{state / _FILE} cannot be used: {error}.",
            "Until it can, no conversation is kept. Try again, or restore it. If you delete it, it is made anew from "
            "the hosts' transcripts, and a conversation that has none counts as shown every note.",
        ) from error
