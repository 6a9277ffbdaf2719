"""The checks that a CI file, a task runner's file or a script runs."""

import re
from collections.abc import Iterator

from guards.core.document import Document, Span
from guards.readers.actions import Context
from guards.readers.hosts import scripts_in
from guards.readers.hosts.nodes import Node, descend
from guards.readers.kinds import Kind, kind_of
from guards.readers.script import Script
from guards.weakening.commands.runs import TASK, Run, family_named
from guards.weakening.commands.shell import runs_in
from guards.weakening.paths import CI_KINDS, TASK_KINDS

_COMMAND_KEYS = {"run", "script", "command", "commands", "bash", "pwsh", "powershell"}
_NEVER = r"(?:\$\{\{\s*)?false(?:\s*&&[^|]*)?(?:\s*\}\})?|[^|]*&&\s*false(?:\s*\}\})?"
_EXCUSES = {
    "continue-on-error": r"true|\$\{\{\s*true\s*\}\}",
    "continueOnError": "true",
    "allow_failure": "true",
    "soft_fail": "true",
    "failure": "ignore",
    "if": _NEVER,
    "condition": "false",
    "enabled": "false",
    "when": "manual|never",
}
_GATHERING_RULE = r"(?m)^(?:check|ci|verify|qa|all|tests?)[ \t]*:(?!:?=)([^#\n]*)"
_LINTING_ACTION = r"lint|ruff|pre-commit|clippy|shellcheck|mypy|pyright|black"


def runs_of(document: Document) -> Iterator[Run]:
    kind = kind_of(document.path, "")
    if kind in CI_KINDS:
        yield from _in_pipeline(document)
    elif kind in TASK_KINDS:
        for script in scripts_in(document):
            yield from _in_task(document, script, kind)
        if kind is Kind.MAKE:
            yield from _prerequisites(document)
    elif kind is Kind.SHELL:
        yield from runs_in(Script(Context()).copy(document.text, 0))


def _prerequisites(makefile: Document) -> Iterator[Run]:
    """Those of a target such as `check: lint test`, which gathers the checks."""
    for rule in re.finditer(_GATHERING_RULE, makefile.text):
        for name in rule[1].split():
            if family := family_named(name):
                yield Run(f"make {name}", family, Span(*rule.span()), rule[0].partition(":")[0])


def _in_task(document: Document, script: Script, kind: Kind) -> Iterator[Run]:
    for run in runs_in(script):
        line = document.text.rfind("\n", 0, script.locate(0, 1).start) + 1
        prefix = re.compile(r"(?:commands\s*=)?[\s@+]*-").match(document.text, line)
        if prefix and kind in (Kind.MAKE, Kind.JUST, Kind.TOX):
            run = run._replace(excuses=run.excuses | {"a leading -"})
        yield run._replace(place=" ".join(script.context.names))


def _in_pipeline(document: Document) -> Iterator[Run]:
    from guards.readers.hosts.yaml_tree import load_yaml

    for keys, nodes in descend(load_yaml(document)):
        node = nodes[-1]
        if not (node.text and keys):
            continue
        place = keys[1] if keys[0] == "jobs" and len(keys) > 1 else keys[0]
        if keys[-1] in _COMMAND_KEYS:
            runs = list(runs_in(node.excerpt.script(Context(), options="e")))
        elif keys[-1] in ("uses", "template") or keys[0] == "include":
            runs = list(_delegated(node.text.partition("@")[0], node.span))
        else:
            continue
        excuses = frozenset(excuse for each in nodes for excuse in _excuses(each))
        # The finding moves to the excuse if that is where its waiver stands.
        marks = [each[key].span for each in nodes for key in _EXCUSES if _excuses(each, key)]
        for run in runs:
            waived = (span for span in marks if _has_waiver(document.text, span))
            yield run._replace(
                place=place, excuses=run.excuses | excuses, span=next(waived, run.span)
            )


def _has_waiver(text: str, span: Span) -> bool:
    line_above = text.rfind("\n", 0, max(text.rfind("\n", 0, span.start), 0)) + 1
    return (
        "guards:"
        in text[line_above : span.end] + text[span.end : span.end + 400].partition("\n")[0]
    )


def _excuses(node: Node, *only: str) -> list[str]:
    found = [
        f"{key}: {node[key].text}"
        for key in only or _EXCUSES
        if node[key].text and re.fullmatch(_EXCUSES[key], node[key].text.strip(), re.I)
    ]
    first_rule = next(iter(node["rules"]), None)
    if not only and first_rule is not None and list(first_rule.fields) == ["when"]:
        found += _excuses(first_rule, "when")
    return found


def _delegated(action: str, span: Span) -> Iterator[Run]:
    if action.startswith("./") or action.endswith((".yml", ".yaml")):
        yield Run(action, TASK, span)
    elif re.search(_LINTING_ACTION, action):
        yield Run(action, "lint", span)
    elif not action.startswith("actions/") and not re.search("setup|cache|upload|codecov", action):
        yield Run(action, TASK, span)
