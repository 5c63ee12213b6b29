"""The commands of the desk take `--agent`."""

import click

from tests.cli.reference import every_command
from tests.support import data

DESK = ("task", "claim", "checklist", "handoff", "message")


def test_each_takes_it_but_the_one_whose_argument_is_the_actor():
    commands = [each for each in every_command() if not isinstance(each.command, click.Group)]
    of_the_desk = [each for each in commands if each.command_path.split()[1] in DESK]
    lacking = [each for each in of_the_desk if not any("--agent" in option.opts for option in each.command.params)]
    assert [each.command_path for each in lacking] == ["continuum task claim"]


def test_the_actor_is_not_taken_for_the_assignee(memory):
    task = memory.tasks.create("Cap the retries")
    assert data("task", "assign", task.id, "claude", "--agent", "codex")["assignee"] == "claude"
