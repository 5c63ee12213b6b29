"""What of a note is indexed, and how much each part counts."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from vaultkeeper.index.fields import date_terms
from vaultkeeper.index.languages import latin_language
from vaultkeeper.index.words import words
from vaultkeeper.vault import limits
from vaultkeeper.vault.body import HINT
from vaultkeeper.vault.dates import DateMention
from vaultkeeper.vault.file_lists import without_file_lists
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.parsing import ParsedNote
from vaultkeeper.vault.plugin_data import PLUGIN_PROPERTIES
from vaultkeeper.vault.statements import AUTO_TITLE, SENTENCES, statement_in

_DATES = frozenset({"created", "updated", "modified", "date_created", "date_updated", "date_modified"})
_NAMES = frozenset({"id", "uid", "title", "aliases", "linter_yaml_title_alias"})
_NOT_CONTENT = _DATES | _NAMES | PLUGIN_PROPERTIES | {"cssclasses", "publish", "private", "pinned"}
_BOOKKEEPING = _NOT_CONTENT | {
    "type",
    "scope",
    "project",
    "author",
    "user",
    "status",
    "machine",
    "workspace",
    "session",
    "subagent",
    "assignee_user",
    "known_claims",
    "commit",
    "priority",
    "expires",
    "parent",
    "blocked_by",
    "claim",
    "task",
    "takes_over",
    "automatic",
    "lost_to",
    "anchors",
    "imported_from",
    "inherited_cues",
    "supersedes",
    "superseded_by",
    "corrects",
    "holds_with",
    "sources",
    "summarized_by",
    "retired",
    "revised",
    "confirmed",
    "role",
    "edits",
    "start",
    "merged",
    "kept",
    "lost",
    "version",
    "reply_to",
    "to_holder_of",
    AUTO_TITLE,
    SENTENCES,
}
_MOST_STYLING = 50
_WORDS_AT_ONCE = 5_000


class Document(NamedTuple):
    """A note's term counts for each field, and the position of its language in LANGUAGES.

    It `is_partial` if the note has too many different words for all to be counted.
    """

    text: Counter[str]
    name: Counter[str]
    language: int
    is_partial: bool = False


def to_document(parsed: ParsedNote) -> Document:
    """Count a note's terms. Property values count; keys, ids and a record's bookkeeping do not."""
    if parsed.scaffold:
        return Document(Counter(), Counter(), 0)
    is_record = parsed.note.type is not NoteType.NOTE
    left_out = _BOOKKEEPING if is_record else _NOT_CONTENT
    properties = parsed.header.properties.texts if parsed.header.lines else {}
    parts = [text for key, texts in properties.items() if key not in left_out for text in texts]
    parts += _body_and_headings(parsed)  # so a heading counts twice
    text, is_partial = _counted(words("\n".join([*parts, *parsed.words_at_nuls])))
    name = Counter(dict.fromkeys(words(" ".join(parsed.names)), 1))
    text.update(name)
    if not is_record:
        text.update(words(parsed.note.path.rpartition("/")[0]))
    if parsed.date:
        text.update(date_terms(DateMention(parsed.date.year, parsed.date.month, parsed.date.day)))
    return Document(text, name, latin_language(text), is_partial)


def _body_and_headings(parsed: ParsedNote) -> list[str]:
    """Return them without what Continuum or a theme has put there."""
    body = without_file_lists(parsed.note.type, parsed.body)
    headings = [heading.text for heading in parsed.markup.headings]
    if parsed.note.type is NoteType.TASK:
        body = HINT.sub("", body)
    elif parsed.note.type is NoteType.KNOWLEDGE:
        body = statement_in(body, parsed.note.path)
        headings = [heading for heading in headings if f"# {heading}" in body or f"{heading}\n" in body]
    for styling in sorted(parsed.markup.styling)[:_MOST_STYLING]:
        body = body.replace(styling, " ")
    return [body, *headings]


def _counted(found: Iterable[str]) -> tuple[Counter[str], bool]:
    """Count words until there are too many different ones, and tell whether any are left then."""
    found = iter(found)
    counts = Counter(islice(found, limits.DIFFERENT_WORDS))
    for word in found:
        if len(counts) > limits.DIFFERENT_WORDS:
            return counts, True
        counts[word] += 1
        counts.update(islice(found, _WORDS_AT_ONCE))
    return counts, False
