import hashlib
import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

import vlfoil
from vlfoil.cli.main import main
from vlfoil.download import PUBLISHED as SOURCES
from vlfoil.download import STAGING, DownloadError, transfer
from vlfoil.schemas.errors import OptionError
from vlfoil.schemas.facts import Fact
from vlfoil.storage.folders import BusyError, holding
from vlfoil.storage.pictures import Pictures

from ..transforms.sources.datasets import SIZE, as_coco, picture
from ..transforms.sources.folders import LFS_POINTER, bundled, encode, full_folder, read, zipped
from .mirror import Mirror

HICO = "hico-det-training-set-instance-level.json"
DEV = "swig/dev.json"
COCO_ARCHIVE = "coco/annotations_trainval2017.zip"
COCO_PHOTOS = {"000000000139.jpg": [("cat", 10, 20, 30, 40)], "000000000285.jpg": [("dog", 5, 5, 90, 60)]}


def published_files():
    files = {name: encode(content) for name, content in full_folder().items() if "plants" not in name}
    files |= {f"swig/{name}.json": b"{}" for name in ("train", "test")}
    files |= {f"vaw/{name}.json": b"[]" for name in ("train_part1", "train_part2", "test")}
    files["vaw/attribute_parent_types.json"] = b'{"color": ["color"]}'
    unpacked = dict(files)
    for name in ("image_data", "objects", "attributes", "relationships"):
        files[f"vg/{name}.json.zip"] = zipped({f"{name}.json": files.pop(f"vg/{name}.json")})
    files["hake/hico-det-instance-level.tar.gz"] = bundled({f"hico/{HICO}": files.pop(f"hake/{HICO}")})
    files["hake/hake_large_annotation.tar.gz"] = bundled({"hake_large_annotation.json": {}})
    files["vg/images.zip"] = zipped({"VG_100K/": "", "VG_100K/1.jpg": "one"})
    files["vg/images2.zip"] = zipped({"VG_100K_2/2.jpg": "two"})
    files["swig/images_512.zip"] = zipped({"images_512/drinking_1.jpg": "three", "__MACOSX/._a.jpg": ""})
    unpacked["coco/annotations/instances_val2017.json"] = encode(as_coco(COCO_PHOTOS, official=True))
    kinds = (f"{kind}_{split}2017.json" for kind in ("instances", "captions") for split in ("train", "val"))
    members = {f"annotations/{name}": unpacked.get(f"coco/annotations/{name}", b"{}") for name in kinds}
    files[COCO_ARCHIVE] = zipped(members)
    files["coco/val2017.zip"] = zipped({f"val2017/{name}": picture(*SIZE) for name in COCO_PHOTOS})
    return files, unpacked


PUBLISHED, UNPACKED = published_files()


@pytest.fixture
def mirror(monkeypatch):
    sums = {name.split("/")[1]: hashlib.sha256(data).hexdigest() for name, data in PUBLISHED.items()}
    for name, source in SOURCES.items():
        files = tuple(replace(file, sha256=file.sha256 and sums[file.name]) for file in source.downloads)
        monkeypatch.setitem(SOURCES, name, replace(source, downloads=files))
    monkeypatch.setattr(transfer, "FIRST_PAUSE", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror(dict(PUBLISHED)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my [data]"


@pytest.fixture
def fetch(mirror, data):
    return lambda sources="swig", **options: vlfoil.download(
        data, sources=sources, base_url=mirror.url, **options
    )


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_an_empty_folder_is_filled_and_a_second_run_fetches_nothing(mirror, data, capsys):
    command = ["download", str(data), "--base-url", f"{mirror.url}/"]
    assert main(command) == 0
    assert files_in(data) == UNPACKED
    assert read(files_in(data)).rows
    shown = capsys.readouterr().out
    assert all(terms in shown for terms in ("CC BY 4.0", "MIT", "NON-COMMERCIAL"))
    mirror.requests.clear()
    assert main(command) == 0
    assert mirror.requests == []


def test_vaw_brings_only_the_index_of_visual_genome(fetch):
    assert [name for name in fetch(["vaw"]).fetched if not name.startswith("vaw/")] == [
        "vg/image_data.json.zip"
    ]


@pytest.mark.parametrize("folder", ["images", "my [data]"])
def test_cocos_validation_set_lies_where_a_build_and_a_score_look(mirror, fetch, data, tmp_path, folder):
    fetch("coco", images=tmp_path / folder)
    assert [path for path, _ in mirror.requests] == [COCO_ARCHIVE, "coco/val2017.zip"]
    found = read(files_in(data))
    assert [file.name for file in found.plan.files] == ["coco/annotations/instances_val2017.json"]
    assert found.plan.terms["coco"].title == "COCO"
    pictures = Pictures(tmp_path / folder)
    assert [pictures.load(image).size for (image,) in found.of(Fact.THING, "image")] == [SIZE] * 2


def test_cocos_archive_placed_by_hand_gives_the_validation_set_alone(mirror, fetch, data):
    (data / "coco").mkdir(parents=True)
    (data / COCO_ARCHIVE).write_bytes(mirror.files.pop(COCO_ARCHIVE))
    fetch("coco")
    assert files_in(data).keys() == {COCO_ARCHIVE, "coco/annotations/instances_val2017.json"}
    assert read(files_in(data)).of(Fact.THING) == [("cat",), ("dog",)]


def test_hake_large_on_request(fetch, data):
    fetch("hake", hake_large=True)
    assert (data / "hake/hake_large_annotation.json").read_bytes() == b"{}"


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        ([503, 429, "hang up"], [0, 0, 0, 0]),
        (["cut"] * 8, list(range(0, 161, 20))),
        (["cut", "ignore range"], [0, 20]),
        (["cut", "wrong piece"], [0, 20, 0]),
    ],
)
def test_a_failing_reply_is_tried_again_from_where_it_stopped(mirror, fetch, data, faults, starts):
    mirror.faults[DEV] = faults
    fetch()
    assert (data / DEV).read_bytes() == PUBLISHED[DEV]
    assert mirror.starts(DEV) == starts


@pytest.mark.parametrize("changed", [False, True])
def test_the_next_run_continues_unless_the_file_has_changed(mirror, fetch, data, changed):
    mirror.faults[DEV] = ["cut", *[500] * transfer.ATTEMPTS]
    with pytest.raises(DownloadError, match="500"):
        fetch()
    assert not (data / DEV).exists()
    if changed:
        mirror.files[DEV] = PUBLISHED[DEV].replace(b"drinking_1", b"drinking_9")
    assert fetch().fetched == [DEV]
    assert mirror.starts(DEV)[-1] == 20
    assert (data / DEV).read_bytes() == mirror.files[DEV]
    assert [path.name for path in data.iterdir()] == ["swig"]


@pytest.mark.parametrize(
    ("name", "fault", "problem"),
    [
        (DEV, 404, "404"),
        (DEV, b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (DEV, LFS_POINTER, "Git LFS"),
        (DEV, b"", "empty"),
        (DEV, "cut without length", "not whole JSON"),
        ("hake/hico_hoi_list.txt", b"<html>Moved</html>", "web page"),
        ("vg/attributes.json.zip", b"<html>Moved</html>", "web page"),
        ("vg/attributes.json.zip", "cut without length", "truncated"),
        ("vg/attributes.json.zip", zipped({"other.json": []}), "holds no attributes.json"),
        ("vg/objects.json.zip", zipped({"objects.json": []}), "SHA-256"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_reply_is_never_saved(mirror, fetch, data, name, fault, problem):
    mirror.faults[name] = [fault]
    source = name.split("/")[0]
    with pytest.raises(DownloadError, match=problem) as caught:
        fetch(source)
    assert f"{mirror.url}/{name}: " in str(caught.value)
    assert f"Save that file as {data / name}" in str(caught.value)
    others = {
        key: value for key, value in UNPACKED.items() if key.startswith(source) and not name.startswith(key)
    }
    assert files_in(data) == others
    assert fetch(source).fetched == [name]


def test_a_silent_host_is_not_asked_for_every_file(mirror, fetch):
    mirror.faults["swig/imsitu_space.json"] = ["hang up"] * transfer.ATTEMPTS
    with pytest.raises(DownloadError, match=f"{mirror.url}/{DEV}"):
        fetch()
    assert len(mirror.requests) == transfer.ATTEMPTS


def test_a_missing_list_of_aliases_is_only_mentioned(mirror, fetch, capsys):
    del mirror.files["vg/object_alias.txt"]
    assert "vg/objects.json.zip" in fetch("vg").fetched
    assert "object_alias.txt: the server answered 404" in capsys.readouterr().out


def test_a_users_files_are_kept(mirror, fetch, data):
    own = {"vg/objects.json": b"[]", "vg/attributes.json.zip": zipped({"attributes.json": []})}
    own["vg/relationships.json"] = LFS_POINTER
    (data / "vg").mkdir(parents=True)
    for name, content in own.items():
        (data / name).write_bytes(content)
    with pytest.raises(DownloadError, match=r"relationships\.json, byte 0: .*Git LFS"):
        fetch("vg")
    assert own.items() <= files_in(data).items()
    assert len(mirror.requests) == 3


def test_an_archive_writes_only_where_its_files_belong(mirror, fetch, data, tmp_path):
    stray = {"../../stray.txt": "x", f"{tmp_path}/stray.txt": "x"}
    mirror.files["vg/attributes.json.zip"] = zipped({"../../attributes.json": [], **stray})
    mirror.files["vg/images.zip"] = zipped({"../../../1.jpg": "one", **stray})
    mirror.files["hake/hake_large_annotation.tar.gz"] = bundled(
        {"../../hake_large_annotation.json": {}, **stray}
    )
    fetch("vg,hake", hake_large=True, images=tmp_path / "images")
    folders = {name.rpartition("/")[0] for name in files_in(tmp_path)}
    assert folders == {f"{data.name}/vg", f"{data.name}/hake", "images/vg/VG_100K", "images/vg/VG_100K_2"}
    assert not list(tmp_path.rglob("stray.txt"))


def test_pictures_get_the_layout_that_scoring_reads(mirror, fetch, tmp_path, capsys):
    images = tmp_path / "images"
    fetch("vaw,swig,hake", images=images)
    assert {name: content for name, content in files_in(images).items() if "/." not in name} == {
        "vg/VG_100K/1.jpg": b"one",
        "vg/VG_100K_2/2.jpg": b"two",
        "swig/drinking_1.jpg": b"three",
    }
    assert "hico_20160224_det" in capsys.readouterr().out
    mirror.requests.clear()
    assert fetch("vaw,swig,hake", images=images).fetched == mirror.requests == []


def test_pictures_placed_by_hand_are_unpacked_and_kept(mirror, fetch, tmp_path):
    placed = tmp_path / "images/swig/images_512.zip"
    mirror.faults["swig/images_512.zip"] = [403]
    with pytest.raises(DownloadError) as caught:
        fetch(images=tmp_path / "images")
    assert f"Save that file as {placed}" in str(caught.value)
    placed.parent.mkdir(parents=True)
    placed.write_bytes(mirror.files.pop("swig/images_512.zip"))
    fetch(images=tmp_path / "images")
    assert {"drinking_1.jpg", "images_512.zip"} <= files_in(placed.parent).keys()


def test_too_little_room_stops_before_any_picture_is_fetched(mirror, fetch, tmp_path, monkeypatch):
    room = 2 * len(PUBLISHED["swig/images_512.zip"]) - 1
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=room))
    with pytest.raises(OptionError, match="Make room"):
        fetch(images=tmp_path / "images")
    assert mirror.starts("swig/images_512.zip") == []


def test_two_downloads_do_not_share_a_folder(fetch, data):
    with holding(data / STAGING), pytest.raises(BusyError):
        fetch()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sources": "swg"}, "Did you mean swig"),
        ({"sources": ""}, "Choose among"),
        ({"hake_large": True}, "needs hake"),
        ({"images": "s3://bucket/images"}, "local folder"),
    ],
)
def test_bad_options_write_nothing(fetch, data, options, message):
    with pytest.raises(OptionError, match=message):
        fetch(**options)
    assert not data.exists()


def test_a_base_address_needs_its_scheme(mirror, data):
    with pytest.raises(OptionError, match="http://"):
        vlfoil.download(data, base_url=mirror.url.removeprefix("http://"))


def test_downloading_loads_no_beam():
    script = "import json, sys, vlfoil; vlfoil.download; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    )
    assert "requests" in loaded
    assert not {"apache_beam", "torch", "spacy"} & set(loaded)
