"""The `guards` command. Every failure is caught here, once."""

import gc
import io
import sys
from typing import NoReturn

COULD_NOT_RUN = 2
INTERRUPTED = 130


def main() -> NoReturn:
    # Modules and syntax trees are many small objects, so garbage is collected seldom but whole,
    # and not at all on the way out. That is also why click is not imported before this line.
    gc.set_threshold(100_000, 0, 0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    import click

    from guards.cli.root import guards

    try:
        return int(guards.main(arguments, prog_name="guards", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except click.Abort as abort:
        # click takes any EOFError for the end of a person's input, even one from a broken pipe.
        if not isinstance(abort.__cause__, EOFError):
            return INTERRUPTED
        _complain(abort.__cause__)
    except Exception as error:
        _complain(error)
    return COULD_NOT_RUN


def _complain(error: BaseException) -> None:
    from guards.cli.failures import report_failure

    report_failure(error)
