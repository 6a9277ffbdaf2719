"""The wrapper's answers as JSON. Amounts are decimal strings."""

import json
from typing import TYPE_CHECKING, Any

from guards.output.spend import next_steps
from guards.spend.wrapper.plan import Plan

if TYPE_CHECKING:
    from guards.spend.wrapper.runs import Outcome


def as_json(plan: Plan, outcome: "Outcome | None" = None) -> str:
    answer: dict[str, Any] = {
        "schema": 1,
        "mode": "dry" if outcome is None else "rehearsal" if outcome.cap is None else "live",
        "command": plan.job.shown,
        "scripts": plan.job.files,
        "paid_calls": [call._asdict() for call in plan.calls],
        "unchecked": [{"path": each.path, "reason": each.reason} for each in plan.unchecked],
    }
    if outcome is None:
        answer["earlier"] = [
            {"mode": run.mode, "started_at": run.started_at, **run.cost._asdict()}
            for run in plan.last_runs
        ]
        answer["next"] = next_steps(plan)
    else:
        answer |= {
            **outcome.cost._asdict(),
            "cap": outcome.cap,
            "exit": outcome.status,
            "stopped": outcome.why_stopped or None,
            "models": [
                {"model": name, **row._asdict()} for name, row in outcome.tally.rows().items()
            ],
            "notes": list(outcome.tally.notes()),
        }
    return json.dumps(answer, indent=2, default=lambda amount: f"{amount:f}")
