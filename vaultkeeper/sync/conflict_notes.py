"""Writing down the version that lost."""

import posixpath
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.sync.shareable import is_note
from vaultkeeper.system.repository import blob_id
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.conflicts import FOLDER, contested_lines, is_settled
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.splice import new_note, set_properties
from vaultkeeper.vault.text import decode, digest

_ANY_FOLDER = Vault(Path(), "", "")


class Clash(NamedTuple):
    """`kept` stands at `path`. `lost` is None for a deletion, and `other_path` is where it would have stood."""

    path: str
    kept: bytes
    lost: bytes | None
    about: list[str]
    other_path: str | None = None


def note_at(path: str, data: bytes) -> Note:
    """Describe a note by its path in the environment folder."""
    return parse_note(_ANY_FOLDER, path, data).note


def conflict_files(clash: Clash) -> dict[str, bytes]:
    """Return the conflict note, and for an attachment its copy. Their names depend only on the clash."""
    from vaultkeeper.memory.recording import link_to

    conflict_id = ids.derived_id("X", f"{clash.path} {digest(clash.kept)} {digest(clash.lost or b'')}")
    files: dict[str, bytes] = {}
    lost, copy = clash.lost or b"", None
    if is_note(clash.path):
        hidden = [read_header(decode(data)).private for data in (clash.kept, lost or clash.kept)]
        note = note_at(clash.path, lost if hidden[0] and lost else clash.kept)  # a private version lends it nothing
        title, link, lines = (
            note.title,
            link_to(note),
            contested_lines(clash.kept, lost) if lost and not hidden[0] else {},
        )
        private = hidden[1]
    else:
        title, link, lines, private = posixpath.basename(clash.path), f"[[{clash.path}]]", {}, False
        stem, suffix = posixpath.splitext(title)
        copy = f"{names.portable(stem)} {conflict_id}{suffix}"
        files, lost = ({FOLDER + copy: lost}, f"![[{copy}]]\n".encode()) if clash.lost is not None else ({}, b"")
    header = {
        "id": conflict_id,
        "type": NoteType.CONFLICT.value,
        "note": link,
        "about": [str(subject) for subject in clash.about],
        "path": clash.path,
        "other_path": clash.other_path,
        "copy": copy,
        "version": blob_id(clash.kept),
        **lines,
        "private": private or None,
        "created": datetime.now().astimezone(),
    }
    return {**files, FOLDER + names.file_name(f"Conflict in {title}", conflict_id): new_note(header, "")[:-1] + lost}


def lost_version(conflict: bytes) -> bytes:
    """Return a conflict note's body, byte for byte."""
    return b"".join(conflict.splitlines(keepends=True)[read_header(decode(conflict)).lines :])


def is_about(conflict: bytes, path: str, data: bytes) -> bool:
    """Tell whether a conflict note concerns a note."""
    properties = read_header(decode(conflict)).properties
    link = properties.first("note") or ""
    return properties.first("path") == path or (bool(link_name(link)) and note_at(path, data).id in link)


def kept_open(path: str, conflict: bytes, note: bytes) -> bytes:
    """Return the conflict note such that an edit made without knowing of it does not settle it."""
    header = read_header(decode(conflict))
    if header.problem or not is_settled(header.properties.texts, note):
        return conflict
    lines = contested_lines(note, lost_version(conflict))
    return set_properties(conflict, lines, path=path) if lines["lost"] else conflict
