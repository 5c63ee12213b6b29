import pytest

from tests.importers.test_importing import row
from tests.support import continuum, write


@pytest.fixture
def transcript(memory, project, home):
    return write(home.parent, ".claude/projects/ours/s1.jsonl", row("user", "Why is the otter slow?", project))


@pytest.fixture
def note(memory, transcript):
    memory.imports.history("claude")
    return memory.recall("otter")[0].file


def test_a_conversation_that_would_be_excluded_waits_for_a_later_import(memory, project, transcript, note):
    ignore_file = write(note.parents[1], ".continuumignore", "*heron*")
    write(transcript.parent, "s2.jsonl", row("user", "Where is the heron?", project, "s2"))
    assert str(ignore_file) in continuum("import", "claude").stderr
    assert list(note.parent.iterdir()) == [note]
    ignore_file.unlink()
    memory.imports.history("claude")
    assert len(memory.recall("heron")) == 1


def test_an_excluded_transcript_is_not_imported(memory, transcript):
    write(transcript.parent, ".continuumignore", "s1.jsonl")
    assert "private or excluded" in continuum("import", "claude").stderr
    assert memory.recall("otter") == []


def test_a_conversation_made_private_stays_so_when_it_goes_on(memory, project, transcript, note):
    note.write_text(note.read_text().replace("---", "---\nprivate: true", 1))
    transcript.write_text(transcript.read_text() + row("assistant", "It eats too much.", project))
    done = continuum("import", "claude")
    assert "otter" not in done.stdout + done.stderr
    assert memory.recall("otter") == []


def test_the_title_of_a_hidden_conversation_is_not_listed(memory, note):
    write(note.parent, ".continuumignore", "*.md")
    assert memory.imports.status() == []
    assert memory.imports.history("claude") == []


def test_the_rest_of_a_memory_file_is_imported_beside_a_private_checklist(memory, vault, project, warnings):
    checklist = write(vault, "Continuum/Projects/billing/Checklist.md", "---\nprivate: true\n---\n")
    file = write(project, ".continuum/memory.md", "- [ ] Feed the otter\n")
    memory.imports.markdown(file)
    assert "is private" in str(warnings[-1])
    checklist.write_text("# Checklist\n")
    memory.imports.markdown(file)
    assert [item.text for item in memory.checklist.show().items] == ["Feed the otter"]
