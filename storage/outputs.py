"""Write a page or heatmap, and the tables beside it, without harm to a user's own or edited files."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..schemas.errors import InputError
from .folders import WORK, LocalFolder, holding
from .replacing import in_the_way, staging
from .seals import CSV_MARK, MARK, digest, is_marked, read_seal, sealed, takes_seal

__all__ = ["CSV_MARK", "MARK", "check_outputs", "write_outputs"]

_TITLE = re.compile(rb"<title>vlfoil (\w+)")


def check_outputs(command: str, paths: Iterable[Path]) -> None:
    """Stop, before any work is done, if `write_outputs` would refuse these paths. The page comes first."""
    paths = list(paths)
    for path in paths:
        _is_untouched(command, path, paths[0])


def write_outputs(command: str, files: Mapping[Path, str | bytes], earlier: Iterable[Path] = ()) -> list[str]:
    """Replace all of a command's files or none, and return remarks for the user.

    The page comes first, and the rest lie in or below its folder. Each starts with `MARK`, or else the page
    vouches for it. `earlier` are files that the last run may have written and this one has not.
    """
    page, *beside = files
    contents = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    unsealed = [contents[path] for path in beside if not takes_seal(contents[path])]
    folder, work = LocalFolder(page.parent), f"{WORK}-{digest(bytes(Path(page.stem)))}"

    def name(path: Path) -> str:
        return path.relative_to(page.parent).as_posix()

    with holding(page.parent / work), staging(folder, work) as stage:
        untouched = {path: _is_untouched(command, path, page) for path in files}
        for path in set(earlier) - files.keys():
            with suppress(InputError):  # it is the user's now, and in nobody's way
                untouched[path] = _is_untouched(command, path, page)
        old = [path for path in untouched if path.exists()]
        doubtful = [path for path in old if not untouched[path] and path.read_bytes() != contents.get(path)]
        shelves = (f"{page.stem}-kept-{number}" for number in count(1))
        shelf = next(shelf for shelf in shelves if not (page.parent / shelf).exists())
        staged = {f"{shelf}/{name(path)}": path.read_bytes() for path in doubtful}
        staged |= {name(path): sealed(contents[path], command) for path in beside}
        staged[page.name] = sealed(contents[page], command, unsealed)
        for new_name, data in staged.items():
            stage.write(new_name, data)
        stage.swap(map(name, old), staged)
    remark = (
        f"vlfoil could not tell whether the earlier files were edited, so they are in {page.parent / shelf}."
    )
    return [remark] if doubtful else []


def _is_untouched(command: str, path: Path, page: Path) -> bool:
    """Raises if the file is not the command's to replace. False if it is, but has no seal to show edits."""
    if path.is_dir():
        raise InputError(str(path), "", "this is a folder", "Give --out a file name, such as page.html")
    if path.parent.is_file():
        raise in_the_way(str(path.parent))
    if not path.exists():
        return True
    if not path.is_file():
        raise in_the_way(str(path))
    if not (data := path.read_bytes()):
        return True
    own, title = read_seal(data), _TITLE.search(data, endpos=1024) if takes_seal(data) else None
    writer = own.command if own else title[1].decode() if title else command
    if writer != command:
        problem = f"`vlfoil {writer}` wrote this, and `vlfoil {command}` does not replace it"
        raise InputError(str(path), "", problem, "Move it, or choose another --out")
    pages = None if own or not page.is_file() else read_seal(page.read_bytes())
    if (own and own.intact) or (pages and digest(data) in pages.companions):
        return True
    if own or pages or not is_marked(data):
        raise in_the_way(str(path))
    return False
