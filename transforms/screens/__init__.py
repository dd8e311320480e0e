"""The screens: each names a way in which a false caption may be true, unreadable or unfit."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from . import compatible, excluded, likely, present, related, repeat, sensitive, threshold, ungroundable
from .candidates import Candidates

Screen = Callable[[Candidates], np.ndarray]

# These judge one word in its caption, so they serve the original and the replacement alike.
WORD_SCREENS: dict[str, Screen] = {
    "excluded": excluded.bars,
    "sensitive": sensitive.bars,
    "ungroundable": ungroundable.bars,
    "compatible": compatible.bars,
}
# A twin's replacement is its other row's original, so the mirrored sampler applies this one early too.
REPLACEMENT_SCREENS: dict[str, Screen] = {"likely": likely.bars}
PAIR_SCREENS: dict[str, Screen] = {
    "excluded": excluded.drops,
    "related": related.drops,
    "compatible": compatible.drops,
    "repeat": repeat.drops,
    "present": present.drops,
    "likely": likely.drops,
    "threshold": threshold.drops,
}


def passing(candidates: Candidates, screens: Mapping[str, Screen], drops: Counter[str]) -> np.ndarray:
    """The positions of the candidates that pass. Each other one counts in `drops`, under its first screen."""
    kept = np.arange(len(candidates))
    for name, screen in screens.items():
        dropped = screen(candidates)
        drops[name] += int(dropped.sum())
        if dropped.any():
            candidates, kept = candidates.only(~dropped), kept[~dropped]
    return kept
