"""`memory.handoffs` and `memory.messages`."""

import builtins

from vaultkeeper.store.context import Context
from vaultkeeper.work import handoff_choice, handoffs, messages
from vaultkeeper.work.handoffs import Handoff
from vaultkeeper.work.messages import Message


class Handoffs:
    """Where work stands, for whoever carries on."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def create(self, task: str, next_step: str, *, notes: str | None = None, agent: str | None = None) -> Handoff:
        """Write a handoff, with the branch, the commit and the names of changed files."""
        return handoffs.write_handoff(self._context.acting_as(agent), task, next_step, notes)

    def show(self, handoff: str | None = None) -> Handoff:
        """Return a handoff, by default the one that comes first here."""
        return self._context.read(lambda store: handoff_choice.shown_handoff(store, self._context.settings, handoff))

    def list(self, *, limit: int | None = None) -> builtins.list[Handoff]:
        """Return the handoffs, the caller's own in this workspace first and other projects' last."""
        return self._context.read(lambda store: handoff_choice.list_handoffs(store, self._context.settings, limit))


class Messages:
    """Notes addressed to an agent."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def post(self, text: str, *, to: str, agent: str | None = None) -> Message:
        """Leave a message for an agent, a person, "bob's codex", the holder of a claim by its id, or "all"."""
        return messages.post(self._context.acting_as(agent), text, to)

    def list(
        self,
        *,
        agent: str | None = None,
        unread: bool = False,
        everyone: bool = False,
        mark: bool = True,
        limit: int | None = None,
        older: bool = False,
    ) -> builtins.list[Message]:
        """Return the caller's messages, or everyone's, newest first. With `mark`, the caller's become read.

        With `older`, only those that were left unread for over 14 days.
        """
        return messages.list_messages(
            self._context.acting_as(agent), unread=unread, everyone=everyone, mark=mark, limit=limit, older=older
        )
