"""The work that the daemon does for a client once that has its answer."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vaultkeeper.system.caller import Client

_LOG = logging.getLogger("vaultkeeper.daemon")
_PATIENCE_SECONDS = 0.2


class Chores:
    """Keeps track of the clients whose chores are not done. Threads may share it."""

    def __init__(self) -> None:
        self._unfinished: set[Client] = set()
        self._changed = threading.Condition()

    def wait(self) -> None:
        """Wait a moment for them, since the next call would otherwise do the same work over."""
        with self._changed:
            self._changed.wait_for(lambda: not self._unfinished, _PATIENCE_SECONDS)

    @contextmanager
    def done_afterwards(self, served: Client) -> Iterator[None]:
        """Do a client's chores after the block, in which its answer is sent."""
        with self._changed:
            self._unfinished.add(served)
        try:
            yield
            served.is_waiting = lambda: True  # it has all that it asked for, and will repeat nothing
            for chore in served.chores:
                try:
                    chore()
                except Exception as error:  # its message could quote a prompt or a note
                    _LOG.error("Work after an answer failed with %s; a later call does it.", type(error).__name__)
        finally:
            with self._changed:
                self._unfinished.remove(served)
                self._changed.notify_all()
