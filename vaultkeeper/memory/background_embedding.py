"""Embedding the vault from a process that is running anyway.

A local model's backlog goes to a child of low priority. A thread would share the interpreter's lock and the model's
threads with the answers, so it could not have a lower priority without slowing them. The child never opens the index.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

import psutil

from vaultkeeper.config import Provider, Settings, with_current_choices
from vaultkeeper.errors import ContinuumError, ModelUnavailable
from vaultkeeper.index.embedding import Waiting, embed_notes
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.memory.embeddings import current_embedder, runs_here
from vaultkeeper.memory.vector_stores import open_store
from vaultkeeper.reporting import Reporter, Silent
from vaultkeeper.store.context import Context
from vaultkeeper.store.embedding import read_backlog
from vaultkeeper.system.background import UNSEEN
from vaultkeeper.system.files import make_private_folders, writing_to
from vaultkeeper.system.heap import return_free_memory
from vaultkeeper.system.locks import locked
from vaultkeeper.vault.location import Vault

_MOST_WITHOUT_A_CHILD = 3
# Work is done in turns, so that a note just saved, or a change of model, need not wait behind a backlog.
_TURN_SECONDS = 10
_CHILD_TURN_SECONDS = 30
_REST_SECONDS = 60
_UNFINISHED = 75
_LOWEST_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)


def keep_embedding(context: Context) -> None:
    """Take turns for ever at the notes in reach, while a model on this machine is enabled."""
    while True:
        finished = True
        with suppress(ContinuumError, OSError):  # `doctor` and the next read report it
            settings = with_current_choices(context.settings, os.environ)
            if runs_here(settings):
                vaults = replace(context, reporter=Silent()).vaults_and_sources(context.place())
                finished = take_turn(settings, context.cache, vaults)
        if finished:
            time.sleep(_REST_SECONDS)


def take_turn(settings: Settings, cache: Cache, vaults: Sequence[Vault]) -> bool:
    """Embed for a while, and drop the vectors of what is gone. Returns False if there is more to do.

    Raises Busy if another process is taking its turn, and ModelUnavailable.
    """
    with ExitStack() as stack:
        stack.callback(return_free_memory)  # a turn lists every note's key
        with writing_to(settings.state):
            make_private_folders(settings.home, settings.state)
            stack.enter_context(locked(settings.state / "embedding.lock", patience=0))
        embedder = current_embedder(settings)
        store = stack.enter_context(open_store(settings, embedder))
        backlog = read_backlog(settings, cache, vaults, embedder, store, Silent())
        is_local = settings.embeddings and settings.embeddings.provider is Provider.LOCAL
        if is_local and len(backlog.waiting) > _MOST_WITHOUT_A_CHILD:
            finished = _embed_in_child(settings, backlog.waiting)
        else:
            finished = embed_notes(embedder, store, backlog.waiting, Reporter(), stop_after=_TURN_SECONDS)
        if finished:
            backlog.prune(store)
        return finished


def _embed_in_child(settings: Settings, notes: list[Waiting]) -> bool:
    """Return whether the child finished. It ends when its input closes, and so whenever this process does."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=settings.home.anchor,
        **UNSEEN,
    ) as child:
        assert child.stdin
        # The child loads the model, and so starts its threads, only once it has the notes.
        with suppress(psutil.Error):
            psutil.Process(child.pid).nice(_LOWEST_PRIORITY)
        pickle.dump((settings, notes), child.stdin)
        child.stdin.flush()
        status = child.wait()
    if status not in (0, _UNFINISHED):
        raise ModelUnavailable("Embedding in the background failed.", "`continuum embeddings refresh` says why.")
    return status == 0


def _be_the_child() -> None:
    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)  # every batch is stored as it arrives

    settings, notes = pickle.load(sys.stdin.buffer)
    embedder = current_embedder(settings)
    with open_store(settings, embedder) as store:
        # Not sooner: on Windows, loading a library waits for a thread that is reading standard input.
        threading.Thread(target=end_with_parent, daemon=True).start()
        finished = embed_notes(embedder, store, notes, Silent(), stop_after=_CHILD_TURN_SECONDS)
    if not finished:
        sys.exit(_UNFINISHED)


if __name__ == "__main__":
    _be_the_child()
