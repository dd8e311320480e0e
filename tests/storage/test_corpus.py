import itertools
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vlfoil.schemas.errors import InputError, VlfoilError
from vlfoil.schemas.manifest import Manifest
from vlfoil.schemas.rows import ROWS, fingerprint
from vlfoil.storage import corpus
from vlfoil.storage.corpus import open_corpus, write_corpus
from vlfoil.storage.folders import BusyError, LocalFolder


def rows(name, count=4, **columns):
    fixed = {"source": "vg", "image": "a.jpg", "image_key": "a", "aspect": "attribute", "kind": "color"}
    fixed |= {"positive": "red apple", "negative": "green apple", "edit": "replace", **columns}
    made = [{"id": f"{name}{n}", "split": ("test", "train")[n % 2], **fixed} for n in range(count)]
    return pa.Table.from_pylist(made, ROWS)


def ids(table):
    return sorted(table["id"].to_pylist())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    write_corpus(tmp_path / "out", rows("old"), Manifest(sources=["vg"]))
    return tmp_path / "out"


def test_pandas_duckdb_and_datasets_open_a_corpus(out, tmp_path, monkeypatch):
    import datasets
    import duckdb
    import pandas as pd

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    assert sorted(pd.read_parquet(out / "data")["id"]) == ids(rows("old"))
    assert duckdb.sql(f"select count(*) from '{out}/data/*.parquet'").fetchall() == [(4,)]
    splits = datasets.load_dataset(str(out), cache_dir=str(tmp_path / "cache"))
    assert {name: list(split["id"]) for name, split in splits.items()} == {
        "test": ["old0", "old2"],
        "train": ["old1", "old3"],
    }


def test_swaps_are_counted_apart_and_objects_twice(tmp_path):
    objects = rows("o", 3, aspect="object", kind=None, size="small", location="mid", source="hake")
    manifest = write_corpus(
        tmp_path, pa.concat_tables([rows("r"), rows("s", 2, edit="swap"), objects]), Manifest()
    )
    assert manifest.cells == {
        "object/size/small": {"hake": 3},
        "object/location/mid": {"hake": 3},
        "attribute/color": {"vg": 4},
    }
    assert manifest.swaps == {"attribute/color": {"vg": 2}}
    assert (manifest.rows, manifest.splits) == (9, {"test": 5, "train": 4})


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (Path.unlink, "is missing"),
        (lambda shard: shard.write_bytes(shard.read_bytes()[:-9]), "is damaged"),
        (lambda shard: shard.write_bytes(shard.read_bytes().replace(b"old0", b"new0")), "is damaged"),
    ],
)
def test_a_harmed_shard_is_named_and_the_next_write_repairs_it(out, harm, message):
    shard = min((out / "data").iterdir())
    harm(shard)
    with pytest.raises(InputError, match=f"{shard.name}: this shard {message}"):
        open_corpus(out)
    write_corpus(out, rows("new"), Manifest())
    assert ids(open_corpus(out).rows) == ids(rows("new"))


def test_readers_refuse_a_stray_shard_and_a_manifest_they_cannot_read(out):
    shutil.copy(min((out / "data").iterdir()), out / "data/copy.parquet")
    with pytest.raises(InputError, match=r"copy\.parquet: the manifest does not list"):
        open_corpus(out)
    (out / "manifest.json").write_text(json.dumps({"format_version": 3, "shards": "changed"}))
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        open_corpus(out)
    (out / "manifest.json").write_text("{")
    with pytest.raises(InputError, match="damaged"):
        open_corpus(out)
    with pytest.raises(InputError, match="no such folder"):
        open_corpus(out / "absent")


@pytest.mark.parametrize(
    "name", ["README.md", "manifest.json", "data/x.parquet", "data/sub/x.txt", "rejected"]
)
def test_a_users_file_in_the_way_stops_the_write(out, name):
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_text("{}")
    before = contents(out)
    with pytest.raises(InputError, match="vlfoil did not write this"):
        write_corpus(out, rows("new"), Manifest())
    assert contents(out) == before


def test_an_edited_card_is_the_users(out):
    card = out / "README.md"
    card.write_text(card.read_text().replace("# vlfoil corpus", "# My corpus"))
    with pytest.raises(InputError, match="edited"):
        write_corpus(out, rows("new"), Manifest())


def test_a_users_other_files_stay(out):
    theirs = [out / name for name in ("notes.txt", "data/.DS_Store", "rejected/mine.jsonl", "images/1.jpg")]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    write_corpus(out, rows("new"), Manifest(), images=[pa.table({"image": ["a.jpg"]})])
    write_corpus(out, rows("newer"), Manifest())
    assert [path.read_text() for path in theirs] == ["mine"] * 4
    assert list((out / "images").iterdir()) == [out / "images/1.jpg"]
    assert ids(pq.read_table(out / "data")) == ids(rows("newer"))


def test_a_second_writer_and_an_empty_table_are_refused(out):
    with LocalFolder(out).lock(), pytest.raises(BusyError):
        write_corpus(out, rows("new"), Manifest())
    with pytest.raises(VlfoilError, match="no rows"):
        write_corpus(out, rows("new", 0), Manifest())
    assert ids(open_corpus(out).rows) == ids(rows("old"))


@dataclass(frozen=True)
class WatchedFolder(LocalFolder):
    """Calls `before_change` ahead of each change. Unless `whole`, it moves like an object store."""

    before_change: object = field(default=None)
    whole: bool = True

    def write(self, *given, **options):
        self.before_change()
        super().write(*given, **options)

    def move(self, *given):
        self.before_change()
        super().move(*given)

    def moves_whole(self, name):
        return self.whole


def write_watched(monkeypatch, out, before_change, whole):
    with monkeypatch.context() as patch:
        patch.setattr(corpus, "LocalFolder", lambda root: WatchedFolder(root, before_change, whole))
        write_corpus(out, rows("new"), Manifest())


@pytest.mark.parametrize("whole", [True, False])
def test_a_kill_at_any_step_leaves_no_mixture_and_the_next_write_tidies_up(out, tmp_path, monkeypatch, whole):
    kills = []
    write_watched(
        monkeypatch, out, lambda: kills.append(shutil.copytree(out, tmp_path / str(len(kills)))), whole
    )
    assert len(kills) > 8
    for killed in kills:
        seen = sorted(id for shard in killed.glob("data/*.parquet") for id in ids(pq.read_table(shard)))
        assert len({id[:3] for id in seen}) <= 1
        assert not whole or len(seen) in (0, 4)
        if (killed / "manifest.json").exists():
            assert ids(open_corpus(killed).rows) == ids(rows("old"))
        else:
            with pytest.raises(InputError, match="was killed"):
                open_corpus(killed)
        write_corpus(killed, rows("new"), Manifest())
        assert contents(killed) == contents(out)


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_keeps_the_old_corpus(out, monkeypatch, whole, failure):
    before = contents(out)
    for failing in itertools.count():
        steps = itertools.count()

        def fail_once(failing=failing, steps=steps):
            if next(steps) == failing:
                raise failure

        try:
            write_watched(monkeypatch, out, fail_once, whole)
            break
        except type(failure):
            assert contents(out) == before
    assert failing > 8
    assert ids(open_corpus(out).rows) == ids(rows("new"))


def test_a_corpus_of_format_1_still_opens_and_is_known_as_vlfoils(tmp_path):
    """The folder was built from the packaged sample by release 0.1.0. Never build it again."""
    kept = shutil.copytree(Path(__file__).with_name("corpus_format_1"), tmp_path / "kept")
    found = open_corpus(kept)
    assert (len(found.rows), fingerprint(ids(found.rows))[:16]) == (96, "a403fe30c7f5ad7f")
    assert found.manifest.fingerprint == fingerprint(ids(found.rows))
    assert found.rows.cast(ROWS).schema == ROWS
    write_corpus(kept, rows("new"), Manifest())
    assert ids(pq.read_table(kept / "data")) == ids(rows("new"))
