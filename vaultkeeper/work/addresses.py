"""Whom a message is for: what a typed recipient means, and whether a message is the caller's."""

from dataclasses import dataclass

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor, read_users_agent
from vaultkeeper.environments.owners import other_user
from vaultkeeper.errors import NotFound
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import link_to
from vaultkeeper.vault.ids import as_id
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.text import caseless
from vaultkeeper.work.claim_views import read_active_claims
from vaultkeeper.work.holders import is_by_another_session, is_of_another_live_session, may_edit_under

_EVERYONE = {"all", "everyone", "*"}
_SIGNED_TYPES = (NoteType.CLAIM, NoteType.HANDOFF, NoteType.MESSAGE)


@dataclass(frozen=True)
class Address:
    """`to` names agents or people. With `users`, only their agents are meant; with a `claim`, only its holder; and with
    `reply_to`, only the session that wrote that message.
    """

    to: str
    users: tuple[str, ...] = ()
    claim: str | None = None
    reply_to: str | None = None

    def properties(self) -> dict[str, str | list[str] | None]:
        """Return it as a message stores it."""
        return {
            "to": self.to,
            "to_user": list(self.users) or None,
            "to_holder_of": self.claim,
            "reply_to": self.reply_to,
        }


def read_address(store: Store, settings: Settings, typed: str) -> Address:
    """Return whom a caller means by `all`, `codex`, `bob`, `bob's codex` or a record's id. Raises NotFound."""
    if note_id := as_id(typed):
        record = store.desk.with_id(note_id)
        if record is None:
            raise NotFound(f"There is no {typed}.", "Name an agent, or a claim from `continuum claim list`.")
        return address_of(record)
    if "," not in typed and (named := read_users_agent(typed)):
        return Address(named.agent, (named.user,))
    names = set(map(caseless, _names([typed])))
    if not names.isdisjoint(_EVERYONE):
        return Address(typed)
    users = [user for name in sorted(names) for user in _users_meant(store, settings, name)]
    return Address(typed, tuple(dict.fromkeys([settings.user, *users])))


def address_of(record: Record) -> Address:
    """Return the address of a claim's holder, or of any other record's author."""
    actor = Actor.named_in(record.properties)
    users = tuple(filter(None, [record.first("user")]))
    if record.note.type is NoteType.CLAIM and actor.agent:
        return Address(actor.agent, users, link_to(record.note))
    if record.note.type is NoteType.MESSAGE and actor.agent and users:
        return Address(actor.agent, users, reply_to=f"[[{record.note.id}]]")
    return Address(actor.agent or "all", users)


def _users_meant(store: Store, settings: Settings, agent: str) -> list[str]:
    """Return the teammates whose agent of some name is meant besides the caller's own.

    They are those whose agent holds a claim, since a denial advises writing to it. If none does, and the caller is
    not known to have another such agent, they are all who have one.
    """
    holding = [record for claim, record in read_active_claims(store, settings) if not claim.mine]
    if holders := _users_with(holding, agent):
        return holders
    signed = [record for type_ in _SIGNED_TYPES for record in store.desk.records(type_)]
    known = _users_with(signed, agent)
    is_the_callers_name = agent == caseless(settings.acting)
    if not is_the_callers_name and any(not other_user(user, settings) for user in known):
        return []
    return known


def _users_with(records: list[Record], agent: str) -> list[str]:
    actors = (Actor.named_in(record.properties) for record in records if record.first("user"))
    return [actor.user for actor in actors if actor.user and caseless(actor.agent or "") == agent]


def recipients(message: Record) -> list[str]:
    """Return the names that a message is addressed to."""
    return _names(message.properties.get("to", []))


def _names(values: list[str]) -> list[str]:
    return [link_name(name).lstrip("@") for value in values for name in value.split(",")]


def may_reach_caller(to: list[str], settings: Settings) -> bool:
    """Tell whether a message's `to` names the caller, its user or everyone. `is_for_caller` has the last word."""
    names = set(map(caseless, _names(to)))
    return not names or not names.isdisjoint({*_EVERYONE, caseless(settings.user), caseless(settings.acting)})


def is_for_caller(store: Store, settings: Settings, message: Record) -> bool:
    """Tell whether a message is the caller's to read."""
    if claims := store.desk.linked(message, "to_holder_of", NoteType.CLAIM):
        return may_edit_under(claims[0], settings, store.place)
    caller = Actor.calling(settings, store.place)
    if asked := store.desk.linked(message, "reply_to", NoteType.MESSAGE):
        return _is_callers_question(asked[0], caller, settings)
    names = set(map(caseless, recipients(message)))
    if caseless(settings.user) in names and _hears_for_user(message, caller, settings):
        return True
    if caseless(settings.acting) in names:
        return _is_for_agents_of(message, settings.user)
    is_for_everyone = not names or not names.isdisjoint(_EVERYONE)
    return is_for_everyone and _is_from_another(message, caller, settings)


def _is_callers_question(question: Record, caller: Actor, settings: Settings) -> bool:
    """Tell whether the caller's agent wrote a message in this place, and not in another session that still runs."""
    asker = Actor.named_in(question.properties)
    is_there = asker.is_same_agent(caller) and asker.is_same_place(caller)
    return is_there and not is_of_another_live_session(question, settings)


def _hears_for_user(message: Record, caller: Actor, settings: Settings) -> bool:
    """Tell whether the caller hears a message to its user. What a teammate tells a person, their agents hear too."""
    is_the_person = not settings.agent
    return is_the_person or not Actor.named_in(message.properties).is_same_user(caller)


def _is_for_agents_of(message: Record, user: str) -> bool:
    """Tell whether a message means a user's agents. One that names no users means everybody's."""
    users = message.properties.get("to_user")
    return not users or caseless(user) in map(caseless, users)


def _is_from_another(message: Record, caller: Actor, settings: Settings) -> bool:
    """Tell whether someone else sent a message. A person is the same everywhere, and an agent is not."""
    sender = Actor.named_in(message.properties)
    if not sender.is_same_agent(caller):
        return True
    if not settings.agent:
        return False
    if not sender.is_same_place(caller) or sender.subagent != caller.subagent:
        return True
    return is_by_another_session(message, settings)
