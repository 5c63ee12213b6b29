"""The tools of the desk. Reading and writing are separate tools, so that each has honest annotations."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from mcp_server import results
from mcp_server.server import ADDS, CHANGES, READS, Server
from vaultkeeper.api import Continuum
from vaultkeeper.errors import InvalidInput

_NONE: list[str] = []
TaskName = Annotated[str, Field(description="Id or title")]
Confirm = Annotated[bool, Field(description="Take it only if the git remote accepts")]


def add_work_tools(server: Server) -> None:
    """Add the briefing, tasks, claims, the checklist, handoffs and messages."""
    run = server.calls.run
    task_line = partial(results.task_line, settings=server.calls.settings)
    task_text = partial(results.task_text, settings=server.calls.settings)
    claim_line = partial(results.claim_line, settings=server.calls.settings)
    handoff_line = partial(results.handoff_line, settings=server.calls.settings)
    message_line = partial(results.message_line, settings=server.calls.settings)

    @server.offers(READS)
    async def summary(mode: Literal["compact", "normal", "deep", "checklist"] = "normal", query: str = "") -> str:
        """The briefing: handoff, checklist, tasks, claims, unread messages, and knowledge (about query, if given)."""
        return await run(lambda memory: memory.summary(mode, query=query or None).text)

    @server.offers(READS)
    async def tasks(
        view: Literal["ready", "all", "tree", "mermaid"] = "ready", task: TaskName = "", status: str = ""
    ) -> str:
        """List tasks or draw their graph. With task: that one in full, or its graph."""

        def work(memory: Continuum) -> str:
            if view in ("tree", "mermaid"):
                return results.bounded(memory.tasks.graph(task or None, format=view).text.splitlines(), "No tasks.")
            if task:
                return task_text(memory.tasks.get(task))
            found = memory.tasks.list(ready=view == "ready" and not status, status=status or None)
            return results.bounded(list(map(task_line, found)), "No such tasks.")

        return await run(work)

    @server.offers(READS)
    async def desk(what: Literal["claims", "handoffs", "messages", "checklist"], paths: list[str] = _NONE) -> str:
        """List claims, handoffs, your messages or the checklist. claims with paths: check that you may edit them."""

        def work(memory: Continuum) -> str:
            if what == "checklist":
                return results.checklist_text(memory.checklist.show())
            if what == "handoffs":
                return results.bounded(list(map(handoff_line, memory.handoffs.list(limit=20))), "No handoffs.")
            if what == "messages":
                return results.bounded(list(map(message_line, memory.messages.list(mark=False))), "No messages.")
            if paths:
                return results.bounded(list(map(claim_line, memory.claims.check(paths))), "Nobody else holds them.")
            return results.bounded(list(map(claim_line, memory.claims.list())), "No claims.")

        return await run(work)

    @server.offers(ADDS)
    async def handoff(task: str, next_step: str, notes: str = "") -> str:
        """Before stopping: say what you were doing and exactly what to do next. Branch and changed files are added."""
        return await run(lambda memory: handoff_line(memory.handoffs.create(task, next_step, notes=notes)))

    @server.offers(CHANGES)
    async def checklist(
        action: Literal["add", "start", "done", "drop", "topic"],
        item: Annotated[
            str, Field(description="add: the text, one item a line. topic: the topic. Else a number or some text")
        ],
    ) -> str:
        """Keep the project's short checklist current. Its open items return after every context reset."""

        def work(memory: Continuum) -> str:
            given = [item]
            if action == "add" and item.strip():
                given = _lines_of(item)
            return results.checklist_text(getattr(memory.checklist, action)(*given))

        return await run(work)

    @server.offers(CHANGES)
    async def task(
        action: Literal["create", "update", "complete", "next"],
        task: TaskName = "",
        title: str = "",
        kind: Annotated[str, Field(description="epic, feature, bug, investigation or chore")] = "",
        status: Annotated[str, Field(description="open, in_progress, review, blocked or cancelled")] = "",
        priority: Annotated[str, Field(description="0 (first) to 4")] = "",
        assignee: str = "",
        parent: str = "",
        blocked_by: list[str] = _NONE,
        unblock: list[str] = _NONE,
        description: str = "",
        plan: str = "",
        outcome: str = "",
        confirm: Confirm = False,
    ) -> str:
        """Create, update or complete a task. next takes and starts the top ready one."""
        given = {"kind": kind, "status": status, "priority": priority, "assignee": assignee, "parent": parent}
        texts = {"description": description, "plan": plan, "outcome": outcome}
        fields: dict[str, Any] = {key: value for key, value in (given | texts).items() if value}
        fields |= {"blocked_by": blocked_by, "unblock": unblock}
        if action == "complete":
            fields["status"] = "completed"

        def work(memory: Continuum) -> str:
            if action == "next":
                taken = memory.tasks.next(confirm=confirm)
                if taken is None:
                    return "No task is ready."
                return task_text(taken)
            if action == "create":
                return task_line(memory.tasks.create(title, **fields))
            return task_line(memory.tasks.update(_needed(task=task), title=title or None, **fields))

        return await run(work)

    @server.offers(CHANGES)
    async def task_progress(
        task: TaskName,
        action: Literal["add_step", "start_step", "complete_step", "drop_step", "discovery", "decision", "flush"],
        text: Annotated[str, Field(description="New steps, one a line; a step's number or text; or the note")] = "",
    ) -> str:
        """Add or tick a task's steps, or note a discovery or decision. flush turns its notes into knowledge."""

        def work(memory: Continuum) -> str:
            if action == "flush":
                return results.bounded(
                    [results.list_line(note.id, note.title) for note in memory.tasks.flush_notes(task)], "Nothing new."
                )
            if action in ("discovery", "decision"):
                return f"Noted in {memory.tasks.add_note(task, text, kind=action).id}."
            if action == "add_step":
                steps = _lines_of(_needed(text=text))
                return results.items_text(memory.tasks.add_steps(task, *steps).steps)
            state = {"start_step": "started", "complete_step": "done", "drop_step": "dropped"}[action]
            return results.items_text(memory.tasks.update_step(task, _needed(text=text), state=state).steps)

        return await run(work)

    @server.offers(CHANGES)
    async def claim(
        action: Literal["add", "handoff", "release", "finish"],
        paths: Annotated[list[str], Field(description="add: files or folders, no globs")] = _NONE,
        text: Annotated[str, Field(description="add: the purpose. handoff: the next step. release: the reason")] = "",
        claim: Annotated[str, Field(description="Its id, but for add")] = "",
        task: Annotated[str, Field(description="add: start this task, and hold until it is closed")] = "",
        takeover: Annotated[str, Field(description="Why you displace the holder; only if the user agrees")] = "",
        confirm: Confirm = False,
    ) -> str:
        """Reserve paths so that other agents do not edit them. finish when done; release if unfinished."""

        def work(memory: Continuum) -> str:
            if action == "add" and task:
                return claim_line(memory.tasks.claim(task, paths, takeover=takeover or None, confirm=confirm))
            if action == "add":
                return claim_line(
                    memory.claims.add(paths, _needed(text=text), takeover=takeover or None, confirm=confirm)
                )
            if action == "finish":
                return claim_line(memory.claims.finish(_needed(claim=claim)))
            if action == "handoff":
                return handoff_line(memory.claims.handoff(_needed(claim=claim), _needed(text=text)))
            return claim_line(memory.claims.release(_needed(claim=claim), _needed(text=text)))

        return await run(work)

    @server.offers(ADDS)
    async def message(to: Annotated[str, Field(description="An agent, or all")] = "", text: str = "") -> str:
        """Post a message. With no arguments, read your unread messages and mark them as read."""

        def work(memory: Continuum) -> str:
            if to or text:
                return f"Posted {memory.messages.post(_needed(text=text), to=_needed(to=to)).id}."
            unread = memory.messages.list(unread=True, limit=results.MESSAGES_AT_ONCE)
            shown = results.bounded(list(map(message_line, unread)), "No unread messages.")
            if len(unread) == results.MESSAGES_AT_ONCE:
                shown += "\n[Call again for any more.]"
            return shown

        return await run(work)


def _lines_of(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def _needed(**argument: str) -> str:
    """Return the one argument given by name. Raises InvalidInput if it is blank."""
    ((name, value),) = argument.items()
    if not value.strip():
        raise InvalidInput(f"This action needs the argument `{name}`.")
    return value
