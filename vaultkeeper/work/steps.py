"""A task's steps: the checkboxes in its body."""

from collections.abc import Callable, Sequence

from vaultkeeper.errors import InvalidInput
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.writing import edit_record, one_line, writing
from vaultkeeper.vault.body import Body, State
from vaultkeeper.vault.items import find_item_to_change
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.properties import value_form
from vaultkeeper.work.task_views import SECTIONS, TaskDetail, task_detail

_FROM_STATUS = {"in_progress": State.STARTED, "completed": State.DONE, "cancelled": State.DROPPED}


def add_steps(context: Context, task: str, texts: Sequence[str], expect: str | None) -> TaskDetail:
    """Add open steps."""
    lines = [f"- [ ] {one_line(text, 'A step')}" for text in texts]
    return edit_body(context, task, lambda body: append_steps(body, lines), expect, *lines)


def append_steps(body: Body, lines: Sequence[str]) -> None:
    """Put checkbox lines under `Steps`, or after the checkboxes that the note has elsewhere."""
    if body.span("Steps") is None and (items := body.items()):
        body.insert(max(body.block(item).stop for item in items), lines)
    else:
        body.append("Steps", lines)


def state_named(text: str) -> State:
    """Read a checkbox's state, also under a task's name for it. Raises InvalidInput."""
    if state := _FROM_STATUS.get(value_form("status", text)):
        return state
    if text in tuple(State):
        return State(text)
    raise InvalidInput("That is not a state.", f"The states are: {', '.join(State)}.")


def update_step(
    context: Context, task: str, step: str | int, state: str | None, text: str | None, expect: str | None
) -> TaskDetail:
    """Change a step's state, its text, or both."""
    new_text = None if text is None else one_line(text, "A step")
    new_state = state_named(state) if state else None
    if not (state or new_text):
        raise InvalidInput("Give the step a new text or a state.", f"The states are: {', '.join(State)}.")
    with writing(context, new_text, set_up=False):
        record = _task_record(context, task)

        def change(body: Body) -> None:
            body.change_item(find_item_to_change(body, record.body(SECTIONS), step), new_state, new_text)

        return edit_body(context, task, change, expect)


def edit_body(
    context: Context, task: str, change: Callable[[Body], object], expect: str | None, *texts: str | None
) -> TaskDetail:
    """Apply a change, which brings in `texts`, to a task's body as it is at the moment of writing."""
    with writing(context, *texts, set_up=False):
        record = _task_record(context, task)
        edit_record(context, record, expect, change=change, known=SECTIONS)
        return context.read(lambda store: task_detail(store, context.settings, record.note.path), before_write=True)


def _task_record(context: Context, task: str) -> Record:
    return context.read(lambda store: store.desk.find(task, NoteType.TASK), before_write=True)
