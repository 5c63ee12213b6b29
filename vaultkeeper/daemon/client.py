"""The thin client, and what it shares with the server.

It runs before anything else is imported, so it uses only modules that Python has loaded already or that are
built in. Whatever goes wrong, it returns None and the command answers by itself.
"""

import marshal
import os
import sys

from vaultkeeper import build

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _socket

_FOLDER = os.path.join("state", "daemon")  # Settings.daemon, which would take too long to import
SOCKET = "socket"
TAKEN = b"+"
_TAKEN_SECONDS = 0.3
_ANSWER_SECONDS = 5


def is_recall(arguments: list[str]) -> bool:
    """Tell whether the arguments are a recall that needs nothing of this process but its output."""
    local = {"-", "--help", "--version"}
    return command_name(arguments) in ("recall", "search") and local.isdisjoint(arguments)


def command_name(arguments: list[str]) -> str:
    """Return the first word that is not a global option."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("--"):
        at += 2 if arguments[at] in ("--project", "--cwd") else 1
    return "".join(arguments[at : at + 1])


def ask(arguments: list[str]) -> tuple[int, str, str] | None:
    """Return the daemon's exit status, output and error output for a command, or None if it gives none."""
    import _socket  # not above: every hook loads this module, for `command_name`

    if not hasattr(_socket, "AF_UNIX"):
        return None
    home = os.path.expanduser(os.environ.get("CONTINUUM_HOME") or "~/.continuum")
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        here, identity = os.getcwd(), os.stat(".")
        connection.settimeout(_TAKEN_SECONDS)
        # From its folder, because a socket's path may be only about a hundred bytes long.
        os.chdir(os.path.join(home, _FOLDER))
        try:
            connection.connect(SOCKET)
        finally:
            os.chdir(here)
        connection.sendall(
            marshal.dumps((build(), arguments, here, identity.st_ino, dict(os.environ), sys.stdout.isatty()))
        )
        connection.shutdown(_socket.SHUT_WR)
        if connection.recv(1) != TAKEN:
            return None
        connection.settimeout(_ANSWER_SECONDS)
        status, output, errors = marshal.loads(receive(connection))
    except (OSError, EOFError, ValueError, TypeError):
        return None
    finally:
        connection.close()
    return status, output, errors


def receive(connection: "_socket.socket") -> bytes:
    """Read until the other side has finished writing."""
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))
