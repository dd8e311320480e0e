"""Sort attributes into the five classes."""

from collections.abc import Sequence

from ...schemas.taxonomy import ATTRIBUTE_KINDS
from ..batches import WordFiles
from ..encoders import Embeddings
from ..neighbours import Search
from .lexicon import lists, scales
from .lexicon.attributes import read_attribute
from .lexicon.words import Word

_NEAR = 0.55


def labelled_terms(files: WordFiles) -> dict[str, str]:
    """Each labelled term's class, or "" for none. A user's label outranks VAW's, and VAW's ours."""
    kinds: dict[str, str] = {}
    for kind in lists.load("attributes")["seeds"]:
        kinds |= dict.fromkeys(sorted(lists.listed("attributes", "seeds", kind)), kind)
    for file in ("verbs", "attributes"):
        for text, meaning in scales.entries(file).items():
            if "_" not in text:
                kinds[text] = min(scales.scales()[scale]["kind"] for scale, _ in meaning)
    # VAW's "other" is no type; it holds plain states such as "cooked".
    typed = {
        t: kind for t, kind in files.attribute_kinds.items() if files.attribute_types.get(t) != ("other",)
    }
    kinds |= {**typed, **files.own_kinds}
    return {text: kind if kind in ATTRIBUTE_KINDS else "" for text, kind in kinds.items()}


def classify(
    words: Sequence[Word], labelled: dict[str, str], embeddings: Embeddings, search: Search
) -> list[str]:
    """An unlabelled word takes the class of the nearest labelled term, or "" when nothing is near."""
    terms = sorted(labelled)
    rows, cosines = search.nearest(embeddings.of([word.text for word in words]), embeddings.of(terms))
    return [
        labelled.get(word.text, labelled[terms[row]] if cosine >= _NEAR and _agree(word, terms[row]) else "")
        for word, row, cosine in zip(words, rows.tolist(), cosines.tolist(), strict=True)
    ]


def _agree(word: Word, neighbour: str) -> bool:
    """A place on a scale that only WordNet gives ("glazed" under empty) needs the embedding's consent."""
    placed = {pair for pair in word.meaning if pair[0] in scales.scales()}
    known = read_attribute(neighbour).word
    return not placed or bool(
        known and {scale for scale, _ in known.meaning} & {scale for scale, _ in placed}
    )
