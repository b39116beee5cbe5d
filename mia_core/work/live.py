"""Requests behind the slider of k: figures first, then each k's verdict, and its map."""

from dataclasses import dataclass, replace

from mia_core.base.arrays import Ints
from mia_core.base.findings import Finding
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_REPEATS, Ncp
from mia_core.generators.registry import generator_kind
from mia_core.synthetic.explanations.people_map import PeopleMap
from mia_core.synthetic.question import Question, ask
from mia_core.synthetic.search.preview import Preview, SampledTables, sample_sizes
from mia_core.synthetic.search.sweep import Sweeper
from mia_core.synthetic.sweep_result import SweepPoint
from mia_core.tables.split import real_tables
from mia_core.work.release import OnTables
from mia_core.work.request import Result, Worker
from mia_core.work.search import SWEEP_LANE, OpenSweep


@dataclass(frozen=True)
class _Live(OnTables[Result]):
    ncp: Ncp
    generator: str

    # Its own, so that the figures never wait for the attacks.
    lane = "live"

    def _sampled(self, worker: Worker) -> Sweeper:
        return worker.get(_OpenSample(self.tables, self.ncp, self.generator))


@dataclass(frozen=True)
class _OpenSample(_Live[Sweeper]):
    def run(self, worker: Worker) -> Sweeper:
        worker.progress(0, self.title)
        real = real_tables(self.tables.raw, self.tables.reading, 0)
        return Sweeper(SampledTables(**vars(real)), self.ncp, 0, self.generator)


@dataclass(frozen=True)
class PreviewKs(_Live[Preview]):
    """The points of a quick sweep, on a sample of a large table."""

    ks: tuple[int, ...]

    most_kept = 8

    @property
    def title(self) -> str:
        return _("Making a release for each k")

    def run(self, worker: Worker) -> Preview:
        sweeper = self._sampled(worker)
        study = sweeper.study
        ks = [k for k in self.ks if k < len(study.tables["members"])]
        points = sweeper.points(ks, DEFAULT_REPEATS, ask(), worker.progress, quick=True)
        return Preview(
            tuple(points), study.inputs, sweeper.findings_before_control, sample_sizes(study)
        )


@dataclass(frozen=True)
class JudgeK(_Live[tuple[SweepPoint, tuple[Finding, ...]]]):
    """One point of the usual sweep on the whole table, and the findings. A sweep reuses it."""

    question: Question
    k: int

    lane = SWEEP_LANE
    most_kept = 32

    @property
    def title(self) -> str:
        return _("Attacking k = {k}", k=self.k)

    def run(self, worker: Worker) -> tuple[SweepPoint, tuple[Finding, ...]]:
        sweeper = worker.get(OpenSweep(self.tables, self.ncp, self.generator))
        [point] = sweeper.points([self.k], DEFAULT_REPEATS, self.question, worker.progress)
        return point, sweeper.findings


@dataclass(frozen=True)
class MapK(_Live[tuple[PeopleMap, Ints | None]]):
    """The map of the first release of this k and, for avatars, whom each one blends."""

    k: int

    @property
    def title(self) -> str:
        return _("Drawing the map")

    def run(self, worker: Worker) -> tuple[PeopleMap, Ints | None]:
        sweeper, is_paired = self._sampled(worker), generator_kind(self.generator).is_paired
        study, release = sweeper.study, sweeper.generate(self.k, sweeper.seed)
        study = replace(study, tables={**study.tables, "synthetic": release})
        space = sweeper.population.space
        found = PeopleMap(study, space, self.ncp, sweeper.seed, is_paired=is_paired)
        return found, sweeper.neighbours.nearest(self.k).rows if is_paired else None
