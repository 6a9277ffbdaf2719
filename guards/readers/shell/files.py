"""Files that are shell from first line to last."""

import re

from guards.core.document import Document
from guards.readers.actions import Action, Context
from guards.readers.script import Script
from guards.readers.shell.interpreter import run


def read(document: Document) -> list[Action]:
    flags = re.match(r"#![^\n]*sh +-([a-z]+)", document.text)
    return run(
        Script(Context(), options=flags[1] if flags else "").copy(document.text, 0), document
    )
