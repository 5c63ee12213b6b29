"""Which notes have some words, and which say something just as it was typed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from vaultkeeper.index.fields import Field
from vaultkeeper.index.languages import ENGLISH
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.words import unaccented, words
from vaultkeeper.search.forms import Vocabulary
from vaultkeeper.search.note_text import read_searched_text
from vaultkeeper.search.query import as_phrase
from vaultkeeper.search.terms import Occurrences

_MOST_READ = 300


def with_word(snapshot: Snapshot, word: str) -> set[int]:
    """Return the documents that have a word, in any ending."""
    return Occurrences(snapshot, Field.TEXT, Vocabulary([snapshot], ENGLISH).forms(word)).docs


def with_phrase(snapshot: Snapshot, text: str, among: set[int]) -> set[int]:
    """Return those of some documents that have the words of a text together. One word may have any ending."""
    phrase = as_phrase(text)
    docs = _with_every_word(snapshot, text) & among
    if phrase is None or len(phrase.words) == 1:
        return docs
    return set(_matching(snapshot, docs, phrase.pattern))


def is_said(snapshots: list[Snapshot], text: str, beside: Iterable[str] = ()) -> bool:
    """Tell whether a note says a text with its very signs, and has one of the words `beside`, if any are given.

    A dash that starts a line is a bullet, and brackets within brackets or before a target are a link.
    """
    typed = r"\s+".join(map(re.escape, unaccented(text).replace("’", "'").split())).replace("'", "['’]")
    pattern = re.compile(rf"(?<![\w\[-])(?!(?<=\n)-){typed}(?![\w(\]])")
    return any(
        next(_matching(each, _likeliest(each, text, set(beside)), pattern), None) is not None for each in snapshots
    )


def _likeliest(snapshot: Snapshot, text: str, beside: set[str]) -> list[int]:
    """Return the documents worth reading for a text: those with most of the words `beside`, then the shortest."""
    docs = _with_every_word(snapshot, text)
    shared = Counter(doc for word in beside if docs for doc in with_word(snapshot, word) & docs)
    if beside:
        docs = set(shared)
    return sorted(docs, key=lambda doc: (-shared[doc], snapshot.state.lengths[doc]))[:_MOST_READ]


def _with_every_word(snapshot: Snapshot, text: str) -> set[int]:
    having = [with_word(snapshot, word) for word in set(words(text))]
    if not having:
        return set()
    return set.intersection(*having)


def _matching(snapshot: Snapshot, docs: Iterable[int], pattern: re.Pattern[str]) -> Iterator[int]:
    for doc in docs:
        for indexed, text in filter(None, map(read_searched_text, snapshot.notes_where("doc = ?", (doc,)))):
            if pattern.search(unaccented(f"{indexed.note.title}\n{text}")):
                yield doc
