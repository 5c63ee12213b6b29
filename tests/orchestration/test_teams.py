import json
import shlex
import shutil
import subprocess

import pytest

from tests.platforms import needs_sh, skip_without
from tests.providers.endpoint import said
from tests.support import COMMAND, continuum, data, eventually, python, tree, write
from vaultkeeper.orchestration.teams.presets import PRESETS, staffed
from vaultkeeper.system.sessions import name_of


def edit(*paths):
    return "".join(f"open({path!r}, 'a').write('more'); " for path in paths) + "print('Edited.')"


@pytest.fixture
def team(memory, vault, agent, endpoint):
    roles = (
        "- explore: otter — Look.\n- advise: mock (edits)\n- code: heron (edits; for: bug) — Mend.\n- record: otter\n"
    )
    return write(vault, "Continuum/Teams/Zoo.md", roles)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_a_sound_team_and_planning_runs_nothing(memory, agent, preset):
    team = memory.teams.init(preset, agent="otter")
    assert (
        not team.problems and {role.who for role in team.roles} == {"otter"} and memory.teams.init(preset).id == team.id
    )
    workflow = memory.teams.run(preset, "Fix the retry loop")
    assert (workflow.status, len(workflow.steps), agent.told) == ("planned", len(team.roles), [])
    assert [task.id for task in memory.tasks.list(ready=True)] == [workflow.steps[0].task]


def install(tmp_path, monkeypatch, *agents):
    """Leave only git and these agents on the PATH."""
    skip_without(needs_sh)
    for name in agents:
        write(tmp_path, f"bin/{name}", "#!/bin/sh\n").chmod(0o755)
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.mark.parametrize("only", ["claude", "codex", "gemini"])
def test_one_installed_agent_fills_every_preset_but_takes_no_local_models_role(memory, tmp_path, monkeypatch, only):
    install(tmp_path, monkeypatch, only)
    assert {role.who for role in memory.teams.route("Fix the crash").roles} == {only}
    expected = dict.fromkeys(PRESETS, frozenset([only])) | {
        "local_only": {"ollama"},
        "local_agent_team": {"ollama", only},
    }
    assert {preset: {role.who for role in memory.teams.init(preset).roles} for preset in PRESETS} == expected


@pytest.mark.parametrize(
    ("installed", "expected"),
    [
        ("", "claude codex"),
        ("claude codex gemini otter", "claude codex"),
        ("claude gemini", "claude claude"),
        ("codex otter", "otter codex"),
        ("gemini otter heron", "otter heron"),
    ],
)
def test_a_missing_agents_roles_go_to_one_that_has_none(installed, expected):
    lines = staffed(PRESETS["fast_bugfix"], installed.split())
    assert [line.split()[1] for line in lines] == expected.split()


def test_a_stored_team_keeps_its_agents(memory, vault, tmp_path, monkeypatch):
    stored = write(vault, "Continuum/Teams/default_dev_team.md", "- explore: gemini — Look.\n")
    install(tmp_path, monkeypatch, "codex")
    memory.teams.init("default_dev_team")
    assert stored.read_text() == "- explore: gemini — Look.\n"
    assert [role.who for role in memory.teams.route("Fix the crash").roles] == ["gemini"]


@pytest.mark.parametrize(
    ("goal", "roles"),
    [
        ("Fix the crash on login", "explore reason code test record"),
        ("Why does the import fail?", "explore reason record"),
        ("Update the README", "explore code record"),
        ("Add tests for the parser", "explore test record"),
    ],
)
def test_a_route_says_which_roles_would_run(memory, goal, roles):
    assert [role["name"] for role in data("route", "explain", goal)["roles"] if role["runs"]] == roles.split()


@pytest.mark.parametrize(
    "line",
    ["* **Code**: Otter (Edits) - Mend.", "1. code = `otter` (edits): Mend.", "- code → [[otter]] (edits) — Mend.\r"],
)
def test_a_role_is_read_as_typed_and_a_line_that_is_none_is_named(memory, agent, vault, line):
    write(vault, "Continuum/Teams/Zoo.md", f"{line}\n- code otter\n")
    team = memory.teams.show("zoo")
    assert [(role.who, role.edits, role.duty) for role in team.roles] == [("otter", True, "Mend.")]
    assert "Line 2" in continuum("team", "run", "zoo", "Goal", status=2).stderr


def test_roles_run_in_order_with_earlier_results_and_only_an_editing_agent_claims(memory, agent, endpoint, team):
    agent.will("print('It is in api.py')", edit("src/api.py"))
    endpoint.answers = [said("Cap it")]
    workflow = data("team", "run", "zoo", "Fix the loop", "--execute", "--allow-file", "src", "docs")
    assert workflow["status"] == "completed" and {task.status for task in memory.tasks.list()} == {"completed"}
    assert (
        "It is in api.py" in (sent := json.dumps(endpoint.requests[0]))
        and "File src/api.py" in sent
        and "app.js" not in sent
    )
    assert all(text in agent.told[1]["prompt"] for text in ("It is in api.py", "Cap it", "Mend.", "src, docs"))
    assert [each["arguments"] for each in agent.told] == [[], ["--may-edit"], []]
    assert [(claim.agent, claim.active) for claim in memory.claims.list(ended=True)] == [("heron", False)]


@pytest.mark.parametrize(
    ("scripts", "status", "named"),
    [
        ([edit("src/api.py")], 3, "src/api.py"),
        (["pass", edit("src/api.py", "README.md")], 3, "not allowed to: README.md"),
        (["pass", "os.remove('web/app.js')"], 3, "web/app.js"),
        (["pass", edit("web/app.js") + "; os.system('git commit -qm x web')"], 3, "web/app.js"),
        (["pass", "os.system('git commit -qam x')"], 3, "not allowed to: README.md"),
        (["pass", edit("src/api.py") + "; sys.exit(4)"], 1, "status 4, having changed src/api.py"),
    ],
)
def test_a_step_that_strays_or_fails_stops_the_workflow_and_destroys_nothing(
    memory, agent, project, team, scripts, status, named
):
    write(project, "README.md", "uncommitted work")
    agent.will(*scripts)
    assert named in continuum("team", "run", "zoo", "Fix it", "--execute", "--allow-file", "src", status=status).stderr
    workflow = memory.workflows.list()[0]
    assert workflow.status == "stopped" and " 1 file" in workflow.timeline[-1] and len(agent.told) == len(scripts)
    assert "uncommitted work" in (project / "README.md").read_text() and not memory.claims.list()
    assert data("workflow", "resume", workflow.id)["status"] == "completed" and len(agent.told) == 4


def test_what_cannot_run_writes_nothing_and_anothers_claim_stops_a_step(memory, agent, vault, team):
    write(vault, "Continuum/Teams/Far.md", "- code: nobody")
    before = tree(vault)
    for arguments, status in ((["zoo"], 2), (["zoo", "--allow-file", "../x"], 2), (["far"], 1)):
        continuum("team", "run", arguments[0], "Fix it", "--execute", *arguments[1:], status=status)
    assert tree(vault) == before and not agent.told
    memory.claims.add(["src/api.py"], "Mine", agent="walrus")
    assert "walrus" in continuum("team", "run", "zoo", "Fix it", "--execute", "--allow-file", "src", status=3).stderr


def plan(*steps):
    return said(json.dumps({"steps": [dict(zip(("title", "files", "after"), step, strict=True)) for step in steps]}))


def instruct(planner, mode, *more, **options):
    return continuum(
        "--json",
        "instruct",
        "--planner",
        planner,
        "--executor",
        "otter",
        "--mode",
        mode,
        "--scope",
        "src",
        "--goal",
        "Cap it",
        *more,
        **options,
    )


@pytest.mark.parametrize(
    "answer",
    [
        said("Just do it"),
        plan(("A", ["src/../README.md"], [])),
        plan(("A", [], [2]), ("B", [], [1])),
        plan(("A", [], [9])),
    ],
)
def test_an_unsound_plan_is_sent_back_once_and_then_makes_nothing(memory, agent, endpoint, answer):
    endpoint.answers = [answer]
    assert "refused twice" in instruct("mock", "direct", status=1).stdout and not memory.tasks.list()
    assert "Your last plan was refused" in json.dumps(endpoint.requests[1])


def test_a_plan_becomes_a_graph_and_a_checkpoint_waits(memory, agent, endpoint):
    endpoint.answers = [plan(("Test", ["src/t.py"], [2]), ("Cap", ["src/api.py"], []))]
    workflow = json.loads(instruct("mock", "checkpoint").stdout)["data"]
    cap, test = workflow["steps"]
    assert (cap["title"], test["blocked_by"], agent.told) == (
        "Cap",
        [cap["task"]],
        [],
    ) and "Planned by mock" in workflow["packet"]
    assert [data("workflow", "resume", workflow["id"])["status"] for _ in range(3)] == [
        "waiting",
        "completed",
        "completed",
    ]
    assert len(agent.told) == 2


def test_a_supervisor_reviews_each_step_and_a_label_says_that_it_is_one(memory, agent, endpoint):
    endpoint.answers = [plan(("A", [], []), ("B", [], [1])), said("APPROVE: fine"), said("I cannot approve this")]
    agent.will(edit("src/api.py"))
    assert "did not approve" in instruct("mock", "supervisor", "--execute", status=3).stdout
    assert "+more" in json.dumps(endpoint.requests[1])
    assert [step.status for step in memory.workflows.list()[0].steps] == ["completed", "blocked"]
    assert "only a label" in json.loads(instruct("opus", "supervisor").stdout)["data"]["packet"]


def test_a_supervisor_sees_committed_new_and_earlier_rejected_work(memory, agent, endpoint):
    endpoint.answers = [plan(("A", [], [])), said("REJECT")]
    agent.will(edit("src/api.py", "src/new.py") + "; os.system('git commit -qam x')")
    instruct("mock", "supervisor", "--execute", status=3)
    continuum("workflow", "resume", memory.workflows.list()[0].id, status=3)
    assert all("+more" in (sent := json.dumps(each)) and "new.py now holds" in sent for each in endpoint.requests[1:])


@pytest.mark.parametrize(
    "line",
    [
        "zoo 'Fix it' --allow-file src web",
        "zoo --allow-file src --allow-file web 'Fix it'",
        "zoo 'Fix it' --allow-file=src web",
        "zoo --allow-file src web --quiet 'Fix it'",
    ],
)
def test_the_goal_is_told_from_the_allowed_paths(memory, team, line):
    workflow = data("team", "run", *shlex.split(line))
    assert (workflow["goal"], workflow["paths"]) == ("Fix it", ["src", "web"])


@pytest.mark.parametrize(
    "line", ["Fix it --allow-file src", "--allow-file src Fix it", "--allow-file src 'Fix it' web"]
)
def test_a_goal_that_cannot_be_told_from_the_paths_is_refused(memory, team, line):
    assert "quotes" in continuum("team", "run", "zoo", *shlex.split(line), status=2).stderr


def test_two_workflows_of_one_agent_do_not_edit_one_file_and_a_killed_step_is_not_forgotten(
    memory, agent, vault, project
):
    write(vault, "Continuum/Teams/Zoo.md", "- code: heron (edits)")
    agent.will(edit("README.md") + "; time.sleep(600)")
    line = ["team", "run", "zoo", "Fix it", "--execute", "--allow-file", "src"]
    with subprocess.Popen([COMMAND, *line]) as first:
        try:
            eventually(lambda: "more" in (project / "README.md").read_text())
            (killed,) = memory.workflows.list()
            assert "claimed by heron" in continuum(*line, status=3).stderr
        finally:
            first.kill()
    assert memory.workflows.show(killed.id).status == "stopped"
    assert "changed README.md without leave" in continuum("workflow", "resume", killed.id).stderr


def test_a_step_yields_to_a_live_session_of_its_own_agent(memory, agent, vault):
    write(vault, "Continuum/Teams/Zoo.md", "- code: heron (edits)")
    claim = memory.claims.add(["src/api.py"], "Mine", agent="heron")
    line = ["team", "run", "zoo", "Fix it", "--execute", "--allow-file", "src"]
    with python("import time; time.sleep(600)") as session:
        memory.set_properties(claim.id, {"session": name_of(session.pid)})
        try:
            continuum(*line, status=3)
        finally:
            session.kill()
    continuum(*line)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        *(
            (each, 3)
            for each in ("Approve? No, it breaks login", "APPROVE or REJECT: reject", "Approved: no - it fails")
        ),
        ("Approve: not yet, the tests fail.", 3),
        ("APPROVE - no reason to REJECT.", 0),
        *((each, 0) for each in ("**APPROVE** No problems found", "Verdict: approved. It rejects bad input.")),
    ],
)
def test_only_a_plain_approval_is_one(memory, agent, endpoint, answer, status):
    endpoint.answers = [plan(("A", [], [])), said(answer)]
    instruct("mock", "supervisor", "--execute", status=status)


@pytest.fixture
def ignoring(agent, project):
    write(project, ".gitignore", "*.local.json\ndata/\ndist/\n*.log\n")
    for path in ("web/app.local.json", "data/deep/dev.db", "dist/app.js", "test.log"):
        write(project, path, "one\n")
    return "team", "run", "zoo", "Fix the loop", "--execute", "--allow-file", "src"


@pytest.mark.parametrize(
    ("script", "named"),
    [
        (edit("web/app.local.json"), "web/app.local.json"),
        ("os.remove('data/deep/dev.db')", "data/deep/dev.db"),
        ("open('new.local.json', 'w').close()", "new.local.json"),
    ],
)
def test_a_change_of_an_ignored_file_stops_the_workflow(agent, team, ignoring, script, named):
    agent.will(script)
    assert f"not allowed to: {named}" in continuum(*ignoring, status=3).stderr


def test_build_output_logs_and_an_ignored_folder_that_is_allowed_stop_no_role(agent, endpoint, team, ignoring):
    agent.will(edit("dist/app.js", "test.log", "data/deep/dev.db"))
    endpoint.answers = [said("Cap it")]
    assert data(*ignoring, "data")["status"] == "completed"


def test_a_difference_only_names_an_ignored_file(memory, agent, team, ignoring):
    agent.will("open('web/app.local.json', 'w').write('The door code')")
    continuum(*ignoring, status=3)
    shown = continuum("workflow", "diff", data("workflow", "list")[0]["id"]).stdout
    assert "web/app.local.json has changed" in shown
    assert "door code" not in shown


def test_a_supervisor_may_write_an_ignored_folder_that_is_allowed(agent, ignoring):
    agent.will(
        "print(json.dumps({'steps': [{'title': 'Cap'}]}))",
        edit("src/api.py"),
        "open('data/deep/dev.db', 'a').write('tested'); print('APPROVE')",
    )
    words = ["instruct", "--planner", "otter", "--executor", "heron", "--mode", "supervisor", "--goal", "Cap it"]
    assert continuum(*words, "--scope", "src", "--scope", "data", "--execute").returncode == 0


@pytest.mark.parametrize("path", ["vendor/lib/a.php", "web/fast.so"])
def test_what_other_tools_install_or_build_stops_no_step(agent, endpoint, project, team, ignoring, path):
    write(project, ".gitignore", "vendor/\n*.so\n")
    write(project, path, "one\n")
    agent.will(edit(path))
    endpoint.answers = [said("Cap it")]
    assert data(*ignoring)["status"] == "completed"
