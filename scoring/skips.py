"""Rows that can't be scored. They leave with their twins, and are counted by reason."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from ..schemas.errors import VlfoilError
from ..schemas.rows import FLIPPED
from ..storage.picture_shapes import Shape, are_many
from .score_inputs import ModelInputs
from .selection import without

_EXAMPLES = 5
_DIRECTIONS = r"\b(left|right|above|below)\b"


@dataclass
class Skips:
    inputs: ModelInputs
    skip_missing: bool
    rows: Counter[str] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)  # by image

    def copy(self) -> "Skips":
        return replace(self, rows=self.rows.copy(), faults=self.faults.copy())

    def leave_out(self, rows: pa.Table, reason: str, column: str, values: Collection[str]) -> pa.Table:
        kept = without(rows, column, values)
        self.rows += Counter({reason: len(rows) - len(kept)})
        return kept

    def without_flipped(self, rows: pa.Table) -> pa.Table:
        """Features were found on the photo as it is, so a region model can't be shown it flipped."""
        if self.inputs.features is None:
            return rows
        flipped = rows["id"].filter(pc.starts_with(rows["image"], FLIPPED))
        kept = self.leave_out(rows, "flipped", "id", flipped.to_pylist())
        if not len(kept):
            raise VlfoilError("Every twin has a flipped picture, and those have no region features.")
        return kept

    def usable(self, rows: pa.Table) -> pa.Table:
        """Read each picture's header, and keep the rows whose picture is there and is the annotated one."""
        shapes, missing = self.inputs.survey(rows)
        kept = self.without_missing(rows, missing)
        sizes = rows.select(["image", "image_width", "image_height"]).drop_null()
        distinct = sizes.group_by(sizes.column_names).aggregate([]).to_pydict()
        photos, misfits, turned = set(), {}, set()
        for image, *size in zip(*distinct.values(), strict=True):
            if shape := shapes.get(image):
                photos.add(image.removeprefix(FLIPPED))
                if not shape.fits(*size):
                    misfits[image] = self._misfit(image, shape, *size)
                elif shape.is_turned_from(*size):
                    turned.add(image)
        kept = self.leave_out(kept, "wrong_shape", "image", misfits)
        named = {image.removeprefix(FLIPPED): misfits[image] for image in sorted(misfits)}
        if named and (not len(kept) or are_many(len(named), len(photos), self.skip_missing)):
            raise _refusal(
                f"{len(named):,} of {len(photos):,} pictures have another shape than annotated",
                named.values(),
                "They are probably other photos. Check --images (DIR, or PREFIX=DIR).",
            )
        self.faults |= named
        return self._without_turned(kept, turned)

    def without_missing(self, rows: pa.Table, faults: Mapping[str, str]) -> pa.Table:
        kept = self.leave_out(rows, "missing", "image", faults)
        named = {image.removeprefix(FLIPPED): fault for image, fault in faults.items()}
        self.faults |= named
        if not named or (self.skip_missing and len(kept)):
            return kept
        # An unreadable picture must not hide behind many missing ones.
        images = sorted(named, key=lambda image: not self.inputs.pictures.has(image))
        count = "1 image is" if len(images) == 1 else f"{len(images):,} images are"
        remedy = "Check --images (DIR, or PREFIX=DIR)" if self.inputs.features is None else "Check --features"
        if self.skip_missing:
            remedy += ": no row is left."
        else:
            remedy += ", or give --skip-missing to leave out their rows and twins."
        raise _refusal(f"{count} missing or unreadable", (named[image] for image in images), remedy)

    def without_unanswered(self, rows: pa.Table, reasons: Mapping[str, str]) -> pa.Table:
        counts = Counter(reasons.values())
        for reason in sorted(counts):
            rows = self.leave_out(rows, str(reason), "id", [row for row in reasons if reasons[row] == reason])
        if not len(rows):
            found = " and ".join(f"{count:,} {reason}" for reason, count in counts.items())
            raise VlfoilError(
                f"No twin has all of its answers ({found}). Try another --ask, --prompt or --max-tokens."
            )
        return rows

    def found_faults(self) -> list[str]:
        """Those of pictures that are there, which a user would not notice otherwise."""
        return [fault for image, fault in self.faults.items() if self.inputs.pictures.has(image)]

    def _misfit(self, image: str, shape: Shape, width: int, height: int) -> str:
        photo = image.removeprefix(FLIPPED)
        return f"{self.inputs.pictures.path(photo) or photo}: {shape.misfit(width, height)}"

    def _without_turned(self, rows: pa.Table, images: set[str]) -> pa.Table:
        """What was left or above in the stored pixels is not so in the upright picture."""
        if not images:
            return rows
        spatial = (pc.field("kind") == "spatial") & pc.field("image").isin(list(images))
        false = rows.filter(spatial & pc.match_substring_regex(pc.field("positive"), _DIRECTIONS))
        kept = self.leave_out(rows, "turned", "id", false["id"].to_pylist())
        if not len(kept):
            raise VlfoilError(
                "Every row names a direction on a picture that was annotated lying on its side."
                " Build the corpus with --images, or from upright pictures."
            )
        return kept


def _refusal(problem: str, faults: Iterable[str], remedy: str) -> VlfoilError:
    lines = [f"  {fault}" for fault in faults]
    more = [f"  and {len(lines) - _EXAMPLES:,} more"] if len(lines) > _EXAMPLES else []
    return VlfoilError("\n".join([f"{problem}:", *lines[:_EXAMPLES], *more, remedy]))
