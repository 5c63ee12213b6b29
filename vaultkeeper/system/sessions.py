"""Telling one running agent from another of the same kind, by the process that this command descends from.

That process outlives a clear or a compaction, and a session has ended exactly when it has.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

import psutil

_INTERPRETER = re.compile(r"node(?:js)?|bun|deno|python[\d.]*|(?:ba|da|z)?sh|ruby|perl")


def session_of(host: str) -> str | None:
    """Return a name for the nearest ancestor that is the agent `host`, or None if none can be seen."""
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            if host in _programs(process):
                return _name(process)
    return None


def own_agent(host: str | None) -> list[str]:
    """Return the names of this process's ancestors, up to the nearest agent `host` and the wrapper that started it."""
    found: list[str] = []
    met = False
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            is_host = host in _programs(process)
            if met and not is_host:
                break
            found.append(_name(process))
            met = met or is_host
    return found


def running_agents(commands: Mapping[str, list[str]]) -> Iterator[tuple[str, int, str, str, list[str]]]:
    """Yield this user's agents, each as its name, process id, agent, folder, and its two nearest ancestors' names.

    An agent is known by its command's program, or by the script that this runs.
    """
    wanted = {
        _stem(next((word for word in reversed(command[:2]) if os.path.isfile(word)), command[0])): agent
        for agent, command in commands.items()
    }
    me = psutil.Process().username()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if (
                program := next((name for name in _programs(process) if name in wanted), None)
            ) and process.username() == me:
                parent = process.parent()
                if parent and program not in _programs(parent) and process.status() != psutil.STATUS_ZOMBIE:
                    yield (
                        _name(process),
                        process.pid,
                        wanted[program],
                        process.cwd(),
                        list(map(_name, process.parents()[:2])),
                    )


def name_of(pid: int) -> str:
    """Return the name of a running process."""
    return _name(psutil.Process(pid))


def is_running(session: str) -> bool:
    """Tell whether a session of this machine is still alive."""
    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(int(session.removeprefix("S-").partition("-")[0], 16))
        return process.status() != psutil.STATUS_ZOMBIE and _name(process) == session
    return False


def _programs(process: psutil.Process) -> list[str]:
    """An agent that is a script shows as its interpreter, with the script as the first argument."""
    words = [word for word in process.cmdline() if word[:1] != "-"][:2]
    is_script = words[1:] and _INTERPRETER.fullmatch(_stem(words[0])) and "-c" not in process.cmdline()[:3]
    return list(map(_stem, [process.name(), *words[: 2 if is_script else 1]]))


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()


def _name(process: psutil.Process) -> str:
    # Process ids are reused, so the start counts too: from boot, because the wall clock gets adjusted.
    return f"S-{process.pid:x}-{round(10 * (process.create_time() - psutil.boot_time())):x}"
