"""Making snapshots answer as things stood at an earlier time."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.index.changes import Changes
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.update import apply_changes
from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.reporting import Reporter, some_of
from vaultkeeper.search.hits import Hit, obsidian_uri
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.timeline import retired_records, saved_after, written_after
from vaultkeeper.system.local_time import local_time, timestamp_of
from vaultkeeper.vault.audience import Audience, audience_of_bytes
from vaultkeeper.vault.dates import parse_bound, stated_time
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.readable import readable_text
from vaultkeeper.vault.readable_versions import file_to_read, versions_for_agents
from vaultkeeper.vault.text import decode
from vaultkeeper.vault.text_times import text_times
from vaultkeeper.vault.versions import Versions, saved_at

# The most days in a year and in a month, by the length of their spelling.
_MOST_DAYS = {len("2026"): 366, len("2026-03"): 31}


class Past(NamedTuple):
    """The snapshots to search, and for each stand-in file the previous version that it is a copy of.

    `saved_later` has, by each note's address and id, the time of a text that may not be the one that it had then.
    """

    snapshots: list[Snapshot]
    versions: dict[Path, Path]
    saved_later: dict[tuple[str, str], float]

    def dated(self, hit: Hit) -> Hit:
        """Have a hit name the file that holds its text, say if that was saved later, and quote no link that was."""
        hit = replace(hit, file=self.versions.get(hit.file, hit.file))
        if saved := self.saved_later.get((hit.address, hit.id)):
            hit = replace(hit, saved_later=local_time(saved).date().isoformat())
        links = tuple(lead for lead in hit.links if (lead.address, lead.id) not in self.saved_later)
        return replace(hit, links=links, uri=obsidian_uri(hit))


def end_of(when: str | date) -> float:
    """Return the last instant of a day, a month or a year, or a time as it is. Raises InvalidInput."""
    if not isinstance(when, str):
        when = when.isoformat()
    text = when.strip()
    start = parse_bound(text)
    if ":" in text:
        return timestamp_of(start)
    after = start + timedelta(days=1)
    if text[:4].isdecimal() and len(text) in _MOST_DAYS:
        after = (start + timedelta(days=_MOST_DAYS[len(text)])).replace(day=1)
    return timestamp_of(after) - 0.001


@contextmanager
def as_things_stood(context: Context, store: Store, then: float, *, retired: bool) -> Iterator[Past]:
    """Hide what states a later date, and add the texts that notes had then.

    What no longer held by then is hidden too, unless the `retired` notes are asked for.
    """
    past = Past(list(store.snapshots), {}, {})
    keyed = store.records(NoteType.KNOWLEDGE, having="revised")
    revised_since = [record for record in keyed if record.time("revised") > then]
    edited_since = _edited_since(context.settings, store, then)
    versions = Versions(context.settings.state)
    with ExitStack() as stack:
        for snapshot in store.snapshots:
            snapshot.passed_over = written_after(snapshot, then)
            if not retired:
                snapshot.passed_over |= _retired_by(store, snapshot, then)
            revised = [record for record in revised_since if _is_searched(snapshot, record)]
            edited = [record for record in edited_since if _is_searched(snapshot, record)]
            saved = saved_after(snapshot, then)
            changed = {record.note.path: record for record in [*revised, *(record for record, _ in saved)]}
            held = _versions_at(context.settings, versions, changed.values(), then)
            texts = {path: file for path, file in held.items() if _says_something_else(file, changed[path], then)}
            _warn_of_unkept(context, revised, texts, "left out")
            _warn_of_unkept(context, edited, texts, "searched as it is now")
            outdated = [*revised, *(changed[path] for path in texts)]
            snapshot.passed_over |= {record.indexed.doc for record in outdated}
            past.saved_later.update(_saved_later(saved, held, then))
            if texts:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                dates = {path: min(changed[path].indexed.modified, saved_at(file)) for path, file in texts.items()}
                stand_in = stack.enter_context(closing(_index_of(snapshot, folder, texts, dates)))
                past.snapshots.append(stand_in)
                for path, file in texts.items():
                    past.versions[folder / path] = file_to_read(context.settings, file, snapshot.hidden_keys)
        yield past


def _saved_later(
    saved: list[tuple[Record, float]], held: Mapping[str, Path], then: float
) -> Iterator[tuple[tuple[str, str], float]]:
    """Yield the notes for which no text from before a time is kept. A version too may hold a later edit by hand."""
    for record, when in saved:
        if record.note.path in held:
            when = saved_at(held[record.note.path])
        if when > then:
            yield (record.note.address, record.note.id), when


def _is_searched(snapshot: Snapshot, record: Record) -> bool:
    return record.vault == snapshot.vault and record.indexed.doc not in snapshot.passed_over


def _retired_by(store: Store, snapshot: Snapshot, then: float) -> set[int]:
    return {record.indexed.doc for record in retired_records(snapshot) if _retired_at(store, record) <= then}


def _retired_at(store: Store, record: Record) -> float:
    """Return when a note stopped holding: as it says, else when its successor was written, else when it was saved."""
    if stated := record.time("retired"):
        return stated
    if successors := store.linked(record, "superseded_by"):
        return successors[0].when
    return record.indexed.modified


def _edited_since(settings: Settings, store: Store, then: float) -> list[Record]:
    """Return the memories whose words this machine has seen change after a time, other than by a revision."""
    ids = set()
    for snapshot in store.snapshots:
        ids |= {note_id for note_id, when in text_times(settings, snapshot.vault).items() if when > then}
    if not ids:
        return []
    records = store.records(NoteType.KNOWLEDGE)
    return [record for record in records if record.note.id.lower() in ids and record.time("revised") <= then]


def _versions_at(settings: Settings, versions: Versions, records: Iterable[Record], then: float) -> dict[str, Path]:
    """Return, by each note's path, the previous version that is nearest to a time, if one is kept."""
    files = {record.note.path: _version_at(settings, versions, record, then) for record in records}
    return {path: file for path, file in files.items() if file}


def _warn_of_unkept(context: Context, records: list[Record], texts: Mapping[str, Path], outcome: str) -> None:
    if ids := [record.note.id for record in records if record.note.path not in texts]:
        context.reporter.warn(
            f"{some_of(ids)} said something else then, which this machine has not kept. Such a memory is {outcome}."
        )


def _version_at(settings: Settings, all_kept: Versions, record: Record, then: float) -> Path | None:
    """Of the versions with the last revision before a time, return the first that was replaced after it."""
    if record.vault.history or not record.note.path.endswith(NOTE_ENDINGS):
        return None  # only the conversation itself has its hidden answers masked, and a canvas is no Markdown
    kept = all_kept.of(record.vault, record.note)
    if not kept:
        return None
    versions = kept.versions()
    if settings.sees_as_agent:
        versions = versions_for_agents(settings, record.vault, record.note.path, versions, record.indexed.hidden_keys)
    held = []
    for version in versions:
        with suppress(OSError):
            data = version.file.read_bytes()
            revised = stated_time(read_header(decode(data)).properties.texts, "revised")
            if revised <= then < version.file.stat().st_mtime and audience_of_bytes(data) > Audience.NOBODY:
                held.append((revised, -version.number, version.file))
    if not held:
        return None
    _, _, file = max(held)
    return file


def _says_something_else(version: Path, record: Record, then: float) -> bool:
    """Of a memory only the words count, so that one that has only been pinned or retired is found as it is."""
    if record.note.type is not NoteType.KNOWLEDGE or record.time("revised") > then:
        return True
    return _body_in(version) != _body_in(record.note.file)


def _body_in(file: Path) -> str:
    text = decode(content_of(file) or b"")
    return text[read_header(text).size :]


def _index_of(like: Snapshot, folder: Path, texts: Mapping[str, Path], dates: Mapping[str, float]) -> Snapshot:
    for path, file in texts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(readable_text(decode(file.read_bytes()), like.hidden_keys).encode())
        os.utime(folder / path, (dates[path], dates[path]))
    snapshot = Snapshot.empty(like.vault._replace(root=folder), like.folder)
    apply_changes(snapshot, Changes(list(texts), [], []), None, Reporter(), ledger=None)
    snapshot.passed_over = set()
    return snapshot
