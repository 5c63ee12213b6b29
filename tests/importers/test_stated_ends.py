"""What is imported from a file with an end date says when it ends."""

import pytest

from tests.support import continuum, write

FACT = "The narwhal API listens on 1111"
LONG = "# Waiver\n\n" + "Some words on paperwork in general.\n\n" * 80 + FACT


@pytest.fixture
def take(memory, tmp_path):
    def take(name, text, end=None, **options):
        if end:
            text = f"---\nvalid_until: {end}\n---\n{text}"
        return memory.imports.markdown(write(tmp_path / "source", name, text), **options)

    return take


def live(memory):
    return sorted(note.title for note in memory.list(type="knowledge") if note.live)


@pytest.mark.parametrize(
    ("end", "title"),
    [
        ("2999-03-01", "Until 2999-03-01: Port"),
        ("03/04/2999", 'Until "03/04/2999": Port'),
        ("Q2", 'Until "Q2": Port'),
        ("'[[Launch]]'", 'Until "…": Port'),
        ("never", "Port"),
        ("null", "Port"),
    ],
)
def test_the_end_is_stated_as_typed(memory, take, end, title):
    take("Port.md", FACT, end)
    assert live(memory) == [title]


@pytest.mark.parametrize("name", ["Waiver.md", "MEMORY.md"])
@pytest.mark.parametrize("earlier_ends", [[], [None], ["Q2"]])
def test_a_long_memory_shows_its_end_in_recall_and_in_the_briefing(memory, take, name, earlier_ends):
    for end in [*earlier_ends, "2999-03-01"]:
        take(name, LONG, end)
    assert [hit.title for hit in memory.recall("narwhal")] == ["Until 2999-03-01: Waiver"]
    assert "Until 2999-03-01: " in continuum("summary").stdout


def test_each_entry_follows_the_end_of_its_file(memory, take):
    for end, label in [(None, ""), ("2999-03-01", "Until 2999-03-01: "), ("Q2", 'Until "Q2": '), (None, "")]:
        take("MEMORY.md", "- Carp fly\n- Otters swim", end)
        assert live(memory) == [f"{label}Carp fly", f"{label}Otters swim"]
    assert len(memory.list(type="knowledge")) == 2


def test_only_a_changed_end_counts_as_a_change(memory, take):
    take("Port.md", FACT, "Q2")
    assert take("Port.md", FACT, "Q2")[0].change == "unchanged"
    assert take("Port.md", FACT, "Q3", dry_run=True)[0].change == "updated"
    assert live(memory) == ['Until "Q2": Port']


def test_an_end_that_has_passed_archives_the_memory(memory, take):
    take("Port.md", FACT, "2999-03-01")
    take("Port.md", FACT, "2020-03-01")
    assert live(memory) == []


def test_entries_that_end_together_do_not_seem_to_replace_each_other(take):
    take("MEMORY.md", "- Use pnpm\n- Use tabs\n- Otters swim", "2999-03-01")
    assert "perhaps replaced" not in continuum("summary").stdout


def test_a_new_end_brings_back_nothing_that_was_forgotten(memory, take):
    take("Port.md", FACT)
    memory.forget(memory.list(type="knowledge")[0].id, reason="Wrong")
    take("Port.md", FACT, "Q2")
    assert live(memory) == []


@pytest.mark.parametrize("new_name", ["old/Port.md", "Gate.md"])
def test_a_file_that_was_moved_as_it_gained_an_end_leaves_no_twin(memory, take, tmp_path, new_name):
    take("Port.md", FACT)
    (tmp_path / "source/Port.md").unlink()
    take(new_name, FACT, "Q2")
    assert live(memory) == ['Until "Q2": Port']


@pytest.mark.parametrize(("ending", "lasting"), ["AB", "BA"])
def test_another_file_that_says_the_same_keeps_it_without_an_end(memory, take, ending, lasting):
    take("A/Port.md", FACT)
    take("B/Port.md", FACT)
    take(f"{ending}/Port.md", FACT, "Q2")
    take(f"{lasting}/Port.md", FACT)
    assert live(memory) == ["Port", 'Until "Q2": Port']


def test_a_memory_that_was_not_imported_is_left_alone(memory, take):
    memory.remember(FACT)
    take("Port.md", FACT, "Q2")
    assert FACT in live(memory)


@pytest.mark.parametrize(
    ("name", "text"),
    [("NOW.md", "User: Otters swim"), (".continuum/memory.md", "- [ ] Otters swim")],
)
def test_journal_entries_and_checklist_items_follow_it_too(take, name, text):
    take(name, text, "Q2")
    take(name, text, "Q3")
    briefing = continuum("summary").stdout
    assert 'Until "Q3": Otters swim' in briefing
    assert briefing.count("Otters swim") == 1
