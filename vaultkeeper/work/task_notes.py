"""What was found out or decided during a task, and turning that into knowledge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import takewhile
from typing import NamedTuple, TypeVar

from vaultkeeper.errors import InvalidInput, Retracted
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import edit_record, link_to, one_line, writing
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.hidden_paths import WouldBeHidden
from vaultkeeper.vault.masks import unmasked_only
from vaultkeeper.vault.note import Category, Note, NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.work.steps import edit_body
from vaultkeeper.work.task_views import SECTIONS, TaskDetail

_BULLET = lazy_pattern(
    r"(?i)[-*+] +(?!\[.?\] )(?:\**(decision|discovery)\**: *\**\s*)?(\S.*?)"
    r"(?: → (\[\[[^\[\]]+\]\]))?(?: \^[A-Za-z0-9-]+)?\s*"
)


class NoteKind(StrEnum):
    """What a task's note records."""

    DISCOVERY = "discovery"
    DECISION = "decision"


@dataclass(frozen=True)
class TaskNote:
    """A bullet under a task's `Notes`. Once flushed, it ends with a link to its `knowledge`."""

    kind: NoteKind
    text: str
    line: int
    knowledge: str | None


class Finding(NamedTuple):
    """A task's note as it is to be remembered. `task` is a link to the task."""

    text: str
    category: Category
    tags: list[str]
    task: str
    project: str | None


Knowledge = TypeVar("Knowledge", bound=Note)


def notes_in(body: Body) -> list[TaskNote]:
    """Return a task's notes, each with the lines indented under it. One that names no kind is a discovery."""
    found, span = [], body.span("Notes") or range(0)
    for at in span:
        if match := _BULLET.fullmatch(body.prose(at)):
            more = takewhile(lambda line: line[:1].isspace(), body.lines[at + 1 : span.stop])
            text = "\n".join([match[2], *(line.strip() for line in more)]).strip()
            found.append(TaskNote(NoteKind((match[1] or "discovery").lower()), text, at + 1, match[3]))
    return found


def task_notes(store: Store, task: str) -> list[TaskNote]:
    """Return the notes of the task of that name."""
    return notes_in(store.desk.find(task, NoteType.TASK).body(SECTIONS))


def add_note(context: Context, task: str, text: str, kind: str, expect: str | None) -> TaskDetail:
    """Record a discovery or a decision in a task."""
    if kind.lower() not in tuple(NoteKind):
        raise InvalidInput(f"{kind!r} is not a kind of note.", f"Use {' or '.join(NoteKind)}.")
    line = f"- {kind.capitalize()}: {one_line(text, 'A note').replace(' → [[', ' -> [[')}"
    return edit_body(context, task, lambda body: body.append("Notes", [line]), expect, text)


def flush_notes(
    context: Context, task: str | None, expect: str | None, remember: Callable[[Finding], Knowledge]
) -> list[Knowledge]:
    """Turn a task's unflushed notes, or those of all the project's tasks, into knowledge through `remember`.

    The knowledge is written first. If the link is then not made, a second run finds the same knowledge again.
    """

    def chosen(store: Store) -> list[Record]:
        if task:
            return [store.desk.find(task, NoteType.TASK)]
        return [
            record for record in store.desk.records(NoteType.TASK) if belongs(record.note.project, store.place.project)
        ]

    flushed: list[Knowledge] = []
    with writing(context, set_up=False):
        for record in context.read(chosen, before_write=True):
            flushed += _flush_task(context, record, expect, remember)
    return flushed


def _flush_task(
    context: Context, record: Record, expect: str | None, remember: Callable[[Finding], Knowledge]
) -> list[Knowledge]:
    unflushed = [note for note in notes_in(record.body(SECTIONS)) if not note.knowledge]
    if not unflushed and not expect:
        return []
    edit_record(context, record, expect)
    made = {}
    for note in unflushed:
        try:
            made[note.text] = remember(_finding(record, note))
        except (Retracted, WouldBeHidden) as error:
            context.reporter.warn(f"Line {note.line} of {record.note.id} was not flushed. {error.message}")
    edit_record(context, record, None, change=partial(_link_up, record, made), known=SECTIONS)
    return list(made.values())


def _finding(task: Record, note: TaskNote) -> Finding:
    category = Category.DECISION if note.kind is NoteKind.DECISION else Category.FACT
    tags = list(unmasked_only(task.note.tags))
    return Finding(redacted(note.text), category, tags, link_to(task.note), task.note.project)


def _link_up(record: Record, made: Mapping[str, Note], body: Body) -> None:
    """`made` is by each note's text as it is read out, which the real `body` may not have."""
    for note, shown in zip(notes_in(body), notes_in(record.body(SECTIONS)), strict=False):
        if not note.knowledge and shown.text in made:
            body.extend_line(note.line - 1, f" → {link_to(made[shown.text])}")
