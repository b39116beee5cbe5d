"""Requests about releases that the user brought."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.synthetic.appraisal import check_appraisable
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.audit import audit_release, rates_alone, verdict_alone
from mia_core.synthetic.comparison import Comparison, compare
from mia_core.synthetic.explanations.by_knowledge import (
    KnowledgePoint,
    measure_by_knowledge,
    measure_knowing,
)
from mia_core.synthetic.explanations.people_map import PeopleMap
from mia_core.synthetic.question import Question, known_columns, usable_columns
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.together.audit import audit_together
from mia_core.tables.people.key import find_links
from mia_core.tables.people.links import Links
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Input, Part, Reading, Study
from mia_core.work.request import Request, Result, Worker
from mia_core.workflows import assess_release

LANE = "release"


@dataclass(frozen=True)
class Tables(Request[Assessment]):
    """Files and the way to read them. Its result has the study and its findings ready."""

    inputs: Mapping[Part, Input]
    reading: Reading
    raw: Mapping[Part, RawTable] = field(compare=False, repr=False, kw_only=True)

    lane = LANE
    most_kept = 1

    @property
    def title(self) -> str:
        return _("Preparing the tables")

    @property
    def files(self) -> frozenset[str]:
        return frozenset(each.sha256 for each in self.inputs.values())

    @property
    def real_files(self) -> frozenset[str]:
        return frozenset(each.sha256 for part, each in self.inputs.items() if part != "synthetic")

    @property
    def slot(self) -> object:
        return Tables, dict(self.inputs)

    def outdates(self, other: Request[Any]) -> bool:
        """It must not wait behind the audit of a reading that was given up."""
        if isinstance(other, Audit):
            return other.tables != self and other.tables.slot == self.slot
        return super().outdates(other)

    def run(self, worker: Worker) -> Assessment:
        worker.progress(0, self.title)
        assessment = assess_release(self.raw, self.reading)
        worker.progress(0.5, _("Checking that the test is valid"))
        # Pages read these, and must find them computed.
        assessment.findings, assessment.study.is_compared and assessment.population.space  # noqa: B018
        return assessment


@dataclass(frozen=True)
class OnTables(Request[Result]):
    """Work that a page needs on some tables. Unless it says otherwise, it is light."""

    tables: Tables

    lane = "forms"
    most_kept = 1

    @property
    def title(self) -> str:
        return self.tables.title

    @property
    def files(self) -> frozenset[str]:
        return self.tables.files


@dataclass(frozen=True)
class Audit(OnTables[ReleaseAudit]):
    ncp: Ncp
    question: Question

    lane = LANE
    most_kept = 16

    @property
    def title(self) -> str:
        return _("Auditing the release")

    @property
    def verdict_alone(self) -> "VerdictAlone":
        return VerdictAlone(self.tables, self.ncp, self.question)

    def run(self, worker: Worker) -> ReleaseAudit:
        return audit_release(worker.get(self.tables), self.ncp, self.question, worker.progress)


@dataclass(frozen=True)
class VerdictAlone(Audit):
    """The audit without the other values of ``ncp`` and usefulness, which can follow it."""

    @property
    def slot(self) -> object:
        """It must not wait behind the audit of settings that were given up."""
        return Audit, self.files

    def run(self, worker: Worker) -> ReleaseAudit:
        return verdict_alone(worker.get(self.tables), self.ncp, self.question, worker.progress)


@dataclass(frozen=True)
class Rates(Audit):
    """The protection rates alone, which come well before the verdict."""

    @property
    def title(self) -> str:
        return _("Measuring the protection rate")

    def run(self, worker: Worker) -> ReleaseAudit:
        assessment = worker.get(self.tables)
        # No verdict would follow the rates.
        usable_columns(assessment.study, known_columns(assessment.study, self.question.known))
        rates = rates_alone(assessment, self.ncp, self.question, worker.progress)
        return replace(rates, findings=assessment.findings)


@dataclass(frozen=True)
class ByKnowledge(OnTables[tuple[KnowledgePoint, ...]]):
    lane = LANE
    is_explicit = True
    most_kept = 3

    @property
    def title(self) -> str:
        return _("Measuring what the attacker must know")

    def run(self, worker: Worker) -> tuple[KnowledgePoint, ...]:
        worker.progress(0, self.title)
        return measure_by_knowledge(worker.get(self.tables), worker.progress)


@dataclass(frozen=True)
class Knowing(OnTables[KnowledgePoint]):
    """The point of the columns that the user ticked for one ``attacker``."""

    attacker: str
    columns: tuple[str, ...]

    lane = LANE
    most_kept = 8

    @property
    def title(self) -> str:
        return _("Attacking with {count} of the columns", count=len(self.columns))

    @property
    def slot(self) -> object:
        return Knowing, self.files, self.attacker

    def run(self, worker: Worker) -> KnowledgePoint:
        return measure_knowing(worker.get(self.tables), self.columns, worker.progress)


@dataclass(frozen=True)
class FindPerson(OnTables[tuple[Links | None]]):
    """How the members' rows find their person, before there is a release. It may be None."""

    def run(self, worker: Worker) -> tuple[Links | None]:
        return (find_links(self.tables.raw, self.tables.reading),)


@dataclass(frozen=True)
class MapRelease(OnTables[PeopleMap]):
    ncp: Ncp

    lane = LANE

    @property
    def title(self) -> str:
        return _("Drawing the map")

    def run(self, worker: Worker) -> PeopleMap:
        own = worker.get(self.tables)
        space = own.population.space
        return PeopleMap(own.study, space, self.ncp, own.seed, is_paired=own.is_paired)


@dataclass(frozen=True)
class Ranking:
    """A release that cannot be compared is left out, and the others are still ranked."""

    comparison: Comparison | None
    left_out: Mapping[str, InputError] = field(default_factory=dict)
    target_refusal: InputError | None = None
    # That of one of the releases, for the choice of columns.
    study: Study | None = None


@dataclass(frozen=True)
class OnReleases(Request[Result]):
    releases: tuple[tuple[str, Tables], ...]
    ncp: Ncp
    question: Question

    lane = LANE

    @property
    def files(self) -> frozenset[str]:
        return frozenset(file for _name, tables in self.releases for file in tables.files)


@dataclass(frozen=True)
class Compare(OnReleases[Ranking]):
    target: str | None

    most_kept = 2

    @property
    def title(self) -> str:
        return _("Comparing the releases")

    @property
    def slot(self) -> object:
        return Compare

    def run(self, worker: Worker) -> Ranking:
        fit: dict[str, Assessment] = {}
        left_out: dict[str, InputError] = {}
        for name, tables in self.releases:
            try:
                check_appraisable(assessment := worker.get(tables), self.question.known)
                fit[name] = assessment
            except InputError as error:
                left_out[name] = error.detached()
        if len(fit) < 2:
            return Ranking(None, left_out)

        def predicting(target: str | None) -> Comparison:
            return compare(fit, self.ncp, self.question, target, worker.progress)

        study = next(iter(fit.values())).study
        try:
            return Ranking(predicting(self.target), left_out, None, study)
        except InputError as error:
            return Ranking(predicting(None), left_out, error.detached(), study)


@dataclass(frozen=True)
class AuditTogether(OnReleases[ReleaseAudit]):
    is_explicit = True
    most_kept = 3

    @property
    def title(self) -> str:
        return _("Judging the releases together")

    def run(self, worker: Worker) -> ReleaseAudit:
        releases = {name: worker.get(tables) for name, tables in self.releases}
        return audit_together(releases, self.ncp, self.question, worker.progress)
