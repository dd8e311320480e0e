"""A user's own model. It offers `score`, or two encoders, or VL-CheckList's `predict`."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..schemas.errors import OptionError
from ..storage.pictures import fit
from .dual import DualEncoder
from .interface import BadScores, ModelOptions, Picture, Scorer
from .plugin_loading import PluginFailure, describe_failure, load_plugin, plugin_provenance

_ENCODERS = ("encode_images", "encode_texts")
_PAIRS_AT_ONCE = 64
_TINY = 1e-45  # about the smallest float32


def load(model: str | object, options: ModelOptions) -> Scorer:
    if options.precision not in ("auto", "float32") or options.device is not None:
        raise OptionError(
            "A plug-in chooses its own precision and device. Leave out --precision and --device."
        )
    plugin = load_plugin(model, options.checkpoint)
    return plugin_scorer(plugin, options.resize, plugin_provenance(model, plugin, options))


def is_plugin(model: object) -> bool:
    return _offers(model, "score") or _offers(model, *_ENCODERS) or _offers(model, "predict")


def plugin_scorer(plugin: Any, resize: str, provenance: dict[str, Any]) -> Scorer:
    pixels = partial(_pixels, resize=resize)
    if _offers(plugin, "score"):
        return PairScorer(pixels, partial(_call, plugin.score), provenance)
    if _offers(plugin, *_ENCODERS):
        encoders = partial(_call, plugin.encode_images), partial(_call, plugin.encode_texts)
        return DualEncoder(pixels, *encoders, provenance)
    if _offers(plugin, "predict"):
        return PairScorer(partial(_file_or_pixels, resize=resize), partial(_predict, plugin), provenance)
    raise OptionError(
        f"The plug-in {provenance['name']} needs score(images, captions), or encode_images(images) and "
        "encode_texts(captions), or predict(images, texts, src_type)."
    )


def _offers(plugin: object, *methods: str) -> bool:
    return all(callable(getattr(plugin, method, None)) for method in methods)


class PairScorer:
    """A `Scorer` around a function of images and captions, one for one."""

    def __init__(
        self,
        prepare: Callable[[Picture], Any],
        score_pairs: Callable[[list[Any], list[str]], Any],
        provenance: dict[str, Any],
    ) -> None:
        self.prepare, self._score_pairs, self.provenance = prepare, score_pairs, provenance

    def score(self, prepared: Sequence[Any], captions: Sequence[Sequence[str]]) -> list[np.ndarray]:
        places = [(picture, number) for picture, texts in enumerate(captions) for number in range(len(texts))]
        scores: list[float] = []
        for start in range(0, len(places), _PAIRS_AT_ONCE):
            batch = places[start : start + _PAIRS_AT_ONCE]
            images = [prepared[picture] for picture, _ in batch]
            try:
                returned = self._score_pairs(images, [captions[picture][number] for picture, number in batch])
                scores.extend(_numbers(returned, (len(batch),)))
            except BadScores as error:
                raise type(error)(error.problem, *batch[0]) from error.__cause__
        return np.split(np.array(scores, np.float32), np.cumsum([len(texts) for texts in captions])[:-1])


def _pixels(picture: Picture, resize: str) -> Image.Image:
    assert picture.pixels is not None
    pixels = fit(picture.pixels, resize)
    pixels.info.update(image=picture.image, image_key=picture.image_key)
    return pixels


def _file_or_pixels(picture: Picture, resize: str) -> Path | Image.Image:
    return picture.path if picture.path and resize == "model" else _pixels(picture, resize)


def _predict(adapter: Any, images: list[Path | Image.Image], captions: list[str]) -> np.ndarray:
    with tempfile.TemporaryDirectory(prefix="vlfoil-") as folder:
        paths = {id(image): _as_file(image, Path(folder, str(id(image)))) for image in images}
        returned = _call(adapter.predict, [paths[id(image)] for image in images], captions, src_type="local")
    if not isinstance(returned, dict) or "probs" not in returned:
        raise BadScores(f'predict() returned a {type(returned).__name__} with no "probs"')
    # The log-odds, as a match near 1 rounds into a tie. Unlike log, asinh also orders 0 and negative values.
    logs = np.arcsinh(_numbers(returned["probs"], (len(captions), 2)) / _TINY)
    return logs[:, 1] - logs[:, 0]


def _as_file(image: Path | Image.Image, folder: Path) -> str:
    if isinstance(image, Path):
        return str(image)
    path = folder / f"{Path(image.info['image']).stem}.png"
    if not path.exists():
        folder.mkdir()
        image.save(path, compress_level=1)
    return str(path)


def _call(method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    try:
        return method(*arguments, **keywords)
    except Exception as error:
        raise PluginFailure(f"the plug-in raised {describe_failure(error)}") from error


def _numbers(returned: Any, shape: tuple[int, ...]) -> np.ndarray:
    try:
        numbers = np.array(_plain(returned), np.float64)
    except (TypeError, ValueError) as error:
        raise BadScores(f"the plug-in returned no array of numbers ({error})") from None
    if numbers.shape != shape:
        raise BadScores(
            f"the plug-in returned the shape {numbers.shape} for a batch of {shape[0]} captions, "
            f"where {shape} is needed"
        )
    return numbers


def _plain(value: Any) -> Any:
    """Tensors as lists, whatever their device, type or gradient."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
