"""What to show of a note that a hit links to: the properties and the passage that answer the rest of the question."""

import re
from collections.abc import Iterator

from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.index.words import words
from vaultkeeper.search.hits import Lead
from vaultkeeper.search.note_text import lines_to_skip, read_searched_text
from vaultkeeper.search.passages import Passage, PassageFinder
from vaultkeeper.search.query import Query
from vaultkeeper.search.terms import Term
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.text import caseless, clipped

_SNIPPET_BYTES = 240
_STRETCH_CHARACTERS = 700
_PROPERTY_BYTES = 100
_MOST_PROPERTIES = 2
_LEAST_STEM = 3
_LONGEST_ENDING = 2
_FOR_THE_PROGRAM = frozenset(
    {"id", "type", "sentences", "auto_title", "anchors", "inherited_cues", "known_claims", "version"}
    | {"machine", "workspace", "session", "subagent"}
)
"""A record's properties that answer no question, though one may well have the word."""
# A key at the start of a line, and a value that runs on through indented lines and list items.
_PROPERTY = lazy_pattern(r"(?m)^(?P<key>\w[^:\n]*):(?P<value>.*(?:\n(?:[ \t]|- ).*)*)")


def lead_to(indexed: IndexedNote, query: Query, terms: list[Term], *, heading: str, via: str | None) -> Lead | None:
    """Read a linked note, or return None if it has just gone or been hidden.

    Its passage is under the `heading` that the link names, or else the best for some `terms`.
    """
    read = read_searched_text(indexed)
    if read is None:
        return None
    indexed, text = read
    note = indexed.note
    passage = _under_heading(text, heading, query) or _best_passage(text, lines_to_skip(indexed, text), query, terms)
    parts = _telling_properties(indexed, text, query, has_answer=bool(passage and passage.score))
    if passage:
        parts.append((passage.line, passage.snippet))
    line = min((line for line, _ in parts), default=1)
    snippet = clipped(" · ".join(part for _, part in parts), _SNIPPET_BYTES)
    return Lead(note.id, note.title, note.type, note.path, line, snippet, via, note.address)


def asked_properties(indexed: IndexedNote, query: Query) -> list[str]:
    """Read a note, and return the properties that a question asks for, each as `key: value`."""
    read = read_searched_text(indexed)
    if read is None:
        return []
    return [text for _, text in _telling_properties(*read, query, has_answer=True)]


def is_asked_for(key: str, query: Query) -> bool:
    """Tell whether a question has a word of a property's key, such as `owns` for `owner`. Keys are not indexed."""
    return any(_have_one_stem(word, asked) for word in words(key) for asked in query.words)


def _have_one_stem(word: str, other: str) -> bool:
    stem = max(_LEAST_STEM, min(len(word), len(other)) - _LONGEST_ENDING)
    return word[:stem] == other[:stem]


def _under_heading(text: str, heading: str, query: Query) -> Passage | None:
    if not heading:
        return None
    wanted = caseless(heading.rpartition("#")[2])
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#") and caseless(line.strip("# \r")) == wanted:
            return PassageFinder(query, []).at(text, number)
    return None


def _best_passage(text: str, header_lines: int, query: Query, terms: list[Term]) -> Passage | None:
    """Search only a short stretch of the body, so that a long note takes no longer. None if the body is empty."""
    body = "".join(text.split("\n", header_lines)[header_lines:])
    if not body.strip():
        return None
    start = _start_of_stretch(body, terms)
    stretch = body[start : start + _STRETCH_CHARACTERS]
    passage = PassageFinder(query, terms).best(stretch, 0)
    return passage._replace(line=header_lines + body.count("\n", 0, start) + passage.line)


def _start_of_stretch(body: str, terms: list[Term]) -> int:
    """Return where the line starts that first has the most telling term, or 0 if the body is short or has none."""
    if len(body) <= _STRETCH_CHARACTERS:
        return 0
    letters = body.lower()
    for term in sorted(terms, key=lambda term: -term.weight):
        if places := [place for form in term.forms if (place := letters.find(form)) >= 0]:
            first = min(places)
            return max(body.rfind("\n", 0, first) + 1, first - _STRETCH_CHARACTERS // 2)
    return 0


def _telling_properties(indexed: IndexedNote, text: str, query: Query, *, has_answer: bool) -> list[tuple[int, str]]:
    """Return the line and text of the properties that are asked for. Failing any answer, those that link elsewhere."""
    properties = list(_properties(text, indexed.header_lines))
    if indexed.note.type is not NoteType.NOTE:
        properties = [(line, key, value) for line, key, value in properties if caseless(key) not in _FOR_THE_PROGRAM]
    telling = [(line, key, value) for line, key, value in properties if is_asked_for(key, query)]
    if not telling and not has_answer and indexed.note.type is NoteType.NOTE:  # a record's links are bookkeeping
        telling = [(line, key, value) for line, key, value in properties if "[[" in value]
    return [(line, clipped(f"{key}: {value}", _PROPERTY_BYTES)) for line, key, value in telling[:_MOST_PROPERTIES]]


def _properties(text: str, header_lines: int) -> Iterator[tuple[int, str, str]]:
    """Yield the line, key and value of each property as it was typed. A recall loads no YAML parser."""
    header = "\n".join(text.split("\n", header_lines)[:header_lines])
    for found in _PROPERTY.finditer(header):
        items = [item.strip().strip("\"'") for item in re.split(r"\n\s*- ", found["value"])]
        if value := ", ".join(filter(None, items)):
            yield header.count("\n", 0, found.start()) + 1, found["key"], value
