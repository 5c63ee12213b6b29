"""Everyone here logs in as `root`. A person is known to git by their name and address, or with None not at all."""

import json
import os
import subprocess

import pytest

from tests.support import COMMAND, Warnings, git, write
from vaultkeeper import Continuum
from vaultkeeper.config import with_current_choices
from vaultkeeper.errors import NeedsConfirmation
from vaultkeeper.hosts.detection import load_settings


class Person:
    """One machine, whose `memory` is opened anew each time, as by a command."""

    def __init__(self, root, monkeypatch, machine, name):
        self.home, self.monkeypatch, self.warnings = root / machine, monkeypatch, Warnings()
        self.project, self.login = self.home / "billing", "root"
        self.project.mkdir(parents=True)
        if name:
            self.be_known_as(name)

    def be_known_as(self, name):
        write(self.home, ".gitconfig", f"[user]\nname = {name} Smith\nemail = {name.lower()}@example.com\n")

    def open(self, agent="codex"):
        variables = {"HOME": self.home, "CONTINUUM_HOME": self.home / "home", "LOGNAME": self.login}
        for variable, value in variables.items():
            self.monkeypatch.setenv(variable, str(value))
        return Continuum.open(self.project, agent=agent, reporter=self.warnings)

    @property
    def memory(self):
        return self.open()

    @property
    def name(self):
        self.open()
        return load_settings(os.environ).user

    def choose_name(self, name):
        write(self.home, "home/config.toml", f'user = "{name}"\n' if name else "")

    def start(self, remote):
        self.memory.sync.init(str(remote))
        self.sync()

    def join(self, remote):
        self.memory.env.bind(self.memory.env.clone(str(remote)).name)

    def sync(self):
        return self.memory.sync.run()

    def hand_off(self, task):
        return self.memory.handoffs.create(task, next_step=f"Go on with {task}")

    def handoffs(self):
        return {each.task: each.user for each in self.memory.handoffs.list()}

    def assignees(self):
        return {task.title: task.assignee_user for task in self.memory.tasks.list()}


@pytest.fixture
def person(tmp_path, monkeypatch):
    return lambda name, machine=None: Person(tmp_path, monkeypatch, machine or name, name)


@pytest.fixture
def ada(person, team):
    ada = person("Ada")
    ada.start(team.remote)
    ada.hand_off("Retries")
    ada.sync()
    return ada


@pytest.fixture
def bob(person, team, ada):
    bob = person("Bob")
    bob.join(team.remote)
    return bob


@pytest.fixture
def earlier_bob(person, team, ada):
    """He and Ada have so far been one user, as with version 0.2.0."""
    bob = person("Bob")
    for each in (ada, bob):
        each.choose_name("root")
    bob.join(team.remote)
    return bob


def test_one_who_joins_a_namesake_becomes_another_user(team, ada, bob):
    assert bob.name.startswith("bob-")
    assert f"you are now {bob.name}" in str(bob.warnings)
    assert "Go on with Retries" not in bob.memory.summary().text
    bob.hand_off("Exports")
    bob.sync()
    ada.sync()
    assert ada.name == "root"
    assert ada.handoffs() == {"Retries": "root", "Exports": bob.name}
    assert not any(b"example.com" in file.read_bytes() for file in ada.home.rglob("*.md"))


def test_one_person_stays_one_user_on_two_machines(person, team, ada, bob):
    bob.hand_off("Exports")
    bob.sync()
    adas, bobs = person("Ada", "laptop"), person("Bob", "container")
    adas.join(team.remote)
    bobs.join(team.remote)
    assert adas.name == "root"
    assert bobs.name == bob.name


def test_what_was_written_alone_follows_the_new_name(person, team, ada):
    bob = person("Bob")
    notes = [bob.memory.remember("Staging is on 6543"), bob.memory.remember("I like tabs", scope="personal")]
    bob.memory.env.clone(str(team.remote))
    for each in notes:
        assert f"user: {bob.name}\n" in each.file.read_text()


def test_a_team_that_shared_one_name_keeps_what_each_wrote_and_took(ada, earlier_bob):
    bob = earlier_bob
    for_bob = ada.memory.tasks.create("Made by Ada")
    for_ada = bob.memory.tasks.create("Made by Bob")
    for each in (ada, bob, ada):
        each.sync()
    ada.memory.tasks.assign(for_ada.id, "codex")
    bob.memory.tasks.assign(for_bob.id, "codex")
    bob.hand_off("Exports")
    bob.memory.claims.add(["src/exports"], purpose="Exports")
    bob.open("claude").messages.post("Mind the commas", to="codex")
    for each in (ada, bob, ada):
        each.sync()
    for each in (ada, bob):
        each.choose_name(None)
    for each in (bob, ada):
        each.sync()
    assert ada.name == "root"
    assert ada.handoffs() == {"Retries": "root", "Exports": bob.name}
    assert ada.assignees() == {"Made by Ada": bob.name, "Made by Bob": "root"}
    assert [claim.mine for claim in bob.memory.claims.list()] == [True]
    assert [claim.user for claim in ada.memory.claims.list()] == [bob.name]
    assert "Mind the commas" not in ada.memory.summary().text
    assert "Mind the commas" in bob.memory.summary().text


def test_a_chosen_name_is_kept_and_the_other_gives_way(ada, earlier_bob):
    earlier_bob.hand_off("Exports")
    earlier_bob.sync()
    ada.choose_name(None)
    ada.memory.sync.run(unattended=True)
    assert f"you are now {ada.name}" in str(ada.memory.status())
    earlier_bob.sync()
    assert earlier_bob.name == "root"
    assert earlier_bob.handoffs() == {"Retries": ada.name, "Exports": "root"}


def test_records_follow_when_the_user_replaces_the_name_that_was_made(bob):
    bob.hand_off("Exports")
    bob.choose_name("robert")
    bob.sync()
    assert bob.handoffs() == {"Retries": "root", "Exports": "robert"}


def test_a_process_that_was_running_sends_nothing_under_the_old_name(person, team, ada):
    bob = person("Bob")
    running = bob.memory
    settings = load_settings(os.environ)
    bob.join(team.remote)
    running.handoffs.create("Exports", next_step="Go on")
    bob.sync()
    ada.sync()
    assert ada.handoffs() == {"Retries": "root", "Exports": bob.name}
    assert with_current_choices(settings, os.environ).user == bob.name


def test_a_new_address_or_a_teammates_rename_makes_no_namesake(ada, bob):
    folder = bob.memory.env.resolve().environment.folder
    (handoff,) = folder.glob("Handoffs/*.md")
    handoff.rename(handoff.with_name(f"About {handoff.name}"))
    bob.sync()
    ada.be_known_as("Lovelace")
    ada.sync()
    assert ada.name == "root"


def test_with_no_git_identity_on_either_side_two_machines_are_one_user(person, team):
    one, other = person(None, "one"), person(None, "other")
    one.hand_off("Retries")
    one.start(team.remote)
    other.join(team.remote)
    assert "Go on with Retries" in other.memory.summary().text


@pytest.fixture(params=[("alex", "Bob"), ("root", None)], ids=["a person's login name", "no git identity"])
def asked(request, person, team):
    """A second machine that may be the first one's user or not, and has written a handoff of its own."""
    login, name = request.param
    first, second = person("Ada"), person(name, "second")
    first.login = second.login = login
    first.start(team.remote)
    second.join(team.remote)
    first.hand_off("Retries")
    first.sync()
    second.hand_off("Exports")
    with pytest.raises(NeedsConfirmation, match='another git identity, "Ada Smith"'):
        second.sync()
    return first, second


def test_until_a_user_has_said_whose_the_notes_are_none_is_sent_or_told_as_theirs(asked):
    first, second = asked
    with pytest.raises(NeedsConfirmation):
        second.memory.summary()
    with pytest.raises(NeedsConfirmation):
        second.sync()
    first.sync()
    assert list(first.handoffs()) == ["Retries"]


def test_one_person_with_two_git_identities_keeps_one_name(asked):
    _, second = asked
    second.open(None).config.set("user", second.login)
    second.sync()
    assert second.handoffs() == {"Retries": second.login, "Exports": second.login}


def test_a_user_who_answers_with_another_name_takes_their_own_records_along(asked):
    first, second = asked
    second.open(None).config.set("user", "sam")
    assert second.handoffs() == {"Retries": first.login, "Exports": "sam"}
    for each in (second, first):
        each.sync()
    assert first.handoffs() == {"Retries": first.login, "Exports": "sam"}


def test_a_name_in_git_that_tells_nothing_does_not_make_two_addresses_one_person(person, team):
    one, other = person(None, "one"), person(None, "other")
    for who in (one, other):
        write(who.home, ".gitconfig", f"[user]\nname = dev\nemail = {who.home.name}@example.com\n")
    one.hand_off("Retries")
    one.start(team.remote)
    other.join(team.remote)
    assert other.name != one.name


def test_one_name_with_two_addresses_is_one_person(person, team, ada, bob):
    bob.hand_off("Exports")
    bob.sync()
    for who, name in ((ada, "Ada"), (bob, "Bob")):
        at_work = person(None, f"{name} at work")
        write(at_work.home, ".gitconfig", f"[user]\nname = {name} Smith\nemail = {name}@work.example\n")
        at_work.join(team.remote)
        assert at_work.name == who.name


def test_records_in_a_vault_with_no_history_are_not_signed_anew(person, team, ada, tmp_path):
    bob, box = person("Bob"), tmp_path / "Box"
    box.mkdir()
    bob.memory.init(vault=box, name="shop")
    note = bob.memory.remember("It may be from either of them")
    bob.memory.env.clone(str(team.remote))
    assert "cannot tell whether they are yours" in str(bob.warnings)
    bob.open(None).config.set("user", "bob")
    assert "user: root\n" in note.file.read_text()
    assert "The name root stays in 1 note" in str(bob.warnings)


@pytest.fixture
def in_own_repository(person, team):
    """Ada and Bob, each with a clone in `Notes`, and a function that runs plain git as one of them."""

    def run(who, *arguments):
        who.open()
        environ = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        subprocess.run(["git", *arguments], cwd=who.home / "Notes", env=environ, check=True, capture_output=True)

    ada, bob = person("Ada"), person("Bob")
    for who in (ada, bob):
        git(who.home, "clone", team.remote, "Notes")
        who.memory.init(vault=who.home / "Notes", name="billing")
        run(who, "add", "--all")
        run(who, "commit", "--allow-empty", "-m", "Notes")
        run(who, "push", "origin", "HEAD")
    run(ada, "pull")
    return ada, bob, run


def commit_a_handoff(who, run, task):
    who.hand_off(task)
    run(who, "add", "--all")
    run(who, "commit", "-m", "A handoff")


@pytest.mark.parametrize("way", ["--rebase", "--no-rebase"])
def test_in_a_repository_of_their_own_the_first_command_after_a_pull_asks(in_own_repository, way):
    ada, bob, run = in_own_repository
    commit_a_handoff(ada, run, "Retries")
    run(ada, "push")
    bob.hand_off("Exports")
    run(bob, "add", "--all")
    run(bob, "pull", way, "--autostash", "--no-edit")
    with pytest.raises(NeedsConfirmation, match="Ada Smith"):
        bob.memory.summary()
    event = json.dumps({"session_id": "one", "cwd": str(bob.project)})
    hook = [COMMAND, "hook", "session-start", "--host", "codex"]
    told = subprocess.run(hook, input=event, cwd=bob.project, capture_output=True, text=True).stdout
    assert "cannot tell whether they are yours" in told
    assert "Go on with Retries" not in told
    assert "config set user" in str(bob.memory.doctor())
    bob.open(None).config.set("user", "bob")
    assert bob.handoffs() == {"Retries": "root", "Exports": "bob"}
    assert not (bob.home / "Notes/.git/hooks/post-merge").exists()


def test_a_teammate_with_another_login_name_raises_no_question(in_own_repository):
    ada, bob, run = in_own_repository
    ada.login = "ada"
    for who, task in ((ada, "Retries"), (bob, "Exports")):
        commit_a_handoff(who, run, task)
        run(who, "pull", "--rebase")
        run(who, "push")
    assert bob.handoffs() == {"Retries": "ada", "Exports": "root"}


def test_a_squash_does_not_make_a_teammates_record_ones_own(in_own_repository):
    ada, bob, run = in_own_repository
    commit_a_handoff(ada, run, "Retries")
    run(ada, "push", "origin", "HEAD:refs/heads/retries")
    for command in (["fetch"], ["merge", "--squash", "origin/retries"], ["commit", "-m", "Squashed"], ["push"]):
        run(bob, *command)
    run(bob, "push", "origin", ":retries")
    run(ada, "pull", "--rebase")
    commit_a_handoff(ada, run, "Exports")
    run(ada, "push")
    run(bob, "pull")
    with pytest.raises(NeedsConfirmation):
        bob.handoffs()
    bob.open(None).config.set("user", "bob")
    assert bob.handoffs() == {"Retries": "root", "Exports": "root"}


def test_a_name_that_is_typed_into_the_file_is_carried_out_on_request_on_each_branch(in_own_repository):
    ada, bob, run = in_own_repository
    commit_a_handoff(ada, run, "Retries")
    run(ada, "push")
    bob.memory.claims.add(["src"], purpose="Exports")
    for command in (["switch", "-c", "exports"], ["add", "--all"], ["commit", "-m", "A claim"], ["switch", "-"]):
        run(bob, *command)
    run(bob, "pull")
    with pytest.raises(NeedsConfirmation, match="cannot tell"):
        bob.handoffs()
    bob.choose_name("bob")
    with pytest.raises(NeedsConfirmation, match="still signed root"):
        bob.handoffs()
    bob.open(None).config.set("user", "bob")
    run(bob, "switch", "exports")
    bob.open(None).config.set("user", "bob")
    assert [claim.mine for claim in bob.memory.claims.list()] == [True]


def test_a_shallow_clone_does_not_question_a_persons_own_login_name(in_own_repository, person, team):
    ada, bob, run = in_own_repository
    ada.login, bob.login = "ada", "bob"
    for who, task in ((bob, "Exports"), (ada, "Retries")):
        run(who, "pull")
        commit_a_handoff(who, run, task)
        run(who, "push")
    container = person("Bob", "container")
    container.login = "bob"
    git(container.home, "clone", "--depth=1", f"file://{team.remote}", "Notes")
    container.memory.init(vault=container.home / "Notes", name="billing")
    assert container.handoffs() == {"Retries": "ada", "Exports": "bob"}


def test_a_project_can_be_bound_while_the_question_is_open(asked):
    _, second = asked
    name = second.memory.env.resolve().environment.name
    second.project = second.home / "shop"
    second.project.mkdir()
    assert second.memory.env.bind(name).project == "shop"
