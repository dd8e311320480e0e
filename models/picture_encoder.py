"""The encoder whose vectors tell how alike two scenes are."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModel

from ..schemas.errors import OptionError
from . import hub
from .dual_kernels import CpuLanes, Inputs, Runner, fuse_activations, in_even_batches
from .hardware import choose_device, choose_dtype
from .interface import ModelOptions
from .onednn import speed_up_linears
from .weights import weights_hash

_DINO_PATCHES = 12  # along each side: a scene's gist needs no more
_HEADS = r"^(pooler|classifier)\."  # of a model that was trained to classify


class PictureEncoder:
    """Always in float32, so that devices agree as closely as they can."""

    def __init__(self, name: str, device: str | None) -> None:
        options = ModelOptions(device=device, precision="float32")
        self._device = choose_device(options)
        config = hub.from_pretrained(AutoConfig, name, options)
        if hasattr(config, "text_config") or hasattr(config, "vocab_size"):
            raise OptionError(
                f"--picture-encoder {name} has learnt from text, so its twins would favour or hurt models "
                "like it. Give one that has seen only pictures, such as facebook/dinov2-base."
            )
        if getattr(config, "mask_ratio", 0):
            raise OptionError(
                f"--picture-encoder {name} hides patches at random, so no two builds would agree."
            )
        model = hub.load_pretrained(AutoModel, name, options, spare=_HEADS)
        processor = hub.from_pretrained(AutoImageProcessor, name, options)
        is_dino = config.model_type.startswith("dinov2")
        self._side = _DINO_PATCHES * config.patch_size if is_dino else getattr(config, "image_size", 224)
        self._mean, self._deviation = (
            255 * torch.tensor(values, device=self._device).view(-1, 1, 1)
            for values in (processor.image_mean, processor.image_std)
        )
        self.provenance = {
            "sha256": weights_hash(model),
            "device": self._device.type,
            "dimensions": str(getattr(config, "hidden_sizes", [0])[-1] or config.hidden_size),
            "input": f"{self._side} {processor.image_mean} {processor.image_std}",
        }
        self._model = model.to(self._device, choose_dtype(options, self._device))
        self._has_class_token = any("cls_token" in key for key in model.state_dict())
        on_cpu = self._device.type == "cpu"
        self._batch = 4 if on_cpu else 64
        self._run: Runner = CpuLanes() if on_cpu else map
        self.pictures_at_once = 2 * self._batch * torch.get_num_threads() if on_cpu else self._batch
        if is_dino and not config.use_swiglu_ffn:
            speed_up_linears(model.encoder)
            fuse_activations(model.encoder.layer, config.hidden_act)

    def prepare(self, picture: Image.Image) -> Inputs:
        """Squashed, as a centre crop would cut off part of the scene."""
        square = picture.resize((self._side, self._side), Image.Resampling.BICUBIC, reducing_gap=2)
        return {"pixels": torch.from_numpy(np.array(square))}

    def encode(self, prepared: Sequence[Inputs]) -> np.ndarray:
        """A unit vector for each picture, whatever the others are."""
        return in_even_batches(self._encode_batch, prepared, self._batch, self._run).cpu().numpy()

    def _encode_batch(self, batch: Inputs) -> torch.Tensor:
        with torch.inference_mode():
            pixels = batch["pixels"].to(self._device).permute(0, 3, 1, 2)
            output = self._model(pixel_values=(pixels - self._mean) / self._deviation)
            vectors = output.last_hidden_state[:, 0] if self._has_class_token else output.pooler_output
            return torch.nn.functional.normalize(vectors.flatten(1))
