"""The process for which this thread works: this one, or in the daemon a client. It is loaded for every tool call.

Whatever goes by a process's id, ancestors, arguments or working folder asks here. For its variables, the daemon has
`os.environ` do so.
"""

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import TypeVar

    Result = TypeVar("Result")


class CallerLeft(BaseException):
    """The client no longer waits, and may be doing the work itself. Like Ctrl-C, this is not to be caught."""


class Client:
    """A process that has handed over its command. `pid` is None if the daemon cannot see that process.

    `sessions` keeps what has been found among its ancestors, by host, and `chores` what can wait for its answer.
    """

    def __init__(
        self,
        pid: int | None,
        arguments: list[str],
        folder: str,
        environ: "Mapping[str, str]",
        is_waiting: "Callable[[], bool]",
    ) -> None:
        self.pid = pid
        self.arguments = arguments
        self.folder = folder
        self.environ = environ
        self.is_waiting = is_waiting
        self.sessions: dict[str, str | None] = {}
        self.chores: list[Callable[[], object]] = []


_own = _thread._local()


def work_for(client: Client) -> None:
    """Have this thread work for a client until it ends."""
    _own.client = client


def on_another_thread(work: "Callable[[], Result]") -> "Callable[[], Result]":
    """Return some work so that a new thread which runs it works for this thread's caller."""
    served = client()

    def for_the_same_caller() -> "Result":
        _own.client = served
        return work()

    return for_the_same_caller


def client() -> Client | None:
    """Return the client for which this thread works, if any."""
    return getattr(_own, "client", None)


def pid() -> int | None:
    """Return the caller's process id, or None if it cannot be seen."""
    if served := client():
        return served.pid
    return os.getpid()


def arguments() -> list[str]:
    """Return the caller's arguments, without its program."""
    if served := client():
        return served.arguments
    return sys.argv[1:]


def located(path: str) -> str:
    """Return a path that leads from this process to where `path` leads from the caller's working folder."""
    if served := client():
        return os.path.join(served.folder, path)
    return path


def check_waiting() -> None:
    """Raise CallerLeft if a client has given up or ended. Ask after anything slow, before acting on it."""
    if (served := client()) and not served.is_waiting():
        raise CallerLeft


def when_answered(chore: "Callable[[], object]") -> None:
    """Do some work that the answer does not rest on: now, or in the daemon as soon as the client has its answer.

    The client may have ended by then, so the work must not look at its process.
    """
    if served := client():
        served.chores.append(chore)
    else:
        chore()
