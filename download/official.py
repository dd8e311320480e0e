"""Where the official files are published."""

from collections.abc import Collection
from dataclasses import dataclass

from ..transforms.sources.catalogue import SWIG_SPLITS, VAW_SPLITS

_VG = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset"
_VG_PICTURES = "https://cs.stanford.edu/people/rak248/VG_100K_2"
_SWIG = "https://raw.githubusercontent.com/allenai/swig/master/SWiG_jsons"
_SWIG_PICTURES = "https://swig-data-weights.s3.us-east-2.amazonaws.com"
_VAW = "https://raw.githubusercontent.com/adobe-research/vaw_dataset/main/data"
_HAKE = "https://raw.githubusercontent.com/DirtyHarryLYL/HAKE/master"

SHA256 = {
    "image_data.json.zip": "b87a94918cb2ff4d952cf1dfeca0b9cf6cd6fd204c2f8704645653be1163681a",
    "relationships.json.zip": "e648867b8087e4aeb10019a959f914e2580909f1c3e50a21b25de8741679182f",
    "objects.json.zip": "efa456069aedb420b7dabf54f4608c89c78a00de550f1433066e9b6f84fb629c",
    "hico-det-instance-level.tar.gz": "ecc1f1227dac8f73bf790e19b9a14861f5f1c23ea1b176401c161efd641e5b1e",
}


@dataclass(frozen=True)
class Published:
    source: str
    name: str
    home: str  # the address of its folder
    optional: bool = False

    def address(self, base_url: str | None) -> str:
        folder = self.home if base_url is None else f"{base_url.rstrip('/')}/{self.source}"
        return f"{folder}/{self.name}"


@dataclass(frozen=True, kw_only=True)
class Pictures(Published):
    folder: str  # below the images folder
    rough_bytes: int  # for when the server does not say


def annotation_files(sources: Collection[str], hake_large: bool) -> list[Published]:
    vaw_files = (*VAW_SPLITS, "attribute_types.json", "attribute_parent_types.json")
    files = [
        *(Published("vg", f"{name}.json.zip", _VG) for name in ("objects", "attributes", "relationships")),
        *(Published("vg", f"{name}_alias.txt", _VG, optional=True) for name in ("object", "relationship")),
        *(Published("swig", name, _SWIG) for name in ("imsitu_space.json", *SWIG_SPLITS)),
        *(Published("vaw", name, _VAW) for name in vaw_files),
        *(Published("hake", name, f"{_HAKE}/Config") for name in ("hico_hoi_list.txt", "Part_State_76.txt")),
        Published("hake", "hico-det-instance-level.tar.gz", f"{_HAKE}/Annotations"),
    ]
    if hake_large:
        files.append(Published("hake", "hake_large_annotation.tar.gz", f"{_HAKE}/Annotations"))
    index = [Published("vg", "image_data.json.zip", _VG)] if _uses_vg_photos(sources) else []
    return index + [file for file in files if file.source in sources]


def picture_archives(sources: Collection[str]) -> list[Pictures]:
    vg = [
        Pictures("vg", "images.zip", _VG_PICTURES, folder="vg/VG_100K", rough_bytes=10 * 10**9),
        Pictures("vg", "images2.zip", _VG_PICTURES, folder="vg/VG_100K_2", rough_bytes=6 * 10**9),
    ]
    swig = [Pictures("swig", "images_512.zip", _SWIG_PICTURES, folder="swig", rough_bytes=14 * 10**9)]
    return (vg if _uses_vg_photos(sources) else []) + (swig if "swig" in sources else [])


def _uses_vg_photos(sources: Collection[str]) -> bool:
    return "vg" in sources or "vaw" in sources
