"""What `vlfoil build` says when it ends."""

from collections import Counter
from collections.abc import Mapping
from shlex import quote

from ..pipeline.outcome import devices
from ..schemas.manifest import Manifest
from ..schemas.taxonomy import CELLS
from .console import print_table, say, warn

_RULES_OF_A_DROP = 4  # that are shown; the manifest has them all
_UNREAD_KEY = "unread_key:"
_UNUSABLE_PICTURES = {"missing": "missing", "unreadable": "unreadable", "other_shape": "of another shape"}
_MENDED_PICTURES = {"turned": "turned by their EXIF tag", "resized": "resized since they were annotated"}


def print_summary(manifest: Manifest, out: str) -> None:
    replaces = "replace" in manifest.options["edits"]
    if replaces:
        _print_cells("Rows (an object row counts in a size and a location)", manifest, manifest.cells, CELLS)
    if manifest.swaps:
        _print_cells("Swaps", manifest, manifest.swaps, tuple(manifest.swaps))
    _print_drops(manifest, out)
    _print_records(manifest, out)
    _print_pictures(manifest)
    _print_assumptions(manifest)
    if ran := devices(manifest):
        say(f"Ran on: {', '.join(f'{work} {device}' for work, device in ran.items())}.")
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


def _print_drops(manifest: Manifest, out: str) -> None:
    rows: list[tuple[object, ...]] = []
    for drop, count in sorted(manifest.drops.items(), key=lambda drop: -drop[1]):
        own = sorted(
            ((name, rule.slots, rule.pairs) for name, rule in manifest.rules.items() if rule.drop == drop),
            key=lambda rule: -rule[1] - rule[2],
        )
        own = [rule for rule in own if rule[1] or rule[2]]
        if len(rest := own[_RULES_OF_A_DROP:]) > 1:
            slots, pairs = (sum(rule[unit] for rule in rest) for unit in (1, 2))  # type: ignore[misc]
            own[_RULES_OF_A_DROP:] = [(f"{len(rest)} others", slots, pairs)]
        for number, (name, slots, pairs) in enumerate(own or [("", 0, 0)] * bool(count)):
            rows.append(("" if number else drop, name, slots or "", pairs or "", "" if number else count))
    if rows:
        print_table(["dropped as", "rule", "slots", "pairs", "all"], rows, text_columns=2)
        say("A slot is a word that could be asked about, and a pair is a slot with a proposed false word.")
    if manifest.why:
        say(f"`vlfoil why {quote(out)} [WORD]` tells what became of a word.")


def _print_pictures(manifest: Manifest) -> None:
    def listed(names: Mapping[str, str]) -> str:
        return _by_name({text: manifest.pictures.get(key, 0) for key, text in names.items()}, "{1:,} {0}")

    if manifest.pictures:
        mended = listed(_MENDED_PICTURES)
        say(f"Pictures: {manifest.pictures.get('readable', 0):,} readable{mended and f' ({mended})'}.")
    if unusable := listed(_UNUSABLE_PICTURES):
        warn(f"Photos that got no rows because of their pictures: {unusable}.")
    if checker := manifest.search.get("checker"):
        say(f"Labels were checked by {checker}, so this corpus flatters models like it.")


def _print_assumptions(manifest: Manifest) -> None:
    if complete := _by_name(manifest.complete, "{0} ({1:,} photos)"):
        say(
            f"Taken to label every instance of their own classes: {complete}. "
            "If one is only partly labelled, build again with --incomplete SOURCE."
        )
    if manifest.flipped:
        say(f"{manifest.flipped:,} rows are on pictures flipped left to right; --no-flip leaves them out.")
    if below := _by_name(manifest.below_scene_bound):
        bound = manifest.options["min_scene_match"]
        say(f"Object rows kept below --min-scene-match {bound:g}, so that small cells have rows: {below}.")
    if unknown := _by_name(manifest.scenes_unknown):
        say(f"Object rows whose labels say too little of the scene: {unknown}. --images would match them.")


def _by_name(counts: Mapping[str, int], form: str = "{0} {1:,}") -> str:
    return ", ".join(form.format(name, count) for name, count in counts.items() if count)


def _print_records(manifest: Manifest, out: str) -> None:
    read, used, rejected = (
        sum(entry[count] for entry in manifest.inputs.values()) for count in ("read", "used", "rejected")
    )
    say(f"Records: {read:,} read, {used:,} used, {rejected:,} rejected.")
    folder = f"{out.rstrip('/')}/rejected/"
    for name, entry in manifest.inputs.items():
        if entry["rejected"]:
            warn(f"{name}: {entry['rejected']:,} of {entry['read']:,} rejected; see {folder}.")
    notes = sum((Counter(entry["notes"]) for entry in manifest.inputs.values()), Counter[str]())
    if unread := sorted(note for note in notes if note.startswith(_UNREAD_KEY)):
        warn(f"Keys that are not read: {', '.join(note.removeprefix(_UNREAD_KEY) for note in unread)}.")
    if noted := _by_name({note: count for note, count in notes.most_common() if note not in unread}):
        say(f"Mended or left out in used records: {noted}.")
    _warn_of_ignored(manifest)


def _warn_of_ignored(manifest: Manifest) -> None:
    if manifest.ignored:
        warn(f"Not read, as they are in no known format: {', '.join(manifest.ignored)}.")
