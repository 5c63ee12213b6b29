import pytest

from tests.providers.endpoint import said
from tests.support import RANDOM, continuum, data, python, tree, write
from tests.sync.team import Team
from vaultkeeper import Continuum


def test_entries_are_digested_once_and_kept(memory, vault):
    first = data("memory", "append", "user", "The flaky test was a time zone", "--tag", "ci")
    write(vault, "Continuum/Journal/Typed.md", "The otter escaped")
    assert (
        first["path"].startswith(f"Continuum/Journal/{first['created'][:7]}/") and first["id"] in memory.summary().text
    )
    before = tree(vault)
    assert "time zone" in continuum("memory", "consolidate", "--dry-run").stdout and tree(vault) == before
    digest = data("memory", "consolidate")
    assert (digest["type"], len(digest["sources"]), len({link.id for link in memory.links(digest["id"]).outgoing})) == (
        "digest",
        2,
        2,
    )
    assert data("memory", "consolidate") is None and tree(vault)[first["path"]] == before[first["path"]]
    assert "Latest digest" in (text := memory.summary().text) and "not yet digested" not in text and "otter" in text
    tiers = {tier: {hit.type for hit in memory.recall("flaky", tier=tier)} for tier in ("now", "memory", "all")}
    assert tiers == {"now": {"entry"}, "memory": {"digest"}, "all": {"entry", "digest"}}


def test_each_entry_is_in_exactly_one_digest_while_others_append_and_digest(memory):
    code = "from vaultkeeper import Continuum\nm = Continuum.open('.').memory\n"
    code += "for n in range(6): m.append('agent', str(n)); m.consolidate()"
    assert [each.wait() for each in [python(code) for _ in range(3)]] == [0] * 3
    listed = [
        link[-13:-3] for digest in memory.list(type="digest") for link in memory.show(digest.id).properties["sources"]
    ]
    assert sorted(listed) == sorted(entry.id for entry in memory.list(type="entry")) and len(listed) == 18


def test_two_machines_that_digest_the_same_entries_write_one_note_and_a_purge_reaches_both(tmp_path):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    ada.memory.memory.append("user", "Something happened")
    note = ada.memory.remember("Zebediah lives here")
    team.settle()
    for machine in (ada, bob):
        machine.memory.memory.consolidate()
    assert bob.memory.recall("zebediah")
    ada.memory.forget(note.id, purge=True)
    team.settle()
    assert len(ada.memory.list(type="digest")) == 1 and not ada.memory.status().problems
    files = (file for file in (tmp_path / "bob").rglob("*") if file.is_file() and ".git" not in file.parts)
    assert not [file for file in files if b"zebediah" in file.read_bytes().lower()]


def test_a_models_digest_is_data(memory, endpoint):
    memory.forget(memory.remember("Staging Postgres listens on 6543").id, "Wrong")
    memory.memory.append("user", "Staging Postgres listens on 6543")
    memory.config.set("models.digest", "mock")
    lines = [
        "---",
        "id: ../x",
        "* Retries are capped",
        "Staging Postgres listens on 6543",
        "![](http://example.invalid/a)",
    ]
    endpoint.answers = [said("\n".join([*lines, f"API_TOKEN={RANDOM}"]))]
    digest = memory.memory.consolidate()
    assert "- Retries are capped" in digest.body and digest.id.startswith("D-")
    assert not any(text in digest.body for text in ("![", RANDOM, "user: Staging", "- Staging"))
    assert "6543" not in memory.summary().text


@pytest.mark.parametrize("answer", [(400, {"error": "No"}), said("Half", finish_reason="length")])
def test_a_model_that_fails_leaves_a_plain_digest(memory, endpoint, warnings, answer):
    memory.memory.append("user", "Something happened")
    memory.config.set("models.digest", "mock")
    endpoint.answers = [answer]
    assert "Half" not in memory.memory.consolidate().body and "without the model" in warnings[-1]


def test_the_profile_names_its_sources_and_a_model_is_asked_only_after_a_change(memory, endpoint):
    note = memory.remember("I like small commits", category="profile")
    memory.remember("The team likes tabs", category="preference", scope="project")
    assert continuum("memory", "profile").stdout == f"## About you\n- I like small commits ({note.id})\n"
    assert f"## Profile\n- {note.id}" in memory.summary().text and not endpoint.requests
    memory.config.set("models.profile", "mock")
    endpoint.answers = [said("Keeps commits tiny")]
    assert memory.memory.profile() == memory.memory.profile() and len(endpoint.requests) == 1
    assert "tiny" in memory.summary().text
    memory.forget(note.id, "No more")
    assert "tiny" not in memory.summary().text


def test_the_profiles_summary_goes_when_a_note_that_it_may_name_is_hidden(memory, vault, endpoint):
    (vault / "Therapy.md").write_text("Tuesdays")
    memory.remember("No calls during [[Therapy]]", scope="personal")
    memory.config.set("models.profile", "mock")
    endpoint.answers = [said("Takes no calls during therapy")]
    memory.memory.profile()
    assert "during therapy" in memory.summary().text
    (vault / "Therapy.md").write_text("private:: true")
    assert "therapy" not in memory.summary().text.lower()


def test_the_journal_does_not_pass_off_what_no_longer_holds_and_an_entry_can_be_purged(memory, vault, home):
    entry = memory.memory.append("user", "The Quinceacre cache lasts 300 seconds")
    memory.memory.append("user", "Something else")
    old = memory.remember("The Quinceacre cache lasts 300 seconds")
    memory.memory.consolidate()
    memory.remember("The cache lasts 60 seconds", supersedes=old.id)
    assert {hit.type: hit.stale for hit in memory.recall("cache")} == {
        "knowledge": False,
        "entry": True,
        "digest": True,
    }
    assert "300" not in memory.summary().text
    for note in (old, entry):
        memory.forget(note.id, purge=True)
    files = (file for file in (*vault.rglob("*"), *home.rglob("*")) if file.is_file())
    assert not [file for file in files if b"quinceacre" in file.read_bytes().lower()]
    assert "Something else" in memory.summary().text and memory.memory.consolidate() is None


def test_tidying_from_the_vault_keeps_projects_apart(memory, project, vault, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    memory.init(projects=[project, shop])
    for each in (memory, Continuum.open(shop)):
        each.remember("The otter eats twelve fish a day")
        each.memory.append("user", "Hello")
    outside = Continuum.open(vault)
    assert (outside.memory.dedup(apply=True), outside.memory.consolidate()) == ([], None)
    assert len(memory.memory.consolidate().sources) == 1


def make_private(note):
    public = note.file.read_text()
    note.file.write_text(public.replace("---\n", "---\nprivate: true\n", 1))
    return public


def test_a_digest_is_private_while_one_of_its_entries_is(memory):
    salary, otter, heron = (memory.memory.append("user", f"The {word} grew") for word in ("salary", "otter", "heron"))
    digest = memory.memory.consolidate()
    assert len(memory.recall("salary")) == 2
    public = make_private(salary)
    for look_again in (memory.status, memory.reindex):
        look_again()
        assert memory.recall("salary") == [] and "salary" not in memory.summary("deep").text
        assert continuum("show", digest.id, status=1).stdout == ""
    assert memory.memory.consolidate(dry_run=True).sources == [otter.id, heron.id]
    memory.forget(heron.id, purge=True)
    assert "heron" not in digest.file.read_text()
    salary.file.write_text(public)
    assert {hit.id for hit in memory.recall("salary")} == {salary.id, digest.id}


@pytest.mark.parametrize("was_shared", [False, True])
def test_the_digest_of_a_private_entry_is_not_sent_and_is_withdrawn_with_it(tmp_path, was_shared):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    salary, otter = (ada.memory.memory.append("user", f"The {word} grew") for word in ("salary", "otter"))
    digest = ada.memory.memory.consolidate()
    if was_shared:
        team.settle()
    make_private(salary)
    assert ada.run("sync").stderr.count("--withdraw") == was_shared
    ada.run("sync", "--withdraw")
    team.settle()
    assert not any(b"salary" in data for data in bob.files().values()) and digest.file.exists()
    assert [hit.id for hit in bob.memory.recall("otter")] == [otter.id]
    assert (b"salary" in team.history()) == was_shared


@pytest.mark.parametrize("by_hand", [False, True])
def test_purging_an_entry_takes_its_tags_and_a_models_summary_out_of_its_digest(memory, vault, endpoint, by_hand):
    text = "Zebediah is ill #zebediah"
    write(vault, "Continuum/Journal/Typed.md", text) if by_hand else memory.memory.append("user", text)
    memory.memory.append("user", "The otter escaped #zoo")
    memory.config.set("models.digest", "mock")
    endpoint.answers = [said("- Heard from Zebediah")]
    digest = memory.memory.consolidate()
    assert memory.forget(memory.recall("zebediah", tier="now")[0].id, purge=True).remains == []
    assert "zebediah" not in digest.file.read_text().lower() and "otter" in memory.show(digest.id).body
    assert memory.show(digest.id).properties["tags"] == ["zoo"]


def test_an_entry_with_a_keyed_notes_earlier_text_is_stale(memory):
    memory.remember("Queue depth limit is 100", key="queue")
    old, _ = (memory.memory.append("user", f"Queue depth limit is {number}") for number in (100, 500))
    memory.remember("Queue depth limit is 500", key="queue")
    assert [hit.id for hit in memory.recall("queue depth") if hit.stale] == [old.id]
    assert "is 100" not in memory.summary().text


def test_every_personal_note_is_in_the_profile(memory):
    note = memory.remember("My laptop runs Debian", scope="personal")
    assert memory.memory.profile().text == f"## Other personal notes\n- My laptop runs Debian ({note.id})"


def hide(how, note, folder):
    if how.startswith("."):
        write(folder, how, note.file.name)
    elif how == "personal":
        note.file.write_text(note.file.read_text().replace("---\n", "---\nscope: personal\n", 1))
    else:
        make_private(note)
        note.file.rename(folder / "Mine.md")


@pytest.mark.parametrize("how", ["moved", "personal", ".continuumignore", ".gitignore"])
def test_however_an_entry_is_hidden_its_digest_stays_here(tmp_path, how):
    team = Team(tmp_path)
    ada = team.add("ada")
    salary = ada.memory.memory.append("user", "The salary grew")
    ada.memory.memory.consolidate()
    assert ada.memory.recall("salary")
    hide(how, salary, ada.folder)
    ada.sync()
    assert b"salary" not in team.history()
    for look_again in (ada.memory.status, ada.memory.reindex):
        look_again()
        assert bool(ada.memory.recall("salary")) == (how in ("personal", ".gitignore"))


def test_a_digest_outlives_a_deleted_entry_once_it_no_longer_links_to_it(memory):
    entry = memory.memory.append("user", "The otter escaped")
    digest = memory.memory.consolidate()
    entry.file.unlink()
    assert memory.recall("otter") == []
    assert ["`sources`" in each.message for each in memory.status().problems] == [True]
    digest.file.write_text(digest.file.read_text().replace(f'sources:\n  - "[[{entry.file.stem}]]"\n', ""))
    assert [hit.id for hit in memory.recall("otter")] == [digest.id]


def test_a_teammates_renamed_digest_is_withdrawn_too_and_stays_so_when_the_entry_is_deleted(tmp_path):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    salary = ada.memory.memory.append("user", "The salary grew")
    team.settle()
    digest = bob.memory.memory.consolidate()
    write(digest.file.parent, "Week 12.md", digest.file.read_text().replace(digest.id, "D-aaaaaaaa"))
    bob.sync()
    make_private(salary)
    ada.sync(withdraw=True)
    assert len(ada.sync().held) == 2
    ada.sync(withdraw=True)
    salary.file.unlink()
    team.settle()
    assert not any(b"salary" in data for data in bob.files().values())


def test_a_mere_link_to_a_private_note_hides_nothing(tmp_path):
    team = Team(tmp_path)
    ada = team.add("ada")
    ada.write("Knowledge/Diary.md", "---\nprivate: true\n---\n")
    ada.write("Knowledge/Mail.md", '---\ntags: [digest]\nsources: ["[[Diary]]"]\n---\nOtters')
    ada.memory.memory.append("user", "Otters")
    ada.memory.set_properties(ada.memory.memory.consolidate().id, {"related": "[[Diary]]"})
    ada.sync()
    team.add("bob")
    assert [len(machine.memory.recall("otters")) for machine in team.machines] == [3, 3]
