"""One user's tables, and all that is computed from them."""

from dataclasses import dataclass, field, replace

from mia_core.api import assess_release, open_sweep
from mia_core.base.context import Context
from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.options import Ncp
from mia_core.report.common.terms import Audit
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.comparison import Comparison, distinct_name
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.sweep.result import Sweep
from mia_core.synthetic.sweep.sweeper import Sweeper, SweepSettings
from mia_core.tables.choices import released_names
from mia_core.tables.reading.read import RawTable, Source, Upload, read_table
from mia_core.tables.split import Split
from mia_core.tables.table import PARTS, Part, Reading


@dataclass
class Workspace:
    tables: dict[Part, RawTable] = field(default_factory=dict)
    refused: dict[Part, InputError] = field(default_factory=dict)
    # Workbooks of several sheets are kept, with their names, so that another can be chosen.
    workbooks: dict[Part, tuple[Upload, tuple[str, ...]]] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    known: tuple[str, ...] = ()
    split: Split | None = None
    demo: str | None = None
    # Further releases to compare with, and the last results that took a request to compute.
    rivals: dict[str, RawTable] = field(default_factory=dict)
    refused_rivals: list[InputError] = field(default_factory=list)
    sweep_settings: SweepSettings | None = None
    sweep: Sweep | None = None
    comparison: Comparison | None = None
    context: Context = field(default_factory=Context)
    # A saved report under review, which stands in for the tables, and one to compare it with.
    saved: ReleaseAudit | None = None
    second_saved: Audit | None = None
    refused_reports: dict[str, InputError] = field(default_factory=dict)
    # From then on, a page may only be drawing kept results, and need not wait for its turn.
    has_begun_audit: bool = False
    # By their hash: the releases loaded so far, with the sizes of the members that they met, and
    # those that were there before a cut.
    _cohorts: dict[str, set[int]] = field(default_factory=dict)
    _before_cut: set[str] = field(default_factory=set)
    _assessment: Assessment | None = None
    _sweeper: Sweeper | None = None
    _rival_assessments: dict[str, Assessment] = field(default_factory=dict)

    @property
    def is_ready(self) -> bool:
        return {"members", "synthetic"} <= self.tables.keys()

    @property
    def is_aligned(self) -> bool:
        return self._assessment is not None

    @property
    def given(self) -> dict[Part, RawTable]:
        return {part: self.tables[part] for part in PARTS if part in self.tables}

    def load(self, part: Part, source: Source, sheet: str | None = None) -> None:
        """A file that is refused leaves in place the table that it was to replace."""
        try:
            table = read_table(source, part, sheet)
        except InputError as error:
            # The traceback would keep the file's content alive.
            self.refused[part] = error.with_traceback(None)
            if isinstance(error, ChoiceNeeded) and isinstance(source, Upload):
                self.workbooks[part] = source, error.choices
            return
        self.tables[part] = table
        self.refused.pop(part, None)
        self.workbooks.pop(part, None)
        if table.sheets and isinstance(source, Upload):
            self.workbooks[part] = source, table.sheets
        self._tables_changed(part)

    def remove(self, part: Part) -> None:
        for kept in (self.tables, self.refused, self.workbooks):
            kept.pop(part, None)
        self._tables_changed(part)

    def cut(self, split: Split) -> None:
        self.split = split
        self._before_cut |= self._cohorts.keys()

    def read_as(self, reading: Reading) -> None:
        self.reading, self.known, self._rival_assessments = reading, (), {}
        self.has_begun_audit = False
        self._assessment = self._sweeper = self.sweep_settings = self.sweep = self.comparison = None

    def assessment(self) -> Assessment:
        if self._assessment is None:
            self._assessment = assess_release(self.given, self.reading)
        return self._assessment

    def sweeper(self, ncp: Ncp) -> Sweeper:
        if self._sweeper is None or self._sweeper.ncp != ncp:
            self._sweeper = open_sweep(self.given, self.reading, ncp, 0)
        return self._sweeper

    def add_rival(self, source: Source, name: str) -> None:
        table = read_table(source, "synthetic")
        self.rivals[distinct_name(name, self.rivals)] = table
        self._note_releases()
        self.comparison = None

    def remove_rival(self, name: str) -> None:
        self.rivals.pop(name, None)
        self._rival_assessments.pop(name, None)
        self.comparison = None

    def contenders(self) -> dict[str, Assessment]:
        """An assessment for the main release, if there is one, and for each rival."""
        found: dict[str, Assessment] = {}
        if release := self.tables.get("synthetic"):
            found[release.input.name or f"{self.demo}.csv"] = self.assessment()
        for name, table in self.rivals.items():
            if name not in self._rival_assessments:
                tables: dict[Part, RawTable] = {**self.given, "synthetic": table}
                # A link or a declaration is about one release, and says nothing of another.
                reading = replace(self._still_applying(tables), link=None, made_up=())
                self._rival_assessments[name] = assess_release(tables, reading)
            found[distinct_name(name, found)] = self._rival_assessments[name]
        return found

    def _tables_changed(self, part: Part) -> None:
        """Roles and matches outlive a change of file. An answer about one file's ambiguity does
        not, nor does a declaration about the file that changed."""
        self._note_releases()
        made_up = () if part == "synthetic" else self.reading.made_up
        reading = self._still_applying(self.tables)
        self.read_as(replace(reading, decimal=None, date_order=None, made_up=made_up))

    def _still_applying(self, tables: dict[Part, RawTable]) -> Reading:
        names = {name for table in tables.values() for name in table.columns}
        real = {name for part, t in tables.items() if part != "synthetic" for name in t.columns}
        release = tables.get("synthetic")
        released = released_names(release) if release else []
        return replace(
            self.reading,
            roles={name: role for name, role in self.reading.roles.items() if name in names},
            sheets={p: t.input.sheet for p, t in tables.items() if t.input.sheet},
            link=self.reading.link if self.reading.link in names else None,
            match={a: b for a, b in self.reading.match.items() if a in released and b in real},
            holdout_unseen=False,
            predates_holdout=bool(release and self._predates_holdout(release)),
        )

    def _note_releases(self) -> None:
        members = self.tables.get("members")
        for release in filter(None, (self.tables.get("synthetic"), *self.rivals.values())):
            sizes = self._cohorts.setdefault(release.input.sha256, set())
            sizes.update([members.input.rows] if members else [])

    def _predates_holdout(self, release: RawTable) -> bool:
        """The table may also have been cut elsewhere, after it was loaded here whole."""
        real = [table.input.rows for part, table in self.tables.items() if part != "synthetic"]
        digest = release.input.sha256
        return len(real) == 2 and (digest in self._before_cut or sum(real) in self._cohorts[digest])
