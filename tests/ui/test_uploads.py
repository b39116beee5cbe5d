"""How files add up on the Data page, and what the path says of them."""

import io
import json
import zipfile

import pandas as pd
import pytest
from support.samples import people, three_tables, write_csvs
from support.stays import MEMBERS, write_folder, write_folders

from mia_core.tables.reading.archives import zipped


def test_tables_given_one_at_a_time_are_those_given_together(pages, tmp_path):
    folders = write_folders(tmp_path)
    for part, folder in folders.items():
        pages.upload(part, *sorted(folder.iterdir()))
    together = pages.inputs.basis
    pages.click("Forget my data")
    for name in ("stays.csv", "patients.csv"):
        pages.upload_all({part: folder / name for part, folder in folders.items()})
    assert pages.inputs.hashes == {part: each.sha256 for part, each in together.inputs.items()}

    pages.click("Yes, that is the person")
    pages.press("remove-synthetic-stays")
    pages.open("attacks")
    assert "table “stays” is absent" in pages.lead


def test_another_version_of_a_table_says_what_it_replaced(pages, tmp_path):
    files = write_csvs(
        {"first": people(60, 0), "second": people(70, 1).drop(columns="age")}, tmp_path
    )
    for file in files.values():
        pages.upload("synthetic", file)
    assert "It took the place of “first.csv”" in pages.text
    assert pages.inputs.tables["synthetic"].input.rows == 70


def test_the_zips_of_a_cut_are_taken_back_and_keep_the_purpose(pages, tmp_path):
    whole = {
        file.name: file.read_bytes() for file in write_folder(MEMBERS, tmp_path / "all").iterdir()
    }
    (tmp_path / "all.zip").write_bytes(zipped(whole))
    pages.upload("members", tmp_path / "all.zip")
    own = pages.app.session_state["visit"].session.own
    own.change(context=type(own.inputs.context)(purpose="Research"))
    pages.click("Cut the table")
    for part in ("members", "holdout"):
        (tmp_path / f"{part}.zip").write_bytes(pages.download(f"Download the {part}"))
        pages.upload(part, tmp_path / f"{part}.zip")
    assert [t.tables["patients"].input.rows for t in pages.inputs.tables.values()] == [630, 270]
    assert pages.inputs.context.purpose == "Research"


def test_a_cut_goes_out_of_date_when_the_person_changes(pages, tmp_path):
    visits = people(400, 0).assign(zq=[n % 100 for n in range(400)])
    pages.upload_all(write_csvs({"members": visits}, tmp_path))
    pages.click("Cut the table")
    pages.click("Use them")
    pages.widget("selectbox", "a person's rows share").set_value(list(visits).index("zq"))
    pages.run()
    assert "The cut is out of date" in pages.lead
    assert "Download the holdout" not in [button.label for button in pages.app.button]
    pages.click("Cut the table")
    pages.click("Use them")
    members, holdout = (
        set(t.columns["zq"].written().to_pylist()) for t in pages.inputs.tables.values()
    )
    assert (len(members), len(holdout), members & holdout) == (70, 30, set())


@pytest.mark.parametrize(("kept", "roles"), [(None, {"age": "ignored"}), (["age"], {})])
def test_roles_follow_a_version_of_the_table_and_no_other(pages, tmp_path, kept, roles):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.widget("selectbox", "New role").set_value("ignored")
    pages.click("Apply")
    other = people(80, 5).rename(columns=lambda n: n if not kept or n in kept else f"{n}_b")
    pages.press("remove-members")
    pages.upload("members", write_csvs({"other": other}, tmp_path)["other"])
    assert pages.inputs.reading.roles == roles


def test_each_page_says_which_file_is_missing_and_what_comes_next(pages, tmp_path):
    files = write_csvs({"members": people(700, 0), "holdout": people(800, 1)}, tmp_path)
    pages.upload_all(files)
    for page in ("protection", "report", "data"):
        pages.open(page)
        assert "The release is missing" in pages.lead
    pages.upload_all(write_csvs({"synthetic": people(700, 2)}, tmp_path))
    assert pages.links[-1] == "Go to the verdict"
    pages.open("protection")
    assert [link.rpartition(": ")[2] for link in pages.links[:4]] == [
        "loaded",
        "Pass",
        "not needed",
        "ready",
    ]
    assert pages.links[-1] == "Go to the report"


def test_a_french_demo_is_in_french_and_takes_a_release_made_from_its_members(pages, tmp_path):
    pages.click("well protected")
    pages.speak("fr")
    members = pages.download("Télécharger les membres")
    assert members.decode("utf-8-sig").startswith("âge;sexe;code_postal;groupe_sanguin;")
    assert b";oui;" in members
    pages.open("report")
    assert json.loads(pages.download("Télécharger le JSON"))["verdict"] == "pass"

    (tmp_path / "mine.csv").write_bytes(members)
    pages.open("data")
    pages.upload("synthetic", tmp_path / "mine.csv")
    pages.open("report")
    report = json.loads(pages.download("Télécharger le JSON"))
    assert (report["verdict"], report["demo"]) == ("fail", "fictional")
    assert report["inputs"]["synthetic"]["name"] == "mine.csv"
    pages.speak("en")
    assert "mine.csv" in pages.lead
    pages.open("data")
    pages.upload_all(write_csvs({"synthetic": people(60, 0)}, tmp_path))
    assert "synthetic.csv does not have the columns of the demo" in pages.text
    assert pages.inputs.tables == {}


def test_a_workbook_is_added_once_its_sheet_is_chosen(pages, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        for name in ("patients", "other"):
            MEMBERS["patients"].to_excel(writer, sheet_name=name, index=False)
    pages.upload("members", write_folder(MEMBERS, tmp_path / "all") / "stays.csv")
    pages.upload("members", tmp_path / "book.xlsx")
    pages.widget("selectbox", "Sheet").set_value("patients")
    pages.run()
    assert set(pages.inputs.tables["members"].tables) == {"patients", "stays"}


def test_two_linked_releases_are_never_mixed_in_silence(pages, tmp_path):
    folders = write_folders(tmp_path)
    pages.upload("synthetic", *sorted(folders["synthetic"].iterdir()))
    pages.upload("synthetic", folders["holdout"] / "patients.csv")
    assert "still from before: “stays.csv”" in pages.text
    renamed = {f"v2_{file.name}": file.read_bytes() for file in folders["members"].iterdir()}
    (tmp_path / "v2.zip").write_bytes(zipped(renamed))
    pages.upload("synthetic", tmp_path / "v2.zip")
    assert set(pages.inputs.tables["synthetic"].tables) == {"v2_patients", "v2_stays"}


def test_unrelated_tables_that_both_have_an_age_are_not_joined(pages, tmp_path):
    other = people(80, 5).rename(columns=lambda n: n if n in ("age", "sex") else f"{n}_b")
    for file in write_csvs({"first": people(90, 0), "second": other}, tmp_path).values():
        pages.upload("members", file)
    assert pages.inputs.tables["members"].input.name == "second.csv"


def test_an_export_given_file_by_file_is_kept_whole_and_its_keys_are_shown(pages, real_data):
    files = sorted((real_data / "synthea").iterdir(), key=lambda file: file.stem != "patients")
    for file in files:
        pages.upload("members", file)
    assert "“medications.PATIENT”" in pages.text
    assert "about nobody: “organizations”, “payers”, “providers”" in pages.text
    pages.click("Cut the table")
    with zipfile.ZipFile(io.BytesIO(pages.download("Download the holdout"))) as holdout:
        assert sorted(holdout.namelist()) == sorted(file.name for file in files)
