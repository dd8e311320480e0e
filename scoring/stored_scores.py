"""Save scores as they come, each with a stamp of its inputs, and reuse only those that are still right."""

import time
from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc

from ..models.interface import ServedScorer
from .run_folder import STAMP, RunFolder
from .score_inputs import ModelInputs
from .sitting import Sitting

_SAVE_EVERY = (1.0, 30.0)  # seconds: soon at first, then less often, so that a long run has few files


class StoredScores:
    """The scores of `rows` in a run's folder."""

    def __init__(self, run: RunFolder, rows: pa.Table, inputs: ModelInputs, sitting: Sitting) -> None:
        self._run, self._inputs, self._sitting = run, inputs, sitting
        self._rows = rows.select(["id", "image", *sitting.questionnaire.extra_columns])
        self._unsaved: list[pa.Table] = []
        self.tables = self._reusable(rows)
        self._started = self._saved = time.monotonic()

    def lacking(self, rows: pa.Table) -> pa.Table:
        if not self.tables:
            return rows
        return rows.filter(
            pc.invert(pc.is_in(rows["id"], pa.concat_tables(self.tables)["id"].combine_chunks()))
        )

    def add(self, scores: pa.Table) -> None:
        self._unsaved.append(scores)
        now = time.monotonic()
        if now - self._saved >= min(max(_SAVE_EVERY[0], (now - self._started) / 20), _SAVE_EVERY[1]):
            self.flush()
            self._saved = now

    def flush(self) -> None:
        if sum(map(len, self._unsaved)):
            scores = pa.concat_tables(self._unsaved).combine_chunks()
            self.tables.append(scores.append_column(STAMP, self._stamps(scores)))
            self._run.add(self.tables[-1])
        self._unsaved.clear()

    def _reusable(self, rows: pa.Table) -> list[pa.Table]:
        run, stored = self._run, self._run.scores()
        if stored is None:
            return []
        stored = stored.filter(pc.is_in(stored["id"], rows["id"].combine_chunks()))
        stamped = stored.filter(stored[STAMP].is_valid())
        right = stamped.filter(pc.equal(stamped[STAMP], self._stamps(stamped)))
        held, known, kept = (pc.count_distinct(table["id"]).as_py() for table in (stored, stamped, right))
        if kept < known / 2:
            raise run.refusal([f"{known - kept:,} of its {known:,} rows were scored on other pictures"])
        is_free = not isinstance(self._sitting.scorer, ServedScorer)
        if kept and is_free and (change := self._sitting.recheck.disagreement(rows, right)):
            raise run.refusal([change])
        if kept:
            self._sitting.say(f"{kept:,} of {len(rows):,} rows are already scored in {run.path}.")
        if kept < held:
            self._sitting.say(
                f"{held - kept:,} rows are scored again: their pictures have changed, or were not recorded."
            )
        return [right] if kept else []

    def _stamps(self, scores: pa.Table) -> pa.Array:
        """For each score, its picture's hash, joined with all else that moves it and is not in its id."""
        # Looked up from the few scores, as a run's rows may be millions.
        rows = self._rows.filter(pc.is_in(self._rows["id"], scores["id"].combine_chunks()))
        rows = rows.take(pc.index_in(scores["id"], rows["id"].combine_chunks()))
        digests = self._inputs.digests(rows)
        stamps = [digests[image] for image in rows["image"].to_pylist()]
        if extras := self._sitting.questionnaire.extra_columns:
            stamps = [
                blake2b(repr(parts).encode(), digest_size=16).hexdigest()
                for parts in zip(stamps, *(rows[name].to_pylist() for name in extras), strict=True)
            ]
        return pa.array(stamps, pa.string())
