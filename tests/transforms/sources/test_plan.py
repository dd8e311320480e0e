import io
import pickle

import pytest

from vlfoil.schemas.errors import InputError, OptionError
from vlfoil.schemas.manifest import Terms
from vlfoil.transforms.sources import Listing, plan_reading, terms_with

from .folders import encode, full_folder, read, read_listing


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


def test_a_user_gives_their_source_its_terms():
    found = plan(*full_folder())
    terms = terms_with(
        found, "CC BY 4.0, https://example.org/?v=4", ["plants=Our lab", "vg=relabelled by us"]
    )
    assert terms["plants"] == Terms("plants", "Our lab", "CC BY 4.0, https://example.org/?v=4")
    assert (terms["vg"].licence, terms["vg"].credit) == (
        "CC BY 4.0",
        "Krishna et al., 2017; relabelled by us",
    )
    with pytest.raises(OptionError, match="no source is named 'plant'"):
        terms_with(found, "plant=MIT")
    with pytest.raises(OptionError, match="could be for a or b"):
        terms_with(plan("a/a.jsonl", "b/b.jsonl"), "MIT")


@pytest.mark.parametrize("name", ["vg/image_data.json", "vg/objects.json", "plants/scenes.jsonl"])
def test_an_input_that_cannot_be_read_is_named(name):
    stored = {path: encode(content) for path, content in full_folder().items()}

    class Refusing(io.BytesIO):
        def read(self, size=-1):
            raise OSError(None, "403 Forbidden", f"gs://bucket/{name}")

    listing = Listing(
        dict.fromkeys(stored, 100), lambda path: (Refusing if path == name else io.BytesIO)(stored[path])
    )
    with pytest.raises(InputError, match=rf"^gs://bucket/{name}: it can't be read \(403 Forbidden\)"):
        read_listing(listing)


@pytest.mark.parametrize(
    ("name", "advised"), [("vg/objects.json", True), ("plants/scenes.jsonl", False), ("words.json", False)]
)
def test_only_a_published_file_can_be_fetched_again(name, advised):
    with pytest.raises(InputError, match=f"^{name}") as caught:
        read(full_folder() | {name: b""})
    assert ("vlfoil download" in str(caught.value)) == advised
