"""Choosing what of this machine's changes may leave it."""

from dataclasses import dataclass, field
from enum import StrEnum

from vaultkeeper.errors import NeedsConfirmation
from vaultkeeper.memory.reach import Reach
from vaultkeeper.sync.attachments import linked_by_shared_notes, targets_of
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.copies import conflicts_about, digests_of, possible_copies, withdrawn_for_good
from vaultkeeper.sync.merge_folders import Change, Changes, Side
from vaultkeeper.sync.shareable import is_attachment, is_note, is_safe
from vaultkeeper.vault import limits
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.exclusions import Rule, git_rules_in, is_excluded, read_rules, rules_in
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.marker import marker_in
from vaultkeeper.vault.note import Scope
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.secrets import find_secrets, first_new_secret, redacted
from vaultkeeper.vault.template import template_files
from vaultkeeper.vault.text import caseless, decode

_FEWEST_LOST = 3


class Why(StrEnum):
    """Why a change stays on this machine."""

    PRIVATE = "private"
    SECRET = "secret"
    UNLINKED = "unlinked"
    UNFIT = "unfit"


@dataclass(frozen=True)
class Held:
    """A change that was not sent. A private note is named only if the remote has it."""

    path: str
    why: Why
    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''} was not sent: {self.message}."


@dataclass
class Outgoing:
    """`kept_back` has the paths of all the changes that stay here, including those that `held` does not name."""

    changes: dict[str, Change] = field(default_factory=dict)
    held: list[Held] = field(default_factory=list)
    kept_back: set[str] = field(default_factory=set)
    hidden: set[str] = field(default_factory=set)
    """Those of them that are private or excluded."""


def choose(reach: Reach, clone: Clone, base: str | None, head: str | None, *, withdraw: bool) -> Outgoing:
    """Sort the folder's changes since `base`. With `withdraw`, a shared note that is now private is deleted."""
    changes, problems = clone.live_changes(base, head)
    found = Outgoing({}, [Held(path, Why.UNFIT, reason) for path, reason in problems.items()], set(problems))
    hidden, exclusions = found.hidden, _Exclusions(clone)
    for path, (old, new) in changes.items():
        if new is None:
            continue
        if exclusions.cover(path) or _is_private(clone, path, new):
            hidden.add(path)
        elif held := _fault(path, old or b"", new):
            found.held.append(held)
        else:
            continue
        found.kept_back.add(path)
    changes = _keep_back_copies(clone, base, changes, found) if found.kept_back else changes
    for path in set(withdrawn_for_good(clone, base, changes)) - found.kept_back:
        found.kept_back.add(path)
        found.held.append(Held(path, Why.UNFIT, "it was withdrawn and quotes an entry that is gone, so delete it too"))
    side, withdrawn = Side(changes), {}
    for path, (old, _) in changes.items() if found.kept_back else ():
        place = side.successor(path) if old is not None else None
        if old is not None and place in hidden and withdraw:
            withdrawn[path] = old
        elif place in found.kept_back:
            found.kept_back.add(path)  # or a note that was renamed as well would reach the others as deleted
            message = "it has become private or excluded; `continuum sync --withdraw` removes the shared copy"
            found.held += [Held(path, Why.PRIVATE, message)] if place in hidden else []
    found.changes = {path: change for path, change in changes.items() if path not in found.kept_back}
    found.changes |= {path: Change(old, None) for path, old in withdrawn.items()}
    _sort_attachments(reach, clone, base, found, withdrawn)
    return found


def refuse_if_emptied(clone: Clone, base: str | None, changes: Changes) -> None:
    """Raise NeedsConfirmation if most notes have gone. Claims and conflicts are meant to go."""

    def counts(path: str) -> bool:
        return is_note(path) and is_safe(path) and path != MARKER and not path.startswith(("Claims/", FOLDER))

    gone = [path for path, (old, new) in changes.items() if old and not (new or b"").strip() and counts(path)]
    if not gone:
        return
    side, notes = Side(changes), set(filter(counts, clone.tree(base)))
    lost = {path for path in gone if side.successor(path) in (None, path)}
    own, own_lost = notes - template_files().keys(), lost - template_files().keys()
    if lost == notes or (len(own_lost) >= _FEWEST_LOST and 2 * len(own_lost) > len(own)):
        raise NeedsConfirmation(
            f"{clone.vault.folder} has lost {len(own_lost or lost):,} of its {len(own if own_lost else notes):,} "
            "notes, so nothing was synced.",
            "`continuum sync --restore` brings them back; `continuum sync --allow-deletions` deletes them for all.",
        )


def _keep_back_copies(clone: Clone, base: str | None, changes: Changes, found: Outgoing) -> dict[str, Change]:
    """Hide what repeats a hidden note, and return the changes with those copies that are shared already.

    A conflict note also waits for a note that is only held: the others, seeing its lost lines, would call it settled.
    """
    side = Side(changes)

    def versions(places: set[str]) -> dict[str, bytes]:
        return {path: new or old or b"" for path, (old, new) in changes.items() if side.successor(path) in places}

    hidden = versions(found.hidden)
    shared = possible_copies(clone, base) if any(map(is_note, hidden)) else {}
    files = {**shared, **changes}
    found.hidden |= conflicts_about(hidden, files) | digests_of(hidden, files)
    found.kept_back |= found.hidden | conflicts_about(versions(found.kept_back), changes)
    return {path: change for path, change in files.items() if path in changes or path in found.hidden}


class _Exclusions:
    def __init__(self, clone: Clone) -> None:
        self._vault = clone.vault
        self._rules: dict[str, list[Rule]] = {}

    def cover(self, path: str) -> bool:
        path = f"{self._vault.own}{path}"
        return is_excluded(path, self._in(path[: path.rfind("/") + 1]))

    def _in(self, folder: str) -> list[Rule]:
        if folder not in self._rules:
            root, above = self._vault.root, folder[: folder.rfind("/", 0, -1) + 1]
            rules = self._in(above) + rules_in(root, folder) if folder else read_rules(self._vault)
            self._rules[folder] = rules + (
                git_rules_in(root, folder) if folder.startswith(self._vault.own or "") else []
            )
        return self._rules[folder]


def _is_private(clone: Clone, path: str, data: bytes) -> bool:
    from vaultkeeper.vault.header import read_header

    if path == MARKER or not (is_note(path) or b"---" in data[:20]):
        return False
    header = read_header(decode(data[: limits.NOTE_BYTES]))
    personal = caseless(header.properties.first("scope") or "") == Scope.PERSONAL
    return header.private or (personal and not clone.vault.personal)


def _fault(path: str, old: bytes, new: bytes) -> Held | None:
    if not old and next(find_secrets(path), None):
        return Held(redacted(path), Why.SECRET, "its name holds what looks like a secret")
    if is_note(path) and len(new) > limits.NOTE_BYTES:
        return Held(path, Why.UNFIT, f"it is over the limit of {limits.NOTE_BYTES // 1_000_000} MB for a note")
    if b"\0" in new[:2000]:
        return Held(path, Why.UNFIT, "it is not UTF-8 text; save it as UTF-8") if is_note(path) else None
    if secret := first_new_secret(decode(new[: limits.NOTE_BYTES]), decode(old[: limits.NOTE_BYTES])):
        return Held(path, Why.SECRET, f"that line holds what looks like {secret[0]}", secret[1])
    if (
        path == MARKER
        and old
        and (now := marker_in(new)) != (was := marker_in(old))
        and (not now or not was or now.id != was.id)
    ):
        return Held(path, Why.UNFIT, "it has lost the environment's id")
    if is_note(path) and b"<<<<<<<" in new and b"<<<<<<<" not in old and (line := _marker_line(new)):
        return Held(path, Why.UNFIT, "it holds git conflict markers", line)
    return None


def _marker_line(data: bytes) -> int | None:
    from vaultkeeper.vault.markup import scan_markup

    return scan_markup(decode(data), 1).merge_marker_line


def _sort_attachments(
    reach: Reach, clone: Clone, base: str | None, found: Outgoing, withdrawn: dict[str, bytes]
) -> None:
    """Share an attachment while a shared note links to it, and withdraw it with the last such note."""
    saved = [path for path, change in found.changes.items() if is_attachment(path) and change.new is not None]
    if not saved and not withdrawn:
        return
    deleted = {path for path, change in found.changes.items() if change.new is None}
    files = {path for path in (*clone.tree(base), *found.changes, *found.kept_back) if not is_note(path)} - deleted
    linked, side = linked_by_shared_notes(reach, clone, files, found.kept_back), Side(found.changes)
    for path in set(saved) - linked - {side.successor(path) for path in deleted if is_attachment(path)}:
        del found.changes[path]
        found.kept_back.add(path)
        found.held.append(Held(path, Why.UNLINKED, "no shared note links to it"))
    links = (
        (path, link.target) for path, data in withdrawn.items() for link in parse_note(clone.vault, path, data).links
    )
    orphans = filter(is_attachment, targets_of(links, files, clone.vault.own or "") - linked)
    found.changes |= {path: Change(data, None) for path, data in clone.contents(base, orphans).items()}
