import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TOY_PROGRAM = [sys.executable, str(HERE / "toy_graph.py")]
COLOURS = ("red", "green", "blue")


def scene(image, word, name="apple", **more):
    thing = {"name": name, "box": [10, 10, 50, 50], "attributes": [word]}
    return {"image": image, "width": 100, "height": 100, "objects": [thing], **more}


def write_scenes(data, scenes, source="own"):
    """A string among the scenes is written as it is."""
    (data / source).mkdir(parents=True, exist_ok=True)
    lines = (line if isinstance(line, str) else json.dumps(line) for line in scenes)
    (data / source / "scenes.jsonl").write_text("\n".join(lines) + "\n")
    return data


def apples(data, count=30, words=COLOURS):
    return write_scenes(data, [scene(f"own/{n}.jpg", words[n % len(words)]) for n in range(count)])


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def isolated(flags, script, *command):
    """A command that runs after a shell script, in namespaces of its own."""
    prefix = ["unshare", "--map-root-user", *flags, "sh", "-c", f'{script} && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("this machine offers no namespaces")
    return [*prefix, *map(str, command)]


def without_network(*command):
    return isolated(["--net"], "ip link set lo up", *command)
