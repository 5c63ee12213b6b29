"""Which handoff an agent carries on from, and which others it should know of."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.places import Place
from vaultkeeper.errors import NotFound
from vaultkeeper.index.kept_answers import kept_answer
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.timeline import Timeline, docs_by_author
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


class Span(NamedTuple):
    """`latest` is the time of anyone's latest usable handoff."""

    outdated_before: float
    latest: float


def choose_handoffs(store: Store, settings: Settings) -> Choice:
    """Return the handoff for a briefing, and each actor's latest that is newer than that.

    The caller's own latest is always one or the other.
    """
    ranking = _Ranking(store, settings)
    lead = ranking.first_usable(ranking.best_first(list(filter(ranking.is_users, ranking.current))))
    wanted = [each for each in ranking.current if lead is None or ranking.when(each) > ranking.when(lead)]
    if own_latest := ranking.own_latest():
        wanted.append(own_latest)
    others: dict[object, Record] = {}
    for record in wanted:
        if record is not lead and _series(record) not in others and ranking.is_usable(record):
            others[_series(record)] = record
    return Choice(lead, list(others.values()))


def list_handoffs(store: Store, settings: Settings, limit: int | None) -> list[Handoff]:
    """Return the first handoffs, those that the caller is likeliest to carry on from first."""
    return [as_handoff(store, settings, record) for record in _Ranking(store, settings).all_best_first()[:limit]]


def shown_handoff(store: Store, settings: Settings, reference: str | None) -> Handoff:
    """Return the handoff of that name; or else the caller's, or failing that a teammate's. Raises NotFound."""
    if reference:
        return as_handoff(store, settings, store.desk.find(reference, NoteType.HANDOFF))
    ranking = _Ranking(store, settings)
    if not (record := ranking.first_usable(ranking.all_best_first())):
        raise NotFound(
            "There is no handoff to carry on from.",
            "Write one with `continuum handoff --task TEXT --next-step TEXT`. "
            "`continuum handoff list` shows those of other projects too.",
        )
    return as_handoff(store, settings, record)


def is_users_own(record: Record, caller: Actor) -> bool:
    """Tell whether a handoff is by the caller's user or one of their agents."""
    return acts_for_same_user(Actor.named_in(record.properties), caller)


def span_of_choice(store: Store, settings: Settings) -> Span:
    """Return the times between which the handoff to carry on from was written."""
    ranking = _Ranking(store, settings)
    if not ranking.latest:
        return Span(-math.inf, -math.inf)
    return Span(ranking.outdated_before, ranking.when(ranking.latest))


def is_of_project(named: str | None, place: Place) -> bool:
    """Tell whether a handoff that names a project is for the caller's. Outside any project, each project is another."""
    if place.project is None:
        return not named
    return belongs(named, place.project)


def acts_for_same_user(author: Actor, caller: Actor) -> bool:
    """Tell whether a handoff's author is the caller's user or one of their agents."""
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
        self._no_later_than = kept_answer(store.desk.snapshots, "latest times", lambda: _latest_times(store))
        self._newest_first = self._timeline(None)

    @cached_property
    def current(self) -> list[Record]:
        """This project's handoffs that are not outdated, the newest first."""
        return list(takewhile(lambda record: not self.is_outdated(record), self._newest_first))

    def best_first(self, newest_first: list[Record]) -> list[Record]:
        """Put some handoffs in order. Among equals, the newest comes first."""
        branch = None
        if len({record.first("branch") for record in newest_first}) > 1:
            branch = git.branch(self._store.place.checkout)
        return sorted(newest_first, key=lambda record: self._distance(record, branch))

    def all_best_first(self) -> list[Record]:
        """Return every handoff, of whatever project and age."""
        found = self._store.desk.records(NoteType.HANDOFF)
        return self.best_first(sorted(found, key=self.when)[::-1])

    def first_usable(self, records: Iterable[Record]) -> Record | None:
        """Return the first of some handoffs that is usable."""
        return next(filter(self.is_usable, records), None)

    def own_latest(self) -> Record | None:
        """Return the caller's latest usable handoff, however old."""
        if found := self.first_usable(filter(self.is_own, self.current)):
            return found
        by_author = docs_by_author(self._store, NoteType.HANDOFF)
        own = [doc for author, docs in by_author.items() if self._is_the_caller(author) for doc in docs]
        return self.first_usable(self._timeline(own))

    def when(self, record: Record) -> float:
        """Return when a handoff was written."""
        return min(record.when, self._no_later_than.get(record.note.id, math.inf))

    def is_users(self, record: Record) -> bool:
        """Tell whether a handoff is no teammate's."""
        return is_users_own(record, self._caller)

    def is_own(self, record: Record) -> bool:
        """Tell whether a handoff is the caller's."""
        return self._is_the_caller(Actor.named_in(record.properties))

    def _is_the_caller(self, author: Actor) -> bool:
        """A person's handoff is for all their agents, and their agents' for them."""
        if not acts_for_same_user(author, self._caller):
            return False
        is_a_persons = caseless(author.agent or self._settings.user) == caseless(self._settings.user)
        return is_a_persons or not self._settings.agent or author.is_same_agent(self._caller)

    def is_outdated(self, record: Record) -> bool:
        """Tell whether the work has long moved on.

        It has a week after the user wrote another handoff in this workspace, and a month after anyone did anywhere.
        """
        return self.when(record) < self.outdated_before

    def is_usable(self, record: Record) -> bool:
        """Tell whether a handoff is this project's and says something, about work that is not known to be finished."""
        if record.note.path not in self._usable:
            self._usable[record.note.path] = self._is_this_project(record.note.project) and self._has_work(record)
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
    def latest(self) -> Record | None:
        """Anyone's latest usable handoff."""
        return self.first_usable(self._newest_first)

    @cached_property
    def outdated_before(self) -> float:
        """The time from which handoffs are current."""
        latest = self.latest
        if not latest:
            return -math.inf
        limit = min(self.when(latest), time.time()) - _BEHIND_ANY
        recent = takewhile(lambda record: self.when(record) - _BEHIND_THE_SAME_DESK > limit, self._newest_first)
        at_this_desk = (each for each in recent if self.is_users(each) and self._is_here(each))
        if latest := self.first_usable(each for each in at_this_desk if not is_automatic(each)):
            return min(self.when(latest), time.time()) - _BEHIND_THE_SAME_DESK
        return limit

    def _timeline(self, docs: list[int] | None) -> Timeline:
        return Timeline(self._store, NoteType.HANDOFF, of_project=self._is_this_project, docs=docs, when=self.when)

    def _is_here(self, record: Record) -> bool:
        return record.first("workspace") in (None, self._store.place.workspace)

    def _is_this_project(self, named: str | None) -> bool:
        return is_of_project(named, self._store.place)

    def _has_work(self, record: Record) -> bool:
        store = self._store
        if any(is_finished(store, claim) for claim in store.desk.linked(record, "claim", NoteType.CLAIM)):
            return False
        handoff = as_told(store, record)
        return bool(handoff.next_step or handoff.notes or handoff.task != handoff.title)


def _latest_times(store: Store) -> dict[str, float]:
    """Return, by id, the latest time of each handoff that another `follows`. It is the earlier, whatever its date."""
    latest: dict[str, float] = {}
    for record in store.desk.records(NoteType.HANDOFF, having="follows"):
        just_before = min(record.when, latest.get(record.note.id, math.inf)) - 0.001
        for earlier in store.desk.linked(record, "follows", NoteType.HANDOFF):
            latest[earlier.note.id] = min(latest.get(earlier.note.id, math.inf), just_before)
    return latest
