"""From a commit message, a pull request body or a reply to the verdict on its close-out."""

import os
from collections.abc import Collection

from guards.catalog import judge, read_policy
from guards.closeout.duty import is_required, may_hold_claims
from guards.core.change import Change
from guards.core.document import Unchecked
from guards.core.errors import GuardsError
from guards.core.files import FolderTree
from guards.core.message import Evidence, Message, TaskItem
from guards.core.policy import Policy
from guards.core.report import Report
from guards.git import sources
from guards.git.repository import NotARepositoryError, Repository
from guards.git.trees import WorkingTree

MAX_MESSAGE_LENGTH = 256 * 1024


def review_commit(repository: Repository, message: Message) -> Report:
    """Judge the message of the commit that is being made."""
    policy = read_policy(WorkingTree(repository))
    if not may_hold_claims(message) and not is_required(Change(message=message), policy.config):
        return Report([], [])
    _check_length(message.text, "the commit message")
    if may_hold_claims(message):
        from guards.closeout.evidence import for_index

        message = message._replace(evidence=for_index(repository, message, policy.config))
    return _judge(sources.staged(repository), message, policy)


def review_text(
    text: str,
    folder: str = ".",
    *,
    source: str = "reply",
    agent: str | None = None,
    task: tuple[TaskItem, ...] = (),
    drafts: Collection[str] = (),
) -> Report:
    """Judge a text about the work in `folder`. Naming the `agent` makes a close-out required.

    `drafts` are the files that hold the text and the task, which are no part of the work.
    """
    from guards.closeout.evidence import for_working_tree

    _check_length(text, source)
    message = Message(text, source=source, agent=agent, task=task)
    try:
        repository = Repository(folder)
    except NotARepositoryError:
        evidence = Evidence([], {}, trouble="this is not a git repository")
        policy = read_policy(FolderTree(folder))
        return _judge(Change(), message._replace(evidence=evidence), policy)
    with repository:
        if _is_draft_of_commit(repository, message):
            return review_commit(repository, message)
        tree = WorkingTree(repository)
        policy = read_policy(tree)
        besides = [tree.name_of(os.path.realpath(draft)) for draft in drafts]
        evidence = for_working_tree(repository, message, policy.config, besides)
        return _judge(Change(), message._replace(evidence=evidence), policy)


def _is_draft_of_commit(repository: Repository, message: Message) -> bool:
    """Plain trailers, with something staged: the answer must then be the one the hook will give."""
    from guards.closeout.parse import parse
    from guards.git.snapshot import staged_paths

    forms = {entry.form for entries in parse(message) for entry in entries}
    return forms == {"trailer"} and bool(staged_paths(repository, "HEAD"))


def _check_length(text: str, name: str) -> None:
    if len(text) > MAX_MESSAGE_LENGTH:
        raise GuardsError(f"{name} is longer than {MAX_MESSAGE_LENGTH:,} characters")


def _judge(change: Change, message: Message, policy: Policy) -> Report:
    change = change._replace(message=message)
    report = judge([change], policy, ["closeout"])
    if message.source and not report.rulings and not is_required(change, policy.config):
        remark = "no close-out was required of this text (see `require` under [closeout])"
        report.unchecked.append(Unchecked(message.source, remark, is_note=True))
    return report
