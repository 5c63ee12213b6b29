"""`import markdown`: other tools' memory files, as notes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.advice import Advice
from vaultkeeper.environments.places import online_vault, personal_vault
from vaultkeeper.errors import Ambiguous, InvalidInput, NoteChanged, NotFound, Retracted
from vaultkeeper.importers.changed_ends import EndChange, reword_by_text, reword_memory
from vaultkeeper.importers.folder_files import FolderFiles, Reason
from vaultkeeper.importers.hidden_files import refuse_if_hidden
from vaultkeeper.importers.memory_files import Form, Piece, pieces_of
from vaultkeeper.importers.retired_files import end_of, retired_among
from vaultkeeper.importers.retired_imports import MARKDOWN, EarlierImports
from vaultkeeper.importers.stated_ends import with_end
from vaultkeeper.memory import journal
from vaultkeeper.memory.drafting import draft
from vaultkeeper.memory.inventory import Imported, imports_vault, read_inventory, record
from vaultkeeper.memory.knowledge import remember
from vaultkeeper.memory.letter_case import spell_code_differently
from vaultkeeper.real_paths import real_path
from vaultkeeper.reporting import Silent, counted
from vaultkeeper.store.context import Context
from vaultkeeper.store.memories import memory_named
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.body import State
from vaultkeeper.vault.exclusions import is_excluded
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.hidden_paths import WouldBeHidden
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.references import IMPORTED_FROM
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.tags import report_respelt
from vaultkeeper.vault.text import decode, exact_fingerprint, fingerprint
from vaultkeeper.work import checklist

_EXACT = "x"
"""It starts the hash of a piece, and so tells it from one of version 0.2.0."""


class _Contents(NamedTuple):
    """A file's pieces by their hashes, and until when they hold. A piece with another end is still the same piece."""

    pieces: dict[str, Piece]
    end: str


def import_markdown(
    context: Context, path: str | os.PathLike[str], *, dry_run: bool, all_notes: bool = False
) -> list[Imported]:
    """Import a file, the memory files of a folder, or `all_notes` under it. No piece is ever taken twice."""
    source = Path(real_path(context.start / os.path.expanduser(path)))
    _check_source(context, source)
    earlier = EarlierImports(context, imports_vault(context, set_up=False))
    found, to_archive = _read_source(context, source, earlier, all_notes=all_notes)
    vault = imports_vault(context, set_up=not dry_run)
    earlier.archive(to_archive, dry_run=dry_run)
    if vault and not dry_run:
        _follow_ends(context, vault, found)
    rows = []
    for file, contents in found.items():
        rows.append(_import_file(context, vault, file, contents, dry_run=dry_run))
        context.reporter.progress("Importing", len(rows), len(found))
    return rows


def _follow_ends(context: Context, vault: Vault, found: dict[Path, _Contents]) -> None:
    """Reword what was taken from each file whose end date is not that of its last import."""
    rows = [row for row in read_inventory(vault).values() if row.kind == MARKDOWN]
    latest = {row.title: row for row in rows if not os.path.exists(row.source)}  # a file may have moved
    latest |= {row.source: row for row in rows}
    for file, contents in found.items():
        earlier = latest.get(str(file)) or latest.get(file.name)
        change = EndChange(earlier.stamp if earlier else "", contents.end)
        if change.old != change.new:
            with context.writer.locked():
                _follow_end(context, vault, file, contents.pieces, earlier, change)


def _follow_end(
    context: Context, vault: Vault, file: Path, wanted: dict[str, Piece], earlier: Imported | None, change: EndChange
) -> None:
    """Files that say the same share one memory. As their ends now differ, one that did not make it takes it anew."""
    quiet = replace(context, reporter=Silent())
    rows = [row for row in read_inventory(vault).values() if row.kind == MARKDOWN and os.path.exists(row.source)]
    of_others = {memory for row in rows if row.source != str(file) for memory in _memories_by_hash(row, {}).values()}
    taken = _memories_by_hash(earlier, wanted)
    parted = set()
    for hash_, piece in wanted.items():
        may_be_written = hash_ in taken or piece.form is Form.KNOWLEDGE  # under another name, or by a teammate
        if memory := taken.get(hash_):
            reword_memory(quiet, memory, change)
            parted.add(hash_)
        elif may_be_written and reword_by_text(quiet, piece, change, of_other_files=of_others):
            parted.add(hash_)
    changed = []
    for row in rows:
        marks = _memories_by_hash(row, wanted)
        kept = {hash_: memory for hash_, memory in marks.items() if memory or hash_ not in parted}
        if kept != marks:
            changed.append(_with_marks(row, kept))
    record(context, vault, changed)


def _import_file(context: Context, vault: Vault | None, file: Path, contents: _Contents, *, dry_run: bool) -> Imported:
    """Take the pieces that are new. Each is known by a hash, which the inventory keeps with the memory that it made."""
    inventory = read_inventory(vault)
    earlier = inventory.get((MARKDOWN, str(file)))
    wanted = contents.pieces
    before = _memories_by_hash(earlier, wanted)
    _warn_of_other_case(context, file, earlier, wanted)
    outdated = [memory for hash_, memory in before.items() if memory and hash_ not in wanted]
    row = _new_row(file, earlier, contents, differs=bool(outdated or wanted.keys() - before.keys()))
    known = _from_copies(inventory, file, contents) | before
    taken = {hash_: memory for hash_, memory in known.items() if hash_ in wanted}
    has_same_marks = earlier and sorted(earlier.marks) == sorted(_with_marks(row, taken).marks)
    if dry_run or not vault or (row.change == "unchanged" and has_same_marks):
        return _with_marks(row, taken)
    try:
        to_write = {hash_: with_end(piece, contents.end) for hash_, piece in wanted.items()}
        _take_new(context, file, to_write, taken, outdated)
    finally:
        if len(taken) < len(wanted):  # a piece that is yet to be taken may supersede one of these
            taken |= {hash_: memory for hash_, memory in before.items() if memory in outdated}
        record(context, vault, [_with_marks(row, taken)])
    if outdated:
        context.reporter.warn(
            f"{file.name} no longer says what {', '.join(outdated)} came from. "
            "If that is now wrong: continuum forget NOTE --reason TEXT"
        )
    return _with_marks(row, taken)


def _new_row(file: Path, earlier: Imported | None, contents: _Contents, *, differs: bool) -> Imported:
    if not earlier:
        change, versions = "added", 1
    elif differs or earlier.stamp != contents.end:
        change, versions = "updated", earlier.versions + 1
    else:
        change, versions = "unchanged", earlier.versions
    return Imported(
        MARKDOWN, str(file), file.name, str(file), len(contents.pieces), change, versions, stamp=contents.end
    )


def _with_marks(row: Imported, taken: dict[str, str]) -> Imported:
    return replace(row, marks=[f"{hash_} {memory}" for hash_, memory in taken.items()])


def _spelt(piece: Piece) -> str:
    return f"{piece.form} {piece.when} {piece.state} {piece.text}"


def _memories_by_hash(row: Imported | None, wanted: dict[str, Piece]) -> dict[str, str]:
    """Return the id of the memory that each piece of an earlier import made, which is empty if it made none.

    The hashes of version 0.2.0, which leave out letter case, are replaced by those of the `wanted` pieces.
    """
    if not row:
        return {}
    renewed = {fingerprint(_spelt(piece)): hash_ for hash_, piece in wanted.items()}
    marks = (mark.partition(" ") for mark in row.marks)
    return {renewed.get(hash_, hash_): memory for hash_, _, memory in marks}


def _warn_of_other_case(context: Context, file: Path, earlier: Imported | None, wanted: dict[str, Piece]) -> None:
    """Where version 0.2.0 took a piece, nothing says whether its letter case has changed since, or its memory's."""
    stored = _memories_by_hash(earlier, {})
    for piece in wanted.values():
        if not (memory := stored.get(fingerprint(_spelt(piece)))):
            continue
        with suppress(Ambiguous, NotFound):
            if spell_code_differently(memory_named(context, memory).body().whole(), piece.text):
                context.reporter.warn(f"{file.name} and {memory} differ in the letter case of some code. Check it.")


def _from_copies(inventory: dict[tuple[str, str], Imported], file: Path, contents: _Contents) -> dict[str, str]:
    """Return what was taken from files of this name. If one has moved, its memories are this file's to supersede."""
    taken: dict[str, str] = {}
    for row in inventory.values():
        if row.kind != MARKDOWN or row.title != file.name:
            continue
        memories = _memories_by_hash(row, contents.pieces)
        if os.path.exists(row.source):
            if row.stamp != contents.end:
                continue
            memories = dict.fromkeys(memories, "")
        taken = memories | taken
    return taken


def _take_new(
    context: Context, file: Path, wanted: dict[str, Piece], taken: dict[str, str], outdated: list[str]
) -> None:
    """Add each new piece to `taken` as it is written. One that would be hidden waits for a later import."""
    refusals = []
    for hash_, piece in wanted.items():
        if hash_ in taken:
            continue
        try:
            taken[hash_] = _take(context, file, piece, outdated, alone=len(wanted) == 1)
        except WouldBeHidden as error:
            refusals.append(error)
    if refusals:
        left_out = f"Left out {counted(len(refusals), 'part')} of {file.name}. "
        context.reporter.warn(Advice(left_out, refusals[0].in_full))


def _check_source(context: Context, source: Path) -> None:
    """Raises NotFound and InvalidInput."""
    if not source.exists():
        raise NotFound(f"{source} does not exist.")
    environment = context.place().environment
    if source.is_relative_to(context.settings.personal) or (environment and source.is_relative_to(environment.folder)):
        raise InvalidInput(f"{source} is among Continuum's own notes already.")


def _read_source(
    context: Context, source: Path, earlier: EarlierImports, *, all_notes: bool
) -> tuple[dict[Path, _Contents], dict[str, str]]:
    """Return the pieces that hold, by file, and the imported memories that no longer do, each with why.

    Raises NotFound and InvalidInput.
    """
    folder = source if source.is_dir() else source.parent
    files = FolderFiles(context, folder, all_notes=all_notes)
    texts = dict(files.texts()) if source.is_dir() else {source: _read(context, source)}
    with_earlier = _legible_texts(file for file in earlier.files_under(folder) if file not in texts) | texts
    retired = retired_among(with_earlier)
    to_archive = {}
    for file, why in retired.items():
        for memory in earlier.made_of(file, with_earlier[file]):
            to_archive[memory.note.id] = f"The file that it was imported from is {why}."
    found = {}
    for file, text in texts.items():
        if file in retired:
            files.pass_over(file, retired[file])
        elif not (pieces := _pieces(context, file, text)):
            files.pass_over(file, Reason.EMPTY)
        else:
            live = {_EXACT + exact_fingerprint(_spelt(piece)): piece for piece in pieces if not piece.is_retired}
            found[file] = _Contents(live, end_of(redacted(text)))
            to_archive |= _pass_over_retired_parts(context, file, pieces, earlier)
    files.report()
    if not found and retired.keys().isdisjoint(texts):
        raise _nothing_to_import(source, all_notes=all_notes)
    return found, to_archive


def _legible_texts(files: Iterable[Path]) -> dict[Path, str]:
    """Read files that were imported earlier, only to tell which still hold. Nothing of them is shown or copied."""
    texts = {}
    for file in files:
        with suppress(OSError, Unreadable):
            texts[file] = decode(read_file(file).data)
    return texts


def _pass_over_retired_parts(
    context: Context, file: Path, pieces: list[Piece], earlier: EarlierImports
) -> dict[str, str]:
    """Say how many there are, and return the memories that were made of them, each with why it no longer holds."""
    texts = [piece.text for piece in pieces if piece.is_retired]
    if not texts:
        return {}
    why = 'struck out, or under a heading such as "Obsolete" or "Archive"'
    context.reporter.warn(f"Passed over ({why}): {counted(len(texts), 'part')} of {file.name}")
    still_said = {piece.text.strip() for piece in pieces if not piece.is_retired}
    memories = [each for each in earlier.saying(file, texts) if earlier.piece_in(file, each) not in still_said]
    return {each.note.id: "The file that it was imported from has it as outdated." for each in memories}


def _nothing_to_import(source: Path, *, all_notes: bool) -> NotFound:
    if all_notes:
        return NotFound(f"{source} holds no notes to import.")
    return NotFound(
        f"{source} holds no memories to import.",
        "In a folder, those are Claude Code's auto-memory, NOW*.md, MEMORY*.md and .continuum/memory.md. "
        "Name any other file by itself, or take them all: `continuum import markdown PATH --all`.",
    )


def _pieces(context: Context, file: Path, text: str) -> list[Piece]:
    """Split a file, less any secrets."""
    safe = redacted(text)
    if safe != text:
        context.reporter.warn(f"What looks like a secret in {file} was left out.")
    return [piece for piece in pieces_of(file, safe) if piece.text.strip()]


def _read(context: Context, file: Path) -> str:
    """Read the file that was named. Raises InvalidInput."""
    try:
        refuse_if_hidden(context, file, Audience.OWN_AGENTS)  # a personal file becomes a personal note
        return decode(read_file(file).data)
    except Unreadable as error:
        raise InvalidInput(f"{file} cannot be imported: {error}.") from error


def _take(context: Context, file: Path, piece: Piece, outdated: list[str], *, alone: bool) -> str:
    """Write a piece, and return the id of the memory that it made, if it made one."""
    quiet = replace(context, reporter=Silent())
    try:
        if piece.form is Form.KNOWLEDGE:
            made = _remember(context, piece, outdated, alone)
            if made:
                _link_to_source(context, memory_named(quiet, made).note, file)
            return made
        if piece.form is Form.ENTRY:
            _link_to_source(context, journal.append(quiet, piece.role, piece.text, ["imported"], when=piece.when), file)
        elif changed := _add_to_checklist(quiet, piece):
            _link_to_source(context, changed, file)
    except (Retracted, InvalidInput) as error:
        context.reporter.warn(f"A part of {file.name} was left out. {error.message}")
    return ""


def _link_to_source(context: Context, note: Note, file: Path) -> None:
    """Where the file is a note of the vault, say so, and what was taken from it is hidden whenever it is."""
    place = context.place()
    if not place.environment or not file.is_relative_to(place.environment.vault):
        return
    vault = online_vault(context.settings, place.environment)
    source = file.relative_to(vault.root).as_posix()
    if not note.file.is_relative_to(vault.folder):
        vault = personal_vault(context.settings)
    link = f"[[{source.removesuffix('.md')}]]"
    earlier = read_header(decode(read_file(note.file).data)).properties.all(IMPORTED_FROM)
    if is_excluded(source, []) or link in earlier:
        return
    context.writer.set(vault, note.path, {IMPORTED_FROM: [*earlier, link] if earlier else link})


def _add_to_checklist(context: Context, piece: Piece) -> Note | None:
    """Add an item, or set the topic if there is none. Returns the checklist, if it has taken the piece."""
    if piece.form is Form.TOPIC:
        if context.read(checklist.read_checklist, before_write=True).topic:
            return None
        return checklist.set_topic(context, piece.text, None)
    added = checklist.add_items(context, [piece.text], None)
    if piece.state is not State.OPEN:
        number = max(item.number for item in added.items if item.text == piece.text.strip())
        checklist.mark_item(context, number, piece.state, None)
    return added


def _remember(context: Context, piece: Piece, outdated: list[str], alone: bool) -> str:
    """Return the id of a new memory, or nothing if it was known. It supersedes what the piece said before a change."""
    quiet = replace(context, reporter=Silent())
    tags = [*piece.tags, "imported"]
    said = draft(piece.text, title=piece.title, tags=tags, category=piece.category, scope=piece.scope)
    said = replace(said, when=piece.when)
    note = remember(quiet, said)
    report_respelt(context.reporter, said.tags, note.tags)
    close = [other for other in note.similar if other.very_close]
    similar = [other.id for other in close]
    if predecessors := [old for old in outdated if alone or old in similar]:
        outdated.remove(predecessors[0])
        with suppress(NotFound, NoteChanged):  # it has been dealt with since
            remember(quiet, replace(said, supersedes=predecessors[0]))
    elif others := [other.id for other in close if "imported" not in other.tags]:
        context.reporter.warn(f"The imported {note.id} is close to {', '.join(others)}, and may be outdated.")
    if note.existing:
        return ""
    return note.id
