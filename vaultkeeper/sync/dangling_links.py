"""A link that leads to no note here may be to a hidden one: renamed since, or only on this user's other machine.

Where it stands in place of a mask that the remote has, it is masked too, until it leads to a note that can be seen.
"""

from collections.abc import Iterator, Set

from vaultkeeper.index.audiences import keys_of_no_file
from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Change, Changes, Side
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.mask_forms import MASK
from vaultkeeper.sync.mask_places import find_again
from vaultkeeper.sync.masked_links import as_data, as_text, links_in, masks_between
from vaultkeeper.sync.shareable import is_attachment
from vaultkeeper.vault.masks import HIDDEN_LINK
from vaultkeeper.vault.readable import without_hidden
from vaultkeeper.vault.references import mentions_in


def keys_in_place_of_masks(context: Context, clone: Clone, changes: Changes, hidden: Set[str]) -> set[str]:
    """Return the keys of such links in some changes, given those that are known to be `hidden`."""
    versions = list(_versions_with_masks(changes))
    new_links = {keys for shared, live in versions for keys in _new_links(shared, live, hidden)}
    if not new_links:
        return set()
    wanted = set[str]().union(*new_links)
    missing = context.read(
        lambda store: keys_of_no_file(store.snapshot_of(clone.vault), context.settings.personal, wanted),
        vault=clone.vault,
        before_write=True,
    )
    found: set[str] = set()
    for shared, live in versions:
        if dangling := [keys for keys in _new_links(shared, live, hidden) if keys <= missing]:
            found |= _in_place_of_masks(shared, live, hidden, set[str]().union(*dangling))
    return found


def _versions_with_masks(changes: Changes) -> Iterator[tuple[str, str]]:
    """Yield each note that has a mask on the remote: as it is there, and as it is here under any name."""
    texts = {path: change for path, change in changes.items() if not is_attachment(path)}
    masked = {path: as_text(old) for path, (old, _) in texts.items() if old and MASK.search(as_text(old))}
    if any(texts[path].new is None for path in masked):  # a mask and its link must not make two notes of one
        texts = {path: Change(*map(_without_links, change)) for path, change in texts.items()}
    side = Side(texts)
    for path, shared in masked.items():
        place = side.successor(path)
        if place and (live := changes[place].new):
            yield shared, as_text(live)


def _without_links(data: bytes | None) -> bytes | None:
    """Return a file with the same sign for each link and mask."""
    if data is None:
        return None
    text = as_text(data)
    for mention in reversed(mentions_in(text)):
        text = text[: mention.start] + HIDDEN_LINK + text[mention.end :]
    return as_data(MASK.sub(HIDDEN_LINK, text))


def _new_links(shared: str, live: str, hidden: Set[str]) -> list[frozenset[str]]:
    """Return the keys of each link that would reach the remote for the first time."""
    known = links_in(shared)
    found = []
    for mention in mentions_in(live):
        link = live[mention.start : mention.end]
        if link not in known and hidden.isdisjoint(mention.keys) and not MASK.search(link):
            found.append(mention.keys)
    return found


def _in_place_of_masks(shared: str, live: str, hidden: Set[str], dangling: Set[str]) -> Set[str]:
    """Return the `dangling` keys whose links stand where masks did; or all, if a mask has gone to no known place."""
    known = links_in(shared)
    all_masked = without_hidden(live, hidden | dangling, already_known=known)
    masks = masks_between(as_data(all_masked), as_data(live))
    if masks is None:
        return dangling
    any_link = {mask.start(): "" for mask in MASK.finditer(shared)}
    found: set[str] = set()
    for start, _ in find_again(shared, any_link, all_masked):
        if link := masks.links.get(start):
            found.update(*(mention.keys & dangling for mention in mentions_in(link.typed)))
    masks_left = MASK.findall(without_hidden(live, hidden | found, already_known=known))
    if len(masks_left) < len(any_link):
        return dangling
    return found
