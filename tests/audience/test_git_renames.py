"""An excluded note stays excluded when git renames it in a repository that is the user's own."""

import os
import shutil
import subprocess

import pytest

from tests.support import continuum, git, paths, remove_tree, tree, write
from vaultkeeper import Continuum
from vaultkeeper.environments.places import plain_vault
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.audience import Audience, audience_of_file

PAY = "".join(f"Line {number} says that the otter earns {number} fish.\n" for number in range(10))


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")


def share(checkout, tmp_path):
    """Make a folder a repository, and return a teammate's clone, from which it pulls."""
    git(checkout, "init", "-b", "main")
    commit(checkout)
    git(tmp_path, "clone", checkout, "teammate")
    git(checkout, "remote", "add", "origin", tmp_path / "teammate")
    return tmp_path / "teammate"


def rename(checkout, old, new):
    (checkout / new).parent.mkdir(parents=True, exist_ok=True)
    git(checkout, "mv", old, new)
    commit(checkout)


def pull(checkout, *options):
    git(checkout, "pull", *(options or ["--no-rebase"]), "origin", "main")


def found(memory):
    return paths(memory.recall("otter"))


@pytest.fixture
def teammate(memory, vault, tmp_path):
    write(vault, "Pay.md", PAY)
    write(vault, "Plan.md", "The plan.\n")
    write(vault, ".continuumignore", "Pay.md\nDiary/\n")
    clone = share(vault, tmp_path)
    assert found(memory) == []
    return clone


@pytest.fixture
def colleague(memory, vault, tmp_path):
    """A teammate, where the note lies in an excluded folder. The user may choose to move it out."""
    write(vault, "Diary/Pay.md", PAY)
    write(vault, "Diary/Other.md", "Nothing much.\n")
    write(vault, "Plan.md", "The plan.\n")
    write(vault, ".continuumignore", "Diary/\n")
    clone = share(vault, tmp_path)
    assert found(memory) == []
    return clone


@pytest.mark.parametrize(
    "options", [["--ff-only"], ["--rebase"], ["--no-rebase", "--squash"], ["--no-rebase", "--no-ff", "--no-commit"]]
)
def test_a_pull_does_not_bring_it_into_view(memory, vault, teammate, options):
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault, *options)
    assert (vault / "Wages.md").read_text() == PAY
    assert "otter" not in continuum("recall", "fish", status=0).stdout
    assert found(memory) == []


def test_nor_does_a_pull_that_stops_at_a_conflict(memory, vault, teammate):
    write(teammate, "Plan.md", "Theirs.\n")
    rename(teammate, "Pay.md", "Wages.md")
    write(vault, "Plan.md", "Mine.\n")
    commit(vault)
    with pytest.raises(subprocess.CalledProcessError):
        pull(vault)
    assert (vault / "Wages.md").exists()
    assert found(memory) == []


def test_it_is_followed_through_renames_and_rewrites(memory, vault, teammate):
    rename(teammate, "Pay.md", "Wages.md")
    write(teammate, "Wages.md", "Now the otter works for nothing.\n")
    commit(teammate)
    rename(teammate, "Wages.md", "Café/Gehälter.md")
    pull(vault)
    assert found(memory) == []
    rename(teammate, "Café/Gehälter.md", "Salaries.md")
    pull(vault)
    assert found(memory) == []


def test_a_rename_that_took_two_commits_is_followed(memory, vault, teammate):
    (teammate / "Pay.md").unlink()
    commit(teammate)
    write(teammate, "Wages.md", PAY)
    commit(teammate)
    pull(vault)
    assert found(memory) == []


def test_checking_out_a_commit_from_before_it_had_its_name_does_not_show_it(memory, vault, tmp_path):
    write(vault, "Draft.md", PAY)
    write(vault, ".continuumignore", "Pay.md\n")
    share(vault, tmp_path)
    rename(vault, "Draft.md", "Pay.md")
    assert found(memory) == []
    git(vault, "checkout", "HEAD~")
    assert found(memory) == []


@pytest.mark.parametrize("repository", ["above the vault", "inside the vault"])
def test_the_repository_need_not_be_the_vault(tmp_path, repository):
    root = tmp_path / "outer/Notes"
    checkout = root.parent if repository == "above the vault" else root / "Team"
    folder = (root / "Team").relative_to(checkout)
    write(root, "Team/Pay.md", PAY)
    write(root, ".obsidian/app.json", '{"userIgnoreFilters": ["Team/Pay.md"]}')
    teammate = share(checkout, tmp_path)
    rename(teammate, folder / "Pay.md", folder / "Wages.md")
    pull(checkout)
    assert found(Continuum.open(vault=root)) == []


def test_a_name_that_it_had_before_the_rule_was_written_is_not_excluded(folder, vault, tmp_path):
    write(vault, "Inbox/Pay.md", PAY)
    write(vault, "Inbox/Idea.md", "An idea.\n")
    teammate = share(vault, tmp_path)
    rename(teammate, "Inbox/Pay.md", "Pay.md")
    pull(vault)
    os.utime(vault / "Pay.md", (1, 1))
    write(vault, ".continuumignore", "Inbox/\n")
    assert found(folder) == ["Pay.md"]


def test_it_outlasts_the_cache_the_reflog_and_a_move_of_the_vault(memory, vault, teammate, home, tmp_path):
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    assert found(memory) == []
    shutil.rmtree(home / "cache")
    git(vault, "reflog", "expire", "--expire=now", "--all")
    assert found(memory) == []
    vault.rename(tmp_path / "Moved")
    assert found(Continuum.open(vault=tmp_path / "Moved")) == []


def test_a_process_that_watches_the_vault_does_not_show_it(vault, teammate):
    settings = load_settings(os.environ)
    watched, cache = plain_vault(settings, vault), WatchedCache(settings)

    def indexed():
        return cache.ask([watched], lambda each: each[0].column("SELECT path FROM files"), Reporter())

    assert "Plan.md" in indexed()
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    assert "Wages.md" not in indexed()
    cache.forget(watched)


def test_its_new_name_is_masked_and_it_is_not_read_by_path(memory, vault, teammate, home):
    write(teammate, "Plan.md", "The plan is in [[Wages]].\n")
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    before = tree(vault)
    assert "The plan is in [[hidden note]]." in continuum("show", "Plan").stdout
    assert audience_of_file(vault / "Wages.md", home / "state") is Audience.NOBODY
    assert tree(vault) == before


def test_the_users_own_move_shows_it_even_after_a_rebase(memory, vault, colleague):
    rename(vault, "Diary/Pay.md", "Wages.md")
    assert found(memory) == ["Wages.md"]
    rename(colleague, "Plan.md", "Aims.md")
    pull(vault, "--rebase")
    assert found(memory) == ["Wages.md"]


@pytest.mark.parametrize("way", ["reworded", "in two commits", "taken back"])
def test_the_users_own_move_shows_it_however_it_is_committed(memory, vault, colleague, way):
    if way == "reworded":
        rename(vault, "Diary/Pay.md", "Wages.md")
        git(vault, "commit", "--amend", "-m", "Better words")
    elif way == "in two commits":
        (vault / "Diary/Pay.md").rename(vault / "Wages.md")
        git(vault, "commit", "-am", "Delete")
        commit(vault)
    else:
        write(vault, "Wages.md", "What the otter is paid.\n")
        commit(vault)
        rename(vault, "Wages.md", "Diary/Wages.md")
        git(vault, "revert", "--no-edit", "HEAD")
    rename(colleague, "Plan.md", "Aims.md")
    pull(vault, "--no-rebase")
    assert found(memory) == ["Wages.md"]


def test_a_rename_that_the_user_once_made_is_not_theirs_when_a_teammate_makes_it(memory, vault, colleague):
    rename(vault, "Diary/Pay.md", "Wages.md")
    git(vault, "reset", "--hard", "HEAD~")
    assert found(memory) == []
    (colleague / "Diary/Pay.md").unlink()
    commit(colleague)
    write(colleague, "Wages.md", PAY)
    commit(colleague)
    pull(vault)
    assert found(memory) == []


@pytest.mark.parametrize("rules", ["Diary/\n", "Pay.md\n!/Wages.md\n"])
def test_dropping_the_rule_or_naming_an_exception_shows_it(memory, vault, teammate, rules):
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    assert found(memory) == []
    write(vault, ".continuumignore", rules)
    assert found(memory) == ["Wages.md"]


@pytest.mark.parametrize("way", ["squash", "amend"])
def test_committing_a_teammates_rename_does_not_make_it_the_users_own(memory, vault, teammate, way):
    rename(teammate, "Pay.md", "Wages.md")
    if way == "squash":
        pull(vault, "--no-rebase", "--squash")
        git(vault, "commit", "-m", "Their work")
    else:
        pull(vault)
        git(vault, "commit", "--amend", "-m", "Their work")
    assert found(memory) == []


@pytest.mark.parametrize("way", ["--rebase", "--no-rebase"])
@pytest.mark.parametrize("is_finished", [True, False])
def test_the_users_note_that_goes_along_with_a_renamed_folder_stays_excluded(memory, vault, tmp_path, way, is_finished):
    write(vault, "Diary/Old.md", "Nothing much.\n")
    write(vault, ".continuumignore", "Diary/\n")
    teammate = share(vault, tmp_path)
    assert found(memory) == []
    write(vault, "Diary/Pay.md", PAY)
    commit(vault)
    rename(teammate, "Diary", "Journal")
    with pytest.raises(subprocess.CalledProcessError):
        pull(vault, way)
    if is_finished:
        commit(vault)
    assert (vault / "Journal/Pay.md").exists()
    assert found(memory) == []


@pytest.mark.parametrize("who", ["one pull", "two pulls", "the user"])
def test_it_stays_excluded_when_the_folder_with_the_rule_moves(memory, vault, tmp_path, who):
    write(vault, "Work/Pay.md", PAY)
    write(vault, "Work/.continuumignore", "Pay.md\n")
    teammate = share(vault, tmp_path)
    assert found(memory) == []
    rename(teammate, "Work/Pay.md", "Work/Wages.md")
    if who != "one pull":
        pull(vault)
        assert found(memory) == []
    if who == "the user":
        (vault / "Work").rename(vault / "Job")
    else:
        rename(teammate, "Work", "Job")
        pull(vault)
    assert found(memory) == []


def test_a_rename_that_was_only_fetched_hides_no_other_note(memory, vault, teammate):
    rename(teammate, "Pay.md", "Wages.md")
    git(vault, "fetch", "origin")
    write(vault, "Wages.md", "What an otter is paid elsewhere.\n")
    assert found(memory) == ["Wages.md"]


def test_without_git_a_vault_with_exclusions_is_not_searched_after_a_pull(vault, teammate, tmp_path):
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    no_git = {**os.environ, "PATH": str(tmp_path)}
    assert "because git fails" in continuum("recall", "otter", env=no_git, status=1).stderr
    (vault / ".continuumignore").unlink()
    assert "Wages.md" in continuum("recall", "otter", env=no_git).stdout


def test_a_partial_clone_is_followed_without_its_remote(tmp_path):
    origin = write(tmp_path, "origin/Pay.md", PAY).parent
    write(origin, ".continuumignore", "Pay.md\n")
    git(origin, "init", "-b", "main")
    git(origin, "config", "uploadpack.allowFilter", "true")
    commit(origin)
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "clone")
    write(origin, "Pay.md", f"{PAY}More.\n")
    rename(origin, "Pay.md", "Wages.md")
    write(origin, "Wages.md", f"{PAY}Still more.\n")
    commit(origin)
    pull(tmp_path / "clone")
    remove_tree(origin)
    assert found(Continuum.open(vault=tmp_path / "clone")) == []


def test_doctor_names_it_to_a_person_only(vault, teammate):
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    assert "!/Wages.md" in continuum("doctor").stdout
    assert "Wages" not in continuum("doctor", env={**os.environ, "CONTINUUM_AGENT": "codex"}).stdout


@pytest.mark.parametrize("is_seen_between", [True, False])
@pytest.mark.parametrize("how", ["deleted", "renamed again"])
def test_a_name_that_it_has_left_is_free_for_another_note(memory, vault, teammate, how, is_seen_between):
    rename(teammate, "Pay.md", "Wages.md")
    if is_seen_between:
        pull(vault)
        assert found(memory) == []
    if how == "deleted":
        (teammate / "Wages.md").unlink()
        commit(teammate)
    else:
        rename(teammate, "Wages.md", "Salaries.md")
    pull(vault)
    assert found(memory) == []
    write(vault, "Wages.md", "What an otter is paid elsewhere.\n")
    assert found(memory) == ["Wages.md"]


@pytest.mark.parametrize("way", ["untracked", "restored", "checked out", "renamed back"])
def test_it_is_still_excluded_when_it_is_back_under_a_name_that_it_had_left(memory, vault, teammate, way):
    rename(teammate, "Pay.md", "Wages.md")
    pull(vault)
    git(vault, "rm", "--cached", "Wages.md")
    git(vault, "commit", "-m", "Keep it out of git")
    assert found(memory) == []
    if way == "restored":
        write(vault, "Wages.md", f"# Kept\n\n{PAY.splitlines()[3].upper()} And more.\n")
    elif way == "checked out":
        write(teammate, "Wages.md", "Now the otter works for nothing.\n")
        commit(teammate)
        git(vault, "fetch", "origin")
        git(vault, "checkout", "--force", "origin/main")
    elif way == "renamed back":
        rename(teammate, "Wages.md", "Salaries.md")
        write(teammate, "Salaries.md", "Now the otter works for nothing.\n")
        commit(teammate)
        rename(teammate, "Salaries.md", "Wages.md")
        git(vault, "fetch", "origin")
        git(vault, "reset", "--hard", "origin/main")
    assert found(memory) == []


def test_a_new_name_that_is_checked_out_beside_the_old_one_is_excluded(memory, vault, teammate):
    rename(teammate, "Pay.md", "Wages.md")
    git(vault, "fetch", "origin")
    git(vault, "checkout", "origin/main", "--", ".")
    assert (vault / "Pay.md").exists()
    assert found(memory) == []


def test_a_fresh_clone_follows_a_file_and_a_whole_folder_but_not_what_was_filed_from_an_inbox(tmp_path):
    origin = write(tmp_path, "origin/.continuumignore", "Pay.md\nDiary/\nInbox/\n").parent
    for path in ("Pay.md", "Diary/May/1.md", "Diary/2.md", "Inbox/A.md", "Inbox/B.md"):
        write(origin, path, f"The otter in {path}\n")
    git(origin, "init", "-b", "main")
    commit(origin)
    for old, new in (("Pay.md", "Wages.md"), ("Diary", "Journal"), ("Inbox/A.md", "A.md"), ("Inbox/B.md", "B.md")):
        rename(origin, old, new)
    git(tmp_path, "clone", origin, "clone")
    assert sorted(found(Continuum.open(vault=tmp_path / "clone"))) == ["A.md", "B.md"]


@pytest.fixture
def moved_on_a_branch(memory, vault, colleague):
    """The user's own move is on the branch `tidy`, and has been seen. `main` is checked out, with a newer commit."""
    git(vault, "checkout", "-b", "tidy")
    rename(vault, "Diary/Pay.md", "Wages.md")
    assert found(memory) == ["Wages.md"]
    git(vault, "checkout", "main")
    write(vault, "Plan.md", "Another plan.\n")
    commit(vault)


@pytest.mark.parametrize("is_seen_between", [True, False])
@pytest.mark.parametrize(
    "way", ["merge tidy", "merge --no-commit tidy", "merge --squash tidy", "reset --hard tidy~0", "rebase tidy"]
)
def test_the_users_own_move_shows_it_when_git_brings_it_back(memory, vault, moved_on_a_branch, way, is_seen_between):
    if is_seen_between:
        assert found(memory) == []
    git(vault, *way.split())
    assert found(memory) == ["Wages.md"]


@pytest.mark.parametrize(("path", "shown"), [("Wages.md", ["Salaries.md"]), ("Diary/Wages.md", [])])
def test_a_teammates_rename_after_the_users_own_changes_nothing(memory, vault, colleague, path, shown):
    git(vault, "checkout", "-b", "tidy")
    rename(vault, "Diary/Pay.md", path)
    found(memory)
    git(colleague, "pull", "origin", "tidy")
    rename(colleague, path, "Salaries.md")
    git(vault, "checkout", "main")
    rename(vault, "Plan.md", "Aims.md")
    pull(vault)
    assert found(memory) == shown


def test_the_users_own_move_shows_it_after_a_rebase_onto_an_address(memory, vault, colleague):
    rename(vault, "Diary/Pay.md", "Wages.md")
    rename(colleague, "Plan.md", "Aims.md")
    git(vault, "pull", "--rebase", colleague.as_uri(), "main")
    assert found(memory) == ["Wages.md"]


@pytest.mark.parametrize("first", ["the user moved it out and back", "the teammate renamed it"])
def test_an_earlier_rename_does_not_account_for_one_that_took_two_commits(memory, vault, colleague, first):
    if first == "the teammate renamed it":
        rename(colleague, "Diary/Pay.md", "Salaries.md")
        git(colleague, "rm", "Salaries.md")
    else:
        rename(vault, "Diary/Pay.md", "Wages.md")
        rename(vault, "Wages.md", "Diary/Pay.md")
        git(colleague, "rm", "Diary/Pay.md")
    commit(colleague)
    write(colleague, "Wages.md", PAY)
    commit(colleague)
    pull(vault)
    assert found(memory) == []


MORE = "".join(f"Plan {number} is to dig another channel to the sea.\n" for number in range(5))


@pytest.mark.parametrize("way", ["pull", "two commits", "unfinished merge"])
def test_a_rename_with_a_large_edit_is_followed(memory, vault, tmp_path, way):
    write(vault, ".continuumignore", "Diary/\n")
    write(vault, "Diary/Day.md", "The otter is leaving in May.\n")
    write(vault, "Diary/Other.md", "Nothing much.\n")
    teammate = share(vault, tmp_path)
    assert found(memory) == []
    (teammate / "Diary/Day.md").unlink()
    if way == "two commits":
        commit(teammate)
    write(teammate, "Plan.md", f"- The otter is leaving in May. So we hear.\n{MORE}")
    commit(teammate)
    pull(vault, *(["--no-rebase", "--squash"] if way == "unfinished merge" else []))
    assert found(memory) == []


def test_a_rename_that_changes_every_line_a_little_is_followed(memory, vault, colleague):
    (colleague / "Diary/Pay.md").unlink()
    write(colleague, "Wages.md", PAY.replace("fish", "crabs"))
    write(colleague, "Zoo.md", "One otter swims.\n")
    commit(colleague)
    pull(vault)
    assert found(memory) == ["Zoo.md"]


def test_a_fresh_clone_follows_a_large_edit_but_not_a_templates_line(tmp_path):
    origin = write(tmp_path, "origin/.continuumignore", "Pay.md\n").parent
    write(origin, "Template.md", "What was decided today?\n")
    write(origin, "Pay.md", "# Minutes\nWhat was decided today?\nThe otter gets a raise.\n")
    git(origin, "init", "-b", "main")
    commit(origin)
    (origin / "Pay.md").unlink()
    write(origin, "Wages.md", f"The otter gets a raise.\n{MORE}")
    write(origin, "Meeting.md", f"# Minutes\nWhat was decided today?\nAn otter came.\n{MORE}")
    commit(origin)
    git(tmp_path, "clone", origin, "clone")
    assert found(Continuum.open(vault=tmp_path / "clone")) == ["Meeting.md"]


def test_a_teammate_cannot_move_it_out_of_a_folder_that_the_user_has_renamed(memory, vault, colleague):
    rename(vault, "Diary", "Diaries")
    assert found(memory) == []
    pull(colleague)
    rename(colleague, "Diaries/Pay.md", "Wages.md")
    pull(vault)
    assert found(memory) == []
