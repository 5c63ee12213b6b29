"""`continuum hook EVENT --host HOST`: the part that runs for every tool call, and so imports next to nothing."""

import json
import os

from vaultkeeper.environments.agent_session import Session
from vaultkeeper.hooks.call_watch import after_call, after_turn, before_call
from vaultkeeper.hooks.hook_calls import HookCall, read_call
from vaultkeeper.hooks.late_context import held_back, hold_back
from vaultkeeper.hooks.once import is_first_to_hear
from vaultkeeper.hooks.showings import note_showing
from vaultkeeper.hooks.subagent_calls import follow_calls, follow_subagents, note_call, signature_for
from vaultkeeper.hooks.tool_calls import absolute, edited_paths, opened_paths
from vaultkeeper.hosts.host import Host
from vaultkeeper.real_paths import real_path
from vaultkeeper.system.deadline import keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SESSION_EVENTS = ("session-start", "prompt", "stop", "pre-compact", "session-end", "subagent-start")
_OTHER_CONTEXT_BYTES = 2200


def answer(arguments: list[str], given: bytes) -> str:
    """Return what to tell the host, which is usually nothing."""
    call = read_call(arguments, json.loads(given.decode("utf-8-sig", "replace")))
    if not call:
        return ""
    reply = _reply(call)
    if not reply and call.event == "pre-tool" and call.registration.endswith("-plugin"):
        reply = call.host.answer_for_plugin(call.payload)
    return json.dumps(reply) if reply else ""


def _reply(call: HookCall) -> "Any":
    """Act on an event, unless another of its hooks does. A denial comes from each, in case the first is cut off."""
    host, event, session = call.host, call.event, call.session
    folder = call.project_folder()
    acts = folder is None or is_first_to_hear(session, event, call.payload, call.registration)
    if folder:
        follow_subagents(host, event, session, call.payload, acts=acts)
        follow_calls(host, event, session, call.payload)
    if event == "pre-tool" and folder:
        return _before_tool(call, folder, acts=acts)
    if not acts or event in ("pre-tool", "subagent-stop"):
        return None
    if event == "subagent-start" and event not in host.events_with_context:
        return None
    if event == "post-tool" and session.read("conversation"):
        note_showing(session, call.payload)
    context = _context(call, folder)
    note_showing(session, context)
    return host.context_answer(event, context) if context else None


def _before_tool(call: HookCall, folder: str, *, acts: bool) -> "Any":
    from vaultkeeper.hooks.claim_guard import objection

    host, session, here, payload = call.host, call.session, call.here, call.payload
    edit = [call.registration, payload.get("tool_input")]  # a second hook for one edit is no repeat of it
    if reason := objection(session, folder, absolute(here, edited_paths(host, payload)), edit):
        return host.denial_answer(reason)
    if signature := signature_for(host, session, payload):  # from each hook, since the host may heed only the last
        return host.arguments_answer(payload, signature)
    if not acts:
        return None
    before_call(host, session, here, payload)
    if command := note_call(host, session, payload):
        return host.arguments_answer(payload, {"command": command})
    return None


def _context(call: HookCall, folder: str | None) -> str:
    """Return what to add to the agent's context: anything that waits for it, and what the event brings."""
    host, event, session = call.host, call.event, call.session
    if event not in host.events_with_context:
        hold_back(host, event, session, _follow(call, folder, ""))
        return ""
    waiting = ""
    if not session.subagent:  # what waits is for its parent
        if event != "session-start":
            waiting = keep(held_back(host, session, call.payload))
        waiting = _joined(waiting, keep(_queued(host, session)))
    brought = _follow(call, folder, waiting)
    if waiting and event == "session-start":  # what was queued is a briefing too, and one is enough
        brought = ""
    said = _joined(waiting, brought)
    return _joined(said, _messages(call, folder, said))


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _messages(call: HookCall, folder: str | None, said: str) -> str:
    """Return the messages that are new to a session. A briefing lists them, and a prompt takes them itself."""
    if folder is None or call.event in ("session-start", "subagent-start", "prompt"):
        return ""
    from vaultkeeper.hooks.new_messages import new_messages

    return new_messages(call.session, folder, said, call.host.most_context_bytes - len(said.encode()))


def _follow(call: HookCall, folder: str | None, said: str) -> str:
    """Keep the session's record up to date with an event, and return the context that it brings beside `said`."""
    if folder is None:
        return ""
    host, event, session, payload = call.host, call.event, call.session, call.payload
    if event == "stop" and session.read("start") is not None:
        after_turn(session)
        session.write("busy", False)
    if event in _SESSION_EVENTS or session.read("start") is None:
        from vaultkeeper.hooks.events import handle

        context = handle(event, session, folder, payload, said)
        if context is None or event in _SESSION_EVENTS:
            return context or ""
    remark = keep(after_call(host, session, call.here, folder, payload))  # first: it goes by the last call's time
    memories = keep(_after_tool(session, folder, absolute(call.here, opened_paths(host, payload)), payload))
    return _joined(remark, memories)


def _queued(host: Host, session: Session) -> str:
    inbox = os.path.join(session.home, "state", "inbox")
    if not os.path.isdir(inbox):
        return ""
    waiting = os.listdir(inbox)
    ours = session.read("briefed")
    if not waiting or (ours and set(ours).isdisjoint(waiting)):
        return ""
    from vaultkeeper.briefing.inbox import pick_up
    from vaultkeeper.hooks.context import context_for

    return pick_up(context_for(host.name, ".").settings, host.most_context_bytes - _OTHER_CONTEXT_BYTES)


def _after_tool(session: Session, folder: str, files: list[str], payload: "Any") -> str:
    session.count_tool(str(payload.get("tool_name") or "unknown"))
    if not files:
        return ""
    from vaultkeeper.hooks.tied_code import may_have_new_memories

    if not may_have_new_memories(session, files):
        return ""
    from vaultkeeper.hooks.context import context_of
    from vaultkeeper.hooks.file_memories import memories_of_files

    return memories_of_files(context_of(session, folder), session, list(map(real_path, files)))
