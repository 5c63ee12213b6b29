"""A record may list a project's files, and the user hide one afterwards. No index knows, so each reader asks here.

Handoffs list them. So do the workflows that version 0.2.0 ran, and their steps' tasks.
"""

import re
from collections.abc import Collection, Sequence

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.masks import HIDDEN_FILE
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.text import caseless, decode

_IN_A_HANDOFF = r"(?m)^[-*] `([^`\r\n]+)`\s*$"
_BY_A_STEP = (
    r"(?m)(?:\. Changed:|having changed|attempt changed|; it changed|not allowed to:|as allowed:|only to review:)"
    r" (.+?)(?= and [\d,]+ more| without leave| \(and, as allowed|\)?; see |\.\s*$)"
)
_ONLY_A_COUNT = r"nothing|[\d,]+ files?"


def may_list_files(text: str) -> bool:
    """Tell whether a note has such a list, if it is of the right type."""
    return bool(re.search(_IN_A_HANDOFF, text) or re.search(_BY_A_STEP, text))


def listed_in(type_: NoteType | None, text: str) -> list[str]:
    """Return the paths that a record's text lists."""
    if type_ is NoteType.HANDOFF:
        return re.findall(_IN_A_HANDOFF, text)
    if type_ not in (NoteType.WORKFLOW, NoteType.TASK):
        return []
    lists = (each for each in re.findall(_BY_A_STEP, text) if not re.fullmatch(_ONLY_A_COUNT, each))
    return [path for each in lists for path in each.split(", ")]


def hidden_among(
    settings: Settings, place: Place, project: str | None, paths: Sequence[str], reader: Audience = Audience.OWN_AGENTS
) -> list[str]:
    """Return those of a project's paths that are hidden from a reader, by its checkout on this machine."""
    if not paths:
        return []
    checkout = _checkout_of(settings, place, project)
    if checkout is None:
        return []
    from vaultkeeper.environments.project_files import ProjectFiles

    return ProjectFiles(checkout, settings.state).names(paths, reader).hidden


def without_hidden_files(settings: Settings, place: Place, note: Note, text: str) -> str:
    """Return a part of a note with a mask for each file that it lists and that is hidden now."""
    if note.type not in (NoteType.HANDOFF, NoteType.WORKFLOW, NoteType.TASK):
        return text
    listed = listed_in(note.type, decode(content_of(note.file) or b""))
    said = [path for path in listed if path.rpartition("/")[2] in text]
    return _masked(text, hidden_among(settings, place, note.project, said))


def _masked(text: str, paths: Collection[str]) -> str:
    """A passage may begin in the middle of a path, so a file's name counts by itself too."""
    for path in paths:
        folder, slash, name = path.rpartition("/")
        text = re.sub(rf"(?<![\w/.-])(?:{re.escape(folder + slash)})?{re.escape(name)}(?!\w)", HIDDEN_FILE, text)
    return text


def _checkout_of(settings: Settings, place: Place, project: str | None) -> Place | None:
    if not project or not place.environment or caseless(project) == caseless(place.project or ""):
        return place
    for binding in load_registry(settings).projects_of(place.environment):
        if caseless(binding.project) == caseless(project):
            return Place(binding.root, binding.root)
    return None
