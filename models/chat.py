"""Chat models: ask about the picture, and take the logit of one answer less that of the other."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from transformers import AutoModelForImageTextToText, AutoProcessor

from ..storage.pictures import fit
from .batches import Tokens, alike_batches, captions_in_a_batch, in_parts, pictures_in_a_batch
from .chat_inputs import Inputs, fitting, joined, layout, length, placed
from .chat_kernels import exempt_from_autocast, is_smolvlm, speed_up, widen
from .chat_precision import DESIGN_ERRORS, Lowered, bearable
from .chat_template import ChatTemplate
from .dual_kernels import CpuLanes
from .hardware import choose_device, choose_dtype, dtype_name, is_faster_in_bfloat16
from .hub import from_pretrained, load_pretrained
from .interface import ModelOptions, Picture, Question, Scorer
from .prompts import PROMPTS, given_ask, number, texts
from .provenance import describe, full_path
from .token_trees import TokenTree, grow_trees, tree_inputs
from .tower_attention import use_in_tower
from .weights import state_hash

# Of a tree. A CPU reads one at a time. A GPU pads many to the longest, so there they are short.
_CPU_TREE_TOKENS, _GPU_TREE_TOKENS = 256, 64


class _Prepared(NamedTuple):
    pixels: Image.Image
    start: Inputs  # the model's inputs for the part of the chat that all questions share


class _Asked(NamedTuple):
    picture: _Prepared
    rests: dict[str, Tokens]  # by text; empty for one that does not begin with the start
    margins: dict[str, float]  # by text; filled in as they are found


class _Sharing(Enum):
    """What a picture's questions share, from the most to the least."""

    TREE = auto()  # the cached start, and any first words that they have in common
    START = auto()  # the start, of which each gets a copy
    NOTHING = auto()


class _Answers(nn.Module):
    """Two rows of the output layer, in float32: a lower precision would round margins into ties."""

    def __init__(self, layer: nn.Linear, tokens: list[int]) -> None:
        super().__init__()
        self.weight = layer.weight.detach()[tokens].float()
        self.bias = None if layer.bias is None else layer.bias.detach()[tokens].float()

    def forward(self, states: Tensor) -> Tensor:
        with torch.autocast(self.weight.device.type, enabled=False):
            return nn.functional.linear(states.to(self.weight), self.weight, self.bias)


class Chat:
    """A picture is read once, and its questions are batched over the cached start of the chat."""

    def __init__(
        self,
        model: Any,
        processor: Any,
        name: str,
        options: ModelOptions,
        run: Callable[..., Iterable[Any]] = map,
        **facts: Any,
    ) -> None:
        ask = given_ask(options) or "yes-no"
        self._prompt, self._resize = options.prompt or PROMPTS[ask], options.resize
        if getattr(processor.image_processor, "do_image_splitting", False):
            # It would enlarge a 500-pixel photo into 13 or more tiles, at as many times the cost.
            processor = copy.copy(processor)
            processor.image_processor = copy.copy(processor.image_processor)
            facts["image_splitting"] = processor.image_processor.do_image_splitting = False
        self.provenance = describe(
            name, "chat", options, ask=ask, prompt=self._prompt, device=model.device.type, **facts
        )
        self._model, self._template = model, ChatTemplate(processor, ask, self._prompt, name)
        self._batch = pictures_in_a_batch(model.device)
        # Lanes need many, and so do batches of pictures of one shape.
        self.pictures_at_once = 4 * self._batch if run is map else 16
        self._run = run
        self._sharing: _Sharing | None = None
        self._lowered = Lowered.NOTHING

    def lower(self, lowered: Lowered) -> None:
        """For a model that has been widened."""
        self._lowered = lowered
        exempt_from_autocast(self._model.get_decoder(), self._model.device, lowered == Lowered.TOWER)

    def prepare(self, picture: Picture) -> _Prepared:
        assert picture.pixels is not None
        pixels = fit(picture.pixels, self._resize)
        return _Prepared(pixels, self._template.start(pixels))

    def score(
        self, prepared: Sequence[_Prepared], captions: Sequence[Sequence[Question]]
    ) -> list[np.ndarray]:
        worded = [[texts(self._prompt, question) for question in questions] for questions in captions]
        margins = self.margins(prepared, [[text for group in groups for text in group] for groups in worded])
        return [
            np.array([number([found[text] for text in group]) for group in groups], np.float32)
            for found, groups in zip(margins, worded, strict=True)
        ]

    def margins(self, prepared: Sequence[_Prepared], worded: list[list[str]]) -> list[dict[str, float]]:
        """For each picture and each of its texts, the first answer's lead over the second."""
        with self._two_answers():
            self._sharing = self._sharing or self._most_sharing(prepared[0])
            asked = [self._asked(*pair) for pair in zip(prepared, worded, strict=True)]
            if self._sharing != _Sharing.NOTHING:
                list(self._run(partial(self._fill_from_cache, self._sharing), self._batches(asked)))
            for part in in_parts(asked, self._batch):
                self._fill_whole(part)
        return [one.margins for one in asked]

    def _asked(self, picture: _Prepared, worded: list[str]) -> _Asked:
        rests = {text: self._template.rest(self._template.tokens(text)) for text in worded}
        return _Asked(picture, rests, {})

    def _most_sharing(self, picture: _Prepared) -> _Sharing:
        """Some designs take no mask, need the picture again at each step, or put it after the caption."""
        config, dtype = self._model.config, self._model.dtype
        takes_mask = config.get_text_config()._attn_implementation in ("sdpa", "eager")
        if is_smolvlm(config) and self._template.picture_is_in_start:
            return _Sharing.TREE if takes_mask else _Sharing.START
        text, other = self._template.samples
        whole = self._asked(picture, [text, other])
        self._fill_whole([whole])
        # In a lower precision, rounding would hide a tree's wrong positions.
        try_tree = takes_mask and dtype == torch.float32 and self._tree_tokens(whole) > 0
        for sharing in [*[_Sharing.TREE] * try_tree, _Sharing.START]:
            # Beside a longer question, so that the batch and its padding are tried too.
            copies = [
                self._asked(picture, [text, other, f"{text} {text}"]) for _ in range(min(self._batch, 2))
            ]
            with suppress(*DESIGN_ERRORS):
                for batch in self._batches(copies):
                    self._fill_from_cache(sharing, batch)
                gaps = [abs(copies[-1].margins[text] - margin) for text, margin in whole.margins.items()]
                if max(gaps) <= max(1e-3, 32 * torch.finfo(dtype).eps):
                    return sharing
        return _Sharing.NOTHING

    def _batches(self, asked: list[_Asked]) -> list[list[_Asked]]:
        """The longest work comes first, so that no core is left with it at the end."""
        return alike_batches(
            sorted((one for one in asked if any(one.rests.values())), key=lambda one: -len(one.rests)),
            lambda one: layout(one.picture.start),
            lambda one: min(self._batch, fitting(one.picture.start)),
        )

    def _tree_tokens(self, one: _Asked) -> int:
        """The most in a tree. Its mask knows no sliding window, so there is none where that would matter."""
        most = _CPU_TREE_TOKENS if self._batch == 1 else _GPU_TREE_TOKENS
        text = self._model.config.get_text_config()
        window = getattr(text, "sliding_window", None) or getattr(text, "attention_chunk_size", None)
        reach = length(one.picture.start) + max(most, *map(len, one.rests.values()))
        return 0 if window and reach >= window else most

    def _fill_from_cache(self, sharing: _Sharing, batch: list[_Asked]) -> None:
        start = joined([one.picture.start for one in batch])
        output = self._forward(start, Lowered.TOWER, use_cache=True)
        keyword = "cache" if "cache" in output else "past_key_values"  # it depends on the library's version
        most = min(map(self._tree_tokens, batch)) if sharing == _Sharing.TREE else 0
        trees = [
            (owner, tree) for owner, one in enumerate(batch) for tree in grow_trees(one.rests.values(), most)
        ]
        trees.sort(key=lambda owned: len(owned[1].nodes))
        size = 1 if most and self._batch == 1 else min(captions_in_a_batch(self._batch), fitting(start))
        found: dict[tuple[int, Tokens], float] = {}
        for part in in_parts(trees, size // len(batch) * len(batch)):
            part += part[:1] * (-len(part) % len(batch))  # Qwen spreads its pictures' offsets evenly
            cache = copy.deepcopy(output[keyword])
            cache.reorder_cache(torch.tensor([owner for owner, _ in part]))
            inputs = self._rest_inputs([tree for _, tree in part], length(start), masked=most > 0)
            leads = self._leads(self._forward(inputs, Lowered.ALL, **{keyword: cache}, use_cache=True).logits)
            for (owner, tree), own in zip(part, leads, strict=True):
                found |= {(owner, rest): own[tree.nodes[rest]] for rest in tree.ends}
        for owner, one in enumerate(batch):
            one.margins.update({text: found[owner, rest] for text, rest in one.rests.items() if rest})

    def _rest_inputs(self, trees: list[TokenTree], start: int, masked: bool) -> Inputs:
        tokens, depths, mask = tree_inputs(trees, start, self._template.answers[0])
        if not masked:  # each is a line, where no token attends to the padding after it
            return {"input_ids": tokens}
        offsets = getattr(self._model.base_model, "rope_deltas", None)  # Qwen's picture takes fewer positions
        first = start + (0 if offsets is None else int(offsets[0]))
        return {"input_ids": tokens, "position_ids": first + depths, "attention_mask": mask}

    def _fill_whole(self, asked: list[_Asked]) -> None:
        """A whole pass for each question that has no margin yet."""
        left = [
            (one, text, self._template.inputs(one.picture.pixels, text))
            for one in asked
            for text in one.rests
            if text not in one.margins
        ]
        for batch in alike_batches(
            left, lambda own: layout(own[2]), lambda own: min(self._batch, fitting(own[2]))
        ):
            logits = self._forward(joined([inputs for *_, inputs in batch]), Lowered.TOWER).logits
            for (one, text, _), lead in zip(batch, self._leads(logits[:, -1]), strict=True):
                one.margins[text] = lead

    def _forward(self, inputs: Inputs, lower_from: Lowered, **keywords: Any) -> Any:
        device, is_lowered = self._model.device.type, self._lowered >= lower_from
        with torch.no_grad(), torch.autocast(device, torch.bfloat16) if is_lowered else nullcontext():
            return self._model(**placed(inputs, self._model), **keywords)

    def _leads(self, logits: Tensor) -> list[Any]:
        answers = (logits if logits.shape[-1] == 2 else logits[..., self._template.answers]).float()
        return (answers[..., 0] - answers[..., 1]).tolist()

    @contextmanager
    def _two_answers(self) -> Iterator[None]:
        """Made anew each time, as a model in training has new weights."""
        layer = self._model.get_output_embeddings()
        if type(layer) is nn.Linear:  # an adapter or a quantised layer is more than its `weight`
            self._model.set_output_embeddings(_Answers(layer, self._template.answers))
        try:
            yield
        finally:
            self._model.set_output_embeddings(layer)


def load_named(name: str, options: ModelOptions) -> Scorer:
    device = choose_device(options)
    dtype = choose_dtype(options, device)
    may_lower = options.precision == "auto" and is_faster_in_bfloat16(device)
    processor = from_pretrained(AutoProcessor, name, options)
    model = load_pretrained(AutoModelForImageTextToText, name, options, dtype="auto" if may_lower else dtype)
    facts = {"weights": state_hash(model.state_dict(), dtype), "precision": dtype_name(dtype)}
    use_in_tower(model.to(device))
    if may_lower:
        widen(model)
    run = CpuLanes() if is_smolvlm(model.config) and device.type == "cpu" else map
    chat = Chat(model, processor, full_path(name), options, run, **facts)
    tower = questions = dtype
    if may_lower:
        chat.lower(lowered := bearable(chat))
        if lowered:
            chat.provenance |= {"precision": "bfloat16", "lowered": lowered.name.lower()}
            tower, questions = torch.bfloat16, torch.bfloat16 if lowered == Lowered.ALL else dtype
    speed_up(model, tower, questions)
    return chat
