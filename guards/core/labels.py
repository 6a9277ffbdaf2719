"""`.guards/labels.jsonl`: people's verdicts on findings.

Each line stands alone, with its own version and time, so a merge may keep the lines of both
sides in any order: the newest verdict on a fingerprint counts.
"""

from collections.abc import Iterable
from typing import NamedTuple

from guards.core.change import Tree
from guards.core.errors import GuardsError

LABELS_PATH = ".guards/labels.jsonl"
LABELS_VERSION = 1
VERDICTS = ("right", "wrong", "accepted")


class Label(NamedTuple):
    fingerprint: str
    verdict: str
    reason: str
    rule: str
    path: str
    at: str  # ISO 8601, in UTC

    @property
    def excuses(self) -> bool:
        return self.verdict != "right"


def read_labels(tree: Tree) -> dict[str, Label]:
    """By fingerprint."""
    data = tree.read(LABELS_PATH)
    if data is None:
        return {}
    from guards.core.stored import record_from, text_of, versioned_object

    labels = []
    for number, line in enumerate(text_of(data, LABELS_PATH).split("\n"), 1):
        place = f"{LABELS_PATH}:{number}"
        if line.startswith(("<<<<<<<", "|||||||", "=======", ">>>>>>>")):
            raise GuardsError(f"{place} is a conflict marker: delete the markers, keep both sides")
        if line.strip():
            label = record_from(Label, versioned_object(line, place, LABELS_VERSION), place)
            if label.verdict not in VERDICTS:
                raise GuardsError(f"{place}: 'verdict' must be one of {', '.join(VERDICTS)}")
            if not label.reason.strip():
                raise GuardsError(f"{place}: a label needs a reason")
            labels.append(label)
    # Of two verdicts given in the same second, the one that keeps the refusal wins.
    labels.sort(key=lambda label: (label.at, not label.excuses, label))
    return {label.fingerprint: label for label in labels}


def dump_labels(labels: Iterable[Label]) -> bytes:
    """Sorted by fingerprint, so that two branches seldom add lines at the same place."""
    import json

    lines = (json.dumps({"version": LABELS_VERSION, **each._asdict()}) for each in sorted(labels))
    return "".join(f"{line}\n" for line in lines).encode()
