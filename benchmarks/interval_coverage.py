"""How often the 95% interval of `overall` holds the truth, in simulated runs with cells of many sizes.

Twins share a taste for one caption, rows share their photo's difficulty, and each cell has its own accuracy.
"""

import argparse
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from vlfoil.cli.console import print_table
from vlfoil.schemas.rows import ROWS
from vlfoil.schemas.taxonomy import ATTRIBUTE_KINDS, LOCATIONS, RELATION_KINDS, SIZES
from vlfoil.scoring.intervals import value_of
from vlfoil.scoring.metrics import Tally

PLACES = (
    *({"aspect": "object", "size": size, "location": location} for size in SIZES for location in LOCATIONS),
    *({"aspect": "attribute", "kind": kind} for kind in ATTRIBUTE_KINDS),
    *({"aspect": "relation", "kind": kind} for kind in RELATION_KINDS),
)
# The twins in each place are drawn from these.
SHAPES = {
    "all tiny": (0, 1, 1, 2),
    "small": (1, 2, 5, 10),
    "near 30 rows": (12, 15, 18),
    "tiny beside large": (0, 1, 2, 100),
    "one or two cells": (0,) * 12 + (1, 20, 150),
    "large": (30, 100, 200),
}


def coverage(twins: np.ndarray, random: np.random.Generator, runs: int) -> float:
    places = np.repeat(np.arange(len(PLACES)), 2 * twins)
    count = len(places)
    photos = random.integers(0, max(2, count // random.choice([1, 3])), count)
    records = [
        {
            "id": str(n),
            "mirror_id": str(n ^ 1),
            "image_key": str(photos[n]),
            "edit": "replace",
            **PLACES[place],
        }
        for n, place in enumerate(places)
    ]
    zeros = pa.array(np.zeros(count))
    rows = pa.Table.from_pylist(records, ROWS)
    tally = Tally(rows.append_column("positive_score", zeros).append_column("negative_score", zeros))
    typical, unevenness = random.choice([0.5, 0.7, 0.9]), random.choice([0, 0.2])
    accuracies = random.normal(typical, unevenness, len(PLACES)).clip(0.02, 0.98)
    bounds = np.array(list(map(NormalDist().inv_cdf, accuracies)))[places]
    overall, signs = tally.averages["overall"], [1, random.choice([1, -1])]
    truth, held = value_of(accuracies[places], overall), 0
    for _ in range(runs):
        shared = (
            random.normal(size=count + 1)[photos] + np.outer(random.normal(size=count // 2), signs).ravel()
        )
        found = tally.clusters.estimate((shared + random.normal(size=count)) / np.sqrt(3) < bounds, overall)
        held += found.low <= truth <= found.high
    return held / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=25, help="of each shape")
    parser.add_argument("--runs", type=int, default=1000, help="on each corpus")
    arguments = parser.parse_args()
    random, table = np.random.default_rng(0), []
    for name, sizes in SHAPES.items():
        drawn = (random.choice(sizes, len(PLACES)) for _ in range(arguments.corpora))
        found = [coverage(twins, random, arguments.runs) for twins in drawn if twins.any()]
        table.append([name, len(found), *(f"{share:.1%}" for share in np.quantile(found, [0, 0.5, 1]))])
    print_table(["Cells", "Corpora", "Lowest", "Median", "Highest"], table)


if __name__ == "__main__":
    main()
