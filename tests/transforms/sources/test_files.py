"""Files as users really have them: ordinary ones give the same facts, and bad ones a clear answer."""

import codecs
import gc
import gzip
import json
import tracemalloc

import pytest

from vlfoil.schemas.errors import InputError
from vlfoil.transforms.sources import Rejected, check_rejections, ranges

from .folders import LFS_POINTER, bundled, encode, full_folder, image, read, scene, thing, vg_folder, zipped

CLEAN = full_folder()
HICO = "hake/hico-det-training-set-instance-level.json"
LARGE_FILES = ["vg/image_data.json", "vg/relationships.json", "vaw/val.json", "swig/dev.json", HICO]
JSON_FILES = [*LARGE_FILES, "swig/imsitu_space.json", "plants/scenes.jsonl"]


def retyped(value, key=""):
    """Keys and records in the other order, an extra key, ids as strings, sides as floats, labels shouted."""
    if isinstance(value, dict):
        extra = {"extra": [{"image_id": 5}]} if "image_id" in value or "verb" in value else {}
        return {name: retyped(item, name) for name, item in reversed(value.items())} | extra
    if isinstance(value, list):
        items = [retyped(item, key) for item in value]
        return items[::-1] if key == "" else items
    if isinstance(value, int):
        return str(value) if key.endswith("_id") else float(value)
    return f" {value.upper()}\t" if key in ("names", "predicate", "object_name", "attributes") else value


def pretty(content):
    if isinstance(content, str):
        return "\n" + content.replace("\n", "\n \n")
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


ORDINARY = {
    "pretty": lambda name, content: (name, pretty(content)),
    "windows": lambda name, content: (name, codecs.BOM_UTF8 + pretty(content).replace("\n", "\r\n").encode()),
    "retyped": lambda name, content: (name, retyped(content)),
    "gzip": lambda name, content: (f"{name}.gz", gzip.compress(encode(content))),
    "zip": lambda name, content: (
        f"{name}.zip",
        zipped({name: content, f"__MACOSX/._{name.split('/')[1]}": b"\0"}),
    ),
}


@pytest.mark.parametrize("range_bytes", [333, 1 << 20])
@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_files_give_the_same_facts(form, range_bytes):
    found = read(dict(ORDINARY[form](*item) for item in CLEAN.items()), range_bytes=range_bytes)
    assert len(found.rows) > 100
    assert found.content == read(CLEAN).content
    assert not found.notes


def test_batches_add_up(monkeypatch):
    whole = read(CLEAN)
    monkeypatch.setattr(ranges, "BATCH_ROWS", 1)
    assert (read(CLEAN).content, read(CLEAN).tallies) == (whole.content, whole.tallies)
    assert gc.isenabled()


@pytest.mark.parametrize("also_unpacked", [False, True])
def test_a_bundle_gives_each_of_its_files_once(also_unpacked):
    testing = {HICO.replace("training", "testing"): {"t.jpg": CLEAN[HICO]["1.jpg"]}}
    files = CLEAN | {
        "hake/hico-det-instance-level.tar.gz": bundled({HICO: CLEAN[HICO], **testing, "README": "x"})
    }
    if not also_unpacked:
        del files[HICO]
    assert read(files).content == read(CLEAN | testing).content


BAD = {
    "the file is empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) * 2 // 3 - 9],
    "Git LFS pointer": lambda data: LFS_POINTER,
    "web page": lambda data: b"\n<!DOCTYPE html><html>Not found</html>",
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "not UTF-8": lambda data: data.replace(b'"', b'"\xe9', 1),
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("name", JSON_FILES)
@pytest.mark.parametrize("problem", BAD)
def test_a_bad_file_is_named_with_place_and_cause(name, problem):
    with pytest.raises(InputError, match=rf"^{name}, (byte|line) \d+: .*{problem}"):
        read(CLEAN | {name: BAD[problem](encode(CLEAN[name]))})


@pytest.mark.parametrize("name", [*JSON_FILES, "hake/hico_hoi_list.txt", "vaw/attribute_types.json"])
@pytest.mark.parametrize("other", ["vg/objects.json", "swig/imsitu_space.json"])
def test_another_file_under_this_name(name, other):
    with pytest.raises(InputError, match=f"^{name}.*(probably another|the right) file"):
        read(CLEAN | {name: CLEAN[HICO if name == other else other]})


@pytest.mark.parametrize(
    ("name", "data", "problem"),
    [
        ("vg/attributes.json.gz", gzip.compress(encode(CLEAN["vg/attributes.json"]))[:-6], "truncated"),
        ("vg/attributes.json.zip", zipped({"attributes.json": []})[:-30], "truncated"),
        ("vg/attributes.json.zip", zipped({"objects.json": []}), "holds no attributes.json"),
        ("vg/attributes.json.zip", LFS_POINTER, "Git LFS"),
        ("vg/attributes.json.gz", b"[]", "already unpacked"),
        ("hake/hico-det-instance-level.tar.gz", bundled({HICO: CLEAN[HICO]})[:-6], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives(name, data, problem):
    files = {key: value for key, value in CLEAN.items() if key not in ("vg/attributes.json", HICO)}
    with pytest.raises(InputError, match=f"^{name}.*{problem}"):
        read({HICO.replace("training", "testing"): {}, **files, name: data})


@pytest.mark.parametrize(
    ("read_", "rejected", "stops"), [(2, 1, False), (3, 2, True), (399, 100, True), (400, 100, False)]
)
def test_how_much_may_be_rejected(read_, rejected, stops):
    try:
        check_rejections("a.json", read_, rejected, Rejected("a.json", "byte 1", "no id", ""))
    except InputError as error:
        assert stops
        assert f"a.json, byte 1: {rejected} of the {read_} records read were rejected, as here: no id" in str(
            error
        )
    else:
        assert not stops


def test_a_long_wrong_file_is_refused_early():
    with pytest.raises(InputError, match=r": \d\d,\d\d\d of the \d\d,\d\d\d records"):
        read(
            {
                "vg/image_data.json": [image(1)],
                "vg/attributes.json": [{"question": "what is on the table?"}] * 200_000,
            }
        )


@pytest.mark.parametrize("name", ["vg/attributes.json", "plants/scenes.jsonl"])
@pytest.mark.parametrize(
    ("value", "limit"),
    [(lambda: b'"%s"' % (b"a" * 80_000_000), "8 MB"), (lambda: b"[" * 10**6 + b"]" * 10**6, "500 levels")],
)
def test_past_a_limit_the_refusal_needs_little_memory(name, value, limit):
    record = b'{"image_id": 1, "extra": %s}' % value()
    files = vg_folder() | {name: record if name.endswith("l") else b"[%s]" % record}
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"^{name}.*limit of {limit}"):
            read(files)
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()


def test_records_within_the_limits_are_read():
    extras = {"long": "a" * 7_000_000, "deep": json.loads("[" * 495 + "]" * 495)}
    files = vg_folder([thing("cup", **extras), None]) | {"mine/a.jsonl": scene(**extras)}
    assert [box[0] for box in read(files).boxes] == ["cup", "leaf", "pot"]
