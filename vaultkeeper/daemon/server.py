"""The daemon's socket: only its user can open it, and it takes only what it can answer exactly as the client would."""

import logging
import marshal
import os
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import chdir, suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

import vaultkeeper
from vaultkeeper.daemon import client

_LOG = logging.getLogger("vaultkeeper.daemon")
_CLIENT_SECONDS = 10
# The daemon reads local time and `~` from its own environment, so it serves only clients that agree on them.
_MUST_AGREE = ("TZ", "HOME")


class Command(NamedTuple):
    """A command line, and the surroundings of the process that was given it."""

    arguments: list[str]
    folder: str
    environ: Mapping[str, str]
    terminal: bool


Runner: TypeAlias = Callable[[Command], tuple[int, str, str]]
"""Runs a command and returns its exit status, output and error output."""


def listen(folder: Path, run: Runner) -> None:
    """Answer clients on background threads from now on. Call it before any other thread has started."""
    listener = socket.socket(socket.AF_UNIX)
    folder.chmod(0o700)
    (folder / client.SOCKET).unlink(missing_ok=True)
    with chdir(folder):
        listener.bind(client.SOCKET)
    (folder / client.SOCKET).chmod(0o600)
    listener.listen(128)
    threading.Thread(target=_accept, args=(listener, run, vaultkeeper.build()), daemon=True).start()


def _accept(listener: socket.socket, run: Runner, build: str) -> None:
    while True:
        with suppress(ConnectionError):
            threading.Thread(target=_serve, args=(listener.accept()[0], run, build), daemon=True).start()


def _serve(connection: socket.socket, run: Runner, build: str) -> None:
    with connection, suppress(OSError, EOFError, ValueError, TypeError):  # a client that left, or is not one of ours
        connection.settimeout(_CLIENT_SECONDS)
        their_build, *request = marshal.loads(client.receive(connection))
        if their_build != build:
            return
        arguments, folder, inode, environ, terminal = request
        agrees = all(environ.get(name) == os.environ.get(name) for name in _MUST_AGREE)
        # In a container that shares the home folder, the same path may be another place.
        if agrees and client.is_recall(arguments) and os.stat(folder).st_ino == inode:
            connection.sendall(client.TAKEN)
            try:
                answer = run(Command(arguments, folder, environ, terminal))
            except Exception:
                _LOG.exception("A recall failed; its client answers by itself.")
            else:
                connection.sendall(marshal.dumps(answer))
