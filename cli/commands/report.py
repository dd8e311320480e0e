"""`vlfoil report`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the --out folder of `vlfoil score`")
    parser.add_argument(
        "--out", required=True, metavar="FILE", help="the page to write; its tables go beside it"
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
    from ...scoring.report.table import show
    from ..console import print_table, progress_bar, say, warn

    with progress_bar("Writing the report") as update:
        done = report(
            arguments.runs,
            out=arguments.out,
            common=arguments.common,
            images=arguments.images,
            name=arguments.name,
            worst=arguments.worst,
            heatmaps=arguments.heatmaps,
            model=arguments.model,
            on_progress=update,
        )
    main = done.tables["accuracy"]
    lines = ([show(value)[0] for value in line] for line in main.lines if line[0] in main.totals)
    print_table(["Accuracy, %", *main.headers[1:]], lines)
    for warning in done.warnings:
        warn(warning)
    say(f"Wrote {done.page}, and beside it the tables as CSV, Markdown and LaTeX.")
