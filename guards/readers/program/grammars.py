"""The syntax tree of JavaScript or TypeScript, from tree-sitter."""

import re
import time
from functools import cache

import tree_sitter

from guards.core.limits import MAX_PARSE_SECONDS, PastLimitError
from guards.core.timer import uninterrupted

MAX_NODES = 400_000
_CHUNK = 4096


@uninterrupted()
def syntax_tree(source: bytes, dialect: str) -> tree_sitter.Tree:
    """`dialect` is "js", "ts" or "tsx"."""
    # Some code points crash the grammars' scanners, so the parser sees a letter for each byte.
    data = re.sub(rb"[\x80-\xff]", b"x", source.replace(b"\xc2\xa0", b"  "))
    deadline = time.process_time() + MAX_PARSE_SECONDS
    try:
        tree = tree_sitter.Parser(_language(dialect)).parse(
            lambda offset, _: data[offset : offset + _CHUNK],
            progress_callback=lambda *_: time.process_time() > deadline,
        )
    except ValueError:
        tree = None
    if tree is None:
        raise PastLimitError(f"parsing took more than {MAX_PARSE_SECONDS:g} seconds")
    if tree.root_node.descendant_count > MAX_NODES:
        raise PastLimitError(f"the program has more than {MAX_NODES:,} syntax nodes")
    return tree


@cache
def _language(dialect: str) -> tree_sitter.Language:
    if dialect == "js":
        import tree_sitter_javascript

        return tree_sitter.Language(tree_sitter_javascript.language())
    import tree_sitter_typescript as grammars

    grammar = grammars.language_tsx if dialect == "tsx" else grammars.language_typescript
    return tree_sitter.Language(grammar())
