"""Commits judged one by one, under a policy that they cannot change. Pushes come here too."""

from collections.abc import Sequence
from contextlib import suppress

from guards.catalog import judge, load_guards, read_policy
from guards.core.change import EMPTY_TREE, Blob, Change, Edit, Tree
from guards.core.document import Unchecked
from guards.core.errors import GuardsError
from guards.core.finding import Finding
from guards.core.labels import LABELS_PATH, read_labels
from guards.core.policy import Policy, Ruling
from guards.core.report import Report
from guards.core.rule import ChangeGuard, FileGuard
from guards.git import sources
from guards.git.repository import Repository
from guards.git.trees import StoredTree, WorkingTree


def tree_at(repository: Repository, commit: str | None) -> Tree:
    return EMPTY_TREE if commit is None else StoredTree(repository, commit)


def policy_at(repository: Repository, commit: str | None) -> Policy:
    try:
        return read_policy(tree_at(repository, commit))
    except GuardsError as error:
        raise GuardsError(f"in commit {commit!s:.12}, {error}") from None


def judge_commits(
    repository: Repository, commits: Sequence[str], head: str, policy: Policy
) -> Report:
    """`commits` run from the oldest to `head`, whose labels and waivers cover them all."""
    if not commits:
        return Report([], [])
    policy = policy.with_labels_of(StoredTree(repository, head))
    report = judge((sources.committed(repository, commit) for commit in commits), policy)
    findings = [ruling.finding for ruling in report.rulings if _is_in_a_file(ruling.finding)]
    at_head = _as_they_stand(repository, findings, commits[0], head, policy) if findings else {}
    on_disk = _excused_on_disk(repository) if report.refused else set()
    return report._replace(rulings=[_settle(r, at_head, head, on_disk) for r in report.rulings])


def past_limits(report: Report, policy: Policy) -> list[Unchecked]:
    """What a backstop cannot let through, or padding a script would be a way past it."""
    return [
        entry
        for entry in report.unchecked
        if entry.past_limit and not policy.config.ignores(entry.path)
    ]


def _is_in_a_file(finding: Finding) -> bool:
    return finding.rule.guard != "closeout"


def _as_they_stand(
    repository: Repository, findings: Sequence[Finding], oldest: str, head: str, policy: Policy
) -> dict[str, Ruling]:
    """The head's rulings by fingerprint, wherever one of the findings could still be."""
    tree = StoredTree(repository, head)
    edits = (
        Edit(path, None, Blob.holding(repository.objects.read(tree.blob_ids[path]).content))
        for path in {finding.path for finding in findings} & tree.blob_ids.keys()
    )
    guards = load_guards({finding.rule.guard for finding in findings})
    by_file = [guard.name for guard in guards if isinstance(guard, FileGuard)]
    rulings = judge([Change(tuple(edits), after=tree)], policy, by_file).rulings
    if by_change := [guard.name for guard in guards if isinstance(guard, ChangeGuard)]:
        for start in repository.objects.commit(oldest).parents[:1]:
            whole_branch = sources.net_change(repository, start, head)
            rulings += judge([whole_branch], policy, by_change).rulings
    return {ruling.finding.fingerprint: ruling for ruling in rulings}


def _excused_on_disk(repository: Repository) -> set[str]:
    """Fingerprints. These labels decide nothing here, but their author thinks that they do."""
    with suppress(GuardsError):
        return {key for key, label in read_labels(WorkingTree(repository)).items() if label.excuses}
    return set()


def _settle(ruling: Ruling, at_head: dict[str, Ruling], head: str, on_disk: set[str]) -> Ruling:
    finding = ruling.finding
    if ruling.excuse is not None:
        return ruling
    now = at_head.get(finding.fingerprint)
    if now is not None and now.excuse is not None:
        return ruling._replace(excuse=now.excuse)
    how = "git commit --amend" if finding.commit == head else "git rebase --interactive"
    if finding.fingerprint in on_disk:
        advice = f"Its label is not committed on this branch: commit {LABELS_PATH}."
    elif not _is_in_a_file(finding):
        advice = f"The message is already committed: reword it with `{how}`."
    elif not ruling.blocks:
        return ruling
    elif now is not None:
        advice = f"A fix in a new commit would leave it in history: mend this one with `{how}`."
    else:
        advice = (
            "A later commit changed or removed this, but it is still in the branch's history:\n"
            f"take it out with `{how}`."
        )
    return ruling._replace(finding=finding._replace(fix=f"{finding.fix}\n{advice}"))
