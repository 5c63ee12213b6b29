"""The sections of a briefing about work. All come from Continuum's own notes, never from the rest of the vault."""

from typing import TYPE_CHECKING

from vaultkeeper.briefing.layout import Section
from vaultkeeper.briefing.memory_lines import LINE_BYTES
from vaultkeeper.briefing.message_lines import message_line
from vaultkeeper.briefing.short_texts import path_list, short_lines, short_mark, short_title
from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.owners import other_user, owner_in
from vaultkeeper.environments.places import Place
from vaultkeeper.store.checklists import find_checklist
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.tasks import Card
from vaultkeeper.vault import quoting
from vaultkeeper.vault.body import Item, State
from vaultkeeper.vault.comments import without_comments
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.work.board import Board, ordered
from vaultkeeper.work.bylines import byline
from vaultkeeper.work.checklist import Checklist
from vaultkeeper.work.claim_views import Claim, read_active_claims
from vaultkeeper.work.dropped_items import recently_dropped
from vaultkeeper.work.messages import OLDER_UNREAD, command_for_older, count_older_unread, unread_messages

if TYPE_CHECKING:
    from vaultkeeper.work.task_views import TaskDetail

_MOST_DROPPED = 10
_SHORT_LIST = 20


def title_line(settings: Settings, place: Place) -> str:
    """Return a briefing's first line."""
    return "# " + quoting.short_line(f"{place.project or place.root.name}: briefing for {settings.acting}", 240)


def checklist_sections(store: Store, checklist: Checklist) -> list[Section]:
    """Return the unfinished items with their numbers, and those dropped lately. Done ones are only counted."""
    heading = "## Checklist"
    if checklist.topic:
        heading += f": {short_title(checklist.topic, LINE_BYTES)}"
    marks = [checklist.id]
    if record := find_checklist(store):
        marks.append(f"changed {quoting.day(record.indexed.modified)}")
    lines = _open_item_lines(checklist.items)
    if not lines and (checklist.topic or checklist.items):
        lines = ["Nothing is open."]
    dropped = recently_dropped(store, checklist.items)
    listed = [each.item for each in dropped]
    finished = sum(item.state.finished and item not in listed for item in checklist.items)
    dropped_lines = [f"- (by {quoting.day(by)}) {_short_item(item)}" for item, by in dropped[:_MOST_DROPPED]]
    heading += f" ({', '.join(marks)})"
    return [
        Section(heading, "finished item", (), finished, lines, unbounded=True, essential_noun="open item"),
        Section("## Dropped lately: decided against", "dropped item", dropped_lines, len(dropped)),
    ]


def focus_section(store: Store, settings: Settings, task: "TaskDetail") -> Section:
    """Return one task in full: what it is for comes whole, and the rest as there is room."""
    title = quoting.line_start(short_title(task.title, LINE_BYTES))
    essential = [f"{title} [{short_mark(task.status)}, P{task.priority}]"]
    if task.blockers:
        essential.append(f"Blocked by: {', '.join(task.blockers)}")
    if intent := without_comments(task.intent):
        essential.append(f"Intent: {quoting.continued(intent)}")
    essential += _open_item_lines(task.steps)
    texts = {"Description": task.description, "Plan": task.plan, "Notes": task.notes, "Outcome": task.outcome}
    rest = []
    for name, text in texts.items():
        if lines := short_lines(text):
            rest.append(f"{name}: {lines[0]}")
            rest += [quoting.QUOTE + line for line in lines[1:]]
    marks = _when_and_whose(store.desk.find(task.path, NoteType.TASK), settings)
    return Section(f"## Task {task.id} ({', '.join(marks)})", "task line", rest, len(rest), essential, unbounded=True)


def my_tasks(board: Board, caller: Actor, project: str | None) -> list[Card]:
    """Return the caller's unfinished tasks, those in hand first."""
    return sorted(ordered(board.assigned_to(caller), project), key=lambda card: card.status != "in_progress")


def task_sections(board: Board, mine: list[Card], settings: Settings, project: str | None) -> list[Section]:
    """Return the caller's tasks, and those that anyone could start."""
    ready = [card for card in board.ready(project) if not card.assignee]
    my_lines = (_task_line(board, card, settings, project) for card in mine)
    ready_lines = (_task_line(board, card, settings, project) for card in ready)
    return [
        Section("## My tasks", "assigned task", my_lines, len(mine)),
        Section("## Ready to start", "ready task", ready_lines, len(ready)),
    ]


def _task_line(board: Board, card: Card, settings: Settings, project: str | None) -> str:
    marks = [f"P{card.priority}"]
    if card.status != "open":
        marks.append(short_mark(card.status))
    marks += _when_and_whose(board.record(card), settings)
    if not belongs(card.project, project):
        marks.append(f"in the project {short_mark(card.project)}")
    if blockers := board.blocker_names(card):
        marks.append(f"blocked by {blockers[0]}")
    return f"- {card.id} {short_title(card.title)} ({', '.join(marks)})"


def _when_and_whose(record: Record, settings: Settings) -> list[str]:
    marks = [quoting.day(record.when)]
    if teammate := other_user(owner_in(record.properties), settings):
        marks.append(f"by {short_mark(teammate)}")
    return marks


def claim_sections(store: Store, settings: Settings, place: Place) -> list[Section]:
    """Return the paths that others hold, then the caller's own."""
    project = place.project
    active = read_active_claims(store, settings)[::-1]
    active.sort(key=lambda found: not belongs(found[0].project, project))
    others = [_claim_line(claim, record, settings, project) for claim, record in active if not claim.mine]
    mine = [_claim_line(claim, record, settings, project) for claim, record in active if claim.mine]
    return [
        Section("## Claimed by others: do not edit", "claim", others, len(others), urgent=True),
        Section("## My claims", "own claim", mine, len(mine)),
    ]


def _claim_line(claim: Claim, record: Record, settings: Settings, project: str | None) -> str:
    marks = [quoting.day(record.when)]
    if not belongs(claim.project, project):
        marks.append(f"in the project {short_mark(claim.project)}")
    marks.append(byline(claim.agent, claim.user, settings))
    return f"- {claim.id} {path_list(claim.paths)} ({', '.join(marks)}: {short_title(claim.purpose)})"


def message_sections(store: Store, settings: Settings) -> list[Section]:
    """Return the unread messages. Older ones are only counted. A briefing does not mark them as read."""
    unread = unread_messages(store, settings)
    lines = (message_line(record, settings, store.place.project, LINE_BYTES) for record in unread)
    return [
        Section("## Unread messages", "message", lines, len(unread), urgent=True),
        Section("", OLDER_UNREAD, (), count_older_unread(store, settings), listed_by=command_for_older(settings)),
    ]


def conflict_section(store: Store) -> Section:
    """Return the notes on which two machines disagree."""
    lines = []
    for conflict in store.conflicts:
        line = f"- {conflict.id}"
        if record := store.with_id(conflict.id):
            line += f" ({quoting.day(record.when)})"
        lines.append(
            f"{line} {quoting.short_line(f'{without_comments(conflict.title)}: {conflict.cause}', LINE_BYTES)}"
        )
    return Section("## Sync conflicts: tell the user", "conflict", lines, len(lines), urgent=True)


def _open_item_lines(items: list[Item]) -> list[str]:
    """A long list may be cut, so there the started items come first."""
    unfinished = [item for item in items if not item.state.finished]
    if len(unfinished) > _SHORT_LIST:
        unfinished.sort(key=lambda item: item.state is not State.STARTED)
    return [_item_line(item) for item in unfinished]


def _item_line(item: Item) -> str:
    return f"{item.number}. [{item.state.mark}] {quoting.one_line(without_comments(item.text))}{_details(item)}"


def _short_item(item: Item) -> str:
    return f"{quoting.short_line(item.text, LINE_BYTES)}{_details(item)}"


def _details(item: Item) -> str:
    if details := without_comments(item.details):
        return f" ({quoting.short_line(details, LINE_BYTES)})"
    return ""
