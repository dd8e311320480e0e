"""Run a build against a job service and an S3 server, and copy the bucket's corpus to a folder.

Usage: local_cluster.py FOLDER COMMAND... Beam's workers listen on every interface, so run it in a network
namespace of its own. The job's worker is a process apart, which meets the launcher only in the bucket.
"""

import subprocess
import sys
from pathlib import Path

import boto3
from apache_beam.runners.portability.local_job_service import LocalJobServicer
from moto.server import ThreadedMotoServer

folder, *command = sys.argv[1:]
job_port = LocalJobServicer().start_grpc_server(0)
store = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
store.start()
endpoint = "http://{}:{}".format(*store.get_host_and_port())
keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test", "region_name": "us-east-1"}
bucket = boto3.resource("s3", endpoint_url=endpoint, **keys).create_bucket(Bucket="bucket")
flags = {
    "out": "s3://bucket/corpus",
    "runner": "PortableRunner",
    "job_endpoint": f"localhost:{job_port}",
    "environment_type": "beam:env:harness_subprocess_python:v1",
    "environment_config": f"{sys.executable} -m apache_beam.runners.worker.sdk_worker_main",
    "experiments": "disable_logging_submission_environment",
    "sdk_location": "container",
    "s3_endpoint_url": endpoint,
    "s3_region_name": "us-east-1",
    "s3_access_key_id": "test",
    "s3_secret_access_key": "test",
}
status = subprocess.call([*command, *(f"--{flag}={value}" for flag, value in flags.items())])
for item in bucket.objects.all():
    path = Path(folder, item.key.removeprefix("corpus/"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(item.get()["Body"].read())
sys.exit(status)
