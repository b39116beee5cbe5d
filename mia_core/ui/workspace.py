"""One user's tables, and all that is computed from them."""

from dataclasses import dataclass, field, replace

from mia_core.context import Context
from mia_core.errors import ChoiceNeeded, InputError
from mia_core.options import Ncp
from mia_core.report.audits import Audit
from mia_core.synthetic.auditor import Auditor
from mia_core.synthetic.comparison import distinct_name
from mia_core.synthetic.explorer import Explorer, Plan
from mia_core.synthetic.ranking import Comparison
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.sweep import Sweep
from mia_core.tables.align import align
from mia_core.tables.read import RawTable, Source, Upload, read_table
from mia_core.tables.split import Split, real_study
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
    plan: Plan | None = None
    sweep: Sweep | None = None
    comparison: Comparison | None = None
    context: Context = field(default_factory=Context)
    # A saved report under review, which stands in for the tables, and one to compare it with.
    saved: ReleaseAudit | None = None
    second_saved: Audit | None = None
    refused_reports: dict[str, InputError] = field(default_factory=dict)
    # From then on, a page may only be drawing kept results, and need not wait for its turn.
    has_begun_audit: bool = False
    _auditor: Auditor | None = None
    _explorer: Explorer | None = None
    _rival_auditors: dict[str, Auditor] = field(default_factory=dict)

    @property
    def is_ready(self) -> bool:
        return {"members", "synthetic"} <= self.tables.keys()

    @property
    def is_aligned(self) -> bool:
        return self._auditor is not None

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
        self._tables_changed()

    def remove(self, part: Part) -> None:
        for kept in (self.tables, self.refused, self.workbooks):
            kept.pop(part, None)
        self._tables_changed()

    def read_as(self, reading: Reading) -> None:
        self.reading, self.known, self._rival_auditors = reading, (), {}
        self.has_begun_audit = False
        self._auditor = self._explorer = self.plan = self.sweep = self.comparison = None

    def auditor(self) -> Auditor:
        if self._auditor is None:
            self._auditor = Auditor(align(self.given, self.reading))
        return self._auditor

    def explorer(self, ncp: Ncp) -> Explorer:
        if self._explorer is None or self._explorer.ncp != ncp:
            self._explorer = Explorer(real_study(self.given, self.reading, 0), ncp=ncp, seed=0)
        return self._explorer

    def add_rival(self, source: Source, name: str) -> None:
        table = read_table(source, "synthetic")
        self.rivals[distinct_name(name, self.rivals)] = table
        self.comparison = None

    def remove_rival(self, name: str) -> None:
        self.rivals.pop(name, None)
        self._rival_auditors.pop(name, None)
        self.comparison = None

    def contenders(self) -> dict[str, Auditor]:
        """An auditor for the main release, if there is one, and for each rival."""
        found: dict[str, Auditor] = {}
        if release := self.tables.get("synthetic"):
            found[release.input.name or f"{self.demo}.csv"] = self.auditor()
        # A column that links one release to the members says nothing of another.
        reading = replace(self.reading, link=None)
        for name, table in self.rivals.items():
            if name not in self._rival_auditors:
                self._rival_auditors[name] = Auditor(
                    align(self.given | {"synthetic": table}, reading)
                )
            found[distinct_name(name, found)] = self._rival_auditors[name]
        return found

    def _tables_changed(self) -> None:
        """Roles outlive a change of file; an answer about one file's ambiguity does not."""
        names = {name for table in self.tables.values() for name in table.columns}
        self.read_as(
            Reading(
                roles={name: role for name, role in self.reading.roles.items() if name in names},
                sheets={p: t.input.sheet for p, t in self.tables.items() if t.input.sheet},
                link=self.reading.link if self.reading.link in names else None,
            )
        )
