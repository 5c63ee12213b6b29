"""What a caller can set on a task, and turning that into properties without breaking a rule of the board."""

from collections.abc import Sequence
from itertools import product
from typing import TypedDict, TypeVar

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import Blocked, Cycle, InvalidInput
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.tasks import Card
from vaultkeeper.store.writing import link_to
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.masks import A_HIDDEN_TASK, is_blocker_mask
from vaultkeeper.vault.properties import link_name, typed_tags
from vaultkeeper.vault.splice import NewValue
from vaultkeeper.vault.tags import spellings
from vaultkeeper.vault.task_header import priority_of
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.board import CLOSED, Board, TaskStatus
from vaultkeeper.work.step_edits import StepEdit
from vaultkeeper.work.task_lists import status_of
from vaultkeeper.work.templates import template_for

_Value = TypeVar("_Value")
_NEEDS_NO_BLOCKER = (TaskStatus.IN_PROGRESS, TaskStatus.REVIEW, TaskStatus.COMPLETED)


class TaskFields(TypedDict, total=False):
    """What can be set on a task. None leaves a field alone and "" clears it; lists are added to.

    An `assignee` is a person, an agent of the caller's user, or a teammate's, such as `bob's codex`.
    Among `steps`, a text is a new open step.
    """

    kind: str | None
    status: str | None
    priority: int | str | None
    assignee: str | None
    parent: str | None
    blocked_by: Sequence[str]
    unblock: Sequence[str]
    tags: Sequence[str]
    untag: Sequence[str]
    description: str | None
    intent: str | None
    plan: str | None
    outcome: str | None
    steps: Sequence[str | StepEdit]


def step_edits_in(fields: TaskFields) -> list[StepEdit]:
    """Return what the fields ask of the steps."""
    edits = []
    for step in _listed(fields.get("steps", ())):
        if isinstance(step, str):
            edits.append(StepEdit(text=step))
        else:
            edits.append(step)
    return edits


def texts_in_fields(fields: TaskFields) -> list[str]:
    """Return the texts that the fields would bring into a note."""
    values = [*fields.values(), *_listed(fields.get("tags", ()))]
    values += [step.text for step in step_edits_in(fields)]
    return [value for value in values if isinstance(value, str)]


def property_changes(
    store: Store, task: Record | None, fields: TaskFields, tags: list[str], user: str
) -> dict[str, NewValue]:
    """Return the properties to write to a task, or with None to a new one, whose tags so far are `tags`.

    `user` is the one who makes the change.
    Raises InvalidInput, NotFound, Ambiguous, Cycle and Blocked.
    """
    if unknown := fields.keys() - TaskFields.__annotations__.keys():
        raise TypeError(f"Unknown task field: {', '.join(sorted(unknown))}")
    board = Board(store)
    card = board.cards[task.indexed.doc] if task else None
    changes = _plain_changes(store, fields)
    if (assignee := fields.get("assignee")) is not None:
        changes |= board.assigning(card, assignee, user)
    if (parent := fields.get("parent")) is not None:
        changes["parent"] = _link(board, parent) if parent else None
    links = _blocking_links(board, card, fields)
    if fields.get("blocked_by") or fields.get("unblock"):
        changes["blocked_by"] = links
    _check_relations(board, card, parent, links)
    if fields.get("tags") or fields.get("untag"):
        changes["tags"] = _changed_tags(tags, fields)
    if status := fields.get("status"):
        changes["status"] = _allowed_status(status, board, card, links).value
    return changes


def refuse_if_blocked(board: Board, card: Card | None, links: list[str]) -> None:
    """Raise Blocked if any of a task's blocking links leads to an open task."""
    if blockers := [other for other in board.resolve_all(links, card) if other.status not in CLOSED]:
        named = "; ".join(f'{other.id} "{other.title}" ({other.status})' for other in blockers[:5])
        command = f"continuum task update TASK --unblock {blockers[0].id}"
        unblock = Argument("unblock", blockers[0].id, command=command, is_for_other_command=True)
        raise Blocked(f"The task is blocked by {named}.", Advice("Finish that first, or use ", unblock, "."))
    if board.has_teammates_blocker(links, card):
        command = f'continuum task update TASK --unblock "{A_HIDDEN_TASK}"'
        unblock = Argument("unblock", A_HIDDEN_TASK, command=command, is_for_other_command=True)
        remedy = Advice("It is a teammate's. Wait until they have closed it and synced, or use ", unblock, ".")
        raise Blocked(f"The task is blocked by {A_HIDDEN_TASK}.", remedy)
    if board.has_hidden_blocker(links, card):
        raise Blocked(f"The task is blocked by {A_HIDDEN_TASK}.", "Only the user can see that one, and close it.")


def _plain_changes(store: Store, fields: TaskFields) -> dict[str, NewValue]:
    """Return the changes that do not depend on other tasks."""
    changes: dict[str, NewValue] = {}
    if kind := fields.get("kind"):
        changes["kind"] = template_for(store, kind).kind
    if (priority := fields.get("priority")) is not None:
        number = priority_of(str(priority))
        if number is None:
            raise InvalidInput(f"{priority!r} is not a priority.", "Use 0 (first) to 4, or high, medium or low.")
        changes["priority"] = number
    return changes


def _allowed_status(text: str, board: Board, card: Card | None, links: list[str]) -> TaskStatus:
    status = status_of(text)
    is_change = card is None or card.status != status
    if is_change and status in _NEEDS_NO_BLOCKER:
        refuse_if_blocked(board, card, links)
    return status


def _changed_tags(tags: list[str], fields: TaskFields) -> list[str]:
    dropped = {form for tag in _tags(fields.get("untag", ())) for form in spellings(tag)}
    merged = {caseless(tag): tag for tag in (*tags, *_tags(fields.get("tags", ())))}
    return [tag for form, tag in merged.items() if form not in dropped]


def _blocking_links(board: Board, card: Card | None, fields: TaskFields) -> list[str]:
    """Return the links that `blocked_by` is to have."""
    links = card.blocked_by if card else []
    for reference in _listed(fields.get("unblock", ())):
        links = _without(board, card, links, reference)
    for reference in _listed(fields.get("blocked_by", ())):
        link = _link(board, reference)
        if board.resolve(link, card) not in board.resolve_all(links, card):
            links.append(link)
    return links


def _without(board: Board, card: Card | None, links: list[str], reference: str) -> list[str]:
    # A link that leads nowhere can be named only by its own text.
    name = caseless(link_name(reference))
    dangling = [link for link in links if name in _names_in(link) and not board.resolve(link, card)]
    if dangling:
        return [link for link in links if link not in dangling]
    blocker = board.find(reference)
    return [link for link in links if board.resolve(link, card) is not blocker]


def _names_in(link: str) -> set[str]:
    """Return the name and the id in a link, as they are compared."""
    names = {caseless(link_name(link)), caseless(read_target(link).text)}
    if is_blocker_mask(link):
        names.add(A_HIDDEN_TASK)
    return names


def _check_relations(board: Board, card: Card | None, new_parent: str | None, links: list[str]) -> None:
    """Raise Cycle if the new parent or a new blocker would make one. A cycle made by hand earlier is let be."""
    parent = None
    if new_parent:
        parent = board.find(new_parent)
    elif card and new_parent is None:
        parent = board.parent(card)
    if card and not new_parent:
        links = [link for link in links if link not in card.blocked_by]
    awaited = board.resolve_all(links, card)
    if card and new_parent:
        awaited += board.children.get(card.doc, [])
    if card and parent is card:
        awaited.append(card)
    _refuse_cycle(board, card, parent, awaited)


def _refuse_cycle(board: Board, card: Card | None, parent: Card | None, awaited: list[Card]) -> None:
    """Raise Cycle if any of those that the task is to wait for waits for the task or for its parent."""

    def onward(other: Card) -> list[Card]:
        return board.prerequisites(other) + [child for child in board.children.get(other.doc, ()) if child is not card]

    for start, goal in product(awaited, filter(None, (card, parent))):
        if chain := board.path_between(start, goal, onward):
            names = ["the task", *(each.id for each in chain)]
            if goal is not card:
                names.append("the task")
            raise Cycle(
                f"That would make a cycle: {' waits for '.join(names)}.",
                "A parent waits for its subtasks. Remove a link first.",
            )


def _link(board: Board, reference: str) -> str:
    return link_to(board.record(board.find(reference)).note)


def _listed(values: Sequence[_Value]) -> Sequence[_Value | str]:
    return [values] if isinstance(values, str) else values


def _tags(given: Sequence[str]) -> list[str]:
    return [tag for text in _listed(given) for tag in typed_tags(text)]
