"""Noting which conversations a process runs, and which goes on for one that leaves it."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import callers_process
from vaultkeeper.environments.agent_processes import drop_ended_processes, forget_process
from vaultkeeper.environments.agent_session import Session, all_sessions
from vaultkeeper.environments.session_names import name_in, note_successor, noted_name, successor_of
from vaultkeeper.errors import Busy
from vaultkeeper.hosts.registry import host_named
from vaultkeeper.system.locks import locked
from vaultkeeper.work.live_sessions import has_come_back, has_left, note_seen_process

_PATIENCE_SECONDS = 2
_PROMPTED = "prompted"


def note_session(settings: Settings, event: str, session: Session, payload: Mapping[str, object]) -> None:
    """Keep up to date what is noted of a main agent."""
    process = callers_process(settings)
    if not process:
        return
    if event == "session-end":
        _note_end(settings, session, process, payload)
        return
    drop_ended_processes(session.home)
    if settings.shares_process:
        with suppress(Busy, OSError):  # its next prompt tries again
            _note_among_others(event, session, process, payload)
    note_seen_process(settings)


def _note_end(settings: Settings, session: Session, process: str, payload: Mapping[str, object]) -> None:
    if settings.shares_process:
        note_successor(session, process, successor_of(session, process) or process)
        if not all(has_left(each, process) for each in _neighbours(session, process)):
            return
    if payload.get("reason") not in ("clear", "resume"):  # the process outlives those
        forget_process(session.home, process)


def _note_among_others(event: str, session: Session, process: str, payload: Mapping[str, object]) -> None:
    """Note that a conversation is in use, and that any which it replaces is not."""
    session.make_folder()
    with locked(Path(session.home, "state", "conversations.lock"), patience=_PATIENCE_SECONDS):
        if event == "prompt":
            session.write("busy", True)  # before another can look
            session.write(_PROMPTED, time.time())
        note_successor(session, process, None)
        name = name_in(process, session)
        if noted_name(session) != name and (replaced := _replaced_by(session, process, payload)):
            note_successor(replaced, process, name)


def _replaced_by(new: Session, process: str, payload: Mapping[str, object]) -> Session | None:
    """Return the conversation that a clear has removed, or else the last one to have left the process."""
    others = [each for each in _neighbours(new, process) if successor_of(each, process) in (None, process)]
    others.sort(key=lambda each: each.read(_PROMPTED) or 0, reverse=True)
    if not others:
        return None
    if payload.get("source") == "clear" and (cleared := _on_screen(others, process)):
        return cleared
    if gone := [each for each in others if has_left(each, process)]:
        return gone[0]
    if host_named(new.host).tells_clears or others[0].read("busy"):
        return None
    return others[0]


def _on_screen(latest_first: list[Session], process: str) -> Session | None:
    """Return the conversation that the user was looking at: one they have switched back to, or the last prompted.

    No host says which it has cleared. One that is still at work is not it, though an interrupted turn has no end.
    """
    for each in latest_first:
        if has_come_back(each, process):
            return each
    last, *earlier = latest_first
    if last.read("busy") and not all(has_left(each, process) for each in earlier):
        return None
    return last


def _neighbours(session: Session, process: str) -> list[Session]:
    """Return the other conversations that were last heard in a process."""
    others = [each for each in all_sessions(session.home) if each.host == session.host]
    return [each for each in others if each.folder != session.folder and noted_name(each) == name_in(process, each)]
