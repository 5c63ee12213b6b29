"""`continuum doctor`: checking every part, and giving the fix for each finding."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.diagnostics.check import Check
from vaultkeeper.diagnostics.host_checks import check_git_hook, check_hosts
from vaultkeeper.diagnostics.status import Status, status
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import Environment
from vaultkeeper.environments.sharing import remotes_of, surrounding_repository
from vaultkeeper.environments.vault_folders import outdated_views
from vaultkeeper.errors import CannotWrite, ContinuumError, ModelUnavailable
from vaultkeeper.importers.unrecorded import record_conversations, unknown_notice
from vaultkeeper.index.health import Finding
from vaultkeeper.memory.default_model import why_missing
from vaultkeeper.memory.renamed_exclusions import why_renamed_are_hidden
from vaultkeeper.providers.embedder import QUERY_SECONDS
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.store.store import Store
from vaultkeeper.sync.rival_claims import standing_overlaps
from vaultkeeper.system import instance
from vaultkeeper.system.repository import Repository
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.location import state_folder
from vaultkeeper.vault.note import ProblemKind
from vaultkeeper.vault.sync_state import SyncState

_MOST_OF_A_KIND = 20
# In the order in which they are listed: first what has two versions, then what is left out of answers.
_FIXES = {
    ProblemKind.SYNC_CONFLICT: (
        "Read it with `continuum show ID`, then run `continuum sync resolve ID --keep current|other`."
    ),
    ProblemKind.HIDDEN_CONFLICT: "Open it in your editor.",
    ProblemKind.CONFLICT_COPY: "Move what you want to keep into the original, then delete the copy.",
    ProblemKind.CONFLICT_MARKERS: "Keep the side that you want, and delete the marker lines.",
    ProblemKind.DUPLICATE_ID: "Delete one, or remove the id from the copy's header and file name.",
    ProblemKind.UNAVAILABLE: "Have the cloud drive keep the vault downloaded, or close the program that holds it.",
    ProblemKind.UNREADABLE: "Make it readable, or list it in .continuumignore.",
    ProblemKind.TOO_LARGE: "Split it, or list it in .continuumignore.",
    ProblemKind.ENCODING: "Save or rename it as UTF-8.",
    ProblemKind.SECRET_NAME: "Rename it.",
    ProblemKind.HIDDEN_CLAIM: "If that work is over, set `status: released` in the note.",
    ProblemKind.DAMAGED_CLAIM: "Give it a header with its `paths`, or delete it.",
    ProblemKind.SOURCE_GONE: "Edit that property, or delete the digest.",
    ProblemKind.HEADER: "Correct that line. A value with a colon or a bracket in it needs quotes.",
    ProblemKind.REMAINS: "To show it, give it some text, with a whole header or none.",
    ProblemKind.STRAY_MARK: "If it is not meant as a mark, reword it or put it in backticks.",
    ProblemKind.MISPLACED_CLAIM: "If it is not meant as a claim, correct its type.",
    ProblemKind.DATE: "Write the date like 2026-03-09.",
}


@dataclass(frozen=True)
class Diagnosis:
    """`healthy` says that every check is ok."""

    healthy: bool
    checks: list[Check]


def diagnose(context: Context) -> Diagnosis:
    """Check the binding, vault, index, notes, model, daemon and each connected host."""
    checks: list[Check] = []
    place = Place(context.start, context.start)
    try:
        place = context.place()
        checks += _memory(context, place)
    except ContinuumError as error:
        checks.append(Check("vault" if place.environment else "binding", False, error.message, error.remedy))
    checks.append(_model(context.settings))
    checks.append(_daemon(context))
    checks += check_hosts(context, place.checkout)
    checks += check_git_hook(context, place.checkout)
    return Diagnosis(all(check.ok for check in checks), checks)


def _memory(context: Context, place: Place) -> Iterator[Check]:
    if not place.environment:
        yield Check("binding", False, f"{place.root} belongs to no environment.", "Run `continuum init`.")
        return
    yield Check("binding", True, f"{place.project or place.root} is in the environment {place.environment.name}.")
    found = status(context)
    yield _vault(place.environment)
    yield from _views(place.environment)
    yield _index(found)
    yield from _record_of_shown_notes(context)
    yield from _hidden_notes_in_git(context, place.environment.folder)
    for cause in why_renamed_are_hidden(context):
        yield Check("exclusions", True, cause)
    for overlap in standing_overlaps(context):
        yield Check("claims", False, overlap, "Agree who goes on, and `continuum claim release` the other.")
    if found.sync:
        yield from _sync(found.sync)
    yield from _notes(found.problems)


def _vault(environment: Environment) -> Check:
    if os.access(environment.folder, os.W_OK):
        return Check("vault", True, f"{environment.vault} is online.")
    message = f"{environment.vault} is online, but cannot be written."
    return Check("vault", False, message, f"Allow writing to {environment.folder}.")


def _views(environment: Environment) -> Iterator[Check]:
    if outdated := outdated_views(environment.folder):
        message = f"An earlier release wrote {counted(len(outdated), 'view')} in {environment.folder}."
        yield Check("views", True, f"{message} `continuum init` renews the views that you have not edited.")


def _index(found: Status) -> Check:
    current = f"It is current, with {counted(found.notes, 'note')}"
    for vault in found.vaults:
        if not vault.cached:
            fix = f"Allow writing to {vault.index}, or end a suspended Continuum process."
            return Check("index", False, f"{current}, but cannot be saved.", fix)
    return Check("index", True, f"{current}.")


def _record_of_shown_notes(context: Context) -> Iterator[Check]:
    try:
        record_conversations(context)
        if (notice := unknown_notice(context)) and not context.settings.sees_as_agent:
            yield Check("conversations", True, notice)
    except CannotWrite as error:
        yield Check("conversations", False, error.message, error.remedy)


def _sync(state: SyncState) -> list[Check]:
    if state.problems:
        return [Check("sync", False, problem, "Then run `continuum sync`.") for problem in state.problems]
    if state.last:
        return [Check("sync", True, f"The last sync was at {state.last}.")]
    return [Check("sync", True, "It is set up.")]


def _notes(problems: list[Finding]) -> list[Check]:
    if not problems:
        return [Check("notes", True, "No broken header, duplicate id or conflict copy.")]
    checks = []
    for kind, fix in _FIXES.items():
        found = [each for each in problems if each.kind is kind]
        checks += [Check("notes", False, f"{each.place}: {each.message}.", fix) for each in found[:_MOST_OF_A_KIND]]
        if left_out := found[_MOST_OF_A_KIND:]:
            message = f"The same goes for {counted(len(left_out), 'other file')}."
            checks.append(Check("notes", False, message, "`continuum status` lists them all."))
    return checks


def _unshareable_files(store: Store) -> set[Path]:
    paths = store.snapshot_of(store.vault).paths_hidden_from(Audience.EVERYONE)
    return {store.vault.root / path for path in paths}


def _hidden_notes_in_git(context: Context, folder: Path) -> Iterator[Check]:
    """Continuum does not commit in the user's own repository, and so cannot keep anything out of it."""
    top = surrounding_repository(folder)
    if not top or state_folder(top).is_dir() or not remotes_of(folder):
        return
    hidden = context.read(_unshareable_files)
    listed = Repository(folder).text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    if taken := hidden.intersection(folder / path for path in listed.split("\0")):
        message = f"Your own repository, {top}, does not ignore {counted(len(taken), 'private or personal note')}."
        yield Check("git", False, message, "If others can read that repository, list them in its .gitignore.")


def _model(settings: Settings) -> Check:
    if missing := why_missing(settings):
        fix = f"{missing.remedy} To do without, run `continuum embeddings disable`."
        return Check("model", False, f"{missing.message} Search is by keyword only.", fix)
    if not settings.embeddings:
        return Check("model", True, "It is declined, so search is by keyword.")
    from vaultkeeper.memory.embeddings import current_embedder, runs_here

    if not runs_here(settings):
        return Check(
            "model", True, f"{settings.embeddings.model} runs elsewhere. `continuum embeddings status` tries it."
        )
    try:
        current_embedder(settings).embed(["Does the model answer?"], seconds=QUERY_SECONDS)
    except ModelUnavailable as error:
        return Check(
            "model", False, f"{error.message} Search is by keyword only.", error.remedy or "Choose another model."
        )
    return Check("model", True, f"{settings.embeddings.model} works, so search is by meaning too.")


def _daemon(context: Context) -> Check:
    import psutil

    from vaultkeeper import build

    if not (running := instance.holder(context.settings.daemon)):
        return Check("daemon", True, "It is not running, which is fine. `continuum up` makes recall faster.")
    if running.build != build():
        return Check("daemon", False, "It is of another version, so recall does not use it.", "Run `continuum up`.")
    if running.reachable and psutil.Process(running.pid).status() == psutil.STATUS_STOPPED:
        return Check("daemon", False, "It is suspended.", "Run `continuum up`.")
    return Check("daemon", True, f"It is running, as process {running.pid}.")
