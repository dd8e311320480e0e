"""When each rule is asked. A candidate counts under the first rule that drops it."""

from . import (
    compatible,
    evidence,
    excluded,
    labels,
    layout,
    likely,
    opinions,
    pictures,
    present,
    related,
    sensitive,
    singling_out,
    swaps,
    ungroundable,
    visibility,
)
from .limits import LIMITS
from .rule import Reason

# Whether there is a caption at all.
LABELS = (pictures.no_picture, labels.copy_of_a_photo, labels.unreadable, labels.unclassified)
# One word in its caption. These serve the true caption and the false one alike.
CAPTION = (
    excluded.excluded_word,
    sensitive.sensitive,
    ungroundable.too_general,
    ungroundable.names_no_place,
    compatible.preposition_on_no_axis,
    ungroundable.one_name_twice,
    ungroundable.part_as_a_landmark,
    ungroundable.said_twice,
    ungroundable.lifeless_doer,
    ungroundable.worn_or_aimed_at,
    ungroundable.adverb_as_a_noun,
    ungroundable.body_as_a_tool,
    ungroundable.written_backwards,
)
# An attribute of its noun.
ATTRIBUTES = (likely.mixed, opinions.opinion, opinions.no_usual_size)
# The things that the caption names, while the slot is still with its photo.
THINGS = (
    visibility.no_box,
    visibility.hard_to_make_out,
    visibility.too_small_to_name,
    visibility.inconspicuous,
    visibility.incidental,
    visibility.backdrop,
    visibility.too_small_to_see,
    labels.imitation,
    layout.against_the_boxes,
    pictures.not_recognised,
)
THINGS_OF_LINKS = (
    visibility.too_small_to_judge,
    visibility.too_small_to_place,
    visibility.mostly_out_of_frame,
    opinions.size_against_the_box,
    layout.all_around,
    singling_out.second_instance,
    singling_out.second_owner,
    singling_out.patch_of_background,
    labels.labelled_both_ways,
    pictures.turned_picture,
    pictures.against_the_pixels,
    pictures.against_the_checker,
)
# A link, once what else is said of its things is known; and then once the whole input has been counted.
IN_CONTEXT = (labels.against_the_interaction,)
COUNTED = (singling_out.comes_in_numbers,)
# A replacement by itself. That of a twin is the other row's true word, so slots can be judged ahead.
REPLACEMENT = (likely.passed_over,)
REPLACEMENT_COUNTED = (compatible.verb_on_no_scale, likely.seldom_named, likely.often_nearby)
# The two words, and then, at more cost, the replacement against the photo's other labels.
PAIR_OF_NOUNS = (
    excluded.excluded_pair,
    related.confused_classes,
    likely.outside_the_lists,
    related.related_nouns,
    ungroundable.too_general,
    likely.passed_over,
    likely.often_nearby,
    likely.noun_goes_along,
    evidence.no_evidence,
    present.pictured,
    present.part_of_a_thing,
    likely.implied,
)
PAIR_OF_LINKS = (
    excluded.excluded_pair,
    related.same_meaning,
    compatible.can_hold_together,
    compatible.echo_of_the_person,
    opinions.smaller_than_its_twin,
    likely.link_goes_along,
    evidence.no_evidence,
    present.said_of_such_a_thing,
)
# Those of them that need only the two words and the caption, unless a source labels the false one.
BY_WORDS_ALONE = (
    excluded.excluded_pair,
    related.confused_classes,
    related.related_nouns,
    related.same_meaning,
    compatible.can_hold_together,
    likely.noun_goes_along,
    likely.link_goes_along,
)
# Of each of two things, with the other's attribute.
ATTRIBUTE_SWAP = (swaps.alike_things, swaps.not_opposites, *CAPTION, *ATTRIBUTES, *PAIR_OF_LINKS)
ARGUMENT_SWAP = (
    swaps.excluded_nouns,
    swaps.cannot_change_places,
    swaps.alike_things,
    swaps.goes_both_ways,
    swaps.maybe_backwards,
    swaps.reverse_is_said,
)

_GROUPS = (
    LABELS,
    CAPTION,
    ATTRIBUTES,
    THINGS,
    THINGS_OF_LINKS,
    (labels.repeated,),
    IN_CONTEXT,
    COUNTED,
    REPLACEMENT,
    REPLACEMENT_COUNTED,
    PAIR_OF_NOUNS,
    PAIR_OF_LINKS,
    ATTRIBUTE_SWAP,
    ARGUMENT_SWAP,
    LIMITS,
)
REASONS: dict[str, Reason] = {reason.name: reason for group in _GROUPS for reason in group}
