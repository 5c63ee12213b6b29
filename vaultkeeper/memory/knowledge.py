"""Remembering: one piece of knowledge, one note."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from vaultkeeper.errors import InvalidInput
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.reach import Reach
from vaultkeeper.vault import limits, names
from vaultkeeper.vault.exclusions import is_excluded, read_rules, rules_in
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Category, Note, NoteType, Scope
from vaultkeeper.vault.properties import typed_tags
from vaultkeeper.vault.text import LINE_END, caseless, fingerprint, storable
from vaultkeeper.vault.writer import check_new_text

_PERSONAL_BY_DEFAULT = (Category.PROFILE, Category.MOMENT)
_MOST_TAGS = 100
Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True)
class Draft:
    """Knowledge that has been checked and is ready to write."""

    text: str
    title: str | None
    tags: tuple[str, ...]
    category: Category
    scope: Scope
    project: str | None = None
    """Whose it is, if not the current project's."""
    task: str | None = None
    """A link to the task that it came from."""


@dataclass(frozen=True)
class Remembered(Note):
    """The note that holds what was said. `existing` is true if it had been said before."""

    existing: bool


def draft(text: str, *, title: str | None, tags: Iterable[str], category: str | None, scope: str | None) -> Draft:
    """Check what is to be remembered, before anything is set up for it. Raises InvalidInput and SecretRefused."""
    tags = [tags] if isinstance(tags, str) else list(tags)
    everything = "\n".join([text, title or "", *tags])
    if storable(everything) != everything:
        raise InvalidInput("The text is not valid UTF-8.", "Convert it to UTF-8, such as with iconv.")
    check_new_text(everything.encode())
    text = re.sub(r"\A\s*\n", "", LINE_END.sub("\n", text.removeprefix("\ufeff"))).rstrip()
    if not text:
        raise InvalidInput("There is nothing to remember: the text is empty.")
    title = (title or "").strip() or None
    if title and (len(title) > limits.TITLE_CHARACTERS or len(title.splitlines()) > 1):
        raise InvalidInput(f"A title is one line of at most {limits.TITLE_CHARACTERS} characters.")
    split = [tag for given in tags for tag in typed_tags(given)]
    if len(split) > _MOST_TAGS or any(len(tag) > 100 for tag in split):
        raise InvalidInput(f"A note takes at most {_MOST_TAGS} tags of 100 characters.")
    chosen = _choice(Category, category) or Category.FACT
    default_scope = Scope.PERSONAL if chosen in _PERSONAL_BY_DEFAULT else Scope.PROJECT
    return Draft(text, title, tuple(dict.fromkeys(split)), chosen, _choice(Scope, scope) or default_scope)


def remember(reach: Reach, said: Draft) -> Remembered:
    """Write a knowledge note, or return the live one with the same text, scope and project."""
    with reach.writer.locked():  # so that neither the check for a twin nor the environment's place goes stale
        vault, project = reach.destination(said.scope)
        project = said.project or project
        if not project and said.scope is Scope.PROJECT:
            said = replace(said, scope=Scope.ENVIRONMENT)
        same = reach.cache.ask(
            [vault], lambda found: _same(found[0], said, project), reach.reporter, own_only=True, before_write=True
        )
        note = same or _write(reach, vault, project, said)
    if same and _adds_to(same, said):
        reach.reporter.warn(f"{same.id} already says this, and keeps its own title, tags and category.")
    if is_excluded(note.path, read_rules(vault) + rules_in(vault.root, vault.own or "")):
        reach.reporter.warn(f"{note.path} is excluded by Obsidian or .continuumignore, so recall cannot find it.")
    return Remembered(**vars(note), existing=same is not None)


def _write(reach: Reach, vault: Vault, project: str | None, said: Draft) -> Note:
    pasted = read_header(said.text)
    if pasted.lines or pasted.private:
        reach.reporter.warn("The text's own header is kept as text: its properties, `private` too, do not apply.")
    title = said.title or names.title_for(said.text[pasted.size :] or said.text)
    properties = {
        "category": said.category.value,
        "scope": None if said.scope is Scope.PROJECT else said.scope.value,
        "project": project,
        "tags": said.tags,
        "task": said.task,
    }
    return reach.writer.create_record(vault, NoteType.KNOWLEDGE, title, properties, said.text, by=reach.settings)


def _same(snapshot: Snapshot, said: Draft, project: str | None) -> Note | None:
    entries = snapshot.entries(
        "fingerprint = ? AND scope = ? AND live ORDER BY created, path", (fingerprint(said.text), said.scope.value)
    )
    owners = (caseless(project or ""), "")
    return next((entry.note for entry in entries if caseless(entry.note.project or "") in owners), None)


def _adds_to(note: Note, said: Draft) -> bool:
    new_tags = set(map(caseless, said.tags)) - set(map(caseless, note.tags))
    return bool(new_tags) or said.title not in (None, note.title) or said.category not in (Category.FACT, note.category)


def _choice(choices: type[Choice], text: str | None) -> Choice | None:
    try:
        return choices(text.strip().lower()) if text else None
    except ValueError:
        kind = choices.__name__.lower()
        raise InvalidInput(f"That is not a {kind}.", f"Use one of: {', '.join(choices)}.") from None
