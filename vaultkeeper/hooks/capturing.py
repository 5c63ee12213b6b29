"""What the hooks keep of a conversation. Nothing that goes wrong here keeps a hook from its other work."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vaultkeeper.environments.agent_session import Session
from vaultkeeper.environments.places import history_vault
from vaultkeeper.errors import ContinuumError
from vaultkeeper.hooks.showings import waiting_showings
from vaultkeeper.hosts.registry import host_named
from vaultkeeper.importers.capture import News, capture
from vaultkeeper.importers.conversations import Turn, cleaned
from vaultkeeper.memory.handoff_conversations import Origin, note_origin
from vaultkeeper.memory.proposals import propose
from vaultkeeper.memory.provenance import Showing
from vaultkeeper.memory.requests import rules_to_propose
from vaultkeeper.store.context import Context
from vaultkeeper.vault.answers import talk_of

# A user waits for the prompt's hook, and Codex ends the last one after three seconds.
_SECONDS = {"prompt": 1.0, "stop": 2.0, "pre-compact": 2.0, "session-end": 0.5}
_MOST_RULES = 3
_MARK_OF_A_RUN = "<continuum-briefing>"


def keep_conversation(context: Context, session: Session, event: str, payload: Mapping[str, object]) -> None:
    """Bring the conversation's notes up to date, and propose the decisions and rules in a prompt."""
    conversation = str(payload.get("session_id") or "")
    if not conversation:
        return
    transcript = None
    if path := payload.get("transcript_path"):
        transcript = Path(str(path))
    waiting = waiting_showings(session)
    shown = [Showing(names, at) for at, names in waiting.values()]
    run = os.environ.get("CONTINUUM_RUN")
    news = News(session.host, conversation, transcript, _just_said(session, event, payload), shown, run)
    with suppress(ContinuumError, OSError, ValueError):
        if not capture(context, news, seconds=_SECONDS[event]):
            return
        session.write("conversation", conversation)
        for file in waiting:
            Path(file).unlink(missing_ok=True)
        if run:
            note_origin(context, run, Origin(session.host, conversation, session.read("start")["time"]))
        is_typed = event == "prompt" and _MARK_OF_A_RUN not in str(payload.get("prompt"))
        if is_typed and news.said and (rules := rules_to_propose(news.said[0].text)):
            propose(context, rules[:_MOST_RULES], talk_of(session.host, conversation), typed=True)


def index_conversations(context: Context) -> None:
    """Index what has just been kept, so that the agent's next recall need not."""
    history = history_vault(context.settings, context.place())
    if history and history.root.is_dir():
        context.read(lambda _: None, vault=history)


def _just_said(session: Session, event: str, payload: Mapping[str, object]) -> list[Turn]:
    """A transcript has neither the prompt nor, for sure, the answer by the time of their hooks."""
    if event == "prompt":
        return cleaned([("user", host_named(session.host).typed_prompt(payload))])
    if event == "stop":
        return cleaned([("assistant", payload.get("last_assistant_message") or "")])
    return []
