"""A corpus's `README.md`: a Hugging Face dataset card, with each source's terms."""

from hashlib import sha256

from ..schemas.manifest import Manifest
from .card_filtering import filtering
from .credits import licence_fields, licences
from .markdown import markdown_text

CARD = "README.md"
_SEAL = "<!-- Written by vlfoil, which replaces this file unless it has been edited. {} -->\n"
_ORIGINS = {
    "vl-checklist": "[VL-CheckList](https://github.com/om-ai-lab/VL-CheckList) (Zhao et al., 2022)",
    "sugarcrepe": "[SugarCrepe](https://github.com/RAIVNLab/sugar-crepe) (Hsieh et al., 2023)",
}


def dataset_card(manifest: Manifest) -> str:
    """The card's text. Its last line is a hash of the rest, which shows whether anyone has edited it."""
    sections = (
        _header(manifest),
        _introduction(manifest),
        _counts(manifest),
        _assumptions(manifest),
        filtering(manifest.filtered),
        licences(manifest),
    )
    text = "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n\n"
    return text + _seal(text.encode())


def is_untouched_card(data: bytes) -> bool:
    length = len(_seal(b""))
    return data[-length:] == _seal(data[:-length]).encode()


def _seal(text: bytes) -> str:
    return _SEAL.format(sha256(text).hexdigest()[:16])


def _header(manifest: Manifest) -> list[str]:
    configs = ["configs:", "- config_name: default", "  default: true", "  data_files:"]
    for split in manifest.splits:
        configs += [f"  - split: {split}", f"    path: data/{split}-*.parquet"]
    if manifest.images:
        configs += ["- config_name: images", "  data_files:", "  - split: all_images"]
        configs += ["    path: images/*.parquet"]
    about = ["pretty_name: vlfoil corpus", "language:", "- en", "tags:", "- vision-language", "- vlfoil"]
    return ["---", *about, *licence_fields(manifest), *configs, "---"]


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
        origin = _ORIGINS.get(manifest.origin) or markdown_text(manifest.origin)
        lines += [f"The rows were imported from {origin}, whose terms apply too."]
    if manifest.options.get("sampling") == "mirrored":
        lines += [
            "Each row has a twin (`mirror_id`) with another image and the captions the other way round, so",
            "a model that sees only the text scores 50%. Keep twins together when you filter.",
        ]
    pictures = "The `images` configuration holds each picture once. " if manifest.images else ""
    lines += ["", f"{pictures}The `image` column is a path below an images folder."]
    if manifest.flipped:
        lines += [
            f"{manifest.flipped:,} rows have an `image` that starts with `flipped/` (format 2).",
            "No such file exists: take the rest of the path, and flip that picture left to right.",
            "Their boxes are flipped already"
            + (", and so are their pictures in `images`." if manifest.images else "."),
        ]
    lines += ["", f"Cite the corpus by its fingerprint, `{manifest.fingerprint}`."]
    if manifest.options.get("pictures"):
        lines += [
            "Networks looked at the pictures to choose its rows, and another machine may differ on a few.",
            "So share the corpus itself: the command alone may not give this fingerprint again.",
        ]
    return [*lines, "`manifest.json` has its options, input hashes and versions."]


def _counts(manifest: Manifest) -> list[str]:
    lines = ["## Rows", "", "| Split | Rows |", "|---|--:|"]
    lines += [f"| {split} | {rows:,} |" for split, rows in manifest.splits.items()]
    for title, cells in (("Cell", manifest.cells), ("Swaps", manifest.swaps)):
        if cells:
            lines += ["", f"| {title} | Rows |", "|---|--:|"]
            lines += [f"| {cell} | {sum(by_source.values()):,} |" for cell, by_source in cells.items()]
    return lines


def _assumptions(manifest: Manifest) -> list[str]:
    points = []
    if complete := _by_source(manifest.complete, "photos"):
        points += [
            f"- These sources are taken to list every instance of their own classes: {complete}."
            " Where one left a thing unlabelled, a false caption may be true."
        ]
    if below := _by_source(manifest.below_scene_bound, "rows"):
        bound = manifest.options.get("min_scene_match")
        points += [
            f"- The build kept object rows whose twins' scenes are less alike (`scene_match`) than {bound}:"
            f" {below}. The scene alone may answer those."
        ]
    if unknown := _by_source(manifest.scenes_unknown, "rows"):
        points += [f"- The labels could not tell how alike these object rows' scenes are: {unknown}."]
    if checker := manifest.search.get("checker"):
        points += [
            f"- Labels that the model {markdown_text(str(checker))} doubted were left out."
            " The corpus favours that model, and others like it."
        ]
    return ["## Assumptions and limits", "", *points] if points else []


def _by_source(counts: dict[str, int], unit: str) -> str:
    return ", ".join(
        f"{markdown_text(source)} ({count:,} {unit})" for source, count in counts.items() if count
    )
