"""The model of one partition's photos that slots are found in, and that rules ask."""

from functools import cached_property

import numpy as np

from ..batches import Job, Tables
from ..vocabulary.table import Vocabulary
from .claims import Claims
from .contents import Contents, list_contents
from .instances import Instances
from .photos import Photos


class Scenes:
    def __init__(self, tables: Tables, vocabulary: Vocabulary, job: Job) -> None:
        self.vocabulary, self.job = vocabulary, job
        self.photos = Photos(tables, vocabulary, job)
        self.things = self.photos.things

    @cached_property
    def instances(self) -> Instances:
        return Instances(self.photos)

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.photos)

    @cached_property
    def content_tables(self) -> Tables:
        return list_contents(self.photos)

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.content_tables, self.vocabulary)

    @cached_property
    def all_listed(self) -> np.ndarray:
        """By thing: whether some source lists every instance of its noun in its photo."""
        return self.contents.lists_every(self.photos.photo_key[self.things.view], self.things.noun)
