"""All that is measured on one release, for an audit, a sweep, a comparison or a round."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mia_core.base.arrays import Mask
from mia_core.base.cores.once import Keeper, kept_in, once
from mia_core.base.findings import Finding, is_apart, is_valid_test
from mia_core.base.i18n import _
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, run_stages, silent
from mia_core.synthetic.attacks.attack import Attack
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.patterns.text import text_attacks
from mia_core.synthetic.attacks.realigned import level_values
from mia_core.synthetic.copies.extract import Extract, describe, find_real_rows
from mia_core.synthetic.copies.near import NearCopies
from mia_core.synthetic.copies.twins import TwinTest, find_twins
from mia_core.synthetic.copies.verbatim import Copies, CopyTest, count_copies, weigh_copies
from mia_core.synthetic.criteria.attempt import Setting
from mia_core.synthetic.criteria.evaluation import attempt_criterion, make_setting
from mia_core.synthetic.criteria.result import CRITERIA, Weighed
from mia_core.synthetic.disclosures.search import Disclosures
from mia_core.synthetic.exposure import Exposure, leaking_columns
from mia_core.synthetic.groups import Groups
from mia_core.synthetic.histories.attacks import history_attacks
from mia_core.synthetic.histories.copied_histories import copied_histories
from mia_core.synthetic.histories.copied_rows import CopiedRows
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.row_pairing import rows_are_paired
from mia_core.synthetic.metrics.usefulness import Usefulness, usefulness_of
from mia_core.synthetic.population import Population
from mia_core.synthetic.question import Question, known_summaries, usable_columns
from mia_core.synthetic.validity.tables import check_validity
from mia_core.synthetic.views import Views
from mia_core.tables.table import Identities, Study, row_identities, stack


@dataclass(frozen=True)
class Provenance:
    """What need not be inferred of a release that was generated here, from the members alone."""

    # Those of the real tables.
    findings: tuple[Finding, ...]
    is_paired: bool
    # Given if the release leaves the real tables as they are.
    population: Population | None = None
    # It was written by a program of the user's and read back, so its cells can be searched.
    is_file: bool = False
    # Given for a control, as in `AttackerKnowledge`.
    reuse_shares: Mapping[str, float] | None = None


class Assessment(Keeper):
    """Measures only what is asked, and keeps it for the next question. It applies no limit.

    Throughout, ``known`` names the only columns that the attacker knows, if it is not all of them.
    """

    def __init__(
        self,
        study: Study,
        *,
        seed: int = 0,
        quick: bool = False,
        provenance: Provenance | None = None,
        more: tuple[Attack, ...] = (),
    ) -> None:
        """``more`` are attacks that only this release faces."""
        self._more = more
        self._is_file = provenance is None or provenance.is_file
        self.study, self.seed, self.is_quick, self._provenance = study, seed, quick, provenance
        self.population = (provenance and provenance.population) or Population(study, seed)
        self._games: dict[tuple[str, ...], MembershipGame] = {}
        self._groups: dict[tuple[str, ...], Groups] = {}

    def beside(self, study: Study, reuse_shares: Mapping[str, float] | None) -> "Assessment":
        """Return the assessment of a part of this study, which faces the same attacks."""
        provenance = Provenance((), False, is_file=self._is_file, reuse_shares=reuse_shares)
        return Assessment(study, seed=self.seed, provenance=provenance, more=self._more)

    @property
    def cells(self) -> int:
        return sum(table.cells for table in self.study.real.values())

    @once
    def views(self) -> Views:
        return Views(self.study, self.population, is_paired=self.is_paired, quick=self.is_quick)

    @once
    def is_paired(self) -> bool:
        if self._provenance:
            return self._provenance.is_paired
        return rows_are_paired(self.study.member_rows, self.study.tables["synthetic"], self.seed)

    @once
    def copies(self) -> Copies:
        return self.copied_rows.count() if self.copied_rows else count_copies(self.identities)

    def copy_tests(self) -> list[CopyTest]:
        """Test the exact copies. They count on all columns, whatever the attacker knows."""
        if self.copied_rows:
            return self.copied_rows.tests()
        tables = self.study.tables
        return weigh_copies(self.copies, len(tables["members"]), len(tables.get("holdout", ())))

    def extract(self, question: Question) -> Extract | None:
        """Return the classes of a file of real rows, or None for any other release."""
        is_tested = self._provenance is None and self.study.is_compared
        if not is_tested or any(finding.code == "table_of_counts" for finding in self.findings):
            return None
        tables = self.kept("real rows", lambda: find_real_rows(self.study))
        aims = question.known, question.sensitive
        return self.kept(("extract", aims), lambda: describe(self.study, tables, *aims))

    def twins(self, known: tuple[str, ...] = ()) -> TwinTest | None:
        """Return the twin test, or None if the release has no column that the attacker knows."""

        def measure() -> TwinTest | None:
            members = self.study.member_rows.take(self.population.counted_once("members"))
            release = self.study.tables["synthetic"]
            names = known_summaries(self.study, known) if known else release.columns
            tables = members.select(names), release.select(names)
            return find_twins(*tables, self.seed) if names else None

        return self.kept(("twins", known), measure) if self.study.is_compared else None

    @once
    def findings(self) -> tuple[Finding, ...]:
        """What was noticed in the tables themselves, whatever the ``ncp`` and the policy."""
        if self._provenance:
            return self._provenance.findings
        study, members = self.study, len(self.study.tables["members"])
        findings = check_validity(study, self.identities, self.population, quick=self.is_quick)
        findings += study.findings
        for column, met in study.row_numbers.items():
            values = {"column": column, "members": met}
            # They are no coincidence when each sits on the row made from that member.
            if met == members and self.is_paired:
                findings.append(Finding("identifiers_released", values))
            else:
                findings.append(Finding("identifiers_renumbered", values))
        if not self.is_paired:
            is_same_size = len(study.member_rows) == len(study.tables["synthetic"])
            findings.append(Finding("unpaired", {"reason": "order" if is_same_size else "size"}))
        return tuple(findings)

    @property
    def has_valid_holdout(self) -> bool:
        """Without one, a test would blame the release for a difference between the real tables."""
        is_attacked = "holdout" in self.study.tables and self.study.is_compared
        return is_attacked and is_valid_test(self.findings)

    @property
    def has_outsiders(self) -> bool:
        """Whether the holdout is other people, unseen by the generator, even if it differs."""
        return "holdout" in self.study.tables and is_apart(self.findings)

    @property
    def may_have_seen_holdout(self) -> bool:
        return self._provenance is None and not self.study.reading.holdout_unseen

    @once
    def disclosures(self) -> Disclosures:
        pooled = (lambda: self.full_knowledge) if self.has_outsiders else None
        is_alike = self.has_outsiders and is_valid_test(self.findings)
        return Disclosures(self.study, self.population, pooled, is_alike, is_file=self._is_file)

    @property
    def order_notice(self) -> tuple[Finding, ...]:
        """Say so if the file's rows follow the members', which no attack makes use of."""
        order = self.disclosures.order
        is_in_order = self.is_paired and self.study.reading.link is None and not order.disclosed
        return (Finding("judged_as_shuffled"),) if order.is_paired or is_in_order else ()

    @once
    def usefulness(self) -> Usefulness:
        return usefulness_of(self.study)

    def prediction_task(self, target: str) -> PredictionTask:
        return self.kept(("task", target), lambda: PredictionTask(self.study, target, self.seed))

    def exposure(self, policy: Policy, known: tuple[str, ...] = ()) -> Exposure | None:
        game, groups = self.game(known), self.groups(known)
        if not (game and groups):
            return None
        columns = self.kept(("columns", known), lambda: leaking_columns(game, self.study.source))
        return Exposure(*groups.listed(policy), columns)

    def game(
        self, known: tuple[str, ...] = (), progress: Progress = silent
    ) -> MembershipGame | None:
        if "holdout" not in self.study.tables or not self.study.is_compared:
            return None
        return self.unplayed_game(known).run(progress)

    def unplayed_game(self, known: tuple[str, ...]) -> MembershipGame:
        def open_game() -> MembershipGame:
            usable_columns(self.study, known)
            # Games are large, so only the full one and the latest other are kept.
            for store in (self._games, self._groups) if known else ():
                for other in filter(None, list(store)):
                    del store[other]
            return self.new_game(known)

        return kept_in(self._games, known, open_game)

    @property
    def full_knowledge(self) -> AttackerKnowledge:
        return self.unplayed_game(()).knowledge

    def has_played(self, known: tuple[str, ...]) -> bool:
        return known in self._games and bool(self._games[known].attacks)

    def new_game(self, known: tuple[str, ...]) -> MembershipGame:
        study, levels, copied = self.study, level_values(self.study), None
        # Someone who knows free text alone has only the attacks on it.
        usable = usable_columns(study, known) if {*known} & {*study.compared} else known
        # What is known may lie in a table that has no summary; the attacks on its rows then run.
        if names := usable and known_summaries(study, usable):
            seen = {part: table.select(names) for part, table in study.tables.items()}
        elif usable:
            seen = {p: replace(t, columns={"": np.zeros(len(t))}) for p, t in study.tables.items()}
        if usable:
            order = self.population.ordered, self.population.scored
            candidates = Candidates(seen["members"], seen["holdout"], self.seed, *order)
            release = seen["synthetic"]
        else:
            candidates, release = self.population.candidates, study.tables["synthetic"]
            rows = self.identities
            real = np.append(rows["members"], rows["holdout"])[candidates.origins]
            copied = np.isin(real, rows["synthetic"])
        more = history_attacks(study.people, candidates, usable, levels) if study.people else ()
        texts = text_attacks(study, candidates, known) if self._is_file else ()
        shares = self._provenance.reuse_shares if self._provenance else None
        attacks = *more, *texts, *self._more
        return MembershipGame(candidates, release, levels, copied, attacks, shares)

    def criteria_setting(self, known: tuple[str, ...]) -> Setting:
        space = self.full_knowledge.rank_space
        return make_setting(self.study, self.population.candidates, space, known)

    def criteria(self, question: Question, progress: Progress) -> dict[str, Weighed | None]:
        candidates, known = self.population.candidates, question.known
        setting = partial(kept_in, {}, "", partial(self.criteria_setting, known))
        aims = dict(zip(CRITERIA, ((), question.party, question.sensitive), strict=True))

        def weighed(name: str, report: Progress = silent) -> Weighed | None:
            def measure() -> Weighed | None:
                report(0, _("Testing singling out, linkability and inference"))
                return attempt_criterion(name, setting(), question).graded(candidates)

            return self.kept((name, known, aims[name]), measure)

        run_stages([(1, partial(weighed, name)) for name in CRITERIA], progress, self.cells)
        return {name: weighed(name) for name in CRITERIA}

    def groups(self, known: tuple[str, ...]) -> Groups | None:
        game = self.game(known)
        if game is None or not self.has_valid_holdout:
            return None
        if known not in self._groups:
            real = stack(self.study.real["members"], self.study.real["holdout"])
            self._groups[known] = Groups.of_release(game, real, self.study.levels)
        return self._groups[known]

    @once
    def near_copies(self) -> list[NearCopies]:
        candidates = self.population.candidates
        people = candidates.is_member, candidates.table.households
        if tables := self.population.linked_rows:
            rows = [NearCopies.of(table.by_row(), *people) for table in tables]
            return [*rows, *filter(None, map(copied_histories, tables))]
        return [NearCopies.of(self.full_knowledge, *people)]

    def copied_people(self) -> Mask:
        """Return which candidates have a row in the release, and then which nearly have."""
        found = np.zeros((2, len(self.population.candidates.origins)), dtype=bool)
        by_row = [rows.by_row() for rows in self.population.linked_rows]
        for known in by_row or [self.full_knowledge]:
            for side, is_found in enumerate((known.is_copied, known.linkage.is_near_copied)):
                found[side, is_found if known.owners is None else known.owners[is_found]] = True
        return found

    @once
    def copied_rows(self) -> CopiedRows | None:
        return CopiedRows(self.study) if self.study.people else None

    @once
    def identities(self) -> Identities:
        return row_identities(self.study.tables)
