"""The picture step, with a tiny encoder unless a test names the real one."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pyarrow as pa
import pytest
import torch
from PIL import Image
from transformers import AutoModel, CLIPConfig

from vlfoil.models.label_checker import contradicts
from vlfoil.models.picture_encoder import PictureEncoder
from vlfoil.pipeline import cache, encoders
from vlfoil.pipeline.inspection import look
from vlfoil.pipeline.inspection.files import PictureFiles
from vlfoil.schemas.errors import OptionError
from vlfoil.schemas.options import PICTURE_ENCODER, Recipe
from vlfoil.transforms.encoders import LABELS, PICTURES

from .build_helpers import save_tiny_encoder

RED, BLUE = (210, 25, 25), (30, 60, 210)
CHECKER = """
class ByHue:
    def score(self, images, texts):
        channels = [0 if text.startswith("red") else 2 for text in texts]
        middles = [image.getpixel((image.width // 2, image.height // 2)) for image in images]
        return [middle[channel] / 25 for middle, channel in zip(middles, channels)]
"""


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VLFOIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_SETTLED_NANOSECONDS", 0)


@pytest.fixture
def inspect(tmp_path, tiny_encoder):
    def run(images, labels=(), size=(80, 40), encoder=tiny_encoder, checker=None):
        recipe = Recipe(pictures=True, picture_encoder=str(encoder), check_labels=checker)
        networks = encoders.LocalEncoders(
            recipe, PictureFiles.parse([str(tmp_path)]), None, os.urandom(4).hex()
        )
        pictures = [{"image": image, "width": size[0], "height": size[1]} for image in images]
        found = networks.inspect(
            pa.Table.from_pylist(pictures, PICTURES), pa.Table.from_pylist(labels, LABELS)
        )
        run.provenance = networks.picture_provenance()
        return found

    return run


def halves(size=(80, 40)):
    """Red on the left and blue on the right."""
    picture = Image.new("RGB", size, BLUE)
    picture.paste(RED, (0, 0, size[0] // 2, size[1]))
    return picture


def label(picture, color, x):
    words = {"attribute": color, "colors": [color], "rivals": [{"red": "blue", "blue": "red"}[color]]}
    return {"picture": picture, "x": x, "y": 5, "w": 30, "h": 30, "noun": "car", **words}


def noise(folder, count):
    for number in range(count):
        pixels = np.random.default_rng(number).integers(0, 255, (5, 10, 3), np.uint8)
        Image.fromarray(pixels).resize((80, 40)).save(folder / f"{number}.png")
    return [f"{number}.png" for number in range(count)]


def refuse(*_):
    raise AssertionError("the cache should have served")


def test_each_picture_is_found_missing_or_unreadable(tmp_path, inspect):
    halves().save(tmp_path / "whole.jpg")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:-60])
    found = inspect(["whole.jpg", "empty.jpg", "cut.jpg", "absent.jpg", f"../{tmp_path.name}/whole.jpg"])
    assert found.found.tolist() == ["readable", "unreadable", "unreadable", "missing", "missing"]
    assert found.sizes.tolist() == [[80, 40], *[[0, 0]] * 4]
    assert np.linalg.norm(found.vectors, axis=1) == pytest.approx([1, 0, 0, 0, 0])
    assert inspect([]).vectors.shape == (0, found.vectors.shape[1])


def test_boxes_follow_a_resized_or_turned_picture_and_no_other_shape(tmp_path, inspect):
    halves((320, 160)).save(tmp_path / "large.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    halves((3000, 1500)).save(tmp_path / "turned.jpg", exif=exif)
    halves((80, 80)).save(tmp_path / "square.png")
    labels = [label(picture, "red", x) for picture in range(3) for x in (5, 45)]
    found = inspect(["large.png", "turned.jpg", "square.png"], labels)
    assert found.pixels_contradict.tolist() == [False, True, False, True, False, False]
    assert found.sizes.tolist() == [[320, 160], [1500, 3000], [80, 80]]
    assert not found.checker_contradicts.any()


def test_a_checker_sees_each_things_crop_and_is_named_without_its_folder(tmp_path, inspect):
    halves().save(tmp_path / "a.png")
    (tmp_path / "checker.py").write_text(CHECKER)
    labels = [label(0, color, x) for color in ("red", "blue") for x in (5, 45)]
    found = inspect(["a.png"], labels, checker=f"{tmp_path}/checker.py:ByHue")
    assert found.checker_contradicts.tolist() == [False, True, True, False]
    assert (inspect.provenance["checker"], inspect.provenance["checker_family"]) == (
        "checker.py:ByHue",
        "plugin",
    )
    assert "/" not in "".join(inspect.provenance.values())


def test_a_second_look_loads_no_network_and_decodes_only_what_changed(tmp_path, inspect, monkeypatch):
    class Checker(encoders.LabelChecker):
        def __init__(self, name, device):
            super().__init__(f"{tmp_path}/checker.py:ByHue", device)
            self.provenance["sha256"] = "known"

    (tmp_path / "checker.py").write_text(CHECKER)
    (tmp_path / "weights").mkdir()
    (tmp_path / "weights/config.json").touch()
    monkeypatch.setattr(encoders, "LabelChecker", Checker)
    halves().save(tmp_path / "a.png")
    options = {"labels": [label(0, "red", 5), label(0, "red", 45)], "checker": str(tmp_path / "weights")}
    first = inspect(["a.png"], **options)
    with monkeypatch.context() as patch:
        for owner, name in ((PictureEncoder, "__init__"), (Checker, "__init__"), (look, "load_picture")):
            patch.setattr(owner, name, refuse)
        (tmp_path / "copy.png").write_bytes((tmp_path / "a.png").read_bytes())
        for name in ("a.png", "copy.png"):
            np.testing.assert_equal(inspect([name], **options), first)
    halves().rotate(180).save(tmp_path / "a.png")
    changed = inspect(["a.png"], **options)
    assert changed.pixels_contradict.tolist() == changed.checker_contradicts.tolist() == [True, False]
    assert not np.array_equal(changed.vectors, first.vectors)


def test_a_picture_is_decoded_once(tmp_path, inspect, monkeypatch):
    decoded, load = [], look.load_picture
    monkeypatch.setattr(look, "load_picture", lambda *given: decoded.append(given[1]) or load(*given))
    (tmp_path / "checker.py").write_text(CHECKER)
    images = noise(tmp_path, 3)
    labels = [label(picture, "red", x) for picture in range(3) for x in (5, 45)]
    inspect(images, labels, checker=f"{tmp_path}/checker.py:ByHue")
    assert sorted(decoded) == images


def test_new_weights_in_the_same_folder_give_new_vectors(tmp_path, inspect):
    images = noise(tmp_path, 1)
    first, second = (inspect(images, encoder=save_tiny_encoder(tmp_path / "model", seed)) for seed in (1, 2))
    assert not np.allclose(first.vectors, second.vectors)


def test_a_damaged_cache_only_costs_time(tmp_path, inspect, caplog):
    images = noise(tmp_path, 2)
    first = inspect(images)
    (tmp_path / "cache/pictures.sqlite").write_text("no database" * 100)
    np.testing.assert_equal(inspect(images), first)
    assert "VLFOIL_CACHE" in caplog.text


def test_builds_side_by_side_lose_none_of_each_others_entries(monkeypatch):
    monkeypatch.setattr(cache, "_ENTRIES_A_COMMIT", 20)

    def fill(build):
        with closing(cache.Cache("shared")) as own:
            for number in range(100):
                own.put(cache.key_of(build, number), bytes([number]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(4)))
    with closing(cache.Cache("shared")) as found:
        assert all(found.get(cache.key_of(b, n)) == bytes([n]) for b in range(4) for n in range(100))


def test_the_real_encoder_gives_the_librarys_vectors_whatever_the_batch_and_threads(tmp_path, monkeypatch):
    pictures = [Image.open(io.BytesIO((tmp_path / name).read_bytes())) for name in noise(tmp_path, 5)]
    threads = torch.get_num_threads()
    try:
        torch.set_num_threads(16)
        encoder = PictureEncoder(PICTURE_ENCODER, "cpu")
        prepared = [encoder.prepare(picture) for picture in pictures]
        together = encoder.encode(prepared)
        torch.set_num_threads(1)
        alone = PictureEncoder(PICTURE_ENCODER, "cpu").encode(prepared[2:3])
    finally:
        torch.set_num_threads(threads)
    assert np.array_equal(alone[0], together[2])
    pixels = (prepared[2]["pixels"] / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )
    with torch.inference_mode():
        plain = AutoModel.from_pretrained(PICTURE_ENCODER)(pixels.permute(2, 0, 1)[None]).pooler_output[0]
    assert alone[0] == pytest.approx((plain / plain.norm()).numpy(), abs=1e-5)


def test_an_encoder_that_has_seen_text_is_refused(tmp_path):
    CLIPConfig().save_pretrained(tmp_path)
    with pytest.raises(OptionError, match="has learnt from text"):
        PictureEncoder(str(tmp_path), None)


@pytest.mark.parametrize("scale", [1, 0.01])
def test_a_rival_must_win_clearly_on_the_checkers_own_scale(scale):
    scores = ([5, 9, 1, 2], [5, 5.2, 1, 2], [5, 4, 1, 2], [5, 6], [5, 5])
    assert [contradicts("red", scale * np.array(own)) for own in scores] == [True, False, False, True, False]


def test_a_name_must_lead_its_rivals_unless_the_checker_tells_none_apart():
    scores = ([5, 5.2, 1, 2], [5, 4.9, 1, 2], [5, 4, 1, 2], [5, 5, 5, 5])
    assert [contradicts("", np.array(own)) for own in scores] == [True, True, False, False]
