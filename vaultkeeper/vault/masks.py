"""What stands, in a note that is read out, for the parts that the reader may not see."""

from collections.abc import Iterable, Sequence

MASK = "‹secret›"
"""Stands for a secret in what is read out. It has no sign that means something to YAML or Markdown."""

HIDDEN_LINK = "[[hidden note]]"

HIDDEN_FILE = "hidden note.md"
"""Stands for a link that has no brackets, such as a URL or a file on a canvas."""

A_HIDDEN_TASK = "a hidden task"
"""All that is told of the hidden tasks that hold up another, however many they are."""

BLOCKER_LABEL = f"|{A_HIDDEN_TASK}"
"""What sync adds to a link's mask in `blocked_by`, while that stands for an unfinished task."""

PLAIN_STAND_INS = {MASK: "[secret]", HIDDEN_LINK: "[hidden note]"}
"""What a copy says in place of each mask. A mask itself is never written into a note."""


def has_mask(text: str) -> bool:
    """Tell whether part of a text that was read out is masked."""
    return MASK in text or HIDDEN_LINK in text


def as_blocker(mask: str) -> str:
    """Return a link's mask with the BLOCKER_LABEL."""
    return mask.replace(BLOCKER_LABEL, "").replace("]]", f"{BLOCKER_LABEL}]]")


def is_blocker_mask(link: str) -> bool:
    """Tell whether a link came with a sync, from one who has an unfinished task behind it."""
    return link.endswith(f"{BLOCKER_LABEL}]]")


def unmasked_only(values: Iterable[str]) -> list[str]:
    """Return the values, such as tags, that can be copied to another note as they were read."""
    return [value for value in values if not has_mask(value)]


def with_real_values(wanted: Sequence[str], shown: Sequence[str], real: Sequence[str]) -> list[str]:
    """Return a list that was worked out from `shown`, with the `real` values in place of its masked ones.

    Values that look alike under their masks cannot be told apart, so they stay or go together. A masked value
    that is not among those shown came from another note, and is left out.
    """
    if len(shown) != len(real):
        return list(wanted)
    behind: dict[str, list[str]] = {}
    for shown_value, real_value in zip(shown, real, strict=True):
        if shown_value != real_value or has_mask(shown_value):  # a link may be cut down to its id
            behind.setdefault(shown_value, []).append(real_value)
    values = []
    for value in dict.fromkeys(wanted):
        if value in behind:
            values.extend(behind[value])
        elif not has_mask(value):
            values.append(value)
    return values
