"""The credits and licences of a corpus's sources, for its card and its exports."""

import re
from urllib.parse import quote

from ..schemas.manifest import Manifest, Terms
from .markdown import markdown_text

# For manifests that name these sources without their terms: imports, and the first release's corpora.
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
_VAW_LICENCE = f"{TERMS['vaw'].address}/blob/main/LICENSE.md"
_HUB_NAME = re.compile(
    r"(mit|apache-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0)(?=$|;|-for-the-annotations)",
)


def licence_fields(manifest: Manifest) -> list[str]:
    """The card's YAML lines that name the strictest licence, as the Hugging Face hub spells it."""
    if _has_vaw(manifest):
        return ["license: other", "license_name: adobe-research-license", f"license_link: {_VAW_LICENCE}"]
    stated = ["-".join(terms.licence.lower().split()) for terms in _credited(manifest).values()]
    if manifest.origin != "build" or not stated or not all(stated):
        return ["license: unknown"]
    names = {found[1] if (found := _HUB_NAME.match(licence)) else "other" for licence in stated}
    for laxest in ("cc0-1.0", "mit", "cc-by-4.0"):
        names = names - {laxest} or names
    return [f"license: {names.pop() if len(names) == 1 else 'other'}"]


def licences(manifest: Manifest) -> list[str]:
    """The Markdown lines that credit each source and state its terms."""
    lines = ["## Licences and credits", ""]
    if _has_vaw(manifest):
        lines += [
            "**Non-commercial.** VAW's files were read to make this corpus, so the whole of it is for",
            "non-commercial research only. Whoever passes it on must include a copy of",
            f"[VAW's licence]({_VAW_LICENCE}).",
            "",
        ]
    lines += ["| Source | Annotations by | Licence |", "|---|---|---|"]
    for source, terms in _credited(manifest).items():
        title = markdown_text(terms.title or source)
        if terms.address.startswith(("https://", "http://")):
            title = f"[{title}]({quote(terms.address, safe=':/?&=#%~+')})"
        credit = markdown_text(terms.credit) or "its own authors"
        licence = markdown_text(terms.licence) or "not known to vlfoil; ask its authors"
        lines += [f"| {title} | {credit} | {licence} |"]
    return [*lines, "", "These licences cover the annotations. The pictures have their owners' terms."]


def _credited(manifest: Manifest) -> dict[str, Terms]:
    """The sources read; VAW's pictures and their sizes are Visual Genome's."""
    sources = {*manifest.sources, *manifest.terms, *(["vg"] if _has_vaw(manifest) else [])}
    ordered = [name for name in TERMS if name in sources] + sorted(sources - set(TERMS))
    return {name: manifest.terms.get(name) or TERMS.get(name, Terms()) for name in ordered}


def _has_vaw(manifest: Manifest) -> bool:
    return "vaw" in manifest.sources
