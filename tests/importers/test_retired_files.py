"""An import makes no live memory of what its file says no longer holds."""

import pytest

from tests.support import continuum, write

FACT = "The narwhal API listens on 1111"
RETIRED = [
    *(f"---\nstatus: {status}\n---\n{FACT}" for status in ("retracted", "Archived", "rejected", "superseded by 5")),
    f"---\nsuperseded-by: '[[New]]'\n---\n{FACT}",
    f"---\ndeprecated: true\n---\n{FACT}",
    f"---\nexpires: 2020-01-01\n---\n{FACT}",
    f"---\nname: port\nmetadata:\n  type: project\n  status: obsolete\n---\n{FACT}",
    "---\nstatus: retracted\npurged: true\n---\n",
    f"# 1. Port\n\nDate: 2020-01-01\n\n## Status\n\nDeprecated\n\n## Decision\n\n{FACT}",
    f"# 1. Port\n\n## Status\n\nAccepted\n\nSuperceded by [2. Port](0002-port.md)\n\n## Decision\n\n{FACT}",
    f"# Port\n\n* **Status:** Rejected\n\n{FACT}",
    f"# Port\n\n| Status | Withdrawn |\n\n{FACT}",
    f"# Port\n\n## Status\n\nAccepted\n\nDeprecated on 2024-03-01\n\n## Decision\n\n{FACT}",
    f"# Port\n\n## Status\n\n- 2023-01-01: Accepted\n- 2024-03-01: No longer valid\n\n## Decision\n\n{FACT}",
]
LIVE = [
    f"---\nstatus: accepted\nsuperseded_by: null\narchived: false\nexpires: never\n---\n{FACT}",
    f"---\nstatus: reinstated\nsuperseded_by: '[[New]]'\n---\n{FACT}",
    f"# Ports\n\n{FACT}\nDeprecated: the flag -p\n\n## The old API\n\nStatus: deprecated",
    f"# Port\n\n## Status\n\nAccepted\n\nRejected options are below.\n\n## Decision\n\n{FACT}",
    f"# Port\n\n## Status\n\nRemoved the last uses of it.\n\n## Facts\n\n{FACT}",
    f"# Port\n\n## Status\n\n- cancelled: the customer withdrew\n- paid: all is well\n\n## Facts\n\n{FACT}",
    f"# Port\n\nStatus: no longer blocked\n\n{FACT}",
    f"# Port\n\nStatus: Accepted\nSuperseded by: not yet\n\n{FACT}",
    f"# Port\n\nStatus: Superseded in part by 9\n\n{FACT}",
]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "decisions"


def live(memory):
    return sorted(note.title for note in memory.list(type="knowledge") if note.live)


@pytest.mark.parametrize("text", RETIRED)
def test_a_retired_file_is_passed_over_and_named(memory, folder, warnings, text):
    write(folder, "Port.md", text)
    memory.imports.markdown(folder, all_notes=True)
    assert live(memory) == []
    assert warnings[-1].endswith("): Port.md")


@pytest.mark.parametrize("text", LIVE)
def test_a_file_that_holds_is_taken(memory, folder, text):
    memory.imports.markdown(write(folder, "Port.md", text))
    assert live(memory) == ["Port"]


def test_a_retired_file_that_is_named_by_itself_is_passed_over_too(memory, folder):
    file = write(folder, "MEMORY.md", RETIRED[0])
    assert "Passed over (retracted): MEMORY.md" in continuum("import", "markdown", file).stderr
    assert live(memory) == []


@pytest.mark.parametrize(
    "link",
    ["---\nsupersedes: '[[0001-port]]'\n---", "---\nsupersedes: ADR-1\n---", "Supersedes [1. Port](./0001-port.md)"],
)
def test_a_file_that_another_supersedes_is_passed_over(memory, folder, link):
    write(folder, "0001-port.md", FACT)
    write(folder, "0002-socket.md", f"{link}\nIt uses a socket")
    memory.imports.markdown(folder, all_notes=True)
    assert live(memory) == ["0002-socket"]


def test_a_file_that_another_supersedes_in_part_is_taken(memory, folder):
    write(folder, "0001-port.md", FACT)
    write(folder, "0002-socket.md", "Supersedes: ADR-0001 (in part: only for tests)\n\nThey use a socket")
    memory.imports.markdown(folder, all_notes=True)
    assert live(memory) == ["0001-port", "0002-socket"]


@pytest.mark.parametrize("order", [("Old.md", "New.md"), ("New.md", "Old.md")])
def test_that_holds_for_files_that_are_imported_one_by_one(memory, folder, order):
    write(folder, "Old.md", FACT)
    write(folder, "New.md", "---\nsupersedes: Old\n---\nIt uses a socket")
    for name in order:
        memory.imports.markdown(folder / name)
    assert live(memory) == ["New"]


def test_a_rejected_file_supersedes_nothing(memory, folder):
    write(folder, "Old.md", FACT)
    write(folder, "New.md", "---\nstatus: rejected\nsupersedes: Old\n---\nIt uses a socket")
    memory.imports.markdown(folder, all_notes=True)
    assert live(memory) == ["Old"]


def test_importing_again_follows_a_file_that_is_retired_and_brought_back(memory, folder):
    memory.imports.markdown(write(folder, "Port.md", FACT))
    file = write(folder, "Port.md", RETIRED[0])
    memory.imports.markdown(file, dry_run=True)
    assert live(memory) == ["Port"]
    memory.imports.markdown(file)
    assert live(memory) == []
    memory.imports.markdown(write(folder, "Port.md", FACT))
    assert live(memory) == ["Port"]


@pytest.mark.parametrize(
    ("before", "after"), [("Port.md", "old/Port.md"), ("Port (K-k3f9x2ab).md", "Purged (K-k3f9x2ab).md")]
)
def test_a_file_that_was_moved_as_it_was_retired_is_followed(memory, folder, before, after):
    memory.imports.markdown(write(folder, before, FACT))
    (folder / before).unlink()
    write(folder, after, RETIRED[0])
    memory.imports.markdown(folder, all_notes=True)
    assert live(memory) == []


def test_a_fact_that_another_file_still_states_stays_live(memory, folder):
    write(folder, "A.md", FACT)
    write(folder, "B.md", FACT)
    memory.imports.markdown(folder, all_notes=True)
    write(folder, "A.md", RETIRED[0])
    memory.imports.markdown(folder, all_notes=True)
    assert live(memory) == ["B"]


def test_the_retired_parts_of_a_memory_file_are_archived(memory, folder):
    memory.imports.markdown(write(folder, "MEMORY.md", "- Otters swim\n- Carp fly\n- Herons bark"))
    memory.imports.markdown(write(folder, "MEMORY.md", "- Otters swim\n- ~~Carp fly~~\n## Obsolete\n- Herons bark"))
    assert live(memory) == ["Otters swim"]
