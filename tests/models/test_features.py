import tracemalloc

import numpy as np
import pytest
import torch

import vlfoil
from vlfoil.models.features import open_features
from vlfoil.models.interface import Picture
from vlfoil.schemas.errors import InputError, OptionError, VlfoilError

from ..scoring.score_helpers import colour_rows, write_colours
from . import layouts
from .inputs import detections, line, picture, scores, write_features

VG = ("vg/VG_100K/831.jpg", "vg/831")
COCO = ("hake/vcoco/val2014/COCO_val2014_000000000831.jpg", "coco/831")
COCO_IN_VG = ("vg/VG_100K/2400000.jpg", "coco/831")
HAKE_VG = ("hake/hcvrd/831.jpg", "coco/5")
SWIG = ("swig/dialing_8.jpg", "swig/dialing_8.jpg")


@pytest.mark.parametrize("layout", ["bottom-up", "lxmert", "uniter", "oscar", "vinvl"])
def test_each_layout_gives_the_same_regions(tmp_path, layout):
    for path in (write_features(tmp_path, layout), tmp_path):
        regions, wanted = open_features(path).read(picture(7)), detections(7)
        assert (regions.features == wanted.features).all()
        np.testing.assert_allclose(np.hstack([regions.boxes, regions.sides]), wanted.six, atol=1e-6)
        assert regions.tags == (tuple(wanted.tags) if layout in ("oscar", "vinvl") else None)


@pytest.mark.parametrize(
    ("file", "ids", "found"),
    [
        ("x.tsv", ["831"], [VG, HAKE_VG]),
        ("coco/vg_obj36.tsv", ["831"], [VG, HAKE_VG]),
        ("coco/x.tsv", ["831", "2317000"], [VG, HAKE_VG]),
        ("coco/x.tsv", ["831"], [COCO, COCO_IN_VG]),
        ("karpathy_val_resnet101_faster_rcnn_genome.tsv.0", ["831"], [COCO, COCO_IN_VG]),
        ("x.tsv", range(800, 11_000), [COCO, COCO_IN_VG]),
        ("x.tsv", ["COCO_val2014_000000000831"], [COCO, COCO_IN_VG]),
        ("x.tsv", ["coco_val2014_000000000831.npz"], [COCO, COCO_IN_VG]),
        ("x.tsv", ["vg_000000000831", "2400000"], [VG, HAKE_VG, COCO_IN_VG]),
        ("x.tsv", ["dialing_8"], [SWIG]),
        ("x.tsv", ["swig/dialing_8.jpg", "vg/VG_100K/831.jpg"], [SWIG, VG]),
    ],
)
def test_ids_find_their_photo_and_never_its_namesake(tmp_path_factory, file, ids, found):
    (path := tmp_path_factory.mktemp("ids") / "plain" / file).parent.mkdir(parents=True)
    path.write_text("".join(f"{name}\t1\tAAAA\n" for name in ids))
    features = open_features(path.parent)
    assert {image for image in (VG, COCO, COCO_IN_VG, HAKE_VG, SWIG) if features.has(*image)} == set(found)


def test_a_file_as_windows_saves_it_among_other_tables(tmp_path):
    lines = [line("lxmert", number, detections(number)) for number in (0, 2)]
    (tmp_path / "features.tsv").write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
    (tmp_path / "a.hw.tsv").write_text('0\t[{"height": 100, "width": 200}]\n')
    (tmp_path / "a.sizes.tsv").write_text("0\t100\t200\n")
    for number in (0, 2):
        assert (open_features(tmp_path).read(picture(number)).features == detections(number).features).all()


def test_half_precision_archives_are_read(tmp_path):
    found = detections(0)
    np.savez(tmp_path / "0.npz", features=found.features.astype("f2"), norm_bb=found.six.astype("f2"))
    np.testing.assert_allclose(
        open_features(tmp_path / "0.npz").read(picture(0)).features, found.features, atol=1e-3
    )


def test_only_an_index_is_held_in_memory(tmp_path):
    found = detections(0)
    found.features = np.ones((len(found.features), 2048), np.float32)
    record = line("lxmert", "", found)
    (path := tmp_path / "big.tsv").write_text("".join(f"{number}{record}" for number in range(200)))
    tracemalloc.start()
    regions = open_features(path).read(picture(199))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert regions.features.shape == (12, 2048)
    assert peak < path.stat().st_size / 10


def test_damage_is_named_with_its_place(tmp_path):
    path = write_features(tmp_path, "bottom-up", range(3))
    stamp = open_features(path).stamp
    path.write_bytes(path.read_bytes()[:-101])
    assert open_features(path).stamp != stamp
    with pytest.raises(InputError, match=r"features\.tsv, line 3"):
        open_features(path).read(picture(2))
    (tmp_path / "7.npz").write_bytes(b"PK\3\4")
    with pytest.raises(InputError, match=r"7\.npz"):
        open_features(tmp_path).read(picture(7))
    with pytest.raises(InputError, match=r"no regions for a/b\.jpg"):
        open_features(path).read(Picture("a/b.jpg", "a/b.jpg", None, None))


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>\n", bytes(range(256))])
def test_a_file_of_something_else_is_refused(tmp_path, content):
    (tmp_path / "features.tsv").write_bytes(content)
    with pytest.raises(InputError, match="no region features"):
        open_features(tmp_path / "features.tsv")


def test_features_that_dont_suit_the_model_are_refused(load, tmp_path):
    with pytest.raises(InputError, match="tags"):
        load(
            "oscar",
            layouts.random_weights(layouts.oscar()[0]),
            features=str(write_features(tmp_path, "lxmert")),
        )
    wider = layouts.lxmert()[0] | layouts.linear("bert.encoder.visn_fc.visn_fc", layouts.WIDTH, 2048)
    with pytest.raises(OptionError, match="12 values each, and the model takes 2048"):
        scores(load("lxmert", layouts.random_weights(wider)), [picture(0)])


def test_missing_features_are_handled_as_missing_images(tmp_path, family_options):
    write_colours(tmp_path)
    (checkpoint := tmp_path / "uniter.pt").write_text("not read before the check")
    features = write_features(tmp_path / "regions", "uniter", range(1, 12))
    options = family_options("uniter") | {
        "features": features,
        "checkpoint": checkpoint,
        "out": tmp_path / "run",
    }
    with pytest.raises(VlfoilError, match=r"vg/VG_100K/0\.png: no features"):
        vlfoil.score(tmp_path / "corpus", "uniter", **options)
    torch.save(layouts.random_weights(layouts.uniter()[0]), checkpoint)
    summary = vlfoil.score(tmp_path / "corpus", "uniter", skip_missing=True, **options)
    lost = 2 * colour_rows()["image"].to_pylist().count("vg/VG_100K/0.png")
    assert (summary.skipped, summary.rows) == (lost, len(colour_rows()) - lost)
    assert len(summary.provenance.model["weights"]) == 64
