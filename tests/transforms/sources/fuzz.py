"""Fuzz with atheris: `python -m tests.transforms.sources.fuzz splitter|abstracts -max_total_time=120`."""

import json
import sys

import atheris
import msgspec

with atheris.instrument_imports(include=["vlfoil"], enable_loader_override=False):
    from vlfoil.schemas.errors import InputError
    from vlfoil.transforms.sources.abstracts import parse_abstract
    from vlfoil.transforms.sources.splitter import ARRAY, OBJECT

    from .splitting import split

PIECES = [*'{}[]",:\\ \n', "a", "é", '"a"', '"},{"', '\\"', "1", "null", '{"k":', "},", "],", '"b":']
WORDS = [
    "AGENT",
    "ITEM",
    "TOOL",
    "PLACE",
    "s",
    "d",
    "'s",
    "(",
    ")",
    "/",
    " ",
    " uses ",
    " to ",
    " a ",
    " with ",
    " x ",
]
ROLES = {"agent", "item", "tool", "place"}


def any_value(data, depth=0):
    kind = data.ConsumeIntInRange(0, 3 if depth < 4 else 1)
    if kind == 0:
        return data.PickValueInList([None, 1, -2.5, True])
    if kind == 1:
        return some_text(data, PIECES, 6)
    values = [any_value(data, depth + 1) for _ in range(data.ConsumeIntInRange(0, 4))]
    return values if kind == 2 else {some_text(data, PIECES, 3): value for value in values}


def some_text(data, pieces, most):
    return "".join(data.PickValueInList(pieces) for _ in range(data.ConsumeIntInRange(0, most)))


def fuzz_splitter(raw):
    """Valid JSON gives `json.loads`'s records, and damaged JSON an error, wherever it is cut."""
    data = atheris.FuzzedDataProvider(raw)
    brackets, chunk = data.PickValueInList([ARRAY, OBJECT]), data.ConsumeIntInRange(1, 200)
    cuts = data.ConsumeIntListInRange(3, 0, 400)
    edits = [(data.ConsumeIntInRange(0, 400), data.ConsumeIntInRange(0, 2), some_text(data, PIECES, 1))]
    damaged, indent = data.ConsumeBool(), data.PickValueInList([None, 0, 1])
    values = [any_value(data) for _ in range(data.ConsumeIntInRange(0, 12))]
    document = values if brackets == ARRAY else {f"k{n}": value for n, value in enumerate(values)}
    text = json.dumps(document, indent=indent, ensure_ascii=False).encode()
    for place, removed, added in edits if damaged else ():
        place %= len(text)
        text = text[:place] + added.encode() + text[place + removed :]
    try:
        msgspec.json.decode(text.decode(), type=list if brackets == ARRAY else dict)
    except (msgspec.DecodeError, UnicodeDecodeError):
        try:
            split(text, brackets, cuts, chunk)
        except InputError:
            return
        raise AssertionError(f"broken JSON was read: {text!r}") from None
    found = split(text, brackets, cuts, chunk)
    assert (found if brackets == ARRAY else dict(found)) == json.loads(text)
    assert damaged or len(found) == len(values)


def fuzz_abstracts(raw):
    """Any text gives a frame whose links are the verb and at most a preposition, between known roles."""
    data = atheris.FuzzedDataProvider(raw)
    verb = data.PickValueInList(["cooking", "putting", "pouring", "saying"])
    abstract = some_text(data, WORDS, 24) + data.ConsumeUnicode(24) + some_text(data, WORDS, 8)
    frame = parse_abstract(verb, abstract, ROLES)
    assert frame.subject in {*ROLES, None}
    assert set(frame.links) <= ROLES - {frame.subject}
    for link in frame.links.values():
        first, *rest = link.predicate.split(" ")
        assert first == verb
        assert len(rest) <= 1
        assert all(word.isalpha() and word.islower() for word in rest)


if __name__ == "__main__":
    atheris.Setup(
        sys.argv[:1] + sys.argv[2:], {"splitter": fuzz_splitter, "abstracts": fuzz_abstracts}[sys.argv[1]]
    )
    atheris.Fuzz()
