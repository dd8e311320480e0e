"""A photo's identity across sources."""

import re
from collections.abc import Mapping

_COCO_NAME = re.compile(r"(?:^|/)COCO_[a-z]+\d{4}_(\d+)\.\w+$|(?:^|/)(\d{12})\.jpg$")
_VG_NAME = re.compile(r"(?:^|/)(?:VG_100K(?:_2)?|hcvrd)/(\d+)\.\w+$")


def image_key(image: str, coco_ids: Mapping[int, int] | None = None) -> str:
    """Name the photo at this path; `coco_ids` maps Visual Genome's ids to COCO's."""
    if found := _COCO_NAME.search(image):
        return f"coco/{int(found[1] or found[2])}"
    if found := _VG_NAME.search(image):
        coco_id = (coco_ids or {}).get(int(found[1]))
        return f"vg/{int(found[1])}" if coco_id is None else f"coco/{coco_id}"
    return image
