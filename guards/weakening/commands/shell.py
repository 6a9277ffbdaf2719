"""The checks that a piece of shell runs, and whether their failure counts."""

import re
from collections.abc import Iterator

from guards.readers.script import Script
from guards.readers.shell import syntax
from guards.readers.shell.parse import parse
from guards.weakening.commands.runs import Run, run_of

_HARMLESS = ("true", ":", "echo", "printf")


def runs_in(script: Script) -> Iterator[Run]:
    # What the host fills in stands as one word of the same length, and marks the word as unknown.
    text = re.sub(
        r"\$\{\{.{0,300}?\}\}", lambda found: "$" + "x" * (len(found[0]) - 1), script.text
    )
    heeds_status = re.search(r"\$\?|PIPESTATUS", text) is not None
    stops_on_failure = "e" in script.options or re.search(r"(?m)^\s*set -\w*e", text) is not None
    commands = list(_commands(parse(text).root, ""))
    ending = _words(commands[-1][0]) if commands else []
    lax = ""
    for index, (command, excuse) in enumerate(commands):
        words = _words(command)
        if words[:1] == ["set"] and (switch := re.match(r"([+-])\w*e", "".join(words[1:2]))):
            lax = "set +e" if switch[1] == "+" and not heeds_status else ""
        elif run := run_of(words, script.locate(command.start, command.end)):
            is_last = index == len(commands) - 1
            between = text[command.end : commands[-1][0].start].strip()
            if ending in (["true"], ["exit", "0"]) and between == ";" and not stops_on_failure:
                excuse = f"; {' '.join(ending)}"
            excuse = excuse or ("" if is_last else lax)
            yield run._replace(excuses=run.excuses | {excuse}) if excuse else run


def _commands(node: syntax.Node | None, excuse: str) -> Iterator[tuple[syntax.Simple, str]]:
    if isinstance(node, syntax.Simple):
        yield node, excuse
    elif isinstance(node, syntax.Chain):
        operator, last = node.rest[-1]
        forgiven = _forgiveness(last) if operator == "||" else ""
        for part in (node.first, *(part for _, part in node.rest)):
            yield from _commands(part, excuse or forgiven)
    else:
        for inner in _parts(node):
            yield from _commands(inner, excuse)


def _parts(node: syntax.Node | None) -> tuple[syntax.Node | None, ...]:
    if isinstance(node, syntax.Block):
        return node.body
    if isinstance(node, syntax.Pipeline):
        return node.stages
    if isinstance(node, syntax.If):
        return (*(part for branch in node.branches for part in branch), node.otherwise)
    if isinstance(node, syntax.Case):
        return tuple(body for _, body in node.arms)
    return (node.body,) if isinstance(node, syntax.For | syntax.While | syntax.Function) else ()


def _forgiveness(fallback: syntax.Node) -> str:
    commands = [_words(command) for command, _ in _commands(fallback, "")]
    if commands and all(
        each == ["exit", "0"] or "".join(each[:1]) in _HARMLESS for each in commands
    ):
        return f"|| {'exit 0' if commands[0][0] == 'exit' else commands[0][0]}"
    return ""


def _words(command: syntax.Simple) -> list[str]:
    spelled = (
        "".join(part.text if isinstance(part, syntax.Text) else "$" for part in word.parts)
        for word in command.words
    )
    return [re.sub(r"__unknown\d+__", "$", word) for word in spelled]
