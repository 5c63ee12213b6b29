"""A handoff lists a project's files, and the user may hide one afterwards. No index knows, so each reader asks here."""

import re
from collections.abc import Collection, Sequence

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.project_files import ProjectFiles
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.masks import HIDDEN_FILE
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import caseless, decode

_LISTED = r"(?m)^[-*] `([^`\r\n]+)`\s*$"


def listed_in(text: str) -> list[str]:
    """Return the paths that a handoff's text lists."""
    return re.findall(_LISTED, text)


def hidden_among(
    settings: Settings, place: Place, project: str | None, paths: Sequence[str], reader: Audience = Audience.OWN_AGENTS
) -> list[str]:
    """Return those of a project's paths that are hidden from a reader, by its checkout on this machine."""
    if not paths:
        return []
    checkout = _checkout_of(settings, place, project)
    if checkout is None:
        return []
    return ProjectFiles(checkout, settings.state).names(paths, reader).hidden


def without_hidden_files(settings: Settings, place: Place, handoff: Note, text: str) -> str:
    """Return a part of a handoff with a mask for each file that it lists and that is hidden now."""
    listed = listed_in(decode(content_of(handoff.file) or b""))
    said = [path for path in listed if path.rpartition("/")[2] in text]
    return _masked(text, hidden_among(settings, place, handoff.project, said))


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
