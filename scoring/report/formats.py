"""Tables as CSV, Markdown and LaTeX. In each, a caption or a model's name stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping

from ...storage.markdown import markdown_text
from ...storage.outputs import CSV_MARK, MARK
from ..intervals import Difference, Estimate
from .table import Stamp, Table, Value, show

_FORMULA = re.compile(r"^(?=[\t\r\n]|\s*[=+\-@])")
_LONGEST_HEADER = 16  # characters: about the width of a figure with its interval
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
)


def as_csv(table: Table, stamp: Stamp) -> str:
    """Shares run from 0 to 1, unrounded, and an interval takes two more columns."""
    spread = [
        any(isinstance(value, Estimate | Difference) for value in column)
        for column in zip(*table.lines, strict=True)
    ]
    headers = [
        name
        for header, wide in zip(table.headers, spread, strict=True)
        for name in ([header, f"{header} low", f"{header} high"] if wide else [header])
    ]
    lines = [
        [field for value, wide in zip(line, spread, strict=True) for field in _fields(value, wide)]
        for line in table.lines
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_no_formula, headers + CSV_MARK.split(",")))
    writer.writerows(map(_no_formula, line + list(stamp)) for line in lines)
    return text.getvalue()


def _no_formula(field: str | float | None) -> str | float | None:
    """A spreadsheet takes what follows an apostrophe as text."""
    return _FORMULA.sub("'", field) if isinstance(field, str) else field


def _fields(value: Value, wide: bool) -> list[str | float | None]:
    if isinstance(value, Estimate):
        return [value.accuracy, value.low, value.high]
    if isinstance(value, Difference):
        return [value.difference, value.low, value.high]
    return [value, None, None] if wide else [value]


def as_markdown(
    tables: Iterable[Table], stamp: Stamp, warnings: Iterable[str], findings: Mapping[str, Iterable[str]]
) -> str:
    blocks = [f"<!-- {MARK} -->\n# vlfoil report", *(f"> {markdown_text(warning)}" for warning in warnings)]
    for name, sentences in findings.items():
        blocks += [f"## {markdown_text(name)}", "\n".join(f"- {markdown_text(line)}" for line in sentences)]
    for table in tables:
        rules = ["---" if table.is_text(column) else "--:" for column in range(len(table.headers))]
        lines = [map(markdown_text, table.headers), rules, *_shown(table, markdown_text, "**{}**", "{} ({})")]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        blocks += [
            f"## {table.title}",
            markdown_text(table.note),
            grid,
            f"Corpus `{stamp.corpus}`, rows `{stamp.rows}`.",
        ]
    return "\n\n".join(blocks) + "\n"


def as_latex(table: Table, stamp: Stamp, caveats: Iterable[str]) -> str:
    caption = " ".join([table.note, *caveats])
    corpora = ", ".join(digest[:12] for digest in stamp.corpus.split())
    columns = "".join("l" if table.is_text(column) else "r" for column in range(len(table.headers)))
    lines = _shown(table, _latex, r"\textbf{{{}}}", r"{} {{\scriptsize ({})}}")
    return "\n".join(
        [
            f"% {MARK}. It needs booktabs, and graphicx to fit a wide table to the page.",
            f"% Corpus {stamp.corpus}",
            f"% Rows {stamp.rows}",
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{_latex(caption)} vlfoil corpus \texttt{{{_latex(corpora)}}},"
            rf" rows \texttt{{{stamp.rows[:12]}}}.}}",
            r"\label{tab:vlfoil}\smallskip",
            r"\providecommand{\resizebox}[3]{#3}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(map(_latex_header, table.headers)) + r" \\",
            r"\midrule",
            *(" & ".join(line) + r" \\" for line in lines),
            r"\bottomrule",
            r"\end{tabular}}",
            "\\end{table}\n",
        ]
    )


def _shown(table: Table, escape: Callable[[str], str], bold: str, with_interval: str) -> list[list[str]]:
    lines = []
    for line in table.lines:
        stress = bold if line[0] in table.totals else "{}"
        parts = ((stress.format(escape(figure)), interval) for figure, interval in map(show, line))
        lines.append(
            [with_interval.format(figure, interval) if interval else figure for figure, interval in parts]
        )
    return lines


def _latex_header(name: str) -> str:
    """A long name, such as OWNER/MODEL (RUN), takes several lines."""
    lines = re.split(r"(?<=[/:])|(?= \()", name) if len(name) > _LONGEST_HEADER else [name]
    stack = r"\\{}".join(map(_latex, filter(str.strip, lines)))
    return rf"\shortstack[r]{{{stack}}}" if lines[1:] else stack


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)
