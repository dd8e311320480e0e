"""The screens: each names a way in which a false caption may be true, unreadable or unfit."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import marked
from ..scenes.cooccurrence import Cooccurrences
from ..scenes.slots import Slots
from . import compatible, excluded, likely, present, related, repeat, sensitive, threshold, ungroundable
from .candidates import Candidates

Screen = Callable[[Candidates], np.ndarray]
Screens = Sequence[tuple[str, Screen]]

# These judge one word in its caption, so they serve the original and the replacement alike.
WORD: Screens = (
    ("excluded", excluded.bars),
    ("sensitive", sensitive.bars),
    ("ungroundable", ungroundable.bars),
    ("compatible", compatible.bars),
)
# These judge a replacement. That of a twin is the other row's original, so slots can be judged ahead.
REPLACEMENT: Screens = (("likely", likely.bars),)
REPLACEMENT_BY_COOCCURRENCE: Screens = (
    ("compatible", compatible.bars_by_cooccurrence),
    ("likely", likely.bars_by_cooccurrence),
)
# These judge the two words, and then, at more cost, the replacement against the photo's other labels.
PAIR: Screens = (
    ("excluded", excluded.drops),
    ("related", related.drops),
    ("compatible", compatible.drops),
    ("repeat", repeat.drops),
    ("likely", likely.drops),
    ("threshold", threshold.drops),
)
PHOTO: Screens = (("present", present.drops), ("likely", likely.drops_by_photo))
ALL: Screens = (*WORD, *REPLACEMENT, *REPLACEMENT_BY_COOCCURRENCE, *PAIR, *PHOTO)


def passing(candidates: Candidates, screens: Screens, drops: Counter[str]) -> np.ndarray:
    """The positions of the candidates that pass. Each other one counts in `drops`, under its first screen."""
    kept = np.arange(len(candidates))
    for name, screen in screens:
        dropped = screen(candidates) if len(kept) else np.zeros(0, bool)
        drops[name] += int(np.count_nonzero(dropped))
        if dropped.any():
            rest = np.flatnonzero(~dropped)
            candidates, kept = candidates.only(rest), kept[rest]
    return kept


def screened(
    slots: Slots, screens: Screens, drops: Counter[str], cooccurrences: Cooccurrences | None = None
) -> Slots:
    """The slots whose own word passes."""
    own = Candidates(slots, np.arange(len(slots)), slots.word, cooccurrences)
    return slots.only(marked(len(slots), passing(own, screens, drops)))
