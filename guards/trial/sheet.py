"""A scores file, as programs write it and as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from guards.core.errors import GuardsError
from guards.core.files import read_file
from guards.core.stored import text_of
from guards.trial.contrasts import Score, pair_up
from guards.trial.results import Results, judged, named

COLUMNS = ("judge", "generator", "task", "rep", "arm", "overall")
_USUAL_BASELINES = ("bare", "baseline", "control")
_MOST_ROWS_ABOVE_HEADER = 50
_NO_SCORE = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[+-]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_SUMMARY = re.compile(r"(?:grand |sub)?(?:total|sum|mean|average)s?\b", re.IGNORECASE)
_WHOLE = re.compile(r"0*(\d+?)(?:[.,]0*)?")


class Sheet(NamedTuple):
    lines: dict[Score, int]
    notes: list[str]


def results_of_sheet(path: str, baseline: str | None) -> Results:
    lines, notes = read_sheet(read_file(path), path)
    arms = sorted({score.arm for score in lines})
    baseline = baseline or next((arm for arm in arms if arm.casefold() in _USUAL_BASELINES), None)
    if baseline is None:
        raise GuardsError(f"name the arm to compare with, as --baseline: {', '.join(arms):.300}")
    baseline = named(baseline, arms, "arm")
    differences, unpaired = pair_up(list(lines), baseline)
    notes += (
        f"line {lines[score]} is unpaired: {_describe(score)} has no partner in {arm}"
        for score, arm in unpaired
    )
    if not differences:
        raise GuardsError("\n".join([f"{path} has no pair to compare", *notes[:5]]))
    results = judged(baseline, differences, {group.scorer for group in differences})
    return results._replace(notes=notes)


def read_sheet(data: bytes, name: str) -> Sheet:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise GuardsError(f"{name} is a workbook: save the sheet as CSV")
    notes: list[str] = []
    try:
        rows = list(_scores(text_of(data, name), notes))
        lines = _without_duplicates(_in_one_spelling(rows), notes)
    except (csv.Error, ValueError) as error:
        raise GuardsError(f"{name}: {error}") from None
    if not lines:
        raise GuardsError(f"{name} holds no scores")
    return Sheet(lines, notes)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells = [_tidy(cell) for cell in row]
        if any(cells):
            yield reader.line_num, cells


def _tidy(cell: str) -> str:
    cell = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").split())
    # A spreadsheet's two ways to say "this is text".
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.removeprefix("'")


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the header's line and its names. Titles may stand above it."""
    delimiter, line, header = max(
        (
            (delimiter, line, [cell.casefold() for cell in cells])
            for delimiter in ",;\t|"
            for line, cells in islice(_rows(text, delimiter), _MOST_ROWS_ABOVE_HEADER)
        ),
        key=lambda found: len(set(found[2]) & set(COLUMNS)),
        default=(",", 0, []),
    )
    if missing := [column for column in COLUMNS if column not in header]:
        raise ValueError(f"the header lacks {', '.join(missing)}; it needs {','.join(COLUMNS)}")
    if twice := [column for column in COLUMNS if header.count(column) > 1]:
        raise ValueError(f"the header has the column {twice[0]} twice")
    return delimiter, line, header


def _scores(text: str, notes: list[str]) -> Iterator[tuple[int, Score]]:
    delimiter, header_line, header = _find_header(text)
    places = [header.index(column) for column in COLUMNS]
    for line, cells in _rows(text, delimiter):
        fields = [cells[place] if place < len(cells) else "" for place in places]
        if line <= header_line or tuple(map(str.casefold, fields)) == COLUMNS:
            continue
        judge, generator, task, rep, arm, overall = fields
        empty = [column for column, field in zip(COLUMNS[:-1], fields, strict=False) if not field]
        if len(empty) >= 4 or (empty and any(map(_SUMMARY.match, cells))):
            notes.append(f"line {line} is not a score, and is left out")
        elif empty:
            raise ValueError(f"line {line} has no {empty[0]}")
        elif any(cells[len(header) :]):
            raise ValueError(f"line {line} has more cells than the header: quote a decimal comma")
        elif overall.casefold() in _NO_SCORE:
            notes.append(f"line {line} has no score, and is left out")
        else:
            rep = whole[1] if len(rep) < 20 and (whole := _WHOLE.fullmatch(rep)) else rep
            yield line, Score(judge, generator, task, rep, arm, _number(overall, delimiter, line))


def _number(text: str, delimiter: str, line: int) -> float:
    if delimiter == "," and _GROUPED.fullmatch(text):
        raise ValueError(
            f"line {line}: {text} may be thousands or a fraction; write it with a point"
        )
    plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(plain):
        raise ValueError(f"line {line}: the score '{text:.40}' is not a number")
    return float(plain)


def _in_one_spelling(rows: list[tuple[int, Score]]) -> Iterator[tuple[int, Score]]:
    """Names that differ only in letter case are one name, shown as it is most often written."""
    spellings: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for _, score in rows:
        for column, name in enumerate(score[:5]):
            spellings[column, name.casefold()][name] += 1
    usual = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    for line, score in rows:
        names = (usual[column, name.casefold()] for column, name in enumerate(score[:5]))
        yield line, Score._make([*names, score.value])


def _without_duplicates(rows: Iterator[tuple[int, Score]], notes: list[str]) -> dict[Score, int]:
    first: dict[tuple[str, ...], tuple[int, Score]] = {}
    for line, score in rows:
        earlier_line, earlier = first.setdefault(score[:5], (line, score))
        if earlier_line != line:
            duplicate = f"line {line} is a duplicate of line {earlier_line} ({_describe(score)})"
            if earlier != score:
                raise ValueError(f"{duplicate} with another score: remove one, or change its rep")
            notes.append(f"{duplicate}, and counts once")
    return {score: line for line, score in first.values()}


def _describe(score: Score) -> str:
    return f"{score.scorer}, {score.generator}, {score.task}, rep {score.rep}, {score.arm}"
