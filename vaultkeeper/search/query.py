"""Reading the words of a query. Quotation marks are the only syntax here, so no text can be an error."""

import re
from typing import NamedTuple

from vaultkeeper.index.fields import date_terms
from vaultkeeper.index.languages import ENGLISH, LANGUAGES, latin_language, script_language
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.words import is_unspaced, unaccented, words
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import limits
from vaultkeeper.vault.dates import mentioned_dates
from vaultkeeper.vault.ids import as_id
from vaultkeeper.vault.text import storable

_MOST_WORDS = 300
_MOST_DATES = 4
_QUOTED = lazy_pattern(r'(?<![A-Za-z0-9])["“„«「]([^"“”„«»「」]+)["”“»」]')


class Phrase(NamedTuple):
    """Quoted text: its words, and a pattern that finds them in order in unaccented text."""

    text: str
    words: list[str]
    pattern: re.Pattern[str]


class Query(NamedTuple):
    """`words` are in order, without function words unless there are no others. `cut` says that some was dropped."""

    text: str
    words: list[str]
    dates: list[str]
    phrases: list[Phrase]
    only_phrases: bool
    language: int
    cut: bool

    @property
    def ids(self) -> list[str]:
        """The note ids in it."""
        return [found for run in self.text.split() if (found := as_id(run.strip("()[],.?")))]

    @property
    def english(self) -> bool:
        """Whether it is mostly in English."""
        foreign = sum(bool(script_language(word)) or is_unspaced(word) for word in self.words)
        return self.language == ENGLISH and 2 * foreign <= len(self.words)


def parse_query(text: str, snapshots: list[Snapshot]) -> Query:
    """Read a query of any length and content."""
    kept = storable(text[: limits.QUERY_CHARACTERS])
    found = list(dict.fromkeys(words(kept)))
    language = _language(found, snapshots)
    phrases = [phrase for quoted in _QUOTED.findall(kept) if (phrase := as_phrase(quoted))]
    chosen = _content_words(found, _capitalized_names(kept), language) or found
    chosen += _words_of_lost_phrases(phrases, chosen)
    return Query(
        text=kept,
        words=list(dict.fromkeys(chosen))[:_MOST_WORDS],
        dates=_date_terms(kept),
        phrases=phrases,
        only_phrases=not re.search(r"\w", _QUOTED.sub("", kept)),
        language=language,
        cut=len(text) > len(kept) or len(chosen) > _MOST_WORDS,
    )


def content_words(text: str) -> list[str]:
    """Return the words of an English text that say something."""
    return _content_words(list(dict.fromkeys(words(text))), _capitalized_names(text), ENGLISH)


def is_function_word(word: str, language: int) -> bool:
    """Tell whether a word only holds a sentence together, in the language of its script or else in `language`."""
    return word in LANGUAGES[script_language(word) or language].function_words


def _language(found: list[str], snapshots: list[Snapshot]) -> int:
    """One function word proves nothing ("man page", "ini file"), so a short query is in the language of most notes."""
    of_notes = b"".join(snapshot.state.languages for snapshot in snapshots)
    return latin_language(found, of_notes=of_notes) or latin_language((), evidence=0, of_notes=of_notes)


def _capitalized_names(text: str) -> set[str]:
    """Capitals among lower case mark a name: WHO, IT, US."""
    if text.isupper():
        return set()
    return set(words(" ".join(re.findall(r"\b[A-Z]{2,}\b", text))))


def _content_words(found: list[str], names: set[str], language: int) -> list[str]:
    return [word for word in found if word in names or not is_function_word(word, language)]


def _words_of_lost_phrases(phrases: list[Phrase], chosen: list[str]) -> list[str]:
    """Return the words of the phrases that consist of function words, and so have none among those `chosen`."""
    lost = [phrase for phrase in phrases if set(phrase.words).isdisjoint(chosen)]
    return [word for phrase in lost for word in phrase.words]


def _date_terms(text: str) -> list[str]:
    terms = [term for date in mentioned_dates(text)[:_MOST_DATES] for term in date_terms(date)]
    return list(dict.fromkeys(terms))


def as_phrase(text: str) -> Phrase | None:
    """Return a text as a phrase, or None if it has no letter or digit."""
    parts = re.findall(r"[^\W_]+", unaccented(text))
    if not parts:
        return None
    pattern = r"[\W_]+".join(parts)
    if not is_unspaced(parts[0]):
        pattern = rf"(?<![0-9a-zа-я]){pattern}"
    if not is_unspaced(parts[-1][-1]):
        pattern += r"(?![0-9a-zа-я])"
    return Phrase(text, list(words(text)), re.compile(pattern))
