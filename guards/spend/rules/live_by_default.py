"""A script that spends money when it is run with no option at all."""

from collections.abc import Iterator

from guards.core.document import Document
from guards.core.rule import Example, FileCheck, Hit, Rule
from guards.readers.kinds import Kind, kind_of
from guards.spend.paid import first_paid_by_default

_FIXES = {
    Kind.PYTHON: (
        "put @guards.dry_by_default on the function that starts the work, or add a --live flag "
        '(action="store_true") and return before this call without it'
    ),
    Kind.SHELL: (
        'start the script with eval "$(guards spend --guard -- "$0" "$@" || echo exit 2)", '
        'or with [ "${1:-}" = --live ] || { echo "dry run: pass --live"; exit 0; }'
    ),
    Kind.JAVASCRIPT: (
        'before this call, add if (!process.argv.includes("--live")) '
        '{ console.log("dry run: pass --live"); process.exit(0); }'
    ),
}


def check(document: Document) -> Iterator[Hit]:
    kind = kind_of(document.path, document.text)
    first = first_paid_by_default(document)
    if first is not None and kind in _FIXES:
        yield Hit(first.span, f"spends money by default: {first.description}", _FIXES[kind])


_SCRIPT = """\
{imports}from openai import OpenAI

def main():
{gate}    for question in open("questions.txt"):
        print(OpenAI().responses.create(model="gpt-5", input=question).output_text)

if __name__ == "__main__":
    main()
"""
_GATE = """\
    if "--live" not in sys.argv:
        return print("dry run: pass --live to spend")
"""

RULE: Rule[FileCheck] = Rule(
    guard="spend",
    name="live-by-default",
    check=check,
    summary="A script reaches a paid call under its default arguments.",
    harm=(
        "People and agents run a script to see what it does. If that calls a model, rents a "
        "machine, sends messages or moves money, the bill arrives before anyone has chosen to pay."
    ),
    remedy=(
        "Make the dry run the default. Spend only behind an opt-in flag or variable, after a "
        "person's confirmation, or under `guards.dry_by_default`."
    ),
    refused=Example("ask.py", _SCRIPT.format(imports="", gate="")),
    accepted=Example("ask.py", _SCRIPT.format(imports="import sys\n", gate=_GATE)),
    blind_spots=(
        "Vendors and libraries that are not in its tables, and URLs read from configuration.",
        "Code chosen at run time, such as a plugin loaded by name.",
        "A script that another one starts is judged whole, whichever subcommand it is given.",
        "When only a helper changes, the five nearest scripts that use it are judged again, and "
        "only if the change touches a switch, a paid call or a function that makes one.",
        "Scripts started through make, just or package.json, and notebooks.",
        "A switch read from a settings file is taken to allow spending, unless the code gives it "
        "a default.",
    ),
    whole_file=True,
)
