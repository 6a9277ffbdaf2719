"""The hook path with what Windows or macOS lacks taken away. No stand-in for running there."""

import json
import sys

import pytest

from tests.support import DANGEROUS

# The standard library settles what it may use as it is imported, so it goes first.
WITHOUT_POSIX = """
import os, signal, subprocess, sys, tempfile
sys.modules.update(dict.fromkeys("fcntl grp pty pwd resource termios tty".split()))
for name in "fork getpgid getuid killpg sched_getaffinity setsid uname O_NOFOLLOW".split():
    vars(os).pop(name, None)
for name in "alarm getitimer setitimer SIGALRM SIGHUP SIGPIPE SIGVTALRM".split():
    vars(signal).pop(name, None)
import guards.cli
guards.cli.main()
"""
FILES = {"a.sh": DANGEROUS, "b.py": "import os\nos.system('ls')\n", "AGENTS.md": "Run `ls`.\n"}
MESSAGE = "Done\n\nCo-Authored-By: Claude <noreply@anthropic.com>\n"


def guards(repo, *arguments, **options):
    done = repo.run(sys.executable, "-c", WITHOUT_POSIX, *arguments, **options)
    assert "unexpected" not in done.stderr
    return done


@pytest.mark.parametrize("stage", [["pre-commit"], ["commit-msg", ".git/COMMIT_EDITMSG"]])
def test_the_commit_hooks_refuse(repo, stage):
    repo.stage(FILES)
    repo.write({".git/COMMIT_EDITMSG": MESSAGE})
    done = guards(repo, "hook", *stage)
    assert (done.returncode, "refused" in done.stdout + done.stderr) == (1, True)


def test_the_agent_hook_refuses(repo):
    event = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "rm -rf /etc"},
        "cwd": str(repo.path),
    }
    done = guards(repo, "agent-hook", "claude", input=json.dumps(event))
    assert "danger/fs-wipe" in done.stdout + done.stderr


def test_ci_refuses(repo):
    base = repo.commit()
    repo.commit(FILES)
    done = guards(repo, "ci", "--base", base)
    assert (done.returncode, "danger/fs-wipe" in done.stdout) == (1, True)
