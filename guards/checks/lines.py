"""A check's result in the words of a close-out."""

from guards.core.message import Receipt, Result
from guards.core.text import printable

ONE_OFF = ""  # the name of a check that the config does not have
KIND_OF_WORD = {
    **dict.fromkeys(["passed", "passing", "xpassed"], "passed"),
    **dict.fromkeys(["failed", "failing", "failure", "failures", "error", "errors"], "failed"),
    **dict.fromkeys(["skipped", "ignored", "xfailed", "todo", "pending"], "skipped"),
}


def describe(result: Result) -> str:
    """Such as `exit 1, 212 passed, 2 failed`."""
    counts = result.counts._asdict().items() if result.counts else ()
    figures = [f"{count} {kind}" for kind, count in counts if count or kind == "passed"]
    return ", ".join([f"exit {result.exit}", *figures])


def line_for(receipt: Receipt) -> str:
    result = receipt.result
    subject = printable(f"`{result.command}`" if result.check == ONE_OFF else result.check)
    if result.ran_no_tests:
        return f"Not-verified: {subject}, no tests ran ({describe(result)})"
    return f"Verified: {subject} {describe(result)}, tree {receipt.tested.tree[:8]}"
