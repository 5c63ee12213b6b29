"""A blocker that one user has hidden holds up the task for teammates too."""

import pytest

from vaultkeeper.errors import Blocked

PRIVATE = "---\nprivate: true\nstatus: {}\n---\n"
SHIP = "Tasks/Ship.md"


def share(*machines):
    for machine in machines:
        machine.sync()


def block(ada, name="Legal signoff", link=None, folder="Tasks"):
    ada.write(SHIP, f'---\nblocked_by: "[[{link or name}]]"\n---\n')
    return ada.write(f"{folder}/{name}.md", PRIVATE.format("open"))


@pytest.mark.parametrize(
    ("name", "link"), [("Legal signoff", None), ("Legal (T-aaaaaaaa)", None), ("Legal (T-aaaaaaaa)", "T-aaaaaaaa")]
)
def test_it_blocks_until_its_owner_has_closed_it_and_synced(team, ada, bob, name, link):
    blocker = block(ada, name, link)
    share(ada, bob)
    assert bob.memory.tasks.next() is None
    with pytest.raises(Blocked, match="a hidden task"):
        bob.memory.tasks.complete("Ship")
    bob.memory.tasks.update("Ship", priority=0, blocked_by=[bob.memory.tasks.create("Pack", status="completed").id])
    share(bob, ada, bob)
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]
    assert f"[[{link or name}]]" in ada.read(SHIP)
    assert ada.sync().sent == []
    blocker.write_text(PRIVATE.format("done"))
    bob.memory.tasks.update("Ship", priority=1)
    share(bob, ada, bob)
    assert bob.memory.tasks.next().title == "Ship"
    assert f"[[{link or name}]]" in ada.read(SHIP)
    assert b"Legal" not in team.history()


def test_a_teammate_can_unblock_the_task(ada, bob):
    block(ada)
    share(ada, bob)
    assert bob.memory.tasks.update("Ship", unblock=["a hidden task"]).ready
    share(bob, ada)
    assert ada.memory.tasks.get("Ship").ready


def test_a_hidden_note_that_is_no_task_blocks_no_teammate(ada, bob):
    block(ada, folder="Knowledge")
    share(ada, bob)
    assert bob.memory.tasks.get("Ship").ready


def test_a_blocker_that_is_withdrawn_goes_on_blocking(ada, bob):
    blocker = ada.memory.tasks.create("Legal signoff")
    ada.memory.tasks.create("Ship", blocked_by=[blocker.id])
    share(ada, bob)
    ada.memory.set_properties(blocker.id, {"private": True})
    ada.sync(withdraw=True)
    share(ada, bob)
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]


@pytest.mark.parametrize("name", ["Legal signoff", "Legal (T-aaaaaaaa)"])
@pytest.mark.parametrize("is_owner_first", [True, False])
def test_closing_it_while_a_teammate_adds_a_blocker_loses_neither_change(ada, bob, is_owner_first, name):
    blocker = block(ada, name)
    share(ada, bob)
    blocker.write_text(PRIVATE.format("done"))
    pack = bob.memory.tasks.create("Pack")
    bob.memory.tasks.update("Ship", blocked_by=[pack.id])
    if is_owner_first:
        ada.sync()
    share(bob, ada, bob)
    assert bob.memory.tasks.get("Ship").blockers == [pack.id]
    assert f"[[{name}]]" in ada.read(SHIP)
    assert ada.memory.sync.conflicts() == []


def test_a_task_that_names_it_with_no_brackets_waits_until_that_is_a_link(team, ada, bob):
    block(ada)
    ada.write(SHIP, "---\nblocked_by: Legal signoff\n---\n")
    ada.write("Tasks/Pack.md", "---\nblocked_by: the weather\n---\n")
    assert [(held.path, "no brackets" in str(held)) for held in ada.sync().held] == [(SHIP, True)]
    assert b"Legal" not in team.history()
    block(ada)
    share(ada, bob)
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]


def test_a_teammate_who_closes_the_parent_leaves_a_hidden_subtask_as_one_made_offline(team, ada, bob):
    parent = ada.memory.tasks.create("Ship")
    ada.write("Tasks/Legal.md", f"---\nscope: personal\nparent: {parent.id}\n---\n")
    ada.write("Tasks/Audit.md", f"---\nscope: personal\nparent: {parent.id}\n---\n")
    claim = ada.memory.tasks.claim("Audit", ["src"])
    share(ada, bob)
    ada.memory.tasks.create("Pack", parent=parent.id)
    bob.memory.tasks.complete("Ship")
    share(bob, ada)
    assert ada.memory.tasks.get("Ship").status == "completed"
    assert {task.title for task in ada.memory.tasks.list(ready=True)} == {"Legal", "Pack"}
    assert [each.id for each in ada.memory.claims.list()] == [claim.id]
    assert b"Legal" not in team.history()
