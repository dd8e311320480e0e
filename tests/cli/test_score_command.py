import re

from vlfoil.cli.console import print_table, progress_bar, say
from vlfoil.cli.main import main

from ..scoring.score_helpers import write_colours

CONSTANT_MODEL = (
    "class Model:\n    def score(self, images, captions):\n        return [0.0] * len(captions)\n"
)


def test_shards_then_the_closing_table(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write_colours(tmp_path))
    (tmp_path / "constant.py").write_text(CONSTANT_MODEL)
    command = ["score", "corpus", "--model", "constant.py:Model", "--images", "images", "--out", "run"]
    assert main([*command, "--shard", "1/2"]) == 0
    assert "without --shard" in capsys.readouterr().out
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert re.search(r"attribute/color +0\.0% +0\.0% to \d+\.\d% +6", printed)
    assert "Scored 96 rows; 96 tied, and a tie counts as wrong" in printed


def test_text_is_never_markup(capsys):
    say("[red]a :dog:")
    print_table(["[b]", "Rows"], [["[/x] :cat:", 1200]], title="[i]")
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("[red]a :dog:", "[b]", "[/x] :cat:", "1,200", "[i]"))


def test_only_a_terminal_gets_a_bar(monkeypatch, capsys):
    for is_terminal in (False, True):
        monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
        monkeypatch.setenv("TERM", "xterm")
        with progress_bar("Scoring", "rows") as update:
            update(0, 80)
            update(40, 80)
        assert ("40/80" in capsys.readouterr().err) == is_terminal
