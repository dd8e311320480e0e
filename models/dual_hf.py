"""CLIP, SigLIP and their kin from `transformers`, each with its own preprocessing."""

from collections.abc import Callable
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
from .weights import weights_hash

_SIGLIP = ("siglip", "siglip2")
_LENGTH_STEP = 8  # masked captions are padded to a multiple of this, so that few shapes occur


def load_dual_encoder(name: str, options: ModelOptions) -> DualEncoder:
    device = choose_device(options)
    model = hub.load_pretrained(AutoModel, name, options)
    if not (hasattr(model, "get_image_features") and hasattr(model, "get_text_features")):
        raise OptionError(f"{name} is a {type(model).__name__}, which has no image and text encoders.")
    processor = hub.from_pretrained(AutoProcessor, name, options)
    # Only SigLIP's accuracy has been measured in a lower precision.
    dtype = choose_dtype(options, device, may_lower=model.config.model_type == "siglip")
    provenance = describe(
        full_path(name),
        model.config.model_type,
        options,
        weights=weights_hash(model),
        precision=dtype_name(dtype),
        crop=_crop_share(processor.image_processor) if options.resize == "model" else None,
        device=device.type,
    )
    towers = _Towers(model, processor, device, dtype, options.resize)
    return DualEncoder(
        towers.prepare,
        towers.encode_images,
        towers.encode_texts,
        provenance,
        scale=_scale(model),
        bias=model.logit_bias.item() if hasattr(model, "logit_bias") else 0.0,
        image_batch=32 if device.type == "cpu" else 64,
        text_batch=4096,
    )


class _Towers:
    def __init__(
        self, model: Any, processor: Any, device: torch.device, dtype: torch.dtype, resize: str
    ) -> None:
        self._model, self._device, self._dtype, self._resize = model.to(device), device, dtype, resize
        self._images, self._tokenizer = processor.image_processor, processor.tokenizer
        self._is_siglip = model.config.model_type in _SIGLIP
        positions = getattr(model.config.get_text_config(), "max_position_embeddings", 77)
        self._max_tokens = min(positions, self._tokenizer.model_max_length)
        # On a CPU, small batches are as fast, as their activations stay in the cache.
        self._image_batch, self._text_batch = (1, 4) if device.type == "cpu" else (64, 256)
        # Only products take a lower precision; the residual stream and its norms stay in float32.
        has_known_layers = model.config.model_type in (*_SIGLIP, "clip")
        self._autocasts = dtype != torch.float32 and not has_known_layers
        self._run: Runner = CpuLanes() if has_known_layers and device.type == "cpu" else map
        if has_known_layers:
            for tower in (model.text_model, model.vision_model):
                speed_up_linears(tower.encoder, dtype)
                fuse_activations(tower.encoder.layers, tower.config.hidden_act)
        if self._is_siglip:
            keep_last_position(model.text_model.encoder.layers[-1])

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
        if self._is_siglip:  # trained on lower case, and pools the last position of a full row
            caption = caption.lower()
        elif "attention_mask" in self._tokenizer.model_input_names:
            needed = len(self._tokenizer(caption, truncation=True, max_length=length)["input_ids"])
            length = min(length, -(-needed // _LENGTH_STEP) * _LENGTH_STEP)
        inputs = self._tokenizer(caption, padding="max_length", truncation=True, max_length=length)
        return {name: torch.tensor(values) for name, values in inputs.items()}

    def _encode(self, features: Callable[..., Any], items: list[Inputs], batch_size: int) -> torch.Tensor:
        def encode(batch: Inputs) -> torch.Tensor:
            autocast = torch.autocast(self._device.type, self._dtype) if self._autocasts else nullcontext()
            with torch.inference_mode(), autocast:
                output = features(**{name: tensor.to(self._device) for name, tensor in batch.items()})
            return output if isinstance(output, torch.Tensor) else output.pooler_output

        return in_even_batches(encode, items, batch_size, self._run)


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
