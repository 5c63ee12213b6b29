"""How tasks, items, claims and handoffs are printed."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from vaultkeeper.cli.console import Console

if TYPE_CHECKING:
    from vaultkeeper.vault.body import Item
    from vaultkeeper.work.board import Task
    from vaultkeeper.work.claim_views import Claim
    from vaultkeeper.work.handoffs import Handoff


def task_line(console: Console, task: "Task") -> str:
    """Return a task on one line."""
    marks = [
        task.project,
        task.assignee and f"@{task.assignee}",
        task.blockers and f"blocked by {', '.join(task.blockers)}",
    ]
    said = " · ".join(mark for mark in marks if isinstance(mark, str))
    start = console.styled(f"{task.id}  P{task.priority}  {task.status:11}", "cyan")
    return f"{start}  {console.styled(' '.join(task.title.split()), 'bold')}  {console.styled(said, 'dim')}".rstrip()


def print_task(console: Console, task: "Task") -> None:
    """Print the task that a command has written."""
    console.result(task, lambda: [task_line(console, task)])


def item_lines(console: Console, items: Iterable["Item"]) -> Iterator[str]:
    """Yield numbered checkboxes."""
    for item in items:
        line = f"{item.number:>3}. {' ' * item.indent}[{item.state.mark}] {item.text}"
        yield console.styled(line, *["dim"] * item.state.finished)


def claim_lines(console: Console, claim: "Claim") -> Iterator[str]:
    """Yield a claim and its paths."""
    marks = [
        claim.status,
        f"{claim.agent}{' (you)' * claim.mine}",
        claim.task,
        claim.expires and f"until {claim.expires[:19]}",
        claim.reason,
    ]
    start = f"{console.styled(claim.id, 'cyan')}  {console.styled(claim.purpose, 'bold')}"
    yield f"{start}  {console.styled(' · '.join(filter(None, marks)), 'dim')}"
    yield from (f"  {console.styled(path)}" for path in claim.paths)
    yield from (f"  but not {console.styled(path)}" for path in claim.exceptions)


def print_claim(console: Console, claim: "Claim") -> None:
    """Print the claim that a command has written."""
    console.result(claim, lambda: claim_lines(console, claim))


def handoff_line(console: Console, handoff: "Handoff") -> str:
    """Return a handoff on one line."""
    when = (handoff.created or "")[:16].replace("T", " ")
    marks = [
        when,
        handoff.agent,
        handoff.project,
        handoff.branch,
        (handoff.commit or "")[:8],
        "automatic" * handoff.automatic,
    ]
    said = console.styled(" · ".join(filter(None, marks)), "dim")
    return f"{console.styled(handoff.id, 'cyan')}  {console.styled(handoff.title, 'bold')}  {said}"


def handoff_lines(console: Console, handoff: "Handoff") -> Iterator[str]:
    """Yield a whole handoff."""
    yield handoff_line(console, handoff)
    parts = {
        "Task": handoff.task,
        "Next step": handoff.next_step,
        "Notes": handoff.notes,
        "Changed files": ", ".join(handoff.files),
    }
    for name, text in parts.items():
        if text and text != handoff.title:
            yield f"{console.styled(f'{name}:', 'bold')} {console.styled(text)}"
