"""Applying the filters of `RecallOptions`: tag, type, category, property, date, path, tier and source."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.vault.dates import moment, parse_bound
from vaultkeeper.vault.note import RECORD_KINDS, NoteType
from vaultkeeper.vault.properties import key_form, split_assignment, typed_tags, value_form
from vaultkeeper.vault.text import caseless, storable

if TYPE_CHECKING:
    from vaultkeeper.search.options import Conditions, RecallOptions

_COLUMNS = ("id", "category", "scope")  # these can hold a value that the header only implies


class Clause(NamedTuple):
    """An SQL condition on the `notes` table. It may call `in_path`, `in_history` and `moment`."""

    condition: str
    parameters: tuple[object, ...] = ()


class Filter(NamedTuple):
    """The clauses that a note must all meet, and the folder or glob that `in_path` matches."""

    clauses: tuple[Clause, ...]
    path: str = ""

    @property
    def condition(self) -> str:
        """The clauses as one SQL condition."""
        return " AND ".join(clause.condition for clause in self.clauses) or "1"

    @property
    def parameters(self) -> list[object]:
        """The parameters of `condition`."""
        return [value for clause in self.clauses for value in clause.parameters]

    def register(self, snapshot: Snapshot) -> None:
        """Give the snapshot's database the functions that the condition uses."""
        root = caseless(f"{snapshot.vault.root.as_posix()}/")
        pattern = f"{self.path}/".removeprefix(root).strip("/")
        is_history = snapshot.vault.history
        snapshot.db.create_function("in_path", 1, lambda path: _in_path(caseless(path), pattern))
        snapshot.db.create_function("in_history", 0, lambda: is_history, deterministic=True)
        snapshot.db.create_function("moment", 2, moment)

    def docs(self, snapshot: Snapshot) -> set[int] | None:
        """Return the documents that pass, or None if there is no filter."""
        if not self.clauses:
            return None
        self.register(snapshot)
        return set(snapshot.column(f"SELECT doc FROM notes WHERE {self.condition}", self.parameters))


def build_filter(options: "RecallOptions") -> Filter:
    """Turn each filter that is given into a clause. Raises InvalidInput."""
    clauses = []
    if options.tags:
        clauses += tag_clauses(options.tags)
    if options.type:
        clauses.append(property_clause("type", options.type))
    if options.category:
        clauses.append(property_clause("category", options.category))
    for key, value in _pairs(options.where or ()):
        clauses.append(property_clause(key, value))
    clauses += date_clauses(options.after, options.before)
    path = _path_pattern(options.path)
    if path:
        clauses.append(Clause("in_path(path)"))
    clauses += _origin_clauses(options.source, options.tier)
    return Filter(tuple(clauses), path)


def searched_docs(snapshot: Snapshot) -> set[int]:
    """Return every document that a search could give."""
    return set(snapshot.column("SELECT doc FROM notes WHERE NOT scaffold")) - snapshot.passed_over


def date_clauses(after: str | date | None, before: str | date | None) -> list[Clause]:
    """Return the clauses for being dated `after` or later, and earlier than `before`. Raises InvalidInput."""
    clauses = []
    if after:
        clauses.append(Clause("moment(created, modified) >= ?", (_timestamp(after),)))
    if before:
        clauses.append(Clause("moment(created, modified) < ?", (_timestamp(before),)))
    return clauses


def tag_clauses(tags: Iterable[str]) -> list[Clause]:
    """Return a clause for each tag, which the tags under it meet too, as typed or as Continuum writes it."""
    from vaultkeeper.vault.tags import accepted_tag

    if not isinstance(tags, str):
        tags = ",".join(tags)
    condition = "doc IN (SELECT doc FROM tags WHERE instr(tag || '/', ?) = 1 OR instr(tag || '/', ?) = 1)"
    return [Clause(condition, (f"{tag}/", f"{accepted_tag(tag)}/")) for tag in typed_tags(caseless(storable(tags)))]


def _origin_clauses(source: str, tier: str) -> list[Clause]:
    if source == "history":  # conversations have no tiers
        return [Clause("in_history()")]
    if tier == "now":
        return [Clause("type = 'entry'")]
    if tier == "memory":
        return [Clause("type != 'entry'")]
    return []


def _timestamp(bound: str | date) -> float:
    if not isinstance(bound, str):
        bound = bound.isoformat()
    return timestamp_of(parse_bound(bound))


def _path_pattern(path: str | None) -> str:
    pattern = caseless(path or "").replace("\\", "/").removeprefix("./")
    if pattern == ".":
        return ""
    return pattern


def _pairs(conditions: "Conditions") -> list[tuple[str, str]]:
    """Return the key and the value of each condition. An empty value asks for notes that lack the property."""
    if isinstance(conditions, str):
        return [split_assignment(conditions)]
    if isinstance(conditions, Mapping):
        return [(key, "" if value is None else str(value)) for key, value in conditions.items()]
    return [split_assignment(text) for text in conditions]


def property_clause(key: str, value: str) -> Clause:
    """Return the clause for having a value, or with an empty one for having none."""
    key = key_form(storable(key))
    value = value_form(key, storable(value))
    if not value:
        return Clause("doc NOT IN (SELECT doc FROM properties WHERE key = ?)", (key,))
    if key == "tags":
        from vaultkeeper.vault.tags import accepted_tag

        tag = value.lstrip("#")
        return Clause("doc IN (SELECT doc FROM tags WHERE tag IN (?, ?))", (tag, accepted_tag(tag)))
    if key == "type" and (value in RECORD_KINDS or value == NoteType.NOTE):
        return Clause("type = ?", (value,))  # so a user's own `type: task` never passes for a record
    stated = "doc IN (SELECT doc FROM properties WHERE key = ? AND value = ?)"
    if key in _COLUMNS:
        return Clause(f"({key} = ? OR {stated})", (value, key, value))
    return Clause(stated, (key, value))


def _in_path(path: str, pattern: str) -> bool:
    if not pattern or f"{path}/".startswith(f"{pattern}/") or path == f"{pattern}.md":
        return True
    if not re.search(r"[*?\[]", pattern):
        return False
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
