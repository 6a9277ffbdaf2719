"""shfmt is the oracle: whatever it accepts, we must read as the same tree."""

import random

import pytest

from guards.readers.shell.parse import parse
from tests.readers.shell import shfmt
from tests.readers.sketch import sketch

RELEASE = r"""#!/usr/bin/env bash
set -euo pipefail
here="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
declare -a targets=(linux "mac os" 'win'$'\t')
die() { printf '%s\n' "$*" >&2; exit 1; }
while (($#)); do
  case "$1" in
    -o|--out) out=${2:?"needs a folder"}; shift ;;
    (--tag=*) tag="${1#*=}" ;&
    +(v)) ;;
    *) die "what's $1?"
  esac
  shift
done
[[ -n ${tag:-} && $tag =~ ^v[0-9]+(\.[0-9]+)*$ ]] || die 'no tag'
git log --oneline | sort | uniq -c |
  while read -r count _; do total=$((total + count * $(echo 2))); done 2>/dev/null
\rm -f "$out"/*.{tar,zip} >>log 2>&1 --verbose
if ! diff <(ls a) <(ls b); then :; elif (cd a); then cat <<-NOTE | tee notes; fi
→Built `date` in $here, for \$0.
→ NOTE
→NOTE
""".replace("→", "\t")
ATOMS = [
    *(
        "a",
        "-rf",
        "x.y",
        "*.o",
        "~/é",
        "a#b",
        "{a,b}",
        "\\;",
        "fi",
        "a=b",
        "''",
        "'$(no) \"'",
        r"$'\n\''",
    ),
    *(
        "$A",
        "$A/$B/$C.d",
        '"$@"',
        "${#A}",
        "${A:1:2}",
        "${A[@]}",
        '"a \\" \\b"',
        "`c d`",
        "$((1+(2)))",
    ),
]


def word(dice, depth):
    if depth <= 0 or dice.random() < 0.7:
        return dice.choice(ATOMS)
    if dice.random() < 0.4:
        return dice.choice(["${A:-%s}", "${A%%%%%s}", "x%s"]) % word(dice, depth - 1).replace(
            "{a,b}", "a"
        )
    return dice.choice(["$( %s\n)", '"$( %s\n)"', "<( %s\n)"]) % script(dice, depth - 1)


def simple(dice, depth):
    start = dice.choice(["run", "\\rm", "A=1 b", "./c", '"d"', "[ -d"])
    operands = [word(dice, depth) for _ in range(dice.randrange(3))]
    operands.insert(
        dice.randint(0, len(operands)), dice.choice(["", "", "2>&1", ">f", "<<<w", "\\\n"])
    )
    return " ".join([start, *operands, "z"])


def command(dice, depth):
    if depth <= 0 or dice.random() < 0.6:
        return simple(dice, depth)
    shape = dice.choice(
        [
            *("if @\nthen @\nfi", "if @\nthen @\nelif @\nthen @\nelse @\nfi", "{ @\n}", "( @\n)"),
            *("while @\ndo @\ndone", "until @\ndo @\ndone <f", "for i in 1 2; do @\ndone"),
            *("case $x in a|b) @\n;; (*) @\nesac", "case $x in a) ;; b) @\n;; esac", "{ @\n} >f"),
            *("[[ a && ! ( -d $b ) ]]", "(( i++ ))", "local -r v=$1 w"),
        ]
    )
    first, *rest = shape.split("@")
    return first + "".join(script(dice, depth - 1) + piece for piece in rest)


def statement(dice, depth):
    if dice.random() < 0.1:
        return dice.choice(
            ["cat <<E | b\n$(c) `d` 'e\n E\nE", "cat <<'E' -n; b\n$(no\nE", "f() { a; }"]
        )
    text = dice.choice(["", "", "", "! "]) + command(dice, depth)
    for _ in range(dice.randrange(4)):
        text += dice.choice([" | ", " && ", " || ", " |\n", " &&\n"]) + command(dice, depth - 1)
    return text + dice.choice(["", "", "", ";", " &", " # it's (a note"])


def script(dice, depth):
    return "\n".join(statement(dice, depth) for _ in range(dice.randint(1, 2)))


def generated(seed):
    dice = random.Random(seed)
    return "\n".join(script(dice, 3) for _ in range(3)) + "\n"


@pytest.mark.parametrize("seed", [None, *range(40)])
def test_same_tree(seed):
    text = RELEASE if seed is None else generated(seed)
    ours = parse(text)
    assert ours.unread == ()
    assert sketch(shfmt.without_arithmetic(ours)) == sketch(shfmt.parse(text))
    assert sketch(parse(text.replace("\n", "\r\n"))) == sketch(ours)
