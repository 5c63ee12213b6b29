"""A note, or one section of it, with its content."""

from dataclasses import dataclass, field, replace

from vaultkeeper.errors import NotFound
from vaultkeeper.search.lookup import Named
from vaultkeeper.search.note_text import read_unmasked, with_masks
from vaultkeeper.vault import quoting
from vaultkeeper.vault.note import Note, Value
from vaultkeeper.vault.properties import texts_in
from vaultkeeper.vault.sections import section_lines


@dataclass(frozen=True)
class Embed:
    """A note, or a section of one, that is embedded on a `line` of another."""

    line: int
    note: "ShownNote"


@dataclass(frozen=True)
class ShownNote(Note):
    """`body` is the text after the header, or the `section` that was asked for, and starts on `line`."""

    body: str
    properties: dict[str, Value]
    line: int
    section: str | None
    embeds: tuple[Embed, ...] = field(default=(), kw_only=True)

    def with_embeds_in_place(self) -> str:
        """Return the body with what it embeds quoted under each embed."""
        lines = self.body.split("\n")
        for embed in reversed(self.embeds):
            inner = embed.note.with_embeds_in_place().strip("\n").split("\n")
            after = embed.line - self.line + 1
            lines[after:after] = [*(f"> {line}".rstrip() for line in inner), ""]
        return "\n".join(lines)

    def embedded_notes(self) -> "list[ShownNote]":
        """Return what it embeds, at every level."""
        return [part for embed in self.embeds for part in (embed.note, *embed.note.embedded_notes())]

    def property_lines(self) -> list[str]:
        """Return a `key: values` line for each property that has a value, unless this is only a section."""
        if self.section:
            return []
        values = {key: list(texts_in(value)) for key, value in self.properties.items()}
        return [quoting.one_line(f"{key}: {', '.join(texts)}") for key, texts in values.items() if texts]


def show(named: Named, *, reveal: bool = False) -> ShownNote:
    """Read a note, with its masks unless it is to `reveal` all. Raises NotFound if it or the section is not there."""
    parsed = read_unmasked(named.indexed)
    if parsed is None:
        raise NotFound(f"{named.indexed.note.id} has just been moved or hidden.", "Look the note up again.")
    if not reveal:
        parsed = with_masks(named.indexed, parsed)
    body, first = parsed.body, parsed.header.lines + 1
    if named.fragment:
        lines = parsed.text.split("\n")
        first, last = section_lines(lines, parsed.markup, named.fragment, first)
        body = "\n".join(lines[first - 1 : last]).rstrip() + "\n"
    note = replace(parsed.note, conflict=named.indexed.note.conflict)
    if note.hash == named.indexed.note.hash:  # another note may say that it is superseded
        note = replace(note, status=named.indexed.note.status)
    return ShownNote(
        **vars(note),
        body=body,
        properties=parsed.header.properties.as_typed(),
        line=first,
        section=named.fragment or None,
    )
