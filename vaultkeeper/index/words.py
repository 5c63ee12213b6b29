"""Splitting text of any script into the words that are indexed.

Words keep their endings and accents. A query finds the other forms of its words through the
vocabulary, so the index does not depend on guessing a note's language.
"""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain
from urllib.parse import unquote

from vaultkeeper.index.characters import AS_READ, KINDS, WITHOUT_ACCENTS, Kind
from vaultkeeper.index.encoded import without_encoded
from vaultkeeper.system.patterns import lazy_pattern

_LONGEST_WORD = 64
_FIRST_KANA, _LAST_KANA = "\u3041", "\u30fc"
_MICRO = "\xb5"
_SIGNED_LETTER = r"[A-Za-z](?:\+\+|#(?![A-Za-z0-9]))"  # C, C++ and C# are three things
_ASCII_WORD = lazy_pattern(rf"{_SIGNED_LETTER}|[A-Za-z0-9]+(?:[-_.]_?[A-Za-z0-9]+)*")
# Matched against the kinds of a text's characters. The groups are: syllables, unspaced letters, symbol, keycap, word.
_ANY_WORD = lazy_pattern(r"(s+)|(u+)|(ff|[yft])t*|(k)|(a(?:\+\+|#(?![ad]))|[adl][adlm]*(?:[-_.]_?[adl][adlm]*)*)")
_NUMBER_AND_UNIT = lazy_pattern(r"(\d+)(\D+)")
_COLOUR_CODE = lazy_pattern(r"\x1b\[[\d;]*m")  # in what was pasted from a terminal
_CONTRACTION = lazy_pattern(r"(?i)(?<=\w)'(?:s|re|ve|ll|d|m)\b|(?<=n)'(?=t\b)")
_THOUSANDS = lazy_pattern(r"(?<![\d,])\d\d?(?:,\d{3})+(?![\d,]\d|\d)")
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
    return words_of_prose(without_encoded(text))


def words_of_prose(text: str) -> Iterable[str]:
    """Do the same for a text that is known to hold no encoded data."""
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    data = text.encode(errors="replace")
    # With the punctuation gone, few runs are new, even among URLs.
    runs = data.translate(_PUNCTUATION_AS_SPACES).decode().split()
    return chain.from_iterable(map(_RUNS.__getitem__, runs))


def as_read(text: str) -> str:
    """Return a text without silent characters, and with each letter in its plain form."""
    text = text.translate(AS_READ)
    if unicodedata.is_normalized("NFKC", text):
        return text
    return unicodedata.normalize("NFKC", text).translate(AS_READ)


def unaccented(text: str) -> str:
    """Return lower-case text without accents, for comparing words however they were typed."""
    if text.isascii():
        return text.lower()
    if "\n" in text:  # most lines of a note are ASCII, and need none of the work below
        return "\n".join(map(unaccented, text.split("\n")))
    plain = unicodedata.normalize("NFKD", text.translate(AS_READ)).casefold().translate(WITHOUT_ACCENTS)
    return unicodedata.normalize("NFC", plain)


def title_form(text: str) -> str:
    """Return just a text's letters and digits, for telling whether a query is a note's name."""
    return _NOT_IN_TITLE.sub("", unaccented(text))


def is_unspaced(word: str) -> bool:
    """Tell whether a word is a symbol, or is cut from a script that does not mark where words end."""
    return not word.isascii() and KINDS[ord(word[0])] not in (Kind.ASCII_LETTER, Kind.DIGIT, Kind.LETTER)


def _split_run(run: str) -> tuple[str, ...]:
    """Return the words of a run: a piece of text that has no spaces in it."""
    if run.isascii() and run.isalnum():
        return _WORDS[run]
    if "%" in run:
        run = unquote(run)
    symbols = _symbols_with_spellings(run)
    for symbol in symbols:
        if symbol != _MICRO:  # that one is part of its unit
            run = run.replace(symbol, f" {symbol} ")
    run = _normalised(run)
    if run.isascii():
        return (*chain.from_iterable(map(_WORDS.__getitem__, _ASCII_WORD.findall(run))), *symbols)
    return (*_split_any_script(run), *symbols)


def _symbols_with_spellings(run: str) -> list[str]:
    """Return the symbols that normalising would spell out, such as ™ and ℃. They are found in either form."""
    if run.isascii() or unicodedata.is_normalized("NFKC", run):
        return []
    symbols = [sign for sign in dict.fromkeys(run.translate(AS_READ)) if KINDS[ord(sign)] == Kind.SYMBOL]
    return [symbol for symbol in symbols if not unicodedata.is_normalized("NFKC", symbol)]


def _split_any_script(run: str) -> list[str]:
    """Return the words and symbols of a normalised run. A row of one symbol, such as a ruled line, counts once."""
    found: list[str] = []
    for match in _ANY_WORD.finditer(run.translate(KINDS)):
        syllables, unspaced, symbol, keycap, _ = match.groups()
        start, end = match.span(match.lastindex or 0)
        text = run[start:end]
        if syllables:
            found += _split_syllabic(text)
        elif unspaced:
            found += _ngrams(text, 2) + _ngrams(text, 3) or [text]
        elif symbol:
            if found[-1:] != [text]:
                found.append(text)
        elif keycap:
            found.append(run[max(0, start - 1) : end])
        else:
            found += _WORDS[text]
    return found


def _normalised(run: str) -> str:
    """Return a run without escapes, silent characters, thousands separators and contractions.

    Each step has a cheap test before it, because most runs need none of them.
    """
    if not run.isascii():
        run = as_read(run)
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
            elif measure := _NUMBER_AND_UNIT.fullmatch(piece):
                parts += measure.groups()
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


_RUNS = _Memo(_split_run)
_WORDS = _Memo(_split_word)
