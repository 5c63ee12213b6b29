"""What the agent of a step or a lane makes of a hidden file stays excluded, until a person says otherwise."""

import pytest

from tests.platforms import needs_sh
from tests.support import continuum, git, write
from vaultkeeper.vault.place_record import read_places

PLAN = "The okapi plan is to close the Berlin office.\n"
OFFER = "The okapi offer from Acme is four million.\n"
MOVE = "os.system('git mv docs/Plans/one.md docs/plan.md')"
STRIP = f"open('docs/Offer.md', 'w').write({OFFER!r})"
MOVE_AND_STRIP = f"os.remove('docs/Offer.md'); open('docs/plan.md', 'w').write({OFFER!r})"
APPEND = f"open('docs/guide.md', 'a').write({OFFER!r})"
ADD = "os.system('git add -A')"
COMMIT = f"{ADD}; os.system('git commit -qm Tidy')"
each_change = pytest.mark.parametrize(
    "script", [MOVE, STRIP, MOVE_AND_STRIP, APPEND], ids=["move", "strip", "move and strip", "append"]
)


@pytest.fixture(autouse=True)
def documents(project, vault, agent):
    write(project, ".continuumignore", "docs/Plans/\n")
    write(project, "docs/Plans/one.md", PLAN)
    write(project, "docs/Offer.md", f"---\nprivate: true\n---\n{OFFER}")
    write(project, "docs/guide.md", "Lemurs are fed at noon every day.\n")
    write(vault, "Continuum/Teams/Zoo.md", "- code: heron (edits) — Mend.\n")
    git(project, "add", "-A")
    git(project, "commit", "-m", "Documents")


def step(agent, script, allowed="docs", status=0):
    agent.will(f"{script}; {ADD}")
    return continuum("team", "run", "zoo", "Tidy", "--execute", "--allow-file", allowed, status=status)


def lane_after(memory, agent, script):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    agent.will(f"{script}; {COMMIT}")
    continuum("worktree", "resume", lane.id, "heron")
    return lane


def merge(lane):
    continuum("worktree", "test-result", lane.id, "--pass")
    continuum("worktree", "review", lane.id, "--approve")
    continuum("worktree", "merge", lane.id)


def is_found(word):
    return word in continuum("recall", word).stdout.lower()


@each_change
def test_what_a_step_makes_of_a_hidden_file_is_not_recalled(agent, script):
    step(agent, script)
    assert not is_found("okapi")


@pytest.mark.parametrize(("ending", "allowed", "status"), [("pass", "src", 3), (f"{ADD}; sys.exit(1)", "docs", 1)])
def test_it_is_so_when_the_step_stops(agent, ending, allowed, status):
    step(agent, f"{MOVE}; {ending}", allowed, status)
    assert not is_found("okapi")


@each_change
def test_undoing_the_step_shows_what_was_shown_and_redoing_it_does_not(project, agent, script):
    step(agent, script)
    git(project, "stash")
    assert is_found("lemurs")
    assert "excluded on this machine" not in continuum("status").stdout
    git(project, "stash", "pop", "--index")
    assert not is_found("okapi")


def test_another_file_may_take_the_name(project, agent):
    step(agent, MOVE)
    git(project, "mv", "docs/plan.md", "docs/Plans/one.md")
    write(project, "docs/plan.md", "Walruses need a deeper pool by winter.\n")
    git(project, "add", "-A")
    assert is_found("walruses")


def test_it_stays_excluded_when_it_is_edited_and_renamed(project, agent):
    step(agent, MOVE)
    write(project, "docs/plan.md", "The okapi plan is to close the Paris office.\n")
    assert not is_found("okapi")
    git(project, "mv", "docs/plan.md", "later.md")
    assert not is_found("okapi")


def test_a_project_with_no_rules_keeps_the_record(project, agent):
    git(project, "rm", "-r", ".continuumignore", "docs/Plans")
    git(project, "commit", "-m", "No rules")
    step(agent, STRIP)
    git(project, "stash")
    assert not is_found("okapi")
    git(project, "stash", "pop")
    assert not is_found("okapi")


def test_a_person_is_told_and_can_show_it(project, agent):
    told = "docs/plan.md is excluded on this machine: an agent moved or copied it from docs/Plans/one.md"
    assert told in step(agent, MOVE).stderr
    assert continuum("status").stdout.count(told) == 1
    write(project, ".continuumignore", "docs/Plans/\n!/docs/plan.md\n")
    assert is_found("okapi")


def test_an_agent_is_not_told(agent, monkeypatch):
    step(agent, MOVE)
    monkeypatch.setenv("CONTINUUM_AGENT", "walrus")
    assert "plan.md" not in continuum("status").stdout


def test_an_ordinary_change_records_nothing(project, agent, home):
    write(project, "docs/Offer.md", OFFER)  # the user's own choice, not committed yet
    step(agent, "[open(f'docs/{name}.md', 'a').write('More.') for name in ('Offer', 'guide', 'Plans/one')]")
    assert not any(place.is_agents_copy for place in (read_places(home / "state", project) or {}).values())
    assert is_found("okapi")


@needs_sh
@each_change
def test_what_a_lane_makes_of_one_is_recalled_neither_there_nor_after_the_merge(memory, agent, monkeypatch, script):
    lane = lane_after(memory, agent, script)
    assert is_found("lemurs")
    with monkeypatch.context() as patch:
        patch.chdir(lane.worktree)
        assert not is_found("okapi")
    merge(lane)
    assert not is_found("okapi")


@needs_sh
def test_it_is_so_after_a_merge_by_hand(memory, project, agent):
    git(project, "merge", lane_after(memory, agent, STRIP).branch)
    assert not is_found("okapi")


def test_a_merge_finds_what_no_run_has_recorded(memory):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    write(lane.worktree, "docs/Offer.md", OFFER)
    git(lane.worktree, "commit", "-am", "Tidy")
    merge(lane)
    assert not is_found("okapi")
