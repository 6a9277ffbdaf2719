"""A bug of ours: one line for the user, and the traceback in a log."""

import platform
import sys
import tempfile
import traceback

from guards import __version__
from guards.core.text import printable


def describe_crash(error: BaseException) -> str:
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
