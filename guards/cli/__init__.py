"""The `guards` command. Every failure is caught here, once."""

import gc
import io
import sys
from typing import NoReturn

import click

from guards import __version__
from guards.cli.lazy import LazyGroup
from guards.core.errors import GuardsError
from guards.core.text import printable

COULD_NOT_RUN = 2
INTERRUPTED = 130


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


def main() -> NoReturn:
    # Syntax trees are many small objects with few cycles, so frequent collections only cost time.
    gc.set_threshold(50_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    try:
        return int(guards.main(arguments, prog_name="guards", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except click.Abort as abort:
        # click takes any EOFError for the end of a person's input, even one from a broken pipe.
        if not isinstance(abort.__cause__, EOFError):
            return INTERRUPTED
        _report_crash(abort.__cause__)
    except GuardsError as error:
        lines = map(printable, str(error).split("\n"))
        click.echo("guards: " + "\n  ".join(lines), err=True)
    except Exception as error:
        _report_crash(error)
    return COULD_NOT_RUN


def _report_crash(error: BaseException) -> None:
    from guards.cli.crash import describe_crash

    click.echo(f"guards: {describe_crash(error)}", err=True)
