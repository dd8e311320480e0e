"""Give one partition's slots their replacements, by the recipe's way of sampling."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from ..arrays import marked
from ..batches import Job
from ..neighbours import Search
from ..rules import limits, order
from ..rules.candidates import Candidates
from ..rules.evidence import Evidence, evidence
from ..rules.ledger import Ledger
from ..rules.rule import Rule
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Slots
from ..slot_kinds import ARGUMENT_SWAP, ATTRIBUTE_SWAP
from . import drawn
from .back_off import listed_alone, meeting_key, second_chance
from .mirrored import find_twins, over_the_limit
from .picks import lone_units, picks, with_flipped_twins

_LEFT_RIGHT_OF_A_PHOTO = 3


def needs_a_partner(slots: Slots, job: Job) -> np.ndarray:
    flips = slots.is_left_right & job.recipe.flip
    return ~flips & (job.recipe.sampling == "mirrored")


def partition_key(slots: Slots, job: Job) -> np.ndarray:
    """Possible twins must meet. Other slots need only the rest of their photo."""
    partnered = needs_a_partner(slots, job)
    return np.where(partnered, meeting_key(slots), slots["photo"]) if partnered.any() else slots["photo"]


def within_limit(slots: Slots, job: Job, ledger: Ledger) -> Slots:
    partnered = needs_a_partner(slots, job)
    if not partnered.any():
        return slots
    return ledger.without(slots, over_the_limit(slots, job.recipe.seed) & partnered, limits.COMMON_CAPTION)


class Sampler:
    def __init__(self, job: Job, counted: Cooccurrences | None = None) -> None:
        self.job, self.seed, self.counted = job, job.recipe.seed, counted
        self.ledger, self.search = Ledger(), Search(job.device)

    def replacements(self, slots: Slots, rules: Sequence[Rule]) -> list[pl.DataFrame]:
        """`rules` judge a pair of words."""
        slots = self.ledger.screened(within_limit(slots, self.job, self.ledger), order.COUNTED, self.counted)
        slots = self._clearest(slots)
        if self.job.recipe.sampling == "random":
            alone = (*order.CAPTION, *order.ATTRIBUTES, *order.REPLACEMENT_COUNTED)
            return [self._drawn(slots, (*alone, *rules))] if len(slots) else []
        slots = self.ledger.screened(slots, order.REPLACEMENT_COUNTED, self.counted)
        # Where any scene is as good as another, none would be left over for a lone "corn" among weeds.
        any_article = listed_alone(slots) & ~slots.contents.labels_tell_of_scenes(slots["source"])
        slots = slots.with_rows(slots.rows.with_columns(any_article=any_article))
        return self._mirrored(slots, slots.vocabulary.words.converse[slots.word], rules)

    def swaps(self, slots: Slots) -> list[pl.DataFrame]:
        """Swaps arrive screened, so any two that differ are twins."""
        slots = within_limit(slots, self.job, self.ledger)
        other = np.where(slots.are(ARGUMENT_SWAP), slots["object"], slots["other"])
        if self.job.recipe.sampling == "random":
            return [self._lone(Candidates(slots, np.arange(len(slots)), other))]
        return self._mirrored(slots, other, ())

    def _mirrored(self, slots: Slots, when_flipped: np.ndarray, rules: Sequence[Rule]) -> list[pl.DataFrame]:
        """Flip what can be flipped, and pair the rest: as it is, then in plainer captions."""
        partnered = needs_a_partner(slots, self.job)
        flips = Candidates(slots, np.flatnonzero(~partnered), when_flipped[~partnered], self.counted)
        flipped = with_flipped_twins(self._lone(flips.only(self.ledger.passing(flips, rules))))

        slots = slots.only(partnered)
        first, matched, turned_down = self._twins(slots, rules)
        again = (*order.CAPTION, *order.ATTRIBUTES, *(order.COUNTED if self.counted else ()))
        rest, positions = second_chance(slots, matched)
        usable = Ledger().passing(Candidates.as_labelled(rest, self.counted), again)
        second, matched_later, turned_down_later = self._twins(rest.only(marked(len(rest), usable)), rules)
        tried_again = positions[usable]
        left = ~marked(len(slots), np.r_[matched, tried_again[matched_later]])
        turned_down[tried_again[turned_down_later]] = True
        self.ledger.count(slots, left & turned_down, limits.UNLIKE_SCENES)
        self.ledger.count(slots, left & ~turned_down, limits.NO_TWIN)
        return [flipped, first, second]

    def _clearest(self, slots: Slots) -> Slots:
        """Of a photo's left/right facts that need no partner, those between the largest things."""
        lone = np.flatnonzero(slots.is_left_right & ~needs_a_partner(slots, self.job))
        if not len(lone):
            return slots
        columns = {"photo": slots["photo"], "share": slots["share"].round(3), "rank": slots.rank(self.seed)}
        ordered = pl.DataFrame(columns).with_row_index()[lone].sort("share", "rank", descending=True)
        surplus = ordered.filter(pl.int_range(pl.len()).over("photo") >= _LEFT_RIGHT_OF_A_PHOTO)
        return self.ledger.without(
            slots, marked(len(slots), surplus["index"].to_numpy()), limits.CROWDED_PHOTO
        )

    def _twins(self, slots: Slots, rules: Sequence[Rule]) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
        """The picks, their slots' positions, and `Twins.turned_down`."""

        def candidates(own: np.ndarray, other: np.ndarray) -> Candidates:
            return Candidates(slots, own, slots.word[other], self.counted, other)

        def passing(rules: Sequence[Rule], own: np.ndarray, other: np.ndarray) -> np.ndarray:
            return self.ledger.passing(candidates(own, other), rules)

        by_words = [rule for rule in rules if rule in order.BY_WORDS_ALONE]
        bound = self.job.recipe.min_scene_match if slots.is_noun.any() else 0
        twins = find_twins(
            slots, self.seed, bound, partial(passing, by_words), partial(passing, rules), self.search
        )
        both = candidates(np.r_[twins.first, twins.second], np.r_[twins.second, twins.first])
        rank = slots.rank(self.seed)
        unit, scene_match, binding = (
            np.tile(column, 2)
            for column in (rank[twins.first] ^ rank[twins.second], twins.scene_match, twins.binding)
        )
        found = picks(
            slots,
            both.index,
            both.replacement,
            unit,
            _evidence(both),
            scene_match=scene_match,
            binding=binding,
        )
        return found, both.index, twins.turned_down

    def _drawn(self, slots: Slots, rules: Sequence[Rule]) -> pl.DataFrame:
        def passing(index: np.ndarray, words: np.ndarray) -> np.ndarray:
            return self.ledger.passing(Candidates(slots, index, words, self.counted), rules)

        index, words = drawn.draw(slots, self.seed, self.job.recipe.negatives, passing)
        self.ledger.count(slots, ~marked(len(slots), index), limits.NO_TWIN)
        return self._lone(Candidates(slots, index, words))

    def _lone(self, c: Candidates) -> pl.DataFrame:
        return picks(
            c.slots,
            c.index,
            c.replacement,
            lone_units(c.slots, c.index, c.replacement, self.seed),
            _evidence(c),
        )


def _evidence(c: Candidates) -> np.ndarray:
    swaps = (c.are(ARGUMENT_SWAP), c.are(ATTRIBUTE_SWAP))
    return np.select(swaps, (Evidence.ASYMMETRIC, Evidence.OPPOSITE), evidence(c))
