"""Requests about a generator, audited by rounds."""

import hashlib
from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_NCP, DEFAULT_ROUNDS
from mia_core.base.policy import Policy
from mia_core.synthetic.rounds import sources
from mia_core.synthetic.rounds.audit import audit_rounds
from mia_core.synthetic.rounds.cohort import Cohort
from mia_core.synthetic.rounds.exchange import MANIFEST, read_manifest
from mia_core.synthetic.rounds.result import GeneratorAudit
from mia_core.synthetic.rounds.running import Rounds
from mia_core.tables.reading.archives import files_of, is_zip
from mia_core.tables.reading.read import Upload
from mia_core.work import release
from mia_core.work.experiment import Change, Experiment
from mia_core.work.release import OnTables, Tables
from mia_core.work.request import Request, Worker
from mia_core.workflows import open_cohort, open_rounds, open_vendor_rounds

_LANE = "rounds"


@dataclass(frozen=True)
class OpenCohort(OnTables[Cohort]):
    """The cohort is the table of members."""

    def run(self, worker: Worker) -> Cohort:
        # Here, every choice about a released column was made on a loaded release.
        return open_cohort(self.tables.raw["members"], self.tables.reading, 0, has_delivered=True)


@dataclass(frozen=True)
class Played:
    cohort: Cohort
    rounds: Rounds


@dataclass(frozen=True)
class PlayRounds(Experiment[Played]):
    """Its question has the default limits, as the user's are applied afterwards."""

    lane = _LANE

    @property
    def title(self) -> str:
        return _("Rounds")

    @property
    def sources(self) -> frozenset[str]:
        """The hashes of the files that the releases are read from."""
        return frozenset()

    @abstractmethod
    def deal(self, cohort: Cohort) -> Rounds: ...

    def run(self, worker: Worker) -> Played:
        worker.progress(0, self.tables.title)
        dealt = worker.get(_Deal(self))
        dealt.rounds.run(worker.progress)
        # The source would keep a vendor's files alive once they are removed.
        finished = copy(dealt.rounds)
        finished.source = replace(finished.source, prepare=_none_left, with_canaries=None)
        return Played(dealt.cohort, finished)


@dataclass(frozen=True)
class BuiltInRounds(PlayRounds):
    generator: str
    k: int

    def deal(self, cohort: Cohort) -> Rounds:
        source = sources.of_built_in(cohort, self.generator, self.k, self.ncp or DEFAULT_NCP)
        return open_rounds(cohort, source, DEFAULT_ROUNDS, self.question)


@dataclass(frozen=True)
class Returned:
    """A file that came back from a vendor."""

    upload: Upload
    sha256: str

    @classmethod
    def of(cls, upload: Upload) -> "Returned":
        return cls(upload, hashlib.sha256(upload.content).hexdigest())

    @property
    def is_manifest(self) -> bool:
        return self.upload.name.lower().endswith(".json")


@dataclass(frozen=True)
class VendorRounds(PlayRounds):
    # The hash of each returned file, and its name.
    names: tuple[tuple[str, str], ...]
    returned: tuple[Returned, ...] = field(compare=False, repr=False, kw_only=True)

    @property
    def sources(self) -> frozenset[str]:
        return frozenset(sha256 for sha256, _name in self.names)

    def deal(self, cohort: Cohort) -> Rounds:
        releases = [file for file in self.returned if not file.is_manifest]
        files: dict[str, Callable[[], bytes]] = {}
        for file in releases:
            name, content = file.upload.name, file.upload.content
            inside = files_of(file.upload) if is_zip(name) else {"": content.__bytes__}
            prefix = name if releases[1:] or not is_zip(name) else ""
            files |= {f"{prefix}/{path}".strip("/"): read for path, read in inside.items()}
        manifests = [file.upload for file in self.returned if file.is_manifest]
        manifests += [Upload(MANIFEST, read()) for p, read in files.items() if p.endswith(MANIFEST)]
        if not releases:
            raise InputError("The releases are missing. Add the zip file that came back.")
        if not manifests:
            raise InputError("The plan's {manifest} is missing. Add it.", manifest=MANIFEST)
        manifest, label = read_manifest(manifests[0]), " + ".join(f.upload.name for f in releases)
        return open_vendor_rounds(cohort, manifest, files, label, self.question)

    def _premises(self) -> dict[Change, object]:
        return super()._premises() | {"returned": self.sources}


@dataclass(frozen=True)
class _Deal(Request[Played]):
    """It keeps the finished rounds, from which a cancelled run goes on."""

    play: PlayRounds

    lane = _LANE
    most_kept = 1

    @property
    def title(self) -> str:
        return self.play.title

    @property
    def files(self) -> frozenset[str]:
        return self.play.files | self.play.sources

    def run(self, worker: Worker) -> Played:
        cohort = worker.get(OpenCohort(self.play.tables))
        return Played(cohort, self.play.deal(cohort))


@dataclass(frozen=True)
class JudgeRounds(Request[GeneratorAudit]):
    made_by: PlayRounds
    policy: Policy
    prior: float
    # The cohort and the release that was made from all of it.
    delivered: Tables | None
    played: Played = field(compare=False, repr=False, kw_only=True)

    @property
    def title(self) -> str:
        return _("Pooling the rounds")

    @property
    def lane(self) -> str:
        return release.LANE if self.delivered else "forms"

    @property
    def files(self) -> frozenset[str]:
        return self.made_by.files | (self.delivered.files if self.delivered else frozenset())

    def run(self, worker: Worker) -> GeneratorAudit:
        delivered = worker.get(self.delivered) if self.delivered else None
        rounds = self.played.rounds.with_limits(self.policy, self.prior)
        return audit_rounds(self.played.cohort, rounds, delivered, worker.progress)


def _none_left(*_round: Any) -> NoReturn:
    raise AssertionError("Every round has been played.")
