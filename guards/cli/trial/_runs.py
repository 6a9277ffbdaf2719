"""A trial's dry run and its live run."""

import shlex
from contextlib import suppress
from decimal import Decimal

import click

from guards.cli import INTERRUPTED
from guards.cli.spending import say
from guards.cli.spending.metered import REFUSED, ask_for_permit
from guards.cli.trial._job import job_of
from guards.output.trial import runs as wording
from guards.output.trial.text import results_text
from guards.spend.meter.budget import Budget
from guards.spend.meter.prices import Prices
from guards.spend.wrapper.access import Access
from guards.spend.wrapper.consent import Permit
from guards.spend.wrapper.project import Project, open_project
from guards.spend.wrapper.runs import live_meter
from guards.trial.analysis import incidents_in
from guards.trial.caller import Caller, secrets_of
from guards.trial.cells import Cell, Design
from guards.trial.costs import Costs, plan_of
from guards.trial.room import command_of, require_clean_surroundings
from guards.trial.schedule import Schedule
from guards.trial.store import Record


def run_dry(design: Design, form: str) -> int:
    with open_project() as project:
        prices = Prices(project.config.spend, Access(project.dotenv()).upstreams)
        plan, job = plan_of(design, Costs(prices, design)), job_of(project, design)
    click.echo(wording.plan_json(plan) if form == "json" else wording.plan_text(plan, job.shown))
    return 0


def run_live(design: Design, cap: Decimal, jobs: int, form: str) -> int:
    with open_project() as project, design.store.locked():
        access = Access(project.dotenv())
        plan = plan_of(design, Costs(Prices(project.config.spend, access.upstreams), design))
        waiting = [each.cell for each in plan if not each.is_done]
        spent, why_stopped, status = Decimal(0), "", 0
        if waiting:
            require_clean_surroundings()
            secrets_of(design.trial, access)
            for agent in {cell.agent for cell in waiting}:
                command_of(agent, design.trial.folder, {})
            terms = wording.terms(plan, cap, project.config.spend, access.upstreams)
            say(map(access.secrets.scrub, terms))
            if (permit := _permit(project, design, cap)) is None:
                return REFUSED
            with live_meter(project, permit, access) as (_, budget, _):
                caller = Caller(design, access, permit.settings, budget)
                schedule = Schedule(design, caller, jobs, _Progress(len(waiting), budget))
                schedule.run()
            spent = budget.cost.high
            if schedule.interrupt.is_set():
                why_stopped, status = "it was interrupted", INTERRUPTED
            elif budget.stopped.is_set():
                why_stopped, status = budget.why_stopped, REFUSED
    incidents, cells = incidents_in(design), design.cells(design.text_at)
    done = sum(design.finished(cell) is not None for cell in cells)
    ending = wording.Ending(
        done, len(cells) - done, spent, wording.is_approximate(plan), why_stopped
    )
    if form == "json":
        click.echo(wording.ending_json(ending, incidents))
    else:
        click.echo("\n".join(filter(None, [results_text(incidents), wording.ending_text(ending)])))
        if not incidents.void:
            say([f"  next: guards trial report {shlex.quote(design.trial.folder)}"], err=False)
    return status or int(bool(incidents.void or incidents.failed))


def _permit(project: Project, design: Design, cap: Decimal) -> Permit | None:
    job = job_of(project, design)
    if (permit := ask_for_permit(project, job, cap)) is None:
        return None
    if job_of(project, design).content != job.content:
        say(["guards: refused, nothing was run: the trial changed while the answer was awaited"])
        return None
    return permit


class _Progress:
    def __init__(self, total: int, budget: Budget) -> None:
        self._count = 0
        self._total = total
        self._budget = budget

    def finished(self, cell: Cell, record: Record) -> None:
        self._count += 1
        self._say(wording.progress(self._count, self._total, self._budget.cost.low, cell, record))

    def interrupted(self, running: int) -> None:
        self._say(wording.interrupted(running))

    def _say(self, line: str) -> None:
        with suppress(OSError):  # a terminal that has gone must not cost a cell
            say([line])
