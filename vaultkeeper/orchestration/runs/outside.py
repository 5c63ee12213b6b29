"""Agents that were started elsewhere. Continuum only leaves them a briefing to pick up, and never types to them."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.briefing.inbox import queue, queued_mode, withdraw
from vaultkeeper.config import BRIEFING_SIZES, Settings
from vaultkeeper.environments import places
from vaultkeeper.environments.agent_processes import note_process
from vaultkeeper.environments.agent_session import all_sessions
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.project_files import ProjectFiles, audience_of_caller
from vaultkeeper.errors import Ambiguous, Blocked, ContinuumError, InvalidInput, NotFound
from vaultkeeper.hosts.adapters import agent_commands
from vaultkeeper.orchestration.runs.records import all_runs
from vaultkeeper.store.context import Context
from vaultkeeper.system import sessions, work_tree
from vaultkeeper.system.files import make_private_folders, write_atomically
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.vault.note import Scope
from vaultkeeper.work.live_sessions import if_running

_KEPT_SECONDS = 7 * 86400
_MOST_FILES = 200


@dataclass(frozen=True)
class AgentSession:
    """`folder` is where it runs, and `checkout` the workspace whose briefing it gets.

    `queued` is the mode of a briefing that waits, `changed` the files saved there since it was attached, by anyone,
    and `fill` the percentage of its context that is used, where a status line reports that.
    """

    id: str
    pid: int
    agent: str
    folder: str
    checkout: str
    environment: str | None
    project: str | None
    attached: str | None = None
    detached: bool = False
    alive: bool = True
    queued: str | None = None
    changed: list[str] = field(default_factory=list)
    fill: float | None = None
    run: str | None = None


def detect(context: Context, *, everywhere: bool) -> list[AgentSession]:
    """Return this user's running agents in this project, or anywhere."""
    place, known = context.place(), _stored(context.settings)
    found = [known.get(each.id, each) for each in _running(context.settings)]
    return [_with_news(context.settings, each) for each in found if everywhere or _is_in(each, place)]


def attached_sessions(context: Context) -> list[AgentSession]:
    """Return this project's attached sessions, as they are now, the live ones first."""
    place = context.place()
    found = [
        _refreshed(context.settings, each)
        for each in _stored(context.settings).values()
        if not each.detached and _is_in(each, place)
    ]
    return sorted(
        (_with_news(context.settings, each) for each in found), key=lambda each: (not each.alive, each.attached)
    )


def attach(context: Context, pid: int, *, other_project: bool) -> AgentSession:
    """Track a running agent, and queue this project's briefing for it. Raises NotFound and Blocked."""
    found = next((each for each in _running(context.settings) if each.pid == pid), None)
    if not found:
        raise NotFound(f"Process {pid} is not one of your running agents.", "`continuum session detect` lists them.")
    if not _is_in(found, context.place()) and not other_project:
        raise Blocked(
            f"That {found.agent} runs in {found.folder}, outside this project.",
            Advice("To brief it all the same, add ", Argument("allow_other_project"), "."),
        )
    context.destination(Scope.PROJECT)
    place = context.place()
    checkout = found.checkout if _is_in(found, place) else str(place.checkout)
    ours = replace(
        found, checkout=checkout, environment=place.environment.id if place.environment else None, project=place.project
    )
    return inject(context, _attach(context.settings, ours).id, "normal")


def inject(context: Context, reference: str, mode: str) -> AgentSession:
    """Queue a briefing, which is put together when the session's next hook or MCP call picks it up."""
    if mode not in BRIEFING_SIZES:
        raise InvalidInput(f"{mode!r} is not a mode.", f"Use one of: {', '.join(BRIEFING_SIZES)}.")
    if not (session := _named(context, reference)).alive:
        raise NotFound(f"{session.id} has ended.")
    queue(context.settings, session.id, session.agent, session.checkout, mode)
    return replace(session, queued=mode)


def detach(context: Context, reference: str) -> AgentSession:
    """Stop tracking a session, which goes on running. The daemon leaves it alone too."""
    session = _named(context, reference)
    withdraw(context.settings, session.id)
    return _save(context.settings, replace(session, detached=True, queued=None))


def look_after(settings: Settings) -> list[AgentSession]:
    """For the daemon: bring the attached sessions up to date, and attach and return the new ones in bound projects."""
    known = _stored(settings)
    for session in known.values():
        _refreshed(settings, session)
    new = [each for each in _running(settings) if each.project and each.id not in known and not each.run]
    briefed = (
        {name for each in all_sessions(str(settings.home)) for name in (each.read("briefed") or ())} if new else set()
    )
    for session in new:
        _attach(settings, session)
        if session.id not in briefed:
            queue(settings, session.id, session.agent, session.checkout, "normal")
    return new


def _running(settings: Settings) -> list[AgentSession]:
    programs = agent_commands(settings)
    runs = {run.process: run.id for run in all_runs(settings) if run.state == "running"}
    found = []
    for name, pid, agent, folder, parents in sessions.running_agents(programs):
        with suppress(ContinuumError):
            place = places.locate(settings, Path(folder))
            environment = place.environment.id if place.environment else None
            run = next(filter(None, map(runs.get, parents)), None)  # an interactive one has a process in between
            found.append(
                AgentSession(name, pid, agent, folder, str(place.checkout), environment, place.project, run=run)
            )
    return found


def _is_in(session: AgentSession, place: Place) -> bool:
    if place.environment:
        return session.environment == place.environment.id and place.project in (None, session.project)
    return Path(session.folder).is_relative_to(place.checkout)


def _named(context: Context, reference: str) -> AgentSession:
    found = [
        each
        for each in attached_sessions(context)
        if reference == str(each.pid) or each.id.lower().startswith(reference.lower())
    ]
    if len(found) != 1:
        raise (Ambiguous if found else NotFound)(
            f"{reference!r} does not name one attached session.", "`continuum session list` lists them."
        )
    return found[0]


def _attach(settings: Settings, session: AgentSession) -> AgentSession:
    note_process(str(settings.home), session.id)
    return _save(settings, replace(session, attached=datetime.now(UTC).isoformat(timespec="milliseconds")))


def _refreshed(settings: Settings, session: AgentSession) -> AgentSession:
    file = _folder(settings) / f"{session.id}.json"
    if not session.alive:
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
        return session
    now = replace(session, alive=bool(if_running(session.id, settings)))
    with suppress(ContinuumError, OSError):
        environment = places.locate(settings, checkout := Path(session.checkout)).environment
        since = timestamp_of(datetime.fromisoformat(session.attached or ""))
        saved = (
            []
            if session.detached
            else work_tree.saved_since(checkout, environment.folder if environment else None, since)
        )
        now = replace(now, changed=saved[:_MOST_FILES])
        if not now.alive:
            withdraw(settings, session.id)
        if now != session:
            _save(settings, now)
    return now


def _with_news(settings: Settings, session: AgentSession) -> AgentSession:
    ours = (
        each
        for each in all_sessions(str(settings.home))
        if session.id in (each.read("briefed") or ()) and each.host == session.agent
    )
    readings = [fill for each in ours if (fill := each.read("fill"))]
    fill = max(readings, key=lambda reading: reading["time"])["percent"] if readings else None
    return replace(session, queued=queued_mode(settings, session.id), fill=fill, changed=_told(settings, session))


def _told(settings: Settings, session: AgentSession) -> list[str]:
    """Return those of the files saved in a session's workspace that the caller may hear of."""
    if not session.changed:
        return []
    try:
        place = places.locate(settings, Path(session.checkout))
    except ContinuumError:
        return []
    files = ProjectFiles(place, settings.state, commits=["HEAD"])
    return files.names(session.changed, audience_of_caller(settings)).shown


def _stored(settings: Settings) -> dict[str, AgentSession]:
    found = {}
    for file in _folder(settings).glob("*.json"):
        with suppress(OSError, ValueError, TypeError):
            found[file.stem] = AgentSession(**json.loads(file.read_bytes()))
    return found


def _save(settings: Settings, session: AgentSession) -> AgentSession:
    from vaultkeeper.vault.writer import Writer

    with Writer(settings).locked():
        make_private_folders(_folder(settings))
        write_atomically(_folder(settings) / f"{session.id}.json", json.dumps(asdict(session)).encode())
    return session


def _folder(settings: Settings) -> Path:
    return settings.state / "attached"
