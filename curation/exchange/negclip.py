"""NegCLIP's training file: captions with their false captions and hard images."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import pyarrow as pa

from ...scoring.intervals import twin_positions
from ...storage.export_folder import File
from ...storage.pictures import Pictures
from .picture_files import Progress, picture_files

USAGE = (
    "Give the `.tsv` file to NegCLIP as `--train-data`. `neg_caption` lists a row's false captions, and",
    "`neg_image` the numbers of rows whose `title` is one of them.",
)


class Line(msgspec.Struct, gc=False):
    title: str
    image: str
    image_key: str
    negatives: tuple[str, ...] = ()
    hard_images: tuple[int, ...] = ()  # line numbers


def training_lines(rows: pa.Table) -> list[Line]:
    """A line for each twin. Rows without a twin share one for each image and true caption."""
    twins = twin_positions(rows).tolist()
    columns = rows.select(["positive", "image", "image_key", "negative"]).to_pydict().values()
    lines: list[Line] = []
    numbers: dict[int | tuple[str, str], int] = {}
    for row, (title, image, key, negative) in enumerate(zip(*columns, strict=True)):
        number = numbers.setdefault((image, title) if twins[row] == row else row, len(lines))
        if number == len(lines):
            lines.append(Line(title, image, key))
        if negative not in lines[number].negatives:
            lines[number].negatives += (negative,)

    titled = defaultdict(list)
    for owner, number in numbers.items():
        if not isinstance(owner, int):
            titled[lines[number].title].append(number)
    for owner, number in numbers.items():
        line = lines[number]
        if isinstance(owner, int):
            line.hard_images = (numbers[twins[owner]],)
        else:
            found = (_other_photo(lines, titled.get(negative, []), number) for negative in line.negatives)
            line.hard_images = tuple(other for other in found if other is not None)
    return lines


def _other_photo(lines: list[Line], candidates: list[int], number: int) -> int | None:
    """Each line starts its search elsewhere, so that no photo serves every line with that false caption."""
    for step in range(len(candidates)):
        other = candidates[(number + step) % len(candidates)]
        if lines[other].image_key != lines[number].image_key:
            return other
    return None


def files(
    out: Path, split: str, lines: list[Line], pictures: Pictures, on_progress: Progress
) -> Iterator[File]:
    """With pictures, lines name the user's own files, or the export's copies of flipped ones."""
    found = {image: pictures.path(image) for image in dict.fromkeys(line.image for line in lines) if pictures}
    copies: dict[str, str] = {}
    yield from picture_files(pictures, [image for image in found if not found[image]], copies, on_progress)
    paths = {image: str(path or out.absolute() / copies[image]) for image, path in found.items()}
    yield f"{split}_neg_clip.tsv", _encode(lines, paths)


def _encode(lines: list[Line], paths: dict[str, str]) -> bytes:
    """The tab-separated file. `paths` has the images that are not to be written as they are."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab")
    writer.writerow(["", "title", "filepath", "neg_caption", "neg_image"])
    writer.writerows(
        (number, line.title, paths.get(line.image, line.image), list(line.negatives), list(line.hard_images))
        for number, line in enumerate(lines)
    )
    return text.getvalue().encode()
