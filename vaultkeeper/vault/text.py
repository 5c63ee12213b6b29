"""A note's bytes as text and lines."""

import codecs
import hashlib
import unicodedata

from vaultkeeper.system.patterns import lazy_pattern

LINE_END = lazy_pattern(r"\r\n|\r|\n")


def decode(data: bytes) -> str:
    """Return text for reading, with no byte-order mark and LF line ends. Edits work on the bytes instead."""
    text = data.decode("utf-8-sig", "replace")
    return LINE_END.sub("\n", text) if "\r" in text else text


def content_hash(data: bytes) -> str:
    """Return the hash that identifies one version of a note."""
    return hashlib.sha256(data).hexdigest()


def caseless(text: str) -> str:
    """Return a form that is equal for names that differ only in case or Unicode composition."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def fingerprint(text: str) -> str:
    """Return a hash that is equal for texts that differ only in case and spacing."""
    return content_hash(" ".join(caseless(text).split()).encode())[:24]


def storable(text: str) -> str:
    """Return an argument with any bytes that were not UTF-8 replaced, so that it can be looked up."""
    return text.encode(errors="replace").decode()


def clipped(text: str, size: int) -> str:
    """Return a text on one line, of at most `size` bytes."""
    line = " ".join(text[: 4 * size].split()).encode()
    if len(line) <= size and len(text) <= 4 * size:
        return line.decode()
    return line[: size - 3].decode(errors="ignore") + "…"


def split_lines(data: bytes) -> tuple[bytes, list[bytes], bytes]:
    """Return a file's byte-order mark, its lines with their ends, and the end that a new line should get."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data[len(mark) :].splitlines(keepends=True)
    first = lines[0] if lines else b""
    ending = first[len(first.rstrip(b"\r\n")) :]
    return mark, lines, ending or b"\n"
