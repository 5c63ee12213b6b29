"""Listing and settling conflicts."""

import posixpath
import re
from dataclasses import dataclass

from vaultkeeper.environments.places import personal_vault
from vaultkeeper.errors import Ambiguous, InvalidInput, NoteChanged, NotFound
from vaultkeeper.index.conflicts import Recorded
from vaultkeeper.index.health import HIDDEN_CONFLICT, hidden_conflicts
from vaultkeeper.store.context import Context
from vaultkeeper.store.inventory import all_conflicts
from vaultkeeper.store.store import Store
from vaultkeeper.sync.conflict_notes import lost_version
from vaultkeeper.sync.mask_tokens import Tokens
from vaultkeeper.sync.masked_links import lacks_links, masks_between, with_links
from vaultkeeper.sync.masking import masked_like
from vaultkeeper.sync.shareable import is_note, is_safe
from vaultkeeper.sync.waiting import read_waiting
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.repository import Repository, blob_id
from vaultkeeper.vault import limits
from vaultkeeper.vault.conflicts import FOLDER, About
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import MARKER, Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.properties import Properties
from vaultkeeper.vault.secrets import masked
from vaultkeeper.vault.text import caseless, decode

CHOICES = ("current", "other")


@dataclass(frozen=True)
class Conflict(Note):
    """A conflict note. `note` is the path of the note that it is about, if that is there."""

    note: str | None
    about: list[str]
    cause: str


def open_conflicts(context: Context, vault: Vault) -> list[Conflict]:
    """Return the conflicts that nobody has settled, oldest first. A person is warned of the hidden ones."""
    if not (vault.folder / FOLDER).is_dir():
        return []
    found, hidden = context.read(lambda store: (_open(store), hidden_conflicts(store.snapshot_of(vault))), vault=vault)
    _warn_of_hidden(context, hidden)
    return found


def _warn_of_hidden(context: Context, paths: list[str]) -> None:
    if not context.settings.sees_as_agent:
        for path in paths:
            context.reporter.warn(f"{masked(path)} is a conflict: {HIDDEN_CONFLICT}.")


def drop_settled(context: Context, vault: Vault) -> None:
    """Delete the conflict notes that an edit has settled. `continuum restore` can bring one back.

    A file that waits for a teammate's change only seems to have been edited. A conflict note can be such a file too.
    """
    if not (vault.folder / FOLDER).is_dir():
        return
    waiting = {f"{vault.own}{path}" for path in read_waiting(vault.folder).blobs}
    with context.writer.locked():
        for conflict in context.read(all_conflicts, vault=vault, before_write=True):
            if not conflict.settled:
                continue
            properties = read_header(decode(read_bytes(vault.root / conflict.path))).properties
            if waiting.isdisjoint((conflict.path, conflict.target, _path_in(vault, properties, "path"))):
                _remove(context, vault, conflict.path)


def resolve(context: Context, vault: Vault, reference: str, keep: str) -> Conflict:
    """Settle a conflict, named by itself or by its note, for the note as it stands or for the other version.

    One that is not in the vault is looked for among the personal notes.
    """
    if keep not in CHOICES:
        raise InvalidInput(f"{keep!r} is not a version.", f"Use one of: {', '.join(CHOICES)}.")
    with context.writer.locked():
        vault, conflict = _find(context, vault, reference)
        if keep == "other":
            _take_other(context, vault, conflict)
        _remove(context, vault, conflict.path)
        return conflict


def _find(context: Context, vault: Vault, reference: str) -> tuple[Vault, Conflict]:
    try:
        return vault, context.read(lambda store: _named(store, reference), vault=vault)
    except NotFound:
        _warn_of_hidden(context, context.read(lambda store: hidden_conflicts(store.snapshot_of(vault)), vault=vault))
        personal = personal_vault(context.settings)
        if vault.personal or not open_conflicts(context, personal):
            raise
    return _find(context, personal, reference)


def _open(store: Store) -> list[Conflict]:
    return [_conflict(store, each) for each in store.conflicts]


def _conflict(store: Store, recorded: Recorded) -> Conflict:
    record = store.at(recorded.path)
    if record is None:
        raise NotFound(f"The conflict {recorded.id} is gone.")
    return Conflict(**vars(record.note), note=recorded.target, about=recorded.about, cause=recorded.cause)


def _named(store: Store, reference: str) -> Conflict:
    path = store.find(reference).note.path
    recorded = all_conflicts(store)
    found = [each for each in recorded if path == each.path or (path == each.target and not each.settled)]
    if len(found) > 1:
        raise Ambiguous(f"{path} has several conflicts: {', '.join(each.id for each in found)}.", "Name one.")
    if not found:
        raise NotFound(f"{path} has no open conflict.", "`continuum sync resolve` lists them.")
    return _conflict(store, found[0])


def _take_other(context: Context, vault: Vault, conflict: Conflict) -> None:
    data = read_bytes(conflict.file)
    properties = read_header(decode(data)).properties
    path = conflict.note or _path_in(vault, properties, "path")
    if not path or path == f"{vault.own}{MARKER}":
        raise InvalidInput(f"{conflict.id} does not name a note that it may replace.", "Settle it by hand.")
    now = _content(context, vault, path)
    if now is not None and is_note(path) and not conflict.note:
        raise NoteChanged(f"{path} is private or excluded now.", "Settle it by hand.")
    if About.DELETION in conflict.about:
        context.writer.receive(vault, path, now, None)
        return
    other = _other_version(context, vault, path, data, properties, now)
    _replace(context, vault, path, _path_in(vault, properties, "other_path") or path, now, other)


def _other_version(
    context: Context, vault: Vault, path: str, conflict: bytes, properties: Properties, now: bytes | None
) -> bytes:
    """Return the version that lost: a copy beside the conflict note, or the text in it with the note's later edits."""
    if copy := _path_in(vault, properties, "copy", FOLDER):
        other = _content(context, vault, copy)
        if other is None:
            raise NotFound(f"The other version, {copy}, is gone.")
        return other
    if now is None:
        return lost_version(conflict)
    return _with_later_edits(context, vault, path, properties.first("version") or "", now, lost_version(conflict))


def _replace(context: Context, vault: Vault, path: str, renamed: str, now: bytes | None, other: bytes) -> None:
    """Put `other`, under the name `renamed`, in the place of what `path` holds `now`."""
    if renamed == path:
        context.writer.receive(vault, path, now, other)
    elif now is not None and _is_respelling(path, renamed):  # on some disks the two names are one file
        context.writer.rename(vault, path, renamed)
        context.writer.receive(vault, renamed, now, other)
    else:
        context.writer.receive(vault, renamed, None, other)
        context.writer.receive(vault, path, now, None)


def _is_respelling(path: str, renamed: str) -> bool:
    return posixpath.dirname(path) == posixpath.dirname(renamed) and caseless(path) == caseless(renamed)


def _with_later_edits(context: Context, vault: Vault, path: str, version: str, now: bytes, other: bytes) -> bytes:
    from vaultkeeper.environments.sharing import repository_top
    from vaultkeeper.sync.merge_notes import merge_note

    if blob_id(now) == version:
        return other
    known = re.fullmatch("[0-9a-f]{40}", version) and repository_top(vault.folder)
    then = Repository(vault.folder).read([version], limits.NOTE_BYTES).get(version) if known else None
    own_path, shared = vault.within_own(path) or path, then or other
    sent = Tokens(vault.folder, context.settings.user).added_to(own_path, masked_like(now, shared), now, shared)
    masks = masks_between(sent, now)
    if masks:  # both were written down as they were sent
        then, other = then and with_links(then, masks), with_links(other, masks)
    merged = merge_note(then, other, now) if then else None
    if not merged or merged.about:
        context.reporter.warn("Some later edits of the note were replaced too. `continuum history` has them.")
    result = merged.kept if merged else other
    if masks and lacks_links([result], masks):
        context.reporter.warn("The other version lacks a link that the note had. `continuum history` has it.")
    return result


def _remove(context: Context, vault: Vault, path: str) -> None:
    copy = _path_in(vault, read_header(decode(read_bytes(vault.root / path))).properties, "copy", FOLDER)
    context.writer.delete(vault, path)
    if copy:
        context.writer.receive(vault, copy, _content(context, vault, copy), None)


def _path_in(vault: Vault, properties: Properties, key: str, folder: str = "") -> str | None:
    """A conflict note can come from anyone, so a path in it must stay inside the folder."""
    path = properties.first(key)
    return f"{vault.own}{folder}{path}" if path and is_safe(path) else None


def _content(context: Context, vault: Vault, path: str) -> bytes | None:
    from vaultkeeper.sync.clone import Clone

    return Clone(context.settings, vault).live(vault.within_own(path) or path)
