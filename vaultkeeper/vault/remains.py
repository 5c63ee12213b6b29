"""Knowing a note again after an accident has emptied it, or taken a part of its header and with that its mark.

A whole note has `traces`, and a note with no sound header has `remnants`. If they share a key, one became the other.
"""

from collections.abc import Collection, Iterable

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import limits
from vaultkeeper.vault.header import Header
from vaultkeeper.vault.references import body_key, damage_key

_RULE = lazy_pattern(r"(?m)^(?:---|\.\.\.)[ \t]*$")
_NOTHING_LEFT = ("", "-", "--")
_BLANK = "blank"


def traces_of(text: str, header: Header, known_by: Collection[str]) -> frozenset[str]:
    """Return the keys that a note's remains could have, given the keys of its place and its identity."""
    keys = _in_place(known_by, _BLANK)
    if header.size:
        last_line = _last_line(text[: header.size].rstrip().rpartition("\n")[0])
        keys |= _in_place(known_by, _before_rule("")) | _in_place(known_by, _before_rule(last_line))
        keys |= _of_body(text[header.size :])
    return frozenset(keys)


def remnants_in(text: str, header: Header, known_by: Collection[str]) -> frozenset[str]:
    """Return the keys that a note has if its first rule is taken to be one of a header's, or if it is blank."""
    if header.size:
        return frozenset()
    if text[: limits.HEADER_CHARACTERS].strip() in _NOTHING_LEFT:
        return frozenset(_in_place(known_by, _BLANK))
    rule = _RULE.search(text, 0, limits.HEADER_CHARACTERS)
    if rule is None:
        return frozenset()
    last_line = _last_line(text[: rule.start()])
    return frozenset(_in_place(known_by, _before_rule(last_line)) | _of_body(text[rule.end() :]))


def _in_place(known_by: Iterable[str], sign: str) -> set[str]:
    """Such a sign is common, and counts only where the note was."""
    return {damage_key(f"{key} {sign}") for key in known_by}


def _before_rule(line: str) -> str:
    return f"{line}\n---"


def _of_body(body: str) -> set[str]:
    if not body.strip():
        return set()
    return {body_key(body.strip())}


def _last_line(text: str) -> str:
    return text.rstrip().rpartition("\n")[2].strip()
