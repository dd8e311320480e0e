"""What `vlfoil build` says when it ends."""

from collections.abc import Mapping

from ..schemas.manifest import Manifest
from ..schemas.taxonomy import CELLS
from .console import print_table, say, warn


def print_summary(manifest: Manifest, out: str) -> None:
    replaces = "replace" in manifest.options["edits"]
    if replaces:
        _print_cells("Rows (an object row counts in a size and a location)", manifest, manifest.cells, CELLS)
    if manifest.swaps:
        _print_cells("Swaps", manifest, manifest.swaps, tuple(manifest.swaps))
    if drops := sorted(manifest.drops.items(), key=lambda drop: -drop[1]):
        print_table(["dropped as", "count"], drops)
    _print_records(manifest, out)
    if replaces and (empty := [cell for cell in CELLS if cell not in manifest.cells]):
        warn(f"Empty cells, for which the input gave no rows: {', '.join(empty)}.")
    if "swap" in manifest.options["edits"] and not manifest.swaps:
        warn("The input gave no swaps.")
    if "vaw" in manifest.sources:
        say("VAW was read, so this corpus is for non-commercial research only.")
    splits = ", ".join(f"{rows:,} {split}" for split, rows in manifest.splits.items())
    say(f"Wrote {manifest.rows:,} rows ({splits}) to {out}. Fingerprint: {manifest.fingerprint}")


def print_plan(manifest: Manifest, out: str) -> None:
    print_table(["input", "bytes"], [(name, entry["bytes"]) for name, entry in manifest.inputs.items()])
    _warn_of_ignored(manifest)
    say(f"Dry run: the options are valid, and nothing was written. A build would write to {out}.")


def _print_cells(
    title: str, manifest: Manifest, counts: Mapping[str, Mapping[str, int]], cells: tuple[str, ...]
) -> None:
    by_source = {cell: [counts.get(cell, {}).get(source, 0) for source in manifest.sources] for cell in cells}
    rows = [(cell, *numbers, sum(numbers)) for cell, numbers in by_source.items()]
    say(title)
    print_table(["cell", *manifest.sources, "all"], rows)


def _print_records(manifest: Manifest, out: str) -> None:
    read, used, rejected = (
        sum(entry[count] for entry in manifest.inputs.values()) for count in ("read", "used", "rejected")
    )
    say(f"Records: {read:,} read, {used:,} used, {rejected:,} rejected.")
    folder = f"{out.rstrip('/')}/rejected/"
    for name, entry in manifest.inputs.items():
        if entry["rejected"]:
            warn(f"{name}: {entry['rejected']:,} of {entry['read']:,} rejected; see {folder}.")
    if noted := sum(sum(entry["notes"].values()) for entry in manifest.inputs.values()):
        say(f"{noted:,} pieces of used records were mended or left out; the manifest's `inputs` says why.")
    _warn_of_ignored(manifest)


def _warn_of_ignored(manifest: Manifest) -> None:
    if manifest.ignored:
        warn(f"Not read, as no reader knows their names: {', '.join(manifest.ignored)}.")
