"""People, about 100 units tall, placed like the icons."""

from typing import NamedTuple

from .shapes import Drawing, Point, dome, oval, polygon, stroke

_SKIN, _HAIR, _TROUSERS = "#d9a066", "#3b2314", "#33415c"
Limb = tuple[float, float, float, float]  # the elbow and hand, or the knee and foot


class Pose(NamedTuple):
    neck: Point
    hip: Point
    arms: tuple[Limb, Limb]
    legs: tuple[Limb, Limb]


_UPRIGHT = ((0, -78), (0, -46))
_STRAIGHT = ((-4, -24, -5, -3), (4, -24, 5, -3))
POSES = {
    "standing": Pose(*_UPRIGHT, ((-10, -63, -12, -48), (10, -63, 12, -48)), _STRAIGHT),
    "sitting": Pose(
        (-4, -40), (-4, -7), ((4, -26, 17, -23), (3, -24, 15, -20)), ((16, -19, 34, -4), (18, -6, 40, -3))
    ),
    "running": Pose(
        (8, -74),
        (0, -45),
        ((-10, -66, -16, -53), (18, -60, 31, -68)),
        ((-13, -28, -33, -33), (20, -36, 20, -12)),
    ),
    "holding": Pose(*_UPRIGHT, ((10, -62, 25, -64), (10, -58, 28, -57)), _STRAIGHT),
    "pointing": Pose(*_UPRIGHT, ((-9, -63, -10, -48), (16, -72, 34, -67)), _STRAIGHT),
    "kicking": Pose(
        (-6, -77),
        (0, -46),
        ((-20, -68, -30, -58), (10, -70, 23, -75)),
        ((-2, -24, -5, -3), (18, -32, 38, -22)),
    ),
    "pushing": Pose(
        (14, -66), (-6, -42), ((26, -56, 38, -52), (25, -52, 38, -46)), ((-20, -22, -36, -3), (8, -26, 0, -3))
    ),
    "pulling": Pose(
        (-16, -70), (-2, -41), ((-3, -58, 13, -52), (0, -60, 18, -50)), ((2, -22, -3, -3), (13, -23, 26, -3))
    ),
    # The origin is the seat.
    "riding": Pose(
        (7, -34), (0, -3), ((16, -22, 30, -15), (15, -20, 28, -13)), ((15, 7, 8, 24), (14, 12, 13, 31))
    ),
}


def person(pose: str, woman: bool = False) -> Drawing:
    neck, hip, arms, legs = POSES[pose]
    shirt, (x, y) = "#9b3fb5" if woman else "#1d9a8a", (neck[0] + 1, neck[1] - 11)
    shoulder = (0.9 * neck[0] + 0.1 * hip[0], 0.9 * neck[1] + 0.1 * hip[1])
    drawing = stroke(_HAIR, 10, x - 5, y - 2, x - 9, y + 15) if woman else []
    for leg in legs:
        drawing += stroke(_TROUSERS, 7, *hip, *leg)
    drawing += stroke(shirt, 14, *shoulder, hip[0], hip[1] - 3)
    if woman:
        drawing += polygon(
            shirt,
            hip[0] - 7,
            hip[1] - 8,
            hip[0] + 7,
            hip[1] - 8,
            hip[0] + 14,
            hip[1] + 7,
            hip[0] - 14,
            hip[1] + 7,
        )
    for arm in arms:
        drawing += stroke(shirt, 5.5, *shoulder, *arm) + oval(_SKIN, *arm[2:], 3.6)
    return drawing + oval(_SKIN, x, y, 9.5) + dome(_HAIR, x, y - 3, 9.5, 8) + oval(_HAIR, x + 5, y, 1.2)
