"""The `Continuum` object."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self, Unpack

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import existing_folder
from vaultkeeper.errors import InvalidInput
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.notes.unfinished import journal_of
from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.context import Context, Extent

# Each method imports what it needs, because start-up is most of a command's time.
if TYPE_CHECKING:
    from vaultkeeper.api.checklist import ProjectChecklist
    from vaultkeeper.api.claims import Claims
    from vaultkeeper.api.embeddings import Embeddings
    from vaultkeeper.api.environments import Environments
    from vaultkeeper.api.handoffs import Handoffs, Messages
    from vaultkeeper.api.hosts import Hosts
    from vaultkeeper.api.imports import Imports
    from vaultkeeper.api.memory import Memory
    from vaultkeeper.api.notes import Notes
    from vaultkeeper.api.providers import Config, Providers
    from vaultkeeper.api.runs import Runs, Sessions
    from vaultkeeper.api.sources import Sources
    from vaultkeeper.api.sync import Sync
    from vaultkeeper.api.tasks import Tasks
    from vaultkeeper.api.teams import Teams, Workflows
    from vaultkeeper.api.worktrees import Worktrees
    from vaultkeeper.briefing.layout import Briefing
    from vaultkeeper.diagnostics.activity import Event
    from vaultkeeper.diagnostics.doctor import Diagnosis
    from vaultkeeper.diagnostics.overview import Concern, Metrics
    from vaultkeeper.diagnostics.status import Status
    from vaultkeeper.environments.registry import Environment
    from vaultkeeper.environments.setup import Initialized
    from vaultkeeper.hooks.connection import Connection
    from vaultkeeper.memory.corrections import Forgotten
    from vaultkeeper.memory.knowledge import Remembered
    from vaultkeeper.notes.undoing import Restored
    from vaultkeeper.search.hits import Hit
    from vaultkeeper.search.keywords import FilterKeywords, RecallKeywords, RelatedKeywords
    from vaultkeeper.search.links import Links
    from vaultkeeper.search.lookup import Named
    from vaultkeeper.search.note_view import ShownNote
    from vaultkeeper.store.store import Store
    from vaultkeeper.vault.note import Note
    from vaultkeeper.vault.splice import NewValue
    from vaultkeeper.vault.versions import Version


class Continuum:
    """A project's memory. It holds no open file between calls, and threads may share it.

    Wherever a method takes a `note`, that is an id, a unique id prefix, a path, a title or a `[[link]]`.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    @classmethod
    def open(
        cls,
        project: str | os.PathLike[str] | None = None,
        *,
        vault: str | os.PathLike[str] | None = None,
        agent: str | None = None,
        reporter: Reporter | None = None,
        settings: Settings | None = None,
        cache: Cache | None = None,
    ) -> Self:
        """Open the memory of the project around a folder (by default the current one), or any `vault` to read.

        `agent` is recorded as the author of new notes, and `reporter` takes warnings and progress.
        """
        if project is not None and vault is not None:
            raise InvalidInput("Give a project or a vault, not both.")
        settings = settings or load_settings(os.environ)
        start = existing_folder(vault if vault is not None else project or ".")
        reporter = Reporter() if reporter is None else reporter
        cache = cache or Cache(settings)
        context = Context(settings, start, vault is not None, reporter, cache, _record_conversations, _check_user)
        if journal_of(settings).exists():
            from vaultkeeper.notes.moving import finish_move

            finish_move(replace(context, folder_only=False))
        return cls(context.acting_as(agent))

    @property
    def env(self) -> Environments:
        """Environments and bindings: list, resolve, clone, bind, unbind."""
        from vaultkeeper.api.environments import Environments

        return Environments(self._context)

    @property
    def notes(self) -> Notes:
        """Writing in the vault: create, append, replace, set, tick, move, daily."""
        from vaultkeeper.api.notes import Notes

        return Notes(self._context)

    @property
    def sources(self) -> Sources:
        """What is searched, and where agents may write."""
        from vaultkeeper.api.sources import Sources

        return Sources(self._context)

    @property
    def tasks(self) -> Tasks:
        """Tasks, with their steps and notes."""
        from vaultkeeper.api.tasks import Tasks

        return Tasks(self._context)

    @property
    def claims(self) -> Claims:
        """Reservations of files and folders."""
        from vaultkeeper.api.claims import Claims

        return Claims(self._context)

    @property
    def checklist(self) -> ProjectChecklist:
        """This project's checklist."""
        from vaultkeeper.api.checklist import ProjectChecklist

        return ProjectChecklist(self._context)

    @property
    def handoffs(self) -> Handoffs:
        """Handoffs: create, show, list."""
        from vaultkeeper.api.handoffs import Handoffs

        return Handoffs(self._context)

    @property
    def messages(self) -> Messages:
        """Messages: post, list."""
        from vaultkeeper.api.handoffs import Messages

        return Messages(self._context)

    @property
    def sync(self) -> Sync:
        """Sharing through git: init, run, status, auto, conflicts, resolve."""
        from vaultkeeper.api.sync import Sync

        return Sync(self._context)

    @property
    def embeddings(self) -> Embeddings:
        """Semantic search: enable, status, refresh, disable."""
        from vaultkeeper.api.embeddings import Embeddings

        return Embeddings(self._context)

    @property
    def memory(self) -> Memory:
        """Review, tidying, the profile, the journal and proposals."""
        from vaultkeeper.api.memory import Memory

        return Memory(self._context)

    @property
    def providers(self) -> Providers:
        """Chat models: add, list, test, remove, ask."""
        from vaultkeeper.api.providers import Providers

        return Providers(self._context)

    @property
    def config(self) -> Config:
        """Settings: get, set, list."""
        from vaultkeeper.api.providers import Config

        return Config(self._context)

    @property
    def imports(self) -> Imports:
        """Other tools' conversations and memory files."""
        from vaultkeeper.api.imports import Imports

        return Imports(self._context)

    @property
    def hosts(self) -> Hosts:
        """Which hosts are installed and connected."""
        from vaultkeeper.api.hosts import Hosts

        return Hosts(self._context)

    @property
    def runs(self) -> Runs:
        """Recorded runs of agents."""
        from vaultkeeper.api.runs import Runs

        return Runs(self._context)

    @property
    def sessions(self) -> Sessions:
        """Agents that were started elsewhere."""
        from vaultkeeper.api.runs import Sessions

        return Sessions(self._context)

    @property
    def teams(self) -> Teams:
        """Teams and routing."""
        from vaultkeeper.api.teams import Teams

        return Teams(self._context)

    @property
    def workflows(self) -> Workflows:
        """Workflows and delegation."""
        from vaultkeeper.api.teams import Workflows

        return Workflows(self._context)

    @property
    def worktrees(self) -> Worktrees:
        """Lanes and schedules."""
        from vaultkeeper.api.worktrees import Worktrees

        return Worktrees(self._context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        return None

    def init(
        self,
        *,
        vault: str | os.PathLike[str] | None = None,
        name: str | None = None,
        projects: Iterable[str | os.PathLike[str]] = (),
        only: Sequence[str] = (),
        model: bool | None = True,
    ) -> Initialized:
        """Make or join an environment and bind this project, or all `projects`, to it; with `vault`, move it there.

        With `only`, no more of the vault is searched than those folders.
        The default model is downloaded once and enabled. `model=False` declines it for good, and None leaves it be.
        """
        from vaultkeeper.memory.first_setup import set_up

        starts = list(map(existing_folder, projects)) or [self._context.start]
        folder = None if vault is None else existing_folder(vault)
        done = set_up(self._context, starts, folder, name, [only] if isinstance(only, str) else only)
        self._set_up_model(model)
        return done

    def _set_up_model(self, model: bool | None) -> None:
        from vaultkeeper.memory.model_setup import set_up_model

        if model is not None:
            set_up_model(self._context, wanted=model)

    def remember(
        self,
        text: str,
        *,
        title: str | None = None,
        tags: Iterable[str] = (),
        category: str | None = None,
        scope: str | None = None,
        key: str | None = None,
        supersedes: str | None = None,
        files: Sequence[str] = (),
        cues: Iterable[str] = (),
        force: bool = False,
        expect: str | None = None,
    ) -> Remembered:
        """Write one knowledge note, or return the live note that already says this.

        `key` updates one living note, `supersedes` replaces another, and `files` tie it to `PATH[:FROM-TO]`.
        `cues` are a few other words that someone who does not know the fact might search for.
        The result's `similar` are the closest live memories: to replace one, repeat the call with `supersedes`.
        Without `force`, repeating a retracted note raises the error `retracted`. `expect` is of the note replaced.
        """
        from vaultkeeper.memory.drafting import draft
        from vaultkeeper.memory.knowledge import remember

        said = draft(text, title=title, tags=tags, category=category, scope=scope, cues=cues)
        tied = [files] if isinstance(files, str) else files
        return remember(
            self._context, replace(said, key=key, supersedes=supersedes, files=tied, force=force, expect=expect)
        )

    def forget(
        self,
        note: str,
        reason: str | None = None,
        *,
        purge: bool = False,
        expect: str | None = None,
        erase_answers: bool = False,
    ) -> Forgotten:
        """Retract a memory. `purge` erases its text for good, and needs no reason.

        A purge hides what agents said after they were shown the note. With `erase_answers`, a person erases that.
        """
        from vaultkeeper.memory.corrections import forget

        return forget(self._context, note, reason, purge=purge, expect=expect, erase_answers=erase_answers)

    def pin(self, note: str, *, expect: str | None = None) -> Note:
        """Keep a memory in every briefing."""
        from vaultkeeper.memory.corrections import set_pin

        return set_pin(self._context, note, pinned=True, expect=expect)

    def unpin(self, note: str, *, expect: str | None = None) -> Note:
        """Undo `pin`."""
        from vaultkeeper.memory.corrections import set_pin

        return set_pin(self._context, note, pinned=False, expect=expect)

    def recall(self, query: str = "", **options: Unpack[RecallKeywords]) -> builtins.list[Hit]:
        """Return the notes that answer a query best. The keywords are the fields of `search.options.RecallOptions`.

        `limit` and `budget`, in tokens, bound the answer. `mode` can force "keyword" or "semantic". With `explain`,
        each hit has an `explanation`. `retired` adds superseded, retracted and archived notes. With a filter and
        no query, the newest are listed. How a query's operators and time were read is reported as a warning.
        """
        from vaultkeeper.memory.recall import answer_query
        from vaultkeeper.search.options import RecallOptions

        return answer_query(self._context, query, RecallOptions(**options))

    search = recall

    def related(self, note: str, **options: Unpack[RelatedKeywords]) -> builtins.list[Hit]:
        """Return the notes that are most like a note. It takes the filters, `limit`, `budget`, `mode` and `explain`."""
        from vaultkeeper.memory.recall import related_notes
        from vaultkeeper.search.options import Group, options_among

        return related_notes(self._context, note, options_among(options, Group.FILTER, Group.RANKING))

    def list(self, *, limit: int | None = None, **filters: Unpack[FilterKeywords]) -> builtins.list[Note]:
        """Return the notes that pass the filters, which are those of `recall`, newest first."""
        from vaultkeeper.search.filters import build_filter
        from vaultkeeper.search.listing import list_notes
        from vaultkeeper.search.options import Group, options_among

        wanted = build_filter(options_among(filters, Group.FILTER))
        return self._context.read(lambda store: list_notes(store.snapshots, wanted, limit), Extent.VAULT)

    def show(self, note: str, *, reveal: bool = False) -> ShownNote:
        """Return a note with its body and properties; `NOTE#Heading` or `NOTE#^block` gives that part.

        Secrets and links to hidden notes are masked, unless a person asks to `reveal` them.
        """
        from vaultkeeper.memory.usage import show_and_use

        return show_and_use(self._context, note, reveal=reveal)

    def links(self, note: str) -> Links:
        """Return a note's outgoing links, backlinks, attachments and unresolved links."""
        from vaultkeeper.search.links import links_of

        return self._context.read_named(lambda store: links_of(store.snapshots, store.look_up(note).indexed))

    def embedded_links(self, shown: ShownNote) -> builtins.list[Links]:
        """Return the links that each note embedded in a shown one holds, with no backlinks."""
        from vaultkeeper.search.links import links_from_each

        if not shown.embeds:
            return []

        def read(store: Store) -> builtins.list[Links]:
            store.look_up(shown.address)  # a note of a source is found only once the sources are opened
            return links_from_each(store.snapshots, shown.embedded_notes())

        return self._context.read_named(read)

    def attachment(self, note: str, path: str) -> bytes:
        """Read one of a note's attachments, by the path that `links` gives."""
        from vaultkeeper.search.links import attachment_of

        return self._context.read_named(lambda store: attachment_of(store.snapshots, store.look_up(note).indexed, path))

    def edit(self, note: str, *, expect: str | None = None) -> Note:
        """Open a note in the user's editor and save the result. `expect` is the hash it must still have."""
        from vaultkeeper.notes.editor import edit_in_editor

        context = self._context
        return edit_in_editor(
            context.settings, context.writer, context.reporter, self._named(note).indexed, expect=expect
        )

    def set_properties(self, note: str, changes: Mapping[str, NewValue], *, expect: str | None = None) -> Note:
        """Change some of a note's properties and no other byte. None removes a property."""
        from vaultkeeper.notes.writing import change_properties

        return change_properties(self._context, self._named(note).indexed, changes, expect)

    def history(self, note: str) -> builtins.list[Version]:
        """Return the versions that Continuum's edits of a note have replaced, newest first."""
        from vaultkeeper.notes.history import read_history, versions_to_read

        return versions_to_read(self._context.settings, read_history(self._context, note))

    def restore(self, note: str, version: int | None = None, *, expect: str | None = None) -> Restored:
        """Undo the last edit, move or making of a note, or bring back a numbered version, even of a deleted note."""
        from vaultkeeper.notes.undoing import restore

        return restore(self._context, note, version, expect)

    def summary(
        self,
        mode: str = "normal",
        *,
        query: str | None = None,
        tasks: bool = True,
        memory: bool = True,
        agent: str | None = None,
    ) -> Briefing:
        """Return the briefing that starts an agent. `mode` is compact, normal, deep or checklist."""
        from vaultkeeper.briefing.summary import BriefingOptions, brief

        return brief(self._context.acting_as(agent), BriefingOptions(mode, query, tasks, memory))

    def context(
        self, role: str, *, task: str | None = None, mode: str = "normal", query: str | None = None
    ) -> Briefing:
        """Return the briefing for one role and, if given, one task."""
        from vaultkeeper.briefing.summary import BriefingOptions, brief

        return brief(self._context.acting_as(role), BriefingOptions(mode, query, role=role, task=task))

    def records(self, *, limit: int | None = None) -> builtins.list[Note]:
        """Return Continuum's own notes, newest first, without waiting for the rest of the vault to be indexed."""
        from vaultkeeper.search.listing import list_records

        return self._context.read(lambda store: list_records(store.snapshots, limit), Extent.OWN)

    def connect(
        self,
        host: str,
        *,
        user: bool = False,
        dry_run: bool = False,
        model: bool | None = True,
        capture: bool | None = None,
    ) -> Connection:
        """Connect an agent host or git, in this project or for the `user`. `model` is as for `init`.

        `capture` chooses whether this machine keeps conversations, and None leaves that be.
        """
        from vaultkeeper.hooks.connection import connect

        done = connect(self._context, host, user=user, dry_run=dry_run, capture=capture)
        if not dry_run:
            self._set_up_model(model)
        return done

    def disconnect(self, host: str, *, user: bool = False, dry_run: bool = False) -> Connection:
        """Undo `connect`."""
        from vaultkeeper.hooks.connection import disconnect

        return disconnect(self._context, host, user=user, dry_run=dry_run)

    def doctor(self) -> Diagnosis:
        """Check every part, and give the fix for each finding. Hosts' entries of an earlier release are mended."""
        from vaultkeeper.diagnostics.doctor import diagnose

        return diagnose(self._context)

    def status(self) -> Status:
        """Return where the notes are, how many there are, and which files need attention."""
        from vaultkeeper.diagnostics.status import status

        return status(self._context)

    def events(self, *, limit: int = 50, kinds: Iterable[str] = ()) -> builtins.list[Event]:
        """Return recent activity, newest first: new records, runs, approval prompts and sessions."""
        from vaultkeeper.diagnostics.activity import recent_events

        return recent_events(self._context, limit, tuple(kinds))

    def attention(self) -> builtins.list[Concern]:
        """Return the stale memories, conflicts, broken notes, failed syncs and halted workflows."""
        from vaultkeeper.diagnostics.overview import concerns

        return concerns(self._context)

    def metrics(self) -> Metrics:
        """Count the notes, tasks, claims and runs."""
        from vaultkeeper.diagnostics.overview import metrics

        return metrics(self._context)

    def revision(self) -> str:
        """Return a mark that changes whenever a note does."""
        from vaultkeeper.diagnostics.overview import revision

        return revision(self._context)

    def reindex(self) -> Status:
        """Build the index anew from the files."""
        from vaultkeeper.diagnostics.status import reindex

        return reindex(self._context)

    def _named(self, note: str) -> Named:
        return self._context.read_named(lambda store: store.look_up(note))


def _record_conversations(context: Context) -> None:
    from vaultkeeper.importers.unrecorded import record_conversations

    record_conversations(context)


def _check_user(context: Context, environment: Environment) -> None:
    from vaultkeeper.sync.namesake_looks import check_user

    check_user(context, environment)
