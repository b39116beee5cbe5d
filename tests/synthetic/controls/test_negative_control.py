"""A Fail must beat a release that cannot leak."""

import numpy as np
import pandas as pd
import pytest
from support import stays
from support.samples import codes, judged, noisy_copy, people, report, three_tables

from mia_core.report.document.outline import outline
from mia_core.report.findings.control import control_statement
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.audit import audit_release
from mia_core.synthetic.controls.playing import control_alone
from mia_core.synthetic.controls.studies import control_study, cut_members, matched_study
from mia_core.synthetic.exact_tests import judge_release
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release, load_study

MEMBERS, HOLDOUT, FRESH = people(700, 0), people(600, 1), people(700, 2)
PRICES = np.random.default_rng(3).lognormal(7, 0.8, 300).round(2)


def assessed(members, holdout, release):
    return Assessment(load_study({"members": members, "holdout": holdout, "synthetic": release}))


def priced(table, seed, rise=1):
    prices = np.random.default_rng(seed).choice(PRICES, len(table))
    return table.assign(price=(prices / rise).round(2))


def test_on_a_fair_split_the_control_is_blank_and_the_fail_stands():
    judgement = judge_release(assessed(MEMBERS, HOLDOUT, noisy_copy(MEMBERS, 0)))
    control = judgement.control
    assert (control.released, control.members, control.holdout) == (350, 350, 600)
    assert all(abs(attack.auc - 0.5) < 0.07 for attack in control.attacks)
    assert (control.release, judgement.about_control) == (None, ())
    assert "protection_too_low" in [reason.code for reason in judgement.verdict.reasons]


def test_last_years_holdout_fails_no_stranger_and_the_report_says_why():
    tables = priced(MEMBERS, 0), priced(HOLDOUT, 1, 1.01), priced(FRESH, 2)
    result = audit_release(assessed(*tables), 2)
    assert max(attack.auc for attack in result.attacks) > 0.8
    assert max(attack.auc for attack in result.control.attacks) > 0.7
    assert (result.verdict, result.exposure) == ("inconclusive", None)
    assert [reason.code for reason in result.verdict_reasons] == ["holdout_differs"]
    assert "holdout_differs" in codes(result.to_dict())
    assert "does not clearly do worse" in control_statement(result).text
    assert "Would a release that cannot leak do as badly?" in repr(list(outline(result)))


def test_a_plain_leak_fails_beside_a_holdout_that_differs():
    """Nothing but the attacks sees this one: each released row is the mean of two members."""
    rng = np.random.default_rng(0)
    members, holdout = (pd.DataFrame(rng.normal(size=(n, 12))).add_prefix("x") for n in (800, 600))
    release = (members + members.sample(frac=1, random_state=0).to_numpy()) / np.sqrt(2)
    tables = members, holdout.assign(x0=holdout["x0"] + 0.5), release.sample(frac=1, random_state=1)
    verdict = judge_release(assessed(*tables)).verdict
    leads = [reason.values for reason in verdict.reasons if reason.code == "beyond_control"]
    assert verdict.outcome == "fail"
    assert leads
    assert all(abs(lead["release"] - lead["control"]) > 5 for lead in leads)


def imputed(table, seed):
    """Some people are another's row with a new weight, as when a survey fills in its absentees."""
    table = priced(table, seed)
    return pd.concat([table, table[:100].assign(weight=table["weight"][:100] + 0.3)])


def test_look_alikes_of_one_year_fail_no_stranger():
    year = imputed(people(700, 4), 4).sample(frac=1, random_state=0)
    judgement = judge_release(assessed(year[:400], imputed(HOLDOUT[:350], 5), year[400:]))
    pairs = judgement.control.look_alikes
    assert pairs.within > 20 * pairs.across
    assert judgement.verdict.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("members", "outsiders", "is_accused"),
    [(5, 0, True), (5, 2, False), (5, 10, False), (30, 1, True)],
)
def test_the_holdouts_copies_count_against_an_accusation(members, outsiders, is_accused):
    ours, theirs, fresh = map(priced, (MEMBERS, HOLDOUT, FRESH), range(3))
    rows = ours[:members], theirs[:outsiders], fresh[members + outsiders :]
    release = pd.concat(rows).sample(frac=1, random_state=0)
    outcome, reasons = judged(ours, theirs, release)
    assert outcome == ("fail" if is_accused else "inconclusive")
    if not is_accused:
        # The generator may have seen both tables, and only the user can say that it did not.
        assert reasons == ["holdout_unconfirmed"]
        assert judged(ours, theirs, release, holdout_unseen=True)[0] == "pass"


def test_a_release_that_shrinks_a_long_tail_has_not_seen_the_holdout():
    def marked(table, seed, tail=0.2):
        rng, size = np.random.default_rng(seed), len(table)
        highs = np.where(rng.random(size) < tail, 90_000, 300)
        return table.assign(marker=rng.integers(highs))

    assert judged(marked(MEMBERS, 0), marked(HOLDOUT, 1), marked(FRESH, 2, 0)) == ("pass", [])


def test_the_control_does_not_depend_on_how_the_files_are_sorted():
    first = judge_release(assessed(MEMBERS, HOLDOUT, FRESH)).control
    tables = (t.sort_values(["region", "age", "sex"]) for t in (MEMBERS, HOLDOUT, FRESH))
    assert judge_release(assessed(*tables)).control == first


def test_a_small_release_gets_a_control_of_its_own_size():
    assessment = assessed(MEMBERS, HOLDOUT, FRESH[:120])
    study = control_study(assessment.study, cut_members(assessment.study, assessment.population))
    released, members = (set(study.tables[p].columns["weight"]) for p in ("synthetic", "members"))
    assert (len(study.tables["synthetic"]), len(study.tables["members"])) == (120, 580)
    assert released | members == set(MEMBERS["weight"])


def test_linked_people_are_cut_whole():
    assessment = stays.assessed(stays.SHIFTED)
    study = assessment.study
    cut = cut_members(study, assessment.population)
    control, matched = control_study(study, cut), matched_study(study, cut, 0)
    for whole, ours, theirs in zip(
        *(s.people.tables for s in (study, control, matched)), strict=True
    ):
        rows = [len(ours.tables[part]) for part in ("members", "synthetic")]
        assert sum(rows) == len(whole.tables["members"])
        assert max(ours.owners["synthetic"].max(), theirs.owners["synthetic"].max()) < 450
    assert len(control.tables["synthetic"]) == len(matched.tables["synthetic"]) == 450


def test_without_a_holdout_there_is_no_control():
    assert report(members=MEMBERS[:100], synthetic=FRESH[:100])["control"] is None


def test_a_control_that_waits_for_the_attacks_can_be_cancelled():
    def cancel(_done, _step):
        raise KeyboardInterrupt

    assessment = assess_release(three_tables(), Reading())
    with pytest.raises(KeyboardInterrupt):
        control_alone(assessment, (), cancel)
    assert "ranked" not in vars(assessment.full_knowledge)
