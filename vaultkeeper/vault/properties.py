"""A header's properties, read in any letter case and usual spelling."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vaultkeeper.errors import InvalidInput
from vaultkeeper.vault.note import Value
from vaultkeeper.vault.text import caseless, storable

_OTHER_KEYS = {
    "tag": "tags",
    "alias": "aliases",
    "cue": "cues",
    "blockedby": "blocked_by",
    "supersededby": "superseded_by",
}
_FALSE = ("false", "no", "n", "off", "0")
_STATUSES = {
    "done": "completed",
    "complete": "completed",
    "canceled": "cancelled",
    "todo": "open",
    "to_do": "open",
    "closed": "completed",
    "finished": "completed",
    "resolved": "completed",
    "in_review": "review",
    "started": "in_progress",
    "wip": "in_progress",
    "doing": "in_progress",
}


class Property(NamedTuple):
    """One top-level key. It takes up the note's lines `first` to `end`, counted from 0, `end` excluded."""

    key: str
    value: Value
    first: int
    end: int
    comment: str = ""


class Properties:
    """Look-up by key, where `Blocked-By` is `blocked_by`, and one value is as good as a list of one."""

    def __init__(self, items: Iterable[Property] = ()) -> None:
        self.items = tuple(items)
        self.texts: dict[str, list[str]] = {}
        for item in self.items:
            self.texts.setdefault(key_form(item.key), []).extend(texts_in(item.value))

    def as_typed(self) -> dict[str, Value]:
        """Return the keys and values as they stand in the file."""
        return {item.key: item.value for item in self.items}

    def all(self, key: str) -> list[str]:
        """Return every non-empty text under a key."""
        return self.texts.get(key, [])

    def first(self, key: str) -> str | None:
        """Return the first text under a key."""
        texts = self.texts.get(key)
        return texts[0] if texts else None

    def flag(self, key: str) -> bool:
        """Tell whether a key has any value but a form of "no"."""
        return any(map(means_yes, self.all(key)))

    def tags(self) -> list[str]:
        """Return the tags, however they were separated or marked."""
        return [tag for text in self.all("tags") for tag in split_tags(text)]

    def aliases(self) -> list[str]:
        """Return the aliases. Commas separate them only where they were not given as a list."""
        if any(key_form(item.key) == "aliases" and isinstance(item.value, list) for item in self.items):
            return self.all("aliases")
        return [alias.strip() for text in self.all("aliases") for alias in text.split(",") if alias.strip()]


def means_yes(text: str) -> bool:
    """Tell whether a value is anything but a form of "no"."""
    return text.lower() not in _FALSE


def key_form(key: str) -> str:
    """Return the spelling under which a key is looked up."""
    form = caseless(key.strip()).replace("-", "_").replace(" ", "_")
    return _OTHER_KEYS.get(form, form)


def value_form(key: str, text: str) -> str:
    """Return the spelling under which a value is compared: `Done` is `completed`, `[[Ada]]` is `ada`."""
    form = caseless(link_name(text))
    if key == "status":
        form = re.sub(r"[ -]", "_", form)
        return _STATUSES.get(form, form)
    return {"yes": "true", "no": "false"}.get(form, form)


def link_name(text: str) -> str:
    """Return the note's name if `text` is a wikilink, else the text."""
    text = text.strip()
    if text.startswith("[[") and text.endswith("]]"):
        return text[2:-2].partition("|")[0].rpartition("/")[2].strip()
    return text


def split_tags(text: str) -> list[str]:
    """Split `#a, b` into `a` and `b`."""
    return [tag for part in re.split(r"[,;\s，、]+", text) if (tag := part.strip("/[]\"'").lstrip("#"))]


def typed_tags(text: str) -> list[str]:
    """Read tags given as an argument. Obsidian's tags hold no spaces, so "build tools" is one, with a hyphen."""
    return split_tags(re.sub(r"(?<=\w) +(?=\w)", "-", text))


def split_cues(text: str) -> list[str]:
    """Split `deploy, release day` into `deploy` and `release day`."""
    return [" ".join(part.split()) for part in re.split(r"[,，、\r\n]", text) if part.strip()]


def split_assignment(text: str) -> tuple[str, str]:
    """Split a `KEY=VALUE` argument. Raises InvalidInput."""
    key, equals, value = storable(text).partition("=")
    if not equals or not key.strip():
        raise InvalidInput("A property is given as KEY=VALUE.", "Write it like status=open.")
    return key.strip(), value.strip()


def texts_in(value: Value) -> Iterator[str]:
    """Yield the non-empty texts in a value of any shape."""
    if isinstance(value, str):
        if text := value.strip():
            yield text
    elif isinstance(value, dict):
        # An unquoted list item with a colon in it, `- Dune: Part Two`, is a map to YAML and one text to its author.
        yield from (f"{key}: {', '.join(texts_in(item))}".strip() for key, item in value.items())
    elif value:
        yield from (text for item in value for text in texts_in(item))
