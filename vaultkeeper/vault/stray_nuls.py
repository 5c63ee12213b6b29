"""A stray NUL may lie within a word, between two words or between two lines. No reading may let a secret through."""

import re

from vaultkeeper.vault.secrets import find_secrets, first_new_secret
from vaultkeeper.vault.text import decode, decode_with_nuls

_SEPARATORS = ("", " ", "\n")


def readings(text: str) -> list[str]:
    """Return all the ways to read a text that has NULs."""
    return [text.replace("\0", separator) for separator in _SEPARATORS]


def without_nuls(text: str) -> str:
    """Drop the NULs. In a line where that would disguise a secret, they become spaces."""
    return _spaced_at_secrets(text).replace("\0", "")


def disguises_secret(text: str) -> bool:
    """Tell whether some reading has a secret that could not be masked in `without_nuls`."""
    return not _in_any_secret(text) <= _in_secrets(_spaced_at_secrets(text), "")


def first_new_secret_in_file(new: bytes, old: bytes) -> tuple[str, int] | None:
    """Return the kind and line of the first secret that a file of any kind has gained, in any reading.

    Secrets are ASCII, which UTF-16 and UTF-32 only pad with NULs.
    """
    found = first_new_secret(decode(new.replace(b"\0", b"")), decode(old.replace(b"\0", b"")))
    if found or b"\0" not in new:
        return found
    text, before = decode_with_nuls(new), decode_with_nuls(old)
    for separator in filter(None, _SEPARATORS):
        if found := first_new_secret(text.replace("\0", separator), before.replace("\0", separator)):
            kind, line = found
            if separator == "\n":
                line = re.findall("[\0\n]", text)[: line - 1].count("\n") + 1
            return kind, line
    return None


def _spaced_at_secrets(text: str) -> str:
    missed = _in_any_secret(text) - _in_secrets(text, "")
    if not missed:
        return text
    lines, start = [], 0
    for line in text.split("\n"):
        end = start + len(line)
        if not missed.isdisjoint(range(start, end)):
            line = line.replace("\0", " ")
        lines.append(line)
        start = end + 1
    return "\n".join(lines)


def _in_any_secret(text: str) -> set[int]:
    return {position for separator in _SEPARATORS for position in _in_secrets(text, separator)}


def _in_secrets(text: str, separator: str) -> set[int]:
    """Return the positions in a text that are part of a secret when each NUL is read as `separator`."""
    secrets = list(find_secrets(text.replace("\0", separator)))
    if not secrets:
        return set()
    positions = [position for position, character in enumerate(text) if separator or character != "\0"]
    return {
        position for secret in secrets for position in positions[secret.start : secret.end] if text[position] != "\0"
    }
