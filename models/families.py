"""The model families: what each needs, and where its weights are published."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..schemas.errors import OptionError
from .interface import ModelOptions, Scorer

_AUTHORS_FILE = ("checkpoint", "heads", "tokenizer")
_SERVED = ("base_url", "concurrency", "max_tokens")
_OPTIONAL = ("checkpoint", "features", "prompt", "activation", "heads", "tokenizer", "ask", *_SERVED)


@dataclass(frozen=True)
class Family:
    name: str
    usage: tuple[str, ...]  # the forms that --model takes
    needs: str
    weights: tuple[str, ...]
    module: str
    takes: tuple[str, ...] = ()  # the options that apply, beside precision, resize and device
    reads_regions: bool = False
    closed: str = ""  # what users report of the published weights

    def loader(self, name: str) -> Callable[[Any, ModelOptions], Scorer]:
        return getattr(import_module(f".{self.module}", __package__), name)

    def check(self, options: ModelOptions, by_name: bool = False) -> None:
        """An option that would be ignored is an error: the user expects it to move the scores."""
        takes = {*(() if by_name and self.name != "chat" else self.takes)}
        if self.reads_regions:
            takes.add("features")
            if options.features is None:
                raise OptionError(f"{self.name} reads regions, not pixels. Give them with --features PATH.")
            if options.resize != "model":
                raise OptionError(f"{self.name} reads regions, not pixels. Leave out --resize.")
        for option in _OPTIONAL:
            if getattr(options, option) is not None and option not in takes:
                raise OptionError(
                    f"--{option.replace('_', '-')} does not apply to this {self.name} model. Leave it out."
                )


_BOTTOM_UP = "--features: ResNet-101 bottom-up regions"

FAMILIES = {
    family.name: family
    for family in (
        Family(
            "clip",
            ("NAME or FOLDER",),
            "a CLIP, or any dual encoder in transformers",
            ("openai/clip-vit-base-patch32",),
            "dual_hf",
        ),
        Family(
            "siglip",
            ("NAME or FOLDER",),
            "SigLIP or SigLIP 2",
            ("google/siglip-base-patch16-224", "google/siglip2-base-patch16-224"),
            "dual_hf",
        ),
        Family(
            "open_clip",
            ("open_clip:ARCH --checkpoint FILE or TAG", "open_clip:hf-hub:NAME"),
            "the open-clip extra; --activation for a file",
            ("https://github.com/mlfoundations/open_clip",),
            "open_clip",
            ("checkpoint", "activation"),
        ),
        Family(
            "vilt",
            ("vilt --checkpoint FILE", "NAME or FOLDER"),
            "a checkpoint with a matching or a retrieval head",
            (
                "https://github.com/dandelin/ViLT/releases/download/200k/vilt_200k_mlm_itm.ckpt",
                "dandelin/vilt-b32-finetuned-coco",
            ),
            "vilt",
            _AUTHORS_FILE,
        ),
        Family(
            "albef",
            ("albef --checkpoint FILE",),
            "a pre-training or retrieval checkpoint",
            ("https://storage.googleapis.com/sfr-pcl-data-research/ALBEF/ALBEF.pth",),
            "albef",
            _AUTHORS_FILE,
        ),
        Family(
            "tcl",
            ("tcl --checkpoint FILE",),
            "a pre-training or retrieval checkpoint",
            ("https://drive.google.com/file/d/1Cb1azBdcdbm0pRMFs-tupKxILTCXlB4O/view",),
            "albef",
            _AUTHORS_FILE,
        ),
        Family(
            "blip",
            ("NAME or FOLDER",),
            "a checkpoint with the matching head",
            ("Salesforce/blip-itm-base-coco",),
            "blip",
        ),
        Family(
            "bridgetower",
            ("NAME or FOLDER",),
            "a checkpoint with the matching head",
            ("BridgeTower/bridgetower-base-itm-mlm",),
            "bridgetower",
        ),
        Family(
            "lxmert",
            ("lxmert --checkpoint FILE", "NAME or FOLDER"),
            _BOTTOM_UP,
            ("https://nlp.cs.unc.edu/data/model_LXRT.pth", "unc-nlp/lxmert-base-uncased"),
            "lxmert",
            _AUTHORS_FILE,
            reads_regions=True,
        ),
        Family(
            "uniter",
            ("uniter --checkpoint FILE",),
            _BOTTOM_UP,
            ("https://acvrpublicycchen.blob.core.windows.net/uniter/pretrained/uniter-base.pt",),
            "uniter",
            _AUTHORS_FILE,
            reads_regions=True,
            closed="probably: see https://github.com/ChenRocks/UNITER/issues/96",
        ),
        Family(
            "oscar",
            ("oscar --checkpoint FILE or FOLDER",),
            "--features: regions and tags in OSCAR's layout, from the checkpoint's own detector",
            (
                "https://biglmdiag.blob.core.windows.net/vinvl/model_ckpts/image_captioning/pretrained_base.zip",
            ),
            "oscar",
            _AUTHORS_FILE,
            reads_regions=True,
            closed="reported: it answers 409 (https://github.com/microsoft/Oscar/issues/205); "
            "DOWNLOAD.md there has other addresses",
        ),
        Family(
            "chat",
            ("NAME or FOLDER",),
            "a chat template (Qwen-VL, Gemma, SmolVLM and the like); --prompt is optional",
            ("HuggingFaceTB/SmolVLM-256M-Instruct",),
            "chat",
            ("prompt", "ask"),
        ),
        Family(
            "served",
            ("openai:NAME --base-url URL",),
            "an OpenAI-compatible server that takes pictures; its key, if it has one, in OPENAI_API_KEY",
            ("the server's",),
            "served.scorer",
            ("prompt", "ask", *_SERVED),
        ),
        Family(
            "plugin",
            ("FILE.py:Name", "package.module:Name"),
            "score(), or encode_images() and encode_texts(), or VL-CheckList's predict()",
            ("your own",),
            "plugins",
            ("checkpoint",),
        ),
    )
}


def models() -> list[Family]:
    """The families that `--model` takes."""
    return list(FAMILIES.values())
