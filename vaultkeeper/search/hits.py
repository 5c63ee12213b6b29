"""What recall returns, and fitting it to a budget."""

from dataclasses import dataclass, replace
from urllib.parse import quote

from vaultkeeper.reporting import Reporter, counted
from vaultkeeper.search.explanation import Explanation
from vaultkeeper.vault.note import Note

_HIT_OVERHEAD_BYTES = 16


@dataclass(frozen=True)
class Hit(Note):
    """A note that matches, with its best passage, which starts on `line`. `uri` opens it in Obsidian."""

    snippet: str
    line: int
    score: float
    stale: bool
    uri: str
    explanation: Explanation | None
    stale_reason: str | None = None


def obsidian_uri(note: Note) -> str:
    """Return the link that opens a note in Obsidian."""
    return f"obsidian://open?path={quote(str(note.file), safe='', errors='surrogateescape')}"


def within_budget(hits: list[Hit], tokens: int, reporter: Reporter) -> list[Hit]:
    """Keep the best hits that fit, at four UTF-8 bytes a token, cutting the last one's snippet short."""
    room = 4 * tokens
    kept: list[Hit] = []
    for hit in hits:
        room -= len(f"{hit.id}{hit.title}{hit.path}{hit.stale_reason or ''}".encode()) + _HIT_OVERHEAD_BYTES
        snippet = hit.snippet.encode()
        if len(snippet) > room:
            if room >= (80 if kept else 3):
                kept.append(replace(hit, snippet=snippet[: room - 3].decode(errors="ignore") + "…"))
            break
        room -= len(snippet)
        kept.append(hit)
    if len(kept) < len(hits):
        reporter.warn(f"Left out {counted(len(hits) - len(kept), 'hit')} to stay within {counted(tokens, 'token')}.")
    return kept
