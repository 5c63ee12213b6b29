"""What is taken from a file with an end date says so itself, at the start, where no shortening cuts it off."""

import re

from vaultkeeper.importers.memory_files import Form, Piece
from vaultkeeper.vault import limits, names
from vaultkeeper.vault.end_labels import end_label
from vaultkeeper.vault.secrets import redacted

_OPENS_A_BLOCK = re.compile(r"[\s#>|<]|(?:[-*+]|\d+[.)])\s|```|~~~|---|\$\$|%%")


def with_end(piece: Piece, end: str) -> Piece:
    """Return a piece as it is to be written. A search may show only its title and a passage from the middle."""
    if not end:
        return piece
    if piece.form in (Form.ITEM, Form.TOPIC):
        return piece._replace(text=line_with_end(piece.text, end))
    text = text_with_end(piece.text, end)
    if not piece.title and title_has_end(names.title_for(text), end):
        return piece._replace(text=text)
    title = piece.title or redacted(names.title_for(piece.text))
    return piece._replace(text=text, title=title_with_end(title, end))


def line_with_end(line: str, end: str) -> str:
    """Return a line that opens with an end, if there is one."""
    if not end:
        return line
    return f"{end_label(end)} {line}"


def text_with_end(text: str, end: str) -> str:
    """Return the same for Markdown, in which a heading, a list or code must still start its line."""
    if end and _OPENS_A_BLOCK.match(text):
        return f"{end_label(end)}\n\n{text}"
    return line_with_end(text, end)


def title_with_end(title: str, end: str) -> str:
    """Return the same for a title."""
    return line_with_end(title, _for_title(end))[: limits.TITLE_CHARACTERS]


def title_has_end(title: str, end: str) -> bool:
    """Tell whether a title opens with an end and goes on."""
    return title.startswith(title_with_end("", end))


def text_without_end(text: str, end: str) -> str:
    """Undo `text_with_end` or `line_with_end`."""
    if not end or not text.startswith(end_label(end)):
        return text
    return text.removeprefix(end_label(end)).removeprefix(" ").lstrip("\n")


def title_without_end(title: str, end: str) -> str:
    """Undo `title_with_end`."""
    return text_without_end(title, _for_title(end))


def _for_title(end: str) -> str:
    """A title names no other note, since that may be hidden later."""
    return re.sub(r"\[.*", "…", end)
