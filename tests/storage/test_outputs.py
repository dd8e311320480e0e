import errno
import io
import os

import pytest
from PIL import Image, PngImagePlugin

from vlfoil.schemas.errors import InputError
from vlfoil.storage import interrupts
from vlfoil.storage.export_folder import Record, read_whole_export, replace_export
from vlfoil.storage.folders import LocalFolder, write_file
from vlfoil.storage.outputs import CSV_MARK, MARK, check_outputs, write_outputs

from .test_corpus import contents


def report(folder, figure, command="report"):
    return {
        folder / "r.html": f"<!doctype html>\n<!-- {MARK} -->\n<title>vlfoil {command}</title>{figure}",
        folder / "r.tex": f"% {MARK}. It needs booktabs.\n{figure}\n",
        folder / "r.md": f"<!-- {MARK} -->\n{figure}\n",
        folder / "r-tables/cells.csv": f"cell,{CSV_MARK}\r\n{figure},a,b\r\n",
    }


def as_the_last_release(files):
    for path, text in files.items():
        write_file(path, text.encode())


def test_untouched_files_are_replaced_and_a_table_that_is_gone_leaves(tmp_path):
    write_outputs("report", report(tmp_path, "old"))
    new = report(tmp_path, "new")
    table = new.popitem()[0]
    assert write_outputs("report", new, [table]) == []
    assert {str(name): b"new" in data for name, data in contents(tmp_path).items()} == {
        "r.html": True,
        "r.tex": True,
        "r.md": True,
    }


@pytest.mark.parametrize("name", ["r.html", "r.tex", "r.md", "r-tables/cells.csv"])
@pytest.mark.parametrize("edit", [lambda data: data + b"mine", lambda data: data.replace(b"old", b"odd")])
def test_an_edited_file_stops_the_write(tmp_path, name, edit):
    write_outputs("report", report(tmp_path, "old"))
    (tmp_path / name).write_bytes(edit((tmp_path / name).read_bytes()))
    before = contents(tmp_path)
    for attempt in (check_outputs, write_outputs):
        with pytest.raises(InputError, match=f"{name}: .* edited"):
            attempt("report", report(tmp_path, "new"))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("write", [lambda files: write_outputs("report", files), as_the_last_release])
def test_one_command_leaves_anothers_page(tmp_path, write):
    write(report(tmp_path, "old"))
    with pytest.raises(InputError, match="`vlfoil report` wrote this"):
        write_outputs("review", {tmp_path / "r.html": f"<!-- {MARK} -->"})


def test_files_without_a_seal_are_kept_aside_once(tmp_path):
    as_the_last_release(report(tmp_path, "perhaps edited"))
    before = contents(tmp_path)
    (remark,) = write_outputs("report", report(tmp_path, "new"))
    assert "r-kept-1" in remark
    assert contents(tmp_path / "r-kept-1") == before
    assert write_outputs("report", report(tmp_path, "newer")) == []


def test_a_heatmap_stays_a_png_and_shows_edits(tmp_path):
    def png(colour, software=MARK):
        notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
        notes.add_text("Software", software)
        Image.new("RGB", (4, 4), colour).save(file, "png", pnginfo=notes)
        return file.getvalue()

    path = tmp_path / "heat.png"
    assert [write_outputs("explain", {path: png(colour)}) for colour in ("red", "blue")] == [[], []]
    with Image.open(path) as image:
        assert image.getpixel((0, 0)) == (0, 0, 255)
        path.write_bytes(png("green", image.info["Software"]))
    with pytest.raises(InputError, match="edited"):
        write_outputs("explain", {path: png("red")})


def export(folder, figure):
    replace_export(folder, [(name, figure.encode()) for name in ("a.json", f"{figure}/b.json")], Record())


WRITERS = [export, lambda folder, figure: write_outputs("report", report(folder, figure))]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("call", ["fsync", "rename"])
def test_a_full_disk_at_any_step_leaves_the_old_files_and_no_others(tmp_path, monkeypatch, write, call):
    write(tmp_path, "old")
    before, real = contents(tmp_path), getattr(os, call)
    for failing in range(3 if call == "fsync" else 6):
        steps = iter(range(99))

        def fill(*given, failing=failing, steps=steps):
            if next(steps) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*given)

        monkeypatch.setattr(os, call, fill)
        with pytest.raises(OSError, match="No space"):
            write(tmp_path, "new")
        assert contents(tmp_path) == before
        assert not [path for path in tmp_path.glob(".*") if path.is_dir()]


@pytest.mark.parametrize("write", WRITERS)
def test_an_interrupt_that_was_swallowed_still_keeps_the_old_files(tmp_path, monkeypatch, write):
    write(tmp_path, "old")
    before = contents(tmp_path)
    monkeypatch.setattr(interrupts.ASKED_TO_STOP, "is_set", lambda: True)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, "new")
    assert contents(tmp_path) == before


def test_an_export_killed_at_any_move_is_whole_refused_or_empty(tmp_path, monkeypatch):
    export(tmp_path, "old")
    seen, move = set(), LocalFolder.move

    def look_and_move(*given):
        try:
            read_whole_export(tmp_path)
            seen.add(tuple(path.read_text() for path in tmp_path.glob("[aon]*") if path.is_file()))
        except InputError:
            seen.add("refused")
        move(*given)

    monkeypatch.setattr(LocalFolder, "move", look_and_move)
    export(tmp_path, "new")
    assert seen == {("old",), "refused", ()}
    assert sorted(path.name for path in tmp_path.iterdir()) == [".vlfoil-export", "a.json", "new"]
