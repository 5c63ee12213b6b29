"""What the agent of a step or a lane makes of a hidden file stays excluded, until a person says otherwise."""

import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.platforms import needs_modes, needs_sh, needs_unix_sockets
from tests.support import COMMAND, continuum, data, eventually, git, write
from vaultkeeper.orchestration.runs import launch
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


@contextmanager
def step_at_work(agent, script):
    """Have an agent make a change and go on working. Its runner is killed at the end."""
    pid = agent.script.with_name("pid")
    agent.will(f"{script}; {ADD}; (here / 'pid').write_text(str(os.getpid())); time.sleep(600)")
    with subprocess.Popen([COMMAND, "team", "run", "zoo", "Tidy", "--execute", "--allow-file", "docs"]) as runner:
        try:
            eventually(lambda: pid.exists() and pid.read_text())
            process = psutil.Process(int(pid.read_text()))
            yield
        finally:
            runner.kill()
    with suppress(psutil.NoSuchProcess):
        process.kill()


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


@each_change
def test_it_is_not_recalled_while_the_agent_is_at_work(agent, script):
    with step_at_work(agent, script):
        assert not is_found("okapi")


def test_a_change_after_a_search_is_seen_too(project, agent):
    with step_at_work(agent, "pass"):
        assert is_found("lemurs")
        write(project, "docs/Offer.md", OFFER)
        assert not is_found("okapi")


def test_the_agent_cannot_recall_it_and_a_person_is_still_told(agent):
    answer = agent.script.with_name("answer")
    recall = f"subprocess.run([{str(COMMAND)!r}, 'recall', 'okapi'], stdout=open({str(answer)!r}, 'w'))"
    assert "docs/plan.md is excluded on this machine" in step(agent, f"{MOVE}; {recall}").stderr
    assert "Berlin" not in answer.read_text()


@needs_unix_sockets
def test_the_daemon_does_not_give_it_out(agent):
    daemon = psutil.Process(data("up")["pid"])
    try:
        assert is_found("lemurs")
        with step_at_work(agent, STRIP):
            assert not is_found("okapi")
    finally:
        daemon.kill()


@pytest.mark.parametrize("copy", ["docs/copy.md", "tmp/copy.md"])
def test_it_is_so_in_a_vault_even_if_git_ignores_the_copy(project, agent, copy):
    write(project, ".gitignore", "tmp/\n")
    with step_at_work(agent, f"os.mkdir('tmp'); open({copy!r}, 'w').write({OFFER!r})"):
        assert "okapi" not in continuum("recall", "okapi", "--vault", project).stdout


def test_it_is_not_recalled_after_the_runner_was_killed(agent):
    with step_at_work(agent, MOVE):
        pass
    assert not is_found("okapi")


def test_nor_if_the_project_is_moved_then(project, agent, monkeypatch):
    with step_at_work(agent, MOVE):
        pass
    environment = data("env", "list")[0]["name"]
    monkeypatch.chdir(project.parent)
    monkeypatch.chdir(project.rename(project.with_name("moved")))
    continuum("env", "bind", "--env", environment, "--as", project.name)
    assert not is_found("okapi")


@pytest.mark.parametrize("command", ["stop", "cancel"])
def test_clearing_up_after_a_killed_runner_ends_the_watch(memory, agent, home, command):
    with step_at_work(agent, MOVE):
        pass
    continuum("workflow", command, memory.workflows.list()[0].id)
    assert not (home / "state/at-work").exists()
    assert not is_found("okapi")


@needs_modes
def test_a_search_that_cannot_record_it_fails(agent, home):
    assert is_found("lemurs")
    with step_at_work(agent, STRIP):
        (home / "state/excluded").chmod(0o500)
        refused = continuum("recall", "okapi", status=1)
    (home / "state/excluded").chmod(0o700)
    assert "Cannot write" in refused.stderr
    assert "Acme" not in refused.stdout


def test_what_the_user_unmarks_after_a_step_is_shown(project, agent, home):
    step(agent, "pass")
    assert not (home / "state/at-work").exists()
    write(project, "docs/Offer.md", OFFER)
    assert is_found("okapi")


def test_what_a_planner_makes_of_one_is_not_recalled(project, agent):
    write(project, "docs/Bid.md", "---\nprivate: true\n---\nThe walrus bid is for a deeper pool.\n")
    agent.will(f"{STRIP}; open('docs/Bid.md', 'w').write('The walrus bid is for a deeper pool.'); {ADD}")
    continuum("instruct", "--planner", "otter", "--executor", "heron", "--scope", "src", "--goal", "Tidy", status=3)
    assert not is_found("okapi")
    assert not is_found("walrus")


def test_it_is_so_when_the_run_raises(memory, project, home, monkeypatch):
    def run_agent(*_):
        git(project, "mv", "docs/Plans/one.md", "docs/plan.md")
        raise KeyboardInterrupt

    monkeypatch.setattr(launch, "run_agent", run_agent)
    with pytest.raises(KeyboardInterrupt):
        memory.teams.run("zoo", "Tidy", allow=["docs"], execute=True)
    assert not (home / "state/at-work").exists()
    assert not is_found("okapi")


@pytest.mark.parametrize("script", [STRIP, MOVE_AND_STRIP], ids=["strip", "move and strip"])
def test_it_is_so_for_a_personal_original(project, agent, script):
    write(project, "docs/Offer.md", f"---\nscope: personal\n---\n{OFFER}")
    git(project, "commit", "-am", "Personal")
    step(agent, script)
    assert not is_found("okapi")


@pytest.mark.parametrize("is_committed", [False, True])
def test_work_in_a_lane_outside_a_run_is_not_recalled(memory, monkeypatch, is_committed):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    monkeypatch.chdir(lane.worktree)
    assert is_found("lemurs")
    git(lane.worktree, "mv", "docs/Plans/one.md", "docs/plan.md")
    if is_committed:
        git(lane.worktree, "commit", "-m", "Tidy")
    assert not is_found("okapi")


def test_what_the_user_unmarks_in_the_base_is_shown_in_a_lane(memory, project, monkeypatch):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    write(project, "docs/Offer.md", OFFER)
    git(project, "commit", "-am", "Show it")
    git(lane.worktree, "merge", "main")
    monkeypatch.chdir(lane.worktree)
    assert is_found("okapi")


def test_a_lane_is_watched_only_while_it_has_a_worktree(memory, home):
    memory.worktrees.discard(memory.worktrees.create(memory.tasks.create("Tidy").id).id)
    assert not (home / "state/at-work").exists()


@pytest.mark.parametrize("meanwhile", ["nothing", "edited", "stashed"])
def test_a_project_with_no_rules_keeps_the_record_when_it_is_moved(project, agent, monkeypatch, meanwhile):
    git(project, "rm", "-r", ".continuumignore", "docs/Plans")
    git(project, "commit", "-m", "No rules")
    step(agent, STRIP)
    environment = data("env", "list")[0]["name"]
    if meanwhile == "edited":
        write(project, "docs/Offer.md", f"{OFFER}More.\n")
    if meanwhile == "stashed":
        git(project, "stash")
    monkeypatch.chdir(project.parent)
    moved = project.rename(project.with_name("moved"))
    monkeypatch.chdir(moved)
    continuum("env", "bind", "--env", environment, "--as", project.name)
    assert is_found("lemurs")
    if meanwhile == "stashed":
        git(moved, "stash", "pop")
    assert not is_found("okapi")


def test_a_lane_whose_base_has_gone_is_still_watched(memory, project, monkeypatch):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    git(project, "branch", "-m", "trunk")
    write(lane.worktree, "docs/guide.md", OFFER)
    git(lane.worktree, "commit", "-am", "Tidy")
    monkeypatch.chdir(lane.worktree)
    assert not is_found("okapi")
