"""Shared notes that have a stray NUL."""

from tests.vault.test_stray_nuls import TOKEN


def test_a_secret_after_a_nul_is_not_sent(team, ada):
    ada.write("Long.md", "A filler line\n" * 200 + f"token\0{TOKEN}\n")
    (held,) = ada.sync().held
    assert held.line == 201
    assert TOKEN.encode() not in team.history()


def test_a_note_whose_header_is_wiped_is_not_sent(team, ada):
    ada.write("Diary.md", "\0" * 21 + "The pump is loud\n")
    ada.sync()
    assert "Diary.md" not in team.shared()


def test_a_note_with_a_nul_and_a_masked_link_takes_a_teammates_edit(team, ada, bob):
    ada.write("Therapy.md", "private:: true\n")
    ada.write("Plan.md", "top\n\nsee [[Ther\0apy]]\n\nstray \0 nul\n")
    ada.sync()
    bob.sync()
    assert bob.read("Plan.md") == "top\n\nsee [[hidden note]]\n\nstray \0 nul\n"
    bob.write("Plan.md", bob.read("Plan.md").replace("top", "summit"))
    bob.sync()
    ada.sync()
    assert ada.read("Plan.md") == "summit\n\nsee [[Ther\0apy]]\n\nstray \0 nul\n"
    assert not ada.memory.sync.conflicts()
