import pytest

import vlfoil
from vlfoil.pipeline import build as build_module
from vlfoil.pipeline.failures import seal, unseal
from vlfoil.schemas.errors import InputError, OptionError, SetupError, VlfoilError

from .build_helpers import apples


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"treshold": 0.4}, "Did you mean threshold"),
        ({"sampling": "mirror"}, "Did you mean mirrored"),
        ({"edits": "replace,swaps"}, "Did you mean swap"),
        ({"edits": ""}, "--edits"),
        ({"sources": ","}, "--sources is empty"),
        ({"threshold": float("nan")}, "--threshold"),
        ({"threshold": 50}, "--threshold"),
        ({"train_share": 1.5}, "--train-share"),
        ({"seed": 1.5}, "--seed"),
        ({"workers": 0}, "--workers"),
        ({"max_per_cell": 0}, "--max-per-cell"),
        ({"max_per_cell": 1}, "twins"),
        ({"negatives": 2}, "--sampling random"),
        ({"runner": "DataflowRuner"}, "Did you mean DataflowRunner"),
        ({"num_workers": 4}, "Did you mean --workers"),
        ({"direct_running_mode": "multi_processing"}, "ports"),
        ({"job_endpoint": "localhost:1"}, "no effect"),
        ({"streaming": True}, "batch"),
        ({"beam_flags": ["--max_num_workers=many"]}, "invalid int"),
        ({"beam_flags": ["--no_auth", "stray"]}, "stray"),
        ({"device": "gpu"}, "cpu, cuda"),
        ({"images": "no/such/folder"}, "is not a folder"),
        ({"check_labels": "google/siglip-base-patch16-224"}, "needs --images"),
        ({"picture_encoder": "facebook/dinov2-base"}, "needs --images"),
        ({"images": ".", "check_labels": "siglp"}, "--check-labels siglp.*Did you mean siglip"),
        ({"images": ".", "check_labels": "openai:any"}, "behind a server"),
        ({"min_scene_match": 2}, "--min-scene-match"),
        ({"gpu": "nvidia-l4"}, "Dataflow"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_read(tmp_path, options, message):
    with pytest.raises(OptionError, match=message):
        vlfoil.build(tmp_path / "no data", tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_without_faiss_the_message_names_both_extras(tmp_path, monkeypatch):
    monkeypatch.setattr(build_module, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"vlfoil\[cpu\].*vlfoil\[gpu\]"):
        vlfoil.build(tmp_path, tmp_path / "out")


def test_missing_inputs_are_named(tmp_path):
    with pytest.raises(InputError, match="absent: there is no such folder"):
        vlfoil.build(tmp_path / "absent", tmp_path / "out")
    with pytest.raises(SetupError, match="no file system for nowhere://"):
        vlfoil.build("nowhere://data", tmp_path / "out")
    (tmp_path / "wide.txt").write_text("red", encoding="utf-16")
    for name in ("absent.txt", "wide.txt"):
        with pytest.raises(InputError, match=f"{name}: this list can't be read.*UTF-8"):
            vlfoil.build(apples(tmp_path / "data"), tmp_path / "out", exclude=tmp_path / name)


@pytest.mark.parametrize(
    "error",
    [
        InputError("é.json", "line 1", "bad\n[x]", "Mend"),
        SetupError("no model"),
        VlfoilError("x"),
        OSError(28, "Full", "/a"),
    ],
)
def test_an_error_survives_a_runners_message(error):
    found = unseal(RuntimeError(f"Job failed: Traceback...\n{seal(error)} [while running 'read']"))
    assert (type(found), str(found)) == (type(error), str(error))


def test_a_cluster_is_refused_pictures_on_this_disk(tmp_path):
    with pytest.raises(OptionError, match="Give --images in a bucket"):
        vlfoil.build(tmp_path, "s3://bucket/out", images=tmp_path, runner="PortableRunner")
