"""`continuum init`: making, joining and moving environments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.moving import copy_files, remove_originals
from vaultkeeper.environments.places import environment_vault, find_binding, is_too_wide, online_vault
from vaultkeeper.environments.registry import (
    Binding,
    Environment,
    Registry,
    folder_name,
    load_registry,
    new_binding,
    save_registry,
)
from vaultkeeper.errors import CannotBind
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.ids import new_id
from vaultkeeper.vault.location import MARKER, OWN_FOLDER
from vaultkeeper.vault.marker import marker_name, new_marker, read_marker
from vaultkeeper.vault.names import checked_name, free_name, portable
from vaultkeeper.vault.template import template_files
from vaultkeeper.vault.writer import Writer


@dataclass(frozen=True)
class Initialized:
    """The outcome of `init` for the first of `projects`. `changed` is false if all was so; `moved` counts notes."""

    environment: Environment
    project: str
    root: Path
    projects: list[str]
    changed: bool
    moved: int


def initialize(
    settings: Settings,
    writer: Writer,
    reporter: Reporter,
    starts: Sequence[Path],
    *,
    vault: Path | None,
    name: str | None,
) -> Initialized:
    """Bind the projects at `starts`, in one step, to an environment that is made, joined or moved as needed.

    Raises CannotBind, InvalidInput, VaultOffline and CannotWrite. If interrupted, it can be run again.
    """
    name = None if name is None else checked_name(name)
    with writer.locked():
        registry = load_registry(settings)
        before = Registry(dict(registry.environments), dict(registry.bindings), registry.machine)
        found = {root: binding for root, _, binding in (find_binding(registry, start) for start in starts)}
        for root, binding in found.items():
            if not binding and vault is None and name is None and is_too_wide(root):
                raise CannotBind(
                    f"{root} is your home folder or above it, and everything in it would become one project.",
                    "Run this in a project's folder, or name one with --project DIR.",
                )
        first, common = next(iter(found)), _common_environment(registry, found.values())
        if common and name and registry.named(name) != common and vault is None:
            if registry.named(name) or len(found) == 1:
                raise CannotBind(
                    f"The project already belongs to the environment {common.name!r}, in {common.folder}.",
                    "Leave it with `continuum env unbind`, or move its notes into a vault with `init --vault DIR`.",
                )
            reporter.warn(f"The projects' existing environment is reused, and keeps its name: {common.name}.")
        current = common or registry.named(name or "")
        if vault is not None:
            target = _in_vault(settings, registry, current, vault, name, folder_name(first))
        else:
            target = current or _in_home(settings, registry, name or folder_name(first), adopt=name is not None)
        for root in (root for root, binding in found.items() if not binding):
            registry.bindings[root] = new_binding(registry, root, current or target)
        moved = 0
        if target != current:
            moved = _establish(settings, writer, reporter, registry, current, target)
        elif online_vault(settings, target) and registry != before:
            save_registry(settings, registry)
        projects = [registry.bindings[root].project for root in found]
        return Initialized(target, projects[0], first, projects, registry != before, moved)


def _common_environment(registry: Registry, bindings: Iterable[Binding | None]) -> Environment | None:
    """Return the environment of those projects that have one. Raises CannotBind if they differ."""
    owners = {registry.environments[binding.environment]: binding for binding in bindings if binding}
    if len(owners) > 1:
        listed = " and ".join(f"{binding.project} to {environment.name}" for environment, binding in owners.items())
        raise CannotBind(
            f"The projects belong to different environments: {listed}.",
            "Unbind all but one with `continuum env unbind`.",
        )
    return next(iter(owners), None)


def _in_home(settings: Settings, registry: Registry, name: str, *, adopt: bool) -> Environment:
    """Choose a folder in Continuum's home. Only a name that the user gave may join what is already there."""
    parent = settings.home / "environments"
    if not adopt:
        name = free_name(name, lambda candidate: bool(registry.named(candidate)) or (parent / candidate).exists())
    marker = read_marker(parent / name)
    if marker and marker.id in registry.environments:
        raise CannotBind(f"{parent / name} holds an old copy of another environment.", "Choose another --name.")
    return Environment(marker.id if marker else new_id("E"), name, parent / name, parent / name)


def _in_vault(
    settings: Settings, registry: Registry, current: Environment | None, vault: Path, name: str | None, project: str
) -> Environment:
    """Choose the environment for a user's vault: the one that is there, else the current one, else a new one."""
    folder = vault if read_marker(vault) else vault / OWN_FOLDER
    marker = read_marker(folder)
    if not marker and (folder / MARKER).exists():
        raise CannotBind(f"{folder / MARKER} is not an environment's marker.", "Rename that note, then try again.")
    if current and folder != current.folder and folder.is_relative_to(current.folder):
        raise CannotBind(f"{vault} lies inside the environment folder {current.folder}.", "Choose another folder.")
    if marker:
        known = registry.environments.get(marker.id)
        if known and known.folder == folder == vault:
            vault = known.vault  # the user named the Continuum folder, not the vault around it
        if known and known != current and known.folder != folder and read_marker(known.folder) == marker:
            raise CannotBind(
                f"{folder} is a copy of the environment {known.name!r}, which is in {known.folder}.",
                f"Use `continuum init --name {known.name}` to join it.",
            )
        environment_id, own_name = (marker.id, known.name if known else portable(marker_name(folder) or project))
        if name and name.lower() != own_name.lower() and (known or not registry.named(own_name)):
            raise CannotBind(
                f"{vault} already holds the environment {own_name!r}, and a vault holds only one.",
                "Leave out --name to join it.",
            )
    else:
        for known in registry.environments.values():
            if known.vault == vault:
                online_vault(settings, known)  # an unmounted vault is not an empty one to start afresh in
        environment_id, own_name = (current.id, current.name) if current else (new_id("E"), project)

    def taken(candidate: str) -> bool:
        other = registry.named(candidate)
        return other is not None and other.id != environment_id and other != current

    if name and taken(name):
        raise CannotBind(f"Another environment is already called {name!r}.", "Choose another --name.")
    kept = own_name if name and name.lower() == own_name.lower() else name
    return Environment(environment_id, kept or free_name(own_name, taken), vault, folder)


def _establish(
    settings: Settings,
    writer: Writer,
    reporter: Reporter,
    registry: Registry,
    current: Environment | None,
    target: Environment,
) -> int:
    """Make `target` real, bring the current environment's notes and projects to it, and count the notes."""
    vault = environment_vault(settings, target)
    source, copied = None, []
    marker = read_marker(target.folder)
    # A vault that the user moved by hand is found again by its marker, and has nothing left to move.
    found_again = current and marker and marker.id == current.id and not read_marker(current.folder)
    if current and current.folder != target.folder and not found_again:
        source = online_vault(settings, current)
    with writing_to(target.folder):
        target.vault.mkdir(parents=True, exist_ok=True)
        if not marker:
            writer.place(vault, f"{vault.own}{MARKER}", new_marker(target.id, target.name))
        online_vault(settings, target)
        if source:
            copied = copy_files(writer, source, vault, reporter)
        if not marker:
            for path, data in template_files().items():
                writer.place(vault, f"{vault.own}{path}", data)
    if current:
        for binding in registry.projects_of(current):
            registry.bindings[binding.root] = replace(binding, environment=target.id)
        del registry.environments[current.id]
    registry.environments[target.id] = target
    save_registry(settings, registry)  # the moment of the move: until here, the old folder is whole and in use
    if source:
        writer.versions.move(source, vault)
        remove_originals(source, copied, reporter, vault)
    return sum(file.note for file in copied)
