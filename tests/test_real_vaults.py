"""Trials on public vaults. They run when DATA names a folder that holds them."""

import pytest

from tests.support import data, real_vault, tree
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.properties import texts_in
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("obsidian-hub", {"what is a zettelkasten?": "Zettelkasten", "spaced repitition": "Spaced repetition"}),
        ("kepano-obsidian", {"who is Kevin Kelly": "Kevin Kelly", "evergreen notes": "Evergreen"}),
    ],
)
def test_recall_answers_and_changes_no_byte(tmp_path, name, answers):
    vault = real_vault(name, tmp_path)
    before = tree(vault)
    for question, title in answers.items():
        assert title in [hit["title"] for hit in data("recall", question, "--vault", vault, "--limit", 3)]
    assert tree(vault) == before


def test_setting_and_restoring_a_property_touches_only_its_lines(tmp_path):
    checked = 0
    for file in real_vault("obsidian-hub", tmp_path).rglob("*.md"):
        original = file.read_bytes()
        header = read_header(decode(original))
        if not header.lines:
            continue
        added = set_properties(original, {"trial": "x"}, path=file.name)
        assert set_properties(added, {"trial": None}, path=file.name) == original
        lines = original.splitlines(keepends=True)
        for item in header.properties.items[checked % 3 :][:1]:
            changed = set_properties(original, {item.key: "trial"}, path=file.name)
            value = list(texts_in(item.value)) if isinstance(item.value, list) else item.value
            for result in (changed, set_properties(changed, {item.key: value}, path=file.name)):
                assert result.startswith(b"".join(lines[: item.first]))
                assert result.endswith(b"".join(lines[item.end :]))
        checked += 1
    assert checked > 6000
