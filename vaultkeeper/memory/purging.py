"""Erasing a memory's text from everything that Continuum keeps."""

import json
import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import partial
from typing import TypeAlias

from vaultkeeper.errors import InvalidInput, NoteChanged, NotFound
from vaultkeeper.index.conflicts import recorded_conflicts
from vaultkeeper.index.erasing import erase_from_cache
from vaultkeeper.index.snapshot import Entry, Snapshot
from vaultkeeper.index.withholding import withheld_copies
from vaultkeeper.memory.inventory import drop_title
from vaultkeeper.memory.mentions import PURGED, without_mentions
from vaultkeeper.memory.profile import drop_summary
from vaultkeeper.memory.proposals import drop_proposals_like
from vaultkeeper.memory.reach import Reach
from vaultkeeper.memory.records import Record, records
from vaultkeeper.reporting import counted
from vaultkeeper.search.links import links_of
from vaultkeeper.search.lookup import look_up
from vaultkeeper.system import git
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault import names
from vaultkeeper.vault.dates import parse_date
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.splice import new_note
from vaultkeeper.vault.text import decode, digest

_MOST_NAMED = 10
_LINE_CHARACTERS = 200
_Linking: TypeAlias = Mapping[Entry, set[str]]
"""Notes, each with the targets, as typed, by which it links to another."""


def purge_note(reach: Reach, reference: str, reason: str, expect: str | None) -> tuple[Note, list[str]]:
    """Leave only a tombstone, and say what still holds the text. The caller holds the write lock.

    The note itself goes last, so that a purge that is cut short can be asked for again.
    """
    record = reach.ask(lambda snapshots, _: _named(snapshots, reference), history=True)
    vault, note, writer = record.entry.vault, record.note, reach.writer
    writer.update(vault, note.path, bytes, expect=expect)
    old, path = note.file.read_bytes(), _tombstone_path(note)
    past = writer.versions.of(vault, note)
    wordings = [old, *(version.file.read_bytes() for version in (past.versions() if past else ()))]
    lines = list(dict.fromkeys(_telling_line(parse_note(vault, note.path, each).body, vault) for each in wordings))
    linking, conflicts = reach.ask(lambda snapshots, _: _referring(snapshots, vault, note), history=True)
    drop_proposals_like(reach, record.body().whole())
    if vault.history:
        drop_title(reach, vault, note.path, PURGED)
    relinked = {entry: targets for entry, targets in linking.items() if entry.vault.within_own(entry.note.path)}
    for entry, targets in relinked.items():
        writer.update(entry.vault, entry.note.path, partial(without_mentions, note=note, targets=targets))
    for withheld in reach.cache.ask([vault], lambda found: withheld_copies(found[0].db), reach.reporter):
        writer.update(vault, withheld, lambda data: without_mentions(data, note))
    for conflict in conflicts:
        writer.delete(vault, conflict.path)
    links = {
        key: [f"[[{each}]]" for each in re.findall(r"K-\w{8}", " ".join(record.facts.get(key, ())))]
        for key in ("supersedes", "superseded_by")
    }
    header = {
        "id": note.id,
        "type": note.type.value,
        "sources": record.facts.get("sources"),
        "status": "retracted",
        "purged": True,
        "reason": reason,
        "scope": record.first("scope"),
        "project": note.project,
        **{key: list(dict.fromkeys(found)) for key, found in links.items()},
        "created": parse_date(note.created or ""),
        "retired": datetime.now().astimezone(),
    }
    tombstone = new_note(header, "")
    if path == note.path:
        writer.receive(vault, path, old, tombstone)
    else:
        if not writer.place(vault, path, tombstone) and not is_purged(vault, note):
            raise NoteChanged(f"{path} is in the way of the tombstone.", "Rename that note, then try again.")
        writer.delete(vault, note.path, expect=digest(old))
    erase_traces(reach, vault, [note, *conflicts], relinked)
    return parse_note(vault, path, tombstone).note, _remains(reach, vault, note, lines, list(linking))


def is_purged(vault: Vault, note: Note) -> bool:
    """Tell whether a tombstone stands in a note's place."""
    file = vault.root / _tombstone_path(note)
    return file.is_file() and read_header(decode(file.read_bytes())).properties.flag("purged")


def erase_traces(reach: Reach, vault: Vault, notes: Collection[Note], linking: _Linking | None = None) -> None:
    """Delete the previous versions, index entries and vectors of notes as they were, and their names in links.

    A link without an id is known to mean one of them only in the earlier versions of those that are `linking`.
    """
    pasts = ((reach.writer.versions.of(each.vault, each.note), targets) for each, targets in (linking or {}).items())
    targets_in = {past.folder: targets for past, targets in pasts if past}
    with reach.writer.locked():
        ids, titles = {note.id for note in notes}, {note.title for note in notes}
        for past in reach.writer.versions.all(vault):
            if past.id in ids:
                titles |= {
                    past.title,
                    *(parse_note(vault, past.path, each.file.read_bytes()).note.title for each in past.versions()),
                }
                shutil.rmtree(past.folder)
        for file in (reach.settings.state / "history").glob("*/*/*.md"):
            data = cleaned = file.read_bytes()
            for note in notes:
                cleaned = without_mentions(cleaned, note, targets_in.get(file.parent, ()))
            if cleaned != data:
                write_atomically(file, cleaned)
        drop_summary(reach.settings)
        erase_from_cache(reach.settings.cache, ids, titles)


def _tombstone_path(note: Note) -> str:
    return posixpath.join(posixpath.dirname(note.path), names.file_name(PURGED, note.id))


def _telling_line(body: str, vault: Vault) -> str:
    """Return the line by which to look for copies. Headings, and a conversation's summary, are in many notes."""
    lines = [line.strip() for line in body.splitlines() if line.strip() and not re.match(r"#+ ", line)]
    spoken = (line.lstrip("> ") for line in lines if line.startswith(">"))
    return (max(spoken, key=len, default="") if vault.history else "".join(lines[:1]))[:_LINE_CHARACTERS]


def _named(snapshots: list[Snapshot], reference: str) -> Record:
    try:
        entry = look_up(snapshots, reference, NoteType.KNOWLEDGE).entry
    except NotFound:
        entry = look_up(snapshots, reference).entry
    if entry.note.type not in (NoteType.KNOWLEDGE, NoteType.ENTRY, NoteType.DIGEST) and not entry.vault.history:
        raise InvalidInput(
            f"{entry.note.path} is no memory, journal note or imported conversation.", "Edit it yourself."
        )
    return records(next(each for each in snapshots if each.vault == entry.vault), "doc = ?", entry.doc)[0]


def _referring(snapshots: list[Snapshot], vault: Vault, note: Note) -> tuple[_Linking, list[Note]]:
    """Return the notes that link to it, and the conflict notes that hold a version of it."""
    home = next(each for each in snapshots if each.vault == vault)
    about = [each.path for each in recorded_conflicts(home.db, vault) if each.target == note.path]
    conflicts = [home.entries("path = ?", (path,))[0].note for path in about]
    targets = defaultdict(set)
    backlinks = links_of(snapshots, home.entries("path = ?", (note.path,))[0]).backlinks
    for link in backlinks:
        targets[link.file].add(link.target)
    condition = """path IN (SELECT value FROM json_each(?1))
        OR doc IN (SELECT doc FROM links WHERE name = ?2 OR instr(lower(label), ?2))"""
    linking: list[Entry] = []
    for each in snapshots:
        paths = [link.path for link in backlinks if link.file == each.vault.root / link.path]
        linking += each.entries(condition, (json.dumps(paths), note.id.lower()))
    others = (entry for entry in linking if entry.note.file != note.file and entry.note.path not in about)
    return {entry: targets[entry.note.file] for entry in others}, conflicts


def _remains(reach: Reach, vault: Vault, note: Note, lines: list[str], linking: list[Entry]) -> list[str]:
    from vaultkeeper.memory.recalling import Options, recall_text
    from vaultkeeper.search.filters import build_filter

    # The last word of a line that was cut short may be only the start of one.
    phrases = [
        " ".join(re.findall(r"[^\W_]+", line)[: -1 if len(line) == _LINE_CHARACTERS else None][:30]) for line in lines
    ]
    options = Options(build_filter({}), _MOST_NAMED, None, "keyword", False, retired=True)
    quoting = {hit.file: hit for each in phrases if each for hit in recall_text(reach, f'"{each}"', options)}.values()
    remains = [
        f"{hit.file} has the same words. To erase a memory, entry or conversation: continuum forget {hit.id} --purge"
        for hit in quoting
    ]
    remains += [
        f"{each.note.file} links to the old name." for each in linking if each.vault.within_own(each.note.path) is None
    ]
    patterns = [f"*({note.id})*", f":(literal){vault.within_own(note.path)}"]
    if commits := git.commits_with(vault.folder, patterns, filter(None, lines)):
        remains.append(
            f"Git history holds it in {counted(len(commits), 'commit')} ({', '.join(commits[:5])}), here and in any "
            "remote or clone that has them. Only rewriting that history removes it; change any secret that it held."
        )
    return remains
