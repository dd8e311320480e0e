"""Fetch one address into a file, with retries, and from where an earlier try stopped."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
import requests
import tenacity
import urllib3

ATTEMPTS = 5  # in a row that get no further
FIRST_PAUSE = 0.5  # seconds, doubled each time
_TIMEOUT = (15, 60)  # seconds to connect, and between bytes
_TRY_AGAIN = frozenset({408, 425, 429, 500, 502, 503, 504})
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")

Progress = Callable[[float, float | None, str], None]


class FetchFailure(Exception):
    """Why an address did not give its file."""


class _Passing(FetchFailure):
    """Another try may work."""


class _Unreachable(_Passing):
    """The host gave no answer at all."""


class _Version(msgspec.Struct):
    """Which file a partial download is the beginning of."""

    address: str
    size: int | None = None
    validator: str | None = None


class Fetcher:
    def __init__(self, session: requests.Session, progress: Progress) -> None:
        self.session, self.progress = session, progress
        session.headers["Accept-Encoding"] = "identity"  # so that ranges count the file's own bytes
        self._silent_hosts: set[str] = set()

    def size_of(self, address: str) -> int | None:
        try:
            return _stated_size(self.session.head(address, timeout=_TIMEOUT, allow_redirects=True))
        except requests.RequestException:
            return None  # fetching it will say why

    def fetch(self, address: str, target: Path, check: Callable[[Path], None]) -> None:
        """`target` appears only once it is whole and `check` has raised no `FetchFailure`."""
        host = urlsplit(address).netloc
        if host in self._silent_hosts:
            raise FetchFailure("its host did not answer for an earlier file")
        part = partial_file(target)
        patience = _StopWithoutProgress(part)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Passing),
            stop=patience,
            wait=lambda _: FIRST_PAUSE * 2**patience.stalled,
            reraise=True,
        )
        for last_chance in (not part.exists(), True):  # bytes kept from an earlier run may be the bad ones
            try:
                retrying(self._continue, address, part)
            except _Unreachable:
                self._silent_hosts.add(host)
                raise
            _version_file(part).unlink(missing_ok=True)
            try:
                check(part)
            except FetchFailure:
                part.unlink()
                if last_chance:
                    raise
            else:
                part.replace(target)
                return

    def _continue(self, address: str, part: Path) -> None:
        version = _resumable_version(address, part)
        have = part.stat().st_size if version else 0
        if version and have == version.size:
            return
        headers = {"Range": f"bytes={have}-"} if have else {}
        if have and version and version.validator:
            headers["If-Range"] = version.validator
        try:
            reply = self.session.get(address, headers=headers, stream=True, timeout=_TIMEOUT)
        except (requests.ConnectionError, requests.Timeout) as error:
            raise _Unreachable(f"no answer ({_root_cause(error)})") from None
        except requests.RequestException as error:
            raise FetchFailure(str(error)) from None
        with reply:
            if reply.status_code == 200:
                have, version = 0, _Version(address, _stated_size(reply), _validator(reply))
                part.write_bytes(b"")
                _version_file(part).write_bytes(msgspec.json.encode(version))
            elif reply.status_code not in (206, 416):
                failure = _Passing if reply.status_code in _TRY_AGAIN else FetchFailure
                raise failure(f"the server answered {reply.status_code} {reply.reason}")
            elif version is None or not _continues(reply, have, version):
                _version_file(part).unlink(missing_ok=True)
                raise _Passing("the server sent another piece of the file than the one asked for")
            self._append(reply, part, have, version.size)

    def _append(self, reply: requests.Response, part: Path, have: int, size: int | None) -> None:
        with part.open("ab") as file:
            try:
                while piece := reply.raw.read1(1 << 20, decode_content=True):
                    have += file.write(piece)
                    self.progress(have, size, part.stem)
            except urllib3.exceptions.HTTPError as error:
                raise _Passing(f"the reply broke off after {have:,} bytes ({_root_cause(error)})") from None
            file.flush()
            os.fsync(file.fileno())
        if size not in (None, have):
            raise _Passing(f"the reply stopped at {have:,} of {size:,} bytes")


class _StopWithoutProgress(tenacity.stop.stop_base):
    """A large file may break off any number of times, as long as it grows."""

    def __init__(self, part: Path) -> None:
        self.part, self.longest, self.stalled = part, 0, 0

    def __call__(self, retry_state: tenacity.RetryCallState) -> bool:
        size = self.part.stat().st_size if self.part.exists() else 0
        self.stalled = 0 if size > self.longest else self.stalled + 1
        self.longest = max(size, self.longest)
        return self.stalled >= ATTEMPTS


def partial_file(target: Path) -> Path:
    return target.with_name(f"{target.name}.part")


def forget_partial(target: Path) -> None:
    for path in (partial_file(target), _version_file(partial_file(target))):
        path.unlink(missing_ok=True)


def _version_file(part: Path) -> Path:
    return part.with_suffix(".version")


def _resumable_version(address: str, part: Path) -> _Version | None:
    try:
        version = msgspec.json.decode(_version_file(part).read_bytes(), type=_Version)
        return version if version.address == address and part.stat().st_size <= (version.size or -1) else None
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _continues(reply: requests.Response, have: int, version: _Version) -> bool:
    found = _CONTENT_RANGE.fullmatch(reply.headers.get("Content-Range", ""))
    same_file = _validator(reply) in (None, version.validator)
    return found is not None and (int(found[1]), int(found[2])) == (have, version.size) and same_file


def _stated_size(reply: requests.Response) -> int | None:
    length = reply.headers.get("Content-Length", "")
    plain = reply.headers.get("Content-Encoding", "identity") == "identity"
    return int(length) if reply.ok and plain and length.isdecimal() else None


def _validator(reply: requests.Response) -> str | None:
    tag = reply.headers.get("ETag", "")
    return tag if tag.startswith('"') else reply.headers.get("Last-Modified")  # If-Range takes no weak tag


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
