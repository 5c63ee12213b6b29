"""Whether an agent may edit a file.

Reading the claims takes several times longer than a hook should. So it goes by the table in `store/claim_table.py`,
and reads them only if that is outdated or cannot settle the matter.
"""

import os

from vaultkeeper.environments.agent_session import Session
from vaultkeeper.hooks.claim_verdicts import Editor, Undecided, holdings
from vaultkeeper.store.claim_table import current_table


def objection(session: Session, folder: str, paths: list[str], edit: object = None) -> str:
    """Return why the edit of these absolute paths is denied, or "" if it is not. `edit` is one that is yet to come."""
    if not paths:
        return ""
    files = [os.path.realpath(path) for path in paths]
    held = _by_table(session, folder, files)
    if held is None:
        from vaultkeeper.hooks.claim_fences import ClaimInDoubt, ClaimsUnread, HeldInHiding, decide

        try:
            held = decide(session, folder, files, edit)
        except (ClaimInDoubt, ClaimsUnread, HeldInHiding) as notice:
            return str(notice)
    if not held:
        return ""
    return denial(paths, held)


def _by_table(session: Session, folder: str, files: list[str]) -> list[str] | None:
    """Say who holds the files. Returns None if only the claims themselves can tell."""
    table = current_table(session.home)
    if table is None:
        return None
    try:
        return holdings(table, Editor(session, folder), files)
    except Undecided:
        return None


def denial(paths: list[str], held: list[str]) -> str:
    """Say who holds what, and the way out."""
    return (
        f"Continuum denied this edit of {', '.join(paths[:5])}. {' '.join(list(dict.fromkeys(held))[:5])} "
        "Do not edit it by other means. Do other work, or ask with `continuum message post TEXT --to CLAIM_ID`. "
        "If the user agrees, take it over: `continuum claim add PATH --purpose TEXT --takeover --reason WHY`."
    )
