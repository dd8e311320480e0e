import ast
import json
from collections import Counter

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import vlfoil
from vlfoil.cli.main import main
from vlfoil.curation.exchange import hub
from vlfoil.schemas.errors import InputError, OptionError
from vlfoil.schemas.rows import ROWS as SCHEMA
from vlfoil.schemas.taxonomy import cells_of

from ..scoring.analysis_helpers import rich_rows, row, store, table, twins
from ..scoring.score_helpers import ColourEncoders, image_name, write_colours

ROWS = pa.Table.from_pylist(
    [record | {"image_width": None, "image_height": None} for record in rich_rows().to_pylist()], SCHEMA
)
RECORD = ["VG_100K/1.jpg", {"POS": [" Red cup", "second"], "NEG": ["blue cup", "second"]}]


@pytest.fixture
def folder(tmp_path):
    return write_colours(tmp_path, ROWS)


def write_checklist(folder, name, records, root="vg", encoding="utf-8"):
    entry, data = folder / f"corpus/v1/{name}.yaml", f"data/{name.replace('/', '_')}.json"
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text(f'ANNO_PATH: "{data}"\r\nIMG_ROOT: "{root}"\r\nTYPE: "TUPLE_JSON"\r\n', encoding)
    (folder / "data").mkdir(exist_ok=True)
    (folder / data).write_text(records if isinstance(records, str) else json.dumps(records), encoding)


def imported(source, format, **options):
    vlfoil.import_corpus(source, format=format, out=source.with_name("imported"), **options)
    return vlfoil.open_corpus(source.with_name("imported"))


def by_cell(rows):
    return Counter(
        (cell, *(record[name] for name in ("source", "edit", "image", "positive", "negative")))
        for record in rows.to_pylist()
        for cell in cells_of(record["aspect"], record["kind"], record["size"], record["location"])
    )


def training_file(folder):
    lists = dict.fromkeys(("neg_caption", "neg_image"), ast.literal_eval)
    return pd.read_csv(folder / "train_neg_clip.tsv", sep="\t", index_col=0, converters=lists)


def test_import_keeps_every_row_its_cell_and_its_first_captions(tmp_path):
    source, hico = tmp_path / "in", "vcoco/val2014/COCO_val2014_000000000831.jpg"
    write_checklist(source, "Attribute/color/vaw", [RECORD, RECORD], "/home/me/genome", "utf-8-sig")
    write_checklist(source, "Object/Location/mid/swig_agent", [["dialing_8.jpg", RECORD[1]]], "swig/")
    write_checklist(source, "Object/Size/small/hake", [[hico, RECORD[1]]], "hake/")
    write_checklist(source, "Object/Size/small/vg_obj", [])
    write_checklist(source, "Relation/action/my_shop", [["a.jpg", RECORD[1]]], "shop/")
    rows = imported(source, "vl-checklist").rows
    columns = ["source", "image", "image_key", "aspect", "kind", "size", "location"]
    assert [tuple(record.values()) for record in rows.select(columns).to_pylist()] == [
        *[("vaw", "vg/VG_100K/1.jpg", "vg/1", "attribute", "color", None, None)] * 2,
        ("swig", "swig/dialing_8.jpg", "swig/dialing_8.jpg", "object", None, None, "mid"),
        ("hake", f"hake/{hico}", "coco/831", "object", None, "small", None),
        ("my_shop", "shop/a.jpg", "shop/a.jpg", "relation", "action", None, None),
    ]
    assert set(rows["positive"].to_pylist()) == {" Red cup"}
    assert (len(rows["id"].unique()), rows["mirror_id"].null_count) == (5, 5)

    (tmp_path / "image_data.json").write_text(
        '[{"image_id": 1, "coco_id": "77"}, {"id": 2, "coco_id": null}]'
    )
    known = imported(source, "vl-checklist", image_data=tmp_path / "image_data.json").rows
    assert known["image_key"][0].as_py() == "coco/77"


def test_a_record_without_a_caption_is_counted(tmp_path, capsys):
    write_checklist(tmp_path / "in", "Attribute/color/vg", [RECORD, ["2.jpg", {"POS": ["a"], "NEG": []}]])
    main(["import", str(tmp_path / "in"), "--format", "vl-checklist", "--out", str(tmp_path / "out")])
    assert "left out 1 records" in capsys.readouterr().err
    assert vlfoil.open_corpus(tmp_path / "out").manifest.drops == {"no_caption": 1}


@pytest.mark.parametrize(
    ("name", "records", "message"),
    [
        ("Attribute/color/vg", '[["a.jpg", {"POS": ["a"', r"color_vg\.json: .*truncated"),
        ("Attribute/color/vg", [RECORD, ["a.jpg", {"POS": "a", "NEG": "b"}]], r"\$\[1\]\[1\]\.POS"),
        ("Attribute/color/vg", [RECORD, ["../a.jpg", RECORD[1]]], "record 1: .*not below an images folder"),
        ("Attribute/color/vg", [], "no rows"),
        ("Attribute/smell/vg", [RECORD], "none of the 13 cells"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_written(tmp_path, name, records, message):
    write_checklist(tmp_path / "in", name, records)
    with pytest.raises(InputError, match=message):
        imported(tmp_path / "in", "vl-checklist")
    assert not (tmp_path / "imported").exists()


def test_an_import_never_makes_a_flipped_path_or_source(tmp_path):
    write_checklist(tmp_path / "in", "Attribute/color/shop", [["a.jpg", RECORD[1]]], "flipped")
    corpus = imported(tmp_path / "in", "vl-checklist")
    assert (corpus.rows["image"].to_pylist(), corpus.manifest.format_version) == (["./flipped/a.jpg"], 1)
    write_checklist(tmp_path / "in", "Attribute/color/flipped", [RECORD])
    with pytest.raises(InputError, match="no source may have it"):
        imported(tmp_path / "in", "vl-checklist")


def test_an_export_that_lacks_a_file_is_not_imported_in_part(folder):
    vlfoil.export(folder / "corpus", format="sugarcrepe", out=folder / "out")
    (folder / "out/replace_obj.json").unlink()
    with pytest.raises(InputError, match=r"replace_obj\.json: 1 of this export's files are missing"):
        imported(folder / "out", "sugarcrepe")


def test_a_missing_file_or_another_layout_is_named(tmp_path):
    write_checklist(tmp_path / "in", "Attribute/color/vg", [RECORD])
    with pytest.raises(InputError, match="SugarCrepe's JSON files"):
        imported(tmp_path / "in", "sugarcrepe")
    (tmp_path / "in/data/Attribute_color_vg.json").unlink()
    with pytest.raises(InputError, match=r"color_vg\.json: No such file"):
        imported(tmp_path / "in", "vl-checklist")


def test_vl_checklist_export_reads_as_its_evaluator_reads_it(folder):
    vlfoil.export(folder / "corpus", format="vl-checklist", out=folder / "out")
    entries = list((folder / "out/corpus/v1").rglob("*.yaml"))
    assert len(entries) == 13 + 2
    assert folder / "out/corpus/v1/Object/Location/margin/vg.yaml" in entries
    for path in entries:
        entry = yaml.safe_load(path.read_text())
        records = json.loads((folder / "out" / entry["ANNO_PATH"]).read_text("ascii"))
        assert entry["TYPE"] == "TUPLE_JSON"
        assert all((folder / "images" / entry["IMG_ROOT"] / image).is_file() for image, _ in records)
        assert [texts["POS"] for _, texts in records[::2]] == [texts["NEG"] for _, texts in records[1::2]]


def test_a_round_trip_keeps_rows_twins_and_then_ids(folder):
    vlfoil.export(folder / "corpus", format="vl-checklist", out=folder / "out")
    once = imported(folder / "out", "vl-checklist")
    assert by_cell(once.rows) == by_cell(ROWS)
    assert vlfoil.audit(folder / "imported").verdict == "chance"
    vlfoil.export(folder / "imported", format="vl-checklist", out=folder / "again")
    twice = imported(folder / "again", "vl-checklist")
    assert twice.rows.sort_by("id") == once.rows.sort_by("id")


def test_the_first_rows_of_a_file_are_a_fair_sample_whatever_the_corpus_order(tmp_path):
    records = [record for n in range(400) for record in twins(n, n + 1, f"{n // 200} {n}", "x")]
    rows, files = table(records, mirrored=True), []
    for ordered in (rows, rows.sort_by("id")):
        vlfoil.export(store(tmp_path / "corpus", ordered), format="sugarcrepe", out=tmp_path / "out")
        files.append(json.loads((tmp_path / "out/replace_att.json").read_text()))
    assert files[0] == files[1]
    halves = Counter(record["caption"][0] for record in list(files[0].values())[:200])
    assert halves["x"] == 100
    assert 35 < halves["0"] < 65


def test_sugarcrepe_round_trip(folder):
    vlfoil.export(folder / "corpus", format="sugarcrepe", out=folder / "out")
    names = ["replace_att", "replace_obj", "replace_rel", "swap_att", "swap_rel"]
    assert sorted(path.stem for path in (folder / "out").glob("*.json")) == names
    back, kept = (
        imported(folder / "out", "sugarcrepe").rows,
        ["image", "positive", "negative", "aspect", "edit"],
    )
    order = [(column, "ascending") for column in kept]
    assert back.select(kept).sort_by(order) == ROWS.select(kept).sort_by(order)
    assert back["kind"].null_count == len(back)
    assert list(vlfoil.audit(folder / "imported").subsets) == names


def test_sugarcrepes_own_files_survive_both_layouts(shared, tmp_path):
    source = shared / "data/samples/sugarcrepe"
    vlfoil.import_corpus(source, format="sugarcrepe", out=tmp_path / "corpus")
    vlfoil.export(tmp_path / "corpus", format="sugarcrepe", out=tmp_path / "out")
    for path in source.glob("*.json"):
        ours, theirs = (
            json.loads(file.read_text()).values() for file in (tmp_path / "out" / path.name, path)
        )
        assert sorted(map(str, ours)) == sorted(map(str, theirs))
    done = vlfoil.export(tmp_path / "corpus", format="vl-checklist", out=tmp_path / "other")
    assert imported(tmp_path / "other", "vl-checklist").manifest.fingerprint == done.fingerprint


def test_each_format_takes_its_own_split(tmp_path):
    awkward = 'it\'s a "red"\tcup,\r é'
    records = [*twins(1, 2, "red", "blue"), *twins(3, 4, awkward, "big", split="train")]
    records += twins(3, 5, awkward, "small", split="train")
    corpus = store(tmp_path / "corpus", table(records, mirrored=True))
    sizes = {"vl-checklist": 2, "sugarcrepe": 2, "negclip": 4, "hf": 6}
    assert {name: vlfoil.export(corpus, format=name, out=tmp_path / name).rows for name in sizes} == sizes

    lines = training_file(tmp_path / "negclip")
    assert list(lines.index) == [0, 1, 2, 3]
    found = {(line.title, line.filepath, *line.neg_caption) for line in lines.itertuples()}
    assert found == {(record["positive"], record["image"], record["negative"]) for record in records[2:]}
    for line in lines.itertuples():
        (twin,) = lines.iloc[line.neg_image].itertuples()
        assert ([twin.title], twin.neg_image) == (line.neg_caption, [line.Index])


def test_negclip_never_falls_back_on_test_rows(folder):
    with pytest.raises(OptionError, match="--train-share"):
        vlfoil.export(folder / "corpus", format="negclip", out=folder / "out")


def test_negclip_gathers_the_negatives_of_rows_without_twins(folder):
    facts = [(1, "red", "blue"), (1, "red", "green"), (1, "green", "pink"), (2, "blue", "pink")]
    corpus = store(folder / "random", table([row(*fact, split="train") for fact in facts]))
    done = vlfoil.export(corpus, format="negclip", out=folder / "out", images=folder / "images")
    lines = training_file(folder / "out")
    (red,) = lines[lines.title == "red"].itertuples()
    assert (len(lines), done.without_hard_image, sorted(red.neg_caption)) == (3, 2, ["blue", "green"])
    assert list(lines.filepath[red.neg_image]) == [str(folder / "images" / image_name(2))]


def test_an_export_replaces_only_its_own_files(folder):
    out = folder / "out"
    vlfoil.export(folder / "corpus", format="sugarcrepe", out=out)
    (out / "notes.txt").write_text("mine")
    smaller = store(folder / "smaller", ROWS.slice(0, 2))
    vlfoil.export(smaller, format="sugarcrepe", out=out)
    assert sorted(path.name for path in out.glob("[!.]*")) == ["README.md", "notes.txt", "replace_obj.json"]

    for name in ("swap_att.json", "README.md"):
        (out / name).write_text("mine")
        with pytest.raises(InputError, match=f"{name}: vlfoil did not write this"):
            vlfoil.export(folder / "corpus", format="sugarcrepe", out=out)
        assert ((out / name).read_text(), (out / "replace_obj.json").exists()) == ("mine", True)
    with pytest.raises(OptionError, match="the corpus itself"):
        vlfoil.export(smaller, format="hf", out=smaller)


def test_a_non_commercial_licence_follows_the_rows(tmp_path):
    corpus = store(tmp_path / "corpus", ROWS, sources=["vg", "vaw"])
    done = vlfoil.export(corpus, format="sugarcrepe", out=tmp_path / "out")
    imported(tmp_path / "out", "sugarcrepe")
    assert done.fingerprint in (tmp_path / "out/README.md").read_text()
    assert all(
        "Non-commercial" in (tmp_path / name / "README.md").read_text() for name in ("out", "imported")
    )


def test_the_hub_folder_loads_with_datasets_and_scores_like_the_original(folder, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub, "FILE_BYTES", 500)
    train = table(twins(0, 2, "red", "blue", split="train"), mirrored=True)
    options = {"embedder": str(folder / "my-embedder"), "sampling": "mirrored"}
    corpus, out = store(folder / "corpus", pa.concat_tables([ROWS, train]), options=options), folder / "out"
    main(["export", str(corpus), "--format", "hf", "--out", str(out), "--images", str(folder / "images")])

    assert datasets.load_dataset(str(out), cache_dir=folder / "cache").num_rows == {
        "test": len(ROWS),
        "train": 2,
    }
    (pictures,) = datasets.load_dataset(str(out), "images", cache_dir=folder / "cache").values()
    assert len(list(out.glob("images/*"))) > 1
    assert sorted((line["picture"].width, line["image"]) for line in pictures) == [
        (40 + n, image_name(n)) for n in range(12)
    ]
    assert not any(str(folder).encode() in path.read_bytes() for path in out.rglob("*.*"))

    vlfoil.score(corpus, ColourEncoders(), folder / "images", out=folder / "first")
    vlfoil.score(out, ColourEncoders(), out=folder / "second")
    assert vlfoil.open_run(folder / "first").rows == vlfoil.open_run(folder / "second").rows


def test_missing_pictures_stop_an_export_or_take_their_twins_with_them(folder):
    (folder / "images" / image_name(0)).unlink()
    (folder / "images" / image_name(4)).write_bytes(b"")
    options = {"format": "hf", "out": folder / "out", "images": folder / "images"}
    with pytest.raises(vlfoil.VlfoilError, match="2 images are missing or unreadable"):
        vlfoil.export(folder / "corpus", **options)
    assert not (folder / "out").exists()

    done = vlfoil.export(folder / "corpus", skip_missing=True, **options)
    rows = vlfoil.open_corpus(folder / "out").rows
    assert (done.skipped, len(rows)) == (32, len(ROWS) - 32)
    assert set(rows["id"].to_pylist()) == set(rows["mirror_id"].to_pylist())
    assert pq.read_table(folder / "out/images")["image"].to_pylist() == sorted(set(rows["image"].to_pylist()))
