"""A knowledge note on one line."""

from vaultkeeper.briefing.layout import clipped
from vaultkeeper.index.snapshot import Entry
from vaultkeeper.vault.text import caseless

LINE_BYTES = 280


def memory_line(entry: Entry, text: str) -> str:
    """Return a note's id and its opening text, after its title unless the text says that itself."""
    body, title = " ".join(text.split("\n")[entry.header_lines :]).strip(), entry.note.title
    said = body if caseless(title.rstrip("…")) in caseless(body[:1000]) else f"{title}: {body}"
    return f"- {entry.note.id} {clipped(said, LINE_BYTES)}"
