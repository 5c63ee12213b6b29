"""The note as callers see it, and the closed sets that describe it."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeAlias

from vaultkeeper.quick_dataclasses import dataclass, field
from vaultkeeper.vault import location

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"
"""A property's value. Scalars stay as they were typed, so `007` and `no` are text."""


HISTORY = "history"
"""The category of an imported conversation."""


CLOSED_STATUSES = ("completed", "cancelled")
"""Those of a task on which nothing is left to do."""

RETIRED_STATUSES = ("superseded", "retracted", "archived")
"""Those of a memory that no longer holds. With any other status, or none, it is live."""

REINSTATED = "reinstated"
"""The status of a memory that holds, although another says that it supersedes it."""


def is_retired(status: str | None) -> bool:
    """Tell whether a memory with this status no longer holds."""
    return status in RETIRED_STATUSES


class NoteType(StrEnum):
    """What a note is. Everything but NOTE is a record, and lies in an environment or personal folder."""

    NOTE = "note"
    KNOWLEDGE = "knowledge"
    TASK = "task"
    CLAIM = "claim"
    HANDOFF = "handoff"
    ENTRY = "entry"
    DIGEST = "digest"
    MESSAGE = "message"
    TEAM = "team"
    WORKFLOW = "workflow"
    CONFLICT = "conflict"


_MEMORY_TYPES = (NoteType.KNOWLEDGE, NoteType.ENTRY, NoteType.DIGEST)


class RecordKind(NamedTuple):
    """The id letter and the folder of one type of record."""

    letter: str
    folder: str


RECORD_KINDS = {
    NoteType.KNOWLEDGE: RecordKind("K", "Knowledge"),
    NoteType.TASK: RecordKind("T", "Tasks"),
    NoteType.CLAIM: RecordKind("C", "Claims"),
    NoteType.HANDOFF: RecordKind("H", "Handoffs"),
    NoteType.ENTRY: RecordKind("J", "Journal"),
    NoteType.DIGEST: RecordKind("D", "Journal"),
    NoteType.MESSAGE: RecordKind("M", "Messages"),
    NoteType.TEAM: RecordKind("G", "Teams"),
    NoteType.WORKFLOW: RecordKind("W", "Workflows"),
    NoteType.CONFLICT: RecordKind("X", "Conflicts"),
}


class Scope(StrEnum):
    """Who a memory is for."""

    PROJECT = "project"
    ENVIRONMENT = "environment"
    PERSONAL = "personal"


class Category(StrEnum):
    """What kind of knowledge a note holds."""

    FACT = "fact"
    DECISION = "decision"
    PATTERN = "pattern"
    PREFERENCE = "preference"
    FEEDBACK = "feedback"
    PROFILE = "profile"
    ENTITY = "entity"
    EVENT = "event"
    CASE = "case"
    REFERENCE = "reference"
    MOMENT = "moment"


@dataclass(frozen=True)
class Note:
    """One Markdown file. `path` is relative to its vault, with forward slashes; `file` is absolute.

    `source` says where it is from: `memory`, `history`, or the name of a source that is read in place.
    """

    id: str
    title: str
    type: NoteType
    path: str
    file: Path
    hash: str
    tags: tuple[str, ...]
    category: str | None
    scope: Scope | None
    project: str | None
    status: str | None
    created: str | None
    conflict: bool
    source: str = field(default=location.MEMORY, kw_only=True)

    @property
    def is_in_place(self) -> bool:
        """Whether it is from a source, and so is only ever read."""
        return self.source not in (location.MEMORY, location.HISTORY)

    @property
    def address(self) -> str:
        """What to call it in a command: its path, after the name of its source if it has one."""
        if self.is_in_place:
            return f"{self.source}:{self.path}"
        return self.path

    @property
    def live(self) -> bool:
        """False for knowledge, a journal entry or a digest that has been superseded, retracted or archived."""
        return self.type not in _MEMORY_TYPES or not is_retired(self.status)

    def marks(self) -> list[str]:
        """Return a few words that set the note apart: a record's kind, state and owner, and any conflict."""
        owner = {Scope.PERSONAL: "personal", Scope.PROJECT: self.project}.get(self.scope) if self.scope else None
        plain = [HISTORY] if self.category == HISTORY else []
        record = plain if self.type is NoteType.NOTE else [self.category or self.type.value, self.status]
        return [mark for mark in (*record, owner, "in conflict" if self.conflict else None) if mark]


class ProblemKind(StrEnum):
    """What is wrong with a file."""

    UNREADABLE = "unreadable"
    UNAVAILABLE = "unavailable"
    """It is only in the cloud, or another program holds it open."""
    TOO_LARGE = "too_large"
    ENCODING = "encoding"
    HEADER = "header"
    STRAY_MARK = "stray_mark"
    REMAINS = "remains"
    DATE = "date"
    MISPLACED_CLAIM = "misplaced_claim"
    SECRET_NAME = "secret_name"
    CONFLICT_MARKERS = "conflict_markers"
    CONFLICT_COPY = "conflict_copy"
    SYNC_CONFLICT = "sync_conflict"
    HIDDEN_CONFLICT = "hidden_conflict"
    DUPLICATE_ID = "duplicate_id"
    SOURCE_GONE = "source_gone"
    HIDDEN_CLAIM = "hidden_claim"
    DAMAGED_CLAIM = "damaged_claim"


class Problem(NamedTuple):
    """Something wrong with a file, and the line where it is, if it has one."""

    kind: ProblemKind
    message: str
    line: int | None = None
