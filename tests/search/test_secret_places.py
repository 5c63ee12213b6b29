"""The index keeps where a note's secrets are, so that a read does not search the whole note for them."""

from tests.support import write
from vaultkeeper.vault import secrets

LOGINS = "".join(f"Café {number} password: Zr2LmX0vB7q{number}\n" for number in range(300))


def test_an_indexed_note_is_masked_without_another_search_for_its_secrets(memory, vault, monkeypatch):
    write(vault, "Logins.md", f"%% kanban:settings\n{{}}\n%%\n{LOGINS}The otter's password: Welcome2024x\n")
    memory.recall("café")
    searched = []
    search = secrets.find_secrets
    monkeypatch.setattr(secrets, "find_secrets", lambda text: searched.append(text) or search(text))

    (hit,) = memory.recall("otter")
    body = memory.show("Logins").body

    assert hit.snippet == "The otter's password: ‹secret›"
    assert body.count("password: ‹secret›\n") == 301
    assert not [text for text in searched if "Zr2LmX0vB7q" in text]


def test_the_masks_follow_an_edit_that_moves_the_secrets(memory, vault):
    write(vault, "Logins.md", LOGINS)
    memory.recall("café")
    write(vault, "Logins.md", f"The otter's password: Welcome2024x\n{LOGINS}")

    assert memory.show("Logins").body.count("password: ‹secret›\n") == 301
