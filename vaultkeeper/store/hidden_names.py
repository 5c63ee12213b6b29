"""The names of hidden files and folders, where a tool or an agent has printed them."""

import json
import os
import re
import sqlite3
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import quote

from vaultkeeper.store.context import Context
from vaultkeeper.store.repeats import recorded_words
from vaultkeeper.vault.text import caseless

if TYPE_CHECKING:
    from vaultkeeper.index.project_documents import ProjectDocuments

_WORD = r"[^\W_]+"
_ESCAPED_BREAK = r"\\[nt]"
_BEFORE = rf"(?:(?<![\w.-])|(?<={_ESCAPED_BREAK})|(?<=\.\.))"
_AFTER = r"(?![\w-]|\.\w)"
_NAME_IN_A_PATH = r"[\w-]+(?![\w.-])"
_SET_APART_BEFORE = rf"(?:^|(?<=[\t`\"'])|(?<=[ \d─] )|(?<={_ESCAPED_BREAK}))"
_SET_APART_AFTER = rf"(?=:?$|[\t`\"']|  |{_ESCAPED_BREAK})"


def pattern_of_hidden_names(context: Context, text: str, documents: "ProjectDocuments") -> str | None:
    """Return one for the names in a text that only hidden files have: "" for none, or None if that cannot be told.

    A name with no ending is no secret if the project's visible files use it as a word.
    """
    try:
        with recorded_words(context.settings, context.place()) as record:
            if record is None:
                return ""
            notes, excluded = record.file_names(), record.excluded.paths()
    except (sqlite3.Error, OSError):
        return None
    names = _named_in(text, notes | {path.name for path in excluded})
    if not names:
        return ""
    names -= documents.names_in_sight(names)
    names -= documents.pieces_in_sight([name for name in names if "." not in name])
    if not names:
        return ""
    outermost = {path.name for path in excluded if path.name in names and path.parent not in excluded}
    longest_first = sorted(names, key=len, reverse=True)
    any_name = "|".join(_pattern_of(name, is_outermost=name in outermost) for name in longest_first)
    return f"(?m){_BEFORE}(?:{any_name}){_AFTER}"


def _named_in(text: str, names: Collection[str]) -> set[str]:
    """There may be very many names, so a text is searched only for those whose words it has."""
    if not names:
        return set()
    said = caseless(text)
    words = _words_in(said) | _words_in(re.sub(_ESCAPED_BREAK, " ", said))
    worded = (name for name in names if any(map(str.isalpha, name)))  # a year or a month says nothing
    spellings = ((name, caseless(spelling)) for name in worded for spelling in _spellings_of(name))
    return {name for name, spelling in spellings if _words_in(spelling) <= words and spelling in said}


def _words_in(text: str) -> set[str]:
    return set(re.findall(_WORD, text))


def _pattern_of(name: str, *, is_outermost: bool) -> str:
    """A name with no ending may be an everyday word, and counts only where it is used as a name.

    That of an excluded folder takes the rest of a path along. So those inside it count only in a listing.
    """
    spelled = "(?:{})".format("|".join(map(re.escape, sorted(_spellings_of(name)))))
    if "." in name:
        return f"(?i:{spelled})"
    in_a_listing = f"{_SET_APART_BEFORE}{spelled}{_SET_APART_AFTER}"
    if not is_outermost:
        return in_a_listing
    in_a_path = rf"{spelled}(?:/{_NAME_IN_A_PATH})+|(?<=[/\\]){spelled}|{spelled}(?=/)"
    as_a_folder = f"(?<=cd |ls ){spelled}|{spelled}(?= folder| director)"
    uses = [in_a_path, in_a_listing, as_a_folder]
    if not name.islower():
        uses.append(f"(?<=[a-z,] ){spelled}")  # within a sentence, a capital marks a name
    return "|".join(uses)


def _spellings_of(name: str) -> set[str]:
    """Return a name as it is, and as git, a shell, a URL and JSON write it. A tool's result may be in JSON again."""
    encoded = os.fsencode(name)
    plain = encoded.decode(errors="replace")
    by_git = "".join(chr(byte) if byte < 128 else f"\\{byte:o}" for byte in encoded)
    by_shell = re.sub(r"([ ()&'])", r"\\\1", plain)
    spellings = {plain, by_git, by_shell, quote(encoded)}
    return spellings | {json.dumps(each)[1:-1] for each in spellings}
