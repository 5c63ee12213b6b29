"""Pairing each note here with its version on the remote, where that has masks."""

from vaultkeeper.sync.changes import Change, Changes, Side
from vaultkeeper.sync.mask_forms import MASK
from vaultkeeper.sync.masked_links import as_data, as_text
from vaultkeeper.sync.shareable import is_attachment
from vaultkeeper.vault.masks import HIDDEN_LINK
from vaultkeeper.vault.references import mentions_in


def places_of_masked(changes: Changes) -> dict[str, str]:
    """Return the path here of each changed note that has a mask on the remote, by its path there."""
    texts = {path: change for path, change in changes.items() if not is_attachment(path)}
    masked = [path for path, (old, _) in texts.items() if old and MASK.search(as_text(old))]
    if any(texts[path].new is None for path in masked):  # a mask and its link must not make two notes of one
        texts = {path: Change(*map(_without_links, change)) for path, change in texts.items()}
    side = Side(texts)
    return {path: place for path in masked if (place := side.successor(path))}


def _without_links(data: bytes | None) -> bytes | None:
    """Return a file with the same sign for each link and mask."""
    if data is None:
        return None
    text = as_text(data)
    for mention in reversed(mentions_in(text)):
        text = text[: mention.start] + HIDDEN_LINK + text[mention.end :]
    return as_data(MASK.sub(HIDDEN_LINK, text))
