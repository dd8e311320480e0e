"""Time the picture step of `build --images` against its networks alone, loading left out.

python -m benchmarks.picture_speed
python -m benchmarks.picture_speed --images images/coco/val2017 --limit 1000 --check-labels MODEL
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa

from vlfoil.cli.console import print_table, say
from vlfoil.models.label_checker import LabelChecker, captions_of
from vlfoil.models.picture_encoder import PictureEncoder
from vlfoil.pipeline.encoders import LocalEncoders
from vlfoil.pipeline.inspection.files import PictureFiles
from vlfoil.schemas.options import PICTURE_ENCODER, Recipe
from vlfoil.storage.pictures import Pictures
from vlfoil.transforms.encoders import LABELS, PICTURES

from .measure import reference

_WORDS = {"noun": "car", "attribute": "red", "colors": ["red"], "rivals": ["green", "blue"]}


def quarters(number: int, width: int, height: int) -> list[dict]:
    """Four made-up colour labels."""
    corners = ((x, y) for x in (0, width // 2) for y in (0, height // 2))
    return [
        {"picture": number, "x": x, "y": y, "w": width // 2, "h": height // 2, **_WORDS} for x, y in corners
    ]


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of the CPU."""
    start = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - start[0], time.process_time() - start[1]


def networks_alone(
    folder: Pictures, pictures: list[dict], labels: list[dict], checker_name: str | None, device: str | None
) -> Callable[[], None]:
    """The networks' work, on inputs that are ready."""
    encoder = PictureEncoder(PICTURE_ENCODER, device)
    inputs = [encoder.prepare(folder.load(picture["image"])) for picture in pictures]
    encoder.encode(inputs[:1])
    checker, crops = checker_name and LabelChecker(checker_name, device), []
    for label in labels if checker else ():
        image = pictures[label["picture"]]["image"]
        crops.append(checker.prepare(image, folder.load(image), [label[side] for side in "xywh"]))

    def run() -> None:
        encoder.encode(inputs)
        if checker:
            checker.score(crops, [captions_of("car", "red", _WORDS["rivals"])] * len(crops))

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--images", type=Path, help="a folder of JPEG files (default: the reference photos)")
    parser.add_argument("--limit", type=int, default=400)
    parser.add_argument("--check-labels", metavar="MODEL")
    parser.add_argument("--device")
    arguments = parser.parse_args()
    root = arguments.images or reference("data/real/coco")
    folder, pictures, labels = Pictures(root), [], []
    for number, path in enumerate(sorted(root.rglob("*.jpg"))[: arguments.limit]):
        image = path.relative_to(root).as_posix()
        width, height = folder.shape(image)[:2]
        pictures.append({"image": image, "width": width, "height": height})
        labels += quarters(number, width, height)

    recipe = Recipe(pictures=True, check_labels=arguments.check_labels)
    encoders = LocalEncoders(recipe, PictureFiles.parse([str(root)]), arguments.device, "benchmark")
    step = partial(
        encoders.inspect, pa.Table.from_pylist(pictures, PICTURES), pa.Table.from_pylist(labels, LABELS)
    )
    alone = networks_alone(folder, pictures, labels, arguments.check_labels, arguments.device)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["VLFOIL_CACHE"] = cache
        device = encoders.picture_provenance()["picture_encoder_device"]  # loads them
        costs = {"networks alone": timed(alone), "the step": timed(step), "the step, cached": timed(step)}
        stored = sum(path.stat().st_size for path in Path(cache).iterdir())
    least = costs["networks alone"]
    print_table(
        [f"{len(pictures):,} pictures on {device}", "Pictures/s", "Time", "CPU ms a picture", "CPU time"],
        [
            [
                name,
                f"{len(pictures) / wall:,.1f}",
                f"{wall / least[0]:.2f}x",
                f"{1000 * cpu / len(pictures):.1f}",
                f"{cpu / least[1]:.2f}x",
            ]
            for name, (wall, cpu) in costs.items()
        ],
    )
    say(f"The cache takes {stored / len(pictures) / 1000:.1f} kB a picture.")


if __name__ == "__main__":
    main()
