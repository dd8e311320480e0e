import shutil
import subprocess
import sys

import pyarrow as pa
import pytest
from markdown_it import MarkdownIt

import vlfoil
from vlfoil.cli.main import main
from vlfoil.schemas.errors import InputError, OptionError
from vlfoil.schemas.taxonomy import CELLS
from vlfoil.scoring.report.differences import holm
from vlfoil.scoring.report.objects import cropped_share

from .analysis_helpers import HOSTILE, box_in_picture, fits, opened, rich_rows
from .report_helpers import colours, read_csv, tables_of, write_run
from .score_helpers import Answers, ColourEncoders, scored_rows, write_colours

ROWS = rich_rows()
NAMES = ["seeing", f"=blind {HOSTILE}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two runs on one corpus: a model that knows colours, and one that prefers long captions."""
    folder = write_colours(tmp_path_factory.mktemp("report"), ROWS)
    for name, model in (("seeing", ColourEncoders()), ("blind", Answers(lambda image, text: len(text)))):
        vlfoil.score(folder / "corpus", model, folder / "images", out=folder / name, paraphrases=True)
    return folder


@pytest.fixture(scope="module")
def done(folder):
    return vlfoil.report(folder / "seeing", folder / "blind", out=folder / "report.html", name=NAMES)


def test_the_csv_has_the_summarys_figures(folder, done):
    summary = vlfoil.open_run(folder / "seeing").summary
    lines = {line["Cell"]: line for line in read_csv(folder / "report.csv")}
    expected = {"overall": summary.overall, **summary.aspects, **summary.cells}
    assert lines.keys() == expected.keys()
    for name, estimate in expected.items():
        found = [float(lines[name][column]) for column in ("seeing", "seeing low", "seeing high", "Rows")]
        assert found == [estimate.accuracy, estimate.low, estimate.high, estimate.rows]


def test_swaps_paraphrases_twins_and_coco_photos_stand_apart(done):
    sizes = {name: {line[0]: line[1] for line in table.lines} for name, table in done.tables.items()}
    assert sizes["accuracy"]["overall"] == len(ROWS) - 4
    assert sizes["swaps"] == {"attribute": 2, "relation": 2}
    assert sizes["subsets"] == {"parts": 2}
    assert sizes["coco"] == {"COCO": 48, "not known to be COCO": 52}
    assert sizes["paraphrases"]["overall: both win"] == sizes["paraphrases"]["overall: the first wins"] == 48
    assert list(sizes["twins"])[:5] == ["pairing", "text", "image", "group", "swaps: pairing"]
    assert "paper-averaging" not in sizes


def test_every_file_has_both_fingerprints(folder, done):
    corpus, rows = vlfoil.open_corpus(folder / "corpus").manifest, vlfoil.open_run(folder / "blind").summary
    assert len(done.files) == 3 + len(done.tables)
    for path in [done.page, *done.files]:
        assert corpus.fingerprint in path.read_text("utf-8") and rows.fingerprint in path.read_text("utf-8")
    assert (folder / "report.md").read_text("utf-8").count(f"Corpus `{corpus.fingerprint}`") == len(
        done.tables
    )
    assert str(folder) not in done.page.read_text("utf-8")


def test_captions_and_names_stay_text_in_csv_and_markdown(folder, done):
    sheets = [read_csv(path) for path in done.files if path.suffix == ".csv"]
    fields = {field for sheet in sheets for line in sheet for pair in line.items() for field in pair}
    assert {"'=1+1 yellow café", f"'{NAMES[1]}", f"lime {HOSTILE}"} <= fields
    assert not [field for field in fields if field.startswith(("=", "+", "@"))]

    tokens = MarkdownIt("commonmark").enable("table").parse((folder / "report.md").read_text("utf-8"))
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.children]
    assert [("text", f"lime {HOSTILE}")] in cells


def test_the_latex_table_names_its_averaging_and_compiles(folder, done, tmp_path):
    table = (folder / "report.tex").read_text("utf-8")
    assert vlfoil.open_run(folder / "seeing").summary.averaging in table
    assert r"\$x\_1\$ \& \textbackslash{}" in table
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{table}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)
    assert b"Overfull" not in (tmp_path / "paper.log").read_bytes()


def test_in_a_browser_the_page_stands_alone_wide_and_narrow(done):
    with opened(done.page) as page:
        assert page.locator("script").count() == 0
        assert page.locator(".headline h2").all_inner_texts() == NAMES
        assert f"lime {HOSTILE}" in page.locator(".caption").all_inner_texts()
        assert page.locator("figure svg").count() == 2
        assert all(cell in page.locator("figure").last.text_content() for cell in CELLS)
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 24
        assert box_in_picture(page) == pytest.approx([0.05, 0.25, 0.15, 0.5], abs=0.01)
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert all(fits(page, width) for width in (1400, 700, 340))


def test_runs_on_different_rows_are_compared_only_on_those_they_share(tmp_path, capsys):
    first = write_run(tmp_path / "a/run", scored_rows(*colours([True, True, False, False])))
    second = write_run(tmp_path / "b/run", scored_rows(*colours([True, False, False, True, True])).slice(1))
    command = ["report", str(first), str(second), "--out", str(tmp_path / "report.html")]
    assert main(command) == 2
    assert "--common" in capsys.readouterr().err
    assert not list(tmp_path.glob("report*"))

    assert not main([*command, "--common"])
    assert "Only the 3 rows that all runs share" in capsys.readouterr().err
    overall = read_csv(tmp_path / "report.csv")[0]
    assert overall["Rows"] == "3"
    assert [float(overall[f"model ({name}/run)"]) for name in "ab"] == pytest.approx([1 / 3, 1 / 3])
    apart = write_run(tmp_path / "c", scored_rows({"id": "other", "kind": "color"}))
    with pytest.raises(OptionError, match="share no rows"):
        tables_of(first, apart, common=True)


def test_only_a_large_difference_is_called_real(tmp_path):
    wrong = {"good": 0, "nearly": 2, "poor": 30}
    runs = [
        write_run(tmp_path / name, scored_rows(*colours(n >= count for n in range(60))), name=name)
        for name, count in wrong.items()
    ]
    lines = tables_of(*runs)["comparison"].lines
    assert [(*line[:2], *line[4:]) for line in lines] == [
        ("good", "nearly", "can't tell", "none", "none"),
        ("good", "poor", "yes", "attribute, attribute/color", "none"),
        ("nearly", "poor", "yes", "attribute, attribute/color", "none"),
    ]
    assert lines[1][2].difference == 0.5


def test_holms_correction_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm([0.7, 0.6]) == [1, 1]


@pytest.mark.parametrize(("crop", "share"), [(1.0, 2 / 4), (0.5, 3 / 4)])
def test_a_box_is_cropped_away_when_most_of_it_is_outside(crop, share):
    boxes = [[0, 0, 50, 50], [60, 90, 60, 20], [90, 0, 60, 20], [190, 90, 20, 20]]
    rows = pa.table({"box": boxes, "image_width": [400] * 4, "image_height": [200] * 4})
    assert cropped_share(rows, crop) == share


@pytest.mark.parametrize(("model", "cropped"), [({"crop": 1.0}, 0.5), ({}, 0), ({"family": "plugin"}, None)])
def test_the_drops_stand_beside_the_share_cropped_away(tmp_path, model, cropped):
    thing = {"aspect": "object", "image_width": 400, "image_height": 200}
    rows = scored_rows(
        thing | {"size": "large", "location": "center", "right": True, "box": [100, 0, 200, 200]},
        thing | {"size": "small", "location": "margin", "right": False, "box": [0, 0, 9, 9]},
        thing | {"size": "large", "location": "margin", "right": True, "box": [100, 0, 9, 9]},
    )
    ((_, _, _, share, *_, by_size, by_location),) = tables_of(write_run(tmp_path / "run", rows, **model))[
        "drops"
    ].lines
    assert (by_size.difference, by_location.difference, share) == (1, 0.5, cropped)


def test_a_confused_pair_needs_several_photos_and_includes_its_converse(tmp_path):
    spatial = {"aspect": "relation", "kind": "spatial"}
    rows = scored_rows(
        *colours([False] * 9, positive="a dog", negative="a cat", image_key="one photo"),
        *colours([False] * 4 + [True], positive="red cup", negative="blue cup"),
        *colours([False] * 4 + [True], positive="blue car", negative="red car"),
        *colours([True] * 9, positive="wet", negative="dry"),
        *colours([False] * 2, original="above", replacement="behind", **spatial),
        *colours([False, True], original="in front of", replacement="below", **spatial),
    )
    lines = tables_of(write_run(tmp_path / "run", rows))["confused-pairs"].lines
    assert [(*line[1:3], *line[5:]) for line in lines] == [
        ("blue", "red", 10, 8, 0.8, 8),
        ("above", "behind", 4, 3, 0.75, 3),
    ]


def test_a_fact_is_among_the_worst_rows_once_however_it_is_put(tmp_path):
    facts = [("cat", "above", "bed"), ("bed", "below", "cat"), ("cat", "above", "rug")]
    rows = scored_rows(
        *(
            {"kind": "spatial", "image_key": "1", "original": f[1], "positive": "{} {} a {}".format(*f)}
            for f in facts
        )
    )
    lines = tables_of(write_run(tmp_path / "run", rows))["worst-rows"].lines
    assert [line[1] for line in lines] == ["cat above a bed", "cat above a rug"]


def test_the_worst_rows_come_first(tmp_path):
    rows = scored_rows(*({"kind": "color", "positive_score": score} for score in (-1, 3, -7, 0)))
    lines = tables_of(write_run(tmp_path / "run", rows), worst=3)["worst-rows"].lines
    assert [line[-1] for line in lines] == ["r2", "r0", "r3"]


def test_imported_rows_also_get_the_papers_averaging(tmp_path):
    rows = scored_rows(*colours([True] * 3, subset="a"), *colours([False], source="vaw", subset="b"))
    tables = tables_of(write_run(tmp_path / "run", rows, origin="vl-checklist"))
    assert [tables[name].lines[0][2].accuracy for name in ("accuracy", "paper-averaging")] == [0.75, 0.5]


@pytest.mark.parametrize("columns", [{"subset": "add_att", "edit": "add"}, {"kind": "color", "edit": "swap"}])
def test_rows_in_no_cell_make_a_report_that_explains_ties(tmp_path, columns):
    run = write_run(tmp_path / "run", scored_rows(columns | {"positive_score": 0.0}))
    done = vlfoil.report(run, out=tmp_path / "report.html")
    assert [line[0] for line in done.tables["accuracy"].lines] == ["overall", "attribute"]
    assert any("A tie counts as wrong" in warning for warning in done.warnings)


def test_a_second_report_replaces_the_first_and_none_of_the_users_files(folder, tmp_path):
    out, tables = tmp_path / "report.html", tmp_path / "report-tables"
    vlfoil.report(folder / "seeing", folder / "blind", out=out)
    shutil.copy(tables / "comparison.csv", tables / "kept.csv")
    vlfoil.report(folder / "seeing", out=out)
    assert (tables / "kept.csv").exists() and not (tables / "comparison.csv").exists()

    page = out.read_bytes()
    for path in (tables / "sources.csv", tmp_path / "report.tex"):
        own = path.read_bytes()
        mine = own + b"My remark\n"
        path.write_bytes(mine)
        with pytest.raises(InputError, match=f"{path.name}: vlfoil did not write this"):
            vlfoil.report(folder / "blind", out=out)
        assert (path.read_bytes(), out.read_bytes()) == (mine, page)
        path.write_bytes(own)
    with pytest.raises(InputError, match="`vlfoil report` wrote this"):
        vlfoil.review(folder / "corpus", out=out)


def test_pictures_that_have_moved_can_be_named_again(tmp_path):
    write_colours(tmp_path, ROWS)
    vlfoil.score(tmp_path / "corpus", ColourEncoders(), tmp_path / "images", out=tmp_path / "run")
    shutil.rmtree(tmp_path / "corpus")
    moved = (tmp_path / "images").rename(tmp_path / "moved")
    lost = vlfoil.report(tmp_path / "run", out=tmp_path / "lost.html")
    found = vlfoil.report(tmp_path / "run", out=tmp_path / "found.html", images=moved)
    assert "--images" in lost.warnings[-1]
    assert [done.page.read_text("utf-8").count("<img") for done in (lost, found)] == [0, 12]


def test_heatmaps_need_a_plugin_to_be_named_again(folder, tmp_path):
    options = {"out": tmp_path / "report.html", "heatmaps": 2}
    with pytest.raises(OptionError, match="--model"):
        vlfoil.report(folder / "seeing", **options)
    done = vlfoil.report(folder / "seeing", model=ColourEncoders(), **options)
    assert done.page.read_text("utf-8").count('<img class="heatmap"') == 2


def test_a_report_loads_no_model_or_build_library(folder, tmp_path):
    code = "import sys, vlfoil; vlfoil.report(sys.argv[1], out=sys.argv[2]); print(*sys.modules)"
    command = [sys.executable, "-c", code, folder / "seeing", tmp_path / "report.html"]
    loaded = set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())
    assert "matplotlib" in loaded
    assert not loaded & {"apache_beam", "spacy", "faiss", "torch"}
