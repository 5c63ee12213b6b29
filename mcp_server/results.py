"""Tool results as compact Markdown."""

from vaultkeeper.search.hits import Hit
from vaultkeeper.search.showing import ShownNote
from vaultkeeper.vault.note import Note

_MOST_PROPERTY_BYTES = 2000


def describe(note: Note, line: int | None = None) -> str:
    """Return a note's title and id, and where it is."""
    marks = " · ".join(filter(None, [note.id, *note.marks()]))
    return f"## {' '.join(note.title.split())} ({marks})\n{note.path}{f':{line}' if line else ''}"


def hits_text(hits: list[Hit]) -> str:
    """Return each hit with its passage quoted, so that a note's own headings cannot pass for another hit."""
    blocks = ["\n> ".join([describe(hit, hit.line), *hit.snippet.splitlines()]) for hit in hits]
    return "\n\n".join(blocks) or "No notes match within these filters and this budget."


def note_text(note: ShownNote, offset: int, tokens: int) -> str:
    """Return a note's body from character `offset`, within a budget, saying how to get the rest."""
    if offset and offset >= len(note.body):
        return f"{describe(note)}\n\n[The note ends at offset {len(note.body)}.]"
    properties = [] if offset else note.property_lines()
    listed = _cut("\n".join(properties), min(_MOST_PROPERTY_BYTES, tokens))
    head = "\n".join(filter(None, [describe(note, note.line if note.section else None), listed]))
    body = _cut(note.body[offset:], max(200, 4 * tokens - len(head.encode())))
    end = offset + len(body)
    rest = f"\n\n[{len(note.body) - end:,} more characters: call show again with offset={end}, or name a #Heading]"
    return f"{head}\n\n{body.rstrip()}{rest if end < len(note.body) else ''}"


def _cut(text: str, size: int) -> str:
    """Return at most `size` bytes of a text, ending with a whole line where that loses little."""
    kept = text[:size].encode()[:size].decode(errors="ignore")
    line_end = kept.rfind("\n") + 1
    return kept[:line_end] if kept != text and line_end > len(kept) // 2 else kept
