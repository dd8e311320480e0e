"""Pairs of words that may both be true never come out, even where the input offers nothing else."""

from itertools import cycle

import pytest

from vlfoil.transforms.vocabulary.lexicon.words import Role
from vlfoil.transforms.vocabulary.reading import read_word

from .inputs import SAMPLERS, Annotations, pairs, settings

pytestmark = pytest.mark.usefixtures("embedded")

NOUNS = {
    "synonyms": """couch/sofa, bike/bicycle, plane/airplane, jet/aircraft, tv/television, fridge/refrigerator,
        cab/taxi, pail/bucket, cup/mug, rug/carpet, stone/rock, donut/doughnut, phone/cellphone, bunny/rabbit,
        purse/handbag, pillow/cushion, boat/ship, automobile/car, motorbike/motorcycle, trash can/bin,
        pot/pan, stove/oven, monitor/screen, desk/table, plate/dish, burger/sandwich, faucet/tap,
        picture/painting, curtain/drape, cabinet/cupboard, lorry/truck, backpack/bag, scooter/moped,
        laptop/computer, hog/pig, blanket/quilt, poster/sign, shop/store, box/carton, bottle/jar""",
    "kinds": """dog/animal, poodle/dog, puppy/dog, kitten/cat, pony/horse, lamb/sheep, calf/cow, bull/cow,
        duck/bird, seagull/bird, apple/fruit, carrot/vegetable, pizza/food, bus/vehicle, chair/furniture,
        rose/flower, canoe/boat, sedan/car, van/car, cat/pet, doll/toy, teddy bear/toy, cupcake/dessert,
        knife/utensil, wine/drink, house/building, foal/horse, ram/sheep, salmon/fish, bagel/bread,
        armchair/seat, tennis ball/ball, locomotive/train, chick/chicken, cub/bear, muffin/pastry""",
    "lookalikes": """parasol/umbrella, remote/controller, dumpster/bin, teddy/bear, panda/bear, crow/raven,
        figurine/statue, spaghetti/noodle, pickle/cucumber, hawk/eagle, rat/mouse, shawl/scarf, plush/toy,
        turtle/tortoise, alligator/crocodile, kayak/canoe, vase/urn, sink/basin, tram/train, dove/pigeon""",
    "inflections": "goose/geese, bus/buses, knife/knives, mouse/mice",
    "people": """man/person, man/boxer, woman/lady, boy/child, girl/skier, guy/surfer, man/woman, kid/player,
        chef/woman, man/pitcher, man/batter, catcher/boy, umpire/man, bride/woman, man/rider, baby/toddler,
        man/skateboarder, girl/snowboarder, man/cyclist, woman/pedestrian, people/crowd, men/spectators,
        man/officer, woman/model, man/driver, man/fan, man/coach, boy/goalie, man/pilot, lady/vendor""",
}
ATTRIBUTES = {
    "box": """large/big, large/tall, small/little, tiny/small, huge/wide, long/large, short/small, thin/tall,
        narrow/long, thick/big, gray/silver, gold/yellow, tan/beige, brown/tan, red/maroon, cream/white,
        purple/violet, blue/navy, teal/green, pink/red, dark/black, wooden/brown, metal/steel, wood/oak,
        paper/cardboard, open/empty, old/dirty, wet/clean, closed/full, new/clean, shiny/metal""",
    "car": """grey/gray, blue/light blue, red/dark red, white/off white, orange/amber, metal/aluminum,
        parked/stopped, old/rusty, black/black and white, colorful/red, turquoise/blue, chrome/metallic""",
    "woman": """young/smiling, standing/smiling, standing/waiting, walking/standing, sitting/eating,
        happy/smiling, tall/young, running/playing, running/jogging, old/sitting,
        sleeping/lying, skiing/standing, talking/walking, surfing/crouching,
        reading/sitting, jumping/skateboarding, little/young""",
    "cow": "grazing/standing, eating/grazing, resting/lying, walking/grazing, baby/small, drinking/standing",
    "wall": "stone/rock, concrete/cement, brick/red, marble/stone, tiled/ceramic",
    "bag": "leather/vinyl, cloth/wool, velvet/cloth, lace/fabric",
    "cake": "sliced/cut, cooked/baked, fresh/whole, chocolate/brown",
    "man": "white/black, asian/white, brown/white, caucasian/african, fat/thin, dark/pale, tan/white",
    "lady": "black/white, dark skinned/light skinned",
    "skier": "black/white",
    "children": "black/white",
    "couple": "white/black",
    "hand": "white/black",
    "skin": "white/brown",
    "face": "black/white",
}
PREDICATES = {
    "cup|{}|table": """on/atop, on/near, of/on, on/on top of, on/above, over/above, under/beneath,
        below/under, beside/next to, near/behind, by/in front of, at/on, sitting on/standing on,
        lying on/resting on""",
    "cat|{}|box": "in/inside, in/on, within/in, near/under, against/behind, next to/to the left of, with/on",
    "man|{}|hat": "wearing/has, wears/wearing, in/wearing, with/wearing, holding/has",
    "man|{}|horse": """riding/sitting on, riding/on, riding/straddling, leading/walking, petting/touching,
        riding/racing, feeding/petting, holding/leading, watching/feeding, washing/grooming,
        mounting/riding""",
    "woman|{}|sandwich": "holding/eating, eating/biting, carrying/holding, cutting/slicing, making/preparing",
    "boy|{}|skateboard": "riding/standing on, riding/jumping, using/riding, playing with/riding",
    "girl|{}|book": "reading/holding, reading/looking at, opening/reading, grabbing/holding",
    "man|{}|bus": "driving/riding, driving/sitting in, boarding/entering, driving/steering",
    "man|{}|ball": "throwing/tossing, hitting/striking, throwing/holding, kicking/playing with",
    "cow|{}|hay": "eating/chewing, eating/standing on, eating/smelling",
}
CASES = [
    *(("noun", kind, pair) for kind, text in NOUNS.items() for pair in pairs(text)),
    *(("attribute", f"{{}}|{noun}", pair) for noun, text in ATTRIBUTES.items() for pair in pairs(text)),
    *(("predicate", frame, pair) for frame, text in PREDICATES.items() for pair in pairs(text)),
]


@pytest.fixture(scope="module", params=SAMPLERS)
def built(request, tmp_path_factory):
    """Each word of a pair has a photo that says nothing else."""
    data, photos, endings = Annotations(), {}, cycle(settings())
    for case in CASES:
        role, frame, pair = case
        frame = f"{{}}|{next(endings)}" if role == "noun" else frame
        photos[case] = [data.vg(frame.format(word)) for word in pair]
    for fact in (
        "red|apple",
        "green|apple",
        "pink|drum",
        "grey|drum",
        "zebra|under|bridge",
        "toaster|under|bridge",
    ):
        data.vg(fact)
    return data.build(tmp_path_factory.mktemp("never"), **SAMPLERS[request.param]), photos


def spelled(role, label):
    """As a row would have it: "wears" is "wearing", and "grey" is "gray"."""
    word = read_word(Role[role.upper()], label)
    return word.text if word else label


def test_the_input_gives_other_rows_in_the_spelling_that_is_compared(built):
    assert (spelled("attribute", "grey"), spelled("predicate", "wears")) == ("gray", "wearing")
    assert ("pink", spelled("attribute", "grey")) in built[0].words()
    assert {("red", "green"), ("zebra", "toaster")} <= built[0].words()


@pytest.mark.parametrize(("role", "frame"), dict.fromkeys(case[:2] for case in CASES))
def test_words_that_may_both_be_true_never_replace_each_other(built, role, frame):
    corpus, photos = built
    aspect = {"noun": "object", "attribute": "attribute", "predicate": "relation"}[role]
    found = [
        f"{row['positive']} / {row['negative']}"
        for case, images in photos.items()
        if case[:2] == (role, frame)
        for photo, other in zip(images, case[2][::-1], strict=True)
        for row in corpus.where(photo, aspect=aspect, replacement=spelled(role, other))
    ]
    assert not found, "; ".join(found)
