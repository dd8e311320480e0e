import io

import pytest
from apache_beam.io.filesystem import FileMetadata, MatchResult
from apache_beam.io.filesystems import FileSystems

from vlfoil.pipeline.addresses import folder_at
from vlfoil.pipeline.inputs import list_input
from vlfoil.schemas.errors import InputError

from ..transforms.sources.folders import read_listing


def test_a_listing_follows_links_but_no_loop_and_leaves_out_the_corpus(tmp_path):
    for name in ("data/pets/labels/a.txt", "data/pets/out/manifest.json", "data/.git/HEAD", "disk/a.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("12345")
    (tmp_path / "data/pets/images").symlink_to(tmp_path / "disk")
    (tmp_path / "data/pets/again").symlink_to(tmp_path / "data")
    listing = list_input(folder_at(tmp_path / "data"), folder_at(tmp_path / "data/pets/out"))
    assert sorted(listing.sizes) == ["pets/images/a.jpg", "pets/labels/a.txt"]


@pytest.mark.parametrize("store", ["gs", "s3"])
@pytest.mark.parametrize(("fails", "named"), [("listing", "data"), ("reading", "data/mine/a.jsonl")])
def test_a_stores_own_errors_name_the_input(tmp_path, monkeypatch, store, fails, named):
    def refuse(*_):
        raise LookupError("403 Forbidden")  # no OSError, like Google's

    class Lazy(io.BytesIO):
        read = refuse

    found = [MatchResult("", [FileMetadata(f"{store}://bucket/data/mine/a.jsonl", 9)])]
    monkeypatch.setattr(FileSystems, "match", refuse if fails == "listing" else lambda _: found)
    monkeypatch.setattr(FileSystems, "open", lambda *_, **__: Lazy())
    with pytest.raises(InputError, match=rf"^{store}://bucket/{named}: it can't be read \(403 Forbidden\)"):
        read_listing(list_input(folder_at(f"{store}://bucket/data"), folder_at(tmp_path)))
