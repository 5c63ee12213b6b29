"""How a note is named in a command's output."""

from vaultkeeper.cli.console import Console
from vaultkeeper.vault.note import Note, NoteType


def headline(console: Console, note: Note) -> str:
    """Return a note's title, followed by what sets it apart."""
    marks = " · ".join(note.marks() if note.type is NoteType.NOTE else [note.id, *note.marks()])
    return f"{console.styled(' '.join(note.title.split()), 'bold')}  {console.styled(marks, 'dim')}".rstrip()


def print_note(console: Console, verb: str, note: Note) -> None:
    """Print the note that a command has written."""
    console.result(note, lambda: [f"{verb}: {headline(console, note)}", console.styled(note.file, "cyan")])
