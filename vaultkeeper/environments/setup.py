"""`continuum init`: making, joining and moving environments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.environments.choosing import choose_in_home, choose_in_vault
from vaultkeeper.environments.hand_folders import make_hand_folders
from vaultkeeper.environments.moved_repository import take_sync_along
from vaultkeeper.environments.places import (
    check_personal_folder,
    environment_vault,
    find_binding,
    is_too_wide,
    online_vault,
)
from vaultkeeper.environments.registry import (
    Binding,
    Environment,
    Registry,
    folder_name,
    load_registry,
    new_binding,
    save_registry,
)
from vaultkeeper.environments.relocation import copy_files, remove_originals
from vaultkeeper.environments.sharing import check_joining, check_merging, check_moving, remotes_of
from vaultkeeper.environments.vault_folders import environments_in, find_again, is_in_place, renew_views
from vaultkeeper.errors import CannotBind
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.marker import new_marker, read_marker
from vaultkeeper.vault.names import checked_name
from vaultkeeper.vault.template import template_files
from vaultkeeper.vault.writer import Writer


@dataclass(frozen=True)
class Initialized:
    """The outcome of `init` for the first of `projects`. `changed` is false if all was so; `moved` counts notes.

    Whoever can read one of the `remotes` will see the notes. `neighbours` names the vault's other environments.
    """

    environment: Environment
    project: str
    root: Path
    projects: list[str]
    changed: bool
    moved: int
    remotes: list[str]
    neighbours: list[str]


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
    if name is not None:
        name = checked_name(name)
    with writer.locked():
        registry = load_registry(settings)
        before = Registry(dict(registry.environments), dict(registry.bindings), registry.machine)
        found = _bindings_at(registry, starts)
        roots = list(found)
        newcomers = _unbound(found)
        if vault is None and name is None:
            _refuse_home_folder(newcomers)

        common = _common_environment(registry, found.values())
        if common and name and vault is None:
            _check_name(registry, reporter, common, name, roots)
        current = common or registry.named(name or "")
        target = _choose_target(settings, registry, current, vault, name, folder_name(roots[0]))
        check_personal_folder(settings, target)
        if current:
            _check_sharing(settings, registry, current, target, found, name)

        for root in newcomers:
            registry.bindings[root] = new_binding(registry, root, current or target)
        if vault is not None:
            find_again(registry, target)
        moved = 0
        if target != current:
            moved = _establish(settings, writer, reporter, registry, current, target)
        else:
            online_vault(settings, target)
            if registry != before:
                save_registry(settings, registry)
        renew_views(settings, writer, registry, target.vault)
        make_hand_folders(settings, registry, target)
        return _outcome(registry, target, roots, changed=registry != before, moved=moved)


def _bindings_at(registry: Registry, starts: Sequence[Path]) -> dict[Path, Binding | None]:
    """Return the root of each project, with its binding if it has one."""
    found = {}
    for start in starts:
        root, _, binding = find_binding(registry, start)
        found[root] = binding
    return found


def _refuse_home_folder(roots: Iterable[Path]) -> None:
    for root in roots:
        if is_too_wide(root):
            raise CannotBind(
                f"{root} is your home folder or above it, and everything in it would become one project.",
                Advice("Run this in a project's folder, or name one with ", Argument("project", "DIR"), "."),
            )


def _check_name(registry: Registry, reporter: Reporter, current: Environment, name: str, roots: list[Path]) -> None:
    """Raise CannotBind if a name asks for another environment than the projects have. Several may share theirs."""
    named = registry.named(name)
    if named == current:
        return
    if named or len(roots) == 1:
        raise CannotBind(
            f"The project already belongs to the environment {current.name!r}, in {current.folder}.",
            "Leave it with `continuum env unbind`, or move its notes to a vault: `continuum init --vault DIR`.",
        )
    reporter.warn(f"The projects' existing environment is reused, and keeps its name: {current.name}.")


def _choose_target(
    settings: Settings,
    registry: Registry,
    current: Environment | None,
    vault: Path | None,
    name: str | None,
    default_name: str,
) -> Environment:
    """Return the environment that the projects are to be in, which may not exist yet."""
    if vault is not None:
        return choose_in_vault(settings, registry, current, vault, name, default_name)
    if current:
        return current
    return choose_in_home(settings, registry, name or default_name, adopt=name is not None)


def _check_sharing(
    settings: Settings,
    registry: Registry,
    current: Environment,
    target: Environment,
    projects: dict[Path, Binding | None],
    name: str | None,
) -> None:
    """Refuse a merge, a join or a move that would share notes with readers whom the user has not chosen."""
    if current.id != target.id:
        check_merging(settings, registry, current, target, list(projects))
        return
    check_joining(current, _unbound(projects), name)
    if current.folder != target.folder and is_in_place(current):
        check_moving(settings, registry, current, target.folder, list(projects), name)


def _unbound(projects: dict[Path, Binding | None]) -> list[Path]:
    return [root for root, binding in projects.items() if not binding]


def _outcome(registry: Registry, target: Environment, roots: list[Path], *, changed: bool, moved: int) -> Initialized:
    projects = [registry.bindings[root].project for root in roots]
    return Initialized(
        environment=target,
        project=projects[0],
        root=roots[0],
        projects=projects,
        changed=changed,
        moved=moved,
        remotes=remotes_of(target.folder),
        neighbours=[each.name for each in environments_in(registry, target.vault) if each.id != target.id],
    )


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
            registry.bindings[binding.root] = binding._replace(environment=target.id)
        del registry.environments[current.id]
    registry.environments[target.id] = target
    save_registry(settings, registry)  # the moment of the move: until here, the old folder is whole and in use
    if source:
        writer.versions.move(source, vault)
        take_sync_along(writer, source, vault, reporter, had_marker=marker is not None)
        remove_originals(source, copied, reporter)
    return sum(file.note for file in copied)
