"""Hide some labels from a build, and count the false captions that a hidden label makes true.

usage: python -m benchmarks.hidden_labels [--data DIR] [--share 0.3] [--seed 0] [--sampling mirrored]
"""

import argparse
import json
import random
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import vlfoil
from vlfoil.transforms.sources.hake import BODY_PARTS
from vlfoil.transforms.vocabulary.lexicon.attributes import read_attribute
from vlfoil.transforms.vocabulary.lexicon.nouns import read_noun
from vlfoil.transforms.vocabulary.lexicon.predicates import read_part_state, read_predicate

from .measure import reference


def text(reading):
    return reading.word.text if reading.word else None


def split(labels, share, rng):
    """(kept, hidden): each label but the first, in a random order, is hidden by chance."""
    labels = rng.sample(labels, len(labels))
    hidden = [label for label in labels[1:] if rng.random() < share]
    return [label for label in labels if label not in hidden], hidden


def hide_hake(source, target, share, rng, truths):
    """An interaction is hidden for every person in the image who has it."""
    target.mkdir()
    for path in source.glob("*.txt"):
        shutil.copyfile(path, target / path.name)
    lines = [line.split() for line in (source / "hico_hoi_list.txt").read_text().splitlines() if line.strip()]
    interactions = {int(n): (thing.replace("_", " "), verb.replace("_", " ")) for n, thing, verb in lines}
    states = defaultdict(list)
    for line in filter(str.strip, (source / "Part_State_76.txt").read_text().splitlines()):
        part, state = line.strip().split(": ")
        states[part].append(state)
    for path in source.glob("*.json"):
        images = json.loads(path.read_bytes())
        for name, entry in images.items():
            _, hidden = split(sorted({label["hoi_id"] for label in entry["labels"]}), share, rng)
            for label in (label for label in entry["labels"] if label["hoi_id"] in hidden):
                thing, verb = interactions[label["hoi_id"]]
                said = {("object", text(read_noun(thing))), ("relation", text(read_predicate(verb)))}
                for action in label.get("action_labels") or ():
                    part = BODY_PARTS[action["human_part"]]
                    said.add(("parts", text(read_part_state(part, states[part][action["partstate"]]))))
                truths[f"hake/{entry['path_prefix']}/{name}"] |= said
            entry["labels"] = [label for label in entry["labels"] if label["hoi_id"] not in hidden]
        (target / path.name).write_text(json.dumps(images))


def noun_of(thing):
    return text(read_noun((thing.get("name") or thing["names"][0]).strip().lower()))


def hide_vg(source, target, share, rng, truths):
    """Things that no kept label mentions go too, or `present` would still see them."""
    target.mkdir()
    shutil.copyfile(source / "image_data.json", target / "image_data.json")
    images = json.loads((source / "image_data.json").read_bytes())
    paths = {image["image_id"]: "vg/" + "/".join(image["url"].split("/")[-2:]) for image in images}
    records = json.loads((source / "relationships.json").read_bytes())
    for record in records:
        record["relationships"], hidden = split(record["relationships"], share, rng)
        for relation in hidden:
            predicate = text(read_predicate(relation["predicate"].strip().lower()))
            truths[paths[record["image_id"]]] |= {
                *(("relation", predicate, noun_of(relation[end])) for end in ("subject", "object")),
                *(("object", noun_of(relation[end])) for end in ("subject", "object")),
            }
    (target / "relationships.json").write_text(json.dumps(records))
    records = json.loads((source / "attributes.json").read_bytes())
    for record in records:
        labels = [(thing, word) for thing in record["attributes"] for word in thing.get("attributes", ())]
        kept, hidden = split(labels, share, rng)
        record["attributes"] = [thing | {"attributes": [word]} for thing, word in kept]
        for thing, word in hidden:
            caption = f"{text(read_attribute(word.strip().lower()))} {noun_of(thing)}"
            truths[paths[record["image_id"]]].add(("attribute", caption))
    (target / "attributes.json").write_text(json.dumps(records))


def count_true(rows, truths):
    """Errs against the corpus: a hidden word counts on any thing, or for VG's predicates on either end."""
    counts = defaultdict(Counter)
    for row in rows:
        group = "parts" if row["subset"] == "parts" else row["aspect"]
        claim = row["negative" if group == "attribute" else "replacement"]
        hidden = truths.get(row["image"], ())
        true = any(
            label[:2] == (group, claim) and all(noun and noun in row["negative"] for noun in label[2:])
            for label in hidden
        )
        counts[row["source"], group].update(rows=1, exposed=bool(hidden), true=true)
    return dict(sorted(counts.items()))


def measure_hidden(data, share=0.3, seed=0, **options):
    rng, truths = random.Random(seed), defaultdict(set)
    with tempfile.TemporaryDirectory() as scratch:
        thinned, corpus = Path(scratch, "data"), Path(scratch, "corpus")
        thinned.mkdir()
        for source, hide in (("hake", hide_hake), ("vg", hide_vg)):
            if (data / source).is_dir():
                hide(data / source, thinned / source, share, rng, truths)
        vlfoil.build(thinned, corpus, **options)
        return count_true(vlfoil.open_corpus(corpus).rows.to_pylist(), truths)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--share", type=float, default=0.3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sampling", default="mirrored")
    options = vars(parser.parse_args())
    print("| Source | Rows | Count | Made true | Share | Share on images with a hidden label |")
    print("|---|---|--:|--:|--:|--:|")
    for (source, group), n in measure_hidden(
        options.pop("data") or reference("data/recast"), **options
    ).items():
        shares = f"{n['true'] / n['rows']:.2%} | {n['true'] / max(n['exposed'], 1):.2%}"
        print(f"| {source} | {group} | {n['rows']:,} | {n['true']} | {shares} |")


if __name__ == "__main__":
    main()
