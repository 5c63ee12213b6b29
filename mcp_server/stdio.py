"""Running the server on standard input and output, for exactly as long as its client lives."""

import asyncio
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NoReturn

from mcp_server.calls import Calls
from mcp_server.server import Offer, Server
from mcp_server.toolsets import add_tools
from vaultkeeper.config import Settings
from vaultkeeper.environments.agent_processes import serve_process
from vaultkeeper.errors import ContinuumError
from vaultkeeper.hosts.registry import HOST_NAMES
from vaultkeeper.index.watched_cache import SessionCache
from vaultkeeper.reporting import Silent
from vaultkeeper.system.lifetime import end_quietly
from vaultkeeper.system.sessions import starter

_HANDSHAKE_SECONDS = 1


def serve_stdio(settings: Settings, project: Path, offer: Offer) -> NoReturn:
    """Serve until standard input or output closes."""
    calls = Calls(settings, project, SessionCache(settings), _serve_starter(settings))
    threading.Thread(target=_warm_up, args=(calls,), daemon=True).start()
    server = Server(calls, offer, lifespan=_until_a_pipe_breaks)
    add_tools(server)
    try:
        server.run()
    except* OSError:
        pass  # the last answers had no reader
    end_quietly()


def _serve_starter(settings: Settings) -> str | None:
    """Return the process that has started the server, and show that it runs for as long as the server does."""
    found = starter()
    if not found or sys.stdin.isatty():  # a person has started it, and the terminal is no agent
        return None
    process, programs = found
    serve_process(str(settings.home), process, is_nameless=set(programs).isdisjoint(HOST_NAMES))
    return process


@asynccontextmanager
async def _until_a_pipe_breaks(_: object) -> AsyncIterator[None]:
    """End at once when an answer cannot be written. The SDK cancels its work then, but waits for more input."""
    try:
        yield
    except asyncio.CancelledError:
        end_quietly()


def _warm_up(calls: Calls) -> None:
    """Index and embed while the agent is still thinking, but only after the handshake has had the processor."""
    time.sleep(_HANDSHAKE_SECONDS)
    with suppress(ContinuumError, OSError):  # the first real call will report it
        calls.open(Silent()).sources.list()
    with suppress(ContinuumError):
        calls.open(Silent()).embeddings.keep_current()
