"""A mask does not say what it stands for. So in `blocked_by`, that of an unfinished task is sent with a label.

Like the mask, the label is worked out anew at each sync, and is never written to the owner's file. Where the user's
machines disagree, the label stays: each puts it on while its copy of the task is open, and takes it off only once.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from vaultkeeper.store.context import Context
from vaultkeeper.store.store import Store
from vaultkeeper.sync.changes import Change, Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.mask_forms import MASK
from vaultkeeper.sync.masked_links import as_data, as_text, links_in_header
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.masks import BLOCKER_LABEL, as_blocker
from vaultkeeper.vault.properties import key_form
from vaultkeeper.vault.references import mentions_in
from vaultkeeper.vault.text import content_hash, decode

if TYPE_CHECKING:
    from vaultkeeper.store.tasks import Card
    from vaultkeeper.work.board import Board

_Item = TypeVar("_Item")
_UNLABELLED = "unlabelled-blockers"


class _Blocker(NamedTuple):
    """A mask in `blocked_by`: where it stands in the text that is sent, and the link as it was typed."""

    start: int
    mask: str
    typed: str


def with_blockers_labelled(
    context: Context, clone: Clone, masked: Changes, live: Changes, hidden: Set[str], dangling: Set[str]
) -> dict[str, Change]:
    """Return the `masked` changes, with a label on each mask that stands for an open blocker with a `hidden` key.

    This machine cannot tell that of one with a `dangling` key, which is labelled as the remote has it.
    """
    blockers, still_open = {}, {}
    for path, (old, sent) in masked.items():
        if sent and is_note(path):
            new = live[path].new or b""
            if found := _masked_blockers(sent, new, hidden):
                blockers[path] = found
            if found := _masked_blockers(sent, new, dangling):
                still_open[path] = [each for each in found if as_blocker(each.mask) in as_text(old or b"")]
    judged = _filtered(context, clone, blockers, lambda board, card, each: board.is_open_blocker(each.typed, card))
    finished = {path: set(found).difference(judged.get(path, ())) for path, found in blockers.items()}
    elsewhere = _open_elsewhere(clone, masked, finished)
    for path in blockers:
        still_open[path] = sorted([*still_open.get(path, ()), *judged.get(path, ()), *elsewhere.get(path, ())])
    labelled = dict(masked)
    for path, open_ones in still_open.items():
        old, sent = masked[path]
        labelled[path] = Change(old, _with_labels(sent or b"", open_ones))
    return labelled


def _open_elsewhere(clone: Clone, masked: Changes, finished: Mapping[str, Set[_Blocker]]) -> dict[str, list[_Blocker]]:
    """Return the `finished` blockers whose label has come back after the remote was without it. Records that."""
    recorded = clone.recorded(_UNLABELLED)
    unlabelled, found = set(), defaultdict(list)
    for path, blockers in finished.items():
        shared = as_text(masked[path].old or b"")
        for blocker in blockers:
            name = content_hash(as_data(f"{path} {blocker.mask}"))[:16]
            is_labelled = as_blocker(blocker.mask) in shared
            if name in recorded or not is_labelled:
                unlabelled.add(name)
            if name in recorded and is_labelled:
                found[path].append(blocker)
    if unlabelled != recorded:
        clone.record(_UNLABELLED, unlabelled)
    return found


def lifts_a_label(changes: Changes) -> bool:
    """Tell whether some changes leave a note with fewer labels."""
    label = BLOCKER_LABEL.encode()
    return any(old.count(label) > new.count(label) for old, new in changes.values() if old and new)


def with_unlinked_blockers(context: Context, clone: Clone, changes: Changes) -> list[str]:
    """Return the changed tasks that name an open hidden blocker with no brackets. Only a link can be masked."""
    plain = {}
    for path, (_, new) in changes.items():
        if new and is_note(path) and b"blocked" in new.lower():
            typed = read_header(decode(new)).properties.all("blocked_by")
            if names := [name for name in typed if not mentions_in(name)]:
                plain[path] = names
    return list(_filtered(context, clone, plain, lambda board, card, name: board.has_hidden_blocker([name], card)))


def _masked_blockers(sent: bytes, live: bytes, hidden: Set[str]) -> list[_Blocker]:
    text = as_text(sent)
    if not hidden or not MASK.search(text):
        return []
    items = [item for item in read_header(decode(sent)).properties.items if key_form(item.key) == "blocked_by"]
    if not items:
        return []
    links = links_in_header(sent, live)
    found = []
    for mask in MASK.finditer(text):
        line = text.count("\n", 0, mask.start())
        if any(item.first <= line < item.end for item in items):
            typed = mask[0]  # a link that has only an id is its own mask
            if link := links.get(mask.start()):
                typed = link.typed
            found.append(_Blocker(mask.start(), mask[0], typed))
    return [each for each in found if any(mention.keys & hidden for mention in mentions_in(each.typed))]


def _filtered(
    context: Context,
    clone: Clone,
    blockers: Mapping[str, list[_Item]],
    holds: "Callable[[Board, Card, _Item], bool]",
) -> dict[str, list[_Item]]:
    """Return, by the path of a task here, those of its blockers of which something `holds`, if there are any."""
    if not blockers:
        return {}
    from vaultkeeper.work.board import Board

    def ask(store: Store) -> dict[str, list[_Item]]:
        board = Board(store)
        found = {}
        for card in board.cards.values():
            path = clone.vault.within_own(card.path) or ""
            if chosen := [each for each in blockers.get(path, ()) if holds(board, card, each)]:
                found[path] = chosen
        return found

    return context.read(ask, vault=clone.vault, before_write=True)


def _with_labels(sent: bytes, blockers: list[_Blocker]) -> bytes:
    text = as_text(sent)
    for start, mask, _ in reversed(blockers):
        text = text[:start] + as_blocker(mask) + text[start + len(mask) :]
    return as_data(text)
