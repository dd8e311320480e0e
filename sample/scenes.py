"""What the sample pictures. Each fact has a rival in another scene, so that mirrored sampling finds twins."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

from . import icons
from .people import person
from .shapes import Drawing, put, stroke


class Thing(NamedTuple):
    name: str
    drawing: Drawing
    attribute: str | None = None
    denied: str | None = None


class Scene(NamedTuple):
    things: list[
        Thing
    ]  # the first is the relation's subject, and is drawn in front; the second is its object
    predicate: str | None = None
    hand: str | None = None  # HAKE's state of the subject's hands


def _alone(name: str, draw: Callable[[str], Drawing], *rivals: str) -> Iterator[Scene]:
    for attribute, denied in permutations(rivals):
        yield Scene([Thing(name, put(draw(attribute), 160, 200, 1.6), attribute, denied)])


def _sizes(name: str, icon: Drawing) -> Iterator[Scene]:
    """A chair gives the scale."""
    for (size, scale), (denied, _) in permutations({"large": 1.7, "small": 0.2}.items()):
        chair = Thing("chair", put(icons.chair(), 55, 210, 1.1))
        yield Scene([Thing(name, put(icon, 205, 210, scale), size, denied), chair])


def _on_supports() -> Iterator[Scene]:
    """One thing on another, in each size and at each distance from the centre."""
    things = {"apple": icons.apple(), "clock": icons.clock(), "cat": icons.cat(), "cake": icons.cake()}
    spots = [  # x, y, and the scales of the thing and of its box
        (160, 130, 0.28, 0.55),  # small, center
        (35, 45, 0.28, 0.55),  # small, margin
        (255, 140, 0.7, 0.8),  # medium, mid
        (280, 62, 0.56, 0.6),  # medium, margin
        (160, 155, 1.5, 1.05),  # large, center
    ]
    for x, y, scale, support in spots:
        for name, icon in things.items():
            box = Thing("box", put(icons.box(), x, y + 80 * support, support))
            yield Scene([Thing(name, put(icon, x, y, scale)), box], "on")


def _places() -> Iterator[Scene]:
    table, car = (
        Thing("table", put(icons.table(), 160, 225, 2)),
        Thing("car", put(icons.car("blue"), 160, 200, 2.6)),
    )
    for name, icon in (("cat", icons.cat()), ("ball", icons.ball()), ("cake", icons.cake())):
        for predicate, y in (("on", 105), ("under", 225)):
            yield Scene([Thing(name, put(icon, 160, y, 0.9)), table], predicate)
    for predicate, y in (("above", 95), ("below", 255)):
        clock = Thing("clock", put(icons.clock(), 160, 220 if predicate == "above" else 120, 1))
        yield Scene([Thing("bird", put(icons.bird("flying"), 160, y, 0.9)), clock], predicate)
    for predicate, y in (("in front of", 232), ("behind", 185)):
        yield Scene([Thing("woman", put(person("standing", woman=True), 150, y, 1.6)), car], predicate)


def _swaps() -> Iterator[Scene]:
    book, cup = icons.book("green"), icons.cup("yellow")
    yield Scene([Thing("cup", put(cup, 165, 168, 1.1)), Thing("book", put(book, 160, 210, 1.6))], "on")
    yield Scene([Thing("book", put(book, 150, 124, 1.6)), Thing("cup", put(cup, 165, 210, 1.1))], "on")
    for one, other in permutations(("red", "blue")):
        car, umbrella = put(icons.car(one), 100, 200, 1.7), put(icons.umbrella("open", other), 255, 200, 1.1)
        yield Scene([Thing("car", car, one), Thing("umbrella", umbrella, other)])


def _riding_and_washing(who: str, name: str, verbs: tuple[str, str]) -> Iterator[Scene]:
    woman = who == "woman"
    icon, seat, washed = {
        "horse": (icons.horse(), (148, 112), (120, 135)),
        "bicycle": (icons.bicycle(), (130, 126), (150, 135)),
    }[name]
    rider = Thing(who, put(person("riding", woman), *seat, 1.7))
    yield Scene([rider, Thing(name, put(icon, 160, 225, 1.9))], verbs[0], "hold")
    washer = Thing(who, put(person("holding", woman), washed[0] - 50, 230, 1.6))
    sponge = Thing("sponge", put(icons.sponge(), *washed, 0.3))
    yield Scene([washer, Thing(name, put(icon, 185, 225, 1.9)), sponge], verbs[1], "wash with something")


def _kicking_and_holding(who: str, name: str, icon: Drawing, verbs: tuple[str, str]) -> Iterator[Scene]:
    for pose, verb, x, y in (("kicking", verbs[0], 222, 200), ("holding", verbs[1], 190, 122)):
        actor = Thing(who, put(person(pose, who == "woman"), 125, 220, 1.9))
        yield Scene([actor, Thing(name, put(icon, x, y, 0.5))], verb, "hold" if pose == "holding" else None)


def _pushing_and_pulling(who: str, name: str, icon: Drawing) -> Iterator[Scene]:
    load = Thing(name, put(icon, 225, 210))
    yield Scene([Thing(who, put(person("pushing", who == "woman"), 105, 210, 1.3)), load], "pushing")
    rope = Thing("rope", stroke("#a67c52", 3, 65, 142, 156, 180))
    yield Scene([Thing(who, put(person("pulling", who == "woman"), 50, 210, 1.3)), load, rope], "pulling")


def _hands() -> Iterator[Scene]:
    holder, pointer = (Thing("person", put(person(pose), 90, 225, 1.9)) for pose in ("holding", "pointing"))
    table = Thing("table", put(icons.table(), 210, 225, 1.25))
    for name, icon in (("cake", icons.cake()), ("banana", icons.banana())):
        yield Scene([holder, Thing(name, put(icon, 162, 114, 0.55))], "hold", "hold")
        yield Scene([pointer, Thing(name, put(icon, 240, 150, 0.55)), table], "inspect", "point to")
        knife = Thing("knife", put(icons.knife(), 140, 120, 0.7))
        yield Scene(
            [holder, Thing(name, put(icon, 195, 150, 0.55)), table, knife], "cut", "cut with something"
        )


def scenes_by_source() -> dict[str, list[Scene]]:
    car, crate = put(icons.car("green"), 10, 0, 1.65), put(icons.box(), 0, 0, 1.35)
    return {
        "vg": [
            *_on_supports(),
            *_alone("apple", icons.apple, "red", "green"),
            *_alone("car", icons.car, "blue", "yellow"),
            *_alone("box", icons.box, "metal", "wooden"),
            *_alone("door", icons.door, "open", "closed"),
            *_alone("man", person, "standing", "sitting"),
            *_alone("bird", icons.bird, "standing", "flying"),
            *_sizes("apple", icons.apple()),
            *_places(),
            *_swaps(),
            *_riding_and_washing("woman", "horse", ("riding", "washing")),
            *_kicking_and_holding("man", "ball", icons.ball("blue"), ("kicking", "holding")),
        ],
        "vaw": [
            *_alone("cup", icons.cup, "red", "blue"),
            *_alone("ball", icons.ball, "green", "yellow"),
            *_alone("chair", icons.chair, "metal", "wooden"),
            *_alone("glass", icons.glass, "empty", "full"),
            *_alone("umbrella", icons.umbrella, "open", "closed"),
            *_alone("woman", lambda pose: person(pose, woman=True), "running", "sitting"),
            *_sizes("ball", icons.ball()),
        ],
        "swig": [
            *(
                scene
                for who in ("man", "woman")
                for name, icon in (("car", car), ("box", crate))
                for scene in _pushing_and_pulling(who, name, icon)
            ),
            *_kicking_and_holding("woman", "ball", icons.ball("green"), ("kicking", "carrying")),
        ],
        "hake": [
            *_riding_and_washing("person", "horse", ("ride", "wash")),
            *_riding_and_washing("person", "bicycle", ("ride", "wash")),
            *_kicking_and_holding("person", "ball", icons.ball(), ("kick", "hold")),
            *_hands(),
        ],
    }
