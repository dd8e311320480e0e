from benchmarks.hidden_labels import count_true, measure_hidden


def test_a_hidden_label_counts_against_the_rows_that_it_makes_true():
    row = {
        "source": "hake",
        "subset": None,
        "aspect": "relation",
        "image": "a.jpg",
        "negative": "person riding a cow",
    }
    rows = [
        row | {"replacement": "riding"},
        row | {"replacement": "milking"},
        row | {"replacement": "riding", "image": "b.jpg"},
    ]
    counts = count_true(rows, {"a.jpg": {("relation", "riding")}})
    assert counts["hake", "relation"] == {"rows": 3, "exposed": 2, "true": 1}


def test_hidden_labels_make_few_false_captions_true(shared):
    counts = measure_hidden(shared / "data/recast", workers=1)
    for group, most in (("relation", 0.01), ("parts", 0.01), ("object", 0.002)):
        found = counts["hake", group]
        assert found["exposed"] > 25
        assert found["true"] <= most * found["rows"]
