"""A report as GitHub Actions annotations: one workflow command a line, and nothing else."""

from collections.abc import Iterable

from guards.core.policy import Ruling
from guards.core.report import Report
from guards.core.text import printable
from guards.output.log import inert
from guards.output.notices import Notice, full_message, unread_notices
from guards.output.text import summary


def render(report: Report) -> str:
    return "\n".join([*annotations(report, unread_notices(report)), summary(report)])


def annotations(report: Report, notices: Iterable[Notice]) -> list[str]:
    return [
        *map(_of_ruling, report.rulings),
        *(_command(n.level, printable(n.message), file=n.path, title=n.kind) for n in notices),
    ]


def _of_ruling(ruling: Ruling) -> str:
    finding = ruling.finding
    level, message = "error" if ruling.blocks else "warning", full_message(ruling)
    if ruling.excuse is not None:
        level, message = "notice", printable(f"{ruling.excuse.kind}: {ruling.excuse.reason}")
    if finding.rule.guard == "closeout":  # a message is no file
        return _command(level, message, title=finding.rule.id)
    return _command(level, message, file=finding.path, line=finding.line, title=finding.rule.id)


def _command(level: str, message: str, **properties: str | int | None) -> str:
    pairs = ",".join(
        f"{key}={_escape(printable(str(value))).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value is not None
    )
    return f"::{level} {pairs}::{_escape(message)}"


def _escape(text: str) -> str:
    return inert(text).replace("%", "%25").replace("\n", "%0A")
