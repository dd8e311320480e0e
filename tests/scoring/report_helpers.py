"""Runs with chosen verdicts, and the tables of their report."""

import csv

import vlfoil
from vlfoil.scoring.run import Provenance
from vlfoil.scoring.run_folder import RunFolder


def write_run(folder, rows, origin="build", corpus=(), skipped=0, **model):
    provenance = Provenance(
        model={"name": "model"} | model,
        corpus={"fingerprint": "c0", "origin": origin} | dict(corpus),
        selection={},
    )
    run = RunFolder(folder)
    with run.claim(provenance):
        run.finish(rows, provenance, skipped=skipped)
    return folder


def colours(verdicts, **columns):
    return [{"kind": "color", "right": right} | columns for right in verdicts]


def report_of(*runs, **options):
    return vlfoil.report(runs, out=runs[0].with_name("report.html"), **options)


def tables_of(*runs, **options):
    return report_of(*runs, **options).tables


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))
