"""What a command is: an agent, a check, or a question about the state of the work."""

import re

from guards.loops.places import AGENTS
from guards.loops.prompts.wording import CHECK_COMMAND
from guards.loops.runners.program import Program
from guards.loops.runners.terms import Op, Term

_WRAPPER = (
    r"(?:\w*timeout|env|sudo|nice|nohup|time|command|exec|eval|stdbuf|unbuffer|caffeinate|script|xargs"
    r"|[bp]?u?npx|bunx|uvx?|poetry|pipenv|bundle|dotenv|docker|podman|python[\d.]*|(?:ba|z)?sh"
    r"|pnpm dlx|(?:with_)?retry\w*|run(?:_\w+)?|\w+=\S*)"
)
_PREFIX = rf"(?:(?:\S*/)?{_WRAPPER} +(?:\S+ +){{0,12}}?)?"
# These names are also those of other programs, or too common to go by alone.
_WHEN = {
    "goose": r"(?:run|session)\b",
    "copilot": r".*(?:-p|--prompt)\b",
    "agent": r"(?:.* )?(?:-p|--print|--prompt)\b",
}
_HOUSEKEEPING = (
    r"(?:--version|-v|--help|-h|mcp|config|doctor|update|install|login|auth|plugins?)(?!\S)"
)
_AGENT = re.compile(
    rf"{_PREFIX}(?:(?:\S*/)?(?P<name>{'|'.join(AGENTS.split())}|agent)(?:@\S+|\.exe|\.cmd)?"
    r"|\$\{(?i:(?:\w+_)?(?:agent|claude|codex|gemini)(?:_(?:code_)?(?:cmd|command|bin|cli|path))?)\})"
    rf"(?:\s+|$)(?!{_HOUSEKEEPING})(?P<rest>.*)",
    re.S,
)
_CHECK = re.compile(
    rf"(?i){_PREFIX}(?:\S*/)??(?:{CHECK_COMMAND}|(?:make|ninja)$"
    r"|\$\{(?:\w+_)?(?:test|check|verify|lint|build)\w*\})"
)
_QUERY = re.compile(
    r"(?:[ef]?grep|rg|jq|yq|find|ls|wc|diff|cmp|bd|select-string|sqlite3|psql|curl"
    r"|git (?:diff|status|grep)|gh (?:api|\w+ (?:list|view|status)))\b"
)
_READS = (
    "read",
    "read_text",
    "readFileSync",
    "readFile",
    "getsize",
    "glob",
    "listdir",
    "readdirSync",
)


def is_agent(program: Program, term: Term) -> bool:
    found = _AGENT.match(program.spelling(term)) if term.op is Op.RUN else None
    if found is None or (not term.text and program.callee(term) and found.start("name") == 0):
        return False
    return re.match(_WHEN.get(found["name"], ""), found["rest"]) is not None


def is_check(program: Program, term: Term) -> bool:
    is_command = term.op is Op.RUN and not is_agent(program, term)
    return is_command and _CHECK.match(program.spelling(term)) is not None


def is_query(program: Program, term: Term) -> bool:
    if term.op is Op.CALL:
        return term.text in _READS
    return term.op is Op.RUN and _QUERY.match(program.spelling(term)) is not None


def script_run_by(program: Program, term: Term) -> str | None:
    if term.op is not Op.RUN:
        return None
    found = re.match(rf"{_PREFIX}(\S+\.(?:sh|py|[cm]?js)|\./\S+)(?!\S)", program.spelling(term))
    return found[1].rpartition("}")[2] if found else None
