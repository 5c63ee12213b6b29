"""One round of a sync: commit, merge away from the live folder, receive and push.

What is pushed is always one commit on the remote's tip. So each merge is made on one machine only, and a note
that was committed offline and then made private is in no history that leaves.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from vaultkeeper.errors import CannotSync, CannotWrite, RemoteUnavailable
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.sync.borrowed_masks import put_masks_back
from vaultkeeper.sync.changes import Changes, without_paths
from vaultkeeper.sync.clone import PERSONAL_TRAILER, Clone, is_sync_subject
from vaultkeeper.sync.incoming import receive
from vaultkeeper.sync.lost_base import rebuilt_base
from vaultkeeper.sync.masked_conflicts import conflicts_kept_open
from vaultkeeper.sync.merge_folders import Change, Side, merge_folders
from vaultkeeper.sync.name_clashes import without_clashes
from vaultkeeper.sync.notices import doubtful_retirement, give_notice, may_be_purged
from vaultkeeper.sync.older_merges import check_older_merges
from vaultkeeper.sync.outgoing import Outgoing, choose, refuse_if_emptied
from vaultkeeper.sync.private_copies import keep_privately, mark_private
from vaultkeeper.sync.renamed_purges import erase_traces_of_copies, possible_copies
from vaultkeeper.sync.taken_tasks import taken_tasks
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.marker import FORMAT, marker_in, read_marker

_RACE = lazy_pattern(r"fetch first|non-fast-forward|cannot lock ref|failed to (?:update|lock)|incorrect old value")
_STARTER_FILES = lazy_pattern(r"(?i)readme[^/]*|licen[cs]e[^/]*|\.[^/]+")


class Consent(NamedTuple):
    """What the user has agreed to."""

    withdraw: bool = False
    deletions: bool = False
    restore: bool = False


@dataclass
class Round:
    """`tip` is the remote's commit and `base` the last one that this machine shares with it, or a stand-in."""

    clone: Clone
    head: str | None
    tip: str | None
    base: str | None
    outgoing: Outgoing
    incoming: dict[str, Change]
    read_only: bool
    merged: dict[str, bytes | None] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)
    """The incoming notes whose retirement may have been meant for an earlier text."""
    to_keep: dict[str, bytes] = field(default_factory=dict)
    """The files that a purge takes whole, though they may have words of this user's."""
    to_hide: list[str] = field(default_factory=list)
    """The new notes that may be purged ones in other words. They are not sent."""


def plan(context: Context, clone: Clone, tip: str | None, consent: Consent, *, base: str | None = None) -> Round:
    """Work out what a round would do, changing nothing. Raises CannotSync for a remote that is not ours."""
    head = clone.git.commit_at("HEAD")
    base = base or clone.common_ancestor(head, tip)
    if tip != base:
        check_remote(clone, tip, first_contact=base is None)
    has_shared_history = base is not None
    to_keep: dict[str, bytes] = {}
    untraced: list[str] = []
    if tip and not has_shared_history:
        base, to_keep, untraced = rebuilt_base(context, clone, head, tip)
    incoming = clone.changes(base, tip)
    outgoing = choose(context, clone, base, head, incoming, withdraw=consent.withdraw)
    to_hide = _keep_back_possible_copies(incoming, outgoing, untraced)
    marker = marker_in(incoming[MARKER].new or b"") if MARKER in incoming else read_marker(clone.vault.folder)
    read_only = bool(marker and marker.format > FORMAT)
    merged = {} if read_only else merge_folders(incoming, outgoing.changes)
    planned = Round(clone, head, tip, base, outgoing, incoming, read_only, merged, to_keep=to_keep, to_hide=to_hide)
    if not base or not tip or read_only:
        return planned
    if has_shared_history:  # else nothing tells which commits have been checked already
        _mend_older_commits(planned, base, tip)
    planned.merged |= conflicts_kept_open(clone, tip, outgoing.changes, planned.merged)
    return planned


def _keep_back_possible_copies(incoming: Changes, outgoing: Outgoing, untraced: list[str]) -> list[str]:
    """Take out of what is sent the new notes that may be purged ones, and return them."""
    paths = possible_copies(Side(incoming), Side(outgoing.changes))
    paths += [path for path in untraced if path in outgoing.changes and path not in paths]
    outgoing.changes = without_paths(outgoing.changes, paths)
    outgoing.kept_back.update(paths)
    return paths


def _mend_older_commits(planned: Round, base: str, tip: str) -> None:
    """Add to a merge what the commits of an older Continuum, from `base` to `tip`, have left undone."""
    clone, incoming, outgoing = planned.clone, planned.incoming, planned.outgoing
    touched = outgoing.changes.keys() | outgoing.hidden
    untouched = without_paths(incoming, touched)
    repairs = check_older_merges(clone, base, tip, untouched)
    planned.merged |= repairs.files
    planned.doubtful = repairs.doubtful
    arriving = {path: planned.merged.get(path) for path in incoming if path not in outgoing.hidden}
    planned.merged |= taken_tasks(clone, base, tip, arriving)


def commit_locally(planned: Round, consent: Consent) -> None:
    """Commit what may be shared. What may not goes back, in that commit, to what the remote has."""
    clone, changes = planned.clone, planned.outgoing.changes
    if not consent.deletions:
        refuse_if_emptied(clone, planned.base, planned.outgoing)
    undone = clone.differing(planned.base, planned.head) - changes.keys()
    files = (
        dict.fromkeys(undone) | clone.contents(planned.base, undone) | {path: new for path, (_, new) in changes.items()}
    )
    if undone & planned.outgoing.kept_back:  # start over, so that not even a push by hand delivers it
        made = clone.commit(planned.base, {path: new for path, (_, new) in changes.items()})
    else:
        made = clone.commit(planned.head, files)
    clone.move_head(planned.head, made)
    planned.head = made


def merge_and_receive(context: Context, planned: Round, consent: Consent) -> str | None:
    """Commit the local work, put it on the remote's tip, make the folder match, and return that commit."""
    clone, started_at = planned.clone, planned.head
    for path in planned.to_hide:
        mark_private(context, clone.vault, path)
    commit_locally(planned, consent)
    if planned.read_only and planned.outgoing.changes:
        raise CannotWrite(
            "The shared environment has a newer format, which this version can only read, so "
            f"{counted(len(planned.outgoing.changes), 'change')} made here cannot be merged. Nothing is lost.",
            "Upgrade Continuum, then sync again.",
        )
    if not planned.read_only:
        put_masks_back(context, clone, planned.outgoing.uncovered)
    is_as_committed = planned.merged == {path: new for path, (_, new) in planned.outgoing.changes.items()}
    if started_at == planned.tip == planned.base and is_as_committed:
        return planned.head
    remarks = []
    if not planned.outgoing.kept_back:
        remarks = _subjects_by_hand(clone, planned.base, started_at)
    files = without_clashes(context, clone, planned.tip, planned.merged, base=planned.base)
    made = clone.commit(planned.tip, files, remarks)
    if made is None:  # nothing is shareable yet
        return None
    for path in planned.doubtful:
        give_notice(context, clone.vault, path, doubtful_retirement(path))
    for path in possible_copies(Side(planned.outgoing.changes), Side(planned.incoming)):
        give_notice(context, clone.vault, path, may_be_purged(path))
    for path, data in planned.to_keep.items():
        keep_privately(context, clone.vault, path, data)
    receive(context, clone, planned.head, made)
    erase_traces_of_copies(context, clone.vault, planned.incoming, planned.outgoing.changes)
    return made


def _subjects_by_hand(clone: Clone, base: str | None, head: str | None) -> list[str]:
    """Return the subjects of the user's own commits since `base`."""
    if head is None or head == base:
        return []
    span = head
    if base:
        span = f"{base}..{head}"
    subjects = clone.git.text("log", "--no-merges", "--format=%s", span).splitlines()
    return [subject for subject in subjects[:50] if not is_sync_subject(subject)]


def offer(clone: Clone, commit: str) -> bool:
    """Push. Returns False if another machine got there first, and raises RemoteUnavailable for any other refusal."""
    try:
        clone.push(commit)
    except RemoteUnavailable as error:
        if _RACE.search(error.message):
            return False
        raise
    return True


def was_refused(error: RemoteUnavailable) -> bool:
    """Tell, by git's own words, whether the remote was reached and would not take a push."""
    return "rejected" in error.message


def check_remote(clone: Clone, tip: str | None, *, first_contact: bool) -> None:
    """Raise CannotSync unless the remote holds this very folder, or is as good as empty."""
    marker = marker_in(clone.contents(tip, [MARKER]).get(MARKER, b""))
    if not tip or (marker and marker.id == clone.vault.identity):
        return
    if marker and clone.vault.personal:
        raise CannotSync("That remote holds a shared environment, where personal notes must not go.", "Use another.")
    if marker:
        raise CannotSync(
            "The remote holds another environment.",
            "Join it with `continuum env clone URL`, or use an empty repository.",
        )
    if clone.vault.personal and (
        not first_contact or clone.git.text("log", "-1", "-F", f"--grep={PERSONAL_TRAILER}", tip)
    ):
        return
    if not all(map(_STARTER_FILES.fullmatch, clone.listing(tip))) or not first_contact:
        raise CannotSync(
            "The remote holds other files, and not these notes."
            if first_contact
            else f"The remote has lost its {MARKER}.",
            "Use an empty repository." if first_contact else "Revert that commit with git, then sync again.",
        )
