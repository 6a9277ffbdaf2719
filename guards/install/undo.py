"""`guards init --undo`: out goes what was added, and nothing that the user wrote since."""

import os
from contextlib import suppress

from guards.core.config import CONFIG_PATH
from guards.core.files import is_inside
from guards.git.repository import Repository
from guards.install.hooks import remove_hooks
from guards.install.instructions import INSTRUCTIONS_FILE, without_instructions
from guards.install.journal import discard_journal, read_journal
from guards.install.runner_config import RUNNER_CONFIG, entries, parse_runner_config
from guards.install.runner_edit import without_guards
from guards.install.steps import Account
from guards.install.text_file import TextFile, open_text


def undo(repository: Repository) -> Account:
    account, journal = Account(repository), read_journal(repository)
    config, runner_file, instructions = (
        open_text(os.path.join(repository.root, name))
        for name in (CONFIG_PATH, RUNNER_CONFIG, INSTRUCTIONS_FILE)
    )
    runner_text = without_guards(runner_file, journal["runner_config"])

    def rewrite(file: TextFile, text: str) -> None:
        if text == file.text or not is_inside(file.path, repository.root):
            return
        if text.strip() or account.name_of(file.path) not in journal["created"]:
            file.save(text)
            account.did("edited", file.path)
        else:
            os.unlink(file.path)
            account.did("removed", file.path)

    if config.text.replace("\r\n", "\n") == journal["config"]:
        rewrite(config, "")
    elif config.text and journal["config"]:
        account.notes.append(f"{CONFIG_PATH} has been edited since, so it stays.")
    rewrite(runner_file, runner_text)
    if journal["instructions"]:
        rewrite(instructions, without_instructions(instructions, journal["instructions"]))

    remaining = list(entries(parse_runner_config(runner_text)))
    if ours := [entry.id for entry in remaining if entry.stage]:
        account.notes.append(
            f"{RUNNER_CONFIG} still has {', '.join(ours)}: changed since, or not added from here."
        )
    # Hooks that were added to the config since rely on the runner that we installed.
    newer = [e.id for e in remaining if not e.stage and e.id not in journal["other_hooks"]]
    if newer and journal["runner_stages"]:
        account.notes.append(f"The runner stays installed, for {', '.join(newer)}.")
    needed = {"pre-commit"} if newer else set()
    if newer and "commit-msg" in runner_text:
        needed.add("commit-msg")
    remove_hooks(repository, sorted(set(journal["runner_stages"]) - needed), account)

    discard_journal(repository)
    for folder in (os.path.dirname(config.path), os.path.join(repository.git_dir, "guards")):
        with suppress(OSError):  # labels or a ledger are in it
            os.rmdir(folder)
    return account
