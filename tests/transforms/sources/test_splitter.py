import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlfoil.schemas.errors import InputError
from vlfoil.transforms.sources.records import decode_records
from vlfoil.transforms.sources.splitter import ARRAY, OBJECT, Chunk

from .splitting import split

# Strings that look like the place where two records meet.
texts = st.lists(
    st.sampled_from([*'{}[]",:\\ \na', "é", '"},{"', '}, {"image_id": 1', '\\"']), max_size=5
).map("".join)
values = st.recursive(
    st.none() | st.integers(-9, 9) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
documents = st.lists(values, max_size=12) | st.dictionaries(texts, values, max_size=12)
cuts = st.lists(st.integers(0, 400), max_size=5)
chunks = st.integers(1, 300)


def brackets_of(document):
    return ARRAY if isinstance(document, list) else OBJECT


@given(documents, st.sampled_from([None, 0, 2]), st.booleans(), cuts, chunks)
def test_ranges_give_the_records_of_json_load(document, indent, ascii_only, cuts, chunk):
    text = json.dumps(document, indent=indent, ensure_ascii=ascii_only).encode()
    loaded = json.loads(text)
    expected = loaded if isinstance(loaded, list) else list(loaded.items())
    assert split(text, brackets_of(document), cuts, chunk) == expected


@given(documents, st.integers(0, 400), cuts, chunks)
def test_truncation_is_always_noticed(document, length, cuts, chunk):
    text = json.dumps(document).encode()
    with pytest.raises(InputError):
        split(text[: length % len(text)], brackets_of(document), cuts, chunk)


@given(documents, st.integers(0, 400), st.sampled_from(["", *'{}[]",:\\']), cuts, chunks)
def test_a_changed_byte_is_an_error_exactly_when_json_load_fails(document, place, byte, cuts, chunk):
    text = json.dumps(document)
    place = 1 + place % (len(text) - 1)
    text = (text[:place] + byte + text[place + 1 :]).encode()
    try:
        loaded = json.loads(text)
    except ValueError:
        with pytest.raises(InputError):
            split(text, brackets_of(document), cuts, chunk)
    else:
        assert type(loaded)(split(text, brackets_of(document), cuts, chunk)) == loaded


def test_every_cut_of_records_that_hold_lookalike_records():
    inner = [{"image_id": n, "note": '"}, {"image_id": 9, "a": "\\'} for n in range(2)]
    document = [{"image_id": n, "objects": inner} for n in range(5)]
    text = json.dumps(document).encode() + b"\n"
    record = len(json.dumps(document[0])) + 2  # the tightest limit, so no look ahead reaches the file's end
    for cut in range(len(text)):
        assert split(text, ARRAY, [cut], record=record) == document


def test_a_file_cut_off_after_a_record_is_noticed_by_every_split():
    text = json.dumps({f"{n}.jpg": {"labels": [{"a": 1}], "path": "b"} for n in range(3)}).encode()[:-1]
    for cut in range(len(text)):
        with pytest.raises(InputError):
            split(text, OBJECT, [cut])


@pytest.mark.parametrize("chunk", [4, 1000])
def test_a_repeated_key_hides_no_record(chunk):
    assert split(b'{"a": {"n": 1}, "a": {"n": 2}}', OBJECT, chunk=chunk) == [("a", {"n": 1}), ("a", {"n": 2})]


@pytest.mark.parametrize(
    "text", [b'[{"a": 1},]', b'[{"a": 1} {"a": 2}]', b'[{"a": 1}][{"a": 2}]', b'[,{"a": 1}]']
)
def test_faults_between_records(text):
    for cut in range(len(text)):
        with pytest.raises(InputError, match="broken"):
            split(text, ARRAY, [cut], chunk=3)


def test_the_error_names_the_broken_byte():
    text = json.dumps([{"name": "cup"}] * 500).encode()
    place = text.index(b":", 6000)
    with pytest.raises(InputError, match=f"file.json, byte {place}: the JSON is broken"):
        split(text[:place] + b"=" + text[place + 1 :], ARRAY)


def test_a_rejected_record_is_told_from_another_of_its_key():
    chunk = Chunk(b'{"a": 1, "b": 2, "a": "one", "a": 3}', 0)
    records = decode_records("file.json", int, OBJECT, chunk)
    assert (records.keys, records.items) == (["a", "b", "a"], [1, 2, 3])
    assert [(found.place, found.record) for found in records.tally.rejected] == [("key a", '"one"')]
