"""Whether fetched bytes are the file that was asked for."""

import hashlib
from codecs import BOM_UTF8
from pathlib import Path

import msgspec

from ..schemas.errors import InputError
from ..transforms.sources import faults
from ..transforms.sources.archives import check_start
from ..transforms.sources.source import Published
from .transfer import FetchFailure


def check_fetched(published: Published, path: Path) -> None:
    """Refuse error pages, pointers, a wrong sum and JSON that stops short."""
    try:
        with path.open("rb") as file:
            check_start(published.name, file.read(faults.HEAD_BYTES))
            file.seek(0)
            if published.sha256:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                if digest != published.sha256:
                    raise FetchFailure(f"its SHA-256 is {digest}, not the known {published.sha256}")
            elif published.name.endswith(".json"):
                msgspec.json.decode(file.read().removeprefix(BOM_UTF8), type=msgspec.Raw)
    except InputError as error:
        raise as_failure(error) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise FetchFailure(f"the reply is not whole JSON ({error})") from None


def as_failure(error: InputError) -> FetchFailure:
    """The reader's finding without its remedy, which is for files that the user placed."""
    return FetchFailure(error.args[2])
