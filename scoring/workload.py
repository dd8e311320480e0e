"""The rows that a model is to be scored on, with their pictures, and the summary of its scores."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import msgspec
import pyarrow as pa

from ..schemas.errors import OptionError
from ..schemas.manifest import Manifest
from ..schemas.rows import fingerprint
from ..storage.corpus import open_corpus
from ..storage.pictures import ImageFolders, StrPath
from .questions import Questionnaire
from .run import Provenance, join_scores
from .score_inputs import ModelInputs
from .selection import HUB_PREFIX, corpus_folder, listed_keys, sample_rows, select_split, without
from .sitting import Outcome
from .skips import Skips

_FAULTS_NAMED, _FAULTS_RECORDED = 5, 100

Say = Callable[[str], None]


@dataclass(frozen=True)
class Selection:
    """The options that choose rows, and what is asked of each."""

    split: str = "test"
    limit: int | None = None
    seed: int = 0
    skip_missing: bool = False
    exclude_images: StrPath | None = None
    paraphrases: bool = False
    hide_object: bool = False

    def __post_init__(self) -> None:
        if self.limit is not None and (not isinstance(self.limit, int) or self.limit < 1):
            raise OptionError(f"--limit is a number of rows, at least 1, not {self.limit!r}.")

    def sample(self, rows: pa.Table) -> pa.Table:
        sample = rows if self.limit is None else sample_rows(rows, self.limit, self.seed)
        if not len(sample):
            raise OptionError("--limit 1 can't hold a row and its twin. Give 2 or more.")
        return sample


class Workload:
    def __init__(
        self,
        corpus: StrPath,
        images: ImageFolders,
        features: str | None,
        selection: Selection,
        say: Say,
        check: Callable[[Provenance], None] = lambda provenance: None,
    ) -> None:
        """`check` may refuse the work before any picture is read."""
        if selection.hide_object and features is not None:
            raise OptionError("--hide-object paints pictures, and a model that takes --features sees none.")
        folder = corpus_folder(corpus)
        opened = open_corpus(folder)
        self.inputs, self._selection = ModelInputs(images, folder, features), selection
        in_split = select_split(opened.rows, selection.split)
        excluded_keys = listed_keys(opened.rows, selection.exclude_images, say)
        wanted = without(in_split, "image_key", excluded_keys)
        if not len(wanted):
            raise OptionError(f"--exclude-images {selection.exclude_images} leaves no row to score.")
        self._excluded = len(in_split) - len(wanted)
        self._provenance = Provenance(
            model={},
            corpus=_corpus_record(opened.manifest),
            selection={
                "split": selection.split,
                "limit": selection.limit,
                "seed": selection.seed if selection.limit else None,
                "excluded_images": fingerprint(excluded_keys) if excluded_keys else None,
                "paraphrases": selection.paraphrases,
                **({"hide_object": True} if selection.hide_object else {}),
            },
            versions=_versions(),
            corpus_path=str(corpus if str(corpus).startswith(HUB_PREFIX) else folder.absolute()),
            images=self.inputs.pictures.folders,
        )
        check(self._provenance)

        self.skips = Skips(self.inputs, selection.skip_missing)
        wanted = self.skips.without_flipped(wanted)
        # Sample after skipping, so that the limit is met; otherwise only the sample's pictures are needed.
        self.rows = selection.sample(
            self.skips.usable(wanted if selection.skip_missing else selection.sample(wanted))
        )
        if selection.paraphrases and self.rows["paraphrase"].null_count == len(self.rows):
            say("None of these rows has a paraphrase, so --paraphrases adds no figure.")
        if selection.hide_object and self.rows["boxes"].null_count == len(self.rows):
            say("None of these rows has `boxes`, so --hide-object adds no figure. A new build gives them.")

    def provenance(self, model: Mapping[str, Any]) -> Provenance:
        return msgspec.structs.replace(self._provenance, model=dict(model))

    def questionnaire(self, provenance: Provenance) -> Questionnaire:
        return Questionnaire(
            self._selection.paraphrases, self._selection.hide_object, provenance.ask == "choice"
        )

    def conclude(self, scores: list[pa.Table], outcome: Outcome, say: Say) -> tuple[pa.Table, dict[str, Any]]:
        """The scored rows, and what their summary says beside the metrics."""
        skips = self.skips.copy()
        rows = skips.without_missing(self.rows, outcome.unreadable)
        rows = skips.without_unanswered(rows, outcome.unanswered)
        if found := skips.found_faults():
            more = f"; and {len(found) - _FAULTS_NAMED:,} more" if len(found) > _FAULTS_NAMED else ""
            say(f"Pictures skipped, with their twins: {'; '.join(found[:_FAULTS_NAMED])}{more}.")
        return join_scores(rows, pa.concat_tables(scores, promote_options="default")), {
            "skipped": skips.rows.total(),
            "skipped_by": dict(skips.rows),
            "skipped_images": len(skips.faults),
            "skipped_pictures": list(dict.fromkeys([*found, *skips.faults.values()]))[:_FAULTS_RECORDED],
            "unanswered": dict(Counter(map(str, outcome.unanswered.values()))),
            "usage": outcome.usage,
            "repeatable": outcome.repeatable,
            "excluded": self._excluded,
        }


def _corpus_record(manifest: Manifest) -> dict[str, Any]:
    """What a report needs of the manifest, as a run is reported without its corpus."""
    extras = {
        "filtered": {
            key: manifest.filtered[key] for key in ("parent", "favours", "review") if key in manifest.filtered
        },
        "below_scene_bound": manifest.below_scene_bound,
        "scenes_unknown": manifest.scenes_unknown,
        **{key: manifest.search.get(key) for key in ("checker", "checker_family")},
    }
    always = {name: getattr(manifest, name) for name in ("fingerprint", "origin", "options")}
    return always | {key: value for key, value in extras.items() if value}


def _versions() -> dict[str, str]:
    versions = {}
    for package in ("vlfoil", "torch", "transformers", "pillow", "open_clip_torch"):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
