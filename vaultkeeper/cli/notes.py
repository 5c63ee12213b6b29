"""How a note is named in a command's output."""

from collections.abc import Iterable

from vaultkeeper.cli.console import Console
from vaultkeeper.vault import quoting
from vaultkeeper.vault.note import Note, NoteType


def headline(console: Console, note: Note, more_marks: Iterable[str] = ()) -> str:
    """Return a note's title, followed by what sets it apart."""
    marks = [*quoting.note_marks(note), *more_marks]
    if note.type is not NoteType.NOTE:
        marks.insert(0, note.id)
    title = quoting.line_start(quoting.title(note.title))
    return f"{console.line(title, 'bold')}  {console.line(' · '.join(marks), 'dim')}".rstrip()


def print_note(console: Console, verb: str, note: Note) -> None:
    """Print the note that a command has written."""
    console.result(note, lambda: [f"{verb}: {headline(console, note)}", console.line(note.file, "cyan")])
