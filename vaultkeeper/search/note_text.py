"""Reading an indexed note from disk, which may have changed in the moment since it was indexed."""

from functools import lru_cache
from typing import TYPE_CHECKING

from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.vault.audience import Audience, own_audience
from vaultkeeper.vault.file_lists import without_file_lists
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.readable import readable_note, readable_text
from vaultkeeper.vault.renderings import read_as_note
from vaultkeeper.vault.scan import Unreadable
from vaultkeeper.vault.text import content_hash, decode

if TYPE_CHECKING:
    from vaultkeeper.vault.parsing import ParsedNote

_MOST_TEXTS_KEPT = 256
_LONG_BYTES = 4_000
_HUGE_BYTES = 500_000


def read_note_text(indexed: IndexedNote) -> tuple[IndexedNote, str] | None:
    """Return the entry as the file has it now, and its masked text; or None if it has gone or been hidden."""
    data = _content(indexed)
    if data is None:
        return None
    if content_hash(data) == indexed.note.hash:
        return indexed, _masked_text(indexed, data)
    parsed = _parse(indexed, data)
    if parsed is None:
        return None
    parsed = with_masks(indexed, parsed)
    return indexed._replace(note=parsed.note, header_lines=parsed.header.lines), parsed.text


def read_searched_text(indexed: IndexedNote) -> tuple[IndexedNote, str] | None:
    """Do the same for a search, which takes no list of a project's files."""
    read = read_note_text(indexed)
    if read is None:
        return None
    indexed, text = read
    return indexed, without_file_lists(indexed.note.type, text)


def read_unmasked(indexed: IndexedNote) -> "ParsedNote | None":
    """Parse an indexed note just as the file has it now; or return None if it has gone or been hidden."""
    data = _content(indexed)
    if data is None:
        return None
    return _parse(indexed, data)


def with_masks(indexed: IndexedNote, parsed: "ParsedNote") -> "ParsedNote":
    """Return a note as it is read out. Its secrets are searched for only if it has changed since it was indexed."""
    secrets = None
    if parsed.note.hash == indexed.note.hash:
        secrets = indexed.secrets
    return readable_note(indexed.vault, parsed, indexed.hidden_keys, secrets)


def _masked_text(indexed: IndexedNote, data: bytes) -> str:
    """Long notes are candidates for many questions, so a process keeps what it made of the same bytes."""
    if len(data) >= _HUGE_BYTES:
        return _last_huge_text(data, indexed.hidden_keys, indexed.secrets)
    if len(data) >= _LONG_BYTES:
        return _kept_text(data, indexed.hidden_keys, indexed.secrets)
    return _readable(data, indexed.hidden_keys, indexed.secrets)


def _readable(data: bytes, hidden: frozenset[str], secrets: bytes) -> str:
    return readable_text(decode(data), hidden, secrets)


_kept_text = lru_cache(maxsize=_MOST_TEXTS_KEPT)(_readable)
_last_huge_text = lru_cache(maxsize=1)(_readable)


def _content(indexed: IndexedNote) -> bytes | None:
    try:
        return read_as_note(indexed.vault, indexed.path).data
    except (FileNotFoundError, Unreadable):
        return None


def _parse(indexed: IndexedNote, data: bytes) -> "ParsedNote | None":
    from vaultkeeper.vault.parsing import parse_note

    parsed = parse_note(indexed.vault, indexed.note.path, data)
    has_become_personal = parsed.note.scope != indexed.note.scope and parsed.header.personal
    if has_become_personal or own_audience(indexed.vault, parsed) is Audience.NOBODY:
        return None
    return parsed


def lines_to_skip(indexed: IndexedNote, text: str) -> int:
    """Count the lines before the part of a note that passages are taken from."""
    if indexed.note.type not in (NoteType.KNOWLEDGE, NoteType.CONFLICT):
        return indexed.header_lines
    from vaultkeeper.vault.statements import lines_before_lost_text, lines_before_statement

    if indexed.note.type is NoteType.CONFLICT:
        return lines_before_lost_text(text, indexed.header_lines)
    return lines_before_statement(text, indexed.header_lines, indexed.path)
