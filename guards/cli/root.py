"""The group that holds every command."""

import click

from guards import __version__
from guards.cli.lazy import LazyGroup


@click.group(
    cls=LazyGroup,
    package="guards.cli.commands",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="guards")
def guards() -> None:
    """Git hooks for people who work with coding agents.

    Exit status: 0 passed, 1 refused, 2 could not run.
    """
