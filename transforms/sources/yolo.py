"""YOLO's format: a list of class names, and a text file of boxes for each picture."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import isfinite
from posixpath import basename, dirname
from typing import NamedTuple

import yaml

from ...schemas.errors import InputError
from . import coco, faults, own_words
from .boxes import around
from .context import Context, Member
from .listing import SourceFolder, is_picture, shared_parts, stem_of
from .photo_keys import are_cocos_photos
from .side_file import SideFile
from .small_files import Instance, Labelled, Unusable, add_members, as_one_file, picture_size
from .source import Found, InputFile, Opened, Photo, Reader, Source
from .table import FactTable
from .tally import Tally

_YAML = (".yaml", ".yml")
_NAME_LIST = re.compile(r"(?i)(classes|class_names|labels|labelmap|names)\.txt|data\.yaml|.*\.(names|labels)")
_NAMES_KEY = re.compile(rb"""(?m)(^(\xef\xbb\xbf)?|[{,"'\r]\s*)names["']?\s*:""")
_LABEL_LINE = re.compile(rb"\W*\d+(\.0*)?([\s,;]+-?[\d.,]+(e-?\d+)?){4}")
_PICTURE_FOLDER = re.compile(r"(?i)(.*(?:^|/))(?:images|jpegimages)(/.*|$)")
_FARTHEST = 2  # a fraction may stray a little past 1


class Classes(NamedTuple):
    names: Mapping[int, str]
    has_keypoints: bool = False


def find(folder: SourceFolder) -> Found | None:
    texts: dict[str, dict[str, str]] = defaultdict(dict)  # by folder, then stem
    lists = []
    for path in folder.documents:
        if "/runs/" in f"/{path.removeprefix(folder.root)}":  # a trainer's predictions
            continue
        if _NAME_LIST.fullmatch(basename(path)) or (
            path.endswith(_YAML) and _NAMES_KEY.search(folder.head(path))
        ):
            lists.append(path)
        elif path.endswith((".txt", ".TXT")):
            texts[dirname(path)][stem_of(path)] = path
    texts = {home: files for home, files in texts.items() if _holds_labels(folder, files)}
    if not texts:
        return None
    renamed = any(file.source for file in own_words.files_for(folder)) or own_words.NAME in folder.sizes
    if not lists and not renamed:
        if folder.root:  # its names may lie in DATA
            return None
        remedy = "Put the dataset's data.yaml beside it, or a classes.txt with one name a line"
        raise InputError(
            min(texts) or folder.name, "", "these are YOLO labels, but no file names their classes", remedy
        )

    groups: dict[str, list[Member]] = defaultdict(list)
    for home, members in _paired(folder, texts).items():
        groups[_list_for(home, lists, folder)] += members
    files = {
        path: as_one_file(folder, SOURCE.name, "labels", ".txt", group) for path, group in groups.items()
    }
    pictures = [member.picture for members in groups.values() for member in members if member.picture]
    if not pictures:
        problem = "no label file has a picture of its name, and YOLO's boxes need the pictures' sizes"
        remedy = "Put the pictures beside the labels, or in images/ beside labels/"
        raise InputError(min(texts) or folder.name, "", problem, remedy)

    def survey(context: Context) -> Iterator[Photo]:
        context.named_by_stem.add(folder.name)
        numbered = {int(old): old for old in context.renames_of(folder.name) if old.isdecimal()}
        for path, file in files.items():
            context.kept[file.name] = context.kept[path] if path else Classes(numbered)
        return map(Photo, pictures)

    used = [InputFile(path, folder.sizes[path], folder.name, SOURCE.name, "names") for path in groups if path]
    is_coco = are_cocos_photos(pictures) and all(b"toothbrush" in folder.head(f.name) for f in used)
    members_of = {files[path].name: members for path, members in groups.items()}
    return Found(
        [*used, *files.values()],
        coco.COCO if is_coco else None,
        members_of,
        survey=survey,
        opens_pictures=True,
    )


def _holds_labels(folder: SourceFolder, files: Mapping[str, str]) -> bool:
    """Other text files are lists of pictures, captions or notes."""
    filled = [path for path in files.values() if folder.sizes[path] > 8]
    return any(_LABEL_LINE.match(folder.head(path)) for path in filled[:: 1 + len(filled) // 10])


def _paired(folder: SourceFolder, texts: Mapping[str, Mapping[str, str]]) -> dict[str, list[Member]]:
    """By folder of labels: its files with their pictures, and the pictures that have no file."""
    pictures = defaultdict(list)
    for path in filter(is_picture, folder.sizes):
        pictures[dirname(path)].append(path)
    homes: dict[str, str] = {}  # of the pictures, by that of their labels
    for home in pictures:
        mirror = _PICTURE_FOLDER.sub(r"\1labels\2", home)
        for labels in (mirror, _PICTURE_FOLDER.sub(r"\1Labels\2", home), home):
            if labels in texts and any(stem_of(path) in texts[labels] for path in pictures[home]):
                homes.setdefault(labels, home)
                break
    for labels in sorted(
        texts.keys() - homes.keys()
    ):  # in any other layout, one free folder must have their names
        unpaired = pictures.keys() - set(homes.values())
        free = {home for home in unpaired if any(stem_of(path) in texts[labels] for path in pictures[home])}
        if len(free) == 1:
            homes[labels] = free.pop()

    paired = {}
    for labels, files in texts.items():
        members = [
            Member(files.get(stem_of(path), ""), path) for path in pictures.get(homes.get(labels, "/"), ())
        ]
        taken = {member.path for member in members}
        beside_pictures = homes.get(labels) == labels
        lone = [path for path in files.values() if path not in taken]
        members += [
            Member(path, "") for path in lone if not beside_pictures or _LABEL_LINE.match(folder.head(path))
        ]
        paired[labels] = members
    return paired


def _list_for(home: str, lists: Sequence[str], folder: SourceFolder) -> str:
    """The list of names for a folder of labels: a YAML file above it, or else the nearest."""

    def nearness(path: str) -> tuple[int, ...]:
        place = path.split("/")[:-1]
        shared = shared_parts(place, home.split("/"))
        return (
            path.endswith(_YAML) and shared == len(place),
            shared,
            shared - len(place),
            stem_of(path) in ("data", "dataset", "obj", "classes"),
        )

    best = max(map(nearness, lists), default=None)
    nearest = [path for path in lists if nearness(path) == best]
    if len(nearest) > 1 and len({str(_names_in(folder, path).names) for path in nearest}) > 1:
        problem = f"it and {nearest[1]} give different class names for the labels in {home or 'DATA'}"
        raise InputError(nearest[0], "", problem, "Name the right one data.yaml, or remove the other")
    return nearest[0] if nearest else ""


def _names_in(folder: SourceFolder, path: str) -> Classes:
    with folder.data.open(path) as stream:
        return _classes(SideFile(stream, path, folder.name, Tally()))


def _load_names(file: SideFile, context: Context) -> None:
    context.kept[file.name] = _classes(file)


def _classes(file: SideFile) -> Classes:
    text = file.whole()[0].decode()
    file.tally.read += 1
    if not file.name.endswith(_YAML):
        lines = dict(enumerate(filter(None, map(str.strip, text.splitlines()))))
        numbered = {
            n: found[1] for n, line in lines.items() if (found := re.fullmatch(rf"{n}[\s:,;]+(.+)", line))
        }
        return Classes(numbered if len(numbered) == len(lines) else lines)
    try:
        settings = yaml.load(text, yaml.BaseLoader)  # only strings, so that "no" and "007" stay names
    except yaml.YAMLError as error:
        raise InputError(
            file.name, "", f"the YAML is broken ({' '.join(str(error).split())})", faults.MEND
        ) from None
    names = settings.get("names") if isinstance(settings, dict) else None
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not (
        isinstance(names, dict) and all(key.isdecimal() and isinstance(names[key], str) for key in names)
    ):
        problem = "`names` is neither a list of names nor a map from numbers to names"
        raise InputError(file.name, "", problem, "Write it as `names: [cat, dog]`")
    return Classes({int(key): name for key, name in names.items()}, "kpt_shape" in settings)


def _parse(file: Opened, classes: Classes, member: Member, text: bytes) -> Labelled:
    width, height = picture_size(file.open_file, member.picture)
    instances = []
    for number, line in enumerate(text.decode("utf-8-sig", "replace").splitlines(), 1):
        if not (fields := line.partition("#")[0].split()):
            continue
        try:
            name, (x, y, w, h) = _label(fields, classes)
        except ValueError as error:
            raise Unusable(f"line {number}", str(error)) from None
        # Hundredths of a pixel undo the rounding of the fractions.
        box = round(x * width, 2), round(y * height, 2), round(w * width, 2), round(h * height, 2)
        instances.append(Instance(name, box))
    return Labelled(member.picture, (width, height), instances)


def _label(fields: Sequence[str], classes: Classes) -> tuple[str, Sequence[float]]:
    try:
        number, *values = map(float, fields)
    except ValueError:
        raise ValueError("the line is not numbers with decimal points and spaces between them") from None
    if len(values) in (4, 5) or (len(values) > 5 and classes.has_keypoints):  # a fifth is a score or a track
        x, y, w, h = values = values[:4]
        box = x - w / 2, y - h / 2, w, h
    elif len(values) < 6 or len(values) % 2 or not (box := around(values)):  # type: ignore[assignment]
        raise ValueError("the line is neither a class and a box, nor a class and a polygon")
    if max(values) > _FARTHEST or not isfinite(sum(values)):
        raise ValueError("its numbers are not fractions of the picture's width and height")
    if number not in classes.names:
        raise ValueError(
            f"class {fields[0]} has no name; the names count from 0, and there are {len(classes.names)}"
        )
    return classes.names[int(number)], box


def read_labels(file: Opened, facts: FactTable) -> Iterator[Tally]:
    classes = file.context.kept[file.piece.file.name]
    members = [member for member in file.members if member.picture]
    tally = add_members(file, members, partial(_parse, file, classes), list(classes.names.values()), facts)
    tally.note("label_file_without_picture", len(file.members) - len(members))
    yield tally


SOURCE = Source(
    name="yolo", find=find, readers={"labels": Reader(read_labels)}, side_files={"names": _load_names}
)
