import pytest

from tests.hooks.test_capturing import Talk, make_private, notes, spoken
from tests.support import write
from vaultkeeper.errors import NotFound

FACT = "Dana's locker code is 48z21"


@pytest.fixture
def talk(memory, project, home):
    return lambda session="s1": Talk(project, home.parent, "claude", session)


@pytest.fixture
def said(memory, talk):
    talk("other").turn("Why does the locker test fail?", "The heron broke the code.")
    talk().turn("Remember that the locker code is 48z21", f"Saved: {FACT}.\nThe otter is next.")
    talk().end_after_an_edit()
    return memory.remember(FACT)


def told(memory):
    hits = [(hit.title, hit.snippet) for every in (False, True) for hit in memory.recall("locker", retired=every)]
    return str([hits, memory.summary().text, memory.memory.proposals(), memory.imports.status()])


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_a_conversation_is_hidden_while_the_memory_that_it_repeats_is(memory, said, talk, how):
    (conversation,) = memory.recall("otter")
    text = said.file.read_text()
    rules = write(said.file.parent, ".continuumignore", "*.md" if how == "excluded" else "")
    if how == "private":
        make_private(said.file)
    assert "48z21" not in memory.summary().text
    assert "48z21" not in told(memory)
    with pytest.raises(NotFound):
        memory.show(conversation.id)
    assert len(memory.recall("heron")) == 1
    talk().turn("A stoat")
    assert memory.recall("stoat") == []
    rules.unlink()
    said.file.write_text(text)
    assert "A stoat" in memory.show(conversation.id).body


def test_deleting_the_hidden_memory_leaves_the_conversation_hidden(memory, said):
    make_private(said.file)
    assert memory.recall("48z21") == []
    said.file.unlink()
    assert "48z21" not in told(memory)


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_an_answer_that_quoted_a_users_note_follows_it(memory, talk, vault, how):
    filler = "Walruses gather beside the northern pier every single spring morning.\n" * 9
    note = write(vault, "Diary/Plan.md", f"{filler}Ask for a raise in March.\n")
    talk().turn("What is my plan?", "Your note says: ask for a raise in March.")
    talk().end_after_an_edit()
    assert len(memory.recall("raise")) == 2
    if how == "private":
        note.write_text(f"---\nprivate: true\n---\n{note.read_text()}")
    else:
        write(vault, ".continuumignore", "Diary/")
    assert "raise" not in memory.summary().text
    assert memory.recall("raise") == []


def test_an_excluded_backup_of_a_visible_note_hides_nothing(memory, said, vault):
    write(vault, ".continuumignore", "Backup/")
    write(vault, f"Backup/{said.file.name}", said.file.read_text())
    assert len(memory.recall("otter")) == 1


@pytest.mark.parametrize("imported", [False, True])
def test_a_purge_erases_the_lines_for_good(memory, said, talk, home, imported):
    if imported:
        memory.imports.history("claude")
    assert "48z21" in told(memory)
    memory.forget(said.id, purge=True)

    def holders():
        files = [file for file in home.rglob("*") if file.is_file()]
        return [file for file in files if "is 48z21" in file.name or b"is 48z21" in file.read_bytes()]

    assert holders() == []
    talk().turn("Is it gone?", f"Yes, I purged that {FACT}.")
    memory.imports.history("claude")
    assert "48z21" not in told(memory)
    assert holders() == []
    assert len(notes(home)) == 2
    assert spoken(home).count(("assistant", "[purged]\nThe otter is next.")) == 1
    assert ("assistant", "The heron broke the code.") in spoken(home)


def test_a_purge_of_a_hidden_memory_brings_the_rest_of_the_conversation_back(memory, said):
    make_private(said.file)
    assert memory.recall("48z21") == []
    memory.forget(said.id, purge=True)
    assert "48z21" not in told(memory)
    assert memory.recall("otter")[0].title == "Conversation"


@pytest.mark.parametrize("how", ["retracted", "superseded"])
def test_an_old_fact_in_a_conversation_is_marked_and_comes_last(memory, said, how):
    if how == "retracted":
        memory.forget(said.id, "Wrong")
    else:
        memory.remember("Dana's locker code is 7733", supersedes=said.id)
    hits = memory.recall("Dana locker code")
    assert ["48z21" in hit.snippet for hit in hits] == [hit.stale for hit in hits]
    assert hits[-1].stale
    assert "48z21" not in memory.summary().text
