"""What was not tested never passes."""

import ast
import hashlib
import io
import json
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pytest
from support.samples import flags, judged, mia, people, report, write_csvs

import mia_core
from mia_core.base.findings import KINDS, TOPICS, Finding
from mia_core.report.findings.wording import word_finding
from mia_core.report.render.pdf import render_pdf
from mia_core.report.render.terminal import summarise
from mia_core.synthetic.assessment import Assessment
from mia_core.tables.reading.read import Upload
from mia_core.tables.table import Reading
from mia_core.workflows import load_study

ROWS = 600
MEMBERS, HOLDOUT, FRESH = (people(ROWS, seed) for seed in range(3))
RNG = np.random.default_rng(0)
TOKENS = [f"{n:x}" for n in RNG.integers(2**40, size=ROWS)]
NUMBERS = RNG.integers(10**12, 10**13, 3 * ROWS).astype(str).reshape(3, ROWS)
WORDS = [f"word{n}" for n in range(40)]
NOTES = np.array([" ".join(RNG.choice(WORDS, 14)) for _ in range(3 * ROWS)]).reshape(3, ROWS)


def states(release, members=MEMBERS, holdout=HOLDOUT, **reading):
    study = load_study(
        {"members": members, "holdout": holdout, "synthetic": release}, Reading(**reading)
    )
    return {e.column: (e.state, e.reason) for e in study.coverage if e.state != "attacked"}


def test_every_code_has_its_effect_and_its_words():
    used = {
        node.args[0].value
        for file in Path(mia_core.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Finding"
        if isinstance(node.args[0], ast.Constant)
    }
    assert used <= KINDS.keys() >= {code for codes in TOPICS.values() for code in codes}
    for code, kind in KINDS.items():
        assert kind.text or hasattr(import_module(f"mia_core.report.findings.{kind.topic}"), code)


def test_whatever_leaves_an_audit_inconclusive_comes_with_a_step():
    values = {
        "columns": ["a"], "column": "a", "tables": ["members", "holdout"], "rows": 12, "people": 12,
        "rows_needed": None, "detectable_protection": 50, "jointly": False, "through": "twins",
        "reason": "size", "p_value": 0.2, "method": "words", "auc": 0.7, "members": 20,
        "holdout": 1, "person": "b", "aspects": ["spread"], "rounds": [1],
        "members_tested": 50, "holdout_tested": 50, "kind": "gap", "exposed": None, "level": None,
        "new": 0, "expected": 40, "attack": "vote", "leading": 9, "outsiders": 500,
        "protection": 70, "altered": [], "k": 5, "unique": 0, "cells": 40, "small": 3, "tries": 3,
        "file": "a.csv", "code": "real_rows", "values": {"k": 5, "unique": 0, "altered": []},
    }  # fmt: skip
    findings = [Finding(code, values) for code in KINDS]
    blocking = [finding for finding in findings if finding.effect in ("voids", "bars_pass")]
    assert len(blocking) > 20
    assert [f.code for f in blocking if not word_finding(f).detail] == []


def test_harmless_columns():
    release = FRESH.assign(
        source="v2",
        nothing=None,
        line=RNG.permutation(ROWS),
        key=[f"S-{n:04}" for n in range(ROWS)],
    )
    assert states(release) == {
        "source": ("harmless", "constant"),
        "nothing": ("harmless", "empty"),
        "line": ("harmless", "counter"),
        "key": ("harmless", "counter"),
    }
    assert judged(MEMBERS, HOLDOUT, release) == ("pass", [])


def test_a_masked_column_does_not_hide_the_copies():
    assert "members_copied" in judged(MEMBERS, HOLDOUT, MEMBERS.assign(region="*", age=0))[1]


def test_ranks_are_no_row_counter():
    release = FRESH.drop(columns="weight").assign(zz=MEMBERS["weight"].rank(method="first"))
    assert states(release) == {"zz": ("untested", "no_match")}


@pytest.mark.parametrize(
    ("role", "reason"), [("ignored", "left_out"), ("identifier", "not_identifier")]
)
def test_a_role_cannot_take_a_column_out_of_the_verdict(role, reason):
    release = FRESH.assign(weight=MEMBERS["weight"] + RNG.normal(0, 1e-3, ROWS))
    assert states(release, roles={"weight": role}) == {"weight": ("untested", reason)}
    outcome, reasons = judged(MEMBERS, HOLDOUT, release, roles={"weight": role})
    assert outcome == "inconclusive"
    assert "columns_untested" in reasons


def test_an_untested_column_still_lets_the_others_fail():
    assert judged(MEMBERS, HOLDOUT, MEMBERS.assign(token=TOKENS))[0] == "fail"


def test_permuted_codes_of_equal_shares_cannot_pass_even_if_declared():
    members, holdout = (
        pd.DataFrame(RNG.integers(8, size=(ROWS, 6))).add_prefix("code_") for _ in range(2)
    )
    for made_up in ((), tuple(members)):
        assert judged(members, holdout, (members + 3) % 8, made_up=made_up)[0] != "pass"


def test_a_release_that_nothing_matches_is_inconclusive_and_has_no_rate():
    result = mia_core.audit(
        members=MEMBERS, holdout=HOLDOUT, synthetic=pd.DataFrame(dict.fromkeys("abcdef", TOKENS))
    )
    assert (result.verdict, result.mia, result.attacks) == ("inconclusive", None, ())
    assert result.untested == tuple("abcdef")
    assert render_pdf(result)


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return Upload("release.xlsx", file.getvalue())


def test_the_other_sheets_of_a_release_count():
    book = workbook(data=FRESH, source=MEMBERS, about=pd.DataFrame({"Made": ["today"]}))
    assert states(book, sheets={"synthetic": "data"}) == {
        "source": ("untested", "sheet"),
        "about": ("searched", None),
    }
    own = workbook(m=MEMBERS, h=HOLDOUT, s=FRESH)
    assert states(own, own, own, sheets={"members": "m", "holdout": "h", "synthetic": "s"}) == {}


def test_an_unnamed_first_column_is_searched_or_matched():
    ids = np.sort(RNG.permutation(2 * ROWS).reshape(2, ROWS))
    real = MEMBERS.assign(id=ids[0]), HOLDOUT.assign(id=ids[1])
    labelled = Upload("release.csv", FRESH.set_axis(ids[0]).to_csv().encode())
    assert judged(*real, labelled) == ("fail", ["identifiers_released"])
    sampled = Upload("release.csv", FRESH.sample(400, random_state=0).to_csv().encode())
    in_order = MEMBERS.assign(id=range(ROWS)), HOLDOUT.assign(id=range(ROWS, 2 * ROWS))
    assert judged(*in_order, sampled) == ("pass", [])


@pytest.mark.parametrize(
    ("values", "rewrite"),
    [
        (NUMBERS, lambda v: f"{v[:3]}.{v[3:8]} {v[8:]}"),
        (NUMBERS, lambda v: f"FR-{v}"),
        (NUMBERS, lambda v: hashlib.sha256(v.encode()).hexdigest()[:16]),
        (NUMBERS, lambda v: f"seen again as file {v} on the ward"),
        (NOTES, lambda v: v.upper().replace(" ", ", ") + "."),
        (NOTES, lambda v: " ".join(sorted(v.split()))),
        (NOTES, lambda v: "Summary: " + v.split(" ", 3)[3]),
    ],
    ids=["spaced", "labelled", "hashed", "in a note", "punctuated", "reordered", "quoted in part"],
)
def test_identifiers_and_notes_are_found_however_written(values, rewrite):
    real = {"members": MEMBERS.assign(nir=values[0]), "holdout": HOLDOUT.assign(nir=values[1])}

    def found(source):
        study = load_study(real | {"synthetic": FRESH.assign(zz=list(map(rewrite, source)))})
        return [(len(d.members), d.is_certain) for d in Assessment(study).disclosures.found]

    assert (found(values[0]), found(values[2])) == ([(pytest.approx(ROWS, rel=0.1), True)], [])


def test_the_identifiers_of_both_groups_are_no_coincidence():
    real = MEMBERS.assign(nir=NUMBERS[0]), HOLDOUT.assign(nir=NUMBERS[1])
    assert judged(*real, FRESH.assign(nir=NUMBERS[:2, ::2].ravel())) == (
        "fail",
        ["identifiers_released"],
    )


def first_page(result):
    return " ".join(pypdf.PdfReader(io.BytesIO(render_pdf(result))).pages[0].extract_text().split())


def test_an_untested_column_is_named_and_withholds_the_rate_until_it_is_declared():
    tables = {"members": MEMBERS, "holdout": HOLDOUT, "synthetic": FRESH.assign(token=TOKENS)}
    result = mia_core.audit(**tables)
    page, rate = first_page(result), f"{result.mia.normalised.protection:.1f}"
    assert ("Inconclusive" in page, "“token”" in page, rate in page) == (True, True, False)
    assert all(
        "matched columns only" in line
        for line in summarise(result)
        if rate in line[:60] and "MIA" in line
    )

    page = first_page(mia_core.audit(**tables, made_up=["Token"], holdout_unseen=True))
    for text in ("Pass", rate, "went into “token”", "the holdout was set aside before"):
        assert text in page


def test_matches_and_declarations_on_the_command_line(tmp_path):
    release = FRESH.assign(zz=FRESH["income"] ** 0.37, token=TOKENS).drop(columns="income")
    paths = write_csvs({"members": MEMBERS, "holdout": HOLDOUT, "synthetic": release}, tmp_path)
    saved, settled = tmp_path / "report.json", ["--match", "zz=income", "--made-up", "token"]
    assert mia("audit", *flags(paths), "--strict").exit_code == 1
    assert mia("audit", *flags(paths), *settled, "--strict", "--json", saved).exit_code == 0
    assert mia("verify", saved, *flags(paths)).exit_code == 0
    assert "RELEASED=REAL" in mia("audit", *flags(paths), "--match", "zz").stderr
    assert "no column “yy”" in mia("audit", *flags(paths), "--made-up", "yy").stderr

    FRESH.to_csv(tmp_path / "plain.csv", index=False)
    compare = ["compare", *flags(paths), "--synthetic", tmp_path / "plain.csv", "--json", "-"]
    for options, verdicts in (([], ["pass", "inconclusive"]), (settled, ["pass", "pass"])):
        releases = json.loads(mia(*compare, *options).stdout)["releases"]
        assert [entry["appraisal"]["verdict"] for entry in releases] == verdicts


def test_a_larger_k_is_advised_for_avatars_alone():
    noisy = MEMBERS.assign(weight=MEMBERS["weight"] + RNG.normal(0, 1, ROWS))
    for release, is_advised in (
        (mia_core.make_avatars(MEMBERS, k=3, seed=0), True),
        (noisy, False),
    ):
        text = " ".join(
            summarise(mia_core.audit(members=MEMBERS, holdout=HOLDOUT, synthetic=release))
        )
        assert ("Fail" in text, "larger k" in text, "leave them out" in text) == (
            True,
            is_advised,
            False,
        )


def test_a_declaration_is_never_read_into_a_word():
    with pytest.raises(mia_core.InputError, match="True or False"):
        report(members=MEMBERS, synthetic=FRESH, holdout_unseen="no")
