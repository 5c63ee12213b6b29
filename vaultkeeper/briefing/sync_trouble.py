"""The briefing's warning that sync has failed, or has held something back."""

from vaultkeeper.briefing.layout import Section
from vaultkeeper.reporting import counted
from vaultkeeper.store.store import Store
from vaultkeeper.vault import quoting
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.readable import A_HIDDEN_NOTE
from vaultkeeper.vault.sync_state import SyncProblemKind, SyncState, read_sync_state

_HEADING = "## Sync is incomplete, so this may be out of date: tell the user to run `continuum sync`"
_MOST_NAMED = 3
_NAME_BYTES = 120
_FAILURES = {
    SyncProblemKind.REMOTE: "the remote could not be reached, or refused the push",
    SyncProblemKind.CONSENT: "it waits for a decision of the user's",
    SyncProblemKind.OTHER: "something could not be sent or received",
}


def sync_section(store: Store) -> Section:
    """Return a line for each folder whose last sync had a problem. Usually there is none."""
    lines = []
    for vault in (snapshot.vault for snapshot in store.snapshots):
        state = read_sync_state(vault.folder)
        if state and state.problems:
            lines.append(_trouble_line(vault, state))
            lines += _waiting_lines(store, vault)
    return Section(_HEADING, "sync problem", essential=lines)


def _trouble_line(vault: Vault, state: SyncState) -> str:
    line = "- Shared notes"
    if vault.personal:
        line = "- Personal notes"
    if state.last:
        minute = state.last[:16].replace("T", " ")
        line += f", last tried {minute}"
    return f"{line}: {'; '.join(_reasons(state.kinds))}."


def _waiting_lines(store: Store, vault: Vault) -> list[str]:
    """Name the first files that are out of date because they cannot be written."""
    from vaultkeeper.sync.hidden_names import name_for_agents
    from vaultkeeper.sync.waiting import read_waiting

    lines = []
    for path, obstacle in sorted(read_waiting(vault.folder).obstacles.items())[:_MOST_NAMED]:
        name = name_for_agents(vault, Exclusions(vault), store.hidden_keys, path)
        if name != A_HIDDEN_NOTE:
            name = quoting.in_quotes(quoting.short_line(name, _NAME_BYTES))
        lines.append(f"- {name} cannot take a teammate's change: {obstacle}.")
    return lines


def _reasons(kinds: list[SyncProblemKind]) -> list[str]:
    """Describe problems by their kinds alone. A message may name a file, and being private is often the problem."""
    reasons = [reason for kind, reason in _FAILURES.items() if kind in kinds]
    if held := kinds.count(SyncProblemKind.HELD):
        reasons.append(f"{counted(held, 'problem')} with files that could not be sent or received")
    if notices := kinds.count(SyncProblemKind.NOTICE):
        reasons.append(f"{counted(notices, 'warning')} about what a teammate's edit did to a note")
    return reasons
