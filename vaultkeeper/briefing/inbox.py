"""Briefings that wait for a session's next hook or MCP call. Each is picked up once."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import ContinuumError
from vaultkeeper.system import sessions
from vaultkeeper.system.files import make_private_folders, write_atomically, writing_to


def queue(settings: Settings, session: str, agent: str, folder: str, mode: str) -> None:
    """Ask for the briefing of a folder's project to be given to a session."""
    with writing_to(settings.state):
        make_private_folders(_folder(settings))
        write_atomically(_folder(settings) / session, json.dumps([agent, folder, mode]).encode())


def queued_mode(settings: Settings, session: str) -> str | None:
    """Return the mode of the briefing that waits for a session."""
    with suppress(OSError, ValueError):
        return str(json.loads((_folder(settings) / session).read_bytes())[2])
    return None


def withdraw(settings: Settings, session: str) -> None:
    """Take back what waits."""
    (_folder(settings) / session).unlink(missing_ok=True)


def pick_up(settings: Settings, most_bytes: int | None = None) -> str:
    """Return the briefing that waits for the nearest agent that this process descends from, as things are now."""
    waiting = {file.name: file for file in _folder(settings).glob("S-*")}
    if not waiting:
        return ""
    from vaultkeeper.work.live_sessions import if_running

    for name in waiting:
        if not if_running(name, settings):
            withdraw(settings, name)
    name = next((name for name in sessions.own_agent(settings.host, settings.client) if name in waiting), "")
    with suppress(KeyError, OSError, ValueError):
        agent, folder, mode = json.loads(waiting[name].read_bytes())
        waiting[name].unlink()  # of two callers, only one gets past this
        from vaultkeeper.briefing.summary import BriefingOptions, brief
        from vaultkeeper.index.reconcile import Cache
        from vaultkeeper.reporting import Silent
        from vaultkeeper.store.context import Context
        from vaultkeeper.sync.namesake_looks import check_user

        settings = replace(settings, agent=settings.agent or agent)
        context = Context(settings, Path(folder), False, Silent(), Cache(settings), check_user=check_user)
        try:
            return brief(context, BriefingOptions(mode, most_bytes=most_bytes)).text
        except ContinuumError as error:
            return f"Continuum has no briefing: {error.message} Tell the user."
    return ""


def _folder(settings: Settings) -> Path:
    return settings.state / "inbox"
