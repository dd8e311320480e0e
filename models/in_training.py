"""Score a model that belongs to a training loop, and hand it back as it was."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ..schemas.errors import OptionError
from .interface import ModelOptions, Scorer
from .loading import wrap_model
from .plugin_loading import load_plugin
from .plugin_parts import parts_of
from .plugins import is_plugin, plugin_scorer
from .provenance import describe


@contextmanager
def lent(model: Any, processor: Any, options: ModelOptions) -> Iterator[Scorer]:
    """A scorer in evaluation mode and without gradients. Modes and random states come back on leaving."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if not (torch := sys.modules.get("torch")):
            yield _scorer(model, processor, options)
            return
        devices = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
        stack.enter_context(torch.random.fork_rng(devices))
        stack.enter_context(torch.no_grad())
        model = _unwrapped(model) if isinstance(model, torch.nn.Module) else load_plugin(model, None)
        # Not `eval()`: some LoRA layers merge their weights in it, and `train()` would thaw frozen parts.
        for module in torch.nn.ModuleList(parts_of(model, torch.nn.Module)).modules():
            stack.callback(setattr, module, "training", module.training)
            module.training = False
        yield _scorer(model, processor, options)


def _unwrapped(model: Any) -> Any:
    """What DDP, `torch.compile` and PEFT hold. LoRA's layers lie inside that, and so still apply."""
    from torch.nn.parallel import DataParallel, DistributedDataParallel

    if isinstance(model, DataParallel | DistributedDataParallel):
        return _unwrapped(model.module)
    if "_orig_mod" in model._modules:
        return _unwrapped(model._orig_mod)
    if (peft := sys.modules.get("peft")) and isinstance(model, peft.PeftModel):
        if model.active_peft_config.is_prompt_learning:
            raise OptionError(
                "Learned prompts are not in the model's own layers. Score it through a plug-in."
            )
        return _unwrapped(model.get_base_model())
    return model


def _scorer(model: Any, processor: Any, options: ModelOptions) -> Scorer:
    transformers = sys.modules.get("transformers.modeling_utils")
    if (
        transformers
        and isinstance(model, transformers.PreTrainedModel)
        and (processor or not is_plugin(model))
    ):
        return _hugging_face(model, processor, options)
    if not is_plugin(model) and all(
        hasattr(model, name) for name in ("encode_image", "encode_text", "visual")
    ):
        from .open_clip import borrow_open_clip

        return borrow_open_clip(model, processor, options)
    plugin = load_plugin(model, None)
    provenance = describe(type(plugin).__name__, "plugin", options, precision=None)
    return plugin_scorer(plugin, options.resize, provenance)


def _hugging_face(model: Any, processor: Any, options: ModelOptions) -> Scorer:
    from .dual_hf import borrow_dual_encoder, has_towers

    if scorer := wrap_model(model, processor, options):
        return scorer
    if not has_towers(model):
        raise OptionError(
            f"A {type(model).__name__} has no image and text encoders. Score it through a plug-in."
        )
    return borrow_dual_encoder(model, processor, options)
