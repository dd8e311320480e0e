"""Things, about 100 units across. Each stands on its origin, faces right, and rises towards negative y."""

from .shapes import Drawing, block, dome, oval, polygon, ring, stroke

COLOURS = {"red": "#d62828", "green": "#3fae3a", "blue": "#1f5fd1", "yellow": "#f7d117"}
_MATERIALS = {"wooden": ("#b9793d", "#7a4a1e"), "metal": ("#b4bcc4", "#66707a")}
_DARK, _WATER = "#26262b", "#5ab4f0"


def apple(colour: str = "red") -> Drawing:
    fruit = oval(COLOURS[colour], -17, -42, 32, 42) + oval(COLOURS[colour], 17, -42, 32, 42)
    return stroke("#5b3a1a", 5, 0, -76, 5, -97) + fruit + oval("#ffffff", -27, -56, 4, 9)


def ball(colour: str = "red") -> Drawing:
    seams = stroke("#ffffff", 4, -44, -68, -15, -52, 15, -52, 44, -68) + stroke(
        "#ffffff", 4, -38, -25, 0, -36, 38, -25
    )
    return oval(COLOURS[colour], 0, -50, 50) + seams


def book(colour: str = "blue") -> Drawing:
    return (
        block(COLOURS[colour], -50, -26, 50, 0)
        + block("#ffffff", -42, -21, 50, -5)
        + _lines("#b8b8b8", -40, 50, -16, -10)
    )


def box(material: str = "wooden") -> Drawing:
    face, edge = _MATERIALS[material]
    body = block(edge, -50, -80, 50, 0) + block(face, -46, -76, 46, -4)
    if material == "wooden":
        return body + _lines(edge, -46, 46, -58, -40, -22) + stroke(edge, 6, -43, -7, 43, -73)
    rivets = [dot for x in (-38, -13, 13, 38) for y in (-68, -12) for dot in oval(edge, x, y, 2.5)]
    return body + polygon("#e6ebef", -30, -4, 5, -76, 22, -76, -13, -4) + rivets


def car(colour: str = "red") -> Drawing:
    body = polygon(COLOURS[colour], -50, -8, -50, -25, -34, -27, -24, -43, 14, -43, 27, -27, 50, -22, 50, -8)
    glass = polygon("#d8efff", -28, -27, -21, -39, 12, -39, 21, -27) + block(
        COLOURS[colour], -5, -40, -2, -26
    )
    return (
        body + glass + [part for x in (-29, 29) for part in oval(_DARK, x, -9, 9) + oval("#c8c8c8", x, -9, 4)]
    )


def chair(material: str = "wooden") -> Drawing:
    face, edge = _MATERIALS[material]
    frame = (
        stroke(edge, 6, -24, -97, -24, -3) + stroke(edge, 6, 24, -97, 24, -3) + block(face, -30, -50, 30, -40)
    )
    return frame + block(face, -24, -96, 24, -84) + block(face, -24, -76, 24, -66)


def table() -> Drawing:
    face, edge = _MATERIALS["wooden"]
    return block(edge, -44, -56, -38, 0) + block(edge, 38, -56, 44, 0) + block(face, -50, -60, 50, -53)


def clock() -> Drawing:
    marks = [m for x, y in ((0, -85), (35, -50), (0, -15), (-35, -50)) for m in oval(_DARK, x, y, 3)]
    return (
        oval(_DARK, 0, -50, 50)
        + oval("#ffffff", 0, -50, 43)
        + marks
        + stroke(_DARK, 5, 0, -78, 0, -50, 19, -40)
    )


def cup(colour: str = "blue") -> Drawing:
    body = polygon(COLOURS[colour], -42, -76, 22, -76, 17, 0, -37, 0)
    return ring(COLOURS[colour], 9, 26, -40, 19) + body + oval("#3a2a20", -10, -76, 31, 5)


def glass(state: str) -> Drawing:
    water = polygon(_WATER, -30, -92, 30, -92, 22, -2, -22, -2) if state == "full" else []
    return water + stroke("#7d8f9c", 3, -31, -98, -22, -2, 22, -2, 31, -98, -31, -98)


def door(state: str) -> Drawing:
    face, edge = _MATERIALS["wooden"]
    frame = block(edge, -29, -100, 29, 0)
    if state == "closed":
        return frame + block(face, -25, -96, 25, 0) + oval("#f0c419", 18, -48, 3)
    leaf = polygon(face, -25, -96, -4, -88, -4, 8, -25, 0) + oval("#f0c419", -8, -42, 2.5)
    return frame + block("#dff1ff", -25, -96, 25, 0) + leaf


def umbrella(state: str = "open", colour: str = "red") -> Drawing:
    handle = stroke(_DARK, 3, 0, -99, 0, -7, -3, -2, -9, -2, -12, -7)
    if state == "closed":
        return handle + polygon(COLOURS[colour], 0, -95, 9, -32, 0, -26, -9, -32)
    return handle + dome(COLOURS[colour], 0, -58, 50, 37)


def cake() -> Drawing:
    layers = block("#8a4b2a", -50, -52, 50, 0) + block("#fff0d6", -50, -29, 50, -22)
    drips = [drip for x in range(-40, 41, 20) for drip in oval("#f9a8c9", x, -52, 10, 12)]
    return layers + drips + block("#f9a8c9", -50, -64, 50, -52)


def knife() -> Drawing:
    return stroke(_DARK, 12, 0, 0, 28, 0) + polygon("#aab3bb", 28, -6, 100, -6, 80, 12, 28, 12)


def sponge() -> Drawing:
    """With its suds."""
    suds = [
        bubble
        for x, y in ((50, -70), (-30, -85), (75, -5), (20, 45), (90, 55))
        for bubble in ring(_WATER, 7, x, y, 17)
    ]
    return block(COLOURS["yellow"], -40, -30, 40, 20) + suds


def bicycle() -> Drawing:
    wheels = ring(_DARK, 3, -31, -19, 18) + ring(_DARK, 3, 31, -19, 18)
    frame = stroke(COLOURS["blue"], 3, -14, -46, -31, -19, -5, -19, -14, -46, 21, -46, -5, -19)
    fork = stroke(COLOURS["blue"], 3, 31, -19, 18, -57) + stroke(_DARK, 3, 18, -57, 10, -59)
    return wheels + frame + fork + stroke(_DARK, 4, -21, -51, -10, -51)


def cat(fur: str = "#e8892b") -> Drawing:
    legs = [leg for x in (-26, -15, 12, 22) for leg in stroke(fur, 7, x, -28, x, -4)]
    body = oval(fur, -3, -36, 31, 16) + stroke(fur, 6, -31, -40, -45, -54, -43, -74)
    ears = polygon(fur, 16, -60, 17, -81, 30, -68) + polygon(fur, 33, -68, 46, -81, 47, -60)
    face = oval(_DARK, 25, -58, 2.3) + oval(_DARK, 38, -58, 2.3) + oval("#c2456b", 31.5, -52, 2)
    whiskers = stroke(_DARK, 0.8, 12, -53, 26, -50, 13, -46) + stroke(_DARK, 0.8, 50, -53, 37, -50, 50, -46)
    return legs + body + ears + oval(fur, 31.5, -56, 17, 15) + face + whiskers


def bird(pose: str = "standing") -> Drawing:
    body = oval("#3b7dd8", -3, -42, 29, 19) + polygon("#3b7dd8", -26, -48, -50, -54, -46, -34, -24, -34)
    head = (
        oval("#3b7dd8", 25, -60, 14)
        + polygon("#f29f05", 37, -65, 50, -59, 37, -55)
        + oval(_DARK, 29, -63, 2.5)
    )
    if pose == "flying":
        return (
            polygon("#2a5ca3", 12, -50, 2, -96, -12, -50)
            + body
            + head
            + polygon("#1f477f", 10, -44, -34, -92, -18, -42)
        )
    legs = stroke("#f29f05", 3, -7, -26, -7, -2, 0, -2) + stroke("#f29f05", 3, 7, -26, 7, -2, 14, -2)
    return legs + body + head + oval("#1f477f", -7, -42, 17, 9)


def horse() -> Drawing:
    coat = "#8b5a2b"
    legs = [leg for x in (-32, -23, 11, 20) for leg in stroke(coat, 5.5, x, -42, x, -3)]
    head = (
        stroke(coat, 13, 19, -52, 31, -74)
        + stroke(coat, 10, 33, -76, 46, -65)
        + polygon(coat, 27, -79, 30, -89, 35, -79)
    )
    hair = stroke(_DARK, 4, 25, -79, 12, -59) + stroke(_DARK, 5, -37, -53, -45, -46, -47, -26)
    return legs + stroke(coat, 23, -26, -47, 14, -47) + head + hair + oval(_DARK, 36, -75, 1.5)


def banana() -> Drawing:
    peel = polygon(
        COLOURS["yellow"],
        -48,
        -52,
        -25,
        -32,
        5,
        -27,
        30,
        -35,
        46,
        -54,
        46,
        -30,
        28,
        -8,
        0,
        0,
        -27,
        -7,
        -45,
        -27,
    )
    return peel + stroke("#5b3a1a", 6, 45, -50, 47, -62)


def _lines(colour: str, left: float, right: float, *heights: float) -> Drawing:
    return [line for y in heights for line in block(colour, left, y - 0.7, right, y + 0.7)]
