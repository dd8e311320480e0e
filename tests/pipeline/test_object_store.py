"""Builds from and to an S3 server on loopback."""

import io
import os

import boto3
import pytest
from apache_beam.io.filesystems import FileSystems
from moto.server import ThreadedMotoServer

import vlfoil
from vlfoil.pipeline.addresses import folder_at
from vlfoil.pipeline.cloud import lease
from vlfoil.pipeline.runners import use_storage_options
from vlfoil.schemas.errors import InputError
from vlfoil.storage.folders import BusyError

from .build_helpers import apples, contents, paint_apples

pytestmark = pytest.mark.usefixtures("toy")


class Bucket:
    def __init__(self, endpoint):
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test", "region_name": "us-east-1"}
        self.client = boto3.client("s3", endpoint_url=endpoint, **keys)
        self.name = f"b{os.urandom(4).hex()}"
        self.client.create_bucket(Bucket=self.name)
        self.flags = [f"--s3_endpoint_url={endpoint}", "--s3_region_name=us-east-1"]
        self.flags += ["--s3_access_key_id=test", "--s3_secret_access_key=test"]
        use_storage_options(self.flags)

    def address(self, prefix):
        return f"s3://{self.name}/{prefix}"

    def put(self, prefix, files):
        for name, data in files.items():
            self.client.put_object(Bucket=self.name, Key=f"{prefix}/{name}", Body=data)

    def contents(self, prefix):
        listed = self.client.list_objects_v2(Bucket=self.name, Prefix=f"{prefix}/").get("Contents", [])
        bodies = {item["Key"]: self.client.get_object(Bucket=self.name, Key=item["Key"]) for item in listed}
        return {key.removeprefix(f"{prefix}/"): reply["Body"].read() for key, reply in bodies.items()}


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    return Bucket(endpoint)


def test_a_whole_build_replaces_a_corpus_in_a_bucket(tmp_path, bucket):
    vlfoil.build(apples(tmp_path / "old", 9), tmp_path / "old corpus", workers=1)
    vlfoil.build(apples(tmp_path / "data"), tmp_path / "out", workers=1)
    bucket.put("my [data]", contents(tmp_path / "data"))
    killed = {".vlfoil/drafts/1/scratch/job": b"x"}
    bucket.put("out", {**contents(tmp_path / "old corpus"), **killed, "notes.txt": b"mine"})
    bucket.put("out2", {"data/neighbour": b"mine"})
    vlfoil.build(bucket.address("my [data]/"), bucket.address("out"), workers=2, beam_flags=bucket.flags)
    assert bucket.contents("out") == {**contents(tmp_path / "out"), "notes.txt": b"mine"}
    assert bucket.contents("out2") == {"data/neighbour": b"mine"}


def test_a_users_object_is_never_overwritten(tmp_path, bucket):
    bucket.put("out", {"README.md": b"mine"})
    with pytest.raises(InputError, match=r"out/README\.md: vlfoil did not write this"):
        vlfoil.build(apples(tmp_path), bucket.address("out"), workers=1, beam_flags=bucket.flags)
    assert bucket.contents("out") == {"README.md": b"mine"}


def test_a_missing_bucket_is_named(tmp_path, bucket):
    with pytest.raises(OSError, match="s3://absent/out"):
        vlfoil.build(apples(tmp_path), "s3://absent/out", workers=1, beam_flags=bucket.flags)


def test_a_lease_keeps_others_out_while_its_holder_lives(bucket, monkeypatch):
    folder = folder_at(bucket.address("out"))
    with folder.lock(), pytest.raises(BusyError), folder.lock():
        pass
    bucket.put("out/.vlfoil/leases", {f"{lease._machine()}-{2**22 + 1}-dead/lease": b"held"})
    with folder.lock():
        assert len(bucket.contents("out")) == 1
    bucket.put("out/.vlfoil/leases", {"elsewhere-1-a/lease": b"held"})
    with pytest.raises(BusyError), folder.lock():
        pass
    monkeypatch.setattr(lease, "_STALE_SECONDS", 0)
    with folder.lock():
        pass
    assert bucket.contents("out") == {}


def test_pictures_are_read_from_a_bucket_and_a_missing_one_is_counted(tmp_path, bucket, tiny_encoder):
    bucket.put("photos", contents(paint_apples(tmp_path / "images", 2) / "own"))
    options = {"images": f"own={bucket.address('photos')}", "picture_encoder": tiny_encoder, "workers": 1}
    manifest = vlfoil.build(
        apples(tmp_path / "data", 3), tmp_path / "out", beam_flags=bucket.flags, **options
    )
    assert manifest.pictures == {"missing": 1, "readable": 2}


def test_a_list_that_fails_only_when_it_is_read_is_named(tmp_path, bucket, monkeypatch):
    class Lazy(io.BytesIO):
        def read(self, size=-1):
            raise LookupError("404 No such object")

    monkeypatch.setattr(FileSystems, "open", lambda *_, **__: Lazy())
    with pytest.raises(InputError, match=r"list\.txt: this list can't be read.*404"):
        vlfoil.build(
            apples(tmp_path), tmp_path / "out", exclude=bucket.address("list.txt"), beam_flags=bucket.flags
        )
