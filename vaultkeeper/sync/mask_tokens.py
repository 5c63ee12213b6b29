"""Properties merge by their values, so there two links must not be sent as one mask. Each mask gets a token.

A token is random, but for its first digits, which say whose it is. This machine records which link each stands for.
"""

import json
import os
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.sync.mask_forms import ID_MASK, TOKEN_DIGITS, with_token
from vaultkeeper.sync.mask_places import Place, places_in
from vaultkeeper.sync.masked_links import as_data, as_text, first_lines, links_in_header
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import state_folder
from vaultkeeper.vault.text import content_hash, decode

_OWNER_DIGITS = 4


class _Use(NamedTuple):
    """In a `note`, a `token` stands for a `link`. The note and the link are given as hashes."""

    note: str
    token: str
    link: str


class Tokens:
    """The tokens of one user's masks in a synced folder. If their record is lost, they are adopted anew."""

    def __init__(self, folder: Path, user: str) -> None:
        self._file = state_folder(folder) / "mask-tokens.json"
        self._owner = _hashed(user)[:_OWNER_DIGITS]
        self._uses: list[_Use] = []
        with suppress(FileNotFoundError, ValueError, TypeError):
            self._uses = [_Use(*row) for row in json.loads(self._file.read_bytes())]
        self._saved = len(self._uses)

    def adopt(self, path: str, sent: bytes, live: bytes, shared: bytes) -> bool:
        """Where links have taken the place of masks from this user's other machine, give them those masks' tokens.

        To that machine nothing has then changed, so it keeps its own links. Tells whether there were any.
        """
        needing = _needing_tokens(sent, live)
        if not needing:
            return False
        kept = {place.token for place in _masks_in_header(sent)}
        gone_masks = [place for place in _masks_in_header(shared) if place.token not in kept]
        adopted = []
        for kind in dict.fromkeys(_kind(place) for place, _ in needing):
            tokens = _distinct(place.token for place in gone_masks if _kind(place) == kind)
            links = _distinct(link for place, link in needing if _kind(place) == kind)
            adopted += self._paired(_hashed(path), tokens, links)
        self._uses += adopted
        return bool(adopted)

    def added_to(self, path: str, sent: bytes, live: bytes, shared: bytes) -> bytes:
        """Return a note as it is `sent`, with a token in each mask of its properties: the `shared` version's first."""
        needing = _needing_tokens(sent, live)
        if not needing:
            return sent
        shared_masks = _masks_in_header(shared)
        given: dict[str, str] = {}
        text = as_text(sent)
        for place, link in reversed(needing):
            in_property = {each.token for each in shared_masks if each.key == place.key}
            token = self._token_of(link, _hashed(path), in_property, given)
            given[token] = link
            start, end = place.span
            text = text[:start] + with_token(place.mask, token) + text[end:]
        return as_data(text)

    def save(self) -> None:
        """Record the tokens that were made or adopted. Raises OSError."""
        if len(self._uses) > self._saved:
            write_atomically(self._file, json.dumps(self._uses).encode())

    def _paired(self, note: str, tokens: list[str], links: list[str]) -> list[_Use]:
        """Pair, in order, this user's tokens and the links of one property that are not known here yet."""
        known = [use for use in self._uses if use.token in tokens and (use.note == note or use.link in links)]
        known_tokens, known_links = {use.token for use in known}, {use.link for use in known}
        new_tokens = [token for token in tokens if token.startswith(self._owner) and token not in known_tokens]
        new_links = [link for link in links if link not in known_links]
        return [_Use(note, token, link) for token, link in zip(new_tokens, new_links, strict=False)]

    def _token_of(self, link: str, note: str, shared: Set[str | None], given: Mapping[str, str]) -> str:
        """Return a token for a link that is not `given` to another in the same note."""
        uses = [use for use in self._uses if use.link == link and given.get(use.token, link) == link]
        if uses:
            token = max(uses, key=lambda use: (use.token in shared, use.note == note)).token
        else:
            token = (self._owner + os.urandom(TOKEN_DIGITS).hex())[:TOKEN_DIGITS]
        if _Use(note, token, link) not in uses:
            self._uses.append(_Use(note, token, link))
        return token


def _hashed(text: str) -> str:
    return content_hash(as_data(text))[:16]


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
        found.append((place, _hashed(typed)))
    return found


def _masks_in_header(data: bytes) -> list[Place]:
    return places_in(as_text(first_lines(data, read_header(decode(data)).lines)))


def _kind(place: Place) -> tuple[str | None, str]:
    return place.key, place.mask


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
