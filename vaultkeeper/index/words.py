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

from vaultkeeper.system.patterns import lazy_pattern

_LONGEST_WORD = 64
_KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
_FIRST_KANA, _LAST_KANA = "\u3041", "\u30fc"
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
_ASCII_WORD = lazy_pattern(rf"{_SIGNED_LETTER}|[A-Za-z0-9]+(?:[-_.]_?[A-Za-z0-9]+)*")
_CONTRACTION = lazy_pattern(r"(?i)(?<=\w)'(?:s|re|ve|ll|d|m)\b|(?<=n)'(?=t\b)")
_THOUSANDS = lazy_pattern(r"(?<![\d,])\d\d?(?:,\d{3})+(?![\d,]\d|\d)")
_BLOB = lazy_pattern(r"[A-Za-z0-9+/=]{200,}")
_BLOB_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_BLOB_LETTERS_AS_X = bytes.maketrans(_BLOB_LETTERS, b"x" * len(_BLOB_LETTERS))
_SHORTEST_BLOB = b"x" * 200
_PUNCTUATION = b'!"$&()*/:;<=>?@[]^`{|}~'  # the signs that never join or change a word
_PUNCTUATION_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_CAMEL_PART = lazy_pattern(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?=[A-Z][a-z])|[A-Z]?[a-z]+|[A-Z]+|\d+")
_NOT_IN_TITLE = lazy_pattern(r"[^\w+#]+|_")
_SEPARATORS = lazy_pattern(r"[-_.]+")
_SEPARATOR_BY_LETTER = lazy_pattern(r"(?<!\d)[-_.]+|[-_.]+(?!\d)")
_CLITIC = lazy_pattern(r"(?:[وف]?(?:[بك]?ال|لل)|و(?=...)|[וש]?[הובלמ](?=...))(..+)")  # Arabic and Hebrew "and", "the"


class _Memo(dict[str, tuple[str, ...]]):
    """Remembers how a text splits. Most texts repeat, and looking one up takes no Python call."""

    def __init__(self, split: Callable[[str], tuple[str, ...]]) -> None:
        self._split = split

    def __missing__(self, text: str) -> tuple[str, ...]:
        if text.isascii() and text.isalpha() and text.islower():
            found: tuple[str, ...] = (text[:_LONGEST_WORD],)
        else:
            found = self._split(text)
        if len(self) > 150_000:
            self.clear()
        if len(text) < 300:
            self[text] = found
        return found


def words(text: str) -> Iterable[str]:
    """Yield the words of a text in order. `refreshAuthToken` gives itself, then its three parts."""
    data = text.encode(errors="replace")
    if _SHORTEST_BLOB in data.translate(_BLOB_LETTERS_AS_X):
        data = _BLOB.sub(" ", text).encode(errors="replace")
    # With the punctuation gone, few runs are new, even among URLs.
    runs = data.translate(_PUNCTUATION_AS_SPACES).decode().split()
    return chain.from_iterable(map(_RUNS.__getitem__, runs))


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
    """Return the words of a run: a piece of text that has no spaces in it."""
    if run.isascii() and run.isalnum():
        return _WORDS[run]
    run = _normalised(run)
    if run.isascii():
        return tuple(chain.from_iterable(map(_WORDS.__getitem__, _ASCII_WORD.findall(run))))
    has_unspaced = any(is_unspaced(sign) and sign.isalpha() for sign in run)
    found: list[str] = []
    for syllabic, alphabetic, emoji, word in _any_word(has_unspaced).findall(run):
        if syllabic:
            found += _split_syllabic(syllabic)
        elif alphabetic:
            found += _ngrams(alphabetic, 2)
            found += _ngrams(alphabetic, 3)
        elif emoji:
            found.append(emoji)
        else:
            found += _WORDS[word]
    return tuple(found)


def _normalised(run: str) -> str:
    """Return a run without escapes, silent characters, thousands separators and contractions.

    Each step has a cheap test before it, because most runs need none of them.
    """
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
    return run


def _split_syllabic(text: str) -> list[str]:
    """Return the characters of Chinese, Japanese or Korean text, then each pair of neighbours.

    A kana is only a sound, so it counts as a word only when it stands alone.
    """
    if len(text) == 1:
        return [text]
    characters = [sign for sign in text if not _FIRST_KANA <= sign <= _LAST_KANA]
    return characters + _ngrams(text, 2)


def _ngrams(text: str, size: int) -> list[str]:
    """Return every stretch of `size` characters: `abc` in twos gives `ab` and `bc`."""
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _split_word(word: str) -> tuple[str, ...]:
    """Return a word, followed by its parts if it is an identifier."""
    is_ordinary = word.isalpha() and (word[1:].islower() or word.isupper())  # cache, Cache or CACHE
    if is_ordinary or word.isdigit() or word[-1] in "+#":
        return (word.casefold()[:_LONGEST_WORD],)
    is_version = word[0] in "vV" and "." in word and word[1:].replace(".", "").isdigit()
    if is_version:
        number = word[1:].removeprefix(".")  # v2.4.1 and v.2.4.1 are 2.4.1
        return (word.lower()[:_LONGEST_WORD], *_split_word(number))
    parts = _identifier_parts(word)
    if parts[0] != word:
        # Joined, so that snake_case, kebab-case and camelCase are one word, while 1.2.3 stays apart from 12.3.
        parts.insert(0, _SEPARATOR_BY_LETTER.sub("", word))
    return tuple([part.casefold()[:_LONGEST_WORD] for part in parts])


def _identifier_parts(word: str) -> list[str]:
    """Return the pieces between a word's separators, each followed by the words inside it."""
    parts = []
    for piece in _SEPARATORS.split(word):
        parts.append(piece)
        if not piece.isascii():
            if prefixed := _CLITIC.fullmatch(piece):
                parts.append(prefixed[1])
        elif not (piece.isalpha() and piece.islower()):
            parts += _camel_case_parts(piece)
    return parts


def _camel_case_parts(piece: str) -> list[str]:
    """Return `refresh` and `Token` for `refreshToken`, and nothing for a single word or a hash."""
    parts = _CAMEL_PART.findall(piece)
    if len(parts) < 2:
        return []
    if len(parts) > 3 and len(piece) < 3 * len(parts):
        return []  # a hash falls into many short scraps, which nobody searches for
    return [part for part in parts if len(part) > 1]


@cache
def _any_word(unspaced: bool) -> re.Pattern[str]:
    """Return the pattern for text that is not ASCII. Its groups are: syllabic, unspaced alphabetic, emoji, other word.

    The unspaced scripts take longer to compile than a search takes, so without `unspaced` one letter stands for each.
    """
    if unspaced:
        syllabic, alphabetic = _SYLLABIC, _ALPHABETIC_UNSPACED
    else:
        syllabic, alphabetic = _FIRST_KANA, _ALPHABETIC_UNSPACED[0]
    letters = rf"(?:[^\W_{syllabic}{alphabetic}]|[{_MARKS}])+"
    return re.compile(
        rf"([{syllabic}]+)|([{alphabetic}]+)|([{_EMOJI}])|({_SIGNED_LETTER}|{letters}(?:[-_.]_?{letters})*)"
    )


_RUNS = _Memo(_split_run)
_WORDS = _Memo(_split_word)
