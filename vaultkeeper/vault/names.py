"""Titles and the file names made from them."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import count

from vaultkeeper.errors import InvalidInput
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.end_labels import without_end_label
from vaultkeeper.vault.ids import split_name
from vaultkeeper.vault.text import caseless, storable

_NAME_BYTES = 120
_TITLE_CHARACTERS = 70
_UNFIT = lazy_pattern(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|#^\[\]\u202a-\u202e\u2066-\u2069]|%%')
_WINDOWS_DEVICE = lazy_pattern(r"(con|prn|aux|nul|com\d|lpt\d)\s*\.", re.IGNORECASE)
_LINK_TO_A_NOTE = r"!?\[\[[^\]\n]*\]\]|!?\[[^\]\n]*\]\((?!https?:)[^)\n]*\)"
# What sync tools add to the name of the copy that lost, and git's merge tool to the versions that it lays out.
_CONFLICT_SUFFIX = (
    r"(?i:\.sync-conflict-\d{8}-\d{6}(-\w+)?| ?\([^()]*(?:conflicted copy|in konflikt stehende"
    r"|(?:copie|copia|cópia) e[nm] confli|copia in conflitto"
    r"|conflicterende? (?:kopie|exemplaar)|(?:case|sync|unicode encoding|white space) conflict|conflict \d{4}-)[^()]*\)"
    r"| ?[(\[]conflicted(?: \d+)?[)\]]"
    r"| ?\(SFConflict [^()]*\)|_conflict-\d{8}-\d{6})|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+(?=\.\w+$)"
)
_HINTS_OF_CONFLICT = lazy_pattern(r"on[fF]li|_\d")
# What Obsidian, file managers, iCloud, Google Drive and OneDrive add to a duplicate. People name notes so too.
_DUPLICATE_SUFFIX = (
    r"(?: \d{1,3}| ?\(\d{1,3}\)|"
    r"(?i:(?: -)? \(?(?:copy|kopie|copie|copia)(?: \d+| \(\d+\))?\)?|[.-](?:bak|backup|old|orig))"
    r"|-(?:DESKTOP|LAPTOP|PC)[\w-]*|-[^-/]*MacBook[^/]*|-[A-Z][A-Z0-9]{3,14})(?=\.[Mm][Dd]$)"
)
_FOLDER_DUPLICATE_SUFFIX = r"(?i)(?: [2-9]| ?\([1-9]\)|(?: -)? copy(?: \d)?)(?=\.md$)"


def portable(name: str) -> str:
    """Return as much of `name` as every platform, and a wikilink, can hold."""
    name = " ".join(_UNFIT.sub(" ", unicodedata.normalize("NFC", name)).split()).lstrip(". ")
    name = name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name or "Untitled"


def checked_name(name: str) -> str:
    """Return a name given for an environment or a project. Raises InvalidInput unless a folder could have it."""
    if portable(storable(name)) != name:
        raise InvalidInput(
            f"{name!r} cannot name an environment or a project.", "Use a name that would do for a folder."
        )
    return name


def file_name(title: str, note_id: str) -> str:
    """Return the name of a record's file. An end date may change, and so is no part of it."""
    return f"{portable(_before_links(without_end_label(title)))} ({note_id}).md"


def stem(path: str) -> str:
    """Return a path's file name without `.md`."""
    name = path.rpartition("/")[2]
    return name[:-3] if name[-3:].lower() == ".md" else name


def link_key(target: str) -> str:
    """Return what a link must share with the note it leads to: the id in it, or else its last part."""
    name = stem(target)
    return caseless(split_name(name)[1] or name)


def title_for(text: str) -> str:
    """Make a title from the opening words of a text, less their Markdown."""
    line = next((line for line in text.splitlines() if re.search(r"\w", line) and line[:3] != "```"), text)
    line = _before_links(line[:1000])
    line = re.sub(
        r"^\s*(?:(?:#+|>|[-*+]|\[.\])\s+)*|`|(?<![\w/])\*\*(?=\w)|(?<=[\w:.])\*\*(?![\w/])|\[\[|\]\]", "", line[:1000]
    )
    sentence = " ".join(re.split(r"(?<=\w{3}[.!?])\s|[。！？]", line, maxsplit=1)[0].split())
    if len(sentence) > _TITLE_CHARACTERS:
        return sentence[: _TITLE_CHARACTERS + 1].rsplit(" ", 1)[0][:_TITLE_CHARACTERS].rstrip(".,;: ") + "…"
    return unicodedata.normalize("NFC", sentence.rstrip(".,;: ")) or "Untitled"


def _before_links(text: str) -> str:
    """Return a text up to its first link to a note, or less its links if it starts with one.

    That note may be hidden later, and its name could not be masked in a title or a file's name.
    """
    if "[[" not in text and "](" not in text:
        return text
    pieces = re.split(_LINK_TO_A_NOTE, text)
    if len(pieces) == 1:
        return text
    if re.search(r"\w", pieces[0]):
        return pieces[0].rstrip(" ,;:(") + "…"
    return " ".join(pieces)


def conflict_original(path: str) -> str | None:
    """Return the path that `path` is a sync tool's conflict copy of, or None if it is not one."""
    if not _HINTS_OF_CONFLICT.search(path):
        return None
    folder, slash, name = path.rpartition("/")
    original = re.sub(_CONFLICT_SUFFIX, "", name)
    return folder + slash + original if original != name else None


def possible_original(path: str) -> str | None:
    """Return the path that `path` would be a duplicate of, if its name is one that only may be a copy's."""
    folder, slash, name = path.rpartition("/")
    original = re.sub(_DUPLICATE_SUFFIX, "", name)
    if original == name or conflict_original(path):
        return None
    return folder + slash + original


def with_original_folders(path: str) -> str:
    """Return a path as it would be in the folders that its own seem to be conflict copies or duplicates of."""
    *folders, name = path.split("/")
    return "/".join([*map(_original_folder, folders), name])


@lru_cache(maxsize=1024)
def _original_folder(name: str) -> str:
    as_note = f"{name}.md"
    original = conflict_original(as_note) or re.sub(_FOLDER_DUPLICATE_SUFFIX, "", as_note)
    return original.removesuffix(".md")


def free_name(name: str, taken: Callable[[str], bool]) -> str:
    """Return the first of `name`, `name-2`, `name-3` and so on that is not taken."""
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if not taken(candidate))
