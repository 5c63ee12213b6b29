"""The names of a project's private and excluded files reach no note and no agent."""

import json

import pytest

from tests.platforms import needs_sh
from tests.providers.endpoint import said
from tests.support import continuum, data, git, tree, write

PRIVATE = "---\nprivate: true\n---\nThe okapi offer is four million.\n"
APPEND = "open('docs/Okapi.md', 'a').write('more'); open('docs/Okapis/plan.py', 'a').write('more')"


@pytest.fixture(autouse=True)
def documents(project, agent):
    write(project, ".continuumignore", "docs/Okapis/\n")
    write(project, "docs/Okapi.md", PRIVATE)
    write(project, "docs/Okapis/plan.py", "okapi = 1\n")
    commit(project)


@pytest.fixture
def as_agent(monkeypatch):
    def run(*words, status=0):
        with monkeypatch.context() as patch:
            patch.setenv("CONTINUUM_AGENT", "walrus")
            done = continuum(*words, status=status)
        return done.stdout + done.stderr

    return run


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Work")


def notes(vault):
    return "".join((vault / path).read_text() for path in tree(vault) if path.endswith(".md")).lower()


def run_step(memory, vault, agent, script, allowed, status):
    write(vault, "Continuum/Teams/Zoo.md", "- code: heron (edits) — Mend.\n")
    agent.will(script)
    continuum("team", "run", "zoo", "Fix it", "--execute", "--allow-file", allowed, status=status)
    return memory.workflows.list()[0].id


@pytest.mark.parametrize(
    ("script", "allowed", "status"),
    [
        (APPEND, "src", 3),
        (APPEND, "docs", 0),
        (f"{APPEND}; sys.exit(1)", "docs", 1),
        ("os.remove('docs/Okapi.md'); os.remove('docs/Okapis/plan.py')", "docs", 0),
        ("open('docs/Okapi.md', 'w').write('new'); os.remove('Okapi draft.md')", ".", 0),
    ],
)
def test_a_step_only_counts_hidden_files(memory, vault, project, agent, as_agent, script, allowed, status):
    write(project, "Okapi draft.md", PRIVATE)
    workflow = run_step(memory, vault, agent, script, allowed, status)
    assert "okapi" not in notes(vault)
    assert "2 files" in notes(vault)
    assert as_agent("workflow", "diff", workflow) == "Left out: 2 private or excluded files.\n"


@pytest.mark.parametrize(("allowed", "status"), [("src", 3), (".", 0)])
def test_a_file_that_is_hidden_after_a_step_is_named_nowhere(memory, vault, project, agent, as_agent, allowed, status):
    workflow = run_step(memory, vault, agent, "open('Lemur.md', 'w').write('Plain.')", allowed, status)
    assert "Changed: Lemur.md" in as_agent("workflow", "show", workflow)
    write(project, "Lemur.md", PRIVATE)
    assert "lemur" not in notes(vault / "Continuum/Workflows")
    assert "lemur" not in notes(vault / "Continuum/Tasks")
    assert "Lemur" not in as_agent("workflow", "show", workflow)


def test_a_repeated_step_hears_which_files_it_changed(memory, vault, agent):
    continuum("workflow", "resume", run_step(memory, vault, agent, "open('Lemur.md', 'w').write('Plain.')", "src", 3))
    assert "Earlier attempts changed: Lemur.md" in agent.told[-1]["prompt"]
    assert "lemur" not in notes(vault / "Continuum/Workflows")
    assert "lemur" not in notes(vault / "Continuum/Tasks")


@pytest.mark.parametrize(
    "script",
    [
        "os.system('git mv docs/Okapis/plan.py moved.md')",
        "open('moved.md', 'w').write(open('docs/Okapis/plan.py').read())",
        "os.remove('docs/Okapi.md'); open('moved.md', 'w').write('The okapi offer is five million.')",
        "os.remove('draft.md'); open('moved.md', 'w').write('An okapi is to be sold in May.')",
    ],
)
def test_what_a_step_moves_or_copies_stays_hidden(memory, vault, project, agent, as_agent, script):
    write(project, "draft.md", "---\nprivate: true\n---\nAn okapi is to be sold in May.\n")
    workflow = run_step(memory, vault, agent, f"{script}; open('new.md', 'w').write('Plain.')", ".", 0)
    difference = as_agent("workflow", "diff", workflow)
    assert "moved.md" not in difference
    assert "new.md now holds" in difference


def test_a_later_step_is_not_given_what_an_earlier_one_moved(vault, agent, endpoint):
    write(vault, "Continuum/Teams/Zoo.md", "- code: heron (edits) — Mend.\n- review: provider:mock — Review.\n")
    endpoint.answers = [said("Fine.")]
    agent.will("os.system('git mv docs/Okapis/plan.py docs/moved.py')")
    continuum("team", "run", "zoo", "Fix it", "--execute", "--allow-file", "docs")
    assert "okapi" not in json.dumps(endpoint.requests).lower()


def test_what_a_lane_moves_stays_hidden(memory, as_agent):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    write(lane.worktree, "draft.md", "---\nprivate: true\n---\nAn okapi is to be sold in May.\n")
    commit(lane.worktree)
    (lane.worktree / "draft.md").unlink()
    write(lane.worktree, "sale.md", "An okapi is to be sold in May.\n")
    git(lane.worktree, "mv", "docs/Okapis/plan.py", "moved.py")
    commit(lane.worktree)
    assert "okapi" not in as_agent("worktree", "diff", lane.id).lower()


def test_a_line_that_was_in_sight_makes_no_copy(memory, project, as_agent):
    line = "from __future__ import annotations\n"
    write(project, "docs/Okapis/__init__.py", line)
    write(project, "src/old.py", f"{line}old = 1\n")
    commit(project)
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    write(lane.worktree, "src/new.py", line + "retries = 3\n" * 9)
    commit(lane.worktree)
    assert "+retries = 3" in as_agent("worktree", "diff", lane.id)


def test_a_person_learns_which_files_a_step_changed(memory, vault, agent):
    workflow = run_step(memory, vault, agent, APPEND, "src", 3)
    assert "docs/Okapi.md, docs/Okapis/plan.py" in continuum("workflow", "diff", workflow).stderr


def test_a_repeated_step_hears_of_no_hidden_file(memory, vault, agent):
    continuum("workflow", "resume", run_step(memory, vault, agent, APPEND, "src", 3))
    assert "okapi" not in notes(vault)
    assert "okapi" not in agent.told[-1]["prompt"].lower()


def test_a_supervisor_gets_neither_the_names_nor_the_text(agent, endpoint):
    endpoint.answers = [said(json.dumps({"steps": [{"title": "Cap"}]})), said("APPROVE")]
    agent.will(APPEND)
    options = ["--planner", "mock", "--executor", "heron", "--mode", "supervisor", "--scope", "docs"]
    continuum("instruct", *options, "--goal", "Cap it", "--execute")
    assert "okapi" not in json.dumps(endpoint.requests).lower()
    assert "2 private or excluded files" in json.dumps(endpoint.requests[1])


def test_a_planner_that_strays_is_reported_by_count(agent, as_agent):
    agent.will(APPEND)
    options = ["--planner", "otter", "--executor", "heron", "--scope", "src", "--goal", "Cap it"]
    assert "left so: 2 private or excluded files." in as_agent("instruct", *options, status=3)


def test_a_lane_names_hidden_files_only_to_a_person(memory, project, as_agent):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id, paths=["src"])
    (lane.worktree / "docs/Okapi.md").unlink()
    write(lane.worktree, "web/app.js", "three\n")
    commit(lane.worktree)
    write(lane.worktree, "docs/Okapis/new.py", "")
    write(project, "docs/Okapis/plan.py", "two\n")

    listed = as_agent("worktree", "list", "--json")
    assert "Okapi" not in listed
    assert "outside the lane: web/app.js and 1 private or excluded file" in listed
    assert json.loads(listed)["data"][0]["hidden_changes"] == 1
    assert "Okapi" not in as_agent("worktree", "diff", lane.id, "--json")
    assert "Okapi" not in as_agent("worktree", "merge", lane.id, status=3)
    assert "Okapi" not in as_agent("worktree", "discard", lane.id, status=3)
    assert data("worktree", "list")[0]["changed"] == ["docs/Okapi.md", "web/app.js"]
    assert "docs/Okapi.md" in continuum("worktree", "diff", lane.id).stderr


def test_a_conflict_in_a_hidden_file_is_counted(memory, project, as_agent):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    for folder in (project, lane.worktree):
        write(folder, "docs/Okapi.md", PRIVATE + folder.name)
        write(folder, "src/api.py", folder.name)
        commit(folder)
    memory.worktrees.test_result(lane.id, True)
    memory.worktrees.review(lane.id, True)
    assert "in src/api.py and 1 private or excluded file." in as_agent("worktree", "merge", lane.id, status=3)


@needs_sh
def test_gits_refusal_of_a_lane_with_a_hidden_file_is_not_quoted_to_an_agent(memory, project, as_agent):
    lane = memory.worktrees.create(memory.tasks.create("Tidy").id)
    write(lane.worktree, "docs/Okapis/local.py", "theirs\n")
    commit(lane.worktree)
    write(project, ".git/hooks/pre-merge-commit", "#!/bin/sh\ngit diff --cached --name-only >&2; exit 1\n").chmod(0o755)
    memory.worktrees.test_result(lane.id, True)
    memory.worktrees.review(lane.id, True)
    assert "Okapi" not in as_agent("worktree", "merge", lane.id, status=3)


def test_a_handoff_counts_hidden_files_of_any_kind_and_deleted_ones(project, vault):
    (project / "docs/Okapi.md").unlink()
    write(project, "docs/Okapis/plan.py", "two\n")
    write(project, "Okapi.txt", PRIVATE)
    write(project, "src/api.py", "two\n")
    assert data("handoff", "--task", "Tidy", "--next-step", "Test")["files"] == ["src/api.py"]
    assert "okapi" not in notes(vault)
    assert "3 private or excluded files" in notes(vault)


def test_a_briefing_omits_a_handoffs_file_that_was_hidden_later(project, as_agent):
    write(project, "Lemur.md", "Plain.\n")
    write(project, "src/api.py", "two\n")
    continuum("handoff", "--task", "Tidy", "--next-step", "Test")
    write(project, "Lemur.md", PRIVATE)
    briefing = as_agent("summary")
    assert "src/api.py" in briefing
    assert "Lemur" not in briefing


def test_no_read_names_a_handoffs_file_that_was_hidden_later(project, vault, as_agent):
    write(project, "docs/Lemur.md", "Plain.\n")
    write(project, "src/api.py", "two\n")
    handoff = data("handoff", "--task", "Tidy", "--next-step", "Test")["id"]
    write(vault, "Desk.md", f"![[{handoff}]]\n")
    write(project, "docs/Lemur.md", PRIVATE)
    reads = [("show", handoff), ("show", "Desk"), ("handoff", "show")]
    answers = [as_agent(*words) for words in reads]
    assert ["src/api.py" in answer for answer in answers] == [True] * len(reads)
    assert "Lemur" not in "".join(answers)


def test_a_memory_does_not_follow_its_code_into_a_hidden_file(project, as_agent):
    code = "".join(f"retry_limit_{number} = {number}\n" for number in range(20))
    write(project, "src/retry.py", code)
    commit(project)
    continuum("remember", "Retries are capped", "--file", "src/retry.py")
    git(project, "mv", "src/retry.py", "docs/Okapis/retry.py")
    write(project, "docs/Okapis/retry.py", code + "more = 1\n")
    commit(project)
    found = as_agent("recall", "retries capped")
    assert "src/retry.py is gone" in found
    assert "Okapi" not in found


def test_a_refused_commit_names_no_hidden_file_to_an_agent(memory, project, as_agent):
    memory.worktrees.create(memory.tasks.create("Tidy").id, paths=["docs"])
    write(project, "docs/Okapi.md", PRIVATE + "more")
    git(project, "add", "-A")
    assert "Okapi" not in as_agent("claim", "check", "--staged", status=3)
    assert "docs/Okapi.md" in continuum("claim", "check", "--staged", status=3).stderr
