"""Choose, from a listing of the data folder, what to read and in which pieces."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from pathlib import PurePath

from ...schemas.errors import InputError, OptionError
from ...schemas.manifest import Terms
from ..batches import SourceTraits
from . import faults, own_words, scenes
from .archives import unpacked_name
from .catalogue import SOURCES
from .listing import Listing, SourceFolder, is_hidden, is_picture
from .source import FileRange, Found, InputFile, Source

RANGE_BYTES = 96 << 20
RANGE_MEMBERS = 4000
WHAT_DATA_HOLDS = (
    "Give a COCO, LVIS, YOLO, VOC or GQA dataset, or a folder of such datasets, of .jsonl scenes, or of "
    "vg/, swig/, vaw/ and hake/; `vlfoil download` fills one"
)
_DATA_ENDINGS = (".json", ".jsonl", ".xml", ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz")
_MOST_IGNORED = 20
_OFFICIAL = [name for name, source in SOURCES.items() if not source.find]
# Folders that datasets have inside them. In DATA, they show that DATA itself is the dataset.
_INNER_FOLDER = re.compile(
    r"(?i)annotations?([-_].*)?|labels?|images?|jpegimages|imagesets|xmls?|scenegraphs|obj_\w+_data"
    r"|(train|training|val|valid|validation|trainval|test|testing|dev|eval)[-_]?\d*"
)


@dataclass(frozen=True)
class Plan:
    found: Mapping[str, Found]  # by source
    side_files: tuple[InputFile, ...]
    ranges: tuple[FileRange, ...]  # the largest first
    ignored: tuple[str, ...]  # files that look like data, and that no reader takes
    traits: Mapping[str, SourceTraits]
    terms: Mapping[str, Terms]  # of the sources whose files show whose they are

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(self.found)

    @property
    def paths(self) -> list[str]:
        """Every file that a worker opens."""
        paths = [file.name for file in self.files if not file.members]
        for found in self.found.values():
            for member in chain.from_iterable(found.members.values()):
                paths += filter(None, member if found.opens_pictures else member[:1])
        return paths

    @property
    def files(self) -> tuple[InputFile, ...]:
        """What the manifest lists. A folder of small files is one entry."""
        found = {*self.side_files, *(piece.file for piece in self.ranges)}
        return tuple(sorted(found, key=lambda file: file.name))


@faults.reading("DATA")
def plan_reading(
    listing: Listing, sources: Sequence[str] | None = None, data: str = "DATA", range_bytes: int = RANGE_BYTES
) -> Plan:
    """Plan a build of the folder at the address `data`; None selects every source there."""
    folders = _folders(listing)
    matches = _recognise(folders, listing, sources, PurePath(data).name or "data")
    found = {name: matches[name][2] for name in _choose(sources, matches, folders, data)}

    side_files, ranges = set(), []
    for name, files in found.items():
        source, folder, _ = matches[name]
        side_files |= {*own_words.files_for(folder), *_borrowed(source, folders, data)}
        side_files |= {file for file in files.files if file.role in source.side_files}
        needed = source.one_of or tuple(source.readers)
        if not any(file.role in needed for file in files.files):
            raise InputError(f"{data}/{name}", "", f"it has none of {', '.join(needed)}", _remedy(name))
        for file in files.files:
            if file.role in source.readers:
                ranges += _ranges(file, source, range_bytes)
    known = {file.name for file in side_files}
    for _, _, files in matches.values():
        known.update(files.spare, (file.name for file in files.files))
    looked_at = listing.sizes if sources is None else [p for name in found for p in matches[name][1].sizes]
    return Plan(
        found,
        tuple(sorted(side_files, key=lambda file: file.name)),
        tuple(sorted(ranges, key=lambda piece: (-piece.size, piece.file.name, piece.start))),
        tuple(_unread(looked_at, known)),
        {name: matches[name][0].traits for name in found},
        {name: files.terms for name, files in found.items() if files.terms},
    )


_Match = tuple[Source, SourceFolder, Found]


def _folders(listing: Listing) -> dict[str, SourceFolder]:
    """DATA's folders by name, and its own files under ""."""
    sizes: dict[str, dict[str, int]] = defaultdict(dict, {"": {}})
    for path in sorted(listing.sizes):
        parts = path.split("/")
        if not ("." in path[:1] or "/." in path or "__MACOSX" in path) or not any(map(is_hidden, parts)):
            sizes[parts[0] if len(parts) > 1 else ""][path] = listing.sizes[path]
    return {name: SourceFolder(name, name and f"{name}/", files, listing) for name, files in sizes.items()}


def _recognise(
    folders: Mapping[str, SourceFolder], listing: Listing, wanted: Collection[str] | None, own_name: str
) -> dict[str, _Match]:
    """Find the sources among DATA's folders, and then in what is left of DATA itself."""
    matches: dict[str, _Match] = {}
    left: dict[str, int] = {}
    datasets = [source for source in SOURCES.values() if source is not scenes.SOURCE]
    for name, folder in folders.items():
        kinds = [scenes.SOURCE] if _INNER_FOLDER.fullmatch(name) else SOURCES.values()
        try:
            match = _first_match(folder, kinds) if name else None
        except InputError:
            if wanted is None or name in wanted:
                raise
            continue
        if match:
            matches[name] = match
        else:
            left.update(folder.sizes)
    if (
        len(matches) == 1
        and not matches.keys() & set(wanted or ())
        and _lacks_its_pictures(*next(iter(matches.values())), left)
    ):
        left.update(matches.popitem()[1][1].sizes)
    if own_name not in matches and (wanted is None or not set(wanted) <= matches.keys()):
        itself = SourceFolder(own_name, "", dict(sorted(left.items())), listing)
        if match := _first_match(itself, datasets if matches else SOURCES.values()):
            matches[own_name] = match
    return matches


def _lacks_its_pictures(source: Source, folder: SourceFolder, found: Found, others: Iterable[str]) -> bool:
    """Whether a folder holds only the annotations of a dataset, whose pictures lie beside it."""
    if source is scenes.SOURCE or found.terms or len(folder.documents) < len(folder.sizes):
        return False
    if any(file.name.count("/") > 1 for file in found.files):
        return False
    return any(is_picture(path) and f"/{folder.root}" not in path for path in others)


def _first_match(folder: SourceFolder, kinds: Iterable[Source]) -> _Match | None:
    unsure = None
    for source in kinds:
        if found := source.recognise(folder):
            if found.sure:
                return source, folder, found
            unsure = unsure or (source, folder, found)
    return unsure


def _choose(
    sources: Sequence[str] | None,
    matches: Mapping[str, _Match],
    folders: Mapping[str, SourceFolder],
    data: str,
) -> list[str]:
    present = [name for name in _OFFICIAL if name in matches]
    present += sorted(matches.keys() - set(present))
    if sources is None:
        lenders = {path.split("/")[0] for name in present for path in _loans(matches[name][0], name)}
        # A folder of side files alone is there for another source's sake.
        present = [name for name in present if name not in lenders or _has_records(matches[name])]
        if not present:
            unread = _unread((path for folder in folders.values() for path in folder.sizes), {own_words.NAME})
            problem = "it holds no annotations in a known format"
            problem += f" (not recognised: {', '.join(unread[:5])})" if unread else ""
            packed = any(not name.endswith((".json", ".jsonl", ".xml")) for name in unread)
            raise InputError(data, "", problem, "Unpack the archives. " * packed + WHAT_DATA_HOLDS)
    for name in sources or ():
        if name in SOURCES and SOURCES[name].downloads and name not in present:
            raise InputError(f"{data}/{name}", "", "the folder is missing or empty", _remedy(name))
        if name not in present:
            close = get_close_matches(name.lower(), [*_OFFICIAL, *present], n=1)
            hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(present) or 'none'}."
            raise OptionError(f"--sources: {data} has no source named {name!r}. {hint}")
    chosen = [name for name in present if sources is None or name in sources]
    if "flipped" in chosen:
        problem = "no source may be named `flipped`, as that marks the rows on flipped pictures"
        raise InputError(data, "", problem, "Rename the folder")
    return chosen


def _loans(source: Source, name: str) -> list[str]:
    return [path for path in (*source.required, *source.helped_by) if not path.startswith(f"{name}/")]


def _has_records(match: _Match) -> bool:
    return any(file.role in match[0].readers for file in match[2].files)


def _borrowed(source: Source, folders: Mapping[str, SourceFolder], data: str) -> Iterable[InputFile]:
    for path in (*source.required, *source.helped_by):
        lender, _, role = path.partition("/")
        found = SOURCES[lender].recognise(folders[lender]) if lender in folders else None
        if files := [file for file in (found.files if found else ()) if file.role == role]:
            yield files[0]
        elif path in source.required:
            problem = f"the file is missing, and {source.name} needs it"
            raise InputError(f"{data}/{path}", "", problem, _remedy(source.name))


def _unread(paths: Iterable[str], known: Collection[str]) -> list[str]:
    data_files = (path for path in paths if path.lower().endswith(_DATA_ENDINGS) and path not in known)
    unread = [path for path in data_files if not any(map(is_hidden, path.split("/")))]
    unread.sort(key=lambda path: (path.count("/"), path))
    more = len(unread) - _MOST_IGNORED
    return unread[:_MOST_IGNORED] + [f"… and {more:,} more"] * (more > 0)


def _remedy(source: str) -> str:
    return f"Fetch the files with `vlfoil download --sources {source}`, or leave {source} out of --sources"


def _ranges(file: InputFile, source: Source, range_bytes: int) -> list[FileRange]:
    if file.members:
        cuts = list(range(RANGE_MEMBERS, file.members, RANGE_MEMBERS))
    else:
        splits = source.readers[file.role].splits and unpacked_name(file.name) == file.name
        count = -(-file.size // range_bytes) if splits else 1
        cuts = [file.size * n // count for n in range(1, count)]
    return [FileRange(file, start, stop) for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
