"""Handoffs: where a piece of work stands, for whoever carries on."""

import time
from dataclasses import dataclass, replace

from vaultkeeper.config import Settings
from vaultkeeper.environments.owners import owner_in
from vaultkeeper.environments.places import Place
from vaultkeeper.errors import InvalidInput
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.store.relations import related_id
from vaultkeeper.store.store import Store
from vaultkeeper.store.timeline import records_since
from vaultkeeper.store.writing import create_record, link_to, writing
from vaultkeeper.system import git
from vaultkeeper.vault import names
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.body import Body
from vaultkeeper.vault.comments import without_comments
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.work.uncommented import uncommented_body

_SECTIONS = ("Task", "Next step", "Notes", "Changed files")
_MOST_FILES = 200


@dataclass(frozen=True)
class Handoff(Note):
    """`files` were uncommitted when it was written. `claim` is the id of the claim that it belongs to."""

    task: str
    next_step: str
    notes: str
    files: list[str]
    agent: str | None
    workspace: str | None
    branch: str | None
    commit: str | None
    claim: str | None
    automatic: bool
    user: str | None
    """The person for whom `agent` wrote it."""


def write_handoff(
    context: Context,
    task: str,
    next_step: str,
    notes: str | None,
    claim: Note | None = None,
    *,
    automatic: bool = False,
) -> Handoff:
    """Write a handoff, with the workspace's branch, commit and changed file names."""
    if not task.strip() or not next_step.strip():
        raise InvalidInput("A handoff needs both a task and a next step.")
    from vaultkeeper.vault.secrets import redacted

    checkout = context.place().checkout
    branch = git.branch(checkout)
    commit, changed = git.head_and_changes(checkout)
    with writing(context, task, next_step, notes) as (vault, place):
        listed = _file_list(place, vault, commit, changed)
        body = Body(b"", 0, _SECTIONS)
        for name, text in zip(_SECTIONS, (task, next_step, notes or "", listed), strict=True):
            body.set_text(name, text)
        properties = {
            "project": place.project,
            "agent": context.settings.acting,
            "workspace": place.workspace,
            "branch": redacted(branch or "") or None,
            "commit": commit,
            "claim": link_to(claim) if claim else None,
            "automatic": automatic or None,
            "follows": context.read(_dated_ahead, before_write=True),
        }
        note = create_record(
            context, vault, NoteType.HANDOFF, names.title_for(task), properties, body.to_bytes().decode()
        )
        return context.read(
            lambda store: as_handoff(store, context.settings, store.desk.find(note.path, NoteType.HANDOFF)),
            before_write=True,
        )


def _file_list(place: Place, vault: Vault, commit: str | None, changed: list[str]) -> str:
    """Return the changed files as a Markdown list. A handoff is shared, so hidden ones are only counted."""
    from vaultkeeper.environments.project_files import ProjectFiles
    from vaultkeeper.vault.secrets import redacted

    # The memory's own files are not the work, where the vault lies in the repository.
    changed = [name for name in changed if not (place.checkout / name).is_relative_to(vault.folder)]
    files = ProjectFiles(place, vault.state, commits=[commit]).names(changed, Audience.EVERYONE)
    lines = [f"- `{redacted(' '.join(name.splitlines()))}`" for name in files.shown[:_MOST_FILES]]
    if len(files.shown) > _MOST_FILES:
        lines.append(f"\nAnd {len(files.shown) - _MOST_FILES:,} more.")
    if files.hidden:
        lines.append(f"\nLeft out: {files.hidden_count}.")
    return "\n".join(lines).strip()


def visible_files(settings: Settings, place: Place, handoff: Handoff) -> list[str]:
    """Return a handoff's files, less those that have been hidden since it was written."""
    if not handoff.files:
        return []
    from vaultkeeper.store.listed_files import hidden_among

    hidden = hidden_among(settings, place, handoff.project, handoff.files)
    return [path for path in handoff.files if path not in hidden]


def _dated_ahead(store: Store) -> list[str]:
    """Link to the handoffs that a wrong clock has dated after now. By date alone they would bury a new one."""
    return [link_to(each.note) for each in records_since(store, NoteType.HANDOFF, time.time() + 1)]


def handoffs_by_claim(store: Store) -> dict[str, list[Record]]:
    """Return each claim's handoffs, oldest first, by the claim's id."""
    found: dict[str, list[Record]] = {}
    for record in store.desk.records(NoteType.HANDOFF, having="claim"):
        if claim_id := related_id(store, record, "claim", NoteType.CLAIM):
            found.setdefault(claim_id, []).append(record)
    return found


def as_handoff(store: Store, settings: Settings, record: Record) -> Handoff:
    """Read a handoff. Text outside its sections, or under headings of its author's own, counts as notes."""
    handoff = _from_body(store, record, record.body(_SECTIONS))
    return replace(handoff, files=visible_files(settings, store.place, handoff))


def as_told(store: Store, record: Record) -> Handoff:
    """Read a handoff without its comments. To tell of its files, ask `visible_files`."""
    handoff = _from_body(store, record, uncommented_body(record, _SECTIONS))
    title, task, next_step = map(without_comments, (handoff.title, handoff.task, handoff.next_step))
    return replace(handoff, title=title, task=task, next_step=next_step)


def _from_body(store: Store, record: Record, body: Body) -> Handoff:
    files = [line[2:].strip(" `") for line in body.text("Changed files").splitlines() if line[:2] in ("- ", "* ")]
    return Handoff(
        **vars(record.note),
        task=body.text("Task") or record.note.title,
        next_step=body.text("Next step") or record.first("next_step") or "",
        notes="\n\n".join(filter(None, (body.text("Notes"), body.text_outside(_SECTIONS)))),
        files=files,
        agent=record.first("agent") or record.first("author"),
        workspace=record.first("workspace"),
        branch=record.first("branch"),
        commit=record.first("commit"),
        claim=related_id(store, record, "claim", NoteType.CLAIM),
        automatic=is_automatic(record),
        user=owner_in(record.properties),
    )


def is_automatic(record: Record) -> bool:
    """Tell whether Continuum wrote a handoff because its session had not."""
    return record.flag("automatic")
