"""A note's bytes as text and lines."""

import codecs
import hashlib
import re

from vaultkeeper.real_paths import caseless as caseless
from vaultkeeper.system.patterns import lazy_pattern

LINE_END = lazy_pattern(r"\r\n|\r|\n")
WIPED_HEADER = "its start, which may have said `private`, is lost to NUL bytes; restore it, or take them out"
_START_BYTES = 2000
_MOST_STRAYS = 10
_NULS = lazy_pattern("\0+")
_NULS_IN_A_CHARACTER = re.compile(rb"\0(?<!\0\0)\0*+(?=[\x80-\xbf])")
_CONTROL = lazy_pattern(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_WIPED_HEADER = lazy_pattern(r"\s*(?:\0{5}|--?\0\0|\0*---(?:(?!\n---).)*?\0\0)", re.DOTALL)
_WORDS_AT_NULS = lazy_pattern(r"(?<!\w)(\w++)\0++(?=(\w+))")


def decode(data: bytes) -> str:
    """Return text for reading, with no byte-order mark, no NULs and LF line ends. Edits work on the bytes instead."""
    if b"\0" not in data:
        return _with_line_feeds(data)
    if not is_text(data):
        return decode_with_nuls(data).replace("\0", "")
    from vaultkeeper.vault.stray_nuls import without_nuls

    return without_nuls(decode_with_nuls(data))


def decode_with_nuls(data: bytes) -> str:
    """Return the same, but with one NUL for each run of them that lies between two characters."""
    # An edit counts a CR and an LF with a NUL between them as two line ends.
    data = data.replace(b"\r\0", b"\r\n").lstrip(b"\0")
    return _NULS.sub("\0", _with_line_feeds(_NULS_IN_A_CHARACTER.sub(b"", data)))


def _with_line_feeds(data: bytes) -> str:
    text = data.decode("utf-8-sig", "replace")
    return LINE_END.sub("\n", text) if "\r" in text else text


def is_text(data: bytes) -> bool:
    """Tell a note, even one with stray NULs, from UTF-16 and from a binary file."""
    start = data[:_START_BYTES]
    if b"\0" not in start:
        return True
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    text = _NULS.sub("\0", start.decode(errors="replace"))
    strays = len(_CONTROL.findall(text))
    return strays <= _MOST_STRAYS and 4 * (strays + text.count("\ufffd")) <= len(text)


def has_wiped_header(data: bytes) -> bool:
    """Tell whether a run of NULs lies where a header is or would be. It may have taken the place of `private`."""
    return b"\0" in data and bool(_WIPED_HEADER.match(data.decode("utf-8-sig", "replace")))


def words_at_nuls(data: bytes) -> tuple[str, ...]:
    """Return the words that have only NULs between them, and so are run together by `decode`."""
    if b"\0" not in data:
        return ()
    return tuple(word for pair in _WORDS_AT_NULS.findall(data.decode(errors="replace")) for word in pair)


def content_hash(data: bytes) -> str:
    """Return the hash that identifies one version of a note."""
    return hashlib.sha256(data).hexdigest()


def fingerprint(text: str) -> str:
    """Return a hash that is equal for texts that differ only in case and spacing."""
    return exact_fingerprint(caseless(text))


def exact_fingerprint(text: str) -> str:
    """Return a hash that is equal for texts that differ only in spacing."""
    return content_hash(" ".join(text.split()).encode())[:24]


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
