"""The words that a row's edit changed, also where an imported row does not state them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def unordered_pairs(rows: pa.Table) -> pa.Table:
    """Each row's two words in alphabetical order, as `first` and `second`, so that twins have one pair."""
    words = ordered_pairs(rows).columns
    return pa.table({"first": pc.min_element_wise(*words), "second": pc.max_element_wise(*words)})


def ordered_pairs(rows: pa.Table) -> pa.Table:
    """Each row's `original` and `replacement`; failing those, the span in which its captions differ."""
    stated = rows.select(["original", "replacement"])
    unstated = pc.or_(stated["original"].is_null(), stated["replacement"].is_null()).combine_chunks()
    if not unstated.true_count:
        return stated
    captions = rows.select(["positive", "negative"]).filter(unstated)
    spans = _differing_spans(*(column.combine_chunks() for column in captions.columns))
    filled = (
        pc.replace_with_mask(column.combine_chunks(), unstated, span)
        for column, span in zip(stated.columns, spans, strict=True)
    )
    return pa.table(list(filled), stated.column_names)


def _differing_spans(positives: pa.Array, negatives: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Cut off the words that both captions start or end with, whatever their case."""
    captions = pc.utf8_trim(pc.utf8_lower(pa.concat_arrays([positives, negatives])), " .")
    split = pc.ascii_split_whitespace(captions)
    words = split.flatten()
    codes, offsets = words.dictionary_encode().indices.to_numpy(), split.offsets.to_numpy()
    # Each has a line for the positives and one for the negatives.
    starts, ends = offsets[:-1].reshape(2, -1).copy(), offsets[1:].reshape(2, -1).copy()
    for edge, look, step in ((starts, 0, 1), (ends, -1, -1)):
        alike = np.arange(len(positives))
        while len(alike := alike[(starts[:, alike] < ends[:, alike]).all(axis=0)]):
            alike = alike[np.equal(*codes[edge[:, alike] + look])]
            edge[:, alike] += step
    # Lists that run from each start to its end alternate with the gaps between them.
    bounds = np.column_stack([starts.ravel(), ends.ravel()]).ravel()
    spans = pc.binary_join(pa.ListArray.from_arrays(bounds, words), " ").take(np.arange(0, len(bounds), 2))
    return spans[: len(positives)], spans[len(positives) :]
