"""Encoded data in a note, such as a pasted picture. It is not indexed, embedded or shown as a passage.

Hashes, ids, URLs and paths look a little like it, and are kept: people search for those.
"""

import re
import string

from vaultkeeper.system.patterns import lazy_pattern

_STAND_IN = "…"
_SHORTEST = 100
_SHORTEST_HEX = 200
_SHORTEST_LINE = 60  # base64 is wrapped at 60, 64 or 76
_HASH_LENGTHS = (64, 96, 128)
_MOST_HASHES = 16

_BASE64 = "[A-Za-z0-9+/_-]"
_LINE_BREAK = r"""["',\\ ]{0,4}(?:\n{1,2}|(?<=\\)n)[ \t>"']*+"""  # also in a quotation, or in a string of code
_LONG_LINE = lazy_pattern(rf"{_BASE64}{{{_SHORTEST_LINE},}}+")
_LONG_LINES = lazy_pattern(rf"{_BASE64}++(?:{_LINE_BREAK}(?!-----){_BASE64}{{{_SHORTEST_LINE},}}+)*+")
_PADDED_END = lazy_pattern(rf"(?:{_LINE_BREAK}{_BASE64}++)?={{1,2}}(?![\w=])")
_UNPADDED_END = lazy_pattern(rf"""{_LINE_BREAK}(?!--|[A-Za-z][a-z]*\b){_BASE64}++(?=$|[)"'\\])""", re.MULTILINE)
_LEADING_WORDS = lazy_pattern(r"(?:[a-z]{2,}[-_/])*")
_UNBROKEN = lazy_pattern(r"(?<![^-_/])[^-_/]{130}")

_DATA_URI = lazy_pattern(r"""(data:[a-z]+/[\w.+-]+(?:;[\w=.-]+)*+,)[^\s"<>()]{24,}""")
_SVG_PATH = lazy_pattern(rf"""(d=["'])\s*[Mm][-+\d\s.,eEMmLlHhVvCcSsQqTtAaZz]{{{_SHORTEST},}}""")

_OFFSET = r"(?:(?:0x)?[0-9a-f]{4,16}:? {1,2})?"
_BYTES = r"(?:(?:0x)?(?:[0-9a-f]{2}){1,2}\b[,:]? *+)"
_AS_LETTERS = r"(?:(?<=  ).{1,18}$)?"
_FIRST_ROW = rf"\b{_OFFSET}(?={_BYTES}{{8}})(?:{_BYTES}+{_AS_LETTERS}$|{_BYTES}+)"
_NEXT_ROW = rf"\n[ \t>]*+{_OFFSET}{_BYTES}{{2,}}{_AS_LETTERS}$"
_HEX_DUMP = lazy_pattern(rf"{_FIRST_ROW}(?>{_NEXT_ROW})*", re.IGNORECASE | re.MULTILINE)


def _marking(letters: str) -> bytes:
    """Return a table that turns the letters into x. Finding a row of those is far quicker than any pattern."""
    return bytes(ord("x") if chr(byte) in letters else ord(" ") for byte in range(256))


_BASE64_AS_X = _marking(f"{string.ascii_letters}{string.digits}+/_-")
_HEX_AS_X = _marking(string.hexdigits)


def without_encoded(text: str) -> str:
    """Return a text with an ellipsis for each stretch of encoded data. Every line stays where it was."""
    if len(text) < _SHORTEST:
        return text
    data = text.encode("ascii", "replace")  # one byte for each character
    text = _without_base64(text, data.translate(_BASE64_AS_X))
    if _may_have_dump(data):
        text = _HEX_DUMP.sub(_unless_few_bytes, text)
    if "data:" in text:
        text = _DATA_URI.sub(_label_alone, text)
    if 'd="' in text or "d='" in text:
        text = _SVG_PATH.sub(_label_alone, text)
    return text


def _may_have_dump(data: bytes) -> bool:
    """Tell whether there is a row of 16 bytes in hex that has separators in it, as a hash has not."""
    row = b"x" * 32
    rows = data.translate(_HEX_AS_X, delete=b" ,:x\n").count(row)
    return rows > 0 and rows > data.translate(_HEX_AS_X).count(row)


def _stand_in(encoded: str) -> str:
    return _STAND_IN + "\n" * encoded.count("\n")


def _label_alone(match: re.Match[str]) -> str:
    return match[1] + _stand_in(match[0])


def _unless_few_bytes(match: re.Match[str]) -> str:
    """Keep a short row of bytes, such as a fingerprint, and rows of decimal numbers."""
    dump = match[0]
    if len(dump) < _SHORTEST_HEX or not re.search("[a-fA-F]|00 ?00", dump):
        return dump
    return f"{_stand_in(dump)} "


def _without_base64(text: str, marked: bytes) -> str:
    """Take out base64, base64url and unbroken hex, on one line or on many. `marked` has an x for each such letter."""
    kept = []
    position = end = 0
    while (start := marked.find(b"x" * _SHORTEST_LINE, end)) >= 0:
        end = _end_of(_LONG_LINES, text, start)
        start = _end_of(_LEADING_WORDS, text, start)  # of a URL that ends in a token
        lines = _LONG_LINE.findall(text, start, end)
        if not _is_encoded(lines):
            continue
        last_line_end = _end_of(_PADDED_END, text, end)
        if last_line_end == end and len(lines) > 1 and len(lines[-1]) >= len(lines[-2]):
            last_line_end = _end_of(_UNPADDED_END, text, end)
        kept += [text[position:start], _stand_in(text[start:last_line_end])]
        position = end = last_line_end
    return "".join([*kept, text[position:]])


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    """Return where a match at `start` ends, or `start` if there is none."""
    match = pattern.match(text, start)
    return match.end() if match else start


def _is_encoded(lines: list[str]) -> bool:
    """Tell data from paths and long names, which have few capitals or many separators, and from a few hashes."""
    letters = "".join(lines)
    if len(letters) < _SHORTEST:
        return False
    if not letters.strip(string.hexdigits):
        are_hashes = len(lines) <= _MOST_HASHES and all(len(line) in _HASH_LENGTHS for line in lines)
        return len(letters) >= _SHORTEST_HEX and not are_hashes
    sample = letters[:2000]
    is_jumbled = 4 * sum(map(str.isupper, sample)) > len(sample) > 10 * sum(map(sample.count, "-_/"))
    return is_jumbled or bool(_UNBROKEN.search(letters))
