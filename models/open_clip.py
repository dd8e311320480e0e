"""open_clip's models, and a researcher's own fine-tuned CLIP in its layout."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..schemas.errors import InputError, OptionError, SetupError
from ..storage.pictures import fit
from .checkpoint import Checkpoint
from .dual import DualEncoder
from .hardware import choose_device, choose_dtype, dtype_name
from .interface import ModelOptions, Picture, Scorer
from .provenance import describe
from .weights import weights_hash

# Sizes that OpenAI's files keep among the weights, and a mask that the model makes itself.
SPARE = r"^(input_resolution|context_length|vocab_size)$|attn_mask$"
_PREPROCESSING = ("mean", "std", "interpolation", "resize_mode")
_WITH_OWN_CONFIGURATION = ("hf-hub:", "local-dir:")


def choose_activation(architecture: str, asked: str | None, published: str | None = None) -> str:
    """Weights load under either activation without an error, and score wrongly under the other."""
    known = "quickgelu" if architecture.endswith("-quickgelu") else None
    answers = {"--activation": asked, architecture: known, "the published model": published}
    given = {source: answer for source, answer in answers.items() if answer}
    if not given:
        raise OptionError(
            "A checkpoint does not show which activation it was trained with, and the wrong one gives wrong "
            "scores. Give --activation quickgelu if it was trained with QuickGELU, as OpenAI's CLIP and "
            "most models fine-tuned from it were, or --activation gelu."
        )
    if len(set(given.values())) > 1:
        raise OptionError(f"{' but '.join(f'{source} says {answer}' for source, answer in given.items())}.")
    return next(iter(given.values()))


def shared_preprocessing(published: list[dict[str, Any]]) -> dict[str, Any]:
    """What all of an architecture's published weights agree on. A bare file would get CLIP's, even SigLIP."""
    choices = {key: [weights.get(key) for weights in published] for key in _PREPROCESSING}
    return {
        f"image_{key}": found[0]
        for key, found in choices.items()
        if found and found == found[:1] * len(found)
    }


def load(architecture: str, options: ModelOptions) -> Scorer:
    configured = architecture.startswith(_WITH_OWN_CONFIGURATION)
    from_file = options.checkpoint is not None and os.path.exists(options.checkpoint)
    if options.checkpoint is None and not configured:
        raise OptionError("open_clip:ARCH needs --checkpoint: your own file, or a tag such as openai.")
    if from_file and not configured:
        choose_activation(architecture, options.activation)  # before the slow part
    checkpoint = Checkpoint(str(options.checkpoint), architecture) if from_file else None
    device = choose_device(options)
    dtype = choose_dtype(options, device)
    with _library(architecture) as open_clip:
        activation, keywords = _plan(open_clip, architecture, options, from_file)
        model, _, transform = open_clip.create_model_and_transforms(
            architecture, force_quick_gelu=activation == "quickgelu", **keywords
        )
        tokenizer = open_clip.get_tokenizer(architecture)
    if checkpoint:
        checkpoint.load_into(model, {}, SPARE)
    preprocessing = {key: model.visual.preprocess_cfg[key] for key in _PREPROCESSING}
    provenance = describe(
        f"open_clip:{architecture}",
        "open_clip",
        options,
        weights=weights_hash(model),
        activation=activation,
        preprocessing=" ".join(f"{key}={value}" for key, value in preprocessing.items()),
        crop=1.0 if (options.resize, preprocessing["resize_mode"]) == ("model", "shortest") else None,
        precision=dtype_name(dtype),
        device=device.type,
    )
    return _scorer(model.eval().to(device, dtype), transform, tokenizer, options.resize, provenance)


def borrow_open_clip(model: Any, processor: Any, options: ModelOptions) -> Scorer:
    """A model that stays the user's, with its transform and its tokenizer in either order."""
    parts = list(processor) if isinstance(processor, tuple | list) else []
    parts.sort(key=lambda part: hasattr(part, "context_length") or "token" in repr(part).lower())
    if len(parts) != 2 or not all(map(callable, parts)):
        raise OptionError("Give an open_clip model with processor=(preprocess, tokenizer).")
    weight = _input_weight(model)
    facts = {"precision": dtype_name(weight.dtype), "device": weight.device.type}
    provenance = describe(f"open_clip:{type(model).__name__}", "open_clip", options, **facts)
    return _scorer(model, parts[0], parts[1], options.resize, provenance)


def _scorer(model: Any, transform: Any, tokenizer: Any, resize: str, provenance: dict[str, Any]) -> Scorer:
    scale = model.logit_scale.exp().item()
    bias = 0.0 if getattr(model, "logit_bias", None) is None else model.logit_bias.item()
    weight = _input_weight(model)

    def prepare(picture: Picture) -> torch.Tensor:
        assert picture.pixels is not None
        return transform(fit(picture.pixels, resize))

    @torch.no_grad()
    def encode_images(images: list[torch.Tensor]) -> torch.Tensor:
        return model.encode_image(torch.stack(images).to(weight.device, weight.dtype))

    @torch.no_grad()
    def encode_texts(captions: list[str]) -> torch.Tensor:
        return model.encode_text(tokenizer(captions).to(weight.device))

    return DualEncoder(prepare, encode_images, encode_texts, provenance, scale, bias)


def _input_weight(model: Any) -> torch.Tensor:
    """That of the first convolution. In half precision, norms and embeddings stay in float32."""
    weights = list(model.visual.parameters())
    return next((weight for weight in weights if weight.ndim == 4), weights[0])


def _plan(
    open_clip: Any, architecture: str, options: ModelOptions, from_file: bool
) -> tuple[str, dict[str, Any]]:
    """The activation, and the keywords that create the model."""
    if (configuration := open_clip.get_model_config(architecture)) is None:
        raise OptionError(
            f"open_clip has no architecture {architecture}. open_clip.list_models() names them."
        )
    configured = architecture.startswith(_WITH_OWN_CONFIGURATION)
    tags = [] if configured else open_clip.list_pretrained_tags_by_model(architecture)
    published = {tag: open_clip.get_pretrained_cfg(architecture, tag) for tag in tags}
    if from_file:
        keywords = {"load_weights": False, "pretrained_text": False} | shared_preprocessing(
            [*published.values()]
        )
    elif options.checkpoint is None:
        keywords = {"require_pretrained": True}
    elif options.checkpoint in published:
        keywords, configuration = {"pretrained": options.checkpoint}, published[options.checkpoint]
    else:
        problem = f"no such file, nor a tag of {architecture} (it has {', '.join(tags) or 'none'})"
        raise InputError(options.checkpoint, "", problem, "Check --checkpoint")
    # A plain architecture's name serves for weights of either activation, so it says nothing of a file's.
    otherwise = None if from_file and not configured else "gelu"
    known = "quickgelu" if configuration.get("quick_gelu") else otherwise
    return choose_activation(architecture, options.activation, known), keywords


@contextmanager
def _library(architecture: str) -> Iterator[Any]:
    try:
        import open_clip
    except (ImportError, RuntimeError) as error:  # a torchvision built for another torch raises the latter
        raise SetupError(
            f"open_clip can't be imported ({error}). Install vlfoil's open-clip extra."
        ) from error
    logger = logging.getLogger("open_clip")
    level = logger.level
    logger.setLevel(logging.ERROR)  # it would warn of random weights, which the checkpoint then replaces
    try:
        yield open_clip
    except (OSError, RuntimeError, ValueError) as error:
        raise SetupError(f"Can't load open_clip:{architecture}: {error}") from error
    finally:
        logger.setLevel(level)
