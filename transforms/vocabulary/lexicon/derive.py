"""Derive the packaged WordNet table from WordNet 3.0: `make lexicon`.

usage: python -m vlfoil.transforms.vocabulary.lexicon.derive [FOLDER]

FOLDER holds WordNet's database files; Debian's `wordnet-base` and `wordnet-sense-index` fill the default.
"""

import gzip
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import msgspec

from .wordnet import DATA, TABLE, Synset, Table

# WordNet's lexicographer files in their numbered order; Debian leaves out the file that lists them.
_NOUN_FILES = """Tops act animal artifact attribute body cognition communication event feeling food group
location motive object person phenomenon plant possession process quantity relation
shape state substance time"""
_VERB_FILES = """body change cognition communication competition consumption contact creation emotion motion
perception possession social stative weather"""
_LEXNAMES = [
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUN_FILES.split()),
    *(f"verb.{name}" for name in _VERB_FILES.split()),
    "adj.ppl",
]
_OFFENSIVE = {"ethnic_slur.n.01", "disparagement.n.01", "obscenity.n.02"}
_FRAMES_WITHOUT_OBJECT = {1, 2, 4, 22}
_FRAMES_WITH_OBJECT = {8, 9, 10, 11, 20, 21}


def _number(synset: Any) -> int:
    return "nva".index(synset.pos().replace("s", "a")) * 10**8 + synset.offset()


def _numbers(synsets: list[Any]) -> list[int]:
    return sorted({_number(synset) for synset in synsets})


def _text(lemma: Any) -> str:
    return lemma.name().lower().replace("_", " ")


def _describe(synset: Any) -> Synset:
    return Synset(
        category=synset.lexname().split(".")[1],
        parents=_numbers(synset.similar_tos() if synset.pos() == "s" else synset.hypernyms()),
        wholes=_numbers(synset.part_holonyms() + synset.entailments()),
        opposites=_numbers([other.synset() for lemma in synset.lemmas() for other in lemma.antonyms()]),
        offensive=any(domain.name() in _OFFENSIVE for domain in synset.usage_domains()),
        intransitive=bool(_FRAMES_WITHOUT_OBJECT & set(synset.frame_ids())),
        transitive=bool(_FRAMES_WITH_OBJECT & set(synset.frame_ids())),
    )


def derive(wordnet: Any, folder: Path) -> Table:
    """Keep words, senses and links; no glosses and no named individuals."""
    counts = {key: int(count) for key, _, count in map(str.split, (folder / "cntlist.rev").open())}
    table = Table({}, {}, {}, {})
    for pos in "nva":
        kept = {s for s in wordnet.all_synsets(pos) if not s.instance_hypernyms()}
        table.synsets |= {_number(synset): _describe(synset) for synset in sorted(kept, key=_number)}
        senses: dict[str, list[tuple[int, int]]] = {}
        for name in sorted(wordnet.all_lemma_names(pos)):
            found = {
                _number(m.synset()): counts.get(m.key(), 0)
                for m in wordnet.lemmas(name, pos)
                if m.synset() in kept
            }
            if found:
                senses[name.replace("_", " ")] = list(found.items())
        table.senses[pos] = senses
    for synset in wordnet.all_synsets("n"):
        if not synset.instance_hypernyms():
            names = [_text(lemma) for lemma in synset.lemmas()]
            best = _plainest(names, _number(synset), table.senses["n"])
            if best != names[0]:
                table.everyday_names["|".join(names)] = best
    for form, *lemmas in map(str.split, (folder / "verb.exc").open()):
        if form.endswith("ing"):
            table.gerunds |= dict.fromkeys(lemmas, form)
    return table


def _plainest(names: list[str], synset: int, senses: dict[str, list[tuple[int, int]]]) -> str:
    """The first name, unless another has this as its first sense and was seen in it far more often."""
    seen = {name: senses[name][0][1] for name in names if senses[name][0][0] == synset and "-" not in name}
    best = max(seen, key=seen.__getitem__, default=names[0])
    return best if seen.get(best, 0) > 2 * dict(senses[names[0]])[synset] + 1 else names[0]


def main(source: str = "/usr/share/wordnet") -> None:
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        folder = Path(shutil.copytree(source, Path(scratch, "corpora/wordnet")))
        (folder / "lexnames").write_text("".join(f"{n:02}\t{name}\t0\n" for n, name in enumerate(_LEXNAMES)))
        nltk.data.path.insert(0, scratch)
        table = derive(WordNetCorpusReader(str(folder), None), folder)
        header = [line for line in (folder / "data.noun").read_text().splitlines()[:40] if line[:2] == "  "]
    TABLE.write_bytes(gzip.compress(msgspec.json.encode(table), mtime=0))
    notice = "".join(line.strip().partition(" ")[2] + "\n" for line in header)
    (DATA / "WORDNET-NOTICE.txt").write_text(notice)
    print(f"{TABLE}: {len(table.synsets):,} synsets, {TABLE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
