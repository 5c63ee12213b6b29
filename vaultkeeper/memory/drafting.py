"""Checking what is to be remembered, before anything is read or written for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

from vaultkeeper.errors import InvalidInput
from vaultkeeper.vault import limits
from vaultkeeper.vault.new_text import check_storable, refuse_secrets
from vaultkeeper.vault.note import Category, Scope
from vaultkeeper.vault.properties import split_cues, typed_tags
from vaultkeeper.vault.secrets import find_secrets
from vaultkeeper.vault.text import LINE_END, caseless, storable

_MOST_TAGS = 100
_TAG_CHARACTERS = 100
_KEY_CHARACTERS = 100
Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True)
class Draft:
    """Knowledge that has been checked and is ready to write. What is None comes from the note that it replaces."""

    text: str
    title: str | None
    tags: tuple[str, ...]
    category: Category | None
    scope: Scope | None
    cues: tuple[str, ...] = ()
    """Other words by which it may be searched for."""
    project: str | None = None
    """Whose it is, if not the current project's."""
    task: str | None = None
    """A link to the task that it came from."""
    key: str | None = None
    supersedes: str | None = None
    files: Sequence[str] = ()
    force: bool = False
    expect: str | None = None
    when: datetime | None = None


def draft(
    text: str,
    *,
    title: str | None,
    tags: Iterable[str],
    category: str | None,
    scope: str | None,
    cues: Iterable[str] = (),
) -> Draft:
    """Return what is to be remembered, checked and tidied. Raises InvalidInput and SecretRefused."""
    tags, cues = _as_list(tags), _as_list(cues)
    _refuse_unsafe(text, [title or "", *tags, *cues])
    return Draft(
        _text(text), _title(title), _tags(tags), _choice(Category, category), _choice(Scope, scope), _cues(cues)
    )


def as_key(text: str) -> str:
    """Return the spelling under which a key is stored and found. Raises InvalidInput."""
    key = _key_spelling(text)
    if not key or len(key) > _KEY_CHARACTERS:
        raise InvalidInput("A key is a short name, such as staging-port.")
    return key


def stated_key(text: str) -> str:
    """Return that spelling for a note's `key`, which may have been typed by hand. It is empty if that has no word."""
    return _key_spelling(text[:_KEY_CHARACTERS])


def _key_spelling(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+(?:[./][^\W_]+)*", caseless(storable(text))))


def _as_list(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        return [texts]
    return list(texts)


def _refuse_unsafe(text: str, labels: list[str]) -> None:
    """A value in the text that only looks secret by its name is left for the write, as it may be vouched for."""
    everything = "\n".join([text, *labels])
    if storable(everything) != everything:
        raise InvalidInput("The text is not valid UTF-8.", "Convert it to UTF-8, such as with iconv.")
    check_storable(everything.encode())
    beyond_doubt = [secret for secret in find_secrets(everything) if secret.certain or secret.start >= len(text)]
    refuse_secrets(everything, beyond_doubt)


def _text(typed: str) -> str:
    text = LINE_END.sub("\n", typed.removeprefix("\ufeff"))
    text = re.sub(r"\A\s*\n", "", text).rstrip()
    if not text:
        raise InvalidInput("There is nothing to remember: the text is empty.")
    return text


def _title(typed: str | None) -> str | None:
    title = (typed or "").strip()
    if len(title) > limits.TITLE_CHARACTERS or len(title.splitlines()) > 1:
        raise InvalidInput(f"A title is one line of at most {limits.TITLE_CHARACTERS} characters.")
    return title or None


def _tags(typed: list[str]) -> tuple[str, ...]:
    tags = [tag for text in typed for tag in typed_tags(text)]
    if len(tags) > _MOST_TAGS or any(len(tag) > _TAG_CHARACTERS for tag in tags):
        raise InvalidInput(f"A note takes at most {_MOST_TAGS} tags of {_TAG_CHARACTERS} characters.")
    return tuple(dict.fromkeys(tags))


def _cues(typed: list[str]) -> tuple[str, ...]:
    cues = tuple(dict.fromkeys(cue for text in typed for cue in split_cues(text)))
    if len(cues) > limits.CUES or any(len(cue) > limits.CUE_CHARACTERS for cue in cues):
        raise InvalidInput(
            f"A memory takes at most {limits.CUES} cues of {limits.CUE_CHARACTERS} characters.",
            "Give 3 to 6 short words or phrases.",
        )
    return cues


def _choice(choices: type[Choice], text: str | None) -> Choice | None:
    if not text:
        return None
    try:
        return choices(text.strip().lower())
    except ValueError:
        kind = choices.__name__.lower()
        raise InvalidInput(f"That is not a {kind}.", f"Use one of: {', '.join(choices)}.") from None
