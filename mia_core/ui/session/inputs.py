"""All that a user has given and said about a release, as one value that is never changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from mia_core.base.context import Context
from mia_core.base.errors import ChoiceNeeded
from mia_core.base.options import DEFAULT_NCP, Ncp
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.synthetic.comparison import distinct_name
from mia_core.synthetic.question import Question, ask
from mia_core.tables.choices import released_names
from mia_core.tables.people.households import household_choices
from mia_core.tables.people.key import key_choices
from mia_core.tables.reading.linked import LinkedTables, Sources, tables_of
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.split import Split
from mia_core.tables.table import PARTS, Part, Reading
from mia_core.ui.session.cut import Cut, cut_of, files_of_part
from mia_core.ui.session.slot import Slot, added_to, are_versions, headers_of, read_slot
from mia_core.work.release import Tables


@dataclass(frozen=True)
class Inputs:
    slots: Mapping[Part, Slot] = field(default_factory=dict)
    # Further releases, to compare with the one in its slot.
    rivals: tuple[Slot, ...] = ()
    reading: Reading = field(default_factory=Reading)
    known: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = ()
    party: tuple[str, ...] = ()
    # The differential privacy that the maker of the release claims.
    epsilon: float | None = None
    delta: float = 0.0
    ncp: Ncp = DEFAULT_NCP
    # The column that a comparison predicts.
    target: str | None = None
    context: Context = field(default_factory=Context)
    # Of the last members: their headers, and the hashes of their tables and of any cut from them.
    headers: frozenset[str] = frozenset()
    lineage: frozenset[str] = frozenset()
    cut: Cut | None = None
    # By their hash: the releases loaded so far, with the sizes of the members that they met, and
    # those that were there before a cut.
    cohorts: Mapping[str, frozenset[int]] = field(default_factory=dict)
    before_cut: frozenset[str] = frozenset()

    def question(self, policy: Policy = Policy(), prior: float = DEFAULT_PRIOR) -> Question:
        attacker = ask(known=self.known, sensitive=self.sensitive, party=self.party)
        return replace(attacker, policy=policy, prior=prior)

    def claiming(self, question: Question) -> Question:
        """Return it with the claim, which is about the user's release and no other."""
        delta = 0.0 if self.epsilon is None else self.delta
        return replace(question, epsilon=self.epsilon, delta=delta)

    @property
    def tables(self) -> dict[Part, RawTable]:
        found = ((part, self.slots[part].table) for part in PARTS if part in self.slots)
        return {part: table for part, table in found if table}

    @property
    def hashes(self) -> dict[Part, str]:
        return {part: table.input.sha256 for part, table in self.tables.items()}

    @property
    def accepted(self) -> Self:
        return self.without_refusals(*PARTS)

    @property
    def refused(self) -> list[Part]:
        return [part for part in PARTS if part in self.slots and self.slots[part].refusal]

    def has(self, *parts: Part) -> bool:
        """While a file is refused, nothing is computed: it would not be what the user asked for."""
        return not self.refused and all(part in self.slots for part in parts)

    @property
    def is_ready(self) -> bool:
        return self.has("members", "synthetic")

    @property
    def basis(self) -> Tables:
        release = self.slots.get("synthetic")
        return self._basis(
            self.tables, replace(self.reading, **(release.answers if release else {}))
        )

    @property
    def real_basis(self) -> Tables:
        """Members and holdout alone, which is all that a sweep reads."""
        tables: dict[Part, RawTable] = {p: t for p, t in self.tables.items() if p != "synthetic"}
        return self._basis(tables, replace(self._reading_of(tables), made_up=(), public_values=()))

    @property
    def cohort(self) -> Tables:
        """The members alone, which is all that rounds read."""
        members = self.tables["members"]
        reading = replace(self.reading, link=None, holdout_unseen=False)
        return Tables({"members": members.input}, reading, raw={"members": members})

    @property
    def delivered(self) -> Tables:
        """The release, as one that was made from the whole cohort."""
        tables: dict[Part, RawTable] = {p: t for p, t in self.tables.items() if p != "holdout"}
        return self._basis(tables, replace(self.basis.reading, holdout_unseen=False))

    @property
    def uses_cut(self) -> bool:
        return self.cut is not None and self.cut.hashes == _hashes_of(self.tables.get("members"))

    @property
    def releases(self) -> dict[str, Slot]:
        """Each under a name of its own, the main one first."""
        named: dict[str, Slot] = {}
        for slot in filter(None, (self.slots.get("synthetic"), *self.rivals)):
            named[distinct_name(slot.name, named)] = slot
        return named

    def basis_of(self, name: str) -> Tables | None:
        slot = self.releases[name]
        if slot.table is None or slot is self.slots.get("synthetic"):
            return self.basis if slot.table else None
        # Its messages must not seem to be about another file of the same name.
        table = replace(slot.table, label=name, input=replace(slot.table.input, name=name))
        tables: dict[Part, RawTable] = {**self.tables, "synthetic": table}
        # A link or a declaration is about one release, and says nothing of another.
        reading = replace(self._reading_of(tables), link=None, made_up=(), public_values=())
        return self._basis(tables, replace(reading, **slot.answers))

    def with_file(self, part: Part, source: Sources, sheet: str | None = None) -> Self:
        slot = read_slot(source, part, sheet, self.slots.get(part))
        return self._with_slots({**self.slots, part: slot})

    def adding(self, part: Part, uploads: tuple[Upload, ...], sheet: str | None = None) -> Self:
        old = self.slots.get(part)
        linked = [t for t in self.accepted.tables.values() if isinstance(t, LinkedTables)]
        slot = added_to(old, read_slot(uploads, part, sheet, old), part, linked)
        return self._with_slots({**self.slots, part: slot})

    def with_sheet(self, part: Part, workbook: Upload, sheet: str | None) -> Self:
        """A first choice of sheet completes an upload, and a later one corrects it."""
        if self.slots[part].refusal:
            return self.adding(part, (workbook,), sheet)
        return self.with_file(part, workbook, sheet)

    def without_table(self, part: Part, name: str) -> Self:
        others = tuple(t for key, t in tables_of(self.tables[part]).items() if key != name)
        return self.with_file(part, others) if others else self.without(part)

    def without(self, part: Part) -> Self:
        return self._with_slots({p: slot for p, slot in self.slots.items() if p != part})

    def without_refusals(self, *parts: Part) -> Self:
        """Back to the files that the refused ones were to replace."""
        slots = {p: s.accepted if p in parts else s for p, s in self.slots.items()}
        return replace(self, slots={part: slot for part, slot in slots.items() if slot})

    def with_rivals(self, *rivals: Slot) -> Self:
        return replace(self, rivals=rivals)._noting_releases()

    def reading_with(self, **changes: object) -> Self:
        return replace(self, reading=replace(self.reading, **changes))  # type: ignore[arg-type]

    def answering(self, needed: ChoiceNeeded, choice: str, release: Slot | None = None) -> Self:
        """An answer about a release stays with it: the main one, unless another is given."""
        real = (
            each for table in self.real_basis.raw.values() for each in tables_of(table).values()
        )
        release = release or self.slots.get("synthetic")
        if release is None or needed.file in {table.label for table in real}:
            return self.reading_with(**{needed.option: choice})
        answered = replace(release, answers={**release.answers, needed.option: choice})
        slots = {part: answered if slot is release else slot for part, slot in self.slots.items()}
        rivals = tuple(answered if slot is release else slot for slot in self.rivals)
        return replace(self, slots=slots, rivals=rivals)

    def with_default_reading(self) -> Self:
        slots = {part: replace(slot, answers={}) for part, slot in self.slots.items()}
        return replace(self, slots=slots, reading=Reading())

    def with_cut(self, split: Split) -> Self:
        cut, before = cut_of(split, self.reading), self.before_cut.union(self.cohorts)
        return replace(self, cut=cut, before_cut=before, lineage=self.lineage | cut.hashes)

    def using_cut(self) -> Self:
        assert self.cut
        # Any release loaded so far was made before the cut, so it has seen the holdout.
        inputs = self.with_rivals().without("synthetic")
        for part in PARTS[:2]:
            inputs = inputs.with_file(
                part, files_of_part(self.cut.split, holdout=part == "holdout")
            )
        return inputs

    def _with_slots(self, slots: Mapping[Part, Slot]) -> Self:
        """What was said of a file that changed, or of its ambiguity, goes with it."""
        before, after = self.accepted, replace(self, slots=slots).accepted
        changed = {p for p in PARTS if _content(before, p) != _content(after, p)}
        if not changed:
            return replace(self, slots=slots)
        after = after._noting_releases()
        after = replace(after, reading=after._reading_of(after.tables))
        if changed != {"synthetic"}:
            after = after.reading_with(decimal=None, date_order=None)
        if "synthetic" in changed:
            after = after.reading_with(made_up=(), public_values=())
        old, new = (_hashes_of(each.tables.get("synthetic")) for each in (before, after))
        if old and old.isdisjoint(new):
            after = replace(after, context=self.context.for_other_release(), epsilon=None)
        if "members" in changed:
            after = after._with_other_members()
        return replace(after, slots=slots)

    def _with_other_members(self) -> Self:
        """Roles outlive a new version of the table, and the context a part of the same data."""
        inputs = replace(self, rivals=(), known=(), sensitive=(), party=(), target=None)
        if not self.uses_cut:
            inputs = replace(inputs.reading_with(rows_are_people=False), cut=None)
        if (members := self.tables.get("members")) is None:
            return inputs
        headers, hashes = headers_of(members), _hashes_of(members)
        if self.headers and not are_versions(headers, self.headers):
            inputs = replace(inputs, reading=Reading())
        if hashes.isdisjoint(self.lineage):
            inputs = replace(inputs, epsilon=None)
            inputs = replace(inputs, context=self.context.for_other_data(), lineage=frozenset())
        return replace(inputs, headers=headers, lineage=inputs.lineage | hashes)

    def _reading_of(self, tables: Mapping[Part, RawTable]) -> Reading:
        """The user's choices, as far as they apply to these tables."""
        names = {name for table in tables.values() for name in table.columns}
        real = {name for part, t in tables.items() if part != "synthetic" for name in t.columns}
        keys = key_choices(tables["members"]) if "members" in tables else []
        households = household_choices(tables["members"]) if "members" in tables else ()
        release = tables.get("synthetic")
        released = released_names(release) if release else []
        return replace(
            self.reading,
            roles={name: role for name, role in self.reading.roles.items() if name in names},
            link=self.reading.link if self.reading.link in names else None,
            match={a: b for a, b in self.reading.match.items() if a in released and b in real},
            public_values=tuple(name for name in self.reading.public_values if name in names),
            holdout_unseen=False,
            person=self.reading.person if self.reading.person in keys else None,
            person_keys=tuple(
                n for n in self.reading.person_keys if {n, self.reading.person} <= {*keys}
            ),
            household=self.reading.household if self.reading.household in households else None,
        )

    def _basis(self, tables: Mapping[Part, RawTable], reading: Reading) -> Tables:
        sheets = {part: table.input.sheet for part, table in tables.items() if table.input.sheet}
        reading = replace(reading, sheets=sheets, predates_holdout=self._predates_holdout(tables))
        return Tables({part: table.input for part, table in tables.items()}, reading, raw=tables)

    def _noting_releases(self) -> Self:
        members, cohorts = self.tables.get("members"), dict(self.cohorts)
        sizes = frozenset([members.input.rows] if members else [])
        for digest in (slot.table.input.sha256 for slot in self.releases.values() if slot.table):
            cohorts[digest] = cohorts.get(digest, frozenset()) | sizes
        return replace(self, cohorts=cohorts)

    def _predates_holdout(self, tables: Mapping[Part, RawTable]) -> bool:
        """The table may also have been cut elsewhere, after it was loaded here whole."""
        if tables.keys() != set(PARTS):
            return False
        digest = tables["synthetic"].input.sha256
        whole = tables["members"].input.rows + tables["holdout"].input.rows
        return digest in self.before_cut or whole in self.cohorts.get(digest, ())


def _content(inputs: Inputs, part: Part) -> object:
    """The same file under another name is no change."""
    table = inputs.tables.get(part)
    return table and (table.input.sha256, table.input.sheet, list(tables_of(table)))


def _hashes_of(table: RawTable | None) -> frozenset[str]:
    return (
        frozenset(each.input.sha256 for each in tables_of(table).values()) if table else frozenset()
    )
