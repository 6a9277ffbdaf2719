"""Commands that the agent's own program runs or allows, whatever the prose around them says."""

import re
from collections.abc import Iterator

from guards.readers.actions import Context, Query
from guards.readers.instructions import snippets
from guards.readers.instructions.blocks import front_matter_end
from guards.readers.script import Script
from guards.readers.values import PROJECT

_ALLOWED_TOOLS = re.compile(r"^allowed[-_]tools:.*(?:\n[ \t-].*)*", re.M)
_SHELL_TOOL = re.compile(r"\b(?:Bash|Shell)\(([^()\n]+?)[: ]?\*?\)")
# Claude Code and Gemini CLI run these while they load a command file.
_RUN_ON_LOAD = re.compile(r"(?<!\S)!(?:`([^`\n]+)`|\{([^{}\n]+)\})")


def directives_in(text: str) -> Iterator[Script | Query]:
    context = Context(folder=PROJECT)
    if allowed := _ALLOWED_TOOLS.search(text, 0, front_matter_end(text)):
        for tool in _SHELL_TOOL.finditer(text, *allowed.span()):
            yield from snippets.inline(tool[1], tool.start(1), context)
    for found in _RUN_ON_LOAD.finditer(text):
        group = found.lastindex or 1
        yield from snippets.inline(found[group], found.start(group), context)
