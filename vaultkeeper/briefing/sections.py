"""The sections of a briefing. All come from Continuum's own notes, never from the rest of the vault."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from vaultkeeper.briefing.layout import Section
from vaultkeeper.briefing.memory_lines import LINE_BYTES
from vaultkeeper.briefing.message_lines import message_line
from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.tasks import Card
from vaultkeeper.system import git
from vaultkeeper.vault import quoting
from vaultkeeper.vault.body import Item
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.secrets import masked
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.board import CLOSED, Board, ordered
from vaultkeeper.work.checklist import Checklist
from vaultkeeper.work.claim_views import Claim, age, read_active_claims
from vaultkeeper.work.handoffs import Handoff
from vaultkeeper.work.messages import unread_messages

if TYPE_CHECKING:
    from vaultkeeper.work.task_views import TaskDetail

_TITLE_BYTES = 120
_MARK_BYTES = 80


def handoff_sections(record: Record, handoff: Handoff, later: Record | None, place: Place) -> list[Section]:
    """Return the handoff, and what has been committed since."""
    essential = [f"Task: {quoting.short_line(handoff.task, LINE_BYTES)}"]
    if handoff.next_step:
        essential.append(f"Next step: {quoting.continued(handoff.next_step)}")
    if later:
        essential.append(f"A later session left no handoff; what it changed is in {later.note.id}, {age(later)}.")
    rest = [quoting.QUOTE + line for line in _short_lines(handoff.notes)]
    if handoff.files:
        rest.append(f"Uncommitted then: {_path_list(handoff.files)}")
    commits = []
    if handoff.commit and belongs(handoff.project, place.project):
        commits = git.commits_since(place.checkout, handoff.commit)
    commit_lines = (f"- {quoting.short_line(masked(commit), _TITLE_BYTES)}" for commit in commits)
    return [
        Section(_handoff_heading(record, handoff, place), "handoff line", rest, len(rest), essential),
        Section("## Committed since", "commit", commit_lines, len(commits)),
    ]


def _handoff_heading(record: Record, handoff: Handoff, place: Place) -> str:
    facts = [handoff.id]
    if handoff.agent:
        facts.append(f"by {_short_mark(handoff.agent)}")
    facts.append(age(record))
    if handoff.automatic:
        facts.append("automatic")
    if handoff.branch:
        facts.append(f"branch {_short_mark(masked(handoff.branch))}")
    if not belongs(handoff.project, place.project):
        facts.append(f"in the project {_short_mark(handoff.project)}")
    elif handoff.workspace not in (None, place.workspace):
        facts.append("another workspace")
    return f"## Handoff ({', '.join(filter(None, facts))})"


def checklist_section(checklist: Checklist) -> Section:
    """Return the unfinished items with their numbers. Finished ones are only counted."""
    heading = "## Checklist"
    if checklist.topic:
        heading += f": {_short_title(checklist.topic, LINE_BYTES)}"
    lines = [_item_line(item) for item in checklist.items if not item.state.finished]
    finished = len(checklist.items) - len(lines)
    if not lines and (checklist.topic or checklist.items):
        lines = ["Nothing is open."]
    return Section(f"{heading} ({checklist.id})", "finished item", (), finished, lines)


def focus_section(task: "TaskDetail") -> Section:
    """Return one task in full: what it is for comes whole, and the rest as there is room."""
    title = quoting.line_start(_short_title(task.title, LINE_BYTES))
    essential = [f"{title} [{_short_mark(task.status)}, P{task.priority}]"]
    if task.blockers:
        essential.append(f"Blocked by: {', '.join(task.blockers)}")
    if task.intent:
        essential.append(f"Intent: {quoting.continued(task.intent)}")
    essential += [_item_line(step) for step in task.steps if not step.state.finished]
    texts = {"Description": task.description, "Plan": task.plan, "Notes": task.notes, "Outcome": task.outcome}
    rest = []
    for name, text in texts.items():
        if lines := _short_lines(text):
            rest.append(f"{name}: {lines[0]}")
            rest += [quoting.QUOTE + line for line in lines[1:]]
    return Section(f"## Task {task.id}", "task line", rest, len(rest), essential)


def my_tasks(board: Board, agent: str, project: str | None) -> list[Card]:
    """Return the unfinished tasks that are assigned to an agent, those in hand first."""
    cards = (card for card in board.cards.values() if card.assignee and card.status not in CLOSED)
    mine = ordered((card for card in cards if caseless(card.assignee or "") == caseless(agent)), project)
    return sorted(mine, key=lambda card: card.status != "in_progress")


def task_sections(board: Board, mine: list[Card], project: str | None) -> list[Section]:
    """Return the caller's tasks, and those that anyone could start."""
    ready = [card for card in board.ready(project) if not card.assignee]
    my_lines = (_task_line(board, card, project) for card in mine)
    ready_lines = (_task_line(board, card, project) for card in ready)
    return [
        Section("## My tasks", "assigned task", my_lines, len(mine)),
        Section("## Ready to start", "ready task", ready_lines, len(ready)),
    ]


def _task_line(board: Board, card: Card, project: str | None) -> str:
    marks = [f"P{card.priority}"]
    if card.status != "open":
        marks.append(_short_mark(card.status))
    if not belongs(card.project, project):
        marks.append(f"in the project {_short_mark(card.project)}")
    if blockers := board.blockers(card):
        marks.append(f"blocked by {blockers[0].id}")
    return f"- {card.id} {_short_title(card.title, _TITLE_BYTES)} ({', '.join(marks)})"


def claim_sections(store: Store, settings: Settings, place: Place) -> list[Section]:
    """Return the paths that others hold, then the caller's own."""
    active = [claim for claim, _ in reversed(read_active_claims(store, settings))]
    active.sort(key=lambda claim: not belongs(claim.project, place.project))
    others = [_claim_line(claim) for claim in active if not claim.mine]
    mine = [_claim_line(claim) for claim in active if claim.mine]
    return [
        Section("## Claimed by others: do not edit", "claim", others, len(others)),
        Section("## My claims", "own claim", mine, len(mine)),
    ]


def _claim_line(claim: Claim) -> str:
    holder = _short_mark(claim.agent or "someone")
    return f"- {claim.id} {_path_list(claim.paths)} ({holder}: {_short_title(claim.purpose, _TITLE_BYTES)})"


def message_section(store: Store, settings: Settings) -> Section:
    """Return the unread messages. A briefing does not mark them as read."""
    unread = unread_messages(store, settings)
    lines = (message_line(record, settings, store.place.project, LINE_BYTES) for record in unread)
    return Section("## Unread messages", "message", lines, len(unread))


def conflict_section(store: Store) -> Section:
    """Return the notes on which two machines disagree."""
    lines = [f"- {each.id} {quoting.short_line(f'{each.title}: {each.cause}', LINE_BYTES)}" for each in store.conflicts]
    return Section("## Sync conflicts: tell the user", "conflict", lines, len(lines))


def _item_line(item: Item) -> str:
    line = f"{item.number}. [{item.state.mark}] {quoting.one_line(item.text)}"
    if item.details:
        line += f" ({quoting.short_line(item.details, LINE_BYTES)})"
    return line


def _short_lines(text: str) -> list[str]:
    return [quoting.short_line(line, 2 * LINE_BYTES) for line in text.splitlines() if line.strip()]


def _short_title(text: str, size: int) -> str:
    return quoting.title(quoting.short_line(text, size))


def _short_mark(text: str | None) -> str:
    return quoting.mark(quoting.short_line(text or "", _MARK_BYTES))


def _path_list(paths: Iterable[str]) -> str:
    return quoting.short_line(", ".join(map(quoting.mark, paths)), LINE_BYTES)
