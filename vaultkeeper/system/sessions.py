"""Telling one running agent from another of the same kind, by the process that this command descends from.

That process outlives a clear or a compaction, and a session has ended exactly when it has.
"""

import os
from contextlib import suppress

import psutil


def session_of(host: str) -> str | None:
    """Return a name for the nearest ancestor that is the agent `host`, or None if none can be seen."""
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            # An agent that is a script shows as its interpreter, with the script as the first argument.
            names = [process.name(), *[word for word in process.cmdline() if word[:1] != "-"][:2]]
            if any(os.path.splitext(os.path.basename(name))[0].lower() == host for name in names):
                return _name(process)
    return None


def is_running(session: str) -> bool:
    """Tell whether a session of this machine is still alive."""
    with suppress(psutil.Error, ValueError, OverflowError):
        process = psutil.Process(int(session.removeprefix("S-").partition("-")[0], 16))
        return process.status() != psutil.STATUS_ZOMBIE and _name(process) == session
    return False


def _name(process: psutil.Process) -> str:
    # Process ids are reused, so the start counts too: from boot, because the wall clock gets adjusted.
    return f"S-{process.pid:x}-{round(10 * (process.create_time() - psutil.boot_time())):x}"
