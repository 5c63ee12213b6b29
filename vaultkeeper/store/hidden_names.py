"""The names of hidden files and folders, where a tool or an agent has printed them."""

import json
import re
import sqlite3
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import quote

from vaultkeeper.store.context import Context
from vaultkeeper.store.repeats import recorded_names
from vaultkeeper.vault.text import caseless

if TYPE_CHECKING:
    from vaultkeeper.index.project_documents import ProjectDocuments

_WORD = r"[^\W_]+"
_ESCAPED_BREAK = r"\\[nt]"
_BEFORE = rf"(?:(?<![^\W_])|(?<={_ESCAPED_BREAK}))"
_AFTER = r"(?![^\W_])"


def pattern_of_hidden_names(context: Context, text: str, documents: "ProjectDocuments") -> str | None:
    """Return one for the names in a text that only hidden files have: "" for none, or None if that cannot be told.

    A name with no ending may be an everyday word. So its letter case counts, and it is no secret if the project's
    visible files use it.
    """
    try:
        names = _named_in(text, recorded_names(context.settings, context.place()))
    except (sqlite3.Error, OSError):
        return None
    if not names:
        return ""
    names -= documents.names_in_sight(names)
    names -= documents.words_in_sight([name for name in names if "." not in name])
    if not names:
        return ""
    any_name = "|".join(map(_pattern_of, sorted(names, key=len, reverse=True)))
    return f"{_BEFORE}(?:{any_name}){_AFTER}"


def _named_in(text: str, names: Collection[str]) -> set[str]:
    """There may be very many names, so a text is searched only for those whose words it has."""
    if not names:
        return set()
    said = caseless(text)
    words = _words_in(said) | _words_in(re.sub(_ESCAPED_BREAK, " ", said))
    spellings = ((name, caseless(spelling)) for name in names for spelling in _spellings_of(name))
    return {name for name, spelling in spellings if _words_in(spelling) <= words and spelling in said}


def _words_in(text: str) -> set[str]:
    return set(re.findall(_WORD, text))


def _pattern_of(name: str) -> str:
    spellings = "|".join(map(re.escape, sorted(_spellings_of(name))))
    if "." in name:
        return f"(?i:{spellings})"
    return spellings


def _spellings_of(name: str) -> set[str]:
    """Return a name as it is, and as git, a shell, a URL and JSON write it. A tool's result may be in JSON again."""
    by_git = "".join(chr(byte) if byte < 128 else f"\\{byte:o}" for byte in name.encode(errors="replace"))
    by_shell = re.sub(r"([ ()&'])", r"\\\1", name)
    spellings = {name, by_git, by_shell, quote(name, errors="replace")}
    return spellings | {json.dumps(each)[1:-1] for each in spellings}
