"""What Continuum has saved in `config.toml` is read without the TOML parser, and a hand edit counts at once."""

import subprocess
import sys

import pytest

from tests.support import data
from vaultkeeper.config import parsed_copy, read_values


@pytest.fixture(autouse=True)
def saved(memory):
    memory.config.set("user", "ada")


def test_a_saved_setting_is_read_without_the_parser(home):
    script = "import sys, vaultkeeper.config as c; print(c.read_values(c.Path(sys.argv[1])), *sys.modules)"
    said = subprocess.run([sys.executable, "-c", script, home], capture_output=True, text=True).stdout
    assert "'user': 'ada'" in said
    assert "tomllib" not in said


def test_an_edit_by_hand_counts_at_once(home):
    file = home / "config.toml"
    file.write_text(file.read_text().replace("ada", "bob"))
    assert data("config", "get", "user")["value"] == "bob"


@pytest.mark.parametrize("content", ["", "7", "[1]", '["user = \\"ada\\"\\n", 7]'])
def test_a_damaged_copy_is_passed_over(home, content):
    parsed_copy(home).write_text(content)
    assert read_values(home)["user"] == "ada"
