"""All the tasks of an environment, and how they depend on each other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from vaultkeeper.environments.actor import Actor, read_users_agent
from vaultkeeper.environments.owners import owner_in
from vaultkeeper.index import link_resolver
from vaultkeeper.store.hidden_tasks import cards_on_disk, hidden_cards
from vaultkeeper.store.records import Record
from vaultkeeper.store.relations import related_id
from vaultkeeper.store.store import Store
from vaultkeeper.store.tasks import Card, CardCandidates, note_arguments, read_cards
from vaultkeeper.vault.dates import moment
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.masks import A_HIDDEN_TASK, HIDDEN_LINK, is_blocker_mask
from vaultkeeper.vault.note import CLOSED_STATUSES, Note, NoteType
from vaultkeeper.vault.projects import belongs
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.assignments import KNOWN_CLAIMS, StatedUser, agent_in, assignment, named_agent

if TYPE_CHECKING:
    from vaultkeeper.vault.splice import NewValue


class TaskStatus(StrEnum):
    """Where a task stands."""

    OPEN = "open"
    IN_PROGRESS = "in_progress"
    REVIEW = "review"
    BLOCKED = "blocked"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


CLOSED = tuple(map(TaskStatus, CLOSED_STATUSES))
_NOBODY = Actor()


@dataclass(frozen=True)
class Task(Note):
    """`parent` and `blocked_by` hold ids, or the link's text if it leads nowhere. `blockers` are the open ones.

    They end with "a hidden task" if one holds it up.
    `assignee_user` is the user whose agent the assignee is.
    """

    kind: str | None
    priority: int
    assignee: str | None
    parent: str | None
    blocked_by: list[str]
    blockers: list[str]
    ready: bool
    assignee_user: str | None


class Board:
    """Every task's card, by its document. Like its store, it is good only until the question returns."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.cards = read_cards(store)
        self._candidates = CardCandidates(self.cards.values())
        self._followed: dict[tuple[str, int | None], Card | None] = {}

    def find(self, reference: str) -> Card:
        """Find a task by whatever a user calls it. Raises NotFound and Ambiguous."""
        return self.cards[self._store.desk.look_up(reference, NoteType.TASK).indexed.doc]

    def record(self, card: Card) -> Record:
        """Return a task's note with all its properties."""
        return self._store.records_of(self._store.vault, [card.doc])[0]

    def assignee(self, card: Card) -> Actor | None:
        """Return the agent that a task is assigned to, and whose agent that is."""
        if not card.assignee:
            return None
        return self._assignee_of(self.record(card), card.assignee)

    def _assignee_of(self, task: Record, agent: str) -> Actor:
        """A task that does not say whose agent it means goes by that agent's claim for it, or else by who made it."""
        if typed := read_users_agent(agent):
            return Actor(typed.user, typed.agent)
        value = task.first("assignee_user")
        if value and (stated := StatedUser.read(value)).is_for(agent):
            return Actor(self._taker(task, agent, stated.user) or stated.user, agent)
        claimant = next(reversed(self._claimants(task, agent).values()), None)
        if value:  # someone has given it to another agent since, and that need not have been its maker
            return Actor(claimant, agent)
        return Actor(claimant or owner_in(task.properties), agent)

    def _taker(self, task: Record, agent: str, user: str) -> str | None:
        """Return who has claimed a task in a user's place, as version 0.2.0 does without saying so in the task."""
        if task.note.status in (None, TaskStatus.OPEN, *CLOSED):
            return None
        known = task.properties.get(KNOWN_CLAIMS, ())
        users = [each for claim, each in self._claimants(task, agent).items() if claim not in known]
        if not users or caseless(user) in map(caseless, users):
            return None
        return users[-1]

    def assigning(self, card: Card | None, assignee: str, user: str) -> "dict[str, NewValue]":
        """Return the `assignment` of a task, made to hold against the claims that there are for it so far."""
        changes = assignment(assignee, user)
        if card is None:
            return changes
        claims = self._claimants(self.record(card), named_agent(assignee, user).agent)
        return {**changes, KNOWN_CLAIMS: list(claims) or None}

    def _claimants(self, task: Record, agent: str) -> dict[str, str]:
        """Return the user behind each unreleased claim that agents of one name have for a task, by the claim's id."""
        return self._claims.get((task.note.id, caseless(agent)), {})

    @cached_property
    def _claims(self) -> dict[tuple[str | None, str], dict[str, str]]:
        found: dict[tuple[str | None, str], dict[str, str]] = {}
        for claim in self._store.desk.records_without_status(NoteType.CLAIM, ["released"]):
            holder = Actor.named_in(claim.properties)
            if holder.user:
                task_id = related_id(self._store, claim, "task", NoteType.TASK)
                found.setdefault((task_id, caseless(holder.agent or "")), {})[claim.note.id] = holder.user
        return found

    def is_anothers(self, card: Card, actor: Actor) -> bool:
        """Tell whether a task is assigned, and not to this actor."""
        return bool(card.assignee) and not self.is_assigned_to(card, actor)

    def is_assigned_to(self, card: Card, actor: Actor) -> bool:
        """Tell whether a task is an actor's: it names that agent, and not a teammate's agent of the same name."""
        if caseless(agent_in(card.assignee or "")) != caseless(actor.agent or ""):
            return False
        assignee = self.assignee(card)
        return assignee is not None and assignee.is_same_agent(actor)

    def assigned_to(self, actor: Actor) -> list[Card]:
        """Return an actor's unfinished tasks."""
        unfinished = (card for card in self.cards.values() if card.assignee and card.status not in CLOSED)
        return [card for card in unfinished if self.is_assigned_to(card, actor)]

    def resolve(self, link: str | None, source: Card | None = None) -> Card | None:
        """Return the task that a link leads to, if any. `source` is the task in which the link stands."""
        if not link:
            return None
        key = (link, source.doc if source else None)
        if key not in self._followed:
            self._followed[key] = link_resolver.resolve(read_target(link), source, self._candidates)
        return self._followed[key]

    def resolve_all(self, links: Iterable[str], source: Card | None) -> list[Card]:
        """Return the tasks that some links lead to. A link that leads nowhere is left out."""
        return [card for link in links if (card := self.resolve(link, source))]

    def parent(self, card: Card) -> Card | None:
        """Return a task's parent."""
        return self.resolve(card.parent, card)

    def prerequisites(self, card: Card) -> list[Card]:
        """Return the tasks that a task is blocked by, open or closed."""
        if not card.links:
            return []
        return self.resolve_all(card.blocked_by, card)

    def blockers(self, card: Card) -> list[Card]:
        """Return the open tasks that a task is blocked by."""
        return [other for other in self.prerequisites(card) if other.status not in CLOSED]

    def blocker_names(self, card: Card) -> list[str]:
        """Return the ids of a task's open blockers, and then A_HIDDEN_TASK if one holds it up."""
        names = [other.id for other in self.blockers(card)]
        if self._waits_for_hidden(card):
            names.append(A_HIDDEN_TASK)
        return names

    def is_open_blocker(self, link: str, source: Card) -> bool:
        """Tell whether a link leads to an unfinished task, hidden or not."""
        if card := self.resolve(link, source):
            return card.status not in CLOSED
        return self.has_hidden_blocker([link], source)

    def has_teammates_blocker(self, links: list[str], source: Card | None) -> bool:
        """Tell whether any of some links stands for an open task that a teammate has not shared."""
        return any(is_blocker_mask(link) and not self.resolve(link, source) for link in links)

    def has_hidden_blocker(self, links: list[str], source: Card | None) -> bool:
        """Tell whether any of some links leads to an open task that the reader may not see."""
        if self.has_teammates_blocker(links, source):
            return True
        if not links or not self._hidden:
            return False
        if source and HIDDEN_LINK in links:  # only its file says where that leads
            on_disk = cards_on_disk(self._store.vault, [source.path])
            links = [*links, *(link for card in on_disk for link in card.blocked_by if read_target(link).id is None)]
        unseen = (read_target(link) for link in links if not self.resolve(link, source))
        blockers = (link_resolver.resolve(target, source, self._hidden_candidates) for target in unseen)
        return any(card and card.status not in CLOSED for card in blockers)

    def _waits_for_hidden(self, card: Card) -> bool:
        if card.doc in self._parents_of_hidden and card.status == TaskStatus.OPEN:
            return True
        return bool(card.links) and self.has_hidden_blocker(card.blocked_by, card)

    @cached_property
    def _hidden(self) -> list[Card]:
        return hidden_cards(self._store, self.cards.values())

    @cached_property
    def _hidden_candidates(self) -> CardCandidates:
        return CardCandidates(self._hidden)

    @cached_property
    def _parents_of_hidden(self) -> set[int]:
        """The documents of the tasks that have a hidden subtask which is unfinished."""
        unfinished = (card for card in self._hidden if card.status not in CLOSED)
        found = set()
        for card in unfinished:
            if card.parent and (parent := link_resolver.resolve(read_target(card.parent), card, self._candidates)):
                found.add(parent.doc)
        return found

    @cached_property
    def children(self) -> dict[int, list[Card]]:
        """Each parent's children, by its document."""
        found: dict[int, list[Card]] = {}
        for card in self.cards.values():
            if card.parent and (parent := self.parent(card)):
                found.setdefault(parent.doc, []).append(card)
        return found

    def is_ready(self, card: Card) -> bool:
        """Tell whether a task can start now: it is open, and so is none of its blockers or subtasks, hidden or not."""
        if card.status != TaskStatus.OPEN:
            return False
        if card.links and self.blockers(card):
            return False
        if self._waits_for_hidden(card):
            return False
        if card.doc not in self.children:
            return True
        return all(child.status in CLOSED for child in self.children[card.doc])

    def ready(self, project: str | None) -> list[Card]:
        """Return what can start now in a project, or with None in any, the top one first."""
        return ordered(
            (card for card in self.cards.values() if belongs(card.project, project) and self.is_ready(card)), project
        )

    def path_between(self, start: Card, goal: Card, onward: Callable[[Card], list[Card]]) -> list[Card]:
        """Return the shortest chain of tasks from `start` to `goal`, or nothing if there is none."""
        before: dict[int, Card | None] = {start.doc: None}
        queue = [start]
        for card in queue:
            if card.doc == goal.doc:
                chain = [card]
                while earlier := before[chain[-1].doc]:
                    chain.append(earlier)
                return chain[::-1]
            for other in onward(card):
                if other.doc not in before:
                    before[other.doc] = card
                    queue.append(other)
        return []

    def tasks(self, cards: list[Card]) -> list[Task]:
        """Return the full tasks, in the same order."""
        notes = note_arguments(self._store, cards)
        assignees = self._assignees(cards)
        tasks = []
        for card in cards:
            arguments = notes[card.doc]
            arguments["status"] = card.status
            assignee = assignees.get(card.doc, _NOBODY)
            parent, blocked_by = None, []
            if card.parent:
                parent = self._id_in(card.parent, card)
            if card.links:
                blocked_by = [self._id_in(link, card) for link in card.blocked_by]
            task = Task(
                **arguments,
                kind=card.kind,
                priority=card.priority,
                assignee=assignee.agent,
                parent=parent,
                blocked_by=blocked_by,
                blockers=self.blocker_names(card),
                ready=self.is_ready(card),
                assignee_user=assignee.user,
            )
            tasks.append(task)
        return tasks

    def _assignees(self, cards: list[Card]) -> dict[int, Actor]:
        assignees = {card.doc: card.assignee for card in cards if card.assignee}
        records = self._store.records_of(self._store.vault, assignees)
        return {each.indexed.doc: self._assignee_of(each, assignees[each.indexed.doc]) for each in records}

    def _id_in(self, link: str, source: Card) -> str:
        if card := self.resolve(link, source):
            return card.id
        return link_name(link)


def ordered(cards: Iterable[Card], project: str | None) -> list[Card]:
    """Sort tasks: unfinished first, then this project's, then by priority, then the oldest."""
    return sorted(
        cards,
        key=lambda card: (
            card.status in CLOSED,
            not belongs(card.project, project),
            card.priority,
            moment(card.created, card.modified),
            card.path,
        ),
    )
