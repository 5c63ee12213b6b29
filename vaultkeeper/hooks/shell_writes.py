"""Telling an agent that its shell command has changed a file which another holds. No hook can deny that beforehand."""

import os
import time
from collections.abc import Iterator

from vaultkeeper.environments.agent_session import Session
from vaultkeeper.environments.bound_folders import project_around
from vaultkeeper.hooks.change_makers import calls_of_others, time_of_change
from vaultkeeper.hooks.claim_verdicts import Editor, perhaps_held
from vaultkeeper.hooks.watches import is_within
from vaultkeeper.hooks.writing_calls import WritingCall, calls_since
from vaultkeeper.real_paths import real_path, relative_path
from vaultkeeper.store.claim_table import current_table
from vaultkeeper.system.survey import FILE_CLOCK_LAG
from vaultkeeper.work.claim_spellings import covers, spelling_of

_MOST_LOOKED_AT = 500
_MOST_NAMED = 5


def remark_on_writes(session: Session, folder: str, calls: list[WritingCall], named: list[str]) -> str:
    """Return what to tell an agent whose calls have just ended, or usually "". `named` are the paths in the last."""
    commands = [call for call in calls if call.any_file]
    if not commands or not (held := _held_by_others(session, folder, named)):
        return ""
    changed = _changed_by(session, commands, _candidates(session, commands, named, held))
    if not changed:
        return ""
    from vaultkeeper.hooks.claim_guard import objection

    if not objection(session, folder, changed):
        return ""
    return _remark(session, folder, changed)


def _held_by_others(session: Session, folder: str, named: list[str]) -> list[str]:
    """Return the spellings of the paths that anyone else may hold in the session's checkout."""
    table = current_table(session.home)
    if table is None:
        from vaultkeeper.hooks.claim_fences import held_by_others

        held, roots = held_by_others(session, folder, named)
    else:
        held, roots = perhaps_held(table, Editor(session, folder), named), set(table.projects)
    if not held:
        return []
    found = project_around(roots, session.read("start")["folder"])
    checkout, original = spelling_of(found.checkout), spelling_of(os.path.normpath(f"{found.root}/{found.part}"))
    if covers(held, {checkout, original}):
        return [checkout]
    return [checkout + name.removeprefix(top) for name in held for top in {checkout, original} if name.startswith(top)]


def _changed_by(session: Session, commands: list[WritingCall], candidates: list[str]) -> list[str]:
    """Return the files that changed while these commands ran, unless another agent's call explains that."""
    times = {file: time_of_change(file) for file in candidates}
    files = [file for file, when in times.items() if any(call.accounts_for(file, when) for call in commands)]
    if not files:
        return []
    since = min(call.began for call in commands)
    others = calls_of_others(session, since)
    others += [call for call in calls_since(session, since) if call.subagent != session.subagent or not call.any_file]
    return [file for file in files if not _could_be_by(others, commands, file, times[file])]


def _could_be_by(others: list[WritingCall], commands: list[WritingCall], file: str, changed: float) -> bool:
    """Tell whether another's call explains a change. One that still runs does not, if only ours names the file."""
    only_ours_names_it = any(call.names(file) for call in commands) and not any(call.names(file) for call in others)
    if only_ours_names_it:
        others = [call for call in others if call.ended <= time.time()]
    return any(call.accounts_for(file, changed) for call in others)


def _candidates(session: Session, commands: list[WritingCall], named: list[str], held: list[str]) -> list[str]:
    """Return the uncommitted files, and those that the command names, which it may have committed at once.

    Outside git, the `held` files are all looked at.
    A file that has gone has no time of its own, so it counts only if the command names it or a folder above it.
    """
    checkout = session.read("start")["folder"]
    files = [file for file in map(real_path, named) if os.path.isfile(file) and is_within(file, checkout)]
    if not _may_have_changed(checkout, tuple(held), min(call.began for call in commands)):
        return files
    from pathlib import Path

    from vaultkeeper.system import git

    if not git.checkout_around(Path(checkout)):
        gone = [file for file in map(real_path, named) if is_within(file, checkout) and not os.path.lexists(file)]
        return list(dict.fromkeys([*files, *gone, *_files_among(checkout, tuple(held))]))
    for name in git.head_and_changes(Path(checkout))[1]:
        file = os.path.join(checkout, *name.split("/"))
        if os.path.lexists(file) or any(call.names(part) for call in commands for part in name.split("/")):
            files.append(file)
    return list(dict.fromkeys(files))


def _may_have_changed(checkout: str, held: tuple[str, ...], since: float) -> bool:
    """Tell whether a held file, or a folder on the way to one, has changed. Of very many, git can say more quickly."""
    pending = [checkout]
    for _ in range(_MOST_LOOKED_AT):
        if not pending:
            return False
        path = pending.pop()
        if time_of_change(path) >= since - FILE_CLOCK_LAG:
            return True
        if os.path.isdir(path) and not os.path.islink(path):
            try:
                inside = [os.path.join(path, name) for name in os.listdir(path) if name != ".git"]
            except OSError:
                return True
            pending += [each for each in inside if _leads_to_any(each, held)]
    return True


def _leads_to_any(path: str, held: tuple[str, ...]) -> bool:
    name = spelling_of(path)
    return name.startswith(held) or any(each.startswith(name) for each in held)


def _files_among(checkout: str, held: tuple[str, ...]) -> Iterator[str]:
    """Yield the files of a checkout that some spellings cover, less those that tools make by the way."""
    from vaultkeeper.system.work_tree import MADE_BY_TOOLS

    for parent, folders, names in os.walk(checkout):
        folders[:] = [
            name for name in folders if name not in MADE_BY_TOOLS and _leads_to_any(os.path.join(parent, name), held)
        ]
        files = (os.path.join(parent, name) for name in names)
        yield from (file for file in files if spelling_of(file).startswith(held))


def _remark(session: Session, folder: str, changed: list[str]) -> str:
    from vaultkeeper.hooks.claim_fences import ClaimsUnread, HeldInHiding, LastKnownClaim, decide

    try:
        holdings = list(dict.fromkeys(decide(session, folder, changed)))
    except LastKnownClaim as claim:
        holdings = [f"It was last known to be claimed ({claim.name}), and that claim cannot be read now."]
    except HeldInHiding:
        holdings = ["It is held by a hidden claim."]
    except ClaimsUnread:  # there is no holder to name
        return ""
    if not holdings:
        return ""
    example = _as_told(session, _first_held(session, folder, changed))
    return (
        f"Continuum: while your shell command ran, a file that another holds was changed: {example}. "
        f"{' '.join(holdings[:_MOST_NAMED])} If your command did that, change nothing more there, and tell the holder "
        "with `continuum message post TEXT --to CLAIM`. Do not revert the file: it may hold their work."
    )


def _as_told(session: Session, file: str) -> str:
    """Return a file's path in the session's checkout, or what stands for a hidden one."""
    from vaultkeeper.environments.project_files import ProjectFiles
    from vaultkeeper.hooks.context import context_of
    from vaultkeeper.vault import quoting
    from vaultkeeper.vault.audience import Audience

    context = context_of(session, session.read("start")["folder"])
    place = context.place()
    path = relative_path(file, str(place.checkout))
    names = ProjectFiles(place, context.settings.state, commits=["HEAD"]).names([path], Audience.OWN_AGENTS)
    if names.hidden:
        return names.hidden_count
    return quoting.mark(path)


def _first_held(session: Session, folder: str, files: list[str]) -> str:
    """Return the first of some files that another holds. A formatter may have changed thousands, so they are halved."""
    from vaultkeeper.hooks.claim_guard import objection

    while len(files) > 1:
        half = len(files) // 2
        files, later = files[:half], files[half:]
        if not objection(session, folder, files):
            files = later
    return files[0]
