"""Judging an edit by the table of claims, without loading the code that reads them.

Each rule here is a case of one in `work/`, which has the last word: in any other case, Undecided is raised.
"""

import os

from vaultkeeper.environments.agent_session import Session
from vaultkeeper.environments.bound_folders import ProjectFolders, project_around
from vaultkeeper.environments.heir_list import heir_of
from vaultkeeper.environments.session_names import name_in, process_of
from vaultkeeper.hooks.watches import is_within
from vaultkeeper.hosts.registry import host_named
from vaultkeeper.real_paths import caseless, real_path
from vaultkeeper.store.claim_table import ClaimTable, ListedClaim, locations_in
from vaultkeeper.system.git_layout import upward
from vaultkeeper.work.claim_spellings import covers, overlap, sealed_spelling, spelt, touched_path, unsealed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEPT = "edit-fences"


class Undecided(Exception):
    """Only the claims themselves can tell."""


class Editor:
    """The agent of a session, working in a folder. What is slow to find out about it is kept with the session."""

    def __init__(self, session: Session, folder: str) -> None:
        self._session = session
        self._folder = folder
        self.agent = os.environ.get("CONTINUUM_AGENT") or session.host
        self._kept: Any = session.read(session.own(_KEPT)) or {}
        if self._kept.get("of") != [folder, self.agent]:
            self._kept = {"of": [folder, self.agent]}

    def may_edit_under(self, table: ClaimTable, claim: ListedClaim) -> bool:
        """Answer as `work.holders.may_edit_under` would. Raises Undecided."""
        _check_user(table)
        holder = self.holder_of(table, claim)
        heir = heir_of(self._session.home, claim.id or "", holder["agent"])
        session = heir or holder["session"]
        if session and holder["workspace"] == self._workspace(table) and self._is_own(session):
            return bool(heir) or self._may_act_as(holder["subagent"])
        if caseless(holder["agent"] or "") != caseless(self.agent) or not claim.is_users:
            return False
        if not _agree(holder["machine"], table.machine) or not _agree(holder["workspace"], self._workspace(table)):
            return False
        if heir and self._is_own(heir):
            return True
        if session and self._runs_elsewhere(session):
            return False
        raise Undecided

    def holder_of(self, table: ClaimTable, claim: ListedClaim) -> dict[str, str | None]:
        """Return a claim's holder. That of a hidden one has only the names that are the editor's too."""
        if not claim.is_hidden:
            return claim.holder
        try:
            return unsealed(claim.holder, [self.agent, table.machine, self._workspace(table)])
        except Undecided:
            return unsealed(claim.holder, [self.agent, table.machine])

    def _may_act_as(self, subagent: str | None) -> bool:
        from vaultkeeper.hosts.subagents import is_running, is_shared

        if is_shared(self._session.home, subagent):
            raise Undecided
        return not subagent or subagent == self._session.subagent or not is_running(self._session.home, subagent)

    def _workspace(self, table: ClaimTable) -> str:
        if self._kept.get("workspace", [None])[0] != table.machine:
            from vaultkeeper.vault.ids import workspace_id

            found = _project_around(table, self._folder)
            if found.root not in table.projects:
                raise Undecided
            self._keep("workspace", [table.machine, workspace_id(table.machine, found.checkout)])
        return str(self._kept["workspace"][1])

    def _is_own(self, name: str) -> bool:
        process = self._process()
        if process and host_named(self._session.host).runs_several_conversations:
            return name == name_in(process, self._session)
        return bool(name == process)

    def _runs_elsewhere(self, name: str) -> bool:
        from vaultkeeper.system.sessions import current_name

        return bool(self._process()) and current_name(process_of(name)) not in (None, self._process())

    def _process(self) -> "Any":
        if "process" not in self._kept:
            from vaultkeeper.environments.agent_processes import agent_process

            self._keep("process", agent_process(self._session.home, self._session.host))
        return self._kept["process"]

    def _keep(self, key: str, value: object) -> None:
        self._kept[key] = value
        self._session.write(self._session.own(_KEPT), self._kept)


def holdings(table: ClaimTable, editor: Editor, files: list[str]) -> list[str]:
    """Say which of others' claims hold some files. Raises Undecided."""
    wanted = [_spellings_of_file(table, real_path(file)) for file in files]
    _check_all_are_listed(table, wanted)
    found = []
    for claim in table.claims:
        touched = touched_path(claim, wanted)
        if touched is None or claim.has_ended or editor.may_edit_under(table, claim):
            continue
        if not claim.is_settled:
            raise Undecided
        if claim.holder["agent"] == editor.agent:
            found.append(touched.to_namesakes)
        else:
            found.append(touched.to_others)
    return found


def is_in_the_way(table: ClaimTable, claim: ListedClaim, editor: Editor, file: str) -> bool:
    """Tell whether a claim that cannot be read is another's, and holds a file. It never raises Undecided."""
    try:
        if touched_path(claim, [_spellings_of_file(table, real_path(file))]) is None:
            return False
    except Undecided:
        if touched_path(claim, [spelt([(file, True)])]) is None:
            return False
    try:
        return not editor.may_edit_under(table, claim)
    except Undecided:  # such as the claim of an ended session, which this one would inherit
        agent = editor.holder_of(table, claim)["agent"]
        return not claim.is_users or caseless(agent or "") != caseless(editor.agent)


def _check_all_are_listed(table: ClaimTable, wanted: list[set[str]]) -> None:
    """Raise Undecided if a claim that has not been read yet could hold any of some spellings."""
    unread = spelt(table.unread)
    if any(overlap(names, unread) for names in wanted):
        raise Undecided


def perhaps_held(table: ClaimTable, editor: Editor, named: list[str]) -> set[str]:
    """Return the spellings of the paths of the claims that are not known to have ended, or to be the editor's."""
    held = spelt(table.unread)
    for claim in table.claims:
        try:
            is_free = claim.has_ended or editor.may_edit_under(table, claim)
        except Undecided:
            is_free = False
        if not is_free:
            held |= spellings_held(table, claim, named)
    return held


def spellings_held(table: ClaimTable, claim: ListedClaim, named: list[str]) -> set[str]:
    """Return the spellings of a claim's paths. Of a hidden one, it can only tell which of the `named` files it has."""
    listed = {spelling for path in claim.paths for spelling in spelt(path.locations)}
    if not claim.is_hidden:
        return listed
    held: set[str] = set()
    for file in named:
        try:
            names = _spellings_of_file(table, real_path(file))
        except Undecided:
            continue
        if covers(listed, set(map(sealed_spelling, names))):
            held |= names
    return held


def _spellings_of_file(table: ClaimTable, file: str) -> set[str]:
    """Return the `spellings` of a file's `stored_path`, or none if it is in no project."""
    if not file.isprintable() or "\\" in file.replace(os.sep, "/"):
        raise Undecided
    for folder in upward(file):
        found = _project_around(table, folder)
        if found.root in table.projects and is_within(file, found.checkout):
            relative = os.path.normpath(os.path.join(found.part, os.path.relpath(file, found.checkout)))
            return spelt(locations_in(table.projects, found.root, relative))
    return set()


def _project_around(table: ClaimTable, start: str) -> ProjectFolders:
    """A vault that is a submodule has rules of its own, in `environments.places`."""
    roots = set(table.projects)
    found = project_around(roots, start)
    is_in_vault = any(is_within(start, vault) for vault in table.vaults)
    if is_in_vault and project_around(roots, start, leave_submodules=False).root != found.root:
        raise Undecided
    return found


def _check_user(table: ClaimTable) -> None:
    """Raise Undecided if the table was made for someone else."""
    if table.is_user_configured:
        return
    import getpass

    try:
        if getpass.getuser() != table.user:
            raise Undecided
    except (KeyError, OSError):  # an id that has no name has none for any process
        return


def _agree(one: str | None, other: str | None) -> bool:
    return not one or not other or caseless(one) == caseless(other)
