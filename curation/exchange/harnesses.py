"""Folders that lmms-eval, VLMEvalKit and MTEB run as they are."""

import base64
import csv
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from ...models.interface import Pair
from ...models.prompts import PROMPTS, texts
from ...schemas.taxonomy import cells_of
from ...scoring.intervals import twin_positions
from ...storage.export_folder import File
from ...storage.pictures import Pictures
from ...storage.threads import in_threads
from .picture_files import Progress, picture_files, plain_copy

_QUESTION = PROMPTS["choice"].splitlines()[0]
_SAME_ORDER = (
    "Each row is one question, with its captions as the options A and B. Twins have the same options in the",
    "same order, so a model that ignores the picture gets 50% of rows, and no pair of twins.",
)


class Question(msgspec.Struct, gc=False):
    id: str
    image: str
    positive: str
    negative: str
    answer: str  # the option that is `positive`
    pair: int  # the number of its twins, or of the row where there are none
    aspect: str
    cells: list[str]


class Harness(ABC):
    """`rows` are shuffled, with twins side by side."""

    def __init__(self, rows: pa.Table, pictures: Pictures, fingerprint: str, on_progress: Progress) -> None:
        self.pictures, self.on_progress, self.name = pictures, on_progress, f"vlfoil_{fingerprint[:8]}"
        self.images = sorted(pc.unique(rows["image"]).to_pylist())
        self.has_twins = bool((twin_positions(rows) == np.arange(len(rows)) ^ 1).all())
        columns = ("id", "image", "positive", "negative", "edit", "aspect", "kind", "size", "location")
        self.questions = [
            self._question(number, *row)
            for number, row in enumerate(zip(*rows.select(columns).to_pydict().values(), strict=True))
        ]

    def _question(
        self, number: int, id: str, image: str, positive: str, negative: str, edit: str, *place: Any
    ) -> Question:
        cells = [cell if edit == "replace" else f"{edit}/{cell}" for cell in cells_of(*place) or place[:1]]
        pair = number // 2 if self.has_twins else number
        return Question(id, image, positive, negative, "AB"[number % 2], pair, place[0], cells)

    @abstractmethod
    def files(self) -> Iterator[File]: ...

    @abstractmethod
    def usage(self) -> list[str]:
        """The README's lines."""

    def _rows_and_pictures(self) -> Iterator[File]:
        names: dict[str, str] = {}
        yield from picture_files(self.pictures, self.images, names, self.on_progress)
        records = (self._record(question) | {"image": names[question.image]} for question in self.questions)
        yield "rows.jsonl", msgspec.json.Encoder().encode_lines(records)

    def _record(self, question: Question) -> dict[str, Any]:
        return msgspec.structs.asdict(question)


class LmmsEval(Harness):
    def files(self) -> Iterator[File]:
        yield from self._rows_and_pictures()
        yield "utils.py", _packaged("lmms_eval_utils")
        metrics = {
            "accuracy": "mean",
            **({"twin_accuracy": "!function utils.both_right"} if self.has_twins else {}),
        }
        cells = sorted({cell for question in self.questions for cell in question.cells})
        metrics |= dict.fromkeys(["unreadable", *cells], "mean")
        task = {
            "task": "vlfoil",
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": "rows.jsonl"}},
            "test_split": "test",
            "output_type": "generate_until",
            "doc_to_target": "answer",
            "generation_kwargs": {"max_new_tokens": 16, "temperature": 0, "do_sample": False},
            "metadata": {"version": self.name},
        }
        lines = [
            f"{name}: !function utils.{name}" for name in ("doc_to_visual", "doc_to_text", "process_results")
        ]
        lines += ["metric_list:"]
        for name, aggregation in metrics.items():
            better = "false" if name == "unreadable" else "true"
            lines += [f"- metric: {name}", f"  aggregation: {aggregation}", f"  higher_is_better: {better}"]
        yield "vlfoil.yaml", (yaml.safe_dump(task, sort_keys=False) + "\n".join(lines) + "\n").encode()

    def _record(self, question: Question) -> dict[str, Any]:
        orders = texts(PROMPTS["choice"], Pair(question.positive, question.negative))
        prompt = orders["AB".index(question.answer)]
        return super()._record(question) | {"prompt": prompt, "has_twin": self.has_twins}

    def usage(self) -> list[str]:
        return [
            *_command(
                "lmms-eval 'filelock<4'",  # its 0.7 imports a private module that filelock 4 lacks
                "python -m lmms_eval --include_path . --tasks vlfoil --output_path results \\",
                "  --model openai --model_args model=NAME,base_url=URL",
            ),
            "It takes the key from `OPENAI_API_KEY`. Any other of its `--model`s serves too.",
            *(_SAME_ORDER if self.has_twins else []),
            "`accuracy` is the share of rows that are right, and each cell has its own.",
            *(["`twin_accuracy` is the share of twins that are both right."] if self.has_twins else []),
            "A reply that names neither option is wrong, and counts in `unreadable`.",
        ]


class VlmEvalKit(Harness):
    @property
    def dataset(self) -> str:
        """The word "circular" makes the harness count rows that share a `g_index` as one."""
        return f"{self.name}_circular" if self.has_twins else self.name

    def files(self) -> Iterator[File]:
        yield f"{self.dataset}.tsv", self._lines()

    def _lines(self) -> Iterator[bytes]:
        header = ["index", "g_index", "id", "question", "A", "B", "answer", "l2-category", "category"]
        yield _tab_separated([*header, "image_path", "image"]) + b"\n"
        images = (question.image for question in self.questions)
        copies = in_threads(lambda image: plain_copy(self.pictures, image), images)
        for index, (question, copy) in enumerate(zip(self.questions, copies, strict=True)):
            options = [question.positive, question.negative][:: 1 if question.answer == "A" else -1]
            group = 2 * question.pair if self.has_twins else index
            fields = [index, group, question.id, _QUESTION, *options, question.answer, question.aspect]
            # It saves each picture again under `image_path`, which as a JPEG would lose detail.
            yield _tab_separated([*fields, question.cells[0], f"{copy.digest}.png", ""])
            yield base64.b64encode(copy.data) + b"\n"
            self.on_progress(index + 1, len(self.questions))

    def usage(self) -> list[str]:
        twins = ["`vanilla_all` is the share of rows that are right, and `circular` of twins that both are."]
        return [
            *_command(
                "ms-vlmeval",
                f"LMUData=$PWD PRINT_VANILLA=1 python -m vlmeval --data {self.dataset} --work-dir results \\",
                "  --judge exact_matching --model NAME --base-url URL --key KEY",
            ),
            "Leave out `--base-url` for one of its own models.",
            "Without `--judge exact_matching`, it sends replies to OpenAI to be read.",
            *([*_SAME_ORDER, *twins] if self.has_twins else []),
        ]


class Mteb(Harness):
    def files(self) -> Iterator[File]:
        yield from self._rows_and_pictures()
        yield "run.py", _packaged("mteb_run")

    def usage(self) -> list[str]:
        twins = [
            "Twins are one sample of two pictures and two captions, so `text_acc`, `image_acc` and",
            "`accuracy` are Winoground's text, image and group scores.",
        ]
        return [
            *_command("'mteb[image,siglip]'", "python run.py google/siglip-base-patch16-224"),
            "`run.py` holds the task, `Vlfoil`, which `mteb.evaluate` takes like any other.",
            "`row_acc` is the share of rows that are right, and each cell has its own. A tie is wrong.",
            *(twins if self.has_twins else []),
        ]


HARNESSES: dict[str, type[Harness]] = {"lmms-eval": LmmsEval, "vlmevalkit": VlmEvalKit, "mteb": Mteb}


def _command(packages: str, *lines: str) -> list[str]:
    return [f"After `pip install {packages}`, run this in the folder:", "", "```", *lines, "```", ""]


def _packaged(name: str) -> bytes:
    return files(__package__).joinpath("harness_files", f"{name}.py.txt").read_bytes()


def _tab_separated(fields: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerow(fields)
    return text.getvalue().removesuffix("\r\n").encode()
