"""What is wrong with the files in a vault."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.index.skipped import hidden_remains, is_known_hidden, unread_paths
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.note import Problem, ProblemKind
from vaultkeeper.vault.readable import A_HIDDEN_NOTE

HIDDEN_CONFLICT = "it holds the other version of a hidden note; take what you want from it, and then delete it"
_QUOTES_WHAT_IS_GONE = "it quotes an entry that is gone, and is hidden until you take that link out of `sources`"
_ONLY_REMAINS = "it is empty or its header is not whole, so it stays as hidden as it was; restore or mend it"


@dataclass(frozen=True)
class Finding:
    """A file that needs its owner's attention."""

    path: str
    file: Path
    line: int | None
    message: str
    kind: ProblemKind

    @property
    def place(self) -> str:
        """The path, with the line if there is one."""
        if self.line:
            return f"{self.path}:{self.line}"
        return self.path


def findings(snapshot: Snapshot, *, for_agent: bool) -> list[Finding]:
    """List unreadable files, broken headers, conflicts and ids that are used twice.

    Only a person is told which hidden note has a problem.
    """
    from vaultkeeper.vault.secrets import masked

    problems = list(_problems(snapshot))
    if not for_agent:
        gone = Problem(ProblemKind.SOURCE_GONE, _QUOTES_WHAT_IS_GONE)
        problems += [(path, gone) for path in _digests_of_gone_entries(snapshot)]
        problems += [(path, Problem(ProblemKind.REMAINS, _ONLY_REMAINS)) for path in hidden_remains(snapshot)]
        conflict = Problem(ProblemKind.HIDDEN_CONFLICT, HIDDEN_CONFLICT)
        problems += [(path, conflict) for path in hidden_conflicts(snapshot)]
    problems.sort(key=lambda pair: (pair[0], pair[1].message))
    unread = unread_paths(snapshot)
    found = []
    for path, (kind, message, line) in problems:
        if for_agent and (path in unread or is_known_hidden(snapshot, path)):
            found.append(Finding(A_HIDDEN_NOTE, snapshot.vault.root, None, f"{message}; ask the user to look", kind))
        else:
            found.append(Finding(masked(path), Path(masked(str(snapshot.vault.root / path))), line, message, kind))
    return found


def hidden_conflicts(snapshot: Snapshot) -> list[str]:
    """Return the conflict notes that are hidden with their notes. No command lists or settles them."""
    folder = f"{snapshot.vault.own}{FOLDER}"
    return sorted(path for path in snapshot.paths_hidden_from(Audience.OWN_AGENTS) if path.startswith(folder))


def _problems(snapshot: Snapshot) -> Iterator[tuple[str, Problem]]:
    """Yield each problem with the path of its file."""
    yield from snapshot.failures.items()
    stored = snapshot.db.execute("SELECT path, problem_kind, problem, line FROM files WHERE problem IS NOT NULL")
    for path, kind, message, line in stored:
        yield path, Problem(ProblemKind(kind), message, line)
    for path, original in snapshot.db.execute("SELECT path, copy_of FROM notes WHERE copy_of IS NOT NULL"):
        yield path, Problem(ProblemKind.CONFLICT_COPY, f"it is a sync tool's conflict copy of {original}")
    twins = snapshot.db.execute(
        """SELECT one.path, one.id, min(other.path)
        FROM notes one JOIN notes other ON one.id = other.id AND one.doc != other.doc GROUP BY one.doc"""
    )
    for path, note_id, other in twins:
        yield path, Problem(ProblemKind.DUPLICATE_ID, f"its id, {note_id}, is also that of {other}")
    for conflict in snapshot.conflicts:
        message = f"it is in a sync conflict, {conflict.id}: {conflict.cause}"
        yield conflict.target or conflict.path, Problem(ProblemKind.SYNC_CONFLICT, message)


def _digests_of_gone_entries(snapshot: Snapshot) -> list[str]:
    from vaultkeeper.index.audiences import paths_that_copy
    from vaultkeeper.vault.references import is_gone_key

    paths = paths_that_copy(snapshot, list(filter(is_gone_key, snapshot.hidden_keys)))
    return [path for path in paths if not path.startswith(f"{snapshot.vault.own}Claims/")]
