"""The lists of a project's files in handoffs, and in the workflows and steps that version 0.2.0 ran."""

import re

from vaultkeeper.vault.note import NoteType

LISTING_TYPES = (NoteType.HANDOFF, NoteType.WORKFLOW, NoteType.TASK)

_IN_A_HANDOFF = r"(?m)^[-*] `([^`\r\n]+)`[^\S\n]*$"
_SECTION_OF_A_HANDOFF = r"(?ims)^#+ Changed files\s*$.*?(?=^#+ |\Z)"
_PATH_BY_HAND = r"(?m)^[-*] `(?:[^`\s]*/[^`\r\n]*|[^`\r\n]*\.\w+)`[^\S\n]*$"  # elsewhere, an item may be a command
_BY_A_STEP = (
    r"(?m)(?:in run R-\w{8}\. Changed:|, having changed|the last attempt changed|did not approve it; it changed"
    r"|were not allowed to:|and, as allowed:|was only to review:)"
    r" (?!nothing\b|[\d,]+ files?\b)(.+?)(?= and [\d,]+ more| without leave| \(and, as allowed|\)?; see |\.\s*$)"
)


def may_list_files(text: str) -> bool:
    """Tell whether a note has such a list, if it is of the right type."""
    return bool(re.search(_IN_A_HANDOFF, text) or re.search(_BY_A_STEP, text))


def listed_in(type_: NoteType | None, text: str) -> list[str]:
    """Return the paths that a note's text lists."""
    if type_ is NoteType.HANDOFF:
        return re.findall(_IN_A_HANDOFF, text)
    if type_ in LISTING_TYPES:
        return [path for each in re.findall(_BY_A_STEP, text) for path in each.split(", ")]
    return []


def without_file_lists(type_: NoteType, text: str) -> str:
    """Return a note's text as it is searched. Every line stays where it was.

    The user may hide a listed file later, and then a search must not tell what it is called.
    """
    if type_ is NoteType.HANDOFF:
        text = re.sub(_PATH_BY_HAND, "", text)
        return re.sub(_SECTION_OF_A_HANDOFF, lambda section: re.sub(_IN_A_HANDOFF, "", section[0]), text)
    if type_ in LISTING_TYPES:
        return re.sub(_BY_A_STEP, "", text)
    return text
