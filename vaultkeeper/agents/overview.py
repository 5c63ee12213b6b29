"""A project at a glance: what needs a person, some counts, and a mark that changes when anything does."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from vaultkeeper.agents.runs.records import project_runs
from vaultkeeper.agents.teams.workflows import list_workflows
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.proposals import waiting_proposals
from vaultkeeper.memory.reach import Reach
from vaultkeeper.memory.records import read_desk
from vaultkeeper.memory.status import status
from vaultkeeper.memory.upkeep import stale_memories
from vaultkeeper.reporting import counted
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import digest
from vaultkeeper.work.board import Board
from vaultkeeper.work.claims import list_claims


@dataclass(frozen=True)
class Concern:
    """`kind` is stale, conflict, broken, sync, workflow or proposals. `note` is the path of the note to look at."""

    kind: str
    title: str
    why: str
    note: str | None = None


@dataclass(frozen=True)
class Metrics:
    """Counts: of notes by type, tasks by status and this machine's runs by state."""

    notes: dict[str, int]
    tasks: dict[str, int]
    ready_tasks: int
    active_claims: int
    runs: dict[str, int]
    problems: int


def concerns(reach: Reach) -> list[Concern]:
    """Return what needs attention."""
    found = reach.ask(partial(status, reach.settings))
    conflicts = read_desk(reach, lambda snapshot, _: snapshot.conflicts)
    broken = [each for each in found.problems if "sync conflict" not in each.message]
    shown = {note.path: note.path for note in reach.ask(partial(_notes_at, [each.path for each in broken]))}
    halted = (each for each in list_workflows(reach) if each.status in ("stopped", "waiting"))
    proposals = len(waiting_proposals(reach))
    return [
        *(Concern("sync", "The last sync", problem) for problem in (found.sync.problems if found.sync else ())),
        *(Concern("conflict", each.title, each.cause, each.path) for each in conflicts),
        *(Concern("workflow", each.title, f"it is {each.status}", each.path) for each in halted),
        *(Concern("stale", each.title, each.why, each.path) for each in stale_memories(reach)),
        *(
            Concern("broken", f"{each.path}{f':{each.line}' if each.line else ''}", each.message, shown.get(each.path))
            for each in broken
        ),
        *(
            [Concern("proposals", f"{counted(proposals, 'proposed memory')}", "see `continuum memory proposals`")]
            if proposals
            else []
        ),
    ]


def metrics(reach: Reach) -> Metrics:
    """Count."""
    found = reach.ask(partial(status, reach.settings))
    tasks, ready = read_desk(reach, lambda snapshot, place: _task_counts(Board(snapshot), place.project))
    runs = Counter(run.state for run in project_runs(reach))
    return Metrics(found.types, tasks, ready, len(list_claims(reach, ended=False)), dict(runs), len(found.problems))


def revision(reach: Reach) -> str:
    """Return a mark that differs after any note in reach has changed."""
    return digest(ascii(reach.ask(lambda snapshots, _: [each.state.version for each in snapshots])).encode())[:16]


def _notes_at(paths: list[str], snapshots: list[Snapshot], _: object) -> list[Note]:
    return [entry.note for each in snapshots for path in paths for entry in each.entries("path = ?", (path,))]


def _task_counts(board: Board, project: str | None) -> tuple[dict[str, int], int]:
    return dict(Counter(card.status for card in board.cards.values())), len(board.ready(project))
