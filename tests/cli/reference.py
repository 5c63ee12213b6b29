"""Writes docs/cli-reference.md from the commands: `make docs`."""

import inspect

import click

from tests.support import ROOT
from vaultkeeper.cli.main import continuum
from vaultkeeper.cli.options import global_options

PAGE = ROOT / "docs/cli-reference.md"
OPENING = """# CLI reference

`make docs` generates this page from the commands' own help. Every command also takes `--project DIR`, `--json` and
`--quiet`; see [commands](commands.md#for-scripts).
"""


def every_command(context=None):
    """Yield the context of each command below `context`, once even if it has two names."""
    context, seen = context or click.Context(continuum, info_name="continuum"), []
    for name in context.command.list_commands(context) if isinstance(context.command, click.Group) else ():
        if (command := context.command.get_command(context, name)) not in seen and not command.hidden:
            seen.append(command)
            yield (inner := click.Context(command, context, name))
            yield from every_command(inner)


def section(context):
    command, common = context.command, {option.name for option in global_options()}
    about, _, example = inspect.cleandoc(command.help).replace("\b\n", "").partition("Example:\n")
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
    options = (each for each in command.params if isinstance(each, click.Option) and each.name not in common)
    records = filter(None, (option.get_help_record(context) for option in options))
    listed = "\n".join(f"- `{name}` {text}".rstrip() for name, text in records)
    heading = f"{'##' if context.parent.parent is None else '###'} `{usage}`"
    return "\n\n".join(
        filter(None, [heading, about.strip(), listed, f"```sh\n{inspect.cleandoc(chr(10) + example)}\n```\n"])
    )


def reference():
    return "\n".join([OPENING, *map(section, every_command())])


if __name__ == "__main__":
    PAGE.write_text(reference())
