"""A self-contained HTML page. Text is escaped unless `tag` itself made it."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from guards.core.text import printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --faint: #59636e;
  --rule: #dde1e6; --panel: #f5f7f9; --series-1: #0b69b7; --series-2: #c4500a; --series-3: #0a7d5c;
  --series-4: #9a4ea3; --series-5: #8a6d00; --series-6: #6b7580 }
@media (prefers-color-scheme: dark) { :root { --paper: #12161b; --ink: #e4e8ed; --faint: #9ba6b2;
  --rule: #323a44; --panel: #1b2128; --series-1: #62b0f5; --series-2: #f59a57; --series-3: #4cc9a0;
  --series-4: #d49be0; --series-5: #dcc04e; --series-6: #8d98a4 } }
body { margin: 0; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif }
main { max-width: 1120px; margin: auto; padding: 24px 24px 56px }
h1 { font-size: 24px; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 17px; margin: 28px 0 8px }
h3 { font-size: 15px; margin: 0 }
p { margin: 4px 0 }
ul { margin: 0; padding-left: 20px; overflow-wrap: anywhere }
.faint { color: var(--faint); font-size: 13px }
.figure { font-size: 30px; font-weight: 600; margin-right: 8px }
.panels { display: grid; gap: 16px; margin: 16px 0 8px;
  grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)) }
.panel { background: var(--panel); border-radius: 8px; padding: 14px 16px }
.key { display: inline-block; margin-right: 10px }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: 14px;
  font-variant-numeric: tabular-nums }
th, td { padding: 5px 16px 5px 0; text-align: left; white-space: nowrap;
  border-bottom: 1px solid var(--rule) }
th { color: var(--faint); font-weight: 500 }
svg { display: block; width: 100%; height: auto }
svg text { fill: var(--faint); font-size: 12px }
"""


class Markup(str):
    """HTML that is safe as it stands."""


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def tag(name: str, *children: str, **attributes: object) -> Markup:
    """For HTML and SVG. `class_` is written `class`, and `stroke_width` `stroke-width`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
    )
    inner = "".join(each if isinstance(each, Markup) else _escaped(each) for each in children)
    return Markup(f"<{name}{written}>{inner}</{name}>")


def table_section(table: Table) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in table.header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in table.rows))
    wide = tag("div", tag("table", head, body), class_="wide")
    return tag("section", tag("h2", table.title), wide)


def list_section(title: str, lines: Sequence[str]) -> Markup:
    """Empty if there are no lines."""
    items = tag("ul", *(tag("li", line) for line in lines))
    return tag("section", tag("h2", title), items) if lines else Markup()


def series_colour(number: int) -> str:
    return f"var(--series-{number % 6 + 1})"


def page(title: str, *sections: str) -> str:
    """The browser is told to load nothing and run nothing, whatever the page holds."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,">{tag("title", title)}<style>{_STYLE}</style></head>\n'
        f"{tag('body', tag('main', tag('h1', title), *sections))}</html>\n"
    )


def _escaped(text: str) -> str:
    return escape(printable(text))
