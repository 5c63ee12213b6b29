"""Choosing what of this machine's changes may leave it."""

from collections.abc import Set
from dataclasses import dataclass, field, replace
from enum import StrEnum

from vaultkeeper.errors import NeedsConfirmation
from vaultkeeper.store.context import Context
from vaultkeeper.store.listed_files import hidden_among
from vaultkeeper.sync.attachments import linked_by_shared_notes, targets_of, used_only_in_hiding
from vaultkeeper.sync.audiences import judge
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import is_about, note_at
from vaultkeeper.sync.excluded_arrivals import excluded_arrivals
from vaultkeeper.sync.masked_blockers import with_unlinked_blockers
from vaultkeeper.sync.masking import with_masks
from vaultkeeper.sync.merge_folders import Change, Changes, Side
from vaultkeeper.sync.obstacles import obstacles_at, with_other_names
from vaultkeeper.sync.purges import is_tombstone
from vaultkeeper.sync.shareable import is_attachment, is_note, is_safe
from vaultkeeper.sync.waiting import read_waiting
from vaultkeeper.vault import limits
from vaultkeeper.vault.audience import Audience, standing_of
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.file_lists import listed_in, may_list_files
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.marker import marker_in
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.readable import A_HIDDEN_NOTE
from vaultkeeper.vault.secrets import find_secrets, redacted
from vaultkeeper.vault.stray_nuls import first_new_secret_in_file
from vaultkeeper.vault.template import template_files
from vaultkeeper.vault.text import WIPED_HEADER, decode, has_wiped_header, is_text

_UNLINKED_BLOCKER = "its `blocked_by` names a hidden task with no brackets; write that as a [[link]], which is masked"
_STILL_SHARED = "it has become hidden, but the remote has it; `continuum sync --withdraw` removes the shared copy"
_REPLACED = (
    "a file that is excluded or ignored has taken its name, so the remote keeps its own version; "
    "`continuum status` says how to share yours"
)
_CANNOT_TAKE_MASK = (
    "it has lost a link that stood in for a mask from another clone of yours, and its header cannot take that mask "
    "back; make that property a plain list, in a header that parses"
)
_LISTS_HIDDEN_FILE = "that line names a file which is private or excluded now; take it out"
_FEWEST_LOST = 3

MASS_LOSS_REMEDY = (
    "`continuum sync --restore` brings them back; `continuum sync --allow-deletions` deletes them for all."
)


class Why(StrEnum):
    """Why a change stays on this machine."""

    PRIVATE = "private"
    RENAMED = "renamed"
    """It is hidden only by a name that it had, and nothing on the remote is to be withdrawn for it."""
    SECRET = "secret"
    UNLINKED = "unlinked"
    OUTSIDE = "outside"
    """A shared note uses the file, which lies in the vault around the folder."""
    UNFIT = "unfit"
    WAITING = "waiting"
    """The file cannot take a teammate's change."""


@dataclass(frozen=True)
class Held:
    """A change that was not sent. A private note is named only if the remote has it."""

    path: str
    why: Why
    message: str
    line: int | None = None

    def __str__(self) -> str:
        if self.why is Why.WAITING:
            return (
                f"{self.path} cannot take a teammate's change: {self.message}. Mend that, and the next sync merges it."
            )
        return f"{self.path}{f':{self.line}' if self.line else ''} was not sent: {self.message}."

    @property
    def is_hidden(self) -> bool:
        """Whether its name is not for agents."""
        return self.why in (Why.PRIVATE, Why.RENAMED)

    def for_agents(self) -> "Held":
        """Return it without the name of a hidden note."""
        if self.is_hidden:
            return replace(self, path=A_HIDDEN_NOTE)
        return self


@dataclass
class Outgoing:
    """`kept_back` has the paths of all the changes that stay here, including those that `held` does not name."""

    changes: dict[str, Change] = field(default_factory=dict)
    held: list[Held] = field(default_factory=list)
    kept_back: set[str] = field(default_factory=set)
    hidden: set[str] = field(default_factory=set)
    """Those of them that the remote's readers may not see."""
    withdrawn: set[str] = field(default_factory=set)
    """The changes that delete a file for the others, while it stays here."""
    uncovered: dict[str, Change] = field(default_factory=dict)
    """The edits by which files here get back the masks that are sent in them. See `borrowed_masks`."""


def choose(
    context: Context, clone: Clone, base: str | None, head: str | None, incoming: Changes, *, withdraw: bool
) -> Outgoing:
    """Sort the folder's changes since `base`. With `withdraw`, a shared note that is now hidden is deleted.

    What is sent has masks for its links to hidden notes, and so may differ from the file.
    """
    changes, problems = clone.live_changes(base, head)
    verdict = judge(context, clone, clone.tree(base), changes)
    changes = _with_unchanged(clone, base, changes, verdict.hidden)
    found = Outgoing(hidden=verdict.hidden, kept_back=verdict.hidden | verdict.unchecked | problems.keys())
    found.held += [Held(path, Why.UNFIT, reason) for path, reason in problems.items()]
    _hold_faulty(changes, found)
    for path in with_unlinked_blockers(context, clone, changes):
        found.held.append(Held(path, Why.UNFIT, _UNLINKED_BLOCKER))
        found.kept_back.add(path)
    _hold_listing_hidden_files(context, changes, found)
    waiting = _waiting_paths(clone, changes, incoming)
    found.kept_back |= waiting
    withdrawn = _hold_or_withdraw_shared(clone, changes, found, waiting, verdict.replaced, withdraw=withdraw)
    to_mask = changes
    if leaving := _keys_of(clone, withdrawn) & verdict.keys:
        to_mask = _with_unchanged(clone, base, changes, verdict.mentioning)
    masked = with_masks(context, clone, to_mask, found.kept_back, verdict.keys, leaving)
    found.changes, found.uncovered = masked.changes, masked.uncovered
    for old_path, path in masked.stuck.items():
        found.held.append(Held(path, Why.UNFIT, _CANNOT_TAKE_MASK))
        found.kept_back |= {old_path, path}
    found.changes |= {path: Change(old, None) for path, old in withdrawn.items()}
    found.withdrawn = set(withdrawn)
    _sort_attachments(context, clone, base, found, withdrawn)
    _hold_hidden_attachments(clone, changes, found)
    return found


def refuse_if_emptied(clone: Clone, base: str | None, outgoing: Outgoing) -> None:
    """Raise NeedsConfirmation if most notes have gone."""
    if loss := describe_mass_loss(clone, base, outgoing):
        raise NeedsConfirmation(f"{loss}, so nothing was synced.", MASS_LOSS_REMEDY)


def describe_mass_loss(clone: Clone, base: str | None, outgoing: Outgoing) -> str | None:
    """Say how many notes have gone, if most have. Claims, conflicts and withdrawn notes are meant to go."""
    changes = outgoing.changes

    def counts(path: str) -> bool:
        if path in outgoing.withdrawn:
            return False
        return is_note(path) and is_safe(path) and path != MARKER and not path.startswith(("Claims/", FOLDER))

    gone = [path for path, change in changes.items() if _is_emptied(change) and counts(path)]
    if not gone:
        return None
    side = Side(changes)
    notes = set(filter(counts, clone.tree(base)))
    lost = {path for path in gone if side.successor(path) in (None, path)}
    own = notes - template_files().keys()
    own_lost = lost - template_files().keys()
    most_are_lost = len(own_lost) >= _FEWEST_LOST and 2 * len(own_lost) > len(own)
    if lost != notes and not most_are_lost:
        return None
    if own_lost:
        lost, notes = own_lost, own
    return f"{clone.vault.folder} has lost {len(lost):,} of its {len(notes):,} notes"


def _is_emptied(change: Change) -> bool:
    """Tell whether a file has been deleted, or left blank."""
    return bool(change.old) and not (change.new or b"").strip()


def _with_unchanged(clone: Clone, base: str | None, changes: Changes, paths: Set[str]) -> dict[str, Change]:
    """Add some shared files to the changes, as changes that change nothing."""
    unchanged = clone.contents(base, paths - changes.keys())
    return {**changes, **{path: Change(data, data) for path, data in unchanged.items()}}


def _hold_faulty(changes: Changes, found: Outgoing) -> None:
    """Keep back what is unfit to send, and its conflict notes: seeing their lost lines, others would settle them."""
    faulty = {}
    for path, (old, new) in changes.items():
        if new is None:
            continue
        if path in found.hidden:
            if not old and _name_holds_secret(path):
                found.held.append(Held(redacted(path), Why.SECRET, "its name holds what looks like a secret"))
        elif held := _fault(path, old or b"", new):
            found.held.append(held)
            faulty[path] = new
    found.kept_back |= faulty.keys()
    for path, (_, new) in changes.items():
        if new and is_note(path) and path.startswith(FOLDER) and any(is_about(new, *each) for each in faulty.items()):
            found.kept_back.add(path)


def _hold_listing_hidden_files(context: Context, changes: Changes, found: Outgoing) -> None:
    """Keep back a record that would be the first to name a project's file that has been hidden since."""
    for path, (old, new) in changes.items():
        if not new or not is_note(path) or path in found.kept_back:
            continue
        text = decode(new)
        if not may_list_files(text):
            continue
        note = note_at(path, new)
        known = listed_in(note.type, decode(old or b""))
        listed = [each for each in listed_in(note.type, text) if each not in known]
        if hidden := hidden_among(context.settings, context.place(), note.project, listed, Audience.EVERYONE):
            line = text.partition(hidden[0])[0].count("\n") + 1
            found.held.append(Held(path, Why.UNFIT, _LISTS_HIDDEN_FILE, line))
            found.kept_back.add(path)


def _waiting_paths(clone: Clone, changes: Changes, incoming: Changes) -> set[str]:
    """Return the changed files that lack a teammate's change, or will be unable to take one that is `incoming`."""
    contested = with_other_names(changes.keys() & incoming.keys(), changes)
    blocked = obstacles_at(clone, contested).keys() | read_waiting(clone.vault.folder).blobs.keys()
    return with_other_names(blocked, changes) & changes.keys()


def _hold_or_withdraw_shared(
    clone: Clone, changes: Changes, found: Outgoing, waiting: Set[str], replaced: Set[str], *, withdraw: bool
) -> dict[str, bytes]:
    """Deal with the shared files whose successors are kept back. Returns those to delete, as the remote has them."""
    side, withdrawn = Side(changes), {}
    teammates = excluded_arrivals(clone)
    for path, (old, _) in changes.items() if found.kept_back else ():
        place = side.successor(path) if old is not None else None
        if old is None or place not in found.kept_back:
            continue
        found.kept_back.add(path)  # or a note that was renamed as well would reach the others as deleted
        if path in teammates and place != path:  # it has only gone along with the folder that this user excludes
            continue
        if place == path and path in replaced:
            found.held.append(Held(path, Why.RENAMED, _REPLACED))
        elif place in found.hidden and withdraw and path not in waiting:
            withdrawn[path] = old
        elif place in found.hidden and not is_tombstone(old):
            found.held.append(Held(path, Why.PRIVATE, _STILL_SHARED))
    return withdrawn


def _keys_of(clone: Clone, notes: dict[str, bytes]) -> set[str]:
    """Return the names and labels of some notes."""
    keys: set[str] = set()
    for path, data in notes.items():
        standing = standing_of(clone.vault, parse_note(clone.vault, f"{clone.vault.own}{path}", data))
        keys |= standing.names | standing.labels
    return keys


def _name_holds_secret(path: str) -> bool:
    return next(find_secrets(path), None) is not None


def _fault(path: str, old: bytes, new: bytes) -> Held | None:
    """Return why a file is unfit to send, if it is."""
    if not old and _name_holds_secret(path):
        return Held(redacted(path), Why.SECRET, "its name holds what looks like a secret")
    if is_note(path) and len(new) > limits.NOTE_BYTES:
        return Held(path, Why.UNFIT, f"it is over the limit of {limits.NOTE_BYTES // 1_000_000} MB for a note")
    if is_note(path) and not is_text(new):
        return Held(path, Why.UNFIT, "it is not UTF-8 text; save it as UTF-8")
    if is_note(path) and has_wiped_header(new):
        return Held(path, Why.UNFIT, WIPED_HEADER)
    if secret := first_new_secret_in_file(new, old):
        return Held(path, Why.SECRET, f"that line holds what looks like {secret[0]}", secret[1])
    if path == MARKER and _has_lost_id(old, new):
        return Held(path, Why.UNFIT, "it has lost the environment's id")
    if is_note(path) and (line := _new_conflict_marker_line(old, new)):
        return Held(path, Why.UNFIT, "it holds git conflict markers", line)
    return None


def _has_lost_id(old: bytes, new: bytes) -> bool:
    """Tell whether a change of the environment's marker file changes or damages its id."""
    if not old:
        return False
    was, now = marker_in(old), marker_in(new)
    if was is None or now is None:
        return was != now
    return was.id != now.id


def _new_conflict_marker_line(old: bytes, new: bytes) -> int | None:
    """Return the line of git's conflict markers, if a change brings the first."""
    if b"<<<<<<<" not in new or b"<<<<<<<" in old:
        return None
    from vaultkeeper.vault.markup import scan_markup

    return scan_markup(decode(new), 1).merge_marker_line


def _hold_hidden_attachments(clone: Clone, changes: Changes, found: Outgoing) -> None:
    """Keep back a new file that an unshared note uses, unless a link made on this machine shares it."""
    hidden = {path: new for path, (_, new) in changes.items() if new and path in found.hidden}
    for path in used_only_in_hiding(clone, found.changes, hidden):
        _hold_unlinked(found, path, "no shared note has a link to it that was made here")


def _sort_attachments(
    context: Context, clone: Clone, base: str | None, found: Outgoing, withdrawn: dict[str, bytes]
) -> None:
    """Share an attachment while a shared note links to it, and withdraw it with the last such note."""
    saved = [path for path, change in found.changes.items() if is_attachment(path) and change.new is not None]
    if not saved and not withdrawn:
        return
    deleted = {path for path, change in found.changes.items() if change.new is None}
    files = {path for path in (*clone.tree(base), *found.changes, *found.kept_back) if not is_note(path)} - deleted
    linked = linked_by_shared_notes(context, clone, files, found.kept_back)
    side = Side(found.changes)
    renamed = {side.successor(path) for path in filter(is_attachment, deleted)}
    for path in set(saved) - linked - renamed:
        _hold_unlinked(found, path, "no shared note links to it")
    orphans = _attachments_of(clone, withdrawn, files) - linked
    for path, data in clone.contents(base, orphans).items():
        found.changes[path] = Change(data, None)


def _attachments_of(clone: Clone, notes: dict[str, bytes], files: Set[str]) -> set[str]:
    """Return the attachments among `files` that some notes link to."""
    links = []
    for path, data in notes.items():
        links += [(path, link.target) for link in parse_note(clone.vault, path, data).links]
    return set(filter(is_attachment, targets_of(links, files, clone.vault.own or "")))


def _hold_unlinked(found: Outgoing, path: str, reason: str) -> None:
    del found.changes[path]
    found.kept_back.add(path)
    found.held.append(Held(path, Why.UNLINKED, reason))
