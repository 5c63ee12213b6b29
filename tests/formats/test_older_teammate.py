"""Ada has this version and Olga the real 0.2.0. They share an environment, and neither loses anything."""

from pathlib import Path

import pytest

from tests.sync.team import Machine, Team
from vaultkeeper.vault.note import RECORD_KINDS
from vaultkeeper.vault.template import template_files

pytestmark = pytest.mark.faults
VIEW = "Views/Tasks.base"


class OlderMachine(Machine):
    folder = None

    def __init__(self, root, name, older):
        self._older = older
        super().__init__(root, name)
        del self.memory
        self.environ |= {"LOGNAME": name, "CONTINUUM_AGENT": "codex"}

    def data(self, *arguments, **options):
        return self._older.data(*arguments, cwd=self.project, env=self.environ, **options)

    def sync(self):
        return self.data("sync")


@pytest.fixture
def team(older, tmp_path):
    """Olga started the environment, and Ada has joined it."""
    team, olga = Team(tmp_path), OlderMachine(tmp_path, "olga", older)
    olga.folder = Path(olga.data("sync", "init", team.remote)["folder"])
    olga.sync()
    team.machines.append(olga)
    team.add("ada")
    return team


@pytest.fixture
def olga(team):
    return team.machines[0]


@pytest.fixture
def ada(team):
    return team.machines[1]


@pytest.fixture(params=["0.2.0 merges", "this version merges"])
def cross(request, ada, olga):
    """A function that syncs what both have changed meanwhile. The second to sync has to merge."""
    first, second = (ada, olga) if request.param == "0.2.0 merges" else (olga, ada)

    def cross():
        for machine in (first, second, first, second):
            machine.sync()

    return cross


def share(*machines):
    for machine in machines:
        machine.sync()


def text_of(machine, note):
    (text,) = (data.decode() for path, data in machine.files().items() if f"({note.id})" in path)
    return text


def write_every_kind(machine, name):
    """Both versions have these commands."""
    machine.write(f"Teams/{name}.md", "- look: otter\n")
    machine.write(f"{name}.md", f"![[{name}.png]]\n")
    machine.write(f"{name}.png", b"\x89PNG\0")
    for command in (
        f"remember {name}-counts-otters --key {name}",
        f"memory append user {name}-was-here",
        "memory consolidate",
        f"task create {name}-task",
        f"task claim {name}-task codex {name}",
        f"checklist add {name}-item",
        f"handoff --task {name}-work --next-step More",
        f"message post {name}-greets --to all",
        f"instruct --planner me --executor codex --scope etc --goal {name}-goal",
    ):
        machine.data(*command.split())


def test_every_kind_of_record_goes_both_ways(ada, olga):
    write_every_kind(ada, "ada")
    write_every_kind(olga, "olga")
    written = {path: data for each in (ada, olga) for path, data in each.files().items() if "(" in path}
    share(ada, olga, ada)
    assert ada.files() == olga.files()
    assert ada.files().items() >= written.items()
    assert olga.holding("PNG") == ["ada.png", "olga.png"]
    listed = [{(note["id"], note["type"], note["status"]) for note in each.data("list")} for each in (ada, olga)]
    assert listed[0] <= listed[1]
    assert {kind for _, kind, _ in listed[0]} >= set(RECORD_KINDS) - {"conflict"}
    assert {item["text"] for item in olga.data("checklist", "show")["items"]} == {"ada-item", "olga-item"}
    olga.data("claim", "check", "ada", status=3)
    ada.run("claim", "check", "olga", status=3)
    assert olga.data("status")["problems"] == ada.data("status")["problems"] == []


def test_0_2_0_joins_an_environment_that_this_version_made(older, tmp_path):
    team = Team(tmp_path)
    ada, olga = team.add("ada"), OlderMachine(tmp_path, "olga", older)
    note = ada.memory.remember("The otter sleeps at noon", cues=["nap"])
    ada.memory.forget(note.id, "A mistake")
    ada.memory.memory.reinstate(note.id)
    ada.sync()
    olga.folder = Path(olga.data("env", "clone", team.remote)["folder"])
    olga.data("env", "bind", "--env", "billing", "--as", "billing")
    assert olga.sync()["sent"] == []
    assert olga.files() == ada.files()
    assert olga.data("recall", "otter sleeps")[0]["id"] == note.id


def test_new_properties_survive_its_edits_and_merges(ada, olga, cross):
    memory = ada.memory
    first = memory.remember("Releases go out on Monday", cues=["deploy"])
    notes = [
        memory.remember("Releases go out on Tuesday", supersedes=first.id, cues=["ship"]),
        memory.remember("Staging listens on 5432", key="port", cues=["database"]),
        memory.tasks.create("Feed the otter", assignee="ada's claude"),
        memory.claims.add(["pond"], "Clean the pond"),
        memory.messages.post("Mind the heron", to="olga's codex"),
    ]
    before = [text_of(ada, note).splitlines() for note in notes]
    for name in ("cues", "inherited_cues", "auto_title", "sentences", "assignee_user", "to_user", "workspace"):
        assert any(line.startswith(f"{name}:") for lines in before for line in lines), name
    share(ada, olga)
    for note in notes:
        olga.data("edit", note.id, "--set", "seen=olga")
        memory.set_properties(note.id, {"tags": ["pond"]})
    olga.data("pin", notes[0].id)
    olga.data("remember", "Staging listens on 6543", "--key", "port")
    olga.data("task", "steps", "add", notes[2].id, "Buy fish")
    cross()
    assert ada.files() == olga.files()
    for note, lines in zip(notes, before, strict=True):
        kept = {*lines, "seen: olga", "  - pond"} - {"Staging listens on 5432"}
        assert kept - set(text_of(ada, note).splitlines()) == set()
    assert "6543" in memory.recall("database")[0].snippet
    assert memory.sync.conflicts() == []


def test_edits_of_one_note_are_merged_or_kept_in_a_conflict_that_either_can_settle(ada, olga, cross):
    plan = "Launch on {}.\n\nOwner: {}\n\nBudget: {}\n"
    for name in ("A.md", "B.md"):
        ada.write(name, name + "\n\n" + plan.format("Monday", "nobody", "none"))
    share(ada, olga)
    for name in ("A.md", "B.md"):
        ada.write(name, name + "\n\n" + plan.format("Tuesday", "Ada", "none"))
        olga.write(name, name + "\n\n" + plan.format("Friday", "nobody", "ten"))
    cross()
    assert ada.files() == olga.files()
    lost = "Tuesday" if "Friday" in ada.read("A.md") else "Friday"
    one, other = ada.memory.sync.conflicts()
    ada.memory.sync.resolve(one.id, "other")
    olga.data("sync", "resolve", other.id, "--keep", "other")
    cross()
    for machine in (ada, olga):
        assert machine.holding(plan.format(lost, "Ada", "ten")) == ["A.md", "B.md"]
        assert machine.data("sync", "resolve") == []


def test_a_correction_outlasts_a_retraction_that_crossed_it(ada, olga, cross):
    ours, theirs = (ada.memory.remember(f"The {key} port is 5432", key=key) for key in ("staging", "test"))
    share(ada, olga)
    ada.memory.remember("The staging port is 6543", key="staging")
    olga.data("forget", ours.id, "--reason", "Outdated")
    ada.memory.forget(theirs.id, "Outdated")
    olga.data("remember", "The test port is 7000", "--key", "test")
    cross()
    assert ada.files() == olga.files()
    assert "6543" in text_of(olga, ours)
    assert "7000" in text_of(ada, theirs)
    assert ada.memory.show(theirs.id).live


def test_a_masked_link_never_reaches_it_and_outlasts_its_edit(team, ada, olga, cross):
    ada.write("Therapy.md", "private:: true\n")
    ada.write("Week.md", "On Monday, see [[Therapy]] first.\n\nTuesday is free.\n\nFriday is free.\n")
    share(ada, olga)
    olga.write("Week.md", olga.read("Week.md").replace("Tuesday is free", "Tuesday is taken"))
    ada.write("Week.md", ada.read("Week.md").replace("Friday is free", "Friday is taken"))
    cross()
    assert ada.read("Week.md") == "On Monday, see [[Therapy]] first.\n\nTuesday is taken.\n\nFriday is taken.\n"
    assert olga.read("Week.md") == ada.read("Week.md").replace("Therapy", "hidden note")
    assert b"Therapy" not in team.history()


def test_its_link_to_a_private_note_stays_though_mine_has_that_name(ada, olga):
    for machine in (ada, olga):
        machine.write("Diary.md", "---\nprivate: true\n---\n")
    olga.write("Week.md", "See [[Diary]].\n")
    share(olga, ada)
    ada.write("Week.md", ada.read("Week.md") + "\nAnd rest.\n")
    share(ada, olga)
    assert olga.read("Week.md") == "See [[Diary]].\n\nAnd rest.\n"


def holding_anywhere(machine, word):
    """Return the notes and previous versions that hold a word, in their text or their name."""
    files = machine.project.with_name("home").rglob("*.md")
    return [file for file in files if word in f"{file.name} {file.read_text()}".lower()]


def test_a_purge_by_either_erases_the_text_on_both(ada, olga, cross):
    ours = ada.memory.remember("The walrus is ill", cues=["tusk"])
    theirs = ada.memory.remember("The falcon is lame", cues=["talon"])
    ada.memory.remember("The bird is well again", supersedes=theirs.id)
    ada.memory.remember(f"I worry about [[{theirs.file.stem}]]", scope="personal")
    share(ada, olga)
    ada.memory.forget(ours.id, purge=True)
    olga.data("forget", theirs.id, "--purge")
    cross()
    share(ada, olga)
    for word in ("walrus", "tusk", "falcon"):
        assert holding_anywhere(ada, word) == holding_anywhere(olga, word) == [], word
    assert holding_anywhere(ada, "talon") == olga.holding("talon") == []


@pytest.mark.parametrize("purger", ["ada", "olga"])
def test_a_purge_holds_against_an_edit_that_crossed_it(ada, olga, cross, purger):
    note = ada.memory.remember("The walrus is ill")
    share(ada, olga)
    purging, editing = (ada, olga) if purger == "ada" else (olga, ada)
    purging.data("forget", note.id, "--purge")
    (path,) = editing.holding("walrus")
    editing.write(path, editing.read(path) + "\nThe vet comes on Monday.\n")
    cross()
    share(ada, olga)
    assert holding_anywhere(ada, "walrus") == []
    assert olga.holding("walrus") == []
    assert editing.holding("vet comes")


def test_its_edits_follow_a_move(ada, olga, cross):
    record = ada.memory.remember("The otter sleeps at noon")
    ada.write("Old.md", "The pond is deep.\n\nThe pond is cold.\n\nSee [the index](Index.md).\n")
    ada.write("Index.md", "See [[Old]].\n\nThat is all.\n")
    share(ada, olga)
    ada.memory.notes.move("Old", "Past/New")
    ada.memory.notes.move(record.id, "Past/Otter")
    olga.write("Old.md", olga.read("Old.md").replace("deep", "shallow"))
    olga.write("Index.md", olga.read("Index.md").replace("all", "not all"))
    olga.data("pin", record.id)
    cross()
    assert ada.files() == olga.files()
    assert olga.holding("The pond") == olga.holding("shallow") == ["Past/New.md"]
    assert olga.read("Index.md") == "See [[New]].\n\nThat is not all.\n"
    assert olga.holding("pinned: true") == ["Past/Otter.md"]
    assert ada.memory.sync.conflicts() == []


def test_renewed_views_reach_it_and_its_edit_of_one_is_kept(ada, olga, cross):
    """Where 0.2.0 merges, the edit is kept as a conflict."""
    edited = olga.write(VIEW, olga.read(VIEW) + "    limit: 5\n").read_bytes()
    cross()
    renewed = {path: data for path, data in template_files().items() if path.endswith(".base") and path != VIEW}
    assert ada.files() == olga.files()
    assert olga.files().items() >= renewed.items()
    for conflict in ada.memory.sync.conflicts():
        ada.memory.sync.resolve(conflict.id, "other")
    ada.memory.init()
    cross()
    assert olga.files()[VIEW] == edited


@pytest.mark.parametrize("taking", ["task next", "task claim Feed codex pond", "task update Feed --status in_progress"])
def test_a_task_for_my_codex_that_its_codex_takes_becomes_its_own(ada, olga, taking):
    task = ada.memory.tasks.create("Feed", assignee="codex")
    share(ada, olga)
    olga.data(*taking.split())
    ada.memory.tasks.update(task.id, priority=0)
    share(olga, ada, olga)
    assert "assignee_user: olga (for codex)" in text_of(olga, task)
    assert "@olga's codex" in ada.run("task", "list").stdout


def test_it_is_named_as_in_its_records_and_not_as_in_git(ada, olga):
    olga.environ["GIT_COMMITTER_NAME"] = "Olga Smith"
    olga.data("remember", "The otter sleeps at noon")
    task = ada.memory.tasks.create("Feed")
    share(ada, olga)
    olga.data("task", "next")
    share(olga, ada)
    assert ada.memory.tasks.get(task.id).assignee_user == "olga"


def test_a_task_that_it_only_edits_or_that_is_a_persons_or_was_assigned_anew_is_not_its_own(ada, olga):
    assignees = {"Edited": "codex", "Personal": "flo", "Reassigned": "codex"}
    tasks = [ada.memory.tasks.create(title, assignee=assignee) for title, assignee in assignees.items()]
    share(ada, olga)
    olga.data("task", "update", "Edited", "--priority", "0")
    for title in ("Personal", "Reassigned"):
        olga.data("task", "update", title, "--status", "in_progress")
    ada.memory.tasks.update("Reassigned", assignee="bob's codex")
    share(olga, ada)
    mine = tasks[0].assignee_user
    assert [ada.memory.tasks.get(task.id).assignee_user for task in tasks] == [mine, mine, "bob"]


@pytest.mark.parametrize(
    ("status", "steps", "is_its"),
    [
        ("open", ["task next", "task update Feed --status completed"], True),
        ("completed", ["task update Feed --status open", "task next"], True),
        ("open", ["task update Feed --status cancelled"], False),
        ("in_progress", ["task update Feed --status completed"], False),
    ],
)
def test_a_task_is_its_own_if_it_took_it_up_between_two_syncs(ada, olga, status, steps, is_its):
    task = ada.memory.tasks.create("Feed", assignee="codex", status=status)
    share(ada, olga)
    for step in steps:
        olga.data(*step.split())
    share(olga, ada)
    assert ("@olga's codex" in ada.run("task", "get", task.id).stdout) == is_its


def test_a_task_that_it_has_claimed_is_taken_back_by_an_edit_of_its_user_alone(ada, olga):
    task = ada.memory.tasks.create("Feed", assignee="codex")
    share(ada, olga)
    olga.data("task", "claim", "Feed", "codex", "pond")
    olga.data("task", "claim", "Feed", "codex", "river")
    share(olga, ada)
    task.file.write_text(task.file.read_text().replace("olga (for codex)", "bob"))
    share(ada, olga, ada)
    assert ada.memory.tasks.get(task.id).assignee_user == "bob"


def test_a_namesake_on_the_older_version_keeps_the_name_and_keeps_syncing(olga, ada):
    for machine, name in ((olga, "Olga"), (ada, "Ada")):
        machine.environ |= {"LOGNAME": "root", "CONTINUUM_AGENT": "codex", "GIT_COMMITTER_NAME": name}
        machine.environ["GIT_COMMITTER_EMAIL"] = f"{name}@example.com"
        machine.data("handoff", "--task", f"Work of {name}", "--next-step", "Go on")
    ada.data("sync")
    olga.sync()
    ada.data("sync")
    olga.sync()
    assert olga.files() == ada.files()
    assert [path.split(" (")[0] for path in olga.holding("user: root")] == ["Handoffs/Work of Olga"]


def test_a_hidden_blocker_outlasts_its_edit_of_the_other_blockers(ada, olga):
    ada.write("Tasks/Legal.md", "---\nprivate: true\n---\n")
    ada.write("Tasks/Pack.md", "Pack it.\n")
    ada.write("Tasks/Ship.md", '---\nblocked_by: "[[Legal]]"\n---\n')
    share(ada, olga)
    olga.data("task", "update", "Ship", "--blocked-by", "Pack")
    share(olga, ada, olga)
    assert "[[Legal]]" in ada.read("Tasks/Ship.md")
    assert "|a hidden task]]" in olga.read("Tasks/Ship.md")
    assert len(ada.memory.tasks.get("Ship").blockers) == 2


def test_links_to_hidden_notes_in_one_list_outlast_a_merge(ada, olga, cross):
    for name in ("Legal", "Audit", "Budget"):
        ada.write(f"Tasks/{name}.md", "---\nprivate: true\n---\n")
    ada.write("Tasks/Pack.md", "Pack it.\n")
    ada.write("Tasks/Ship.md", '---\nblocked_by: ["[[Legal]]", "[[Audit]]"]\n---\n')
    share(ada, olga)
    olga.data("task", "update", "Ship", "--blocked-by", "Pack")
    ada.write("Tasks/Ship.md", '---\nblocked_by: ["[[Legal]]", "[[Audit]]", "[[Budget]]"]\n---\n')
    cross()
    assert [name for name in ("Legal", "Audit", "Budget", "Pack") if f"[[{name}" not in ada.read("Tasks/Ship.md")] == []
    assert olga.read("Tasks/Ship.md").count("[[") == 4
