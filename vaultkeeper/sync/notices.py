"""Warnings about a note that was synced. They are kept, because nobody watches an automatic sync."""

from collections.abc import Iterator
from contextlib import contextmanager

from vaultkeeper.store.context import Context
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.secrets import masked
from vaultkeeper.vault.sync_state import add_notice, drop_notices, read_notices


def lost_link(path: str) -> str:
    """Return the warning that a masked link could not be put back."""
    return (
        f"Another machine's edit of {masked(path)} removed a link of yours to a hidden note, or left its place "
        "in doubt. `continuum history` has the version with the link."
    )


def borrowed_masks(path: str) -> str:
    """Return the warning that links stand in for those that this user's other machine has."""
    return (
        f"In {masked(path)}, links have taken the place of masks from another clone of yours. "
        "That clone keeps its own links, whether or not they are the same."
    )


def mask_put_back(path: str) -> str:
    """Return the warning that a removal here has not reached this user's other machine."""
    return (
        f"In {masked(path)}, you removed a link that stood in for a mask from another clone of yours. The mask is "
        "back, since it may be another link. To be rid of it, remove that link in the other clone."
    )


def link_kept(path: str) -> str:
    """Return the warning that a removal elsewhere has not been followed here."""
    return (
        f"In {masked(path)}, another machine removed a mask that a link of yours stood in for. That may have been "
        "another link, so yours stays. If it should go, remove it here too."
    )


def disputed_blocker(path: str) -> str:
    """Return the warning that two copies of a hidden task may disagree on whether it is finished."""
    return (
        f"Another machine has changed whether a hidden task holds up {masked(path)}. "
        "For teammates it does, as long as its copy on any of your machines is unfinished."
    )


def masked_dangling_link(path: str) -> str:
    """Return the warning that a link is masked though no hidden note here has its name."""
    return (
        f"In {masked(path)}, a link that leads to no note may have taken the place of a mask. "
        "It is sent as a mask until its note is there and can be seen."
    )


def may_be_purged(path: str) -> str:
    """Return the warning that a note which was shared before a purge arrived may be the purged one."""
    return (
        f"{masked(path)} came from another machine with words of a note that you have purged, and may be that note. "
        "If it is, purge it too."
    )


def doubtful_retirement(path: str) -> str:
    """Return the warning that history cannot tell which text an older version's merge retired."""
    return (
        f"{masked(path)} was retired by a teammate on an older Continuum, who may not have seen its latest text. "
        "If that text still holds, `continuum restore` brings it back."
    )


def give_notice(context: Context, vault: Vault, path: str, warning: str) -> None:
    """Warn about a note now, and keep the warning for `status`."""
    add_notice(vault.folder, path, warning)
    context.reporter.warn(warning)


@contextmanager
def delivering_notices(context: Context, vault: Vault, *, unattended: bool) -> Iterator[None]:
    """Around a sync that a person runs: once it has worked, repeat the notices of earlier ones, and forget them all."""
    earlier = read_notices(vault.folder)
    yield
    if unattended or context.settings.sees_as_agent:
        return
    for notice in earlier:
        context.reporter.warn(notice.message)
    if told := read_notices(vault.folder):
        drop_notices(vault.folder, told)
