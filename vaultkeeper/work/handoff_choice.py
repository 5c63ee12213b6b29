"""Which handoff an agent carries on from, and which others it should know of."""

import time
from dataclasses import dataclass
from functools import cached_property

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.errors import NotFound
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system import git
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.claim_views import is_finished
from vaultkeeper.work.handoffs import Handoff, as_handoff, as_told, is_automatic

_DAY = 86400
_BEHIND_THE_SAME_DESK = 7 * _DAY
_BEHIND_ANY = 30 * _DAY


@dataclass(frozen=True)
class Choice:
    """`lead` is the one to carry on from, and never a teammate's. `others` come newest first."""

    lead: Record | None
    others: list[Record]


def choose_handoffs(store: Store, settings: Settings) -> Choice:
    """Return the handoff for a briefing, and each actor's latest that is newer than that.

    The caller's own latest is always one or the other.
    """
    ranking = _Ranking(store, settings)
    current = (each for each in ranking.best_first if ranking.is_users(each) and not ranking.is_outdated(each))
    lead = next(filter(ranking.is_usable, current), None)
    own_latest = next(filter(ranking.is_usable, filter(ranking.is_own, ranking.newest_first)), None)
    others: dict[object, Record] = {}
    for record in ranking.newest_first:
        is_newer = lead is None or ranking.when(record) > ranking.when(lead)
        is_wanted = record is own_latest or (is_newer and not ranking.is_outdated(record))
        if is_wanted and record is not lead and _series(record) not in others and ranking.is_usable(record):
            others[_series(record)] = record
    return Choice(lead, list(others.values()))


def list_handoffs(store: Store, settings: Settings, limit: int | None) -> list[Handoff]:
    """Return the first handoffs, those that the caller is likeliest to carry on from first."""
    return [as_handoff(store, record) for record in _Ranking(store, settings).best_first[:limit]]


def shown_handoff(store: Store, settings: Settings, reference: str | None) -> Handoff:
    """Return the handoff of that name; or else the caller's, or failing that a teammate's. Raises NotFound."""
    if reference:
        return as_handoff(store, store.desk.find(reference, NoteType.HANDOFF))
    ranking = _Ranking(store, settings)
    if not (record := next(filter(ranking.is_usable, ranking.best_first), None)):
        raise NotFound(
            "There is no handoff to carry on from.",
            "Write one: continuum handoff --task TEXT --next-step TEXT\n"
            "`continuum handoff list` shows those of other projects too.",
        )
    return as_handoff(store, record)


def is_users_own(record: Record, caller: Actor) -> bool:
    """Tell whether a handoff is by the caller's user or one of their agents."""
    author = Actor.named_in(record.properties)
    return author.is_same_user(caller) or author.is_same_agent(caller)


def _series(record: Record) -> object:
    """Return what a handoff has in common with those that it replaces."""
    author = Actor.named_in(record.properties)
    return author.user, caseless(author.agent or ""), author.workspace, record.first("branch"), is_automatic(record)


class _Ranking:
    """The handoffs as they stand to one caller. What one that was typed by hand leaves unsaid counts as matching."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._caller = Actor.calling(settings, store.place)
        self._usable: dict[str, bool] = {}
        found = store.desk.records(NoteType.HANDOFF)
        self._when = _times(store, found)
        self.newest_first = sorted(found, key=lambda record: -self.when(record))

    @cached_property
    def best_first(self) -> list[Record]:
        """All the handoffs. Among equals, the newest comes first."""
        if len(self.newest_first) < 2:
            return self.newest_first
        branch = git.branch(self._store.place.checkout)
        return sorted(self.newest_first, key=lambda record: self._distance(record, branch))

    def when(self, record: Record) -> float:
        """Return when a handoff was written."""
        return self._when[record.note.id]

    def is_users(self, record: Record) -> bool:
        """Tell whether a handoff is no teammate's."""
        return is_users_own(record, self._caller)

    def is_own(self, record: Record) -> bool:
        """Tell whether a handoff is the caller's. A person's is for all their agents, and their agents' for them."""
        if not self.is_users(record):
            return False
        author = Actor.named_in(record.properties)
        is_a_persons = caseless(author.agent or self._settings.user) == caseless(self._settings.user)
        return is_a_persons or not self._settings.agent or author.is_same_agent(self._caller)

    def is_outdated(self, record: Record) -> bool:
        """Tell whether the work has long moved on.

        It has a week after the user wrote another handoff in this workspace, and a month after anyone did anywhere.
        """
        return self.when(record) < self._outdated_before

    def is_usable(self, record: Record) -> bool:
        """Tell whether a handoff is this project's and says something, about work that is not known to be finished."""
        if record.note.path not in self._usable:
            self._usable[record.note.path] = self._is_this_projects(record) and self._has_work(record)
        return self._usable[record.note.path]

    def _distance(self, record: Record, branch: str | None) -> tuple[bool, ...]:
        if not belongs(record.note.project, self._store.place.project):
            return (True, is_automatic(record))
        is_own, is_here = self.is_own(record), self._is_here(record)
        return (
            False,
            self.is_outdated(record),
            not self.is_users(record),
            is_automatic(record),
            not (is_own and is_here),
            record.first("branch") not in (None, branch),
            not is_here,
            not is_own,
        )

    @cached_property
    def _outdated_before(self) -> float:
        at_this_desk = (
            each for each in self.newest_first if self.is_users(each) and self._is_here(each) and not is_automatic(each)
        )
        limits = [-float("inf")]
        for records, seconds in ((at_this_desk, _BEHIND_THE_SAME_DESK), (self.newest_first, _BEHIND_ANY)):
            if latest := next(filter(self.is_usable, records), None):
                limits.append(min(self.when(latest), time.time()) - seconds)
        return max(limits)

    def _is_here(self, record: Record) -> bool:
        return record.first("workspace") in (None, self._store.place.workspace)

    def _is_this_projects(self, record: Record) -> bool:
        """Outside any project, each project is another."""
        project = self._store.place.project
        if project is None:
            return not record.note.project
        return belongs(record.note.project, project)

    def _has_work(self, record: Record) -> bool:
        store = self._store
        if any(is_finished(store, claim) for claim in store.desk.linked(record, "claim", NoteType.CLAIM)):
            return False
        handoff = as_told(store, record)
        return bool(handoff.next_step or handoff.notes or handoff.task != handoff.title)


def _times(store: Store, handoffs: list[Record]) -> dict[str, float]:
    """Return when each was written, by its id. One that another `follows` is the earlier, whatever its date."""
    when = {record.note.id: record.when for record in handoffs}
    for record in handoffs:
        for earlier in store.desk.linked(record, "follows", NoteType.HANDOFF):
            when[earlier.note.id] = min(when[earlier.note.id], when[record.note.id] - 0.001)
    return when
