"""Making a project's past conversations searchable, as notes that stay on this machine."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from vaultkeeper.advice import Advice
from vaultkeeper.environments.places import Place, find_binding
from vaultkeeper.environments.registry import Registry, load_registry
from vaultkeeper.errors import Ambiguous, InvalidInput, NotFound
from vaultkeeper.hosts.transcripts import Conversation
from vaultkeeper.importers import histories
from vaultkeeper.importers.conversation_notes import Heading, ids_of, notes_of, title_from
from vaultkeeper.importers.conversations import Turn, read_conversation, with_answers_erased, without_purged
from vaultkeeper.importers.hidden_files import refuse_if_hidden
from vaultkeeper.importers.unrecorded import record_conversations, record_late
from vaultkeeper.memory.inventory import Imported, imports_vault, is_hidden_import, read_inventory, record
from vaultkeeper.memory.provenance import drop_unknown, erased_from, record_showings, unknown_talks
from vaultkeeper.memory.purge import is_purged
from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.real_paths import real_path
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.vault.answers import talk_of
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.dates import parse_bound
from vaultkeeper.vault.hidden_paths import WouldBeHidden, refuse_hidden_path
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.scan import Unreadable
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import storable


@dataclass(frozen=True)
class Selection:
    """Which of a host's conversations to take: all of the project's, unless narrowed."""

    source: str | os.PathLike[str] | None = None
    session: str | None = None
    after: str | date | None = None
    limit: int | None = None


def import_history(context: Context, host: str, selection: Selection, *, dry_run: bool) -> list[Imported]:
    """Import what is new or has changed, newest first. What a change replaces is kept as a previous version.

    A conversation that is hidden, or would be, is left out with a warning, and waits for a later import.
    """
    chosen = project_conversations(context, host, selection)
    vault = imports_vault(context, set_up=bool(chosen) and not dry_run)
    if not dry_run:
        record_conversations(context)
    known, results = read_inventory(vault), []
    reasons: list[str | Advice] = []
    try:
        for number, conversation in enumerate(chosen, 1):
            earlier = known.get((host, conversation.id))
            try:
                if result := _import(context, vault, conversation, earlier, dry_run=dry_run):
                    results.append(result)
            except WouldBeHidden as error:
                reasons.append(error.in_full)
            except Unreadable as error:
                reasons.append(f"{conversation.source} was not read, because {error}.")
            context.reporter.progress("Importing", number, len(chosen))
    finally:
        if vault and results and not dry_run:
            record(context, vault, results)
    if reasons:
        context.reporter.warn(Advice(f"Left out {counted(len(reasons), 'conversation')}. ", reasons[0]))
    return results


def project_conversations(context: Context, host: str, selection: Selection) -> list[Conversation]:
    """Return the chosen conversations that took place in this project, newest first. A named transcript counts."""
    if host not in histories.HOSTS:
        raise InvalidInput(f"{host!r} has no history to import.", f"Use one of: {', '.join(histories.HOSTS)}.")
    if selection.limit is not None and selection.limit < 1:
        raise InvalidInput("The limit must be at least 1.")
    since = timestamp_of(parse_bound(str(selection.after))) if selection.after else 0
    found = _found_in_project(context, host, selection)
    latest_copies = {}
    for conversation in sorted(found, key=_last_active):
        if _last_active(conversation) >= since:
            latest_copies[conversation.id] = conversation
    return sorted(latest_copies.values(), key=_last_active, reverse=True)[: selection.limit]


def _last_active(conversation: Conversation) -> float:
    return timestamp_of(conversation.updated())


def _found_in_project(context: Context, host: str, selection: Selection) -> list[Conversation]:
    """Return the project's conversations in the chosen source, or those of the chosen session."""
    named = None
    if selection.source:
        named = context.start / os.path.expanduser(selection.source)
    source = named or histories.usual_place(host)
    place = context.place()
    registry = load_registry(context.settings)
    if named:
        found = histories.conversations(host, named, context.reporter)
    else:
        found = histories.usual_conversations(host, context.reporter)
    if named and named.is_file() and histories.HOSTS[host].has_transcripts:
        ours = found
    else:
        folders = {each.folder for each in found}
        our_folders = {folder for folder in folders if _is_in_project(registry, place, folder)}
        ours = [each for each in found if each.folder in our_folders]
    if selection.session:
        return _of_session(ours, selection.session)
    if found and not ours:
        context.reporter.warn(f"{source} has {counted(len(found), 'conversation')}, but none from {place.root}.")
    return ours


def _is_in_project(registry: Registry, place: Place, folder: str) -> bool:
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    path = Path(real_path(folder))
    root, _, binding = find_binding(registry, path)
    if binding:
        if not place.environment:
            return False
        return binding.project == place.project and binding.environment == place.environment.id
    if root == place.root:
        return True
    return not place.project and root == path and path.is_relative_to(place.root)


def _of_session(conversations: list[Conversation], session: str) -> list[Conversation]:
    """Return the copies of the session that has an id, or one that starts so. Raises NotFound and Ambiguous."""
    found = [each for each in conversations if each.id == session]
    if not found:
        found = [each for each in conversations if each.id.startswith(session)]
    message = f"{session!r} does not name one session of this project."
    if not found:
        raise NotFound(message)
    if len({each.id for each in found}) > 1:
        raise Ambiguous(message)
    return found


def _import(
    context: Context, vault: Vault | None, conversation: Conversation, earlier: Imported | None, *, dry_run: bool
) -> Imported | None:
    """Save a conversation as notes, and say what changed. One that is empty or was purged is passed over.

    Raises WouldBeHidden for its notes, and Unreadable for its source.
    """
    if vault and earlier and is_hidden_import(vault, earlier):  # writing it again would undo the mark
        raise WouldBeHidden("Its note is private or excluded, and stays as it is.")
    talk = talk_of(conversation.host, conversation.id)
    if vault and earlier and earlier.stamp == conversation.stamp:
        if not dry_run and talk in unknown_talks(context):
            record_late(context, earlier, conversation)
        return replace(earlier, change="unchanged")
    refuse_if_hidden(context, conversation.source, Audience.OWN_AGENTS)
    purged = PurgedWords(context.settings)
    turns, shown = read_conversation(conversation)
    if not turns:
        return None
    if not dry_run:
        record_showings(context, talk, shown)
    turns = with_answers_erased(without_purged(turns, purged), erased_from(context, talk))
    title = _title(conversation, turns, earlier, purged)
    notes = dict(notes_of(Heading(conversation.host, conversation.id, title, conversation.started), turns))
    stored: dict[str, bytes] = {}
    if vault:
        if _was_purged(vault, notes):
            return earlier and replace(earlier, change="unchanged")
        for path in notes:
            refuse_hidden_path(vault, path)
        stored = _stored_notes(vault, notes, earlier)
        if not dry_run:
            record_showings(context, talk, [], aliases=ids_of(notes))
            for path in stored | notes:
                context.writer.receive(vault, path, stored.get(path), notes.get(path))
            drop_unknown(context, [talk])
    change, versions = _change_since(earlier, is_same=stored == notes)
    return Imported(
        conversation.host,
        conversation.id,
        title,
        str(conversation.source),
        len(turns),
        change,
        versions,
        stamp=conversation.stamp,
        marks=list(notes),
    )


def _title(conversation: Conversation, turns: list[Turn], earlier: Imported | None, purged: PurgedWords) -> str:
    if earlier:
        return earlier.title
    return title_from(purged.erased_from(redacted(storable(conversation.title or turns[0].text))))


def _was_purged(vault: Vault, paths: Iterable[str]) -> bool:
    return any(is_purged(vault, parse_note(vault, path, b"").note) for path in paths)


def _stored_notes(vault: Vault, paths: Iterable[str], earlier: Imported | None) -> dict[str, bytes]:
    """Return what is on disk at these paths, and at those of the earlier import."""
    if earlier:
        paths = [*paths, *earlier.marks]
    return {path: (vault.root / path).read_bytes() for path in paths if (vault.root / path).is_file()}


def _change_since(earlier: Imported | None, *, is_same: bool) -> tuple[str, int]:
    """Return the word for what an import changed, and how many versions there are after it."""
    if not earlier:
        return "added", 1
    if is_same:
        return "unchanged", earlier.versions
    return "updated", earlier.versions + 1
