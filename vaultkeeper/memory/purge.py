"""Erasing a memory's text from everything that Continuum keeps."""

import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.environments.places import personal_vault
from vaultkeeper.errors import BrokenHeader, CannotWrite, InvalidInput, NoteChanged, NotFound
from vaultkeeper.index.erasure import erase_from_cache
from vaultkeeper.index.hidden_words import erase_purged_names
from vaultkeeper.index.seen_files import forget_seen
from vaultkeeper.memory.answer_purge import purge_of, record_purge, talks_at_stake
from vaultkeeper.memory.conversation_purge import erase_from_conversations
from vaultkeeper.memory.handoff_conversations import note_purge
from vaultkeeper.memory.inventory import drop_title
from vaultkeeper.memory.mentions import without_labels, without_mentions
from vaultkeeper.memory.own_files import OwnFile, hidden_named, own_files
from vaultkeeper.memory.profile import drop_summary
from vaultkeeper.memory.proposals import drop_proposals_from, drop_proposals_like, drop_retold_proposals
from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.memory.remains import remains_of, telling_line
from vaultkeeper.memory.run_purge import erase_from_runs
from vaultkeeper.memory.run_showings import note_unrecorded_runs
from vaultkeeper.search.links import links_of
from vaultkeeper.store.claim_table import drop_table
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.indexed_notes import notes_named
from vaultkeeper.store.store import Store
from vaultkeeper.system.availability import WAITING_FOR_NOTES, Unavailable, open_to_read
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault import names, references
from vaultkeeper.vault.answers import talk_of
from vaultkeeper.vault.audience import Audience, Standing, is_tombstone, standing_of
from vaultkeeper.vault.dates import parse_date
from vaultkeeper.vault.deeds import forget_all_deeds
from vaultkeeper.vault.drafts import drop_drafts
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.link_targets import target_of
from vaultkeeper.vault.listing import markdown_files
from vaultkeeper.vault.location import Vault, state_of_ignored
from vaultkeeper.vault.note import Note, NoteType, Scope
from vaultkeeper.vault.parsing import ParsedNote, parse_note
from vaultkeeper.vault.place_record import forget_places
from vaultkeeper.vault.properties import Properties, key_form
from vaultkeeper.vault.references import PURGED
from vaultkeeper.vault.splice import NewValue, new_note
from vaultkeeper.vault.text import caseless, content_hash, decode
from vaultkeeper.vault.versions import rewrite_version

NO_REASON = "Purged."
_PURGEABLE = (NoteType.KNOWLEDGE, NoteType.ENTRY, NoteType.DIGEST)


class _Surroundings(NamedTuple):
    """The note to purge, every other file of Continuum's own, and the targets by which each file links to it."""

    target: OwnFile
    others: list[OwnFile]
    links: Mapping[Path, set[str]]


class Purged(NamedTuple):
    """What a purge leaves: where the text still is, and how many conversations and runs have answers that it hid."""

    tombstone: Note
    remains: list[str]
    hidden_answers: int


def purge_note(
    context: Context, reference: str, reason: str | None, expect: str | None, *, erase_answers: bool
) -> Purged:
    """Leave only a tombstone, and say what still holds the text. The caller holds the write lock.

    Only a person can name a hidden note. The note itself goes last, so that a purge that is cut short can be repeated.
    The answers of agents that were shown it are hidden, or with `erase_answers` erased.
    """
    target, others, links = context.read(lambda store: _survey(context, store, reference), Extent.HISTORY)
    vault, note, writer = target.vault, target.parsed.note, context.writer
    writer.update(vault, note.path, bytes, expect=expect)  # changes nothing, but refuses now what would fail later
    wordings = _wordings(context, target)
    lines = [line for line in dict.fromkeys(telling_line(body, vault) for body in wordings) if line]
    labels = _labels_of_no_other(target, others)
    copies = [each for each in others if _is_whole_copy(context, each, target, wordings)]
    others = [each for each in others if each not in copies]
    notes = [note, *(each.parsed.note for each in copies)]
    note_unrecorded_runs(context)
    hidden_answers = 0
    if not erase_answers:
        hidden_answers = len(talks_at_stake(context, purge_of(context, vault, notes)))

    drop_proposals_like(context, target.parsed.body)
    if vault.history:
        for conversation in drop_title(context, vault, note.path, PURGED):
            drop_proposals_from(context, talk_of(conversation.kind, conversation.id))
    _clean_mentions(context, note, others, links, labels)
    for each in copies:
        writer.delete(each.vault, each.parsed.note.path)
        context.reporter.warn(f"A copy of it, {each.parsed.note.id}, was erased too.")
    drop_drafts(context.settings, [each.file.name for each in notes])
    tombstone = _put_tombstone(context, target, reason)
    targets_in = _by_folder_of_versions(context, others, links)
    erase_traces(context, vault, notes, targets_in, labels, with_answers=erase_answers)
    return Purged(tombstone, remains_of(context, target, lines, others, links.keys()), hidden_answers)


def is_purged(vault: Vault, note: Note) -> bool:
    """Tell whether a tombstone stands in a note's place."""
    file = vault.root / _tombstone_path(note)
    return file.is_file() and read_header(decode(file.read_bytes())).properties.flag("purged")


def erase_traces(
    context: Context,
    vault: Vault,
    notes: Sequence[Note],
    targets_in: Mapping[Path, set[str]] | None = None,
    labels: Collection[str] = (),
    *,
    with_answers: bool = False,
) -> None:
    """Delete the previous versions, index entries and vectors of notes as they were, and mask their names from now on.

    Conversations and runs lose the lines that repeat one of those versions. The answers that may retell one are
    hidden, or `with_answers` erased.
    A link without an id is known to mean one of them only by `targets_in`, which goes by folder of versions.
    """
    ids, titles = {note.id for note in notes}, {note.title for note in notes}
    labels = set(labels)
    with context.writer.locked(), writing_to(context.settings.state):
        Ledger(context.settings).change(vault.identity, add=[_names_of_purged(vault, note) for note in notes])
        forget_all_deeds(vault)
        forget_places(context.settings.state, vault.root, {note.path for note in notes})
        own_paths = {note.path.removeprefix(vault.own or "") for note in notes}
        forget_places(state_of_ignored(context.settings.state), vault.folder, own_paths)
        forget_seen(context.settings.state, {Path(note.path).name for note in notes})
        pasts = [past for past in context.writer.versions.all(vault) if past.id in ids]
        words = PurgedWords(context.settings)
        if not vault.history:
            versions = ((past.path, version.file) for past in pasts for version in past.versions())
            words.add(parse_note(vault, path, file.read_bytes()).body for path, file in versions)
        purge = purge_of(context, vault, notes)
        retelling = record_purge(context, purge, notes[0].id, is_confirmed=with_answers) if notes else {}
        changed = _erase_what_was_said(context, words, retelling)
        erase_purged_names(context.settings.state, purge.files, ids)
        ids |= changed
        for past in pasts:
            titles.add(past.title)
            for version in past.versions():
                parsed = parse_note(vault, past.path, version.file.read_bytes())
                titles.add(parsed.note.title)
                labels |= references.label_keys(_without_tags(parsed.header.properties))
            shutil.rmtree(past.folder)
        _clean_versions(context, notes, targets_in or {}, labels)
        drop_summary(context.settings)
        note_purge(context.settings)
        drop_table(str(context.settings.home))
        erase_from_cache(context.settings.cache, ids, titles)


def _erase_what_was_said(context: Context, words: PurgedWords, retelling: Mapping[str, int]) -> set[str]:
    """Returns the ids of the conversations' notes that are changed."""
    drop_retold_proposals(context, retelling, words)
    erase_from_runs(context.settings.state, words, retelling)
    words.erase_from_file(context.settings.state / "shell-history")
    return erase_from_conversations(context, words, retelling)


def _clean_versions(
    context: Context, notes: Collection[Note], targets_in: Mapping[Path, set[str]], labels: Collection[str]
) -> None:
    """Take the notes' words out of other notes' previous versions, and out of the titles that those are filed under."""
    for file in (context.settings.state / "history").glob("*/*/*.md"):
        data = file.read_bytes()
        cleaned = _cleaned(data, notes, targets_in.get(file.parent, ()), labels)
        if cleaned != data:
            rewrite_version(file, cleaned)
    versions = context.writer.versions
    for past in versions.of_every_vault():
        title = past.title.encode(errors="replace")
        cleaned = _cleaned(title, notes, targets_in.get(past.folder, ()), ())
        if cleaned != title:
            versions.retitle(past, decode(cleaned))


def erase_mentions(context: Context, vault: Vault, notes: Collection[Note]) -> None:
    """Take notes that were purged elsewhere out of the links and inherited cues that their purge did not reach.

    Those are in hidden and personal notes, or were left by 0.2.0. A file that cannot be changed is passed over.
    """
    clean = partial(_cleaned, notes=notes, targets=(), labels=())
    for each in dict.fromkeys([vault, personal_vault(context.settings)]):
        for file in map(Path, markdown_files(each.folder, each.skip)):
            with suppress(OSError, BrokenHeader, CannotWrite, NoteChanged):
                data = file.read_bytes()
                if clean(data) != data:
                    context.writer.receive(each, file.relative_to(each.root).as_posix(), data, clean(data))


def _clean_mentions(
    context: Context, note: Note, files: list[OwnFile], links: Mapping[Path, set[str]], labels: Collection[str]
) -> None:
    """Take the note's title, labels and cues out of the files that link to it or have inherited them."""
    for file in files:
        clean = partial(_cleaned, notes=[note], targets=links.get(file.parsed.note.file, ()), labels=labels)
        if clean(file.data) != file.data:
            context.writer.update(file.vault, file.parsed.note.path, clean)


def _survey(context: Context, store: Store, reference: str) -> _Surroundings:
    for snapshot in store.snapshots:
        _refuse_if_unavailable(snapshot.vault)
    files = list(own_files(store))
    target = _named(context, store, files, reference)
    others = [each for each in files if each.parsed.note.file != target.parsed.note.file]
    return _Surroundings(target, others, _links_to(store, target, others))


def _refuse_if_unavailable(vault: Vault) -> None:
    """A record that comes back after the purge would bring the name with it, or a whole copy."""
    for file in markdown_files(vault.folder, vault.skip):
        try:
            open_to_read(file, WAITING_FOR_NOTES).close()
        except Unavailable as error:  # it may be hidden, so it is not named
            raise CannotWrite(
                f"Nothing was purged: a record that may name it cannot be read, since {error.reason}.", error.remedy
            ) from error
        except OSError:
            continue


def _links_to(store: Store, target: OwnFile, others: list[OwnFile]) -> dict[Path, set[str]]:
    """Return, by file, the targets of the links that lead to a note, as they were typed."""
    note = target.parsed.note
    links: defaultdict[Path, set[str]] = defaultdict(set)
    if target.indexed:
        for backlink in links_of(store.snapshots, target.indexed).backlinks:
            links[backlink.file].add(backlink.target)
    # The index cannot resolve a link from or to a hidden note. There, a name that no other note has is enough.
    name = caseless(names.stem(note.path))
    if all(namesake.note.file == note.file for namesake in notes_named(store, name)):
        for other in others:
            for link in other.parsed.links:
                if target_of(link.target).name == name:
                    links[other.parsed.note.file].add(link.target)
    return dict(links)


def _named(context: Context, store: Store, files: list[OwnFile], reference: str) -> OwnFile:
    hidden = None if context.settings.sees_as_agent else hidden_named(files, reference)
    try:
        found = _visible_named(store, files, reference)
    except NotFound:
        if not hidden:
            raise
        found = hidden
    if hidden and is_tombstone(found.parsed):  # a purge was cut short after it had put that down
        found = hidden
    if found.parsed.note.type not in _PURGEABLE and not found.vault.history:
        raise _not_a_memory(found.parsed.note)
    return found


def _visible_named(store: Store, files: list[OwnFile], reference: str) -> OwnFile:
    try:
        note = store.look_up(reference, NoteType.KNOWLEDGE).indexed.note
    except NotFound:
        note = store.look_up(reference).indexed.note
    for each in files:
        if each.parsed.note.file == note.file:
            return each
    raise _not_a_memory(note)


def _not_a_memory(note: Note) -> InvalidInput:
    return InvalidInput(f"{note.path} is no memory, journal note or imported conversation.", "Edit it yourself.")


def _wordings(context: Context, target: OwnFile) -> list[str]:
    """Return each text that the note has had."""
    vault, note = target.vault, target.parsed.note
    wordings = [target.parsed.body]
    if past := context.writer.versions.of(vault, note):
        wordings += [parse_note(vault, note.path, each.file.read_bytes()).body for each in past.versions()]
    return wordings


def _labels_of_no_other(target: OwnFile, others: list[OwnFile]) -> set[str]:
    """Return the note's key, aliases and tags, less the tags that another note has without having inherited them."""
    properties = target.parsed.header.properties
    in_use = set()
    for each in others:
        if not each.parsed.header.properties.first("supersedes") and each.indexed:
            in_use |= references.label_keys(each.parsed.header.properties)
    return (references.label_keys(properties) - in_use) | references.label_keys(_without_tags(properties))


def _without_tags(properties: Properties) -> Properties:
    return Properties(item for item in properties.items if key_form(item.key) != "tags")


def _is_whole_copy(context: Context, other: OwnFile, target: OwnFile, wordings: list[str]) -> bool:
    """Tell whether a file is a conflict note about the note, or a duplicate of it that says nothing more."""
    if (
        other.vault != target.vault
        or is_tombstone(other.parsed)
        or (context.settings.sees_as_agent and not other.indexed)
    ):
        return False
    its, original = standing_of(other.vault, other.parsed), standing_of(target.vault, target.parsed)
    if other.parsed.note.type is NoteType.CONFLICT:
        return not its.sources.isdisjoint(_sure_names(target))
    is_named_after_it = its.named_as_copy and not its.possible_sources.isdisjoint(original.names)
    if its.identity != original.identity and not is_named_after_it:
        return False
    known = {line.strip() for wording in wordings for line in wording.splitlines()}
    said = {line.strip() for line in other.parsed.body.splitlines()} - {""}
    return bool(said) and said <= known


def _sure_names(target: OwnFile) -> set[str]:
    note = target.parsed.note
    return {references.id_key(note.id), references.place_key(target.vault, note.path)}


def _cleaned(data: bytes, notes: Collection[Note], targets: Collection[str], labels: Collection[str]) -> bytes:
    for note in notes:
        data = without_mentions(data, note, targets)
    return without_labels(data, labels)


def _by_folder_of_versions(
    context: Context, files: list[OwnFile], links: Mapping[Path, set[str]]
) -> dict[Path, set[str]]:
    found = {}
    for each in files:
        note = each.parsed.note
        if note.file in links and (past := context.writer.versions.of(each.vault, note)):
            found[past.folder] = links[note.file]
    return found


def _put_tombstone(context: Context, target: OwnFile, reason: str | None) -> Note:
    vault, note, writer = target.vault, target.parsed.note, context.writer
    if not target.indexed:  # the tombstone is not hidden, and the reason may say what the note did
        reason = None
    if not reason and is_tombstone(target.parsed):
        reason = target.parsed.header.properties.first("reason")
    tombstone, path = _tombstone(target.parsed, reason or NO_REASON), _tombstone_path(note)
    if path == note.path:
        writer.receive(vault, path, target.data, tombstone)
    else:
        if not writer.place(vault, path, tombstone) and not is_purged(vault, note):
            raise NoteChanged(f"{path} is in the way of the tombstone.", "Rename that note, then try again.")
        writer.delete(vault, note.path, expect=content_hash(target.data))
    return parse_note(vault, path, tombstone).note


def _tombstone(parsed: ParsedNote, reason: str) -> bytes:
    note, properties = parsed.note, parsed.header.properties
    header: dict[str, NewValue] = {
        "id": note.id,
        "type": note.type.value,
        "sources": properties.all("sources"),
        "status": "retracted",
        "purged": True,
        "reason": reason,
        "scope": Scope.PERSONAL.value if parsed.header.personal else None,
        "project": note.project,
    }
    for key in ("supersedes", "superseded_by"):
        linked = re.findall(r"K-\w{8}", " ".join(properties.all(key)))
        header[key] = [f"[[{note_id}]]" for note_id in dict.fromkeys(linked)]
    header["created"] = parse_date(note.created or "")
    header["retired"] = datetime.now().astimezone()
    return new_note(header, "")


def _tombstone_path(note: Note) -> str:
    return posixpath.join(posixpath.dirname(note.path), names.file_name(PURGED, note.id))


def _names_of_purged(vault: Vault, note: Note) -> Standing:
    """The user's own notes are not rewritten, and may go on linking to the old name."""
    place = references.place_key(vault, note.path)
    keys = frozenset({place, *references.name_keys(note.path)})
    return Standing(f"purged {place}", "", Audience.NOBODY, names=keys)
