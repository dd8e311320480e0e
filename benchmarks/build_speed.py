"""Time `vlfoil build` against the plain script, and compare their peak memory.

python -m benchmarks.build_speed --scale 0.1 1
python -m benchmarks.build_speed --data ../shared/data/recast
python -m benchmarks.build_speed --scale 1 --skewed --no-baseline
python -m benchmarks.build_speed --nouns 50000 --no-baseline
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np

from vlfoil.cli.console import print_table
from vlfoil.storage.corpus import read_manifest
from vlfoil.transforms.vocabulary.lexicon import wordnet

from .measure import CHECKOUT, VLFOIL, download_embedder, measure, reference, scaled_input


def skewed_input(data: Path) -> Path:
    """A copy in which every fifth relation is one caption, and every fifth attribute another."""
    skewed = data.with_name(f"{data.name}-skewed")
    if skewed.exists():
        return skewed
    draft = shutil.copytree(data, data.with_name(f"{skewed.name}.draft"), dirs_exist_ok=True)

    def rename(thing: dict, name: str) -> None:
        thing.pop("name", None)
        thing["names"] = [name]

    for key in ("relationships", "attributes"):
        path = draft / "vg" / f"{key}.json"
        records = msgspec.json.decode(path.read_bytes())
        for fact in [fact for record in records for fact in record[key]][::5]:
            if key == "attributes":
                rename(fact, "shirt")
                fact["attributes"] = ["white"] * len(fact.get("attributes", ()))
            else:
                rename(fact["subject"], "man")
                rename(fact["object"], "horse")
                fact["predicate"] = "riding"
        path.write_bytes(msgspec.json.encode(records))
    return draft.rename(skewed)


def many_nouns(inputs: Path, nouns: int) -> Path:
    """Scenes of five things, in which each of so many of WordNet's nouns comes four times."""
    random = np.random.default_rng(0)
    names = random.permutation(
        [name for name in wordnet.table().senses["n"] if name.isalpha() or " " in name]
    )
    drawn = random.permutation(np.repeat(names[: nouns // 5 * 5], 4)).reshape(-1, 5).tolist()
    scenes = (
        {
            "image": f"{number}.jpg",
            "width": 640,
            "height": 480,
            "objects": [{"name": name, "box": [120 * n, 100, 110, 200]} for n, name in enumerate(things)],
        }
        for number, things in enumerate(drawn)
    )
    path = inputs / f"nouns-{nouns}/own/scenes.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(msgspec.json.Encoder().encode_lines(scenes))
    return path.parents[1]


def _read_through(data: Path) -> None:
    """So that neither side pays for a cold disk."""
    for path in filter(Path.is_file, data.rglob("*")):
        with path.open("rb") as source, open(os.devnull, "wb") as nowhere:
            shutil.copyfileobj(source, nowhere)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--scale", type=float, nargs="+", default=[], help="made-up inputs; 1 is official size"
    )
    parser.add_argument("--data", type=Path, nargs="+", default=[], help="folders of annotations")
    parser.add_argument("--nouns", type=int, nargs="+", default=[], help="scenes with so many distinct nouns")
    parser.add_argument("--skewed", action="store_true", help="also time a skewed copy of each made-up input")
    parser.add_argument("--no-baseline", action="store_true", help="leave out the plain script")
    parser.add_argument("--inputs", type=Path, default=CHECKOUT / "build/inputs", help="keeps made-up inputs")
    arguments, build_flags = parser.parse_known_args()
    others = [*arguments.data, *(many_nouns(arguments.inputs, nouns) for nouns in arguments.nouns)]
    made_up = [scaled_input(arguments.inputs, scale) for scale in arguments.scale or ([] if others else [1])]
    inputs = [*others, *made_up, *(map(skewed_input, made_up) if arguments.skewed else ())]
    download_embedder()

    table, first_seconds = [], None
    for data in inputs:
        with tempfile.TemporaryDirectory() as scratch:
            _read_through(data)
            ours = measure(VLFOIL, "build", data, "--out", f"{scratch}/corpus", *build_flags)
            first_seconds = first_seconds or ours.seconds
            row = [data.name, read_manifest(f"{scratch}/corpus").rows, f"{ours.seconds:.1f} s"]
            row += [f"{ours.cpu_seconds:.1f} s", ours.peak, f"{ours.seconds / first_seconds:.1f}"]
            if not arguments.no_baseline:
                _read_through(data)
                plain = measure(
                    sys.executable, reference("tools/plain_build.py"), data, f"{scratch}/plain.parquet"
                )
                row += [f"{plain.seconds:.1f} s", plain.peak]
                row += [f"{plain.seconds / ours.seconds:.1f}", f"{ours.peak_bytes / plain.peak_bytes:.2f}"]
        table.append(row)
    headers = ["Input", "Rows", "Time", "CPU time", "Peak memory", "Time over the first's"]
    headers += (
        [] if arguments.no_baseline else ["Plain time", "Plain memory", "Times as fast", "Share of memory"]
    )
    print_table(headers, table)


if __name__ == "__main__":
    main()
