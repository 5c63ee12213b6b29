"""`continuum task steps` and `continuum task note`."""

from typing import TYPE_CHECKING

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.notes import headline
from vaultkeeper.cli.options import TEXT_ARGUMENT, agent_option, expect_option, long_text, text_to_store
from vaultkeeper.cli.work import item_lines, print_task, task_line

if TYPE_CHECKING:
    from vaultkeeper.work.task_views import TaskDetail


@click.group("steps", short_help="Add, change, tick and list its checkboxes.", no_args_is_help=False)
def steps() -> None:
    """A task's steps: the checkboxes in its body. STEP is a number, or some of the step's text.

    \b
    Example:
      continuum task steps list T-k3f9
    """


@steps.command("add")
@click.argument("task")
@click.argument("texts", nargs=-1, required=True, metavar="TEXT...")
@expect_option
@agent_option
@click.pass_obj
def add_steps(console: Console, task: str, texts: tuple[str, ...], expect: str | None) -> None:
    """Add steps, one for each TEXT.

    \b
    Example:
      continuum task steps add T-k3f9 "Reproduce with a test" "Cap the retries"
    """
    _print_steps(console, console.open().tasks.add_steps(task, *texts, expect=expect))


@steps.command("update")
@click.argument("task")
@click.argument("step")
@click.option("--state", "--status", metavar="STATE", help="open, started, done or dropped.")
@long_text("--text", "The step's new text.")
@expect_option
@agent_option
@click.pass_obj
def update_step(
    console: Console, task: str, step: str, state: str | None, text: str | None, expect: str | None
) -> None:
    """Change a step's state or text.

    \b
    Example:
      continuum task steps update T-k3f9 2 --state started
    """
    _print_steps(console, console.open().tasks.update_step(task, step, state=state, text=text, expect=expect))


@steps.command("complete")
@click.argument("task")
@click.argument("step")
@expect_option
@agent_option
@click.pass_obj
def complete_step(console: Console, task: str, step: str, expect: str | None) -> None:
    """Tick a step.

    \b
    Example:
      continuum task steps complete T-k3f9 reproduce
    """
    _print_steps(console, console.open().tasks.complete_step(task, step, expect=expect))


@steps.command("list")
@click.argument("task")
@agent_option
@click.pass_obj
def list_steps(console: Console, task: str) -> None:
    """List a task's steps.

    \b
    Example:
      continuum task steps list T-k3f9
    """
    found = console.open().tasks.steps(task)
    console.result(found, lambda: item_lines(console, found))


@click.group("note", short_help="Record discoveries and decisions, and flush them to knowledge.", no_args_is_help=False)
def notes() -> None:
    """What was found out or decided during a task. `note` and `notes` are the same.

    \b
    Example:
      continuum task notes flush T-k3f9
    """


@notes.command("add", context_settings=TEXT_ARGUMENT)
@click.argument("task")
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--type", "--kind", "kind", default="discovery", metavar="KIND", help="discovery (default) or decision.")
@expect_option
@agent_option
@click.pass_obj
def add_note(console: Console, task: str, text: tuple[str, ...], kind: str, expect: str | None) -> None:
    """Record a discovery or a decision.

    \b
    Example:
      continuum task note add T-k3f9 "Retries stop after three" --type decision
    """
    print_task(console, console.open().tasks.add_note(task, text_to_store(text), kind=kind, expect=expect))


@notes.command("list")
@click.argument("task")
@agent_option
@click.pass_obj
def list_notes(console: Console, task: str) -> None:
    """List a task's notes.

    \b
    Example:
      continuum task notes list T-k3f9
    """
    found = console.open().tasks.notes(task)
    lines = []
    for note in found:
        line = f"{note.kind}: {note.text}"
        if note.knowledge:
            line += "  (flushed)"
        lines.append(line)
    console.result(found, lambda: map(console.line, lines))


@notes.command("flush")
@click.argument("task", required=False)
@expect_option
@agent_option
@click.pass_obj
def flush(console: Console, task: str | None, expect: str | None) -> None:
    """Turn the notes of TASK, or of all this project's tasks, into knowledge, each only once.

    \b
    Example:
      continuum task notes flush T-k3f9
    """
    made = console.open().tasks.flush_notes(task, expect=expect)
    console.result(made, lambda: (headline(console, note) for note in made))
    if not made:
        console.hint("There was nothing new to flush.")


def _print_steps(console: Console, task: "TaskDetail") -> None:
    console.result(task, lambda: [task_line(console, task), *item_lines(console, task.steps)])
