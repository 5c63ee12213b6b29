"""Putting a briefing together."""

from typing import NamedTuple

from vaultkeeper.briefing import sections
from vaultkeeper.briefing.handoff_sections import automatic_ones, handoff_sections
from vaultkeeper.briefing.journal_sections import journal_sections
from vaultkeeper.briefing.layout import Briefing, Section, Size, lay_out
from vaultkeeper.briefing.memories import Wanted, memory_sections
from vaultkeeper.briefing.preloading import load_while_scanning
from vaultkeeper.briefing.said_sections import last_words_sections, proposal_section
from vaultkeeper.briefing.sync_trouble import sync_section
from vaultkeeper.briefing.work_in_hand import MOST_TASKS, Signal, Topic, item_topics, task_topics, topics_of
from vaultkeeper.environments.actor import Actor
from vaultkeeper.errors import InvalidInput
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.store import Store
from vaultkeeper.system import git
from vaultkeeper.vault.audience import Audience
from vaultkeeper.work.board import Board
from vaultkeeper.work.checklist import told_checklist
from vaultkeeper.work.handoff_choice import choose_handoffs

CHECKLIST_ONLY = "checklist"
_MOST_ASKED_FOR = 60


class BriefingOptions(NamedTuple):
    """What a briefing is to hold. With a `role` it is for that role, and with a `task` about that task."""

    mode: str
    query: str | None = None
    tasks: bool = True
    memory: bool = True
    role: str | None = None
    task: str | None = None
    most_bytes: int | None = None
    reader: Audience = Audience.OWN_AGENTS
    about: str = ""
    """More words by which to choose knowledge."""


def brief(context: Context, options: BriefingOptions) -> Briefing:
    """Return the briefing. It changes nothing, and does not wait for the rest of the vault to be indexed."""
    if options.mode not in (*Size, CHECKLIST_ONLY):
        raise InvalidInput(f"{options.mode!r} is not a mode.", f"Use one of: {', '.join([*Size, CHECKLIST_ONLY])}.")
    asked = None
    if options.query and options.memory and options.mode != CHECKLIST_ONLY:
        asked = _asked_for(context, options.query)
    extent = Extent.OWN
    if options.memory and options.mode != CHECKLIST_ONLY:
        extent = Extent.PINNED
    load_while_scanning(context)
    with git.one_status():
        return context.read(lambda store: _briefing(context, store, options, asked), extent)


def _briefing(context: Context, store: Store, options: BriefingOptions, asked: list[str] | None) -> Briefing:
    if options.reader > Audience.OWN_AGENTS:
        store = store.seen_by(options.reader)
    settings = context.settings
    title = sections.title_line(settings, store.place)
    if options.mode == CHECKLIST_ONLY:
        return lay_out(title, sections.checklist_sections(store.desk, told_checklist(store.desk)), Size.COMPACT)
    work, topics = _work(context, store, options)
    parts = [sync_section(store), *work, sections.conflict_section(store)]
    if not options.memory:
        return lay_out(title, parts, Size(options.mode), options.most_bytes)
    with memory_sections(settings, store, Wanted(asked, topics), compact=options.mode == Size.COMPACT) as memories:
        parts += memories
        if options.reader <= Audience.OWN_AGENTS:
            parts.append(proposal_section(context, store))
        parts += journal_sections(settings, store)
        return lay_out(title, parts, Size(options.mode), options.most_bytes)


def _work(context: Context, whole: Store, options: BriefingOptions) -> tuple[list[Section], list[Topic]]:
    """Return the sections about work, and their topics, by which knowledge is chosen."""
    settings, place, store = context.settings, whole.place, whole.desk
    parts = []
    topics = topics_of(Signal.ASKED, [options.about, options.role or ""])
    if options.task:
        from vaultkeeper.work.task_views import task_detail

        task = task_detail(store, settings, options.task)
        parts.append(sections.focus_section(store, settings, task))
        topics += topics_of(Signal.ASKED, [" ".join([f"{task.title}.", *task.tags, task.intent]), task.description])
    choice = choose_handoffs(store, settings)
    handoffs, handoff_topics = handoff_sections(store, settings, choice)
    parts += handoffs
    if options.reader <= Audience.OWN_AGENTS:
        parts += last_words_sections(context, whole, automatic_ones(choice))
    topics += handoff_topics
    checklist = told_checklist(store)
    parts += sections.checklist_sections(store, checklist)
    if options.tasks and not options.task:
        board = Board(store)
        mine = sections.my_tasks(board, Actor.calling(settings, place), place.project)
        parts += sections.task_sections(board, mine, settings, place.project)
        topics += [topic for card in mine[:MOST_TASKS] for topic in task_topics(board.record(card))]
    topics += item_topics(checklist)
    parts += [*sections.claim_sections(store, settings, place), *sections.message_sections(store, settings)]
    return parts, topics


def _asked_for(context: Context, query: str) -> list[str]:
    from vaultkeeper.memory.recall import recall_text
    from vaultkeeper.search.options import RecallOptions

    hits = recall_text(context, query, RecallOptions(type="knowledge", limit=_MOST_ASKED_FOR))
    return [hit.id for hit in hits]
