"""What each character is to a search: a letter, a mark, a symbol or nothing.

The tables are for `str.translate`. They ask Unicode about a character when it is first met, so they cost no start-up.
"""

import unicodedata
from collections.abc import Callable
from enum import StrEnum


class Kind(StrEnum):
    """Each is one letter, so that a pattern can be matched against the kinds of a text's characters."""

    ASCII_LETTER = "a"
    DIGIT = "d"
    LETTER = "l"
    MARK = "m"
    SYLLABLE = "s"
    """Of Chinese, Japanese, Korean or Yi."""
    UNSPACED = "u"
    """A letter or a mark of an alphabet that is written without spaces."""
    SYMBOL = "y"
    SKIN_TONE = "t"
    HALF_A_FLAG = "f"
    KEYCAP = "k"
    OTHER = " "


# Unicode's categories do not tell these apart.
_RANGES = (
    ("\u3005", "\u3005", Kind.SYLLABLE),
    ("\u3041", "\u3096", Kind.SYLLABLE),  # hiragana
    ("\u30a1", "\u30fa", Kind.SYLLABLE),  # katakana
    ("\u30fc", "\u30fc", Kind.SYLLABLE),
    ("\u3400", "\u4dbf", Kind.SYLLABLE),
    ("\u4e00", "\ua48c", Kind.SYLLABLE),
    ("\uac00", "\ud7af", Kind.SYLLABLE),
    ("\U00020000", "\U0003ffff", Kind.SYLLABLE),
    ("\u20e3", "\u20e3", Kind.KEYCAP),
    ("\U0001f1e6", "\U0001f1ff", Kind.HALF_A_FLAG),
    ("\U0001f3fb", "\U0001f3ff", Kind.SKIN_TONE),
    ("\ufffc", "\ufffd", Kind.OTHER),  # they stand for what could not be read
)
_UNSPACED_SCRIPTS = ("THAI ", "LAO ", "MYANMAR ", "KHMER ", "JAVANESE ", "BALINESE ", "TAI ", "NEW TAI ")
_USED_AS_SYMBOLS = "§¶†‡•‣‰‱′″※‼⁉‽⁂〽〰µℹ"  # to Unicode they are punctuation or letters
_JOINING = "-_.+#"
_WORD_BREAKS = "\u200b\u200c"
_APOSTROPHES = "’´"
_SILENT_MARKS = (
    ("\u034f", "\u034f"),
    ("\u055b", "\u055c"),  # Armenian puts its exclamation and question marks inside the word
    ("\u055e", "\u055e"),
    ("\u0591", "\u05bd"),  # Hebrew points
    ("\u05c1", "\u05c2"),
    ("\u0640", "\u0640"),  # Arabic's stretching stroke, and its short vowels
    ("\u064b", "\u0652"),
    ("\u0670", "\u0670"),
    ("\u180b", "\u180f"),  # the rest are variation selectors
    ("\ufe00", "\ufe0f"),
    ("\U000e0100", "\U000e01ef"),
)
_IOTA_BELOW = "\u0345"
# By combining class: the voicing of kana, and the vowels and vowel killers of South and East Asia. They are no accents.
_SPELLING_MARKS = frozenset({0, 8, 9, *range(84, 133)})
_BASE_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_BASE_LETTERS |= {"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك"}


class _Table(dict[int, str]):
    """Remembers what a rule makes of each character."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        found = self[code] = str(self._rule(chr(code)))
        return found


def _kind(character: str) -> str:
    if character.isascii():
        return _ascii_kind(character)
    for first, last, kind in _RANGES:
        if first <= character <= last:
            return kind
    category = unicodedata.category(character)
    # An icon font's characters are for private use, and an emoji that is newer than this Python is unassigned.
    if category[0] == "S" or category in ("Co", "Cn") or character in _USED_AS_SYMBOLS:
        return Kind.SYMBOL
    if category[0] in "LM" and unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return Kind.UNSPACED
    if category[0] in "LN":
        return Kind.LETTER
    if category[0] == "M":
        return Kind.MARK
    return Kind.OTHER


def _ascii_kind(character: str) -> str:
    if character.isalpha():
        return Kind.ASCII_LETTER
    if character.isdigit():
        return Kind.DIGIT
    if character in _JOINING:
        return character
    return Kind.OTHER


def _as_read(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if character in _APOSTROPHES:
        return "'"
    if category == "Cf" and character not in _WORD_BREAKS:
        return ""
    if any(first <= character <= last for first, last in _SILENT_MARKS):
        return ""
    parts = unicodedata.normalize("NFD", character)
    if _IOTA_BELOW in parts:  # folding the case would make a letter of it
        return parts.replace(_IOTA_BELOW, "")
    return character


def _without_accent(character: str) -> str:
    if unicodedata.combining(character) not in _SPELLING_MARKS:
        return ""
    return _BASE_LETTERS.get(character, character)


def _without_mark(character: str) -> str:
    if unicodedata.category(character)[0] == "M":
        return ""
    return character


KINDS = _Table(_kind)
"""Gives each character's Kind. The ASCII signs that can be part of a word stay as they are."""
AS_READ = _Table(_as_read)
"""Drops what is invisible or is seldom written, and gives the digits of every script as 0 to 9."""
WITHOUT_ACCENTS = _Table(_without_accent)
"""For decomposed text in lower case."""
WITHOUT_MARKS = _Table(_without_mark)
"""Drops vowel signs too."""
