"""PASCAL VOC's format: an XML file for each picture."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from posixpath import basename, dirname, join
from xml.etree import ElementTree

from ...schemas.facts import Fact, Mark
from ...schemas.manifest import Terms
from .context import Context, Member
from .listing import Opener, SourceFolder, as_path, is_picture, stem_of
from .picture_finder import PictureFinder, without_other_splits
from .small_files import Instance, Labelled, Size, Unusable, add_members, as_one_file, picture_size
from .source import Found, Opened, Photo, Reader, Source
from .table import FactTable, owners_of
from .tally import Tally

VOC = Terms(
    "PASCAL VOC",
    "Everingham et al., 2010",
    "no licence is stated for the annotations; the photos are under Flickr's terms of use",
    "http://host.robots.ox.ac.uk/pascal/VOC/",
)
_CLASSES = frozenset(
    "aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike person "  # noqa: SIM905
    "pottedplant sheep sofa train tvmonitor".split()
)
_ROOT = re.compile(rb"<annotation[\s>]")
_OFFICIAL = re.compile(rb"<database>The VOC20\d\d Database")
_OFFICIAL_STEM = re.compile(r"(20\d\d_)?\d{6}")
_PLAIN_NAME = re.compile(rb"<object>\s*<name>([\w .-]*)</name>")
_PLAIN_FILE = re.compile(rb"<filename>([\w .-]*)</filename>")
_ANNOTATIONS = re.compile(r"(?i)(.*(?:^|/))annotations(/.*|$)")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def find(folder: SourceFolder) -> Found | None:
    homes = defaultdict(list)
    for path in folder.documents:
        if path.endswith((".xml", ".XML")):
            homes[dirname(path)].append(path)
    paths, heads = [], []
    for files in homes.values():
        sample = [(path, folder.head(path)) for path in files[:: 1 + len(files) // 10]]
        if found := [(path, head) for path, head in sample if _ROOT.search(head)]:
            paths += files
            heads += found
    if not paths:
        return None
    members = [Member(path, "") for path in paths]
    file = as_one_file(folder, SOURCE.name, "annotations", ".xml", members)
    # Converters copy VOC's header into other data, so the names must be VOC's too.
    official = all(
        _OFFICIAL.search(head) and _OFFICIAL_STEM.fullmatch(stem_of(path)) and _glance(head)[1] <= _CLASSES
        for path, head in heads
    )
    survey = partial(_survey, folder, paths, file.name)
    return Found([file], VOC if official else None, {file.name: members}, paths, survey=survey)


def _glance(text: bytes) -> tuple[str, set[str]]:
    """A file's picture and classes. Most files are plain enough to need no parser, which is slower."""
    names, picture = _PLAIN_NAME.findall(text), _PLAIN_FILE.search(text)
    if picture and len(names) == text.count(b"<object") and b"<!--" not in text:
        return picture[1].decode(), {name.decode().strip() for name in names}
    try:
        root = _tree(text)
    except Unusable:
        return "", set()
    return root.findtext("filename") or "", {_name(thing) for thing in root.findall("object")}


def _glance_at(open_file: Opener, paths: Sequence[str]) -> list[tuple[str, set[str]]]:
    found = []
    for path in paths:
        with open_file(path) as stream:
            found.append(_glance(stream.read()))
    return found


def _survey(folder: SourceFolder, paths: Sequence[str], name: str, context: Context) -> Iterator[Photo]:
    """The format has no list of classes, so they are those that any file names."""
    context.named_by_stem.add(folder.name)
    pieces = [paths[start : start + 200] for start in range(0, len(paths), 200)]
    with ThreadPoolExecutor(folder.data.threads) as pool:
        seen = [one for piece in pool.map(partial(_glance_at, folder.data.open), pieces) for one in piece]
    pictures = _pictures(
        {path: basename(as_path(stated)) for path, (stated, _) in zip(paths, seen, strict=True)}, folder
    )
    context.kept[name] = pictures, sorted({name for _, names in seen for name in names})
    return map(Photo, pictures.values())


def _pictures(stated: Mapping[str, str], folder: SourceFolder) -> dict[str, str]:
    """The picture of a file's own name comes first, as `filename` goes stale when files are renamed."""
    finder, stems = PictureFinder(folder), set(map(stem_of, stated))
    names = {}
    found: dict[str, dict[str, str | None]] = {}  # by folder, then file
    for path, name in stated.items():
        names[path] = name if stem_of(name) == stem_of(path) and is_picture(name) else f"{stem_of(path)}.jpg"
        picture = finder.nearest(names[path], dirname(path))
        if not picture and stem_of(name) not in stems:
            picture = finder.nearest(name, dirname(path))
        found.setdefault(dirname(path), {})[path] = picture
    kept = without_other_splits({home: list(pictures.values()) for home, pictures in found.items()})
    return {
        path: picture or join(_ANNOTATIONS.sub(r"\1JPEGImages\2", home), names[path])
        for home, pictures in found.items()
        for path, picture in zip(pictures, kept[home], strict=True)
    }


def _tree(text: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise Unusable("", f"the XML is broken ({error})") from None
    if root.tag != "annotation":
        raise Unusable("", f"its root is <{root.tag}>, not <annotation>")
    return root


def _name(element: ElementTree.Element) -> str:
    return (element.findtext("name") or "").strip()


def _instance(thing: ElementTree.Element, number: int) -> Instance:
    if not (name := _name(thing)):
        raise Unusable(f"object {number}", "it has no <name>")
    marks = Mark.DIFFICULT if (thing.findtext("difficult") or "").strip().lower() in ("1", "true") else 0
    if (corners := thing.find("bndbox")) is None:
        return Instance(name, None, marks)
    try:
        left, top, right, bottom = (float(corners.findtext(corner) or "") for corner in _CORNERS)
    except ValueError:
        raise Unusable(
            f"object {number}", f"its <bndbox> lacks a number for one of {', '.join(_CORNERS)}"
        ) from None
    if max(left, top, right, bottom) <= 1 and right % 1:
        raise Unusable(f"object {number}", "its corners are fractions, not pixels")
    left, right, top, bottom = min(left, right), max(left, right), min(top, bottom), max(top, bottom)
    # Pixels count from 1, though many tools write 0 for the edge.
    left, top = left and left - 1, top and top - 1
    return Instance(name, (left, top, right - left, bottom - top), marks)


def _size(root: ElementTree.Element, picture: str, open_file: Opener) -> Size:
    with suppress(ValueError):
        width, height = (float(root.findtext(f"size/{side}") or "") for side in ("width", "height"))
        if width > 0 and height > 0:
            return width, height
    with suppress(Unusable):
        return picture_size(open_file, picture)
    return None, None


def read_annotations(file: Opened, facts: FactTable) -> Iterator[Tally]:
    pictures, classes = file.context.kept[file.piece.file.name]
    parts: list[list[str]] = []

    def parse(member: Member, text: bytes) -> Labelled:
        root, picture = _tree(text), pictures[member.path]
        things = root.findall("object")
        instances = [_instance(thing, number) for number, thing in enumerate(things, 1)]
        parts.append([_name(part) for part in root.iter("part")])
        # VOC's photos for the action task have only the acting people labelled.
        complete = not (b"<actions>" in text and _OFFICIAL.search(text))
        return Labelled(picture, _size(root, picture, file.open_file), instances, complete)

    tally = add_members(file, file.members, parse, classes, facts)
    # Heads, hands and feet are labelled on a few people only, so they are no class.
    facts.add(Fact.HINT, owners_of(parts), [name for names in parts for name in names])
    yield tally


SOURCE = Source(name="voc", find=find, readers={"annotations": Reader(read_annotations)})
