"""A progress bar for a replay, on a terminal only."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

Item = TypeVar("Item")


def replay_progress(batches: Iterable[Item], count: int) -> Iterator[Item]:
    hidden = count < 2 or not sys.stderr.isatty()
    with click.progressbar(batches, count, "Replaying", hidden=hidden, file=sys.stderr) as bar:
        yield from bar
