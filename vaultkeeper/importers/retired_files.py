"""Which files say that they no longer hold, or are superseded by another, and until when the others hold."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from vaultkeeper.importers.memory_files import sections
from vaultkeeper.index.link_resolver import choose_file, record_titles
from vaultkeeper.system.local_time import in_local_zone
from vaultkeeper.vault import ids
from vaultkeeper.vault.dates import AmbiguousDate, parse_date
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.note import REINSTATED, RETIRED_STATUSES
from vaultkeeper.vault.properties import Properties, Property, key_form, means_yes
from vaultkeeper.vault.text import caseless, clipped

_SUPERSEDED = "superseded"
_WERE_IN_FORCE = (
    *RETIRED_STATUSES,
    *("deprecated", "obsolete", "obsoleted", "outdated", "replaced", "retired", "expired", "purged", "archive"),
    *("revoked", "reverted", "deleted", "removed", "inactive", "stale"),
)
_WERE_TURNED_DOWN = ("rejected", "declined", "withdrawn", "abandoned", "cancelled", "canceled", "invalid", "dropped")
_UNDECIDED = ("proposed", "draft")
_IN_FORCE = ("accepted", "approved", "adopted")
_NOT_RETIRED = ("", REINSTATED, *_UNDECIDED, *_IN_FORCE)
_NO_LONGER = re.compile(r"no longer (?:true|valid|current|applies|applicable|relevant|used|in use|in force)")
# What may follow a status. With other words after it, as in "Removed the last uses of it", a word is just prose.
_AFTER_A_STATUS = r"\s*(?:$|[^\w\s]|\d|(?:by|on|in|since|as|after|with|for|because|due|at)\b)"
_IN_PART = re.compile(r"(?i)\b(?:in part|partly|partial(?:ly)?)\b")
_FLAGS = (*RETIRED_STATUSES, "deprecated", "obsolete", "outdated", "retired", "expired", "purged")
_KEYS_OF_A_SUCCESSOR = ("superseded_by", "replaced_by", "obsoleted_by")
_KEYS_OF_A_PREDECESSOR = ("supersedes", "replaces", "obsoletes")
_KEYS_OF_AN_END = ("expires", "expires_at", "expiry", "valid_until", "valid_to")
_NO_END = ("never", "forever", "indefinite", "indefinitely", "permanent")
_END_BYTES = 100
_NO_VALUE = re.compile(r"(?:$|(?:null|none|n/a|na|no|not|nothing|tbd)(?![\w-]))")
_SIGNS = "-–—~*_(). "
# `Status: Rejected`, also in bold, in a list or in a table; or with no colon, `Superseded by 5`.
_FIELD = re.compile(r"(?m)^[^\w\n]*+_*(\w[\w -]{0,20}?)[*_ ]*[:|][*_: ]*(.+)")
_RELATION = re.compile(r"(?im)^[^\w\n]*+(superseded by|supersedes)[* ]+((?:\[|ADR|\d).*)")
_LINK = re.compile(r"\[\[[^\]\n]+\]\]|\]\(<?([^)#>\n]+)")
_NUMBER = re.compile(r"(?i)(?:adr)?[-_ #]*0*(\d+)(?!\w|-\d)")


class _File(NamedTuple):
    """What a file says of itself. `standing` is a word such as "rejected", or empty if it has none."""

    path: Path
    id: str | None
    titles: set[str]
    standing: str
    predecessors: list[str]


def retired_among(texts: Mapping[Path, str]) -> dict[Path, str]:
    """Return the files that no longer hold, each with a word for why, such as "deprecated"."""
    files = [_read(path, text) for path, text in texts.items()]
    retired = {file.path: file.standing for file in files if file.standing not in _NOT_RETIRED}
    for successor in files:
        if successor.standing in (*_WERE_TURNED_DOWN, *_UNDECIDED):
            continue
        for link in successor.predecessors:
            old = _linked(link, successor, files)
            if old and old.standing != REINSTATED:
                retired.setdefault(old.path, _SUPERSEDED)
    return retired


def end_of(text: str) -> str:
    """Return until when a file says that it holds, as typed, or nothing."""
    return clipped(" or ".join(dict.fromkeys(_ends(_stated(text)))), _END_BYTES)


def _stated(text: str) -> Properties:
    header = read_header(text)
    return Properties([*header.properties.items, *_nested(header.properties), *_fields(text[header.size :])])


def _ends(stated: Properties) -> list[str]:
    return [value for key in _KEYS_OF_AN_END for value in _values(stated, key) if caseless(value) not in _NO_END]


def _read(path: Path, text: str) -> _File:
    text = re.sub(r"(?<=[Ss]uper)ced", "sed", text)  # as adr-tools spells it
    stated = _stated(text)
    note_id = ids.as_id(stated.first("id") or "") or ids.split_name(path.stem)[1]
    titles = record_titles(stated.first("title") or path.stem, path.name)
    titles.update(map(caseless, [*stated.all("id"), *stated.all("name"), *re.findall(r"(?m)^# +(.*\S)", text)[:1]]))
    predecessors = [link for key in _KEYS_OF_A_PREDECESSOR for value in _values(stated, key) for link in _links(value)]
    return _File(path, note_id, titles, _standing(stated), predecessors)


def _nested(properties: Properties) -> Iterator[Property]:
    """Claude Code's auto-memory keeps its properties under `metadata`."""
    for item in properties.items:
        if key_form(item.key) == "metadata" and isinstance(item.value, dict):
            yield from (Property(key, value, 0, 0) for key, value in item.value.items())


def _fields(body: str) -> Iterator[Property]:
    """Yield what a decision record says of itself in its text: at its top, or under its heading "Status"."""
    for number, (headings, text) in enumerate(sections(body)):
        prose = text.partition("```")[0]
        is_at_top = len(headings) <= 1 and number == 0
        is_status = 0 < len(headings) <= 2 and caseless(headings[-1]).strip("*: ") == "status"
        if is_status:
            yield Property("status", _latest_status(prose), 0, 0)
        if is_at_top or is_status:
            fields = _FIELD.findall(prose) + _RELATION.findall(prose)
            yield from (Property(key, value.strip("| "), 0, 0) for key, value in fields if _is_a_field(key))


def _latest_status(section: str) -> str:
    """Return the last line that is a status. Several lines such as "cancelled: …" list the states of something else."""
    lines = [line for line in section.splitlines() if line.strip()]
    if len([line for line in lines if re.match(r"\W*[^\W\d]+\W*:", line)]) > 1:
        lines = [line for line in lines if ":" not in line]
    return next((line for line in reversed(lines) if _status_word(line)), "")


def _is_a_field(key: str) -> bool:
    """A line such as "Deprecated: the old flag" says nothing of its file."""
    return key_form(key) in ("status", "superseded_by", "supersedes")


def _standing(stated: Properties) -> str:
    statuses = [_status_word(text) for text in (stated.first("status"), stated.first("state")) if text]
    status = next(filter(None, statuses), "")
    if status and status not in (*_UNDECIDED, *_IN_FORCE):
        return status
    if any(_values(stated, key) for key in _KEYS_OF_A_SUCCESSOR):
        return _SUPERSEDED
    if any(map(_has_passed, _ends(stated))):
        return "expired"
    return next((flag for flag in _FLAGS if _values(stated, flag)), status)


def _status_word(text: str) -> str:
    """Return the known word that a status starts with, after any date and anything that is struck out."""
    start = re.sub(r"^[\W\d_]*", "", re.sub(r"~~.*?~~", "", caseless(text))).replace("_", " ")
    if _IN_PART.search(start):
        return ""
    if _NO_LONGER.match(start):
        return "retired"
    for known in (REINSTATED, *_WERE_IN_FORCE, *_WERE_TURNED_DOWN, *_UNDECIDED, *_IN_FORCE):
        if re.match(known + _AFTER_A_STATUS, start):
            return {"archive": "archived"}.get(known, known)
    return ""


def _values(stated: Properties, key: str) -> list[str]:
    """Return a property's texts, less those with which a template leaves it empty, and those that hold in part."""
    whole = [text for text in stated.all(key) if not _IN_PART.search(text)]
    return [text for text in whole if means_yes(text) and not _NO_VALUE.match(caseless(text).strip(_SIGNS))]


def _has_passed(text: str) -> bool:
    with suppress(AmbiguousDate):
        if end := parse_date(text):
            if end.time() == time.min:  # a day is meant to its end
                end = end.replace(hour=23, minute=59, second=59)
            return in_local_zone(end) < datetime.now().astimezone()
    return False


def _links(value: str) -> list[str]:
    if links := [unquote(found[1] or "") or found[0] for found in _LINK.finditer(value)]:
        return links
    return [value, *(part.strip() for part in value.split(",") if "," in value)]


def _linked(link: str, successor: _File, files: list[_File]) -> _File | None:
    """Follow a link by its id, else as a path, else to the one file with that title, or beside it with that number."""
    target = read_target(link)
    others = {file.path.as_posix(): file for file in files if file.path != successor.path}
    if target.id and (with_id := [file for file in others.values() if file.id == target.id]):
        return with_id[0]
    if path := choose_file(others, successor.path.as_posix(), target.path):
        return others[path]
    found = _called(target.path, list(others.values()), successor.path.parent)
    if len(found) == 1:
        return found[0]
    return None


def _called(name: str, files: list[_File], folder: Path) -> list[_File]:
    """Return the files with a title, or else those in a folder that have its number."""
    if titled := [file for file in files if caseless(name) in file.titles]:
        return titled
    number = _number(name)
    if not number:
        return []
    return [file for file in files if file.path.parent == folder and _number(file.path.stem) == number]


def _number(name: str) -> str | None:
    """Return the number of a decision record, from `0007-use-redis` or `ADR 7`."""
    found = _NUMBER.match(name.replace("_", " "))
    return found[1] if found else None
