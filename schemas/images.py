"""A photo's identity across sources."""

import re
from collections.abc import Mapping

_COCO_STEM = re.compile(r"COCO_[a-z]+\d{4}_(\d+)|(\d{12})")
_LAST_COCO_ID = 581_929
_VG_NAME = re.compile(r"/(?:VG_100K(?:_2)?|hcvrd)/(\d+)\.\w+$")


def coco_number(stem: str) -> int | None:
    """The id in a file's stem, if COCO could have named the file."""
    found = _COCO_STEM.fullmatch(stem)
    if found and (found[1] or 0 < int(found[2]) <= _LAST_COCO_ID):
        return int(found[1] or found[2])
    return None


def vg_number(image: str) -> int | None:
    found = _VG_NAME.search(f"/{image}")
    return int(found[1]) if found else None


def vg_key(number: int, coco_ids: Mapping[int, int]) -> str:
    return f"coco/{coco_ids[number]}" if number in coco_ids else f"vg/{number}"


def image_key(image: str, coco_ids: Mapping[int, int] | None = None) -> str:
    """Name the photo at this path, by the path alone; `coco_ids` maps Visual Genome's ids to COCO's."""
    stem, _, ending = image.rpartition("/")[2].rpartition(".")
    if (ending == "jpg" or stem.startswith("COCO_")) and (number := coco_number(stem)):
        return f"coco/{number}"
    if (number := vg_number(image)) is not None:
        return vg_key(number, coco_ids or {})
    return image
