"""A corpus's `README.md`: a Hugging Face dataset card, with each source's terms."""

import json
from hashlib import sha256
from typing import NamedTuple

from ..schemas.manifest import Manifest

CARD = "README.md"
_SEAL = "<!-- Written by vlfoil, which replaces this file unless it has been edited. {} -->\n"


class Terms(NamedTuple):
    title: str
    credit: str
    licence: str
    address: str


TERMS = {
    "vg": Terms(
        "Visual Genome",
        "Krishna et al., 2017",
        "CC BY 4.0",
        "https://homes.cs.washington.edu/~ranjay/visualgenome/",
    ),
    "swig": Terms(
        "SWiG, which extends imSitu",
        "Pratt et al., 2020; Yatskar et al., 2016",
        "MIT",
        "https://github.com/allenai/swig",
    ),
    "vaw": Terms(
        "VAW",
        "Pham et al., 2021",
        "Adobe Research License: non-commercial research only, derived data too",
        "https://github.com/adobe-research/vaw_dataset",
    ),
    "sugarcrepe": Terms(
        "SugarCrepe, on COCO's captions",
        "Hsieh et al., 2023; Lin et al., 2014",
        "MIT; COCO's captions are CC BY 4.0",
        "https://github.com/RAIVNLab/sugar-crepe",
    ),
    "hake": Terms(
        "HAKE, which extends HICO",
        "Li et al., 2020; Chao et al., 2018",
        "MIT",
        "https://github.com/DirtyHarryLYL/HAKE",
    ),
}
_ORIGINS = {
    "vl-checklist": "[VL-CheckList](https://github.com/om-ai-lab/VL-CheckList) (Zhao et al., 2022)",
    "sugarcrepe": "[SugarCrepe](https://github.com/RAIVNLab/sugar-crepe) (Hsieh et al., 2023)",
}
_VAW_LICENCE = f"{TERMS['vaw'].address}/blob/main/LICENSE.md"


def dataset_card(manifest: Manifest) -> str:
    """The card's text. Its last line is a hash of the rest, which shows whether anyone has edited it."""
    sections = (_header(manifest), _introduction(manifest), _counts(manifest), licences(manifest))
    text = "\n\n".join("\n".join(lines) for lines in sections) + "\n\n"
    return text + _seal(text.encode())


def is_untouched_card(data: bytes) -> bool:
    length = len(_seal(b""))
    return data[-length:] == _seal(data[:-length]).encode()


def _seal(text: bytes) -> str:
    return _SEAL.format(sha256(text).hexdigest()[:16])


def _credited(manifest: Manifest) -> list[str]:
    """The sources read; VAW's pictures and their sizes are Visual Genome's."""
    sources = {*manifest.sources, *(["vg"] if "vaw" in manifest.sources else [])}
    return [name for name in TERMS if name in sources] + sorted(sources - set(TERMS))


def _header(manifest: Manifest) -> list[str]:
    sources = _credited(manifest)
    if "vaw" in sources:
        licence = ["license: other", "license_name: adobe-research-license", f"license_link: {_VAW_LICENCE}"]
    elif manifest.origin != "build" or not sources or set(sources) - set(TERMS):
        licence = ["license: unknown"]
    else:
        licence = ["license: cc-by-4.0" if "vg" in sources else "license: mit"]
    configs = ["configs:", "- config_name: default", "  default: true", "  data_files:"]
    for split in manifest.splits:
        configs += [f"  - split: {split}", f"    path: data/{split}-*.parquet"]
    if manifest.images:
        configs += ["- config_name: images", "  data_files:", "  - split: all_images"]
        configs += ["    path: images/*.parquet"]
    about = ["pretty_name: vlfoil corpus", "language:", "- en", "tags:", "- vision-language", "- vlfoil"]
    return ["---", *about, *licence, *configs, "---"]


def _introduction(manifest: Manifest) -> list[str]:
    lines = [
        "# vlfoil corpus",
        "",
        "Each row is an image, a true caption (`positive`) and a false one (`negative`). A model gets the",
        "row right when it scores the true caption higher.",
        "",
    ]
    if manifest.origin == "build":
        lines += [
            f"The method follows {_ORIGINS['vl-checklist']}.",
            "A program made the false captions from annotations, so a few may be true of their image.",
        ]
    else:
        origin = _ORIGINS.get(manifest.origin, manifest.origin)
        lines += [f"The rows were imported from {origin}, whose terms apply too."]
    if manifest.options.get("sampling") == "mirrored":
        lines += [
            "Each row has a twin (`mirror_id`) with another image and the captions the other way round, so",
            "a model that sees only the text scores 50%. Keep twins together when you filter.",
        ]
    pictures = "The `images` configuration holds each picture once. " if manifest.images else ""
    return [
        *lines,
        "",
        f"{pictures}The `image` column is a path below an images folder.",
        f"Cite the corpus by its fingerprint, `{manifest.fingerprint}`.",
        "`manifest.json` has its options, input hashes and versions.",
    ]


def _counts(manifest: Manifest) -> list[str]:
    lines = ["## Rows", "", "| Split | Rows |", "|---|--:|"]
    lines += [f"| {split} | {rows:,} |" for split, rows in manifest.splits.items()]
    for title, cells in (("Cell", manifest.cells), ("Swaps", manifest.swaps)):
        if cells:
            lines += ["", f"| {title} | Rows |", "|---|--:|"]
            lines += [f"| {cell} | {sum(by_source.values()):,} |" for cell, by_source in cells.items()]
    return lines


def licences(manifest: Manifest) -> list[str]:
    """The Markdown lines that credit each source and state its terms."""
    lines = ["## Licences and credits", ""]
    if "vaw" in manifest.sources:
        lines += [
            "**Non-commercial.** VAW's files were read to make this corpus, so the whole of it is for",
            "non-commercial research only. Whoever passes it on must include a copy of",
            f"[VAW's licence]({_VAW_LICENCE}).",
            "",
        ]
    lines += ["| Source | Annotations by | Licence |", "|---|---|---|"]
    for source in _credited(manifest):
        if terms := TERMS.get(source):
            lines += [f"| [{terms.title}]({terms.address}) | {terms.credit} | {terms.licence} |"]
        else:
            name = json.dumps(source, ensure_ascii=False)[1:-1].replace("|", "\\|").replace("`", "'")
            lines += [f"| `{name}` | its own authors | not known to vlfoil; ask its authors |"]
    return [*lines, "", "These licences cover the annotations. The pictures have their owners' terms."]
