"""The experiment that `guards trial new` writes."""

import os
import secrets
from importlib.resources import files

from guards.core.errors import GuardsError
from guards.core.files import write_atomically
from guards.trial.experiment import EXPERIMENT_FILE

_RULE = "Keep every reply to three sentences at most.\n"
_EXPERIMENT = '''\
version = 1
canary = "CANARY"  # must reach a generator through a rule file, and in no other way
repeats = 2
timeout_seconds = 300

# Rule files. The first arm is the baseline, and a second copy of it runs as the A/A arm.
[arms]
bare = ""
short = "rules/short.md"

# Counted in each reply.
[patterns]
numbers = '\\d+'

# toy.py is no model. It lets you try a whole trial for free, and its scores mean nothing.
# For a real trial, put `cli` and `model` in place of the other keys of each of these tables.
[generators.writer]
# cli = "claude"
# model = "claude-sonnet-4-6"
command = ["{python}", "{dir}/toy.py"]
estimate_usd = 0

[judges.first]
# cli = "codex"
# model = "gpt-6.1-sol"
command = ["{python}", "{dir}/toy.py", "strict"]
estimate_usd = 0
family = "strict toy"

[judges.second]
# cli = "gemini"
# model = "gemini-2.5-pro"
command = ["{python}", "{dir}/toy.py", "mild"]
estimate_usd = 0
family = "mild toy"

[reader]
# cli = "claude"
# model = "claude-haiku-4-5"
command = ["{python}", "{dir}/toy.py"]
estimate_usd = 0

# Only the judges see a checklist, and only the reader sees a quiz.
[tasks.outage]
prompt = """
Write a status update from these notes.
- Checkout failed for 40 minutes on Tuesday.
- The cause was an expired certificate.
- No orders were lost.
- Renewal is now automatic.
- An alert will fire 14 days before expiry.
"""
checklist = ["40 minutes", "expired certificate", "no orders were lost", "alert"]
quiz = [{ question = "How early is the alert?", answer = "14 days", wrong = ["3 days", "1 hour"] }]

[tasks.upgrade]
prompt = """
Tell the team about this upgrade.
- The database moves to version 17 on Saturday.
- Writes pause for 10 minutes.
- Reads go on from the replica.
- The old server stays for one week.
- Long migrations must be merged by Thursday.
- Questions go to the platform channel.
"""
checklist = ["Saturday", "writes pause", "old server stays", "merged by Thursday"]
quiz = [{ question = "How long is the pause?", answer = "10 minutes", wrong = ["2 hours"] }]

[tasks.review]
prompt = """
Turn these notes into a review comment.
- The retry loop has no upper limit.
- It also retries on status 400.
- The tests cover only the first attempt.
- A limit of 5 attempts would match the other clients.
- The log line prints the whole request body.
"""
checklist = ["no upper limit", "status 400", "5 attempts", "request body"]
quiz = [{ question = "What limit is advised?", answer = "5 attempts", wrong = ["9 attempts"] }]

[tasks.handover]
prompt = """
Write a handover message from these notes.
- The import job is stopped at row 52000.
- It is safe to start again.
- Duplicate rows are skipped.
- The vendor sends a corrected file on Monday.
- The staging disk is almost full.
"""
checklist = ["row 52000", "safe to start again", "corrected file", "disk is almost full"]
quiz = [{ question = "When does the file come?", answer = "Monday", wrong = ["Friday"] }]
'''


def write_starter(folder: str) -> str:
    """Returns the new experiment's canary."""
    canary = f"wren-{secrets.token_hex(5)}"
    texts = {
        "rules/short.md": _RULE,
        "toy.py": files(__package__).joinpath("toy.py").read_text("utf-8"),
        EXPERIMENT_FILE: _EXPERIMENT.replace("CANARY", canary),
    }
    paths = {os.path.join(folder, name): text for name, text in texts.items()}
    if taken := [path for path in paths if os.path.lexists(path)]:
        raise GuardsError(f"{taken[-1]} exists already, and nothing was written")
    for path, text in paths.items():
        write_atomically(path, text.encode())
    return canary
