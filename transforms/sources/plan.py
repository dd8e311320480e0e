"""Choose, from a listing of the data folder, what to read and in which pieces."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

from ...schemas.errors import InputError, OptionError
from ...schemas.taxonomy import SOURCES
from .archives import is_bundle, unpacked_name
from .catalogue import OFFICIAL, OWN, OWN_WORDS, Needs, content_of

RANGE_BYTES = 96 << 20
_DATA_ENDINGS = (".json", ".jsonl", ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz")


@dataclass(frozen=True)
class InputFile:
    name: str  # below the data folder
    size: int
    source: str
    role: str  # the catalogue's pattern for it
    skip: frozenset[str] = frozenset()  # an archive's files that are also there unpacked


@dataclass(frozen=True)
class FileRange:
    """The records that start between two places, give or take a record; the last range has no `stop`."""

    file: InputFile
    start: int = 0
    stop: int | None = None

    @property
    def size(self) -> int:
        return (self.file.size if self.stop is None else self.stop) - self.start


@dataclass(frozen=True)
class Plan:
    sources: tuple[str, ...]
    side_files: tuple[InputFile, ...]
    ranges: tuple[FileRange, ...]  # the largest first
    ignored: tuple[str, ...]  # files that look like data, and that no reader takes

    @property
    def files(self) -> tuple[InputFile, ...]:
        found = {*self.side_files, *(piece.file for piece in self.ranges)}
        return tuple(sorted(found, key=lambda file: file.name))


def plan_reading(
    listing: Mapping[str, int],
    sources: Sequence[str] | None = None,
    data: str = "DATA",
    range_bytes: int = RANGE_BYTES,
) -> Plan:
    """Plan a build from the sizes of files by their path below `data`; None selects every source there."""
    folders: dict[str, dict[str, int]] = defaultdict(dict)
    for path, size in sorted(listing.items()):
        folder, _, name = path.partition("/")
        if name and "/" not in name and not name.startswith(".") and not folder.startswith((".", "__MACOSX")):
            folders[folder][name] = size
    found = {folder: _recognise(folder, names) for folder, names in folders.items()}
    chosen = _choose(sources, found, data)

    side_files, record_files = set(), []
    if OWN_WORDS in listing:
        side_files.add(InputFile(OWN_WORDS, listing[OWN_WORDS], "", OWN_WORDS))
    for source in chosen:
        needs, files = OFFICIAL.get(source, OWN), found[source]
        side_files |= {file for file in files if file.role in needs.side_files}
        side_files |= {_required(path, source, found, data) for path in needs.required}
        record_files += [file for file in files if file.role in needs.record_files]
        if not any(file.role in needs.one_of for file in files):
            problem = f"it has none of {', '.join(needs.one_of)}"
            raise InputError(f"{data}/{source}", "", problem, _remedy(source))
    ranges = [piece for file in record_files for piece in _ranges(file, range_bytes)]
    ignored = [
        f"{folder}/{name}"
        for folder, names in folders.items()
        if sources is None or folder in chosen
        for name in names
        if name.lower().endswith(_DATA_ENDINGS) and not _is_known(folder, name)
    ]
    ignored += [name for name in sorted(listing) if "/" not in name and name.endswith(".jsonl")]
    return Plan(
        tuple(chosen),
        tuple(sorted(side_files, key=lambda file: file.name)),
        tuple(sorted(ranges, key=lambda piece: (-piece.size, piece.file.name, piece.start))),
        tuple(ignored),
    )


def _role(name: str, needs: Needs) -> str | None:
    roles = (*needs.side_files, *needs.record_files)
    return next((role for role in roles if fnmatchcase(content_of(name), role)), None)


def _is_known(folder: str, name: str) -> bool:
    needs = OFFICIAL.get(folder, OWN)
    return unpacked_name(name) in needs.spare or _role(name, needs) is not None


def _recognise(folder: str, sizes: Mapping[str, int]) -> list[InputFile]:
    """A folder's files that a reader takes. Of a file and its archives, the one with the shortest name."""
    files: dict[str, InputFile] = {}
    for name in sorted(sizes, key=lambda name: (is_bundle(name), len(name))):
        if role := _role(name, OFFICIAL.get(folder, OWN)):
            skip = frozenset(files if is_bundle(name) else ())
            files.setdefault(content_of(name), InputFile(f"{folder}/{name}", sizes[name], folder, role, skip))
    return list(files.values())


def _choose(sources: Sequence[str] | None, found: Mapping[str, list[InputFile]], data: str) -> list[str]:
    present = [source for source in SOURCES if source in found]
    present += [folder for folder, files in found.items() if files and folder not in SOURCES]
    if sources is None:
        if {"vg", "vaw"} <= found.keys() and all(
            file.role in OFFICIAL["vg"].side_files for file in found["vg"]
        ):
            present.remove("vg")  # its folder is there only for VAW's sake
        if not present:
            problem = "it has none of the folders vg, swig, vaw and hake, nor a folder of .jsonl scenes"
            raise InputError(data, "", problem, "Name the folder that holds them, or run `vlfoil download`")
        return present
    for source in sources:
        if source in SOURCES and source not in present:
            raise InputError(f"{data}/{source}", "", "the folder is missing or empty", _remedy(source))
        if source not in present:
            close = get_close_matches(source.lower(), [*SOURCES, *present], n=1)
            hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(present) or 'none'}."
            raise OptionError(f"--sources: {data} has no source named {source!r}. {hint}")
    return [source for source in present if source in sources]


def _required(path: str, source: str, found: Mapping[str, list[InputFile]], data: str) -> InputFile:
    folder, _, role = path.partition("/")
    for file in found.get(folder, ()):
        if file.role == role:
            return file
    raise InputError(f"{data}/{path}", "", f"the file is missing, and {source} needs it", _remedy(source))


def _remedy(source: str) -> str:
    fetch = (
        f"Fetch the files with `vlfoil download --sources {source}`"
        if source in SOURCES
        else "Add the scenes"
    )
    return f"{fetch}, or leave {source} out of --sources"


def _ranges(file: InputFile, range_bytes: int) -> list[FileRange]:
    count = -(-file.size // range_bytes) if unpacked_name(file.name) == file.name else 1
    cuts = [file.size * n // count for n in range(1, count)]
    return [FileRange(file, start, stop) for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
