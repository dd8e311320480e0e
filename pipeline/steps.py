"""Thin PTransforms around the plain stage functions.

`no_annotations` keeps Beam from reading a method's annotations as the types of its elements.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from typing import Any, cast

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.pvalue import AsList, PCollection, PValue, TaggedOutput
from apache_beam.transforms.window import GlobalWindows
from apache_beam.typehints import KV, no_annotations

from ..schemas.errors import VlfoilError
from ..transforms.batches import Count, StageFunction
from . import tasks
from .failures import seal
from .packing import stored_bytes
from .runtime.cores import cores_of
from .runtime.pool import wait_for_any
from .site import Site
from .tasks import REPORTS, Tagged

Channels = dict[str, PCollection]

_IN_FLIGHT = 2  # for each worker: one task running and one waiting


class BuildPipeline(beam.Pipeline):
    """A pipeline that tells its steps where to work, and collects their reports."""

    def __init__(
        self, options: PipelineOptions, site: Site, pieces: Sequence[Any], accelerator: str | None
    ) -> None:
        super().__init__(options=options)
        self.site, self.pieces, self.accelerator = site, pieces, accelerator
        self.reports: list[PCollection] = []
        self.groups: set[PCollection] = set()
        self.steps: list[str] = []
        self.network_steps: set[str] = set()


def pipeline_of(value: PValue) -> BuildPipeline:
    return cast(BuildPipeline, value.pipeline)


@contextmanager
def _errors_sealed() -> Iterator[None]:
    try:
        yield
    except (VlfoilError, OSError) as error:
        raise seal(error) from None


class _RunTasks(beam.DoFn):
    """Calls a task for each element: on this machine's cores, or in place on another runner's worker."""

    def __init__(
        self, task: Callable[..., Tagged], build: str, step: str, embeds: bool, grouped: bool
    ) -> None:
        self.task, self.build, self.step, self.embeds, self.grouped = task, build, step, embeds, grouped

    def start_bundle(self) -> None:
        self.cores = cores_of(self.build)
        self.waiting: list[tuple[int, Callable[[], Tagged]]] = []
        self.running: set[Future[Tagged]] = set()

    @no_annotations
    def process(self, element: Any, **shared: Any) -> Iterator[TaggedOutput]:
        element = _listed(element) if self.grouped else element
        call = partial(self.task, element, **shared)
        with _errors_sealed():
            if self.cores and self.grouped:
                self.waiting.append((stored_bytes(element[1]), call))
                return
            results = self._start(call) if self.cores else call()
        for tag, value in _counted(results):
            yield TaggedOutput(tag, value)

    @no_annotations
    def finish_bundle(self) -> Iterator[TaggedOutput]:
        results: Tagged = []
        has_worked = bool(self.running or self.waiting)
        with _errors_sealed():
            # The largest first, so that no core is left alone with one at the end.
            for _, call in sorted(self.waiting, key=itemgetter(0), reverse=True):
                results += self._start(call)
            while self.running:
                results += self._collect()
        if self.cores and self.embeds and has_worked:
            self.cores.end_step(self.step)
        for tag, value in _counted(results):
            yield TaggedOutput(tag, GlobalWindows.windowed_value_at_end_of_window(value))

    def _start(self, call: Callable[[], Tagged]) -> Tagged:
        """Gives the results of the tasks that had to finish first."""
        assert self.cores
        self.cores.on_progress(self.step, 0)
        results = self._collect() if len(self.running) >= _IN_FLIGHT * self.cores.workers else []
        self.running.add(self.cores.submit(call, self.embeds))
        return results

    def _collect(self) -> Tagged:
        finished = wait_for_any(self.running)
        self.running -= finished
        assert self.cores
        self.cores.on_progress(self.step, len(finished))
        return [result for future in finished for result in future.result()]


class RunTasks(beam.PTransform):
    """Applies a task, and gives its channels. What it reports goes to the manifest."""

    def __init__(
        self,
        step: str,
        task: Callable[..., Tagged],
        channels: Sequence[str] = (),
        embeds: bool = False,
        **shared: PCollection,
    ) -> None:
        super().__init__(step)
        self.step, self.task, self.channels, self.embeds, self.shared = step, task, channels, embeds, shared

    @no_annotations
    def expand(self, elements: PCollection) -> Channels:
        pipeline = pipeline_of(elements)
        site = pipeline.site
        run = _RunTasks(
            partial(self.task, site), site.scratch.home, self.step, self.embeds, elements in pipeline.groups
        )
        apply: Any = beam.ParDo(run, **{name: AsList(paths) for name, paths in self.shared.items()})
        if self.embeds and pipeline.accelerator:
            apply = apply.with_resource_hints(accelerator=pipeline.accelerator)
        outputs = elements | "Tasks" >> apply.with_outputs(REPORTS, *self.channels)
        pipeline.steps.append(self.step)
        if self.embeds:
            pipeline.network_steps.add(self.step)
        pipeline.reports.append(outputs[REPORTS])
        return {channel: outputs[channel] for channel in self.channels}


def _counted(results: Tagged) -> Tagged:
    for _, report in results:
        if isinstance(report, Count) and report.group != "excluded_entry":  # a user's list may be long
            Metrics.counter("vlfoil", f"{report.group}/{report.name}").inc(report.amount)
    return results


class ByPartition(beam.PTransform):
    """Groups the batches of one channel, or of a tuple of channels, by their partition."""

    def __init__(self, key_type: type = int) -> None:
        super().__init__()
        self.key_type = key_type

    @no_annotations
    def expand(self, batches: PCollection | tuple[PCollection, ...]) -> PCollection:
        joined = batches if isinstance(batches, PCollection) else batches | beam.Flatten()
        joined.element_type = KV[self.key_type, Any]
        groups = joined | beam.GroupByKey()
        pipeline_of(groups).groups.add(groups)
        return groups


def _listed(group: Any) -> Any:
    """A runner may give a group's values as a stream, which can't be sent to another process."""
    key, values = group
    return key, list(values)


class Stage(beam.PTransform):
    """Calls `function(tables, job, **shared)` once for each partition of a channel that has any batches.

    Each keyword names the result of a `Share`. A stage that `embeds` runs where the networks are loaded,
    and is handed them as `encoders`.
    """

    def __init__(
        self, function: StageFunction, channels: Sequence[str], embeds: bool = False, **shared: PCollection
    ) -> None:
        super().__init__(function.__name__)
        task = partial(tasks.run_stage, function, embeds)
        self.run = RunTasks(function.__name__.replace("_", " "), task, channels, embeds, **shared)

    @no_annotations
    def expand(self, batches: PCollection | tuple[PCollection, ...]) -> Channels:
        return batches | ByPartition() | self.run


class Share(beam.PTransform):
    """Makes a whole channel available to later stages. Only its addresses become a side input."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Share {name}")

    @no_annotations
    def expand(self, batches: PCollection | tuple[PCollection, ...]) -> PCollection:
        groups = batches | ByPartition()
        return groups | "Store" >> beam.FlatMap(_share, pipeline_of(groups).site)


def _share(group: Any, site: Site) -> list[Any]:
    with _errors_sealed():
        return tasks.share_partition(site, _listed(group))
