"""Who sees an environment's notes, and the checks that no project comes to share its own unasked."""

import shlex
from pathlib import Path

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place, is_too_wide, online_vault
from vaultkeeper.environments.registry import Environment, Registry
from vaultkeeper.errors import CannotBind, CannotSync
from vaultkeeper.system.git_layout import is_checkout
from vaultkeeper.system.repository import Repository, without_credentials
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.scan import Unreadable, read_file, scan
from vaultkeeper.vault.text import caseless, decode


def repository_top(folder: Path) -> Path | None:
    """Return the top of the nearest repository at or above a folder. Its own counts even when damaged."""
    if (folder / ".git" / "config").exists():
        return folder
    for candidate in (folder, *folder.parents):
        if is_checkout(str(candidate)):
            return candidate
    return None


def surrounding_repository(folder: Path) -> Path | None:
    """Return the repository that has or would take the folder's files. One that ignores them does not count."""
    top = repository_top(folder)
    if top is None or top == folder:
        return top
    git = Repository(top)
    inside = folder.relative_to(top).as_posix()
    if git.text("ls-files", "--", f":(literal){inside}"):
        return top
    if is_too_wide(top):
        return None  # a repository of dotfiles at home has only what was added to it by name
    if git.text("check-ignore", "--", f"{inside}/"):
        return None
    return top


def remotes_of(folder: Path) -> list[str]:
    """Return, fit to be shown, the remotes that a folder's notes go to, by sync or by the user's own repository.

    A repository that git cannot read may have a remote, so it stands in for one.
    """
    try:
        top = surrounding_repository(folder)
        if top is None:
            return []
        found = Repository(top).text("config", "--local", "--includes", "--get-regexp", r"^remote\..*\.(push)?url$")
    except CannotSync:
        return [f"the repository {repository_top(folder)}"]
    urls = [line.partition(" ")[2] for line in found.splitlines()]
    return sorted({without_credentials(url) for url in urls})


def who_will_see(remotes: list[str]) -> str:
    """Say who will see the notes of an environment that has these remotes."""
    return f"Its notes are shared: whoever can read {' or '.join(remotes)} will see them."


def check_joining(environment: Environment, newcomers: list[Path], name: str | None) -> None:
    """Raise CannotBind if projects would join a shared environment that `name` does not name."""
    is_named = name is not None and name.lower() == environment.name.lower()
    if is_named or not newcomers:
        return
    remotes = remotes_of(environment.folder)
    if remotes:
        listed = ", ".join(root.name for root in newcomers)
        raise CannotBind(
            f"{listed} would join the environment {environment.name!r}. {who_will_see(remotes)}",
            Advice("To do that, say ", Argument("name", f"{shlex.quote(environment.name)}"), "."),
        )


def check_merging(
    settings: Settings, registry: Registry, source: Environment, target: Environment, roots: list[Path]
) -> None:
    """Raise CannotBind if merging `source` into a shared `target` would share projects besides those at `roots`."""
    remotes = remotes_of(target.folder)
    if not remotes:
        return
    if others := _other_projects(settings, registry, source, roots):
        raise CannotBind(
            f"That would also move the notes of {', '.join(others)} from the environment {source.name!r} "
            f"into {target.name!r}. {who_will_see(remotes)}",
            Advice(
                "Name each project with ",
                Argument("project", "DIR"),
                ". To join without the notes, run `continuum env unbind` first.",
            ),
        )


def check_moving(
    settings: Settings, registry: Registry, source: Environment, folder: Path, roots: list[Path], name: str | None
) -> None:
    """Raise CannotBind if moving `source` to `folder` would give new readers to projects besides those at `roots`.

    A `name` for the environment stands for all of its projects.
    """
    if name is not None:
        return
    remotes = sorted(set(remotes_of(folder)) - set(remotes_of(source.folder)))
    if remotes and (others := _other_projects(settings, registry, source, roots)):
        raise CannotBind(
            f"That would also move the notes of {', '.join(others)} into {folder}. {who_will_see(remotes)}",
            Advice(
                "To move them all, say ",
                Argument("name", f"{shlex.quote(source.name)}"),
                ". To start afresh without the notes, run `continuum env unbind` first.",
            ),
        )


def _other_projects(settings: Settings, registry: Registry, environment: Environment, roots: list[Path]) -> list[str]:
    """Name the projects that are bound to an environment or have notes there, but for those at `roots`."""
    bindings = registry.projects_of(environment)
    chosen = {caseless(binding.project) for binding in bindings if binding.root in roots}
    projects = {binding.project for binding in bindings} | projects_named_in(online_vault(settings, environment))
    return sorted(project for project in projects if caseless(project) not in chosen)


def check_writing(place: Place, start: Path) -> None:
    """Raise CannotBind if a new note would go to a shared environment only because `start` is in its vault."""
    environment = place.environment
    if environment is None or place.project or start.is_relative_to(environment.folder):
        return
    remotes = remotes_of(environment.folder)
    if remotes and remotes != remotes_of(start):
        raise CannotBind(
            f"This folder is no project, and its vault holds the environment {environment.name!r}. "
            f"{who_will_see(remotes)}",
            Advice(
                "To write there, add ",
                Argument("project", f"{shlex.quote(str(environment.folder))}"),
                ". To give this folder a memory of its own, run `continuum init`.",
            ),
        )


def project_of(vault: Vault, path: str, stated: str | None) -> str | None:
    """Return the project that a note is about: the `stated` one, or else the one whose folder it is in."""
    if stated:
        return stated
    folders = (vault.within_own(path) or "").split("/")[:-1]
    if len(folders) > 1 and folders[0] == "Projects":
        return folders[1]
    return None


def projects_named_in(vault: Vault) -> set[str]:
    """Return the projects that have notes in an environment folder."""
    projects = set()
    for path in scan(vault, vault.own or "").stamps:
        try:
            text = decode(read_file(vault.root / path).data)
        except (FileNotFoundError, Unreadable):
            continue
        project = project_of(vault, path, read_header(text).properties.first("project"))
        if project:
            projects.add(project)
    return projects
