"""Putting the sidecar's notes before `vault.audience_decision`, and recording what it decides."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Set
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.errors import Busy
from vaultkeeper.index.sidecar import Role
from vaultkeeper.index.skipped import unread_paths
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.unindexed import record_unindexed, rule_files, unindexed_files
from vaultkeeper.vault.audience import (
    Audience,
    Standing,
    is_unread,
    standing_of_gone,
    standing_of_purged,
    standing_of_unread,
    widest_audience,
)
from vaultkeeper.vault.audience_decision import Audiences, decide
from vaultkeeper.vault.elsewhere import Search, Sighting, content_of, is_in_bin, keys_of_file
from vaultkeeper.vault.file_stamps import mark_of, mark_to_keep
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.ledger import Ledger, hidden_in_other_vaults
from vaultkeeper.vault.references import gone_key, is_gone_key, key_behind, name_keys, names_a_file
from vaultkeeper.vault.text import caseless, decode

_AMONG = "IN (SELECT value FROM json_each(?))"
_UNRECORDED = "unrecorded"
"""Stands among the deciding keys while the ledger lacks the last decision."""
_FEWEST_WORDS_OF_A_DUPLICATE = 2
_SHARE_OF_A_DUPLICATE = 0.95


class SidecarCatalogue:
    """The notes of an index, and some `sightings` on disk, which are more recent than any row for their place.

    The `gone` keys stand for notes that are referred to and nowhere to be found.
    """

    def __init__(self, snapshot: Snapshot, sightings: Iterable[Sighting], gone: Collection[str]) -> None:
        self._snapshot = snapshot
        self.gone = gone
        self.asked: set[str] = set()
        """The keys that `related` has been given."""
        self._sightings = {each.standing.place: each for each in sightings}

    def restricted(self) -> list[Standing]:
        """Return the notes whose own audience is narrower than their vault's, and every sighting."""
        purged = self._snapshot.column("SELECT purged FROM standings WHERE purged IS NOT NULL")
        rows = self._snapshot.column("SELECT standing FROM standings WHERE restricted")
        sighted = [each.standing for each in self._sightings.values()]
        return [*self._read(rows), *sighted, *map(standing_of_purged, purged), *map(standing_of_gone, self.gone)]

    def related(self, keys: Collection[str]) -> list[Standing]:
        """Return the indexed notes that have any of the keys, other than in a mere link."""
        self.asked.update(keys)
        statement = f"""SELECT standing FROM standings WHERE place IN (
            SELECT place FROM keys WHERE key {_AMONG} AND role != {Role.MENTION})"""
        return self._read(self._snapshot.column(statement, (json.dumps(list(keys)),)))

    def read_alike(self, place: str, other_place: str) -> bool | None:
        """Tell whether nearly all of one note's words are the other's, or None if either has gone."""
        words, other_words = self._words_at(place), self._words_at(other_place)
        if words is None or other_words is None:
            return None
        if len(words) < _FEWEST_WORDS_OF_A_DUPLICATE:
            return False
        return len(words & other_words) >= _SHARE_OF_A_DUPLICATE * len(words)

    def _read(self, rows: list[str]) -> list[Standing]:
        standings = (Standing.from_row(json.loads(row)) for row in rows)
        return [standing for standing in standings if standing.place not in self._sightings]

    def _words_at(self, place: str) -> set[str] | None:
        """Return a note's words, less its header and headings, which a template gives to many notes."""
        files = [self._snapshot.vault.root / path for path in paths_at(self._snapshot, [place])]
        if place in self._sightings:
            files = [self._sightings[place].file]
        data = content_of(files[0]) if files else None
        if data is None:
            return None
        text = decode(data)
        prose = re.sub(r"(?m)^#+ .*", "", text[read_header(text).size :])
        return set(re.findall(r"\w+", caseless(prose)))


def keys_of(snapshot: Snapshot, paths: Collection[str]) -> set[tuple[str, str, int]]:
    """Return each key that some notes have or refer to, with the note's place and the key's role.

    Those of a note that could not be read come with no place.
    """
    statement = f"SELECT key, place, role FROM standings JOIN keys USING (place) WHERE path {_AMONG}"
    keys = set(snapshot.db.execute(statement, (json.dumps(list(paths)),)))
    for path in unread_paths(snapshot).intersection(paths):
        keys.update((key, "", Role.NAME) for key in standing_of_unread(snapshot.vault, path).names)
    return keys


def keys_to_seek(snapshot: Snapshot) -> set[str]:
    """Return all the keys that `sight` would look for: those that no indexed note has, or that a record refers to."""
    statement = f"""SELECT key FROM keys WHERE role >= {Role.SOURCE}
        EXCEPT SELECT key FROM keys WHERE role = {Role.NAME}
        UNION SELECT key FROM standings CROSS JOIN keys USING (place) WHERE own AND role >= {Role.SOURCE}"""
    return set(snapshot.column(statement))


def paths_at(snapshot: Snapshot, places: Collection[str]) -> list[str]:
    """Return the paths of the indexed files that have these places."""
    return snapshot.column(f"SELECT path FROM standings WHERE place {_AMONG}", (json.dumps(list(places)),))


def standings_of(snapshot: Snapshot, paths: Collection[str]) -> dict[str, Standing]:
    """Return what bears on the audience of each of the paths that is indexed."""
    rows = snapshot.db.execute(f"SELECT path, standing FROM standings WHERE path {_AMONG}", (json.dumps(list(paths)),))
    return {path: Standing.from_row(json.loads(stored)) for path, stored in rows}


def paths_that_mention(snapshot: Snapshot, keys: Collection[str]) -> list[str]:
    """Return the notes that link to any of the keys."""
    return _paths_with(snapshot, keys, Role.MENTION)


def paths_that_copy(snapshot: Snapshot, keys: Collection[str]) -> list[str]:
    """Return the notes that have any of the keys as a source."""
    return _paths_with(snapshot, keys, Role.SOURCE)


def paths_named(snapshot: Snapshot, keys: Collection[str]) -> list[str]:
    """Return the notes, hidden or not, that have any of the keys as a name."""
    return _paths_with(snapshot, keys, Role.NAME)


def keys_of_no_file(snapshot: Snapshot, personal: Path, keys: Set[str]) -> set[str]:
    """Return those of some keys that no file has as a name, whether it is indexed or not. One in a bin has gone."""
    root = snapshot.vault.root
    found = {key for key, paths in _bearers(snapshot, keys).items() if any((root / each).exists() for each in paths)}
    for _, path in unindexed_files(snapshot, personal):
        if not is_in_bin(path):
            found |= name_keys(path)
    return set(keys) - found


def _paths_with(snapshot: Snapshot, keys: Collection[str], role: int) -> list[str]:
    statement = f"SELECT DISTINCT path FROM keys JOIN standings USING (place) WHERE key {_AMONG} AND role = ?"
    return snapshot.column(statement, (json.dumps(list(keys)), role))


class Survey(NamedTuple):
    """The notes that were found on disk, and the gone keys of those that are referred to and nowhere to be found."""

    sightings: list[Sighting]
    gone: set[str]


def sight(snapshot: Snapshot, ledger: Ledger, keys: Set[str], *, from_own: Set[str] = frozenset()) -> Survey:
    """Read the watched notes again, and look on disk for those of the keys that the index cannot answer for.

    A read may have reconciled only the environment folder, so what a note there refers to, as the keys `from_own`
    count as being, is not taken from the index of the rest.
    """
    search = Search(snapshot.vault, ledger.personal)
    watched, names_of_vanished = _sight_watched(snapshot, search)
    referred = _referred_to(snapshot, keys | names_of_vanished) | dict.fromkeys(from_own, True)
    referred = {key: by_own_note for key, by_own_note in referred.items() if not is_gone_key(key)}

    found, to_read_again = _found_in_index(snapshot, referred)
    sightings = search.sight_all(snapshot.vault.root / path for path in to_read_again)
    found |= _names_in(sightings)
    if missing := {key for key in referred.keys() - found if names_a_file(key)}:
        unindexed = unindexed_files(snapshot, ledger.personal)
        sightings += search.find(missing, unindexed, lambda: _names_remembered(snapshot, ledger))
    sightings = [*watched, *sightings]
    found |= _names_in(sightings)

    gone = {key for key in snapshot.hidden_keys if is_gone_key(key) and key_behind(key) not in found}
    gone |= set(map(gone_key, referred.keys() - found))
    return Survey(sightings, (gone & from_own) | _referred_to(snapshot, gone).keys())


def _names_remembered(snapshot: Snapshot, ledger: Ledger) -> set[str]:
    return {name for each in ledger.read().get(snapshot.vault.identity, ()) for name in each.names}


def _sight_watched(snapshot: Snapshot, search: Search) -> tuple[list[Sighting], set[str]]:
    """Return the watched notes as they are now, and the names of those that are no longer where they were."""
    sightings = []
    names_of_vanished: set[str] = set()
    rows = snapshot.db.execute("SELECT file, mark, standing FROM watched WHERE standing IS NOT NULL")
    for file, mark, stored in rows.fetchall():
        standing = Standing.from_row(json.loads(stored))
        if mark_of(file) == mark:
            sightings.append(Sighting(Path(file), standing, mark))
        elif sighting := search.sight(Path(file)):
            sightings.append(sighting)
        else:
            names_of_vanished |= standing.names
    return sightings, names_of_vanished


def _found_in_index(snapshot: Snapshot, referred: dict[str, bool]) -> tuple[set[str], set[str]]:
    """Return the keys that the index answers for, and the paths of the notes whose rows cannot be trusted to."""
    found: set[str] = set()
    to_read_again: set[str] = set()
    for key, paths in _bearers(snapshot, referred).items():
        all_outside = all(snapshot.vault.within_own(path) is None for path in paths)
        if referred[key] and all_outside:
            to_read_again.update(paths)
        else:
            found.add(key)
    return found, to_read_again


def _names_in(sightings: list[Sighting]) -> set[str]:
    return {name for each in sightings for name in each.standing.names}


def decide_for(snapshot: Snapshot, survey: Survey, remembered: Collection[Standing]) -> Audiences:
    """Work out the audiences of an index's notes. What has gone is not to be remembered: that is looked for anew."""
    return _decide(snapshot, SidecarCatalogue(snapshot, *survey), remembered)


def _decide(snapshot: Snapshot, catalogue: SidecarCatalogue, remembered: Collection[Standing]) -> Audiences:
    audiences = decide(catalogue, remembered, widest_audience(snapshot.vault))
    return audiences._replace(to_remember=audiences.to_remember.difference(map(standing_of_gone, catalogue.gone)))


def bear_on_audiences(db: sqlite3.Connection, paths: Collection[str]) -> bool:
    """Tell whether a SidecarCatalogue would give any of some notes to a decision that went as the last one did."""
    statement = f"""SELECT 1 FROM standings WHERE path {_AMONG} AND (restricted OR purged IS NOT NULL OR EXISTS (
        SELECT 1 FROM keys CROSS JOIN deciding_keys USING (key)
        WHERE keys.place = standings.place AND role != {Role.MENTION}))"""
    return bool(db.execute(statement, (json.dumps(list(paths)),)).fetchone())


class Touched(NamedTuple):
    """What an update did to some notes: the `keys` that they have come, or ceased, to have or refer to.

    `bears` says whether they `bear_on_audiences`, or did before.
    """

    keys: set[str]
    bears: bool


def settle(snapshot: Snapshot, ledger: Ledger, touched: Touched) -> Audiences | None:
    """Decide every audience anew, and record the outcome in the sidecar and the ledger.

    Returns None instead if nothing has changed that the last decision rested on.
    """
    db, vault = snapshot.db, snapshot.vault
    changed_keys, is_due = touched
    appeared = record_unindexed(snapshot, ledger.personal)
    rule_marks = {file: mark_to_keep(file) for file in rule_files(snapshot)}
    if _have_rules_changed(snapshot, ledger, rule_marks):
        db.execute("UPDATE watched SET mark = NULL")  # so that each is read again, under the new rules
        changed_keys, is_due = changed_keys | keys_to_seek(snapshot), True
    elif appeared:
        changed_keys = changed_keys.union(*(keys_of_file(vault, path, file) for path, file in appeared.items()))
    survey = sight(snapshot, ledger, changed_keys)
    # The ledger's mark is from before it is read: another vault's index may write to it meanwhile.
    marks = {str(ledger.file): mark_of(ledger.file), **rule_marks}
    if not is_due and _is_as_recorded(snapshot, marks, survey):
        return None
    audiences = _decide_and_record(snapshot, ledger, survey, touched.keys)
    _watch(snapshot, marks, survey.sightings)
    return audiences


def _is_as_recorded(snapshot: Snapshot, marks: dict[str, int | None], survey: Survey) -> bool:
    """Tell whether the ledger, the rules and the notes outside the index are as the last decision found them."""
    if snapshot.column("SELECT 1 FROM deciding_keys WHERE key = ?", (_UNRECORDED,)):
        return False
    watched = dict(snapshot.db.execute("SELECT file, mark FROM watched"))
    if watched != marks | {str(each.file): each.mark for each in survey.sightings}:
        return False
    return survey.gone == set(filter(is_gone_key, snapshot.hidden_keys))


def _decide_and_record(snapshot: Snapshot, ledger: Ledger, survey: Survey, touched: Set[str]) -> Audiences:
    db, vault = snapshot.db, snapshot.vault
    sections = ledger.read()
    remembered = sections.get(vault.identity, frozenset())
    foreign = hidden_in_other_vaults(sections, vault.identity)
    seen_hidden = {note.place for note in remembered if note.audience is Audience.NOBODY}
    sightings = [
        each for each in survey.sightings if not (is_unread(each.standing) and each.standing.place in seen_hidden)
    ]
    catalogue = SidecarCatalogue(snapshot, sightings, survey.gone)
    audiences = _decide(snapshot, catalogue, remembered | foreign)

    to_remember = audiences.after_removal(touched) - foreign
    db.execute("DELETE FROM deciding_keys")
    db.executemany("INSERT INTO deciding_keys VALUES (?)", zip(catalogue.asked, strict=True))
    db.execute("DELETE FROM hidden_keys")
    db.executemany("INSERT INTO hidden_keys VALUES (?, ?)", audiences.keys.items())
    try:
        ledger.change(vault.identity, add=to_remember - remembered, drop=remembered - to_remember)
    except (OSError, Busy):  # a sandbox that allows no writes still gets its answer
        db.execute("INSERT INTO deciding_keys VALUES (?)", (_UNRECORDED,))
    return audiences


def _watch(snapshot: Snapshot, marks: dict[str, int | None], sightings: list[Sighting]) -> None:
    """Record the files that each read must look at: those of `marks`, and the sighted notes that are referred to."""
    db = snapshot.db
    db.execute("DELETE FROM watched")
    db.executemany("INSERT INTO watched VALUES (?, ?, NULL)", marks.items())
    referred = _referred_to(snapshot, _names_in(sightings))
    for each in sightings:
        if not each.standing.names.isdisjoint(referred):
            row = (str(each.file), each.mark, json.dumps(each.standing.as_row()))
            db.execute("INSERT OR REPLACE INTO watched VALUES (?, ?, ?)", row)


def record_audiences(snapshot: Snapshot, audiences: Audiences) -> tuple[list[str], list[str]]:
    """Give each file its audience. Returns the paths that are now hidden from agents, and those that no longer are."""
    db = snapshot.db
    before = dict(db.execute("SELECT place, audience FROM standings WHERE audience IS NOT NULL"))
    db.execute("UPDATE standings SET audience = NULL WHERE audience IS NOT NULL")
    db.executemany(
        "UPDATE standings SET audience = ? WHERE place = ?",
        ((audience, place) for place, audience in audiences.notes.items()),
    )
    hidden = {place for place, audience in audiences.notes.items() if audience is Audience.NOBODY}
    were_hidden = {place for place, audience in before.items() if audience == Audience.NOBODY}
    return paths_at(snapshot, hidden - were_hidden), paths_at(snapshot, were_hidden - hidden)


def _have_rules_changed(snapshot: Snapshot, ledger: Ledger, marks: dict[str, int | None]) -> bool:
    """Tell whether a rule file has changed, come or gone."""
    before = dict(snapshot.db.execute("SELECT file, mark FROM watched WHERE standing IS NULL"))
    if not before:  # a new index, which rests on no earlier rules
        return False
    before.pop(str(ledger.file), None)
    return any(before.get(file) != marks.get(file) for file in before.keys() | marks.keys())


def _referred_to(snapshot: Snapshot, keys: Collection[str]) -> dict[str, bool]:
    """Return those of the keys that some note refers to, each with whether one in the environment folder does."""
    statement = f"""SELECT key, max(own) FROM keys JOIN standings USING (place)
        WHERE key {_AMONG} AND role IN ({Role.SOURCE}, {Role.MENTION}) GROUP BY key"""
    return dict(snapshot.db.execute(statement, (json.dumps(list(keys)),)))


def _bearers(snapshot: Snapshot, keys: Collection[str]) -> dict[str, list[str]]:
    """Return the paths of the indexed notes that have each of the keys as a name."""
    statement = f"SELECT key, path FROM keys JOIN standings USING (place) WHERE key {_AMONG} AND role = {Role.NAME}"
    found: dict[str, list[str]] = {}
    for key, path in snapshot.db.execute(statement, (json.dumps(list(keys)),)):
        found.setdefault(key, []).append(path)
    return found
