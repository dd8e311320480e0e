"""What must hold of a default build of the reference annotations."""

import random
from collections import Counter

import numpy as np
import pytest

import vlfoil
from vlfoil.schemas.options import EMBEDDER
from vlfoil.schemas.rows import fingerprint
from vlfoil.schemas.taxonomy import ASPECTS, CELLS, SOURCES, cells_of

from .transforms.inputs import assert_whole_twins, buckets, build, pairs


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reference") / "corpus"


@pytest.fixture(scope="module")
def corpus(shared, folder):
    return build(shared / "data" / "recast", folder)


def test_every_cell_that_needs_no_real_boxes_has_rows(corpus):
    assert set(corpus.manifest.cells) >= set(CELLS) - {"relation/spatial"}


def test_the_manifest_describes_the_rows(corpus):
    counted = Counter(
        (cell, row["source"])
        for row in corpus.rows
        for cell in cells_of(row["aspect"], row["kind"], row["size"], row["location"])
    )
    listed = corpus.manifest.cells.items()
    assert counted == {(cell, source): n for cell, sources in listed for source, n in sources.items() if n}
    assert {source for _, source in counted} == set(SOURCES)
    assert corpus.manifest.fingerprint == fingerprint(corpus.ids)


def test_every_row_has_its_twin(corpus):
    assert_whole_twins(corpus.rows)


def test_no_row_is_repeated_or_contradicted(corpus):
    assert len({(r["image"], r["positive"], r["negative"]) for r in corpus.rows}) == len(corpus.rows)
    true = {(row["image_key"], row["positive"]) for row in corpus.rows}
    assert not true & {(row["image_key"], row["negative"]) for row in corpus.rows}


def test_object_cells_follow_from_the_boxes(corpus):
    for row in corpus.where(aspect="object"):
        (x, y, w, h), width, height = row["box"], row["image_width"], row["image_height"]
        assert 0 <= x < x + w <= width + 1e-3 and 0 <= y < y + h <= height + 1e-3
        assert (row["size"], row["location"]) == buckets(row["box"], width, height)


def test_cosines_are_the_models_own(corpus):
    from sentence_transformers import SentenceTransformer

    assert max(row["cosine"] for row in corpus.where(evidence="dissimilar")) < 0.5
    rows, model = random.Random(0).sample(corpus.rows, 150), SentenceTransformer(EMBEDDER)
    original, replacement = (
        model.encode([row[name] for row in rows], normalize_embeddings=True)
        for name in ("original", "replacement")
    )
    assert [row["cosine"] for row in rows] == pytest.approx(np.sum(original * replacement, 1), abs=1e-4)


def test_captions_are_lower_case_and_hold_their_words(corpus):
    for row in corpus.rows:
        for caption, word in ((row["positive"], row["original"]), (row["negative"], row["replacement"])):
            assert caption == " ".join(caption.lower().split())
            assert f" {word} " in f" {caption} "


def test_words_that_may_both_be_true_are_never_paired(corpus):
    never = """couch/sofa, dog/animal, man/person, man/boxer, large/big, large/tall, gray/silver,
        young/smiling, on/atop, on/near, of/on, wearing/has, riding/sitting on"""
    assert not corpus.words() & set(pairs(never))
    assert not {"white man", "black man"} & {positive for positive, _ in corpus.captions()}


def test_enough_rows_have_a_paraphrase(corpus):
    reworded = [row for row in corpus.rows if row["paraphrase"]]
    assert len(reworded) >= 0.15 * len(corpus.rows)
    assert {row["aspect"] for row in reworded} == set(ASPECTS)
    assert all(row["paraphrase"] not in (row["positive"], row["negative"]) for row in reworded)


def test_body_part_rows_are_built_by_default(corpus):
    found = {(row["source"], row["aspect"], row["kind"]) for row in corpus.where(subset="parts")}
    assert found == {("hake", "relation", "action")}


def test_the_text_alone_scores_exactly_a_half(corpus, folder):
    audit = vlfoil.audit(folder)
    assert (audit.rows, set(audit.cells), audit.verdict) == (
        len(corpus.rows),
        set(corpus.manifest.cells),
        "chance",
    )
    groups = [*audit.cells.values(), *audit.subsets.values()]
    assert {accuracy for group in groups for accuracy in group.attacks.values()} == {0.5}
