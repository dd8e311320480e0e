"""Write the sample: `python -m vlfoil.sample.write FOLDER`."""

import argparse
import json
from pathlib import Path
from typing import Any

from . import formats
from .scenes import Scene, scenes_by_source
from .shapes import Drawing, render


def write_sample(folder: Path) -> None:
    """Fill `annotations/` and `images/` below `folder`."""
    scenes = scenes_by_source()
    files = (
        formats.visual_genome(scenes["vg"], scenes["vaw"])
        | formats.swig(scenes["swig"])
        | formats.hake(scenes["hake"])
    )
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Scene):
            render(_layered(content)).save(path, quality=80, optimize=True)
        else:
            path.write_bytes((content if isinstance(content, str) else _one_record_a_line(content)).encode())


def _layered(scene: Scene) -> Drawing:
    subject, *others = scene.things
    order = [subject, *others] if scene.predicate == "behind" else [*others, subject]
    return [shape for thing in order for shape in thing.drawing]


def _one_record_a_line(content: list[Any] | dict[str, Any]) -> str:
    if isinstance(content, list):
        return "[\n" + ",\n".join(map(json.dumps, content)) + "\n]\n"
    return "{\n" + ",\n".join(json.dumps({key: value})[1:-1] for key, value in content.items()) + "\n}\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_sample(parser.parse_args().folder)
