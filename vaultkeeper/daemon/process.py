"""The daemon's life: one instance, its log, and its end."""

import logging
import os
import signal
import socket
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import vaultkeeper
from vaultkeeper import __version__
from vaultkeeper.config import Settings
from vaultkeeper.daemon import client, server
from vaultkeeper.daemon.agent_detection import notice_agents
from vaultkeeper.daemon.auto_sync import Syncer
from vaultkeeper.daemon.control import LOG_BYTES, PORT_FILE, log_file
from vaultkeeper.daemon.warmer import Warmer
from vaultkeeper.errors import Busy
from vaultkeeper.hooks.context import share_cache
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.orchestration.teams.runners import own_workflows, stop_own_runners
from vaultkeeper.system import instance
from vaultkeeper.system.files import make_private_folders, writing_to

if TYPE_CHECKING:
    from vaultkeeper.web.answers import LoadMcp

_LOG = logging.getLogger("vaultkeeper.daemon")


def watch(settings: Settings, cache: WatchedCache, run: server.Runner, load_mcp: "LoadMcp", *, echo: bool) -> NoReturn:
    """Be the daemon until interrupted or terminated, logging to standard error too with `echo`. Raises Busy."""
    folder = settings.daemon
    with writing_to(settings.home):
        make_private_folders(settings.home, settings.state, folder)
        held = instance.claim(folder)
        _start_log(log_file(settings), echo=echo)
        if hasattr(socket, "AF_UNIX"):
            share_cache(cache)
            server.listen(folder, settings.home, run)
        _serve_http(settings, cache, load_mcp)
        instance.announce(folder, vaultkeeper.build())

    def end() -> NoReturn:
        try:
            stop_own_runners(settings)
            if instance.is_current(folder, held):
                (folder / client.SOCKET).unlink(missing_ok=True)
            _LOG.info("Stopped.")  # this raises if the signal came in the middle of another line
        finally:
            os._exit(0)  # other threads may be indexing, and every write of theirs is atomic

    def on_signal(*_: object) -> None:
        if not own_workflows(settings):
            end()
        # The interrupted thread may hold the index, which a workflow needs in order to stop.
        threading.Thread(target=end).start()

    signal.signal(signal.SIGTERM, on_signal)
    signal.signal(signal.SIGINT, on_signal)
    _LOG.info("Continuum %s is running as process %d.", __version__, os.getpid())
    syncer = Syncer(cache)
    threading.Thread(target=syncer.run, daemon=True).start()
    threading.Thread(target=notice_agents, daemon=True).start()
    # With its folder deleted, no client can reach it and `down` cannot find it.
    Warmer(cache, should_stop=lambda: not instance.is_current(folder, held), on_change=syncer.note_change).run()
    end()


def _serve_http(settings: Settings, cache: WatchedCache, load_mcp: "LoadMcp") -> None:
    (settings.daemon / PORT_FILE).unlink(missing_ok=True)
    if not settings.ui_port:
        return
    from vaultkeeper.web import serving
    from vaultkeeper.web.answers import Served

    try:
        serving.address_of(settings, settings.ui_port)  # this makes the token, which a client reads first
        listener = serving.listen(settings.ui_port)
    except Busy as error:
        _LOG.warning("The Control Center is not served: %s", error.message)
        return
    served = Served(lambda: load_settings(os.environ), None, cache, load_mcp)
    threading.Thread(target=serving.serve, args=(served, listener), daemon=True).start()
    (settings.daemon / PORT_FILE).write_text(str(settings.ui_port))
    _LOG.info("Serving the Control Center on port %d.", settings.ui_port)


def _start_log(file: Path, *, echo: bool) -> None:
    handlers: list[logging.Handler] = [
        RotatingFileHandler(file, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8", errors="replace")
    ]
    if echo:
        handlers.append(logging.StreamHandler(sys.stderr))
    logging.basicConfig(handlers=handlers, format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    _LOG.setLevel(logging.INFO)
