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
    """In a `note`, a `token` stands for a `link`. The note and the link are given as hashes.

    A token that `is_borrowed` was made by another clone, where it may stand for another link. With no `link`, its
    mask has been put back in the note.
    """

    note: str
    token: str
    link: str
    is_borrowed: bool = False


class Tokens:
    """The tokens of one user's masks in a synced folder. If their record is lost, they are borrowed."""

    def __init__(self, folder: Path, user: str) -> None:
        self._file = state_folder(folder) / "mask-tokens.json"
        self._owner = _hashed(user)[:_OWNER_DIGITS]
        self._uses: list[_Use] = []
        with suppress(FileNotFoundError, ValueError, TypeError):
            self._uses = [_Use(*row) for row in json.loads(self._file.read_bytes())]
        self._saved = list(self._uses)

    def is_borrowed(self, path: str, token: str | None) -> bool:
        """Tell whether a link in a note, under any name, may have been given a token that another clone made."""
        uses = [use for use in self._uses if use.is_borrowed and use.token == token]
        in_note = [use for use in uses if use.note == _hashed(path)]
        if in_note:
            return any(use.link for use in in_note)
        return bool(uses)

    def give_back(self, path: str, live: bytes) -> None:
        """Take notice that the masks which a note shows as they are stand for no link here."""
        note, shown = _hashed(path), {place.token for place in masks_in_header(live)}
        tokens = {use.token for use in self._uses if use.is_borrowed and use.token in shown}
        self._uses = [use for use in self._uses if use.note != note or use.token not in tokens]
        self._uses += [_Use(note, token, "", is_borrowed=True) for token in tokens]

    def borrow(self, path: str, sent: bytes, live: bytes, shared: bytes) -> bool:
        """Where links have taken the place of masks from this user's other machine, give them those masks' tokens.

        To that machine nothing has then changed, so it keeps its own links. Tells whether any pair is new.
        """
        needing = _needing_tokens(sent, live)
        if not needing:
            return False
        kept = {place.token for place in masks_in_header(sent)}
        gone_masks = [place for place in masks_in_header(shared) if place.token not in kept]
        borrowed = []
        for kind in dict.fromkeys(_kind(place) for place, _ in needing):
            tokens = _distinct(place.token for place in gone_masks if _kind(place) == kind)
            links = _distinct(link for place, link in needing if _kind(place) == kind)
            borrowed += self._paired(_hashed(path), tokens, links, all_links={link for _, link in needing})
        known = {(use.token, use.link) for use in self._uses}  # as under a note's former name
        self._uses += [_Use(_hashed(path), token, link, is_borrowed=True) for token, link in borrowed]
        return not known.issuperset(borrowed)

    def added_to(self, path: str, sent: bytes, live: bytes, shared: bytes) -> bytes:
        """Return a note as it is `sent`, with a token in each mask of its properties: the `shared` version's first."""
        needing = _needing_tokens(sent, live)
        if not needing:
            return sent
        shared_masks = masks_in_header(shared)
        given: dict[str, str] = {}
        text = as_text(sent)
        for place, link in reversed(needing):
            token = self._token_of(link, _hashed(path), place.key, shared_masks, given)
            given[token] = link
            start, end = place.span
            text = text[:start] + with_token(place.mask, token) + text[end:]
        return as_data(text)

    def save(self) -> None:
        """Record the tokens that were made or borrowed. Raises OSError."""
        if self._uses != self._saved:
            write_atomically(self._file, json.dumps(self._uses).encode())
            self._saved = list(self._uses)

    def _paired(self, note: str, tokens: list[str], links: list[str], all_links: Set[str]) -> list[tuple[str, str]]:
        """Pair, in order, the free tokens of this user's other clones and the links of one property."""
        uses = [use for use in self._uses if use.token in tokens and (use.note == note or not use.is_borrowed)]
        taken = {use.token for use in uses if use.link in all_links or not use.is_borrowed}
        free_tokens = [token for token in tokens if token.startswith(self._owner) and token not in taken]
        return list(zip(free_tokens, _able_to_borrow(links, uses), strict=False))

    def _token_of(self, link: str, note: str, key: str | None, shared: list[Place], given: Mapping[str, str]) -> str:
        """Return a token for a link that is not `given` to another in the same note.

        A borrowed one serves only in its own note, while the `shared` version has it.
        """
        in_header = {place.token for place in shared}
        in_property = {place.token for place in shared if place.key == key}
        uses = [use for use in self._uses if use.link == link and given.get(use.token, link) == link]
        uses = [use for use in uses if not use.is_borrowed or (use.note == note and use.token in in_header)]
        if uses:
            best = max(uses, key=lambda use: (use.is_borrowed, use.token in in_property, use.note == note))
        else:
            best = _Use(note, (self._owner + os.urandom(TOKEN_DIGITS).hex())[:TOKEN_DIGITS], link)
        if best._replace(note=note) not in uses:
            self._uses.append(best._replace(note=note))
        return best.token


def _able_to_borrow(links: list[str], uses: list[_Use]) -> list[str]:
    """Return the new links, and then those with a token made here: a mask deleted beside one may have been its twin."""
    known = {use.link for use in uses}
    borrowing = {use.link for use in uses if use.is_borrowed}
    new_links = [link for link in links if link not in known]
    with_own_token = [link for link in links if link in known and link not in borrowing]
    return new_links + with_own_token


def _hashed(text: str) -> str:
    return content_hash(as_data(text))[:16]


def _needing_tokens(sent: bytes, live: bytes) -> list[tuple[Place, str]]:
    """Return the masks in a header that stand for this machine's links, each with the hash of its link."""
    links = links_in_header(sent, live)
    if not links:
        return []
    first_links: dict[str, str] = {}
    found = []
    for place in masks_in_header(sent):
        if place.span[0] not in links:
            continue
        typed = links[place.span[0]].typed
        if ID_MASK.fullmatch(place.mask) and first_links.setdefault(place.mask, typed) == typed:
            continue  # its id tells it apart, but for another link to the same note
        found.append((place, _hashed(typed)))
    return found


def masks_in_header(data: bytes) -> list[Place]:
    """Return the masks in a note's properties, in order."""
    return places_in(as_text(first_lines(data, read_header(decode(data)).lines)))


def _kind(place: Place) -> tuple[str | None, str]:
    return place.key, place.mask


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
