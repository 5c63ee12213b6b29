"""Moving a note, and mending every link that the move would break.

The plan goes into a journal first, and every step can be repeated, so the next command finishes a move that was killed.
"""

import json
import os
import posixpath
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.environments import places
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import CannotWrite, ContinuumError, NoteChanged, OnlyForPeople
from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.notes.linking_files import LinkingFiles
from vaultkeeper.notes.paths import namesake_of, place_for
from vaultkeeper.notes.relinking import Relinking
from vaultkeeper.notes.unfinished import journal_of
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.indexed_notes import indexed_among
from vaultkeeper.system.availability import WAITING_FOR_NOTES, Unavailable, read_bytes
from vaultkeeper.system.files import is_read_only, remove, write_atomically
from vaultkeeper.vault.deeds import Deed, record_deed
from vaultkeeper.vault.exclusions import Exclusions, ignored_by_move, record_ignored
from vaultkeeper.vault.file_kinds import CANVAS_ENDINGS
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.text import content_hash
from vaultkeeper.vault.write_rights import check_agents_write
from vaultkeeper.vault.written_links import has_links, retyped
from vaultkeeper.vault.written_rules import GIT_IGNORE_FILE

_ATTEMPTS = 5


@dataclass(frozen=True)
class Relinked:
    """A file whose links are mended, and how many of them."""

    path: str
    links: int


@dataclass(frozen=True)
class Moved(Note):
    """A note that `was` elsewhere or, if the move is only `planned`, would be. `relinked` leaves hidden files out."""

    was: str
    relinked: list[Relinked]
    planned: bool


class _Mending(NamedTuple):
    """A file, by its path after the move, with its hash before and after its links are mended.

    Any further links are `fixed` in a header that does not parse. `version` is a file that holds what it is to become.
    """

    path: str
    before: str
    after: str
    links: int
    fixed: int
    version: str | None = None


class _Plan(NamedTuple):
    """`identity` is the vault's. The `inode` tells the note from another that has since been given its old path."""

    identity: str
    inode: int
    old: str
    new: str
    mendings: list[_Mending]


def move(context: Context, indexed: IndexedNote, typed: str, *, dry_run: bool, expect: str | None) -> Moved:
    """Give a note another path. Raises NoteChanged if that is taken, and OnlyForPeople."""
    new = place_for(indexed.vault, typed, name=posixpath.basename(indexed.path))
    return _move(context, indexed, new, None, dry_run=dry_run, expect=expect)


def move_back(context: Context, indexed: IndexedNote, deed: Deed, expect: str | None) -> Moved:
    """Undo a move. A file that is unchanged since gets its very bytes back, and in any other the links are mended."""
    assert deed.origin
    origin = place_for(indexed.vault, f"{posixpath.dirname(deed.origin) or '.'}/", name=posixpath.basename(deed.origin))
    return _move(context, indexed, origin, deed, dry_run=False, expect=expect)


def finish_move(context: Context) -> None:
    """Carry on with a move that was cut short. Where that cannot be done now, say so and leave it for later."""
    try:
        with context.writer.locked():
            _resume(context)
    except ContinuumError as error:
        context.reporter.warn(f"The move of a note was cut short, and cannot be finished yet. {error.message}")


def _move(
    context: Context, indexed: IndexedNote, new: str, undone: Deed | None, *, dry_run: bool, expect: str | None
) -> Moved:
    vault, old = indexed.vault, indexed.path
    with context.writer.locked():
        _resume(context)
        context.writer.update(vault, old, bytes, expect=expect)  # refuses now what would fail later
        if namesake_of(vault, new) not in (None, old) or new == old:
            raise NoteChanged(f"{new} already exists, so nothing was moved.", "Choose another name.")
        files = LinkingFiles(context.settings, vault)
        mendings = _mendings(context, files, old, new, undone)
        plan = _Plan(vault.identity, indexed.note.file.stat().st_ino, old, new, mendings)
        visible = _visible(context, vault, plan)
        _check(context, vault, files, plan, visible)
        data = read_bytes(indexed.note.file)
        if not dry_run:
            record_ignored(vault, [vault.within_own(old) or ""])
            write_atomically(journal_of(context.settings), json.dumps(plan).encode())
            _carry_out(context, vault, plan)
            data = read_bytes(vault.root / new)
    if not dry_run and (path := vault.within_own(new)) in ignored_by_move(vault):
        context.reporter.warn(
            f"It stays kept from sync. To share it, add `!/{path}` to {vault.folder / GIT_IGNORE_FILE}."
        )
    for each in visible:
        if each.fixed:
            context.reporter.warn(f"The header of {each.path} does not parse, so the link in it is left as it is.")
    relinked = [Relinked(each.path, each.links) for each in visible if each.links]
    return Moved(**vars(parse_note(vault, new, data).note), was=old, relinked=relinked, planned=dry_run)


def _mendings(context: Context, files: LinkingFiles, old: str, new: str, undone: Deed | None) -> list[_Mending]:
    """Return what is to become of each file that has links to mend."""
    relinking = _relinking(files, old, new)
    rewritten = {path: (before, after) for path, before, after in undone.rewritten} if undone else {}
    found = []
    for path in sorted(filter(has_links, files.paths)):
        try:
            data = read_bytes(files.file(path), WAITING_FOR_NOTES)
        except Unavailable as error:  # it may be hidden, so it is not named
            raise CannotWrite(
                f"Nothing was moved: a note that may link to it cannot be read, since {error.reason}.", error.remedy
            ) from error
        except OSError:
            continue
        targets = relinking.new_targets(path, data)
        if not targets and path not in rewritten:
            continue
        fixed = sum(written.is_fixed for written in targets)
        before, after = content_hash(data), content_hash(retyped(data, targets))
        mending = _Mending(new if path == old else path, before, after, len(targets) - fixed, fixed)
        earlier, later = rewritten.get(path, ("", ""))
        if later == before and (version := context.writer.versions.with_hash(*files.locate(path), data, earlier)):
            mending = mending._replace(after=earlier, version=str(version))
        found.append(mending)
    return found


def _relinking(files: LinkingFiles, old: str, new: str) -> Relinking:
    """It is the same before the move and after it."""
    return Relinking([*files.paths, old], {old: new}, files.apart)


def _visible(context: Context, vault: Vault, plan: _Plan) -> list[_Mending]:
    """Return the mendings that can be spoken of. A canvas is never private, and is in the index only by choice."""
    paths = [each.path for each in plan.mendings]
    known = context.read(lambda store: indexed_among(store, vault, paths), Extent.VAULT, vault=vault) | {plan.new}
    exclusions = Exclusions(vault)
    known.update(path for path in paths if path.endswith(CANVAS_ENDINGS) and not exclusions.cover(path))
    return [each for each in plan.mendings if each.path in known]


def _check(context: Context, vault: Vault, files: LinkingFiles, plan: _Plan, visible: list[_Mending]) -> None:
    """Refuse a move that could be made only in part."""
    to_write = [each for each in plan.mendings if each.before != each.after]
    for each in to_write:
        if each.path != plan.new and is_read_only(files.file(each.path)):
            name = each.path if each in visible else "A hidden note"
            raise CannotWrite(f"{name} links to it and is read-only, so nothing was moved.", "Make that file writable.")
    if not context.settings.agent:
        return
    for path in (plan.new, *(each.path for each in to_write if each in visible)):
        check_agents_write(vault, path)
    from_sync = Exclusions(vault, gitignore=True)
    if from_sync.cover(plan.old) and not from_sync.cover(plan.new):
        raise OnlyForPeople("A .gitignore keeps that note from sync, and there it would be sent.", "Ask the user to.")


def _resume(context: Context) -> None:
    journal = journal_of(context.settings)
    if not journal.exists():
        return
    identity, inode, old, new, mendings = json.loads(journal.read_bytes())
    vault = places.personal_vault(context.settings)
    if identity != vault.identity:
        environment = load_registry(context.settings).environments.get(identity)
        if not environment:
            remove(journal)
            return
        vault = places.online_vault(context.settings, environment)
    _carry_out(context, vault, _Plan(identity, inode, old, new, [_Mending(*each) for each in mendings]))


def _carry_out(context: Context, vault: Vault, plan: _Plan) -> None:
    """Needs the write lock. If the note cannot be moved, the plan is dropped with nothing changed."""
    journal = journal_of(context.settings)
    try:
        if not _has_moved(vault, plan):
            context.writer.rename(vault, plan.old, plan.new)
    except (NoteChanged, CannotWrite):
        if not _has_moved(vault, plan):
            remove(journal)
        raise
    files = LinkingFiles(context.settings, vault)
    relinking = _relinking(files, plan.old, plan.new)
    for mending in plan.mendings:
        with suppress(FileNotFoundError):
            _mend(context, files, plan, relinking, mending)
    note = parse_note(vault, plan.new, read_bytes(vault.root / plan.new)).note
    rewritten = tuple((each.path, each.before, each.after) for each in plan.mendings)
    record_deed(context.writer, vault, Deed(plan.old, plan.new, note.hash, rewritten), note)
    remove(journal)


def _has_moved(vault: Vault, plan: _Plan) -> bool:
    is_still_there = namesake_of(vault, plan.old) == plan.old and (vault.root / plan.old).stat().st_ino == plan.inode
    return not is_still_there and namesake_of(vault, plan.new) == plan.new


def _mend(context: Context, files: LinkingFiles, plan: _Plan, relinking: Relinking, mending: _Mending) -> None:
    """Mend one file as it is now, which may be after a save by someone else."""
    path = mending.path
    for _ in range(_ATTEMPTS):
        data = read_bytes(files.file(path))
        if content_hash(data) == mending.after:
            return
        if mending.version and content_hash(data) == mending.before and os.path.exists(mending.version):
            mended = Path(mending.version).read_bytes()
        else:
            mended = retyped(data, relinking.new_targets(plan.old if path == plan.new else path, data))
        with suppress(NoteChanged):
            context.writer.receive(*files.locate(path), data, mended, keeps_date=True)
            return
    raise NoteChanged("A note that links to the moved one keeps changing.", "The next command will mend it.")
