import io
import pickle

import pytest

from vlfoil.schemas.errors import InputError, OptionError
from vlfoil.transforms.sources import Listing, plan_reading

from .folders import full_folder, read


def plan(*names, **options):
    return plan_reading(Listing(dict.fromkeys(names, 100), lambda name: io.BytesIO(b"[]")), **options)


def names_of(plan):
    return [file.name for file in plan.files]


def test_a_source_that_is_not_selected_is_not_read():
    found = plan(*full_folder(), sources=["vaw"])
    assert names_of(found) == ["vaw/attribute_types.json", "vaw/val.json", "vg/image_data.json"]
    assert plan(*full_folder()).sources == ("vg", "swig", "vaw", "hake", "plants")


def test_vg_may_be_there_only_for_vaw():
    assert plan("vg/image_data.json", "vaw/val.json").sources == ("vaw",)


def test_plain_files_are_shared_and_archives_are_not():
    found = plan("vg/image_data.json", "vg/objects.json.zip", "vg/attributes.json", range_bytes=40)
    assert [(piece.file.role, piece.start, piece.stop) for piece in found.ranges] == [
        ("objects.json", 0, None),
        ("attributes.json", 66, None),
        ("attributes.json", 0, 33),
        ("attributes.json", 33, 66),
    ]


def test_a_file_beside_its_archives_is_read_once():
    archives = ("vg/relationships.json.zip", "vg/relationships.json.gz", "vg/relationships_v1_2.json.zip")
    found = plan("vg/image_data.json.zip", "vg/relationships.json", *archives)
    assert (names_of(found), found.ignored) == (["vg/image_data.json.zip", "vg/relationships.json"], ())


def test_files_that_look_like_data_are_reported():
    strays = ("vg/objects (1).json", "mine/scenes.json", "scenes.jsonl")
    quiet = ("vg/README.md", "vg/._objects.json", "vg/scene_graphs.json")
    assert set(plan("vg/image_data.json", "vg/attributes.json", *strays, *quiet).ignored) == set(strays)


@pytest.mark.parametrize(
    ("names", "sources", "message"),
    [
        (["notes.txt"], None, "DATA: it holds no annotations"),
        (["vg/attributes.json"], None, "DATA/vg/image_data.json: the file is missing"),
        (["vg/image_data.json", "vg/objects.json"], None, "none of attributes.json, relationships.json"),
        (["vaw/val.json"], None, "vg/image_data.json: the file is missing, and vaw needs it"),
        (["swig/dev.json"], None, "imsitu_space.json: the file is missing"),
        (["hake/hico_hoi_list.txt"], None, "DATA/hake: it has none of hico-det"),
        (["mine/a.jsonl"], ["swig"], "DATA/swig: the folder is missing"),
    ],
)
def test_missing_files(names, sources, message):
    with pytest.raises(InputError, match=message):
        plan(*names, sources=sources)


def test_a_mistyped_source():
    with pytest.raises(OptionError, match="Did you mean swig"):
        plan(*full_folder(), sources=["SWIG"])


def test_the_context_travels_to_workers():
    context = read(full_folder()).context
    assert pickle.loads(pickle.dumps(context)) == context
