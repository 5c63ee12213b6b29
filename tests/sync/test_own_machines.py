"""One user's machines each keep their links to a private note, and a mask on the remote stays one."""

import pytest

from tests.sync.test_masked_lists import SHIP, hide, items, set_list, share
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings

MASK = "[[hidden note]]"


@pytest.fixture
def laptop(team, ada):
    return team.add("laptop")


@pytest.fixture
def linked_on_both(ada, laptop):
    for machine in (ada, laptop):
        hide(machine, "Zebra", "Yak")
    set_list(ada, "blocked_by", ["[[Zebra]]", "[[Yak]]"])
    share(ada, laptop)
    set_list(laptop, "blocked_by", ["[[Zebra]]", "[[Yak]]"])


def test_both_keep_their_links_and_nothing_is_sent_again(team, ada, laptop, linked_on_both):
    assert laptop.sync().sent == []
    set_list(laptop, "blocked_by", items(laptop), "Soon.\n")
    share(laptop, ada)
    assert [machine.sync().sent for machine in (ada, laptop)] == [[], []]
    assert items(ada) == items(laptop) == ["[[Zebra]]", "[[Yak]]"]
    assert "removed a link" not in str(ada.warnings + laptop.warnings)
    assert str(laptop.warnings).count("keeps its own links") == 1
    assert b"Zebra" not in team.history()


def test_one_is_warned_when_the_other_has_closed_its_copy_of_a_blocker(ada, laptop, linked_on_both):
    laptop.sync()
    hide(laptop, "Zebra", status="done")
    share(laptop, ada)
    assert "changed whether a hidden task holds up Tasks/Ship.md" in ada.warnings[-1]
    assert "changed whether" not in str(laptop.warnings)


def links(machine):
    return sorted(item for item in items(machine) if "hidden note" not in item)


@pytest.mark.parametrize("name", ["Zebra", "Zebra (T-aaaaaaaa)"])
@pytest.mark.parametrize("first", ["ada", "laptop"])
def test_a_blocker_holds_up_teammates_until_each_copy_is_finished(ada, laptop, bob, name, first):
    for machine in (ada, laptop):
        hide(machine, name)
        set_list(machine, "blocked_by", [f"[[{name}]]"])
        share(machine, ada, laptop)
    one, other = (ada, laptop) if first == "ada" else (laptop, ada)
    hide(one, name, status="done")
    share(one, other, one)
    assert [machine.sync().sent for machine in (one, other)] == [[], []]
    bob.sync()
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]
    hide(other, name, status="done")
    share(other, one, one, bob)
    assert bob.memory.tasks.get("Ship").ready


@pytest.mark.parametrize("typed", [["Zebra", "Yak"], ["Yak", "Zebra"], ["Gnu", "Zebra", "Yak"], ["Gnu", "Yak"]])
@pytest.mark.parametrize("remover", ["ada", "laptop"])
def test_a_removal_on_one_takes_no_link_from_the_other_however_they_were_typed(team, ada, laptop, typed, remover):
    for machine, names in ((ada, ["Zebra", "Yak"]), (laptop, typed)):
        hide(machine, "Zebra", "Yak", "Gnu")
        set_list(machine, "see", [f"[[{name}]]" for name in names])
        share(machine, ada, laptop)
    one, other = (ada, laptop) if remover == "ada" else (laptop, ada)
    set_list(one, "see", items(one)[1:])
    wanted = [links(one), links(other)]
    share(one, other, other, one)
    assert [links(one), links(other)] == wanted
    assert laptop.warnings[-1].startswith(f"In {SHIP}")
    assert [machine.sync().sent for machine in (ada, laptop)] == [[], []]
    assert b"Zebra" not in team.history()


@pytest.mark.parametrize("next_step", ["remove it there", "delete the mask"])
def test_a_link_goes_from_both_in_a_second_step(ada, laptop, linked_on_both, next_step):
    laptop.sync()
    set_list(laptop, "blocked_by", ["[[Yak]]"])
    share(laptop, ada)
    assert "The mask is back" in laptop.warnings[-1]
    set_list(ada if next_step == "remove it there" else laptop, "blocked_by", ["[[Yak]]"])
    share(ada, laptop, ada)
    assert items(ada) == items(laptop) == ["[[Yak]]"]


def test_deleting_a_mask_beside_its_twin_takes_no_link_from_the_other(ada, laptop):
    for machine in (ada, laptop):
        hide(machine, "Zebra")
    set_list(ada, "see", ["[[Zebra]]"])
    share(ada, laptop)
    set_list(laptop, "see", [*items(laptop), "[[Zebra]]"])
    share(laptop, ada)
    set_list(ada, "see", ["[[Zebra]]"])
    share(ada, laptop, ada)
    assert items(ada) == items(laptop) == ["[[Zebra]]"]


def test_emptying_the_property_takes_no_link_from_the_other(ada, laptop, linked_on_both):
    laptop.sync()
    laptop.write(SHIP, "No header.\n")
    share(laptop, ada)
    assert items(ada) == ["[[Zebra]]", "[[Yak]]"]


def test_the_order_in_one_note_has_no_bearing_on_another(ada, laptop):
    same = '---\nsee:\n  - "[[Zebra]]"\n  - "[[Yak]]"\n---\n'
    for machine, order in ((ada, ["[[Zebra]]", "[[Yak]]"]), (laptop, ["[[Yak]]", "[[Zebra]]"])):
        hide(machine, "Zebra", "Yak")
        set_list(machine, "see", order)
        machine.write("Zoo.md", same)
        share(machine, ada, laptop)
    assert ada.read("Zoo.md") == same


def test_a_note_whose_header_cannot_take_a_mask_back_waits(ada, laptop, linked_on_both):
    laptop.sync()
    laptop.write(SHIP, '---\nblocked_by:\n  - "[[Yak]]"\n  - by: Monday\n---\n')
    assert "cannot take that mask back" in str(laptop.sync().held[0])
    ada.sync()
    assert items(ada) == ["[[Zebra]]", "[[Yak]]"]


def test_links_that_are_taken_in_the_wrong_order_cost_no_link_in_another_note(ada, laptop):
    other = '---\nsee: "[[Zebra]]"\n---\n'
    for machine in (ada, laptop):
        hide(machine, "Zebra", "Yak")
    set_list(ada, "see", ["[[Zebra]]"])
    ada.write("Zoo.md", other)
    share(ada, laptop)
    set_list(laptop, "see", ["[[Yak]]", "[[Zebra]]"])
    laptop.write("Zoo.md", other)
    share(laptop, ada)
    assert [machine.sync().sent for machine in (laptop, ada)] == [[], []]
    assert ada.read("Zoo.md") == other
    assert items(ada)[0] == "[[Zebra]]"


def test_both_keep_their_links_when_one_renames_the_note(ada, laptop, linked_on_both):
    laptop.sync()
    laptop.move(SHIP, "Tasks/Launch.md")
    share(laptop, ada)
    assert ada.read("Tasks/Launch.md") == laptop.read("Tasks/Launch.md")
    assert [machine.sync().sent for machine in (ada, laptop)] == [[], []]


def test_a_lost_record_of_tokens_costs_no_link(ada, laptop, linked_on_both):
    laptop.sync()
    (ada.folder / ".git/continuum/mask-tokens.json").write_text("{")
    assert ada.sync().sent == []


def test_a_teammate_who_puts_their_own_link_in_place_of_a_mask_removes_it(ada, bob):
    bob.memory.config.set("user", "bob")
    bob.memory = Continuum.open(bob.project, settings=load_settings(bob.environ))
    for machine, name in ((ada, "Zebra"), (bob, "Yak")):
        hide(machine, name)
        set_list(machine, "see", [f"[[{name}]]"])
        share(machine, ada, bob)
    assert items(ada)[0].startswith("[[hidden note#")


def test_a_link_typed_in_place_of_a_mask_where_its_note_is_not_stays_masked(team, ada, laptop, bob):
    hide(ada, "Zebra")
    set_list(ada, "blocked_by", ["[[Zebra]]"], "Ask [[Zebra]] first.\n")
    share(ada, laptop)
    set_list(laptop, "blocked_by", ["[[Zebra]]"], "Ask [[Zebra]] first.\n\nThen write [[Notes to come]].\n")
    share(laptop, ada, bob)
    assert [machine.sync().sent for machine in (laptop, ada)] == [[], []]
    assert ada.read(SHIP) == laptop.read(SHIP)
    assert bob.read(SHIP).endswith(f"Ask {MASK} first.\n\nThen write [[Notes to come]].\n")
    assert bob.memory.tasks.get("Ship").blockers == ["a hidden task"]
    assert b"Zebra" not in team.history()


@pytest.mark.parametrize("text", ["Ask [[Zebra]] first.\n", "Nothing goes out before we hear from [[Zebra]]\n"])
def test_it_stays_masked_wherever_it_is_moved_until_it_leads_to_one_that_can_be_seen(team, ada, laptop, text):
    hide(ada, "Zebra")
    ada.write("Hub.md", "Ask [[Zebra]] first.\n")
    share(ada, laptop)
    laptop.write("Hub.md", text)
    laptop.sync()
    assert "Hub.md, a link that leads to no note" in laptop.warnings[-1]
    laptop.write("Hub.md", "Moved.\n")
    laptop.write("Centre.md", text)
    laptop.sync()
    assert b"Zebra" not in team.history()
    laptop.write("Zebra.md", "No secret after all.\n")
    laptop.sync()
    assert team.plain_clone().joinpath("Centre.md").read_text() == text


def test_it_is_masked_when_it_is_typed_and_its_note_renamed_at_once(team, ada, laptop):
    hide(ada, "Zebra")
    ada.write("Hub.md", "Ask [[Zebra]] first.\n")
    share(ada, laptop)
    laptop.write("Hub.md", "Ask [[Zebra]] first.\n")
    laptop.move("Hub.md", "Centre.md")
    laptop.sync()
    assert b"Zebra" not in team.history()


def test_a_link_stays_masked_when_its_note_is_renamed_and_this_machine_has_forgotten_it(team, ada):
    hide(ada, "Zebra")
    ada.write("Hub.md", "Ask [[Zebra]] first.\n")
    ada.sync()
    ada.move("Tasks/Zebra.md", "Tasks/Okapi.md")
    (team.root / "ada/home/state/hidden.json").unlink()
    assert ada.sync().sent == []


@pytest.mark.parametrize("mine", ["Ask [[Zebra]] first.\n", "Do ask [[Zebra]] at once.\n"])
def test_a_teammate_who_types_a_hidden_notes_name_learns_nothing_of_the_masks(ada, bob, mine):
    hide(ada, "Zebra")
    ada.write("Hub.md", "Ask [[Zebra]] first.\n\nEnd\n")
    ada.write("Other.md", "- [[Zebra]]\n")
    share(ada, bob)
    bob.write("Hub.md", f"Ask {MASK} first.\n\nEnd\n- [ ] Read [[Zebra]]\n")
    share(bob, ada)
    ada.write("Hub.md", f"{mine}\nEnd\n- [x] Read [[Zebra]] twice\n")
    share(ada, bob)
    assert bob.read("Hub.md") == f"{mine.replace('[[Zebra]]', MASK)}\nEnd\n- [x] Read [[Zebra]] twice\n"
    assert bob.read("Other.md") == f"- {MASK}\n"


@pytest.fixture
def typed_by_both(ada, bob):
    hide(ada, "Zebra")
    ada.write("Hub.md", "Ask [[Zebra]] first.\n\nEnd\n")
    share(ada, bob)
    bob.write("Hub.md", f"Ask {MASK} first.\n\nEnd\n- Read [[Zebra]]\n")
    share(bob, ada)


def test_my_mask_stays_when_i_remove_the_teammates_link(ada, bob, typed_by_both):
    ada.write("Hub.md", "Ask [[Zebra]] first, today.\n\nEnd\n")
    share(ada, bob)
    assert bob.read("Hub.md") == f"Ask {MASK} first, today.\n\nEnd\n"


def test_my_mask_stays_when_i_settle_a_conflict(ada, bob, typed_by_both):
    for machine, name in ((bob, "Bob"), (ada, "Ada")):
        machine.write("Hub.md", machine.read("Hub.md").replace("Ask", f"{name} says ask"))
        machine.sync()
    ada.memory.sync.resolve(ada.memory.sync.conflicts()[0].id, keep="other")
    assert "later edits" not in str(ada.warnings)
    assert ada.read("Hub.md").startswith("Ada says ask [[Zebra]] first.")
    share(ada, bob)
    assert bob.read("Hub.md") == f"Ada says ask {MASK} first.\n\nEnd\n- Read [[Zebra]]\n"
