"""GQA's scene graphs: Visual Genome's photos, with cleaned labels."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from math import nan

import numpy as np
from msgspec import Struct

from ...schemas.facts import Fact
from ...schemas.manifest import Terms
from ..batches import SourceTraits
from . import vg
from .boxes import from_extents
from .context import Context
from .listing import SourceFolder, is_picture, stem_of
from .readers import json_object
from .records import Records
from .source import Found, Photo, Source
from .table import BAD_PATH, FactTable, image_table, owners_of, stays_inside, strings

_GRAPHS = "*[sS]cene[gG]raphs.json"
_OFFICIAL = ("train_sceneGraphs", "val_sceneGraphs", "sceneGraphs.zip")


class Relation(Struct, gc=False):
    name: str
    object: str | int


class Thing(Struct, gc=False):
    name: str
    x: float = nan
    y: float = nan
    w: float = nan
    h: float = nan
    attributes: list[str] = []
    relations: list[Relation] = []


class Graph(Struct, gc=False):
    objects: dict[str, Thing]
    width: float | None = None
    height: float | None = None


def find(folder: SourceFolder) -> Found | None:
    files = SOURCE.files_by_name(folder, folder.documents)
    graphs = [file.name for file in files if file.role == _GRAPHS]
    if not graphs:
        return None
    if len(graphs) > 1:  # then the archive has been unpacked
        files = [file for file in files if not file.name.endswith("/sceneGraphs.zip")]

    def survey(context: Context) -> Iterable[Photo]:
        numbered = (path for path in folder.sizes if is_picture(path) and stem_of(path).isdecimal())
        homes = Counter(path.rpartition("/")[0] for path in numbered)
        context.kept[f"{folder.name} pictures"] = home = max(homes, key=homes.__getitem__, default=usual)
        context.vg_folders.add(home)
        return ()

    usual = f"{folder.root}images"
    official = any(name.rpartition("/")[2].startswith(_OFFICIAL) for name in graphs)
    spare = [path for path in folder.documents if "questions" in path or SOURCE.files_by_name(folder, [path])]
    return Found(files, SOURCE.terms if official else None, spare=spare, survey=survey)


def read_graphs(records: Records[Graph], context: Context, facts: FactTable) -> None:
    records.keep(list(map(stays_inside, records.keys)), BAD_PATH)
    home, graphs = context.kept[f"{facts.source} pictures"], records.items
    paths = [f"{home}/{key}.jpg".lstrip("/") for key in records.keys]
    facts.start(image_table(paths, list(map(context.key_of, paths)), [(g.width, g.height) for g in graphs]))
    things = [thing for graph in graphs for thing in graph.objects.values()]
    owners, names = owners_of(graph.objects for graph in graphs), [thing.name for thing in things]
    numbers = facts.add_things(owners, names, from_extents((t.x, t.y, t.w, t.h) for t in things))
    facts.add_attributes(owners, numbers, [thing.attributes for thing in things])

    ends: list[int] = []
    start = 0
    for graph in graphs:
        places = {key: n for n, key in enumerate(graph.objects, start)}
        ends += [places.get(str(r.object), -1) for thing in graph.objects.values() for r in thing.relations]
        start += len(places)
    groups = [thing.relations for thing in things]
    first, second = owners_of(groups), np.array(ends, np.intp)
    records.tally.note("relation_to_unknown_object", np.count_nonzero(second < 0))
    records.tally.note("relation_to_itself", np.count_nonzero(first == second))
    kept = np.flatnonzero((second >= 0) & (first != second))
    first, second = first[kept], second[kept]
    predicates = strings([relation.name for relation in chain.from_iterable(groups)]).take(kept)
    facts.add(Fact.RELATION, owners[first], None, predicates, about=(numbers[first], numbers[second]))


SOURCE = Source(
    name="gqa",
    find=find,
    readers={_GRAPHS: json_object(Graph, read_graphs)},
    side_files={"image_data.json": vg.index_images},
    helped_by=("vg/image_data.json",),
    other_archives={"sceneGraphs.zip": "sceneGraphs.json"},
    traits=SourceTraits(trusted_names=False),
    terms=Terms(
        "GQA", "Hudson and Manning, 2019", "CC BY 4.0", "https://cs.stanford.edu/people/dorarad/gqa/"
    ),
)
