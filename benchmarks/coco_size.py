"""Time `vlfoil build` on made-up boxes as many as COCO's training set has.

python -m benchmarks.coco_size
python -m benchmarks.coco_size --format yolo voc
"""

import argparse
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from PIL import Image

from vlfoil.cli.console import print_table
from vlfoil.storage.corpus import read_manifest

from .measure import CHECKOUT, VLFOIL, download_embedder, measure

PHOTOS, BOXES_A_PHOTO, POLYGON_POINTS = 118_000, 7.3, 26
# Each kind of scene has its classes, the commonest first.
SCENES = [
    [name.replace("_", " ") for name in scene.split()]
    for scene in (
        "person car traffic_light truck bus handbag bicycle motorcycle backpack umbrella stop_sign",
        "car person fire_hydrant parking_meter bench dog truck",
        "cup dining_table bowl person fork knife pizza chair bottle wine_glass spoon sandwich cake hot_dog",
        "bowl broccoli carrot banana orange apple donut dining_table fork",
        "bottle oven sink refrigerator cup microwave bowl person potted_plant knife toaster",
        "chair couch tv book person remote potted_plant vase clock cat dog",
        "laptop keyboard mouse tv chair book cell_phone cup person scissors tie",
        "bed book cat teddy_bear person suitcase dog laptop",
        "toilet sink bottle toothbrush person hair_drier",
        "person tennis_racket sports_ball baseball_bat baseball_glove chair bench",
        "person skis snowboard backpack",
        "person surfboard boat kite umbrella bird frisbee dog",
        "person skateboard frisbee bench car bicycle",
        "cow sheep horse person dog bird",
        "zebra giraffe elephant bird bear person",
        "train airplane person truck suitcase clock",
    )
]
CLASSES = sorted({name for scene in SCENES for name in scene})
SIZES = ((640, 480), (640, 427), (480, 640), (500, 375))


class Photo(NamedTuple):
    number: int
    size: tuple[int, int]
    things: list[tuple[int, list[float]]]  # each one's class, and x, y, width and height

    @property
    def stem(self) -> str:
        return f"{self.number:012}"


def made_up_photos(count: int) -> Iterator[Photo]:
    """About three classes a photo, nearly all of one kind of scene. In a crowd, things are small."""
    random = np.random.default_rng(0)
    for number in (1 + random.choice(max(count, 580_000), count, replace=False)).tolist():
        scene, size = SCENES[random.integers(len(SCENES))], SIZES[random.integers(len(SIZES))]
        boxes = random.geometric(1 / BOXES_A_PHOTO)
        ranks = (random.geometric(0.2, 1 + random.binomial(boxes - 1, 0.45)) - 1) % len(scene)
        kinds = [CLASSES.index(scene[rank]) for rank in ranks]
        if random.random() < 0.1:
            kinds[-1] = int(random.integers(len(CLASSES)))
        kinds += random.choice(kinds, boxes - len(kinds)).tolist()
        shares = random.lognormal(np.log(0.5 / boxes**0.6), 0.8, (boxes, 1)) * random.lognormal(
            0, 0.3, (boxes, 2)
        )
        extents = shares.clip(0.01, 0.99) * size
        corners = random.random((boxes, 2)) * (size - extents)
        yield Photo(
            number, size, list(zip(kinds, np.hstack([corners, extents]).round(2).tolist(), strict=True))
        )


def write_coco(folder: Path, photos: Iterator[Photo]) -> None:
    turns = np.linspace(0, 2 * np.pi, POLYGON_POINTS, endpoint=False)
    outline = (1 + np.column_stack([np.cos(turns), np.sin(turns)])) / 2
    images, annotations = [], []
    for photo in photos:
        name, (width, height) = f"{photo.stem}.jpg", photo.size
        address = f"https://example.org/made-up/train2017/{name}"
        sources = {
            "license": 1,
            "coco_url": address,
            "flickr_url": address,
            "date_captured": "2013-11-14 11:18:45",
        }
        images.append({"id": photo.number, "file_name": name, "width": width, "height": height, **sources})
        for kind, box in photo.things:
            polygon = (box[:2] + outline * box[2:]).round(2).ravel().tolist()
            record = {"segmentation": [polygon], "area": box[2] * box[3] * np.pi / 4, "iscrowd": 0}
            record |= {"image_id": photo.number, "bbox": box, "category_id": kind + 1, "id": len(annotations)}
            annotations.append(msgspec.Raw(msgspec.json.encode(record)))
    order = np.random.default_rng(0).permutation(len(annotations)).tolist()  # as COCO's are not by photo
    categories = [{"id": number, "name": name} for number, name in enumerate(CLASSES, 1)]
    document = {"images": images, "annotations": [annotations[n] for n in order], "categories": categories}
    _write(folder / "annotations/instances_train2017.json", msgspec.json.encode(document))


def write_yolo(folder: Path, photos: Iterator[Photo]) -> None:
    _write(folder / "data.yaml", f"names: {CLASSES}\n".encode())
    for size in SIZES:
        picture = io.BytesIO()
        Image.new("RGB", size).save(picture, "JPEG")
        _write(folder / f".{size}", picture.getvalue())
    (folder / "images/train").mkdir(parents=True, exist_ok=True)
    for photo in photos:
        (folder / f"images/train/{photo.stem}.jpg").hardlink_to(folder / f".{photo.size}")
        width, height = photo.size
        lines = (
            f"{kind} {(x + w / 2) / width:.6f} {(y + h / 2) / height:.6f} {w / width:.6f} {h / height:.6f}\n"
            for kind, (x, y, w, h) in photo.things
        )
        _write(folder / f"labels/train/{photo.stem}.txt", "".join(lines).encode())


def write_voc(folder: Path, photos: Iterator[Photo]) -> None:
    for photo in photos:
        size = "<size><width>{}</width><height>{}</height></size>".format(*photo.size)
        things = "".join(
            f"<object><name>{CLASSES[kind]}</name><difficult>0</difficult><bndbox><xmin>{x + 1:.2f}</xmin>"
            f"<ymin>{y + 1:.2f}</ymin><xmax>{x + w:.2f}</xmax><ymax>{y + h:.2f}</ymax></bndbox></object>\n"
            for kind, (x, y, w, h) in photo.things
        )
        text = f"<annotation><filename>{photo.stem}.jpg</filename>{size}\n{things}</annotation>"
        _write(folder / f"Annotations/{photo.stem}.xml", text.encode())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


WRITERS = {"coco": write_coco, "yolo": write_yolo, "voc": write_voc}


def made_up_input(inputs: Path, layout: str, photos: int) -> Path:
    """An earlier copy in `inputs` is used again."""
    data = inputs / f"{layout}-{photos}"
    if not data.exists():
        inputs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=inputs) as draft:
            WRITERS[layout](Path(draft, "data"), made_up_photos(photos))
            Path(draft, "data").rename(data)
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--format", nargs="+", choices=WRITERS, default=["coco"])
    parser.add_argument("--photos", type=int, default=PHOTOS)
    parser.add_argument("--inputs", type=Path, default=CHECKOUT / "build/inputs", help="keeps made-up inputs")
    arguments, build_flags = parser.parse_known_args()
    download_embedder()
    table = []
    for layout in arguments.format:
        data = made_up_input(arguments.inputs, layout, arguments.photos)
        with tempfile.TemporaryDirectory() as scratch:
            cost = measure(VLFOIL, "build", data, "--out", f"{scratch}/corpus", *build_flags)
            manifest = read_manifest(f"{scratch}/corpus")
        size = sum(entry["bytes"] for entry in manifest.inputs.values())
        seconds = [f"{cost.seconds:.1f} s", f"{cost.cpu_seconds:.1f} s"]
        table.append([data.name, f"{size / 1e6:.0f} MB", manifest.rows, *seconds, cost.peak])
    print_table(["Input", "Size", "Rows", "Time", "CPU time", "Peak memory"], table)


if __name__ == "__main__":
    main()
