"""Corpora with chosen captions, and a browser to look at pages with."""

import csv
import shutil
from contextlib import contextmanager

import pyarrow as pa
import pytest

from vlfoil.schemas.manifest import Manifest
from vlfoil.schemas.rows import ROWS, row_ids
from vlfoil.storage.corpus import write_corpus

from .score_helpers import DEFAULTS, colour_rows, image_name

HOSTILE = "<script>document.title = 'run'</script> | *a* $x_1$ & \\"
_QUIET = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)


def row(image, positive, negative, **columns):
    named = {
        "image": image_name(image),
        "image_key": f"vg/{image}",
        "positive": positive,
        "negative": negative,
    }
    return DEFAULTS | {"kind": "color"} | named | columns


def twins(first, second, positive, negative, **columns):
    return [row(first, positive, negative, **columns), row(second, negative, positive, **columns)]


def table(records, mirrored=False):
    """With `mirrored`, each two records are twins."""
    hashes = row_ids(pa.Table.from_pylist(records, ROWS))
    ids = [f"{hashed[:16]}{n:04x}" for n, hashed in enumerate(hashes)]  # records may repeat
    links = [{"id": ids[n], "mirror_id": ids[n ^ 1] if mirrored else None} for n in range(len(ids))]
    return pa.Table.from_pylist([record | link for record, link in zip(records, links, strict=True)], ROWS)


def store(folder, rows, **manifest):
    write_corpus(folder, rows, Manifest(**{"sources": ["vg"]} | manifest))
    return folder


def rich_rows():
    """Twins in every cell with boxes, and with swaps, body parts and awkward captions."""
    records = colour_rows().to_pylist()
    for record in records:
        number = int(record["image"].removesuffix(".png").rpartition("/")[2])
        words = {"original": record["positive"].split()[0], "replacement": record["negative"].split()[0]}
        record |= words | {"evidence": "opposite", "cosine": 0.7, "image_width": 400 + 10 * number}
        box = [0.05 * record["image_width"], 75, 0.15 * record["image_width"], 150]
        record |= {"image_height": 300, "box": box if record["aspect"] == "object" else None}
    acting = {"aspect": "relation", "kind": "action"}
    records += [
        *twins(1, 3, "lime hat and yellow cap", "yellow hat and lime cap", edit="swap"),
        *twins(1, 3, "lime cup on a yellow box", "yellow box on a lime cup", edit="swap", **acting),
        *twins(5, 7, "lime hand cutting", "yellow hand holding", subset="parts", **acting),
        *twins(9, 11, f"lime {HOSTILE}", "=1+1 yellow café"),
    ]
    return table(records, mirrored=True)


@contextmanager
def opened(page_file, width=1200, **options):
    """Show a page in Chromium with no network. Fails if it asks for any other file, or reports an error.

    The browser's profile lies beside the page, so what one visit stores is there for the next.
    """
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            page_file.with_name("profile"),
            executable_path=chromium,
            args=_QUIET.split(),
            offline=True,
            viewport={"width": width, "height": 800},
            **options,
        )
        (page,) = browser.pages
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(page_file.as_uri())
        yield page
        browser.close()
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {page_file.as_uri()}
    assert not errors


def write_answers(path, *lines, header="id,reviewer,answer"):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header.split(","), *lines])
    return path


def fits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= width


def box_in_picture(page):
    """The first box's left, top, width and height, as shares of its picture."""
    frame = page.locator(".picture:has(.box)").first
    picture, box = frame.locator("img").bounding_box(), frame.locator(".box").bounding_box()
    return [
        (box["x"] - picture["x"]) / picture["width"],
        (box["y"] - picture["y"]) / picture["height"],
        box["width"] / picture["width"],
        box["height"] / picture["height"],
    ]
