"""An exclusion follows what it names, when that is renamed or moved on this machine."""

import os
import shutil

import pytest

from tests.support import continuum, git, paths, tree, write
from vaultkeeper import Continuum
from vaultkeeper.environments.places import plain_vault
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.exclusions import Exclusions, is_file_excluded
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.scan import scan

DAY = "The otter went to therapy.\n"
PAY = "The otter earns eleven fish a day.\n"


@pytest.fixture
def notes(tmp_path):
    root = tmp_path / "Plain"
    write(root, "Home/Diary/Day.md", DAY)
    write(root, "Work/Pay.md", PAY)
    write(root, ".continuumignore", "Home/Diary/\nWork/Pay.md\n")
    return root


def shown(root):
    return sorted(scan(Vault(root, None, "", state=root.parent / "state")).stamps)


def move(root, old, new):
    (root / new).parent.mkdir(parents=True, exist_ok=True)
    (root / old).rename(root / new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Home/Diary", "Home/Diaries"),
        ("Home/Diary", "Old/Journal"),
        ("Home", "House"),
        ("Work", "Job"),
        ("Work/Pay.md", "Work/Wages.md"),
        ("Work/Pay.md", "Pay.md"),
    ],
)
@pytest.mark.parametrize(
    ("file", "rules"),
    [
        (".continuumignore", "Home/Diary/\nWork/Pay.md\n"),
        (".continuumignore", "Home/Diary/*.md\nWork/P*\n"),
        (".obsidian/app.json", '{"userIgnoreFilters": ["Home/Diary/", "Work/Pay.md"]}'),
    ],
)
def test_it_stays_excluded_under_its_new_name(notes, file, rules, old, new):
    (notes / ".continuumignore").unlink()
    write(notes, file, rules)
    assert shown(notes) == []
    move(notes, old, new)
    write(notes, "New.md", "Another note.\n")
    assert shown(notes) == ["New.md"]


def test_a_single_path_is_known_to_be_excluded_before_any_scan(notes, tmp_path):
    shown(notes)
    move(notes, "Home/Diary", "Diaries")
    assert Exclusions(Vault(notes, None, "", state=tmp_path / "state")).cover("Diaries/Later.md")
    assert is_file_excluded(notes / "Diaries/Day.md", tmp_path / "state")


def test_it_is_followed_again_and_its_old_names_are_free(notes):
    shown(notes)
    move(notes, "Work/Pay.md", "Wages.md")
    shown(notes)
    move(notes, "Wages.md", "Salary.md")
    write(notes, "Wages.md", "What is paid elsewhere.\n")
    assert shown(notes) == ["Wages.md"]


def test_a_folder_is_followed_when_a_new_one_takes_its_name(notes):
    shown(notes)
    move(notes, "Home/Diary", "Home/Last year")
    write(notes, "Home/Diary/New.md", "A new year.\n")
    assert shown(notes) == []


def test_it_is_followed_out_of_and_along_with_the_folder_that_holds_the_rule(notes):
    write(notes, ".continuumignore", "Home/\n")
    write(notes, "Work/.continuumignore", "Pay.md\n")
    shown(notes)
    for old, new in (("Work/Pay.md", "Work/Wages.md"), ("Work", "Job"), ("Job/Wages.md", "Wages.md"), ("Job", "Firm")):
        move(notes, old, new)
        assert shown(notes) == [], new


def test_it_is_followed_when_it_is_copied_and_deleted(notes):
    shown(notes)
    shutil.copytree(notes / "Home/Diary", notes / "Journal")
    shutil.rmtree(notes / "Home/Diary")
    write(notes, "Wages.md", f"# Wages\n\nMuch more has been added. {PAY}And still more.\n")
    (notes / "Work/Pay.md").unlink()
    assert shown(notes) == []


def save_anew(root, path, text):
    """Save as `sed -i` and many editors do."""
    write(root, ".saving", text).replace(root / path)


@pytest.mark.parametrize(
    ("seen", "text", "new"),
    [
        (PAY, "The otter earns twelve fish a day.\n", "Work/Wages.md"),
        (PAY, "The otter earns twelve fish a day.\n", "Wages.md"),
        ("水獭每天挣十一条鱼\n", "水獭每天挣十二条鱼\n", "Wages.md"),
        (PAY, "All is different now.\n", "Work/Wages.md"),
        (PAY, "All is different now.\n", "Old/Pay.md"),
        ("", PAY, "Work/Wages.md"),
    ],
)
def test_one_that_is_saved_anew_with_no_line_left_and_then_renamed_stays_excluded(notes, seen, text, new):
    write(notes, "Work/Pay.md", seen)
    shown(notes)
    save_anew(notes, "Work/Pay.md", text)
    move(notes, "Work/Pay.md", new)
    write(notes, "Trips/Lake.md", "We swim at noon.\n")
    assert shown(notes) == ["Trips/Lake.md"]
    assert shown(notes) == ["Trips/Lake.md"]


def test_one_that_is_saved_anew_is_followed_when_another_takes_its_name(notes):
    shown(notes)
    save_anew(notes, "Work/Pay.md", f"{PAY}And a bonus.\n")
    move(notes, "Work/Pay.md", "Work/Last year.md")
    write(notes, "Work/Pay.md", "A new year begins.\n")
    write(notes, "Work/Plan.md", "We dig a channel.\n")
    assert shown(notes) == ["Work/Plan.md"]


def test_deleting_it_puts_no_doubt_on_what_was_there_came_later_or_is_of_another_kind(notes):
    write(notes, "Work/Plan.md", "We dig a channel.\n")
    shown(notes)
    write(notes, "Work/Notes.md", "It rained.\n")
    shown(notes)
    save_anew(notes, "Work/Plan.md", "We dig two channels.\n")
    write(notes, "Work/Fact (K-k3f9x2ab).md", "An agent remembered this.\n")
    (notes / "Work/Pay.md").unlink()
    shown(notes)
    write(notes, "Work/Later.md", "It has stopped.\n")
    assert shown(notes) == ["Work/Fact (K-k3f9x2ab).md", "Work/Later.md", "Work/Notes.md", "Work/Plan.md"]


def test_a_person_is_told_of_a_doubt_and_settles_it_for_good(memory, vault):
    write(vault, "Pay.md", PAY)
    write(vault, ".continuumignore", "Pay.md\n")
    memory.recall("otter")
    write(vault, "Zoo.md", "One otter swims.\n")
    (vault / "Pay.md").unlink()
    assert "Zoo.md is excluded on this machine: Pay.md has gone" in continuum("recall", "otter").stderr
    write(vault, ".continuumignore", "Pay.md\n!/Zoo.md\n")
    assert paths(memory.recall("otter")) == ["Zoo.md"]
    move(vault, "Zoo.md", "Park.md")
    assert paths(memory.recall("otter")) == ["Park.md"]


def test_every_answer_to_a_person_names_a_doubt_also_in_a_plain_folder(folder, vault, monkeypatch):
    write(vault, "Pay.md", PAY)
    write(vault, "Pond.md", "An otter lives here.\n")
    write(vault, ".continuumignore", "Pay.md\n")
    folder.recall("otter")
    write(vault, "Zoo.md", "One otter swims.\n")
    (vault / "Pay.md").unlink()
    assert "Skipped Zoo.md because it may be" in continuum("recall", "otter", "--vault", vault).stderr
    assert "Skipped Zoo.md because it may be" in continuum("show", "Zoo", "--vault", vault, status=1).stderr
    assert "`!/Zoo.md` shows it" in continuum("status", "--vault", vault).stdout
    monkeypatch.setenv("CONTINUUM_AGENT", "codex")
    assert "Zoo" not in continuum("recall", "otter", "--vault", vault).stderr


def test_a_person_is_told_what_is_excluded_in_a_source(memory, tmp_path):
    source = write(tmp_path, "Wiki/Pay.md", PAY).parent
    write(source, ".continuumignore", "Pay.md\n")
    continuum("sources", "add", str(source))
    continuum("recall", "otter")
    move(source, "Pay.md", "Wages.md")
    assert f"In {source / '.continuumignore'}, `/Wages.md`" in continuum("recall", "otter").stderr


@pytest.mark.parametrize("away", [".trash/Away", "../Away"])
@pytest.mark.parametrize(("old", "new"), [("Work/Pay.md", "Wages.md"), ("Home/Diary", "Journal")])
def test_it_is_still_excluded_when_it_comes_back_under_another_name(notes, away, old, new):
    shown(notes)
    move(notes, old, away)
    shown(notes)
    move(notes, away, new)
    assert shown(notes) == []


@pytest.mark.parametrize("text", [PAY, PAY.replace("eleven", "twelve")])
def test_it_is_still_excluded_when_another_file_with_its_words_comes_back(notes, text):
    shown(notes)
    (notes / "Work/Pay.md").unlink()
    shown(notes)
    write(notes, "Wages.md", text)
    write(notes, "Work/Zoo.md", "The otter swims.\n")
    assert shown(notes) == ["Work/Zoo.md"]


def test_a_folder_is_still_excluded_when_it_is_copied_back(notes, tmp_path):
    shown(notes)
    move(notes, "Home/Diary", "../Away")
    shown(notes)
    shutil.copytree(tmp_path / "Away", notes / "Journal")
    assert shown(notes) == []


@pytest.mark.parametrize("others", [1, 6])
def test_a_folder_that_is_merged_into_another_takes_only_its_own_files_out_of_sight(notes, others):
    public = [f"Old/Public {number}.md" for number in range(others)]
    for path in public:
        write(notes, path, "Anyone may read this.\n")
    write(notes, "Home/Diary/May/Night.md", "The otter could not sleep.\n")
    shown(notes)
    move(notes, "Home/Diary/Day.md", "Old/Day.md")
    move(notes, "Home/Diary/May", "Old/May")
    (notes / "Home/Diary").rmdir()
    assert shown(notes) == public
    write(notes, "Old/Public later.md", "And this.\n")
    assert shown(notes) == [*public, "Old/Public later.md"]


def test_a_checkout_that_takes_it_away_puts_no_doubt_on_what_it_brings(notes):
    git(notes, "init", "-b", "main")
    git(notes, "add", "-A")
    git(notes, "commit", "-m", "First")
    git(notes, "checkout", "-b", "other")
    git(notes, "rm", "Work/Pay.md")
    write(notes, "Work/Api.md", "A reference for clients.\n")
    git(notes, "add", "-A")
    git(notes, "commit", "-m", "Second")
    git(notes, "checkout", "main")
    shown(notes)
    git(notes, "checkout", "other")
    assert shown(notes) == ["Work/Api.md"]


def test_a_purge_leaves_no_name_in_the_record(memory, vault, home):
    note = memory.remember("The otter earns eleven fish")
    write(note.file.parent, ".continuumignore", "The *\n")
    memory.recall("otter")
    continuum("forget", note.id, "--purge")
    memory.recall("otter")
    assert not [file for file in (home / "state/excluded").iterdir() if b"otter" in file.read_bytes()]


@pytest.mark.parametrize("backup", ["Wages.md~", ".trash/Wages.md"])
def test_an_editor_that_saves_a_new_file_does_not_show_it(notes, backup):
    shown(notes)
    move(notes, "Work/Pay.md", "Wages.md")
    shown(notes)
    move(notes, "Wages.md", backup)
    write(notes, "Wages.md", "All is different now.\n")
    assert shown(notes) == []


def test_it_is_still_excluded_when_it_comes_back_from_the_bin(notes):
    shown(notes)
    for old, new in (("Home/Diary", "Diaries"), ("Diaries", ".trash/Diaries"), (".trash/Diaries", "Diaries")):
        move(notes, old, new)
        assert shown(notes) == []


@pytest.mark.parametrize("rules_in", ["", "Home/"])
def test_it_outlasts_a_move_of_the_vault(notes, tmp_path, rules_in):
    shutil.rmtree(notes / "Work")
    (notes / ".continuumignore").unlink()
    write(notes, f"{rules_in}.continuumignore", "Diary/\n")
    shown(notes)
    move(notes, "Home/Diary", "Home/Diaries")
    shown(notes)
    shutil.copytree(notes, tmp_path / "Moved")
    shutil.rmtree(notes)
    assert shown(tmp_path / "Moved") == []


@pytest.mark.parametrize("rule", ["Home/Diary/", "Home/Diary/*", "Home/Diary/*.md"])
def test_moving_a_file_out_of_a_folder_that_is_still_there_shows_it(notes, rule):
    write(notes, ".continuumignore", f"Work/\n{rule}\n")
    shown(notes)
    move(notes, "Home/Diary/Day.md", "New/Day.md")
    assert shown(notes) == ["New/Day.md"]


def test_what_is_made_after_it_was_deleted_is_shown(notes):
    write(notes, "Work/Pay.md", f"# Today\n\nWhat did I learn today?\n{PAY}")
    write(notes, "Template.md", "What did I learn today?\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vaultkeeper.vault.place_search.SLACK_NS", 0)
        shown(notes)
        (notes / "Work/Pay.md").unlink()
        shutil.rmtree(notes / "Home/Diary")
        write(notes, "Trips/Day.md", "# Today\n\nWhat did I learn today?\n")
        assert shown(notes) == ["Template.md", "Trips/Day.md"]


def test_a_rule_for_a_kind_of_file_hides_no_note_after_a_rename(notes):
    write(notes, ".continuumignore", "Home/\n*.tmp\n")
    write(notes, "Work/Saved.tmp", "Saved by an editor.\n")
    write(notes, "Work/Other.tmp", "")
    shown(notes)
    move(notes, "Work/Saved.tmp", "Work/Saved.md")
    move(notes, "Work", "Job")
    assert shown(notes) == ["Job/Pay.md", "Job/Saved.md"]


@pytest.mark.parametrize("rules", ["Work/\n", "Work/\nHome/Diary/\n!/Diaries/\n", "Work/\nHome/Diary/\n!/Diaries\n"])
def test_dropping_the_rule_or_naming_an_exception_shows_it(notes, rules):
    shown(notes)
    move(notes, "Home/Diary", "Diaries")
    shown(notes)
    write(notes, ".continuumignore", rules)
    assert shown(notes) == ["Diaries/Day.md"]


def test_recall_keeps_it_hidden_without_the_cache_and_doctor_says_how_to_show_it(memory, vault, home):
    write(vault, "Diary/Day.md", DAY)
    write(vault, ".continuumignore", "Diary/\n")
    assert paths(memory.recall("otter")) == []
    move(vault, "Diary", "Diaries")
    shutil.rmtree(home / "cache")
    before = tree(vault)
    assert paths(Continuum.open(vault=vault).recall("otter")) == []
    assert tree(vault) == before
    assert "!/Diaries/" in continuum("doctor").stdout


def test_a_process_that_watches_the_vault_does_not_show_it(notes):
    settings = load_settings(os.environ)
    watched, cache = plain_vault(settings, notes), WatchedCache(settings)

    def indexed():
        return cache.ask([watched], lambda each: each[0].column("SELECT path FROM files"), Reporter())

    (notes / "Work/Pay.md").unlink()
    assert indexed() == []
    write(notes, "Work/Pay.md", PAY)
    assert indexed() == []
    move(notes, "Work/Pay.md", "Work/Wages.md")
    assert indexed() == []
    move(notes, "Work/Wages.md", "../Away.md")
    assert indexed() == []
    move(notes, "../Away.md", "Back.md")
    assert indexed() == []
    cache.forget(watched)


def test_a_copy_of_the_vault_keeps_it_excluded_and_a_stranger_does_not(notes, tmp_path):
    shown(notes)
    move(notes, "Home/Diary", "Journal")
    shown(notes)
    shutil.copytree(notes, tmp_path / "Copy")
    write(tmp_path / "Other", ".continuumignore", "Home/Diary/\n")
    write(tmp_path / "Other", "Journal/Ledger.md", "Nothing like it.\n")
    assert shown(tmp_path / "Copy") == []
    assert shown(tmp_path / "Other") == ["Journal/Ledger.md"]


def test_a_person_who_finds_nothing_is_told_and_an_agent_is_not(memory, vault, monkeypatch):
    write(vault, "draft-post.md", DAY)
    write(vault, ".continuumignore", "draft-*\n")
    memory.recall("otter")
    move(vault, "draft-post.md", "post.md")
    assert "`!/post.md` shows it" in continuum("recall", "otter").stderr
    assert "!/post.md" in continuum("status").stdout
    monkeypatch.setenv("CONTINUUM_AGENT", "codex")
    assert "post.md" not in continuum("recall", "otter").stderr + continuum("status").stdout
