import re
import subprocess
import sys
from pathlib import Path

import pytest

import vlfoil
from vlfoil.models.interface import ModelOptions
from vlfoil.models.loading import check_model
from vlfoil.schemas.errors import VlfoilError


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("albef", {}, "--checkpoint FILE.*ALBEF.pth"),
        ("ALBEF", {"checkpoint": "absent.pth"}, "absent.pth: no such file"),
        ("albfe", {"checkpoint": "a.pth"}, "Did you mean albef"),
        ("blip", {"checkpoint": "a.pth"}, "Salesforce/blip-itm"),
        ("google/siglip", {"checkpoint": "a.pth"}, "--checkpoint goes with a family"),
        ("a.pth", {}, "--model FAMILY --checkpoint a.pth"),
        (".", {}, "no config.json"),
        ("./absent", {}, "is no folder"),
        ("own.py", {}, "own.py:Name"),
        ("uniter", {"checkpoint": "a.pth"}, "--features"),
        ("uniter", {"checkpoint": "a.pth", "features": ".", "resize": "pad"}, "--resize"),
        ("vilt", {"checkpoint": "a.pth", "features": "."}, "--features does not apply"),
        ("vilt", {"checkpoint": "a.pth", "heads": 0}, "--heads"),
        ("own.py:Own", {"activation": "gelu"}, "--activation does not apply"),
        ("open_clip:RN50", {"checkpoint": "a.pth", "activation": "relu"}, "gelu or quickgelu"),
        ("some/chat", {"prompt": "Is it true?"}, "{caption}"),
    ],
)
def test_a_wrong_choice_says_what_to_give(tmp_path, monkeypatch, model, options, message):
    monkeypatch.chdir(tmp_path)
    Path("a.pth").touch()
    with pytest.raises(VlfoilError, match=message):
        check_model(model, ModelOptions(**options))


def test_the_command_lists_every_family_without_torch():
    program = (
        "import sys; from vlfoil.cli.main import main; main(['models']); assert 'torch' not in sys.modules"
    )
    listing = subprocess.run(
        [sys.executable, "-c", program], check=True, capture_output=True, text=True
    ).stdout
    assert {"clip", "lxmert", "uniter", "oscar", "vilt", "albef", "tcl"} < set(listing.splitlines())
    assert all(address in listing for family in vlfoil.models() for address in family.weights)


def test_the_docs_table_has_a_row_for_each_family():
    page = (Path(__file__).parents[2] / "docs/models.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|.*\| (?:yes|no)\b[^|]*\|$", page, re.M)
    assert rows == [family.name for family in vlfoil.models() if family.name != "plugin"]
