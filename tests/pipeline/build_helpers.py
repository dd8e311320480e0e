import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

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


def paint_apples(folder, count):
    """The first pictures of `apples`."""
    (folder / "own").mkdir(parents=True, exist_ok=True)
    for number in range(count):
        Image.new("RGB", (100, 100), COLOURS[number % len(COLOURS)]).save(folder / f"own/{number}.jpg")
    return folder


def save_tiny_encoder(folder, seed=0):
    import torch
    from transformers import Dinov2Config, Dinov2Model

    torch.manual_seed(seed)
    config = Dinov2Config(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, patch_size=2, image_size=24
    )
    Dinov2Model(config).save_pretrained(folder)
    processor = {"image_processor_type": "BitImageProcessor", "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder
