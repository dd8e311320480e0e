import numpy as np
import pytest
from PIL import Image

import vlfoil
from vlfoil.sample import ANNOTATIONS, IMAGES
from vlfoil.sample.write import write_sample
from vlfoil.schemas.facts import Fact
from vlfoil.schemas.taxonomy import CELLS, SOURCES, cells_of

from .transforms.sources.folders import read


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture, int)


def test_the_script_writes_the_packaged_files(tmp_path):
    write_sample(tmp_path)
    written, packaged = files_in(tmp_path / "annotations"), files_in(ANNOTATIONS)
    assert {name: path.read_text() for name, path in written.items()} == {
        name: path.read_text() for name, path in packaged.items()
    }
    assert files_in(tmp_path / "images").keys() == files_in(IMAGES).keys()
    for name, path in files_in(tmp_path / "images").items():  # JPEG libraries differ a little
        assert np.abs(pixels(path) - pixels(IMAGES / name)).mean() < 0.5, name


def test_the_boxes_hold_all_that_is_drawn():
    found = read({name: path.read_bytes() for name, path in files_in(ANNOTATIONS).items()})
    assert not found.notes
    assert not any(tally.rejected for tally in found.tallies.values())
    unboxed = {
        name: np.abs(pixels(path) - pixels(path)[0, 0]).max(axis=2) > 90
        for name, path in files_in(IMAGES).items()
    }
    drawn = {name: ink.copy() for name, ink in unboxed.items()}
    for name, *box in found.of(Fact.THING, "image", "x", "y", "w", "h"):
        x, y, w, h = map(int, box)
        assert drawn[name][y : y + h, x : x + w].any()
        unboxed[name][max(y - 2, 0) : y + h + 2, max(x - 2, 0) : x + w + 2] = False
    assert [name for name, ink in unboxed.items() if ink.any()] == []


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    corpus = tmp_path_factory.mktemp("sample") / "corpus"
    vlfoil.build(ANNOTATIONS, out=corpus, edits="replace,swap", workers=1)
    return vlfoil.open_corpus(corpus).rows.to_pylist()


def test_it_fills_every_cell_from_every_source(rows):
    replaced = [row for row in rows if row["edit"] == "replace"]
    cells = {cell for r in replaced for cell in cells_of(r["aspect"], r["kind"], r["size"], r["location"])}
    assert cells == set(CELLS)
    assert {row["source"] for row in replaced} == set(SOURCES)
    assert all(row["mirror_id"] and (IMAGES / row["image"]).is_file() for row in rows)


def test_it_shows_swaps_body_parts_and_paraphrases(rows):
    assert {row["aspect"] for row in rows if row["edit"] == "swap"} == {"attribute", "relation"}
    assert any(row["subset"] == "parts" for row in rows)
    assert any(row["paraphrase"] for row in rows)


def test_its_rows_are_those_of_the_last_release(tmp_path):
    """When this fails on purpose, say in CHANGELOG.md that the rows changed, and pin the new value."""
    manifest = vlfoil.build(ANNOTATIONS, out=tmp_path / "corpus", workers=1)
    assert manifest.fingerprint == "aa2aa4e3336e0f95ca948a700bf71b7678f77e128526b7f436083aae9ecb24e3"
    assert (
        manifest.search["embedder_sha256"]
        == "c0ea33e8ff1e4653e24cead32b60307dddff61a40bb71e19b666d6797311658f"
    )
