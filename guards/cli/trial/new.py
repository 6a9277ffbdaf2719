"""`guards trial new`"""

import shlex

import click

from guards.cli.spending import say


@click.command("new")
@click.argument("folder", metavar="DIR")
def command(folder: str) -> None:
    """Write a small experiment that runs as it is, for free."""
    from guards.trial.cells import CANARY_RULE
    from guards.trial.starter import write_starter

    canary = write_starter(folder)
    lines = [
        f"guards: wrote an experiment in {folder}, with a free toy in place of the models",
        f"  see its cells:  guards trial run {shlex.quote(folder)}",
        f"  run it:         guards trial run {shlex.quote(folder)} --live --cap 0",
        "Before a trial with real agents, add this line to your own global rule files.",
        "If they leak into a cell, it voids the trial.",
        f"  {CANARY_RULE.format(canary)}",
    ]
    say(lines, err=False)
