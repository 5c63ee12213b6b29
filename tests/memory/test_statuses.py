import pytest

from tests.support import write


@pytest.mark.parametrize("status", ["active", "draft", "completed"])
def test_forgetting_dates_a_memory_of_any_status_that_is_live(memory, vault, status):
    write(vault, "Continuum/Knowledge/Pump.md", f"---\nstatus: {status}\n---\nThe pump is loud\n")
    memory.forget("Pump", reason="It was mended")
    assert "retired" in memory.show("Pump").properties


def test_forgetting_a_retired_memory_keeps_its_date(memory, vault):
    write(vault, "Continuum/Knowledge/Pump.md", "---\nstatus: archived\nretired: 2020-01-02\n---\nThe pump is loud\n")
    memory.forget("Pump", reason="It was mended")
    assert memory.show("Pump").properties["retired"] == "2020-01-02"


def test_an_entry_that_repeats_an_active_notes_old_text_is_called_revised(memory, vault):
    old = "The staging server listens on port 8080"
    write(vault, "Continuum/Knowledge/Port.md", f"---\nstatus: active\nkey: port\n---\n{old}\n")
    entry = memory.memory.append("user", old)
    memory.remember("The staging server listens on port 9090", key="port")
    reasons = {hit.id: hit.stale_reason for hit in memory.recall("staging server 8080")}
    assert reasons[entry.id].endswith("which is since revised")


def test_a_link_by_title_marks_a_live_memory_as_superseded(memory, vault):
    old = memory.remember("The pump is loud", title="Pump")
    write(vault, "Continuum/Knowledge/New.md", '---\nsupersedes: "[[Pump]]"\n---\nIt has been mended\n')
    assert memory.show(old.id).status == "superseded"


def test_a_digest_typed_by_hand_can_list_an_entry_by_its_title(memory, vault):
    memory.memory.append("user", "The otter is ill")
    write(vault, "Continuum/Journal/Week.md", '---\ntype: digest\nsources: ["[[The otter is ill]]"]\n---\nIllness\n')
    assert memory.memory.consolidate() is None
