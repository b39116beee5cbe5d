"""Requests that make releases: a sweep of k, its files, and the search for a safer release."""

import hashlib
from dataclasses import dataclass, field

from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.space.projection import members_space
from mia_core.synthetic.search.evaluation import AuditedFile
from mia_core.synthetic.search.repair import Repaired, Repairer
from mia_core.synthetic.search.sweep import Sweeper
from mia_core.synthetic.sweep_result import Sweep
from mia_core.tables.split import real_tables
from mia_core.tables.table import Study
from mia_core.work import release
from mia_core.work.experiment import Experiment
from mia_core.work.release import OnTables, Tables
from mia_core.work.request import Request, Result, Worker
from mia_core.workflows import beside_own_release, open_sweep

SWEEP_LANE = "sweep"


@dataclass(frozen=True)
class RealStudy(OnTables[tuple[Study, int]]):
    """Members and holdout as a sweep reads them, and their number of components, for its form."""

    def run(self, worker: Worker) -> tuple[Study, int]:
        study = real_tables(self.tables.raw, self.tables.reading, 0).study()
        return study, members_space(study).rank


@dataclass(frozen=True)
class OpenSweep(OnTables[Sweeper]):
    """It keeps the finished trials, from which a cancelled sweep goes on."""

    ncp: Ncp
    generator: str

    lane = SWEEP_LANE

    def run(self, worker: Worker) -> Sweeper:
        worker.progress(0, self.title)
        return open_sweep(self.tables.raw, self.tables.reading, self.ncp, 0, self.generator)


@dataclass(frozen=True)
class RunSweep(Experiment[Sweep]):
    ncp: Ncp
    generator: str
    ks: tuple[int, ...]
    repeats: int
    target: str | None = None
    quick: bool = False

    lane = SWEEP_LANE

    @property
    def title(self) -> str:
        return _("Sweep of k")

    def run(self, worker: Worker) -> Sweep:
        sweeper = worker.get(OpenSweep(self.tables, self.ncp, self.generator))
        arguments = self.ks, self.repeats, self.question, worker.progress
        return sweeper.sweep(*arguments, target=self.target, quick=self.quick)


@dataclass(frozen=True)
class _AfterSweep(Request[Result]):
    made_by: RunSweep
    sweep: Sweep = field(compare=False, repr=False, kw_only=True)
    real: Tables = field(compare=False, repr=False, kw_only=True)

    lane = SWEEP_LANE

    @property
    def files(self) -> frozenset[str]:
        return self.made_by.files

    def _sweeper(self, worker: Worker) -> Sweeper:
        return worker.get(OpenSweep(self.real, self.made_by.ncp, self.made_by.generator))


@dataclass(frozen=True)
class SweepFile(_AfterSweep[AuditedFile]):
    """It is made once, from a secret seed, so that its verdict stays that of the download."""

    k: int
    remedy: str | None = None
    in_order: bool = False

    is_explicit = True
    most_kept = 16

    @property
    def title(self) -> str:
        return _("Making the file, and auditing it")

    def run(self, worker: Worker) -> AuditedFile:
        worker.progress(0, self.title)
        remedy = next((each for each in self.sweep.remedies if each.kind == self.remedy), None)
        sweeper = self._sweeper(worker)
        return sweeper.file(self.sweep, self.k, remedy, worker.progress, in_order=self.in_order)


@dataclass(frozen=True)
class BesideOwn(_AfterSweep[Sweep]):
    """The sweep with the user's own release in it."""

    own: Tables

    lane = release.LANE

    @property
    def title(self) -> str:
        return _("Auditing your own release")

    @property
    def files(self) -> frozenset[str]:
        return self.made_by.files | self.own.files

    def run(self, worker: Worker) -> Sweep:
        own = worker.get(self.own)
        return beside_own_release(self.sweep, own, self.made_by.target, worker.progress)


@dataclass(frozen=True)
class SaferRelease:
    """``content`` is the file of the release that passed, and is empty if none did."""

    repaired: Repaired
    content: bytes
    sha256: str


@dataclass(frozen=True)
class SearchSafer(Experiment[SaferRelease]):
    """Its result outlives the release that it started from, as it cannot be made again."""

    target: str | None = None

    lane = "repair"

    @property
    def title(self) -> str:
        return _("The search for a safer release")

    def run(self, worker: Worker) -> SaferRelease:
        worker.progress(0, self.tables.title)
        repairer = Repairer(self.tables.raw, self.tables.reading, self.question, self.target)
        repaired = repairer.repair(worker.progress)
        content = repaired.release.csv() if repaired.release else b""
        return SaferRelease(repaired, content, hashlib.sha256(content).hexdigest())
