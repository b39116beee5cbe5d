"""Column roles, and the tables that broke comparable tools."""

import json

import numpy as np
import pandas as pd
import pytest
from support.registry import as_csv, column, found, study_of
from support.samples import codes, flags, mia, people, report, three_tables, values_of, write_csvs

from mia_core import InputError

RNG = np.random.default_rng(0)
ROWS = 300


@pytest.mark.parametrize(
    ("name", "cells", "role", "reason"),
    [
        ("PatientID", RNG.permutation(10**6)[:ROWS], "ignored", "identifier"),
        ("numéro dossier", np.repeat(np.arange(5000, 5060), 5), "ignored", "identifier"),
        ("anything", np.arange(7000, 7000 + ROWS), "ignored", "identifier"),
        ("anything", [f"{n:x}-k" for n in RNG.permutation(10**6)[:ROWS]], "ignored", "identifier"),
        ("Nom de famille", [f"Name{n % 200}" for n in range(ROWS)], "ignored", "personal_detail"),
        (
            "notes",
            [f"seen on the ward, day {n % 200}" for n in range(ROWS)],
            "ignored",
            "free_text",
        ),
        ("N° de dossier", np.arange(ROWS) ** 2 + 1000, "ignored", "identifier"),
        ("subject", np.repeat(np.arange(100, 160), 5), "ignored", "identifier"),
        ("patient_id", [f"{n}.{n % 7 + 1}" for n in range(ROWS)], "ignored", "identifier"),
        ("num_user_sessions", np.arange(ROWS) % 250 * 7, "numeric", "numbers"),
        ("phone", np.arange(ROWS) % 150, "numeric", "numbers"),
        ("revenu_commune", np.arange(ROWS) % 40 * 913, "numeric", "numbers"),
        ("doctor_id", np.arange(ROWS) % 200 + 50, "categorical", "code"),
        ("arrival", [f"{n // 60}:{n % 60:02d}" for n in range(ROWS)], "numeric", "times"),
        ("salary", RNG.permutation(10**5)[:ROWS], "numeric", "numbers"),
        ("visits_per_patient_id", RNG.integers(0, 40, ROWS), "numeric", "numbers"),
        ("site_id", RNG.integers(100, 120, ROWS), "categorical", "code"),
        ("zip", RNG.permutation(90_000)[:ROWS] // 2 * 2 % 9000 + 10_000, "categorical", "code"),
        ("area", [f"{n:05d}" for n in RNG.integers(1, 40, ROWS) * 700], "categorical", "code"),
        ("drug name", RNG.choice(list("abcdefgh"), ROWS), "categorical", "text"),
        ("score", RNG.integers(0, 5, ROWS), "categorical", "few_values"),
        ("score", RNG.integers(0, 6, ROWS), "numeric", "numbers"),
        ("dose", RNG.choice([0.5, 1.0], ROWS), "numeric", "numbers"),
        ("unused", [None] * ROWS, "ignored", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_inferred_role(name, cells, role, reason):
    inferred = study_of(members=as_csv(people(ROWS, 0).assign(**{name: cells}))).columns[-1]
    assert (inferred.role, inferred.reason) == (role, reason)


def test_an_identifier_in_the_index_is_searched_for_in_the_release():
    tables = three_tables()
    for part, start in zip(tables, (0, 500, 0), strict=True):
        tables[part].index = pd.Index([f"P{start + n}" for n in tables[part].index], name="id")
    assert values_of(report(**tables, quick=True), "identifiers_released")["members"] == 120


def test_roles_can_be_set_by_flags(tmp_path):
    command = ["audit", *flags(write_csvs(three_tables(), tmp_path)), "--quick", "--json", "-"]
    chosen = ["--role", "Stage=numeric", "--role", "age=categorical", "--role", "sex=ignored"]
    roles = {c["name"]: c["role"] for c in json.loads(mia(*command, *chosen).stdout)["columns"]}
    assert (roles["stage"], roles["age"], roles["sex"]) == ("numeric", "categorical", "ignored")
    assert "no column “height”" in mia(*command, "--role", "height=numeric").stderr
    assert "not a valid role" in mia(*command, "--role", "age=number").stderr
    assert "column “region” cannot be read" in mia(*command, "--role", "region=numeric").stderr


def test_stray_text_and_infinities_are_counted_and_keep_their_rows():
    study = study_of(
        members=column("x", "1.5", "2", "3", "4", "7", "9", "<5", "inf", "see notes", "NA")
    )
    assert found(study, "unreadable_cells") == [{"table": "members", "column": "x", "cells": 8}]
    assert found(study, "bounds_read") == [{"table": "members", "column": "x", "cells": 4}]
    expected = [1.5, 2, 3, 4, 7, 9, 5, *[np.nan] * 3] * 4
    np.testing.assert_array_equal(study.tables["members"].columns["x"], expected)


def test_a_column_that_a_real_table_writes_as_bands_is_not_silently_blanked():
    tables = three_tables()
    tables["holdout"]["age"] = "30 to 39"
    with pytest.raises(InputError, match="holdout, most cells of column “age”"):
        report(**tables)


def test_none_stays_a_level_when_every_table_uses_it():
    table = column("x", "None", "Low", "High", "")
    assert len(study_of(members=table, synthetic=table).levels["x"]) == 4


def test_headers_that_differ_only_by_case_stay_apart():
    frame = pd.DataFrame(RNG.normal(size=(20, 3)), columns=["x", "X", "x_"])
    tables = study_of(members=frame, synthetic=frame[["x_", "X", "x"]]).tables
    assert all(np.array_equal(tables["synthetic"].columns[name], frame[name]) for name in frame)


def test_copies_are_found_although_r_wrote_fewer_digits():
    members = pd.DataFrame(RNG.normal(size=(50, 3)), columns=list("abc"))
    saved = report(members=members, synthetic=as_csv(members, float_format="%.15g"), quick=True)
    assert saved["copies"]["members"] == 50


AWKWARD = {
    "constant and empty columns": lambda f, rng: f.assign(one=1, word="x", nothing=np.nan),
    "gaps anywhere": lambda f, rng: f.mask(rng.random(f.shape) < 0.3),
    "a level in one table only": lambda f, rng: f.assign(
        region=[str(rng.random())[:6] + "x", *f["region"][1:]]
    ),
    "thousands of levels": lambda f, rng: f.assign(postcode=rng.integers(1000, 7000, len(f))),
    "more columns than rows": lambda f, rng: f.join(pd.DataFrame(rng.normal(size=(len(f), 150)))),
    "any name": lambda f, rng: f.set_axis(["", "a\nb", "<b>{x}</b>", "名前", "a", "a"], axis=1),
    "heavy duplication": lambda f, rng: f[["sex", "stage"]],
    "one column": lambda f, rng: f[["weight"]],
    "infinities": lambda f, rng: f.assign(weight=[np.inf, -np.inf, 1e300, *f["weight"][3:]]),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_tables_get_a_full_audit_that_sees_a_copy(case):
    rng = np.random.default_rng(0)
    members, holdout = (AWKWARD[case](people(rows, rows), rng) for rows in (120, 100))
    saved = report(members=as_csv(members), holdout=as_csv(holdout), synthetic=as_csv(members))
    assert saved["copies"]["members"] == saved["inputs"]["members"]["rows"] == 120
    assert saved["mia"]["raw"]["protection"] <= 100 * saved["copies"]["holdout"] / 100 + 1e-9


def test_copies_that_differ_only_by_identifier():
    tables = three_tables()
    tables["synthetic"] = tables["members"]
    for letter, part in zip("MHS", tables, strict=True):
        tables[part] = tables[part].assign(ref=[f"{letter}-{n}" for n in tables[part].index])
    saved = report(**tables, quick=True)
    assert (saved["copies"]["members"], saved["mia"]["raw"]["protection"]) == (120, 0)
    assert values_of(saved, "columns_ignored") == {"reason": "identifier", "columns": ["ref"]}
    assert "identifiers_released" not in codes(saved)


def test_a_link_column_restores_hidden_rate():
    tables = three_tables()
    expected = report(**tables, quick=True)["hidden_rate"]
    tables["members"]["key"] = tables["synthetic"]["key"] = np.arange(120) * 13
    tables["synthetic"] = tables["synthetic"].sample(frac=1, random_state=0)
    assert report(**tables, link="key", quick=True)["hidden_rate"] == expected
    with pytest.raises(InputError, match="cannot link"):
        report(**tables, link="sex", quick=True)


def test_the_whole_aids_trial_loads_with_no_option(real_data):
    folder = real_data / "aids/whole"
    saved = report(members=folder / "members.csv", synthetic=folder / "avatar.csv", quick=True)
    assert round(saved["hidden_rate"], 2) == 92.89
    assert values_of(saved, "columns_ignored") == {"reason": "identifier", "columns": ["pidnum"]}
