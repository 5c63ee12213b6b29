"""`continuum mcp`."""

import click

from vaultkeeper.cli.console import Console
from vaultkeeper.environments.places import existing_folder


@click.group("mcp", short_help="Serve the memory to an agent over MCP.", no_args_is_help=False)
def command() -> None:
    """The Model Context Protocol server.

    \b
    Example:
      continuum mcp serve
    """


@command.command("serve")
@click.pass_obj
def serve(console: Console) -> None:
    """Serve this project's memory on standard input and output, until the client ends.

    \b
    Example:
      claude mcp add continuum -- continuum mcp serve
    """
    settings, project = console.settings(), existing_folder(console.project or ".")
    from mcp_server.serving import serve_stdio

    serve_stdio(settings, project)
