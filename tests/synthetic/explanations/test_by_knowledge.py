import numpy as np
import pandas as pd
import pytest
from support.reports import html_body, opened
from support.samples import (
    flags,
    json_of,
    mia,
    people,
    report,
    split_files,
    three_tables,
    write_csvs,
)

import mia_core
from mia_core.report.release.knowledge import knowledge_statement
from mia_core.report.saved import to_json
from mia_core.synthetic.explanations.by_knowledge import measure_by_knowledge, measure_knowing
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release


def grades(rows, seed):
    """Three coarse grades, beside three fine measures whose values are far rarer."""
    rng = np.random.default_rng(seed)
    fine = {f"fine_{n}": rng.normal(size=rows).round(3) for n in range(3)}
    return pd.DataFrame(fine | {f"grade_{n}": rng.integers(25, size=rows) for n in range(3)})


def test_the_columns_that_leak_are_found_although_others_are_rarer():
    members, copied = grades(600, 0), ["grade_0", "grade_1", "grade_2"]
    release = grades(600, 2).assign(**members[copied]).sample(frac=1, random_state=0)
    tables = {"members": members, "holdout": grades(450, 1), "synthetic": release}
    points = measure_by_knowledge(assess_release(tables, Reading()))
    assert [len(point.columns) for point in points] == [1, 2, 3, 4, 6]
    assert all(point.columns == points[-1].columns[: len(point.columns)] for point in points)
    assert sorted(points[2].columns) == copied
    # An outsider matches one of 600 rows by chance, in 25³ combinations: ties decide the rest.
    chance = 1 - (1 - 25**-3) ** 600
    assert points[2].auc == pytest.approx(1 - chance / 2, abs=0.03)
    assert points[0].tpr_at_1pct_fpr < 0.04


def test_strangers_stay_at_chance_and_earn_no_comfort():
    tables = {"members": people(300, 0), "holdout": people(300, 1), "synthetic": people(300, 2)}
    saved = report(**tables, by_knowledge=True)
    for point in saved["by_knowledge"]:
        assert point["tpr_at_1pct_fpr_interval"][0] < 0.02
        assert point["auc"] == pytest.approx(0.5, abs=0.09)
    assert "is enough to recognise" not in knowledge_statement(opened(saved)).text


def test_it_changes_nothing_else_and_is_filed_and_verified(tmp_path):
    paths = write_csvs(three_tables(320), tmp_path)
    plain = report(**paths)
    saved = json_of("audit", *flags(paths), "--by-knowledge")
    assert plain["by_knowledge"] is None
    assert {**saved, "by_knowledge": None} == plain
    best = max(attack["tpr_at_1pct_fpr"] for attack in plain["attacks"])
    assert saved["by_knowledge"][-1]["tpr_at_1pct_fpr"] == pytest.approx(best, abs=0.03)
    assert "Knowing this one fact is enough" in html_body(opened(saved))
    assert "attacker know?" not in html_body(opened(plain))

    saved["by_knowledge"][0]["auc"] = 0.5
    (tmp_path / "report.json").write_bytes(to_json(saved))
    verified = mia("verify", tmp_path / "report.json", *flags(paths))
    assert verified.exit_code != 0
    assert "by_knowledge[0].auc" in verified.output
    assert "by_knowledge[1]" not in verified.output


def test_ticked_columns_give_what_an_audit_with_them_gives():
    tables, known = three_tables(600), ("age", "income", "sex")
    point = measure_knowing(assess_release(tables, Reading()), known)
    attacks = report(**tables, known=known)["attacks"]
    best = max(attack["tpr_at_1pct_fpr"] for attack in attacks if not attack["uses_labels"])
    assert point.tpr_at_1pct_fpr == pytest.approx(best, abs=0.05)


def test_a_leak_through_free_text_is_laid_on_that_column():
    def noted(rows, seed):
        words = np.random.default_rng(seed).integers(400, size=(rows, 9))
        notes = [" ".join(f"w{chr(97 + n % 20)}{chr(97 + n // 20)}" for n in row) for row in words]
        return people(rows, seed).assign(note=notes)

    members = noted(300, 0)
    release = people(300, 2).assign(note=(members["note"] + " seen").to_numpy()[::-1])
    tables = {"members": members, "holdout": noted(200, 1), "synthetic": release}
    first = measure_by_knowledge(assess_release(tables, Reading()))[0]
    assert first.columns == ("note",)
    assert first.tpr_at_1pct_fpr > 0.9


def test_wide_margins_beside_a_fail_give_no_comfort(real_data):
    saved = report(**split_files(real_data, "wbcd", "split1", "synthpop"), by_knowledge=True)
    assert knowledge_statement(opened(saved)).tone == "warning"


@pytest.mark.parametrize("holdout", [None, people(120, 1), people(200, 1).assign(age=99)])
def test_without_a_large_and_valid_holdout_the_verdict_comes_alone(holdout):
    members = people(200, 0)
    saved = report(members=members, holdout=holdout, synthetic=members, by_knowledge=True)
    assert (saved["verdict"], saved["by_knowledge"]) == ("fail", [])
    assert "could not be measured" in html_body(opened(saved))


def test_a_quick_audit_cannot_measure_it():
    with pytest.raises(mia_core.InputError, match="quick"):
        mia_core.audit(**three_tables(), quick=True, by_knowledge=True)
