import pytest

from vlfoil.schemas.facts import Fact
from vlfoil.transforms.sources.names import noun

from .folders import read, relation, thing, vg_folder


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["fire_hydrant", "FireHydrant", "fireHydrant", "fire-hydrant", "FIRE__HYDRANT "], "fire hydrant"),
        (["bow_(weapon)", "Bow(weapon)", "bow ( weapon )"], "bow (weapon)"),
        (["t-shirt", "T-Shirt", "t_shirt", "TShirt"], "t-shirt"),
        (["TVStand", "tv-stand"], "tv stand"),
        (["smartTV"], "smart tv"),
        (["TVs"], "tvs"),
        (["iPhone"], "iphone"),
        (["MacBook"], "macbook"),
        (["McDonald's sign"], "mcdonald's sign"),
        (["yo-yo"], "yo-yo"),
        (["pick-up_truck"], "pick-up truck"),
        (["diningtable"], "dining table"),
    ],
)
def test_a_name_reads_as_people_mean_it(labels, name):
    assert {noun(label) for label in [*labels, name]} == {name}


def test_every_word_of_a_fact_is_respelled():
    hydrant = thing("fire-hydrant", attributes=["light_blue", "two-tone"])
    found = read(vg_folder([hydrant], [relation(thing("StopSign"), "NEXT_TO", hydrant)]))
    assert found.of(Fact.RELATION) == [("stop sign", "next to", "fire hydrant")]
    assert found.of(Fact.ATTRIBUTE) == [("fire hydrant", "light blue"), ("fire hydrant", "two-tone")]
