"""Warnings of an automatic sync wait for a person."""

import pytest

from tests.support import Warnings
from tests.sync.test_older_merges import LATER, PORT, push_as_older
from tests.sync.test_older_merges import memory as knowledge
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings


def as_person(machine, warnings):
    environ = {name: value for name, value in machine.environ.items() if name != "CONTINUUM_AGENT"}
    return Continuum.open(machine.project, reporter=warnings, settings=load_settings(environ))


def problems(machine):
    return " ".join(machine.memory.status().sync.problems)


@pytest.fixture
def lost_link(team, ada, bob):
    ada.write("Zebra.md", "---\nprivate: true\n---\n")
    ada.write("Hub.md", "Ship on Monday\nAsk [[Zebra]]\n")
    team.settle()
    bob.write("Hub.md", "Ship on Monday\n")
    bob.sync()
    as_person(ada, Warnings()).sync.run(unattended=True)


def test_a_lost_link_is_in_the_status_until_a_person_syncs(ada, lost_link, warnings):
    as_person(ada, Warnings()).sync.run(unattended=True)
    ada.sync()
    assert "Hub.md removed a link of yours" in problems(ada)
    assert "1 warning" in ada.memory.summary().text
    as_person(ada, warnings).sync.run()
    assert any("Hub.md removed a link of yours" in warning for warning in warnings)
    assert problems(ada) == ""


def test_a_notice_does_not_name_a_note_that_has_become_private(ada, lost_link):
    ada.write("Hub.md", "---\nprivate: true\n---\n")
    assert "needs checking" in problems(ada)
    assert "Hub" not in problems(ada)


def test_a_doubtful_retirement_is_recorded_by_a_sync_and_not_by_its_preview(team, ada):
    for text in ("5432", "6543"):
        ada.write(PORT, knowledge(text))
        ada.sync()
    push_as_older(team.plain_clone(), PORT, knowledge("6543", LATER))
    ada.sync(dry_run=True)
    assert problems(ada) == ""
    ada.sync(unattended=True)
    ada.sync(unattended=True)
    assert "older Continuum" in problems(ada)


def test_a_second_environment_can_be_cloned_from_inside_its_vault(team, ada, memory, vault):
    cloned = Continuum.open(vault).env.clone(str(team.remote), vault=vault, name="shared")
    assert cloned.vault == vault


def test_a_person_who_syncs_is_told_of_a_lost_link_once(team, ada, bob, warnings):
    ada.write("Zebra.md", "---\nprivate: true\n---\n")
    ada.write("Hub.md", "Ship on Monday\nAsk [[Zebra]]\n")
    team.settle()
    bob.write("Hub.md", "Ship on Monday\n")
    bob.sync()
    for _ in range(2):
        as_person(ada, warnings).sync.run()
    assert len([warning for warning in warnings if "removed a link of yours" in warning]) == 1


def test_only_a_person_is_told_of_a_conflict_about_a_hidden_note(team, ada, bob):
    ada.write("Plan.md", "Monday\n")
    team.settle()
    bob.write("Plan.md", "Tuesday\n")
    bob.sync()
    ada.write("Plan.md", "---\nprivate: true\n---\nFriday\n")
    assert "Conflict in" not in str(ada.run("sync"))
    del ada.environ["CONTINUUM_AGENT"]
    for command in ("sync", "sync resolve", "status"):
        assert "it holds the other version of a hidden note" in str(ada.run(*command.split()))


def test_a_person_who_syncs_is_told_of_a_note_that_is_excluded_in_doubt(ada):
    ada.write(".continuumignore", "Pay.md\n")
    excluded = ada.write("Pay.md", "Eleven fish a month.\n")
    ada.sync()
    ada.write("Freeze.md", "No deploys in December.\n")
    excluded.unlink()
    assert "Freeze" not in str(ada.run("sync"))
    del ada.environ["CONTINUUM_AGENT"]
    assert "Freeze.md was not sent: it may be an excluded file" in ada.run("sync").stderr
