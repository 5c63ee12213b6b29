"""Where the memory is, how much it holds, and what needs attention."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.environments.registry import Environment
from vaultkeeper.errors import CannotWrite
from vaultkeeper.index.health import Finding, findings
from vaultkeeper.memory.hidden_answers import why_answers_are_hidden
from vaultkeeper.memory.renamed_exclusions import why_renamed_are_hidden
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.inventory import count_by_type
from vaultkeeper.store.store import Store
from vaultkeeper.system.instance import holder
from vaultkeeper.vault.note import ProblemKind
from vaultkeeper.vault.sync_state import SyncState, read_sync_state


@dataclass(frozen=True)
class VaultStatus:
    """One searched folder. `cached` is false if its index could not be written and was built in memory."""

    root: Path
    personal: bool
    notes: int
    index: Path
    cached: bool


@dataclass(frozen=True)
class Status:
    """`project` and `environment` are None in an unbound project, and for a folder opened by itself."""

    root: Path
    project: str | None
    environment: Environment | None
    notes: int
    types: dict[str, int]
    vaults: list[VaultStatus]
    problems: list[Finding]
    daemon: int | None
    """The daemon's process id, if it is running."""
    embeddings: str | None
    """The model's name, if semantic search is enabled."""
    sync: SyncState | None
    hidden: list[str] = field(default_factory=list)
    """For a person, what is hidden though no mark or rule names it, and why."""


def status(context: Context) -> Status:
    """Return where the notes are, how many there are, and what is wrong with them. Raises VaultOffline."""
    found = context.read(lambda store: status_of(context.settings, store), Extent.VAULT)
    return replace(found, hidden=why_answers_are_hidden(context) + why_renamed_are_hidden(context))


def reindex(context: Context) -> Status:
    """Build the index anew and return the status. Raises CannotWrite if the new index could not be kept."""
    found = context.read(lambda store: status_of(context.settings, store), Extent.VAULT, rebuild=True)
    for vault in found.vaults:
        if not vault.cached:
            raise CannotWrite(
                f"The index cannot be saved in {vault.index}. Answers are still current, only slower.",
                "Allow writing there, free some space, or end a suspended Continuum process.",
            )
    return found


def status_of(settings: Settings, store: Store) -> Status:
    """Return the same from a store of the whole vault."""
    place = store.place
    types: Counter[str] = Counter()
    vaults = []
    problems = []
    for snapshot in store.snapshots:
        vault = snapshot.vault
        counts = count_by_type(store, vault)
        types += counts
        vaults.append(VaultStatus(vault.root, vault.personal, counts.total(), snapshot.folder, snapshot.saved))
        problems += findings(snapshot, for_agent=settings.sees_as_agent)
    if not settings.sees_as_agent:
        problems += _claim_findings(settings, store)
    daemon = holder(settings.daemon)
    return Status(
        root=place.root,
        project=place.project,
        environment=place.environment,
        notes=types.total(),
        types=dict(types),
        vaults=vaults,
        problems=problems,
        daemon=daemon.pid if daemon else None,
        embeddings=settings.embeddings.model if settings.embeddings else None,
        sync=read_sync_state(place.environment.folder) if place.environment else None,
    )


def _claim_findings(settings: Settings, store: Store) -> list[Finding]:
    """No command lists or releases a hidden claim, or names a damaged one, so a person is told where it is."""
    from vaultkeeper.vault.secrets import masked
    from vaultkeeper.work.hidden_claims import read_hidden_claims
    from vaultkeeper.work.unknown_claims import unknown_claims
    from vaultkeeper.work.unreadable_claims import damaged_hidden_claims

    messages = {}
    for claim, _ in read_hidden_claims(store, settings):
        messages[claim.file] = (
            "it is a hidden claim, and holds its paths until its task is closed or you set `status: released`"
        )
    for file in damaged_hidden_claims(settings, store.vault.folder):
        messages[file] = "it is a hidden claim that cannot be read, and holds its paths until you mend or delete it"
    unknown = [Path(each.file) for each in unknown_claims(store, settings)]
    for file in unknown:
        messages[file] = (
            "it cannot be read as a claim, and any paths that it held may be unprotected; mend or delete it"
        )
    found = []
    for file, message in messages.items():
        path = file.relative_to(store.vault.root).as_posix()
        kind = ProblemKind.DAMAGED_CLAIM if file in unknown else ProblemKind.HIDDEN_CLAIM
        found.append(Finding(masked(path), Path(masked(str(file))), None, message, kind))
    return found
