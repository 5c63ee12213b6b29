"""`continuum config`."""

import click

from vaultkeeper.cli.console import Console


@click.group("config", short_help="Read and change this machine's settings.", no_args_is_help=False)
def command() -> None:
    """The settings in config.toml.

    \b
    Example:
      continuum config set models.digest ollama
    """


@command.command("get")
@click.argument("key")
@click.pass_obj
def get(console: Console, key: str) -> None:
    """Print one setting, or nothing if it is not set.

    \b
    Example:
      continuum config get user
    """
    value = console.open().config.get(key)
    console.result({"key": key, "value": value}, lambda: [console.styled(value)] if value else [])


@command.command("set")
@click.argument("key")
@click.argument("value")
@click.pass_obj
def set_(console: Console, key: str, value: str) -> None:
    """Change one setting. An empty VALUE removes it.

    \b
    Example:
      continuum config set models.digest ollama
    """
    now = console.open().config.set(key, value)
    console.result(
        {"key": key, "value": now}, lambda: [console.styled(f"{key} = {now}" if now else f"{key} is not set.")]
    )


@command.command("list")
@click.pass_obj
def list_(console: Console) -> None:
    """Print every setting that has a value.

    \b
    Example:
      continuum config list
    """
    values = console.open().config.list()
    console.result(values, lambda: (console.styled(f"{key} = {value}") for key, value in values.items()))
