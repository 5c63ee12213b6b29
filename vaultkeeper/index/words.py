"""Splitting text of any script into the words that are indexed.

Words keep their endings and accents. A query finds the other forms of its words through the
vocabulary, so the index does not depend on guessing a note's language.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import chain

_LONGEST_WORD = 64
_KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
_SYLLABIC = f"\u3005{_KANA}\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_ALPHABETIC_UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
_MARKS = "\u0300-\u036f\u0900-\u0963\u0971-\u0dff"  # vowel signs, which \w leaves out
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_SILENT = dict.fromkeys(
    [0xAD, 0x640, 0x670, 0x200D, 0x2060, 0xFEFF, *range(0x591, 0x5BE), 0x5C1, 0x5C2, *range(0x64B, 0x653)]
) | {0x2019: "'"}
_BASE_LETTERS = dict.fromkeys([*range(0x300, 0x370), *range(0x653, 0x656)]) | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك"}
)
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+(?:[-_.]_?[A-Za-z0-9]+)*)(\+\+|#(?!\w))?")
_CONTRACTION = re.compile(r"(?i)(?<=\w)'(?:s|re|ve|ll|d|m)\b|(?<=n)'(?=t\b)")
_BLOB = re.compile(r"[A-Za-z0-9+/=]{200,}")
_CAMEL_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?=[A-Z][a-z])|[A-Z]?[a-z]+|[A-Z]+|\d+")
_SEPARATORS = re.compile(r"[-_.]+")
_SEPARATOR_BY_LETTER = re.compile(r"(?<!\d)[-_.]+|[-_.]+(?!\d)")
_CLITIC = re.compile(r"(?:[وف]?(?:[بك]?ال|لل)|و(?=...)|[וש]?[הובלמ](?=...))(..+)")  # Arabic and Hebrew "and", "the"


class _Memo(dict[str, tuple[str, ...]]):
    """The words in each run of non-space text. Runs repeat, so most cost one look-up."""

    def __missing__(self, run: str) -> tuple[str, ...]:
        found = (run,) if run.isascii() and run.isalpha() and run.islower() and len(run) < 20 else _split(run)
        if len(self) > 400_000:
            self.clear()
        if len(run) < 200:
            self[run] = found
        return found


_MEMO = _Memo()


def words(text: str) -> Iterable[str]:
    """Yield the words of a text in order. `refreshAuthToken` gives itself, then its three parts."""
    return chain.from_iterable(map(_MEMO.__getitem__, text.split()))


def unaccented(text: str) -> str:
    """Return lower-case text without accents, for comparing words however they were typed."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text.translate(_SILENT)).casefold().translate(_BASE_LETTERS)
    return unicodedata.normalize("NFC", plain)


def is_unspaced(word: str) -> bool:
    """Tell whether a word is a character or pair cut from a script that does not mark where words end."""
    first = word[0]
    return "\u0e00" <= first < "\u10a0" or "\u1780" <= first < "\u1800" or first >= "\u2600"


def _split(run: str) -> tuple[str, ...]:
    if len(run) >= 200:
        run = _BLOB.sub(" ", run)
    if not run.isascii():
        run = unicodedata.normalize("NFKC", run).translate(_SILENT)
    if "'" in run:
        run = _CONTRACTION.sub("", run)
    if "\\" in run:
        run = run.replace("\\.", ".").replace("\\-", "-").replace("\\_", "_").replace("\\+", "+")
    found: list[str] = []
    if run.isascii():
        for word, suffix in _ASCII_WORD.findall(run):
            found += _with_parts(word, suffix)
        return tuple(found)
    for syllabic, alphabetic, emoji, word, suffix in _any_word().findall(run):
        if syllabic:
            found += [sign for sign in syllabic if len(syllabic) == 1 or not "\u3041" <= sign <= "\u30fc"]
            found += [syllabic[at : at + 2] for at in range(len(syllabic) - 1)]
        elif alphabetic:
            found += [alphabetic[at : at + size] for size in (2, 3) for at in range(len(alphabetic) - size + 1)]
        else:
            found += [emoji] if emoji else _with_parts(word, suffix)
    return tuple(found)


def _with_parts(word: str, suffix: str) -> list[str]:
    lower = word.casefold()
    if len(word) == 1:
        return [lower + suffix]  # C, C++ and C# are three things
    if word.isalpha() and (word[1:].islower() or word.isupper()):
        return [lower[:_LONGEST_WORD]]
    parts = []
    for piece in _SEPARATORS.split(word):
        humps = _CAMEL_PART.findall(piece) if piece.isascii() and not piece.isdigit() else []
        # A hash falls into many short scraps, which nobody searches for.
        if len(humps) > 1 and (len(humps) <= 3 or len(piece) >= 3 * len(humps)):
            parts += [piece, *(hump for hump in humps if len(hump) > 1)]
        elif not piece.isascii() and (bare := _CLITIC.fullmatch(piece)):
            parts += [piece, bare[1]]
        else:
            parts.append(piece)
    # Joined, so that snake_case, kebab-case and camelCase are one word, while 1.2.3 stays apart from 12.3.
    whole = [] if parts[0] == word else [_SEPARATOR_BY_LETTER.sub("", word)]
    return [part.casefold()[:_LONGEST_WORD] for part in (*whole, *parts)]


@cache
def _any_word() -> re.Pattern[str]:
    """Compiled on first use: its large character classes cost more than an ASCII query does."""
    letters = rf"(?:[^\W_{_SYLLABIC}{_ALPHABETIC_UNSPACED}]|[{_MARKS}])+"
    return re.compile(
        rf"([{_SYLLABIC}]+)|([{_ALPHABETIC_UNSPACED}]+)|([{_EMOJI}])"
        rf"|({letters}(?:[-_.]_?{letters})*)(\+\+|#(?![A-Za-z0-9]))?"
    )
