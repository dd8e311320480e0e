"""Apply rules, and keep account of what they drop: for the manifest, and by word for `vlfoil why`."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from ..arrays import marked
from ..batches import Batch, Output, counts
from ..hashing import mix
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Slots
from ..slot_kinds import WORD_COLUMNS
from ..vocabulary.table import NO_WORD, Vocabulary
from .candidates import Candidates
from .rule import Reason, Rule

_EXAMPLE = ("view", "slot_kind", *WORD_COLUMNS)


class Ledger:
    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        self._reasons: list[tuple[str, str]] = []  # a rule's name and a unit, for each of the entries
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
        self._reasons.append((reason.name, unit))
        self._entries.append(
            {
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
            reason = np.arange(len(self._entries)).repeat([len(entry["count"]) for entry in self._entries])
            entries = pl.DataFrame(self._reasons, ["rule", "unit"], orient="row")[reason].with_columns(
                **columns
            )
            yield Batch("ledgers", 0, {"drops": entries.to_arrow()})


def summed(entries: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """One entry for each word, rule and unit. Its example rests on the words' texts, not on their numbers."""
    words = (vocabulary.words.key[entries[name].to_numpy()] for name in ("replacement", *WORD_COLUMNS))
    ranked = entries.with_columns(rank=mix(entries["slot_kind"].to_numpy(), *words)).sort("view", "rank")
    return ranked.group_by("original", "rule", "unit").agg(pl.sum("count"), pl.exclude("count").first())
