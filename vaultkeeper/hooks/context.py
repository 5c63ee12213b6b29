"""The memory as a hook sees it."""

import os
from dataclasses import replace
from pathlib import Path

from vaultkeeper.config import read_settings
from vaultkeeper.environments.agent_session import Session
from vaultkeeper.hosts.callers import as_caller
from vaultkeeper.hosts.registry import host_named
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.real_paths import real_path
from vaultkeeper.reporting import Silent
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.sync.namesake_looks import check_user
from vaultkeeper.system import caller, deadline

_SECONDS_LEFT_TO_FORK = deadline.DEADLINE_SECONDS * 7 / 8
_MANY_NOTES = 1000
_shared: dict[Path, Cache] = {}


class _Hurried(Silent):
    """Says nothing, but takes a long list of notes to index as a sign that time may run out."""

    def progress(self, activity: str, done: int, total: int) -> None:
        if total - done > _MANY_NOTES:
            deadline.expect_long_work()


def share_cache(cache: Cache) -> None:
    """Have the hooks that this process answers read through a cache that outlives each of them."""
    _shared[cache.folder] = cache


def context_for(host: str, folder: str) -> Context:
    """Return the context of a host's agent that works in `folder`."""
    settings = read_settings(os.environ, host)
    cache = _shared.get(settings.cache) or Cache(settings)
    return Context(settings, Path(real_path(caller.located(folder))), False, _Hurried(), cache, check_user=check_user)


def context_of(session: Session, folder: str) -> Context:
    """Return the context of the conversation, or its subagent, that an event comes from."""
    context = context_for(session.host, folder)
    conversation = session.id if host_named(session.host).names_conversations else None
    return replace(context, settings=as_caller(context.settings, conversation, session.subagent or None))


def is_in_the_daemon(context: Context) -> bool:
    """Tell whether the context reads through a cache that is kept current between hooks."""
    return context.settings.cache in _shared


def scanning_once(context: Context) -> Context:
    """Return the context with a cache in which one scan serves several reads.

    It is not for a read that must come after a look at the files, as that for a `Watch` must.
    """
    if is_in_the_daemon(context):
        return context
    from vaultkeeper.index.early_check import CommandCache

    return replace(context, cache=CommandCache(context.settings))


def start_scan(context: Context, extent: Extent) -> None:
    """Have a scan run while code loads. That forks, so only a hook whose watchdog still sleeps does it."""
    if is_in_the_daemon(context):
        return
    if _SECONDS_LEFT_TO_FORK < deadline.seconds_left() <= deadline.DEADLINE_SECONDS:
        context.expect_to_read(extent)
