"""A task's lane: its branch and worktree, and how it stands at each gate. What is recorded is in the task itself."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.environments.changed_files import ChangedFiles
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.project_files import audience_of_caller
from vaultkeeper.errors import NotFound
from vaultkeeper.orchestration.lanes.checkouts import Checkouts
from vaultkeeper.orchestration.runs.records import project_runs
from vaultkeeper.orchestration.teams.workflows import task_to_change
from vaultkeeper.reporting import some_of
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system.files import make_private_folders, writing_to
from vaultkeeper.system.locks import locked
from vaultkeeper.system.work_tree import is_within
from vaultkeeper.vault.masks import A_HIDDEN_TASK
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.work.board import CLOSED, Board
from vaultkeeper.work.claim_views import Claim, claims_here

_PATIENCE_SECONDS = 15
_InWords = Callable[[list[str]], str]

NO_COMMIT = "the branch has no commit of its own"


@dataclass(frozen=True)
class Gate:
    """One condition for merging: committed, tested, approved, dependencies, lane or target."""

    name: str
    passed: bool
    why: str


@dataclass(frozen=True)
class Lane(Note):
    """A task with a branch. `paths` are what it may change, all if none; `merged` is the commit that merged it.

    `hidden_changes` counts the files that `changed` lacks, since the caller may not hear of them.
    """

    agent: str | None
    branch: str
    base: str
    worktree: Path | None
    commit: str | None
    paths: list[str]
    changed: list[str]
    hidden_changes: int
    merged: str | None
    gates: list[Gate]

    @property
    def unmet(self) -> list[Gate]:
        """The gates that it has not passed."""
        return [gate for gate in self.gates if not gate.passed]


def branch_of(task: Note) -> str:
    """Return a task's branch. It is never read from the note, which may have come from anyone."""
    return f"continuum/{task.id}"


def worktree_of(context: Context, place: Place, task: Note) -> Path:
    """Return where a task's worktree goes: outside the repository, and outside any vault."""
    return context.settings.worktrees / (place.project or place.root.name) / task.id


@contextmanager
def one_at_a_time(context: Context) -> Iterator[None]:
    """Keep other changes of lanes out. It is not the write lock, because git's hooks may run Continuum."""
    with writing_to(context.settings.home):
        make_private_folders(context.settings.home, context.settings.state)
    with locked(context.settings.state / "lanes.lock", patience=_PATIENCE_SECONDS):
        yield


def lane_named(context: Context, reference: str) -> Lane:
    """Raises NotFound if the task has no lane."""
    task = task_to_change(context, reference)
    if not (found := list_lanes(context, [task.note.id])):
        raise NotFound(
            f"{task.note.id} has no worktree in this project.", f"Make one: continuum worktree create {task.note.id}"
        )
    return found[0]


def list_lanes(context: Context, tasks: list[str] | None = None) -> list[Lane]:
    """Return the lanes of some tasks, or all of this project's that are not merged."""

    def is_wanted(task: Record) -> bool:
        if tasks is None:
            return not task.first("merged")
        return task.note.id in tasks

    def find(store: Store) -> list[tuple[Record, list[str]]]:
        board = Board(store)
        found = []
        for task in store.records(NoteType.TASK, having="base"):
            if task.first("branch") and belongs(task.note.project, store.place.project) and is_wanted(task):
                found.append((task, _awaited(store, board, task)))
        return found

    found = context.read(find, before_write=True)
    if not found:
        return []
    place = context.place()
    checkouts = Checkouts(place.root)
    folders = checkouts.folders()
    return [_lane(context, place, checkouts, folders, *pair) for pair in found]


def is_own_run(context: Context, lane: Lane) -> bool:
    """Tell whether the caller is the agent that works in a lane."""
    return any(run.id == os.environ.get("CONTINUUM_RUN") and run.task == lane.id for run in project_runs(context))


def claims_of(context: Context, task: Record) -> list[tuple[Claim, Record]]:
    """Return a task's active claims."""
    found = claims_here(context)
    return [(claim, record) for claim, record in found if claim.active and claim.task == task.note.id]


def lane_paths(context: Context, task: Record) -> list[str]:
    """Return the paths that a task states, and those that it has claimed."""
    ours = f"{context.place().project}/"
    claimed = (f"{path}/" for claim, _ in claims_of(context, task) for path in claim.paths)
    inside = (path.removeprefix(ours).rstrip("/") or "." for path in claimed if path.startswith(ours))
    return list(dict.fromkeys([*task.properties.get("paths", ()), *inside]))


def lane_files(
    context: Context, checkouts: Checkouts, base: str, commit: str | None, worktree: Path | None
) -> ChangedFiles:
    """Return a lane's files."""
    return ChangedFiles.of_lane(checkouts.root, context.settings.state, base, commit, worktree)


def _awaited(store: Store, board: Board, task: Record) -> list[str]:
    """Return the ids of the dependencies that a task's lane still waits for."""
    awaited, own = [], board.cards[task.indexed.doc]
    for card in board.prerequisites(own):
        (dependency,) = store.records_of(store.vault, [card.doc])
        if not _is_delivered(dependency):
            awaited.append(dependency.note.id)
    if board.has_hidden_blocker(own.blocked_by, own):
        awaited.append(A_HIDDEN_TASK)
    return awaited


def _is_delivered(task: Record) -> bool:
    """A dependency with a lane must have been merged, not only marked as done."""
    if task.first("merged") or task.note.status == "cancelled":
        return True
    return task.note.status in CLOSED and not task.first("branch")


def _lane(
    context: Context,
    place: Place,
    checkouts: Checkouts,
    folders: dict[Path, str | None],
    task: Record,
    awaited: list[str],
) -> Lane:
    branch, base = branch_of(task.note), task.first("base") or ""
    # A later claim gives a lane bounds, but never widens them.
    paths = task.properties.get("paths") or lane_paths(context, task)
    worktree: Path | None = worktree_of(context, place, task.note)
    if worktree not in folders:
        worktree = _checkout_of(branch, folders)
    commit, base_commit = checkouts.tip(branch), checkouts.tip(base)
    changed = []
    if commit and base_commit:
        changed = checkouts.changed(base_commit, commit)
    files, reader = lane_files(context, checkouts, base, commit, worktree), audience_of_caller(context.settings)
    names = files.names(changed, reader)

    def in_words(some: list[str]) -> str:
        return files.names(some, reader).in_words()

    gates = []
    if not task.first("merged"):
        own = place.notes_folder
        faults = {
            "committed": _uncommitted(checkouts, folders, task, worktree, commit, own, in_words),
            "tested": _verdict(task, "test", "pass", commit, "no test has been recorded"),
            "approved": _verdict(task, "review", "approve", commit, "it has not been reviewed"),
            "dependencies": f"not merged yet: {some_of(awaited)}" if awaited else "",
            "lane": _strays(changed, paths, in_words),
            "target": _unfit_target(checkouts, base, base_commit, _checkout_of(base, folders), own, in_words),
        }
        gates = [Gate(name, not fault, fault) for name, fault in faults.items()]
    return Lane(
        **vars(task.note),
        agent=task.first("assignee"),
        branch=branch,
        base=base,
        worktree=worktree,
        commit=commit,
        paths=paths,
        changed=names.shown,
        hidden_changes=len(names.hidden),
        merged=task.first("merged"),
        gates=gates,
    )


def _checkout_of(branch: str, folders: dict[Path, str | None]) -> Path | None:
    return next((folder for folder, name in folders.items() if name == branch), None)


def _uncommitted(
    checkouts: Checkouts,
    folders: dict[Path, str | None],
    task: Record,
    worktree: Path | None,
    commit: str | None,
    own: Path | None,
    in_words: _InWords,
) -> str:
    """Say why a lane's work is not a commit on its branch. Like each gate's fault, it is empty if there is none."""
    branch = branch_of(task.note)
    if not commit:
        return "the branch is not on this machine"
    if worktree and folders[worktree] != branch:
        return f"the worktree is not on {branch}"
    if worktree and (loose := checkouts.uncommitted(worktree, own)):
        return f"not committed: {in_words(loose)}"
    if commit == task.first("start"):
        return NO_COMMIT
    return ""


def _strays(changed: list[str], paths: list[str], in_words: _InWords) -> str:
    strays = [path for path in changed if paths and not is_within(path, paths)]
    if strays:
        return f"outside the lane: {in_words(strays)}"
    return ""


def _unfit_target(
    checkouts: Checkouts, base: str, tip: str | None, target: Path | None, own: Path | None, in_words: _InWords
) -> str:
    if not tip:
        return f"the branch {base} is gone; name another as the task's `base`"
    if not target:
        return f"{base} is not checked out"
    dirt = checkouts.uncommitted(target, own)
    return f"{target} has uncommitted changes: {in_words(dirt)}" if dirt else ""


def _verdict(task: Record, key: str, wanted: str, commit: str | None, missing: str) -> str:
    verdict, _, judged = (task.first(key) or "").partition(" ")
    if not judged:
        return missing
    if judged != commit:
        return f"the {key} was of {judged[:8]}, not of the latest commit"
    return "" if verdict == wanted else f"the {key} said {verdict}"
