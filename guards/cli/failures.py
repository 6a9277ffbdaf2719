"""Telling the user why a command could not run. A bug of ours leaves its traceback in a log."""

import platform
import sys
import tempfile
import traceback

import click

from guards import __version__
from guards.core.errors import GuardsError
from guards.core.text import printable
from guards.output.log import one_line


def report_failure(error: BaseException, lead: str = "") -> None:
    lines = map(one_line, _describe(error).split("\n"))
    click.echo(f"guards: {lead}" + "\n  ".join(lines), err=True)


def _describe(error: BaseException) -> str:
    if isinstance(error, GuardsError):
        return str(error)
    summary = printable(f"unexpected {type(error).__name__}: {error}")[:200]
    try:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", errors="replace", prefix="guards-", suffix=".log", delete=False
        ) as log:
            print(f"guards {__version__}, Python {sys.version}, {platform.platform()}", file=log)
            traceback.print_exception(error, file=log)
    except OSError:
        return summary
    return f"{summary} (traceback in {log.name})"
