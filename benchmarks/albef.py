"""Time a base-sized ALBEF with random weights against encoding the image again for each caption.

python -m benchmarks.albef
python -m benchmarks.albef --baseline-rows 64 --photos 20
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import BertConfig, BlipVisionConfig

import vlfoil
from vlfoil.cli.console import say
from vlfoil.models.albef import KEYS, Albef
from vlfoil.models.interface import ModelOptions, Picture
from vlfoil.models.loading import load_model
from vlfoil.models.matching import MatchingScorer, log_odds
from vlfoil.scoring.questions import Questionnaire
from vlfoil.scoring.score_loop import score_rows
from vlfoil.storage.pictures import Pictures

from .chat_speed import some_photos

COLUMNS = ("positive", "negative")
BATCH = 16  # VL-CheckList's


def write_random_checkpoint(path: Path) -> None:
    torch.manual_seed(0)
    vision = BlipVisionConfig(image_size=256, initializer_range=0.02)
    weights = Albef(None, 25, vision, BertConfig(), first_fusion=6).state_dict()
    for ours, theirs in KEYS.items():
        weights = {re.sub(ours, theirs, key): value for key, value in weights.items()}
    torch.save({"model": weights}, path)


def shared(scorer: MatchingScorer, rows: pa.Table, pictures: Pictures) -> pa.Table:
    """The loop of `vlfoil score`."""
    steps = score_rows(
        rows, scorer, lambda image, key: Picture(image, key, None, pictures.load(image)), Questionnaire()
    )
    return pa.concat_tables(step.scores for step in steps)


@torch.inference_mode()
def per_caption(scorer: MatchingScorer, rows: pa.Table, pictures: Pictures) -> np.ndarray:
    """VL-CheckList's loop on the same network and kernels."""
    matcher, scores = scorer.matcher, []
    pairs = [(row["image"], row[column]) for row in rows.to_pylist() for column in COLUMNS]
    for start in range(0, len(pairs), BATCH):
        images, captions = zip(*pairs[start : start + BATCH], strict=True)
        pixels = torch.cat(
            [scorer.prepare(Picture(image, image, None, pictures.load(image))) for image in images]
        )
        tokens = pad_sequence([torch.tensor(matcher.tokenize(caption, None)) for caption in captions], True)
        pooled = matcher.fuse(matcher.encode(pixels), tokens, tokens != matcher.tokenizer.pad_token_id)
        scores += log_odds(matcher.head(pooled), matcher.match_class).tolist()
    return np.reshape(scores, (-1, len(COLUMNS)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photos", type=int, help="take the rows of only this many photos, drawn by a seed")
    parser.add_argument(
        "--baseline-rows", type=int, help="time the slow loop, whose rate is even, on fewer rows"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, images = some_photos(Path(folder), arguments.photos)
        rows, pictures = vlfoil.open_corpus(corpus).rows.sort_by("id"), Pictures(images)
        write_random_checkpoint(checkpoint := Path(folder, "albef.pth"))
        scorer = load_model("albef", ModelOptions(checkpoint=str(checkpoint), device="cpu"))
    assert isinstance(scorer, MatchingScorer)
    shared(scorer, rows[:2], pictures)  # warms the kernels for both

    start = time.perf_counter()
    ours = shared(scorer, rows, pictures).sort_by("id")
    middle = time.perf_counter()
    theirs = per_caption(scorer, rows[: arguments.baseline_rows], pictures)
    rate, baseline = len(rows) / (middle - start), len(theirs) / (time.perf_counter() - middle)

    gap = np.abs(
        np.column_stack([ours[f"{column}_score"] for column in COLUMNS])[: len(theirs)] - theirs
    ).max()
    say(f"vlfoil, {len(rows):,} rows of {len(rows['image'].unique())} photos: {rate:.2f} rows/s")
    say(f"an image pass for each caption, {len(theirs):,} rows: {baseline:.2f} rows/s")
    say(f"{rate / baseline:.1f} times as fast; the scores differ by at most {gap:.1e}")


if __name__ == "__main__":
    main()
