"""What describes a source: how it is recognised and read, on what terms, and where it is published."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import IO, NamedTuple

from ...schemas.manifest import Terms
from ..batches import SourceTraits
from .archives import is_bundle, unpacked_name
from .context import Context, Member
from .listing import Opener, SourceFolder
from .side_file import SideFile
from .table import FactTable
from .tally import Tally


@dataclass(frozen=True)
class InputFile:
    name: str  # below the data folder
    size: int
    source: str
    kind: str  # the name of its `Source`
    role: str  # its key in that source's `side_files` or `readers`
    holds: str = ""  # the name or pattern to take from an archive
    skip: frozenset[str] = frozenset()  # an archive's files that are also there unpacked
    members: int = 0  # if it is a folder of small files, how many


@dataclass(frozen=True)
class FileRange:
    """The records that start between two places, give or take a record; the last range has no `stop`."""

    file: InputFile
    start: int = 0
    stop: int | None = None

    @property
    def size(self) -> int:
        places = self.file.members or self.file.size  # a folder's places count its members
        return ((places if self.stop is None else self.stop) - self.start) * self.file.size // max(places, 1)


class Opened(NamedTuple):
    """A range that is ready to be read."""

    stream: IO[bytes]  # unpacked, and at its start; empty for a folder
    name: str  # for messages
    piece: FileRange
    context: Context
    open_file: Opener

    @property
    def members(self) -> Sequence[Member]:
        return self.context.members[self.piece.file.name][self.piece.start : self.piece.stop]


class Reader(NamedTuple):
    """`read` adds some records' facts to the table, yields their account, and goes on."""

    read: Callable[[Opened, FactTable], Iterator[Tally]]
    splits: bool = True  # it can read a byte range


class Photo(NamedTuple):
    """A picture that a source names, for `photo_keys`."""

    path: str
    coco_id: int | None = None  # where the source states it


@dataclass
class Found:
    """A source's files in one folder."""

    files: list[InputFile]
    terms: Terms | None = None  # where the files show whose data they are
    members: Mapping[str, Sequence[Member]] = field(default_factory=dict)  # by the name of their folder
    spare: Sequence[str] = ()  # files that are known to hold nothing for a build
    opens_pictures: bool = False  # those of its members
    sure: bool = True  # else it counts only if the folder is no other source
    # Called once, before any range is read. It may leave what it learns in the context.
    survey: Callable[[Context], Iterable[Photo]] = lambda context: ()


@dataclass(frozen=True)
class Published:
    """A file that `vlfoil download` fetches."""

    source: str
    name: str
    home: str  # the address of its folder
    sha256: str = ""
    holds: str = ""  # the name or pattern of what to take from an archive that is not named after it
    into: str = ""  # below the source's folder, with a slash
    optional: bool = False
    on_request: bool = False

    def address(self, base_url: str | None) -> str:
        folder = self.home if base_url is None else f"{base_url.rstrip('/')}/{self.source}"
        return f"{folder}/{self.name}"

    @property
    def content(self) -> str:
        return self.holds or unpacked_name(self.name)


@dataclass(frozen=True, kw_only=True)
class Pictures(Published):
    rough_bytes: int  # for when the server does not say

    @property
    def folder(self) -> str:
        """Below the images folder."""
        return f"{self.source}/{self.into}".rstrip("/")


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str
    readers: Mapping[str, Reader]  # by file name or pattern; with `find`, by any role
    side_files: Mapping[str, Callable[[SideFile, Context], None]] = field(default_factory=dict)  # read first
    # Recognises a format in a folder of any name. Without it, the source is the folder `name`.
    find: Callable[[SourceFolder], Found | None] | None = None
    required: tuple[str, ...] = ()  # side files, its own or another source's, as `source/role`
    helped_by: tuple[str, ...] = ()  # the same, but read only if they are there
    one_of: tuple[str, ...] = ()  # a build needs one of these; by default, of `readers`
    spare: tuple[str, ...] = ()  # official files that hold nothing for a build
    other_archives: Mapping[str, str] = field(default_factory=dict)  # what those not in `downloads` hold
    traits: SourceTraits = field(default_factory=SourceTraits)
    terms: Terms | None = None  # of the published data
    downloads: tuple[Published, ...] = ()
    pictures: tuple[Pictures, ...] = ()
    notice: str = ""  # told before a download
    pictures_notice: str = ""  # told before a download of pictures; it may hold `{folder}`

    def files_by_name(self, folder: SourceFolder, paths: Iterable[str]) -> list[InputFile]:
        """The files whose names fit a role. Of a file and its archives, the one with the shortest name."""
        archives = {**{file.name: file.content for file in self.downloads}, **self.other_archives}
        files: dict[str, InputFile] = {}
        for path in sorted(paths, key=lambda path: (is_bundle(path), len(path))):
            name = path.rpartition("/")[2]
            content = archives.get(name, unpacked_name(name))
            if role := next((r for r in (*self.side_files, *self.readers) if fnmatchcase(content, r)), None):
                skip = frozenset(files if is_bundle(name) else ())
                file = InputFile(path, folder.sizes[path], folder.name, self.name, role, role, skip)
                files.setdefault(content, file)
        return list(files.values())

    def recognise(self, folder: SourceFolder) -> Found | None:
        if self.find:
            return self.find(folder)
        if folder.root != f"{self.name}/":
            return None
        paths = [path for path in folder.documents if path.count("/") == 1]
        spare = [path for path in paths if unpacked_name(path).partition("/")[2] in self.spare]
        spare += [path for path in paths if self.files_by_name(folder, [path])]
        return Found(self.files_by_name(folder, paths), self.terms, spare=spare)
