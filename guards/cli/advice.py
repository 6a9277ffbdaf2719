"""For people who set the hooks up through a runner alone, and so have no `guards` command."""

import re

import click

from guards.core.report import Report
from guards.core.text import printable


def advise_on_command(report: Report) -> None:
    """Say how to get the command, if a fix that was just shown calls it."""
    fixes = (ruling.finding.fix for ruling in report.rulings if ruling.excuse is None)
    if any(re.search(r"(?<![\w./-])guards [a-z]", fix) for fix in fixes):
        from guards.install.origin import install_hint

        if hint := install_hint():
            click.echo(printable(hint), err=True)
