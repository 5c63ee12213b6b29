"""A shared note is sent with masks for what it says of hidden notes. That difference from the live file is no edit.

Masking keeps every line in its place. It replaces links, and empties the properties that came from a hidden note.
For cues, of which some may stay, see `masked_cues`.
"""

from collections.abc import Collection
from typing import NamedTuple

from vaultkeeper.sync.mask_places import MASK, find_again
from vaultkeeper.sync.masked_cues import MaskedCues, cues_between, with_cues
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.masks import as_blocker
from vaultkeeper.vault.properties import key_form
from vaultkeeper.vault.readable import without_hidden
from vaultkeeper.vault.references import INHERITED, Mention, mentions_in
from vaultkeeper.vault.text import decode, is_text


class MaskedLink(NamedTuple):
    """A link as it was `typed`, and what was sent for it: a mask, with any words `before` it and `after` it."""

    typed: str
    before: str
    after: str


class Masks(NamedTuple):
    """What was left out of the text `sent`.

    `links` are by the position of their masks in it. `properties` are the lines of each emptied property, by its key.
    """

    sent: str
    links: dict[int, MaskedLink]
    properties: dict[str, list[bytes]]
    cues: MaskedCues | None


def masks_between(sent: bytes, live: bytes) -> Masks | None:
    """Return what was masked in `sent`, or None if `live` differs from it by anything else."""
    sent_text = _text(sent)
    if not is_text(live) or not (MASK.search(sent_text) or b"supersedes" in sent or b"inherited_cues" in live):
        return None
    sent_lines, live_lines = sent.splitlines(keepends=True), live.splitlines(keepends=True)
    if len(sent_lines) != len(live_lines):
        return None
    properties = {}
    for item in read_header(decode(live)).properties.items:
        lines = slice(item.first, item.end)
        if key_form(item.key) in INHERITED and not b"".join(sent_lines[lines]).strip():
            properties[key_form(item.key)] = [line.rstrip(b"\r\n") for line in live_lines[lines]]
            live_lines[lines] = sent_lines[lines]
    if cues := cues_between(sent, live):
        for number in cues.lines:
            live_lines[number] = sent_lines[number]
    links = _masked_links(sent_text, _text(b"".join(live_lines)))
    if links is None:
        return None
    return Masks(sent_text, links, properties, cues)


def masks_for(live: bytes, shared: bytes) -> Masks | None:
    """Return the masks that `live` would have if all its links were hidden, but for those that `shared` shows."""
    text, shared_text = _text(live), _text(shared)
    keys = {key for mention in mentions_in(text) for key in mention.keys}
    shown = {shared_text[mention.start : mention.end] for mention in mentions_in(shared_text)}
    sent = without_hidden(with_shared_words(text, keys, [shared_text], shown), keys, already_known=shown)
    return masks_between(_data(sent), live)


def with_shared_words(text: str, hidden: Collection[str], shared: Collection[str], known: Collection[str]) -> str:
    """Mask the links whose own words the `shared` texts have before a mask, as they do. `known` links stay."""
    for mention in reversed(mentions_in(text)):
        link = text[mention.start : mention.end]
        if link in known or not any(key in hidden for key in mention.keys):
            continue
        worded = without_hidden(link, mention.keys, keep_words=True)
        if worded != without_hidden(link, mention.keys) and any(worded in each for each in shared):
            text = text[: mention.start] + worded + text[mention.end :]
    return text


def unmasked(data: bytes, masks: Masks) -> bytes:
    """Put back what was masked, in a later version of the sent file. A mask whose link is in doubt stays."""
    data = with_links(data, masks)
    if masks.cues:
        data = with_cues(data, masks.cues)
    lines = data.splitlines(keepends=True)
    header = read_header(decode(b"".join(lines)))
    if header.lines:
        missing = [typed for key, typed in masks.properties.items() if key not in header.properties.texts]
        _restore_properties(lines, header.lines - 1, missing)
    return b"".join(lines)


def with_links(data: bytes, masks: Masks) -> bytes:
    """Put back the links alone."""
    text = _text(data)
    typed = {position: link.typed for position, link in masks.links.items()}
    for (start, end), position in sorted(find_again(masks.sent, typed, text).items(), reverse=True):
        link = masks.links[position]
        before, after = text[:start], text[end:]
        if before.endswith(link.before) and after.startswith(link.after):
            text = before.removesuffix(link.before) + link.typed + after.removeprefix(link.after)
    return _data(text)


def lacks_links(versions: Collection[bytes], masks: Masks) -> bool:
    """Tell whether a masked link is in none of some versions."""
    return any(all(_data(link.typed) not in data for data in versions) for link in masks.links.values())


def _masked_links(sent: str, live: str) -> dict[int, MaskedLink] | None:
    """Read the two texts side by side. Between links they must be the same."""
    mentions = mentions_in(live)
    starts = [*(mention.start for mention in mentions), len(live)]
    position = starts[0]
    if sent[:position] != live[:position]:
        return None
    links = {}
    for mention, next_start in zip(mentions, starts[1:], strict=True):
        typed, following = live[mention.start : mention.end], live[mention.end : next_start]
        form = next((form for form in _forms(typed, mention) if sent.startswith(form + following, position)), None)
        if form is None:
            return None
        if form != typed and (mask := MASK.search(form)):
            links[position + mask.start()] = MaskedLink(typed, form[: mask.start()], form[mask.end() :])
        position += len(form + following)
    if position != len(sent):
        return None
    return links


def _forms(link: str, mention: Mention) -> list[str]:
    """Return all that a link can be sent as."""
    masked = [without_hidden(link, mention.keys, keep_words=keep) for keep in (False, True)]
    return [link, *masked, *map(as_blocker, masked), "hidden note.md"]


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _data(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _restore_properties(lines: list[bytes], closing: int, properties: list[list[bytes]]) -> None:
    """Each goes into the first gap of its size, or else to the end of the header."""
    ending = lines[0][len(lines[0].rstrip(b"\r\n")) :]
    for typed in properties:
        size = len(typed)
        gaps = (at for at in range(1, closing - size + 1) if lines[at : at + size] == [ending] * size)
        gap = next(gaps, None)
        if gap is None:
            lines[closing:closing] = [line + ending for line in typed]
            closing += size
        else:
            lines[gap : gap + size] = [line + ending for line in typed]
