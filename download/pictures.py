"""Bring an archive of pictures into the layout that scoring reads."""

import shutil
import zipfile
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PureWindowsPath

from ..schemas.errors import OptionError
from ..storage.folders import clear_unfinished, write_file
from ..transforms.sources.source import Pictures
from .checks import check_fetched
from .transfer import Fetcher, FetchFailure, forget_partial, partial_file

_SLACK = 1.05  # for the disk's blocks, as the pictures are small and hardly compressed


def is_unpacked(archive: Pictures, images: Path) -> bool:
    return _receipt(archive, images).exists()


def check_space(addresses: Mapping[Pictures, str], images: Path, staging: Path, fetcher: Fetcher) -> None:
    """All pictures must fit, and beside them the one archive that is being unpacked."""
    pictures, extra, fetched = 0, 0, 0
    for archive, address in addresses.items():
        placed, staged = _places(archive, images, staging)
        if placed.exists():
            size = placed.stat().st_size
        else:
            size = fetcher.size_of(address) or archive.rough_bytes
            extra = max(extra, size)
            fetched += sum(path.stat().st_size for path in (staged, partial_file(staged)) if path.exists())
        there = sum(path.stat().st_size for path in (images / archive.folder).glob("*.jpg"))
        pictures += max(0, size - there)
    needed, free = _SLACK * pictures + extra - fetched, shutil.disk_usage(images).free
    if needed > free:
        raise OptionError(
            f"The pictures need about {needed / 1e9:,.1f} GB, and {images} has {free / 1e9:,.1f} GB free. "
            "Make room, name another folder with --images, or take fewer --sources."
        )


def get_pictures(archive: Pictures, address: str, images: Path, staging: Path, fetcher: Fetcher) -> bool:
    """Fetch and unpack an archive, and say whether that was needed. One placed by hand is kept."""
    if is_unpacked(archive, images):
        return False
    placed, staged = _places(archive, images, staging)
    if not placed.exists() and not staged.exists():
        fetcher.fetch(address, staged, partial(check_fetched, archive))
    source = placed if placed.exists() else staged
    try:
        count = _unpack(source, images / archive.folder, fetcher)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        staged.unlink(missing_ok=True)
        which = placed if source == placed else "the archive"
        raise FetchFailure(f"{which} is truncated or damaged ({error})") from None
    write_file(_receipt(archive, images), f"{count} pictures from {archive.name}\n".encode())
    forget_partial(staged)
    staged.unlink(missing_ok=True)
    return True


def _places(archive: Pictures, images: Path, staging: Path) -> tuple[Path, Path]:
    """Where a user puts the archive by hand, and where a download does."""
    return images / archive.source / archive.name, staging / f"{archive.source}-{archive.name}"


def _receipt(archive: Pictures, images: Path) -> Path:
    return images / archive.folder / ".vlfoil-unpacked"


def _unpack(archive: Path, folder: Path, fetcher: Fetcher) -> int:
    """Take pictures by their bare names, so that no path in the archive is ever followed."""
    with zipfile.ZipFile(archive) as opened:
        names = {PureWindowsPath(member).name: member for member in opened.namelist()}  # splits at / and \
        pictures = [name for name in names if name.lower().endswith(".jpg") and not name.startswith(".")]
        if not pictures:
            raise zipfile.BadZipFile("it holds no pictures")
        clear_unfinished(folder)
        for done, name in enumerate(pictures, 1):
            if not (folder / name).exists():
                with opened.open(names[name]) as stream:
                    write_file(folder / name, stream)
            fetcher.progress(done, len(pictures), f"unpack {folder.name}")
    return len(pictures)
