"""Random pictures and regions, and feature files in the published layouts."""

import base64
import json
from types import SimpleNamespace

import numpy as np
import torch
from PIL import Image

from vlfoil.models.interface import Picture

from .layouts import FEATURES

CAPTIONS = ["a red cat on the table", "dog", "a blue cat"]


def picture(number, size=None):
    width, height = size or [(60, 45), (40, 50), (32, 32)][number % 3]
    pixels = np.random.default_rng(number).integers(0, 256, (height, width, 3), np.uint8)
    return Picture(f"vg/VG_100K/{number}.png", f"vg/{number}", None, Image.fromarray(pixels))


def detections(number):
    """Of a picture of 200 by 100 pixels. Picture 1 has more regions than any model takes."""
    random, count = np.random.default_rng(number), 60 if number == 1 else 12 + number % 5
    corners, sides = random.uniform(0.05, 0.5, (2, count, 2)).astype(np.float32)
    boxes = np.hstack([corners, corners + sides])
    return SimpleNamespace(
        features=random.random((count, FEATURES), np.float32),
        boxes=boxes,
        six=np.hstack([boxes, sides]),
        confidence=np.linspace(0.5, 0.01, count, dtype=np.float32),
        tags=random.choice(["cat", "dog", "table", "shirt"], count).tolist(),
    )


def _text(values, dtype=np.float32):
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()


def line(layout, name, found):
    count, boxes = len(found.features), _text(found.boxes * (200, 100, 200, 100))
    labels = [_text(range(count), np.int64), _text(found.confidence)]
    joined = _text(np.hstack([found.features, found.six]))
    columns = {
        "bottom-up": [200, 100, count, boxes, _text(found.features)],
        "lxmert": [100, 200, *labels, *labels, count, boxes, _text(found.features)],
        "oscar": [count, joined],
        "vinvl": [json.dumps({"features": joined, "num_boxes": count})],
        "tags": [json.dumps({"objects": [{"class": tag, "rect": [0, 0, 1, 1]} for tag in found.tags]})],
    }
    return "\t".join(map(str, [name, *columns[layout]])) + "\n"


def write_features(folder, layout, numbers=range(12)):
    """Return the path for `--features`."""
    folder.mkdir(parents=True, exist_ok=True)
    if layout == "uniter":
        for number, found in ((number, detections(number)) for number in numbers):
            np.savez(
                folder / f"vg_{number:012}.npz",
                features=found.features,
                norm_bb=found.six,
                conf=found.confidence,
            )
        return folder
    files = {"features.tsv": layout} | ({"predictions.tsv": "tags"} if layout in ("oscar", "vinvl") else {})
    for name, kind in files.items():
        (folder / name).write_text("".join(line(kind, number, detections(number)) for number in numbers))
    return folder / "features.tsv"


def scores(scorer, pictures, captions=CAPTIONS):
    return np.array(scorer.score([scorer.prepare(one) for one in pictures], [captions] * len(pictures)))


def assert_batches_change_nothing(scorer, module, most_passes=2):
    """Batch as on a GPU: pictures of two shapes, with unlike numbers of captions. `module` reads pictures."""
    pictures = [picture(0), picture(1), picture(3), picture(6)]
    prepared, captions = (
        list(map(scorer.prepare, pictures)),
        [CAPTIONS, CAPTIONS[1:], CAPTIONS[:1], CAPTIONS[::-1]],
    )
    alone, passes = scorer.score(prepared, captions), []
    module.register_forward_hook(lambda *_: passes.append(1))
    scorer._batch = 16
    together = scorer.score(prepared, captions)
    assert len(passes) <= most_passes
    np.testing.assert_allclose(np.concatenate(together), np.concatenate(alone), atol=1e-4)


def assert_borrowed_as_it_is(model, scorer, wanted):
    """Scores are `wanted`, follow the weights as they change, and leave the model's parts in place."""
    parts, weights = (
        list(model.named_modules()),
        {key: value.clone() for key, value in model.state_dict().items()},
    )
    np.testing.assert_allclose(scores(scorer, [picture(0)]), wanted, atol=1e-4)
    assert list(model.named_modules()) == parts
    assert all(torch.equal(value, weights[key]) for key, value in model.state_dict().items())
    model.load_state_dict({key: value * 2 for key, value in weights.items()})
    assert not np.allclose(scores(scorer, [picture(0)]), wanted, atol=1e-3)
    model.load_state_dict(weights)


def patch_layer(model):
    return next(part for part in model.modules() if isinstance(part, torch.nn.Conv2d | torch.nn.Conv3d))
