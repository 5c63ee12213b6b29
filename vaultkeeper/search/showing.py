"""A note, or one section of it, with its content."""

from dataclasses import dataclass, replace

from vaultkeeper.errors import NotFound
from vaultkeeper.index.snapshot import Entry
from vaultkeeper.search.lookup import Named
from vaultkeeper.vault.note import Note, Value
from vaultkeeper.vault.parsing import ParsedNote, parse_note
from vaultkeeper.vault.properties import texts_in
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.sections import section_lines


@dataclass(frozen=True)
class ShownNote(Note):
    """`body` is the text after the header, or the `section` that was asked for, and starts on `line`."""

    body: str
    properties: dict[str, Value]
    line: int
    section: str | None

    def property_lines(self) -> list[str]:
        """Return a `key: values` line for each property that has a value, unless this is only a section."""
        values = {} if self.section else {key: list(texts_in(value)) for key, value in self.properties.items()}
        return [f"{key}: {', '.join(texts)}" for key, texts in values.items() if texts]


def show(named: Named) -> ShownNote:
    """Read a note. Raises NotFound if it has just gone, or lacks the section."""
    parsed = parse_entry(named.entry)
    body, first = parsed.body, parsed.header.lines + 1
    if named.fragment:
        lines = parsed.text.split("\n")
        first, last = section_lines(lines, parsed.markup, named.fragment, first)
        body = "\n".join(lines[first - 1 : last]).rstrip() + "\n"
    note = replace(parsed.note, conflict=named.entry.note.conflict)
    return ShownNote(
        **vars(note),
        body=body,
        properties=parsed.header.properties.as_typed(),
        line=first,
        section=named.fragment or None,
    )


def parse_entry(entry: Entry) -> ParsedNote:
    """Parse an indexed note as it is now. Raises NotFound if it has just gone or become private."""
    try:
        parsed = parse_note(entry.vault, entry.note.path, read_file(entry.note.file).data)
        if not parsed.header.private:
            return parsed
    except (FileNotFoundError, Unreadable):
        pass
    raise NotFound(f"{entry.note.path} has just been moved or hidden.", "Look the note up again.")
