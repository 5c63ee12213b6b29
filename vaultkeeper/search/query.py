"""Reading a query. Quotation marks are its only syntax, so no text can be an error."""

import re
from typing import NamedTuple

from vaultkeeper.index.fields import date_terms
from vaultkeeper.index.languages import ENGLISH, LANGUAGES, latin_language, script_language
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.words import is_unspaced, unaccented, words
from vaultkeeper.vault import limits
from vaultkeeper.vault.dates import mentioned_dates
from vaultkeeper.vault.ids import as_id
from vaultkeeper.vault.text import storable

_MOST_WORDS = 300
_QUOTED = re.compile(r'(?<![A-Za-z0-9])["“„«「]([^"“”„«»「」]+)["”“»」]')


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
    of_notes = b"".join(snapshot.state.languages for snapshot in snapshots)
    # One function word proves nothing ("man page", "ini file"), so a short query is in the language of most notes.
    language = latin_language(found, of_notes=of_notes) or latin_language((), evidence=0, of_notes=of_notes)
    # Capitals among lower case mark a name: WHO, IT, US.
    names = set() if kept.isupper() else set(words(" ".join(re.findall(r"\b[A-Z]{2,}\b", kept))))
    content = [
        word
        for word in found
        if word in names or word not in LANGUAGES[script_language(word) or language].function_words
    ]
    phrases = [phrase for quoted in _QUOTED.findall(kept) if (phrase := _phrase(quoted))]
    chosen = content or found
    chosen += [word for phrase in phrases if set(phrase.words).isdisjoint(chosen) for word in phrase.words]
    return Query(
        text=kept,
        words=list(dict.fromkeys(chosen))[:_MOST_WORDS],
        dates=list(dict.fromkeys(term for date in mentioned_dates(kept)[:4] for term in date_terms(date))),
        phrases=phrases,
        only_phrases=not re.search(r"\w", _QUOTED.sub("", kept)),
        language=language,
        cut=len(text) > len(kept) or len(chosen) > _MOST_WORDS,
    )


def _phrase(text: str) -> Phrase | None:
    parts = re.findall(r"[^\W_]+", unaccented(text))
    if not parts:
        return None
    pattern = r"[\W_]+".join(parts)
    if not is_unspaced(parts[0]):
        pattern = rf"(?<![0-9a-zа-я]){pattern}"
    if not is_unspaced(parts[-1][-1]):
        pattern += r"(?![0-9a-zа-я])"
    return Phrase(text, list(words(text)), re.compile(pattern))
