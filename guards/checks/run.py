"""Running one check."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from typing import IO

from guards.checks.junit import Reports
from guards.checks.summaries import counts_in
from guards.core.errors import GuardsError
from guards.core.message import Result
from guards.git.process import environment_for_another_repository

_LONGEST_LINE = 2000  # no summary is longer


def run_check(
    name: str,
    command: str,
    folder: str,
    output: IO[bytes],
    environment: Mapping[str, str] | None = None,
) -> Result:
    """Run a shell command in `folder`, copying all that it prints to `output` as it comes."""
    if not command.strip():
        raise GuardsError(f"the check '{name}' has no command")
    if environment is None:
        # Under a hook, git's variables would point a test's scratch repository at this one.
        environment = environment_for_another_repository()
    reports = Reports(command, folder)
    try:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            env={"PYTHONUNBUFFERED": "1", **environment},  # or a pipe would hold output back
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except (OSError, ValueError) as error:
        raise GuardsError(f"cannot run `{command}`: {error}") from None
    with process:
        assert process.stdout is not None
        counts = counts_in(_relay(process.stdout, output))
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return Result(name, command, status, counts or reports.counts())


def _relay(source: IO[bytes], output: IO[bytes]) -> Iterator[str]:
    unfinished = b""
    while chunk := os.read(source.fileno(), 1 << 16):
        output.write(chunk)
        output.flush()
        *lines, unfinished = (unfinished[:_LONGEST_LINE] + chunk).replace(b"\r", b"\n").split(b"\n")
        yield from (line[:_LONGEST_LINE].decode("utf-8", "replace") for line in lines)
    if unfinished:
        output.write(b"\n")
        output.flush()
        yield unfinished[:_LONGEST_LINE].decode("utf-8", "replace")
