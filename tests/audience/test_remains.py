"""An accident that takes a note's mark or its sources does not bring it into view."""

import pytest

from tests.audience.test_table import in_header
from tests.audience.ways_out import as_agent
from tests.support import continuum, remove_tree, write
from tests.sync.team import Team

STAYS_HIDDEN = "so it stays as hidden as it was"
HEADER = "---\nprivate: true\ntags:\n  - pay\n\n# A comment\nCost (EUR): 12\nstatus: draft\n---\n"
PRIVATE = HEADER + "Ask the walrus for a raise.\n"
hide = in_header("private: true")


def without_lines_to_mark(text):
    return text.partition("private: true\n")[2]


ACCIDENTS = {
    "emptied": lambda text: "",
    "blank": lambda text: "\ufeff\r\n",
    "cut off in its header": lambda text: text.partition("private")[0],
    "without its first lines": without_lines_to_mark,
    "cut within a line": lambda text: text.partition("private: t")[2],
    "cut within its header's last line": lambda text: text.partition("status: dr")[2],
    "without its first lines, and edited": lambda text: without_lines_to_mark(text) + "In March.\n",
    "with only the closing rule": lambda text: text[text.index("\n---") + 1 :],
}


def damage(file, accident):
    file.write_text(ACCIDENTS[accident](file.read_text()))


def told(memory):
    return f"{memory.recall('walrus')} {memory.recall('salary')} {memory.show('Plan.md').body}"


@pytest.fixture
def salary(memory, vault):
    write(vault, "Plan.md", "See [[Salary]]")
    file = write(vault, "Salary.md", PRIVATE)
    assert memory.recall("walrus") == []
    return file


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_private_note_stays_hidden_and_only_a_person_is_told(memory, salary, home, accident):
    damage(salary, accident)
    for _ in ("updated", "rebuilt"):
        assert told(memory) == "[] [] See [[hidden note]]"
        assert "Salary" not in as_agent("status")
        remove_tree(home / "cache")
    assert f"Salary.md: it is empty or its header is not whole, {STAYS_HIDDEN}" in continuum("status").stdout


@pytest.mark.parametrize("is_seen_between", [False, True])
def test_it_stays_hidden_through_a_rename_and_an_edit(memory, salary, vault, is_seen_between):
    damage(salary, "without its first lines")
    if is_seen_between:
        memory.recall("walrus")
    moved = salary.rename(vault / "Pay.md")
    assert memory.recall("walrus") == []
    moved.write_text(moved.read_text() + "In March.\n")
    assert memory.recall("walrus") == []


@pytest.mark.parametrize(
    "text",
    [
        "The walrus.\n",
        "---\n---\nThe walrus.\n",
        "---\nprivate: false\n---\nThe walrus.\n",
        "The walrus\n---\nA heading of the older kind.\n",
        "# Pay\n- The walrus\n---\n",
        "Date: today\nWho: the walrus\n---\nMinutes.\n",
    ],
)
@pytest.mark.parametrize("was_emptied", [False, True])
def test_taking_out_the_mark_shows_it(memory, salary, text, was_emptied):
    if was_emptied:
        damage(salary, "emptied")
        memory.recall("walrus")
    salary.write_text(text)
    assert [hit.path for hit in memory.recall("walrus")] == ["Salary.md"]
    assert STAYS_HIDDEN not in continuum("status").stdout


@pytest.mark.parametrize("text", ["", "---\nThe walrus.\n", "status: draft\n---\nAnother walrus.\n"])
def test_a_new_note_in_the_place_of_one_that_has_gone_is_an_ordinary_one(memory, salary, text):
    salary.unlink()
    memory.recall("walrus")
    salary.write_text(text)
    assert memory.show("Plan.md").body == "See [[Salary]]"


@pytest.mark.parametrize("text", ["", "status: draft\n---\nThe walrus.\n"])
def test_such_a_note_that_was_never_whole_is_hidden_only_while_it_is_excluded(memory, vault, text):
    write(vault, "Plan.md", "See [[Salary]]")
    write(vault, "Salary.md", text)
    assert memory.show("Plan.md").body == "See [[Salary]]"
    rules = write(vault, ".continuumignore", "Salary.md\n")
    assert memory.show("Plan.md").body == "See [[hidden note]]"
    rules.unlink()
    assert memory.show("Plan.md").body == "See [[Salary]]"


def test_a_read_of_the_environment_folder_alone_forgets_nothing_of_a_note_outside(memory, salary, home):
    ledger = (home / "state/hidden.json").read_bytes()
    remove_tree(home / "cache")
    memory.tasks.list()
    assert (home / "state/hidden.json").read_bytes() == ledger


def test_a_person_can_restore_it_and_it_is_private_again(memory):
    note = memory.remember("The walrus gets a raise.", key="pay")
    memory.remember("The walrus gets a bonus.", key="pay")
    (file,) = note.file.parent.glob(f"*{note.id}*")
    hide(file)
    memory.recall("walrus")
    damage(file, "emptied")
    assert "Error" in as_agent("restore", note.id, "1")
    continuum("restore", note.id, "1")
    assert "gets a raise" in file.read_text()
    assert memory.recall("walrus") == []


def test_an_alias_that_a_private_note_has_given_up_stays_masked(memory, vault):
    write(vault, "Plan.md", "See [[Raise]]")
    for alias in ("Raise", "Bonus"):
        write(vault, "Salary.md", f"---\nprivate: true\naliases: [{alias}]\n---\n")
        assert memory.show("Plan.md").body == "See [[hidden note]]"


@pytest.mark.parametrize("accident", ["emptied", "without its first lines"])
@pytest.mark.parametrize(("hidden", "damaged"), [("task", "task"), ("task", "claim"), ("claim", "claim")])
def test_nothing_of_a_hidden_task_or_claim_is_told_or_sent_and_its_paths_are_held(tmp_path, hidden, damaged, accident):
    team = Team(tmp_path)
    ada = team.add("ada")
    if hidden == "task":
        task = ada.memory.tasks.create("Sack the walrus")
        files = {"task": task.file, "claim": ada.memory.tasks.claim(task.id, ["src"]).file}
    else:
        files = {"claim": ada.memory.claims.add(["src"], "Sack the walrus").file}
    hide(files[hidden])
    ada.run("claim", "check", "src", "--agent", "bob", status=3)
    text = files[damaged].read_text()
    files[damaged].write_text("" if accident == "emptied" else text[text.index("\nstatus:") + 1 :].replace("priv", ""))
    refusal = ada.run("claim", "check", "src", "--agent", "bob", status=3)
    assert "held by a hidden claim" in refusal.stderr
    assert "walrus" not in refusal.stderr + refusal.stdout
    ada.sync()
    assert b"walrus" not in team.history()


def test_an_emptied_personal_note_is_not_sent(tmp_path):
    team = Team(tmp_path)
    ada = team.add("ada")
    file = ada.write("Walrus.md", "---\nscope: personal\n---\nMine.\n")
    ada.sync()
    damage(file, "emptied")
    ada.sync()
    assert "Walrus.md" not in team.shared()
