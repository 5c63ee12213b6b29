"""What repeats a hidden note is kept from agents, wherever the note lies and whatever has been read before."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import continuum, git, write
from vaultkeeper import Continuum
from vaultkeeper.vault import limits

OFFER = "The okapi offer from Acme is four million euros."
PRIVATE = f"---\nprivate: true\ntags: [quokka]\n---\n{OFFER}\n- [ ] call quokka\n"
PLACES = ["vault", "personal", "tracked", "untracked", "added"]


def printing(text):
    return f"print({text!r}); print('The otter is next')"


def log_for_an_agent(run="last"):
    return Continuum.open(agent="codex").runs.log(run).lines


@pytest.fixture
def plant(memory, agent, vault, project, home, tmp_path):
    """Write a note that is private or excluded in one of the PLACES, which no command has searched."""

    def planted(place, how):
        roots = {"vault": vault, "personal": home / "personal", "added": tmp_path / "wiki"}
        root = roots.get(place, project)
        if place == "added":
            root.mkdir()
            memory.sources.add(root)
        if how == "private":
            file = write(root, "Okapi.md", PRIVATE)
        else:
            write(root, ".continuumignore", "Plans/\n")
            file = write(root, "Plans/Okapi.md", f"{OFFER}\n")
        if place == "tracked":
            git(project, "add", "-A")
        return file

    return planted


@pytest.mark.parametrize("how", ["private", "excluded"])
@pytest.mark.parametrize("place", PLACES)
def test_a_run_that_prints_a_hidden_note_is_hidden_whole(memory, agent, plant, place, how):
    agent.will(printing(plant(place, how).read_text()))
    run = memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]
    memory.runs.start("heron")
    assert f"({run.id}): [hidden]\n" in agent.told[-1]["prompt"]
    assert OFFER in memory.runs.log(run.id).lines


@pytest.mark.parametrize("place", PLACES)
def test_the_output_comes_back_with_the_note(memory, agent, plant, place):
    file = plant(place, "private")
    agent.will(printing(OFFER))
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]
    file.write_text(OFFER)
    memory.recall("okapi")
    assert log_for_an_agent() == [OFFER, "The otter is next"]


def test_a_document_that_is_hidden_after_it_was_searched_takes_the_output_along(memory, agent, project):
    write(project, "README.md", OFFER)
    memory.recall("okapi")
    agent.will(printing(OFFER))
    memory.runs.start("otter")
    assert OFFER in log_for_an_agent()
    write(project, "README.md", PRIVATE)
    assert log_for_an_agent() == ["[hidden]"]


def test_a_worktree_goes_by_what_the_main_checkout_hides(memory, agent, project, tmp_path):
    write(project, "README.md", OFFER)
    git(project, "commit", "-am", "Offer")
    git(project, "worktree", "add", tmp_path / "lane")
    in_lane = Continuum.open(tmp_path / "lane", agent="codex")
    in_lane.recall("okapi")
    write(project, "README.md", PRIVATE)
    agent.will(printing(OFFER))
    in_lane.runs.start("otter")
    assert in_lane.runs.log("last").lines == ["[hidden]"]


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_a_prompt_that_repeats_a_hidden_document_is_in_no_briefing_or_search(memory, plant, project, how):
    plant("tracked", how)
    event = {"session_id": "s", "cwd": str(project), "prompt": f"From now on, remember that {OFFER}"}
    for name in ("prompt", "stop", "session-end"):
        continuum("hook", name, "--host", "claude", input=json.dumps(event))
    as_agent = Continuum.open(agent="codex")
    assert "Acme" not in as_agent.summary("deep").text
    assert as_agent.memory.proposals() == []
    assert as_agent.recall("Acme offer") == []


@pytest.mark.parametrize(
    "note",
    [
        "---\nprivate: true\ntags: [quokka]\n---\n",
        "private:: true\n- quokka\n- lawyer\n",
        "# Gifts\nprivate:: true\n\n- quokka\n",
    ],
)
@pytest.mark.parametrize("form", ["plain", "numbered", "json"])
def test_a_note_of_short_lines_is_known_by_several_of_them(memory, agent, vault, note, form):
    write(vault, "Gifts.md", note)
    numbered = "".join(f"{number:6}\t{line}\n" for number, line in enumerate(note.splitlines(), 1))
    agent.will(printing({"plain": note, "numbered": numbered, "json": json.dumps({"output": note})}[form]))
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]


def test_the_properties_and_headings_that_notes_share_hide_nothing(memory, agent, vault):
    template = "---\ntype: day\ntags: [daily]\nmood: fine\n---\n# Today\n## Tasks\n"
    write(vault, ".continuumignore", "Diary/\n")
    write(vault, "Diary/Monday.md", f"{template}- quokka\n")
    write(vault, "Pay.md", "---\nprivate: true\n---\n- lawyer\n")
    agent.will(printing(f"{template}- otter\n---\nprivate: true\n---\n"))
    memory.runs.start("otter")
    assert "- otter" in log_for_an_agent()


def test_a_record_from_before_lines_counted_takes_its_notes_in_again(memory, agent, vault, home):
    note = write(vault, "Gifts.md", "private:: true\n- quokka\n- lawyer\n")
    agent.will(printing(note.read_text()))
    memory.runs.start("otter")
    log_for_an_agent()
    (record,) = home.glob("state/hidden-words/*.sqlite")
    with closing(sqlite3.connect(record)) as db:
        db.executescript("DELETE FROM phrases; DROP TABLE outputs; PRAGMA user_version = 0;")
    assert log_for_an_agent() == ["[hidden]"]


def test_later_roles_are_told_that_a_report_is_hidden(memory, agent, vault, plant):
    plant("tracked", "private")
    write(vault, "Continuum/Teams/Zoo.md", "- explore: otter\n- record: heron\n")
    agent.will(printing(PRIVATE))
    memory.workflows.resume(memory.teams.run("Zoo", "Look").id)
    assert "quokka" not in agent.told[-1]["prompt"]
    assert "- explore (otter): [hidden] (Its report is withheld" in agent.told[-1]["prompt"]


def test_the_reviewer_is_told_that_a_report_is_hidden(memory, agent, plant):
    plant("tracked", "private")
    agent.will("print(json.dumps({'steps': [{'title': 'Cap'}]}))", printing(PRIVATE), "print('APPROVE')")
    words = ["instruct", "--planner", "otter", "--executor", "heron", "--mode", "supervisor", "--goal", "Cap it"]
    continuum(*words, "--scope", "src", "--execute")
    assert "quokka" not in agent.told[-1]["prompt"]
    assert "The executor said: [hidden] (Its report is withheld" in agent.told[-1]["prompt"]


@pytest.mark.parametrize("path", ["notes/Mine.md", "notes/Mine.txt", "ignored/Mine.md", "docs/vendor/Mine.md"])
def test_an_untracked_note_counts_anywhere_in_the_checkout_until_it_is_back(memory, agent, project, path):
    write(project, ".gitignore", "ignored/\n")
    agent.will(printing(OFFER))
    memory.runs.start("otter")
    write(project, path, PRIVATE)
    assert log_for_an_agent() == ["[hidden]"]
    write(project, path, OFFER)
    assert OFFER in log_for_an_agent()


def test_a_note_that_the_run_deletes_still_counts(memory, agent, project):
    file = write(project, "notes/Mine.md", PRIVATE)
    agent.will(f"import os; os.remove({str(file)!r}); {printing(OFFER)}")
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_note_that_only_a_worktree_has_counts_everywhere(memory, agent, project, tmp_path, is_removed):
    git(project, "worktree", "add", tmp_path / "lane")
    file = tmp_path / "lane" / "Mine.md"
    agent.will(f"open({str(file)!r}, 'w').write({PRIVATE!r}); {printing(OFFER)}")
    Continuum.open(tmp_path / "lane").runs.start("otter")
    if is_removed:
        git(project, "worktree", "remove", "--force", tmp_path / "lane")
    assert log_for_an_agent() == ["[hidden]"]
    if not is_removed:
        file.write_text(OFFER)
        assert OFFER in log_for_an_agent()


@pytest.mark.parametrize(
    ("folder", "is_tracked", "counts"),
    [("node_modules", False, False), ("dist", False, False), ("vendor", True, False), ("docs/coverage", True, True)],
)
def test_excluded_dependencies_and_builds_are_nobodys_notes(memory, agent, project, folder, is_tracked, counts):
    write(project, ".continuumignore", f"{folder}/\n")
    write(project, "go.mod", "module shop\n")
    write(project, f"{folder}/pad/Usage.md", OFFER)
    if is_tracked:
        git(project, "add", "-A")
    agent.will(printing(f"{folder}/pad/Usage.md\n{OFFER}"))
    memory.runs.start("otter")
    assert (log_for_an_agent() == ["[hidden]"]) == counts


def test_what_a_visible_document_says_too_gives_nothing_away(memory, agent, project):
    shared = "All notable changes to this project will be documented in this file."
    write(project, "Okapi.md", f"{PRIVATE}{shared}\n")
    write(project, "Okapi copy.md", OFFER)
    write(project, "CHANGELOG.md", f"# Changes\n{shared}\n")
    git(project, "add", "-A")
    agent.will(printing(shared), printing(f"{shared}\n{OFFER}"))
    run = memory.runs.start("otter")
    memory.runs.start("otter")
    assert shared in log_for_an_agent(run.id)
    assert log_for_an_agent() == ["[hidden]"]


@pytest.mark.parametrize("line", ["- None", "N/A", "_TBD_", "- [ ] TODO", "- [x] yes", "- [ ]"])
def test_a_templates_placeholders_hide_nothing(memory, agent, vault, line):
    ending = f"## Notes\n{line}\n## Next steps\n{line}\n"
    write(vault, "Meeting.md", f"---\nprivate: true\n---\n# Meeting\n{ending}")
    agent.will(printing(ending))
    memory.runs.start("otter")
    assert line in log_for_an_agent()


def test_a_person_is_told_that_agents_get_no_output(memory, agent, plant):
    plant("tracked", "private")
    agent.will(printing("Done"), printing(OFFER))
    plain = memory.runs.start("otter")
    memory.runs.start("otter")
    assert not memory.runs.log(plain.id).hidden_from_agents
    assert "hidden from agents" in continuum("logs", "last").stderr


def test_the_names_of_hidden_files_are_masked(memory, agent, plant, project):
    plant("tracked", "excluded")
    write(project, "Plans/README.md", "Our plans")
    write(project, "README.md", "Hello")
    git(project, "add", "-A")
    agent.will(printing("Okapi.md README.md NoOkapi.md"))
    run = memory.runs.start("otter")
    assert log_for_an_agent()[0] == "hidden note.md README.md NoOkapi.md"
    memory.runs.start("heron")
    assert f"({run.id}): hidden note.md README.md" in agent.told[-1]["prompt"]
    assert memory.runs.log(run.id).lines[0] == "Okapi.md README.md NoOkapi.md"


TABLE = "name,salary\nDana Lemur,90000\nBob,80000\n"


@pytest.mark.parametrize("place", PLACES)
def test_a_run_that_prints_an_excluded_table_is_hidden_until_that_is_back(memory, agent, plant, place):
    folder = plant(place, "excluded").parent
    write(folder, "pay.dat", TABLE)
    agent.will(printing(TABLE))
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]
    (folder.parent / ".continuumignore").unlink()
    assert "Bob,80000" in log_for_an_agent()


@pytest.mark.parametrize(
    "printed",
    ["Bob,80000", "Plans/pay:3:Bob,80000", "-Bob,80000", "     3\tBob,80000", json.dumps({"output": "Bob,80000"})],
)
def test_one_line_of_it_is_enough_in_any_margin(memory, agent, project, printed):
    write(project, ".continuumignore", "Plans/\n")
    file = write(project, "Plans/pay", TABLE.replace("\n", "\r\n"))
    agent.will(f"import os; os.remove({str(file)!r}); {printing(printed)}")
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]


@pytest.mark.parametrize(
    ("printed", "is_hidden"),
    [
        ("{'name': 'Bob', 'salary': '80000'}", True),
        ("Dana Lemur     90000", True),
        ("The best paid is Dana Lemur, with a lot.", True),
        ("The bad row is `Dana Lemur,90000` here", True),
        ("Tests: passed", False),
        ("The name is fine, and the salary too.", False),
        ("?? pay.csv", False),
    ],
)
def test_its_values_count_in_any_layout_and_one_everyday_word_does_not(memory, agent, project, printed, is_hidden):
    write(project, ".continuumignore", "*.csv\n")
    write(project, "pay.csv", f"{TABLE}passed\n")
    agent.will(printing(printed))
    memory.runs.start("otter")
    assert (log_for_an_agent() == ["[hidden]"]) == is_hidden
    assert ("pay.csv, which is excluded" in continuum("logs", "last").stderr) == is_hidden


@pytest.mark.parametrize(
    ("command", "is_hidden"),
    [
        ("awk -F, '{s+=$2}END{print s}' Plans/pay", True),
        ("cd Plans && wc pay", True),
        ("wc Pl*/*", True),
        ("grep -rh Dana Plans", True),
        ("cd src && cat ../Plans/pay", True),
        ("git show HEAD:Plans/pay", True),
        ("bash -lc 'wc $PWD/Pl*/pay'", True),
        ("python -c \"print(open('Plans/pay').read())\"", True),
        ("cat .claude/Rules.md", False),
        ("git commit -m 'Drop Plans * now'", False),
        ("cat > a.js <<EOF\n * Plans\nEOF", False),
    ],
)
def test_a_run_whose_call_opens_an_excluded_file_may_retell_it(memory, agent, project, command, is_hidden):
    write(project, ".continuumignore", "Plans/\n")
    write(project, "Plans/pay", TABLE)
    write(project, ".claude/Rules.md", OFFER)
    agent.will(printing(json.dumps({"item": {"command": command}})))
    memory.runs.start("otter")
    assert (log_for_an_agent() == ["[hidden]"]) == is_hidden


@pytest.mark.parametrize(
    "call",
    [
        {"tool_input": {"file_path": "Plans/pay.json"}},
        {"tool_input": {"pattern": "Dana", "path": "Plans"}},
        {"tool_input": {"command": "grep -rn Dana ."}, "tool_response": {"stdout": "./Plans/pay.json:2:Dana"}},
        {"tool_input": {"command": "git diff"}, "tool_response": {"stdout": "--- a/Plans/pay.json\n-Dana"}},
        {"tool_input": {"command": "cat .private/Pay.md"}},
    ],
)
def test_an_answer_after_a_call_that_opened_one_is_in_no_briefing_or_search(memory, project, call):
    write(project, ".continuumignore", "Plans/\n")
    write(project, "Plans/pay.json", TABLE)
    write(project, ".private/Pay.md", TABLE)
    events = {
        "prompt": {"prompt": "Who earns most?"},
        "post-tool": {"tool_name": "Read", **call},
        "stop": {"last_assistant_message": "The quokka does, by ten thousand."},
        "session-end": {},
    }
    for name, event in events.items():
        continuum("hook", name, "--host", "claude", input=json.dumps({"session_id": "s", "cwd": str(project), **event}))
    as_agent = Continuum.open(agent="codex")
    assert as_agent.recall("quokka") == []
    assert "quokka" not in as_agent.summary("deep").text
    write(project, ".continuumignore", "!/.private/\n")
    assert len(as_agent.recall("quokka")) == 1


@pytest.mark.parametrize(("folder", "counts"), [(".private", True), ("vendor", True), (".claude", False)])
def test_a_note_counts_in_a_folder_that_no_tool_has_made(memory, agent, project, folder, counts):
    write(project, ".gitignore", f"{folder}/\n")
    write(project, ".continuumignore", "vendor/\n")
    file = write(project, f"{folder}/Mine.md", OFFER)
    agent.will(f"import os; os.remove({str(file)!r}); {printing(OFFER)}")
    memory.runs.start("otter")
    assert (log_for_an_agent() == ["[hidden]"]) == counts


@pytest.mark.parametrize(("rule", "is_hidden"), [(".pay", True), ("Plans/", False)])
def test_a_dot_file_counts_if_a_rule_names_it(memory, agent, project, rule, is_hidden):
    write(project, ".continuumignore", f"{rule}\n")
    write(project, ".pay", TABLE)
    agent.will(printing(TABLE))
    memory.runs.start("otter")
    assert (log_for_an_agent() == ["[hidden]"]) == is_hidden


def test_excluded_code_does_not_hide_the_lines_that_visible_code_has_too(memory, agent, project):
    write(project, ".continuumignore", "lab/\n")
    write(project, "lab/try.py", "import pathlib\nlemur = 4821\n")
    write(project, "app.py", "import pathlib\n")
    git(project, "add", "-A")
    git(project, "commit", "-m", "Code")
    agent.will(printing("import pathlib"))
    memory.runs.start("otter")
    assert "import pathlib" in log_for_an_agent()


def test_a_note_among_very_many_ignored_files_counts(memory, agent, project):
    write(project, ".gitignore", "ignored/\n")
    for number in range(1001):
        write(project, f"ignored/{number}.bin", "")
    write(project, "ignored/Mine.md", PRIVATE)
    agent.will(printing(OFFER))
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]


def test_too_much_excluded_text_keeps_all_output_from_agents_and_says_so(memory, agent, project):
    write(project, ".continuumignore", "data/\n")
    with write(project, "data/all.dat", TABLE * 1000).open("ab") as stream:
        stream.truncate(limits.EXCLUDED_TEXT_BYTES + 1)
    agent.will(printing("Done"))
    assert "over 200 MB of text" in continuum("run", "otter").stderr
    assert log_for_an_agent() == ["[hidden]"]


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("docs/Yakplans/", "docs/hidden note.md/"),
        ("I looked in Yakplans.", "I looked in hidden note.md."),
        ("scan.bin", "hidden note.md"),
        ('"Gr\\303\\274n plan.bin"', '"hidden note.md"'),
        ("Grün\\ plan.bin", "hidden note.md"),
        ("Gr\\u00fcn plan.bin", "hidden note.md"),
        ("Gr%C3%BCn%20plan.bin", "hidden note.md"),
        ("drwxr-xr-x 2 ada 10:00 yaks", "drwxr-xr-x 2 ada 10:00 hidden note.md"),
        ("the Yakplans folder", "the hidden note.md folder"),
        ("in Yakplans/yaks/scan.bin", "in hidden note.md/hidden note.md"),
        ("GET /api/yaks: 12/12, total 12", "GET /api/yaks: 12/12, total 12"),
        ("data/", "data/"),
        ("Yakplans are for yaks, and response.yaks", "Yakplans are for yaks, and response.yaks"),
        ("test_scan.bin old.scan.bin scan.bin.example", "test_scan.bin old.scan.bin scan.bin.example"),
    ],
)
def test_the_names_of_excluded_folders_and_other_files_are_masked(memory, agent, project, printed, shown):
    write(project, ".continuumignore", "docs/Yakplans/\n")
    write(project, "app.py", "data = 1\n")
    for name in ("yaks/scan.bin", "12/a.bin", "data/Grün plan.bin"):
        write(project, f"docs/Yakplans/{name}", "\0")
    git(project, "add", "-A")
    git(project, "commit", "-m", "Plans")
    agent.will(printing(printed))
    memory.runs.start("otter")
    assert log_for_an_agent()[0] == shown


def test_a_deleted_file_counts_until_its_rule_goes_too(memory, agent, project):
    rules = write(project, ".continuumignore", "Plans/\n")
    file = write(project, "Plans/pay", TABLE)
    agent.will(printing(TABLE))
    memory.runs.start("otter")
    file.unlink()
    assert log_for_an_agent() == ["[hidden]"]
    rules.unlink()
    assert "Bob,80000" in log_for_an_agent()


@pytest.mark.parametrize(("path", "rule"), [(".chat.history.md", ""), (".rules/Mine.md", "!/.rules/")])
def test_a_dot_file_is_a_tools_and_so_is_a_dot_folder_that_is_let_in(memory, agent, project, path, rule):
    write(project, ".continuumignore", f"{rule}\n")
    write(project, path, OFFER)
    agent.will(printing(OFFER))
    memory.runs.start("otter")
    assert OFFER in log_for_an_agent()


@pytest.mark.parametrize(
    "saved", [json.dumps(["Jürgen Wombat"]), "Ju\u0308rgen Wombat", "Jürgen\xa0Wombat", "\x1b[31mJürgen Wombat\x1b[0m"]
)
def test_a_value_counts_however_its_letters_are_saved(memory, agent, project, saved):
    write(project, ".continuumignore", "*.json\n")
    write(project, "pay.json", saved)
    agent.will(printing("Jürgen Wombat"))
    memory.runs.start("otter")
    assert log_for_an_agent() == ["[hidden]"]
