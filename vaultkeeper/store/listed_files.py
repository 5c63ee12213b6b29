"""A record may list a project's files, and the user hide one afterwards. No index knows, so each reader asks here."""

import re
from collections.abc import Collection, Sequence

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.file_lists import LISTING_TYPES, listed_in
from vaultkeeper.vault.masks import HIDDEN_FILE
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import caseless, decode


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
    if note.type not in LISTING_TYPES:
        return text
    listed = listed_in(note.type, decode(content_of(note.file) or b""))
    said = [path for path in listed if path.rpartition("/")[2] in text]
    return _masked(text, hidden_among(settings, place, note.project, said))


def _masked(text: str, paths: Collection[str]) -> str:
    """A file's name counts by itself too."""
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
