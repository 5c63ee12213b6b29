"""A shared note is sent with masks for what it says of hidden notes. That difference from the live file is no edit.

Masking keeps every line in its place. It replaces links, and empties the properties that came from a hidden note.
For cues, of which some may stay, see `masked_cues`.
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from vaultkeeper.sync.mask_forms import MASK, with_bare_masks
from vaultkeeper.sync.mask_places import find_again
from vaultkeeper.sync.masked_cues import MaskedCues, cues_between, with_cues
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.masks import as_blocker
from vaultkeeper.vault.properties import key_form
from vaultkeeper.vault.readable import mask_of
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
    sent_text = as_text(sent)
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
    links = _masked_links(sent_text, as_text(b"".join(live_lines)))
    if links is None:
        return None
    return Masks(sent_text, links, properties, cues)


def links_in_header(sent: bytes, live: bytes) -> dict[int, MaskedLink]:
    """Return the links that were masked in the header of `sent`, by the position of their masks."""
    if not MASK.search(as_text(sent)):
        return {}
    size = read_header(decode(sent)).lines
    masks = masks_between(first_lines(sent, size), first_lines(live, size))
    if masks is None:
        return {}
    return masks.links


def first_lines(data: bytes, count: int) -> bytes:
    """Return the start of a file, just as it is."""
    return b"".join(data.splitlines(keepends=True)[:count])


def links_in(text: str) -> set[str]:
    """Return the links of a text, as they are typed."""
    return {text[mention.start : mention.end] for mention in mentions_in(text)}


def with_shared_words(text: str, hidden: Collection[str], shared: Collection[str], known: Collection[str]) -> str:
    """Mask the links whose own words the `shared` texts have before a mask, as they do. `known` links stay."""
    for mention in reversed(mentions_in(text)):
        link = text[mention.start : mention.end]
        if link in known or not any(key in hidden for key in mention.keys):
            continue
        if has_shared_words(link, mention, shared):
            text = text[: mention.start] + mask_of(link, mention, keep_words=True) + text[mention.end :]
    return text


def has_shared_words(link: str, mention: Mention, shared: Collection[str]) -> bool:
    """Tell whether a link has words of its own, which one of the `shared` texts has before its mask."""
    worded = mask_of(link, mention, keep_words=True)
    return bool(mention.words) and any(worded in with_bare_masks(each) for each in shared)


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
    """Put back the links alone. A link takes the place of its own words too, unless those have been rewritten."""
    text = as_text(data)
    typed = {position: link.typed for position, link in masks.links.items()}
    for (start, end), position in sorted(find_again(masks.sent, typed, text).items(), reverse=True):
        link = masks.links[position]
        text = text[:start].removesuffix(link.before) + link.typed + text[end:].removeprefix(link.after)
    return as_data(text)


def lacks_links(versions: Collection[bytes], masks: Masks) -> bool:
    """Tell whether there is a masked link that none of some versions has as often as the note had it."""
    counts = Counter(as_data(link.typed) for link in masks.links.values())
    return any(all(data.count(link) < count for data in versions) for link, count in counts.items())


def has_other_labels(data: bytes, masks: Masks) -> bool:
    """Tell whether a later version has put a blocker's label on the mask of a link here, or taken it off."""
    sent = {mask[0] for mask in MASK.finditer(masks.sent) if mask.start() in masks.links}
    later = set(MASK.findall(as_text(data)))
    return not set(map(as_blocker, sent - later)).isdisjoint(map(as_blocker, later - sent))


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
        forms = _forms(typed, mention, MASK.search(sent, position))
        form = next((form for form in forms if sent.startswith(form + following, position)), None)
        if form is None:
            return None
        if form != typed and (mask := MASK.search(form)):
            links[position + mask.start()] = MaskedLink(typed, form[: mask.start()], form[mask.end() :])
        position += len(form + following)
    if position != len(sent):
        return None
    return links


def _forms(link: str, mention: Mention, next_mask: re.Match[str] | None) -> list[str]:
    """Return all that a link can have been sent as, with any token and label that the `next_mask` there has."""
    if next_mask is None:
        return [link]
    masked = [mask_of(link, mention, keep_words=keep) for keep in (False, True)]
    return [link, *(form.replace(with_bare_masks(next_mask[0]), next_mask[0]) for form in masked)]


def as_text(data: bytes) -> str:
    """Return a file as a text from which `as_data` makes the same bytes."""
    return data.decode(errors="surrogateescape")


def as_data(text: str) -> bytes:
    """Undo `as_text`."""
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
