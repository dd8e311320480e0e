"""Apply rules, and keep account of what they drop: for the manifest, and by word for `vlfoil why`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import polars as pl
import pyarrow as pa

from ..arrays import first_of_each, marked
from ..batches import Batch, Output, counts
from ..hashing import mix
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Slots
from ..slot_kinds import WORD_COLUMNS
from ..vocabulary.table import NO_WORD, Vocabulary
from .candidates import Candidates
from .order import REASONS
from .rule import Reason, Rule

_EXAMPLE = ("view", "slot_kind", *WORD_COLUMNS)
_TALLIES = {tally: number for number, tally in enumerate(product(REASONS, ("slots", "pairs")))}


class Ledger:
    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self._entries: list[dict[str, np.ndarray]] = []

    def passing(self, candidates: Candidates, rules: Sequence[Rule], unit: str = "pairs") -> np.ndarray:
        """The positions of the candidates that pass. The others count under the first rule that they fail."""
        positions, kept = np.arange(len(candidates)), np.ones(len(candidates), bool)
        for rule in rules:
            if not len(positions):
                break
            if not len(dropped := np.flatnonzero(rule(candidates) & kept)):
                continue
            self.add(rule, candidates.only(dropped), unit)
            kept[dropped] = False
            if 4 * np.count_nonzero(kept) < 3 * len(kept):  # narrowing forgets what the rules have worked out
                rest = np.flatnonzero(kept)
                candidates, positions, kept = candidates.only(rest), positions[rest], kept[rest]
        return positions[kept]

    def screened(self, slots: Slots, rules: Sequence[Rule], counted: Cooccurrences | None = None) -> Slots:
        """The slots that pass as they were labelled."""
        return slots.only(
            marked(len(slots), self.passing(Candidates.as_labelled(slots, counted), rules, "slots"))
        )

    def without(self, slots: Slots, dropped: np.ndarray, reason: Reason) -> Slots:
        self.count(slots, dropped, reason)
        return slots.only(~dropped)

    def count(self, slots: Slots, dropped: np.ndarray, reason: Reason) -> None:
        self.add(reason, Candidates.as_labelled(slots).only(np.flatnonzero(dropped)), "slots")

    def add(self, reason: Reason, dropped: Candidates, unit: str) -> None:
        """Count by the slot's word, and keep its candidates in the view of the lowest hash as examples."""
        if not len(dropped):
            return
        self.totals[f"{reason.drop}/{reason.name}/{unit}"] += len(dropped)
        word, view = dropped.original.astype(np.intp), dropped["view"]
        lowest = np.empty(len(dropped.vocabulary.words.key), np.uint64)
        lowest[word] = view
        np.minimum.at(lowest, word, view)
        examples = dropped.only(np.flatnonzero((view == lowest.take(word)) & (word != NO_WORD)))
        count = np.zeros(len(examples), np.int64)
        words, first = np.unique(examples.original, return_index=True)
        count[first] = np.bincount(word + 1)[words + 1]
        self._entries.append(
            {
                "tally": np.full(len(count), _TALLIES[reason.name, unit], np.int16),
                "count": count,
                "original": examples.original,
                "replacement": examples.replacement.astype(np.int32),
                **{name: examples[name] for name in _EXAMPLE},
            }
        )

    def outputs(self) -> Iterator[Output]:
        yield from counts("rules", self.totals)
        if self._entries:
            columns = {name: np.concatenate([e[name] for e in self._entries]) for name in self._entries[0]}
            yield Batch("ledgers", 0, {"drops": pa.table(columns)})


def summed(entries: pa.Table, vocabulary: Vocabulary) -> pl.DataFrame:
    """One entry for each word, rule and unit. Its example rests on the words' texts, not on their numbers."""
    column = {name: entries[name].to_numpy() for name in entries.column_names}
    key = column["original"].astype(np.int64) * len(_TALLIES) + column["tally"]
    entry = np.unique(key, return_inverse=True)[1]
    words = (vocabulary.words.key.take(column[name]) for name in ("replacement", *WORD_COLUMNS))
    examples = first_of_each(entry, column["view"], mix(column["slot_kind"], *words))
    names = pl.DataFrame(list(_TALLIES), ["rule", "unit"], orient="row")[column["tally"][examples]]
    return names.with_columns(
        **{name: column[name][examples] for name in ("original", "replacement", *_EXAMPLE)},
        count=np.bincount(entry, column["count"]).astype(np.int64)[entry[examples]],
    )
