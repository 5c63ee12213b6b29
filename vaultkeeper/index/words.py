"""Splitting text of any script into the words that are indexed.

Words keep their endings and accents. A query finds the other forms of its words through the
vocabulary, so the index does not depend on guessing a note's language.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from urllib.parse import unquote

_LONGEST_WORD = 64
_KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
_SYLLABIC = f"\u3005{_KANA}\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_ALPHABETIC_UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ecf\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese, Khmer
_MARKS = "\u0300-\u036f\u0900-\u0963\u0971-\u0dff"  # vowel signs, which \w leaves out
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_SILENT = (
    dict.fromkeys(
        [0xAD, 0x640, 0x670, 0x200D, 0x2060, 0xFEFF, *range(0x591, 0x5BE), 0x5C1, 0x5C2, *range(0x64B, 0x653)]
    )
    | {0x2019: "'"}
    | {zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
)
_BASE_LETTERS = dict.fromkeys([*range(0x300, 0x370), *range(0x653, 0x656)]) | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك"}
)
_SIGNED_LETTER = r"[A-Za-z](?:\+\+|#(?![A-Za-z0-9]))"  # C, C++ and C# are three things
_ASCII_WORD = re.compile(rf"{_SIGNED_LETTER}|[A-Za-z0-9]+(?:[-_.]_?[A-Za-z0-9]+)*")
_CONTRACTION = re.compile(r"(?i)(?<=\w)'(?:s|re|ve|ll|d|m)\b|(?<=n)'(?=t\b)")
_THOUSANDS = re.compile(r"(?<![\d,])\d\d?(?:,\d{3})+(?![\d,]\d|\d)")
_BLOB = re.compile(r"[A-Za-z0-9+/=]{200,}")
_CAMEL_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?=[A-Z][a-z])|[A-Z]?[a-z]+|[A-Z]+|\d+")
_NOT_IN_TITLE = re.compile(r"[^\w+#]+|_")
_SEPARATORS = re.compile(r"[-_.]+")
_SEPARATOR_BY_LETTER = re.compile(r"(?<!\d)[-_.]+|[-_.]+(?!\d)")
_CLITIC = re.compile(r"(?:[وف]?(?:[بك]?ال|لل)|و(?=...)|[וש]?[הובלמ](?=...))(..+)")  # Arabic and Hebrew "and", "the"


class _Memo(dict[str, tuple[str, ...]]):
    """Remembers how a text splits. Most texts repeat, and looking one up takes no Python call."""

    def __init__(self, split: Callable[[str], tuple[str, ...]]) -> None:
        self._split = split

    def __missing__(self, text: str) -> tuple[str, ...]:
        plain = text.isascii() and text.isalpha() and text.islower()
        found = (text[:_LONGEST_WORD],) if plain else self._split(text)
        if len(self) > 150_000:
            self.clear()
        if len(text) < 300:
            self[text] = found
        return found


def words(text: str) -> Iterable[str]:
    """Yield the words of a text in order. `refreshAuthToken` gives itself, then its three parts."""
    return chain.from_iterable(map(_RUNS.__getitem__, text.split()))


def unaccented(text: str) -> str:
    """Return lower-case text without accents, for comparing words however they were typed."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text.translate(_SILENT)).casefold().translate(_BASE_LETTERS)
    return unicodedata.normalize("NFC", plain)


def title_form(text: str) -> str:
    """Return just a text's letters and digits, for telling whether a query is a note's name."""
    return _NOT_IN_TITLE.sub("", unaccented(text))


def is_unspaced(word: str) -> bool:
    """Tell whether a word is a character or pair cut from a script that does not mark where words end."""
    first = word[0]
    return "\u0e00" <= first < "\u10a0" or "\u1780" <= first < "\u1800" or first >= "\u2600"


def _split_run(run: str) -> tuple[str, ...]:
    """Split text that has no spaces in it."""
    if len(run) >= 200:
        run = _BLOB.sub(" ", run)
    if "%" in run:
        run = unquote(run)
    if not run.isascii():
        run = unicodedata.normalize("NFKC", run).translate(_SILENT)
    if "," in run:
        run = _THOUSANDS.sub(lambda match: match[0].replace(",", ""), run)
    if "'" in run:
        run = _CONTRACTION.sub("", run)
    if "\\" in run:
        run = run.replace("\\.", ".").replace("\\-", "-").replace("\\_", "_").replace("\\+", "+")
    if run.isascii():
        return tuple(chain.from_iterable(map(_WORDS.__getitem__, _ASCII_WORD.findall(run))))
    found: list[str] = []
    for syllabic, alphabetic, emoji, word in _any_word(
        any(is_unspaced(sign) and sign.isalpha() for sign in run)
    ).findall(run):
        if syllabic:
            found += [sign for sign in syllabic if len(syllabic) == 1 or not "\u3041" <= sign <= "\u30fc"]
            found += [syllabic[at : at + 2] for at in range(len(syllabic) - 1)]
        elif alphabetic:
            found += [alphabetic[at : at + size] for size in (2, 3) for at in range(len(alphabetic) - size + 1)]
        else:
            found += [emoji] if emoji else _WORDS[word]
    return tuple(found)


def _split_word(word: str) -> tuple[str, ...]:
    """Return a word, followed by its parts if it is an identifier."""
    if word[-1] in "+#" or word.isdigit() or (word.isalpha() and (word[1:].islower() or word.isupper())):
        return (word.casefold()[:_LONGEST_WORD],)
    if word[0] in "vV" and word[1:].replace(".", "").isdigit() and "." in word:
        return (word.lower()[:_LONGEST_WORD], *_split_word(word[1:]))  # v2.4.1 is 2.4.1
    parts = []
    for piece in _SEPARATORS.split(word):
        humps = _CAMEL_PART.findall(piece) if piece.isascii() and not (piece.isalpha() and piece.islower()) else []
        # A hash falls into many short scraps, which nobody searches for.
        if len(humps) > 1 and (len(humps) <= 3 or len(piece) >= 3 * len(humps)):
            parts += [piece, *(hump for hump in humps if len(hump) > 1)]
        elif not piece.isascii() and (bare := _CLITIC.fullmatch(piece)):
            parts += [piece, bare[1]]
        else:
            parts.append(piece)
    # Joined, so that snake_case, kebab-case and camelCase are one word, while 1.2.3 stays apart from 12.3.
    whole = [] if parts[0] == word else [_SEPARATOR_BY_LETTER.sub("", word)]
    return tuple([part.casefold()[:_LONGEST_WORD] for part in (*whole, *parts)])


@cache
def _any_word(unspaced: bool) -> re.Pattern[str]:
    """Compiled on demand: the classes of the unspaced scripts take longer to compile than a search takes."""
    syllabic, alphabetic = (_SYLLABIC, _ALPHABETIC_UNSPACED) if unspaced else (_KANA[0], _ALPHABETIC_UNSPACED[0])
    letters = rf"(?:[^\W_{syllabic}{alphabetic}]|[{_MARKS}])+"
    return re.compile(
        rf"([{syllabic}]+)|([{alphabetic}]+)|([{_EMOJI}])|({_SIGNED_LETTER}|{letters}(?:[-_.]_?{letters})*)"
    )


_RUNS = _Memo(_split_run)
_WORDS = _Memo(_split_word)
