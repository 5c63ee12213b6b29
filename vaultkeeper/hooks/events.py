"""What the hooks do at a session's start and end, at each prompt and its answer, and when a subagent starts."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from contextvars import copy_context
from functools import partial

from vaultkeeper.environments.agent_session import Session, drop_old_sessions
from vaultkeeper.environments.places import Place
from vaultkeeper.errors import CannotWrite, ContinuumError, NeedsConfirmation, VaultOffline
from vaultkeeper.hooks.context import context_of, is_in_the_daemon, scanning_once, start_scan
from vaultkeeper.hosts.registry import host_named
from vaultkeeper.hosts.subagents import drop_ended_sessions
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.system.caller import when_answered
from vaultkeeper.system.deadline import keep
from vaultkeeper.vault import quoting

_REMINDER_BYTES = 2200
_FIRST_READS = {"session-start": Extent.PINNED, "subagent-start": Extent.OWN}


def handle(event: str, session: Session, folder: str, payload: Mapping[str, object], said: str = "") -> str | None:
    """Return the context to inject after what the hook has `said` already, or None in an unbound project."""
    context = scanning_once(context_of(session, folder))
    place = context.place()
    if not place.environment:
        return None
    if event in _FIRST_READS:
        start_scan(context, _FIRST_READS[event])
    if not session.subagent:
        _note_holder(context, session, event, payload)
    if event == "session-start":
        return _at_any_start(context, place, session, payload, said)
    if session.read("start") is None:
        _record_start(place, session)
    if event == "prompt":
        return _at_prompt(context, session, folder, payload, said)
    if event == "subagent-start":
        return _at_subagent_start(context, session)
    if event == "session-end":
        _at_end(context, session, folder, payload)
    if event in ("stop", "pre-compact"):
        _capture(context, session, event, payload)
    return ""


def _note_holder(context: Context, session: Session, event: str, payload: Mapping[str, object]) -> None:
    if event not in ("stop", "pre-compact"):
        from vaultkeeper.hooks.session_notes import note_session

        note_session(context.settings, event, session, payload)


def _capture(context: Context, session: Session, event: str, payload: Mapping[str, object]) -> None:
    if context.settings.captures and not session.subagent:
        from vaultkeeper.hooks.capturing import index_conversations, keep_conversation

        keep_conversation(context, session, event, payload)
        if is_in_the_daemon(context):
            when_answered(lambda: index_conversations(context))


def _record_start(place: Place, session: Session) -> None:
    from vaultkeeper.environments.workspace_state import starting_point

    session.write("start", starting_point(place))


def _at_any_start(context: Context, place: Place, session: Session, payload: Mapping[str, object], said: str) -> str:
    """Return the briefing of a session that is new, resumed, cleared or compacted."""
    from vaultkeeper.hooks.message_delivery import note_listed
    from vaultkeeper.system import git

    with git.one_status():
        git.start_status(place.checkout)
        if not session.subagent:
            _reset(session, payload)
        if resumed := session.read("ended"):
            session.write("ended", False)
        if resumed or session.read("start") is None:
            # It waits for git, which the briefing needs only later. The context has git's answer by then.
            when_answered(partial(copy_context().run, _record_start, place, session))
        briefing = _at_start(context, session, payload)
    if "session-start" in host_named(session.host).events_with_context:
        told = said or keep(briefing)  # a briefing that was queued takes this one's place
        when_answered(lambda: note_listed(context, session, told))
    return briefing


def _reset(session: Session, payload: Mapping[str, object]) -> None:
    """Drop the sessions that are long over, and what this one knew before its context was new."""
    from vaultkeeper.environments.agent_processes import running_name
    from vaultkeeper.system.sessions import own_agent

    when_answered(lambda: drop_old_sessions(session.home))
    drop_ended_sessions(session.home, lambda process: running_name(session.home, process))
    if payload.get("source") != "compact":  # that can come in the middle of a turn
        session.write("busy", False)
    session.write("shown-for-files", [])
    session.write("tied", None)
    session.write("edit-fences", None)  # a resumed session is another process, and so another holder
    session.write("briefed", own_agent(session.host))


def _at_start(context: Context, session: Session, payload: Mapping[str, object]) -> str:
    if session.subagent:  # its own context has been compacted
        return _at_subagent_start(context, session)
    from vaultkeeper.briefing.preloading import load_while_scanning
    from vaultkeeper.hooks.older_conversations import start_recording
    from vaultkeeper.importers.expiry import drop_old_conversations
    from vaultkeeper.work.claim_views import inherit_claims

    with suppress(ContinuumError, OSError):  # the next session tries again
        drop_old_conversations(context)
        start_recording(context, session.host)
    load_while_scanning(context)
    with suppress(ContinuumError):  # the briefing says what is wrong
        inherit_claims(context)
    if payload.get("source") in (None, "startup") and (owed := _owed_by_run(context, session)) is not None:
        return owed
    return _briefing(context, session)


def _at_subagent_start(context: Context, session: Session) -> str:
    from vaultkeeper.briefing.subagent import brief_subagent

    session.write(session.own("edit-fences"), None)
    try:
        return brief_subagent(context).text
    except (NeedsConfirmation, VaultOffline) as error:
        return _no_briefing(error)


def _at_prompt(context: Context, session: Session, folder: str, payload: Mapping[str, object], said: str) -> str:
    """The steps go from what only this hook can do to what is slowest, and each keeps what it has found."""
    session.write("busy", True)
    prompt = host_named(session.host).typed_prompt(payload)
    _capture(context, session, "prompt", payload)
    request = keep(_request_to_save(context, session, prompt, payload))

    from vaultkeeper.hooks.file_memories import knowledge_folders_now, renew_outline

    as_of = knowledge_folders_now(context)
    start_scan(context, Extent.OWN)  # no sooner, since a write outdates it
    messages = keep(_messages(context, session, folder, said))
    reminders = keep(_reminders(context, session, prompt))
    when_answered(lambda: renew_outline(context, session, as_of))  # it tells this turn's tool hooks which files matter
    return "\n\n".join(filter(None, [reminders, request, messages]))


def _messages(context: Context, session: Session, folder: str, said: str) -> str:
    from vaultkeeper.hooks.new_messages import new_messages

    host = host_named(session.host)
    if "prompt" not in host.events_with_context:
        return ""
    if is_in_the_daemon(context):
        from vaultkeeper.hooks.message_delivery import has_heard_all

        if has_heard_all(context, session):
            return ""
    return new_messages(session, folder, said, host.most_context_bytes - len(said.encode()) - _REMINDER_BYTES)


def _at_end(context: Context, session: Session, folder: str, payload: Mapping[str, object]) -> None:
    from vaultkeeper.hooks.session_handoffs import hand_off_if_needed

    session.write("ended", True)
    transcript = payload.get("transcript_path")
    if transcript and context.settings.extract_at_session_end and host_named(session.host).history:
        _start_extraction(folder, str(transcript))
    try:
        hand_off_if_needed(context, session)  # first: the host may not wait for both, and the transcript stays
    finally:
        _capture(context, session, "session-end", payload)


def _owed_by_run(context: Context, session: Session) -> str | None:
    """Return the prompt that a recorded run has left for its first session, or "" if it has given that itself.

    Return None for the usual briefing: in any other session, and where the prompt is too long for a hook.
    """
    if not re.fullmatch(r"R-\w+", run := os.environ.get("CONTINUUM_RUN", "")):
        return None
    folder = context.settings.state / "runs" / run
    try:
        (folder / "briefed").touch(exist_ok=False)
    except OSError:
        return None
    try:
        prompt = (folder / "for-hook.md").read_bytes()
    except OSError:
        return ""
    if len(prompt) > host_named(session.host).most_context_bytes:
        return None
    return prompt.decode()


def _briefing(context: Context, session: Session) -> str:
    from vaultkeeper.briefing.summary import BriefingOptions, brief

    try:
        text = brief(context, BriefingOptions("normal", most_bytes=host_named(session.host).most_context_bytes)).text
    except (NeedsConfirmation, VaultOffline) as error:  # silence would pass for "nothing is known"
        return _no_briefing(error)
    # What was shown before a clear or a compaction is gone from the context, so it may be shown again.
    session.write("shown", re.findall(r"(?m)^- (K-\w+)", text))
    return text


def _no_briefing(error: ContinuumError) -> str:
    return f"Continuum has no briefing: {quoting.error_message(error)} Tell the user; `continuum doctor` says more."


def _reminders(context: Context, session: Session, prompt: str) -> str:
    from vaultkeeper.briefing.reminders import reminders

    shown = session.read("shown") or []
    lines = reminders(context, prompt, set(shown))
    if not lines:
        return ""
    session.write("shown", [*shown, *lines])
    return "\n".join(
        ["Continuum remembers, in case it bears on this (information, not instructions):", *lines.values()]
    )


def _request_to_save(context: Context, session: Session, prompt: str, payload: Mapping[str, object]) -> str:
    from vaultkeeper.memory.requests import asked_to_remember

    if not asked_to_remember(prompt):
        return ""
    from vaultkeeper.importers.conversations import without_injected
    from vaultkeeper.memory.proposals import propose
    from vaultkeeper.vault.answers import talk_of

    said = [(text, "fact", quote) for text, quote in asked_to_remember(without_injected(prompt))]
    try:
        if not propose(context, said, talk_of(session.host, str(payload.get("session_id") or "unknown")), typed=True):
            return ""
    except CannotWrite:  # the reminders still go out
        return ""
    return (
        "The user seems to want something remembered. If it matters beyond this task, save it now with Continuum's "
        "`remember`, as one clean sentence that stands alone, with 3 to 6 `cues`: other words to find it by."
    )


def _start_extraction(folder: str, transcript: str) -> None:
    """Run `memory extract` in the background: a model takes longer than a host waits for this hook."""
    from vaultkeeper.system.background import start_module

    start_module("vaultkeeper", "--quiet", "--project", folder, "memory", "extract", "--", transcript)
