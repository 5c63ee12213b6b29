"""What a person, an editor or a plugin does to a memory, and what must follow from it."""

import os
import re
import shlex
import shutil
import sys
import time
from datetime import date

import pytest

from tests.support import continuum, write

PORT = "Staging listens on 6543"


def edit(note, old, new):
    note.file.write_text(note.file.read_text().replace(old, new))


def as_released(note):
    """Make a note look as 0.2.0 wrote it."""
    note.file.write_text(re.sub(r"auto_title: .*\n", "", note.file.read_text()))


def knowledge_lines(memory):
    return [line for line in memory.summary().text.splitlines() if line.startswith("- K-")]


def line_of(note, text):
    return f"- {note.id} {text} ({date.today()})"


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(
    ("text", "edited"),
    [
        (PORT, "Staging listens on 7000"),
        (PORT, "The database has moved to port 7000"),
        ("Use tabs", "Use spaces"),
        ("Always run ruff format", "Do not always run ruff format"),
        ("Is it: a/b or c?", "Is it: a/b or d"),
        ("The nightly job copies every invoice of the day to the archive in Frankfurt at two", "No job runs at night"),
    ],
)
def test_an_automatic_title_follows_the_text(memory, text, edited, is_released):
    note = memory.remember(text)
    if is_released:
        as_released(note)
    head, _, body = note.file.read_text().rpartition("---\n")
    note.file.write_text(f"{head}---\n{body.replace(text, edited)}")
    assert knowledge_lines(memory) == [line_of(note, edited)]
    assert memory.recall(edited)[0].title == edited
    assert memory.show(note.file.stem).title == edited


def test_the_words_of_an_outdated_title_find_nothing(memory):
    edit(memory.remember(PORT), "6543\n", "7000\n")
    assert memory.recall("6543") == []


def test_an_automatic_title_follows_a_text_that_is_written_anew(memory):
    note = memory.remember("Always format the whole repository")
    edit(note, "Always format the whole repository\n", "Only touch your own files\n")
    assert knowledge_lines(memory) == [line_of(note, "Only touch your own files")]


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize("title", ["Staging port", "Why we moved the database"])
def test_a_chosen_title_stays(memory, title, is_released):
    note = memory.remember(PORT, title=title)
    if is_released:
        as_released(note)
    edit(note, "6543\n", "7000\n")
    assert knowledge_lines(memory) == [line_of(note, f"{title}: Staging listens on 7000")]


def test_a_chosen_title_that_reads_like_the_text_stays(memory):
    assert memory.remember(PORT, title="Staging listens here").title == "Staging listens here"


def test_a_name_that_a_person_gives_the_file_is_its_title(memory):
    note = memory.remember(PORT)
    note.file.rename(note.file.with_name(f"Staging listens there ({note.id}).md"))
    assert memory.show(note.id).title == "Staging listens there"


TEXT = "Don't deploy on Fridays:\n* it is *risky*\n* nobody is there"
HARMLESS = {
    "a heading": lambda text, name: text.replace("---\nDon't", f"---\n\n# {name}\n\nDon't"),
    "a title": lambda text, name: text.replace("type:", f'title: "{name}"\ntype:'),
    "dates": lambda text, _: text.replace("type:", "date created: 2020-05-01\ndate modified: May 2nd 2020\ntype:"),
    "empty properties": lambda text, _: text.replace("type:", "tags: []\npinned:\nprivate: false\nstatus:\ntype:"),
    "a block id": lambda text, _: text.replace("there\n", "there ^a1b2c3\n"),
    "a comment": lambda text, _: f"{text}\n%% ask Dana about the heron %%\n",
    "line ends": lambda text, _: text.replace("\n", "\r\n"),
}
OF_STYLE = {
    "list marks": lambda text, _: text.replace("\n* ", "\n- "),
    "emphasis": lambda text, _: text.replace("*risky*", "_risky_"),
    "curly quotes": lambda text, _: text.replace("---\nDon't", "---\nDon’t"),
}


@pytest.mark.parametrize("change", HARMLESS | OF_STYLE)
def test_what_a_plugin_does_changes_no_result(memory, home, change):
    note = memory.remember(TEXT)
    memory.remember(PORT)

    def results():
        return [(hit.id, hit.score, hit.date) for hit in memory.recall("deploy on Fridays or in May")]

    before, briefed = results(), knowledge_lines(memory)
    note.file.write_bytes((HARMLESS | OF_STYLE)[change](note.file.read_text(), note.file.stem).encode())
    assert results() == before
    if change in HARMLESS:
        assert knowledge_lines(memory) == briefed
    assert memory.show(note.id).title == note.title
    assert memory.remember(TEXT).existing


@pytest.mark.parametrize("folder", ["Knowledge", "Tasks"])
def test_an_edit_by_continuum_does_not_move_a_date(memory, vault, folder):
    file = write(vault, f"Continuum/{folder}/Port.md", PORT)
    then = time.mktime((2025, 1, 10, 9, 0, 0, 0, 0, -1))
    os.utime(file, (then, then))
    memory.set_properties("Port", {"tags": ["db"]})
    assert [hit.date for hit in memory.recall("staging", as_of="2025-06-01")] == ["2025-01-10"]


def test_a_hit_and_a_briefing_line_have_a_date_and_name_only_another_user(memory, vault):
    header = "---\nauthor: codex\nuser: {}\ncreated: 2026-03-09\n{}---\n"
    write(vault, "Continuum/Knowledge/Port.md", header.format("bob", "revised: 2026-04-01\n") + PORT)
    write(vault, "Continuum/Knowledge/Host.md", header.format("Ada", "") + "Staging runs in Frankfurt")
    write(vault, "Book.md", "---\nauthor: Tolstoy\ncreated: 2026-02-01\n---\nOn staging a play")
    found = {hit.title: (hit.date, hit.owner) for hit in memory.recall("staging")}
    assert found == {"Port": ("2026-04-01", "bob"), "Host": ("2026-03-09", None), "Book": ("2026-02-01", None)}
    assert " · 2026-04-01 · by bob\n" in continuum("recall", "staging").stdout
    assert f"{PORT} (2026-04-01, by bob)" in memory.summary().text
    assert "Frankfurt (2026-03-09)" in memory.summary().text


def live_ports(memory):
    return sorted(hit.snippet[-4:] for hit in memory.recall("staging"))


@pytest.mark.parametrize("link", ['"[[{id}]]"', '"[[{name}]]"', "{id}", "[[{name}]]", PORT, '["[[{name}|the old]]"]'])
def test_supersedes_typed_by_hand_counts_for_as_long_as_it_stands(memory, vault, link):
    old = memory.remember(PORT)
    typed = link.format(id=old.id, name=old.file.stem)
    new = write(vault, "Continuum/Knowledge/New.md", f"---\nsupersedes: {typed}\n---\nStaging moved to 7000")
    assert live_ports(memory) == ["7000"]
    assert "6543" not in memory.summary().text
    assert memory.show(old.id).status == "superseded"
    assert len(memory.recall("staging", retired=True)) == 2
    new.write_text("Staging moved to 7000")
    assert live_ports(memory) == ["6543", "7000"]


@pytest.mark.parametrize("link", ['"[[{id}]]"', "{id}", "[[{name}]]", PORT])
def test_the_next_remember_makes_it_a_link_that_obsidian_can_follow(memory, vault, link):
    old = memory.remember(PORT)
    typed = link.format(id=old.id, name=old.file.stem)
    new = write(vault, "Continuum/Knowledge/New.md", f"---\nsupersedes: {typed}\n---\nStaging moved to 7000")
    assert "is now a link" in continuum("remember", "The otter swims").stderr
    assert f'"[[{old.file.stem}]]"' in new.read_text()
    assert live_ports(memory) == ["7000"]
    assert "is now a link" not in continuum("remember", "The heron waits").stderr


@pytest.mark.parametrize("is_hidden", [False, True])
def test_it_leaves_a_link_that_obsidian_follows_and_the_id_of_a_hidden_memory(memory, vault, is_hidden):
    old = memory.remember(PORT)
    typed = f'"[[{old.file.stem}|the old]]"'
    if is_hidden:
        edit(old, "type:", "private: true\ntype:")
        typed = old.id
    text = f"---\nsupersedes: {typed}\n---\nStaging moved to 7000"
    new = write(vault, "Continuum/Knowledge/New.md", text)
    memory.remember("The otter swims")
    assert new.read_text() == text


def test_memories_that_supersede_each_other_both_stay(memory, vault):
    write(vault, "Continuum/Knowledge/A.md", "---\nsupersedes: B\n---\nStaging is on 6543")
    write(vault, "Continuum/Knowledge/B.md", "---\nsupersedes: A\n---\nStaging is on 7000")
    assert live_ports(memory) == ["6543", "7000"]


@pytest.mark.parametrize("way", ["restore", "by hand"])
def test_a_superseded_memory_can_be_brought_back(memory, way):
    old = memory.remember(PORT)
    memory.remember("Staging moved to 7000", supersedes=old.id)
    if way == "restore":
        memory.restore(old.id)
    else:
        edit(old, "status: superseded\n", "")
    assert live_ports(memory) == ["6543", "7000"]


def test_an_edit_by_continuum_does_not_move_the_date_of_the_users_own_note(memory, vault, home):
    file = write(vault, "Port.md", PORT)
    then = time.mktime((2025, 1, 10, 9, 0, 0, 0, 0, -1))
    os.utime(file, (then, then))
    memory.set_properties("Port", {"tags": ["db"]})
    assert [hit.date for hit in memory.recall("staging")] == ["2025-01-10"]
    memory.set_properties("Port", {"tags": ["ports"]})
    shutil.rmtree(home / "cache")
    assert [hit.date for hit in memory.recall("staging", as_of="2025-06-01")] == ["2025-01-10"]
    assert "created" not in file.read_text()
    file.write_text("Staging listens on 7000")
    assert [hit.date for hit in memory.recall("staging")] == [str(date.today())]


@pytest.mark.parametrize(
    "text", [PORT, "Always format the whole repository", "The database is Postgres", "We use pnpm"]
)
def test_an_automatic_title_of_the_last_release_follows_a_text_with_no_word_in_common(memory, text):
    note = memory.remember(text)
    as_released(note)
    assert knowledge_lines(memory) == [line_of(note, text)]
    edit(note, f"{text}\n", "Only touch your own files\n")
    assert knowledge_lines(memory) == [line_of(note, "Only touch your own files")]
    shutil.rmtree(memory._context.settings.cache)
    assert knowledge_lines(memory) == [line_of(note, "Only touch your own files")]


def test_a_statement_that_was_chosen_as_a_title_in_the_last_release_stays(memory):
    note = memory.remember("It leaks file handles under load.", title="Do not upgrade to httpx 0.28")
    assert "auto_title" not in note.file.read_text()
    assert [hit.title for hit in memory.recall("httpx")] == ["Do not upgrade to httpx 0.28"]


def test_a_title_in_supersedes_reaches_no_personal_note_and_no_other_project(memory, vault):
    memory.remember("I run tests with pytest -x", key="test-command", category="preference")
    write(vault, "Continuum/Knowledge/New.md", '---\nsupersedes: "[[Test command]]"\n---\nRun just test')
    write(vault, "Continuum/Knowledge/Port.md", f"---\nproject: shop\n---\n{PORT}")
    edit(memory.remember("My tunnel is on 7000", scope="personal"), "type:", 'supersedes: "[[Port]]"\ntype:')
    assert len(memory.memory.live()) == 4


def test_a_change_in_the_editor_moves_the_date(memory, vault):
    os.utime(write(vault, "Ops.md", "The backup runs at 3am."), (1e9, 1e9))
    code = "import sys, pathlib; f = pathlib.Path(sys.argv[1]); f.write_bytes(f.read_bytes().replace(b'3am', b'4am'))"
    continuum("edit", "Ops", env={**os.environ, "EDITOR": shlex.join([sys.executable, "-c", code])})
    assert [hit.date for hit in memory.recall("backup")] == [str(date.today())]


@pytest.mark.parametrize("old_scope", ["project", "personal"])
def test_supersedes_typed_by_hand_counts_between_the_personal_and_the_shared_folder(memory, old_scope):
    old = memory.remember(PORT, scope=old_scope)
    new = memory.remember("Staging moved to 7000", scope="project" if old_scope == "personal" else "personal")
    link = f'supersedes: "[[{old.id}]]"\n'
    edit(new, "type:", f"{link}type:")
    assert live_ports(memory) == ["7000"]
    assert "6543" not in memory.summary().text
    assert memory.show(old.id.lower()).status == "superseded"
    edit(old, "type:", f'supersedes: "[[{new.id}]]"\ntype:')
    assert live_ports(memory) == ["6543", "7000"]
    edit(new, link, "")
    assert live_ports(memory) == ["6543"]
