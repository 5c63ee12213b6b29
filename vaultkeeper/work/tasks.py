"""Making, changing, taking and deleting tasks. Each rule is checked and acted on under the write lock."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from vaultkeeper.environments.actor import Actor
from vaultkeeper.errors import Blocked, BrokenHeader, OnlyForPeople
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.tasks import Card, paths_with_broken_headers
from vaultkeeper.store.writing import create_record, edit_record, one_line, writing
from vaultkeeper.vault import limits
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.properties import key_form
from vaultkeeper.vault.splice import NewValue, tags_in, typed_value
from vaultkeeper.vault.tags import report_respelt
from vaultkeeper.vault.task_header import DEFAULT_PRIORITY
from vaultkeeper.work.board import CLOSED, Board, TaskStatus
from vaultkeeper.work.claims import claims_tied_to, release_records, untie_from_task
from vaultkeeper.work.step_edits import edit_steps
from vaultkeeper.work.task_fields import TaskFields, property_changes, step_edits_in, texts_in_fields
from vaultkeeper.work.task_views import SECTIONS, TaskDetail, description_section, task_detail
from vaultkeeper.work.templates import template_for


def create_task(
    context: Context, title: str, fields: TaskFields, more: Mapping[str, NewValue] | None = None
) -> TaskDetail:
    """Write a new task from its kind's template, with any `more` properties."""
    title = one_line(title, "A title", most=limits.TITLE_CHARACTERS)
    with writing(context, title, *texts_in_fields(fields)) as (vault, place):

        def plan(store: Store) -> tuple[dict[str, NewValue], str]:
            template = template_for(store, fields.get("kind") or "feature")
            inherited = {key_form(key): typed_value(key, value) for key, value in template.properties.items()}
            tags = inherited.pop("tags", None)
            first_tags = [str(tag) for tag in tags] if isinstance(tags, list) else []
            given = property_changes(store, None, fields, first_tags, context.settings.user)
            start: dict[str, NewValue] = {
                "status": TaskStatus.OPEN.value,
                "kind": template.kind,
                "priority": DEFAULT_PRIORITY,
                "project": place.project,
            }
            return {**start, **inherited, "tags": tags, **given, **(more or {})}, template.filled(title)

        properties, text = context.read(plan, before_write=True)
        body = Body(f"---\n{text}".encode(), 1, SECTIONS)
        _edit_body(body, None, fields)
        note = create_record(context, vault, NoteType.TASK, title, properties, body.to_bytes()[4:].decode())
        report_respelt(context.reporter, tags_in(properties), note.tags)
        _settle_ids(context, properties)
        return _detail(context, note)


def update_task(
    context: Context, task: str, fields: TaskFields, *, title: str | None = None, expect: str | None = None
) -> TaskDetail:
    """Change a task. Closing it releases its claims. Raises Blocked, Cycle and NoteChanged."""
    with writing(context, title, *texts_in_fields(fields), set_up=False):

        def plan(store: Store) -> tuple[Record, dict[str, NewValue]]:
            record = store.desk.find(task, NoteType.TASK)
            return record, property_changes(store, record, fields, record.own_tags, context.settings.user)

        record, changes = context.read(plan, before_write=True)
        if title is not None:
            changes["title"] = one_line(title, "A title", most=limits.TITLE_CHARACTERS)
        # Found first: a link by title may lead elsewhere once the task is closed or has another title.
        claims = []
        if changes.get("status") in CLOSED:
            claims = claims_tied_to(context, record)
        # Lists were worked out from the version just read, so they must not land on another.
        read_as = record.note.hash if changes.keys() & {"blocked_by", "tags"} else None
        note = edit_record(
            context,
            record,
            expect or read_as,
            changes,
            lambda body: _edit_body(body, record, fields, context.reporter),
            SECTIONS,
        )
        report_respelt(context.reporter, tags_in(changes), note.tags)
        _settle_ids(context, changes)
        detail = _detail(context, note)
        release_records(context, claims, f"The task was {detail.status}.")
        if record.note.status == TaskStatus.CANCELLED and detail.status not in CLOSED:
            _report_released_claims(context, record)
        return detail


def _report_released_claims(context: Context, task: Record) -> None:
    """Reopening a task takes no paths back, since someone else may have claimed them meanwhile."""
    for claim in claims_tied_to(context, task):
        if claim.first("reason") == f"The task was {TaskStatus.CANCELLED}.":
            context.reporter.warn(f"Its claim {claim.note.id} ended when it was cancelled. Claim the paths again.")


def take_next(context: Context, *, everywhere: bool) -> TaskDetail | None:
    """Start the top ready task that is not someone else's, or return None if there is none."""
    me = context.settings.acting

    def top(store: Store) -> str | None:
        broken = paths_with_broken_headers(store)
        board, caller = Board(store), Actor.calling(context.settings, store.place)
        for card in board.ready(None if everywhere else store.place.project):
            if not board.is_anothers(card, caller) and card.path not in broken:
                return card.path
        return None

    with writing(context, me, set_up=False):
        path = context.read(top, before_write=True)
        if path is None:
            return None
        return update_task(context, path, {"status": TaskStatus.IN_PROGRESS, "assignee": me})


def delete_task(context: Context, task: str, *, expect: str | None) -> TaskDetail:
    """Delete a task, release its claims and take it out of other tasks' links. `restore` can bring it back."""

    def plan(store: Store) -> tuple[TaskDetail, Record, list[tuple[Record, dict[str, NewValue]]]]:
        board = Board(store)
        gone = board.find(task)
        return task_detail(store, context.settings, gone.path), board.record(gone), _links_without(board, gone)

    with writing(context, set_up=False):
        detail, record, edits = context.read(plan, before_write=True)
        if record.first("branch") and record.first("base") and not record.first("merged"):
            raise Blocked(f"{detail.id} has a worktree.", f"First run `continuum worktree discard {detail.id}`.")
        # An edit that changes nothing, so that a stale `expect` is refused before any claim is released.
        context.writer.update(record.vault, record.note.path, bytes, expect=expect)
        untie_from_task(context, record)
        context.writer.delete(record.indexed.vault, record.note.path, expect=expect)
        for other, changes in edits:
            with suppress(OnlyForPeople):  # a step of a personal task keeps its link, and so stays personal
                edit_record(context, other, None, changes)
                context.reporter.warn(f"{other.note.id} no longer links to it.")
        return detail


def _links_without(board: Board, gone: Card) -> list[tuple[Record, dict[str, NewValue]]]:
    """Return each other task that links to one, with the changes that take those links out."""
    edits = []
    for card in board.cards.values():
        changes: dict[str, NewValue] = {}
        if board.parent(card) is gone:
            changes["parent"] = None
        if gone in board.prerequisites(card):
            changes["blocked_by"] = [link for link in card.blocked_by if board.resolve(link, card) is not gone]
        if changes and card is not gone:
            edits.append((board.record(card), changes))
    return edits


def _settle_ids(context: Context, changes: dict[str, NewValue]) -> None:
    """Write its id into each hand-made task that is now linked to, or a rename would break the link."""
    links = [changes.get("parent")]
    if isinstance(blocking := changes.get("blocked_by"), list):
        links += blocking
    for link in map(str, filter(None, links)):
        note_id = read_target(link).id
        if "|" not in link or not note_id:  # only a task with no id in its name is linked to with a label
            continue
        record = context.read(partial(Store.with_id, note_id=note_id), before_write=True)
        if record and record.note.type is NoteType.TASK:
            with suppress(BrokenHeader):
                edit_record(context, record, None, {"id": note_id})


def _edit_body(body: Body, task: Record | None, fields: TaskFields, reporter: Reporter | None = None) -> None:
    """Write the sections and steps of a task, or with None of a new one."""
    set_sections = partial(_set_sections, body, fields, reporter)
    if steps := step_edits_in(fields):
        shown = task.body(SECTIONS) if task else body
        edit_steps(body, shown, steps, set_sections)
    else:
        set_sections()


def _set_sections(body: Body, fields: TaskFields, reporter: Reporter | None) -> None:
    sections = {
        description_section(body): fields.get("description"),
        "Intent": fields.get("intent"),
        "Plan": fields.get("plan"),
        "Outcome": fields.get("outcome"),
    }
    for name, text in sections.items():
        if text is None:
            continue
        old = body.text(name)
        if name == "Outcome" and fields.get("status") and old not in text:
            text = f"{old}\n\n{text}"  # a closing summary adds to what has been written down on the way
        body.set_text(name, text)
        if reporter is not None and old not in body.text(name):
            section = (name or "description").lower()
            reporter.warn(f"The task's {section} was replaced; `continuum history` has the old one.")


def _detail(context: Context, note: Note) -> TaskDetail:
    return context.read(lambda store: task_detail(store, context.settings, note.path), before_write=True)
