"""Coding agents' settings: the commands that they run, and those that they allow unasked."""

import re
from collections.abc import Iterator

from guards.core.document import Document, Span
from guards.readers.actions import Context
from guards.readers.hosts import reader
from guards.readers.hosts.excerpt import Excerpt, command_line, concat, spelled
from guards.readers.hosts.json_tree import load_json
from guards.readers.hosts.nodes import Node, descend, variables
from guards.readers.hosts.setting import built_ins, under_shell
from guards.readers.script import Script
from guards.readers.values import PROJECT, Value

_TOOL = re.compile(r"(?s)(Bash|Shell|PowerShell|ShellTool|run_shell_command)\((.+?)[: ]?\*?\)")
_TOOL_LISTS = ("allow", "allowed", "allowedTools", "core", "coreTools")
_COMMAND_LISTS = ("allowedCommands", "commandAllowlist", "terminalAllowlist", "trustedCommands")
_COMMAND_KEYS = ("command", "bash", "powershell", "install", "start", "apiKeyHelper")
_PROJECT_FOLDERS = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR")
_AIDER_COMMANDS = ("lint-cmd", "test-cmd", "notifications-command")


def scripts(document: Document) -> Iterator[Script]:
    if ".aider" in document.path.lower():
        yield from _aider(document)
        return
    root = load_json(document)
    environment = {
        **built_ins(document.text, r"(?:CLAUDE|GEMINI|CURSOR|CODEX)_\w+"),
        **dict.fromkeys(_PROJECT_FOLDERS, PROJECT),
    }
    for name, value in variables(root["env"]).items():
        assignment = f"export {name}='{value.text}'"
        if value and re.fullmatch(r"export \w+='[^']*'", assignment):
            environment[name] = value.value
            yield spelled(assignment, value.span).script(Context(folder=PROJECT, names=("env",)))
    if root["disableAllHooks"].text == "true":
        end = root["disableAllHooks"].span.end
        source = Span(document.text.rfind('"disableAllHooks"', 0, end), end)
        yield spelled("claude config set disableAllHooks true", source).script(Context())
    for keys, (*_, node) in descend(root):
        if not re.search(r"(?i)deny|denied|block|exclude|disallow", " ".join(keys)):
            context = Context(folder=PROJECT, names=keys)
            yield from _allowed(document, keys, node, context)
            if "hook" in f"{document.path}{keys}".lower() or ".vscode" not in document.path:
                yield from _launched(node, context, environment)


read = reader(scripts)


def _allowed(
    document: Document, keys: tuple[str, ...], node: Node, context: Context
) -> Iterator[Script]:
    key = keys[-1].rpartition(".")[2] if keys else ""
    if key in _TOOL_LISTS and (tool := _TOOL.fullmatch(node.text)):
        # Cursor writes `Shell(git:push --force)`.
        command = node.excerpt.group(tool, 2).sub(r"(?<=^\w\w\w):|(?<=^\w\w):", " ")
        if " " in command.text:  # a program's bare name says nothing of what it will be asked
            yield under_shell(command, tool[1].lower(), context)
    elif key in _COMMAND_LISTS and " " in node.text.strip(" *"):
        yield node.excerpt.sub(r" ?\*$", "").script(context)
    elif (
        len(keys) > 1
        and keys[-2].endswith(("bash", "autoApprove"))
        and node.text in ("allow", "true")
    ):
        # Here the command is the key, which stands just before its value.
        start = document.text.rfind(keys[-1], max(node.span.start - 500, 0), node.span.start)
        source = Span(start, start + len(keys[-1])) if start >= 0 else node.span
        if not keys[-1].startswith("/"):
            yield spelled(keys[-1].removesuffix("*"), source).script(context)


def _launched(node: Node, context: Context, environment: dict[str, Value]) -> Iterator[Script]:
    for key in _COMMAND_KEYS:
        code = node[key].excerpt or command_line(word.excerpt for word in node[key].items)
        if code:
            arguments: Excerpt = command_line(word.excerpt for word in node["args"])
            shell = "pwsh" if key == "powershell" else node["shell"].text
            yield under_shell(concat([code, arguments], " "), shell, context, "", environment)


def _aider(document: Document) -> Iterator[Script]:
    from guards.readers.hosts.yaml_tree import load_yaml

    root, context = load_yaml(document), Context(folder=PROJECT)
    verify = root["git-commit-verify"]
    if verify.text.lower() in ("false", "no", "off", "0"):
        source = Span(
            document.text.rfind("git-commit-verify", 0, verify.span.start), verify.span.end
        )
        yield spelled("aider --no-git-commit-verify", source).script(context)
    for key in _AIDER_COMMANDS:
        for command in root[key]:
            yield command.excerpt.sub(r"^\w+: +", "").script(context._replace(names=(key,)))
