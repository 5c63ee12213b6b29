"""A link that leads to no note here may be to a hidden one: renamed since, or only on this user's other machine.

Where it stands in place of a mask that the remote has, it is masked too, until it leads to a note that can be seen.
"""

from collections.abc import Iterator, Set

from vaultkeeper.index.audiences import keys_of_no_file
from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.mask_forms import MASK
from vaultkeeper.sync.mask_places import find_again
from vaultkeeper.sync.masked_links import as_data, as_text, links_in, masks_between
from vaultkeeper.sync.notices import give_notice, masked_dangling_link
from vaultkeeper.sync.shareable import is_attachment
from vaultkeeper.sync.shared_versions import places_of_masked
from vaultkeeper.vault.readable import without_hidden
from vaultkeeper.vault.references import mentions_in

_RECORD = "dangling-links"


def keys_in_place_of_masks(context: Context, clone: Clone, changes: Changes, hidden: Set[str]) -> set[str]:
    """Return the keys of such links in some changes, given those that are known to be `hidden`.

    They are recorded, so that a link stays masked wherever it is moved.
    """
    recorded = clone.recorded(_RECORD)
    versions = list(_versions_with_masks(changes))
    wanted = recorded.union(*(keys for _, shared, live in versions for keys in _new_links(shared, live, hidden)))
    if not wanted:
        return set()
    missing = context.read(
        lambda store: keys_of_no_file(store.snapshot_of(clone.vault), context.settings.personal, wanted),
        vault=clone.vault,
        before_write=True,
    )
    found = {key for keys in _links_of(changes) if keys <= missing for key in keys & recorded}
    for path, shared, live in versions:
        dangling = [keys for keys in _new_links(shared, live, hidden | found) if keys <= missing]
        if dangling and (keys := _in_place_of_masks(shared, live, hidden | found, set[str]().union(*dangling))):
            give_notice(context, clone.vault, path, masked_dangling_link(path))
            found |= keys
    to_record = (recorded & missing) | found
    if to_record != recorded:
        clone.record(_RECORD, to_record)
    return found - hidden


def _links_of(changes: Changes) -> Iterator[frozenset[str]]:
    """Yield the keys of each link in the changed files."""
    for path, (_, new) in changes.items():
        if new and not is_attachment(path):
            yield from (mention.keys for mention in mentions_in(as_text(new)))


def _versions_with_masks(changes: Changes) -> Iterator[tuple[str, str, str]]:
    """Yield each note that has a mask on the remote: its path here, its text there and its text here."""
    for old_path, path in places_of_masked(changes).items():
        yield path, as_text(changes[old_path].old or b""), as_text(changes[path].new or b"")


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
