"""Listing environments, and binding and unbinding one project."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.environments.hand_folders import make_hand_folders
from vaultkeeper.environments.open_work import move_open_work
from vaultkeeper.environments.places import Place, find_binding, is_too_wide, locate, online_vault, repository_root
from vaultkeeper.environments.registry import (
    Binding,
    Environment,
    Registry,
    folder_name,
    load_registry,
    new_binding,
    save_registry,
)
from vaultkeeper.environments.sharing import projects_named_in, remotes_of
from vaultkeeper.errors import CannotBind, ContinuumError, InvalidInput, NotFound
from vaultkeeper.system import git
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.marker import read_marker
from vaultkeeper.vault.names import checked_name
from vaultkeeper.vault.text import caseless

if TYPE_CHECKING:
    from vaultkeeper.vault.writer import Writer


@dataclass(frozen=True)
class ListedProject:
    """A bound project. It is not `present` if its folder has gone."""

    name: str
    root: Path
    present: bool


@dataclass(frozen=True)
class ListedEnvironment:
    """An environment of this machine, with its projects."""

    id: str
    name: str
    vault: Path
    folder: Path
    online: bool
    projects: list[ListedProject]


@dataclass(frozen=True, kw_only=True)
class Bound(Place):
    """A project that has joined an environment. Whoever can read one of the `remotes` will see its notes."""

    remotes: list[str]
    known_projects: list[str]
    """The names that the environment knew, if this project's was not among them."""


def list_environments(settings: Settings) -> list[ListedEnvironment]:
    """Return every environment, by name."""
    registry = load_registry(settings)
    return [
        ListedEnvironment(
            **vars(environment),
            online=(marker := read_marker(environment.folder)) is not None and marker.id == environment.id,
            projects=[
                ListedProject(each.project, each.root, each.root.is_dir()) for each in registry.projects_of(environment)
            ],
        )
        for environment in sorted(registry.environments.values(), key=lambda environment: environment.name.lower())
    ]


def reachable_projects(settings: Settings, start: Path | None) -> dict[str, Path]:
    """Name the project at `start` and those that share its environment, or with None every one."""
    place = locate(settings, start) if start else None
    found = {place.project or place.root.name: start} if place and start else {}
    for environment in list_environments(settings):
        if not place or (place.environment and place.environment.id == environment.id):
            for each in environment.projects:
                if each.present and not (place and each.name == place.project):
                    found.setdefault(f"{environment.name}:{each.name}" if each.name in found else each.name, each.root)
    return found


def folder_for_client(settings: Settings, start: Path | None, name: str | None, working_in: Path | None) -> Path:
    """Choose among `reachable_projects`: the named one, else the one that a client works in, else the default.

    A client in a worktree of that project gets the worktree, as its hooks do. Raises NotFound and InvalidInput.
    """
    known = reachable_projects(settings, start)
    remedy = Advice("Name one with ", Argument("project"), f": {', '.join(known)}.")
    if not known:
        raise NotFound("No project is served here.", "`continuum init` binds one.")
    if name and name not in known:
        raise NotFound("No such project is served here.", remedy)
    candidates = [known[name]] if name else list(known.values())
    try:
        place = locate(settings, working_in) if working_in else None
    except ContinuumError:
        if not name:
            raise
        place = None
    if place and place.project:
        if any(locate(settings, folder).root == place.root for folder in candidates):
            return place.checkout
        if not name:
            raise NotFound("The project that the client works in is not served here.", remedy)
    if start is None and len(candidates) > 1:
        raise InvalidInput("Say which project this is for.", remedy)
    return candidates[0]


def bind(settings: Settings, writer: "Writer", start: Path, name: str, project: str | None) -> Bound:
    """Bind the project at `start` to an existing environment. Raises NotFound, CannotBind and VaultOffline.

    Under the name of a project whose folder has gone, it takes its place; under a live one's, it is a second clone.
    A submodule gets a binding of its own, unless the project around it already has the one that is asked for.
    """
    with writer.locked():
        registry = load_registry(settings)
        environment = _environment_called(registry, name)
        known = projects_named_in(online_vault(settings, environment))
        known.update(each.project for each in registry.projects_of(environment))
        root, _, binding = find_binding(registry, start)
        if not _is_as_asked(binding, environment, project):
            root = repository_root(registry, start)
            binding = registry.bindings.get(root)
        if binding and binding.environment != environment.id:
            current = registry.environments[binding.environment].name
            raise CannotBind(
                f"This project belongs to the environment {current!r}.", "Run `continuum env unbind` first."
            )
        if not binding and is_too_wide(root):
            raise CannotBind(f"{root} is your home folder or above it.", "Run this in a project's folder.")
        if project or not binding:
            _replace_gone_project(settings, registry, environment, project or folder_name(root), root)
            own_name = checked_name(project) if project else None
            registry.bindings[root] = new_binding(registry, root, environment, own_name)
            save_registry(settings, registry)
        make_hand_folders(settings, registry, environment)
        git.repair_worktrees(root, settings.worktrees)  # the project may have moved
        if caseless(registry.bindings[root].project) in map(caseless, known):
            known.clear()
        names = sorted(known, key=caseless)
        return Bound(**vars(locate(settings, start)), remotes=remotes_of(environment.folder), known_projects=names)


def _is_as_asked(binding: Binding | None, environment: Environment, project: str | None) -> bool:
    """Tell whether a binding is to this environment, and under this name if one is given."""
    if binding is None or binding.environment != environment.id:
        return False
    return not project or caseless(project) == caseless(binding.project)


def _environment_called(registry: Registry, name: str) -> Environment:
    """Find an environment by its name or id. Raises NotFound."""
    if environment := registry.named(name) or registry.environments.get(name.capitalize()):
        return environment
    remedy = "`continuum init` makes one."
    if known := sorted(each.name for each in registry.environments.values()):
        remedy = f"There are: {', '.join(known)}."
    raise NotFound(f"No environment is called {name!r}.", remedy)


def _replace_gone_project(
    settings: Settings, registry: Registry, environment: Environment, project: str, root: Path
) -> None:
    """Drop the bindings of a project's name whose folders have gone. It is at `root` now."""
    for binding in registry.projects_of(environment):
        if binding.project.lower() == project.lower() and not binding.root.is_dir():
            with writing_to(settings.state):
                move_open_work(settings, binding.root, root)
            del registry.bindings[binding.root]


def unbind(settings: Settings, writer: "Writer", start: Path) -> Place:
    """Unbind the project at `start`, and return the place as it was. Its notes stay in the environment."""
    with writer.locked():
        registry, place = load_registry(settings), locate(settings, start)
        if place.project:
            del registry.bindings[place.root]
            save_registry(settings, registry)
        return place
