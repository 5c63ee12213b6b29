"""After an edit by hand, a view gives the commands' answer, or its row says why it cannot."""

import os
import random
import shutil
import time
from datetime import datetime, timedelta

import pytest
import yaml

from tests.support import ROOT, paths, write
from tests.sync.team import Team
from tests.views.bases import ObsidianVault
from tests.views.desk import Desk
from vaultkeeper import Continuum
from vaultkeeper.vault.dates import moment
from vaultkeeper.vault.template import is_view, template_files

SEEDS = range(2)
BROKEN = "title: a: b"
DATES_IN_PATHS = [
    "%Y-%m-%d",
    "%Y-%m-%d Standup",
    "Standup %Y-%m-%d",
    "Standup %Y-%m-%d (K-2021ab%d)",
    "%Y_%m_%d",
    "Call %Y.%m.%d",
    "%Y %m %d",
    "%Y-%b-%d",
    "%Y年%m月%d日",
    "%Y-%m-%d %H%M",
    "%Y-%m-%dT%H-%M-%S",
    "%Y%m%d",
    "%Y%m%d%H%M Idea",
    "Idea %Y%m%d_%H%M%S",
    "%B %d, %Y",
    "Notes of %A, %d %B %Y",
    "%d_%b_%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m_%d_%Y",
    "%Y/%m/%d",
    "%Y/%m-%B/%d %A",
    "%Y/%B/%d",
    "%Y-%m/%d",
    "%Y-%m-%d Trip/Packing",
    "%Y%m%d/Deep/Packing",
    "2001-01-01/%Y-%m-%d/Inner",
    "2001-01-01/Own %Y-%m-%d",
    "%G-W%V",
    "Review %G KW%V",
    "%G/Week %V",
    "%Y-W53",
    "%Y-Q1",
    "Goals %Y Q3",
    "%Y/Q4",
    "%Y-%m",
    "Budget %Y-%m",
    "%Y-%B",
    "%Y/%m",
    "%Y/%B",
    "%B %Y",
    "%Y",
    "Plans %Y",
    "INV-%Y-%m",
    "PyCharm %Y.1.2",
    "Release v%Y.%m.%d",
    "Build %Y%m%d",
    "%B %d, %Y 10.30",
    "%Y-02-30",
    "Port 8080 on %m-%d",
]
DATE_LINES = [
    "created: soon",
    "created: March 2019",
    "created: 03/04/2019",
    'created: "2019-02-29"',
    "created: 2016-02-29",
    'created: "[[2019-03-09]]"',
    "created: 2019-03-09 14:05",
    "created: 9 de marzo de 2019",
    "created: 9 May 2019, 12:30:15 am",
    "created: 2019-03-09T14:05:00+0100",
    "Date: 2018-07-01",
    "date created: Thursday, March 9th 2017, 2:05:00 pm",
]


@pytest.fixture
def desk(memory):
    return Desk(memory)


def add_lines(file, *lines):
    file.write_text(file.read_text().replace("---\n", "\n".join(["---", *lines, ""]), 1))


def live_memories(desk):
    return {note.path for note in desk.memory.list(type="knowledge", limit=1000) if note.live}


def is_in_a_circle(path, successors):
    chain = [successors.get(path)]
    for _ in successors:
        chain.append(successors.get(chain[-1]))
    return path in chain


def some_link(chance, note):
    """Return one of the ways in which people name a record in a property."""
    name = note.file.stem
    usual = [f'"[[{name}]]"'] * 4
    followed = [f"[[{name}]]", f'"[[{name.lower()}|it]]"', f'"[[{name}#Top]]"', f'["[[{note.path}]]"]']
    others = [name, note.id, f'"[[{note.id}]]"', note.title, f'"[[{note.title}]]"', f'"[[Earlier ({note.id})]]"']
    return chance.choice([*usual, *followed, *others])


def some_records(desk, chance, type_, folder, statuses):
    """Write records with and without an id, in and out of their folder."""
    for number in range(30):
        name = chance.choice([f"{type_} {number}", f"{type_} {number} ({folder[0]}-{number:08})"])
        status = f"{chance.choice(['status', 'Status'])}: {chance.choice(statuses)}"
        desk.write(f"{chance.choice([folder, folder, 'Archive'])}/{name}.md", f"type: {type_}", status)
    return sorted(desk.memory.list(type=type_, limit=1000), key=lambda note: note.path)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_date_is_the_commands_wherever_it_stands(desk, seed):
    chance = random.Random(seed)
    for number, form in enumerate(DATES_IN_PATHS):
        when = datetime(2005, 1, 1) + timedelta(seconds=chance.randrange(600_000_000))
        desk.write(f"Knowledge/Plain/{when.strftime(form)}.md", "category: fact")
        lines = {line.partition(":")[0]: line for line in chance.sample(DATE_LINES, 2)}
        desk.write(f"Knowledge/With {number}/{when.strftime(form)}.md", *lines.values())
    notes = desk.memory.list(type="knowledge", limit=1000)
    expected = {note.path: int(moment(note.created, note.file.stat().st_mtime)) for note in notes}
    shown = desk.column("Knowledge", "Recent", "Date")
    assert {path: str(shown[path]) for path in expected if int(shown[path].timestamp()) != expected[path]} == {}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_claim_has_the_commands_status_or_says_that_it_is_unknown(desk, seed):
    chance = random.Random(seed)
    for task in some_records(desk, chance, "task", "Tasks", ["doing", "Done", "canceled", ""]):
        expiry = chance.choice(["", "", "2020-03-09", "1 May 2999"])
        name = chance.choice([task.title, f"For {task.title}"])
        desk.write(f"Claims/{name}.md", f"task: {some_link(chance, task)}", f"expires: {expiry}")
        if chance.random() < 0.1:
            add_lines(task.file, BROKEN)
        if chance.random() < 0.2:
            write(desk.root, task.file.name, "---\nstatus: done\n---\nA namesake of the user's")
    holding = set(paths(desk.memory.claims.list()))
    active = desk.rows("Claims", "Active")
    unknown = {path for path, row in active.items() if row["formula.Status"] == "unknown"}
    assert active.keys() - unknown == holding - unknown
    assert holding <= active.keys()
    assert all(active[path]["formula.Check"] for path in unknown)
    assert {path for path in desk.rows("Projects", "Current state") if "/Claims/" in path} == active.keys()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_memory_is_live_as_in_the_commands_or_its_successor_names_it(desk, seed):
    chance = random.Random(seed)
    memories = some_records(desk, chance, "knowledge", "Knowledge", ["", "", "", "", "Retracted", "reinstated"])
    successors = {}
    for new, old in zip(chance.sample(memories, 20), chance.sample(memories, 20), strict=True):
        successors[old.path] = new.path
        add_lines(new.file, f"{chance.choice(['supersedes', 'Supersedes'])}: {some_link(chance, old)}")
        add_lines(old.file, chance.choice(["superseded_by:", "Superseded by: Another", "a: b", "a: b", "a: b"]))
        if chance.random() < 0.1:
            add_lines(new.file, "private: true")
    live = live_memories(desk)
    recent = desk.rows("Knowledge", "Recent")
    retired = desk.rows("Knowledge", "Retired")
    assert live <= recent.keys() | retired.keys()
    for path in live & retired.keys():
        assert is_in_a_circle(path, successors)
        assert "circle" in retired[path]["formula.Check"]
    for path in recent.keys() - live - retired.keys():
        assert "Replaces" in recent[successors[path]]["formula.Check"]


@pytest.mark.parametrize(("base", "view"), [("Claims", "Active"), ("Projects", "Current state")])
def test_a_claim_whose_task_is_only_an_id_is_not_called_active(desk, base, view):
    task = desk.memory.tasks.create("Rotate the key", status="completed")
    path = desk.write("Claims/Mine.md", f"task: {task.id}")
    row = desk.rows(base, view)[path]
    assert row["formula.Status"] == "unknown"
    assert row["formula.Check"].startswith(f"Obsidian cannot find the task {task.id}.")


def test_a_memory_that_supersedes_an_id_comes_first_and_names_it(desk):
    old = desk.memory.remember("The port is 6543")
    new = desk.write("Knowledge/New.md", f"supersedes: {old.id}", "created: 2020-03-09")
    checks = desk.column("Knowledge", "Recent", "Check")
    assert list(checks) == [new, old.path]
    assert checks[new].startswith(f"Replaces {old.id}.")
    other = desk.memory.remember("The otter swims")
    assert desk.rows("Knowledge", "Recent").keys() == {new, other.path}


def test_memories_in_a_circle_stay_unless_one_was_brought_back(desk):
    for name, other in ("AB", "BC", "CA", "DE"):
        desk.write(f"Knowledge/{name}.md", f'supersedes: "[[{other}]]"')
    desk.write("Knowledge/E.md", 'supersedes: "[[D]]"', "status: reinstated")
    assert desk.rows("Knowledge", "Recent").keys() == live_memories(desk)


def test_a_memory_that_only_a_link_retires_names_its_successor(desk):
    old = desk.write("Knowledge/Old.md", "category: fact")
    desk.write("Archive/New.md", 'type: "[[Knowledge]]"', 'supersedes: "[[Old]]"')
    assert desk.column("Knowledge", "Retired", "Check")[old].startswith("Superseded by New")


def test_only_a_memory_that_agents_see_supersedes_another(desk):
    old = desk.write("Knowledge/Old.md", "category: fact")
    desk.write("Knowledge/Secret.md", 'supersedes: "[[Old]]"', "private: true")
    for path in ("Templates/New.md", "Plain.md", "Tasks/New.md", "Knowledge/New (conflicted copy).md"):
        desk.write(path, 'supersedes: "[[Old]]"')
    assert live_memories(desk) == {old}
    assert list(desk.rows("Knowledge", "Recent")) == [old]


def test_what_commands_write_needs_no_check(desk):
    memory = desk.memory
    first = memory.remember("The port is 6543")
    second = memory.remember("The port is 7000", supersedes=first.id)
    memory.remember("The port is 8000", supersedes=second.id)
    memory.forget(second.id, "Wrong", purge=True)
    memory.tasks.claim(memory.tasks.create("Rotate the key").id, paths=["src"])
    memory.checklist.add("Brief the team")
    for base, view in (("Knowledge", "Recent"), ("Claims", "Active"), ("Tasks", "All"), ("Projects", "Current state")):
        assert set(desk.column(base, view, "Check").values()) == {""}, base


@pytest.mark.parametrize("slip", [BROKEN, "type: task"])
def test_a_record_whose_header_does_not_parse_has_no_status_but_unknown(desk, slip):
    task = desk.memory.tasks.create("Rotate the key", status="completed")
    add_lines(task.file, slip)
    task.file.rename(desk.folder / task.file.name)
    (row,) = desk.rows("Tasks", "By status").values()
    assert row["formula.Status"] == "unknown"
    assert "continuum status" in row["formula.Check"]


@pytest.mark.parametrize(
    ("base", "view"),
    [("Tasks", "By status"), ("Claims", "Active"), ("Knowledge", "Recent"), ("Journal", "Journal")],
)
def test_a_note_made_by_hand_says_that_no_property_was_read(desk, base, view):
    path = desk.write(f"{base}/Mine.md", "status: done", BROKEN)
    assert "does not parse" in desk.column(base, view, "Check")[path]


def test_the_journal_says_that_an_entry_is_retracted(desk):
    path = desk.write("Journal/Wrong.md", "Status: Retracted")
    assert desk.column("Journal", "Journal", "Status") == {path: "retracted"}


def test_what_the_commands_take_for_no_claim_is_left_out(desk):
    desk.write("Claims/Scoped.md", "scope: private")
    desk.write("Claims/Listed.md", "private: [false, true]")
    desk.write("Tasks/Hidden.md", "scope: Private")
    desk.write("Claims/For it.md", 'task: "[[Hidden]]"')
    desk.write("Knowledge/Misnamed (K-k3f9x2ab).md", "type: claim")
    assert desk.memory.claims.list() == []
    assert desk.rows("Claims", "Active") == {}


def test_the_records_of_the_last_release_are_shown_as_the_commands_read_them(project, tmp_path):
    vault = shutil.copytree(ROOT / "tests/formats/1/Notes", tmp_path / "Earlier")
    memory = Continuum.open(project)
    memory.init(vault=vault)
    desk = Desk(memory)
    assert desk.column("Tasks", "All", "Status") == {task.path: task.status for task in memory.tasks.list()}
    assert desk.column("Claims", "Active", "Status") == {claim.path: "active" for claim in memory.claims.list()}
    assert desk.column("Knowledge", "Recent", "Check") == dict.fromkeys(live_memories(desk), "")


def test_a_conflict_says_that_an_edit_may_have_settled_it_until_a_sync_removes_it(tmp_path):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    ada.write("Knowledge/Port.md", "The port is 1.\n")
    team.settle()
    ada.write("Knowledge/Port.md", "The port is 2.\n")
    bob.write("Knowledge/Port.md", "The port is 3.\n")
    ada.sync()
    bob.sync()

    def checks():
        return [row["formula.Check"] for row in ObsidianVault(bob.folder).rows("Views/Conflicts.base", "Open").values()]

    assert checks()[0].startswith("Open until the contested lines")
    for file in bob.folder.glob("Conflicts/*"):
        os.utime(file, (time.time() - 60,) * 2)
    bob.write("Knowledge/Port.md", "The port is 4.\n")
    assert bob.memory.sync.conflicts() == []
    assert checks()[0].startswith("Its note was edited since")
    bob.sync()
    assert checks() == []


def test_an_excluded_note_shows_to_its_owner_alone(tmp_path):
    team = Team(tmp_path)
    ada = team.add("ada")
    ada.write(".continuumignore", "Knowledge/Mine/\n")
    ada.write("Knowledge/Mine/Salary.md", "Ask for a raise.\n")
    ada.sync()
    assert list(Desk(ada.memory).rows("Knowledge", "Recent")) == ["Knowledge/Mine/Salary.md"]
    assert "Salary" not in ada.run("recall", "raise").stdout + ada.run("summary").stdout
    assert b"Salary" not in team.history()


def test_the_views_read_dates_and_statuses_by_the_same_formulas():
    views = [yaml.load(content, yaml.CSafeLoader) for path, content in template_files().items() if is_view(path)]
    for name in ("dates_in_path", "with_month_numbers", "with_year_first", "days", "clocks", "stated_status"):
        assert len({view["formulas"][name] for view in views if name in view["formulas"]}) == 1, name
