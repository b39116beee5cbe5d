"""Files that are not synthetic: real rows at any coarseness, and tables of counts."""

import numpy as np
import pandas as pd
import pytest
from support.mondrian import mondrian
from support.reports import html_body, opened
from support.samples import codes, people, report, values_of

from mia_core.synthetic.question import ask
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release

KNOWN = ["age", "sex", "region"]


def patients(rows, seed):
    outcome = np.random.default_rng(seed + 99).choice(["cured", "relapse"], rows)
    return people(rows, seed)[KNOWN].assign(outcome=outcome)


def k_anonymised(table, k):
    banded = table.assign(age=[f"{age // 10 * 10}-{age // 10 * 10 + 9}" for age in table["age"]])
    return banded[banded.groupby(KNOWN)["sex"].transform("size") >= k].sample(
        frac=1, random_state=0
    )


def extract_of(members, release, **question):
    assessment = assess_release({"members": members, "synthetic": release}, Reading())
    return assessment.extract(ask(**question).in_study(assessment.study))


@pytest.mark.parametrize("name", ["k_anonymity", "pram", "sample"])
def test_census_files_are_described_as_pandas_counts_them(real_data, name):
    files = [real_data / "acs" / f"{each}.csv.gz" for each in ("members", name)]
    known, release = (
        ["SEX", "MSP", "RAC1P", "OWN_RENT", "PINCP_DECILE", "EDU"],
        pd.read_csv(files[1], dtype=str),
    )
    found, classes = extract_of(*files, known=known, sensitive=["DEYE"]), release.groupby(known)
    assert (found.k, found.unique) == (classes.size().min(), (classes.size() == 1).sum())
    assert found.homogeneous == (classes["DEYE"].transform("nunique") == 1).sum()
    assert set(found.altered) == ({"MSP", "RAC1P", "OWN_RENT", "EDU"} if name == "pram" else set())


@pytest.mark.parametrize("name", ["synthpop", "smote", "mostlyai"])
def test_generated_census_files_are_no_extracts(real_data, name):
    assert extract_of(*(real_data / "acs" / f"{each}.csv.gz" for each in ("members", name))) is None


@pytest.mark.parametrize("is_read_off", [True, False])
def test_a_k_anonymised_table_is_called_that_and_clears_no_criterion(is_read_off):
    members = patients(1_200, 0)
    smallest = k_anonymised(members, 15).groupby(KNOWN).groups
    rows = min(smallest.values(), key=len)
    if is_read_off:
        members.loc[rows, "outcome"] = "relapse"
    release = k_anonymised(members, 15)
    saved = report(
        members=members,
        holdout=patients(800, 1),
        synthetic=release,
        known=KNOWN,
        sensitive=["outcome"],
    )
    assert saved["verdict"] == ("fail" if is_read_off else "inconclusive")
    figures = [saved["extract"][key] for key in ("k", "unique", "homogeneous")]
    assert figures == [len(rows), 0, len(rows) * is_read_off]
    assert all(each["verdict"] != "pass" for each in saved["criteria"].values() if each)
    said = html_body(opened(saved))
    assert "This file is not synthetic" in said
    assert "Generalise those columns" in said
    assert "why the generator" not in said


def test_suppressed_cells_and_samples_are_still_real_rows():
    members = people(1_000, 0)
    starred = members.assign(region=members["region"].mask(members.index % 4 == 0, "*"))
    assert extract_of(members, starred).altered == ()
    assert extract_of(members, members.sample(30, random_state=0)).unique == 30


@pytest.mark.parametrize("seed", range(12))
def test_other_people_are_no_extract_however_they_are_cut(seed):
    rng = np.random.default_rng(seed)
    members, others = (
        patients(1_500, 2 * seed),
        patients(rng.choice([100, 700, 1_500]), 2 * seed + 1),
    )
    for release in (others, others.drop(columns="age"), k_anonymised(others, 3)):
        assert extract_of(members, release) is None


@pytest.mark.parametrize(("header", "made_up"), [("n", ["n"]), ("zq", []), ("zq", ["zq"])])
def test_a_table_of_counts_is_called_that_and_never_passes(header, made_up):
    members = patients(900, 0)
    counts = members.groupby(KNOWN).size().reset_index(name=header)
    saved = report(members=members, holdout=patients(600, 1), synthetic=counts, made_up=made_up)
    small = int((counts[header] < 10).sum())
    assert values_of(saved, "table_of_counts") == {
        "columns": [header],
        "cells": len(counts),
        "small": small,
    }
    assert (saved["verdict"], saved["extract"]) in (("inconclusive", None), ("fail", None))
    assert all(each["verdict"] != "pass" for each in saved["criteria"].values() if each)
    assert "subtraction between tables" in html_body(opened(saved))


def test_a_made_up_count_on_people_is_no_table_of_counts():
    release = people(300, 2).assign(n=np.random.default_rng(0).poisson(3, 300))
    assert "table_of_counts" not in codes(
        report(members=people(300, 0), synthetic=release, quick=True)
    )


def test_uneven_ranges_are_the_members_own_and_those_of_others_are_not():
    members, others = (patients(600, s).assign(nights=np.arange(600) * s % 41) for s in (1, 2))
    ours, theirs = (
        pd.concat([mondrian(rows, ["age", "nights"], 5) for _sex, rows in table.groupby("sex")])
        for table in (members, others)
    )
    known = ["age", "sex", "nights"]
    assert extract_of(members, ours, known=known).k == ours.groupby(known).size().min()
    assert extract_of(members, theirs, known=known) is None


def test_an_extract_of_the_whole_cohort_is_real_rows():
    members, holdout = people(700, 0), people(300, 1)
    tables = {"members": members, "holdout": holdout, "synthetic": pd.concat([members, holdout])}
    assert assess_release(tables, Reading()).extract(ask()).altered == ()


@pytest.mark.parametrize("form", ["cross table", "with shares", "withheld", "by year"])
def test_counts_are_recognised_in_their_usual_forms(form):
    members = patients(900, 0).assign(age=lambda table: table["age"] // 10)
    counts = members.groupby(list(members)).size().reset_index(name="zq")
    release = {
        "cross table": counts.pivot(index=KNOWN, columns="outcome", values="zq").reset_index(),
        "with shares": counts.assign(zq=[f"{n} ({n / 9:.1f}%)" for n in counts["zq"]]),
        "withheld": counts.assign(zq=[str(n) if n >= 5 else "<5" for n in counts["zq"]]),
        "by year": pd.concat([counts.assign(year=year) for year in (2021, 2022)]),
    }[form]
    study = assess_release({"members": members, "synthetic": release}, Reading()).study
    [found] = [finding for finding in study.findings if finding.code == "table_of_counts"]
    assert found.values["small"] == (counts["zq"] < 10).sum() * (2 if form == "by year" else 1)
