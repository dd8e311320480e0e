import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.transforms.cells import CELL_COLUMNS, object_cells

from .inputs import Annotations, buckets

pytestmark = pytest.mark.usefixtures("embedded")


def around(x, y, w=20, h=20):
    return (x - w // 2, y - h // 2, w, h)


# Half the image's diagonal is 450. Each case: the dogs' boxes, the row's box if it differs, and its cells.
CASES = [
    ([around(360, 270, 32, 32)], None, "small", "center"),
    ([(340, 258, 41, 25)], None, "medium", "center"),
    ([around(360, 270, 96, 96)], None, "medium", "center"),
    ([(5, 264, 709, 13)], None, "large", "center"),
    ([around(510, 270)], None, "small", "center"),
    ([around(511, 270)], None, "small", "mid"),
    ([around(240, 180)], None, "small", "center"),
    ([around(660, 270)], None, "small", "mid"),
    ([around(661, 270)], None, "small", "margin"),
    ([around(120, 90)], None, "small", "mid"),
    ([(688, 508, 40, 40)], (688, 508, 32, 32), "small", "margin"),
    ([(-20, -20, 116, 116)], (0, 0, 96, 96), "medium", "margin"),
    ([around(360, 270), (0, 0, 100, 100)], (0, 0, 100, 100), "large", "margin"),
    ([(650, 0, 120, 110), around(360, 270, 90, 90)], around(360, 270, 90, 90), "medium", "center"),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    data, photos = Annotations(), []
    for boxes, *_ in CASES:
        for name in ("toaster", "dog"):
            instances = {f"{name}#{n}": box for n, box in enumerate(boxes)}
            photo = data.vg(*instances, boxes=instances)
        photos.append(photo)
    for name in ("toaster", "dog"):
        outside = data.vg(name, boxes={name: (800, 10, 50, 50)})
    return data.build(tmp_path_factory.mktemp("geometry")), photos, outside


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_row_has_the_cells_of_its_largest_clipped_box(built, number):
    corpus, photos, _ = built
    boxes, box, size, location = CASES[number]
    (row,) = corpus.where(photos[number], original="dog")
    assert (tuple(row["box"]), row["size"], row["location"]) == (box or boxes[0], size, location)


def test_a_thing_outside_the_image_gives_no_object_row(built):
    corpus, _, outside = built
    assert corpus.where(outside, original="dog") == []
    assert corpus.manifest.drops["no_box"] == 2


@given(st.tuples(*[st.integers(1, 150)] * 4), st.integers(300, 4000), st.integers(300, 4000))
def test_cells_follow_their_definition(box, width, height):
    (cell,) = object_cells(np.array([box], np.float32), np.int32([width]), np.int32([height]))
    assert CELL_COLUMNS[cell][2:] == buckets(box, width, height)
