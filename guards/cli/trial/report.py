"""`guards trial report`"""

import click

from guards.cli.options import format_option


@click.command("report")
@click.argument("source", metavar="DIR|SCORES.csv")
@click.option("--baseline", metavar="ARM", help="The arm that the others are compared with.")
@format_option()
def command(source: str, baseline: str | None, form: str) -> int:
    """Show each arm's difference from the baseline, and what may be claimed."""
    from guards.output.trial.data import results_json
    from guards.output.trial.text import results_text
    from guards.trial.sheet import results_of_sheet

    results = results_of_sheet(source, baseline)
    click.echo(results_json(results) if form == "json" else results_text(results))
    return 0
