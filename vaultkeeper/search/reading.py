"""Reading an indexed note from disk, which may have changed in the moment since it was indexed."""

from vaultkeeper.index.snapshot import Entry
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.text import decode, digest


def read_entry(entry: Entry) -> tuple[Entry, str] | None:
    """Return the entry as the file has it now, and its text; or None if it has gone or become private."""
    try:
        data = read_file(entry.note.file).data
    except (FileNotFoundError, Unreadable):
        return None
    if digest(data) == entry.note.hash:
        return entry, decode(data)
    from vaultkeeper.vault.parsing import parse_note

    parsed = parse_note(entry.vault, entry.note.path, data)
    if parsed.header.private:
        return None
    return entry._replace(note=parsed.note, header_lines=parsed.header.lines), parsed.text
