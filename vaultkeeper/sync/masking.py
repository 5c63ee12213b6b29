"""Putting masks into the changes that are sent."""

from collections.abc import Iterable, Set

from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Change, Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.dangling_links import keys_in_place_of_masks
from vaultkeeper.sync.mask_forms import with_bare_masks
from vaultkeeper.sync.mask_tokens import Tokens
from vaultkeeper.sync.masked_blockers import with_blockers_labelled
from vaultkeeper.sync.masked_links import as_data, as_text, links_in, with_shared_words
from vaultkeeper.sync.notices import adopted_masks, give_notice
from vaultkeeper.sync.shareable import is_attachment
from vaultkeeper.sync.shown_links import without_further_links
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.readable import without_hidden
from vaultkeeper.vault.references import mentions_in

_A_NOTE = "note.md"


def with_masks(
    context: Context, clone: Clone, changes: Changes, kept_back: Set[str], hidden: Set[str], leaving: Set[str]
) -> dict[str, Change]:
    """Return the changes that are not `kept_back`, as they are sent. Those that come to nothing are left out.

    A link that the remote has already is masked only if its key is among those of the notes that are `leaving`.
    """
    sent = {path: change for path, change in changes.items() if path not in kept_back}
    dangling = keys_in_place_of_masks(context, clone, sent, hidden)
    if hidden or dangling:
        tokens = Tokens(clone.vault.folder, context.settings.user)
        for path, text in _masked_texts(changes, list(sent), hidden | dangling, leaving).items():
            old, new = changes[path]
            if old and _is_same_conflict(path, old, text):
                del sent[path]
                continue
            versions = (as_data(text), new or b"", old or b"")
            if tokens.adopt(path, *versions):
                give_notice(context, clone.vault, path, adopted_masks(path))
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
