"""`vlfoil report`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the --out folder of `vlfoil score`")
    parser.add_argument(
        "--out", required=True, metavar="FILE", help="the page to write; its tables go beside it"
    )
    parser.add_argument(
        "--corpus", help="count only the rows of this filtered corpus, with the scores already made"
    )
    parser.add_argument(
        "--answers",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="show these blind reviewers beside the models",
    )
    parser.add_argument("--common", action="store_true", help="compare runs on the rows that they share")
    parser.add_argument(
        "--name", action="append", help="a run's name in the report; give it once for each run"
    )
    parser.add_argument(
        "--images",
        action="append",
        metavar="[PREFIX=]DIR",
        help="the pictures, if they have moved since scoring",
    )
    parser.add_argument("--worst", type=int, default=12, metavar="N", help="worst rows of each model (12)")
    parser.add_argument(
        "--heatmaps",
        type=int,
        default=0,
        metavar="N",
        help="load each model again, and explain its N worst rows",
    )
    parser.add_argument(
        "--model", action="append", help="for --heatmaps: the plug-in of a run; once for each such run"
    )


def run(arguments: argparse.Namespace) -> None:
    from ...scoring.report import report
    from ...scoring.report.reviewers import PANELS
    from ...scoring.report.table import show
    from ..console import print_table, progress_bar, say, warn

    with progress_bar("Writing the report") as update:
        done = report(
            arguments.runs,
            out=arguments.out,
            corpus=arguments.corpus,
            answers=arguments.answers,
            common=arguments.common,
            images=arguments.images,
            name=arguments.name,
            worst=arguments.worst,
            heatmaps=arguments.heatmaps,
            model=arguments.model,
            on_progress=update,
        )
    for table in done.tables.values():
        if table.name in ("accuracy", *PANELS.values()):
            lines = ([show(value)[0] for value in line] for line in table.lines if line[0] in table.totals)
            print_table([f"{table.title}, %", *table.headers[1:]], lines)
    say(done.tables["accuracy"].note)
    for name, findings in done.findings.items():
        say("\n  ".join([name, *findings]))
    for warning in done.warnings:
        warn(warning)
    say(f"Wrote {done.page}, and beside it the tables as CSV, Markdown and LaTeX.")
