"""The files of each source, by name or pattern."""

from typing import NamedTuple

from .archives import unpacked_name

HICO = "hico-det-*-set-instance-level.json"
HAKE_LARGE = "hake_large_annotation.json"
SWIG_SPLITS = ("train.json", "dev.json", "test.json")
VAW_SPLITS = ("train_part1.json", "train_part2.json", "val.json", "test.json")
ALIASES = ("object_alias.txt", "relationship_alias.txt", "predicate_alias.txt")
OWN_WORDS = "words.json"
# The official archives that are not named after what they hold.
_ARCHIVES = {
    "hico-det-instance-level.tar.gz": HICO,
    "hake_large_annotation.tar.gz": HAKE_LARGE,
    "objects_v1_2.json.zip": "objects.json",
    "relationships_v1_2.json.zip": "relationships.json",
}


class Needs(NamedTuple):
    side_files: tuple[str, ...]  # small, and read first
    record_files: tuple[str, ...]
    required: tuple[str, ...]  # below the data folder
    one_of: tuple[str, ...]
    spare: tuple[str, ...] = ()  # official files that hold nothing for a build


OFFICIAL = {
    "vg": Needs(
        ("image_data.json", *ALIASES),
        ("objects.json", "attributes.json", "relationships.json"),
        ("vg/image_data.json",),
        ("attributes.json", "relationships.json"),
        ("scene_graphs.json", "region_descriptions.json", "question_answers.json", "synsets.json"),
    ),
    "swig": Needs(("imsitu_space.json",), SWIG_SPLITS, ("swig/imsitu_space.json",), SWIG_SPLITS),
    "vaw": Needs(
        ("attribute_types.json", "attribute_parent_types.json"),
        VAW_SPLITS,
        ("vg/image_data.json",),
        VAW_SPLITS,
        ("attribute_index.json", "head_tail.json"),
    ),
    "hake": Needs(
        ("hico_hoi_list.txt", "Part_State_76.txt"),
        (HICO, HAKE_LARGE),
        ("hake/hico_hoi_list.txt",),
        (HICO, HAKE_LARGE),
    ),
}
OWN = Needs((OWN_WORDS,), ("*.jsonl",), (), ("*.jsonl",))


def content_of(name: str) -> str:
    """The name or pattern of what a file holds, if it is an archive; else its own name."""
    return _ARCHIVES.get(name, unpacked_name(name))
