"""What the wrapper says, as lines. Whoever prints them makes them printable."""

import time
from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, Decimal
from typing import TYPE_CHECKING

from click import unstyle

from guards.core.config.spend import SpendConfig
from guards.core.text import plural
from guards.ledger.spending import Cost, Run
from guards.output.table import table
from guards.spend.meter.money import describe_price, usd, usd_range
from guards.spend.meter.tally import Row
from guards.spend.meter.upstreams import Upstream
from guards.spend.wrapper.plan import Plan, SeenCall

if TYPE_CHECKING:
    from guards.spend.wrapper.runs import Outcome

_SCRIPTS_NAMED = 3


def dry_run(plan: Plan) -> Iterator[str]:
    yield "guards: dry run, nothing was run"
    yield from _facts(plan)
    yield from _field("next", list(next_steps(plan).values()))


def _facts(plan: Plan) -> Iterator[str]:
    yield from _field("command", [plan.job.shown])
    yield from _field("scripts", [_describe_scripts(plan)])
    calls = [describe_call(call) for call in plan.calls]
    yield from _field(
        "paid calls", calls or ["none seen, which does not prove that there are none"]
    )
    yield from _field("unchecked", [f"{each.path}  {each.reason}" for each in plan.unchecked])
    runs = [_describe_run(run, plan.job.content) for run in plan.last_runs]
    yield from _field("earlier", runs or ["no rehearsal or live run"])


def next_steps(plan: Plan) -> dict[str, str]:
    """A live run is offered with the cap that the rehearsal of these very scripts calls for."""
    cap = "USD"
    for run in plan.last_runs:
        if run.mode == "rehearsal" and run.content == plan.job.content and run.cost.high:
            cap = cap if run.cost.unpriced or run.ended_at is None else sufficient_cap(run.cost)
    return {
        "rehearse": f"guards spend --rehearse -- {plan.job.shown}",
        "live": f"guards spend --live --cap {cap} -- {plan.job.shown}",
    }


def sufficient_cap(cost: Cost) -> str:
    return f"{cost.high.quantize(Decimal('0.01'), ROUND_CEILING):f}"


def describe_call(call: SeenCall) -> str:
    place = f"{call.path}:{call.line}  " if call.path else ""
    return place + call.description + ("" if call.metered else "  (outside the cap)")


def terms(
    plan: Plan, cap: Decimal, settings: SpendConfig, upstreams: Mapping[str, Upstream] | None = None
) -> Iterator[str]:
    """All that a person should know before agreeing."""
    yield from _facts(plan)
    yield from _field(
        "cap", [f"{usd(cap)} on OpenAI, Anthropic and Gemini calls through the meter"]
    )
    yield from _field(
        "base URLs",
        [
            f"{name} calls go to {each.host}"
            for name, each in (upstreams or {}).items()
            if each.is_custom
        ],
    )
    yield from _field("own prices", [describe_price(*each) for each in settings.prices.items()])
    protection = [
        "the command gets dummy keys for those three, and only the meter has the real ones",
        "the network is open: what it pays for with other keys is outside the cap",
    ]
    yield from _field("protection", protection)
    if outside := plan.outside_the_cap:
        yield f"  The cap does not limit {plural(len(outside), 'paid call')} listed above."


def before_rehearsal(*, isolated: bool) -> Iterator[str]:
    yield "guards: rehearsal. The command's other effects are real, such as the files it writes"
    protection = "network isolation and dummy keys: the meter is the only host that it can reach"
    if not isolated:
        protection = (
            "dummy keys and proxy variables only, no network isolation: "
            "a client that has its own key and ignores the proxy can still spend"
        )
    yield from _field("protection", [protection])


def dotenv_note() -> Iterator[str]:
    lines = [
        "sets where calls go, so its settings are passed on and python-dotenv is turned off",
        "another loader that overrides variables would take calls round the meter",
    ]
    return _field(".env", lines)


def progress(cost: Cost, cap: Decimal) -> str:
    reserved = f", {usd(cost.high - cost.low)} reserved" if cost.high > cost.low else ""
    return f"guards: {usd(cost.low)} of {usd(cap)} spent{reserved}, {plural(cost.calls, 'call')}"


def after_run(outcome: "Outcome") -> Iterator[str]:
    cost, is_live = outcome.cost, outcome.cap is not None
    if outcome.why_stopped:
        yield f"guards: stopped, {outcome.why_stopped}"
    if outcome.cap is not None:
        yield progress(cost, outcome.cap)
    elif outcome.status and not cost.calls:
        yield f"guards: no estimate, the command exited {outcome.status} before any model call"
    elif outcome.status:
        so_far = f"{plural(cost.calls, 'call')} until then would cost {_range(cost)}"
        yield f"guards: the command exited {outcome.status}, so this estimate is partial: {so_far}"
    elif cost.calls:
        yield f"guards: rehearsed {plural(cost.calls, 'call')}, which would cost {_range(cost)}"
    else:
        yield "guards: rehearsed, and no model call reached the meter"
    if rows := outcome.tally.rows():
        output = "output tokens" if is_live else "output at most"
        header = ("model", "calls", "input tokens" if is_live else "input about", output, "cost")
        cells = [
            (model, *(f"{number:,}" for number in row[:3]), _range(row))
            for model, row in rows.items()
        ]
        yield from (f"  {line}" for line in unstyle(table(header, cells)).split("\n"))
    for note, times in outcome.tally.notes().items():
        if note != f"refused: {outcome.why_stopped}":
            yield f"  {note}" + (f" ({times:,} times)" if times > 1 else "")


def _range(cost: Cost | Row) -> str:
    if cost.unpriced:
        return f"at least {usd(cost.low)}" if cost.low else "an unknown amount"
    return usd_range(cost.low, cost.high)


def _describe_scripts(plan: Plan) -> str:
    files = plan.job.files
    if not files:
        return "none found"
    further = f" and {len(files) - _SCRIPTS_NAMED:,} more" if len(files) > _SCRIPTS_NAMED else ""
    return ", ".join(files[:_SCRIPTS_NAMED]) + further


def _describe_run(run: Run, content: str) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started_at))
    remarks = [plural(run.cost.calls, "call"), _range(run.cost)]
    if run.ended_at is None:
        remarks.append("still running or killed" if run.mode == "live" else "partial: it failed")
    remarks += ["the scripts have changed since"] * (run.content != content)
    return f"{'live run' if run.mode == 'live' else run.mode} on {when}: {', '.join(remarks)}"


def _field(label: str, lines: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines):
        yield f"  {'' if number else label:<12}{line}"
