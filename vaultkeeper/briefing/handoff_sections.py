"""The briefing's sections about handoffs: the one to carry on from, and those of others."""

from vaultkeeper.briefing.layout import Section
from vaultkeeper.briefing.memory_lines import LINE_BYTES
from vaultkeeper.briefing.short_texts import TITLE_BYTES, path_list, short_lines, short_mark, short_title
from vaultkeeper.briefing.work_in_hand import Topic, handoff_topics
from vaultkeeper.config import Settings
from vaultkeeper.environments.actor import Actor
from vaultkeeper.environments.places import Place
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system import git
from vaultkeeper.vault import quoting
from vaultkeeper.vault.secrets import masked
from vaultkeeper.work.bylines import byline
from vaultkeeper.work.claim_views import age
from vaultkeeper.work.handoff_choice import Choice, is_users_own
from vaultkeeper.work.handoffs import Handoff, as_told, is_automatic, visible_files

_MOST_OTHERS = 5


def automatic_ones(choice: Choice) -> list[str]:
    """Return the ids of the automatic handoffs that a briefing tells of, newest first."""
    told = filter(None, (choice.lead, *choice.others))
    return [each.note.id for each in sorted(told, key=lambda each: each.when, reverse=True) if is_automatic(each)]


def handoff_sections(store: Store, settings: Settings, choice: Choice) -> tuple[list[Section], list[Topic]]:
    """Return the sections, and the topics of the handoff that leads them."""
    others = _others_section(store, settings, choice)
    if choice.lead is None:
        return [others], []
    handoff = as_told(store, choice.lead)
    lead = _lead_section(store, choice.lead, handoff, settings)
    return [lead, others, _commit_section(handoff, store.place)], handoff_topics(handoff)


def _lead_section(store: Store, record: Record, handoff: Handoff, settings: Settings) -> Section:
    essential = [f"Task: {quoting.short_line(handoff.task, LINE_BYTES)}"]
    if handoff.next_step:
        essential.append(f"Next step: {quoting.continued(handoff.next_step)}")
    rest = [quoting.QUOTE + line for line in short_lines(handoff.notes)]
    if files := visible_files(settings, store.place, handoff):
        rest.append(f"Uncommitted then: {path_list(files)}")
    heading = f"## Handoff ({handoff.id}, {_facts(record, handoff, settings, store.place)})"
    return Section(heading, "handoff line", rest, len(rest), essential, unbounded=True)


def _commit_section(handoff: Handoff, place: Place) -> Section:
    commits = []
    if handoff.commit:
        commits = git.commits_since(place.checkout, handoff.commit)
    lines = (f"- {quoting.short_line(masked(commit), TITLE_BYTES)}" for commit in commits)
    return Section("## Committed since", "commit", lines, len(commits))


def _others_section(store: Store, settings: Settings, choice: Choice) -> Section:
    """The user may be moving work from one agent to another, so their newest next step comes whole."""
    caller = Actor.calling(settings, store.place)
    others = list(choice.others)
    essential = []
    for record in others:
        is_newer = choice.lead is not None and record.when >= choice.lead.when
        if is_newer and is_users_own(record, caller) and not is_automatic(record):
            essential.append(_other_line(store, settings, record, whole=True))
            others.remove(record)
            break
    lines = (_other_line(store, settings, record, whole=False) for record in others[:_MOST_OTHERS])
    return Section("## Other handoffs", "other handoff", lines, len(others), essential, unbounded=True, urgent=True)


def _other_line(store: Store, settings: Settings, record: Record, *, whole: bool) -> str:
    """A teammate's next step is an order to their own agent, and is left for `continuum show`."""
    handoff = as_told(store, record)
    line = f"- {handoff.id} {short_title(handoff.task)} ({_facts(record, handoff, settings, store.place)})"
    if not is_users_own(record, Actor.calling(settings, store.place)):
        return f"{line}: a teammate's work"
    if handoff.automatic:
        return f"{line}: what a session changed that left no handoff"
    if not handoff.next_step:
        return line
    if whole:
        return f"{line}, whose next step is: {quoting.continued(handoff.next_step)}"
    return f"{line}, whose next step is: {quoting.short_line(handoff.next_step, LINE_BYTES)}"


def _facts(record: Record, handoff: Handoff, settings: Settings, place: Place) -> str:
    """Say whose a handoff is, and when and where it was written."""
    facts = []
    if handoff.agent or handoff.user:
        facts.append(f"by {byline(handoff.agent, handoff.user, settings)}")
    facts += [quoting.day(record.when), age(record)]
    if handoff.automatic:
        facts.append("automatic")
    if handoff.branch:
        facts.append(f"branch {short_mark(masked(handoff.branch))}")
    if handoff.workspace not in (None, place.workspace):
        facts.append("another workspace")
    return ", ".join(facts)
