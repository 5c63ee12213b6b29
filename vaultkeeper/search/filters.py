"""Narrowing recall and listings by tag, type, category, path, property and date."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from fnmatch import fnmatchcase
from typing import TypeAlias, TypedDict

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.vault.dates import parse_bound
from vaultkeeper.vault.note import RECORD_KINDS, NoteType
from vaultkeeper.vault.properties import key_form, split_assignment, typed_tags, value_form
from vaultkeeper.vault.text import caseless, storable

Conditions: TypeAlias = Mapping[str, object] | Iterable[str]
_COLUMNS = ("id", "category", "scope")  # these can hold a value that the header only implies


class FilterOptions(TypedDict, total=False):
    """The filters of `recall` and `list`. A note must pass all that are given."""

    tags: Iterable[str]
    type: str | None
    category: str | None
    path: str | None
    where: Conditions | None
    after: str | date | None
    before: str | date | None


@dataclass(frozen=True)
class Filter:
    """An SQL condition on the `notes` table, with the path pattern that it calls as `in_path`."""

    condition: str
    parameters: tuple[object, ...]
    path: str

    def register(self, snapshot: Snapshot) -> None:
        """Give the snapshot's database the functions that the condition uses."""
        root = caseless(f"{snapshot.vault.root.as_posix()}/")
        pattern = f"{self.path}/".removeprefix(root).strip("/")
        snapshot.db.create_function("in_path", 1, lambda path: _in_path(caseless(path), pattern))
        snapshot.db.create_function("moment", 2, moment)

    def docs(self, snapshot: Snapshot) -> set[int] | None:
        """Return the documents that pass, or None if there is no filter."""
        if not self.parameters and not self.path:
            return None
        self.register(snapshot)
        return set(snapshot.column(f"SELECT doc FROM notes WHERE {self.condition}", self.parameters))


def build_filter(options: FilterOptions) -> Filter:
    """Check and combine the filters. Raises InvalidInput."""
    if unknown := options.keys() - FilterOptions.__annotations__.keys():
        raise TypeError(f"Unknown filter: {', '.join(sorted(unknown))}")
    clauses: list[tuple[str, tuple[object, ...]]] = []
    tags = options.get("tags") or ()
    for tag in typed_tags(caseless(storable(tags if isinstance(tags, str) else ",".join(tags)))):
        clauses.append(("doc IN (SELECT doc FROM tags WHERE instr(tag || '/', ?) = 1)", (f"{tag}/",)))
    conditions = [(key, value) for key in ("type", "category") if isinstance(value := options.get(key), str) and value]
    clauses += [_property_clause(key, value) for key, value in conditions + _pairs(options.get("where") or ())]
    for bound, operator in ((options.get("after"), ">="), (options.get("before"), "<")):
        if bound:
            limit = parse_bound(bound if isinstance(bound, str) else bound.isoformat())
            clauses.append((f"moment(created, modified) {operator} ?", (limit.timestamp(),)))
    path = caseless(options.get("path") or "").replace("\\", "/").removeprefix("./")
    if path := "" if path == "." else path:
        clauses.append(("in_path(path)", ()))
    condition = " AND ".join(clause for clause, _ in clauses) or "1"
    return Filter(condition, tuple(value for _, values in clauses for value in values), path)


def moment(created: str | None, modified: float) -> float:
    """Return a note's date as a timestamp: the one it states, else its file's."""
    return datetime.fromisoformat(created).timestamp() if created else modified


def _pairs(conditions: Conditions) -> list[tuple[str, str]]:
    if isinstance(conditions, Mapping):
        return [(key, "" if value is None else str(value)) for key, value in conditions.items()]
    return [split_assignment(text) for text in ([conditions] if isinstance(conditions, str) else conditions)]


def _property_clause(key: str, value: str) -> tuple[str, tuple[object, ...]]:
    key = key_form(storable(key))
    value = value_form(key, storable(value))
    if key == "tags" and value:
        return "doc IN (SELECT doc FROM tags WHERE tag = ?)", (value.lstrip("#"),)
    if key == "type" and (value in RECORD_KINDS or value == NoteType.NOTE):
        return "type = ?", (value,)  # so a user's own `type: task` never passes for a record
    if not value:
        return "doc NOT IN (SELECT doc FROM properties WHERE key = ?)", (key,)
    stated = "doc IN (SELECT doc FROM properties WHERE key = ? AND value = ?)"
    return (f"({key} = ? OR {stated})", (value, key, value)) if key in _COLUMNS else (stated, (key, value))


def _in_path(path: str, pattern: str) -> bool:
    if f"{path}/".startswith(f"{pattern}/") or path == f"{pattern}.md" or not pattern:
        return True
    return bool(re.search(r"[*?\[]", pattern)) and (fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*"))
