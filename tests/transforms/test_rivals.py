import numpy as np

from vlfoil.transforms.slot_kinds import ATTRIBUTE
from vlfoil.transforms.twins import rivals

from .scenes import World, facts_of


def test_a_group_with_too_many_words_to_ask_leaves_the_others_right(encoders, monkeypatch):
    monkeypatch.setattr(rivals, "_MOST_WORDS", 3)
    kites = [f"{color}|kite" for color in ("red", "blue", "green", "pink", "black")]
    photos = [*kites, "red|van", "blue|van", "green|van"]
    links = World(encoders, facts_of({f"{n}.jpg": text for n, text in enumerate(photos)})).links
    slots = links.only(links.are(ATTRIBUTE))
    noun, word = (slots.vocabulary.spelling["text"].to_numpy()[slots[name]] for name in ("subject", "link"))
    group = (noun == "van").astype(int)
    found = rivals.Rivals(slots, group, lambda own, other: np.flatnonzero(word[own] != "green"))
    pairs = np.argwhere(found.of(found.entry) & (group[:, None] == group))
    assert sorted((word[a], word[b]) for a, b in pairs if group[a]) == [("blue", "red"), ("red", "blue")]
    assert sum(not group[a] for a, _ in pairs) == 5 * 4
