"""`guards doctor`"""

import json

import click

from guards.catalog import all_rules, read_policy
from guards.cli.options import format_option
from guards.core.errors import GuardsError
from guards.core.text import plural, printable
from guards.git.hooks import is_bare
from guards.git.repository import Repository
from guards.git.trees import WorkingTree
from guards.install.doctor.agents import find_agents
from guards.install.doctor.gaps import find_gaps
from guards.install.doctor.result import Diagnosis
from guards.install.doctor.stages import prove_stages

_COLOURS = {"ok": "green", "note": None, "gap": "yellow", "broken": "red"}


@click.command("doctor")
@format_option()
def command(form: str) -> int:
    """Prove that the hooks refuse, and name each way round them.

    The plants are committed in a scratch repository, so this one stays as it is.
    Exits 1 if a hook that should refuse does not.
    """
    with Repository() as repository:
        if is_bare(repository):
            raise GuardsError("this repository is bare: run `guards doctor` in a clone of it")
        policy = read_policy(WorkingTree(repository))
        rules = all_rules(policy.config)
        results = [*prove_stages(repository, policy, rules), *find_gaps(repository, policy, rules)]
        results += find_agents(repository)
    live = all(result.status != "broken" for result in results)
    if form == "json":
        checks = [result._asdict() for result in results]
        click.echo(json.dumps({"schema": 1, "live": live, "checks": checks}, indent=2))
    else:
        _show(results, live)
    return int(not live)


def _show(results: list[Diagnosis], live: bool) -> None:
    width = max(len(result.subject) for result in results)
    for status, subject, message, fix in results:
        label = click.style(f"{status:<6}", fg=_COLOURS[status])
        click.echo(f"{label}  {subject:<{width}}  {printable(message)}")
        if fix:
            click.echo(f"{'':<{width + 8}}  fix: {printable(fix)}")
    gaps = sum(result.status == "gap" for result in results)
    verdict = "live" if live else "not live"
    click.echo(f"\nguards: {verdict}" + (f", with {plural(gaps, 'gap')}" if gaps else ""))
