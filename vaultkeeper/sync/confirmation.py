"""`--confirm`: a claim or a task counts as taken only once the remote has accepted it."""

from collections.abc import Callable
from typing import TypeVar

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import Busy, CannotSync, RemoteUnavailable
from vaultkeeper.store.context import Context
from vaultkeeper.sync import exchange, tentative
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.exchange import Consent, Round
from vaultkeeper.sync.rounds import ROUNDS, CommittedOnly, open_clone, pause, shared_vault, sync_locked
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.sync_state import save_failure
from vaultkeeper.vault.writer import Written

Result = TypeVar("Result")


def confirmed(context: Context, act: Callable[[], Result]) -> Result:
    """Act on the remote's latest state and push; after a lost race, undo and act again on the newer one.

    Raises what `act` raises, CannotSync and RemoteUnavailable. Then nothing of the act remains.
    """
    clone = open_clone(context, shared_vault(context, personal=False))
    if not clone.url:
        raise CannotSync(
            "There is no remote to confirm it.",
            Advice("Run `continuum sync init URL`, or leave out ", Argument("confirm"), "."),
        )
    try:
        with clone.locked():
            return _act_until_accepted(context, clone, act)
    except CannotSync as error:
        save_failure(clone.vault.folder, error)
        raise
    except RemoteUnavailable as error:
        save_failure(clone.vault.folder, error)
        reason = error.reason if isinstance(error, CommittedOnly) else error.message
        raise RemoteUnavailable(
            f"The remote could not confirm it, so nothing was taken. ({reason})",
            Advice("Try again when it can be reached, or leave out ", Argument("confirm"), "."),
        ) from error


def _act_until_accepted(context: Context, clone: Clone, act: Callable[[], Result]) -> Result:
    for attempt in range(ROUNDS):
        pause(attempt)
        for overlap in sync_locked(context, clone, Consent()).overlaps:
            context.reporter.warn(overlap)
        accepted = False
        writes: list[Written] = []
        try:
            with context.writer.locked(), context.writer.recording(writes):
                try:
                    result = act()
                finally:
                    tentative.hold(clone, writes)
            accepted = _push(context, clone, writes, result)
        finally:
            if accepted:
                tentative.keep(clone)
            else:
                _undo(context, clone)
        if accepted:
            return result
    raise Busy("Other machines kept pushing first, so nothing was taken.", "Try again.")


def _push(context: Context, clone: Clone, writes: list[Written], taken: object) -> bool:
    tip = clone.git.commit_at(clone.tracking)
    planned = exchange.plan(context, clone, tip, Consent())
    is_kept_back = any(clone.vault.within_own(write.path) in planned.outgoing.kept_back for write in writes)
    if is_kept_back or (isinstance(taken, Note) and not _is_shared(planned, taken)):
        raise CannotSync(
            "The note cannot be shared, so nothing was taken.",
            Advice("See `continuum sync status`, or leave out ", Argument("confirm"), "."),
        )
    made = exchange.merge_and_receive(context, planned, Consent())
    return not made or made == tip or exchange.offer(clone, made)


def _is_shared(planned: Round, note: Note) -> bool:
    """Tell whether the remote will have a note. One that the caller held already may not have been written to."""
    clone, outgoing = planned.clone, planned.outgoing
    if not note.file.is_relative_to(clone.vault.folder):
        return False
    path = clone.vault.within_own(note.path)
    return path not in outgoing.kept_back and (path in outgoing.changes or path in clone.tree(planned.tip))


def _undo(context: Context, clone: Clone) -> None:
    if tentative.take_back(context, clone):  # commit that too, or a push with plain git would still deliver them
        exchange.commit_locally(
            exchange.plan(context, clone, clone.git.commit_at(clone.tracking), Consent()), Consent()
        )
