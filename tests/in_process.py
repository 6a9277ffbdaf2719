"""A scratch repository whose `guards` runs in the test's own process, which saves its start.

The hooks that git calls are still real processes.
"""

from contextlib import chdir
from subprocess import CompletedProcess

from click.testing import CliRunner

from guards.cli import run
from tests.support import Scratch


class InProcess(Scratch):
    def guards(self, *arguments, env=None, input="", cwd="."):
        words = list(map(str, arguments))
        with chdir(self.path / cwd), CliRunner().isolation(input, env) as (out, err, _):
            status = run(words)
            return CompletedProcess(words, status, out.getvalue().decode(), err.getvalue().decode())
