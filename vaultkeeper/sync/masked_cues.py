"""The cues that a successor is sent without, because they came from a hidden note, and putting them back."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from vaultkeeper.errors import BrokenHeader
from vaultkeeper.vault.cues import (
    Cue,
    cue_properties,
    distinct,
    in_place_of,
    inherited_cues,
    lines_without_cues,
    read_cues,
    source_keys,
)
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode


class MaskedCues(NamedTuple):
    """The cues that were `left_out` of the file `sent`, and by number the `lines` that the live file has for them."""

    sent: bytes
    left_out: list[Cue]
    lines: dict[int, bytes]


def cues_between(sent: bytes, live: bytes) -> MaskedCues | None:
    """Return the cues that were masked in `sent`, or None if none were. The two files have as many lines."""
    shown = inherited_cues(_properties(sent))
    missing = [cue for cue in inherited_cues(_properties(live)) if cue not in shown]
    if not missing:
        return None
    changed = lines_without_cues(decode(live), {key for cue in missing for key in source_keys(cue)})
    sent_lines, live_lines = sent.splitlines(keepends=True), live.splitlines(keepends=True)
    for number, new in changed.items():
        if sent_lines[number] != in_place_of(live_lines[number].decode(errors="replace"), new).encode():
            return None
    sources = {cue.source for cue in missing}
    left_out = [cue for cue in read_cues(_properties(live)) if cue.source in sources]
    return MaskedCues(sent, left_out, {number: live_lines[number] for number in changed})


def with_cues(data: bytes, masked: MaskedCues) -> bytes:
    """Put the cues back in a later version of the sent file: in their own lines, if nothing has moved those."""
    cues = read_cues(_properties(data))
    lines, sent_lines = data.splitlines(keepends=True), masked.sent.splitlines(keepends=True)
    end = max(masked.lines, default=0) + 1
    if lines[:end] == sent_lines[:end] and cues == read_cues(_properties(masked.sent)):
        return b"".join(masked.lines.get(number, line) for number, line in enumerate(lines))
    try:
        return set_properties(_without_gaps(data, masked), cue_properties(distinct([*cues, *masked.left_out])), path="")
    except BrokenHeader:  # such a header is never edited, and the hidden note still has its cues
        return data


def _without_gaps(data: bytes, masked: MaskedCues) -> bytes:
    """Take out the empty lines that stood for the cues, wherever in the header they are now."""
    lines, sent_lines = data.splitlines(keepends=True), masked.sent.splitlines(keepends=True)
    sent_header = [line.strip() for line in sent_lines[: read_header(decode(masked.sent)).lines]]
    header = [line.strip() for line in lines[: read_header(decode(data)).lines]]
    gaps = set()
    for sent_start, start, size in SequenceMatcher(None, sent_header, header, autojunk=False).get_matching_blocks():
        for offset in range(size):
            if sent_start + offset in masked.lines and not header[start + offset]:
                gaps.add(start + offset)
    return b"".join(line for number, line in enumerate(lines) if number not in gaps)


def _properties(data: bytes) -> Mapping[str, Sequence[str]]:
    return read_header(decode(data)).properties.texts
