"""A list merges as a set, so the masks of several links in it must not pass for one."""

import pytest

PRIVATE = "---\nprivate: true\nstatus: {}\n---\n"
SHIP = "Tasks/Ship.md"


def share(*machines):
    for machine in machines:
        machine.sync()


def hide(machine, *names, status="open"):
    for name in names:
        machine.write(f"Tasks/{name}.md", PRIVATE.format(status))


def items(machine):
    return [line.strip('- "') for line in machine.read(SHIP).splitlines() if line.startswith("  - ")]


def set_list(machine, key, values, body=""):
    lines = "".join(f'  - "{value}"\n' for value in values)
    machine.write(SHIP, f"---\n{key}:\n{lines}---\n{body}")


@pytest.mark.parametrize(("key", "is_owner_first"), [("blocked_by", True), ("related", False)])
def test_the_owner_keeps_each_link_when_both_add_to_the_list(team, ada, bob, key, is_owner_first):
    hide(ada, "Zebra", "Yak", "Gnu")
    set_list(ada, key, ["[[Zebra]]", "[[Yak]]"])
    share(ada, bob)
    set_list(ada, key, [*items(ada), "[[Gnu]]"])
    set_list(bob, key, ["[[Pack]]", *items(bob)])
    if is_owner_first:
        ada.sync()
    share(bob, ada, bob)
    assert sorted(items(ada)) == ["[[Gnu]]", "[[Pack]]", "[[Yak]]", "[[Zebra]]"]
    assert len(items(bob)) == 4
    assert ada.sync().sent == []
    assert b"Zebra" not in team.history()


def test_two_links_to_one_hidden_record_stay_two(team, ada, bob):
    hide(ada, "Zebra (T-k3f9x2ab)")
    links = ["[[Zebra (T-k3f9x2ab)#Stripes]]", "[[Zebra (T-k3f9x2ab)#Hooves]]"]
    set_list(ada, "see", links)
    share(ada, bob)
    set_list(ada, "see", [*links, "[[Lunch]]"])
    set_list(bob, "see", ["[[Pack]]", *items(bob)])
    share(bob, ada, bob)
    assert sorted(items(ada)) == sorted([*links, "[[Lunch]]", "[[Pack]]"])
    assert b"Hooves" not in team.history()


def test_two_owners_who_add_a_blocker_at_once_hold_each_other_up(ada, bob):
    ada.write(SHIP, "Ship it.\n")
    share(ada, bob)
    for machine, name in ((ada, "Zebra"), (bob, "Yak")):
        hide(machine, name)
        set_list(machine, "blocked_by", [f"[[{name}]]"], "Ship it.\n")
    share(ada, bob, ada)
    hide(ada, "Zebra", status="done")
    share(ada, bob, ada)
    assert ada.memory.tasks.get("Ship").blockers == ["a hidden task"]
    assert bob.sync().sent == []
    set_list(ada, "blocked_by", [item for item in items(ada) if item != "[[Zebra]]"], "Ship it.\n")
    share(ada, bob)
    assert items(bob) == ["[[Yak]]"]


def test_a_teammate_who_reorders_and_removes_masks_does_that_to_their_links(ada, bob):
    hide(ada, "Zebra", "Yak", "Gnu")
    set_list(ada, "see", ["[[Zebra]]", "[[Yak]]", "[[Gnu]]"])
    share(ada, bob)
    zebra, _, gnu = items(bob)
    set_list(bob, "see", [gnu, zebra])
    share(bob, ada)
    assert items(ada) == ["[[Gnu]]", "[[Zebra]]"]


def test_a_link_that_takes_the_place_of_one_that_a_teammate_removes_stays(ada, bob):
    hide(ada, "Zebra", "Yak")
    set_list(ada, "blocked_by", ["[[Zebra]]"])
    share(ada, bob)
    set_list(ada, "blocked_by", ["[[Yak]]"])
    bob.memory.tasks.update("Ship", unblock=["a hidden task"])
    share(bob, ada, bob)
    assert items(ada) == ["[[Yak]]"]
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]


def test_a_teammates_commands_leave_the_open_and_the_closed_blockers(ada, bob):
    hide(ada, "Zebra", "Yak")
    hide(ada, "Gnu", "Elk", status="done")
    links = ["[[Gnu]]", "[[Zebra]]", "[[Elk]]", "[[Yak]]"]
    set_list(ada, "blocked_by", links)
    share(ada, bob)
    pack = bob.memory.tasks.create("Pack")
    bob.memory.tasks.update("Ship", blocked_by=[pack.id])
    bob.memory.tasks.update("Ship", unblock=[pack.id], priority=0)
    share(bob, ada, bob)
    assert items(ada) == links
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]


@pytest.mark.parametrize("settler", ["ada", "bob"])
def test_settling_a_conflict_about_the_text_leaves_the_list(request, ada, bob, settler):
    hide(ada, "Zebra", "Yak")
    set_list(ada, "blocked_by", ["[[Zebra]]", "[[Yak]]"], "Monday\n")
    share(ada, bob)
    set_list(ada, "blocked_by", items(ada), "Friday\n")
    set_list(bob, "blocked_by", items(bob)[::-1], "Tuesday\n")
    share(bob, ada, ada, bob)
    machine = request.getfixturevalue(settler)
    machine.memory.sync.resolve(machine.memory.sync.conflicts()[0].id, keep="other")
    assert not bob.memory.tasks.get("Ship").ready
    share(bob, ada)
    assert ada.read(SHIP).endswith("Friday\n")
    assert items(ada) == ["[[Yak]]", "[[Zebra]]"]


def test_the_owner_is_told_of_a_removed_blocker_that_the_text_links_to_as_well(ada, bob):
    hide(ada, "Zebra")
    set_list(ada, "blocked_by", ["[[Zebra]]"], "Wait for [[Zebra]].\n")
    share(ada, bob)
    bob.memory.tasks.update("Ship", unblock=["a hidden task"])
    share(bob, ada)
    assert any("removed a link of yours" in warning for warning in ada.warnings)


def test_a_blocker_holds_up_teammates_whatever_links_the_text_has(ada, bob):
    hide(ada, "Zebra")
    set_list(ada, "blocked_by", ["[[Zebra]]"], "Wait for [them][1].\n\n[1]: Zebra.md\n")
    share(ada, bob)
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]


def test_a_mask_cannot_be_had_by_guessing_the_name(ada, bob):
    for machine in (ada, bob):
        hide(machine, "Zebra")
        machine.write(f"{machine.environ['CONTINUUM_AGENT']}.md", '---\nrelated: ["[[Zebra]]"]\n---\n')
    share(ada, bob, ada)
    assert ada.read("bob.md") != bob.read("ada.md")
