"""Memories that have been proposed, and wait on this machine for the user to accept them."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import Ambiguous, InvalidInput, NotFound, Retracted
from vaultkeeper.index.signatures import Signature, signature_of
from vaultkeeper.memory.inventory import imports_vault, is_hidden_import, read_inventory
from vaultkeeper.memory.letter_case import code_with_capitals
from vaultkeeper.memory.ownership import ABOUT_A_PERSON
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.repeats import repeating_hidden
from vaultkeeper.store.retellings import withheld_among
from vaultkeeper.store.store import Store
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.answers import talk_of
from vaultkeeper.vault.ids import derived_id
from vaultkeeper.vault.note import Category, Note
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import fingerprint, storable

if TYPE_CHECKING:
    from vaultkeeper.memory.purged_words import PurgedWords
    from vaultkeeper.vault.versions import Versions

_MOST_KEPT = 200
_AKIN = 0.3
_ABOUT_THEM = re.compile(r"(?<![\w/`-])(?:I(?!/)|[Mm]y|[Mm]e|[Tt]he user|[Ii]ch|[Mm]ein\w*)\b")
_LIKING = re.compile(r"(?i)\b(?:I|the user) (?:\S+ )?(?:prefer|like|dislike|hate|want)s?\b")


@dataclass(frozen=True)
class Proposal:
    """`quote` is the words in `source` that it rests on. What people say of themselves has the `scope` personal."""

    id: str
    text: str
    category: str
    quote: str
    source: str
    scope: str
    typed: str | None = None
    """The day on which the user typed it at a prompt. `source` is then the host and its session."""
    retold: bool = False
    """Whether it rests on the agent's words, and not the user's."""


def propose(
    context: Context,
    said: Iterable[tuple[str, str, str]],
    source: str,
    *,
    typed: bool = False,
    retold: Collection[str] = (),
) -> list[Proposal]:
    """Keep each text, category and quote, unless it is known, retracted, secret or was turned down before.

    `retold` has the texts that rest on the agent's words.
    """
    made = [_proposal(text, category, quote, source) for text, category, quote in said if redacted(text) == text]
    made = [replace(each, retold=each.text in retold) for each in made]
    if typed:
        made = [replace(each, typed=date.today().isoformat()) for each in made]
    elif made:
        made = context.read(lambda store: _without_hidden_words(context, store, made), Extent.OWN)
    with context.writer.locked():
        waiting, closed = _load(context)
        unsettled = {each.id: each for each in made if not _is_closed(each, closed)}
        new = _worth_asking(context, list(unsettled.values()))
        if new:
            _save(context, list({_id_of(each.text): each for each in (*waiting, *new)}.values()), closed)
    return new


def waiting_proposals(context: Context) -> list[Proposal]:
    """Return the proposals that no memory has made needless, oldest first."""
    if not _visible(context):
        return []
    return context.read(lambda store: waiting_in(context, store), Extent.OWN)


def waiting_in(context: Context, store: Store) -> list[Proposal]:
    """Return the same during a read that takes in the personal notes."""
    proposals = _without_hidden_words(context, store, _visible(context))
    if not proposals:
        return []
    from vaultkeeper.vault.versions import Versions

    return _sifted(store, proposals, Versions(context.settings.state))


def accept(context: Context, references: Sequence[str] | None, scope: str | None) -> list[Note]:
    """Remember some proposals, or with None all."""
    from vaultkeeper.memory.drafting import draft
    from vaultkeeper.memory.knowledge import remember

    notes: list[Note] = []
    with context.writer.locked():
        for proposal in _named(context, references):
            said = draft(proposal.text, title=None, tags=(), category=proposal.category, scope=scope or proposal.scope)
            try:
                notes.append(remember(context, said))
            except Retracted as error:
                context.reporter.warn(f"{proposal.id} was not remembered. {error.message}")
            _close(context, [proposal])
    return notes


def reject(context: Context, references: Sequence[str] | None) -> list[Proposal]:
    """Drop some proposals, or with None all, so that they are not made again."""
    with context.writer.locked():
        found = _named(context, references)
        _close(context, found)
    return found


def drop_proposals_like(context: Context, text: str) -> None:
    """Delete the proposals that share even a few of a text's words."""
    signature = Signature.read(signature_of(text))

    def is_akin(proposal: Proposal) -> bool:
        return signature.likeness(Signature.read(signature_of(f"{proposal.text} {proposal.quote}"))) >= _AKIN

    with context.writer.locked():
        waiting, _ = _load(context)
        _close(context, list(filter(is_akin, waiting)))


def drop_proposals_from(context: Context, source: str) -> None:
    """Delete the proposals that rest on one source."""
    with context.writer.locked():
        waiting, _ = _load(context)
        _close(context, [each for each in waiting if each.source == source])


def drop_retold_proposals(context: Context, talks: Collection[str], words: "PurgedWords") -> None:
    """Delete the proposals of every project that have purged words, or rest on the agent's words in some talks.

    Needs the write lock.
    """
    for file in (context.settings.state / "proposals").glob("*/*.json"):
        waiting, closed = _load_from(file)
        dropped = [each for each in waiting if each.retold and each.source in talks]
        dropped += [each for each in waiting if each not in dropped and words.are_in(f"{each.text}\n{each.quote}")]
        if dropped:
            _save_to(file, [each for each in waiting if each not in dropped], closed + [each.id for each in dropped])


def _proposal(text: str, category: str, quote: str, source: str) -> Proposal:
    if category == Category.FACT and _LIKING.search(text):
        category = Category.PREFERENCE.value
    scope = "project"
    if category in ABOUT_A_PERSON or _ABOUT_THEM.search(f"{text} {quote}"):
        scope = "personal"
    text = storable(text)
    return Proposal(_id_of(text), text, category, redacted(storable(quote)), source, scope)


def _id_of(text: str) -> str:
    """Return an id that is the same for texts that differ only in spacing, and in the letter case of their prose."""
    return derived_id("P", " ".join(["cased", fingerprint(text), *code_with_capitals(text)]))


def _is_closed(proposal: Proposal, closed: Collection[str]) -> bool:
    """The ids that version 0.2.0 has stored go by no letter case at all."""
    return proposal.id in closed or derived_id("P", fingerprint(proposal.text)) in closed


def _worth_asking(context: Context, proposals: list[Proposal]) -> list[Proposal]:
    """Leave out the proposals that say what has been retracted, or what is known."""
    if not proposals:
        return []
    return context.read(lambda store: _sifted(store, proposals), Extent.OWN)


def _sifted(store: Store, proposals: list[Proposal], replaced: "Versions | None" = None) -> list[Proposal]:
    if not proposals:
        return []
    from vaultkeeper.memory.similarity import Tombstones, is_known

    project = store.place.project
    tombstones = Tombstones(store, project, replaced=replaced)
    unretracted = [each for each in proposals if not tombstones.repeated_by(each.text)]
    return [each for each in unretracted if not is_known(store, project, each.text)]


def _visible(context: Context) -> list[Proposal]:
    """Return the stored proposals, less those from a conversation that is hidden now."""
    waiting, _ = _load(context)
    vault = imports_vault(context, set_up=False)
    if not waiting or not vault:
        return waiting
    conversations = {talk_of(host, session): each for (host, session), each in read_inventory(vault).items()}
    sources = conversations.keys() & {each.source for each in waiting}
    hidden = {source for source in sources if is_hidden_import(vault, conversations[source])}
    return [each for each in waiting if each.source not in hidden]


def _without_hidden_words(context: Context, store: Store, proposals: list[Proposal]) -> list[Proposal]:
    """Leave out the proposals that repeat a hidden or a purged note, or that may retell a hidden one."""
    if not proposals:
        return []
    from vaultkeeper.memory.purged_words import PurgedWords

    withheld = withheld_among(context.settings, store, {each.source for each in proposals if each.retold})
    proposals = [each for each in proposals if not (each.retold and each.source in withheld)]
    texts = {each: f"{each.text}\n{each.quote}" for each in proposals}
    hidden = repeating_hidden(context.settings, store, list(texts.values()))
    purged = PurgedWords(context.settings)
    return [each for each, text in texts.items() if text not in hidden and not purged.are_in(text)]


def _named(context: Context, references: Sequence[str] | None) -> list[Proposal]:
    if references is None:
        return waiting_proposals(context)
    if not references:
        raise InvalidInput("No proposal was named.", Advice("Name the proposals, or give ", Argument("all"), "."))
    visible = context.read(lambda store: _without_hidden_words(context, store, _visible(context)), Extent.OWN)
    found = []
    for reference in references:
        fitting = [each for each in visible if len(reference) > 2 and each.id.lower().startswith(reference.lower())]
        if len(fitting) != 1:
            kind = Ambiguous if fitting else NotFound
            raise kind(f"{reference!r} does not name one proposal.", "`continuum memory proposals` lists them.")
        found += fitting
    return found


def _close(context: Context, proposals: list[Proposal]) -> None:
    if proposals:
        waiting, closed = _load(context)
        _save(context, [each for each in waiting if each not in proposals], closed + [each.id for each in proposals])


def _load(context: Context) -> tuple[list[Proposal], list[str]]:
    """Return the waiting proposals, and the ids of those that have been accepted or turned down."""
    return _load_from(_file(context))


def _load_from(file: Path) -> tuple[list[Proposal], list[str]]:
    with suppress(FileNotFoundError, ValueError):
        stored = json.loads(file.read_bytes())
        return [Proposal(**row) for row in stored["waiting"]], stored["closed"]
    return [], []


def _save(context: Context, waiting: list[Proposal], closed: list[str]) -> None:
    _save_to(_file(context), waiting, closed)


def _save_to(file: Path, waiting: list[Proposal], closed: list[str]) -> None:
    stored = {"waiting": list(map(asdict, waiting[-_MOST_KEPT:])), "closed": closed[-10 * _MOST_KEPT :]}
    write_atomically(file, json.dumps(stored).encode())


def _file(context: Context) -> Path:
    place = context.place()
    folder = place.environment.id if place.environment else "unbound"
    return context.settings.state / "proposals" / folder / f"{place.project}.json"
