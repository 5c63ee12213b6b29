"""Properties merge by their values, so there two links must not be sent as one mask. Each mask gets a token.

A token is random, but for its first digits, which say whose it is. This machine records which link each stands for.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vaultkeeper.sync.mask_forms import ID_MASK, TOKEN_DIGITS, with_token
from vaultkeeper.sync.mask_places import Place, places_in
from vaultkeeper.sync.masked_links import as_data, as_text, first_lines, links_in_header
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import state_folder
from vaultkeeper.vault.text import content_hash, decode

_OWNER_DIGITS = 4


class Tokens:
    """The tokens of one user's masks in a synced folder. If their record is lost, they are adopted anew."""

    def __init__(self, folder: Path, user: str) -> None:
        self._file = state_folder(folder) / "mask-tokens.json"
        self._owner = content_hash(as_data(user))[:_OWNER_DIGITS]
        self._links: dict[str, str] = {}
        """The hash of the link that each token stands for."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            self._links = dict(json.loads(self._file.read_bytes()))
        self._saved = dict(self._links)

    def adopt(self, sent: bytes, live: bytes, shared: bytes) -> None:
        """Where links have taken the place of masks from this user's other machine, give them those masks' tokens.

        To that machine nothing has then changed, so it keeps its own links.
        """
        needing = _needing_tokens(sent, live)
        if not needing:
            return
        kept = {place.token for place in _masks_in_header(sent)}
        shared_masks = _masks_in_header(shared)
        for kind in {_kind(place) for place, _ in needing}:
            tokens = _distinct(place.token for place in shared_masks if _kind(place) == kind)
            replaced = [token for token in tokens if token not in kept and self._is_of_other_machine(token)]
            with_tokens = set(map(self._links.get, tokens))
            links = _distinct(link for place, link in needing if _kind(place) == kind and link not in with_tokens)
            if len(links) >= len(replaced):  # else nothing tells which of the masks were removed
                self._links.update(zip(replaced, links, strict=False))

    def added_to(self, sent: bytes, live: bytes, shared: bytes) -> bytes:
        """Return a note as it is `sent`, with a token in each mask of its properties: the `shared` version's first."""
        needing = _needing_tokens(sent, live)
        if not needing:
            return sent
        shared_masks = _masks_in_header(shared)
        text = as_text(sent)
        for place, link in reversed(needing):
            in_property = _distinct(each.token for each in shared_masks if each.key == place.key)
            start, end = place.span
            text = text[:start] + with_token(place.mask, self._token_of(link, in_property)) + text[end:]
        return as_data(text)

    def save(self) -> None:
        """Record the tokens that were made or adopted. Raises OSError."""
        if self._links != self._saved:
            write_atomically(self._file, json.dumps(self._links).encode())

    def _is_of_other_machine(self, token: str) -> bool:
        return token.startswith(self._owner) and token not in self._links

    def _token_of(self, link: str, preferred: list[str]) -> str:
        for token in (*preferred, *self._links):
            if self._links.get(token) == link:
                return token
        token = (self._owner + os.urandom(TOKEN_DIGITS).hex())[:TOKEN_DIGITS]
        self._links[token] = link
        return token


def _needing_tokens(sent: bytes, live: bytes) -> list[tuple[Place, str]]:
    """Return the masks in a header that stand for this machine's links, each with the hash of its link."""
    links = links_in_header(sent, live)
    if not links:
        return []
    first_links: dict[str, str] = {}
    found = []
    for place in _masks_in_header(sent):
        if place.span[0] not in links:
            continue
        typed = links[place.span[0]].typed
        if ID_MASK.fullmatch(place.mask) and first_links.setdefault(place.mask, typed) == typed:
            continue  # its id tells it apart, but for another link to the same note
        found.append((place, content_hash(as_data(typed))[:16]))
    return found


def _masks_in_header(data: bytes) -> list[Place]:
    return places_in(as_text(first_lines(data, read_header(decode(data)).lines)))


def _kind(place: Place) -> tuple[str | None, str]:
    return place.key, place.mask


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
