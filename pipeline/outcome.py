"""A finished job's reports as a manifest."""

import os
import platform
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

import msgspec

from ..schemas.errors import VlfoilError
from ..schemas.manifest import Manifest, RuleCount
from ..schemas.rows import fingerprint
from ..storage.commit import Draft
from ..storage.exclusion_list import ExclusionList, ExclusionMatch
from ..storage.folders import read_file
from ..storage.image_list import ImageMatch
from ..storage.parquet import read_parquet
from ..storage.shards import Shard, with_shards
from ..transforms.batches import Count, Note
from .networks import nvidia_cards
from .reading import FileAccount
from .request import Request
from .tasks import WhyFile

_NO_ROWS_HINT = "no_rows_hint"  # the name of a note that is only for the error
_COUNTED = ("drops", "slots", "complete", "below_scene_bound", "scenes_unknown", "pictures")
_RULES_NAMED = 5
_DEVICE_NOTES = {
    "embedder_device": "word embedding",
    "faiss": "word search",
    "picture_encoder_device": "picture embedding",
    "checker_device": "label checking",
    "scene_search_device": "scene search",
}
_PACKAGES = (
    *("vlfoil", "apache-beam", "pyarrow", "polars", "numpy", "msgspec"),
    *(
        "sentence-transformers",
        "transformers",
        "torch",
        "faiss-cpu",
        "faiss-gpu",
        "spacy-lookups-data",
        "pillow",
    ),
)


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def completed(
    planned: Manifest, reports: Sequence[object], draft: Draft, words: ExclusionList | None
) -> Manifest:
    """Add what the job found to what was known before it. Fails if there are no rows."""
    accounts = sorted(report for report in reports if isinstance(report, FileAccount))
    notes = sorted({report for report in reports if isinstance(report, Note)}, key=str)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for report in reports:
        if isinstance(report, Count):
            counts[report.group][report.name] += report.amount
        elif isinstance(report, ImageMatch):
            counts["images"].update(entries=report.entries, matched=report.matched, photos=len(report.keys))
    rules = _by_rule(counts["rules"])
    for rule in rules.values():
        counts["drops"][rule.drop] += rule.slots + rule.pairs
    reasons = (report.file for report in reports if isinstance(report, WhyFile))
    manifest = msgspec.structs.replace(
        planned,
        inputs={account.name: account.entry for account in accounts},
        rejected=[account.rejected for account in accounts if account.rejected],
        search={note.name: note.value for note in notes if note.name != _NO_ROWS_HINT},
        rules=rules,
        why=sorted(reasons, key=lambda file: file.path),
        excluded=_match(words, reports).counts if words else {},
        excluded_images=dict(counts["images"]),
        **{group: dict(sorted(counts[group].items())) for group in _COUNTED},
    )
    shards = [report for report in reports if isinstance(report, Shard)]
    if not shards:
        hints = [str(note.value) for note in notes if note.name == _NO_ROWS_HINT]
        raise VlfoilError(_why_no_rows(manifest, hints))
    return with_shards(manifest, shards, fingerprint(_staged_ids(draft, shards)))


def devices(manifest: Manifest) -> dict[str, str]:
    """Where each network and search ran."""
    return {work: str(manifest.search[key]) for key, work in _DEVICE_NOTES.items() if key in manifest.search}


def remarks(
    manifest: Manifest, reports: Sequence[object], request: Request, words: ExclusionList | None
) -> Iterator[str]:
    """What the builder should hear, and the manifest does not say."""
    if words:
        yield _match(words, reports).message
    yield from (report.message for report in reports if isinstance(report, ImageMatch))
    on_cpu = [work for work, device in devices(manifest).items() if device == "cpu"]
    networks = [work for work in on_cpu if "search" not in work]
    if request.gpu and networks:
        yield (
            f"--gpu was given, but {' and '.join(networks)} ran on the CPU. Check that the image was built "
            "with EXTRA=gpu, and that the workers' log shows a driver."
        )
    elif on_cpu and (request.device or "").startswith("cuda"):
        yield (
            f"--device {request.device} was given, but {' and '.join(on_cpu)} ran on the CPU. "
            "A GPU search needs faiss-gpu (the `gpu` extra) in place of faiss-cpu."
        )
    elif networks and not request.device and os.environ.get("CUDA_VISIBLE_DEVICES") != "" and nvidia_cards():
        yield (
            f"This machine has an NVIDIA GPU, but {' and '.join(networks)} ran on the CPU: "
            "this build of torch does not suit its driver. `make install` picks one that does."
        )


def _match(words: ExclusionList, reports: Sequence[object]) -> ExclusionMatch:
    counts = (report for report in reports if isinstance(report, Count))
    return words.match(count.name for count in counts if count.group == "excluded_entry" and count.amount)


def _by_rule(amounts: Mapping[str, int]) -> dict[str, RuleCount]:
    """The amounts are named `DROP/RULE/slots` or `DROP/RULE/pairs`."""
    rules: dict[str, RuleCount] = {}
    for name, amount in sorted(amounts.items()):
        drop, rule, unit = name.split("/")
        setattr(rules.setdefault(rule, RuleCount(drop)), unit, amount)
    return rules


def _staged_ids(draft: Draft, shards: Sequence[Shard]) -> Iterator[str]:
    for shard in shards:
        data = read_file(draft.folder, draft.staged(shard.file.path))
        yield from read_parquet(data, ["id"])["id"].to_pylist()


def _why_no_rows(manifest: Manifest, hints: Sequence[str]) -> str:
    used = sum(entry["used"] for entry in manifest.inputs.values())
    start = f"the build gave no rows, so nothing was written. It used {used:,} records"
    reasons = Counter(manifest.drops)
    for name, rule in manifest.rules.items():
        reasons[rule.drop] -= rule.slots + rule.pairs
        reasons[name] += rule.slots + rule.pairs
    if commonest := [f"{reason} {count:,}" for reason, count in (+reasons).most_common(_RULES_NAMED)]:
        cause = f", and all that they offered was dropped, most often as {', '.join(commonest)}."
    else:
        cause = ", which hold nothing that has a replacement."
    return " ".join([start + cause, *(hints or [_usual_remedy(manifest)])])


def _usual_remedy(manifest: Manifest) -> str:
    if manifest.pictures and not manifest.pictures.get("readable"):
        return "No picture could be read, so check --images: a photo's `image` is its path below that folder."
    if manifest.options["sampling"] == "mirrored":
        return (
            'A mirrored row needs its false caption to be true of another image, such as "red apple" here '
            'and "green apple" there. Add annotations, or try --sampling random.'
        )
    return "A replacement comes from the input's other words, so add more varied annotations."
