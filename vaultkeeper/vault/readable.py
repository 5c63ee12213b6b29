"""A note as it is read out or sent: with masks for its secrets and for hidden notes, and less its plugins' data."""

import re
from collections.abc import Collection, Set
from typing import TYPE_CHECKING

from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.masks import HIDDEN_FILE, HIDDEN_LINK
from vaultkeeper.vault.plugin_data import without_plugin_data
from vaultkeeper.vault.text import decode

if TYPE_CHECKING:
    from vaultkeeper.vault.parsing import ParsedNote
    from vaultkeeper.vault.references import Mention

A_HIDDEN_NOTE = "a hidden note"
"""Stands for its path in a message."""
_LINE = lazy_pattern(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")


def secrets_to_mask(text: str) -> bytes:
    """Return the places of a note's secrets. The index keeps them, so that a read need not search for them again."""
    from vaultkeeper.vault.secrets import places_of_secrets

    return places_of_secrets(without_plugin_data(text))


def readable_text(text: str, hidden: Set[str], secrets: bytes | None = None) -> str:
    """Return a note's text for a reader from whom the keys `hidden` are kept. Every line stays where it was.

    `secrets` are the `secrets_to_mask` of the very same text, if they are known.
    """
    if secrets is None:
        secrets = secrets_to_mask(text)
    text = without_plugin_data(text)
    if secrets:
        from vaultkeeper.vault.secrets import masked_at

        text = masked_at(text, secrets)
    return without_hidden(text, hidden)


def readable_note(vault: Vault, parsed: "ParsedNote", hidden: Set[str], secrets: bytes | None = None) -> "ParsedNote":
    """Return a parsed note with the same masks. Its hash and its problem are still the file's."""
    from vaultkeeper.vault.parsing import parse_note

    text = readable_text(parsed.text, hidden, secrets)
    if text == parsed.text:
        return parsed
    shown = parse_note(vault, parsed.note.path, text.encode())
    return shown._replace(note=replace(shown.note, hash=parsed.note.hash), problem=parsed.problem)


def without_hidden(
    text: str, hidden: Set[str], *, already_known: Collection[str] = (), keep_words: bool = False
) -> str:
    """Mask the links to hidden notes, what was inherited from one, and the answers that may retell one.

    The links and lines `already_known` stay.
    A link keeps its id, which says nothing, so that it leads to the note again wherever that can be seen.
    With `keep_words`, it keeps its label too, unless that repeats the name.
    """
    if not hidden:
        return text
    from vaultkeeper.vault.answers import without_withheld
    from vaultkeeper.vault.references import mentions_in

    text = without_withheld(text, hidden)
    text = _without_inherited(text, hidden, already_known)
    text = _without_inherited_cues(text, hidden, already_known)
    parts, position = [], 0
    for mention in mentions_in(text):
        link = text[mention.start : mention.end]
        if hidden.isdisjoint(mention.keys) or link in already_known:
            continue
        parts += [text[position : mention.start], mask_of(link, mention, keep_words=keep_words)]
        position = mention.end
    return "".join([*parts, text[position:]])


def mask_of(link: str, mention: "Mention", *, keep_words: bool = False) -> str:
    """Return what stands for one link, with as many line breaks."""
    if not link.startswith("["):
        mask = HIDDEN_FILE
    elif mention.note_id:
        mask = f"[[{mention.note_id}]]"
    else:
        mask = HIDDEN_LINK
    if keep_words and mention.words:
        mask = f"{mention.words} {mask}"
    line_breaks = re.findall(r"\r?\n[ \t]*", link)
    return "".join([mask, *line_breaks])


def _without_inherited_cues(text: str, hidden: Set[str], already_known: Collection[str]) -> str:
    """Leave out the cues that came from a hidden note. The note's own stay."""
    if "inherited" not in text.lower():
        return text
    from vaultkeeper.vault.cues import in_place_of, lines_without_cues

    changed = lines_without_cues(text, hidden)
    if not changed:
        return text
    lines = _LINE.findall(text)
    if all(lines[number].strip() in already_known for number in changed):
        return text
    for number, new in changed.items():
        lines[number] = in_place_of(lines[number], new)
    return "".join(lines)


def _without_inherited(text: str, hidden: Set[str], already_known: Collection[str]) -> str:
    """Empty the lines of a successor's key, aliases and tags, if they are a hidden note's."""
    if "supersedes" not in text.lower():
        return text
    from vaultkeeper.vault.header import read_header
    from vaultkeeper.vault.properties import Properties, key_form
    from vaultkeeper.vault.references import INHERITED, label_keys

    properties = read_header(decode(text.encode(errors="replace"))).properties
    if not properties.first("supersedes"):
        return text
    lines = _LINE.findall(text)
    for item in properties.items:
        if key_form(item.key) not in INHERITED or hidden.isdisjoint(label_keys(Properties([item]))):
            continue
        if all(line.strip() in already_known for line in lines[item.first : item.end]):
            continue
        for number in range(item.first, item.end):
            lines[number] = lines[number][len(lines[number].rstrip("\r\n")) :]
    return "".join(lines)
