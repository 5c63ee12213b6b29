"""`sync init`, `sync auto` and `env clone`."""

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.environments import places
from vaultkeeper.environments.hand_folders import make_hand_folders, make_personal_hand_folder
from vaultkeeper.environments.moved_repository import ARRIVING, move_git_folder
from vaultkeeper.environments.registry import Environment, Registry, load_registry, save_registry
from vaultkeeper.environments.sharing import project_of, repository_top, surrounding_repository
from vaultkeeper.environments.vault_folders import (
    check_outside_environments,
    environments_in,
    further_folder,
    renew_views,
)
from vaultkeeper.errors import CannotBind, CannotSync, InvalidInput, NeedsConfirmation, RemoteUnavailable
from vaultkeeper.memory.model_setup import embed_arrivals
from vaultkeeper.store.context import Context
from vaultkeeper.store.inventory import own_notes
from vaultkeeper.sync.authorship import shared_tip
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.driver import install_driver, install_hooks, use_driver_for
from vaultkeeper.sync.exchange import check_remote
from vaultkeeper.sync.incoming import finish_receiving, receive
from vaultkeeper.sync.namesakes import tell_from_namesakes
from vaultkeeper.sync.rounds import open_clone, shared_vault
from vaultkeeper.system import instance
from vaultkeeper.system.files import make_private_folders, write_atomically, writing_to
from vaultkeeper.system.repository import Repository, without_credentials
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import MARKER, Vault, first_folder, state_folder
from vaultkeeper.vault.marker import FORMAT, marker_in
from vaultkeeper.vault.names import checked_name, free_name, portable
from vaultkeeper.vault.note import Note, Scope
from vaultkeeper.vault.sync_state import save_auto, save_outcome
from vaultkeeper.vault.template import template_files
from vaultkeeper.vault.text import caseless, decode

_VIEW = "Views/Conflicts.base"
# Whatever attributes arrive, bytes stay as they are and no filter program runs.
_VERBATIM = "* -text -filter -ident -working-tree-encoding"


@dataclass(frozen=True)
class SyncSetup:
    """With `driver_only`, the folder lies in the user's own `repository`. `auto` is the daemon's interval.

    From `init`, `projects` are those whose notes go to the remote.
    """

    folder: Path
    repository: Path
    remote: str | None
    driver_only: bool = False
    auto: int | None = None
    projects: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cloned(Environment):
    """A joined environment, with the names that its projects have on other machines."""

    notes: int
    projects: list[str]


def init(context: Context, url: str | None, *, personal: bool, yes: bool = False) -> SyncSetup:
    """Make the folder a repository, or give it another remote. Nothing is sent.

    Raises NeedsConfirmation, unless `yes`, if a new remote would get the notes of several projects.
    """
    url = None if url is None else _checked_url(context, url)
    vault = _vault_to_share(context, personal=personal)
    folder = vault.folder
    top = None if state_folder(folder).is_dir() else surrounding_repository(folder)
    if top and not (url and top == folder and not (top / ".obsidian/plugins/obsidian-git").exists()):
        if url:
            raise CannotSync(
                f"The notes lie in your own repository, {top}, where Continuum never commits, pulls or pushes.",
                "Run `continuum sync init` with no URL to install just the merge driver.",
            )
        git = Repository(top)
        install_driver(git, git.config())
        use_driver_for(git, folder)
        _add_view(context, vault)
        return SyncSetup(folder, top, None, driver_only=True)
    projects = _projects_to_share(context, vault)
    if url:
        _refuse_if_taken(context, vault, url)
        if len(projects) > 1 and url != _remote_of(folder) and not yes:
            raise NeedsConfirmation(
                f"This would share the notes of {len(projects)} projects with whoever can read "
                f"{without_credentials(url)}: {', '.join(projects)}.",
                Advice(
                    "Nothing was changed. To share them all, add ",
                    Argument("yes", needs_consent=True),
                    ".\nTo share one, give it an environment of its own: `continuum env unbind`, "
                    "then `continuum init --name NAME`, and move its notes there.",
                ),
            )
    with _staging(context) as staging:
        clone = _fetched(context, Vault(staging, "", vault.identity, vault.personal), url)
        check_remote(clone, clone.git.commit_at(clone.tracking), first_contact=True)
        with writing_to(folder):
            if repository_top(folder) == folder:
                _configure(Repository(folder), url, clone.branch if url else None)
            else:
                move_git_folder(staging, folder)
    _add_view(context, vault)
    remote = Clone(context.settings, vault).url
    if not remote:
        return SyncSetup(folder, folder, None)
    return SyncSetup(folder, folder, remote, projects=projects)


def set_auto(context: Context, seconds: int | None, *, personal: bool) -> SyncSetup:
    """Have the daemon sync after each change and this often, or with None not at all."""
    if seconds is not None and seconds < 1:
        raise InvalidInput("The interval must be at least a second.")
    clone = open_clone(context, shared_vault(context, personal=personal))
    with clone.locked():
        save_auto(clone.vault.folder, seconds)
    if seconds and not instance.holder(context.settings.daemon):
        context.reporter.warn("The daemon is not running, so nothing syncs yet. Start it with `continuum up`.")
    return SyncSetup(clone.vault.folder, clone.vault.folder, clone.url, auto=seconds)


def clone_environment(context: Context, url: str, name: str | None, vault: Path | None) -> Cloned:
    """Join a shared environment. If interrupted, it can be run again."""
    url, name = _checked_url(context, url), None if name is None else checked_name(name)
    if vault:
        context.refuse_hidden_folder(vault)
    with _staging(context) as staging:
        staged = _fetched(context, Vault(staging, "", ""), url)
        tip = staged.git.commit_at(staged.tracking)
        data = staged.contents(tip, [MARKER]).get(MARKER, b"")
        if not (marker := marker_in(data)):
            raise CannotSync(
                f"{without_credentials(url)} holds no environment.",
                "On the machine that has it, run `continuum sync init URL` and then `continuum sync`.",
            )
        own_name = portable(read_header(decode(data)).properties.first("name") or "shared")
        with context.writer.locked():
            registry = load_registry(context.settings)
            environment = _place_for(context, registry, marker.id, url, name, own_name, vault)
            places.check_personal_folder(context.settings, environment)
            clone = Clone(context.settings, places.environment_vault(context.settings, environment))
            with writing_to(environment.folder):
                environment.folder.mkdir(parents=True, exist_ok=True)
                if not clone.state.is_dir():
                    move_git_folder(staging, environment.folder)
            with clone.locked():
                finish_receiving(context, clone)
                if not clone.git.commit_at("HEAD"):
                    receive(context, clone, None, clone.git.commit_at(clone.tracking))
                    save_outcome(environment.folder, [])
            registry.environments[environment.id] = environment
            save_registry(context.settings, registry)
            renew_views(context.settings, context.writer, registry, environment.vault)
            make_hand_folders(context.settings, registry, environment)
    if marker.format > FORMAT:
        context.reporter.warn("The environment has a newer format, so it is read-only here. Upgrade Continuum.")
    try:
        tell_from_namesakes(context, clone, shared_tip(clone))
    except NeedsConfirmation as question:  # the clone is whole, and the next command asks again
        context.reporter.warn(f"{question.message} {question.remedy}")
    notes = context.read(own_notes, vault=clone.vault)
    embed_arrivals(context, [clone.vault])
    return Cloned(**vars(environment), notes=len(notes), projects=_projects_of(clone.vault, notes))


def _vault_to_share(context: Context, *, personal: bool) -> Vault:
    """Return the vault whose folder `init` is about, making it if need be."""
    if personal:
        vault = context.personal_destination()
        make_personal_hand_folder(context.settings)
        return vault
    if context.place().environment:
        return shared_vault(context, personal=False)
    vault, _ = context.destination(Scope.PROJECT)
    return vault


def _projects_to_share(context: Context, vault: Vault) -> list[str]:
    """Name the projects that are bound to the vault's environment, and those that only have notes there."""
    if vault.personal:
        return []
    bindings = load_registry(context.settings).bindings.values()
    bound = [binding.project for binding in bindings if binding.environment == vault.identity]
    with_notes = _projects_of(vault, context.read(own_notes, vault=vault))
    names = {caseless(name): name for name in [*with_notes, *bound]}
    return sorted(names.values(), key=caseless)


def _projects_of(vault: Vault, notes: list[Note]) -> list[str]:
    """Name the projects that some notes belong to, leaving out personal notes."""
    names = {project_of(vault, note.path, note.project) for note in notes if note.scope is not Scope.PERSONAL}
    return sorted(name for name in names if name)


def _remote_of(folder: Path) -> str | None:
    """Return the address that Continuum syncs a folder with, exactly as it was given."""
    if not state_folder(folder).is_dir():
        return None
    return Repository(folder).config().get("remote.origin.url")


@contextmanager
def _staging(context: Context) -> Iterator[Path]:
    """Give a scratch folder, in which a repository is made whole before it is moved into place."""
    with writing_to(context.settings.home):
        make_private_folders(context.settings.home, context.settings.cache)
        folder = tempfile.TemporaryDirectory(dir=context.settings.cache, ignore_cleanup_errors=True)
    with folder as name:
        yield Path(name)


def _fetched(context: Context, vault: Vault, url: str | None) -> Clone:
    """Make a repository with no files, on the remote's default branch, which git tells even of an empty remote."""
    git = Repository(vault.folder)
    if not url:
        git.run("init", "--quiet", "--template=", "--initial-branch=main", "--object-format=sha1")
        _configure(git, None, None)
        return Clone(context.settings, vault)
    try:
        git.remote(
            "clone", "--progress", "--template=", "--no-checkout", "--no-local", "--origin=origin", "--", url, "."
        )
    except RemoteUnavailable as error:
        raise RemoteUnavailable(
            f"{without_credentials(url)} cannot be reached: {error.message}.",
            "Check that the repository exists, and that `git ls-remote URL` works without asking anything.",
        ) from error
    branch = git.text("branch", "--show-current")
    branches = git.text("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/origin").split()
    if branches and branch not in branches:
        branch = "main" if "main" in branches else branches[0]
    git.run("update-ref", "-d", f"refs/heads/{branch}")
    _configure(git, url, branch)
    return Clone(context.settings, vault)


def _configure(git: Repository, url: str | None, branch: str | None) -> None:
    config = git.config()
    wanted = {"core.symlinks": "false", "core.autocrlf": "false"}
    if url and branch:
        if (current := git.text("branch", "--show-current")) != branch and git.commit_at("HEAD"):
            if config.get("continuum.branch", current) != current:
                raise CannotSync(f"{git.folder} is on the branch {current}.", "Switch back with git first.")
            git.run("branch", "-m", "--", current, branch)
        git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        if config.get("remote.origin.url") != url:
            git.run("update-ref", "-d", f"refs/remotes/origin/{branch}")
        wanted |= {
            "continuum.branch": branch,
            "remote.origin.url": url,
            "remote.origin.fetch": "+refs/heads/*:refs/remotes/origin/*",
        }
        wanted |= {f"branch.{branch}.remote": "origin", f"branch.{branch}.merge": f"refs/heads/{branch}"}
    for key, value in wanted.items():
        git.run("config", "--local", "--replace-all", key, value)
    install_driver(git, config)
    install_hooks(git)
    use_driver_for(git, git.folder, _VERBATIM)
    if not (exclude := git.folder / ".git/info/exclude").exists():
        write_atomically(exclude, b".*\n")
    state_folder(git.folder).mkdir(exist_ok=True)


def _add_view(context: Context, vault: Vault) -> None:
    """An environment may be older than the view."""
    if not vault.personal and not (vault.folder / _VIEW).exists():
        context.writer.place(vault, f"{vault.own}{_VIEW}", template_files()[_VIEW])


def _place_for(
    context: Context, registry: Registry, identity: str, url: str, name: str | None, own_name: str, vault: Path | None
) -> Environment:
    def is_free(folder: Path) -> bool:
        if any(each.folder == folder for each in registry.environments.values()):
            return False
        if state_folder(folder).is_dir():  # left by a clone that was cut short
            return _remote_of(folder) == url
        if not folder.is_dir():
            return not os.path.lexists(folder)
        return not set(os.listdir(folder)) - {ARRIVING}

    if known := registry.environments.get(identity):
        raise CannotBind(
            f"That environment is here already, as {known.name!r} in {known.folder}.",
            f"Join it with `continuum env bind --env {known.name}`.",
        )
    if name and registry.named(name):
        raise CannotBind(
            f"Another environment is already called {name!r}.", Advice("Choose another ", Argument("name"), ".")
        )
    parent = context.settings.home / "environments"
    name = name or free_name(own_name, lambda each: bool(registry.named(each)) or not (vault or is_free(parent / each)))
    if vault:
        check_outside_environments(registry, vault)
        _refuse_if_in_vault(registry, vault, identity, is_free)
        folder = first_folder(vault)
        if not is_free(folder):
            folder = further_folder(vault, name, is_free)
    else:
        folder = parent / name
        if not is_free(folder):
            raise CannotBind(f"{folder} is in use already.", Advice("Choose another ", Argument("name"), "."))
    if not state_folder(folder).is_dir() and (top := surrounding_repository(folder)):
        raise CannotSync(
            f"{folder} would lie in your own repository, {top}, where Continuum never commits.",
            Advice("Choose another ", Argument("vault"), ", or have that repository ignore the folder."),
        )
    return Environment(identity, name, vault or folder, folder)


def _refuse_if_in_vault(registry: Registry, vault: Path, identity: str, is_free: Callable[[Path], bool]) -> None:
    for found in environments_in(registry, vault):
        if found.id == identity and not is_free(found.folder):
            raise CannotBind(
                f"That environment is here already, in {found.folder}.",
                f"Join it with `continuum init --vault DIR --name {shlex.quote(found.name)}`.",
            )


def _checked_url(context: Context, url: str) -> str:
    url = url.strip()
    if not url or url[0] == "-" or not url.isprintable() or re.match(r"\w+::", url):
        raise InvalidInput("That is not the address of a git remote.", "Give an https or ssh URL, or a path.")
    is_path = not re.match(r"[^/\\]{2,}:", url)
    return os.path.abspath(context.start / os.path.expanduser(url)) if is_path else url


def _refuse_if_taken(context: Context, vault: Vault, url: str) -> None:
    """While a remote is still empty, only this can tell that it is meant for other notes."""
    environments = load_registry(context.settings).environments.values()
    for folder in {context.settings.personal, *(each.folder for each in environments)} - {vault.folder}:
        if _remote_of(folder) == url:
            raise CannotSync(f"That is the remote of {folder}.", "Each folder needs a repository of its own.")
