"""The sections of a briefing. All come from Continuum's own notes, never from the rest of the vault."""

from collections.abc import Iterator

from vaultkeeper.briefing.layout import Section
from vaultkeeper.briefing.memory_lines import LINE_BYTES
from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.records import Record, belongs
from vaultkeeper.system import git
from vaultkeeper.vault.body import Item
from vaultkeeper.vault.text import caseless, clipped
from vaultkeeper.work.board import CLOSED, Board, Card, ordered
from vaultkeeper.work.checklist import Checklist
from vaultkeeper.work.claim_views import age, read_claims
from vaultkeeper.work.handoffs import Handoff
from vaultkeeper.work.messages import as_message, unread_messages
from vaultkeeper.work.task_views import TaskDetail

_TITLE_BYTES = 120


def handoff_sections(record: Record, handoff: Handoff, later: Record | None, place: Place) -> list[Section]:
    """Return the handoff, and what has been committed since."""
    here = belongs(handoff.project, place.project)
    facts = [
        handoff.id,
        f"by {handoff.agent}" if handoff.agent else "",
        age(record),
        "automatic" if handoff.automatic else "",
    ]
    facts += [f"branch {handoff.branch}" if handoff.branch else "", "" if here else f"in the project {handoff.project}"]
    facts += ["another workspace" if here and handoff.workspace not in (None, place.workspace) else ""]
    essential = [f"Task: {clipped(handoff.task, LINE_BYTES)}"]
    essential += [f"Next step: {_indented(handoff.next_step)}"] if handoff.next_step else []
    essential += (
        [f"A later session left no handoff; what it changed is in {later.note.id}, {age(later)}."] if later else []
    )
    rest = [f"> {clipped(line, 2 * LINE_BYTES)}" for line in handoff.notes.splitlines() if line.strip()]
    rest += [f"Uncommitted then: {clipped(', '.join(handoff.files), LINE_BYTES)}"] if handoff.files else []
    commits = git.commits_since(place.checkout, handoff.commit) if here and handoff.commit else []
    return [
        Section(
            f"## Handoff ({clipped(', '.join(filter(None, facts)), LINE_BYTES)})",
            "handoff line",
            rest,
            len(rest),
            essential,
        ),
        Section("## Committed since", "commit", (f"- {clipped(line, _TITLE_BYTES)}" for line in commits), len(commits)),
    ]


def checklist_section(checklist: Checklist) -> Section:
    """Return the unfinished items with their numbers. Finished ones are only counted."""
    items = [_item_line(item) for item in checklist.items if not item.state.finished]
    heading = f"## Checklist{f': {clipped(checklist.topic, LINE_BYTES)}' if checklist.topic else ''} ({checklist.id})"
    essential = items or (["Nothing is open."] if checklist.topic or checklist.items else [])
    return Section(heading, "finished item", (), len(checklist.items) - len(items), essential)


def focus_section(task: TaskDetail) -> Section:
    """Return one task in full: what it is for comes whole, and the rest as there is room."""
    essential = [f"{clipped(task.title, LINE_BYTES)} [{task.status}, P{task.priority}]"]
    essential += [f"Blocked by: {', '.join(task.blockers)}"] if task.blockers else []
    essential += [f"Intent: {_indented(task.intent)}"] if task.intent else []
    essential += [_item_line(step) for step in task.steps if not step.state.finished]
    texts = (("Description", task.description), ("Plan", task.plan), ("Notes", task.notes), ("Outcome", task.outcome))
    rest = [
        f"{'' if number else f'{name}:'} {clipped(line, 2 * LINE_BYTES)}"
        for name, text in texts
        for number, line in enumerate(filter(str.strip, text.splitlines()))
    ]
    return Section(f"## Task {task.id}", "task line", rest, len(rest), essential)


def my_tasks(board: Board, agent: str, project: str | None) -> list[Card]:
    """Return the unfinished tasks that are assigned to an agent, those in hand first."""
    cards = (card for card in board.cards.values() if card.assignee and card.status not in CLOSED)
    mine = ordered((card for card in cards if caseless(card.assignee or "") == caseless(agent)), project)
    return sorted(mine, key=lambda card: card.status != "in_progress")


def task_sections(board: Board, mine: list[Card], project: str | None) -> list[Section]:
    """Return the caller's tasks, and those that anyone could start."""

    def lines(cards: list[Card]) -> Iterator[str]:
        for card in cards:
            marks = [
                f"P{card.priority}",
                "" if card.status == "open" else card.status,
                "" if belongs(card.project, project) else card.project,
            ]
            marks += [f"blocked by {blockers[0].id}" for blockers in [board.blockers(card)] if blockers]
            yield f"- {card.id} {clipped(card.title, _TITLE_BYTES)} ({', '.join(filter(None, marks))})"

    ready = [card for card in board.ready(project) if not card.assignee]
    return [
        Section("## My tasks", "assigned task", lines(mine), len(mine)),
        Section("## Ready to start", "ready task", lines(ready), len(ready)),
    ]


def claim_sections(snapshot: Snapshot, settings: Settings, place: Place) -> list[Section]:
    """Return the paths that others hold, then the caller's own."""
    active = [claim for claim, _ in reversed(read_claims(snapshot, settings, place)) if claim.active]
    active.sort(key=lambda claim: not belongs(claim.project, place.project))
    sections = []
    for mine, heading, noun in (
        (False, "## Claimed by others: do not edit", "claim"),
        (True, "## My claims", "own claim"),
    ):
        lines = [
            f"- {claim.id} {clipped(', '.join(claim.paths), LINE_BYTES)} "
            f"({clipped(f'{claim.agent}: {claim.purpose}', _TITLE_BYTES)})"
            for claim in active
            if claim.mine == mine
        ]
        sections.append(Section(heading, noun, lines, len(lines)))
    return sections


def message_section(snapshot: Snapshot, settings: Settings) -> Section:
    """Return the unread messages. A briefing does not mark them as read."""
    unread = unread_messages(snapshot, settings)
    messages = (as_message(record, read=False) for record in unread)
    lines = (
        f"- {each.id} from {clipped(each.author or 'someone', 60)}: {clipped(each.text, LINE_BYTES)}"
        for each in messages
    )
    return Section("## Unread messages", "message", lines, len(unread))


def conflict_section(snapshots: list[Snapshot]) -> Section:
    """Return the notes on which two machines disagree."""
    found = (each for snapshot in snapshots for each in snapshot.conflicts)
    lines = [f"- {each.id} {clipped(f'{each.title}: {each.cause}', LINE_BYTES)}" for each in found]
    return Section("## Sync conflicts: tell the user", "conflict", lines, len(lines))


def _item_line(item: Item) -> str:
    return f"{item.number}. [{item.state.mark}] {item.text}{item.details and f' ({clipped(item.details, LINE_BYTES)})'}"


def _indented(text: str) -> str:
    """Keep a text's lines, but so that none can pass for a heading of the briefing."""
    return text.replace("\n", "\n    ")
