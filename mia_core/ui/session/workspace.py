"""A release's inputs, and the requests that follow from them."""

from dataclasses import dataclass, field, replace
from typing import Any

from mia_core.base.context import Demo
from mia_core.base.i18n import _, current_language
from mia_core.base.policy import Policy
from mia_core.demo.files import as_files, translated
from mia_core.demo.scenarios import SCENARIOS
from mia_core.generators.registry import generator_kind
from mia_core.synthetic.question import ask
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.rounds.result import GeneratorAudit
from mia_core.synthetic.sweep_result import Sweep
from mia_core.tables.reading.read import Upload
from mia_core.tables.table import PARTS, Part
from mia_core.ui.session.inputs import Inputs
from mia_core.ui.session.review import Review
from mia_core.work.experiment import Last, last_result
from mia_core.work.release import Audit, AuditTogether, Compare, Rates
from mia_core.work.rounds import (
    BuiltInRounds,
    JudgeRounds,
    Played,
    PlayRounds,
    Returned,
    VendorRounds,
)
from mia_core.work.search import RunSweep, SaferRelease, SearchSafer
from mia_core.work.store import Store


@dataclass(frozen=True)
class DemoFiles:
    name: str
    # That of its headers and values.
    language: str
    files: dict[Part, Upload | tuple[Upload, ...]]
    opened: Inputs


@dataclass
class Workspace:
    demo: DemoFiles | None = None
    review: Review[ReleaseAudit] | None = None
    rounds_review: Review[GeneratorAudit] | None = None
    # A report to compare the live one with.
    earlier: Review[Any] | None = None
    # What has been entered in the pages' forms. No result follows from it until a click.
    form: dict[str, Any] = field(default_factory=dict)
    # What came back from a vendor.
    returned: tuple[Returned, ...] = ()
    attaches_release: bool = False
    _inputs: Inputs = field(default_factory=Inputs)

    @property
    def inputs(self) -> Inputs:
        return self._inputs

    @inputs.setter
    def inputs(self, inputs: Inputs) -> None:
        before, after = (each.accepted.hashes for each in (self._inputs, inputs))
        self._inputs = inputs
        if before.get("members") != after.get("members"):
            self.form.clear()
            self.returned = ()
        if before.get("synthetic") != after.get("synthetic"):
            self.attaches_release = False

    def change(self, **fields: Any) -> None:
        self.inputs = replace(self.inputs, **fields)

    @property
    def saved(self) -> ReleaseAudit | None:
        return self.review.report if self.review else None

    @property
    def holds_data(self) -> bool:
        return self.inputs != Inputs() or self.earlier is not None

    @property
    def is_as_opened(self) -> bool:
        """Whether it is a demo about whose files and columns the user has said nothing."""
        if self.demo is None or self.returned:
            return False
        now, opened = self.inputs, self.demo.opened
        return (now.basis, now.question(), now.target) == (opened.basis, opened.question(), None)

    @property
    def demo_data(self) -> Demo | None:
        return SCENARIOS[self.demo.name].data if self.demo else None

    @property
    def files(self) -> set[str]:
        """A file that waits behind a refused one counts, so that its results wait too."""
        inputs = self.inputs.accepted
        rivals = (slot.table.input.sha256 for slot in inputs.rivals if slot.table)
        return {*inputs.hashes.values(), *rivals, *(file.sha256 for file in self.returned)}

    def audit(self, policy: Policy, prior: float) -> Audit:
        inputs = self.inputs
        return Audit(inputs.basis, inputs.ncp, inputs.claiming(inputs.question(policy, prior)))

    def rates(self, policy: Policy) -> Rates:
        question = replace(ask(known=self.inputs.known), policy=policy)
        return Rates(self.inputs.basis, self.inputs.ncp, question)

    def comparison(self, policy: Policy) -> Compare | None:
        inputs = self.inputs
        if not (inputs.rivals and inputs.has("members", "holdout")):
            return None
        releases = tuple(
            (name, basis) for name in inputs.releases if (basis := inputs.basis_of(name))
        )
        return Compare(releases, inputs.ncp, inputs.question(policy), inputs.target)

    def together(self, policy: Policy, prior: float) -> AuditTogether | None:
        if (compared := self.comparison(policy)) is None:
            return None
        question = self.inputs.claiming(self.inputs.question(policy, prior))
        return AuditTogether(compared.releases, compared.ncp, question)

    def sweep(self, policy: Policy, *settings: Any) -> RunSweep:
        inputs = self.inputs
        return RunSweep(inputs.real_basis, inputs.question(policy), inputs.ncp, *settings)

    def last_sweep(self, store: Store, policy: Policy) -> Last[RunSweep, Sweep] | None:
        def restate(run: RunSweep) -> RunSweep:
            return self.sweep(policy, run.generator, run.ks, run.repeats, run.target, run.quick)

        return last_result(store, RunSweep, self._members, restate)

    def search(self, policy: Policy, target: str | None) -> SearchSafer:
        return SearchSafer(self.inputs.basis, self.inputs.question(policy), None, target)

    def last_search(self, store: Store, policy: Policy) -> Last[SearchSafer, SaferRelease] | None:
        """Loading the very file that it found does not put a search out of date."""
        last = last_result(
            store, SearchSafer, self._members, lambda s: self.search(policy, s.target)
        )
        if last and self.has_loaded(last.result):
            return replace(last, changes=tuple(c for c in last.changes if c != "release"))
        return last

    def has_loaded(self, safer: SaferRelease) -> bool:
        return self.inputs.hashes.get("synthetic") == safer.sha256

    def built_in_rounds(self, generator: str, k: int) -> BuiltInRounds:
        ncp = self.inputs.ncp if generator_kind(generator).uses_ncp else None
        return BuiltInRounds(self.inputs.cohort, self.inputs.question(), ncp, generator, k)

    def vendor_rounds(self) -> VendorRounds:
        names = tuple((file.sha256, file.upload.name) for file in self.returned)
        inputs = self.inputs
        return VendorRounds(
            inputs.cohort, inputs.claiming(inputs.question()), None, names, returned=self.returned
        )

    def last_rounds(self, store: Store) -> Last[PlayRounds, Played] | None:
        def restate(play: PlayRounds) -> PlayRounds:
            if isinstance(play, BuiltInRounds):
                return self.built_in_rounds(play.generator, play.k)
            return self.vendor_rounds()

        return last_result(store, PlayRounds, self._members, restate)  # type: ignore[type-abstract]

    def rounds_verdict(
        self, last: Last[PlayRounds, Played], policy: Policy, prior: float
    ) -> JudgeRounds:
        is_attached = self.attaches_release and self.inputs.is_ready and not last.changes
        delivered = self.inputs.delivered if is_attached else None
        return JudgeRounds(last.request, policy, prior, delivered, played=last.result)

    @property
    def _members(self) -> str:
        """Empty while a file is refused, when no result is shown."""
        return self.inputs.hashes["members"] if self.inputs.has("members") else ""


def demo_workspace(name: str) -> Workspace:
    """Open a demo as its files would be read if they were uploaded."""
    scenario = SCENARIOS[name]
    stems = dict(zip(PARTS, (_("demo_members"), _("demo_holdout"), _(scenario.stem)), strict=True))
    files = {part: as_files(stems[part], side) for part, side in scenario.build().items()}
    inputs = Inputs()
    for part, source in files.items():
        inputs = inputs.with_file(part, source)
    inputs = inputs.reading_with(person=scenario.person and translated(scenario.person))
    return Workspace(DemoFiles(name, current_language(), files, inputs), _inputs=inputs)
