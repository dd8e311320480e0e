"""A small mirrored corpus of plain colours, and models that answer it."""

import numpy as np
import pyarrow as pa
from PIL import Image, ImageColor

from vlfoil.schemas.manifest import Manifest
from vlfoil.schemas.rows import ROWS, row_ids
from vlfoil.schemas.taxonomy import ATTRIBUTE_KINDS, LOCATIONS, RELATION_KINDS, SIZES
from vlfoil.storage.corpus import write_corpus

COLOURS = ("red", "lime", "blue", "yellow")
PLACES = (
    *({"aspect": "object", "size": size, "location": location} for size in SIZES for location in LOCATIONS),
    *({"aspect": "attribute", "kind": kind} for kind in ATTRIBUTE_KINDS),
    *({"aspect": "relation", "kind": kind} for kind in RELATION_KINDS),
)
DEFAULTS = {"source": "vg", "split": "test", "aspect": "attribute", "edit": "replace"}


def image_name(number):
    return f"vg/VG_100K/{number}.png"


def colour_rows(images=12, pairs_per_place=3):
    """Twins in every cell. Picture n is all of colour n % 4; the even pictures are COCO's too."""
    records = []
    for number in range(len(PLACES) * pairs_per_place):
        first = number % images
        pair = (first, (first + 1) % images)
        for own, other in (pair, pair[::-1]):
            colour, foil, noun = COLOURS[own % 4], COLOURS[other % 4], f"thing {number % 7}"
            records.append(
                DEFAULTS
                | PLACES[number // pairs_per_place]
                | {
                    "image": image_name(own),
                    "image_key": f"vg/{own}" if own % 2 else f"coco/{500 + own}",
                    "positive": f"{colour} {noun}",
                    "negative": f"{foil} {noun}",
                    "paraphrase": f"{noun} that is {colour}" if number % 2 else None,
                }
            )
    ids = row_ids(pa.Table.from_pylist(records, ROWS))
    named = [record | {"id": ids[n], "mirror_id": ids[n ^ 1]} for n, record in enumerate(records)]
    return pa.Table.from_pylist(named, ROWS)


def write_colours(folder, rows=None, images=12):
    """Write `corpus/` and `images/` below the folder."""
    write_corpus(folder / "corpus", colour_rows(images) if rows is None else rows, Manifest(sources=["vg"]))
    (folder / "images/vg/VG_100K").mkdir(parents=True, exist_ok=True)
    for number in range(images):
        Image.new("RGB", (40 + number, 30), COLOURS[number % 4]).save(folder / "images" / image_name(number))
    return folder


def scored_rows(*records):
    """Rows for metrics. Each has its own photo unless it says otherwise; `right` sets its scores."""
    filled = [
        DEFAULTS
        | {"id": f"r{n}", "image": f"{n}.jpg", "image_key": f"{n}.jpg", "positive": "a", "negative": "b"}
        | {"positive_score": 1.0 if record.get("right") else -1.0, "negative_score": 0.0}
        | record
        for n, record in enumerate(records)
    ]
    names = ("positive", "negative", "paraphrase", "hidden_positive", "hidden_negative")
    scores = [(f"{name}_score", pa.float64()) for name in names]
    return pa.Table.from_pylist(filled, pa.schema([*ROWS, *scores]))


class ColourEncoders:
    """Knows colours, and notes what it was given."""

    def __init__(self):
        self.images, self.captions = [], []

    def encode_images(self, images):
        self.images += [image.info["image"] for image in images]
        return np.array([image.getpixel((0, 0)) for image in images], float)

    def encode_texts(self, captions):
        self.captions += captions
        named = [next(word for word in caption.split() if word in COLOURS) for caption in captions]
        return np.array([ImageColor.getrgb(colour) for colour in named], float)


class Answers:
    """Scores each pair with a function of the picture's name and the caption."""

    def __init__(self, answer):
        self._answer = answer

    def score(self, images, captions):
        return [self._answer(image.info["image"], text) for image, text in zip(images, captions, strict=True)]
