"""Hospital exports as they come: keys by their values, lookup tables and empty ones."""

import numpy as np
import pandas as pd
import pytest
from support.exports import as_synthea, omop, read_folder, renumbered
from support.samples import codes, mia, people, report, values_of
from support.stays import write_folder

import mia_core
from mia_core.tables.people.key import find_links, person_column
from mia_core.tables.reading.linked import read_parts
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release

SMALL = {"members": omop(150, 0), "holdout": renumbered(omop(100, 1), 1), "synthetic": omop(150, 2)}


def split(source, folder, *options):
    sides = folder / "members", folder / "holdout"
    result = mia("split", source, "--members", sides[0], "--holdout", sides[1], *options)
    assert result.exit_code == 0, result.stderr
    return [read_folder(side, dtype=str, keep_default_na=False) for side in sides]


def sorted_rows(*tables):
    return sorted(map(tuple, pd.concat(tables).to_numpy()))


def key_of(table, **reading):
    return person_column(read_parts({"members": table}, Reading()), Reading(**reading))


def read(**changes):
    return assess_release(SMALL | changes, Reading(person="person_id"))


@pytest.mark.parametrize(
    "named", [[], ["Id"], ["claims.PATIENTID"], ["patients.Id", "claims.PATIENTID"]]
)
def test_synthea_is_split_whole_by_person(real_data, tmp_path, named):
    whole = read_folder(real_data / "synthea", dtype=str, keep_default_na=False)
    options = [item for name in named for item in ("--person", name)]
    members, holdout = split(real_data / "synthea", tmp_path, *options)
    assert members.keys() == holdout.keys() == whole.keys()
    assert set(members["patients"]["Id"]).isdisjoint(holdout["patients"]["Id"])
    for name, table in whole.items():
        if name in ("organizations", "payers", "providers"):
            assert sorted_rows(members[name]) == sorted_rows(holdout[name]) == sorted_rows(table)
            continue
        assert sorted_rows(members[name], holdout[name]) == sorted_rows(table)
        key = {"patients": "Id", "claims": "PATIENTID"}.get(name, "PATIENT")
        for side in (members, holdout):
            assert side[name][key].isin(side["patients"]["Id"]).all()


def test_an_omop_folder_is_split_whole_through_its_other_keys(tmp_path):
    tables = omop(200, 0)
    export = write_folder(tables, tmp_path / "export")
    (export / "__MACOSX").mkdir()
    (export / "__MACOSX" / "._PERSON.csv").write_bytes(b"\0\5")
    members, holdout = split(export, tmp_path)
    assert (len(members["PERSON"]), len(holdout["PERSON"])) == (140, 60)
    for name, table in tables.items():
        copies = 2 if name in ("PROVIDER", "CONCEPT") else 1
        assert len(members[name]) + len(holdout[name]) == copies * len(table)
        assert list(members[name]) == list(holdout[name]) == list(table)
    for side in (members, holdout):
        visits = side["VISIT_OCCURRENCE"]
        assert visits["person_id"].isin(side["PERSON"]["person_id"]).all()
        assert side["MEASUREMENT"]["visit_occurrence_id"].isin(visits["visit_occurrence_id"]).all()
        assert set(side["LOCATION"]["location_id"]) == set(side["PERSON"]["location_id"])


def test_keys_that_all_count_from_one_under_the_header_id_are_told_apart():
    tables = omop(200, 0)
    renamed = {
        "patients": tables["PERSON"]
        .rename(columns={"person_id": "id"})
        .drop(columns="location_id"),
        "visits": tables["VISIT_OCCURRENCE"].rename(
            columns={"visit_occurrence_id": "id", "person_id": "patient"}
        ),
        "labs": tables["MEASUREMENT"].rename(
            columns={"measurement_id": "id", "visit_occurrence_id": "visit_id"}
        ),
        "providers": tables["PROVIDER"].rename(columns={"provider_id": "id"}),
    }
    for person in (None, "id", "visits.patient"):
        links = find_links(read_parts({"members": renamed}, Reading()), Reading(person=person))
        assert dict(links.keys) == {"patients": "id", "visits": "patient"}
        assert (list(links.through), links.lookups) == (["labs"], ("providers",))


@pytest.mark.slow
@pytest.mark.parametrize("is_shifted", [True, False])
def test_renumbered_histories_fail_and_other_people_pass(tmp_path, is_shifted):
    split(write_folder(omop(2_000, 0), tmp_path / "export"), tmp_path)
    release = omop(1_400, 1)
    if is_shifted:
        release = renumbered(read_folder(tmp_path / "members"), 1, most_days=180)
    sides = {part: tmp_path / part for part in ("members", "holdout")}
    saved = report(**sides, synthetic=release, person={"PERSON": "person_id"})
    assert saved["verdict"] == ("fail" if is_shifted else "pass")
    assert "judged_as_shuffled" not in codes(saved)
    assert all(entry["state"] != "untested" for entry in saved["coverage"])
    keys = [c for c in saved["columns"] if c["name"].endswith("_id")]
    assert all(column["role"] != "numeric" for column in keys)
    if is_shifted:
        assert "VISIT_OCCURRENCE" in values_of(saved, "tables_leaking")["tables"]


def test_a_fail_names_the_one_table_that_leaks_and_offers_no_repair(tmp_path):
    members, holdout, others = (as_synthea(omop(300, seed), seed) for seed in range(3))
    members["patients"]["HEIGHT"], holdout["patients"]["HEIGHT"] = (
        np.random.default_rng(0).normal(170, 9, (2, 300)).round(3)
    )
    others["patients"] = members["patients"].assign(Id=others["patients"]["Id"])
    sides = {"members": members, "holdout": holdout, "synthetic": others}
    flags = [
        x
        for part, tables in sides.items()
        for x in (f"--{part}", write_folder(tables, tmp_path / part))
    ]
    said = " ".join(
        mia("audit", *flags, "--person", "patients.Id", "--made-up", "patients.Id").stdout.split()
    )
    assert "The tables that leak: “patients”." in said
    assert "Leave “patients” out of the release" in said
    assert "mia repair" not in said


def test_real_keys_of_stays_are_found_under_new_people():
    members, holdout, others = (as_synthea(omop(60, seed), seed) for seed in range(3))
    others["claims"].loc[:29, "Id"] = members["claims"]["Id"][:30]
    sides = {"members": members, "holdout": holdout, "synthetic": others}
    study = assess_release(sides, Reading(person="patients.Id", made_up=("patients.Id",))).study
    [found] = (f.values for f in study.findings if f.code == "identifiers_released")
    assert found == {"column": "claims.Id", "members": 30}


def test_a_table_about_nobody_is_searched():
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (250, 9))
    emails = [f"{''.join(each)}@example.org" for each in letters]
    members = SMALL["members"]["PERSON"].assign(email=emails[:150])
    holdout = SMALL["holdout"]["PERSON"].assign(email=emails[150:])
    providers = SMALL["synthetic"]["PROVIDER"].copy()
    providers.loc[3, "provider_name"] = f"Ask {emails[77]}"
    found = read(
        members=SMALL["members"] | {"PERSON": members},
        holdout=SMALL["holdout"] | {"PERSON": holdout},
        synthetic=SMALL["synthetic"] | {"PROVIDER": providers},
    ).disclosures.found
    assert [each.members.tolist() for each in found if each.column == "PROVIDER.provider_name"] == [
        [77]
    ]


def test_a_doctor_whom_one_member_saw_is_no_disclosure_in_the_whole_list(real_data):
    export = read_folder(real_data / "synthea", dtype=str)
    kept = {name: export[name] for name in ("patients", "encounters", "providers", "organizations")}
    found = assess_release(
        {"members": kept, "synthetic": kept}, Reading(person="patients.Id")
    ).disclosures.found
    tables = {each.column.partition(".")[0] for each in found if each.column}
    assert tables == {"patients", "encounters"}


def test_a_table_of_people_that_has_lost_its_key_is_untested():
    letters = pd.DataFrame(
        {"sent": pd.date_range("2020-01-01", periods=40), "cost": np.arange(40) / 7}
    )
    study = read(**{part: tables | {"letters": letters} for part, tables in SMALL.items()}).study
    assert {e.reason for e in study.coverage if e.column.startswith("letters.")} == {"no_key"}
    assert {e.state for e in study.coverage if e.column.startswith("CONCEPT.")} == {"searched"}


def test_rounds_deal_people_and_keep_the_lookup_tables():
    def generator(tables, seed):
        assert len(tables["PROVIDER"]) == 30
        visits = tables["VISIT_OCCURRENCE"]["visit_occurrence_id"]
        assert tables["MEASUREMENT"]["visit_occurrence_id"].isin(visits).all()
        return renumbered(tables, seed, most_days=90)

    cohort = {
        n: t for n, t in omop(120, 0).items() if n not in ("CONDITION_OCCURRENCE", "LOCATION")
    }
    found = mia_core.audit_generator(
        cohort=cohort, generator=generator, rounds=4, person="person_id"
    )
    assert found.verdict == "fail"


def claims(seed):
    """Fifty beneficiaries, with a header that the usual words miss and another that they match."""
    rng = np.random.default_rng(seed)
    who = rng.integers(50, size=4_000)
    return pd.DataFrame(
        {
            "BEN_NIR_PSA": np.array([f"X{n:05}" for n in rng.permutation(90_000)[:50]])[who],
            "BEN_NAI_ANN": rng.integers(1940, 2000, 50)[who],
            "BEN_SEX_COD": rng.integers(1, 3, 50)[who],
            "DCT_ID": rng.integers(3_500, size=4_000),
            "PRS_PAI_MNT": rng.lognormal(3, 1, 4_000).round(2),
        }
    )


def test_a_split_and_the_check_for_shared_people_find_the_key_by_its_content():
    table = claims(0).sample(frac=1, random_state=0)
    assert key_of(table) == "BEN_NIR_PSA"
    assert key_of(table.set_axis(list("abcde"), axis=1)) == "a"
    sides = {"members": table[:2_800], "holdout": table[2_800:], "synthetic": claims(1)}
    assert values_of(report(**sides, quick=True), "people_shared")["people"] == 50
    assert "person_denied" in codes(report(**sides, quick=True, person=False))


def test_the_patient_is_preferred_to_the_stay():
    tables = omop(200, 0)
    joined = tables["CONDITION_OCCURRENCE"].merge(tables["PERSON"]).drop(columns="location_id")
    joined = joined.rename(columns={"person_id": "zq", "visit_occurrence_id": "wk"})
    assert key_of(joined.drop(columns="condition_occurrence_id")) == "zq"


def test_a_key_under_a_random_header_is_found(real_data):
    visits = pd.read_csv(real_data / "pbcseq" / "members.csv").rename(columns={"patient_id": "zq"})
    assert key_of(visits) == key_of(visits.sample(frac=1, random_state=0)) == "zq"
    tables = read_folder(real_data / "nafld" / "members")
    for headers in (("zq", "zq"), ("zq", "wk")):
        renamed = {
            n: t.rename(columns={"patient_id": h})
            for (n, t), h in zip(tables.items(), headers, strict=True)
        }
        links = find_links(read_parts({"members": renamed}, Reading()), Reading())
        assert dict(links.keys) == dict(zip(tables, headers, strict=True))
    assert key_of(renamed["events"]) == "zq"


@pytest.mark.parametrize("name", ["acs", "adult", "aids/split0", "flchain", "nmes", "wbcd/split0"])
def test_no_key_is_invented_on_a_flat_table(real_data, name):
    table = pd.read_csv(next((real_data / name).glob("members.csv*")), low_memory=False)
    blind = table.set_axis([f"q{chr(97 + n)}" for n in range(table.shape[1])], axis=1)
    assert key_of(table) is key_of(blind) is None
    for column in table.select_dtypes("integer"):
        assert key_of(table.sort_values(column)) is None


def test_a_town_or_a_drug_is_no_person():
    rng = np.random.default_rng(0)
    town, drug = rng.integers(150, size=(2, 2_000))
    table = people(2_000, 0).drop(columns="sex")
    table = table.assign(a=town + 500, b=town // 10, c=town // 50)
    table = table.assign(d=drug, e=[f"Product number {n}" for n in drug], f=drug % 7, g=drug % 4)
    assert key_of(table) is None


def hospital_stays(patients, seed):
    """Return French hospital claims, whose stays are numbered within each hospital."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(patients), 1 + rng.poisson(1.2, patients)))
    stays = pd.DataFrame({"ETA_NUM": rng.choice([7501, 6907, 1307], len(who)), "NIR_ANO": who + 1})
    stays["RSA_NUM"] = stays.groupby("ETA_NUM").cumcount() + 1
    summaries = stays[["ETA_NUM", "RSA_NUM"]].assign(
        AGE=rng.integers(1, 95, patients)[who], NIGHTS=rng.geometric(0.2, len(who))
    )
    return {"C": stays, "B": summaries}


@pytest.mark.parametrize("named", [[], ["--person", "NIR_ANO", "--person", "B.RSA_NUM"]])
def test_a_key_of_two_columns_leads_to_the_person(tmp_path, named):
    members, holdout = split(
        write_folder(hospital_stays(200, 0), tmp_path / "export"), tmp_path, *named
    )
    assert set(members["C"]["NIR_ANO"]).isdisjoint(holdout["C"]["NIR_ANO"])
    for side in (members, holdout):
        assert len(side["C"].merge(side["B"])) == len(side["B"]) == len(side["C"])


def test_other_people_under_a_key_of_two_columns_do_not_fail(tmp_path):
    split(write_folder(hospital_stays(500, 0), tmp_path / "export"), tmp_path)
    sides = {part: tmp_path / part for part in ("members", "holdout")}
    saved = report(**sides, synthetic=hospital_stays(350, 1), person="NIR_ANO")
    assert saved["verdict"] != "fail"
    assert all(entry["state"] != "untested" for entry in saved["coverage"])


def with_costs(tables):
    visits = tables["VISIT_OCCURRENCE"]["visit_occurrence_id"]
    return tables | {"COST": pd.DataFrame({"event": visits, "paid": visits * 7.5 % 101})}


def test_a_table_that_nothing_refers_to_is_untested_until_its_key_is_named():
    tables = {part: with_costs(omop(150, seed)) for seed, part in enumerate(SMALL)}
    raw = read_parts(tables, Reading())
    links = find_links(raw, Reading(person="person_id", person_keys=("COST.event",)))
    assert links.through["COST"].table == "VISIT_OCCURRENCE"
    unrelated = {part: each | {"COST": each["COST"][["paid"]]} for part, each in tables.items()}
    states = {entry.column: entry.state for entry in read(**unrelated).study.coverage}
    assert states["COST.paid"] == "untested"


def test_housemates_stay_together_and_an_address_of_nobody_goes_to_both_sides(tmp_path):
    tables = omop(200, 0)
    tables["PERSON"]["location_id"] = tables["LOCATION"]["location_id"].to_numpy()[np.r_[:200] // 2]
    members, holdout = split(write_folder(tables, tmp_path / "export"), tmp_path)
    assert set(members["PERSON"]["location_id"]).isdisjoint(holdout["PERSON"]["location_id"])
    for side in (members, holdout):
        assert side["PERSON"]["location_id"].isin(side["LOCATION"]["location_id"]).all()
        assert len(side["LOCATION"]) == 100 + len(side["PERSON"]) // 2


def test_a_released_table_of_one_row_is_read():
    source = {"CDM_SOURCE": pd.DataFrame({"name": ["Hospital 7"], "version": [5]})}
    study = read(**{part: tables | source for part, tables in SMALL.items()}).study
    assert {e.state for e in study.coverage if e.column.startswith("CDM_SOURCE")} == {"searched"}


@pytest.mark.parametrize("header", ["hospital_number", "CODE_ANO", "Code"])
def test_a_steady_sex_and_birth_outweigh_a_header(header):
    rng = np.random.default_rng(0)
    who = rng.integers(200, size=800)
    table = pd.DataFrame({header: 7 * who + 10_000, "amount": rng.random(800)})
    table["sex"], table["birth_year"] = who % 2, rng.integers(1930, 2000, 200)[who]
    assert key_of(table) == header


@pytest.mark.parametrize("steady", [["surgeon_sex"], ["urban", "deprivation"]])
def test_what_strangers_share_is_no_key(steady):
    rng = np.random.default_rng(0)
    group = rng.integers(150, size=2_000)
    table = pd.DataFrame({"gp": [f"G{n}" for n in group], "age": rng.integers(18, 90, 2_000)})
    table = table.assign(**{name: rng.integers(3, size=150)[group] for name in steady})
    assert key_of(table) is None
    assert key_of(table.assign(sex=rng.integers(2, size=2_000)).drop(columns="age")) is None
