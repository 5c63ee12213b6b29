"""Messages between agents."""

import shlex
import time
from collections.abc import Container
from dataclasses import dataclass

from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.owners import owner_in
from vaultkeeper.errors import Busy, CannotWrite, InvalidInput
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.store.messages import routes_of_messages
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.timeline import records_since
from vaultkeeper.store.writing import create_record, one_line, writing
from vaultkeeper.vault import names
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.text import LINE_END
from vaultkeeper.work.addresses import is_for_caller, may_reach_caller, read_address, recipients
from vaultkeeper.work.read_marks import key_of, mark_read, read_marks, reader_name

OLDER_UNREAD = "older unread message"
"""One that the caller has not read, and that is too old to be news."""
_UNREAD_SECONDS = 14 * 86400


@dataclass(frozen=True)
class Message(Note):
    """`read` is whether the caller had read it before, or it is too old to be news.

    `user` is the person for whom `author` wrote it. `to_user` says whose agents `to` means; if empty, anyone's.
    """

    text: str
    author: str | None
    to: list[str]
    read: bool
    user: str | None
    to_user: list[str]


def post(context: Context, text: str, to: str) -> Message:
    """Leave a message for an agent, a person, a claim's holder, or `all`. Raises NotFound for an unknown id."""
    text, to = LINE_END.sub("\n", text).strip(), one_line(to, "The recipient", most=200)
    if not text:
        raise InvalidInput("The message is empty.")
    settings = context.settings
    with writing(context, text, to) as (vault, place):
        address = context.read(lambda store: read_address(store, settings, to), before_write=True)
        sender = Actor.calling(settings, place)
        properties = {
            "project": place.project,
            **address.properties(),
            "workspace": sender.workspace,
            "session": sender.session,
            "subagent": sender.subagent,
        }
        note = create_record(context, vault, NoteType.MESSAGE, names.title_for(text), properties, text)
    return Message(
        **vars(note),
        text=text,
        author=settings.acting,
        to=[address.to],
        read=False,
        user=settings.user,
        to_user=list(address.users),
    )


def list_messages(
    context: Context, *, unread: bool, everyone: bool, mark: bool, limit: int | None = None, older: bool = False
) -> list[Message]:
    """Return the caller's messages, or everyone's, newest first; with `mark`, the caller's then count as read.

    With `older`, they are those that were never read and no longer count as unread.
    """
    settings = context.settings

    def find(store: Store) -> tuple[Vault, list[Message], list[str]]:
        marks = read_marks(settings, store.vault, store.place.project)
        chosen = _everyones(store, marks, unread=unread, older=older)
        if not everyone:
            chosen = [record for record in chosen if is_for_caller(store, settings, record)]
        chosen = chosen[:limit]
        messages = [as_message(record, not _is_unread(record, marks)) for record in chosen]
        if unread and not older and (count := count_older_unread(store, settings)):
            context.reporter.warn(f"Left out: {counted(count, OLDER_UNREAD)} (`{command_for_older(settings)}`).")
        new = [record for record in chosen if key_of(record) not in marks and is_for_caller(store, settings, record)]
        return store.vault, messages, list(map(key_of, new))

    vault, messages, new = context.read(find)
    if mark and new:
        try:
            mark_read(settings, vault, new, reader_name(settings))
        except (CannotWrite, Busy) as error:
            context.reporter.warn(f"The messages stay unread: {error.message}")
    return messages


def _everyones(store: Store, marks: Container[str], *, unread: bool, older: bool) -> list[Record]:
    """Return the messages to anyone, newest first: the `older` unread ones, the recent `unread` ones, or all."""
    if unread and not older:
        return [record for record in everyones_recent_messages(store) if key_of(record) not in marks]
    every = store.desk.records(NoteType.MESSAGE)[::-1]
    if older:
        return [record for record in every if not _is_recent(record) and key_of(record) not in marks]
    return every


def everyones_recent_messages(store: Store) -> list[Record]:
    """Return everyone's messages that are not too old to be news, newest first."""
    return records_since(store, NoteType.MESSAGE, time.time() - _UNREAD_SECONDS)[::-1]


def recent_messages(store: Store, settings: Settings) -> list[Record]:
    """Return the caller's messages that are not too old to be news, read or not, newest first."""
    return [record for record in everyones_recent_messages(store) if is_for_caller(store, settings, record)]


def unread_messages(store: Store, settings: Settings) -> list[Record]:
    """Return the caller's unread messages, newest first, without marking them."""
    marks = read_marks(settings, store.vault, store.place.project)
    unread = (record for record in everyones_recent_messages(store) if key_of(record) not in marks)
    return [record for record in unread if is_for_caller(store, settings, record)]


def count_older_unread(store: Store, settings: Settings) -> int:
    """Return how many of the caller's messages were never read, and are too old to be news.

    One message is read for each route. Sessions are not told apart, since they have ended by then.
    """
    marks = read_marks(settings, store.vault, store.place.project)
    recent = [record.indexed.doc for record in everyones_recent_messages(store)]
    routes = routes_of_messages(store, but_docs=recent, but_keys=marks)
    counts = {route.doc: route.messages for route in routes if may_reach_caller(route.to, settings)}
    samples = store.records_of(store.vault, counts)
    return sum(counts[each.indexed.doc] for each in samples if is_for_caller(store, settings, each))


def command_for_older(settings: Settings) -> str:
    """Return the command that lists those messages."""
    command = "continuum message list --older"
    if settings.agent:
        command += f" --agent {shlex.quote(settings.agent)}"
    return command


def as_message(record: Record, read: bool) -> Message:
    """Read a message."""
    return Message(
        **vars(record.note),
        text=record.body().whole() or record.note.title,
        author=record.first("author"),
        to=recipients(record),
        read=read,
        user=owner_in(record.properties),
        to_user=record.properties.get("to_user", []),
    )


def _is_unread(message: Record, marks: Container[str]) -> bool:
    return _is_recent(message) and key_of(message) not in marks


def _is_recent(message: Record) -> bool:
    return time.time() - message.when < _UNREAD_SECONDS
