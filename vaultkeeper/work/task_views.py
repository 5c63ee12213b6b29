"""Reading one task in full."""

from dataclasses import dataclass

from vaultkeeper.config import Settings
from vaultkeeper.store.listed_files import without_hidden_files
from vaultkeeper.store.store import Store
from vaultkeeper.vault.body import Body, Item
from vaultkeeper.vault.note import NoteType
from vaultkeeper.work.board import Board, Task, ordered

SECTIONS = ("Description", "Intent", "Plan", "Steps", "Notes", "Outcome")


@dataclass(frozen=True)
class TaskDetail(Task):
    """A task with the text of its sections, its steps and the ids of its subtasks."""

    description: str
    intent: str
    plan: str
    notes: str
    outcome: str
    steps: list[Item]
    children: list[str]
    body: str


def description_section(body: Body) -> str | None:
    """A description is the opening text, unless the note has a heading for it."""
    return None if body.span("Description") is None else "Description"


def task_detail(store: Store, settings: Settings, reference: str) -> TaskDetail:
    """Return one task in full. Raises NotFound and Ambiguous."""
    record, board = store.desk.find(reference, NoteType.TASK), Board(store)
    body, card = record.body(SECTIONS), board.cards[record.indexed.doc]
    return TaskDetail(
        **vars(board.tasks([card])[0]),
        description=body.text(description_section(body)),
        intent=body.text("Intent"),
        plan=body.text("Plan"),
        notes=body.text("Notes"),
        outcome=without_hidden_files(settings, store.place, record.note, body.text("Outcome")),
        steps=body.items(),
        children=[child.id for child in ordered(board.children.get(card.doc, ()), None)],
        body=without_hidden_files(settings, store.place, record.note, body.whole()),
    )
