"""`continuum adapters`."""

import click

from vaultkeeper.cli.console import Console


@click.group("adapters", short_help="List the agents that can be run.", no_args_is_help=False)
def command() -> None:
    """How each agent is started. Add your own as [adapters.NAME] in config.toml.

    \b
    Example:
      continuum adapters list
    """


@command.command("list")
@click.pass_obj
def list_(console: Console) -> None:
    """List the adapters, and whether each is installed.

    \b
    Example:
      continuum adapters list
    """
    found = console.open().runs.adapters()
    console.result(
        found,
        lambda: (
            f"{console.styled(f'{each.name:10}', 'bold', each.colour)} "
            f"{console.styled(each.program or 'not installed')}"
            for each in found
        ),
    )
