"""Note ids: a kind letter and eight Crockford base-32 characters."""

import hashlib
import os
import re
import unicodedata

from vaultkeeper.system.patterns import lazy_pattern

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
PATTERN = rf"[A-Z]-[{_ALPHABET}]{{8}}"
_WHOLE = lazy_pattern(PATTERN, re.IGNORECASE)
_IN_NAME = lazy_pattern(rf" ?\(({PATTERN})\)", re.IGNORECASE)


def new_id(letter: str) -> str:
    """Return a random id."""
    return _spell(letter, os.urandom(8))


def derived_id(letter: str, path: str) -> str:
    """Return the id of a note that states none. It is the same on every machine."""
    return _spell(letter, hashlib.sha256(unicodedata.normalize("NFC", path).encode()).digest()[:8])


def workspace_id(machine: str | None, checkout: str) -> str:
    """Return the id of a checkout on a machine."""
    return derived_id("Z", ascii((machine, checkout)))


def as_id(text: str) -> str | None:
    """Return the id in its usual letter case, or None if `text` is not one."""
    return text.capitalize() if "-" in text and _WHOLE.fullmatch(text) else None


def split_name(name: str) -> tuple[str, str | None]:
    """Split `Pond log (K-k3f9x2ab)` into the title and the id, which may be absent."""
    found = list(_IN_NAME.finditer(name)) if "(" in name else []
    if not found:
        return name, None
    last = found[-1]
    return (name[: last.start()] + name[last.end() :]).strip() or name, last[1].capitalize()


def _spell(letter: str, data: bytes) -> str:
    return f"{letter}-{''.join(_ALPHABET[byte % 32] for byte in data)}"
