"""CLIP, SigLIP and their kin from `transformers`, each with its own preprocessing."""

import string
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any

import torch
from transformers import AutoModel, AutoProcessor

from ..schemas.errors import OptionError
from ..storage.pictures import fit
from . import hub
from .dual import DualEncoder
from .dual_kernels import CpuLanes, Inputs, Runner, fuse_activations, in_even_batches, keep_last_position
from .hardware import choose_device, choose_dtype, dtype_name
from .interface import ModelOptions, Picture
from .onednn import speed_up_linears
from .provenance import describe, full_path
from .weights import state_hash

_SIGLIP = ("siglip", "siglip2")
_LENGTH_STEP = 8  # masked captions are padded to a multiple of this, so that few shapes occur
_UNPUNCTUATED = str.maketrans(dict.fromkeys(string.punctuation, "") | {"_": " "})


def load_dual_encoder(name: str, options: ModelOptions) -> DualEncoder:
    device = choose_device(options)
    model = hub.load_pretrained(AutoModel, name, options)
    if not has_towers(model):
        raise OptionError(f"{name} is a {type(model).__name__}, which has no image and text encoders.")
    # Only SigLIP's accuracy has been measured in a lower precision.
    dtype = choose_dtype(options, device, may_lower=model.config.model_type == "siglip")
    with ThreadPoolExecutor(1) as pool:
        weights = pool.submit(state_hash, model.state_dict())
        processor = hub.from_pretrained(AutoProcessor, name, options)
        towers = _Towers(model.to(device), processor, options.resize)
        towers.speed_up(dtype)
    return towers.scorer(full_path(name), options, weights=weights.result(), precision=dtype_name(dtype))


def borrow_dual_encoder(model: Any, processor: Any, options: ModelOptions) -> DualEncoder:
    """A model that stays the user's: no layer of it is replaced or moved."""
    if processor is None and model.name_or_path:
        processor = hub.from_pretrained(AutoProcessor, model.name_or_path, options)
    if not (hasattr(processor, "image_processor") and hasattr(processor, "tokenizer")):
        raise OptionError(
            f"Give this {type(model).__name__} with processor=AutoProcessor.from_pretrained(...)."
        )
    towers = _Towers(model, processor, options.resize)
    return towers.scorer(
        model.name_or_path or type(model).__name__, options, precision=dtype_name(model.dtype)
    )


def has_towers(model: Any) -> bool:
    return hasattr(model, "get_image_features") and hasattr(model, "get_text_features")


def siglip_text(caption: str) -> str:
    """Lower case without punctuation. SigLIP's tokenizer does this itself, and SigLIP 2's does not."""
    return " ".join(caption.lower().translate(_UNPUNCTUATED).split())


class _Towers:
    def __init__(self, model: Any, processor: Any, resize: str) -> None:
        self._model, self._device, self._input_dtype, self._resize = model, model.device, model.dtype, resize
        self._images, self._tokenizer = processor.image_processor, processor.tokenizer
        self._is_siglip = model.config.model_type in _SIGLIP
        positions = getattr(model.config.get_text_config(), "max_position_embeddings", 77)
        self._max_tokens = min(positions, self._tokenizer.model_max_length)
        # On a CPU, small batches are as fast, as their activations stay in the cache.
        self._image_batch, self._text_batch = (1, 4) if self._device.type == "cpu" else (64, 256)
        self._autocast_to: torch.dtype | None = None
        self._run: Runner = map

    def speed_up(self, dtype: torch.dtype) -> None:
        """Change the model for good. Only products take a lower precision, not the residual stream."""
        model = self._model
        if model.config.model_type not in (*_SIGLIP, "clip"):
            self._autocast_to = None if dtype == torch.float32 else dtype
            return
        for tower in (model.text_model, model.vision_model):
            speed_up_linears(tower.encoder, dtype)
            fuse_activations(tower.encoder.layers, tower.config.hidden_act)
        if self._is_siglip:
            keep_last_position(model.text_model.encoder.layers[-1])
        if self._device.type == "cpu":
            self._run = CpuLanes()

    def scorer(self, name: str, options: ModelOptions, **facts: Any) -> DualEncoder:
        model, crop = self._model, _crop_share(self._images) if self._resize == "model" else None
        return DualEncoder(
            self.prepare,
            self.encode_images,
            self.encode_texts,
            describe(name, model.config.model_type, options, **facts, crop=crop, device=self._device.type),
            scale=_scale(model),
            bias=model.logit_bias.item() if hasattr(model, "logit_bias") else 0.0,
            image_batch=32 if self._device.type == "cpu" else 64,
            text_batch=4096,
        )

    def prepare(self, picture: Picture) -> Inputs:
        assert picture.pixels is not None
        side = _input_side(self._images) if self._resize != "model" else None
        as_it_is = {"do_resize": False, "do_center_crop": False} if side else {}
        inputs = self._images(
            images=[fit(picture.pixels, self._resize, side)], return_tensors="pt", **as_it_is
        )
        return {name: tensor[0] for name, tensor in inputs.items()}

    def encode_images(self, prepared: list[Inputs]) -> torch.Tensor:
        return self._encode(self._model.get_image_features, prepared, self._image_batch)

    def encode_texts(self, captions: list[str]) -> torch.Tensor:
        return self._encode(
            self._model.get_text_features, list(map(self._tokenize, captions)), self._text_batch
        )

    def _tokenize(self, caption: str) -> Inputs:
        length = self._max_tokens
        if self._is_siglip:  # which pools the last position of a full row
            caption = siglip_text(caption)
        elif "attention_mask" in self._tokenizer.model_input_names:
            needed = len(self._tokenizer(caption, truncation=True, max_length=length)["input_ids"])
            length = min(length, -(-needed // _LENGTH_STEP) * _LENGTH_STEP)
        inputs = self._tokenizer(caption, padding="max_length", truncation=True, max_length=length)
        return {name: torch.tensor(values) for name, values in inputs.items()}

    def _encode(self, features: Callable[..., Any], items: list[Inputs], batch_size: int) -> torch.Tensor:
        def encode(batch: Inputs) -> torch.Tensor:
            lower = (
                torch.autocast(self._device.type, self._autocast_to) if self._autocast_to else nullcontext()
            )
            # Not inference mode: a tensor that a borrowed model caches in it would break its training.
            with torch.no_grad(), lower:
                output = features(**{name: self._placed(tensor) for name, tensor in batch.items()})
            return output if isinstance(output, torch.Tensor) else output.pooler_output

        return in_even_batches(encode, items, batch_size, self._run)

    def _placed(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(self._device, self._input_dtype if tensor.is_floating_point() else None)


def _scale(model: Any) -> float:
    if hasattr(model, "logit_scale"):
        return model.logit_scale.exp().item()
    return 1 / model.temperature.item() if hasattr(model, "temperature") else 1.0


def _input_side(images: Any) -> int | None:
    """The side of the square that the model takes; None if it takes any shape."""
    size = images.crop_size if getattr(images, "do_center_crop", False) else getattr(images, "size", None)
    return (size.get("height") or size.get("shortest_edge")) if size else None


def _crop_share(images: Any) -> float | None:
    """The share of a picture's short side that the centre crop keeps."""
    if getattr(images, "do_center_crop", False) and (short_side := images.size.get("shortest_edge")):
        return min(1.0, images.crop_size["height"] / short_side)
    return None
