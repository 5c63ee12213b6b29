"""`continuum task`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from vaultkeeper.cli.commands.claim import claim_terms, takeover_reason
from vaultkeeper.cli.commands.task_parts import notes, steps
from vaultkeeper.cli.console import Console
from vaultkeeper.cli.options import (
    TEXT_ARGUMENT,
    agent_option,
    confirm_option,
    expect_option,
    long_text,
    text_to_store,
    together,
)
from vaultkeeper.cli.work import (
    print_claim,
    print_task,
    task_line,
)
from vaultkeeper.reporting import counted

if TYPE_CHECKING:
    from vaultkeeper.work.task_views import TaskDetail

_fields = together(
    click.option(
        "--type", "kind", metavar="KIND", help="epic, feature, bug, investigation, chore, or one of your own."
    ),
    click.option("--status", metavar="STATUS", help="open, in_progress, review, blocked, completed or cancelled."),
    click.option("--priority", metavar="N", help="0 (first) to 4. Default: 2."),
    click.option("--assignee", metavar="AGENT", help='Whose it is: a person, your agent, or "bob\'s AGENT".'),
    click.option("--parent", metavar="TASK", help="The task that it is part of."),
    click.option("--blocked-by", multiple=True, metavar="TASK", help="A task that must close first. Repeatable."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeatable."),
    long_text("--description", "What it is."),
    long_text("--intent", "Why it is wanted."),
    long_text("--plan", "How it will be done."),
    long_text("--outcome", "What came of it."),
)


@click.group("task", short_help="Plan, take and complete tasks.", no_args_is_help=False)
def command() -> None:
    """Tasks. TASK is an id, the start of one, a title or a path.

    \b
    Example:
      continuum task create "Cap the retries" --type bug --priority 1
      continuum task next --agent codex
    """


command.add_command(steps)
command.add_command(notes)
command.add_command(notes, "notes")


@command.command("create", context_settings=TEXT_ARGUMENT)
@click.argument("title", nargs=-1, required=True, metavar="TITLE")
@_fields
@agent_option
@click.pass_obj
def create(console: Console, /, title: tuple[str, ...], **fields: Any) -> None:
    """Make a task from its kind's template.

    \b
    Example:
      continuum task create "Cap the retries" --type bug --blocked-by T-7hq2
    """
    print_task(console, console.open().tasks.create(text_to_store(title), **fields))


@command.command("list")
@click.option("--ready", is_flag=True, help="Only what can start now in this project.")
@click.option("--all-projects", is_flag=True, help="Take ready tasks from every project of the environment.")
@click.option("--status", metavar="STATUS", help="Only with this status.")
@click.option("--type", "kind", metavar="KIND", help="Only of this kind.")
@click.option("--assignee", metavar="AGENT", help="Only this agent's.")
@click.option("--parent", metavar="TASK", help="Only this task's subtasks.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag. Repeatable.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="At most N.")
@agent_option
@click.pass_obj
def list_(console: Console, /, **options: Any) -> None:
    """List the environment's tasks, the top one first.

    \b
    Example:
      continuum task list --ready
    """
    tasks = console.open().tasks.list(**options)
    console.result(tasks, lambda: (task_line(console, task) for task in tasks))
    if not tasks:
        console.hint("No tasks match.")


@command.command("get")
@click.argument("task")
@agent_option
@click.pass_obj
def get(console: Console, task: str) -> None:
    """Print a task in full.

    \b
    Example:
      continuum task get T-k3f9
    """
    found = console.open().tasks.get(task)
    console.result(found, lambda: _detail(console, found))


command.add_command(get, "show")


@command.command("update")
@click.argument("task")
@click.option("--title", metavar="TITLE", help="A new title; the file keeps its name.")
@_fields
@click.option("--unblock", multiple=True, metavar="TASK", help="Remove a blocker. Repeatable.")
@click.option("--untag", multiple=True, metavar="TAG", help="Remove a tag. Repeatable.")
@expect_option
@agent_option
@click.pass_obj
def update(console: Console, /, task: str, **fields: Any) -> None:
    """Change a task. An empty value clears a field, and --blocked-by and --tag add.

    \b
    Example:
      continuum task update T-k3f9 --status review
    """
    print_task(console, console.open().tasks.update(task, **fields))


@command.command("assign")
@click.argument("task")
@click.argument("assignee", metavar="AGENT")
@expect_option
@agent_option
@click.pass_obj
def assign(console: Console, task: str, assignee: str, expect: str | None) -> None:
    """Give a task to AGENT, or with "" to nobody. A teammate's agent is named like "bob's codex".

    \b
    Example:
      continuum task assign T-k3f9 codex
    """
    print_task(console, console.open().tasks.assign(task, assignee, expect=expect))


@command.command("complete")
@click.argument("task")
@long_text("--summary", "What came of it.")
@expect_option
@agent_option
@click.pass_obj
def complete(console: Console, task: str, summary: str | None, expect: str | None) -> None:
    """Complete a task and release its claims.

    \b
    Example:
      continuum task complete T-k3f9 --summary "Retries stop after three"
    """
    print_task(console, console.open().tasks.complete(task, summary, expect=expect))


@command.command("delete")
@click.argument("task")
@expect_option
@agent_option
@click.pass_obj
def delete(console: Console, task: str, expect: str | None) -> None:
    """Delete a task and the links to it.

    \b
    Example:
      continuum task delete T-k3f9
    """
    gone = console.open().tasks.delete(task, expect=expect)
    console.result(gone, lambda: [console.line(f"Deleted {gone.id}. `continuum restore {gone.id}` brings it back.")])


@command.command("next")
@agent_option
@click.option("--all-projects", is_flag=True, help="Take ready tasks from every project of the environment.")
@confirm_option
@click.pass_obj
def next_(console: Console, all_projects: bool, confirm: bool) -> None:
    """Take and start the top ready task. No two callers get the same one.

    \b
    Example:
      continuum task next --agent codex
    """
    taken = console.open().tasks.next(all_projects=all_projects, confirm=confirm)
    console.result(taken, lambda: _detail(console, taken) if taken else [])
    if not taken:
        console.hint("No task is ready.")


@command.command("claim")
@click.argument("task")
@click.argument("agent")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@claim_terms
@expect_option
@click.pass_obj
def claim(
    console: Console,
    task: str,
    agent: str,
    paths: tuple[str, ...],
    ttl: str | None,
    takeover: bool,
    reason: str | None,
    confirm: bool,
    expect: str | None,
) -> None:
    """Start a task as AGENT, and claim paths until it is closed.

    \b
    Example:
      continuum task claim T-k3f9 codex src/auth
    """
    why = takeover_reason(takeover, reason)
    print_claim(
        console,
        console.open().tasks.claim(task, paths, agent=agent, ttl=ttl, takeover=why, expect=expect, confirm=confirm),
    )


@command.command("templates")
@agent_option
@click.pass_obj
def templates(console: Console) -> None:
    """List the kinds of task, and the note to edit for each.

    \b
    Example:
      continuum task templates
    """
    found = console.open().tasks.templates()
    console.result(found, lambda: (console.line(f"{each.kind:14} {each.file or 'built in'}") for each in found))


@command.command("validate")
@click.argument("task", required=False)
@agent_option
@click.pass_obj
def validate(console: Console, task: str | None) -> None:
    """Find missing plans, dangling links, cycles and bad values.

    \b
    Example:
      continuum task validate
    """
    faults = console.open().tasks.validate(task)
    console.result(faults, lambda: (console.line(f"{each.id}  {each.title}: {each.message}") for each in faults))
    console.hint(f"{counted(len(faults), 'finding')}.")


@command.command("graph")
@click.argument("task", required=False)
@click.option("--format", "form", type=click.Choice(["tree", "mermaid"]), default="tree", help="Default: tree.")
@agent_option
@click.pass_obj
def graph(console: Console, task: str | None, form: str) -> None:
    """Draw the tasks, or TASK with all that it depends on.

    \b
    Example:
      continuum task graph --format mermaid
    """
    drawn = console.open().tasks.graph(task, format=form)
    console.result(drawn, lambda: map(console.line, drawn.text.split("\n")))


def _detail(console: Console, task: "TaskDetail") -> Iterator[str]:
    from vaultkeeper.vault.body import HINT

    yield task_line(console, task)
    facts: dict[str, list[str | None]] = {
        "Kind": [task.kind],
        "Parent": [task.parent],
        "Subtasks": [*task.children],
        "After": [*task.blocked_by],
        "Tags": [*task.tags],
        "Hash": [task.hash[:12]],
    }
    yield from (
        console.line(f"{name}: {', '.join(filter(None, values))}", "dim")
        for name, values in facts.items()
        if any(values)
    )
    if body := HINT.sub("", task.body).strip("\n"):
        yield ""
        yield from console.quoted(body.rstrip())
