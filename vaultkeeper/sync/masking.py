"""Putting masks into the changes that are sent."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from vaultkeeper.errors import BrokenHeader
from vaultkeeper.store.context import Context
from vaultkeeper.sync.borrowed_masks import uncovered_masks, with_masks_again
from vaultkeeper.sync.changes import Change, Changes, without_paths
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.dangling_links import keys_in_place_of_masks
from vaultkeeper.sync.mask_forms import with_bare_masks
from vaultkeeper.sync.mask_tokens import Tokens
from vaultkeeper.sync.masked_blockers import with_blockers_labelled
from vaultkeeper.sync.masked_links import as_data, as_text, links_in, with_shared_words
from vaultkeeper.sync.notices import borrowed_masks, give_notice
from vaultkeeper.sync.shareable import is_attachment
from vaultkeeper.sync.shared_versions import places_of_masked
from vaultkeeper.sync.shown_links import without_further_links
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.readable import without_hidden
from vaultkeeper.vault.references import mentions_in

_A_NOTE = "note.md"


class Masked(NamedTuple):
    """The `changes` as they are sent.

    `uncovered` are the edits that give files here the masks that they must not lose. Those that cannot take them are
    `stuck`, under their old and new names, and are not among the changes.
    """

    changes: dict[str, Change]
    uncovered: dict[str, Change]
    stuck: dict[str, str]


def with_masks(
    context: Context, clone: Clone, changes: Changes, kept_back: Set[str], hidden: Set[str], leaving: Set[str]
) -> Masked:
    """Mask the changes that are not `kept_back`. Those that come to nothing are left out.

    A link that the remote has already is masked only if its key is among those of the notes that are `leaving`.
    """
    tokens = Tokens(clone.vault.folder, context.settings.user)
    sent = _as_sent(context, clone, tokens, changes, kept_back, hidden, leaving)
    uncovered, stuck = {}, {}
    for old_path, path in places_of_masked(without_paths(changes, kept_back)).items():
        shared, live = changes[old_path].old or b"", changes[path].new or b""
        if path in sent and (places := uncovered_masks(tokens, old_path, shared, sent[path].new or b"")):
            try:
                uncovered[path] = Change(live, with_masks_again(live, shared, places))
            except BrokenHeader:
                stuck[old_path] = path
    if uncovered:
        changes = {**changes, **{path: Change(changes[path].old, new) for path, (_, new) in uncovered.items()}}
        sent = _as_sent(context, clone, tokens, changes, kept_back, hidden, leaving)
    return Masked(without_paths(sent, {*stuck, *stuck.values()}), uncovered, stuck)


def _as_sent(
    context: Context,
    clone: Clone,
    tokens: Tokens,
    changes: Changes,
    kept_back: Set[str],
    hidden: Set[str],
    leaving: Set[str],
) -> dict[str, Change]:
    sent = without_paths(changes, kept_back)
    dangling = keys_in_place_of_masks(context, clone, sent, hidden)
    if hidden or dangling:
        shared = {path: changes[old_path].old for old_path, path in places_of_masked(sent).items()}
        for path, text in _masked_texts(changes, list(sent), hidden | dangling, leaving).items():
            old, new = changes[path]
            if old and _is_same_conflict(path, old, text):
                del sent[path]
                continue
            versions = (as_data(text), new or b"", shared.get(path) or b"")
            if tokens.borrow(path, *versions):
                give_notice(context, clone.vault, path, borrowed_masks(path))
            sent[path] = Change(old, tokens.added_to(path, *versions))
        tokens.save()
        sent = with_blockers_labelled(context, clone, sent, changes, hidden, dangling)
    return {path: change for path, change in sent.items() if change.new != change.old}


def _masked_texts(changes: Changes, paths: Iterable[str], hidden: Set[str], leaving: Set[str]) -> dict[str, str]:
    shared = {path: as_text(old) for path, (old, _) in changes.items() if old and not is_attachment(path)}
    known = _links_and_lines(shared.values())
    with_links = [text for text in shared.values() if "[[" in text]
    texts = {}
    for path in paths:
        new = changes[path].new
        if new is not None and not is_attachment(path):
            text = with_shared_words(as_text(new), hidden, with_links, known)
            text = without_hidden(text, hidden, already_known=known)
            texts[path] = without_hidden(text, leaving, keep_words=True)
    return without_further_links(texts, shared, hidden)


def _links_and_lines(texts: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for text in texts:
        found |= links_in(text)
        found.update(line.strip() for line in text.splitlines())
    return found


def _is_same_conflict(path: str, shared: bytes, masked: str) -> bool:
    """The version that lost is in a conflict note's body, where masking it anew would drop its tokens and labels."""
    return path.startswith(FOLDER) and with_bare_masks(as_text(shared)) == with_bare_masks(masked)


def masked_like(live: bytes, shared: bytes) -> bytes:
    """Return `live` with a mask for each of its links, but for those that `shared` shows."""
    keys = {key for mention in mentions_in(as_text(live)) for key in mention.keys}
    (text,) = _masked_texts({_A_NOTE: Change(shared, live)}, [_A_NOTE], keys, set()).values()
    return as_data(text)
