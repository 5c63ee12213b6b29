"""Keeping a conversation while it goes on, in the notes that an import of it would write.

The notes are the only copy of the text, so whatever hides, edits or purges them has the last word. The record in
the inventory says how far the transcript has been read.
"""

import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.hosts.host import History
from vaultkeeper.hosts.transcripts import rows_from
from vaultkeeper.importers.conversation_notes import Heading, header_and_body, ids_of, notes_of, title_from, turns_in
from vaultkeeper.importers.conversations import (
    Turn,
    cleaned,
    finished_answers,
    showing_in,
    with_answers_erased,
    without_purged,
)
from vaultkeeper.importers.growing_text import GrowingText
from vaultkeeper.importers.histories import HOSTS
from vaultkeeper.memory.inventory import (
    Imported,
    imports_vault,
    is_hidden_import,
    notes_on_disk,
    read_inventory,
    record,
)
from vaultkeeper.memory.provenance import Showing, erased_from, record_during_run, record_showings, share_prompt
from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.store.context import Context
from vaultkeeper.system.files import make_private_folders, write_atomically, writing_to
from vaultkeeper.vault.answers import talk_of
from vaultkeeper.vault.audience import Audience, audience_of_file
from vaultkeeper.vault.dates import parse_date
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.hidden_paths import refuse_hidden_path
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.references import PURGED

_WAIT_WITHOUT_TRANSCRIPT = 5  # seconds: what the hook has heard will not come again


class News(NamedTuple):
    """What a hook knows of a session: where its transcript is, if it has one, and what has just been said.

    `shown` is what the hooks have seen reach the agent since the last time. The session may be part of a `run`.
    """

    host: str
    session: str
    transcript: Path | None
    said: list[Turn]
    shown: Sequence[Showing] = ()
    run: str | None = None


class _Position(NamedTuple):
    """The bytes of the transcript that have been read, and how far the notes were `ahead` at what `size`, if known."""

    offset: int = 0
    ahead: int | None = None
    size: int | None = None

    def stamp(self) -> str:
        return json.dumps(self)


def capture(context: Context, news: News, *, seconds: float) -> bool:
    """Add what is new to a conversation's notes. Returns False if it is hidden, purged, empty or a subagent's.

    It waits for the write lock, and reads the transcript, for some `seconds` each, and leaves the rest for next time.
    Raises Busy, CannotWrite and OSError.
    """
    vault = imports_vault(context, set_up=False)
    if not vault or _is_excluded(context, news.transcript):
        return False
    file = _readable_transcript(news)
    if not file and not news.said:
        return False
    longest = seconds if file else _WAIT_WITHOUT_TRANSCRIPT
    with context.writer.locked(longest=longest), writing_to(context.settings.state):
        earlier = read_inventory(vault).get((news.host, news.session))
        if earlier and (earlier.title == PURGED or is_hidden_import(vault, earlier)):
            return False
        stored = notes_on_disk(vault, earlier)
        position = _position_in(file, earlier)
        text = GrowingText(turns_in(stored.values()), position.ahead, position.size)
        offset, started = position.offset, datetime.now().astimezone()
        purged = PurgedWords(context.settings)
        shown = [each._replace(spared=finished_answers(text.turns())) for each in news.shown]
        if file:
            history = HOSTS[news.host]
            offset, heard = _read_on(history, file, offset, seconds)
            if described := history.transcript(file):
                started = described.started
            elif any(isinstance(each, Turn) for each in heard):
                return False
            shown += _take_in(text, heard, purged)
        for turn in without_purged(news.said, purged):
            text.add_from_hook(turn)
        turns = text.turns()
        if not turns:
            return False
        turns = with_answers_erased(turns, _record_shown(context, news, shown))
        heading = _heading(news, turns, earlier, stored, started)
        notes = _keeping_headers(dict(notes_of(heading, turns)), stored)
        kept = earlier or Imported(news.host, news.session, "", "", 0, "added", captured=True)
        kept = replace(kept, title=heading.title)
        _write(context, vault, kept, stored, notes)
        kept = replace(kept, source=str(file or kept.source), items=len(turns))
        kept = replace(kept, stamp=_Position(offset, text.ahead, text.size).stamp(), marks=list(notes))
        if notes != stored:
            kept = replace(kept, when=datetime.now().astimezone().isoformat(timespec="seconds"))
        if kept != earlier:
            record(context, vault, [kept])
    return True


def _is_excluded(context: Context, transcript: Path | None) -> bool:
    return transcript is not None and audience_of_file(transcript, context.settings.state) is Audience.NOBODY


def _readable_transcript(news: News) -> Path | None:
    history = HOSTS.get(news.host)
    if history and history.has_transcripts and news.transcript and news.transcript.is_file():
        return news.transcript
    return None


def _position_in(file: Path | None, earlier: Imported | None) -> _Position:
    """Reading starts over after an import, whose stamp is no position, and in a transcript that has been replaced."""
    if not earlier or not re.fullmatch(r"\[\d+, \d+(, \d+)?\]", earlier.stamp):
        return _Position()
    position = _Position(*json.loads(earlier.stamp))
    if file and (str(file) != earlier.source or file.stat().st_size < position.offset):
        return _Position()
    return position


def _read_on(history: History, file: Path, offset: int, seconds: float) -> tuple[int, list[Turn | Showing]]:
    """Return how far the transcript has been read when the time is up, and what was said and shown on the way."""
    deadline = time.monotonic() + seconds
    heard: list[Turn | Showing] = []
    for row, end in rows_from(file, offset):
        if showing := showing_in(row):
            heard.append(showing)
        heard += cleaned(history.speech_in(row))
        offset = end
        if time.monotonic() > deadline:
            break
    return offset, heard


def _take_in(text: GrowingText, heard: list[Turn | Showing], purged: PurgedWords) -> list[Showing]:
    """Add a transcript's turns to the text. Returns its showings, each with its place among the answers."""
    shown = []
    for each in heard:
        if isinstance(each, Showing):
            shown.append(each._replace(spared=text.answers_met()))
        else:
            text.add_from_transcript(*without_purged([each], purged))
    return shown


def _record_shown(context: Context, news: News, shown: list[Showing]) -> int | None:
    """Returns how many answers are not to be erased. A run and its session are shown the same."""
    talk = talk_of(news.host, news.session)
    if news.run:
        record_during_run(context, news.run, shown)
        share_prompt(context, news.run, talk)
    if shown:
        record_showings(context, talk, shown)
    return erased_from(context, talk)


def _heading(
    news: News, turns: list[Turn], earlier: Imported | None, stored: Mapping[str, bytes], started: datetime
) -> Heading:
    """A conversation keeps its title and its date for as long as it has a note."""
    if not earlier or not stored:
        return Heading(news.host, news.session, title_from(turns[0].text), started)
    header, _ = header_and_body(next(iter(stored.values())))
    created = parse_date(read_header(header).properties.first("created") or "")
    return Heading(news.host, news.session, earlier.title, created or started)


def _keeping_headers(notes: Mapping[str, bytes], stored: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the notes with the headers that they have on disk, which a person may have edited."""
    kept = dict(notes)
    for path in notes.keys() & stored.keys():
        header, _ = header_and_body(stored[path])
        _, body = header_and_body(notes[path])
        kept[path] = (header + body).encode()
    return kept


def _write(context: Context, vault: Vault, kept: Imported, stored: dict[str, bytes], notes: dict[str, bytes]) -> None:
    """No previous version is kept: the notes only grow, and a copy for each turn would outgrow every bound."""
    for path in notes:
        refuse_hidden_path(vault, path)
    make_private_folders(context.settings.state, vault.root)
    if notes.keys() - stored.keys():  # a note that is in no record would escape purges and never expire
        record_showings(context, talk_of(kept.kind, kept.id), [], aliases=ids_of(notes))
        record(context, vault, [replace(kept, marks=list(stored | notes))])
    for path, note in notes.items():
        if note != stored.get(path):
            write_atomically(vault.root / path, note)
    for path in stored.keys() - notes.keys():
        (vault.root / path).unlink()
