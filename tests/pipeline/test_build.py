"""The job around the stages, which are toys here."""

import json
from hashlib import sha256

import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

import vlfoil
from vlfoil.pipeline import launch, planning, steps, tasks
from vlfoil.schemas.errors import InputError, OptionError, VlfoilError
from vlfoil.schemas.manifest import RuleCount
from vlfoil.schemas.rows import fingerprint

from .build_helpers import COLOURS, apples, contents, paint_apples, scene, write_scenes

pytestmark = pytest.mark.usefixtures("toy")


def build(data, out, **options):
    return vlfoil.build(data, out, **{"workers": 1, **options})


def test_the_manifest_accounts_for_the_build(tmp_path, caplog):
    data = apples(tmp_path / "my [data] *")
    manifest = build(data, tmp_path / "out [1]", seed=4)
    corpus = vlfoil.open_corpus(tmp_path / "out [1]")
    ids = corpus.rows["id"].to_pylist()
    text = (data / "own/scenes.jsonl").read_bytes()
    assert corpus.manifest == manifest
    assert (manifest.rows, manifest.fingerprint, ids) == (30, fingerprint(ids), sorted(ids))
    assert manifest.cells == {"attribute/color": {"own": 30}}
    assert (manifest.drops, manifest.slots, manifest.search) == ({"alone": 0}, {"seen": 30}, {"terms": 3})
    counts = {"read": 30, "used": 30, "rejected": 0, "notes": {}}
    assert manifest.inputs == {
        "own/scenes.jsonl": {"bytes": len(text), "sha256": sha256(text).hexdigest(), **counts}
    }
    assert manifest.options["seed"] == 4
    assert {"vlfoil", "python", "apache-beam"} <= set(manifest.versions)
    assert str(tmp_path) not in (tmp_path / "out [1]/manifest.json").read_text()
    assert caplog.messages == []


def test_the_files_are_the_same_for_any_workers_and_ranges(tmp_path, monkeypatch):
    data = apples(tmp_path / "data", 3000)  # enough for batches to go through the scratch folder
    monkeypatch.setattr(launch, "_BYTES_A_SHARD", 100_000)
    assert len(build(data, tmp_path / "one").shards) > 2
    plan = planning.plan_reading
    monkeypatch.setattr(planning, "plan_reading", lambda *given: plan(*given, range_bytes=50_000))
    build(data, tmp_path / "three", workers=3, scratch=tmp_path / "scratch")
    assert contents(tmp_path / "one") == contents(tmp_path / "three")
    assert not list((tmp_path / "scratch").iterdir())


def test_counts_are_beam_metrics(tmp_path, monkeypatch):
    results, run = [], steps.BuildPipeline.run
    monkeypatch.setattr(steps.BuildPipeline, "run", lambda self: results.append(run(self)) or results[0])
    build(apples(tmp_path / "data"), tmp_path / "out")
    counters = {found.key.metric.name: found.result for found in results[0].metrics().query()["counters"]}
    assert (counters["slots/seen"], counters["records/read"]) == (30, 30)


def test_progress_moves_forward_to_its_end(tmp_path):
    shares = []
    build(
        apples(tmp_path / "data"),
        tmp_path / "out",
        progress=lambda done, total, step: shares.append(done / (total or 1)),
    )
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_rejected_records_are_saved_until_the_next_build(tmp_path):
    good = [scene(f"{n}.jpg", colour) for n, colour in enumerate(COLOURS)]
    manifest = build(write_scenes(tmp_path / "data", [*good, {"objects": []}]), tmp_path / "out")
    (saved,) = (tmp_path / "out/rejected").iterdir()
    record = json.loads(saved.read_text())
    assert (record["file"], record["record"]) == ("own/scenes.jsonl", '{"objects": []}')
    assert record["place"] and "image" in record["reason"]
    assert [manifest.inputs["own/scenes.jsonl"][count] for count in ("read", "used", "rejected")] == [4, 3, 1]
    build(write_scenes(tmp_path / "data", good), tmp_path / "out")
    assert not (tmp_path / "out/rejected").exists()


@pytest.mark.parametrize(
    ("scenes", "message"),
    [
        ([scene("1.jpg", "red"), {}, {}], "2 of the 3 records"),
        ([scene("1.jpg", "red")], "no rows.*alone 1.*--sampling random"),
        ([{"image": "1.jpg", "objects": []}], "no rows"),
    ],
)
def test_a_failed_build_keeps_the_last_corpus(tmp_path, scenes, message):
    build(apples(tmp_path / "data"), tmp_path / "out")
    before = contents(tmp_path / "out")
    for out in ("out", "new/out"):
        with pytest.raises(VlfoilError, match=message):
            build(write_scenes(tmp_path / "data", scenes), tmp_path / out)
    assert contents(tmp_path / "out") == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_workers_error_arrives_as_itself(tmp_path, workers):
    with pytest.raises(InputError) as caught:
        build(apples(tmp_path / "data", words=["red", "faulty"]), tmp_path / "out", workers=workers)
    assert str(caught.value) == "own/scenes.jsonl, line 1: it is [faulty]. Mend it."


def test_a_workers_death_is_explained(tmp_path):
    with pytest.raises(VlfoilError, match=r"status 9.*fewer --workers"):
        build(apples(tmp_path / "data", words=["red", "fatal"]), tmp_path / "out", workers=2)


def test_a_repeated_id_stops_the_build(tmp_path, monkeypatch):
    by_shard = tasks._by_shard
    monkeypatch.setattr(tasks, "_by_shard", lambda *given: [*by_shard(*given)] * 2)
    with pytest.raises(AssertionError, match="two rows have the id"):
        build(apples(tmp_path / "data"), tmp_path / "out")


def test_one_name_for_a_photo_removes_it_from_every_source(tmp_path):
    data = apples(tmp_path / "data")
    write_scenes(data, [scene("a/first.jpg", "red", coco_id=9), scene("a/kept.jpg", "red")], "a")
    write_scenes(data, [scene("b/other.jpg", "red", coco_id=9), scene("b/x.jpg", "red", coco_id=77)], "b")
    (data / "vg").mkdir()
    index = [{"image_id": 5, "coco_id": 77, "width": 9, "height": 9, "url": "https://x/VG_100K/5.jpg"}]
    (data / "vg/image_data.json").write_text(json.dumps(index))
    things = [{"object_id": 1, "names": ["car"], "attributes": ["red"], "x": 0, "y": 0, "w": 5, "h": 5}]
    (data / "vg/attributes.json").write_text(json.dumps([{"image_id": 5, "attributes": things}]))
    (tmp_path / "list.txt").write_bytes(b"\xef\xbb\xbffirst.jpg\r\nvg/5\r\nunknown.jpg\r\n")
    said = []
    manifest = build(data, tmp_path / "out", exclude_images=tmp_path / "list.txt", notify=said.append)
    images = vlfoil.open_corpus(tmp_path / "out").rows["image"].to_pylist()
    assert [image for image in images if not image.startswith("own/")] == ["a/kept.jpg"]
    assert manifest.excluded_images == {"entries": 3, "matched": 2, "photos": 2}
    assert manifest.drops["excluded_image"] > 0
    assert "2 of 3 entries" in said[0]

    before = contents(tmp_path / "out")
    (tmp_path / "list.txt").write_text("unknown.jpg\n")
    with pytest.raises(InputError, match="none of its 1 entries"):
        build(data, tmp_path / "out", exclude_images=tmp_path / "list.txt")
    assert contents(tmp_path / "out") == before


def test_a_corpus_inside_the_data_folder_is_no_input(tmp_path):
    first = build(apples(tmp_path), tmp_path / "corpus")
    assert build(tmp_path, tmp_path / "corpus") == first
    with pytest.raises(VlfoilError, match="DATA itself"):
        build(tmp_path, tmp_path)


@pytest.mark.parametrize("option", [{"dry_run": True}, {"beam_flags": ["--dry_run=True"]}])
def test_a_dry_run_writes_nothing(tmp_path, option):
    manifest = build(apples(tmp_path / "data"), tmp_path / "out", **option)
    assert list(manifest.inputs) == ["own/scenes.jsonl"]
    assert not (tmp_path / "out").exists()


def test_rules_add_to_their_drop_and_reasons_are_stored(tmp_path):
    manifest = build(apples(tmp_path / "data", words=["red", "green", "vague"]), tmp_path / "out")
    assert manifest.rules == {"opinion": RuleCount("ungroundable", slots=10, pairs=20)}
    assert manifest.drops["ungroundable"] == 30
    (reasons,) = manifest.why
    assert pq.read_table(tmp_path / "out" / reasons.path)["word"].to_pylist() == ["green", "red", "vague"]
    with pytest.raises(VlfoilError, match=r"no rows.*most often as opinion 90\. Say less\.$"):
        build(apples(tmp_path / "data", words=["vague"]), tmp_path / "out")
    assert "no_rows_hint" not in manifest.search


def test_an_incomplete_source_must_be_one_of_the_build(tmp_path):
    data = write_scenes(apples(tmp_path / "data"), [scene("b/1.jpg", "red")], "b")
    assert build(data, tmp_path / "out", incomplete=["own,b", "own"]).options["incomplete"] == ["b", "own"]
    with pytest.raises(OptionError, match=r"--incomplete owm.*Did you mean own"):
        build(data, tmp_path / "out", incomplete="owm")


def test_pictures_move_the_bar_one_by_one_from_a_worker(tmp_path, tiny_encoder):
    data, steps = paint_apples(apples(tmp_path / "data"), 20), []
    options = {"images": {"own": data / "own"}, "picture_encoder": tiny_encoder, "workers": 2}
    manifest = build(data, tmp_path / "out", progress=lambda *step: steps.append(step), **options)
    assert manifest.pictures == {"missing": 10, "readable": 20}
    assert {f"look ({count})" for count in range(1, 31)} <= {name for _, _, name in steps}
    assert [done for done, _, _ in steps] == sorted(done for done, _, _ in steps)
    assert str(tmp_path.parent) not in (tmp_path / "out/manifest.json").read_text()


@pytest.mark.parametrize(("asked", "remark"), [({"device": "cuda"}, "needs faiss-gpu"), ({}, None)])
def test_a_gpu_that_was_asked_for_and_not_used_is_named(tmp_path, monkeypatch, asked, remark):
    said, complete = [], launch.completed
    search = {"embedder_device": "cuda", "faiss": "cpu"}
    monkeypatch.setattr(launch, "completed", lambda *given: replace(complete(*given), search=search))
    build(apples(tmp_path / "data"), tmp_path / "out", notify=said.append, **asked)
    assert [remark in line and "word search ran on the CPU" in line for line in said] == [True] * bool(remark)
