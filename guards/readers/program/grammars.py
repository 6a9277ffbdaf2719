"""The syntax tree of JavaScript or TypeScript, from tree-sitter."""

import re
import time
from functools import cache

import tree_sitter

from guards.core.limits import MAX_PARSE_SECONDS, PastLimitError
from guards.core.timer import uninterrupted

MAX_STEPS = 1_000_000  # of the parser: three to five for each node
_STEPS_A_REPORT = 100
_CHUNK = 4096


@uninterrupted()
def syntax_tree(source: bytes, dialect: str) -> tree_sitter.Tree:
    """`dialect` is "js", "ts" or "tsx"."""
    # Some code points crash the grammars' scanners, so the parser sees a letter for each byte.
    data = re.sub(rb"[\x80-\xff]", b"x", source.replace(b"\xc2\xa0", b"  "))
    deadline = time.process_time() + MAX_PARSE_SECONDS
    steps = 0

    def must_stop(*_: object) -> bool:
        nonlocal steps
        steps += _STEPS_A_REPORT
        return steps > MAX_STEPS or time.process_time() > deadline

    try:
        tree = tree_sitter.Parser(_language(dialect)).parse(
            lambda offset, _: data[offset : offset + _CHUNK], progress_callback=must_stop
        )
    except ValueError:
        tree = None
    if tree is None:
        limit = f"{MAX_STEPS:,} steps" if steps > MAX_STEPS else f"{MAX_PARSE_SECONDS:g} seconds"
        raise PastLimitError(f"parsing takes more than {limit}")
    return tree


@cache
def _language(dialect: str) -> tree_sitter.Language:
    if dialect == "js":
        import tree_sitter_javascript

        return tree_sitter.Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as grammars

    grammar = grammars.language_tsx if dialect == "tsx" else grammars.language_typescript
    return tree_sitter.Language(grammar())
