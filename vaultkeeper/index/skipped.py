"""The files that a search could not take in. An agent is told the name of none that may be private."""

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.reporting import counted
from vaultkeeper.vault.audience import Audience, can_state_audience, widest_audience
from vaultkeeper.vault.exclusions import excluded_in_doubt
from vaultkeeper.vault.note import ProblemKind

IN_DOUBT = "it may be an excluded file under a new name, as `continuum status` explains"
_A_NOTE = "a note"


def skipped_warning(snapshots: list[Snapshot], *, for_agent: bool) -> str | None:
    """Return one warning about all the files that could not be searched, or None if there are none.

    A checkout's odd files, such as the data of its tests, are not the user's to mend, and are left to `sources list`.
    """
    of_the_user = [each for each in snapshots if not (each.vault.source and each.vault.source.checkout)]
    return _warning(sorted(item for each in of_the_user for item in skipped_files(each, for_agent=for_agent)))


def unavailable_warning(snapshots: list[Snapshot], *, for_agent: bool) -> str | None:
    """Return one warning about the records that are only in the cloud or held open, or None if there are none."""
    skipped = []
    for snapshot in snapshots:
        if snapshot.vault.own is not None:
            skipped += _as_told(snapshot, unavailable_files(snapshot, snapshot.vault.own), for_agent=for_agent)
    return _warning(sorted(skipped))


def _warning(skipped: list[tuple[str, str]]) -> str | None:
    if not skipped:
        return None
    others = f", and {counted(len(skipped) - 1, 'other')}; `continuum sources list` has them" if skipped[1:] else ""
    return f"Skipped {skipped[0][0]} because {skipped[0][1]}{others}."


def skipped_files(snapshot: Snapshot, *, for_agent: bool) -> list[tuple[str, str]]:
    """Return the path of each file that could not be searched and is not known to be hidden, with the reason."""
    found = [(path, problem.message) for path, problem in snapshot.failures.items()]
    found += snapshot.db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL AND skipped")
    told = _as_told(snapshot, found, for_agent=for_agent)
    if not for_agent:
        told += [(path, IN_DOUBT) for path in excluded_in_doubt(snapshot.vault)]
    return told


def _as_told(snapshot: Snapshot, skipped: list[tuple[str, str]], *, for_agent: bool) -> list[tuple[str, str]]:
    """Leave out the files that are known to be hidden. For an agent, number those that may be."""
    told = sorted(item for item in skipped if not is_known_hidden(snapshot, item[0]))
    if not for_agent or not told:
        return told
    unread = unread_paths(snapshot)
    named = [(path, reason) for path, reason in told if path not in unread]
    reasons = [reason for path, reason in told if path in unread]
    return named + [(_stand_in(number), reason) for number, reason in enumerate(reasons, 1)]


def _stand_in(number: int) -> str:
    if number == 1:
        return _A_NOTE
    return f"{_A_NOTE} ({number})"


def unread_paths(snapshot: Snapshot) -> set[str]:
    """Return the notes whose audience is in doubt, since too little of them could be read."""
    statement = """SELECT path FROM files INDEXED BY files_with_problems
        WHERE problem IS NOT NULL AND skipped AND path NOT IN (SELECT path FROM standings)"""
    return set(filter(can_state_audience, [*snapshot.column(statement), *snapshot.failures]))


def hidden_remains(snapshot: Snapshot) -> list[str]:
    """Return the notes that were hidden while they were whole, and are empty or have lost part of their header."""
    from vaultkeeper.index.audiences import paths_at
    from vaultkeeper.vault.references import places_of_remains

    paths = paths_at(snapshot, places_of_remains(snapshot.keys_hidden_from(Audience.EVERYONE)))
    return sorted(snapshot.paths_hidden_from(widest_audience(snapshot.vault)).intersection(paths))


def unavailable_files(snapshot: Snapshot, under: str = "") -> list[tuple[str, str]]:
    """Return the path of each file in a folder that is only in the cloud or held open, hidden or not, with why."""
    kind = ProblemKind.UNAVAILABLE
    statement = """SELECT path, problem FROM files INDEXED BY files_with_problems
        WHERE problem IS NOT NULL AND path >= ? AND path < ? AND problem_kind = ? ORDER BY path"""
    found = snapshot.db.execute(statement, (under, f"{under}\U0010ffff", kind.value)).fetchall()
    for path, problem in snapshot.failures.items():
        if problem.kind is kind and path.startswith(under):
            found.append((path, problem.message))
    return found


def is_known_hidden(snapshot: Snapshot, path: str) -> bool:
    """Tell whether the file at a path is hidden from the snapshot's reader, and not merely in doubt."""
    from vaultkeeper.vault.references import place_key, unread_key

    place = place_key(snapshot.vault, path)
    return place in snapshot.hidden_keys and unread_key(place) not in snapshot.hidden_keys
