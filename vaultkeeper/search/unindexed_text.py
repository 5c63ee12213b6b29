"""Finding in the notes themselves what the index does not hold: which words stand together, and ASCII signs."""

import json
import re
from bisect import bisect
from collections.abc import Collection, Iterator
from itertools import accumulate

from vaultkeeper.index.snapshot import IndexedNote, Snapshot
from vaultkeeper.search.note_text import read_searched_text
from vaultkeeper.vault.renderings import read_as_note
from vaultkeeper.vault.scan import Unreadable
from vaultkeeper.vault.text import decode

_MOST_NOTES = 500
_MOST_WORDS_READ = 200_000


def count_neighbours(snapshot: Snapshot, docs: Collection[int], pattern: re.Pattern[str]) -> dict[int, int]:
    """Return how often some notes have two words together outside their masks. Of many, only the shortest are read."""
    lengths = snapshot.state.lengths
    by_length = sorted(docs, key=lengths.__getitem__)[:_MOST_NOTES]
    words_read = list(accumulate(lengths[doc] for doc in by_length))
    shortest = by_length[: bisect(words_read, _MOST_WORDS_READ) + 1]
    statement = "SELECT doc, path FROM notes WHERE doc IN (SELECT value FROM json_each(?))"
    rows = snapshot.db.execute(statement, (json.dumps(shortest),)).fetchall()
    unmasked = [doc for doc, path in rows if pattern.search(f"{path}\n{_text_of(snapshot, path)}".lower())]
    counts = {}
    for indexed, text in _masked_texts(snapshot, unmasked):
        if found := pattern.findall(f"{indexed.note.path}\n{text}".lower()):
            counts[indexed.doc] = len(found)
    return counts


def count_signs(snapshot: Snapshot, signs: str) -> dict[int, int]:
    """Return how often notes have some signs outside their masks. Of many, only those that have most are counted."""
    rows = snapshot.db.execute("SELECT doc, path FROM notes WHERE NOT scaffold").fetchall()
    unmasked = {doc: count for doc, path in rows if (count := _text_of(snapshot, path).count(signs))}
    most = sorted(unmasked, key=unmasked.__getitem__, reverse=True)[:_MOST_NOTES]
    counts = {}
    for indexed, text in _masked_texts(snapshot, most):
        body = text.split("\n", indexed.header_lines)[-1]
        if signs in body:
            counts[indexed.doc] = body.count(signs)
    return counts


def _masked_texts(snapshot: Snapshot, docs: list[int]) -> Iterator[tuple[IndexedNote, str]]:
    """Masks are slow, so they are made only to confirm what a note's own text has."""
    return filter(None, map(read_searched_text, snapshot.notes_among(docs)))


def _text_of(snapshot: Snapshot, path: str) -> str:
    try:
        return decode(read_as_note(snapshot.vault, path).data)
    except (FileNotFoundError, Unreadable):
        return ""
