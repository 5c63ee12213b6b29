"""`continuum sync`: rounds until the remote has taken our work, and the report of them."""

import random
import re
import time
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from vaultkeeper.environments import places
from vaultkeeper.environments.sharing import surrounding_repository
from vaultkeeper.errors import Busy, CannotSync, NeedsConfirmation, RemoteUnavailable
from vaultkeeper.index.skipped import IN_DOUBT
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.sync import exchange, tentative
from vaultkeeper.sync.attachments import lying_outside
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.driver import install_driver, install_hooks
from vaultkeeper.sync.exchange import Consent, Round
from vaultkeeper.sync.excluded_arrivals import follow_plain_git
from vaultkeeper.sync.hidden_files import excluding_file
from vaultkeeper.sync.hidden_names import name_for_agents
from vaultkeeper.sync.incoming import finish_receiving, is_receiving, retry_waiting
from vaultkeeper.sync.masked_blockers import lifts_a_label
from vaultkeeper.sync.merge_folders import Changes, Side
from vaultkeeper.sync.name_clashes import separate_checked_out_twins
from vaultkeeper.sync.namesakes import news_of_name, tell_from_namesakes
from vaultkeeper.sync.notices import delivering_notices, doubtful_retirement
from vaultkeeper.sync.obstacles import obstacles_at
from vaultkeeper.sync.outgoing import MASS_LOSS_REMEDY, Held, Why, describe_mass_loss
from vaultkeeper.sync.purges import follow_purges
from vaultkeeper.sync.resolution import Conflict, drop_settled, open_conflicts
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.sync.waiting import read_waiting
from vaultkeeper.sync.waiting_purges import obstacles_to_purges
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.exclusions import Exclusions, excluded_in_doubt
from vaultkeeper.vault.location import MARKER, Vault, state_folder
from vaultkeeper.vault.secrets import masked
from vaultkeeper.vault.sync_state import (
    SyncProblem,
    SyncProblemKind,
    add_notice,
    read_sync_state,
    save_failure,
    save_outcome,
)

ROUNDS = 30
_IN_PROGRESS = re.compile(rb"(?m)^status: in_progress")
_MOVE_IT_IN = "a shared note uses it, but it lies outside the synced folder; move it in there"
_REWRITTEN = "refs/continuum/rewritten"


class CommittedOnly(RemoteUnavailable):
    """The work is committed here and has not reached the remote. `reason` says why, without a full stop."""

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(f"{reason}. Your work is committed here, for the next sync.", remedy)
        self.reason = reason


@dataclass(frozen=True)
class Transfer:
    """A file that was added, changed, deleted, restored, or renamed from `was`."""

    path: str
    change: str
    was: str | None = None


@dataclass
class SyncReport:
    """What came and went or, if `planned`, what would. `conflicts` are all that are open; `overlaps` are of claims."""

    folder: Path
    remote: str | None
    planned: bool = False
    sent: list[Transfer] = field(default_factory=list)
    received: list[Transfer] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    overlaps: list[str] = field(default_factory=list)
    new_conflicts: int = 0
    auto: int | None = None
    last: str | None = None


def shared_vault(context: Context, *, personal: bool, even_offline: bool = False) -> Vault:
    """Return the vault whose folder is to be synced. Raises CannotSync in an unbound project, and VaultOffline."""
    if personal:
        return places.personal_vault(context.settings)
    if not (environment := context.place().environment):
        raise CannotSync("This project has no environment.", "Run `continuum init`, or `continuum env clone URL`.")
    if even_offline:
        return places.environment_vault(context.settings, environment)
    return places.online_vault(context.settings, environment)


def open_clone(context: Context, vault: Vault) -> Clone:
    """Raises CannotSync unless `sync init` has made the folder a repository."""
    if state_folder(vault.folder).is_dir():
        return Clone(context.settings, vault)
    if top := surrounding_repository(vault.folder):
        raise CannotSync(
            f"The notes lie in your own repository, {top}, where Continuum never commits, pulls or pushes.",
            "Use git there. `continuum sync init` installs the merge driver for it.",
        )
    if vault.personal:
        raise CannotSync(f"{vault.folder} is not synced.", "Run `continuum sync init URL --personal`.")
    raise CannotSync(f"{vault.folder} is not synced.", "Run `continuum sync init URL`.")


def sync(context: Context, vault: Vault, consent: Consent, *, unattended: bool = False) -> SyncReport:
    """Commit, fetch, merge and push. Raises RemoteUnavailable once the work is committed, and NeedsConfirmation.

    An `unattended` sync leaves the notices of earlier ones for a person.
    """
    clone, user = open_clone(context, vault), context.settings.user
    try:
        with clone.locked(), delivering_notices(context, vault, unattended=unattended):
            report = sync_locked(context, clone, consent)
    except Exception as error:
        save_failure(vault.folder, error)
        raise
    finally:
        if unattended and context.settings.user != user:
            add_notice(vault.folder, MARKER, news_of_name(user, context.settings.user))
    return _finished(context, clone, report, {each.path for each in report.sent})


def sync_locked(context: Context, clone: Clone, consent: Consent) -> SyncReport:
    """Sync, for a caller that holds the clone's lock, and put on record what was held back."""
    report = _exchange(context, clone, consent)
    _note_waiting(report, read_waiting(clone.vault.folder).obstacles)
    _record(clone.vault, report.held)
    return report


def _note_waiting(report: SyncReport, obstacles: Mapping[str, str]) -> None:
    """Say once of each file what is wrong with it."""
    report.held = [each for each in report.held if each.why is not Why.UNFIT or each.path not in obstacles]
    report.held += [Held(path, Why.WAITING, reason) for path, reason in sorted(obstacles.items())]


def _record(vault: Vault, held: list[Held]) -> None:
    """Save what was held back, in words that are fit for an agent."""
    problems = []
    for each in held:
        if each.is_hidden:
            problems.append(SyncProblem(SyncProblemKind.HELD, str(each.for_agents())))
        elif each.why is Why.WAITING or (each.why is not Why.UNLINKED and excluding_file(vault, each.path) is None):
            problems.append(SyncProblem(SyncProblemKind.HELD, str(each), each.path))
    save_outcome(vault.folder, list(dict.fromkeys(problems)))


def _exchange(context: Context, clone: Clone, consent: Consent) -> SyncReport:
    report = SyncReport(clone.vault.folder, clone.url)
    install_driver(clone.git, clone.config)
    install_hooks(clone.git)
    follow_plain_git(context, clone)
    resumed = finish_receiving(context, clone) | retry_waiting(context, clone)
    report.received += _transfers(resumed)
    follow_purges(context, clone.vault, resumed)
    separate_checked_out_twins(context, clone)
    tentative.take_back(context, clone)
    if consent.restore:
        report.received += _restore(context, clone)
    drop_settled(context, clone.vault)
    if not clone.url:
        planned = exchange.plan(context, clone, clone.git.commit_at("HEAD"), consent)
        exchange.commit_locally(planned, consent)
        report.held, report.sent = planned.outgoing.held, _transfers(planned.outgoing.changes)
        return report
    for attempt in range(ROUNDS):
        pause(attempt)
        with _committed_if_offline(context, clone, consent):
            tip = _fetch(context, clone, consent, report)
            planned, made = _prepare(context, clone, tip, consent, report)
            report.held = planned.outgoing.held
            if not made or made == tip:
                return report
            if exchange.offer(clone, made):
                report.sent = _transfers(clone.changes(tip, made) if planned.incoming else planned.outgoing.changes)
                return report
    raise Busy("Other machines kept pushing first. Your work is committed here.", "Sync again.")


def preview(context: Context, vault: Vault, consent: Consent) -> SyncReport:
    """Say what a sync would do. It fetches, and changes no note, branch or remote."""
    clone = open_clone(context, vault)
    with clone.locked():
        try:
            tip = clone.fetch() if clone.url else clone.git.commit_at("HEAD")
        except RemoteUnavailable as error:
            tip = clone.git.commit_at(clone.tracking)
            context.reporter.warn(f"The remote cannot be reached, so what it holds now is not known: {error.message}.")
        if is_receiving(clone):
            context.reporter.warn("The last sync was cut short. The next one finishes it.")
        follow_plain_git(context, clone)
        planned = exchange.plan(context, clone, tip, consent)
    if not consent.deletions and (loss := describe_mass_loss(clone, planned.base, planned.outgoing)):
        context.reporter.warn(f"{loss}, so nothing will be synced. {MASS_LOSS_REMEDY}")
    for path in planned.doubtful:
        context.reporter.warn(doubtful_retirement(path))
    if copies := [*planned.to_keep, *planned.to_hide]:
        context.reporter.warn(f"{counted(len(copies), 'file')} here may have purged words, and will be kept private.")
    sent, received = _transfers(planned.outgoing.changes), _transfers(planned.incoming)
    report = SyncReport(vault.folder, clone.url, True, sent, received, planned.outgoing.held)
    _note_round(context, planned, report)
    obstacles = read_waiting(vault.folder).obstacles
    _note_waiting(report, obstacles_at(clone, obstacles) | obstacles_to_purges(obstacles))
    shared = {*clone.tree(planned.base), *planned.outgoing.changes} - planned.outgoing.kept_back
    return _finished(context, clone, report, shared)


def pause(attempt: int) -> None:
    """Wait a little after a lost race, each machine for another while."""
    time.sleep(random.uniform(0, 0.05 * min(attempt, 10)))


def _fetch(context: Context, clone: Clone, consent: Consent, report: SyncReport) -> str | None:
    """Fetch, and if the remote was rewritten either follow it or make ready to send it everything again."""
    try:
        return clone.fetch()
    except NeedsConfirmation:
        if consent.restore:
            return clone.fetch(into=clone.tracking)
        if not consent.deletions:
            raise
    shared = clone.common_ancestor(clone.git.commit_at("HEAD"), clone.git.commit_at(clone.tracking))
    planned = exchange.plan(context, clone, clone.fetch(into=_REWRITTEN), consent, base=shared)
    exchange.merge_and_receive(context, planned, consent)
    report.received += _taken(planned)
    follow_purges(context, clone.vault, planned.incoming)
    clone.git.run("update-ref", clone.tracking, _REWRITTEN)
    return planned.tip


def _prepare(
    context: Context, clone: Clone, tip: str | None, consent: Consent, report: SyncReport
) -> tuple[Round, str | None]:
    """Merge, and again if a claim made here has then had to give way, so that the remote never has both.

    Likewise if this user has taken a new name, so that nothing more is sent under a teammate's, and if a blocker has
    lost its label, which this machine may have to put back.
    """
    while True:
        planned = exchange.plan(context, clone, tip, consent)
        made = exchange.merge_and_receive(context, planned, consent)
        report.received += _taken(planned)
        _note_round(context, planned, report)
        follow_purges(context, clone.vault, planned.incoming)
        has_claims = not clone.vault.personal and _may_have_claims(planned)
        is_renamed = tell_from_namesakes(context, clone, tip, unsent=planned.outgoing.changes, arrived=planned.incoming)
        is_outdated = is_renamed or lifts_a_label(planned.incoming)
        if not has_claims and not is_outdated:
            return planned, made
        from vaultkeeper.sync.rival_claims import news_of_rivals, standing_overlaps, yield_to_earlier

        report.overlaps += news_of_rivals(context, clone.vault, planned.incoming)
        if is_outdated:
            continue
        yielded = yield_to_earlier(context, clone, tip, made, planned.outgoing.kept_back)
        report.overlaps += yielded
        if not yielded:
            report.overlaps += [each for each in standing_overlaps(context) if each not in report.overlaps]
            return planned, made


def _taken(planned: Round) -> list[Transfer]:
    waiting = read_waiting(planned.clone.vault.folder).blobs
    return _transfers({path: change for path, change in planned.incoming.items() if path not in waiting})


def _may_have_claims(planned: Round) -> bool:
    """A claim that is kept back counts in every round: its rival may have come with plain git."""
    if any(path.lower().startswith("claims/") for path in planned.outgoing.kept_back):
        return True
    return any(map(_may_be_claim, [*planned.incoming.items(), *planned.outgoing.changes.items()]))


def _may_be_claim(change: tuple[str, tuple[bytes | None, bytes | None]]) -> bool:
    path, (_, new) = change
    return bool(new) and (path.lower().startswith("claims/") or b"type: claim" in (new or b"")[:300].lower())


def _note_round(context: Context, planned: Round, report: SyncReport) -> None:
    known = planned.incoming.keys() | planned.outgoing.changes.keys() | planned.clone.tree(planned.tip).keys()
    report.new_conflicts += sum(path.startswith(FOLDER) and is_note(path) for path in planned.merged.keys() - known)
    for path in planned.incoming.keys() & planned.outgoing.changes.keys():
        versions = (*planned.incoming[path], planned.outgoing.changes[path].new)
        if [bool(data and _IN_PROGRESS.search(data)) for data in versions] == [False, True, True]:
            report.overlaps.append(f"{path} was started on another machine too, and that reached the remote first.")
    if planned.read_only:
        context.reporter.warn("The environment has a newer format, so it is read-only here. Upgrade Continuum.")
    if planned.tip != planned.base:
        files = planned.clone.listing(planned.tip).keys() - planned.clone.listing(planned.base).keys()
        if skipped := sorted(files - planned.incoming.keys()):
            context.reporter.warn(
                f"Not taken from the remote, as a link, a hidden or unsafe name or over the size limit: {skipped[0]!r}"
                + (f" and {len(skipped) - 1:,} more." if skipped[1:] else ".")
            )


@contextmanager
def _committed_if_offline(context: Context, clone: Clone, consent: Consent) -> Iterator[None]:
    try:
        yield
    except RemoteUnavailable as error:
        planned = exchange.plan(context, clone, clone.git.commit_at(clone.tracking), consent)
        exchange.commit_locally(planned, consent)
        _tell_of_held(context, clone.vault, SyncReport(clone.vault.folder, clone.url, held=planned.outgoing.held))
        state = "refused the push" if exchange.was_refused(error) else "is offline or out of reach"
        raise CommittedOnly(
            f"The remote {clone.url} {state}: {error.message}",
            f"Check that `git fetch` and `git push --dry-run` work in {clone.vault.folder} without asking anything.",
        ) from error


def _restore(context: Context, clone: Clone) -> Iterator[Transfer]:
    head = clone.git.commit_at("HEAD")
    base = clone.common_ancestor(head, clone.git.commit_at(clone.tracking))
    for commit in (head, base) if base else (head,):
        changes = clone.live_changes(commit, head)[0]
        for path in read_waiting(clone.vault.folder).blobs:
            changes.pop(path, None)
        side = Side(changes)
        for path, (old, new) in changes.items():
            if old and not (new or b"").strip() and (path == MARKER or side.successor(path) in (None, path)):
                context.writer.receive(clone.vault, f"{clone.vault.own}{path}", new, old)
                yield Transfer(path, "restored")


def _finished(context: Context, clone: Clone, report: SyncReport, shared: Set[str]) -> SyncReport:
    """Complete a report. It names what the `shared` notes use outside the folder."""
    report.conflicts = open_conflicts(context, clone.vault)
    if state := read_sync_state(clone.vault.folder):
        report.auto, report.last = state.auto, state.last
    in_doubt = filter(None, map(clone.vault.within_own, excluded_in_doubt(clone.vault)))
    report.held += [Held(masked(path), Why.RENAMED, IN_DOUBT) for path in in_doubt]
    _tell_of_held(context, clone.vault, report)
    report.held += [Held(masked(path), Why.OUTSIDE, _MOVE_IT_IN) for path in lying_outside(context, clone, shared)]
    for overlap in report.overlaps:
        context.reporter.warn(overlap)
    return report


def _leave_out_hidden_names(context: Context, vault: Vault, report: SyncReport) -> None:
    """A hidden note is withdrawn, and takes its teammates' edits, by its name. An agent is not told that."""
    hidden = context.read(lambda store: store.hidden_keys, vault=vault)
    name_of = partial(name_for_agents, vault, Exclusions(vault), hidden)

    def without_names(transfers: list[Transfer]) -> list[Transfer]:
        return [Transfer(name_of(each.path), each.change, each.was and name_of(each.was)) for each in transfers]

    report.sent, report.received = without_names(report.sent), without_names(report.received)
    report.held = [replace(each, path=name_of(each.path)).for_agents() for each in report.held]


def _tell_of_held(context: Context, vault: Vault, report: SyncReport) -> None:
    """Make a report fit for its caller, and warn of what was held back."""
    if context.settings.sees_as_agent:
        _leave_out_hidden_names(context, vault, report)
    for each in report.held:
        if each.why is not Why.UNLINKED:
            context.reporter.warn(str(each))


def _transfers(changes: Changes) -> list[Transfer]:
    side = Side(changes)
    moves = {side.successor(path): path for path, change in changes.items() if change.new is None}
    old_names = {path for place, path in moves.items() if place}
    transfers = []
    for path, (old, new) in sorted(changes.items()):
        if path in old_names:
            continue
        if path in moves:
            transfers.append(Transfer(path, "renamed", moves[path]))
        elif old is None:
            transfers.append(Transfer(path, "added"))
        elif new is None:
            transfers.append(Transfer(path, "deleted"))
        else:
            transfers.append(Transfer(path, "changed"))
    return transfers
