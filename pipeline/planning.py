"""What is known of a build before its job runs: its inputs, its lists and the start of its manifest."""

import dataclasses
import os
from dataclasses import dataclass

from ..models.interface import ModelOptions
from ..models.loading import check_model
from ..schemas.errors import OptionError
from ..schemas.manifest import Manifest
from ..schemas.options import suggestion
from ..storage.exclusion_list import ExclusionList
from ..storage.folders import Folder, read_file
from ..storage.image_list import ImageList
from ..storage.lists import UserList
from ..transforms.batches import Exclusions
from ..transforms.sources import Plan, plan_reading, terms_with
from .addresses import folder_at
from .encoders import public_name
from .inputs import list_input, unpacked_size
from .outcome import versions
from .request import Request


@dataclass(frozen=True)
class Planned:
    reading: Plan
    words: ExclusionList | None
    images: ImageList | None
    manifest: Manifest

    @property
    def input_bytes(self) -> int:
        return sum(unpacked_size(file.name, file.size) for file in self.reading.files)

    @property
    def exclusions(self) -> Exclusions:
        return Exclusions(self.words.words, self.words.pairs, self.words.ids) if self.words else Exclusions()


def plan_build(request: Request, data: Folder, out: Folder) -> Planned:
    recipe = request.recipe
    if recipe.check_labels:
        _check_checker(recipe.check_labels)
    plan = plan_reading(list_input(data, out), request.sources, data.address())
    for name in recipe.incomplete:
        if name not in plan.sources:
            raise OptionError(
                f"--incomplete {name} is not among this build's sources: {', '.join(plan.sources)}."
                + suggestion(name, plan.sources)
            )
    words, images = (
        UserList.read(path, _read_address) if path else None
        for path in (request.exclude, request.exclude_images)
    )
    options = {
        "sources": list(plan.sources),
        **dataclasses.asdict(recipe),
        "edits": list(recipe.edits),
        "incomplete": list(recipe.incomplete),
        "embedder": public_name(recipe.embedder),
        "picture_encoder": public_name(recipe.picture_encoder),
        "check_labels": recipe.check_labels and public_name(recipe.check_labels),
        "exclude": words and words.sha256,
        "exclude_images": images and images.sha256,
    }
    manifest = Manifest(
        sources=list(plan.sources),
        options=options,
        inputs={file.name: {"bytes": file.size} for file in plan.files},
        ignored=sorted(plan.ignored),
        versions=versions(),
        terms=terms_with(plan, request.licence, request.credit),
    )
    return Planned(
        plan,
        ExclusionList.parse(words) if words else None,
        ImageList.parse(images) if images else None,
        manifest,
    )


def _read_address(address: str) -> bytes:
    parent, name = os.path.split(address)
    return read_file(folder_at(parent), name)


def _check_checker(name: str) -> None:
    if name.startswith("openai:"):
        raise OptionError("--check-labels takes a model that runs on the workers, not one behind a server.")
    try:
        check_model(name, ModelOptions())
    except OptionError as error:
        raise OptionError(
            f"--check-labels {name} can't be loaded. It takes what `vlfoil score --model` takes with no "
            f"other option, which says: {error}"
        ) from None
