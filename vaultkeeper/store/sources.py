"""What a project searches in place: its own documents, its hosts' memory of it, and folders that were added."""

import os
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place, source_vault
from vaultkeeper.hosts.registry import all_hosts
from vaultkeeper.real_paths import real_path
from vaultkeeper.system.git import checkout_around
from vaultkeeper.vault.choices import ProjectChoices, read_choices
from vaultkeeper.vault.location import Source, Vault

PROJECT = "project"
"""The name of the documents that git tracks in the workspace."""


def project_key(place: Place) -> str:
    """Return what a bound project's choices are kept under."""
    assert place.environment
    return f"{place.environment.id}/{place.project}"


def project_choices(settings: Settings, place: Place) -> ProjectChoices:
    """Return a bound project's choices. Raises InvalidSettings."""
    return read_choices(settings.state).projects.get(project_key(place), ProjectChoices())


def searched_sources(settings: Settings, place: Place) -> list[Vault]:
    """Return the sources that are turned on. A folder that was added is among them even if it has gone."""
    if not place.environment or not place.project:
        return []
    off = project_choices(settings, place).off
    return [vault for vault in known_sources(settings, place) if vault.name not in off]


def checkout_source(settings: Settings, place: Place) -> Vault | None:
    """Return a workspace's documents as a source, even outside git, where none is searched; or None if that is off."""
    if not place.environment or not place.project or PROJECT in project_choices(settings, place).off:
        return None
    source = Source(PROJECT, place.environment.vault, checkout_around(place.checkout), place.original)
    return source_vault(settings, place.checkout, source, ())


def sources_and_checkout(settings: Settings, place: Place) -> list[Vault]:
    """Return the searched sources, and the workspace even outside git: an agent can open its files."""
    sources = searched_sources(settings, place)
    checkout = checkout_source(settings, place)
    if checkout and all(source.root != checkout.root for source in sources):
        sources.append(checkout)
    return sources


def known_sources(settings: Settings, place: Place) -> list[Vault]:
    """Return all of a bound project's sources."""
    assert place.environment
    vault_root = place.environment.vault
    found: list[tuple[Path, Source]] = []
    if checkout := checkout_around(place.checkout):
        found.append((place.checkout, Source(PROJECT, vault_root, checkout, place.original)))
    for host in all_hosts():
        if folder := host.memory_folder(place.root, place.checkout, os.environ):
            found.append((Path(real_path(folder)), Source(host.name, vault_root)))
    for name, folder_name in project_choices(settings, place).folders.items():
        found.append((Path(folder_name), Source(name, vault_root)))
    roots = [root for root, _ in found]
    return [source_vault(settings, root, source, roots) for root, source in found]
