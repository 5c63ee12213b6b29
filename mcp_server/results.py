"""Tool results as compact Markdown."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from vaultkeeper.vault.note import Note

if TYPE_CHECKING:
    from vaultkeeper.search.hits import Hit
    from vaultkeeper.search.showing import ShownNote
    from vaultkeeper.vault.body import Item
    from vaultkeeper.work.board import Task
    from vaultkeeper.work.checklist import Checklist
    from vaultkeeper.work.claim_views import Claim
    from vaultkeeper.work.handoffs import Handoff
    from vaultkeeper.work.messages import Message
    from vaultkeeper.work.task_views import TaskDetail

TOKENS = 2000
_LINE_BYTES = 1000
_MOST_PROPERTY_BYTES = 2000


def describe(note: Note, line: int | None = None) -> str:
    """Return a note's title and id, and where it is."""
    marks = " · ".join(filter(None, [note.id, *note.marks()]))
    return f"## {' '.join(note.title.split())} ({marks})\n{note.path}{f':{line}' if line else ''}"


def hits_text(hits: "list[Hit]") -> str:
    """Return each hit with its passage quoted, so that a note's own headings cannot pass for another hit."""
    blocks = [
        "\n> ".join([describe(hit, hit.line) + f"\nStale: {hit.stale_reason}." * hit.stale, *hit.snippet.splitlines()])
        for hit in hits
    ]
    return "\n\n".join(blocks) or "No notes match within these filters and this budget."


def note_text(note: "ShownNote", offset: int, tokens: int) -> str:
    """Return a note's body from character `offset`, within a budget, saying how to get the rest."""
    if offset and offset >= len(note.body):
        return f"{describe(note)}\n\n[The note ends at offset {len(note.body)}.]"
    properties = [] if offset else note.property_lines()
    listed = _cut("\n".join(properties), min(_MOST_PROPERTY_BYTES, tokens))
    head = "\n".join(filter(None, [describe(note, note.line if note.section else None), listed]))
    body = _cut(note.body[offset:], max(200, 4 * tokens - len(head.encode())))
    end = offset + len(body)
    rest = f"\n\n[{len(note.body) - end:,} more characters: call show again with offset={end}, or name a #Heading]"
    return f"{head}\n\n{body.rstrip()}{rest if end < len(note.body) else ''}"


MESSAGES_AT_ONCE = 7
"""So many lines always fit, and a message that is marked as read must have been shown."""


def _cut(text: str, size: int) -> str:
    """Return at most `size` bytes of a text, ending with a whole line where that loses little."""
    kept = text[:size].encode()[:size].decode(errors="ignore")
    line_end = kept.rfind("\n") + 1
    return kept[:line_end] if kept != text and line_end > len(kept) // 2 else kept


def bounded(lines: Sequence[str], otherwise: str) -> str:
    """Return as many lines as fit the budget, and how many do not."""
    longest = max(_LINE_BYTES, (4 * TOKENS - 200) // max(len(lines), 1))
    shortened = [(kept := _cut(line, longest)) + " [cut short]" * (kept != line) for line in lines[:1000]]
    fitting = sum(size <= 4 * TOKENS - 60 for size in accumulate(len(line.encode()) + 1 for line in shortened))
    more = [f"[{len(lines) - fitting:,} more left out; narrow the request]"] if lines[fitting:] else []
    return "\n".join([*shortened[:fitting], *more]) or otherwise


def task_line(task: "Task") -> str:
    """Return a task on one line."""
    marks = [
        task.status,
        f"P{task.priority}",
        task.assignee,
        f"blocked by {' '.join(task.blockers)}" if task.blockers else "",
    ]
    return f"- {task.id} {task.title} ({', '.join(filter(None, marks))})"


def task_text(task: "TaskDetail") -> str:
    """Return a task with its body."""
    related = [
        f"{name}: {' '.join(ids)}"
        for name, ids in (("Parent", [task.parent or ""]), ("Subtasks", task.children))
        if any(ids)
    ]
    return bounded([task_line(task), *related, *task.body.splitlines()], "")


def items_text(items: "Sequence[Item]") -> str:
    """Return numbered checkboxes."""
    return bounded([f"{item.number}. [{item.state.mark}] {item.text}" for item in items], "No items.")


def checklist_text(checklist: "Checklist") -> str:
    """Return the topic and the items."""
    return "\n".join(
        filter(None, [checklist.topic and f"Topic: {_cut(checklist.topic, 200)}", items_text(checklist.items)])
    )


def claim_line(claim: "Claim") -> str:
    """Return a claim on one line."""
    holder = "yours" if claim.mine else claim.agent
    return _cut(f"- {claim.id} {claim.status} ({holder}): {claim.purpose}: {', '.join(claim.paths)}", _LINE_BYTES)


def handoff_line(handoff: "Handoff") -> str:
    """Return a handoff on one line."""
    marks = ", ".join(
        filter(None, [handoff.agent, handoff.branch, (handoff.created or "")[:16], "automatic" * handoff.automatic])
    )
    return _cut(f"- {handoff.id} {handoff.title} ({marks}). Next: {' '.join(handoff.next_step.split())}", _LINE_BYTES)


def message_line(message: "Message") -> str:
    """Return a message on one line."""
    return f"- {message.id} from {message.author or 'someone'}: {' '.join(message.text.split())}"
